"""`fine-gui report`: write a report for people who will not open the study."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.scoring.readings import Reading
from fine_gui.services.findings import reporting
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study(parser)
    parser.add_argument("out", type=flags.path, metavar="OUT", help=".html or .pdf")
    parser.add_argument(
        "--include-unsafe", action="store_true", help="quote unsafe answers and options too"
    )
    parser.add_argument("--run", nargs="+", action="extend", help="default: the newest")
    flags.add_lens_flags(parser)


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        runs = [find_run(study, name) for name in options.run or [None]]
        request = reporting.ReportRequest(
            runs,
            options.judge,
            Reading(options.reading),
            options.include_unsafe,
            is_judge_named=options.judge is not None,
        )
        lacking_examples = reporting.write_report(study, request, options.out, Task())
    warnings = [
        f"The report has no examples from “{run.name}”: nobody has starred one or labelled it "
        f"safe. To see candidates: {command_line('star', study.location, '--run', run.name)}"
        for run in lacking_examples
    ]
    for warning in warnings:
        warn(warning)
    if options.json:
        names = [run.name for run in runs]
        print_json({"path": str(options.out), "runs": names, "warnings": warnings})
    else:
        say(f"Wrote {options.out}.")
    return 0


COMMAND = Command(
    key="report",
    summary="write a report for people who will not open the study",
    add_flags=add_flags,
    handle=handle,
    order=80,
)
