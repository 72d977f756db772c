"""Puts a backup in a study's place, and keeps what was there."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.label_carrying import labels_changed
from fine_gui.domain.text import counted
from fine_gui.formats.files import replacing
from fine_gui.services.recovery.backups import Backup, back_up, local_time, named
from fine_gui.services.recovery.damage import MAY_BE_OUTDATED, damage_of, loss_sentence
from fine_gui.services.recovery.displaced_labels import HeldEvent
from fine_gui.services.recovery.fuller_backups import decline_fuller_backups
from fine_gui.services.recovery.unused_paths import unused_path
from fine_gui.services.studies import Study, open_study, opened_unchanged
from fine_gui.services.tasks import Task
from fine_gui.storage.contents import (
    count_labels,
    event_ids,
    events_beyond,
    labels_changed_in,
    page_ids,
    run_times,
)
from fine_gui.storage.damage import StudyDamaged, require_whole
from fine_gui.storage.salvage import add_events, read_remains
from fine_gui.storage.sqlite import FileStudy

_SIDE_FILES = ("-wal", "-shm", "-journal")


@dataclass(frozen=True, slots=True)
class Restored:
    """What a restore did."""

    path: Path
    backup: Backup
    labels: int
    kept: Path | None  # the new name of the file that was there before
    undo: Backup | None  # a backup of that file, if it was not damaged
    was_damaged: bool
    brought_along: int  # labels that the damaged file had, and the backup lacked
    left_behind: int  # labels that can be read, and are only in the kept file
    runs_left_behind: int
    pages_left_behind: int
    lost: int  # label events that the damaged file once had, and that neither file has now
    loss_is_exact: bool  # if False, more may be lost

    def sentences(self) -> list[str]:
        lines = [
            f"Restored {self.path.name} from {named(self.backup, self.path)}. "
            f"It now holds {counted(self.labels, 'label')}."
        ]
        if self.brought_along:
            lines.append(f"That includes {counted(self.brought_along, 'newer label')}, recovered.")
        if self.lost:
            lines.append(loss_sentence(self.lost, self.loss_is_exact))
        elif not self.loss_is_exact:
            lines.append(
                "Part of the damaged file could not be read, so labels that are newer than the "
                "backup may be missing."
            )
        if self.brought_along and not self.loss_is_exact:
            lines.append(MAY_BE_OUTDATED)
        if self.kept:
            lines.append(f"The file that was there is kept as {self.kept}.")
        if self.runs_left_behind:
            lines.append(f"It has {counted(self.runs_left_behind, 'run')} that the backup lacks.")
        if self.pages_left_behind:
            lines.append(
                f"It wrote {counted(self.pages_left_behind, 'labelling page')} that the backup "
                "does not know. Merge it before you apply the labels that come back."
            )
        labels = counted(self.left_behind, "label")
        if self.left_behind and self.was_damaged:
            lines.append(
                f"The backup lacks the answers for {labels}. Rescue the kept file's labels to "
                "get them."
            )
        elif self.left_behind:
            lines.append(f"It has {labels} that the backup lacks. Merge it to get them back.")
        return lines


class _PreviousFile(NamedTuple):
    """How the file that is being replaced compares with the backup. See `Restored`."""

    run_ids: frozenset[str] = frozenset()
    undo: Backup | None = None
    brought_along: int = 0
    left_behind: int = 0
    pages_left_behind: int = 0
    lost: int = 0
    loss_is_exact: bool = True


def restore_backup(
    path: Path, backup: Backup, task: Task, held: Sequence[HeldEvent] = ()
) -> Restored:
    """Put the backup at `path`. The study there may be damaged or missing, but not open here.

    `held` is the label events that the window had in memory when it found the damage.
    """
    path = path.resolve()
    was_damaged = path.exists() and damage_of(path, task) is not None
    kept = _name_to_keep_under(path) if path.exists() else None
    with replacing(path, may_be_a_study=True) as scratch:
        _copy_backup(backup, scratch, task)
        with open_study(scratch) as restored:
            if was_damaged:
                previous = _bring_labels_along(path, restored, held, task)
            elif kept:
                previous = _compare_and_back_up(path, restored)
            else:
                previous = _PreviousFile()
            runs_left_behind = len(previous.run_ids.difference(run_times(restored)))
            labels = count_labels(restored)
        # Sync before the old file is renamed, so that the path is empty only for an instant.
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        task.check()
        _set_aside(path, kept, scratch)
    if not was_damaged:
        # The user chose an earlier state, so do not offer them the later labels again.
        with contextlib.suppress(FineError), opened_unchanged(path) as study:
            decline_fuller_backups(study)
    return Restored(
        path=path,
        backup=backup,
        labels=labels,
        kept=kept,
        undo=previous.undo,
        was_damaged=was_damaged,
        brought_along=previous.brought_along,
        left_behind=previous.left_behind,
        runs_left_behind=runs_left_behind,
        pages_left_behind=previous.pages_left_behind,
        lost=previous.lost,
        loss_is_exact=previous.loss_is_exact,
    )


def _bring_labels_along(
    damaged: Path, restored: Study, held: Sequence[HeldEvent], task: Task
) -> _PreviousFile:
    """Add to the restored study the labels that the window held or the damaged file still has."""
    remains = read_remains(damaged, lambda share: task.report("Reading labels", share))
    events = {entry.event.id: entry.event for entry in held} | remains.events
    changed_labels = labels_changed_in(restored, events.values())
    added = add_events(restored, events.values())
    left_behind = labels_changed([], added.without_an_answer)
    # Some events that are unreadable in the damaged file came back from the backup or the window.
    never_saved = {entry.event.id for entry in held if not entry.was_saved}
    found_again = len(event_ids(restored) - remains.events.keys() - never_saved)
    return _PreviousFile(
        run_ids=frozenset(remains.runs),
        brought_along=changed_labels - left_behind,
        left_behind=left_behind,
        lost=max(0, remains.lost_events - found_again),
        loss_is_exact=remains.loss_is_exact,
    )


def _compare_and_back_up(path: Path, restored: Study) -> _PreviousFile:
    """Count what only the undamaged study at `path` has, and back it up for an undo."""
    with open_study(path) as study:
        left_behind = labels_changed_in(restored, events_beyond(study, event_ids(restored)))
        run_ids = frozenset(run_times(study))
        pages_left_behind = len(page_ids(study) - page_ids(restored))
        undo = None
        with contextlib.suppress(FineError):  # the file itself is kept in any case
            undo = back_up(study, even_if_unchanged=True)
    return _PreviousFile(
        run_ids=run_ids, undo=undo, left_behind=left_behind, pages_left_behind=pages_left_behind
    )


def _copy_backup(backup: Backup, scratch: Path, task: Task) -> None:
    try:
        with opened_unchanged(backup.path) as source:
            assert isinstance(source, FileStudy)
            require_whole(source, lambda share: task.report("Checking the backup", share))
            source.copy_to(scratch, lambda share: task.report("Copying the backup", share))
    except StudyDamaged as damage:
        raise FineError(
            f"The backup of {local_time(backup)} is damaged too, so nothing was changed. "
            "Choose another one."
        ) from damage


def _name_to_keep_under(path: Path) -> Path:
    return unused_path(path.with_stem(f"{path.stem}-before-restore"))


def _set_aside(path: Path, kept: Path | None, replacement: Path) -> None:
    """Rename the study's file and its side files. Left in place, they would corrupt the backup."""
    if kept:
        shutil.copymode(path, replacement)
        path.rename(kept)
    for ending in _SIDE_FILES:
        side_file = path.with_name(path.name + ending)
        if side_file.exists():
            side_file.replace(f"{kept or _name_to_keep_under(path)}{ending}")
