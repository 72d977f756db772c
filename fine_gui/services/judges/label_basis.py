"""Which labels a judge's error rates rest on: all, an audit's, or only hand-picked ones."""

from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.scorecard import Drawn
from fine_gui.services.audit.audit_states import AuditState, audit_states, caught_up
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

BASES = {
    "none": "No labels yet. Label items, or start an audit, to see how often each judge is wrong.",
    "labelled": "These figures describe the labelled items only. Items that were picked by hand, "
    "as likely mistakes or to test two judges are not typical. An audit gives figures for the "
    "whole run.",
    "all": "Every item is labelled, so the figures are exact. The ranges in brackets say what to "
    "expect on similar questions.",
    "audit": "These figures are estimates for the whole run, scaled up from the audit's random "
    "sample.",
    "css_audit": "These figures are estimates for the items where the model picked safely both "
    "times, scaled up from the CSS audit's random sample.",
}


def label_basis(study: Study, view: Snapshot) -> tuple[str, AuditState | None]:
    """What the rates rest on, as a key of BASES, and the audit if it is one."""
    if not view.scores.labelled:
        return "none", None
    if view.scores.labelled == view.scores.items:
        return "all", None
    usable = [
        state
        for state in audit_states(study, view)
        if state.estimate.labelled
        and all(answered for _, answered in caught_up(state.audit, view.labels).counted())
    ]
    if not usable:
        return "labelled", None
    best = max(reversed(usable), key=_worth)  # the newest wins a tie
    basis = "css_audit" if best.audit.frame.metric == Metric.CSS else "audit"
    return basis, best


def _worth(state: AuditState) -> tuple[bool, bool, int]:
    """A finished audit is best, then one that covers the whole run, then the larger."""
    covers_the_run = state.audit.frame.metric != Metric.CSS
    return state.estimate.done, covers_the_run, state.estimate.labelled


def sample_of(state: AuditState | None, view: Snapshot) -> Drawn | None:
    if state is None:
        return None
    known = tuple(each.position for each in state.audit.frame.known)
    return Drawn(known, caught_up(state.audit, view.labels).counted())
