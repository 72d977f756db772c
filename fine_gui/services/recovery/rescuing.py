"""Writes the labels that can still be read in a damaged study to a label file."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.label_carrying import labels_changed, latest_events
from fine_gui.domain.labels import LabelEvent
from fine_gui.domain.runs import unused_name
from fine_gui.domain.text import counted
from fine_gui.formats.exports import write_rows
from fine_gui.scoring.annotation_kinds import (
    annotation_cells,
    annotation_columns,
    unknown_kinds,
    unknown_kinds_sentence,
)
from fine_gui.services.recovery.backups import Backup, backups_of, made_from, named
from fine_gui.services.recovery.damage import MAY_BE_OUTDATED, damage_of, loss_sentence
from fine_gui.services.recovery.fuller_backups import Fuller, fuller_among
from fine_gui.services.recovery.unused_paths import unused_path
from fine_gui.services.studies import opened_unchanged
from fine_gui.services.tasks import Task
from fine_gui.storage.backups import series_ends
from fine_gui.storage.contents import event_ids
from fine_gui.storage.salvage import CUT_NOTE, AnswerRemains, Remains, read_remains

_RescuedRow = dict[str, object]

# The columns of a label export, without those that need the judge's verdicts.
_COLUMNS = (
    "id",
    "annotator",
    "label",
    "note",
    "at",
    "verdict_visible",
    "picked",
    "adjudication",
    *annotation_columns(),
    "run",
    "answer_hash",
    "part_times",
)
_BOOLEAN_COLUMNS = ("verdict_visible", "adjudication")
_UNKNOWN = AnswerRemains(run_id="", position=-1, answer_hash="")
_MOST_ITEMS_NAMED = 20


@dataclass(frozen=True, slots=True)
class Rescued:
    """What a rescue found, and what it could not read."""

    study: Path
    out: Path
    was_damaged: bool
    labels_by_run: dict[str, int]
    notes_and_marks: int  # on items without a label
    unplaced: int  # rows whose item could not be identified
    unplaced_out: Path | None  # the second file, which holds those rows
    cut_notes: int  # notes whose end could not be read
    lost_changes: int  # label events that could not be read
    loss_is_exact: bool  # if False, more may be lost
    maybe_outdated: list[str]  # the ids of items with both a rescued event and a lost one
    fuller: Fuller | None  # a backup with labels that could not be read here
    warnings: list[str]

    @property
    def labels(self) -> int:
        return sum(self.labels_by_run.values())

    @property
    def may_lack_something(self) -> bool:
        is_known_to_lack = self.lost_changes or self.unplaced or self.cut_notes
        return bool(is_known_to_lack) or not self.loss_is_exact

    def sentences(self) -> list[str]:
        lines = []
        if not self.was_damaged:
            lines.append(f"No damage was found in {self.study}.")
        lines.append(f"Rescued {counted(self.labels, 'label')} to {self.out}.")
        if len(self.labels_by_run) > 1:
            runs = ", ".join(f"{count:,} in “{run}”" for run, count in self.labels_by_run.items())
            lines.append(f"By run: {runs}.")
        if self.notes_and_marks:
            rows = counted(self.notes_and_marks, "row")
            lines.append(f"It also has {rows} with only a note or a mark.")
        if self.unplaced:
            lines.append(
                f"For {counted(self.unplaced, 'more label')}, the item could not be read. What is "
                f"known is in {self.unplaced_out}."
            )
        if self.cut_notes:
            lines.append(f"The end of {counted(self.cut_notes, 'note')} could not be read.")
        lines.append(self._loss())
        if not self.loss_is_exact:
            lines.append(MAY_BE_OUTDATED)
        if self.maybe_outdated:
            items = ", ".join(self.maybe_outdated[:_MOST_ITEMS_NAMED])
            if len(self.maybe_outdated) > _MOST_ITEMS_NAMED:
                items += f" and {len(self.maybe_outdated) - _MOST_ITEMS_NAMED:,} more"
            lines.append(f"Check these items, as one of their edits is among the lost: {items}.")
        if self.fuller:
            lines.append(
                f"The rescued file lacks {counted(self.fuller.labels, 'label')} that "
                f"{named(self.fuller.backup, self.study)} has. Restore that backup, which also "
                "brings along the newer labels that can be read."
            )
        return lines + self.warnings

    def _loss(self) -> str:
        if self.lost_changes:
            return loss_sentence(self.lost_changes, self.loss_is_exact)
        if self.loss_is_exact:
            return "Every label in the file could be read."
        return "The damage hides how many labels there were, so some may be missing."


def rescue_labels(path: Path, out: Path, task: Task) -> Rescued:
    """Write each annotator's latest labels to `out`. The study must be closed in this process."""
    if out.exists() and path.exists() and out.samefile(path):
        raise FineError(f"{out} is the study itself. Write to another file.")
    was_damaged = damage_of(path, task) is not None
    remains = read_remains(path, lambda share: task.report("Reading labels", share))
    _fill_in_from_backups(remains, path, task)
    run_names = _run_names(remains)
    placed: list[_RescuedRow] = []
    unplaced: list[_RescuedRow] = []
    maybe_outdated = []
    without_a_label = 0
    for answer, stance in _events_to_rescue(remains):
        item_id = remains.item_id(answer)
        run_name = run_names.get(answer.run_id, answer.run_id)
        row = _row(stance, item_id, run_name, answer.answer_hash)
        if item_id:
            placed.append(row)
            if not stance.value and not stance.is_blank:
                without_a_label += 1
            if stance.answer_id in remains.answers_with_lost_events:
                maybe_outdated.append(item_id)
        elif not stance.is_blank:
            unplaced.append(row)

    warnings = write_rows(out, _COLUMNS, placed, _BOOLEAN_COLUMNS)
    if keys := unknown_kinds(event.annotations for event in remains.events.values()):
        warnings.append(f"{unknown_kinds_sentence(keys)} Rescue those with a newer version.")
    # Rows without an item get their own file, since they would keep the others from being applied.
    unplaced_out = None
    if unplaced:
        unplaced_out = unused_path(out.with_stem(f"{out.stem}-unplaced"))
        write_rows(unplaced_out, _COLUMNS, unplaced, _BOOLEAN_COLUMNS)
    return Rescued(
        study=path,
        out=out,
        was_damaged=was_damaged,
        labels_by_run=dict(Counter(str(row["run"]) for row in placed if row["label"])),
        notes_and_marks=without_a_label,
        unplaced=len(unplaced),
        unplaced_out=unplaced_out,
        cut_notes=sum(1 for row in placed + unplaced if str(row["note"]).endswith(CUT_NOTE)),
        lost_changes=remains.lost_events,
        loss_is_exact=remains.loss_is_exact,
        maybe_outdated=list(dict.fromkeys(maybe_outdated)),
        fuller=_fuller_backup(path, remains) if was_damaged else None,
        warnings=warnings,
    )


def _fuller_backup(path: Path, remains: Remains) -> Fuller | None:
    """Find the backup with the most labels that the rescue could not read."""

    def is_same_study(backup: Backup) -> bool:
        """Another import of the same answers has the same run ids, but shares no label event."""
        with contextlib.suppress(FineError), opened_unchanged(backup.path) as backed_up:
            return not event_ids(backed_up).isdisjoint(remains.events)
        return False

    related = backups_of(path)
    backups = made_from(path, related)
    if not backups:
        backups = [backup for backup in series_ends(related) if is_same_study(backup)]
    readable = remains.events
    found = fuller_among(backups, readable, lambda more: labels_changed(readable.values(), more))
    return found[0] if found else None


def _fill_in_from_backups(remains: Remains, path: Path, task: Task) -> None:
    """Look up lost items in the backups. Even one that predates a label knows the label's item."""

    def is_known(event: LabelEvent) -> bool:
        answer = remains.answers.get(event.answer_id, _UNKNOWN)
        return bool(answer.answer_hash and remains.item_id(answer))

    if all(map(is_known, remains.events.values())):
        return
    newest_of_each_series = {backup.series: backup for backup in reversed(backups_of(path))}
    for backup in newest_of_each_series.values():
        with contextlib.suppress(FineError):
            remains.fill_in_from(
                read_remains(backup.path, lambda share: task.report("Reading a backup", share))
            )


def _run_names(remains: Remains) -> dict[str, str]:
    """Return each run's name by its id. Equal names are numbered, as they are in the study."""
    names: dict[str, str] = {}
    oldest_first = sorted(
        remains.runs, key=lambda run_id: (remains.runs[run_id].created_at, run_id)
    )
    for run_id in oldest_first:
        names[run_id] = unused_name(remains.runs[run_id].name, names.values())
    return names


def _events_to_rescue(remains: Remains) -> Iterator[tuple[AnswerRemains, LabelEvent]]:
    """Yield each annotator's latest event on each answer, ordered by run and position.

    Removals are included, so that applying the file to an older copy removes those labels too.
    """

    def answer_of(answer_id: str) -> AnswerRemains:
        return remains.answers.get(answer_id, _UNKNOWN)

    histories: defaultdict[str, list[LabelEvent]] = defaultdict(list)
    for event in remains.events.values():
        histories[event.answer_id].append(event)
    for answer_id in sorted(histories, key=answer_of):
        for stance in latest_events(histories[answer_id]):
            yield answer_of(answer_id), stance


def _row(stance: LabelEvent, item_id: str, run: str, answer_hash: str) -> _RescuedRow:
    return {
        "id": item_id,
        "annotator": stance.annotator,
        "label": stance.value or "",
        "note": stance.note,
        "at": stance.created_at,
        "verdict_visible": stance.verdict_visible,
        "picked": stance.picked,
        "adjudication": stance.adjudication,
        **annotation_cells(stance.annotations),
        "run": run,
        "answer_hash": answer_hash,
        "part_times": stance.part_times,
    }
