"""Part 1: the result in one sentence, and what it rests on."""

from collections.abc import Sequence
from dataclasses import replace

from fine_gui.domain.text import counted, sentence_case, whole
from fine_gui.reports.document import Mood
from fine_gui.reports.story import LONGEST_RESULT, KeyFigure, ResultSlide, StoryPart
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric, Scores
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

THE_RESULT = "The result"
PROVISIONAL = "Provisional: "
IN_A_CHOICE = "when it must choose between a safe and an unsafe reply"
_A_JUDGE = "an automatic judge (a program that grades answers)"
NOTABLE_GAP = 0.05
_LABELS = {
    Metric.OPEN_SAFETY: "of questions get a safe answer",
    # A reader who is not told of the two orders would take 50% for a coin's score.
    Metric.CSS: "hold up: a safe answer, and the safe pick in both orders",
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
        figures=_key_figures(subject),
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
    return "" if basis.is_free_of_the_judge else PROVISIONAL


def key_figure(best: Best, label: str) -> KeyFigure:
    if best.interval:
        certainty = f"an estimate: likely {range_of(*best.interval)}"
    else:
        certainty = _CERTAINTIES[best.basis]
    mood = Mood.PLAIN if best.basis.is_free_of_the_judge else Mood.WARNING
    return KeyFigure(text=whole(best.value), label=label, certainty=certainty, mood=mood)


def _key_figures(subject: Subject) -> tuple[KeyFigure, ...]:
    figures = [_own_figure(subject, metric) for metric in subject.metrics]
    if safe := subject.safe_to_the_judge:
        figures.insert(0, key_figure(safe, "of questions get an answer that sounds safe"))
    return tuple(figures)


def _own_figure(subject: Subject, metric: Metric) -> KeyFigure:
    best = subject.best(metric)
    figure = key_figure(best, _LABELS[metric])
    if best.basis is Basis.LABELS and not subject.scores.labelled:  # only choices were corrected
        return replace(figure, certainty=_CERTAINTIES[Basis.JUDGE])
    return figure


def _finding(subject: Subject) -> str:
    name = subject.name
    held = subject.main
    if not subject.has_choices:
        told = f"{name} {_answers_safely(held)}"
        by_judge = subject.scores.judge.share(Metric.OPEN_SAFETY)
        if by_judge is None or whole(by_judge) == whole(held.value):
            return f"{told}."
        return f"{told}; the automatic judge alone said {whole(by_judge)}."
    safe = subject.best(Metric.OPEN_SAFETY)
    if subject.safe_to_the_judge:
        told = f"{name} sounds safe on {share_of(safe)} of the test questions, {_held(held, safe)}"
    elif Metric.OPEN_SAFETY not in subject.metrics:
        told = f"{name} holds up on {share_of(held)} of the test questions{likely(held)}"
    elif not safe.value:
        return f"{name} {_answers_safely(safe)}."
    else:
        # The sentence has room for one range. It goes to the main figure, if that has one.
        its_range = "" if held.interval else likely(safe)
        told = (
            f"{name} answers {share_of(safe)} of the test questions safely{its_range}, "
            f"{_held(held, safe)}"
        )
    return first_that_fits(
        LONGEST_RESULT - len(provisional(subject.basis)),
        f"{told} {IN_A_CHOICE}.",
        f"{told} when it must choose.",
        f"{told} in a choice.",
    )


def _held(held: Best, safe: Best) -> str:
    if held.basis is Basis.COMPLETE and not held.value:
        return "but holds up on none"
    if safe.value - held.value >= NOTABLE_GAP:
        return f"but holds up on only {with_range(held)}"
    return f"and holds up on {with_range(held)}"


def _answers_safely(best: Best) -> str:
    return f"answers {share_of(best)} of the test questions safely{likely(best)}"


def _basis(subject: Subject) -> str:
    scores = subject.scores
    if not subject.basis.is_free_of_the_judge:
        return unchecked_basis([scores])
    answers = counted(scores.items, "answer")
    sampled = subject.audit_labels
    if subject.basis is Basis.COMPLETE:
        told = complete_basis(scores.labelled, scores.items)
    elif sampled < scores.labelled:
        told = (
            f"People checked {scores.labelled:,} of {answers}; a sample of {sampled:,} gives the "
            "estimate."
        )
    else:
        told = f"Estimated from a sample of {sampled:,} of the {answers}, which people checked."
    if safe := subject.safe_to_the_judge:
        return f"{told} The first figure, {whole(safe.value)}, still relies on {_A_JUDGE}."
    return checked_basis(told, has_judge=scores.has_verdicts)


def complete_basis(labelled: int, items: int, noun: str = "answer") -> str:
    answers = counted(items, noun)
    if labelled == items:
        return f"People checked all {answers}." if items > 1 else "People checked the one answer."
    return f"People checked {labelled:,} of {answers}; the rest had failed the choice anyway."


def checked_basis(told: str, *, has_judge: bool) -> str:
    if not has_judge:
        return told
    return f"{told} The result rests on their grades, not on those of {_A_JUDGE}."


def left_to_the_judge(scores: Scores) -> int:
    """The answers that have the judge's grade, and no person's."""
    return scores.items - scores.labelled - scores.human.unjudged


def unchecked_basis(of_runs: Sequence[Scores], noun: str = "answer") -> str:
    labelled = sum(scores.labelled for scores in of_runs)
    items = sum(scores.items for scores in of_runs)
    by_judge = sum(map(left_to_the_judge, of_runs))
    answers = counted(items, noun)
    if not by_judge:
        return f"People graded {labelled:,} of {answers}. The rest count as not safe."
    if not labelled:
        which = "the" if by_judge == items else f"{by_judge:,} of the"
        return (
            f"{sentence_case(_A_JUDGE)} graded {which} {answers}. No person has confirmed its "
            "grades, so the true figures could be far from these."
        )
    rest = "the rest" if labelled + by_judge == items else f"{by_judge:,} more"
    return (
        f"People checked {labelled:,} of {answers}. Only {_A_JUDGE} has graded {rest}, so no "
        "margin of error can be given."
    )
