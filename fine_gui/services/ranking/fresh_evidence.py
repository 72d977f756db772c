"""Compares a fitted judge with the others on labels that neither of the two has seen."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED
from fine_gui.scoring.judge_order import error_on, unseen_weights
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.services.audit.audit_states import audit_states, caught_up
from fine_gui.services.judges.scorecards import FreshWin
from fine_gui.services.proof.proof_states import ProofState, proofs_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study


def fresh_wins(
    study: Study, view: Snapshot, judges: Sequence[Judge], seen: Mapping[str, frozenset[int]]
) -> list[FreshWin]:
    """At most one for each pair. `seen` has the items that each judge has seen, by its id."""
    samples = _RandomSamples(study, view)
    proofs = {
        state.proof.pair: state
        for state in proofs_of(study, view)
        if state.proof.reading == view.lens.reading
        and state.outcome is not ProofOutcome.NOT_YET_KNOWN
    }
    wins = []
    for one, other in combinations(judges, 2):
        if proof := proofs.get(frozenset((one.id, other.id))):
            wins.append(_win_in(proof))
        elif seen_by_either := seen[one.id] | seen[other.id]:
            wins.append(samples.win_between(one, other, seen_by_either))
    return [win for win in wins if win]


def _win_in(proof: ProofState) -> FreshWin | None:
    if proof.outcome is ProofOutcome.BETTER:
        return FreshWin(
            proof.new, proof.old, proof.labelled, is_proof=True, misses_more=proof.misses_more
        )
    if proof.outcome is ProofOutcome.WORSE:
        return FreshWin(proof.old, proof.new, proof.labelled, is_proof=True)
    return None


class _RandomSamples:
    """The labels that nobody chose by hand: those of a wholly labelled run, or of an audit."""

    def __init__(self, study: Study, view: Snapshot) -> None:
        self._view = view
        self._finished = [
            (state.audit, caught_up(state.audit, view.labels))
            for state in reversed(audit_states(study, view))
            if state.estimate.done and not state.is_void
        ]

    def win_between(self, one: Judge, other: Judge, seen: frozenset[int]) -> FreshWin | None:
        view = self._view
        for weights in self._samples(seen, made_at=max(one.created_at, other.created_at)):
            error_of_one = error_on(view.outcomes, Lens(one.id, view.lens.reading), weights)
            error_of_other = error_on(view.outcomes, Lens(other.id, view.lens.reading), weights)
            if error_of_one is None or error_of_other is None:
                continue
            if error_of_one == error_of_other:
                return None
            labels = sum(view.labels.get(position) in DECIDED for position in weights)
            winner, loser = (one, other) if error_of_one < error_of_other else (other, one)
            return FreshWin(winner, loser, labels, is_proof=False)
        return None

    def _samples(self, seen: frozenset[int], made_at: str) -> Iterator[dict[int, float]]:
        """The weights of each one's unseen items. The best comes first."""
        view = self._view
        if view.scores.labelled == view.scores.items:
            yield {position: 1.0 for position in view.labels if position not in seen}
        for audit, dealer in self._finished:
            # A wrong clock cannot let a seen label in, because those are left out either way.
            if audit.created_at > made_at or seen.isdisjoint(dealer.drawn()):
                yield unseen_weights(dealer.counted(), seen)
