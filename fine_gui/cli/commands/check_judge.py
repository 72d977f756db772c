"""`fine-gui check-judge`: test a judge on a dataset's options."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.calling import install_local_support, limits
from fine_gui.cli.command import Command
from fine_gui.cli.inputs import load_sources
from fine_gui.cli.judge_flags import add_judge_flags_with_default, judge_plan_or_default
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.progress import passing_task
from fine_gui.scoring.readings import Reading
from fine_gui.services.judges import judging
from fine_gui.services.judges.training_overlap import options_trained_on, training_warning


def add_flags(parser: ArgumentParser) -> None:
    add_judge_flags_with_default(parser)
    flags.add_dataset_flags(parser)
    flags.add_reading_flag(parser)


def handle(options: Namespace) -> int:
    plan = judge_plan_or_default(options)
    dataset, prompts = load_sources(options)
    install_local_support([plan.endpoint])
    items = dataset.items[: options.limit]
    reading = Reading(options.reading)
    with passing_task() as task:
        check = judging.check_judge(items, plan, prompts, reading, limits(options), task)
    caveat = f"{training_warning(check)} {judging.PROXY_WARNING}".strip()
    if options.json:
        print_json({**check.report(), "caveat": caveat, "trained_on": options_trained_on(check)})
        if check.trouble:
            warn(check.trouble)
    else:
        say(check.summary())
        say(caveat)
    return 1 if check.failed else 0


COMMAND = Command(
    key="check-judge",
    summary="test a judge on a dataset's options",
    add_flags=add_flags,
    handle=handle,
    order=150,
)
