"""Deals a few items ahead, so that a screen can go to the next without waiting for anything."""

from collections.abc import Callable
from typing import NamedTuple

from fine_gui.domain.audits import Audit
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer, Labels
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.audit.warming_up import WarmUpModel
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

_ITEMS_AHEAD = 3  # the item on show, and two more. Each further one triples the work


class DealtAhead(NamedTuple):
    """The next few items of an audit, and whether it still needs each after those before it."""

    state: AuditState  # its `next` holds the items
    # The labels for the first of those items after which the following one is still needed.
    labels_that_continue: frozenset[tuple[Label, ...]]
    labels_left: int  # a forecast

    def item_to_show(self, label_of: Callable[[int], Label | None]) -> int | None:
        """The first item without a label. None if the audit ends before it, or if none is left."""
        given: tuple[Label, ...] = ()
        for position in self.state.next:
            label = label_of(position)
            if label is None:
                return position if not given or given in self.labels_that_continue else None
            given += (label,)
        return None


def deal_ahead(
    study: Study, audit: Audit, view: Snapshot, model: WarmUpModel, *, checks: bool
) -> DealtAhead:
    """With `checks`, the audit is first matched against the snapshot's outcomes."""
    deal = auditing.deal_and_check if checks else auditing.deal
    state = deal(study, audit, view, _ITEMS_AHEAD, model)
    left = auditing.labels_left(state, view.labels)
    return DealtAhead(state, labels_that_continue(state, view.labels), left)


def labels_that_continue(state: AuditState, labels: Labels) -> frozenset[tuple[Label, ...]]:
    """Try every label that the items may get, so that none is ever shown past the goal."""
    audit = state.audit
    supposed = dict(labels)

    def goes_on_after(given: tuple[Label, ...]) -> bool:
        if state.is_warming_up:  # the random sample is still to come
            return True
        supposed.update(zip(state.next, given, strict=False))
        return not Dealer(audit.frame, audit.goal, audit.dealt, supposed).is_done()

    ways: list[tuple[Label, ...]] = []
    newest: list[tuple[Label, ...]] = [()]
    for _ in state.next[1:]:
        longer = [(*given, label) for given in newest for label in Label]
        newest = list(filter(goes_on_after, longer))
        ways += newest
    return frozenset(ways)


def stays_on_show(state: AuditState, position: int | None) -> bool:
    """An item stays under the keys, whatever others label, unless it has left the audit."""
    amendments = state.audit.frame.amendments
    if position is None or position in amendments.excluded:
        return False
    needs_label = Metric(state.audit.frame.metric).needs_label
    return all(
        needs_label(item.choice_safe) for item in amendments.moved if item.position == position
    )
