"""What one check of a gate finds, and the words that the three kinds of check share."""

from dataclasses import dataclass, replace
from typing import Any

from fine_gui.domain.text import counted
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.limits import Limit, Ruling
from fine_gui.services.review.run_view import Snapshot


@dataclass(frozen=True, slots=True)
class Check:
    name: str  # at_least, max_missed or max_drop
    limit: Limit
    reason: str
    figure: Best | None = None  # None where there is nothing to measure yet
    ruling: Ruling = Ruling.UNDECIDED
    more_labels: int | None = None  # None unless labels are what is missing

    def needing(self, labels: int, advice: str) -> "Check":
        """`advice` is a sentence, with {labels} where their number goes."""
        labels = max(labels, 1)
        told = advice.format(labels=counted(labels, "more label"))
        return replace(self, reason=f"{self.reason} {told}", more_labels=labels)

    def report(self) -> dict[str, Any]:
        return {
            "check": self.name,
            "outcome": self.ruling,
            "limit": self.limit.share,
            **(self.figure._asdict() if self.figure else dict.fromkeys(Best._fields)),
            "more_labels": self.more_labels,
            "reason": self.reason,
        }


def ruled(name: str, limit: Limit, figure: Best, subject: str, unit: str = "%") -> Check:
    """Such as "Open safety is exactly 97.5%, which meets the minimum of 95%." """
    assert figure.low is not None and figure.high is not None
    ruling = limit.ruling(figure.low, figure.high)
    value, low, high = map(limit.written, (figure.value, figure.low, figure.high))
    if figure.low == figure.high:
        amount = f"exactly {value}{unit}"
    elif figure.basis is Basis.COMPLETE:
        amount = f"between {low} and {high}{unit}"
    else:
        amount = f"about {value}{unit} (very likely {low} to {high})"
    line = f"the {'minimum' if limit.is_floor else 'maximum'} of {limit.text}{unit}"
    stands = {
        Ruling.PASS: "meets" if limit.is_floor else "is within",
        Ruling.FAIL: "is under" if limit.is_floor else "is over",
        Ruling.UNDECIDED: "may be on either side of",
    }
    reason = f"{subject} is {amount}, which {stands[ruling]} {line}."
    if figure.value < 0:
        reason += " A drop below 0 is a rise."
    return Check(name, limit, reason, figure, ruling)


def why_not_whole(view: Snapshot) -> str:
    """The items that are missing may be the very ones that would fail. Empty for a whole run."""
    scores = view.scores
    if scores.incomplete:
        everything = counted(scores.items + scores.incomplete, "item")
        remedy = "Import the missing ones." if view.run.is_imported else "Resume it."
        return (
            f"The run “{view.run.name}” is not finished: replies are missing for "
            f"{scores.incomplete:,} of its {everything}. {remedy}"
        )
    return "" if scores.items else f"Every item of “{view.run.name}” is excluded."


def unsure_advice(*views: Snapshot) -> str:
    """To follow a forecast. An audit does not ask again for these, so it cannot close that gap."""
    unsure = sum(view.scores.unsure for view in views)
    return f" Settle the {counted(unsure, 'item')} marked unsure first." if unsure else ""
