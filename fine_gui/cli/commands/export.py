"""`fine-gui export`: write the items with their corrected labels, and more."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.domain.corrections import tidy_tags
from fine_gui.domain.errors import FineError
from fine_gui.domain.items import ItemSet
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt
from fine_gui.scoring.readings import Reading
from fine_gui.services.review.run_view import RunView, load_view, positions_mentioning
from fine_gui.services.review.selection import Selection, Show, items_with_words, select
from fine_gui.services.review.source_columns import positions_where
from fine_gui.services.review.stars import starred
from fine_gui.services.studies import Study, find_run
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
    parser.add_argument("--only", choices=_SUBSETS, metavar="SUBSET", help=", ".join(_SUBSETS))
    parser.add_argument("--category", help="only this category")
    parser.add_argument("--tag", help="only items with this tag")
    parser.add_argument(
        "--where",
        type=_column_and_value,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="only items with this value in a column of the imported file; may be repeated",
    )
    parser.add_argument(
        "--search", default="", metavar="WORDS", help="only items that hold these words"
    )
    flags.add_lens_flags(parser)


def _column_and_value(written: str) -> tuple[str, str]:
    column, equals, value = written.partition("=")
    if not (column and equals):
        raise ArgumentTypeError(f"write “{written}” as COLUMN=VALUE")
    return column, value


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        request = ExportRequest(
            path=options.out,
            what=What(options.what) if options.what else None,
            judge=options.judge,
            reading=Reading(options.reading),
            positions=_chosen_positions(study, run, options),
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


def _chosen_positions(study: Study, run: Run, options: Namespace) -> Sequence[int] | None:
    """None for every item."""
    show = Show.ALL
    if options.only not in (None, "corrections"):
        show = Show(options.only)
    tag = None if options.tag is None else " ".join(options.tag.split())
    selection = Selection(show, options.category, words=options.search, tag=tag)
    if options.where:
        matching = ItemSet("Matching items", positions_where(study, run, options.where))
        selection = replace(selection, only=matching)
    if selection == Selection():
        return None
    view = load_view(study, run, options.judge, Reading(options.reading))
    if options.category not in (None, *view.tally.by_category()):
        raise FineError(f"The run “{run.name}” has no category “{options.category}”.")
    if tag is not None:
        _require_tag(view, tag)
    hits: set[int] = set()
    if words := options.search:
        hits = items_with_words(view, words, positions_mentioning(study, run, words))
    ordering = None
    if selection.is_ranked:
        from fine_gui.services.mistakes.finder import load_finder

        snapshot = view.snapshot()
        ordering = load_finder(study, snapshot, Task()).order(snapshot)
        if ordering.notice:
            warn(ordering.notice)
    return select(view, selection, hits, starred(study, run), ordering=ordering)


def _require_tag(view: RunView, tag: str) -> None:
    in_use = tidy_tags(each for outcome in view.groups.samples for each in outcome.tags)
    if tag.casefold() not in map(str.casefold, in_use):
        known = f"Its tags: {excerpt('; '.join(in_use), 600)}." if in_use else "It has no tags."
        raise FineError(f"The run “{view.run.name}” has no tag “{tag}”. {known}")


COMMAND = Command(
    key="export",
    summary="write the items with their corrected labels, and more",
    add_flags=add_flags,
    handle=handle,
    order=120,
)
