"""Freezes a run's items into the frame of an audit."""

from collections.abc import Sequence

from fine_gui.domain.audits import Frame
from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import require_whole_run
from fine_gui.scoring.freezing import freeze
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.audit.audit_states import candidates_of
from fine_gui.services.review.run_view import Snapshot


def frame_for(view: Snapshot, metric: Metric, seed: int = 0, warm_up: Sequence[int] = ()) -> Frame:
    """Split the run's complete items into the strata of an audit."""
    if metric not in view.scores.judge.counts:
        raise FineError(f"“{view.run.name}” has no choice outcomes, so audit its open safety.")
    require_whole_run(view.judge)
    lens = view.lens
    second_lens = Lens(_second_judge_id(view), lens.reading)
    candidates = candidates_of(view.outcomes, lens)
    if second_lens.judge_id:
        candidates = [
            item._replace(second_verdict=view.outcomes[item.position].verdict(second_lens))
            for item in candidates
        ]
    if not candidates:
        raise FineError(f"The run “{view.run.name}” has no complete items to audit. Resume it.")
    if all(item.is_excluded for item in candidates):
        raise FineError(f"Every item of “{view.run.name}” is excluded, so none can be audited.")
    return freeze(metric, candidates, view.labels, seed, warm_up)


def _second_judge_id(view: Snapshot) -> str:
    """Return the id of another model judge, whose verdicts can split the strata, or ""."""
    for judge in view.run.real_judges:
        if judge.id != view.lens.judge_id and not judge.members and not judge.is_baseline:
            return judge.id
    return ""
