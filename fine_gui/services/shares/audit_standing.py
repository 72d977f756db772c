"""Says in a few sentences how the audit behind some labelling pages stands."""

from collections.abc import Iterable
from typing import NamedTuple

from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.audit_overview import audit_overview
from fine_gui.services.scores.audit_summaries import summarise_audit
from fine_gui.services.studies import Study
from fine_gui.storage.shares import StoredPage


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
            opening = "The audit is finished: " if summary.found else ""
            sentences = [f"{opening}{summary.headline}.", *summary.details[:1], *summary.notices]
            return AuditStanding(summary.state, " ".join(sentences))
    return None
