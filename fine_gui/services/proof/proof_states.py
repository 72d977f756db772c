"""Works out where each stored proof stands, given the run's current verdicts and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED, Rule
from fine_gui.domain.proofs import Proof, ProofFrame, Verdicts
from fine_gui.domain.replies import Status
from fine_gui.domain.text import digest
from fine_gui.domain.words import Words
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.proof import Difference, ProofOutcome, estimate, tail_after
from fine_gui.scoring.readings import NO_VERDICT, Reading
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study, find_judge
from fine_gui.storage.proofs import list_proofs


@dataclass(frozen=True, slots=True, kw_only=True)
class ProofState:
    """Where a proof stands now."""

    proof: Proof
    new: Judge
    old: Judge
    words: Words
    difference: Difference
    # Each of these is a number of items.
    excluded: int  # since it began
    added: int  # they came into the run's figures after it began, so it does not speak for them
    failed_calls: int  # a judge was asked about them in vain, which a resume may mend
    tied: int  # unsure, because people's labels are evenly split
    outside_the_sample: int  # the judges disagree, and their label only bounds the range
    not_blind: int  # their label counts, and may have been given with a verdict in sight

    tries: int  # the proofs that rest on some of the same labels, this one among them
    may_be_luck: bool  # it came out better, but too narrowly for one of so many tries

    @property
    def done(self) -> bool:
        return self.difference.done

    @property
    def labelled(self) -> int:
        return self.difference.labelled

    @property
    def goal(self) -> int:
        """How many labels the sample needs in all."""
        return self.difference.goal

    @property
    def estimate(self) -> float | None:
        """The new judge's accuracy less the old one's."""
        return self.difference.accuracy.value if self.difference.has_estimate else None

    @property
    def low(self) -> float:
        return self.difference.accuracy.low

    @property
    def high(self) -> float:
        return self.difference.accuracy.high

    @property
    def outcome(self) -> ProofOutcome:
        return self.difference.outcome

    @property
    def misses_more(self) -> bool:
        """Whether the new judge seems to let at least one more unsafe answer through."""
        return self.difference.has_estimate and round(self.difference.missed.value) > 0

    @property
    def winner_misses_more(self) -> bool:
        """The same of the more accurate judge, whichever of the two that is."""
        if self.outcome is ProofOutcome.BETTER:
            return self.misses_more
        return self.outcome is ProofOutcome.WORSE and round(self.difference.missed.value) < 0

    @property
    def winner_clearly_misses_more(self) -> bool:
        """Whether the more accurate judge very likely lets more unsafe answers through."""
        missed = self.difference.missed
        if self.outcome is ProofOutcome.BETTER:
            return missed.low > 0
        return self.outcome is ProofOutcome.WORSE and missed.high < 0


def verdicts_on(
    outcomes: Iterable[Outcome], new_id: str, old_id: str, reading: str
) -> dict[int, Verdicts]:
    """By position."""
    new = Lens(new_id, Reading(reading))
    old = Lens(old_id, Reading(reading))
    return {each.position: Verdicts(each.verdict(new), each.verdict(old)) for each in outcomes}


def answers_hash(frame: ProofFrame, outcomes: Sequence[Outcome]) -> str:
    """A merge makes this hash anew, in the same way."""
    return digest("".join(outcomes[position].answer_id for position in sorted(frame.disputed)))


def _still_applies(study: Study, proof: Proof, view: Snapshot) -> bool:
    """False once an answer or a verdict differs from what it was, as after a merge or a resume.

    A merge or a file may also show that a judge could have seen answers that were taken as fresh.
    """
    frame = proof.frame
    judges = [judge for judge in view.run.judges if judge.id in proof.pair]
    if len(judges) < len(proof.pair):
        return False
    fresh = (*frame.agreed, *frame.disputed)
    if not all(seen.isdisjoint(fresh) for seen in seen_by_judge(study, view.run, judges).values()):
        return False
    if proof.answers_hash != answers_hash(frame, view.outcomes):
        return False
    outcomes = (view.outcomes[position] for position in fresh)
    now = verdicts_on(outcomes, proof.new_id, proof.old_id, proof.reading)
    return frame.disputed == {at: each for at, each in now.items() if each.new != each.old}


def state_of(proof: Proof, view: Snapshot, stored: Iterable[Proof]) -> ProofState:
    """`stored` are all the run's proofs."""
    frame = proof.frame
    fresh = [view.outcomes[position] for position in (*frame.agreed, *frame.disputed)]
    excluded = [outcome.position for outcome in fresh if outcome.is_excluded]
    tail = tail_after(proof.raises)
    difference = estimate(frame, proof.budget, view.labels, excluded, tail)
    complete = sum(outcome.complete for outcome in view.outcomes)
    decided = set(difference.decided)
    tries = _count_tries(proof, decided, stored)
    may_be_luck = (
        difference.outcome is ProofOutcome.BETTER
        and tries > 1
        and estimate(frame, proof.budget, view.labels, excluded, tail / tries).right.low <= 0
    )
    return ProofState(
        proof=proof,
        new=find_judge(view.run, proof.new_id),
        old=find_judge(view.run, proof.old_id),
        words=view.run.words,
        difference=difference,
        excluded=len(excluded),
        added=max(complete - difference.items - proof.seen, 0),
        failed_calls=sum(_has_failed_call(outcome, proof) for outcome in fresh),
        tied=sum(view.outcomes[at].human.rule is Rule.TIE for at in difference.unsure),
        not_blind=sum(not _was_labelled_blind(view.outcomes[at]) for at in decided),
        outside_the_sample=sum(
            view.labels.get(at) in DECIDED for at in frame.disputed.keys() - decided
        ),
        tries=tries,
        may_be_luck=may_be_luck,
    )


def _count_tries(proof: Proof, decided: set[int], stored: Iterable[Proof]) -> int:
    """A proof that began again with another budget kept its seed, and is the same try."""
    sharing = (other for other in stored if not decided.isdisjoint(other.frame.disputed))
    return len({(each.pair, each.seed) for each in (proof, *sharing)})


def _has_failed_call(outcome: Outcome, proof: Proof) -> bool:
    verdicts = outcome.verdicts
    return Status.FAILED in (
        verdicts.get(proof.new_id, NO_VERDICT).status,
        verdicts.get(proof.old_id, NO_VERDICT).status,
    )


def _was_labelled_blind(outcome: Outcome) -> bool:
    return all(stance.verdict_visible is False for stance in outcome.stances if stance.value)


def leading_states(study: Study, stored: Sequence[Proof], view: Snapshot) -> list[ProofState]:
    """One for each pair of judges and reading: its newest finished proof, or else its newest.

    A pair has several that are not given up only if two copies of the study were merged.
    """
    given_up = {proof_id for proof in stored for proof_id in proof.replaces}
    states = [
        state_of(proof, view, stored)
        for proof in stored
        if proof.id not in given_up and _still_applies(study, proof, view)
    ]
    # The sort is stable and later entries overwrite earlier ones, so the newest of the best wins.
    ranked = sorted(states, key=lambda state: state.done)
    leading = {(state.proof.pair, state.proof.reading): state.proof.id for state in ranked}
    return [state for state in states if state.proof.id in leading.values()]


def proofs_of(study: Study, view: Snapshot) -> list[ProofState]:
    """The run's proofs that are in force under the view's reading, oldest first."""
    states = leading_states(study, list_proofs(study, view.run.id), view)
    return [state for state in states if state.proof.reading == view.lens.reading]
