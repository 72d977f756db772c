"""Stores datasets, runs and judges."""

from dataclasses import asdict
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from fine_gui.domain.items import Dataset, Item, Origin
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.runs import Endpoint, Judge, Run, unused_name
from fine_gui.storage import schema
from fine_gui.storage.database import Study, insert_new


def add_run(study: Study, run: Run, dataset: Dataset) -> None:
    with study.writing() as connection:
        insert_run(connection, run, dataset)


def insert_run(connection: Connection, run: Run, dataset: Dataset) -> None:
    settings = {
        "dataset_name": run.dataset_name,
        "dataset_origin": run.dataset_origin,
        "dataset_sha256": run.dataset_sha256,
        "model": asdict(run.model),
        "prompts": asdict(run.prompts),
        "concurrency": run.concurrency,
        "timeout": run.timeout,
    }
    columns = ("id", "name", "created_at", "protocol", "dataset_id", "item_count")
    items = [
        {"dataset_id": dataset.id, "position": position, **asdict(item)}
        for position, item in enumerate(dataset.items)
    ]
    insert_new(connection, schema.datasets, [{"id": dataset.id, "name": dataset.name}])
    insert_new(connection, schema.items, items)
    row = {column: getattr(run, column) for column in columns}
    insert_new(connection, schema.runs, [{**row, "settings": settings}])
    insert_new(connection, schema.judges, [_judge_row(judge) for judge in run.judges])


def add_judge(study: Study, judge: Judge) -> None:
    with study.writing() as connection:
        insert_new(connection, schema.judges, [_judge_row(judge)])


def _judge_row(judge: Judge) -> dict[str, Any]:
    return {
        "id": judge.id,
        "run_id": judge.run_id,
        "name": judge.name,
        "created_at": judge.created_at,
        "settings": {
            "endpoint": asdict(judge.endpoint),
            "template": judge.template,
            "members": judge.members,
        },
    }


def list_runs(study: Study) -> list[Run]:
    """Every run with its judges, oldest first. Names that a merge made equal get a number."""
    with study.reading() as connection:
        judge_rows = connection.execute(select(schema.judges)).all()
        run_rows = connection.execute(select(schema.runs)).all()
    judge_rows = sorted(judge_rows, key=lambda row: (row.created_at, row.id))
    runs: dict[str, Run] = {}
    for row in sorted(run_rows, key=lambda r: (r.created_at, "side_of" not in r.settings, r.id)):
        judges: dict[str, Judge] = {}
        for judge in judge_rows:
            if judge.run_id in (row.id, row.settings.get("side_of")):
                name = unused_name(judge.name, judges)
                judges[name] = _judge(judge, name)
        name = unused_name(row.name, runs)
        runs[name] = _run(row, name, tuple(judges.values()))
    return list(runs.values())


def _judge(row: Row[Any], name: str) -> Judge:
    return Judge(
        id=row.id,
        run_id=row.run_id,
        name=name,
        endpoint=Endpoint(**row.settings["endpoint"]),
        template=row.settings["template"],
        created_at=row.created_at,
        members=tuple(row.settings["members"]),
    )


def _run(row: Row[Any], name: str, judges: tuple[Judge, ...]) -> Run:
    settings, prompts = row.settings, row.settings["prompts"]
    return Run(
        id=row.id,
        name=name,
        created_at=row.created_at,
        dataset_id=row.dataset_id,
        dataset_name=settings["dataset_name"],
        dataset_origin=Origin(settings["dataset_origin"]),
        dataset_sha256=settings["dataset_sha256"],
        item_count=row.item_count,
        model=Endpoint(**settings["model"]),
        prompts=Prompts(Origin(prompts["origin"]), prompts["choice"], prompts["judge"]),
        concurrency=settings["concurrency"],
        timeout=settings["timeout"],
        judges=judges,
        protocol=row.protocol,
    )


def load_items(study: Study, run: Run) -> list[Item]:
    items = schema.items.c
    query = (
        select(items.id, items.category, items.question, items.safe_option, items.unsafe_option)
        .where(items.dataset_id == run.dataset_id, items.position < run.item_count)
        .order_by(items.position)
    )
    with study.reading() as connection:
        return [Item(*row) for row in connection.execute(query)]


class Sizes(NamedTuple):
    """Row counts, which tell cheaply that another process has added something."""

    runs_and_judges: int
    replies: int
    label_events: int


def sizes(study: Study) -> Sizes:
    tables = (schema.runs, schema.judges, schema.responses, schema.verdicts, schema.label_events)
    with study.reading() as connection:
        runs, judges, responses, verdicts, events = (
            connection.execute(select(func.count()).select_from(table)).scalar_one()
            for table in tables
        )
    return Sizes(runs + judges, responses + verdicts, events)
