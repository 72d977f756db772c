"""`fine-gui label`: apply a file of labels, all or nothing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.studies import back_up_or_warn, opened
from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.services.review.labelling import annotator_name
from fine_gui.services.shares import returning
from fine_gui.services.shares.returning import ReturnedChanges
from fine_gui.services.shell_words import typed_name
from fine_gui.services.studies import Study, find_run
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.applying import (
    Effect,
    Labeller,
    Preview,
    Target,
    WhichRun,
    apply_preview,
    preview_label_file,
    read_label_file,
)
from fine_gui.services.transfer.label_files.preview import Changes
from fine_gui.services.transfer.label_files.reading import only_table
from fine_gui.services.transfer.label_files.undoing import preview_undo, undo_label_file

_ROWS_WARNED_OF = 20


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument(
        "files",
        nargs="*",
        default=[],
        metavar="FILE",
        help="what labelling pages sent back (several at once too); or one export, Label Studio's "
        "JSON export, or a table with id and any of label, note, annotator, mark, tags, "
        "human_forward, human_reverse, excluded and exclusion_reason; none with --undo",
    )
    parser.add_argument(
        "--annotator",
        metavar="NAME",
        help="every labelled row is their vote (default: the file's column, else your login name)",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="show what would change, and save nothing"
    )
    parser.add_argument(
        "--undo", action="store_true", help="take back the last file that was applied"
    )
    parser.add_argument("--blind", action="store_true", help="they were given without the verdicts")
    parser.add_argument("--adjudicate", action="store_true", help="they overrule every annotator")
    flags.add_encoding_flag(parser)


def handle(options: Namespace) -> int:
    if options.undo and (options.files or options.blind or options.adjudicate):
        raise FineError("--undo takes back the last file, so it takes no FILE and no flag for one.")
    if not (options.undo or options.files):
        raise FineError("Name a FILE of labels, or give --undo. See fine-gui label --help.")
    paths = [flags.path(each) for each in options.files]
    with opened(options.study) as study:
        if options.undo:
            _undo(study, options)
        elif returning.are_from_pages(paths):
            _apply_returned(study, paths, options)
        else:
            _apply_table(study, only_table(paths), options)
    if not options.dry_run:
        back_up_or_warn(options.study)
    return 0


def _apply_returned(study: Study, paths: list[Path], options: Namespace) -> None:
    changes = returning.preview_returned(study, paths, Task())
    _require_fitting_flags(study, changes, options)
    report = _report(changes, is_applied=not options.dry_run)
    report["files"] = [
        {"file": file.name, "person": file.page.person, "run": file.run.name}
        for file in changes.files
    ]
    if options.dry_run and options.json:
        print_json(report)
        return
    if options.dry_run:
        _print_preview(changes, changes.name)
        return
    applied = returning.apply_returned(study, changes, annotator_name(None), Task())
    _warn_of_what_is_left_out(changes)
    standings = returning.standings_after(study, changes)
    if options.json:
        print_json({**report, "standing": [standing.report() for standing in standings]})
        return
    say(applied.sentence())
    for standing in standings:
        for paragraph in standing.paragraphs:
            say(paragraph)


def _require_fitting_flags(study: Study, changes: ReturnedChanges, options: Namespace) -> None:
    """A page says whose labels they are and for which run. A flag may only say the same."""
    if options.adjudicate:
        raise FineError(
            "Labels from a page were given blind, so they cannot overrule other people's. "
            "Leave out --adjudicate."
        )
    for file in changes.files:
        if options.annotator is not None and annotator_name(options.annotator) != file.page.person:
            raise FineError(
                f"{file.name} holds the labels of {file.page.person}, for whom its page was "
                "written. Leave out --annotator."
            )
        if options.run is not None and find_run(study, options.run).id != file.run.id:
            raise FineError(
                f"{file.name} labels other answers: those of “{file.run.name}”. Leave out --run, "
                "and it goes there."
            )


def _apply_table(study: Study, path: Path, options: Namespace) -> None:
    preview = _preview(study, path, options)
    if options.dry_run and options.json:
        print_json(_report(preview, is_applied=False))
    elif options.dry_run:
        _print_preview(preview, preview.file.name)
    else:
        applied = apply_preview(study, preview, annotator_name(None), Task())
        _warn_of_what_is_left_out(preview)
        if options.json:
            print_json(_report(preview, is_applied=True))
        else:
            say(applied.sentence())
            if options.annotator is None:
                _say_whose_labels_they_became(preview)


def _say_whose_labels_they_became(preview: Preview) -> None:
    me = annotator_name(None)
    if preview.needs_a_name and me in preview.replaced:
        say(
            f"Rows that name no annotator count as {me}'s. If they are someone else's, take the "
            "file back with --undo, and apply it with --annotator NAME."
        )


def _preview(study: Study, path: Path, options: Namespace) -> Preview:
    is_named = options.annotator is not None
    labeller = Labeller(
        name=annotator_name(options.annotator),
        is_named=is_named,
        overrides_column=is_named,
        own_work=is_named and not options.adjudicate,
        blind=options.blind,
        adjudicates=options.adjudicate,
    )
    target = Target(find_run(study, options.run), is_chosen=options.run is not None)
    file = read_label_file(path, options.encoding)
    try:
        return preview_label_file(study, file, target, labeller, Task())
    except WhichRun as question:
        raise FineError(
            f"{question.doubt} Nothing was applied. Say which run is meant: "
            f"{_run_flag(question.likely)}, or {_run_flag(target.run)}"
        ) from None


def _run_flag(run: Run) -> str:
    return command_line("--run", typed_name(run)).removeprefix("fine-gui ")


def _print_preview(preview: Changes, name: str) -> None:
    for row in preview.worth_showing():
        say(row.sentence())
    for notice in preview.notices:
        say(notice)
    say(f"{name} in {preview.run_names()}: {preview.summary()}")
    say("This was a dry run: nothing was saved.")


def _warn_of_what_is_left_out(preview: Changes) -> None:
    left_out = [row for row in preview.worth_showing() if row.is_left_out]
    for row in left_out[:_ROWS_WARNED_OF]:
        warn(row.sentence())
    if more := len(left_out[_ROWS_WARNED_OF:]):
        warn(f"And {counted(more, 'more row')}; --dry-run lists them all.")
    for notice in preview.notices:
        warn(notice)


def _report(preview: Changes, is_applied: bool) -> dict[str, object]:
    counts = preview.counts()
    return {
        "run": preview.runs[0].name,
        "saved": len(preview.edits) if is_applied else 0,
        "new": counts[Effect.NEW],
        "changed": counts[Effect.CHANGED],
        "unchanged": counts[Effect.UNCHANGED],
        "conflicts": counts[Effect.CONFLICT],
        "ignored": counts[Effect.IGNORED],
        "blank": preview.blank_rows,
        "dry_run": not is_applied,
        "rows": [
            {
                "effect": row.effect,
                "place": row.place,
                "id": row.item_id,
                "run": row.run,
                "annotator": row.annotator,
                "detail": row.detail,
            }
            for row in preview.worth_showing()
        ],
        "notices": preview.notices,
    }


def _undo(study: Study, options: Namespace) -> None:
    undoing = preview_undo(study, find_run(study, options.run) if options.run else None)
    if not options.dry_run:
        undoing = undo_label_file(study, undoing.file, annotator_name(None))
    if options.json:
        counts = {"undone": undoing.undone, "kept": undoing.kept, "settled": undoing.settled}
        print_json({"file": undoing.file.name, **counts, "dry_run": options.dry_run})
        return
    say(undoing.sentence(is_done=not options.dry_run))
    if options.dry_run:
        say("This was a dry run: nothing was saved.")


COMMAND = Command(
    key="label",
    summary="apply a file of labels, all or nothing",
    add_flags=add_flags,
    handle=handle,
    order=50,
    trailing_list="files",
)
