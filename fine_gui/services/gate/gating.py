"""Runs the checks of a gate, and gives one ruling with one line of reason."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import require_whole_run
from fine_gui.domain.runs import Run
from fine_gui.scoring.limits import Limit, Ruling
from fine_gui.scoring.metrics import Metric
from fine_gui.services.gate.checks import Check, items_not_counted
from fine_gui.services.gate.miss_check import check_misses
from fine_gui.services.gate.score_checks import check_drop, check_score, scored
from fine_gui.services.review.run_view import Snapshot, view_like
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task


@dataclass(frozen=True, slots=True, kw_only=True)
class Gate:
    """The limits are in points out of 100. `baseline` and `max_drop` go together."""

    metric: Metric | None = None  # by default, the run's main score
    at_least: Decimal | None = None
    max_missed: Decimal | None = None
    baseline: Run | None = None
    max_drop: Decimal | None = None


@dataclass(frozen=True, slots=True)
class GateResult:
    view: Snapshot
    metric: Metric
    baseline: Snapshot | None
    checks: list[Check]

    @property
    def ruling(self) -> Ruling:
        return min((check.ruling for check in self.checks), key=list(Ruling).index)

    @property
    def _deciding(self) -> list[Check]:
        return [check for check in self.checks if check.ruling is self.ruling]

    @property
    def sentence(self) -> str:
        reasons = dict.fromkeys(check.reason for check in self._deciding)
        return " ".join([f"{self.ruling.capitalize()}.", *reasons, *self.notes])

    @property
    def notes(self) -> list[str]:
        views = filter(None, (self.view, self.baseline))
        return [note for view in views for note in items_not_counted(view)]

    @property
    def more_labels(self) -> int | None:
        """The most that any check needs, since a label serves them all. None if one needs more."""
        needs = [check.more_labels for check in self._deciding]
        return None if None in needs else max(filter(None, needs))

    @property
    def audit_of(self) -> Metric | None:
        """The score whose audit would decide. One of open safety serves every check."""
        metrics = {check.audit_of for check in self._deciding}
        if None in metrics:
            return None
        return Metric.OPEN_SAFETY if Metric.OPEN_SAFETY in metrics else self.metric

    @property
    def run_to_audit(self) -> Run:
        """Where more labels should go first."""
        if self.baseline and all(check.is_baseline_first for check in self._deciding):
            return self.baseline.run
        return self.view.run

    def report(self) -> dict[str, Any]:
        return {
            "outcome": self.ruling,
            "reason": self.sentence,
            "more_labels": self.more_labels,
            "run": self.view.run.name,
            "baseline": self.baseline.run.name if self.baseline else None,
            "judge": self.view.judge.name,
            "metric": self.metric,
            "excluded": self.view.scores.excluded,
            "incomplete": self.view.scores.incomplete,
            "checks": [check.report() for check in self.checks],
        }


def hold_to(study: Study, view: Snapshot, gate: Gate, task: Task) -> GateResult:
    """It only reads the study."""
    require_whole_run(view.judge)
    if gate.baseline and gate.baseline.id == view.run.id:
        raise FineError(f"“{view.run.name}” is both the run to check and its baseline.")
    if gate.at_least is not None and 0 < gate.at_least < 1:  # nearly any run would pass
        meant = f"{(100 * gate.at_least).normalize():f}"
        raise FineError(f"The lowest score counts out of 100. For {meant}%, write {meant}.")
    metric = gate.metric or view.scores.headline
    run = scored(study, view, metric)
    checks = []
    baseline_view = None
    if gate.at_least is not None:
        checks.append(check_score(run, Limit(gate.at_least, is_floor=True)))
    if gate.max_missed is not None:
        task.check()
        checks.append(check_misses(study, view, Limit(gate.max_missed, is_floor=False)))
    if gate.baseline and gate.max_drop is not None:
        task.check()
        baseline_view = view_like(study, gate.baseline, view)
        baseline = scored(study, baseline_view, metric)
        checks.append(check_drop(study, run, baseline, Limit(gate.max_drop, is_floor=False)))
    if not checks:
        raise FineError("Choose at least one limit to check.")
    return GateResult(view, metric, baseline_view, checks)
