"""Adds to a study whatever another copy of it has. Nothing is dropped, and a repeat adds nothing.

Most rows have UUIDs, so they are simply inserted if they are missing. The exception is a call that
both copies made separately, with different replies. Then our reply stays, and theirs is kept too:

- Their open answer may have labels, so it moves to a *side run* named "… (differing answers)".
- Their choice reply or verdict is listed under `other_replies` in the details of ours.

An imported run may have other items in either copy, or another order. `merge_positions` deals
with that, and `merge_stances` with one person's labels in both copies.
"""

import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import Any

from sqlalchemy import Connection, Table, delete, func, select, update

from fine_gui.domain.audits import Replacement
from fine_gui.domain.replies import Call, Status
from fine_gui.storage import schema
from fine_gui.storage.audits import spare_audits
from fine_gui.storage.database import Study, insert_new
from fine_gui.storage.merge_positions import MovedPositions
from fine_gui.storage.merge_stances import StanceJoiner
from fine_gui.storage.seen_answers import record_labels_from_elsewhere

_Values = dict[str, Any]  # one row, by column name
_ROWS_AT_ONCE = 500
_OTHER_REPLIES = "other_replies"
# These come in this order, after the rest, because each needs the positions of those before it.
_LAST_TABLES = (
    schema.responses,
    schema.verdicts,
    schema.label_events,
    schema.audits,
    schema.audit_goals,
    schema.audit_draws,
    schema.entries,
    schema.run_sources,
)


def merge_into(
    target: Study,
    source: Study,
    report: Callable[[str, float], None],
    too_late: Iterable[Replacement] = (),
) -> Counter[str]:
    """Merge in one transaction, and count the rows that each table gained.

    The key `differing` counts the calls for which the source has a different reply.
    `too_late` are replacements of audits that had finished in the other copy. Those are spared.
    """
    added: Counter[str] = Counter()
    tables = schema.metadata.sorted_tables
    with closing(_chunks(source)) as chunks, target.writing() as ours:
        before = {table: _count(ours, table) for table in tables}
        moved = MovedPositions(ours)
        stances = StanceJoiner(ours)
        for table, their_rows, share_done in chunks:
            report_step = partial(report, f"Merging {table.name.replace('_', ' ')}", share_done)
            report_step()
            rows = moved.as_ours(table, their_rows, report_step)
            if table is schema.responses:
                differing = _merge_responses(ours, rows)
                moved.note_differing(differing)
                stances.note_responses(rows)
                added["differing"] += len(differing)
            elif table is schema.verdicts:
                added["differing"] += _merge_verdicts(ours, rows)
            elif table is schema.label_events:
                stances.note_events(rows)
                insert_new(ours, table, rows)
            else:
                insert_new(ours, table, rows)
        stances.finish()
        spare_audits(ours, too_late)
        record_labels_from_elsewhere(ours)
        added.update({table.name: _count(ours, table) - before[table] for table in tables})
    return added


def _count(connection: Connection, table: Table) -> int:
    """Count a table's rows, less its failed calls: a reply that replaces one counts as added."""
    query = select(func.count()).select_from(table)
    if "status" in table.c:
        query = query.where(table.c.status != Status.FAILED)
    return connection.execute(query).scalar_one()


def _chunks(source: Study) -> Generator[tuple[Table, list[_Values], float], None, None]:
    """Yield the source's rows in batches, each with its table and the share that is done.

    The read transaction is opened in here so that a read error names the source, not the target.
    """
    first_tables = [table for table in schema.metadata.sorted_tables if table not in _LAST_TABLES]
    tables = [*first_tables, *_LAST_TABLES]
    with source.reading() as theirs:
        total = sum(_count(theirs, table) for table in tables)
        copied = 0
        for table in tables:
            if table is schema.runs:  # at once, so that a side run comes with its main run
                runs = theirs.execute(select(table)).mappings()
                yield table, [dict(row) for row in runs], copied / max(total, 1)
                continue
            rows_at_once = 1 if table is schema.source_files else _ROWS_AT_ONCE
            query = select(table).execution_options(yield_per=rows_at_once)
            if table is schema.label_events:  # an event's id may derive from the one before it
                query = query.order_by(table.c.answer_id, table.c.created_at)
            with theirs.execute(query) as result:
                for rows in result.mappings().partitions():
                    yield table, [dict(row) for row in rows], copied / total
                    copied += len(rows)


def _merge_responses(ours: Connection, rows: list[_Values]) -> list[_Values]:
    """Store the responses. Return those that differ from our own reply to the same call."""
    table = schema.responses
    insert_new(ours, table, rows)
    ids = [row["id"] for row in rows]
    stored_ids = set(ours.scalars(select(table.c.id).where(table.c.id.in_(ids))))
    return [row for row in rows if row["id"] not in stored_ids and _place_response(ours, row)]


def _place_response(ours: Connection, row: _Values) -> bool:
    """Store a response to a call that we made too. Return True if it is a new, differing reply."""
    key = ("run_id", "position", "call")
    if row["call"] != Call.OPEN:
        return _store_or_attach(ours, schema.responses, key, row)
    if row["status"] == Status.FAILED:
        return False
    run_id = row["run_id"]
    side_number = 0
    while not _store_if_free(ours, schema.responses, key, row):
        side_number += 1
        row = {**row, "run_id": _side_run(ours, run_id, side_number)}
    return side_number > 0


def _merge_verdicts(ours: Connection, rows: list[_Values]) -> int:
    """Store the verdicts. Return how many differ from our own verdict by the same judge."""
    table = schema.verdicts
    insert_new(ours, table, rows)
    key = ("answer_id", "judge_id")
    compared_columns = (*key, "status", "text", "given", "score")
    answer_ids = [row["answer_id"] for row in rows]
    query = select(*table.c[compared_columns]).where(table.c.answer_id.in_(answer_ids))
    stored = {tuple(our_row) for our_row in ours.execute(query)}
    differing = 0
    for row in rows:
        is_stored = tuple(row[name] for name in compared_columns) in stored
        if not is_stored and _store_or_attach(ours, table, key, row):
            differing += 1
    return differing


def _store_if_free(ours: Connection, table: Table, key: tuple[str, ...], row: _Values) -> bool:
    """Store the row unless we have a reply to the same call. A failed call of ours gives way."""
    same_call = [table.c[name] == row[name] for name in key]
    ours.execute(delete(table).where(*same_call, table.c.status == Status.FAILED))
    if ours.execute(select(table.c.status).where(*same_call)).first():
        return False
    insert_new(ours, table, [row])
    return True


def _store_or_attach(ours: Connection, table: Table, key: tuple[str, ...], row: _Values) -> bool:
    """Store the row, or else list its text in our reply's details. True if a text was listed."""
    if row["status"] == Status.FAILED or _store_if_free(ours, table, key, row):
        return False
    same_call = [table.c[name] == row[name] for name in key]
    our_reply = dict(ours.execute(select(table).where(*same_call)).mappings().one())
    listed_texts = our_reply["details"].get(_OTHER_REPLIES, [])
    their_texts = [_as_text(row), *row["details"].get(_OTHER_REPLIES, [])]
    new_texts = [text for text in their_texts if text not in (_as_text(our_reply), *listed_texts)]
    if not new_texts:
        return False
    details = {**our_reply["details"], _OTHER_REPLIES: listed_texts + new_texts}
    ours.execute(update(table).where(*same_call).values(details=details))
    return True


def _as_text(reply: _Values) -> str:
    """An imported reply may have no text, but an outcome or a score."""
    score = reply.get("score")
    parts = (reply["text"], reply["given"], None if score is None else f"score {score}")
    return "\n".join(filter(None, parts))


def _side_run(ours: Connection, run_id: str, number: int) -> str:
    """Create the run's side run with this number, unless it exists, and return its id.

    The id is derived from the run's own, so every copy of the study arrives at the same one.
    """
    run = ours.execute(select(schema.runs).where(schema.runs.c.id == run_id)).mappings().one()
    side = {
        **run,
        "id": str(uuid.uuid5(uuid.UUID(run_id), f"side {number}")),
        "name": f"{run['name']} (differing answers)",
        "settings": {**run["settings"], "side_of": run["settings"].get("side_of", run_id)},
    }
    insert_new(ours, schema.runs, [side])
    return str(side["id"])
