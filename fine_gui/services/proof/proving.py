"""Starts and continues proofs."""

import secrets
import uuid
from collections.abc import Sequence

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.proofs import Proof
from fine_gui.domain.replies import Status
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, timestamp
from fine_gui.scoring.outcomes import Outcome
from fine_gui.scoring.proof import freeze
from fine_gui.scoring.readings import NO_VERDICT
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.proof.proof_states import (
    ProofState,
    answers_hash,
    leading_states,
    state_of,
    verdicts_on,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage.proofs import add_proof, list_proofs, raise_budget

# That usually shows a judge to be better that wins 2 disagreements in 3.
DEFAULT_BUDGET = 100


class NotJudgedYet(FineError):
    def __init__(self, judge: Judge, answers: int) -> None:
        super().__init__(
            f"“{judge.name}” has yet to judge {counted(answers, 'answer')} of this run, so it "
            "cannot be tested. Have it judge the whole run first."
        )
        self.judge = judge


def prove(
    study: Study,
    view: Snapshot,
    new: Judge,
    old: Judge,
    *,
    budget: int | None = None,
    restart: bool = False,
    seed: int | None = None,
) -> ProofState:
    """Go on with the proof of these two judges under the view's reading, or else begin one."""
    if new.id == old.id:
        raise FineError(f"“{new.name}” cannot be tested against itself. Name two judges.")
    stored = list_proofs(study, view.run.id)
    earlier = [
        proof
        for proof in stored
        if proof.pair == {new.id, old.id} and proof.reading == view.lens.reading
    ]
    in_force = [] if restart else leading_states(study, earlier, view)
    if in_force:
        [state] = in_force
        if state.labelled or budget in (None, state.proof.budget):
            proof = _with_budget(study, view.run, state, budget).with_as_new(new.id)
            return state_of(proof, view, stored)
        seed = state.proof.seed  # nothing was seen yet, so it begins again with the other budget
    elif earlier and not restart:
        study.announce(
            "Answers or verdicts have changed since the earlier test of these two judges, or "
            "older labels have arrived, so a new one begins. The fresh labels so far count in it."
        )
    proof = _plan(study, view, new, old, budget or DEFAULT_BUDGET, seed, replaces=earlier)
    if proof.frame.items:  # without any there is nothing to keep, and the run may yet gain some
        view.run.require_writable()
        proof = add_proof(study, proof)
    return state_of(proof, view, stored)


def reading_of_newest(study: Study, run: Run, new: Judge, old: Judge) -> str | None:
    """The reading under which these two were last tested, if they were."""
    readings = [
        each.reading for each in list_proofs(study, run.id) if each.pair == {new.id, old.id}
    ]
    return readings[-1] if readings else None


def next_budget(state: ProofState) -> int | None:
    """Twice the labels, as many small steps would be many looks. None if no item is left."""
    proof = state.proof
    budget = proof.frame.goal(max(2 * len(proof.sample), len(proof.sample) + 20))
    return budget if budget > len(proof.sample) and state.low < state.high else None


def _with_budget(study: Study, run: Run, state: ProofState, budget: int | None) -> Proof:
    proof = state.proof
    if budget is None or proof.frame.goal(budget) == len(proof.sample):
        return proof
    if budget < proof.budget:
        study.announce(
            f"The goal stays at {counted(state.goal, 'label')}. It cannot be lowered once "
            "labelling has begun: a test that stops when its figures please proves nothing."
        )
        return proof
    run.require_writable()
    return raise_budget(study, proof, budget)


def _plan(
    study: Study,
    view: Snapshot,
    new: Judge,
    old: Judge,
    budget: int,
    seed: int | None,
    replaces: Sequence[Proof],
) -> Proof:
    complete = [outcome for outcome in view.outcomes if outcome.complete]
    if not complete:
        raise FineError(f"The run “{view.run.name}” has no complete items to test judges on.")
    seen = seen_positions(study, view, new) | seen_positions(study, view, old)
    fresh = [outcome for outcome in complete if outcome.position not in seen]
    for judge in (new, old):
        _require_verdicts(view.run, judge, fresh)
    seed = secrets.randbits(31) if seed is None else seed
    frame = freeze(verdicts_on(fresh, new.id, old.id, view.lens.reading), view.labels, seed)
    return Proof(
        id=str(uuid.uuid4()),
        run_id=view.run.id,
        created_at=timestamp(),
        new_id=new.id,
        old_id=old.id,
        reading=view.lens.reading,
        seed=seed,
        frame=frame,
        budget=budget,
        answers_hash=answers_hash(frame, view.outcomes),
        seen=len(complete) - len(fresh),
        replaces=tuple(proof.id for proof in replaces),
    )


def _require_verdicts(run: Run, judge: Judge, outcomes: Sequence[Outcome]) -> None:
    """A verdict that is missing counts as wrong, which is fair only once the judge was asked."""
    if judge.is_placeholder:
        raise FineError(f"“{run.name}” was imported without verdicts. Name two of its judges.")
    if judge.why_unread:
        raise FineError(judge.why_unread)
    for member in (each for each in run.judges if each.id in judge.members):
        _require_verdicts(run, member, outcomes)
    if not judge.is_callable:
        return
    unasked = sum(
        outcome.answer_status is Status.OK
        and outcome.verdicts.get(judge.id, NO_VERDICT).status is None
        for outcome in outcomes
    )
    if unasked:
        raise NotJudgedYet(judge, unasked)
