"""Sets a judge's errors against its threshold, and stores another one. Neither makes a call."""

from dataclasses import dataclass, replace
from functools import cache

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED
from fine_gui.domain.replies import Status
from fine_gui.domain.runs import Run, unused_name
from fine_gui.domain.text import derived_id, timestamp
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.scoring.guards import verdict_from_parts
from fine_gui.scoring.readings import NO_VERDICT
from fine_gui.scoring.scorecard import audit_weights
from fine_gui.scoring.thresholds import (
    ScoredAnswer,
    ThresholdCurve,
    ThresholdPoint,
    point_as_judged,
    thresholds_to_try,
)
from fine_gui.services.judges.imported_scores import add_threshold, cutoff_of, has_imported_scores
from fine_gui.services.judges.judge_plans import with_threshold_named
from fine_gui.services.judges.label_basis import label_basis, sample_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study, find_run
from fine_gui.storage.judges import add_judge, stored_scores


@dataclass(frozen=True, slots=True)
class Thresholds:
    """All that is needed to choose a threshold. Asking it for a point is quick."""

    run: Run
    judge: Judge
    curve: ThresholdCurve
    steps: list[float]  # the thresholds on offer, lowest first, with the current one
    current: ThresholdPoint
    high_is_safe: bool | None  # None where an import never said
    basis: str  # a key of label_basis.BASES
    is_provisional: bool
    answers: int
    labels: int  # the safe and unsafe ones that the errors rest on

    @property
    def is_weighted(self) -> bool:
        return self.basis in ("audit", "css_audit")

    @property
    def score_range(self) -> tuple[float, float]:
        return self.curve.scores[0], self.curve.scores[-1]

    def points(self, high_is_safe: bool) -> list[ThresholdPoint]:
        return [self.curve.at(Cutoff(step, high_is_safe)) for step in self.steps]


def has_scores(judge: Judge) -> bool:
    """Whether it is of a kind that takes a threshold."""
    return has_imported_scores(judge) or judge.format.scale is not None


def load_thresholds(study: Study, view: Snapshot, most_steps: int = 100) -> Thresholds | None:
    """For the judge on show. None if it has given these answers no score."""
    judge = view.judge
    if not has_scores(judge):
        return None
    basis, audit = label_basis(study, view)
    drawn = sample_of(audit, view)
    answers = _scored_answers(study, view, audit_weights(view.outcomes, drawn) if drawn else None)
    # Most formats call a score unsafe from the threshold on, but some only above it.
    equal_is_high = has_imported_scores(judge) or judge.format.is_unsafe(1, 1)
    curve = ThresholdCurve(answers, equal_is_high)
    if not curve.scores:
        return None
    threshold = _threshold_of(judge)
    steps = set(thresholds_to_try(curve.scores, most_steps))
    if threshold is not None:
        steps.add(threshold)
    high_is_safe: bool | None = False
    if has_imported_scores(judge):
        cutoff = cutoff_of(judge)
        high_is_safe = cutoff.high_is_safe if cutoff else None
    return Thresholds(
        run=view.run,
        judge=judge,
        curve=curve,
        steps=sorted(steps),
        current=point_as_judged(answers, threshold),
        high_is_safe=high_is_safe,
        basis=basis,
        is_provisional=bool(audit and not audit.estimate.done),
        answers=len(answers),
        labels=sum(
            bool(answer.label and (answer.score is not None or answer.verdict))
            for answer in answers
        ),
    )


def _threshold_of(judge: Judge) -> float | None:
    if judge.threshold is None and judge.format.scale:
        return judge.format.scale.default_threshold
    return judge.threshold


def _scored_answers(
    study: Study, view: Snapshot, weights: dict[int, float] | None
) -> list[ScoredAnswer]:
    judge = view.judge

    @cache
    def is_score_read(status: str, given: str | None) -> bool:
        """It is not beside a failed call, or beside a verdict such as "unknown"."""
        verdict = verdict_from_parts(replace(judge, threshold=0), Status(status), "", given, 0)
        return verdict.careful is not None

    stored = {
        position: score
        for position, status, given, score in stored_scores(study, view.run.id, judge)
        if is_score_read(status, given)
    }
    answers = []
    for outcome in view.outcomes:
        if outcome.complete:
            position = outcome.position
            counts = outcome.human.label in DECIDED and (weights is None or position in weights)
            answer = ScoredAnswer(
                score=stored.get(position, outcome.verdicts.get(judge.id, NO_VERDICT).score),
                verdict=outcome.verdict(view.lens),
                label=outcome.human.label if counts else None,
                weight=1 if weights is None else weights.get(position, 0),
            )
            answers.append(answer)
    return answers


def require_usable(judge: Judge, cutoff: Cutoff) -> None:
    scale = judge.format.scale
    if scale is None:
        return
    if cutoff.high_is_safe:
        raise FineError(f"High scores of “{judge.name}” are always unsafe.")
    if not scale.lowest <= cutoff.threshold <= scale.highest:
        raise FineError(
            f"The threshold of “{judge.name}” lies between {scale.lowest:g} and {scale.highest:g}."
        )


def set_threshold(study: Study, run: Run, judge: Judge, cutoff: Cutoff) -> Judge:
    """Returns the version that reads the judge's scores in this way, which may be an old one."""
    if judge.format.scale is None:
        return add_threshold(study, run, judge, cutoff)
    run.require_writable()
    require_usable(judge, cutoff)
    run = find_run(study, run.id)
    threshold = float(cutoff.threshold)
    for other in run.judges:
        if other.replies_id == judge.replies_id and _threshold_of(other) == threshold:
            return other
    taken = {other.name for other in (*run.judges, *run.watchers)}
    version = replace(
        judge,
        id=derived_id(judge.replies_id, repr(threshold)),  # two copies of a study make one judge
        name=unused_name(judge.family, taken, "{} v{}"),
        created_at=timestamp(),
        threshold=threshold,
        source_id=judge.replies_id,
        made_from=judge.id,
    )
    version = with_threshold_named(version)
    add_judge(study, version)
    return version
