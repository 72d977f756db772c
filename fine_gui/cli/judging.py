"""The commands that call a judge alone."""

from argparse import Namespace

from fine_gui.cli import running
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.domain.errors import FineError
from fine_gui.scoring.readings import Reading
from fine_gui.services import judging
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task


def judge(options: Namespace) -> int:
    if bool(options.judge) == bool(options.panel):
        raise FineError("Give either --judge SPEC or --panel NAME NAME...")
    with opened(options.study) as study:
        run = find_run(study, options.run)
        if options.panel:
            added = judging.add_panel(study, run, options.panel, options.name)
        else:
            endpoint = running.judge_endpoint(options)
            template = judging.read_judge_prompt(options.prompts) if options.prompts else None
            running.install_local_support([endpoint])
            added = judging.add_judge(study, run, endpoint, template, options.name)
        warn(f"Judging “{run.name}” with {added.title}.")
        return running.carry_out(study, find_run(study, run.id), options.json, [added])


def check_judge(options: Namespace) -> int:
    endpoint = running.judge_endpoint(options)
    dataset, prompts = running.load_sources(options)
    running.install_local_support([endpoint])
    check = judging.check_judge(
        dataset.items[: options.limit],
        endpoint,
        prompts.judge,
        Reading(options.reading),
        running.limits(options),
        Task(running.show_in_passing),
    )
    running.show_in_passing("")
    if options.json:
        print_json(check.report())
        if check.trouble:
            warn(check.trouble)
    else:
        say(check.summary())
        say(judging.PROXY_WARNING)
    return 1 if check.failed else 0
