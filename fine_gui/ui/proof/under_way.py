"""Remembers which proof is asking for labels, so that the window can take it up again."""

from typing import NamedTuple

from fine_gui.domain.proofs import Proof
from fine_gui.ui.settings import recall, remember

_SETTING = "proving"  # "RUN NEW OLD READING"


class Contest(NamedTuple):
    """Which proof of a run is meant."""

    new_id: str
    old_id: str
    reading: str


def remember_proof(proof: Proof) -> None:
    remember(_SETTING, f"{proof.run_id} {proof.new_id} {proof.old_id} {proof.reading}")


def forget_proof() -> None:
    remember(_SETTING, "")


def proof_under_way(run_id: str) -> Contest | None:
    match recall(_SETTING).split():
        case [its_run_id, new_id, old_id, reading] if its_run_id == run_id:
            return Contest(new_id, old_id, reading)
    return None
