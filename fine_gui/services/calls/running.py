"""Makes the calls that runs and judges still need."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED
from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.engine.jobs import Ask, Job, calls_for, endpoints_of, missing_asks, missing_judgings
from fine_gui.engine.progress import Control, Progress
from fine_gui.engine.runner import Ending, Limits, Runner, Save
from fine_gui.servers.endpoints import require_key
from fine_gui.services.calls.costs import Cost, stored_cost
from fine_gui.services.calls.spending import Spending, require_enforceable
from fine_gui.services.calls.trust import trust
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import Study, default_annotator, find_run, list_runs
from fine_gui.services.tasks import Task
from fine_gui.storage.entries import EntryKind, add_entries
from fine_gui.storage.replies import StoredWork, save_replies, stored_work
from fine_gui.storage.runs import load_items

__all__ = ["Control", "Ending", "Limits", "Progress"]

DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, slots=True)
class Work:
    """The calls that a run and its parts still need."""

    run: Run
    jobs: list[Job]
    start: Progress

    @property
    def endpoints(self) -> list[Endpoint]:
        """Every model that doing this work would call."""
        called = (each for each in endpoints_of(self.jobs) if not each.is_rule)
        return list(dict.fromkeys(map(_as_named, called)))

    def roles_of(self, named: Endpoint) -> str:
        """What one of `endpoints` does in this work, in words."""
        tested = {job.endpoint for job in self.jobs if isinstance(job, Ask)}
        judges = {job.endpoint for job in self.jobs if not isinstance(job, Ask)}
        asked = {job.run.id: job.run for job in self.jobs if isinstance(job, Ask) and job.is_judged}
        judges.update(judge.endpoint for run in asked.values() for judge in run.called_judges)
        roles = {"the tested model": tested, "the judge": judges}
        return " and ".join(role for role, its in roles.items() if named in map(_as_named, its))


def _as_named(endpoint: Endpoint) -> Endpoint:
    """Without its cap and mode, so that a model that serves in two roles is listed once."""
    return Endpoint(endpoint.spec, endpoint.base_url, request=endpoint.request)


def runs_worked_on(study: Study, run: Run, only_judges: Sequence[Judge] = ()) -> list[Run]:
    """A run's controls and arms go with it, and share the judges that are added."""
    run.require_writable()
    family = [
        each
        for each in list_runs(study)
        if each.main_run_id == run.main_run_id and not each.read_only_reason
    ]
    if only_judges:
        return [each for each in family if set(only_judges) & {*each.judges, *each.watchers}]
    return [each for each in family if run.id in (each.id, each.part_of)]


def remaining_work(
    study: Study, run: Run, only_judges: Sequence[Judge] = (), only_labelled: bool = False
) -> Work:
    """With `only_judges`, the tested model is not asked anything.

    With `only_labelled` too, they are asked only about the answers that people have labelled.
    """
    if only_labelled:
        return _work_on_labelled(study, run, only_judges)
    jobs: list[Job] = []
    done = 0
    for each in runs_worked_on(study, run, only_judges):
        items = load_items(study, each)
        stored = stored_work(study, each)
        judges = [judge for judge in only_judges or each.called_judges if judge.is_callable]
        models = {judge.replies_id for judge in judges if not judge.endpoint.is_rule}
        statuses = [status for (_, judge), status in stored.verdicts.items() if judge in models]
        if each.is_asked and not only_judges:
            jobs += missing_asks(study, each, items, stored)
            statuses += _statuses_of_calls(each, stored)
        jobs += missing_judgings(study, each, judges, items, stored)
        done += sum(status is not Status.FAILED for status in statuses)
    total = done + sum(map(calls_for, jobs))
    return Work(run, jobs, Progress(done=done, total=total))


def _work_on_labelled(study: Study, run: Run, judges: Sequence[Judge]) -> Work:
    run.require_writable()
    labelled = {
        outcome.position
        for outcome in load_view(study, run).outcomes
        if outcome.human.label in DECIDED and not outcome.is_excluded
    }
    stored = stored_work(study, run)
    answers = {at: answer_id for at, answer_id in stored.answers.items() if at in labelled}
    callable_judges = [judge for judge in judges if judge.is_callable]
    items = load_items(study, run)
    jobs: list[Job] = list(
        missing_judgings(study, run, callable_judges, items, stored._replace(answers=answers))
    )
    total = len(answers) * sum(not judge.endpoint.is_rule for judge in callable_judges)
    return Work(run, jobs, Progress(done=total - sum(map(calls_for, jobs)), total=total))


def _end_trials(study: Study, judges: Sequence[Judge]) -> None:
    """From here on they are judges like any other, whose missing verdicts a resume fills in."""
    if ended := {judge.replies_id: "ended" for judge in judges if judge.is_trial}:
        add_entries(study, EntryKind.TRIAL_JUDGE, default_annotator(), ended)


def _statuses_of_calls(run: Run, stored: StoredWork) -> list[Status]:
    """An open answer that was cut out of a longer reply took no call of its own."""
    is_cut_out = run.procedure.answer_call != Call.OPEN
    return [
        status
        for (_, call), status in stored.responses.items()
        if not (is_cut_out and call == Call.OPEN)
    ]


def spent_on(study: Study, run: Run, only_judges: Sequence[Judge] = ()) -> Cost:
    """What the stored calls of this work have cost, in every attempt."""
    return stored_cost(study, runs_worked_on(study, run, only_judges), only_judges)


def execute(
    study: Study,
    run: Run,
    control: Control,
    only_judges: Sequence[Judge] = (),
    max_cost: float | None = None,
    only_labelled: bool = False,
) -> Ending:
    """Make the missing calls. Blocks until they are done, refused, paused or cancelled.

    The caller has shown the user where they go. `max_cost` is in US dollars, and counts what
    earlier attempts at the same work have spent. Without `only_labelled`, the trial of any of
    `only_judges` ends.
    """
    with study.claim(run.main_run_id) as claimed:
        if not claimed:  # two processes would pay for every call twice
            raise FineError(f"The run “{run.name}” is already going on in another process.")
        find_run(study, run.id)  # it may have been removed since it was read
        work = remaining_work(study, run, only_judges, only_labelled)
        if work.jobs:
            study.require_writable()
        for endpoint in work.endpoints:
            require_key(endpoint)
        spent = spent_on(study, run, only_judges)
        if work.jobs:
            require_enforceable(max_cost, endpoints_of(work.jobs), spent)
        control.meter = Spending(spent, max_cost)
        trust(work.endpoints)
        if not only_labelled:
            _end_trials(study, only_judges)
        runner = Runner(Limits(run.concurrency, run.timeout), partial(save_replies, study), control)
        return asyncio.run(runner.run(work.jobs, work.start))


def call_now(jobs: Sequence[Job], limits: Limits, keep: Save, task: Task) -> str:
    """Make calls outside any study, handing the replies to `keep`. Returns what went wrong."""
    return _call_under(Control(), jobs, limits, keep, task)


def replies_to(
    jobs: Sequence[Job],
    limits: Limits,
    arrived: list[tuple[Job, Reply]],
    task: Task,
    caption: str = "",
) -> str:
    """The same, but each reply is added to `arrived` with its job, even if a later call raises.

    A `caption` is shown in place of the count of calls.
    """
    control = Control()
    control.on_reply = lambda job, reply: arrived.append((job, reply))
    return _call_under(control, jobs, limits, lambda _: None, task, caption)


def _call_under(
    control: Control, jobs: Sequence[Job], limits: Limits, keep: Save, task: Task, caption: str = ""
) -> str:
    start = Progress(total=sum(map(calls_for, jobs)))

    async def run_and_report() -> Ending:
        running = asyncio.create_task(Runner(limits, keep, control).run(jobs, start))
        while not (await asyncio.wait([running], timeout=0.1))[0]:
            progress = control.progress()
            if task.cancelled:
                control.cancel()
            else:
                share = progress.done / progress.total if progress.total and not caption else None
                task.show(progress.notice or caption or progress.in_words(), share)
        return running.result()

    for endpoint in endpoints_of(jobs):
        require_key(endpoint)
    ending = asyncio.run(run_and_report())
    task.check()
    if ending.refusal:
        raise FineError(ending.refusal)
    return ending.trouble
