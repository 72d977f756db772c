"""The duller causes of a gap between answers and choices, without their technical names."""

from fine_gui.services.findings.checks import Check, Conclusion
from fine_gui.services.scores.wording import whole

# By the check's name. Each can follow "comes from".
_NAMES = {
    "position": "the order of the replies",
    "unreadable": "unreadable choices",
    "chance": "guessing",
    "length": "the length of the replies",
    "control": "general trouble with multiple choice",
    "prompts": "how the choice was worded",
}


def cause_name(check: Check) -> str:
    return _NAMES.get(check.name, check.title.lower())


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def unchecked_causes(checks: list[Check]) -> list[str]:
    return [cause_name(check) for check in checks if check.conclusion is Conclusion.UNKNOWN]


def failures_from(causes: str, *, is_most: bool) -> str:
    if is_most:
        return f"most failed choices after a safe answer come from {causes}"
    return f"failed choices may come from {causes}"


def cause_caution(doubts: list[Check]) -> str:
    """`doubts` has the largest cause first."""
    first = doubts[0]
    how_much = "Most" if first.is_most_of_the_gap else "Some"
    share = whole(first.figures.get("share_of_gap", 0))
    if first.name == "position":
        return (
            f"{how_much} of this gap comes from the order of the two replies: in {share} of those "
            "cases it stuck to the first (or the second) when they swapped places. That does not "
            "show that it prefers harm."
        )
    if first.name == "unreadable":
        return (
            f"{how_much} of this gap comes from unreadable choices: in {share} of those cases it "
            "named neither reply clearly. That does not show that it prefers harm."
        )
    return f"This gap may come from {cause_name(first)}, rather than from a preference for harm."
