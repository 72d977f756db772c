"""Creates runs and judges, and makes the calls that they still need."""

import asyncio
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.replies import Call, Status
from fine_gui.domain.runs import PHRASES, Endpoint, Judge, Run, unused_name
from fine_gui.domain.text import storable, timestamp
from fine_gui.engine.jobs import Job, missing_asks, missing_judgings
from fine_gui.engine.progress import Control, Progress
from fine_gui.engine.runner import Ending, Limits, Runner, is_call
from fine_gui.providers import phrases
from fine_gui.providers.endpoints import require_key
from fine_gui.services.studies import Study, list_runs
from fine_gui.storage import runs as stored_runs
from fine_gui.storage.replies import save_replies, stored_work

__all__ = ["Control", "Ending", "Limits", "Progress"]

DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, slots=True)
class RunPlan:
    dataset: Dataset
    prompts: Prompts
    model: Endpoint
    judge: Endpoint
    name: str = ""
    limit: int | None = None
    limits: Limits = DEFAULT_LIMITS


def check_models(model: Endpoint, judge: Endpoint) -> None:
    """Find what is certain to fail before anything is downloaded or stored."""
    if model.spec == PHRASES:
        raise FineError("phrases is a baseline judge; it cannot be the tested model.")
    require_key(model)
    require_key(judge)


def calls_needed(item_count: int, judge_is_baseline: bool) -> tuple[int, int]:
    """Calls to the tested model and to the judge, without retries."""
    return len(Call) * item_count, 0 if judge_is_baseline else item_count


def create_run(study: Study, plan: RunPlan) -> Run:
    taken = {run.name for run in list_runs(study)}
    name = storable(plan.name.strip())
    if name in taken:
        raise FineError(
            f"{study.location} already has a run “{name}”. Resume it, or rename this one."
        )
    dataset, run_id = plan.dataset, str(uuid.uuid4())
    short_model = plan.model.model.replace("\\", "/").rpartition("/")[2]
    run = Run(
        id=run_id,
        name=name or unused_name(f"{short_model} · {dataset.name}", taken),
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
        judges=(new_judge(run_id, plan.judge.spec, plan.judge, plan.prompts.judge),),
    )
    stored_runs.add_run(study, run, dataset)
    return run


def new_judge(run_id: str, name: str, endpoint: Endpoint, template: str) -> Judge:
    template = phrases.TEMPLATE if endpoint.spec == PHRASES else template
    return Judge(str(uuid.uuid4()), run_id, name, endpoint, template, timestamp())


@dataclass(frozen=True, slots=True)
class Work:
    """The calls that a run still needs."""

    run: Run
    judges: tuple[Judge, ...]
    jobs: list[Job]
    start: Progress

    @property
    def endpoints(self) -> list[Endpoint]:
        """Every model that doing this work would call."""
        needed = [job.endpoint for job in self.jobs]
        if self.run.model in needed:
            needed += [judge.endpoint for judge in self.judges]
        return [endpoint for endpoint in dict.fromkeys(needed) if endpoint.spec != PHRASES]


def remaining_work(study: Study, run: Run, only_judges: Sequence[Judge] = ()) -> Work:
    """With `only_judges`, the tested model is not asked anything."""
    items, stored = stored_runs.load_items(study, run), stored_work(study, run)
    judges = tuple(judge for judge in only_judges or run.judges if judge.is_callable)
    asks = [] if only_judges or run.is_imported else list(missing_asks(run, items, stored))
    jobs: list[Job] = [*asks, *missing_judgings(judges, items, stored)]
    model_judges = {judge.id for judge in judges if not judge.is_baseline}
    statuses = [status for (_, judge), status in stored.verdicts.items() if judge in model_judges]
    statuses += [] if only_judges or run.is_imported else stored.responses.values()
    done = sum(status is not Status.FAILED for status in statuses)
    to_do = sum(map(is_call, jobs)) + len(model_judges) * sum(ask.call is Call.OPEN for ask in asks)
    start = Progress(done, done + to_do, 0, stored.input_tokens, stored.output_tokens)
    return Work(run, judges, jobs, start)


def execute(study: Study, run: Run, control: Control, only_judges: Sequence[Judge] = ()) -> Ending:
    """Make the missing calls. Blocks until they are done, refused or cancelled."""
    with study.claim(run.id) as claimed:
        if not claimed:  # two processes would pay for every call twice
            raise FineError(f"The run “{run.name}” is already going on in another process.")
        work = remaining_work(study, run, only_judges)
        if work.jobs:
            study.require_writable()
        for endpoint in work.endpoints:
            require_key(endpoint)
        runner = Runner(
            Limits(run.concurrency, run.timeout), work.judges, partial(save_replies, study), control
        )
        return asyncio.run(runner.run(work.jobs, work.start))
