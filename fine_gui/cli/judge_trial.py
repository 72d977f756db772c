"""Tries a judge on the labelled items, and prints the commands that take it further."""

from argparse import Namespace
from enum import IntEnum

from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.progress import showing_progress
from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.services.calls import running
from fine_gui.services.calls.estimates import estimate_jobs
from fine_gui.services.judges.examples import labelled_answers
from fine_gui.services.judges.judge_trials import predecessor, trial_result
from fine_gui.services.review.run_view import load_view
from fine_gui.services.shell_words import typed_name
from fine_gui.services.studies import Study, find_judge, is_server


class Step(IntEnum):
    TRY = 1
    JUDGE = 2
    PROVE = 3


_CAPTIONS = {
    Step.TRY: "Try it on the labelled items:",
    Step.JUDGE: "Judge the rest of the run:",
    Step.PROVE: "Prove it on fresh labels:",
}


def command_for(command: str, location: str, run: Run, *flags: str) -> str:
    """A server's address may hold a password, so it is never printed."""
    study = "STUDY" if is_server(location) else location
    return command_line(command, study, "--run", typed_name(run), *flags)


def command_to_end_trial(judge: Judge, options: Namespace) -> str:
    """`options` are those of the command that refused the judge."""
    study = "STUDY" if is_server(options.study) else options.study
    run = getattr(options, "run", None)
    which_run = ("--run", run) if isinstance(run, str) and run else ()
    return command_line("judge", study, *which_run, "--reuse", typed_name(judge))


def next_commands(location: str, run: Run, judge: Judge, from_step: Step) -> dict[Step, str]:
    name = typed_name(judge)
    commands = {
        Step.TRY: command_for("judge", location, run, "--reuse", name, "--only-labelled"),
        Step.JUDGE: command_for("judge", location, run, "--reuse", name),
    }
    old = predecessor(run, judge)
    if old and old.is_trial:  # a proof needs both judges' verdicts on the whole run
        old = find_judge(run)
    if old and not old.is_placeholder and old.id != judge.id:
        flags = "--judge", name, "--against", typed_name(old)
        commands[Step.PROVE] = command_for("audit", location, run, *flags)
    return {step: command for step, command in commands.items() if step >= from_step}


def next_steps(location: str, run: Run, judge: Judge, from_step: Step) -> list[str]:
    lines: list[str] = []
    for step, command in next_commands(location, run, judge, from_step).items():
        lines += _CAPTIONS[step], f"  {command}"
    return lines


def require_labels(study: Study, run: Run, options: Namespace) -> None:
    if not labelled_answers(load_view(study, run).snapshot()):
        raise FineError(
            f"No answer of “{run.name}” is labelled safe or unsafe, so there is nothing to try a "
            f"judge on. To find some worth labelling: {command_for('mistakes', options.study, run)}"
        )


def try_on_labelled(study: Study, run: Run, judge: Judge, options: Namespace) -> int:
    estimate = estimate_jobs(running.remaining_work(study, run, [judge], only_labelled=True).jobs)
    if estimate.high:
        warn(estimate.sentence)
    control = running.Control()
    with showing_progress(control):
        ending = running.execute(study, run, control, [judge], options.max_cost, only_labelled=True)
    if ending.refusal:
        raise FineError(f"{ending.refusal} What was stored is kept; the same command goes on.")
    warn(control.progress().summary())
    cost = running.spent_on(study, run, [judge])
    if cost.charges:
        warn(cost.sentence)
    result = trial_result(study, load_view(study, run).snapshot(), judge)
    from_step = Step.JUDGE if judge.is_trial else Step.PROVE
    if options.json:
        commands = next_commands(options.study, run, judge, from_step)
        print_json(
            {
                **result.report(),
                "on_trial": judge.is_trial,
                "cost": {
                    **cost.report(),
                    "max_usd": options.max_cost,
                    "paused": bool(ending.pause),
                },
                "next": {step.name.lower(): command for step, command in commands.items()},
            }
        )
    else:
        for sentence in result.sentences():
            say(sentence)
    if result.waiting and judge.is_callable:
        missing = f"{counted(result.waiting, 'verdict')} missing."
        advice = "The same command goes on."
        warn(" ".join(filter(None, (missing, ending.trouble, ending.pause, advice))))
        return 1
    if not options.json:
        for line in ("", *next_steps(options.study, run, judge, from_step)):
            say(line)
    return 0
