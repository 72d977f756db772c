"""Stores proofs, as audits of another kind.

Every position is kept in the audit's frame, where a merge knows how to move it.
"""

from dataclasses import replace
from typing import Any

from fine_gui.domain.audits import Audit, Frame, Goal, Known, Stratum
from fine_gui.domain.labels import Label
from fine_gui.domain.proofs import Disagreements, Proof, ProofFrame, Verdicts
from fine_gui.scoring.intervals import TAIL
from fine_gui.scoring.metrics import Metric
from fine_gui.storage.audits import add_audit, add_goal, list_audits_of_kind
from fine_gui.storage.database import Study

_KIND = "proof"


def add_proof(study: Study, proof: Proof) -> Proof:
    """Return it with the time that it was stored under."""
    frame = proof.frame
    known = [(position, group.verdicts) for group in frame.known for position in group.positions]
    audit = Audit(
        id=proof.id,
        run_id=proof.run_id,
        created_at=proof.created_at,
        judge_id=proof.new_id,
        reading=proof.reading,
        seed=proof.seed,
        blind=True,
        frame=Frame(
            metric=Metric.OPEN_SAFETY,
            items=frame.items,
            known=tuple(Known(position, False, verdicts.new) for position, verdicts in known),
            strata=tuple(
                Stratum(False, each.verdicts.new, each.positions) for each in frame.strata
            ),
            margin_tail=TAIL,
            unlisted=frame.agreed,
        ),
        goals=(Goal(budget=proof.budget),),
        answers_hash=proof.answers_hash,
    )
    extra = {
        "against_id": proof.old_id,
        "old_verdicts_of_known": [verdicts.old for _, verdicts in known],
        "old_verdicts_of_strata": [stratum.verdicts.old for stratum in frame.strata],
        "turns": frame.turns,
        "seen": proof.seen,
        "replaces": proof.replaces,
    }
    stored = add_audit(study, audit, kind=_KIND, extra=extra)
    return replace(proof, created_at=stored.created_at)


def raise_budget(study: Study, proof: Proof, budget: int) -> Proof:
    add_goal(study, proof.id, Goal(budget=budget))
    return replace(proof, budget=budget, raises=proof.raises + 1)


def list_proofs(study: Study, run_id: str) -> list[Proof]:
    """Return the run's proofs, oldest first."""
    return [
        Proof(
            id=audit.id,
            run_id=run_id,
            created_at=audit.created_at,
            new_id=audit.judge_id,
            old_id=plan["against_id"],
            reading=audit.reading,
            seed=audit.seed,
            frame=_frame_from(audit.frame, plan),
            budget=max(goal.budget or 0 for goal in audit.goals),
            raises=len(set(audit.goals)) - 1,  # two merged copies may have made the same raise
            answers_hash=audit.answers_hash,
            seen=plan["seen"],
            replaces=tuple(plan["replaces"]),
        )
        for audit, plan in list_audits_of_kind(study, run_id, _KIND)
    ]


def _frame_from(frame: Frame, plan: dict[str, Any]) -> ProofFrame:
    known: dict[Verdicts, list[int]] = {}
    for item, old in zip(frame.known, plan["old_verdicts_of_known"], strict=True):
        known.setdefault(_verdicts(item.verdict, old), []).append(item.position)
    return ProofFrame(
        agreed=frame.unlisted or (),
        known=tuple(Disagreements(verdicts, tuple(items)) for verdicts, items in known.items()),
        strata=tuple(
            Disagreements(_verdicts(stratum.verdict, old), stratum.positions)
            for stratum, old in zip(frame.strata, plan["old_verdicts_of_strata"], strict=True)
        ),
        turns=tuple(plan["turns"]),
    )


def _verdicts(new: str | None, old: str | None) -> Verdicts:
    return Verdicts(new=Label(new) if new else None, old=Label(old) if old else None)
