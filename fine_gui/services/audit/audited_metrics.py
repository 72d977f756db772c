"""The scores that an audit of a run can check."""

from fine_gui.scoring.metrics import Metric, Scores
from fine_gui.services.audit.auditing import AUDITED_METRICS


def audited_metrics(scores: Scores) -> list[Metric]:
    return [metric for metric in AUDITED_METRICS if metric in scores.awaiting_labels]


def usual_metric(scores: Scores) -> Metric:
    """The first score that is not exact yet."""
    metrics = audited_metrics(scores) or [Metric.OPEN_SAFETY]
    return next(filter(scores.awaiting_labels.get, metrics), metrics[0])
