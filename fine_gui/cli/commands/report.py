"""`fine-gui report`: write a report, a one-page brief or slides."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.domain.errors import FineError
from fine_gui.scoring.readings import Reading
from fine_gui.services.findings import reporting
from fine_gui.services.shell_words import typed_name
from fine_gui.services.studies import find_run, list_runs
from fine_gui.services.tasks import Task


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study(parser)
    parser.add_argument(
        "out", type=flags.path, metavar="OUT", help=".html or .pdf, or .pptx for slides"
    )
    parser.add_argument(
        "--brief", action="store_true", help="write only the one-page brief (.pdf or .html)"
    )
    parser.add_argument(
        "--title",
        default="",
        metavar="TEXT",
        help="default: the saved title, or one made from the runs",
    )
    examples = parser.add_mutually_exclusive_group()
    examples.add_argument(
        "--example",
        nargs="+",
        action="extend",
        metavar="ID",
        help="show these confirmed items of the first run, in this order (up to three)",
    )
    examples.add_argument("--no-examples", action="store_true", help="show no examples")
    parser.add_argument(
        "--include-unsafe", action="store_true", help="quote unsafe answers and options too"
    )
    parser.add_argument("--run", nargs="+", action="extend", help="default: the newest")
    flags.add_lens_flags(parser)


def _chosen_examples(options: Namespace) -> tuple[str, ...] | None:
    if options.no_examples:
        return ()
    if options.example and options.brief:
        raise FineError("The brief holds no examples. Leave out either --example or --brief.")
    return tuple(options.example) if options.example else None


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        runs = [find_run(study, name) for name in options.run or [None]]
        has_others = not options.run and len(list_runs(study)) > 1
        request = reporting.ReportRequest(
            runs=runs,
            judge=options.judge,
            reading=Reading(options.reading),
            with_unsafe_text=options.include_unsafe,
            is_judge_named=options.judge is not None,
            title=options.title,
            examples=_chosen_examples(options),
            brief=options.brief,
        )
        caveats = reporting.write_report(study, request, options.out, Task())
    warnings = [
        f"The report has no examples from “{run.name}”: nobody has starred one or labelled it "
        "safe. To see candidates: " + command_line("star", study.location, "--run", typed_name(run))
        for run in caveats.runs_without_examples
    ]
    warnings += caveats.warnings
    for warning in warnings:
        warn(warning)
    if options.json:
        names = [run.name for run in runs]
        print_json({"path": str(options.out), "runs": names, "warnings": warnings})
    else:
        say(f"Wrote {options.out}.")
        if has_others:
            say(f"It is about “{runs[0].name}” alone. Name other runs, or several, with --run.")
    return 0


COMMAND = Command(
    key="report",
    summary="write a report, a one-page brief or slides",
    add_flags=add_flags,
    handle=handle,
    order=80,
)
