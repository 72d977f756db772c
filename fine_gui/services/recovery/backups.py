"""Backs a study up when its labels have changed, and finds the backups that belong to it."""

import contextlib
import mmap
import uuid
from collections.abc import Sequence, Set
from datetime import UTC, datetime
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import timestamp
from fine_gui.formats.files import make_folder, replacing
from fine_gui.services.studies import Study, opened_unchanged
from fine_gui.storage.backups import (
    Backup,
    all_backups,
    backup_folder,
    fullness,
    new_name,
    record_of,
    remove_backups,
    series_ends,
    surplus,
)
from fine_gui.storage.contents import count_events, count_labels, event_ids, page_ids, run_times
from fine_gui.storage.damage import StudyDamaged, require_whole
from fine_gui.storage.held_file import HeldFile
from fine_gui.storage.runs import count_run_entries
from fine_gui.storage.sqlite import FileStudy

__all__ = [
    "ON_A_SERVER",
    "Backup",
    "all_backups",
    "as_damage",
    "back_up",
    "back_up_displaced",
    "back_up_file",
    "backup_folder",
    "backups_of",
    "local_time",
    "made_from",
    "named",
]

ON_A_SERVER = (
    "This study is in a PostgreSQL database, so the server's own backups apply, such as those "
    "of pg_dump. fine-gui backs up, restores and rescues only .fine files. Saving a copy "
    "(fine-gui copy) writes the whole study to one."
)


def back_up(study: Study, even_if_unchanged: bool = False) -> Backup | None:
    """Back the study up, and return the backup. Raise StudyDamaged if the study is damaged.

    Return None if a backup already holds the same labels, or the study is not a file.
    """
    if not isinstance(study, FileStudy):
        return None
    return _back_up_as(study.path.resolve(), study, even_if_unchanged)


def back_up_displaced(file: HeldFile, path: Path) -> Backup | None:
    """Back up a file that was deleted or replaced at `path`, and that we still hold open."""
    make_folder(backup_folder())
    scratch = backup_folder() / f".{uuid.uuid4().hex}.part"
    try:
        file.copy_bytes(scratch)
        with _for_reading(scratch) as study:
            return _back_up_as(path.resolve(), study, even_if_unchanged=True)
    except StudyDamaged as damage:
        raise FineError("It is damaged.") from damage
    except OSError as error:
        raise FineError(f"Cannot write in {backup_folder()}: {error.strerror}.") from error
    finally:
        scratch.unlink(missing_ok=True)


def _back_up_as(path: Path, study: FileStudy, even_if_unchanged: bool) -> Backup | None:
    """Back `study` up under the name `path`, and remove the backups that no longer fit."""
    if path.parent == backup_folder().resolve():
        return None  # the user has opened a backup itself
    events = count_events(study)
    if not (events or even_if_unchanged or page_ids(study)):
        return None
    related = _related(all_backups(), path, run_times(study).items())
    earlier = _series_end_to_continue(study, path, related)
    if earlier:
        with contextlib.suppress(OSError):
            earlier.decline_mark.unlink(missing_ok=True)  # the study has those labels again
    has_its_labels = earlier and earlier.events == events and Path(earlier.study) == path
    if earlier and has_its_labels and not even_if_unchanged and _is_up_to_date(earlier, study):
        return None
    made = _write_backup(study, path, earlier)
    fullest = max([*related, made], key=fullness)
    remove_backups(surplus(all_backups(), protected={made.name, fullest.name}))
    return made


def _is_up_to_date(backup: Backup, study: Study) -> bool:
    """Whether the backup has the study's changes to runs, and its labelling pages.

    Without a run's removal, it would let that run's labels count again. Without a page, the labels
    that come back from it could not be applied.
    """
    try:
        with _for_reading(backup.path) as backed_up:
            has_run_changes = count_run_entries(backed_up) == count_run_entries(study)
            return has_run_changes and page_ids(backed_up) == page_ids(study)
    except FineError:  # such as a backup in a format from before there were entries
        return count_run_entries(study) == 0 and not page_ids(study)


def back_up_file(path: Path) -> Backup | None:
    """Back up the study at this path, if there is one. It does not have to be open."""
    if not path.exists():
        return None
    with _for_reading(path) as study:
        study.prepare(create=False)
        return back_up(study)


def _for_reading(path: Path) -> FileStudy:
    return FileStudy(str(path), create=False, read_only=True)


def _series_end_to_continue(study: Study, path: Path, related: Sequence[Backup]) -> Backup | None:
    """Find the last backup of a series whose label events are all still in the study."""
    our_event_ids = event_ids(study)
    for end in series_ends(related):
        is_of_another_copy = Path(end.study) != path and Path(end.study).exists()
        if is_of_another_copy or end.events > len(our_event_ids):
            continue
        # A backup that cannot be read is skipped.
        with contextlib.suppress(FineError), _for_reading(end.path) as backed_up:
            if event_ids(backed_up) <= our_event_ids:
                return end
    return None


def _write_backup(study: FileStudy, path: Path, earlier: Backup | None) -> Backup:
    now = datetime.now(UTC)
    name = new_name(now)
    make_folder(backup_folder())
    with replacing(backup_folder() / f"{name}.fine", may_be_a_study=True) as scratch:
        study.copy_to(scratch, lambda share: None)
        # Check the copy, not the study: it has the same damage, and no label has to wait for it.
        try:
            with _for_reading(scratch) as copy:
                require_whole(copy)
                backup = Backup(
                    name=name,
                    series=earlier.series if earlier else name,
                    made_at=timestamp(now),
                    study=str(path),
                    runs=run_times(copy),
                    labels=count_labels(copy),
                    events=count_events(copy),
                    size=scratch.stat().st_size,
                    number=1 + max((other.number for other in all_backups()), default=0),
                )
        except StudyDamaged as damage:
            raise StudyDamaged(study.path, damage.cause) from damage
    with replacing(backup.path.with_suffix(".json")) as scratch:
        scratch.write_text(record_of(backup), "utf-8")
    return backup


def _related(backups: Sequence[Backup], path: Path, runs: Set[tuple[str, str]]) -> list[Backup]:
    """Keep the backups that were made at this path, or that share one of these runs.

    A run is matched by its id and its time of creation, because two studies that imported the
    same file have the same run id.
    """
    return [
        backup for backup in backups if Path(backup.study) == path or backup.runs.items() & runs
    ]


def backups_of(path: Path) -> list[Backup]:
    """List the study's backups, newest first. Its file may be damaged or missing."""
    backups = all_backups()
    try:
        with opened_unchanged(path) as study:
            runs = set(run_times(study).items())
    except FineError:
        runs = _runs_mentioned(path, backups)
    return _related(backups, path.resolve(), runs)


def made_from(path: Path, backups: Sequence[Backup]) -> list[Backup]:
    """Keep the backups that were made at this very path.

    The others come from another copy, or from this one before a move. We cannot tell which.
    """
    place = path.resolve()
    return [backup for backup in backups if Path(backup.study) == place]


def local_time(backup: Backup) -> str:
    return f"{backup.moment.astimezone():%Y-%m-%d %H:%M:%S}"


def named(backup: Backup, path: Path) -> str:
    """Name the backup for a message, with its origin if that is not the study at this path."""
    name = f"the backup of {local_time(backup)}"
    return name if made_from(path, [backup]) else f"{name} (made from {backup.study})"


def _runs_mentioned(path: Path, backups: Sequence[Backup]) -> set[tuple[str, str]]:
    """Search a damaged file's bytes for the runs that the backups know, as (id, time) pairs.

    Every reply holds its run's id, so even a badly damaged study shows which runs it has. Two
    imports of one file share that id, so the run's time is matched too if it can still be read.
    """
    known_runs = {run for backup in backups for run in backup.runs.items()}
    found_by_id = set()
    found_by_id_and_time = set()
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            for run_id, created_at in known_runs:
                if data.find(run_id.encode()) >= 0:
                    found_by_id.add((run_id, created_at))
                    if data.find(created_at.encode()) >= 0:
                        found_by_id_and_time.add((run_id, created_at))
    except (OSError, ValueError):  # the file is missing or empty
        return set()
    return found_by_id_and_time or found_by_id


def as_damage(error: BaseException, path: Path) -> BaseException:
    """Turn "not a study" into StudyDamaged if backups show that the file once was a study.

    Any other error is returned unchanged.
    """
    if isinstance(error, FineError) and "not a fine-gui study" in str(error) and backups_of(path):
        return StudyDamaged(path, "it was emptied or overwritten")
    return error
