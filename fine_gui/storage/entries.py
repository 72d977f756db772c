"""Stores small facts, such as stars and drafts, that need no table of their own.

An entry gives a value for a subject. Entries are never changed: the newest one on a subject wins.
"""

import uuid
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from fine_gui.domain.text import timestamp_after
from fine_gui.storage import schema
from fine_gui.storage.database import Study, insert_new

_entries = schema.entries.c


class EntryKind(StrEnum):
    STAR = "star"
    DRAFT = "draft"
    VERSION = "dataset version"
    PROBE = "probe"
    CAPABILITY = "capability"
    LABEL_FILE = "label file"
    IMPORT_SOURCE = "import source"
    RUN_NAME = "run name"
    RUN_REMOVAL = "run removal"
    ADOPTED_JUDGE = "adopted judge"
    TRIAL_JUDGE = "trial judge"
    SET_ASIDE_JUDGE = "judge set aside"
    SEEN_ANSWERS = "seen answers"
    LABELLING_PAGE = "labelling page"
    HANDOVER = "handover"
    SPARED_AUDIT = "spared audit"
    STORY_CHOICES = "story choices"


class StoredEntry(NamedTuple):
    subject: str
    created_at: str
    author: str
    value: Any


def add_entries(study: Study, kind: EntryKind, author: str, values: Mapping[str, Any]) -> None:
    """Store a value for each subject in `values`. A value of None withdraws the subject."""
    with study.writing() as connection:
        insert_entries(connection, kind, author, values)


def insert_entries(
    connection: Connection, kind: EntryKind, author: str, values: Mapping[str, Any]
) -> None:
    newest = connection.scalar(select(func.max(_entries.created_at)).where(_entries.kind == kind))
    shared_columns = {"kind": kind, "created_at": timestamp_after(newest), "author": author}
    rows = [
        {"id": str(uuid.uuid4()), "subject": subject, "value": {"is": value}, **shared_columns}
        for subject, value in values.items()
    ]
    insert_new(connection, schema.entries, rows)


def latest_entries(study: Study, kind: EntryKind) -> dict[str, StoredEntry]:
    """Return each subject's newest entry, in the order in which the subjects first appeared."""
    with study.reading() as connection:
        return read_entries(connection, kind)


def entries_ever_stored(connection: Connection, kind: EntryKind) -> list[StoredEntry]:
    """Return them oldest first, with those that were replaced or withdrawn."""
    rows = connection.execute(select(schema.entries).where(_entries.kind == kind)).all()
    return [
        StoredEntry(row.subject, row.created_at, row.author, row.value["is"])
        for row in sorted(rows, key=lambda row: (row.created_at, row.id))
    ]


def read_entries(connection: Connection, kind: EntryKind) -> dict[str, StoredEntry]:
    latest = {entry.subject: entry for entry in entries_ever_stored(connection, kind)}
    return {subject: entry for subject, entry in latest.items() if entry.value is not None}
