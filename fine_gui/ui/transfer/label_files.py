"""Applies a file of labels, and takes it back. The dialog loads on first use."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fine_gui.services.tasks import Task
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.dialogs import Busy, choose_files, confirm

if TYPE_CHECKING:
    from fine_gui.services.shares.returning import ReturnedChanges
    from fine_gui.services.transfer.label_files.applying import Applied, LabelFile

_NO_STUDY = (
    "Labels belong to the answers of a study. Open the study that they were given for, and then "
    "drop the file on the window again."
)


class LabelFileActions:
    def __init__(self, context: WindowContext, is_blind: Callable[[], bool]) -> None:
        """`is_blind` tells whether the user is labelling blind at the moment."""
        self._context = context
        self._is_blind = is_blind

    def actions(self) -> list[WindowAction]:
        return [
            WindowAction(
                "label_file.apply",
                "Apply labels from a file…",
                self.choose_labels,
                when=When.RUN_SHOWN,
            ),
            WindowAction(
                "label_file.undo",
                "Take back the last file of labels…",
                self.undo_label_file,
                when=When.RUN_SHOWN,
            ),
        ]

    def choose_labels(self) -> None:
        from fine_gui.formats.tables import TABLE_EXTENSIONS

        # Some mail programs add .txt to the file that a labelling page sends back.
        filters = {"Labels": f"{TABLE_EXTENSIONS} txt"}
        parent = self._context.parent
        choose_files(parent, "Apply labels", filters, lambda paths: self.apply_labels(*paths))

    def apply_labels(self, *paths: Path) -> None:
        """One table, or any number of the files that labelling pages send back."""
        from fine_gui.services.shares.returning import are_from_pages, preview_returned
        from fine_gui.services.transfer.label_files.applying import read_label_file
        from fine_gui.services.transfer.label_files.reading import only_table
        from fine_gui.ui.widgets.encoding_dialog import read_or_ask_encoding

        context = self._context
        study = context.workspace.study
        if study is None:
            context.tell("Apply labels", _NO_STUDY)
            return

        def look(task: Task) -> "ReturnedChanges | Path":
            if are_from_pages(paths):
                return preview_returned(study, paths, task)
            return only_table(paths)

        def show(found: "ReturnedChanges | Path") -> None:
            if isinstance(found, Path):
                read_or_ask_encoding(context.parent, found, read_label_file, self._preview)
            elif context.workspace.study is study:
                self._preview_returned(found, paths)

        context.when_saved(lambda: Busy(context.parent, "Reading the labels", look, show))

    def _preview_returned(self, changes: "ReturnedChanges", paths: Sequence[Path]) -> None:
        from fine_gui.ui.transfer.label_file_returns import ReturnedFilesDialog, nothing_new_message

        context = self._context
        if message := nothing_new_message(changes):
            context.tell("Apply labels", message)
            return
        view = context.workspace.view
        dialog = ReturnedFilesDialog(context, changes, paths, self._is_blind)
        context.present_writing_form(dialog, partial(_changes_of, view.run.id if view else ""))

    def _preview(self, file: "LabelFile") -> None:
        from fine_gui.ui.transfer.label_file_dialog import LabelFileDialog

        context = self._context
        workspace = context.workspace
        view = workspace.view
        if workspace.study is None or view is None:
            context.tell("Apply labels", _NO_STUDY)
            return
        annotators = {
            stance.annotator
            for position in view.with_history
            for stance in view.outcomes[position].stances
        }
        dialog = LabelFileDialog(
            context.parent,
            workspace.study,
            file,
            runs=workspace.runs,
            run_on_show=view.run,
            me=workspace.annotator,
            others=sorted(annotators - {workspace.annotator}),
            then=lambda applied: context.tell("Labels applied", applied.sentence()),
        )
        context.present_writing_form(dialog, partial(_changes_of, view.run.id))

    def undo_label_file(self) -> None:
        """Take back the last file that was applied, after saying which that is."""
        from fine_gui.services.transfer.label_files.undoing import (
            Undoing,
            preview_undo,
            undo_label_file,
        )

        context = self._context
        study = context.workspace.study
        if study is None:
            return
        title = "Take back a file of labels"
        author = context.workspace.annotator

        def ask(undoing: Undoing) -> None:
            text = undoing.sentence(is_done=False)
            confirm(context.parent, title, text, "Take back", then=partial(undo, undoing))

        def undo(undoing: Undoing) -> None:
            context.workspace.writer.write_with_progress(
                context.parent,
                title,
                work=lambda _: undo_label_file(study, undoing.file, author),
                on_done=lambda undone: context.tell(title, undone.sentence(is_done=True)),
                changes=StudyChanges(labels=True),
            )

        context.when_saved(lambda: Busy(context.parent, title, lambda _: preview_undo(study), ask))


def _changes_of(run_on_show: str, applied: "Applied") -> StudyChanges:
    # Labels in another run may carry over to the one on show.
    is_in_other_runs = any(run_id != run_on_show for run_id in applied.updates)
    return StudyChanges(saved_labels=applied.updates, labels=is_in_other_runs)
