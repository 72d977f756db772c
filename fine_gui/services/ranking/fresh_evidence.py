"""What the proofs say about the order of judges. Nothing else can raise a fitted one."""

from fine_gui.services.judges.scorecards import FreshWin
from fine_gui.services.proof.proof_states import proofs_of
from fine_gui.services.ranking.adoption_advice import winner_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study


def fresh_wins(study: Study, view: Snapshot) -> list[FreshWin]:
    """At most one for each pair of judges."""
    return [
        FreshWin(
            winner=winner,
            loser=proof.old if winner == proof.new else proof.new,
            labels=len(proof.difference.decided),
            is_blind=not proof.not_blind,
            misses_more=proof.winner_misses_more,
        )
        for proof in proofs_of(study, view)
        if (winner := winner_of(proof)) and not proof.winner_clearly_misses_more
    ]
