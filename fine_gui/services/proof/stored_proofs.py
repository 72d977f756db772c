"""Tells whether a study holds a proof, without beginning one."""

from fine_gui.services.studies import Study
from fine_gui.storage.proofs import list_proofs


def holds_proof(study: Study, run_id: str, judge_ids: set[str], reading: str) -> bool:
    proofs = list_proofs(study, run_id)
    return any(proof.pair == judge_ids and proof.reading == reading for proof in proofs)
