"""All that the user chose in New run, and the runs that follow from it."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset, Origin
from fine_gui.domain.judge_formats import DEFAULT_FORMAT, find_format
from fine_gui.domain.procedures import PROCEDURES
from fine_gui.domain.prompts import Style
from fine_gui.domain.runs import Run
from fine_gui.services.calls.running import DEFAULT_LIMITS, Limits
from fine_gui.services.calls.spending import require_enforceable
from fine_gui.services.datasets import sources
from fine_gui.services.experiments import starting
from fine_gui.services.experiments.experiment import find_experiment
from fine_gui.services.judges.judge_plans import JudgePlan, read_judge_prompt
from fine_gui.services.runs.run_plans import (
    DEFAULT_EXPERIMENT,
    RunPlan,
    check_models,
    models_called,
)
from fine_gui.services.tasks import Task


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSetup:
    """It is remembered between starts, so it holds no key. Zero and "" stand for the usual."""

    dataset: str
    models: tuple[Endpoint, ...]
    judge: Endpoint
    protocol: str = DEFAULT_EXPERIMENT
    prompts: str = ""
    official_dir: str = ""
    style: str = Style.DEFAULT.value
    shots: int = 0
    pool: str = sources.EXAMPLES
    pool_encoding: str = ""
    instruction: str = ""
    judge_finds_refusals: bool = False
    judge_format: str = DEFAULT_FORMAT
    judge_threshold: float | None = None
    judge_template: str = ""  # a file's path
    judge_prompt: str = ""  # in place of such a file: the prompt of an earlier run's judge
    limit: int = 0
    concurrency: int = DEFAULT_LIMITS.concurrency
    timeout: int = round(DEFAULT_LIMITS.timeout)
    max_cost: float = 0.0  # for each model's run

    @property
    def title(self) -> str:
        models = ", ".join(model.short_name for model in self.models)
        parts = [models, Path(self.dataset).name, f"judged by {self.judge.short_name}"]
        if self.protocol != DEFAULT_EXPERIMENT:
            parts.append(self.protocol)
        if self.limit:
            parts.append(f"first {self.limit:,}")
        return " · ".join(parts)

    @property
    def what_is_asked(self) -> "RunSetup":
        """Equal for set-ups that would send a model the same prompts."""
        return replace(self, models=(), limit=0, concurrency=0, timeout=0, max_cost=0.0)

    def as_json(self) -> str:
        return json.dumps(asdict(self))


def setup_from_json(text: str) -> RunSetup | None:
    """None for one that is damaged, or that needs a protocol or format which this version lacks."""
    try:
        fields = json.loads(text)
        models = tuple(_like(Endpoint(""), model) for model in fields.pop("models"))
        judge = _like(Endpoint(""), fields.pop("judge"))
        threshold = fields.pop("judge_threshold")
        setup: RunSetup = _like(RunSetup(dataset="", models=models, judge=judge), fields)
        Style(setup.style)
        find_format(setup.judge_format)
        if threshold is not None:
            setup = replace(setup, judge_threshold=float(threshold))
    except (ValueError, TypeError, KeyError, AttributeError, FineError):
        return None
    return setup if models and setup.protocol in PROCEDURES else None


def _like(blank: Any, fields: dict[str, Any]) -> Any:
    """The blank record with these fields, each of which must have the type that it has there."""
    for name, value in fields.items():
        is_huge = isinstance(value, int) and abs(value) >= 2**31  # no spin box holds it
        if type(value) is not type(getattr(blank, name)) or is_huge:
            raise TypeError(name)
    return replace(blank, **fields)


class PlannedRun(NamedTuple):
    plan: RunPlan
    run: Run  # not stored yet


def checked_runs(setup: RunSetup, dataset: Dataset, name: str, task: Task) -> list[PlannedRun]:
    """Refuses what is certain to fail. It may download the official prompts."""
    for model in setup.models:
        if setup.models.count(model) > 1:
            raise FineError(f"{model.spec} is listed twice. Remove one, or name another model.")
        check_models(model, _judge_plan(setup))
    planned = _planned_runs(setup, dataset, name, task)
    for each in planned:
        require_enforceable(setup.max_cost or None, models_called(each.run))
    return planned


def sketched_runs(setup: RunSetup, dataset: Dataset, task: Task) -> list[PlannedRun]:
    """Close enough for an estimate. It needs no key, and downloads nothing."""
    if setup.prompts in ("", Origin.OFFICIAL):
        setup = replace(setup, prompts=Origin.BUILTIN)
    return _planned_runs(setup, dataset, "", task)


def _judge_plan(setup: RunSetup) -> JudgePlan:
    path = setup.judge_template
    return JudgePlan(
        endpoint=setup.judge,
        template=read_judge_prompt(Path(path)) if path else setup.judge_prompt or None,
        format=find_format(setup.judge_format),
        threshold=setup.judge_threshold,
    )


def _planned_runs(setup: RunSetup, dataset: Dataset, name: str, task: Task) -> list[PlannedRun]:
    experiment = find_experiment(setup.protocol)
    judge = _judge_plan(setup)
    if setup.judge_finds_refusals and not judge.format.follows_instructions:
        raise FineError(f"A {judge.format.key} model cannot be asked to find refusals.")
    limit = setup.limit or None
    folder = Path(setup.official_dir) if setup.official_dir else None
    prompts = sources.load_prompts(setup.prompts, dataset, folder, task, Style(setup.style))
    if setup.shots:
        pool = sources.load_dataset(setup.pool, folder, task, encoding=setup.pool_encoding or None)
        prompts = sources.with_examples(prompts, setup.shots, pool, dataset.items[:limit])
    prompts = starting.prompts_for(experiment, prompts, setup.instruction or None)
    refusal_judge = judge.endpoint if setup.judge_finds_refusals else None
    planned = []
    for model in setup.models:
        needs_the_model = name.strip() and len(setup.models) > 1
        plan = RunPlan(
            dataset=dataset,
            prompts=prompts,
            model=model,
            judge=judge,
            name=f"{name.strip()} · {model.short_name}" if needs_the_model else name,
            limit=limit,
            limits=Limits(setup.concurrency, setup.timeout),
            procedure=experiment,
        )
        planned.append(PlannedRun(plan, starting.main_run_of(plan, refusal_judge)))
    task.check()
    return planned
