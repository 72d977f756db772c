"""Applies the files that labelling pages send back, and says how things stand afterwards.

Files that are given together are one step: all are applied or none, and one undo takes them back.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.formats.returned_labels import is_returned_labels
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.shares.audit_standing import audit_standing
from fine_gui.services.shares.status import PersonsShare, shares_of
from fine_gui.services.studies import RunIsRemoved, Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.applying import Applied, save_changes
from fine_gui.services.transfer.label_files.returned_changes import (
    ReturnedChanges,
    compare_returned,
)
from fine_gui.services.transfer.label_files.returned_files import ReturnedFile, open_returned_file

__all__ = [
    "ReturnedChanges",
    "Standing",
    "apply_returned",
    "are_from_pages",
    "preview_returned",
    "standings_after",
]


class Standing(NamedTuple):
    """Where the work on one run stands, now that files have come back."""

    run: Run
    shares: list[PersonsShare]  # everyone's
    audit: AuditState | None
    paragraphs: list[str]

    def report(self) -> dict[str, Any]:
        audit = None
        if self.audit:
            audit = {"done": self.audit.estimate.done, "labelled": self.audit.estimate.labelled}
        shares = [share.report() for share in self.shares]
        return {"run": self.run.name, "shares": shares, "audit": audit, "text": self.paragraphs}


def are_from_pages(paths: Sequence[Path]) -> bool:
    return any(map(is_returned_labels, paths))


def preview_returned(study: Study, paths: Sequence[Path], task: Task) -> ReturnedChanges:
    files = []
    for path in paths:
        task.report(f"Reading {path.name}")
        try:
            files.append(open_returned_file(study, path))
        except RunIsRemoved:
            raise
        except FineError as error:
            if len(paths) == 1:
                raise
            raise FineError(
                f"{error} No file was applied. Apply the others without this one."
            ) from error
    return compare_returned(study, files, task)


def apply_returned(study: Study, changes: ReturnedChanges, applied_by: str, task: Task) -> Applied:
    return save_changes(
        study,
        changes,
        name=changes.name,
        page_entries=changes.new_entries,
        applied_by=applied_by,
        task=task,
    )


def standings_after(study: Study, changes: ReturnedChanges) -> list[Standing]:
    runs = {file.run.id: file.run for file in changes.files}
    standings = []
    for run in runs.values():
        files = [file for file in changes.files if file.run.id == run.id]
        view = load_view(study, run).snapshot()
        shares = shares_of(study, view)
        audit = audit_standing(study, view, [file.page for file in files])
        paragraphs = [" ".join(_what_is_back(shares, files, view))]
        if audit:
            paragraphs.append(audit.text)
        if len(runs) > 1:
            paragraphs[0] = f"In “{run.name}”: {paragraphs[0]}"
        standings.append(Standing(run, shares, audit.state if audit else None, paragraphs))
    return standings


def _what_is_back(
    shares: Sequence[PersonsShare], files: Sequence[ReturnedFile], view: Snapshot
) -> Iterator[str]:
    senders = {file.page.person for file in files}
    for share in shares:
        if share.person in senders:
            yield f"{share.person} has sent back {share.back:,} of {counted(share.given, 'item')}."
    if conflicts := sum(outcome.in_conflict for outcome in view.outcomes):
        yield f"People differ on {counted(conflicts, 'item')}."
