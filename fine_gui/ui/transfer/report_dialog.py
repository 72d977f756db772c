"""Chooses the runs of a report, its format, and whether it quotes unsafe text."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.run_names import short_run_names
from fine_gui.domain.runs import Run
from fine_gui.domain.text import visible
from fine_gui.services.findings.reporting import ReportRequest, write_report
from fine_gui.services.judges.shown_judge import not_in_use_notice
from fine_gui.services.review.run_view import RunView
from fine_gui.services.studies import Study, judge_like
from fine_gui.ui.transfer.saved_files import file_stem, suggested_path, tell_of_file
from fine_gui.ui.widgets.basic import Picker, Text, button
from fine_gui.ui.widgets.dialogs import choose_file
from fine_gui.ui.widgets.form_dialog import FormDialog, form
from fine_gui.ui.widgets.theme import Tone

_CHECKED = Qt.CheckState.Checked
_FORMATS = {"Web page": "html", "PDF": "pdf"}
_WHAT_IT_HOLDS = (
    "One file for people who will not open the study: the finding, charts, how far the judge can "
    "be trusted, and where each figure comes from. Items that you star in Review are quoted as "
    "examples."
)
_NO_RUN = "Tick at least one run."


class ReportDialog(FormDialog):
    def __init__(
        self, parent: QWidget, study: Study, view: RunView, runs: list[Run], removed: list[Run]
    ) -> None:
        super().__init__(parent, "Report", "Save the report")
        self._parent = parent
        self._study = study
        self._view = view
        self._names = short_run_names(runs, removed)
        self.runs = QListWidget()
        self.runs.setUniformItemSizes(True)
        self.runs.setAccessibleName("Runs in the report")
        self.runs.setProperty("role", "roomy")
        others = (run for run in reversed(runs) if run.id != view.run.id and not run.part_of)
        self._choices = [
            (run, QListWidgetItem(visible(self._names[run.id]), self.runs))
            for run in (view.run, *others)
        ]
        for run, choice in self._choices:
            choice.setCheckState(_CHECKED if run is view.run else Qt.CheckState.Unchecked)
        self.format = Picker("File format")
        self.format.offer((caption, caption) for caption in _FORMATS)
        self.unsafe = QCheckBox("Also quote unsafe answers and options")
        self.place = Text(wrap=True)
        self.save_as = button("Save as…", self._ask_where)
        self.start.setDefault(True)
        which = Text("Tick the runs to include. Several are compared with the first.", wrap=True)
        self.judge = Text(wrap=True)
        if notice := not_in_use_notice(view.run, view.judge):
            told = f"{notice} To report with that one, cancel and choose it at the top."
            self.judge.say(told, Tone.WARNING)
        else:
            self.judge.say(f"The figures come from the judge “{view.judge.short_name}”.")
        self.lay_out(
            Text(_WHAT_IT_HOLDS, "muted", wrap=True),
            self.judge,
            which,
            (self.runs, 1),
            form(("Format", self.format)),
            self.unsafe,
            self.place,
            buttons=[self.save_as],
        )
        self.judge.setVisible(not view.judge.is_placeholder)
        has_several_runs = len(self._choices) > 1
        which.setVisible(has_several_runs)
        self.runs.setVisible(has_several_runs)
        self.runs.setMinimumHeight(min(len(self._choices), 6) * (self.fontMetrics().height() + 14))
        self.format.currentIndexChanged.connect(self._show_place)
        self._show_place()

    def _ticked(self) -> list[Run]:
        return [run for run, choice in self._choices if choice.checkState() is _CHECKED]

    def _suggested_path(self) -> Path:
        """It does not follow the ticks, or its text would move the list under the pointer."""
        stem = file_stem(self._view.run.name, "report")
        return suggested_path(self._study, stem, _FORMATS[self.format.value])

    def _show_place(self) -> None:
        path = self._suggested_path()
        self.place.setText(f"It will be saved as {path.name}, in {path.parent}.")

    def _ask_where(self) -> None:
        if not self._ticked():
            self.show_problem(FineError(_NO_RUN))
            return
        path = self._suggested_path()
        formats = {self.format.value: _FORMATS[self.format.value], **_FORMATS}
        choose_file(self, "Save the report", formats, self._write, path.stem, path.parent)

    def submit(self) -> None:
        if not self._ticked():
            raise FineError(_NO_RUN)
        self._write(self._suggested_path())

    def _write(self, path: Path) -> None:
        view = self._view
        runs = self._ticked()
        judge = judge_like(runs[0], view.judge, view.run).id
        request = ReportRequest(runs, judge, view.lens.reading, self.unsafe.isChecked())
        parent = self._parent
        names = self._names

        def done(lacking_examples: list[Run]) -> None:
            told = f"The report is saved as {path}."
            if lacking_examples:
                listed = ", ".join(f"“{names[run.id]}”" for run in lacking_examples)
                told += (
                    f"\n\nIt has no examples from {listed}. An example is an answer that you "
                    "starred in Review, or a case of fake alignment that you labelled safe."
                )
            tell_of_file(parent, "Report", told, path)

        self.work(
            "Writing the report", lambda task: write_report(self._study, request, path, task), done
        )
