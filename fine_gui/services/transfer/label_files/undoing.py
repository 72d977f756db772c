"""Takes back the last file of labels that was applied. What was given since stays."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from fine_gui.domain.corrections import TAGS
from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import Action, LabelEdit, LabelEvent, in_order
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, timestamp
from fine_gui.services.studies import Study, list_runs
from fine_gui.services.transfer.label_files.settling import settle_returned_labels
from fine_gui.services.transfer.label_files.stances import Said, Voice, counted_parts
from fine_gui.storage.label_files import (
    AppliedFile,
    applied_files,
    histories_touched_by,
    page_files_ever_applied,
    withdraw_label_file,
)
from fine_gui.storage.labels import Histories

# Each part then goes back just after the file set it, and yields to a later change in another copy.
_LONG_AGO = timestamp(datetime.min.replace(tzinfo=UTC))


@dataclass
class Undoing:
    """Labels are counted by item and annotator."""

    file: AppliedFile
    edits: list[LabelEdit] = field(default_factory=list)
    undone: int = 0
    kept: int = 0  # changed or given again since
    # Afterwards, labels from pages are brought into line with the returned files that remain.
    may_settle: bool = False
    settled: int = 0  # a preview counts none
    parts: Counter[str] = field(default_factory=Counter)  # what goes back, by `Said.parts`

    def sentence(self, is_done: bool) -> str:
        file = self.file
        when = f"{datetime.fromisoformat(file.applied_at).astimezone():%Y-%m-%d %H:%M}"
        verb = "Took back" if is_done else "This takes back"
        text = (
            f"{verb} {counted_parts(self.parts)} of "
            f"{file.name}, which {file.applied_by} applied on {when}."
        )
        if self.kept:
            text += f" Kept, as given since: {counted(self.kept, 'label')}."
        if self.settled:
            text += f" Changed {counted(self.settled, 'label')} to follow the remaining files."
        elif self.may_settle and not is_done:
            text += " Labels from that page then follow its remaining files, or go if none is left."
        return text


def preview_undo(study: Study, run: Run | None = None) -> Undoing:
    """What taking back the last file would do, or the last file that labelled this run."""
    wanted_ids = {run.id} if run else {each.id for each in list_runs(study)}
    files = [
        file
        for file in applied_files(study)
        if wanted_ids.intersection(file.run_ids) and not file.is_settlement
    ]
    if not files:
        where = f"“{run.name}”" if run else study.location
        raise FineError(f"There is no file of labels to take back in {where}.")
    _require_writable_runs(study, files[-1])
    return _undoing(
        files[-1], histories_touched_by(study, files[-1]), page_files_ever_applied(study)
    )


def _require_writable_runs(study: Study, file: AppliedFile) -> None:
    for run in list_runs(study):
        if run.id in file.run_ids:
            run.require_writable()


def undo_label_file(study: Study, file: AppliedFile, author: str) -> Undoing:
    undoing = Undoing(file)
    page_files = page_files_ever_applied(study)

    def edits_for(histories: Histories) -> list[LabelEdit]:
        nonlocal undoing
        undoing = _undoing(file, histories, page_files)
        return undoing.edits

    withdraw_label_file(study, file, author, edits_for)
    undoing.settled = settle_returned_labels(study, author)
    return undoing


def _undoing(file: AppliedFile, histories: Histories, page_files: Sequence[AppliedFile]) -> Undoing:
    others = [each for each in page_files if each.key != file.key] if file.page_entries else []
    # A file that only repeated labels has no events, yet it may have outranked another.
    undoing = Undoing(file, may_settle=bool(others) and not file.events)
    for history in histories.values():
        by_voice: defaultdict[Voice, list[LabelEvent]] = defaultdict(list)
        for event in in_order(history):
            by_voice[Voice.of(event)].append(event)
        for own in by_voice.values():
            if not any(map(file.added, own)):
                continue
            if any(other.added(own[-1]) for other in others):
                undoing.may_settle = True
            else:
                _undo_stance(undoing, own)
    return undoing


def _undo_stance(undoing: Undoing, own: Sequence[LabelEvent]) -> None:
    """The label, the note and each annotation go back, unless they were set since."""
    added = [index for index, event in enumerate(own) if undoing.file.added(event)]
    before = Said.in_stance(own[added[0] - 1]) if added[0] else Said()
    after = Said.in_stance(own[added[-1]])
    now = Said.in_stance(own[-1])
    later = _not_undone(own[added[-1] :])
    if any(event.created_at < undoing.file.applied_at for event in later):
        # A merge has brought a newer label, which was given before the file was applied.
        undoing.kept += 1
        return
    # The event that a merge adds may only repeat what the file set.
    since = {
        event.action
        for event in later
        if event.action == TAGS or event.set_at(event.action) > own[added[-1]].set_at(event.action)
    }
    keeps_label = now.label is not after.label or Action.LABEL in since
    annotations = now.annotations
    for key in {*before.annotations, *after.annotations} - since:
        if now.annotations.value_of(key) == after.annotations.value_of(key):
            annotations = annotations.with_value(key, before.annotations.value_of(key))
    wanted = Said(
        label=now.label if keeps_label else before.label,
        annotations=annotations,
        note=before.note if now.note == after.note else now.note,
    )
    is_undone = wanted != now
    undoing.parts.update(now.parts_unlike(wanted))
    if not is_undone or (keeps_label and after.label is not before.label):
        undoing.kept += 1
    else:
        undoing.undone += 1

    def add(action: str, **fields: Any) -> None:
        last = own[-1]
        edit = LabelEdit(str(uuid.uuid4()), last.answer_id, last.annotator, action, **fields)
        undoing.edits.append(
            replace(edit, adjudication=last.adjudication, note=wanted.note, given_at=_LONG_AGO)
        )

    if is_undone and wanted.label is before.label:
        add(Action.UNDO, reverts=own[added[0]].id, reverts_all_since=True)
        now = before._replace(note=wanted.note)
    changed_kinds = wanted.annotations.keys_unlike(now.annotations)
    for key in changed_kinds:
        add(key, annotation=wanted.annotations.value_of(key))
    if wanted.note != now.note and not changed_kinds:  # any of those edits also sets the note
        add(Action.NOTE)


def _not_undone(events: Sequence[LabelEvent]) -> list[LabelEvent]:
    """Of the events after the first, those that no undo has taken back."""
    standing = [events[0]]
    undone: list[LabelEvent] = []
    for event in events[1:]:
        if event.action == Action.UNDO:
            # An undo does not store what it took back, but repeats the stance from before that.
            while len(standing) > 1:
                undone.append(standing.pop())
                if Said.in_stance(standing[-1]) == Said.in_stance(event):
                    break
        elif event.action == Action.REDO and undone:
            standing.append(undone.pop())
        else:
            standing.append(event)
    return standing[1:]
