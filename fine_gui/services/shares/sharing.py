"""Shares an audit's next items, or a list of items, among people who label them on pages."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.scoring.dividing import Queue, audit_queues, divide
from fine_gui.scoring.waiting import waiting_for
from fine_gui.services.mistakes.warm_up_finder import WarmUpFinder
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.waiting_wording import whose_items
from fine_gui.services.shares.audit_items import (
    NoAuditToShare,
    audit_under_way,
    deal_for_pages,
    items_to_share,
)
from fine_gui.services.shares.list_items import ListToShare
from fine_gui.services.shares.page_files import require_writable_folder
from fine_gui.services.shares.requests import (
    DEFAULT_TITLE,
    ShareRequest,
    checked,
    look_the_same,
)
from fine_gui.services.shares.status import PersonsShare, shares_of
from fine_gui.services.shares.writing import Portion, Written, write_new_pages
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

__all__ = ["NoAuditToShare", "ShareRequest", "Written", "items_to_share", "share"]

_CHANCE = random.SystemRandom()


def share(study: Study, view: Snapshot, request: ShareRequest, task: Task) -> Written:
    """Write each person's pages, and record them. The snapshot needs its outcomes."""
    request = checked(request)
    study.require_writable()
    view.run.require_writable()
    earlier = shares_of(study, view)
    request = with_known_spellings(request, view, earlier)
    if request.positions is None:
        audit_id, queues, notices = _from_the_audit(study, view, request, task)
    else:
        audit_id = ""
        listed = ListToShare(view, request.positions, earlier)
        chosen, notices = listed.choose(request.people, request.count)
        queues = [_CHANCE.sample(chosen, len(chosen))]

    shares = divide(queues, len(request.people), request.overlap, _CHANCE)
    portions = [
        Portion(person, positions, request.title or DEFAULT_TITLE, audit_id)
        for person, positions in zip(request.people, shares, strict=True)
    ]
    written = write_new_pages(study, view, portions, request, task)
    return written.with_notices([*notices, *names_nearly_known(request.people, view, earlier)])


def _from_the_audit(
    study: Study, view: Snapshot, request: ShareRequest, task: Task
) -> tuple[str, list[Queue], list[str]]:
    audit = audit_under_way(study, view, request.audit_id)
    require_writable_folder(request.folder)  # before any item is drawn
    dealt = deal_for_pages(study, view, audit, request.count, WarmUpFinder(task))
    audit = dealt.audit
    waiting = waiting_for(audit, view.labels)
    if not dealt.positions and not waiting.out:
        raise NoAuditToShare("The labels that the run has are enough: the audit is finished.")
    if not dealt.positions:
        raise FineError(
            f"All that the audit needs is out already: it is waiting for {whose_items(waiting)}. "
            "Hand unfinished items over to someone else, or write a lost page again."
        )
    notices = []
    if waiting.out:
        notices.append(
            f"The audit is also waiting for {whose_items(waiting)}. The new labels may count only "
            "once those are back."
        )
    if len(dealt.positions) < (request.count or 0):
        notices.append(f"The audit has only {counted(len(dealt.positions), 'item')} left to share.")
    if dealt.left_over:
        more = counted(dealt.left_over, "more label")
        notices.append(f"After these, the audit needs about {more}. Share again for those.")
    if audit.is_warming_up:
        queues: list[Queue] = [_CHANCE.sample(dealt.positions, len(dealt.positions))]
    else:
        queues = audit_queues(audit.frame, dealt.positions, _CHANCE)
    return audit.first_id, queues, notices


def _known_names(view: Snapshot, earlier: Sequence[PersonsShare]) -> set[str]:
    labellers = {stance.annotator for outcome in view.outcomes for stance in outcome.stances}
    return labellers | {each.person for each in earlier}


def as_known(name: str, known: Collection[str]) -> str:
    """Names that nobody could tell apart are one person's."""
    if name in known:
        return name
    return min((other for other in known if look_the_same(name, other)), default=name)


def with_known_spellings(
    request: ShareRequest, view: Snapshot, earlier: Sequence[PersonsShare]
) -> ShareRequest:
    known = _known_names(view, earlier)
    return replace(request, people=[as_known(name, known) for name in request.people])


def names_nearly_known(
    people: Sequence[str], view: Snapshot, earlier: Sequence[PersonsShare]
) -> list[str]:
    """A slip of the shift key would split one person's labels between two annotators."""
    known = _known_names(view, earlier)
    notices = []
    for name in people:
        if name not in known:
            alike = sorted(
                other for other in known if look_the_same(other.casefold(), name.casefold())
            )
            if alike:
                notices.append(f"“{name}” and “{alike[0]}” count as two different people.")
        known.add(name)
    return notices
