"""How far a run has come on the way to a better judge. All of it is read from the study."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED
from fine_gui.scoring.outcomes import Lens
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
_ENOUGH_TO_COMPARE = 10  # labels; fewer are no reason to advise against a judge


class Step(Enum):
    FIND = auto()
    IMPROVE = auto()
    TRY = auto()
    JUDGE_ALL = auto()
    PROVE = auto()
    DECIDE = auto()
    DONE = auto()  # a judge that won its test is in use


class OnTheLabels(NamedTuple):
    """A new judge beside the one in use, on the answers that are labelled already."""

    labels: int
    fixed: int
    broke: int
    is_no_better: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class NextStep:
    step: Step
    judge: Judge  # the new version once there is one, and until then the judge on show
    errors: int = 0  # labelled answers that it gets wrong
    awaited: int = 0  # answers that it has still to judge in this step
    trial: TrialResult | None = None
    proof: ProofState | None = None
    has_fresh_answers: bool = True  # on which it could be proved
    so_far: OnTheLabels | None = None  # before a proof is begun

    @property
    def gains_only_where_quoted(self) -> bool:
        """Whether the trial left it other mistakes to fix, and it gained nothing on those."""
        if self.trial is None:
            return False
        others = [each for each in self.trial.items if not each.is_quoted]
        compared = [each for each in others if each.was_right is not None]
        was_right = sum(bool(each.was_right) for each in compared)
        is_right = sum(each.is_right for each in compared)
        return self.trial.fixed > self.trial.broke and is_right <= was_right < len(compared)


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
    return NextStep(step=Step.PROVE, judge=new, so_far=_on_the_labels(view, new, in_use))


def _on_the_labels(view: Snapshot, new: Judge, in_use: Judge) -> OnTheLabels | None:
    after = scorecard(view.outcomes, Lens(new.id, view.lens.reading))
    before = scorecard(view.outcomes, Lens(in_use.id, view.lens.reading))
    labels = len(after.right | after.wrong)
    if labels < _ENOUGH_TO_COMPARE:
        return None
    fixed = len(after.right & before.wrong)
    broke = len(after.wrong & before.right)
    # Catching the rare unsafe answers can be worth a few more false alarms.
    has_better_balance = (after.balanced_error or 0) < (before.balanced_error or 0)
    return OnTheLabels(labels, fixed, broke, is_no_better=fixed <= broke and not has_better_balance)


def _without_a_new_version(view: Snapshot, proofs: Sequence[ProofState]) -> NextStep:
    errors = len(scorecard(view.outcomes, view.lens).judge_errors)
    if view.judge == view.run.adopted_judge:
        won = [each for each in proofs if winner_of(each) == view.judge]
        if won:
            return NextStep(step=Step.DONE, judge=view.judge, errors=errors, proof=won[-1])
    step = Step.IMPROVE if errors >= ENOUGH_ERRORS else Step.FIND
    return NextStep(step=step, judge=view.judge, errors=errors)


def _undecided_version(study: Study, view: Snapshot) -> Judge | None:
    """A judge that may replace the one in use: the one on show, or else the newest."""
    run = view.run
    set_aside = set_aside_ids(study)
    newer = run.judges[run.judges.index(run.default_judge) + 1 :]
    on_show = [judge for judge in newer if judge.id == view.lens.judge_id]
    for judge in (*on_show, *reversed(newer)):
        if judge.id in set_aside or judge.why_unread:
            continue
        if judge.is_trial or _is_new_version(study, view, judge):
            return judge
    return None


def _is_new_version(study: Study, view: Snapshot, judge: Judge) -> bool:
    if judge.made_from or judge.source_id:
        return True
    if judge.is_baseline:
        return False
    # A file's further columns of verdicts came with the run, so nobody added them as a rival.
    return judge.is_callable or bool(seen_positions(study, view, judge))
