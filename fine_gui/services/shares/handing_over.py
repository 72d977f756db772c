"""What can be done about a page that does not come back."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.scoring.dividing import divide
from fine_gui.services.audit.audit_states import audit_states, audit_to_continue
from fine_gui.services.review.labelling import annotator_name
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shares.requests import ShareRequest, checked
from fine_gui.services.shares.sharing import as_known, names_nearly_known, with_known_spellings
from fine_gui.services.shares.status import PersonsShare, shares_of
from fine_gui.services.shares.writing import Portion, Written, write_new_pages, write_stored_pages
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.storage.shares import Handover, StoredPage, add_pages


def hand_over(
    study: Study, view: Snapshot, person: str, request: ShareRequest, task: Task
) -> Written:
    """Put a person's unfinished items on new pages, for the people of the request.

    The old page stays valid, so labels that come from it later are kept too.
    """
    request = checked(request)
    view.run.require_writable()
    shares = shares_of(study, view)
    request = with_known_spellings(request, view, shares)
    giver = _with_unfinished_items(shares, person, view)
    request = replace(request, sender=request.sender or _unfinished_pages(giver)[-1].sender)
    queues: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for page, position in items_to_hand_over(view, shares, giver, request.people):
        queues[request.title or page.title, page.audit_id].append(position)
    portions = []
    for (title, audit_id), queue in queues.items():
        # It keeps its order, which is the one in which the labels count.
        divided = divide([queue], len(request.people), request.overlap, random.SystemRandom())
        for name, positions in zip(request.people, divided, strict=True):
            portions.append(Portion(name, positions, title, audit_id))

    written = write_new_pages(study, view, portions, request, task, _handovers(giver))
    notices = [taken_back_sentence(giver.person, len(giver.unfinished))]
    if spared := len(giver.unfinished) - written.items:
        notices.append(
            f"{spared:,} of those needed no new page: someone else has them, or has labelled them."
        )
    notices += _wanted_by_no_audit(study, view, portions)
    return written.with_notices([*notices, *names_nearly_known(request.people, view, shares)])


def items_to_hand_over(
    view: Snapshot, shares: Sequence[PersonsShare], giver: PersonsShare, people: Sequence[str]
) -> list[tuple[StoredPage, int]]:
    """The positions that would go onto new pages, each with the page that holds it now."""
    if giver.person in people:
        raise FineError(
            f"“{giver.person}” has these items already. Write their page again instead."
        )
    theirs = {at for each in shares if each.person in people for at in each.unfinished}

    def needs_a_new_page(position: int, page: StoredPage) -> bool:
        if page.audit_id and position in view.labels:
            return False
        is_labelled_by = view.outcomes[position].is_labelled_by
        return position not in theirs and not any(map(is_labelled_by, people))

    return [
        (page, item.position)
        for page in _unfinished_pages(giver)
        for item in page.items
        if item.position is not None and needs_a_new_page(item.position, page)
    ]


def _wanted_by_no_audit(study: Study, view: Snapshot, portions: Sequence[Portion]) -> list[str]:
    unwanted = {at for portion in portions if portion.audit_id for at in portion.positions}
    states = audit_states(study, view) if unwanted else []
    for metric in {state.audit.frame.metric for state in states}:
        of_the_metric = [state for state in states if state.audit.frame.metric == metric]
        state = audit_to_continue(of_the_metric, view.labels)
        if state and not state.estimate.done:
            unwanted.difference_update(state.audit.all_dealt)
    if not unwanted:
        return []
    return [
        f"No audit is waiting for {len(unwanted):,} of those: theirs has finished, or was started "
        "again. To spare people the work, send no page and take the items back."
    ]


def take_back(study: Study, view: Snapshot, person: str, author: str) -> int:
    """Free a person's unfinished items, and return their number.

    An audit deals them next: to whoever labels in the study, or onto the next pages.
    """
    view.run.require_writable()
    giver = _with_unfinished_items(shares_of(study, view), person, view)
    add_pages(study, author, pages=(), handovers=_handovers(giver))
    return len(giver.unfinished)


def taken_back_sentence(person: str, items: int) -> str:
    return (
        f"Took {counted(items, 'unfinished item')} from {person}. Any labels that they still send "
        "are kept."
    )


def write_again(study: Study, view: Snapshot, person: str, folder: Path, task: Task) -> Written:
    """Write a person's unfinished items again. A browser that has their work still finds it."""
    share = _with_unfinished_items(shares_of(study, view), person, view)
    written = write_stored_pages(study, view.run, _unfinished_pages(share), folder, task)
    if left_out := share.given - written.items:
        told = f"Left out: {counted(left_out, 'item')} that came back, or need no label from them."
        return written.with_notices([told])
    return written


def _with_unfinished_items(shares: list[PersonsShare], person: str, view: Snapshot) -> PersonsShare:
    person = as_known(annotator_name(person), [each.person for each in shares])
    share = next((each for each in shares if each.person == person), None)
    if share is None:
        names = ", ".join(f"“{each.person}”" for each in shares) or "nobody"
        raise FineError(
            f"“{person}” has no page in the run “{view.run.name}”. Its pages went to {names}."
        )
    if not share.unfinished:
        raise FineError(f"“{person}” has no unfinished items.")
    return share


def _unfinished_pages(share: PersonsShare) -> list[StoredPage]:
    """Each with only its unfinished items."""
    unfinished = set(share.unfinished)
    pages = []
    for page in share.pages:
        items = [each for each in page.items if each.position in unfinished]
        items = [each for each in items if not each.is_handed_over]
        # After a merge, one person may have an item on two pages.
        unfinished -= {each.position for each in items}
        if items:
            pages.append(replace(page, items=tuple(items)))
    return pages


def _handovers(share: PersonsShare) -> list[Handover]:
    """From every page that holds an unfinished item, even if two hold the same."""
    unfinished = set(share.unfinished)
    return [
        Handover(page.id, keys)
        for page in share.pages
        if (keys := tuple(item.key for item in page.items if item.position in unfinished))
    ]
