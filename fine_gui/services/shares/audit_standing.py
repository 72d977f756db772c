"""Says in a few sentences how the audit behind some labelling pages stands."""

from collections.abc import Iterable
from typing import NamedTuple

from fine_gui.domain.text import counted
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
    held_up_by: tuple[str, ...]  # the people behind whose items other labels wait


def audit_standing(
    study: Study, view: Snapshot, pages: Iterable[StoredPage]
) -> AuditStanding | None:
    """Of the newest audit that dealt items of these pages, or is under way."""
    overview = audit_overview(study, view)
    audit_ids = {page.audit_id for page in pages}
    for state in reversed(overview.states):
        if state.audit.first_id in audit_ids or state.is_under_way:
            summary = summarise_audit(state, view, overview.figures)
            waiting = waiting_for(state.audit, view.labels)
            sentences = [f"{summary.headline}.", *summary.details[:1]]
            outside = len(view.labels) - state.estimate.labelled - waiting.behind
            if state.is_under_way and outside > 0:
                items = counted(outside, "other labelled item")
                sentences.append(f"The run has {items}, outside the audit's sample.")
            sentences += summary.notices
            if summary.found:
                sentences.insert(0, "The audit is finished, and waits for nobody.")
            elif state.is_under_way and not waiting.out:
                sentences.append(_NOTHING_IS_OUT)
            return AuditStanding(summary.state, " ".join(sentences), waiting.held_up_by)
    return None
