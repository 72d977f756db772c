"""Starting and resuming runs and judges, from the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QMainWindow

from fine_gui.domain.runs import Judge, Run
from fine_gui.services.models import use_ca_file
from fine_gui.services.running import Work, remaining_work
from fine_gui.ui.dialogs import Busy, choose_file, present, tell
from fine_gui.ui.judges.dialogs import JudgeDialog, PanelDialog
from fine_gui.ui.new_run.dialog import NewRunDialog
from fine_gui.ui.resume import ResumeDialog
from fine_gui.ui.run_controller import RunController, with_local_support
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.workspace import Workspace


class RunCommands:
    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        runs: RunController,
        show_review: Callable[[], object],
    ) -> None:
        self._window, self._workspace, self._runs = window, workspace, runs
        self._show_review = show_review
        if remembered := recall("ca_file"):
            self.use_ca_file(Path(remembered))

    def can_start(self) -> bool:
        return self._workspace.study is not None and self._runs.control is None

    def new_run(self) -> None:
        if self._workspace.study and self.can_start():
            dialog = NewRunDialog(self._window, self._workspace.study)
            dialog.created.connect(self._begin)
            self._present(dialog)

    def _begin(self, run: Run) -> None:
        self._workspace.show_run(run.id)
        self._show_review()
        self._runs.start(run)

    def resume(self) -> None:
        def offer(work: Work) -> None:
            def start() -> None:
                with_local_support(self._window, work.endpoints, lambda: self._runs.start(work.run))

            if not work.jobs:
                tell(self._window, "Resume", "Nothing is missing from this run.")
            elif work.endpoints:
                self._present(ResumeDialog(self._window, work, start))
            else:
                start()

        if view := self._workspace.view:
            self._workspace.read(lambda study: remaining_work(study, view.run), offer)

    def add_judge(self) -> None:
        study, view = self._workspace.study, self._workspace.view
        if not self.can_start():
            tell(self._window, "Add a judge", "A run is going on. Let it finish, or cancel it.")
        elif study and view:
            dialog = JudgeDialog(self._window, study, view.run, view.judge)
            dialog.added.connect(self._judge_with)
            self._present(dialog)

    def add_panel(self) -> None:
        study, view = self._workspace.study, self._workspace.view
        if study and view:
            dialog = PanelDialog(self._window, study, view.run)
            dialog.added.connect(lambda panel: self._workspace.show_run(panel.run_id, panel.id))
            self._present(dialog)

    def _judge_with(self, judge: Judge) -> None:
        if view := self._workspace.view:
            self._workspace.show_run(view.run.id, judge.id)
            self._runs.start(view.run, [judge])

    def toggle_ca_file(self) -> None:
        if recall("ca_file"):
            self.use_ca_file(None)
        else:
            choose_file(
                self._window, "Choose a CA file", {"Certificates": "pem crt cer"}, self.use_ca_file
            )

    def use_ca_file(self, path: Path | None) -> None:
        Busy(
            self._window,
            "Reading the CA file",
            lambda task: use_ca_file(path),
            lambda _: remember("ca_file", path or ""),
        )

    def _present(self, dialog: QDialog) -> None:
        self._workspace.study_closing.connect(dialog.reject)
        present(dialog)
