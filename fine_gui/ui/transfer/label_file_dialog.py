"""Shows what a file of labels would change, asks whose they are, and applies it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.applying import (
    Applied,
    LabelFile,
    Labeller,
    OutOfDate,
    Preview,
    Target,
    apply_preview,
    preview_label_file,
    read_label_file,
)
from fine_gui.services.transfer.label_files.preview import RowEffect
from fine_gui.ui.transfer.label_file_table import WHAT_HAPPENS, EffectsTable
from fine_gui.ui.widgets.basic import Picker, Text
from fine_gui.ui.widgets.encoding_picker import EncodingPicker
from fine_gui.ui.widgets.form_dialog import FormDialog, form
from fine_gui.ui.widgets.theme import Tone
from fine_gui.ui.workers import Worker

_NOBODY_YET = "?"
_TYPING_PAUSE_MILLISECONDS = 250
_Shown = tuple[Preview, list[RowEffect], str]  # with the rows worth showing, and the summary


class LabelFileDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        file: LabelFile,
        *,
        runs: Sequence[Run],
        run_on_show: Run,
        me: str,
        others: Sequence[str],
        then: Callable[[Applied], object],
    ) -> None:
        super().__init__(parent, f"Apply {excerpt(file.name)}", "Apply", width=940, height=560)
        self._study = study
        self._file = file
        self._me = me
        self._then = then
        self.preview: Preview | None = None  # of the form as it stands
        self._task = Task()
        self._worker = Worker("preview", self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)

        self.encoding_picker = EncodingPicker()
        self.encoding_picker.show_file(file.path, file.named_encoding)
        self.run = Picker("Run")
        default = f"{run_on_show.name} (on show)"
        chosen = [(run.name, Target(run, is_chosen=True)) for run in runs]
        self.run.offer([(default, Target(run_on_show, is_chosen=False)), *chosen])
        self.whose = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.whose.addItems([me, *others])
        self.whose.setCurrentIndex(-1)  # a default would be accepted unread
        self.whose.setCompleter(None)  # type: ignore[arg-type]
        self.own_work = QCheckBox(
            "This person also agrees with the labels that they left unchanged"
        )
        self.blind = QCheckBox("The labels were given without seeing the judge's verdicts")
        self.table = EffectsTable("Place in the file")
        self.detail = self.table.detail
        self.notices = Text(wrap=True)
        self._form = form(("Whose labels are these?", self.whose), ("Run", self.run))
        self.lay_out(
            Text(WHAT_HAPPENS, "muted", wrap=True),
            self._form,
            self.encoding_picker,
            self.own_work,
            self.blind,
            (self.table, 1),
            self.detail,
            self.notices,
        )
        self._form.setRowVisible(self.run, len(runs) > 1)
        self.own_work.setVisible(any(row.item for row in file.rows))
        self.start.setDefault(True)

        self._pause.timeout.connect(self._make_preview)
        self.whose.editTextChanged.connect(self._outdate)
        self.encoding_picker.changed.connect(self._outdate)
        self.run.currentIndexChanged.connect(self._outdate)
        self.own_work.toggled.connect(self._outdate)
        self.blind.toggled.connect(self._outdate)
        self.finished.connect(self._stop)
        self._outdate()
        self._make_preview()

    @property
    def _name(self) -> str:
        return " ".join(self.whose.currentText().split())

    def _outdate(self) -> None:
        self._task.cancel()
        self.preview = None
        self.start.setEnabled(False)
        self.summary.setText("Comparing with the study…")
        self._pause.start()

    def _make_preview(self) -> None:
        self._pause.stop()
        task = Task()
        self._task = task
        target = self.run.value
        own_work = self.own_work.isChecked()
        labeller = Labeller(
            self._name or _NOBODY_YET,
            is_named=own_work or self._name != self._me,
            own_work=own_work,
            blind=self.blind.isChecked(),
        )
        last_read = self._file
        encoding = self.encoding_picker.encoding

        def work() -> _Shown:
            file = last_read
            if encoding != file.named_encoding:
                file = read_label_file(file.path, encoding)
            preview = preview_label_file(self._study, file, target, labeller, task)
            return preview, preview.worth_showing(), preview.summary()

        def done(shown: _Shown) -> None:
            if not task.cancelled:
                self._show(*shown)

        def failed(error: BaseException) -> None:
            if not task.cancelled:
                self._show_failure(error)

        self._worker.submit(work, done, failed)

    def _show(self, preview: Preview, rows: list[RowEffect], summary: str) -> None:
        self.preview = preview
        self._file = preview.file
        # The encoding's picker shows a guess already.
        notices = [each for each in preview.notices if each not in preview.file.encoding_notices]
        notices += self.table.show_effects(rows, preview.file.path.name)
        if len(preview.runs) > 1 or preview.runs[0].id != self.run.value.run.id:
            notices.append(f"The labels go to {preview.run_names()}, as the file says.")
        lacks_a_name = preview.needs_a_name and not self._name
        if lacks_a_name:
            notices.append("The file does not say whose labels these are. Choose or type a name.")
        self.notices.say("\n".join(notices), Tone.WARNING)
        self.notices.setVisible(bool(notices))
        is_export = not self.own_work.isHidden()
        self._form.setRowVisible(self.whose, preview.needs_a_name or is_export or bool(self._name))
        self.summary.setText(summary)
        self.problem.hide()
        self.start.setEnabled(bool(preview.edits or preview.studio_entries) and not lacks_a_name)

    def _show_failure(self, error: BaseException) -> None:
        self.table.show_effects([])
        self.notices.hide()
        self.summary.setText("")
        self.show_problem(error)

    def show_problem(self, error: BaseException) -> None:
        super().show_problem(error)
        if isinstance(error, OutOfDate):
            self._outdate()

    def submit(self) -> None:
        if preview := self.preview:
            self.work(
                "Applying labels",
                lambda task: apply_preview(self._study, preview, self._me, task),
                self._then,
            )

    def _stop(self) -> None:
        self._pause.stop()
        self._task.cancel()
        self._worker.close()
