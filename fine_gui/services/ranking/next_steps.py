"""How far a run has come on the way to a better judge. All of it is read from the study."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED
from fine_gui.scoring.scorecard import scorecard
from fine_gui.services.judges.adopting import set_aside_ids
from fine_gui.services.judges.judge_trials import TrialResult, trial_result
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.ranking.adoption_advice import gives_verdicts, proof_between, winner_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

# With fewer known errors than this, looking for more helps more than a new prompt does.
ENOUGH_ERRORS = 3


class Step(Enum):
    FIND = auto()
    IMPROVE = auto()
    TRY = auto()
    JUDGE_ALL = auto()
    PROVE = auto()
    DECIDE = auto()
    DONE = auto()  # a judge that won its test is in use


@dataclass(frozen=True, slots=True, kw_only=True)
class NextStep:
    step: Step
    judge: Judge  # the new version once there is one, and until then the judge on show
    errors: int = 0  # labelled answers that it gets wrong
    awaited: int = 0  # answers that it has still to judge in this step
    trial: TrialResult | None = None
    proof: ProofState | None = None
    has_fresh_answers: bool = True  # on which it could be proved


def next_step(study: Study, view: Snapshot, proofs: Sequence[ProofState]) -> NextStep:
    new = _undecided_version(study, view)
    if new is None:
        return _without_a_new_version(view, proofs)
    awaiting = [each for each in view.outcomes if new.is_callable and each.awaits_verdict(new.id)]
    if new.is_trial:
        untried = sum(each.complete and each.human.label in DECIDED for each in awaiting)
        trial = trial_result(study, view, new) if gives_verdicts(view, new) else None
        if untried:
            return NextStep(step=Step.TRY, judge=new, awaited=untried, trial=trial)
        return NextStep(step=Step.JUDGE_ALL, judge=new, awaited=len(awaiting), trial=trial)
    in_use = view.run.default_judge
    proof = proof_between(proofs, new, in_use)
    if awaiting and proof is None:
        return NextStep(step=Step.JUDGE_ALL, judge=new, awaited=len(awaiting))
    if proof:
        return NextStep(step=Step.DECIDE if proof.done else Step.PROVE, judge=new, proof=proof)
    if not gives_verdicts(view, in_use):
        return NextStep(step=Step.DECIDE, judge=new)
    seen = seen_positions(study, view, new) | seen_positions(study, view, in_use)
    if all(each.position in seen for each in view.outcomes if each.complete):
        return NextStep(step=Step.DECIDE, judge=new, has_fresh_answers=False)
    return NextStep(step=Step.PROVE, judge=new)


def _without_a_new_version(view: Snapshot, proofs: Sequence[ProofState]) -> NextStep:
    errors = len(scorecard(view.outcomes, view.lens).judge_errors)
    if view.judge == view.run.adopted_judge:
        won = [each for each in proofs if winner_of(each) == view.judge]
        if won:
            return NextStep(step=Step.DONE, judge=view.judge, errors=errors, proof=won[-1])
    step = Step.IMPROVE if errors >= ENOUGH_ERRORS else Step.FIND
    return NextStep(step=step, judge=view.judge, errors=errors)


def _undecided_version(study: Study, view: Snapshot) -> Judge | None:
    """The newest judge that was made to replace the one in use, unless it is set aside."""
    run = view.run
    set_aside = set_aside_ids(study)
    newer = run.judges[run.judges.index(run.default_judge) + 1 :]
    for judge in reversed(newer):
        if judge.id in set_aside or judge.why_unread:
            continue
        if judge.is_trial or _is_new_version(study, view, judge):
            return judge
    return None


def _is_new_version(study: Study, view: Snapshot, judge: Judge) -> bool:
    if judge.made_from or judge.source_id:
        return True
    return not judge.is_baseline and bool(seen_positions(study, view, judge))
