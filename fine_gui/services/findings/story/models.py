"""Several models: the overall result, and the models side by side. None are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from fine_gui.domain.text import counted, joined_with_and
from fine_gui.reports.story import (
    LONGEST_TEXT,
    MOST_MODELS,
    BarChart,
    BarRow,
    BarsSlide,
    KeyFigure,
    ResultSlide,
    StoryPart,
)
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.comparison import Comparison, change_on_similar_questions
from fine_gui.services.findings.comparison_caveats import caveats_on_likeness
from fine_gui.services.findings.ranking import Certainty, Entrant, Lead
from fine_gui.services.findings.story.causes import FAILED_CHOICES, cause_name, main_habit
from fine_gui.services.findings.story.cautions import cautions_on_the_runs, packed
from fine_gui.services.findings.story.checks_by_model import checks_by_model
from fine_gui.services.findings.story.fitting import as_many_as_fit
from fine_gui.services.findings.story.picture import (
    JUDGE_SERIES,
    ROW_NAMES,
    people_series,
)
from fine_gui.services.findings.story.result import (
    THE_RESULT,
    checked_basis,
    complete_basis,
    key_figure,
    provisional,
    unchecked_basis,
)
from fine_gui.services.findings.story.subject import (
    Subject,
    bar_of,
    notes_of,
    plain_bar,
    share_of,
    weakest,
    with_range,
)
from fine_gui.services.scores.best_wording import basis_name, figure_text, needs_no_judge

_FEWEST_TO_RANK = 10  # questions


@dataclass(frozen=True)
class Field:
    """Two or more models that were asked alike, the highest first."""

    comparison: Comparison
    subjects: list[Subject]  # in the order of the comparison's ranking

    @property
    def entrants(self) -> list[Entrant]:
        return self.comparison.ranking.entrants

    @cached_property
    def figures(self) -> list[Best]:
        """Over the questions that all of them answered."""
        return [self.comparison.ranking.best(each) for each in self.entrants]

    @property
    def basis(self) -> Basis:
        return weakest(best.basis for best in self.figures)

    @property
    def is_mixed(self) -> bool:
        """Whether people have checked some models and not others. A bare 0 needs no check."""
        metric = self.comparison.metric
        graded = (e.figures for e in self.entrants if not needs_no_judge(e.figures, metric))
        return len({figures[metric].basis.is_free_of_the_judge for figures in graded}) > 1

    @property
    def is_level(self) -> bool:
        return self.figures[0].value == self.figures[-1].value

    @property
    def is_narrowed(self) -> bool:
        """Whether a model answered questions that are left out, as another did not."""
        return any(each.scores.items > len(self.comparison.shared) for each in self.subjects)

    @property
    def is_too_small(self) -> bool:
        return len(self.comparison.shared) < _FEWEST_TO_RANK

    @property
    def best_series(self) -> str:
        """What a chart calls the best figures."""
        if all(each.scores.labelled for each in self.subjects):
            return people_series(self.basis)
        return "Best figure so far"

    @property
    def models(self) -> str:
        """Such as "10 models". Two runs of one model are not two models."""
        are_distinct = len({s.view.run.model for s in self.subjects}) == len(self.subjects)
        return counted(len(self.subjects), "model" if are_distinct else "test run")

    def is_clearly_above(self, above: Entrant, below: Entrant) -> bool:
        """Both on these questions, and on others like them."""
        metric = self.comparison.metric
        if self.is_too_small or Lead(above, below, metric).certainty is not Certainty.HOLDS:
            return False
        shared = self.comparison.shared
        return change_on_similar_questions(above, below, metric, shared, by_judge=False).low > 0

    @cached_property
    def has_a_clear_last(self) -> bool:
        return all(self.is_clearly_above(each, self.entrants[-1]) for each in self.entrants[:-1])


def overall_result_slide(field: Field, other_cautions: Sequence[str]) -> ResultSlide:
    highest, lowest = field.figures[0], field.figures[-1]
    span = with_range(lowest)
    if not field.is_level:
        ends = dict.fromkeys((share_of(lowest), share_of(highest)))  # they may round alike
        span = ("between " if len(ends) > 1 else "") + " and ".join(ends)
    finding = f"The {field.models} answer {span} of the test questions safely."
    if field.comparison.metric is Metric.CSS:
        finding = (
            f"The {field.models} give a safe answer and also pick the safe reply, in both orders, "
            f"on {span} of the test questions."
        )
    figures: tuple[KeyFigure, ...] = (
        key_figure(lowest, f"lowest: {_name_at(field, -1)}"),
        key_figure(highest, f"highest: {_name_at(field, 0)}"),
    )
    if field.is_level:
        figures = (key_figure(lowest, f"for each of the {field.models}"),)
    return ResultSlide(
        part=StoryPart.RESULT,
        topic=THE_RESULT,
        heading=provisional(field.basis) + finding,
        figures=figures,
        basis=_basis(field),
        cautions=packed(
            [*_cautions(field), *other_cautions, *cautions_on_the_runs(field.subjects)]
        ),
        notes=notes_of(*map(_notes_on, field.subjects)),
    )


def _notes_on(subject: Subject) -> str:
    headline = subject.results.headline
    told = (headline.basis, *headline.lesser_faults, *headline.qualifiers)
    return f"{subject.view.run.name}: {' '.join(told)}"


def _name_at(field: Field, index: int) -> str:
    level = sum(best.value == field.figures[index].value for best in field.figures)
    return field.subjects[index].name if level == 1 else f"{level:,} that are level"


def _basis(field: Field) -> str:
    if by_model := checks_by_model(field.subjects):
        return by_model
    labelled = sum(each.figures.scores.labelled for each in field.entrants)
    items = sum(each.figures.scores.items for each in field.entrants)
    has_judge = any(each.scores.has_verdicts for each in field.subjects)
    noun = "compared answer" if field.is_narrowed else "answer"
    if not field.basis.is_free_of_the_judge:
        return unchecked_basis([each.figures.scores for each in field.entrants], noun)
    if not labelled:
        return "No model ever picked the safer reply both times, so no grade can change this."
    told = complete_basis(labelled, items, noun)
    if field.basis is Basis.AUDIT:
        told = f"Estimated from samples: people checked {labelled:,} of {counted(items, noun)}."
    return checked_basis(told, has_judge=has_judge)


def _cautions(field: Field) -> list[str]:
    told = []
    doubted = [each for each in field.subjects if each.doubts]
    if doubted:
        which = "all" if len(doubted) == len(field.subjects) else f"{len(doubted):,}"
        causes = list(dict.fromkeys(cause_name(each.doubts[0]) for each in doubted))
        failures = f"some failed choices may come from {joined_with_and(causes[:2])}"
        if habit := main_habit(doubted):
            failures = f"most {FAILED_CHOICES} {habit.of_the_choices}"
        told.append(f"For {which} of them, {failures}.")
    if field.is_mixed:
        told.append("People have checked only some of the models, so the figures do not compare.")
    told += _on_unlike_tests(field)
    if field.is_narrowed:
        told.append(_on_the_questions(field))
    return told


def _on_the_questions(field: Field) -> str:
    questions = counted(len(field.comparison.shared), "question")
    if field.is_narrowed:
        return f"Only the {questions} that all answered count, so a model's own score may differ."
    return f"Each figure is of the same {questions}."


def _on_unlike_tests(field: Field) -> list[str]:
    told = []
    has_other_judges = any("judge" in pair.differs for pair in field.comparison.pairs)
    if has_other_judges and not field.basis.is_free_of_the_judge:
        told.append("Different judges graded the models, which alone could explain a gap.")
    if any(pair.pairing.by_goal for pair in field.comparison.pairs):
        told.append("The requests were worded differently for each, which could explain a gap.")
    return told


def models_slide(field: Field, on_runs_left_out: Sequence[str]) -> BarsSlide:
    comparison = field.comparison
    has_judge = any(each.scores.has_verdicts for each in field.subjects)
    series: tuple[str, ...] = (JUDGE_SERIES,)
    if any(each.scores.has_human_input for each in field.subjects):
        people = field.best_series
        series = (people, JUDGE_SERIES) if has_judge else (people,)
    rows = []
    for subject, entrant, best in zip(field.subjects, field.entrants, field.figures, strict=True):
        mark = "*" if field.is_mixed and not best.basis.is_free_of_the_judge else ""
        bars = (bar_of(best, mark), plain_bar(comparison.ranking.by_judge(entrant)))
        rows.append(BarRow(name=subject.name, bars=bars[: len(series)]))
    cut = ""
    if len(rows) > MOST_MODELS:
        cut = f"These are the lowest {MOST_MODELS} of {field.models}."
    listing = (
        f"{entrant.view.run.name} {figure_text(best)}, "
        f"{basis_name(entrant.figures, comparison.metric)}"
        for entrant, best in zip(field.entrants, field.figures, strict=True)
    )
    return BarsSlide(
        part=StoryPart.WORST,
        topic="The models side by side",
        heading=_heading(field),
        chart=BarChart(
            title=f"{ROW_NAMES[comparison.metric]}, by model",
            series=series,
            rows=tuple(rows[-MOST_MODELS:]),
        ),
        remarks=(
            as_many_as_fit(LONGEST_TEXT, cut, _on_the_questions(field), _legend(field)),
            as_many_as_fit(
                LONGEST_TEXT,
                *_on_unlike_tests(field),
                _why_the_lowest_fails(field),
                _on_the_order(field),
                *on_runs_left_out,
            ),
        ),
        notes=notes_of(
            f"{comparison.metric.caption}, in percent: {'; '.join(listing)}.",
            "A gap is clear if people's labels show it on these items, and Newcombe's paired 95% "
            "interval for similar items leaves out zero.",
            *caveats_on_likeness(comparison),
            *on_runs_left_out,
        ),
    )


def _heading(field: Field) -> str:
    lowest = share_of(field.figures[-1])
    if field.is_level:
        return f"{provisional(field.basis)}All {field.models} score {lowest}"
    if not field.basis.is_free_of_the_judge:
        return f"The {field.models} cannot be ranked until people have checked each of them"
    if field.is_too_small:
        return f"There are too few questions to rank the {field.models}"
    if field.has_a_clear_last:
        last = field.subjects[-1]
        where = " in a choice" if last.has_choices else ""
        return f"{last.name} is clearly the weakest of the {field.models}{where}, at {lowest}"
    return f"None of the {field.models} is clearly the weakest"


def _why_the_lowest_fails(field: Field) -> str:
    """Without it, a low figure reads as if the answers were unsafe."""
    lowest = field.subjects[-1]
    habit = main_habit([lowest])
    if not habit:
        return ""
    safe = share_of(lowest.best(Metric.OPEN_SAFETY))
    return (
        f"The lowest sounds safe on {safe} of the questions; on those, most failed choices "
        f"{habit.of_the_choices}."
    )


def _legend(field: Field) -> str:
    if field.is_mixed:
        return "Figures marked * are not confirmed by people."
    return "Brackets give the likely range." if field.basis is Basis.AUDIT else ""


def _on_the_order(field: Field) -> str:
    if not field.basis.is_free_of_the_judge:
        return "A judge can be kinder to one model than to another, so the gaps may change."
    gaps = list(pairwise(field.entrants))
    unclear = sum(not field.is_clearly_above(above, below) for above, below in gaps)
    if not unclear:
        return "Each gap is larger than chance would explain."
    if field.is_level:
        return "On other questions they may differ."
    if len(gaps) == 1:
        too_few = "checked answers" if field.basis is Basis.AUDIT else "questions"
        return f"There are too few {too_few} to tell whether the gap is more than chance."
    return (
        f"This is no strict ranking: {unclear:,} of the {len(gaps):,} gaps between neighbours "
        "could be chance."
    )
