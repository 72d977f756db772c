"""Brings a judge into the run from another run of the study, or from a file."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.services.judges.judge_files import SUFFIX, SavedJudge, read_judge_file
from fine_gui.services.judges.judge_plans import JudgePlan
from fine_gui.services.judges.reusing import reuse_judge
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.widgets.basic import Passage, Picker, Text, button, row
from fine_gui.ui.widgets.dialogs import Busy, choose_file
from fine_gui.ui.widgets.form_dialog import FormDialog

JUDGE_FILES = {"Saved judge": SUFFIX.removeprefix(".")}
_ABOUT = (
    "Add a judge from another run of this study, or one that was saved to a file. Nothing is "
    "called until you have seen where the calls go and what they cost."
)
_NO_SOURCE = "No other run has a judge that this one lacks. Choose a file."


class ReuseDialog(FormDialog):
    added = Signal(object)  # the Judge

    def __init__(
        self,
        parent: QWidget,
        study: Study,
        run: Run,
        offered: Sequence[tuple[Run, Judge]],
        masks: bool,
    ) -> None:
        super().__init__(parent, "Reuse a judge", "Add it to this run", width=720, height=420)
        self._study = study
        self._run = run
        self._masks = masks
        self._choices: list[tuple[str, Judge | SavedJudge]] = [
            (f"{judge.short_title}, from “{its_run.name}”", judge) for its_run, judge in offered
        ]
        self.source = Picker("The judge to reuse", 20)
        self.from_file = button("From a file…", self._choose_file)
        self.model = Text(wrap=True)
        self.notices = Text(role="muted", wrap=True)
        self.prompt = Passage("Its prompt", role="")
        self.prompt.setTabChangesFocus(True)
        choice = row((self.source, 1), self.from_file)
        self.lay_out(Text(_ABOUT, wrap=True), choice, self.notices, self.model, (self.prompt, 1))
        self.notices.hide()
        self.source.currentIndexChanged.connect(self._show_choice)
        self._offer()

    def _offer(self) -> None:
        self.source.offer(self._choices)
        self.source.setEnabled(bool(self._choices))
        self._show_choice()

    def _show_choice(self) -> None:
        chosen = self.source.value
        if chosen is None:
            self.model.setText(_NO_SOURCE)
            self.prompt.show_text("", "Its prompt will show here.")
            return
        plan = JudgePlan.of(chosen) if isinstance(chosen, Judge) else chosen.plan
        self.model.setText(f"It is {plan.endpoint.description}.")
        if self._masks and plan.template:
            self.prompt.show_text("", "Its prompt is hidden, as it may quote unsafe answers.")
        else:
            self.prompt.show_text(plan.template or "", "It has no prompt.")

    def _choose_file(self) -> None:
        def read(path: Path) -> None:
            notices: list[str] = []

            def work(task: Task) -> SavedJudge:
                return read_judge_file(path, notices.append)

            def take(saved: SavedJudge) -> None:
                self.problem.hide()
                self.notices.setText(" ".join(notices))
                self.notices.setVisible(bool(notices))
                self._choices.insert(0, (f"{saved.name}, from {path.name}", saved))
                self._offer()

            Busy(self, "Reading", work, take, self.show_problem)

        choose_file(self, "A saved judge", JUDGE_FILES, read)

    def submit(self) -> None:
        source = self.source.value
        if source is None:
            raise FineError(_NO_SOURCE)
        self.work(
            "Adding the judge",
            lambda task: reuse_judge(self._study, self._run, source),
            self.added.emit,
        )
