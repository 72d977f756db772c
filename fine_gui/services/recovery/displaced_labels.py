"""Keeps the labels that the window had when its study's file was replaced or deleted.

The window holds every label event in memory. Those that the new file lacks are *displaced*: they
are written to a CSV file, and the user is offered to add them to the new file.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.label_carrying import labels_changed, latest_events
from fine_gui.domain.label_edits import next_event
from fine_gui.domain.labels import LabelEdit, LabelEvent
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, timestamp_after
from fine_gui.formats.exports import write_rows
from fine_gui.formats.files import make_folder, replacing
from fine_gui.paths import data_folder
from fine_gui.scoring.annotation_kinds import annotation_cells, annotation_columns
from fine_gui.services.recovery.backups import Backup, back_up_displaced, local_time
from fine_gui.services.recovery.fuller_backups import fuller_backups
from fine_gui.services.review.labelling import Change
from fine_gui.services.review.run_view import RunView
from fine_gui.services.studies import Study, opened_unchanged
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.merging import merge
from fine_gui.storage.answers import answers_among
from fine_gui.storage.contents import event_ids, labels_changed_in, run_times
from fine_gui.storage.damage import require_whole
from fine_gui.storage.held_file import HeldFile
from fine_gui.storage.label_ledger import LabelLedger
from fine_gui.storage.salvage import add_events
from fine_gui.storage.sqlite import FileStudy

_COLUMNS = (
    "id",
    "annotator",
    "label",
    "note",
    *annotation_columns(),
    "at",
    "adjudication",
    "run",
    "answer_hash",
    "part_times",
)
_QUIET_SECONDS = 0.3


class HeldEvent(NamedTuple):
    """A label event in the window's memory, with the item and run that it belongs to."""

    event: LabelEvent
    item_id: str
    run_name: str
    answer_hash: str
    was_saved: bool


class Displaced(NamedTuple):
    """The label events that the window holds and the study's new file lacks."""

    events: Sequence[HeldEvent] = ()
    labels: int = 0  # how many labels those events give, change or remove
    addable: Sequence[LabelEvent] = ()  # the events whose answers the new file has
    without_an_answer: int = 0  # how many labels are on answers that the new file lacks
    last_backup: Backup | None = None  # set if that backup has labels that the new file lacks
    kept_in: Path | None = None  # the CSV file that the labels were written to
    keeping_failed: str = ""  # the reason, if that file could not be written

    def sentences(self, has_study: bool) -> list[str]:
        if not self.events:
            return []
        labels = counted(self.labels, "label") if self.labels else "only the history of some labels"
        unsaved_answers = {held.event.answer_id for held in self.events if not held.was_saved}
        if unsaved_answers:
            labels += f" ({len(unsaved_answers):,} not yet saved)"
        summary = f"It lacks {labels} from before." if has_study else f"The window held {labels}."
        if self.without_an_answer:
            summary += f" It does not have the answers for {self.without_an_answer:,} of them."
        if self.last_backup:
            summary += (
                f" Adding them also merges the backup of {local_time(self.last_backup)}, with its "
                "runs and audits."
            )
        if self.kept_in:
            return [summary, f"Those labels are kept in {self.kept_in}."]
        return [summary, f"Those labels could not be kept in a file. {self.keeping_failed}"]


class OldFile(NamedTuple):
    """The backup of the file that was replaced or deleted, or the reason why none was made."""

    backup: Backup | None = None
    keeping_failed: str = ""

    def sentence(self) -> str:
        if self.backup:
            return (
                f"The study as it was is kept whole, as the backup of {local_time(self.backup)}. "
                "File › Restore a backup lists it."
            )
        if self.keeping_failed:
            return f"The study as it was could not be backed up. {self.keeping_failed}"
        return ""


class Holdings(NamedTuple):
    """Everything that the window has in memory about a study's labels."""

    ledger: LabelLedger | None
    runs: Sequence[Run]
    views: Mapping[str, RunView]  # by the run's id
    unsaved: Sequence[tuple[str, Change]]  # (run id, change); each of those runs has a view
    answer_hashes: Mapping[str, str]  # by answer id, for the answers with unsaved changes


def held_events(holdings: Holdings) -> list[HeldEvent]:
    """List the label events of every run, including those that were waiting to be saved."""
    ledger_events = holdings.ledger.events() if holdings.ledger else []
    run_names = {run.id: run.name for run in holdings.runs}
    hashes = {placed.event.answer_id: placed.answer_hash for placed in ledger_events}
    hashes.update(holdings.answer_hashes)
    held = {
        placed.event.id: HeldEvent(
            event=placed.event,
            item_id=placed.item_id,
            run_name=run_names.get(placed.run_id, placed.run_id),
            answer_hash=placed.answer_hash,
            was_saved=True,
        )
        for placed in ledger_events
    }
    # The unsaved edits, by run id and then by position.
    waiting: defaultdict[str, defaultdict[int, list[LabelEdit]]]
    waiting = defaultdict(lambda: defaultdict(list))
    for run_id, (position, edit) in holdings.unsaved:
        waiting[run_id][position].append(edit)
    # A view may have events that the ledger lacks, since the ledger stops reading at damage.
    for run_id, view in holdings.views.items():
        for position in sorted({*view.with_history, *waiting[run_id]}):
            item_id = view.outcomes[position].id
            for event, was_saved in _events_of_item(view, position, waiting[run_id][position]):
                if event.id not in held:
                    held[event.id] = HeldEvent(
                        event=event,
                        item_id=item_id,
                        run_name=view.run.name,
                        answer_hash=hashes.get(event.answer_id, ""),
                        was_saved=was_saved,
                    )
    return list(held.values())


def _events_of_item(
    view: RunView, position: int, edits: list[LabelEdit]
) -> Iterator[tuple[LabelEvent, bool]]:
    """Yield the item's saved events and then its unsaved ones, as (event, was saved) pairs."""
    history = view.own_history(position)
    for event in history:
        yield event, True
    for edit in edits:
        if all(event.id != edit.id for event in history):
            last = max((event.created_at for event in history), default=None)
            history.append(next_event(history, edit, timestamp_after(last)))
            yield history[-1], False


def wait_until_quiet(path: Path, task: Task) -> None:
    """Wait until the file stops growing. One that is still being copied would look damaged."""

    def size() -> int | None:
        try:
            return path.stat().st_size
        except OSError:
            return None

    before = size()
    while True:
        time.sleep(_QUIET_SECONDS)
        task.check()
        now = size()
        if now == before:
            return
        before = now


def carry_over(held: Sequence[HeldEvent], study: Study, old_name: str) -> Displaced:
    """Compare the window's label events with the study that replaced its file.

    If the study lacks only unsaved labels, they are saved in it. If it lacks saved ones too, the
    user may have wanted an earlier state. Then nothing is added, and the result lists them.
    """
    known_ids = event_ids(study)
    missing = [entry for entry in held if entry.event.id not in known_ids]
    missing_events = [entry.event for entry in missing]
    answer_ids = answers_among(study, {event.answer_id for event in missing_events})
    addable = [event for event in missing_events if event.answer_id in answer_ids]
    not_addable = [event for event in missing_events if event.answer_id not in answer_ids]

    can_add = bool(addable) and not study.read_only
    lacks_saved_labels = any(entry.was_saved for entry in missing)
    if can_add and not not_addable and not lacks_saved_labels:
        add_events(study, addable)
        return Displaced()
    fuller = fuller_backups(study, only_the_last=True) if can_add else []
    return keep_in_a_file(missing, old_name)._replace(
        labels=labels_changed_in(study, missing_events),
        addable=addable,
        without_an_answer=labels_changed([], not_addable),
        last_backup=fuller[0].backup if fuller else None,
    )


def keep_in_a_file(held: Sequence[HeldEvent], study_name: str) -> Displaced:
    """Write the labels to a CSV file in the user's data folder."""
    if not held:
        return Displaced()
    name = f"{Path(study_name).stem[:60]}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.csv"
    path = data_folder() / "displaced labels" / name
    displaced = Displaced(held, labels=labels_changed([], (entry.event for entry in held)))
    try:
        make_folder(path.parent)
        write_rows(path, _COLUMNS, list(_rows(held)), ("adjudication",))
    except FineError as error:
        return displaced._replace(keeping_failed=str(error))
    return displaced._replace(kept_in=path)


def _rows(held: Sequence[HeldEvent]) -> Iterator[dict[str, object]]:
    by_answer: defaultdict[str, list[HeldEvent]] = defaultdict(list)
    for entry in held:
        by_answer[entry.event.answer_id].append(entry)
    for history in by_answer.values():
        for stance in latest_events(entry.event for entry in history):
            yield {
                "id": history[0].item_id,
                "annotator": stance.annotator,
                "label": stance.value or "",
                "note": stance.note,
                **annotation_cells(stance.annotations),
                "at": stance.created_at,
                "adjudication": stance.adjudication,
                "run": history[0].run_name,
                "answer_hash": history[0].answer_hash,
                "part_times": stance.part_times,
            }


def keep_old_file(file: HeldFile | None, path: Path) -> OldFile:
    """Back up the study's previous file. `file` is None if it was overwritten, and so is gone."""
    try:
        return OldFile(back_up_displaced(file, path) if file else None)
    except FineError as error:
        return OldFile(keeping_failed=str(error))


def require_same_study(path: Path, runs: Sequence[Run], task: Task) -> None:
    """Raise unless the file is undamaged and has one of these runs. It may be an older copy."""
    wait_until_quiet(path, task)
    with opened_unchanged(path) as found:
        require_whole(found, lambda share: task.report("Checking the study", share))
        our_runs = {(run.id, run.created_at) for run in runs}
        if our_runs and our_runs.isdisjoint(run_times(found).items()):
            raise FineError(f"{path} is another study: it has none of this one's runs.")


def add_displaced(study: Study, displaced: Displaced, task: Task) -> None:
    """Add the displaced labels to the study, and merge its last backup.

    The backup brings back the audits. Without them, the labels would give another best figure.
    """
    add_events(study, displaced.addable)
    if displaced.last_backup:
        with opened_unchanged(displaced.last_backup.path) as backup:
            merge(study, backup, task)
        # The merge may have brought the answers that some of the labels were missing.
        add_events(study, (entry.event for entry in displaced.events))


def save_deleted_study(study: Study, path: Path) -> None:
    """Save a study whose file was deleted under a new name, as it was at that moment."""
    assert isinstance(study, FileStudy)
    if path.exists():
        raise FineError(f"{path} exists, and a study is never replaced. Choose a new name.")
    with replacing(path) as scratch:
        study.file.copy_last_known(scratch)
