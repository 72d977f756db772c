"""Stores which answers went out on which labelling page, and which were handed over since.

Both are entries. A page names its run and its answers by their ids, so it outlasts a new name and
new items. A handover is an entry of its own, so those of two copies add up in a merge.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from fine_gui.domain.audits import Holding
from fine_gui.storage import schema
from fine_gui.storage.database import Study
from fine_gui.storage.entries import EntryKind, StoredEntry, insert_entries, read_entries
from fine_gui.storage.labels import id_batches


class SharedItem(NamedTuple):
    key: str  # all that the page knows it by
    answer_id: str
    position: int | None  # None if a merge left the run with another answer in its place
    is_handed_over: bool = False  # the person is no longer asked for it, but may still send it


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredPage:
    id: str
    run_id: str
    person: str
    sender: str  # empty if the page names nobody
    title: str
    made_at: str
    audit_id: str  # the `first_id` of the audit that dealt its items; empty for a list
    number: int  # among all of this person's pages in the study, from 1
    part: int
    parts: int
    file_name: str  # as it was first written
    items: tuple[SharedItem, ...]  # in the page's order


class Handover(NamedTuple):
    page_id: str
    keys: tuple[str, ...]


def add_pages(
    study: Study, author: str, pages: Sequence[StoredPage], handovers: Sequence[Handover] = ()
) -> Callable[[], None]:
    """Store all of them or none. Return a function that withdraws them again."""
    values: dict[EntryKind, dict[str, Any]] = {
        EntryKind.LABELLING_PAGE: {page.id: _page_record(page) for page in pages},
        EntryKind.HANDOVER: _handover_records(handovers),
    }

    def store(by_kind: Mapping[EntryKind, Mapping[str, Any]]) -> None:
        with study.writing() as connection:
            for kind, by_subject in by_kind.items():
                insert_entries(connection, kind, author, by_subject)

    store(values)
    return lambda: store({kind: dict.fromkeys(subjects) for kind, subjects in values.items()})


def insert_withdrawals(connection: Connection, withdrawn: Sequence[Handover]) -> None:
    """These items go to nobody, and no person is named as having taken them back."""
    insert_entries(connection, EntryKind.HANDOVER, "", _handover_records(withdrawn))


def _handover_records(handovers: Sequence[Handover]) -> dict[str, Any]:
    return {str(uuid.uuid4()): each._asdict() for each in handovers}


def list_pages(study: Study, run_id: str) -> list[StoredPage]:
    """Oldest first."""
    with study.reading() as connection:
        return _read_pages(connection, lambda entry: entry.value["run_id"] == run_id)


def count_pages(study: Study) -> Counter[str]:
    """By person, in all runs."""
    with study.reading() as connection:
        entries = read_entries(connection, EntryKind.LABELLING_PAGE)
    return Counter(entry.value["person"] for entry in entries.values())


def find_page(study: Study, page_id: str) -> StoredPage | None:
    """In any run, even a removed one."""
    with study.reading() as connection:
        found = _read_pages(connection, lambda entry: entry.subject == page_id)
    return found[0] if found else None


def read_holdings(connection: Connection, run_id: str) -> tuple[Holding, ...]:
    """The items on each person's pages, labelled or not, less those that were handed over."""
    held: defaultdict[str, set[int]] = defaultdict(set)
    for page in _read_pages(connection, lambda entry: entry.value["run_id"] == run_id):
        held[page.person].update(
            item.position
            for item in page.items
            if item.position is not None and not item.is_handed_over
        )
    return tuple(Holding(person, frozenset(positions)) for person, positions in held.items())


def with_answer_ids(record: dict[str, Any], our_id: Callable[[str], str]) -> dict[str, Any]:
    """A page's record from another copy of the study, in which answers may have other ids."""
    return {**record, "items": [[key, our_id(answer_id)] for key, answer_id in record["items"]]}


def _page_record(page: StoredPage) -> dict[str, Any]:
    return {
        "run_id": page.run_id,
        "person": page.person,
        "sender": page.sender,
        "title": page.title,
        "made_at": page.made_at,
        "audit_id": page.audit_id,
        "number": page.number,
        "part": page.part,
        "parts": page.parts,
        "file_name": page.file_name,
        "items": [[item.key, item.answer_id] for item in page.items],
    }


def _read_pages(
    connection: Connection, is_wanted: Callable[[StoredEntry], bool]
) -> list[StoredPage]:
    entries = list(filter(is_wanted, read_entries(connection, EntryKind.LABELLING_PAGE).values()))
    if not entries:
        return []
    handed_over = {
        (entry.value["page_id"], key)
        for entry in read_entries(connection, EntryKind.HANDOVER).values()
        for key in entry.value["keys"]
    }
    pages = [_page_from(connection, entry, handed_over) for entry in entries]
    return sorted(pages, key=lambda page: (page.made_at, page.id))


def _page_from(
    connection: Connection, entry: StoredEntry, handed_over: set[tuple[str, str]]
) -> StoredPage:
    record = entry.value
    answer_ids = (answer_id for _, answer_id in record["items"])
    positions = _positions(connection, record["run_id"], answer_ids)
    return StoredPage(
        id=entry.subject,
        run_id=record["run_id"],
        person=record["person"],
        sender=record.get("sender", ""),
        title=record["title"],
        made_at=record["made_at"],
        audit_id=record["audit_id"],
        number=record.get("number", record["part"]),
        part=record["part"],
        parts=record["parts"],
        file_name=record["file_name"],
        items=tuple(
            SharedItem(key, answer, positions.get(answer), (entry.subject, key) in handed_over)
            for key, answer in record["items"]
        ),
    )


def _positions(connection: Connection, run_id: str, answer_ids: Iterable[str]) -> dict[str, int]:
    responses = schema.responses.c
    query = select(responses.id, responses.run_id, responses.position)
    return {
        row.id: row.position
        for batch in id_batches(answer_ids)
        for row in connection.execute(query.where(responses.id.in_(batch)))
        if row.run_id == run_id
    }
