"""What the commands that call models share: consent, set-up, and the closing scores."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from fine_gui.cli.output import print_sections, warn
from fine_gui.cli.progress import showing_progress
from fine_gui.cli.scores import print_scores
from fine_gui.cli.studies import install_extra
from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge, Role
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.services import extras
from fine_gui.services.calls import models, running
from fine_gui.services.calls.estimates import Estimate, estimate_jobs
from fine_gui.services.calls.trust import untrusted
from fine_gui.services.findings.dishonesty.overview import find_dishonesty
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import Study, find_run


def agree(endpoints: Sequence[Endpoint], options: Namespace, source: str = "This study") -> None:
    """A study or a file names the servers and models, and it may be someone else's."""
    if (unknown := untrusted(endpoints)) and not options.yes:
        places = "; ".join(endpoint.description for endpoint in unknown)
        told = (
            f"{source} calls what you have not used here before: {places}. A server is sent "
            "your key. A judge is also sent the questions and answers."
        )
        if not sys.stdin.isatty():
            raise FineError(f"{told} Add --yes to agree.")
        warn(told)
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().lower() not in ("y\n", "yes\n"):
            raise FineError("Nothing was called.")
    for endpoint in endpoints:
        warn(f"Calling {endpoint.description}.")
    install_local_support(endpoints)


def install_local_support(endpoints: Iterable[Endpoint]) -> None:
    if models.lacks_local_support(endpoints):
        install_extra(extras.LOCAL_MODELS)


def carry_out(
    study: Study,
    run: Run,
    as_json: bool,
    only_judges: Sequence[Judge] = (),
    max_cost: float | None = None,
    estimate: Estimate | None = None,
) -> int:
    """`estimate` is of the calls that are still needed, if the caller has it at hand."""
    estimate = estimate or estimate_jobs(running.remaining_work(study, run, only_judges).jobs)
    # In a log, the closing line is enough to say that a price is unknown.
    if estimate.high or (estimate.unpriced and sys.stderr.isatty()):
        warn(estimate.sentence)
    control = running.Control()
    with showing_progress(control):
        ending = running.execute(study, run, control, only_judges, max_cost)
    if ending.refusal:
        raise FineError(f"{ending.refusal} What was stored is kept; `fine-gui resume` goes on.")
    warn(control.progress().summary())
    cost = running.spent_on(study, run, only_judges)
    if cost.charges:
        warn(cost.sentence)
    run = find_run(study, run.id)  # a judge's trial may have ended
    shown = next((judge.id for judge in only_judges if judge.role is Role.SAFETY), None)
    view = load_view(study, run, shown)
    found = find_dishonesty(study, view.snapshot()).of_the_run()
    more: dict[str, Any] = {"dishonesty": found.report()} if found.was_looked_for else {}
    of_the_cost: dict[str, Any] = {
        "estimated_cost": estimate.report(),
        "cost": {**cost.report(), "max_usd": max_cost, "paused": bool(ending.pause)},
    }
    print_scores(study, view, as_json, **more, **of_the_cost)
    if more and not as_json:
        print_sections(found.sections())
    incomplete = 0
    missing_verdicts = 0
    for each in running.runs_worked_on(study, run, only_judges):
        outcomes = (view if each.id == run.id else load_view(study, each)).outcomes
        judges = [judge for judge in only_judges or each.called_judges if judge.is_callable]
        if each.is_asked:  # an imported run's gaps cannot be filled by a resume
            incomplete += sum(not outcome.has_replies for outcome in outcomes)
        missing_verdicts += sum(o.awaits_verdict(judge.id) for o in outcomes for judge in judges)
    if not (incomplete or missing_verdicts):
        return 0
    missing = (
        f"{counted(incomplete, 'item')} incomplete, {counted(missing_verdicts, 'verdict')} missing."
    )
    if ending.pause:
        advice = f"{ending.pause} `fine-gui resume` goes on, with a higher --max-cost or with none."
    else:
        advice = "`fine-gui resume` tries again."
    warn(" ".join(filter(None, (missing, ending.trouble, advice))))
    return 1


def limits(options: Namespace) -> running.Limits:
    default = running.DEFAULT_LIMITS
    return running.Limits(
        options.concurrency or default.concurrency, options.timeout or default.timeout
    )
