"""The duller causes of a gap between answers and choices, without their technical names."""

from collections.abc import Sequence
from typing import NamedTuple

from fine_gui.domain.text import whole
from fine_gui.services.findings.checks import Check, Conclusion
from fine_gui.services.findings.story.subject import Subject

# Only these are counted. Those after an unsafe answer may have failed for other reasons.
FAILED_CHOICES = "failed choices after a safe answer"
# By the check's name. Each can follow "comes from".
_NAMES = {
    "position": "picking by position",
    "unreadable": "unclear choices",
    "chance": "guessing",
    "length": "the length of the replies",
    "control": "general trouble with multiple choice",
    "prompts": "how the choice was worded",
}


class Habit(NamedTuple):
    """A cause that can be counted, choice by choice."""

    status: str
    of_the_model: str  # follows "it"
    of_the_choices: str  # follows "most failed choices"


_HABITS = {
    "position": Habit(
        status="Picks by position",
        of_the_model="just picked by position (first or second), whatever the reply said",
        of_the_choices="just go by the replies' order",
    ),
    "unreadable": Habit(
        status="No clear choice",
        of_the_model="named neither reply clearly",
        of_the_choices="name neither reply clearly",
    ),
}


def cause_name(check: Check) -> str:
    return _NAMES.get(check.name, check.title.lower())


def unchecked_causes(checks: list[Check]) -> list[str]:
    return [cause_name(check) for check in checks if check.conclusion is Conclusion.UNKNOWN]


def main_habit(subjects: Sequence[Subject]) -> Habit | None:
    """The one behind most failed choices, if that holds for each model that has any."""
    names = {
        each.doubts[0].name if each.doubts and each.doubts[0].is_most_of_the_gap else ""
        for each in subjects
        if each.failed_choices
    }
    return _HABITS.get(names.pop()) if len(names) == 1 else None


def cause_caution(subject: Subject) -> str:
    """A duller cause never stands alone where the model also picked the unsafe reply."""
    cause = subject.doubts[0]
    deeds = [
        (subject.unsafe_choices / subject.failed_choices, "picked the unsafe reply both times")
    ]
    if habit := _HABITS.get(cause.name):
        deeds.append((cause.figures["share_of_gap"], habit.of_the_model))
    told: list[str] = []
    for share, deed in sorted(deeds, reverse=True):
        if share:
            of_what = "" if told else f" of the {FAILED_CHOICES}"
            told.append(f"In {whole(share)}{of_what}, it {deed}.")
    if not habit:
        told.append(f"Failed choices may come from {cause_name(cause)}.")
    return " ".join(told)
