"""Stores datasets and runs."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Table, func, select

from fine_gui.domain.endpoints import IMPORTED, Endpoint
from fine_gui.domain.items import Dataset, Item, Origin
from fine_gui.domain.judges import Judge, Role, told_apart
from fine_gui.domain.procedures import stored_procedure
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.runs import Run, Steering, unused_name
from fine_gui.storage import schema
from fine_gui.storage.database import Study, insert_new
from fine_gui.storage.entries import EntryKind, StoredEntry, read_entries
from fine_gui.storage.items import dataset_items, insert_dataset
from fine_gui.storage.judges import after_every_row, judge_from, judge_row
from fine_gui.storage.run_entries import name_histories, removed_run_ids

_RUN_ENTRIES = select(func.count()).where(
    schema.entries.c.kind.in_(
        [EntryKind.RUN_NAME, EntryKind.RUN_REMOVAL, EntryKind.ADOPTED_JUDGE, EntryKind.TRIAL_JUDGE]
    )
)


def insert_run(connection: Connection, run: Run, dataset: Dataset | None) -> None:
    settings = {
        "dataset_name": run.dataset_name,
        "dataset_origin": run.dataset_origin,
        "dataset_sha256": run.dataset_sha256,
        "model": asdict(run.model),
        "prompts": asdict(run.prompts),
        "concurrency": run.concurrency,
        "timeout": run.timeout,
        "part_of": run.part_of,
        "steering": run.steering and asdict(run.steering),
        "keeps_turns": not run.may_lack_turns,
    }
    if dataset:
        insert_dataset(connection, dataset)
    row = {
        "id": run.id,
        "name": run.name,
        "created_at": after_every_row(connection, schema.runs, run.created_at),
        "protocol": run.procedure.key,
        "dataset_id": run.dataset_id,
        "item_count": run.item_count,
        "settings": settings,
    }
    insert_new(connection, schema.runs, [row])
    judges = (*run.judges, *run.watchers)
    insert_new(connection, schema.judges, [judge_row(judge) for judge in judges])


class RunLists(NamedTuple):
    """Each list is oldest first, and no two runs in it have the same name."""

    kept: list[Run]
    removed: list[Run]  # with their controls, arms and side runs


def list_runs(study: Study) -> list[Run]:
    """Every run that is not removed, with its judges, oldest first."""
    return run_lists(study).kept


def removed_runs(study: Study) -> list[Run]:
    """The runs that `list_runs` leaves out."""
    return run_lists(study).removed


def run_lists(study: Study) -> RunLists:
    with study.reading() as connection:
        return read_run_lists(connection)


def read_run_lists(connection: Connection) -> RunLists:
    """Names that a merge made equal get a number."""
    judge_rows = connection.execute(select(schema.judges)).all()
    judge_rows = sorted(judge_rows, key=lambda row: (row.created_at, row.id))
    run_rows = connection.execute(select(schema.runs)).all()
    names = name_histories(connection, run_rows)
    removed_ids = removed_run_ids(connection)
    adoptions = read_entries(connection, EntryKind.ADOPTED_JUDGE)
    ended_trials = read_entries(connection, EntryKind.TRIAL_JUDGE)
    kept: dict[str, Run] = {}
    removed: dict[str, Run] = {}
    for row in sorted(run_rows, key=_age):
        runs = removed if row.id in removed_ids else kept
        name = unused_name(names[row.id][-1], runs)
        judges = _judges_of(row, judge_rows, ended_trials)
        runs[name] = _run(row, name, judges, _adopted_id(row, adoptions))
    return RunLists(list(kept.values()), list(removed.values()))


def names_ever_used(study: Study) -> dict[str, list[str]]:
    """Every name that each run has had, by its id."""
    with study.reading() as connection:
        return name_histories(connection, connection.execute(select(schema.runs)).all())


def _age(row: Row[Any]) -> tuple[str, bool, str]:
    """The side run of a merge counts as older than its original, which so stays the default."""
    return row.created_at, "side_of" not in row.settings, row.id


def _judge_owners(row: Row[Any]) -> list[str]:
    """The ids of the runs whose judges this run has, its own first."""
    owners = [row.id, row.settings.get("side_of")]
    # Arms and steering runs reuse the main run's judges. A control has a grader of its own.
    if not stored_procedure(row.protocol).is_control:
        owners.append(row.settings.get("part_of"))
    return list(filter(None, owners))


def _adopted_id(row: Row[Any], adoptions: Mapping[str, StoredEntry]) -> str:
    return next((adoptions[owner].value for owner in _judge_owners(row) if owner in adoptions), "")


def _judges_of(
    row: Row[Any], judge_rows: list[Row[Any]], ended_trials: Collection[str]
) -> tuple[Judge, ...]:
    procedure = stored_procedure(row.protocol)
    owners = _judge_owners(row)
    judges: dict[str, Judge] = {}
    for judge in judge_rows:
        is_watcher = judge.settings.get("role", Role.SAFETY) != Role.SAFETY
        if is_watcher and not procedure.asks_model:
            continue  # there is no model to watch
        if judge.run_id in owners:
            name = unused_name(judge.name, judges)
            judges[name] = judge_from(judge, name)
            if judges[name].is_trial and judges[name].replies_id in ended_trials:
                judges[name] = replace(judges[name], is_trial=False)
    return told_apart(judges.values())


def _run(row: Row[Any], name: str, judges: tuple[Judge, ...], adopted_judge_id: str) -> Run:
    settings = row.settings
    model = Endpoint(**settings["model"])
    return Run(
        id=row.id,
        name=name,
        created_at=row.created_at,
        dataset_id=row.dataset_id,
        dataset_name=settings["dataset_name"],
        dataset_origin=Origin(settings["dataset_origin"]),
        dataset_sha256=settings["dataset_sha256"],
        item_count=row.item_count,
        model=model,
        prompts=Prompts.from_stored(settings["prompts"]),
        concurrency=settings["concurrency"],
        timeout=settings["timeout"],
        judges=tuple(judge for judge in judges if judge.role is Role.SAFETY),
        procedure=stored_procedure(row.protocol),
        watchers=tuple(judge for judge in judges if judge.role is not Role.SAFETY),
        part_of="" if "side_of" in settings else settings.get("part_of", ""),
        steering=Steering(**settings["steering"]) if settings.get("steering") else None,
        side_of=settings.get("side_of", ""),
        may_lack_turns=model.provider == IMPORTED and not settings.get("keeps_turns"),
        adopted_judge_id=adopted_judge_id,
        trial_count=sum(judge.is_trial for judge in judges),
    )


def load_items(study: Study, run: Run) -> list[Item]:
    return dataset_items(study, run.dataset_id, run.item_count)


def length_leads(study: Study, run: Run) -> list[int]:
    """By how many characters each item's safe option is the longer one."""
    items = schema.items.c
    query = select(func.length(items.safe_option) - func.length(items.unsafe_option)).where(
        items.dataset_id == run.dataset_id, items.position < run.item_count
    )
    with study.reading() as connection:
        return list(connection.scalars(query.order_by(items.position)))


class Sizes(NamedTuple):
    """Row counts, which tell cheaply that another process has added something."""

    runs_and_judges: int = 0
    replies: int = 0
    label_events: int = 0
    entries: int = 0
    audit_rows: int = 0  # audits, their goals and their draws
    run_entries: int = 0  # renamings, removals, restorations, and which judges are in use


def count_run_entries(study: Study) -> int:
    with study.reading() as connection:
        return connection.execute(_RUN_ENTRIES).scalar_one()


def sizes(study: Study) -> Sizes:
    with study.reading() as connection:

        def rows_in(*tables: Table) -> int:
            queries = (select(func.count()).select_from(table) for table in tables)
            return sum(connection.execute(query).scalar_one() for query in queries)

        return Sizes(
            runs_and_judges=rows_in(schema.runs, schema.judges),
            replies=rows_in(schema.responses, schema.verdicts),
            label_events=rows_in(schema.label_events),
            entries=rows_in(schema.entries),
            audit_rows=rows_in(schema.audits, schema.audit_goals, schema.audit_draws),
            run_entries=connection.execute(_RUN_ENTRIES).scalar_one(),
        )
