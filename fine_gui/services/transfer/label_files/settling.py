"""Brings the labels into line with the returned files that the study has on record.

Two copies may have had different files from one labelling page. The times of the labels cannot
tell which was the person's last word, since a file that repeats a label adds none.
"""

from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.applying import save_changes
from fine_gui.services.transfer.label_files.returned_changes import compare_returned
from fine_gui.services.transfer.label_files.returned_files import files_on_record
from fine_gui.storage.label_files import NO_BROWSER

_NAME = "the returned files that a merge brought together"


def settle_returned_labels(study: Study, author: str) -> int:
    """Call it after a merge, and after a file is taken back. It counts the items that changed."""
    task = Task()  # the step before is stored, so it is too late to cancel
    files = files_on_record(study, _NAME)
    if not files:
        return 0
    changes = compare_returned(study, files, task)
    # Blank entries say nothing in the person's name. They only have these items settled again,
    # which removes a label once every file that gave it has been taken back.
    blanks = [
        entry._replace(browser_id=NO_BROWSER, label=None, note="") for entry in changes.new_entries
    ]
    save_changes(study, changes, name=_NAME, page_entries=blanks, applied_by=author, task=task)
    return len(changes.edits)
