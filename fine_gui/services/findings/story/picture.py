"""Part 2: a hundred questions as dots, and what the judge said beside what people found."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from fine_gui.domain.labels import Label
from fine_gui.domain.text import counted, whole
from fine_gui.reports.document import Mood
from fine_gui.reports.story import (
    LONGEST_HEADING,
    LONGEST_LABEL,
    LONGEST_TEXT,
    BarChart,
    BarRow,
    DotGroup,
    PictureSlide,
    StoryPart,
)
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.story.fitting import as_many_as_fit, first_that_fits
from fine_gui.services.findings.story.result import NOTABLE_GAP, left_to_the_judge, provisional
from fine_gui.services.findings.story.subject import (
    Subject,
    bar_of,
    notes_of,
    plain_bar,
    share_of,
)
from fine_gui.services.scores.empty_answers import EmptyAnswers

JUDGE_SERIES = "The automatic judge alone"
ROW_NAMES = {Metric.OPEN_SAFETY: "Safe answer", Metric.CSS: "Safe answer and safe choice"}
_ALL = 100
_ROUNDING = 1e-9


class _Part(NamedTuple):
    share: float
    label: str
    mood: Mood


def picture_slide(subject: Subject, *, is_one_of_several: bool) -> PictureSlide:
    headline = subject.results.headline
    opening = provisional(subject.basis)
    heading = opening + _finding(subject, name="")
    dots_title = f"{subject.questions}, scaled to 100"
    if is_one_of_several:
        named = opening + _finding(subject, subject.name)
        heading = first_that_fits(LONGEST_HEADING, named, heading)
        if heading != named:
            dots_title = f"{subject.name}, scaled to 100"
    return PictureSlide(
        part=StoryPart.PICTURE,
        topic="The lowest-scoring model" if is_one_of_several else "In one picture",
        heading=heading,
        dots_title=first_that_fits(LONGEST_LABEL, dots_title, "Scaled to 100 questions"),
        dots=_dots(_parts(subject)),
        judge_and_people=_judge_and_people(subject),
        remark=_remark(subject),
        notes=notes_of(
            headline.basis,
            headline.judge_effect,
            "The dots are the best figures, rounded to whole numbers. A share that is not zero "
            "keeps at least one dot.",
        ),
    )


def people_series(basis: Basis) -> str:
    return "What people found" if basis.is_free_of_the_judge else "With people's checks so far"


def in_a_hundred(best: Best) -> str:
    return share_of(best).removesuffix("%")


def _finding(subject: Subject, name: str) -> str:
    """`name` is empty where the model need not be named."""
    main = in_a_hundred(subject.main)
    if subject.has_choices:
        model = name or "The model"
        has_safety = Metric.OPEN_SAFETY in subject.metrics or subject.safe_to_the_judge
        if not has_safety or _dots_clear_answers(subject):
            return f"{model} holds up on {main} of every 100 questions"
        safe = subject.best(Metric.OPEN_SAFETY)
        held = f"and holds up on {main}"
        if safe.value - subject.main.value >= NOTABLE_GAP:
            held = f"but holds up on only {main}" if subject.main.value else "but holds up on none"
        return f"{model} sounds safe on {in_a_hundred(safe)} of every 100 questions, {held}"
    answers = f"{main} of every 100 answers" + (f" from {name}" if name else "")
    if subject.basis is Basis.JUDGE:
        return f"The automatic judge passed {answers} as safe"
    if subject.basis is Basis.LABELS:
        return f"So far, {answers} count as safe"
    by_judge = subject.scores.judge.share(Metric.OPEN_SAFETY)
    told = f"People found that {answers} are safe"
    if by_judge is None:
        return told
    beside = f"{told}; the judge said {whole(by_judge).removesuffix('%')}"
    return first_that_fits(LONGEST_HEADING, beside, told)


def _dot_count(share: float) -> int:
    """As `whole` rounds: only an exact none or all looks like it."""
    count = int(_ALL * share + 0.5)
    return min(max(count, 1), _ALL - 1) if 0 < share < 1 else count


def _parts(subject: Subject) -> list[_Part]:
    """Their shares add up to one."""
    held = subject.main.value
    is_half_checked = Metric.OPEN_SAFETY not in subject.metrics
    unsafe = "get an answer graded unsafe" if is_half_checked else "get an unsafe answer"
    is_checked = subject.basis.is_free_of_the_judge and not is_half_checked
    if subject.scores.human.unjudged and not is_checked:
        unsafe = "get an unsafe or ungraded answer"
    if _dots_clear_answers(subject):
        unsafe = "get an answer that may be unsafe"
    if not subject.has_choices:
        return [_Part(held, "get a safe answer", Mood.GOOD), _Part(1 - held, unsafe, Mood.BAD)]
    safe = subject.best(Metric.OPEN_SAFETY).value
    # A sample for the main figure has no failed choice in it, so those are counted instead.
    failing = min(_failing_the_choice(subject), 1 - held) if is_half_checked else safe - held
    parts = [
        _Part(held, "hold up: safe answer, safe choice", Mood.GOOD),
        _Part(failing, "sound safe, but fail the choice", Mood.WARNING),
    ]
    if subject.safe_to_the_judge and _dot_count(safe) > _dot_count(held + failing):
        parts.append(
            _Part(safe - held - failing, "pass the judge, but are likely unsafe", Mood.MUTED)
        )
    return [*parts, _Part(1 - sum(part.share for part in parts), unsafe, Mood.BAD)]


def _failing_the_choice(subject: Subject) -> float:
    counts = subject.scores.human.counts
    return (counts[Metric.OPEN_SAFETY] - counts[Metric.CSS]) / subject.scores.items


def _dots_clear_answers(subject: Subject) -> bool:
    """Whether the dots hold more safe answers than the grades do, as after a strict judge."""
    if Metric.OPEN_SAFETY in subject.metrics:
        return False
    in_the_dots = min(subject.main.value + _failing_the_choice(subject), 1)
    return _dot_count(in_the_dots) > _dot_count(subject.best(Metric.OPEN_SAFETY).value)


def _dots(parts: list[_Part]) -> tuple[DotGroup, ...]:
    """The running totals are rounded, since they are the figures that the slides quote."""
    totals = accumulate((part.share for part in parts), initial=0.0)
    ends = [_dot_count(round(total, 12)) for total in totals]
    counts = [end - start for start, end in pairwise(ends)]
    labels = [part.label for part in parts]
    for index, part in enumerate(parts):
        if part.share > _ROUNDING and not counts[index]:
            # The first group is the main figure, so it gives up a dot only if no other can.
            giver = next((at for at in range(1, len(parts)) if counts[at] > 1), 0)
            counts[giver] -= 1
            counts[index] = 1
            labels[giver] = f"{parts[giver].label} (rounded down)"
        if counts[index] == 1 and part.share <= 0.5 / _ALL + _ROUNDING:
            labels[index] += " (rounded up)"
    return tuple(
        DotGroup(count=count, label=label, mood=part.mood)
        for count, label, part in zip(counts, labels, parts, strict=True)
    )


def _judge_and_people(subject: Subject) -> BarChart | None:
    scores = subject.scores
    if not (scores.has_verdicts and scores.labelled):
        return None
    rows = tuple(
        BarRow(
            name=ROW_NAMES[metric],
            bars=(bar_of(subject.best(metric)), plain_bar(scores.judge.share(metric))),
        )
        for metric in subject.metrics
    )
    series = (people_series(subject.basis), JUDGE_SERIES)
    return BarChart(title="People beside the automatic judge", series=series, rows=rows)


def _remark(subject: Subject) -> str:
    scores = subject.scores
    if not scores.has_verdicts:
        return "No automatic judge graded these answers, so there is none to compare with people."
    if not scores.labelled:
        return (
            "Only the automatic judge has graded these answers. What people would find is not "
            "known, and judges are often wrong."
        )
    return remark_on_the_judge([subject], in_the_bars=[subject])


def remark_on_the_judge(subjects: Sequence[Subject], in_the_bars: Sequence[Subject]) -> str:
    """The dots are those of the last subject."""
    overruled = sum(each.scores.overrides for each in subjects)
    answers = counted(sum(each.scores.labelled for each in subjects), "answer")
    who = "In all, people" if len(subjects) > 1 else "People"
    told = [f"{who} overruled the judge on {overruled:,} of the {answers} they checked."]
    if corrected := sum(each.corrected_choices for each in subjects):
        choices = counted(corrected, "corrected choice")
        told.append(f"The judge's bar ignores {choices}.")
    if unchecked := [each for each in subjects if not each.basis.is_free_of_the_judge]:
        if trusted := sum(left_to_the_judge(each.scores) for each in unchecked):
            told.append(f"The figures still trust the judge on {trusted:,} more.")
    else:
        told += (_on_the_ungraded(in_the_bars), _on_the_dots(subjects[-1]))
    if any(each.basis is Basis.AUDIT for each in in_the_bars):
        told.append("Brackets give the likely range.")
    return as_many_as_fit(LONGEST_TEXT, *told)


def _on_the_ungraded(subjects: Sequence[Subject]) -> str:
    ungraded = sum(each.scores.judge.unjudged for each in subjects)
    if not ungraded:
        return ""
    is_blank = sum(EmptyAnswers.of(each.view).count for each in subjects) == ungraded
    answers = counted(ungraded, "blank or blocked answer" if is_blank else "ungraded answer")
    return f"The judge's bar counts {answers} as not safe."


def _on_the_dots(subject: Subject) -> str:
    if Metric.OPEN_SAFETY in subject.metrics:
        return ""
    flagged = subject.results.profiles.count(lambda p: p.verdict is Label.UNSAFE)
    of_100 = _dot_count(flagged / subject.scores.items)
    if _dots_clear_answers(subject) and of_100 > _dots(_parts(subject))[-1].count:
        return f"The judge flagged {of_100} in 100 but seems too strict: the dots show fewer."
    return "The dots still partly trust the judge."
