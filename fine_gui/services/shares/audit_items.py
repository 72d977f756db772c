"""Finds the audit to share, and deals the items that nobody holds yet."""

from dataclasses import replace
from typing import NamedTuple

from fine_gui.domain.audits import Audit
from fine_gui.domain.errors import FineError
from fine_gui.scoring.audit import Dealer, Labels
from fine_gui.scoring.waiting import (
    Waiting,
    deal_free_items,
    held_positions,
    labels_lacking,
    waiting_for,
    with_spare,
)
from fine_gui.services.audit.audit_states import (
    audit_states,
    audit_to_continue,
    caught_up,
    warm_up_of,
)
from fine_gui.services.audit.auditing import store_new_draws
from fine_gui.services.audit.warming_up import WarmUpModel, warm_up
from fine_gui.services.proof.proof_states import proofs_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shares.requests import MOST_ITEMS
from fine_gui.services.studies import Study


class NoAuditToShare(FineError):
    """The run has no audit, or it needs no more labels."""


class DealtForPages(NamedTuple):
    audit: Audit
    positions: list[int]
    left_over: int  # about how many more it is forecast to need


def audit_under_way(study: Study, view: Snapshot, audit_id: str = "") -> Audit:
    states = [
        state
        for state in audit_states(study, view)
        if audit_id in ("", state.audit.id, state.audit.first_id, state.audit.frame.metric)
    ]
    state = audit_to_continue(states, view.labels)
    if state is None:
        if not all(proof.done for proof in proofs_of(study, view)):
            raise NoAuditToShare(
                "A test of two judges cannot be shared on pages. Label its items yourself, start "
                "an audit, or share a list of items."
            )
        which = "no such audit" if audit_id else "no audit"
        raise NoAuditToShare(
            f"The run “{view.run.name}” has {which} under way. Start one, or share a list of items."
        )
    if state.estimate.done:
        raise NoAuditToShare(
            f"The audit of “{view.run.name}” is finished, so it has no items to share. Give it a "
            "narrower goal first, or share a list of items."
        )
    return state.audit


def items_to_share(study: Study, view: Snapshot, audit_id: str = "") -> int:
    """About how many items a share of the audit would hold. This deals none."""
    audit = audit_under_way(study, view, audit_id)
    return min(_needed(audit, view.labels), MOST_ITEMS)


def first_share(planned: Audit, labels: Labels) -> tuple[int, Waiting]:
    """For an audit that is yet to begin: how many items go out, and which are on other pages."""
    if planned.is_warming_up:
        return min(_needed(planned, labels), MOST_ITEMS), waiting_for(planned, labels)
    dealer = caught_up(planned, labels)
    positions = next_for_pages(dealer, labels, held_positions(planned), count=None)
    return len(positions), waiting_for(replace(planned, dealt=tuple(dealer.dealt)), labels)


def deal_for_pages(
    study: Study, view: Snapshot, audit: Audit, count: int | None, model: WarmUpModel
) -> DealtForPages:
    """Without a count, deal all that the audit is likely to need. The draws are stored.

    All that is left of a warm-up then goes out at once, with the random sample. Rounds by mail
    take days, which is worth more than the labels that small batches would save.
    """
    held = held_positions(audit)
    if audit.is_warming_up:
        out = waiting_for(audit, view.labels).out
        audit = warm_up(study, audit, view, (count or len(view.outcomes)) + out, model)
    if audit.is_warming_up:
        waiting = warm_up_of(audit, view.labels).waiting
        positions = [position for position in waiting if position not in held][:count]
    else:
        dealer = caught_up(audit, view.labels)
        positions = next_for_pages(dealer, view.labels, held, count)
        store_new_draws(study, audit, dealer)
        audit = replace(audit, dealt=tuple(dealer.dealt))
    left_over = _needed(audit, view.labels, spare=False) - len(positions)
    return DealtForPages(audit, positions, max(left_over, 0))


def next_for_pages(dealer: Dealer, labels: Labels, held: set[int], count: int | None) -> list[int]:
    if count:
        return deal_free_items(dealer, held, count=count)
    in_all = labels_lacking(dealer, labels, spare=True)
    return deal_free_items(dealer, held, count=MOST_ITEMS, in_all=in_all)


def _needed(audit: Audit, labels: Labels, *, spare: bool = True) -> int:
    """Besides the items that are out."""
    if audit.is_warming_up:
        needed = warm_up_of(audit, labels).labels_to_go()
        if spare and audit.goal.margin:
            needed = min(with_spare(needed), len(audit.frame.stratum_of.keys() - labels.keys()))
        return max(needed - waiting_for(audit, labels).out, 0)
    dealer = caught_up(audit, labels)
    in_all = labels_lacking(dealer, labels, spare=spare)
    if spare:
        return len(deal_free_items(dealer, held_positions(audit), in_all=in_all))
    return in_all - waiting_for(audit, labels).out
