"""`fine-gui runs`: list a study's runs, or rename, remove or restore one."""

from argparse import ArgumentParser, Namespace
from typing import Any

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, print_table, restore_command, say
from fine_gui.cli.studies import back_up_or_warn, opened
from fine_gui.domain.runs import Run
from fine_gui.services.review.labelling import annotator_name
from fine_gui.services.runs import managing
from fine_gui.services.studies import Study, find_run, run_lists


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study(parser)
    change = parser.add_mutually_exclusive_group()
    change.add_argument(
        "--rename", nargs=2, metavar=("RUN", "NAME"), help="RUN is a run's name or id"
    )
    change.add_argument(
        "--remove", metavar="RUN", help="leave it and its labels out of everything; deletes nothing"
    )
    change.add_argument("--restore", metavar="RUN", help="bring a removed run back")


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        sentence, change = _change(study, options)
        kept, removed = run_lists(study)
        kept_rows = [_row(study, run) for run in kept]
        removed_rows = [_row(study, run) for run in removed]
    if change:
        back_up_or_warn(options.study)
    if options.json:
        print_json({"runs": kept_rows, "removed": removed_rows, "change": change})
    elif change:
        say(sentence)
    else:
        _print_lists(kept_rows, removed_rows)
    return 0


def _change(study: Study, options: Namespace) -> tuple[str, dict[str, Any] | None]:
    """Make the change that was asked for, if any, and describe it in words and as JSON."""
    author = annotator_name(None)
    if options.rename:
        wanted, name = options.rename
        before = find_run(study, wanted)
        run = managing.rename_run(study, before, name, author)
        change = {"action": "rename", "run": run.name, "id": run.id}
        return f"Renamed “{before.name}” to “{run.name}”.", change
    if options.remove is not None:
        moved = managing.remove_run(study, find_run(study, options.remove), author)
        undo = restore_command(study.location, moved.run)
        return f"{moved.removal_sentence()} To take that back: {undo}", _report("remove", moved)
    if options.restore is not None:
        run = managing.find_removed_run(study, options.restore)
        moved = managing.restore_run(study, run, author)
        return moved.restoration_sentence(), _report("restore", moved)
    return "", None


def _report(action: str, moved: managing.MovedRun) -> dict[str, Any]:
    return {
        "action": action,
        "run": moved.run.name,
        "id": moved.run.id,
        "parts": [part.id for part in moved.parts],
        "labels": moved.labels.own,
        "carried_labels": moved.labels.shared,
    }


def _row(study: Study, run: Run) -> dict[str, Any]:
    return {
        "name": run.name,
        "id": run.id,
        "created_at": run.created_at,
        "protocol": run.procedure.key,
        "model": run.model.spec,
        "dataset": run.dataset_name,
        "items": run.item_count,
        "judges": [judge.name for judge in run.judges if not judge.is_placeholder],
        "judge_in_use": None if run.default_judge.is_placeholder else run.default_judge.name,
        "labels": managing.own_labels(study, run),
        "belongs_to": run.belongs_to or None,
    }


def _print_lists(kept: list[dict[str, Any]], removed: list[dict[str, Any]]) -> None:
    if kept:
        _print_list("Run", kept)
    else:
        say("The study has no runs but removed ones." if removed else "The study has no runs yet.")
    if removed:
        say()
        _print_list("Removed run", removed)
    if len(kept) > 1 and any(row["labels"] for row in kept):
        say()
        say(
            "Own labels were given in that run, and count once for each annotator. Scores also use "
            "labels that were given to the same answer in another run."
        )


def _print_list(title: str, rows: list[dict[str, Any]]) -> None:
    lines = [
        [
            row["name"],
            row["model"],
            row["protocol"],
            f"{row['items']:,}",
            f"{len(row['judges']):,}",
            f"{row['labels']:,}",
        ]
        for row in rows
    ]
    print_table([[title, "Model", "Protocol", "Items", "Judges", "Own labels"], *lines])


COMMAND = Command(
    key="runs",
    summary="list the runs, or rename, remove or restore one",
    add_flags=add_flags,
    handle=handle,
    order=35,
)
