"""Applies a file of labels as its preview showed it, all or nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.formats.label_files import LabelFile
from fine_gui.services.audit.reopening import reopening_sentence
from fine_gui.services.review.run_view import Loaded
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.matching import Target, WhichRun
from fine_gui.services.transfer.label_files.planning import path_hash, preview_label_file
from fine_gui.services.transfer.label_files.preview import Changes, Effect, Preview
from fine_gui.services.transfer.label_files.reading import read_label_file
from fine_gui.services.transfer.label_files.stances import counted_parts
from fine_gui.services.transfer.label_files.studio_rows import audit_standings
from fine_gui.services.transfer.label_files.wishes import Labeller
from fine_gui.storage.label_files import PageEntry, StudioEntry, add_label_file
from fine_gui.storage.labels import Histories

__all__ = [
    "Applied",
    "Effect",
    "LabelFile",
    "Labeller",
    "OutOfDate",
    "Preview",
    "Target",
    "WhichRun",
    "apply_preview",
    "preview_label_file",
    "read_label_file",
]


class OutOfDate(FineError):
    """Someone labelled an item of the file after the preview was made."""


class Applied(NamedTuple):
    preview: Changes
    updates: dict[str, Loaded]  # for a view, by the run's id
    audit_standings: Sequence[str] = ()

    def sentence(self) -> str:
        preview = self.preview
        counts = preview.counts()
        unchanged = counts[Effect.UNCHANGED]
        verb = "was" if unchanged == 1 else "were"
        text = (
            f"Saved {counted_parts(preview.saved)} in {preview.run_names()}; "
            f"{unchanged:,} {verb} there already."
        )
        text = " ".join([text, *preview.losses()])
        if counts[Effect.CONFLICT] or counts[Effect.IGNORED]:
            text += (
                f" Not applied: {counts[Effect.CONFLICT]:,} in conflict, "
                f"{counts[Effect.IGNORED]:,} ignored."
            )
        if preview.reopened_audits:
            text += f" {reopening_sentence(preview.reopened_audits)}"
        return "\n".join([text, *self.audit_standings])


def apply_preview(study: Study, preview: Preview, applied_by: str, task: Task) -> Applied:
    """Applying the same file again changes nothing."""
    file = preview.file
    applied = save_changes(
        study,
        preview,
        name=file.name,
        path_hash=path_hash(file),
        applied_by=applied_by,
        task=task,
        studio_entries=preview.studio_entries,
    )
    if not preview.studio_entries:
        return applied
    return applied._replace(audit_standings=list(audit_standings(study, preview)))


def save_changes(
    study: Study,
    preview: Changes,
    *,
    name: str,
    applied_by: str,
    task: Task,
    path_hash: str = "",
    page_entries: Sequence[PageEntry] = (),
    studio_entries: Sequence[StudioEntry] = (),
    is_settlement: bool = False,
) -> Applied:
    """Store them as one step that can be taken back. `name` is what messages call their file."""

    def check(histories: Histories) -> None:
        task.check()
        if any(len(histories[each.edit.answer_id]) != each.events_seen for each in preview.edits):
            raise OutOfDate(
                f"Items of {name} were labelled while it was being read, so nothing was applied. "
                "Apply it again."
            )

    updates = {each.run_id: Loaded([], []) for each in preview.edits}
    has_entries = bool(page_entries or studio_entries)
    if preview.edits or has_entries:
        task.report("Saving the labels")
        events = add_label_file(
            study,
            [each.edit for each in preview.edits],
            name=name,
            path_hash=path_hash,
            run_ids=[run.id for run in preview.runs] if has_entries else list(updates),
            author=applied_by,
            check=check,
            page_entries=page_entries,
            studio_entries=studio_entries,
            is_settlement=is_settlement,
        )
        for planned, event in zip(preview.edits, events, strict=True):
            updates[planned.run_id].events.append((planned.position, event))
    return Applied(preview, updates)
