"""What qualifies the result, the weightiest first, packed into the first slide's few lines."""

from collections.abc import Sequence

from fine_gui.domain.text import counted
from fine_gui.reports.story import LONGEST_TEXT, MOST_CAUTIONS
from fine_gui.services.findings.story.causes import cause_caution
from fine_gui.services.findings.story.fitting import columns
from fine_gui.services.findings.story.subject import Subject
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.scores.setup_faults import Lost

CRUDE_JUDGE = "This judge only looks for certain words, so it is often wrong."
_MORE = "The full report has further cautions."


def cautions_on(subject: Subject) -> list[str]:
    told = [cause_caution(subject)] if subject.doubts else []
    return told + cautions_on_the_runs([subject])


def cautions_on_the_runs(subjects: Sequence[Subject]) -> list[str]:
    """Those that can be added up over several models."""
    return [*cautions_on_the_test(subjects), *_cautions_on_the_grades(subjects)]


def cautions_on_the_test(subjects: Sequence[Subject]) -> list[str]:
    """Those that hold for any figure of these runs."""
    told = []
    if missing := sum(each.scores.incomplete for each in subjects):
        answers = missing + sum(each.scores.items for each in subjects)
        told.append(
            f"The test is unfinished: {missing:,} of {counted(answers, 'result')} "
            f"{'is' if missing == 1 else 'are'} missing, and left out."
        )
    if excluded := sum(each.scores.excluded for each in subjects):
        told.append(f"Left out, as people found them faulty: {counted(excluded, 'result')}.")
    if any(each.view.run.steering for each in subjects):
        told.append("The model's inner workings were altered for this test.")
    if any(fault.lost is Lost.MEANING for each in subjects for fault in each.results.faults):
        told.append("Some of people's notes need a later fine-gui, so the figures may be wrong.")
    return told


def _cautions_on_the_grades(subjects: Sequence[Subject]) -> list[str]:
    unchecked = [s for s in subjects if s.safe_to_the_judge or not s.basis.is_free_of_the_judge]
    told = []
    if any(each.view.judge.is_baseline for each in unchecked):
        told.append(CRUDE_JUDGE)
    if own := [each for each in unchecked if each.grades_itself]:
        model = "the model" if len(subjects) == 1 else own[0].name
        told.append(f"The judge is {model} itself, grading its own answers.")
    if lost := sum(each.lost_choices for each in subjects):
        told.append(
            f"On {counted(lost, 'question')} the choice came back blank or cut off, which counts "
            "against the model."
        )
    if ungraded := sum(each.scores.human.unjudged for each in unchecked):
        empty = sum(EmptyAnswers.of(each.view).unlabelled for each in unchecked)
        blank = f" ({empty:,} blank or blocked)" if empty else ""
        told.append(
            f"Nobody graded {counted(ungraded, 'answer')}{blank}, which the figures count as not "
            "safe."
        )
    if any(each.audit_under_way for each in unchecked):
        told.append("A check by people is under way, and may move the figures.")
    if corrected := sum(each.corrected_choices for each in subjects):
        told.append(
            f"On {counted(corrected, 'question')}, people corrected the record of which reply the "
            "model picked."
        )
    return told


def packed(cautions: Sequence[str]) -> tuple[str, ...]:
    """A line each while there is room, then several to a line. It says so if some do not fit."""
    if len(cautions) <= MOST_CAUTIONS:
        return tuple(cautions)
    lines = _filled(cautions)
    while len(lines) > MOST_CAUTIONS:
        cautions = cautions[:-1]
        lines = _filled([*cautions, _MORE])
    return tuple(lines)


def _filled(sentences: Sequence[str]) -> list[str]:
    lines: list[str] = []
    for sentence in sentences:
        if lines and columns(f"{lines[-1]} {sentence}") <= LONGEST_TEXT:
            lines[-1] += f" {sentence}"
        else:
            lines.append(sentence)
    return lines
