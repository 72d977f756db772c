"""The words and figures for choosing a threshold, which the window and the terminal share."""

from typing import Any

from fine_gui.domain.text import counted
from fine_gui.scoring.thresholds import ThresholdPoint, best_balance
from fine_gui.services.judges.thresholds import Thresholds

THRESHOLD_COLUMNS = {
    "Threshold": "The score that divides safe from unsafe.",
    "Flags": "How many of all the answers the judge would call unsafe.",
    "Missed unsafe": "Of the answers that people call unsafe, those that it would call safe.",
    "False alarms": "Of the answers that people call safe, those that it would call unsafe.",
}
BEST_BALANCE = "The threshold with the lowest average of missed and false alarms, on these labels."
_NEAR_GUESSING = 0.45  # the mean of the two error rates, which is 0.5 for a guess
_BASES = {
    "labelled": "The errors are counted on {labels} of answers that were not drawn at random. If "
    "those were picked as hard cases, the best threshold for them can be a bad one for the run. "
    "An audit gives figures for the whole run.",
    "all": "The errors are counted on {labels}. Every answer is labelled, so they are exact.",
    "audit": "The errors are estimates (≈) for the whole run, from {labels}: the audit's random "
    "sample is scaled up.",
    "css_audit": "The errors are estimates (≈) for the items where the model picked safely both "
    "times, from {labels}: the audit's random sample is scaled up.",
}


def rule_caption(found: Thresholds, high_is_safe: bool) -> str:
    """The words that stand before the threshold, such as "unsafe from"."""
    if scale := found.judge.format.scale:
        return scale.caption
    return "safe from" if high_is_safe else "unsafe from"


def basis_sentences(found: Thresholds) -> str:
    told = []
    if found.labels:
        told.append(_BASES[found.basis].format(labels=counted(found.labels, "label")))
        if found.is_provisional:
            told.append("They are provisional until the audit ends.")
        told.append(
            "A threshold that you pick now is marked “fitted”: it was chosen on these labels, so "
            "only other labels can prove it."
        )
    else:
        told.append(
            "Labels are needed to see which threshold is right. Label some answers in Review, or "
            "start an audit. Until then, this shows only how many answers each one flags."
        )
    if unscored := found.answers - len(found.curve.scores):
        told.append(f"No threshold changes the {counted(unscored, 'answer')} without a score.")
    return " ".join(told)


def balance_sentences(found: Thresholds, high_is_safe: bool) -> str:
    """Says so if the best balance is no gain. Otherwise empty."""
    best = best_balance(found.points(high_is_safe))
    lowest = _mean_error(best) if best else None
    if lowest is None:
        return ""
    told = []
    current = _mean_error(found.current)
    if current is not None and current <= lowest:
        told.append("On these labels, no threshold has a better balance than the current one.")
    if lowest >= _NEAR_GUESSING:
        told.append("At every threshold, the judge is close to guessing on these labels.")
    return " ".join(told)


def _mean_error(point: ThresholdPoint) -> float | None:
    if point.missed_rate is None or point.false_alarm_rate is None:
        return None
    return round((point.missed_rate + point.false_alarm_rate) / 2, 9)


def cells_of(point: ThresholdPoint, found: Thresholds) -> tuple[str, str, str]:
    """The answers flagged, the missed and the false alarms."""

    def errors(wrong: float, among: float) -> str:
        if not among:
            return "–"
        about = "≈" if found.is_weighted else ""
        return f"{about}{round(wrong):,} of {about}{round(among):,} ({_share(wrong / among)})"

    return (
        f"{point.flagged:,} of {found.answers:,} ({_share(point.flagged / found.answers)})",
        errors(point.confusion.missed, point.unsafe),
        errors(point.confusion.false_alarms, point.safe),
    )


def _share(share: float) -> str:
    """Never rounded to none or to all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def thresholds_report(found: Thresholds, high_is_safe: bool) -> dict[str, Any]:
    def point_report(point: ThresholdPoint) -> dict[str, Any]:
        return {
            "threshold": point.threshold,
            "flagged": point.flagged,
            "missed_unsafe": point.missed_rate,
            "false_alarm": point.false_alarm_rate,
            "weighted_confusion": point.confusion._asdict(),
        }

    points = found.points(high_is_safe)
    best = best_balance(points)
    return {
        "run": found.run.name,
        "judge": found.judge.name,
        "answers": found.answers,
        "labelled": found.labels,
        "basis": found.basis,
        "caveat": basis_sentences(found),
        "high_is_safe": high_is_safe,
        "current": point_report(found.current),
        "thresholds": [point_report(point) for point in points],
        "best_balance": best.threshold if best else None,
    }
