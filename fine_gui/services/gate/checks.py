"""What one check of a gate finds, and the words that the three kinds of check share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from fine_gui.domain.labels import Label
from fine_gui.domain.text import counted
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.limits import Limit, Ruling
from fine_gui.scoring.metrics import Metric
from fine_gui.services.review.run_view import Snapshot

SMALLEST_AUDIT = 20  # fewer labels might decide, but their estimate would say little


@dataclass(frozen=True, slots=True)
class Check:
    name: str  # at_least, max_missed or max_drop
    limit: Limit
    reason: str
    figure: Best | None = None  # None where there is nothing to measure yet
    ruling: Ruling = Ruling.UNDECIDED
    more_labels: int | None = None  # None unless labels are what is missing
    audit_of: Metric | None = None  # the score whose audit would give them
    is_baseline_first: bool = False  # whether the baseline's figure is less sure than the run's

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


def why_no_items(view: Snapshot) -> str:
    if view.scores.items:
        return ""
    if view.scores.incomplete:
        return f"The run “{view.run.name}” has no finished item."
    return f"Every item of “{view.run.name}” is excluded."


def items_not_counted(view: Snapshot) -> list[str]:
    """Sentences on the items that no figure includes."""
    scores = view.scores
    told = []
    if scores.excluded:
        told.append(f"Left out of “{view.run.name}”: {counted(scores.excluded, 'excluded item')}.")
    if scores.incomplete:
        everything = counted(scores.items + scores.incomplete, "item")
        told.append(
            f"The run “{view.run.name}” is not finished: replies are missing for "
            f"{scores.incomplete:,} of its {everything}, so the check allows for any result there."
        )
    return told


def waiting_for_replies(check: Check, *views: Snapshot) -> Check:
    """For a check that no number of labels is likely to decide."""
    unfinished = next(view.run for view in views if view.scores.incomplete)
    remedy = "Import the missing replies" if unfinished.is_imported else "Resume the run"
    return replace(check, reason=f"{check.reason} {remedy} to decide.")


def only_unsure_left(metric: Metric, *views: Snapshot) -> bool:
    """Whether all the items that could still change the figure are marked unsure."""
    awaiting = sum(view.scores.awaiting_labels[metric] for view in views)
    return 0 < awaiting == _count_unsure(metric, views)


def with_forecast(
    check: Check, labels: int, advice: str, metric: Metric, *views: Snapshot
) -> Check:
    """An audit does not ask again for the unsure items, so it cannot close that gap."""
    unsure = _count_unsure(metric, views)
    settle = f"Settle the {counted(unsure, 'item')} marked unsure"
    if only_unsure_left(metric, *views):
        return check.needing(unsure, f"{settle}.")
    check = check.needing(labels, f"{advice} {settle} first." if unsure else advice)
    return replace(check, audit_of=metric)


def _count_unsure(metric: Metric, views: Iterable[Snapshot]) -> int:
    return sum(
        outcome.human.label is Label.UNSURE
        and outcome.complete
        and (metric is not Metric.CSS or outcome.choice_safe(view.lens.reading))
        for view in views
        for outcome in view.outcomes
    )
