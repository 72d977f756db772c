"""Remembers which audit is under way, so that the window can take it up again."""

from typing import NamedTuple

from fine_gui.domain.audits import Audit
from fine_gui.ui.settings import recall, remember

_SETTING = "auditing"  # "RUN AUDIT", and then `_NOT_BLIND` if the audit shows verdicts
_NOT_BLIND = "open"


class AuditUnderWay(NamedTuple):
    audit_id: str  # older settings hold the audit's metric instead
    is_blind: bool  # older settings do not say, and are taken for blind


def remember_audit(audit: Audit) -> None:
    ids = f"{audit.run_id} {audit.first_id}"
    remember(_SETTING, ids if audit.blind else f"{ids} {_NOT_BLIND}")


def forget_audit() -> None:
    remember(_SETTING, "")


def remembered_audit(run_id: str) -> AuditUnderWay | None:
    its_run_id, _, rest = recall(_SETTING).partition(" ")
    audit_id, _, kind = rest.partition(" ")
    return AuditUnderWay(audit_id, is_blind=kind != _NOT_BLIND) if its_run_id == run_id else None


def has_blind_audit_under_way(run_id: str) -> bool:
    under_way = remembered_audit(run_id)
    return under_way is not None and under_way.is_blind
