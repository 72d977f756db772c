"""Exports the run on show, or fine-tuning data. The dialogs load on first use."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from fine_gui.domain.runs import Run
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.dialogs import Busy, choose_file, present

if TYPE_CHECKING:
    from fine_gui.services.transfer.exporting import ExportRequest
    from fine_gui.ui.transfer.export_dialog import ExportChoice


class ExportActions(QObject):
    exported = Signal()  # a file of the run has been written

    def __init__(self, context: WindowContext, listed_items: Callable[[], list[int]]) -> None:
        """`listed_items` gives the positions that Review lists."""
        super().__init__(context.parent)
        self._context = context
        self._listed_items = listed_items

    def actions(self) -> list[WindowAction]:
        return [
            WindowAction(
                "export.run",
                "Export…",
                self.choose_export,
                when=When.VERDICTS_SHOWN,
                keys=("Ctrl+E",),
            ),
            WindowAction(
                "export.training_data",
                "Export fine-tuning data…",
                self.export_training_data,
                when=When.STUDY_OPEN,
            ),
        ]

    def choose_export(self) -> None:
        from fine_gui.services.transfer.corrected_copies import has_correctable_file
        from fine_gui.services.transfer.label_studio import has_audit
        from fine_gui.ui.transfer.export_dialog import ExportDialog

        study = self._context.workspace.study
        view = self._context.workspace.view
        if study is None or view is None:
            return
        listed = list(self._listed_items())

        def offer(found: tuple[bool, bool]) -> None:
            has_original, is_audited = found
            dialog = ExportDialog(
                self._context.parent,
                study,
                view,
                listed=listed,
                has_original=has_original,
                has_audit=is_audited,
                then=partial(self._find_place, view.run),
            )
            self._context.present_for_study(dialog)

        self._context.workspace.read(
            lambda study: (has_correctable_file(study, view.run), has_audit(study, view.run)), offer
        )

    def _find_place(self, run: Run, choice: "ExportChoice") -> None:
        from fine_gui.services.transfer.corrected_copies import original_extensions
        from fine_gui.ui.transfer.export_dialog import TABLES
        from fine_gui.ui.transfer.saved_files import suggested_path

        study = self._context.workspace.study
        if study is None:
            return

        def write(path: Path) -> None:
            self.export(run, replace(choice.request, path=path))

        def go_on(formats: dict[str, str]) -> None:
            path = suggested_path(study, choice.stem, next(iter(formats.values())))
            if choice.asks_where:
                choose_file(self._context.parent, "Export", formats, write, path.stem, path.parent)
            else:
                write(path)

        if choice.formats:
            go_on(choice.formats)
        else:
            # Only now, because finding the extension may mean loading the whole file.
            self._context.workspace.read(
                lambda study: original_extensions(study, run),
                lambda found: go_on({f"Corrected .{each}": each for each in found} or TABLES),
            )

    def export(self, run: Run, request: "ExportRequest") -> None:
        from fine_gui.services.transfer.exporting import Exported, export_run
        from fine_gui.ui.transfer.saved_files import tell_of_file

        context = self._context
        study = context.workspace.study
        if study is None:
            return

        def done(exported: Exported) -> None:
            self.exported.emit()
            paragraphs = [exported.sentence(request.path), *exported.warnings]
            tell_of_file(context.parent, "Exported", "\n\n".join(paragraphs), request.path)

        def begin() -> None:
            work = partial(export_run, study, run, request)
            if request.audit_next:  # the items that it draws are stored
                context.workspace.writer.write_with_progress(
                    context.parent, "Exporting", work, done, changes=StudyChanges(audits=True)
                )
            else:
                Busy(context.parent, "Exporting", work, done)

        context.when_saved(begin)

    def export_training_data(self) -> None:
        from fine_gui.ui.transfer.training_dialog import TrainingDialog

        if study := self._context.workspace.study:
            present(TrainingDialog(self._context.parent, study))
