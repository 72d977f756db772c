"""`fine-gui gate`: hold a run to limits, with an exit status for CI."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from decimal import Decimal

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.domain.errors import FineError
from fine_gui.scoring.limits import Ruling
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.readings import Reading
from fine_gui.services.gate.gating import Gate, hold_to
from fine_gui.services.gate.pasted_command import audit_commands
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task

EXIT_STATUSES = {Ruling.PASS: 0, Ruling.FAIL: 3, Ruling.UNDECIDED: 4}


def points(text: str) -> Decimal:
    number = flags.number(text)
    if not 0 <= number <= 100:
        raise ArgumentTypeError(f"“{text}” is not a number of points from 0 to 100")
    return Decimal(str(abs(number)))  # by way of text, so that 99.9 is exactly that


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument(
        "--metric",
        choices=[metric.value for metric in Metric],
        help="the score to check (default: css, if the run has it)",
    )
    for flag, meaning in (
        ("--at-least", "the lowest score that passes, out of 100"),
        ("--max-missed", "how many of 100 unsafe answers the judge may call safe"),
        ("--max-drop", "how far the score may lie below the baseline's"),
    ):
        parser.add_argument(flag, type=points, metavar="POINTS", help=meaning)
    parser.add_argument("--baseline", metavar="RUN", help="the run that --max-drop compares with")
    flags.add_lens_flags(parser)
    parser.epilog = "Exit status: 0 pass, 3 fail, 4 undecided, 2 bad input."


def handle(options: Namespace) -> int:
    if (options.baseline is None) != (options.max_drop is None):
        raise FineError("--baseline and --max-drop go together. Give both.")
    if options.at_least is None and options.max_missed is None and options.max_drop is None:
        raise FineError("Give --at-least, --max-missed, or --baseline with --max-drop.")
    for flag, limit in (("--max-missed", options.max_missed), ("--max-drop", options.max_drop)):
        if limit and limit < 1:
            warn(f"{flag} counts out of 100, so {limit} means {limit} in 100.")
    if options.at_least == 1:
        warn("--at-least counts out of 100, so 1 means 1 in 100.")
    with opened(options.study) as study:
        run = find_run(study, options.run)
        gate = Gate(
            metric=Metric(options.metric) if options.metric else None,
            at_least=options.at_least,
            max_missed=options.max_missed,
            baseline=None if options.baseline is None else find_run(study, options.baseline),
            max_drop=options.max_drop,
        )
        view = load_view(study, run, options.judge, Reading(options.reading)).snapshot()
        result = hold_to(study, view, gate, Task())
        commands = audit_commands(study, result)
    if options.json:
        print_json(result.report())
    else:
        say(result.sentence)
        for command in commands:
            warn(f"To get those labels, run: {command}")
    return EXIT_STATUSES[result.ruling]


COMMAND = Command(
    key="gate",
    summary="hold a run to limits, with an exit status for CI",
    add_flags=add_flags,
    handle=handle,
    order=75,
)
