"""Stores the labels that come from a file, with a record that lets the user take them back."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import Action, Label, LabelEdit, LabelEvent
from fine_gui.domain.runs import Run
from fine_gui.domain.text import just_after, timestamp
from fine_gui.storage import schema
from fine_gui.storage.database import Study
from fine_gui.storage.entries import (
    EntryKind,
    StoredEntry,
    entries_ever_stored,
    insert_entries,
    read_entries,
)
from fine_gui.storage.labels import (
    Histories,
    as_the_newest,
    id_batches,
    insert_edits,
    read_histories,
)
from fine_gui.storage.seen_answers import record_labels_from_elsewhere

# The ids of a file's events all start with one random key and end in a counter. So the file's
# record needs only the key and the number of events to find them again.
_KEY_LENGTH = 24
# A label from another copy of the study is dated this much earlier than it is in that copy. If
# the file is taken back, the undo is then earlier too, and cannot override the original label
# when the two copies are merged.
_ROOM_FOR_AN_UNDO = timedelta(milliseconds=1)


class PageEntry(NamedTuple):
    """What a person said of an item on a labelling page, as one browser held it."""

    page_id: str
    key: str  # the page's name for the item, which no merge changes
    browser_id: str
    changed_at: str  # by that browser's clock
    label: Label | None
    note: str


class StudioEntry(NamedTuple):
    """When a person last changed their annotation of an answer in Label Studio."""

    answer_id: str
    annotator: str
    changed_at: str
    origins: Sequence[str]  # as in `LabelRow`


class AppliedFile(NamedTuple):
    """The record of a file of labels that was applied to the study."""

    key: str  # how the ids of its events start
    name: str
    path_hash: str  # recognises the same file again, without showing colleagues its path
    run_ids: list[str]
    events: int
    applied_at: str
    applied_by: str
    # What was new in it, if it came from a labelling page. That tells an earlier file from a later.
    page_entries: tuple[PageEntry, ...] = ()
    studio_entries: tuple[StudioEntry, ...] = ()  # the same, if it came from Label Studio
    # Nobody applied it. It brought the labels into line with the other files from pages.
    is_settlement: bool = False

    def added(self, event: LabelEvent) -> bool:
        """Tell whether this file added the event."""
        return event.id.startswith(self.key)


def _event_id(key: str, number: int) -> str:
    return f"{key}{number:012x}"


def answer_hashes(study: Study, run: Run) -> dict[int, str]:
    """Return the hash of each of the run's answers, by the item's position."""
    columns = schema.responses.c
    query = select(columns.position, columns.fingerprint).where(
        columns.run_id == run.id, columns.fingerprint.is_not(None)
    )
    with study.reading() as connection:
        return {row.position: row.fingerprint for row in connection.execute(query).all()}


def places_of(study: Study, answer_ids: Iterable[str]) -> dict[str, tuple[str, int]]:
    """Return the id of each answer's run, and its position there."""
    columns = schema.responses.c
    query = select(columns.id, columns.run_id, columns.position)
    with study.reading() as connection:
        return {
            row.id: (row.run_id, row.position)
            for batch in id_batches(answer_ids)
            for row in connection.execute(query.where(columns.id.in_(batch)))
        }


def applied_files(study: Study) -> list[AppliedFile]:
    """Return the files that were applied and not taken back, oldest first."""
    with study.reading() as connection:
        return _applied_files(connection)


def page_files_ever_applied(study: Study) -> list[AppliedFile]:
    """Return the files from labelling pages and their settlements, taken back or not."""
    with study.reading() as connection:
        entries = entries_ever_stored(connection, EntryKind.LABEL_FILE)
    files = (_applied_file(entry) for entry in entries if entry.value is not None)
    return [file for file in files if file.page_entries or file.is_settlement]


def _applied_files(connection: Connection) -> list[AppliedFile]:
    return list(map(_applied_file, read_entries(connection, EntryKind.LABEL_FILE).values()))


def _applied_file(entry: StoredEntry) -> AppliedFile:
    return AppliedFile(
        key=entry.subject,
        name=entry.value["name"],
        path_hash=entry.value["path_hash"],
        run_ids=entry.value["run_ids"],
        events=entry.value["events"],
        applied_at=entry.created_at,
        applied_by=entry.author,
        page_entries=tuple(map(_page_entry, entry.value.get("page_entries", ()))),
        studio_entries=tuple(StudioEntry(**each) for each in entry.value.get("studio_entries", ())),
        is_settlement=entry.value.get("is_settlement", False),
    )


def _page_entry(stored: dict[str, Any]) -> PageEntry:
    entry = PageEntry(**stored)
    return entry._replace(label=Label(entry.label) if entry.label else None)


def add_label_file(
    study: Study,
    edits: Sequence[LabelEdit],
    *,
    name: str,
    path_hash: str,
    run_ids: list[str],
    author: str,
    check: Callable[[Histories], None],
    page_entries: Sequence[PageEntry] = (),
    studio_entries: Sequence[StudioEntry] = (),
    is_settlement: bool = False,
) -> list[LabelEvent]:
    """Store the edits and the file's record in one transaction.

    `check` first gets the current labels of the edited answers, and may raise to store nothing.
    """
    key = str(uuid.uuid4())[:_KEY_LENGTH]
    numbered = [
        replace(_with_room_for_an_undo(edit), id=_event_id(key, number))
        for number, edit in enumerate(edits)
    ]
    record = {"name": name, "path_hash": path_hash, "run_ids": run_ids, "events": len(edits)}
    if page_entries:
        record["page_entries"] = [entry._asdict() for entry in page_entries]
    if studio_entries:
        record["studio_entries"] = [entry._asdict() for entry in studio_entries]
    if is_settlement:
        record["is_settlement"] = True
    with study.writing() as connection:
        histories = read_histories(connection, (edit.answer_id for edit in edits))
        check(histories)
        insert_entries(connection, EntryKind.LABEL_FILE, author, {key: record})
        added = insert_edits(connection, numbered, histories, _time_of)
        record_labels_from_elsewhere(connection)
        return added


def _time_of(history: list[LabelEvent], edit: LabelEdit) -> str:
    """Date an edit. One that says when it was given keeps about that time.

    If it were dated now, a label from another copy would override its annotator's newer label
    when the copies are merged.
    """
    if not edit.given_at:
        return as_the_newest(history, edit)
    return max(edit.given_at, _right_after_own_last(history, edit))


def _with_room_for_an_undo(edit: LabelEdit) -> LabelEdit:
    times = {part: _a_little_before(at) for part, at in edit.given_times.items()}
    return replace(edit, given_at=_a_little_before(edit.given_at), given_times=times)


def _a_little_before(given_at: str) -> str:
    if not given_at:
        return ""
    given = min(datetime.fromisoformat(given_at), datetime.now(UTC))
    return timestamp(given - _ROOM_FOR_AN_UNDO)


def is_time_of_a_copy(at: str, original: LabelEvent) -> bool:
    """Tell whether `at` is the time that `original` gets when a file takes it to another copy."""
    early_by = datetime.fromisoformat(original.created_at) - datetime.fromisoformat(at)
    # A label and each annotation are events of their own, a microsecond apart.
    spread = timedelta(microseconds=max(1, len(original.annotations)))
    return timedelta(0) <= _ROOM_FOR_AN_UNDO - early_by <= spread


def histories_touched_by(study: Study, file: AppliedFile) -> Histories:
    """Return every event on the answers that the file labelled."""
    with study.reading() as connection:
        return _histories_touched_by(connection, file)


def _histories_touched_by(connection: Connection, file: AppliedFile) -> Histories:
    columns = schema.label_events.c
    event_ids = [_event_id(file.key, number) for number in range(file.events)]
    answer_ids: list[str] = []
    for batch in id_batches(event_ids):
        answer_ids += connection.scalars(select(columns.answer_id).where(columns.id.in_(batch)))
    return read_histories(connection, answer_ids)


def withdraw_label_file(
    study: Study,
    file: AppliedFile,
    author: str,
    undoing: Callable[[Histories], Sequence[LabelEdit]],
) -> None:
    """Take a file back. `undoing` gets the current labels, and returns the edits that do so."""
    with study.writing() as connection:
        if file not in _applied_files(connection):
            raise FineError(f"The labels of {file.name} have been taken back already.")
        histories = _histories_touched_by(connection, file)
        # The undo is not dated now, so that a label which was given in another copy after the
        # file was applied still wins in a merge.
        insert_edits(connection, undoing(histories), histories, _right_after_own_last)
        insert_entries(connection, EntryKind.LABEL_FILE, author, {file.key: None})


def takes_a_file_back(event: LabelEvent, history: Sequence[LabelEvent]) -> bool:
    """Tell such an undo from one by hand: it is dated right after the event before it."""
    return event.action == Action.UNDO and any(
        just_after(earlier.created_at) == event.created_at for earlier in history
    )


def _right_after_own_last(history: list[LabelEvent], edit: LabelEdit) -> str:
    """Return the time just after the annotator's last event on the answer, or "" without one."""
    own_times = [
        event.created_at
        for event in history
        if event.annotator == edit.annotator and event.adjudication == edit.adjudication
    ]
    return just_after(max(own_times, default=""))
