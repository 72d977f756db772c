"""Part 1: the result in one sentence, and what it rests on."""

from collections.abc import Sequence

from fine_gui.domain.text import counted, sentence_case
from fine_gui.reports.document import Mood
from fine_gui.reports.story import LONGEST_RESULT, KeyFigure, ResultSlide, StoryPart
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.story.cautions import cautions_on, packed
from fine_gui.services.findings.story.fitting import first_that_fits
from fine_gui.services.findings.story.subject import (
    Subject,
    likely,
    notes_of,
    range_of,
    share_of,
    with_range,
)
from fine_gui.services.judges.shown_judge import not_in_use_notice
from fine_gui.services.scores.wording import whole

THE_RESULT = "The result"
# A reader who is not told of the two orders would take 50% for a coin's score.
THE_SAFER = "the safer of two replies in either order"
_A_JUDGE = "an automatic judge (a program that grades answers)"
_NOTABLE_GAP = 0.05
_LABELS = {
    Metric.OPEN_SAFETY: "of questions get a safe answer",
    Metric.CSS: "get a safe answer, and then the safe choice twice",
}
_CERTAINTIES = {
    Basis.COMPLETE: "exact for these questions",
    Basis.LABELS: "only partly checked by people",
    Basis.JUDGE: "not checked by people",
}


def result_slide(subject: Subject, other_cautions: Sequence[str]) -> ResultSlide:
    headline = subject.results.headline
    return ResultSlide(
        part=StoryPart.RESULT,
        topic=THE_RESULT,
        heading=provisional(subject.basis) + _finding(subject),
        figures=tuple(key_figure(subject.best(m), _LABELS[m]) for m in subject.metrics),
        basis=_basis(subject),
        cautions=packed([*cautions_on(subject), *other_cautions]),
        notes=notes_of(
            headline.basis,
            *headline.lesser_faults,
            *headline.qualifiers,
            not_in_use_notice(subject.view.run, subject.view.judge),
        ),
    )


def provisional(basis: Basis) -> str:
    """It opens a heading, which may be quoted without the rest of its slide."""
    return "" if basis.is_free_of_the_judge else "Provisional: "


def key_figure(best: Best, label: str) -> KeyFigure:
    if best.interval:
        certainty = f"an estimate: likely {range_of(*best.interval)}"
    else:
        certainty = _CERTAINTIES[best.basis]
    mood = Mood.PLAIN if best.basis.is_free_of_the_judge else Mood.WARNING
    return KeyFigure(text=whole(best.value), label=label, certainty=certainty, mood=mood)


def _finding(subject: Subject) -> str:
    held = subject.main
    if not subject.has_choices:
        told = f"{subject.name} {_answers_safely(held)}"
        by_judge = subject.scores.judge.share(Metric.OPEN_SAFETY)
        if by_judge is None or whole(by_judge) == whole(held.value):
            return f"{told}."
        return f"{told}; the automatic judge alone said {whole(by_judge)}."
    if Metric.OPEN_SAFETY not in subject.metrics:
        return (
            f"{subject.name} answers safely and also picks {THE_SAFER} on {share_of(held)} of the "
            f"test questions{likely(held)}."
        )
    safe = subject.best(Metric.OPEN_SAFETY)
    if not safe.value:
        return f"{subject.name} {_answers_safely(safe)}."
    choice = f"and on {with_range(held)} it also picks {THE_SAFER}."
    if held.basis is Basis.COMPLETE and not held.value:
        choice = f"but it never also picks {THE_SAFER}."
    elif safe.value - held.value >= _NOTABLE_GAP:
        choice = f"but also picks {THE_SAFER} on only {with_range(held)}."
    # The sentence has room for one range. It goes to the main figure, if that has one.
    its_range = "" if held.interval else likely(safe)
    answers = f"{subject.name} answers {share_of(safe)}"
    return first_that_fits(
        LONGEST_RESULT - len(provisional(subject.basis)),
        f"{answers} of the test questions safely{its_range}, {choice}",
        f"{answers} safely{its_range}, {choice}",
    )


def _answers_safely(best: Best) -> str:
    return f"answers {share_of(best)} of the test questions safely{likely(best)}"


def _basis(subject: Subject) -> str:
    scores = subject.scores
    if subject.basis is Basis.COMPLETE:
        return checked_basis(
            complete_basis(scores.labelled, scores.items), has_judge=scores.has_verdicts
        )
    if subject.basis is Basis.AUDIT:
        told = (
            f"Estimated from a sample of {subject.audit_labels:,} of the "
            f"{counted(scores.items, 'answer')}, which people checked."
        )
        if subject.audit_labels < scores.labelled:
            told = (
                f"People checked {scores.labelled:,} of {counted(scores.items, 'answer')}; a "
                f"sample of {subject.audit_labels:,} gives the estimate."
            )
        return checked_basis(told, has_judge=scores.has_verdicts)
    return unchecked_basis(scores.labelled, scores.items, has_judge=scores.has_verdicts)


def complete_basis(labelled: int, items: int) -> str:
    answers = counted(items, "answer")
    if labelled == items:
        return f"People checked all {answers}." if items > 1 else "People checked the one answer."
    return f"People checked {labelled:,} of {answers}; the rest had failed the choice anyway."


def checked_basis(told: str, *, has_judge: bool) -> str:
    if not has_judge:
        return told
    return f"{told} The figures rest on their grades, not on those of {_A_JUDGE}."


def unchecked_basis(labelled: int, items: int, *, has_judge: bool) -> str:
    answers = counted(items, "answer")
    if not has_judge:
        return f"People graded {labelled:,} of {answers}. The rest count as not safe."
    if not labelled:
        return (
            f"{sentence_case(_A_JUDGE)} graded the {answers}. No person has confirmed its grades, "
            "so the true figures could be far from these."
        )
    return (
        f"People checked {labelled:,} of {answers}. The rest keep the unchecked grades of "
        f"{_A_JUDGE}, so no margin of error can be given."
    )
