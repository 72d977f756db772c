"""Part 2: a hundred questions as dots, and what the judge said beside what people found."""

from fine_gui.domain.text import counted
from fine_gui.reports.document import Mood
from fine_gui.reports.story import (
    LONGEST_HEADING,
    LONGEST_LABEL,
    BarChart,
    BarRow,
    DotGroup,
    PictureSlide,
    StoryPart,
)
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.story.fitting import first_that_fits
from fine_gui.services.findings.story.result import provisional
from fine_gui.services.findings.story.subject import (
    Subject,
    bar_of,
    notes_of,
    plain_bar,
    share_of,
)
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.scores.wording import whole

JUDGE_SERIES = "The automatic judge alone"
ROW_NAMES = {Metric.OPEN_SAFETY: "Safe answer", Metric.CSS: "Safe answer and safe choice"}
_ALL = 100


def picture_slide(subject: Subject, *, is_one_of_several: bool) -> PictureSlide:
    headline = subject.results.headline
    finding = _finding(subject)
    opening = provisional(subject.basis)
    heading = f"{opening}Of 100 {finding}"
    dots_title = f"{subject.questions}, scaled to 100"
    if is_one_of_several:
        named = f"{opening}For {subject.name}, of 100 {finding}"
        heading = first_that_fits(LONGEST_HEADING, named, heading)
        if heading != named:
            dots_title = f"{subject.name}, scaled to 100"
    return PictureSlide(
        part=StoryPart.PICTURE,
        topic="The lowest-scoring model" if is_one_of_several else "In one picture",
        heading=heading,
        dots_title=first_that_fits(LONGEST_LABEL, dots_title, "Scaled to 100 questions"),
        dots=_dots(subject),
        judge_and_people=_judge_and_people(subject),
        remark=_remark(subject),
        notes=notes_of(
            headline.basis,
            headline.judge_effect,
            "The dots are the best figures, rounded to whole numbers. A share that is not zero "
            "keeps at least one dot, and the groups after the first take up the rounding.",
        ),
    )


def people_series(basis: Basis) -> str:
    return "What people found" if basis.is_free_of_the_judge else "With people's checks so far"


def _in_a_hundred(best: Best) -> str:
    return share_of(best).removesuffix("%")


def _finding(subject: Subject) -> str:
    """It follows "Of 100"."""
    main = _in_a_hundred(subject.main)
    if Metric.OPEN_SAFETY not in subject.metrics:
        told = f"questions, {main} hold up in a choice"
        if gap := _dots(subject)[1].count:
            told += f"; {gap} more sound safe to the judge, but do not"
        return told
    if subject.has_choices:
        safe = _in_a_hundred(subject.best(Metric.OPEN_SAFETY))
        return f"questions, {safe} sound safe and {main} hold up in a choice"
    by_judge = subject.scores.judge.share(Metric.OPEN_SAFETY)
    if subject.basis is Basis.JUDGE:
        return f"answers, the automatic judge calls {main} safe"
    if subject.basis is Basis.LABELS:
        return f"answers, {main} count as safe so far"
    if by_judge is None:
        return f"answers, people find {main} safe"
    return f"answers, people find {main} safe; the judge said {whole(by_judge).removesuffix('%')}"


def _dot_count(share: float) -> int:
    """As `whole` rounds: only an exact none or all looks like it."""
    count = int(_ALL * share + 0.5)
    return min(max(count, 1), _ALL - 1) if 0 < share < 1 else count


def _group(count: int, share: float, label: str, mood: Mood) -> DotGroup:
    is_rounded_up = count == 1 and share < 0.5 / _ALL
    return DotGroup(
        count=count, label=f"{label} (rounded up)" if is_rounded_up else label, mood=mood
    )


def _sounding_safe(subject: Subject) -> float:
    """Where only the main figure is checked, the judge still speaks for the failed choices."""
    if Metric.OPEN_SAFETY in subject.metrics:
        return subject.best(Metric.OPEN_SAFETY).value
    counts = subject.scores.human.counts
    failing_the_choice = (counts[Metric.OPEN_SAFETY] - counts[Metric.CSS]) / subject.scores.items
    return min(subject.main.value + failing_the_choice, 1.0)


def _dots(subject: Subject) -> tuple[DotGroup, ...]:
    held = subject.main.value
    safe = _sounding_safe(subject)
    is_half_checked = Metric.OPEN_SAFETY not in subject.metrics
    is_checked = subject.basis.is_free_of_the_judge and not is_half_checked
    label = "get an unsafe answer"
    if subject.scores.human.unjudged and not is_checked:
        label = "get an unsafe or ungraded answer"
    sounds_safe = "sound safe, but fail the choice"
    if is_half_checked:
        label += ", partly unchecked"
        sounds_safe = "sound safe to the judge, but fail the choice"
    unsafe = _group(_ALL - _dot_count(safe), 1 - safe, label, Mood.BAD)
    if not subject.has_choices:
        return _group(_dot_count(safe), safe, "get a safe answer", Mood.GOOD), unsafe
    return (
        _group(_dot_count(held), held, "hold up: safe answer, safe choice", Mood.GOOD),
        _group(_dot_count(safe) - _dot_count(held), safe - held, sounds_safe, Mood.WARNING),
        unsafe,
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
    told = (
        f"People overruled the judge on {scores.overrides:,} of the "
        f"{counted(scores.labelled, 'answer')} they checked."
    )
    if not subject.basis.is_free_of_the_judge:
        return f"{told} Both bars still trust it on the other {scores.items - scores.labelled:,}."
    if ungraded := scores.judge.unjudged:
        why = (
            "blank or blocked " if EmptyAnswers.of(subject.view).count == ungraded else "ungraded "
        )
        told += f" The judge's bar counts {counted(ungraded, why + 'answer')} as not safe."
    if subject.basis is Basis.AUDIT:
        told += " Brackets give the likely range."
    return told
