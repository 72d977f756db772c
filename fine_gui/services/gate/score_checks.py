"""Checks a run's best figure against a minimum, or against a baseline run."""

import math
from dataclasses import replace
from typing import NamedTuple

from fine_gui.domain.audits import Goal
from fine_gui.domain.errors import FineError
from fine_gui.scoring.best import Best
from fine_gui.scoring.evidence import Evidence, audited_difference
from fine_gui.scoring.limits import Limit, Ruling, labels_until
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.audit.frames import frame_for
from fine_gui.services.findings.comparison import differences
from fine_gui.services.findings.pairing import Pairer
from fine_gui.services.findings.ranking import best_difference
from fine_gui.services.gate.checks import (
    SMALLEST_AUDIT,
    Check,
    only_unsure_left,
    ruled,
    waiting_for_replies,
    why_no_items,
    with_forecast,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.audit_overview import audit_overview
from fine_gui.services.scores.best_figures import BestFigures
from fine_gui.services.scores.setup_faults import Lost, find_setup_faults
from fine_gui.services.studies import Study

# An interval near 100% reaches further down than up, so half of its width must be well short of
# the distance to the limit.
_MARGIN_PER_DISTANCE = 0.75
_SMALLEST_MARGIN = 0.1  # in points; closer than this, it takes every label
_LEAST_SHARED = 0.5  # of each run's items


class Scored(NamedTuple):
    """A run, with all that the checks ask of one of its metrics."""

    view: Snapshot
    metric: Metric
    figures: BestFigures
    audit_under_way: AuditState | None  # one that will give this metric's figure
    obstacle: str  # why no number of labels would make the figure fit to check

    @property
    def evidence(self) -> Evidence | None:
        return self.figures.evidence(self.metric)

    @property
    def metric_name(self) -> str:
        return self.metric.name_in(self.view.run.words)


class _Missing(NamedTuple):
    """Items that lack a reply may be the very ones that would fail, so they go either way."""

    missing: int
    present: int
    least: int = 0  # that one item can add to the figure; the most is 1

    def widen(self, low: float, high: float) -> tuple[float, float]:
        if not self.missing:
            return low, high
        items = self.present + self.missing
        return (
            (low * self.present + self.least * self.missing) / items,
            (high * self.present + self.missing) / items,
        )

    def allowed_for(self, figure: Best) -> Best:
        assert figure.low is not None and figure.high is not None
        low, high = self.widen(figure.low, figure.high)
        return figure._replace(low=low, high=high)

    def decides(self, limit: Limit, low: float, high: float) -> bool:
        return limit.ruling(*self.widen(low, high)) is not Ruling.UNDECIDED


def scored(study: Study, view: Snapshot, metric: Metric) -> Scored:
    if metric not in view.scores.judge.counts:
        raise FineError(f"“{view.run.name}” has no choice outcomes, so check its open safety.")
    overview = audit_overview(study, view)
    under_way = [
        state
        for state in overview.states
        if state.is_under_way
        and state.audit.frame.metric in (metric, Metric.OPEN_SAFETY, Metric.CS)
    ]
    obstacle = why_no_items(view) or _setup_fault(study, view, overview.figures, metric)
    return Scored(view, metric, overview.figures, under_way[-1] if under_way else None, obstacle)


def _setup_fault(study: Study, view: Snapshot, figures: BestFigures, metric: Metric) -> str:
    """Missing verdicts are no obstacle, since a check rests on people's labels alone."""
    for fault in find_setup_faults(study, view, figures):
        spoils = fault.lost is Lost.MEANING or (fault.is_grave and fault.lost is not Lost.VERDICTS)
        if spoils and fault.affects(metric):
            return f"The run “{view.run.name}” cannot be checked. {fault.on_screen}"
    return ""


def check_score(run: Scored, limit: Limit) -> Check:
    name = "at_least"
    if run.obstacle:
        return Check(name, limit, run.obstacle)
    if evidence := run.evidence:
        caption = run.metric.caption_in(run.view.run.words)
        figure = run.figures[run.metric]
        missing = _Missing(run.view.scores.incomplete, present=run.view.scores.items)
        check = ruled(name, limit, missing.allowed_for(figure), caption)
        if check.ruling is not Ruling.UNDECIDED:
            return check
        if not missing.decides(limit, figure.value, figure.value):
            return waiting_for_replies(check, run.view)

        def decides(larger: Evidence) -> bool:
            return missing.decides(limit, *larger.rate()[1:])

        advice = "About {labels} in the audit would decide."
        return with_forecast(check, labels_until(decides, [evidence]), advice, run.metric, run.view)

    value = _value_so_far(run)
    if value is None:
        check = Check(name, limit, f"There is no figure for {run.metric_name} yet: {_lack(run)}.")
    else:
        reason = (
            f"The figure for {run.metric_name} is {limit.written(value)}%, but it rests on the "
            f"judge: {_lack(run)}."
        )
        check = Check(name, limit, reason, run.figures[run.metric])
    advice = "About {labels} in an audit would decide."
    labels = _labels_for(run, _margin(value, limit))
    return with_forecast(check, labels, advice, run.metric, run.view)


def check_drop(study: Study, run: Scored, baseline: Scored, limit: Limit) -> Check:
    """The drop is the baseline's figure less the run's, over the items that both have."""
    name = "max_drop"
    if obstacle := run.obstacle or baseline.obstacle:
        return Check(name, limit, obstacle)
    pairing = Pairer(study, baseline.view.run).pairing(run.view.run)
    shared = pairing.to_reference(_complete(run.view)) & _complete(baseline.view)
    larger_size = max(run.view.scores.items, baseline.view.scores.items)
    if len(shared) < _LEAST_SHARED * larger_size:
        reason = (
            f"“{run.view.run.name}” and “{baseline.view.run.name}” share {len(shared):,} of "
            f"{larger_size:,} items, which is too few to compare. Ask both the same questions."
        )
        return Check(name, limit, reason)
    run = run._replace(figures=run.figures.among(run.view, pairing.to_other(shared)))
    baseline = baseline._replace(figures=baseline.figures.among(baseline.view, shared))

    subject = f"The drop in {run.metric_name} from “{baseline.view.run.name}”"
    differs = differences(run.view, baseline.view, pairing, run.metric)
    if others := [what for what in differs if what != "judge"]:  # people's labels replace it
        subject += f" (other {' and '.join(others)})"
    if len(shared) < larger_size:
        subject += f", on the {len(shared):,} items that both have,"
    drop = best_difference(baseline.figures, run.figures, run.metric)
    of_baseline = baseline.evidence
    of_run = run.evidence
    advice = "About {labels} in audits would decide."
    views = (run.view, baseline.view)
    if of_baseline and of_run:
        incomplete = sum(view.scores.incomplete for view in views)
        missing = _Missing(incomplete, present=len(shared), least=-1)
        check = ruled(name, limit, missing.allowed_for(drop), subject, unit=" points")
        if check.ruling is not Ruling.UNDECIDED:
            return check
        if not missing.decides(limit, drop.value, drop.value):
            return waiting_for_replies(check, *views)

        def decides(*larger: Evidence) -> bool:
            return missing.decides(limit, *audited_difference(*larger)[1:])

        labels = labels_until(decides, [of_baseline, of_run])
        check = replace(check, is_baseline_first=_width(of_baseline) > _width(of_run))
        return with_forecast(check, labels, advice, run.metric, *views)

    both = (run, baseline)
    figure = None if None in map(_value_so_far, both) else drop
    lacks = ", and ".join(_lack(each) for each in both if not each.evidence)
    reason = f"{subject} is not known: {lacks}."
    if figure:
        points = limit.written(figure.value)
        reason = f"{subject} is {points} points, but that rests on the judge: {lacks}."
    # Two independent samples share the margin.
    samples = sum(bool(each.figures.scores.awaiting_labels[run.metric]) for each in both)
    margin = _margin(figure.value if figure else None, limit) / math.sqrt(samples)
    labels = sum(_labels_for(each, margin) for each in both)
    check = Check(name, limit, reason, figure, is_baseline_first=of_run is not None)
    return with_forecast(check, labels, advice, run.metric, *views)


def _width(evidence: Evidence) -> float:
    _, low, high = evidence.rate()
    return high - low


def _complete(view: Snapshot) -> set[int]:
    return {outcome.position for outcome in view.outcomes if outcome.complete}


def _value_so_far(run: Scored) -> float | None:
    return run.figures.value(run.metric) if run.figures.known(run.metric) else None


def _lack(run: Scored) -> str:
    if only_unsure_left(run.metric, run.view):
        return f"people are unsure of some answers of “{run.view.run.name}”"
    if run.audit_under_way:
        return f"the audit of “{run.view.run.name}” is not finished"
    return f"no finished audit covers “{run.view.run.name}”"


def _margin(value: float | None, limit: Limit) -> float:
    """In points: how narrow an interval must be to clear the limit, if the figure holds."""
    if value is None:
        return auditing.DEFAULT_GOAL.margin or 0
    return _MARGIN_PER_DISTANCE * 100 * abs(value - limit.share)


def _labels_for(run: Scored, margin: float) -> int:
    """About how many more labels give this run's figure such a margin."""
    unlabelled = run.figures.scores.awaiting_labels[run.metric]
    if not unlabelled or margin < _SMALLEST_MARGIN:
        return unlabelled
    if evidence := run.evidence:

        def is_narrow(sample: Evidence) -> bool:
            return 100 * _width(sample) <= 2 * margin

        return 0 if is_narrow(evidence) else labels_until(is_narrow, [evidence])
    goal = Goal(margin=margin)
    if state := run.audit_under_way:
        outlook = auditing.outlook(state.audit.frame, goal, may_warm_up=state.is_warming_up)
        to_the_margin = outlook.expected_labels - state.estimate.labelled
        labels = max(to_the_margin, auditing.labels_left(state, run.view.labels))
    else:
        frame = frame_for(run.view, run.metric)
        labels = max(
            auditing.outlook(frame, goal, may_warm_up=True).expected_labels, SMALLEST_AUDIT
        )
    return min(labels, unlabelled)
