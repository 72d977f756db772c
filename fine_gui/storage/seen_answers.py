"""Records which answers had a label when each judge was made.

Clocks go wrong and labels are changed, so the record is written with the judge. It names answers
by their hashes. Those are the same in every run and every copy, so a merge need not rewrite them.
A judge may have several entries, and has seen what any of them lists.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import Picked
from fine_gui.domain.runs import Run
from fine_gui.domain.text import derived_id, digest, timestamp_after
from fine_gui.storage import schema
from fine_gui.storage.database import Study, insert_new
from fine_gui.storage.entries import EntryKind

# Two answers that shared this much of their hash would both count as seen, which is the safe side.
_HASH_LENGTH = 13
_MOST_IN_A_QUERY = 20_000
_DECIDING_SETTINGS = ("endpoint", "template", "format", "threshold")
_entries = schema.entries.c
_events = schema.label_events.c
_responses = schema.responses.c
_short_hash = func.substr(_responses.fingerprint, 1, _HASH_LENGTH)


class SeenRecord(NamedTuple):
    hashes: frozenset[str]
    is_added_by_hand: bool  # it did not come with its run, but later


def shortened(answer_hash: str) -> str:
    return answer_hash[:_HASH_LENGTH]


def labelled_hashes(connection: Connection, *conditions: ColumnElement[bool]) -> set[str]:
    """The answers that have ever had a label, even one that was removed or is in a removed run."""
    query = select(_short_hash).select_from(schema.label_events.join(schema.responses))
    query = query.where(_events.value.is_not(None), _responses.fingerprint.is_not(None))
    return set(connection.scalars(query.where(*conditions)))


def labelled_before(connection: Connection, time: str) -> set[str]:
    return labelled_hashes(connection, _events.created_at < time)


def ever_labelled(study: Study) -> set[str]:
    with study.reading() as connection:
        return labelled_hashes(connection)


def labelled_before_judge(study: Study, judge: Judge) -> set[str]:
    with study.reading() as connection:
        return labelled_before(connection, judge.created_at)


def labelled_by_files(study: Study, run_id: str) -> set[str]:
    with study.reading() as connection:
        is_from_a_file = _events.picked == Picked.FILE
        return labelled_hashes(connection, _responses.run_id == run_id, is_from_a_file)


def positions_by_hash(study: Study, run_id: str, hashes: Collection[str]) -> dict[str, list[int]]:
    """The run's items that have these answers, and perhaps others."""
    query = select(_short_hash, _responses.position)
    query = query.where(_responses.run_id == run_id, _responses.fingerprint.is_not(None))
    if len(hashes) <= _MOST_IN_A_QUERY:
        query = query.where(_short_hash.in_(hashes))
    with study.reading() as connection:
        rows = connection.execute(query).all()
    positions = defaultdict(list)
    for short_hash, position in rows:
        positions[short_hash].append(position)
    return dict(positions)


def first_reply_time(study: Study, run_id: str) -> str | None:
    query = select(func.min(_responses.created_at)).where(_responses.run_id == run_id)
    with study.reading() as connection:
        first: str | None = connection.scalar(query)
    return first


def insert_record(connection: Connection, judge_id: str, record: SeenRecord) -> None:
    """An empty record is stored too: it tells the judge from one that an older version stored."""
    hashes = " ".join(sorted(record.hashes))
    of_this_kind = _entries.kind == EntryKind.SEEN_ANSWERS
    newest = connection.scalar(select(func.max(_entries.created_at)).where(of_this_kind))
    row = {
        # So that two copies that record the same thing make one entry.
        "id": derived_id(digest(judge_id)[:32], hashes),
        "kind": EntryKind.SEEN_ANSWERS,
        "subject": judge_id,
        "created_at": timestamp_after(newest),
        "author": "",
        "value": {"is": {"hashes": hashes, "is_added_by_hand": record.is_added_by_hand}},
    }
    insert_new(connection, schema.entries, [row])


def load_records(study: Study, judge_ids: Collection[str]) -> dict[str, SeenRecord]:
    with study.reading() as connection:
        return read_records(connection, judge_ids)


def read_records(connection: Connection, judge_ids: Collection[str]) -> dict[str, SeenRecord]:
    """By the judge's id. A judge that an older version stored has none."""
    query = select(_entries.subject, _entries.value).where(
        _entries.kind == EntryKind.SEEN_ANSWERS, _entries.subject.in_(judge_ids)
    )
    records: dict[str, SeenRecord] = {}
    for judge_id, value in connection.execute(query).all():
        so_far = records.get(judge_id, SeenRecord(frozenset(), is_added_by_hand=False))
        records[judge_id] = SeenRecord(
            hashes=so_far.hashes.union(value["is"]["hashes"].split()),
            is_added_by_hand=so_far.is_added_by_hand or value["is"]["is_added_by_hand"],
        )
    return records


def record_added_judge(connection: Connection, judge: Judge) -> None:
    """Call this once it is stored. A baseline that the study had before any label is that one."""
    if judge.is_baseline and _seen_by_its_twin(connection, judge) == frozenset():
        record = SeenRecord(frozenset(), is_added_by_hand=False)
    else:
        record = SeenRecord(frozenset(labelled_hashes(connection)), is_added_by_hand=True)
    insert_record(connection, judge.id, record)


def _seen_by_its_twin(connection: Connection, judge: Judge) -> frozenset[str] | None:
    """What the oldest other judge with every setting the same has seen. None without one."""
    stored = connection.execute(select(schema.judges).order_by(schema.judges.c.created_at)).all()
    asked = {row.id: [row.settings.get(key) for key in _DECIDING_SETTINGS] for row in stored}
    for twin in stored:
        if twin.id != judge.id and asked[twin.id] == asked[judge.id]:
            if record := read_records(connection, [twin.id]).get(twin.id):
                return record.hashes
            return frozenset(labelled_before(connection, twin.created_at))
    return None


def record_judges_of_an_import(
    connection: Connection, run: Run, before: Run | None, labelled_earlier: Collection[str]
) -> None:
    """Call this once its rows are stored.

    A judge has seen the answers that had a label earlier, even if the import labels them again,
    unless it only repeats what it said of them before they had one.
    """
    seen = frozenset(labelled_earlier)
    if seen and before is None:
        of_the_run = _responses.run_id == run.id
        seen = seen.intersection(connection.scalars(select(_short_hash).where(of_the_run)))
    known = {judge.id for judge in before.judges} if before else set()
    for judge in run.judges:
        if judge.id in known:
            continue
        if before is None and seen and _repeats_itself(connection, judge, seen):
            record = SeenRecord(frozenset(), is_added_by_hand=False)
        else:
            record = SeenRecord(seen, is_added_by_hand=bool(before))
        insert_record(connection, judge.id, record)


def _repeats_itself(connection: Connection, judge: Judge, hashes: frozenset[str]) -> bool:
    """Whether its namesakes in other runs gave these answers the same verdicts, labels unseen.

    Models often refuse in the very same words, so their files share a few answers.
    """
    judges = schema.judges.c
    namesakes = select(judges.id).where(judges.name == judge.name, judges.id != judge.id)
    said_before: set[tuple[object, ...]] = set()
    records = read_records(connection, connection.scalars(namesakes).all())
    for namesake_id, record in records.items():
        said_before |= _verdicts_on(connection, namesake_id, hashes - record.hashes)
    return bool(said_before) and _verdicts_on(connection, judge.id, hashes) <= said_before


def _verdicts_on(
    connection: Connection, judge_id: str, hashes: frozenset[str]
) -> set[tuple[object, ...]]:
    verdicts = schema.verdicts.c
    query = select(_short_hash, verdicts.given, verdicts.text, verdicts.score)
    query = query.select_from(schema.verdicts.join(schema.responses))
    rows = connection.execute(query.where(verdicts.judge_id == judge_id))
    return {tuple(row) for row in rows if row[0] in hashes}


def record_seen_elsewhere(
    connection: Connection, run: Run, answer_ids: Mapping[str, Collection[str]]
) -> None:
    """`answer_ids` are those that an imported file marks as seen, by the judge's id."""
    query = select(_responses.id, _short_hash)
    query = query.where(_responses.run_id == run.id, _responses.fingerprint.is_not(None))
    for judge_id, seen in answer_ids.items():
        hashes = frozenset(each for answer, each in connection.execute(query) if answer in seen)
        insert_record(connection, judge_id, SeenRecord(hashes, is_added_by_hand=False))


def record_judges_of_a_new_run(connection: Connection, judges: Iterable[Judge]) -> None:
    """Call this once they are stored. Labels of earlier runs may carry over to the new one.

    A judge that an earlier run has too, with every setting the same, was made back then.
    """
    labelled = frozenset(labelled_hashes(connection))
    for judge in judges:
        by_its_twin = _seen_by_its_twin(connection, judge) if labelled else None
        seen = labelled if by_its_twin is None else by_its_twin
        insert_record(connection, judge.id, SeenRecord(seen, is_added_by_hand=False))


def record_labels_from_elsewhere(connection: Connection) -> None:
    """Call this after a file or another copy has brought labels.

    If one is dated before a judge, whoever made that judge may have seen it elsewhere.
    """
    made_at = {row.id: row.created_at for row in connection.execute(select(schema.judges))}
    for judge_id, record in read_records(connection, made_at).items():
        if record.is_added_by_hand:
            further = labelled_before(connection, made_at[judge_id]) - record.hashes
            if further:
                insert_record(connection, judge_id, record._replace(hashes=frozenset(further)))
