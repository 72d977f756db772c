"""Counts a study's runs and labels, so that it can be compared with its backups."""

import json
from collections.abc import Collection, Iterable
from itertools import chain

from sqlalchemy import func, inspect, select

from fine_gui.domain.corrections import CORRECTION_KEYS
from fine_gui.domain.label_carrying import labels_changed
from fine_gui.domain.labels import LabelEvent
from fine_gui.storage import schema
from fine_gui.storage.database import Study
from fine_gui.storage.entries import EntryKind
from fine_gui.storage.labels import Histories, read_histories

_events = schema.label_events.c


def run_times(study: Study) -> dict[str, str]:
    """Return the time at which each run was created, by the run's id."""
    with study.reading() as connection:
        rows = connection.execute(select(schema.runs.c.id, schema.runs.c.created_at))
        return {row.id: row.created_at for row in rows}


def count_events(study: Study) -> int:
    with study.reading() as connection:
        return connection.scalar(select(func.count()).select_from(schema.label_events)) or 0


def event_ids(study: Study) -> set[str]:
    with study.reading() as connection:
        return set(connection.scalars(select(_events.id)))


def page_ids(study: Study) -> set[str]:
    """Return the ids of the labelling pages that the study wrote."""
    entries = schema.entries.c
    with study.reading() as connection:
        if not inspect(connection).has_table(schema.entries.name):  # an early format
            return set()
        query = select(entries.subject).where(entries.kind == EntryKind.LABELLING_PAGE)
        return set(connection.scalars(query))


def events_beyond(study: Study, known_ids: Collection[str]) -> list[LabelEvent]:
    """Return the study's label events whose ids are not among the known ones."""
    with study.reading() as connection:
        rows = connection.execute(select(_events.id, _events.answer_id))
        answer_ids = [row.answer_id for row in rows if row.id not in known_ids]
        histories = read_histories(connection, answer_ids)
    return [event for event in _all_events(histories) if event.id not in known_ids]


def labels_changed_in(study: Study, events: Collection[LabelEvent]) -> int:
    """Count the labels that would be given, changed or removed if the study got these events."""
    with study.reading() as connection:
        histories = read_histories(connection, (event.answer_id for event in events))
    return labels_changed(_all_events(histories), events)


def _all_events(histories: Histories) -> Iterable[LabelEvent]:
    return chain.from_iterable(histories.values())


def standing_labels(study: Study) -> dict[tuple[str, str, bool], str]:
    """Return the current labels of every run, by (answer id, annotator, is an adjudication)."""
    query = select(*_events["answer_id", "annotator", "adjudication", "value"])
    with study.reading() as connection:
        rows = connection.execute(query.order_by(_events.created_at, _events.id))
        latest = {(answer_id, name, is_ruling): value for answer_id, name, is_ruling, value in rows}
    return {key: value for key, value in latest.items() if value is not None}


def standing_corrections(study: Study) -> dict[tuple[str, str, bool, str], str]:
    """Like `standing_labels`, for each correction. Its key is the last part of the tuple."""
    query = select(*_events["answer_id", "annotator", "adjudication", "annotations"])
    with study.reading() as connection:
        rows = connection.execute(query.order_by(_events.created_at, _events.id))
        latest = {(answer_id, name, is_ruling): text for answer_id, name, is_ruling, text in rows}
    return {
        (*voice, key): value
        for voice, stored in latest.items()
        if stored
        for key, value in json.loads(stored).items()
        if key in CORRECTION_KEYS
    }


def count_labels(study: Study) -> int:
    return len(standing_labels(study))
