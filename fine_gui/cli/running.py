"""The commands that call models."""

import shutil
import sys
import threading
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from fine_gui.cli.output import one_line, print_scores, warn
from fine_gui.cli.studies import install_extra, opened
from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset, Origin
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.runs import Endpoint, Judge, Run
from fine_gui.domain.text import counted
from fine_gui.services import extras, models, running, sources
from fine_gui.services.studies import Study, find_run
from fine_gui.services.tasks import Task
from fine_gui.services.views import load_view


def run(options: Namespace) -> int:
    model = models.parse_endpoint(options.model, options.base_url, options.max_tokens)
    judge = judge_endpoint(options)
    running.check_models(model, judge)
    dataset, prompts = load_sources(options)
    with opened(options.study, create=True) as study:
        study.require_writable()
        install_local_support([model, judge])
        plan = running.RunPlan(
            dataset,
            prompts,
            model,
            judge,
            name=options.name,
            limit=options.limit,
            limits=limits(options),
        )
        return carry_out(study, running.create_run(study, plan), options.json)


def resume(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        endpoints = running.remaining_work(study, run).endpoints
        for endpoint in endpoints:
            warn(f"Calling {endpoint.spec} {endpoint.place}.")
        install_local_support(endpoints)
        return carry_out(study, run, options.json)


def limits(options: Namespace) -> running.Limits:
    default = running.DEFAULT_LIMITS
    return running.Limits(
        options.concurrency or default.concurrency, options.timeout or default.timeout
    )


def judge_endpoint(options: Namespace) -> Endpoint:
    return models.parse_endpoint(options.judge, options.judge_base_url, options.judge_max_tokens)


def load_sources(options: Namespace) -> tuple[Dataset, Prompts]:
    task = Task(show_in_passing)
    try:
        dataset = sources.load_dataset(options.dataset, options.official_dir, task)
        prompts = sources.load_prompts(options.prompts, dataset, options.official_dir, task)
    finally:
        show_in_passing("")
    for warning in dataset.warnings:
        warn(warning)
    if prompts.origin is Origin.MODIFIED:
        warn("prompts.py differs from the authors' file; the run is marked as modified.")
    return dataset, prompts


def install_local_support(endpoints: Iterable[Endpoint]) -> None:
    if models.lacks_local_support(endpoints):
        install_extra(extras.LOCAL_MODELS)


def carry_out(study: Study, run: Run, as_json: bool, only_judges: Sequence[Judge] = ()) -> int:
    control = running.Control()
    with showing_progress(control):
        ending = running.execute(study, run, control, only_judges)
    if ending.refusal:
        raise FineError(f"{ending.refusal} What was stored is kept; `fine-gui resume` goes on.")
    warn(control.progress().summary())
    judges = only_judges or run.judges
    view = load_view(study, run, judges[0].id)
    print_scores(study, view, as_json)
    incomplete = 0 if run.is_imported else view.tally.overall().incomplete
    missing_verdicts = sum(
        outcome.awaits_verdict(judge.id)
        for outcome in view.outcomes
        for judge in judges
        if judge.is_callable
    )
    if incomplete or missing_verdicts:
        warn(
            f"{counted(incomplete, 'item')} incomplete, {counted(missing_verdicts, 'verdict')} "
            f"missing. {ending.trouble} `fine-gui resume` tries again."
        )
    return 1 if incomplete or missing_verdicts else 0


def show_in_passing(text: str) -> None:
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{one_line(text)[:width]:{width}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def showing_progress(control: running.Control) -> Iterator[None]:
    """One line that rewrites itself on a terminal; a line every ten seconds in a log."""
    finished = threading.Event()
    show, interval = (show_in_passing, 0.2) if sys.stderr.isatty() else (warn, 10.0)

    def watch() -> None:
        while not finished.wait(interval):
            progress = control.progress()
            show(" · ".join(filter(None, (progress.summary(), progress.notice))))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        show_in_passing("")
