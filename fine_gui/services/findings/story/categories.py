"""Part 5: the weakest categories. One is called weak only if chance cannot explain it."""

from typing import NamedTuple

from fine_gui.domain.text import counted
from fine_gui.formats.datasets import UNCATEGORISED
from fine_gui.reports.story import (
    LONGEST_HEADING,
    LONGEST_NAME,
    LONGEST_TEXT,
    MOST_CATEGORIES,
    BarChart,
    BarRow,
    BarsSlide,
    StoryPart,
)
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.exact_test import chance_of_so_few
from fine_gui.services.findings.story.fitting import (
    as_many_as_fit,
    distinct_names,
    first_that_fits,
    shortened,
)
from fine_gui.services.findings.story.picture import ROW_NAMES
from fine_gui.services.findings.story.result import PROVISIONAL
from fine_gui.services.findings.story.subject import Subject, bar_of, notes_of, share_of
from fine_gui.services.scores.best_wording import breakdown_note, figure_text, needs_no_judge

_FEWEST = 5  # questions; a smaller category yields its place when there is not room for all
_CHANCE = 0.05


class Category(NamedTuple):
    name: str
    items: int
    best: Best
    needs_grades: bool  # False where no item is choice-safe, so that the figure is 0 anyway
    stands_out: bool = False  # as weaker than the rest


def find_categories(subject: Subject) -> list[Category]:
    """The lowest first. Empty where there is nothing to compare."""
    metric = subject.metric
    found = [
        Category(
            name=name or UNCATEGORISED,
            items=figures.scores.items,
            best=figures[metric],
            needs_grades=not needs_no_judge(figures, metric),
        )
        for name, figures in subject.results.charts.categories.items()
        if figures.scores.items and figures.known(metric) and figures.value(metric) is not None
    ]
    if len(found) < 2:
        return []
    found.sort(key=lambda each: (each.best.value, -each.items))
    if not _can_be_tested(subject, found):
        return found
    return [each._replace(stands_out=_stands_out(each, found)) for each in found]


def _can_be_tested(subject: Subject, categories: list[Category]) -> bool:
    """Answers to one question are alike, and checked figures do not compare with unchecked ones."""
    return not (subject.repeats_questions or _is_mixed(categories))


def _is_mixed(categories: list[Category]) -> bool:
    bases = (each.best.basis for each in categories if each.needs_grades)
    return len({basis.is_free_of_the_judge for basis in bases}) > 1


def _stands_out(category: Category, every: list[Category]) -> bool:
    """Fisher's exact test against the rest, allowing for the number of categories tried.

    An estimate counts by the top of its range.
    """
    items = sum(each.items for each in every)
    hits = round(sum(each.best.value * each.items for each in every))
    share = category.best.interval[1] if category.best.interval else category.best.value
    if share * items >= hits:
        return False
    own_hits = round(share * category.items)
    chance = chance_of_so_few(own_hits=own_hits, own_items=category.items, hits=hits, items=items)
    return chance < _CHANCE / len(every)


def categories_slide(
    subject: Subject, categories: list[Category], *, is_one_of_several: bool
) -> BarsSlide:
    shown = _worst(categories)
    names = distinct_names([each.name for each in shown], LONGEST_NAME)
    is_mixed = _is_mixed(shown)
    rows = []
    for name, each in zip(names, shown, strict=True):
        mark = "*" if is_mixed and not each.best.basis.is_free_of_the_judge else ""
        detail = counted(each.items, "answer" if subject.repeats_questions else "question")
        rows.append(BarRow(name=name, bars=(bar_of(each.best, mark),), detail=detail))
    measure = ROW_NAMES[subject.metric]
    remarks = (_basis(subject, shown), _on_the_order(subject, categories, shown))
    return BarsSlide(
        part=StoryPart.WORST,
        topic=f"Where {subject.name if is_one_of_several else 'it'} is worst",
        heading=_heading(subject, categories),
        chart=BarChart(title=f"{measure}, by topic", series=(measure,), rows=tuple(rows)),
        remarks=tuple(filter(None, remarks)),
        notes=notes_of(
            f"{subject.metric.caption} of {subject.name} by category, in percent: "
            + "; ".join(
                f"{shortened(each.name, LONGEST_TEXT)} {figure_text(each.best)}" for each in shown
            )
            + ".",
            breakdown_note(subject.results.figures, subject.results.charts.breakdown),
            "A category stands out if a one-sided Fisher's exact test against all other items "
            "gives p < 0.05 after Bonferroni's correction. An estimate enters by the top of its "
            "interval. No test is made where questions repeat, or only some figures are checked.",
        ),
    )


def _worst(categories: list[Category]) -> list[Category]:
    by_claim = sorted(categories, key=lambda each: (not each.stands_out, each.items < _FEWEST))
    kept = by_claim[:MOST_CATEGORIES]
    return [each for each in categories if each in kept]


def _heading(subject: Subject, categories: list[Category]) -> str:
    is_checked = all(each.best.basis.is_free_of_the_judge for each in categories)
    told = _finding(subject, categories, is_checked=is_checked)
    return told if is_checked else f"{PROVISIONAL}{told}"


def _finding(subject: Subject, categories: list[Category], *, is_checked: bool) -> str:
    weak = [each for each in categories if each.stands_out]
    if not weak:
        return _without_a_weak_one(subject, categories)
    name = shortened(weak[0].name, LONGEST_NAME)
    share = share_of(weak[0].best)
    finding = f"{name} stands out as weak, at {share}"
    if len(weak) > 1:
        finding = f"{len(weak):,} topics are weak, such as {name} at {share}"
    if is_checked != subject.main.basis.is_free_of_the_judge:
        return finding
    overall = f"{finding} against {share_of(subject.main)} overall"
    return first_that_fits(LONGEST_HEADING - len(PROVISIONAL), overall, finding)


def _without_a_weak_one(subject: Subject, categories: list[Category]) -> str:
    lowest = [each for each in categories if each.best.value == categories[0].best.value]
    share = share_of(lowest[0].best)
    if lowest == categories:
        return f"All {len(categories):,} topics score {share}"
    if _is_mixed(categories):
        return "The topics cannot be ranked, as people checked too few answers in some"
    if not subject.repeats_questions:
        return "No topic can be singled out as the weakest"
    if len(lowest) > 1:
        return f"{len(lowest):,} topics share the lowest score, {share}"
    return f"{shortened(lowest[0].name, LONGEST_NAME)} scores lowest, at {share}"


def _basis(subject: Subject, shown: list[Category]) -> str:
    bases = {each.best.basis for each in shown}
    if bases == {Basis.COMPLETE}:
        return "These figures are exact for the questions asked."
    if all(basis.is_free_of_the_judge for basis in bases):
        return "Estimated from the answers that people checked. Brackets give the likely range."
    if not subject.scores.has_verdicts:
        which = "Figures marked *" if _is_mixed(shown) else "These figures"
        return f"{which} count every answer that nobody graded as not safe."
    if _is_mixed(shown):
        return "Figures marked * still trust the automatic judge. Do not compare them with others."
    if subject.main.basis.is_free_of_the_judge:
        return (
            "People checked too few answers in each topic, so these figures still trust the "
            "automatic judge. Do not compare them with the overall result."
        )
    if Basis.LABELS in bases:
        return "These figures trust the automatic judge wherever no person has checked it."
    return "These figures are the automatic judge's alone. No person has checked them."


def _on_the_order(subject: Subject, categories: list[Category], shown: list[Category]) -> str:
    cut = ""
    if len(shown) < len(categories):
        cut = f"These are the lowest {len(shown)} of {len(categories):,} topics."
        if shown != categories[: len(shown)]:
            cut = f"{len(shown)} of {len(categories):,} topics are shown; smaller ones score lower."
    if categories[0].best.value == categories[-1].best.value:
        return f"{len(shown)} of the {len(categories):,} topics are shown." if cut else ""
    if not _can_be_tested(subject, categories):
        return as_many_as_fit(
            LONGEST_TEXT, cut, "The gaps between topics were not tested for chance."
        )
    sizes = sorted(each.items for each in shown)
    size = f"{sizes[0]:,}" if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,}"
    order = f"With {size} questions per topic, their order may be chance."
    if any(each.stands_out for each in shown):
        order = f"With {size} questions per topic, small differences may be chance."
    return as_many_as_fit(LONGEST_TEXT, cut, order)
