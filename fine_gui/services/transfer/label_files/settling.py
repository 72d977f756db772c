"""Brings the labels into line with the returned files that the study has on record.

Two copies may have had different files from one labelling page. The times of the labels cannot
tell which was the person's last word, since a file that repeats a label adds none.
"""

from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.applying import OutOfDate, save_changes
from fine_gui.services.transfer.label_files.returned_changes import compare_returned
from fine_gui.services.transfer.label_files.returned_files import files_on_record

_NAME = "the returned files that a merge brought together"


def settle_returned_labels(study: Study, author: str) -> int:
    """Call it after a merge, and after a file is taken back. It counts the items that changed."""
    task = Task()  # the step before is stored, so it is too late to cancel
    while files := files_on_record(study, _NAME):
        changes = compare_returned(study, files, task)
        try:
            save_changes(
                study, changes, name=_NAME, applied_by=author, task=task, is_settlement=True
            )
        except OutOfDate:
            continue  # someone labelled meanwhile, and there is no file for the user to apply again
        return len(changes.edits)
    return 0
