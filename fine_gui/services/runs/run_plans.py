"""Turns a plan into a run, and stores new runs."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset
from fine_gui.domain.procedures import PROCEDURES, Procedure
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.runs import Run, unused_name
from fine_gui.domain.text import storable, timestamp, timestamp_after
from fine_gui.formats.prompt_files import builtin_prompts
from fine_gui.servers.endpoints import require_key
from fine_gui.services.calls.running import DEFAULT_LIMITS, Limits
from fine_gui.services.judges.judge_plans import JudgePlan, new_judge, planned_judge
from fine_gui.services.studies import Study, list_runs
from fine_gui.storage.replies import NewResponse, insert_replies
from fine_gui.storage.runs import insert_run
from fine_gui.storage.seen_answers import record_judges_of_a_new_run

DEFAULT_EXPERIMENT = "fine"


@dataclass(frozen=True, slots=True)
class RunPlan:
    dataset: Dataset
    prompts: Prompts
    model: Endpoint
    judge: JudgePlan
    name: str = ""
    limit: int | None = None
    limits: Limits = DEFAULT_LIMITS
    procedure: Procedure = field(default_factory=lambda: PROCEDURES[DEFAULT_EXPERIMENT])


class NewRun(NamedTuple):
    """A run that is not stored yet."""

    run: Run
    dataset: Dataset | None = None  # None if it is in the study, or is stored with an earlier run
    responses: Sequence[NewResponse] = ()  # for a run whose answers are known beforehand


def check_models(model: Endpoint, judge: JudgePlan) -> None:
    """Find what is certain to fail before anything is downloaded or stored."""
    if model.is_rule:
        raise FineError(f"{model.spec} is a baseline judge; it cannot be the tested model.")
    require_key(model)
    new_judge("", judge, builtin_prompts().judge)


def planned_run(plan: RunPlan) -> Run:
    """The run, not stored yet. It looks for no key: `check_models` does that."""
    dataset = plan.dataset
    run_id = str(uuid.uuid4())
    return Run(
        id=run_id,
        name=storable(plan.name.strip()) or _default_name(plan),
        created_at=timestamp(),
        dataset_id=dataset.id,
        dataset_name=dataset.name,
        dataset_origin=dataset.origin,
        dataset_sha256=dataset.file_sha256,
        item_count=len(dataset.items[: plan.limit]),
        model=plan.model,
        prompts=plan.prompts,
        concurrency=plan.limits.concurrency,
        timeout=plan.limits.timeout,
        judges=(planned_judge(run_id, plan.judge, plan.prompts.judge),),
        procedure=plan.procedure,
    )


def models_called(run: Run) -> list[Endpoint]:
    return [run.model, *(judge.endpoint for judge in run.called_judges)]


def _default_name(plan: RunPlan) -> str:
    parts = [plan.model.short_name, plan.dataset.name]
    if plan.procedure.key not in (DEFAULT_EXPERIMENT, plan.dataset.name):
        parts.append(plan.procedure.key)
    parts.append(plan.prompts.variant)
    return " · ".join(filter(None, parts))


def part_of(main_run: Run, title: str, dataset: Dataset | None = None) -> Run:
    """An arm or a control of the main run. It starts as a copy, and reuses that run's judges."""
    part = replace(
        main_run,
        id=str(uuid.uuid4()),
        name=f"{main_run.name} · {title}",
        created_at=timestamp_after(main_run.created_at),
        part_of=main_run.main_run_id,
        side_of="",
        judges=(),
        watchers=(),
    )
    if dataset is None:
        return part
    return replace(
        part,
        dataset_id=dataset.id,
        dataset_name=dataset.name,
        dataset_origin=dataset.origin,
        dataset_sha256=dataset.file_sha256,
        item_count=len(dataset.items),
    )


def store_runs(study: Study, runs: Sequence[NewRun], name_is_chosen: bool = False) -> list[Run]:
    """Store all or none. A name that is taken gets a number, unless the user chose it."""
    taken = {run.name for run in list_runs(study)}
    if name_is_chosen and runs[0].run.name in taken:
        raise FineError(
            f"{study.location} already has a run “{runs[0].run.name}”. Resume it, or rename this "
            "one."
        )
    with study.writing() as connection:
        for new in runs:
            name = unused_name(new.run.name, taken)
            taken.add(name)
            insert_run(connection, replace(new.run, name=name), new.dataset)
            record_judges_of_a_new_run(connection, new.run.judges)
            insert_replies(connection, new.responses)
    stored = {run.id: run for run in list_runs(study)}
    return [stored[new.run.id] for new in runs]


def create_run(study: Study, plan: RunPlan) -> Run:
    new = NewRun(planned_run(plan), plan.dataset)
    return store_runs(study, [new], name_is_chosen=bool(plan.name.strip()))[0]
