"""Says in a few sentences how the audit behind some labelling pages stands."""

from collections.abc import Iterable
from typing import NamedTuple

from fine_gui.scoring.waiting import waiting_for
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.audit_overview import audit_overview
from fine_gui.services.scores.audit_summaries import summarise_audit
from fine_gui.services.studies import Study
from fine_gui.storage.shares import StoredPage

_NOTHING_IS_OUT = "It waits for nobody's page. Share its next items, or label them yourself."


class AuditStanding(NamedTuple):
    state: AuditState
    text: str


def audit_standing(
    study: Study, view: Snapshot, pages: Iterable[StoredPage]
) -> AuditStanding | None:
    """Of the newest audit that dealt items of these pages, or is under way."""
    overview = audit_overview(study, view)
    audit_ids = {page.audit_id for page in pages}
    for state in reversed(overview.states):
        if state.audit.first_id in audit_ids or not (state.estimate.done or state.is_void):
            summary = summarise_audit(state, view, overview.figures)
            sentences = [f"{summary.headline}.", *summary.details[:1], *summary.notices]
            if summary.found:
                sentences.insert(0, "The audit is finished, and waits for nobody.")
            elif not (state.estimate.done or state.is_void or _is_waiting(state, view)):
                sentences.append(_NOTHING_IS_OUT)
            return AuditStanding(summary.state, " ".join(sentences))
    return None


def _is_waiting(state: AuditState, view: Snapshot) -> bool:
    return bool(waiting_for(state.audit, view.labels).out)
