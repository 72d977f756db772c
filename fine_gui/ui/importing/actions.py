"""Imports other tools' results. The dialog loads on first use."""

from functools import partial
from pathlib import Path

from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.studies.locations import STUDY_FILES
from fine_gui.ui.studies.opener import StudyOpener
from fine_gui.ui.studies.own_studies import OwnStudies
from fine_gui.ui.transfer.label_files import LabelFileActions
from fine_gui.ui.widgets.dialogs import Busy, choose_file, choose_folder

_RUNS_NAMED = 10
_TOTALS_NAMED = 3  # the dialog has shown them all
_ONE_AT_A_TIME = (
    "Drop one study or one file of results at a time, or a folder with a file for each model. "
    "Only the files that labelling pages send back can be dropped together."
)


class ImportActions:
    def __init__(
        self,
        context: WindowContext,
        opener: StudyOpener,
        own_studies: OwnStudies,
        label_files: LabelFileActions,
    ) -> None:
        self._context = context
        self._opener = opener
        self._own_studies = own_studies
        self._label_files = label_files

    def actions(self) -> list[WindowAction]:
        return [
            WindowAction(
                "study.open", "Open results or a study…", self.choose_anything, keys=("Ctrl+O",)
            ),
            WindowAction(
                "import.file",
                "Import results…",
                self.choose_file,
                when=When.NOT_BLIND,
                keys=("Ctrl+I",),
            ),
            WindowAction(
                "import.folder",
                "Import a results folder…",
                self.choose_folder,
                when=When.NOT_BLIND,
            ),
        ]

    def choose_anything(self) -> None:
        from fine_gui.formats.result_files import file_filters

        kinds = STUDY_FILES | file_filters()
        extensions = " ".join(dict.fromkeys(" ".join(kinds.values()).split()))
        filters = {"Results and studies": extensions, **kinds}
        title = "Open results or a study"
        choose_file(self._context.parent, title, filters, lambda path: self.take_files([path]))

    def take_files(self, paths: list[Path]) -> None:
        """Whatever was dropped or opened: a study, results, or labels that have come back."""
        if len(paths) == 1 and _is_a_study(paths[0]):
            self._opener.open(paths[0])
            return
        from fine_gui.services.transfer.label_files.reading import can_only_be_labels

        def take(are_labels: bool) -> None:
            if are_labels:
                self._label_files.apply_labels(*paths)
            elif len(paths) == 1:
                self.import_(paths[0])
            else:
                self._context.tell("Several files", _ONE_AT_A_TIME)

        Busy(self._context.parent, "Reading", lambda _: any(map(can_only_be_labels, paths)), take)

    def open_or_import(self, path: Path) -> None:
        if _is_a_study(path):
            self._opener.open(path)
        else:
            self.import_(path)

    def choose_file(self) -> None:
        from fine_gui.formats.result_files import file_filters

        choose_file(self._context.parent, "Import results", file_filters(), self.open_or_import)

    def choose_folder(self) -> None:
        title = "Import a tool's output folder, or one with a file for each model"
        choose_folder(self._context.parent, title, self.import_)

    def import_(self, path: Path) -> None:
        from fine_gui.services.transfer.import_wording import notes_by_run
        from fine_gui.services.transfer.result_sources import ResultSource, open_source
        from fine_gui.ui.importing.dialog import ImportDialog
        from fine_gui.ui.importing.storing import Stored
        from fine_gui.ui.importing.wording import next_step
        from fine_gui.ui.widgets.encoding_dialog import read_or_ask_encoding

        context = self._context
        workspace = context.workspace

        def done(results: Stored, totals: list[str]) -> None:
            screen = "Review" if len(results) == 1 else "Runs"
            land = partial(context.navigation.screen_requested.emit, screen)
            workspace.show_run(results[-1].run.id, then=land)
            sentences = [each.sentence() for each in results[:_RUNS_NAMED]]
            if more := len(results[_RUNS_NAMED:]):
                sentences.append(f"And {more:,} more.")
            notes = notes_by_run([(each.run.name, each.notes) for each in results])
            paragraphs = ["\n".join(sentences), *totals[:_TOTALS_NAMED], *notes]
            paragraphs.append(next_step([each.run for each in results]))
            context.tell("Import", "\n\n".join(paragraphs))

        def preview(source: ResultSource) -> None:
            study = workspace.study
            assert study
            runs = [run for run in workspace.runs if not (run.belongs_to or run.read_only_reason)]
            dialog = ImportDialog(context.parent, study, source, workspace.annotator, runs)
            dialog.start_work = partial(
                workspace.writer.write_with_progress, changes=StudyChanges(runs=True)
            )
            dialog.imported.connect(done)
            dialog.rejected.connect(self._own_studies.give_up)
            context.present_for_study(dialog, modal=False)

        def preview_in_own_study(source: ResultSource) -> None:
            self._own_studies.with_own_study(partial(preview, source), name=path.stem)

        # The file is read first, so that no study is made for one that cannot be read.
        read_or_ask_encoding(context.parent, path, open_source, preview_in_own_study)


def _is_a_study(path: Path) -> bool:
    return path.suffix.lower() == ".fine"
