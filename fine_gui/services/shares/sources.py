"""What the Share dialog can offer: an audit's next items, a new audit's, or Review's list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fine_gui.domain.audits import Goal
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import audit_states
from fine_gui.services.audit.audited_metrics import usual_metric
from fine_gui.services.audit.replacing import succession
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.waiting_wording import whose_items
from fine_gui.services.shares.audit_items import first_share
from fine_gui.services.shares.list_items import ListToShare
from fine_gui.services.shares.page_files import require_writable_folder
from fine_gui.services.shares.requests import MOST_ITEMS, checked
from fine_gui.services.shares.sharing import ShareRequest, Written, items_to_share, share
from fine_gui.services.shares.status import shares_of
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

_ALL_OUT = (
    "All the items that the audit is likely to need are out already. To give them to someone "
    "else, hand them over on the Team screen."
)
_BESIDES_THOSE_OUT = "all that the audit is likely to need, besides any that are out already"
_WITH_SPARE = "a few more than the audit is likely to need, so that one round is usually enough"


class NewAudit(NamedTuple):
    metric: Metric
    goal: Goal
    is_blind: bool = True
    seed: int | None = None  # set with the count, so that the audit draws what was counted


@dataclass(kw_only=True)
class Source:
    caption: str
    usual_count: int
    meaning_of_count: str  # finishes “That is …”
    is_forecast: bool = False  # the usual count is settled only when the items are drawn
    most: int = MOST_ITEMS
    positions: Sequence[int] | None = None  # of a list
    listed: ListToShare | None = None  # the same, to tell how many of them people can get
    audit_id: str = ""
    to_start: NewAudit | None = None

    def share(self, study: Study, view: Snapshot, request: ShareRequest, task: Task) -> Written:
        if self.to_start and not self.audit_id:
            checked(request)  # so that a slip in the form starts no audit
            require_writable_folder(request.folder)
            # It is remembered, so that another try after a cancel starts no second one.
            self.audit_id = auditing.start_audit(study, view, *self.to_start).id
        request = replace(request, positions=self.positions, audit_id=self.audit_id)
        return share(study, view, request, task)


class Offer(NamedTuple):
    sources: list[Source]  # the first is chosen
    remark: str = ""  # why no audit is among them, or what else a new one would wait for


def audit_or_list(study: Study, view: Snapshot, listed: Sequence[int], list_first: bool) -> Offer:
    view.run.require_writable()
    of_the_list = [_list_source(study, view, listed)] if listed else []
    try:
        if any(not state.is_void for state in audit_states(study, view)):
            offer = next_items_of_audit(study, view)
        else:
            usual = NewAudit(usual_metric(view.scores), auditing.DEFAULT_GOAL)
            offer = new_audit(study, view, usual)
    except FineError as reason:
        if not of_the_list:
            raise
        return Offer(of_the_list, "" if list_first else str(reason))
    if list_first:
        return Offer([*of_the_list, *offer.sources])
    return Offer([*offer.sources, *of_the_list], offer.remark)


def next_items_of_audit(study: Study, view: Snapshot, audit_id: str = "") -> Offer:
    count = items_to_share(study, view, audit_id)
    if not count:
        raise FineError(_ALL_OUT)
    source = Source(
        caption="The audit's next items",
        usual_count=count,
        meaning_of_count=_BESIDES_THOSE_OUT,
        is_forecast=True,
        most=_most_for_an_audit(view),
        audit_id=audit_id,
    )
    return Offer([source])


def new_audit(study: Study, view: Snapshot, audit: NewAudit) -> Offer:
    earlier = succession(study, view, audit.metric)
    planned = auditing.planned_audit(
        view, earlier, metric=audit.metric, goal=audit.goal, blind=audit.is_blind
    )
    outlook = auditing.outlook(planned.frame, audit.goal, may_warm_up=True)
    if not outlook.expected_labels:
        raise FineError(outlook.sentence(audit.goal))
    count, waiting = first_share(planned, view.labels)
    if not count:
        raise FineError(_ALL_OUT)
    meaning = "all that the audit needs"
    remark = ""
    if waiting.out:
        meaning = _BESIDES_THOSE_OUT
        remark = f"The new audit will also wait for {whose_items(waiting)}, which are out already."
    elif audit.goal.margin:
        meaning = _WITH_SPARE if count < outlook.pool else "every answer that can change the score"
    source = Source(
        caption=f"A new audit of {audit.metric.name_in(view.run.words)}, to {audit.goal}",
        usual_count=count,
        meaning_of_count=meaning,
        is_forecast=bool(audit.goal.margin),
        most=min(outlook.pool, MOST_ITEMS),
        to_start=audit._replace(seed=planned.seed),
    )
    return Offer([source], remark)


def _most_for_an_audit(view: Snapshot) -> int:
    return min(max(len(view.outcomes) - len(view.labels), 1), MOST_ITEMS)


def _list_source(study: Study, view: Snapshot, listed: Sequence[int]) -> Source:
    count = min(len(listed), MOST_ITEMS)
    return Source(
        caption=f"The list in Review ({counted(len(listed), 'item')})",
        usual_count=count,
        meaning_of_count="the whole list" if count == len(listed) else "the most at one time",
        most=count,
        positions=listed,
        listed=ListToShare(view, listed, shares_of(study, view)),
    )
