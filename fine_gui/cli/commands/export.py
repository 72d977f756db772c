"""`fine-gui export`: write the items with their corrected labels, and more."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.item_flags import add_item_flags, chosen_positions
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.scoring.readings import Reading
from fine_gui.services.review.selection import Show
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.exporting import (
    Columns,
    ExportRequest,
    What,
    export_extensions,
    export_run,
)
from fine_gui.services.transfer.label_studio import configuration_path

_SUBSETS = ("corrections", *(show.value for show in Show if show is not Show.ALL))


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument("out", type=flags.path, metavar="OUT", help=", ".join(export_extensions()))
    parser.add_argument(
        "--what",
        choices=[what.value for what in What],
        help="default: items; but original for .eval, and for .json if the run came from Inspect's "
        "or OpenCompass's JSON; and else fine for .json, if the run has choices. label-studio "
        "writes blind tasks to OUT.json, and their labelling configuration to OUT.xml",
    )
    parser.add_argument(
        "--with-verdicts",
        action="store_true",
        help="for label-studio: add the judge's verdicts as predictions, which annotators see",
    )
    parser.add_argument(
        "--audit-next",
        type=flags.count(10**9),
        metavar="N",
        help="for label-studio: only the next N items that the run's audit needs",
    )
    parser.add_argument(
        "--columns",
        choices=[columns.value for columns in Columns],
        default=Columns.ALL.value,
        help="essential is a short table of items, for a colleague to read (default: all)",
    )
    add_item_flags(parser, _SUBSETS)


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        request = ExportRequest(
            path=options.out,
            what=What(options.what) if options.what else None,
            judge=options.judge,
            reading=Reading(options.reading),
            positions=chosen_positions(study, run, options),
            only_corrections=options.only == "corrections",
            columns=Columns(options.columns),
            with_verdicts=options.with_verdicts,
            audit_next=options.audit_next,
        )
        exported = export_run(study, run, request, Task())
    for warning in exported.warnings:
        warn(warning)
    if options.json:
        paths = {"path": str(options.out)}
        if exported.what is What.LABEL_STUDIO:
            paths["configuration"] = str(configuration_path(options.out))
        print_json({"run": run.name, **paths, **exported._asdict()})
    else:
        say(exported.sentence(options.out))
    return 0


COMMAND = Command(
    key="export",
    summary="write the items with their corrected labels, and more",
    add_flags=add_flags,
    handle=handle,
    order=120,
)
