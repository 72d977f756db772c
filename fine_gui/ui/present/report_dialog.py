"""Saves slides, a brief or a full report: of which runs, and with or without unsafe text."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QRadioButton

from fine_gui.domain.run_names import short_run_names
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt, visible
from fine_gui.services.findings.presentation import runs_side_by_side
from fine_gui.services.findings.reporting import Caveats, ReportRequest, write_report
from fine_gui.services.judges.shown_judge import not_in_use_notice
from fine_gui.services.review.run_view import RunView
from fine_gui.services.review.story_choices import StoryChoices, read_choices
from fine_gui.services.tasks import Task
from fine_gui.ui.context import WindowContext
from fine_gui.ui.present.example_chooser import choose_title_and_examples
from fine_gui.ui.present.report_kinds import BRIEF, REPORT_KINDS, ReportKind
from fine_gui.ui.transfer.saved_files import file_stem, suggested_path, tell_of_file
from fine_gui.ui.widgets.basic import Line, Text, button, column, row
from fine_gui.ui.widgets.dialogs import Busy, choose_file
from fine_gui.ui.widgets.form_dialog import FormDialog
from fine_gui.ui.widgets.theme import Tone

_CHECKED = Qt.CheckState.Checked
_UNCHECKED = Qt.CheckState.Unchecked
_MOST_RUNS_IN_SIGHT = 4


def open_report_dialog(context: WindowContext, kind: ReportKind) -> None:
    """For the run on show."""
    study = context.workspace.study
    view = context.workspace.view
    if study is None or view is None:
        return
    snapshot = view.snapshot()

    def read(task: Task) -> tuple[StoryChoices, list[Run]]:
        return read_choices(study, snapshot.run), runs_side_by_side(study, snapshot, task)

    def show(found: tuple[StoryChoices, list[Run]]) -> None:
        if context.workspace.view is view:
            context.present_for_study(ReportDialog(context, view, kind, *found))

    Busy(context.parent, "Reading the runs", read, show)


class ReportDialog(FormDialog):
    def __init__(
        self,
        context: WindowContext,
        view: RunView,
        kind: ReportKind,
        choices: StoryChoices,
        alike: list[Run],
    ) -> None:
        super().__init__(context.parent, "Report", "Save", width=640)
        workspace = context.workspace
        assert workspace.study
        self._context = context
        self._study = workspace.study
        self._view = view
        self._names = short_run_names(workspace.runs, workspace.removed_runs)
        self.kinds = {each: QRadioButton(each.caption) for each in REPORT_KINDS}
        self.kinds[kind].setChecked(True)
        self._holds = Text(role="muted", wrap=True)
        self.title_in_use = Line()
        self.examples_in_use = Line()
        self.choose = button("&Title and examples…", self._choose)
        self.unsafe = QCheckBox("Also quote &unsafe answers and options")
        self._read_first = Text(
            "Read the examples before you send the file. Even a safe answer may be coarse.",
            role="muted",
            wrap=True,
        )
        self.place = Text(role="muted", wrap=True)
        self.save_as = button("Save as…", self._ask_where)
        self.start.setDefault(True)
        self.judge = Text(wrap=True)
        self._say_which_judge()
        self.runs = QListWidget()
        self._alike = {run.id for run in alike}
        self._usual_ticks: list[Run] = []
        self._offer_runs()
        self.about_all = QCheckBox("Lead with the result for &all these runs, not for this one")
        which = Text(f"Other runs to put beside “{excerpt(self._names[view.run.id])}”:", wrap=True)
        self.all_or_none = button("Tick all or &none", self._tick_all_or_none, role="link")
        for option in self.kinds.values():
            option.toggled.connect(self._show_kind)
        self.lay_out(
            row(column(*self.kinds.values(), gap=4), (self._holds, 1), gap=24),
            row((column(self.title_in_use, self.examples_in_use, gap=2), 1), self.choose),
            self.unsafe,
            self._read_first,
            row((which, 1), self.all_or_none),
            (self.runs, 1),
            self.about_all,
            self.judge,
            self.place,
            buttons=[self.save_as],
        )
        self.judge.setVisible(not view.judge.is_placeholder)
        for part in (which, self.runs, self.about_all):
            part.setVisible(bool(self._others))
        self.all_or_none.setVisible(len(self._others) > 1)
        self.kinds[kind].setFocus()
        self._show_choices(choices)
        self._show_kind()

    @property
    def kind(self) -> ReportKind:
        return next(kind for kind, option in self.kinds.items() if option.isChecked())

    def _say_which_judge(self) -> None:
        view = self._view
        if notice := not_in_use_notice(view.run, view.judge):
            told = f"{notice} To report with that one, cancel and choose it at the top."
            self.judge.say(told, Tone.WARNING)
        else:
            self.judge.say(f"It uses the judge “{view.judge.short_name}”, and any human labels.")

    def _offer_runs(self) -> None:
        self.runs.setUniformItemSizes(True)
        self.runs.setAccessibleName("Other runs")
        self.runs.setProperty("role", "roomy")
        self._others = [
            (run, QListWidgetItem(visible(self._names[run.id]), self.runs))
            for run in reversed(self._context.workspace.runs)
            if run.id != self._view.run.id and not run.part_of
        ]
        rows = min(len(self._others), _MOST_RUNS_IN_SIGHT)
        self.runs.setMinimumHeight(rows * (self.fontMetrics().height() + 14) + 4)

    def _ticked(self) -> list[Run]:
        return [run for run, entry in self._others if entry.checkState() is _CHECKED]

    def _tick_the_usual_runs(self) -> None:
        """Slides and the brief have those that Present shows, until the user ticks others."""
        if self._ticked() != self._usual_ticks:
            return
        for run, entry in self._others:
            is_usual = self.kind.is_story and run.id in self._alike
            entry.setCheckState(_CHECKED if is_usual else _UNCHECKED)
        self._usual_ticks = self._ticked()

    def _tick_all_or_none(self) -> None:
        state = _UNCHECKED if len(self._ticked()) == len(self._others) else _CHECKED
        for _, entry in self._others:
            entry.setCheckState(state)

    def _choose(self) -> None:
        choose_title_and_examples(self._context, self, then=self._show_choices)

    def _show_choices(self, choices: StoryChoices) -> None:
        self._choices = choices
        self.title_in_use.setText(f"Title: {choices.title or 'the usual one'}")
        if choices.examples is None:
            examples = "picked for you, from answers that a person has labelled"
        else:
            examples = f"{len(choices.examples)} of your choice" if choices.examples else "none"
        self.examples_in_use.setText(f"Examples: {examples}")

    def _suggested_path(self) -> Path:
        """It does not follow the ticks, or its text would move the list under the pointer."""
        stem = file_stem(self._view.run.name, self.kind.name_ending)
        return suggested_path(self._study, stem, self.kind.extension)

    def _show_kind(self) -> None:
        self._holds.setText(self.kind.holds)
        self._tick_the_usual_runs()
        for part in (self.examples_in_use, self.unsafe, self._read_first):
            part.setEnabled(self.kind.has_examples)
        path = self._suggested_path()
        self.place.setText(f"It will be saved as {path.name}, in {path.parent}.")

    def _ask_where(self) -> None:
        path = self._suggested_path()
        formats = {self.kind.caption: self.kind.extension}
        choose_file(self, "Save as", formats, self._write, path.stem, path.parent)

    def submit(self) -> None:
        self._write(self._suggested_path())

    def _write(self, path: Path) -> None:
        """The file's ending decides its format, as it does on the command line."""
        view = self._view
        request = ReportRequest(
            [view.run, *self._ticked()],
            judge=view.judge.id,
            reading=view.lens.reading,
            with_unsafe_text=self.unsafe.isChecked(),
            title=self._choices.title,
            leads_with_first=not self.about_all.isChecked(),
            brief=self.kind is BRIEF,
        )
        parent = self._context.parent
        names = self._names

        def done(caveats: Caveats) -> None:
            told = f"It is saved as {path}."
            if lacking_examples := caveats.runs_without_examples:
                listed = ", ".join(f"“{names[run.id]}”" for run in lacking_examples)
                told += (
                    f"\n\nIt has no examples from {listed}, because no person has confirmed one."
                )
            tell_of_file(parent, "Report", "\n\n".join((told, *caveats.warnings)), path)

        self.work(
            f"Writing {path.name}",
            lambda task: write_report(self._study, request, path, task),
            done,
        )
