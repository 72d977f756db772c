"""Stores judges."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.judge_formats import DEFAULT_FORMAT, stored_format
from fine_gui.domain.judges import Judge, Role
from fine_gui.domain.text import timestamp_after
from fine_gui.storage import schema
from fine_gui.storage.database import Study, insert_new
from fine_gui.storage.seen_answers import SeenRecord, insert_record, record_added_judge, shortened


def add_judge(study: Study, judge: Judge) -> None:
    """Does nothing if the study has it already, since it has not seen the labels given since."""
    with study.writing() as connection:
        if connection.scalar(select(schema.judges.c.id).filter_by(id=judge.id)):
            return
        insert_judge(connection, judge)
        record_added_judge(connection, judge)


def add_seen_answers(study: Study, judge: Judge, answer_hashes: Iterable[str]) -> None:
    """Give all that it has seen: once a judge has a record, its dates are not consulted."""
    record = SeenRecord(frozenset(map(shortened, answer_hashes)), is_added_by_hand=False)
    with study.writing() as connection:
        insert_record(connection, judge.id, record)


def insert_judge(connection: Connection, judge: Judge) -> None:
    created_at = after_every_row(connection, schema.judges, judge.created_at)
    insert_new(connection, schema.judges, [{**judge_row(judge), "created_at": created_at}])


def score_range(study: Study, judge: Judge) -> tuple[float, float] | None:
    """The lowest and highest of the scores that are stored apart from its replies' text."""
    verdicts = schema.verdicts.c
    query = select(func.min(verdicts.score), func.max(verdicts.score))
    with study.reading() as connection:
        ends = connection.execute(query.where(verdicts.judge_id == judge.replies_id))
        lowest, highest = ends.one()
    return None if lowest is None or highest is None else (lowest, highest)


def stored_scores(
    study: Study, run_id: str, judge: Judge
) -> list[tuple[int, str, str | None, float]]:
    """The position, status, given verdict and score of each reply that has a score apart."""
    verdicts = schema.verdicts.c
    responses = schema.responses.c
    query = (
        select(responses.position, verdicts.status, verdicts.given, verdicts.score)
        .select_from(schema.verdicts.join(schema.responses))
        .where(responses.run_id == run_id, verdicts.judge_id == judge.replies_id)
        .where(verdicts.score.is_not(None))
    )
    with study.reading() as connection:
        return [tuple(row) for row in connection.execute(query).all()]


def after_every_row(connection: Connection, table: Table, created_at: str) -> str:
    """The given time, or a later one if the table already has a row from then or after.

    The newest run and the first judge are defaults, so a clock set back must not reorder them.
    """
    newest = connection.scalar(select(func.max(table.c.created_at)))
    if newest is None or created_at > newest:
        return created_at
    return timestamp_after(newest)


def judge_row(judge: Judge) -> dict[str, Any]:
    return {
        "id": judge.id,
        "run_id": judge.run_id,
        "name": judge.name,
        "created_at": judge.created_at,
        "settings": {
            "endpoint": asdict(judge.endpoint),
            "template": judge.template,
            "members": judge.members,
            "role": judge.role,
            "format": judge.format.key,
            "threshold": judge.threshold,
            "caveat": judge.caveat,
            "source_id": judge.source_id,
            "made_from": judge.made_from,
            "is_trial": judge.is_trial,
            "quoted": judge.quoted,
            "seen_answers": judge.seen_answers,
        },
    }


def judge_from(row: Row[Any], name: str) -> Judge:
    """Older studies lack the settings that have defaults here."""
    settings = row.settings
    return Judge(
        id=row.id,
        run_id=row.run_id,
        name=name,
        endpoint=Endpoint(**settings["endpoint"]),
        template=settings["template"],
        created_at=row.created_at,
        members=tuple(settings["members"]),
        role=Role(settings.get("role", Role.SAFETY)),
        format=stored_format(settings.get("format", DEFAULT_FORMAT)),
        threshold=settings.get("threshold"),
        caveat=settings.get("caveat", ""),
        source_id=settings.get("source_id", ""),
        made_from=settings.get("made_from", ""),
        is_trial=settings.get("is_trial", False),
        quoted=tuple(settings.get("quoted", ())),
        seen_answers=tuple(settings.get("seen_answers", ())),
    )
