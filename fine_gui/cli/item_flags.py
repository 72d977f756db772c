"""The flags that choose some of a run's items, as Review's filters do."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace

from fine_gui.cli import flags
from fine_gui.cli.output import warn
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
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task


def add_item_flags(parser: ArgumentParser, subsets: Sequence[str]) -> None:
    parser.add_argument("--only", choices=subsets, metavar="SUBSET", help=", ".join(subsets))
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


def chosen_positions(study: Study, run: Run, options: Namespace) -> Sequence[int] | None:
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
    view = load_view(study, run, options.judge, Reading(options.reading or Reading.CAREFUL))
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
