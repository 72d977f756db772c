"""Deals an audit's warm-up, and freezes the audit when that is over."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Protocol

from fine_gui.domain.audits import Audit
from fine_gui.scoring.audit import Labels
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.warm_up import WarmUp
from fine_gui.services.audit.audit_states import PlacedAudit, answers_hash, own_lens, warm_up_of
from fine_gui.services.audit.frames import frame_for
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage import audits as stored


class WarmUpModel(Protocol):
    """It is handed in, since the mistake finder builds on what audits know."""

    def least_sure(
        self, study: Study, view: Snapshot, labels: Labels, among: Iterable[int], count: int
    ) -> list[int]:
        """The items that are hardest to call, or none if it has nothing to go on."""


def as_the_audit_sees(view: Snapshot, audit: Audit) -> Snapshot:
    return replace(view, lens=own_lens(audit))


def warm_up(study: Study, audit: Audit, view: Snapshot, count: int, model: WarmUpModel) -> Audit:
    """Store draws until `count` items wait for a label. Return the audit, frozen if it is time."""
    if len(warm_up_of(audit, view.labels).waiting) >= count:
        return audit
    audit = stored.as_stored_now(study, audit)  # someone else may have dealt, or frozen it
    if not audit.is_warming_up:
        return PlacedAudit(audit, view).audit

    dealer = warm_up_of(audit, view.labels)
    goes_on = dealer.deal(count, partial(model.least_sure, study, as_the_audit_sees(view, audit)))
    if new_draws := dealer.dealt[len(audit.dealt) :]:
        stored.add_draws(study, audit.id, len(audit.dealt), new_draws)
    if goes_on:
        return replace(audit, dealt=tuple(dealer.dealt))
    return PlacedAudit(stored.add_frozen(study, _frozen(audit, view, dealer)), view).audit


def _frozen(audit: Audit, view: Snapshot, dealer: WarmUp) -> Audit:
    """It takes the run as it is now, with any items, corrections and labels that have come."""
    its_view = as_the_audit_sees(view, audit)
    frame = frame_for(its_view, Metric(audit.frame.metric), audit.seed, warm_up=dealer.items)
    return replace(
        audit,
        id=str(uuid.uuid4()),
        frame=frame,
        dealt=(),
        answers_hash=answers_hash(frame, view.outcomes),
        is_warming_up=False,
        warm_up_id=audit.id,
    )
