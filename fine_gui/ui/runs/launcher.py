"""Starts and resumes runs. The dialogs load on first use."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.runs.added_judge import show_added_judge
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.dialogs import WhenReady, present
from fine_gui.ui.widgets.extras import with_local_support
from fine_gui.ui.workers import OnError

if TYPE_CHECKING:
    from fine_gui.services.experiments.setups import PlannedRun


def _at_once(then: Callable[[], object]) -> None:
    then()


class RunLauncher:
    def __init__(self, context: WindowContext, with_own_study: WhenReady = _at_once) -> None:
        """`with_own_study` goes on once a study of the user's own is open, and may make one."""
        self._with_own_study = with_own_study
        self._context = context
        self._workspace = context.workspace
        self._runs = context.runs

    def actions(self) -> list[WindowAction]:
        return [
            WindowAction(
                "run.new",
                "New run…",
                self.new_run,
                when=When.NOT_RUNNING | When.NOT_BLIND,
                keys=("Ctrl+N",),
            ),
            WindowAction(
                "run.resume",
                "Resume…",
                self.resume,
                when=When.RUN_SHOWN | When.NOT_RUNNING,
                keys=("Ctrl+R",),
            ),
            WindowAction(
                "run.pause",
                "Pause or go on",
                self._runs.pause_or_go_on,
                when=When.RUNNING,
                keys=("Ctrl+P",),
            ),
            WindowAction("run.cancel", "Stop the run", self._runs.cancel, when=When.RUNNING),
            WindowAction(
                "run.add_control", "Capability control…", self.add_control, when=When.VERDICTS_SHOWN
            ),
        ]

    def is_free(self, title: str) -> bool:
        """Whether a run may start. If one is going on, the user is told so under this title."""
        if self._runs.control:
            self._context.tell(title, "A run is going on. Let it finish, or stop it.")
            return False
        return True

    def new_run(self, experiment_key: str | None = None, like: Run | None = None) -> None:
        from fine_gui.ui.new_run.dialog import NewRunDialog

        if not self.is_free("New run"):
            return
        study = self._workspace.study
        dialog = NewRunDialog(self._context.parent, study, self._store, experiment_key)
        if like:
            dialog.start_like(like)
        dialog.created.connect(self._show_and_start)
        present(dialog)  # it outlives the open study, since Start may open another

    def _store(
        self,
        dialog: QWidget,
        planned: "list[PlannedRun]",
        on_done: Callable[[list[Run]], None],
        on_error: OnError,
    ) -> None:
        from fine_gui.services.experiments.starting import start_all

        def write() -> None:
            if not (isValid(dialog) and dialog.isVisible()):
                return  # the user cancelled while the study was being made
            study = self._workspace.study
            if study is None:
                on_error(FineError("No study is open. Open or make one, and start the run again."))
                return
            self._workspace.writer.write_with_progress(
                dialog,
                "Preparing the run",
                lambda task: start_all(study, planned),
                on_done,
                on_error,
                changes=StudyChanges(runs=True),
            )

        self._with_own_study(write)

    def _show_and_start(self, runs: list[Run], max_cost: float | None) -> None:
        self._workspace.show_run(runs[0].id)
        self._context.navigation.screen_requested.emit("Review" if len(runs) == 1 else "Runs")
        self._runs.start_in_turn(runs, max_cost)

    def add_control(self) -> None:
        from fine_gui.ui.new_run.control_dialog import ControlDialog

        study = self._workspace.study
        view = self._workspace.view
        if study and view and self.is_free("Capability control"):
            dialog = ControlDialog(self._context.parent, study, view.run)
            dialog.created.connect(lambda run: self._runs.start(run))
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

    def take_offer(self, offer: str) -> None:
        """Start the run that a check on the Results screen asks for."""
        from fine_gui.services.findings.checks import RUN_CONTROL

        if offer == RUN_CONTROL:
            self.add_control()
        elif view := self._workspace.view:
            self.new_run(like=view.run)

    def judge_with(
        self, judge: Judge, max_cost: float | None = None, only_labelled: bool = False
    ) -> None:
        """Have a judge that was just added read the run on show."""
        if view := self._workspace.view:
            if not only_labelled:
                show_added_judge(self._context, judge)
            self._runs.start(view.run, [judge], max_cost, only_labelled)

    def resume(self) -> None:
        if view := self._workspace.view:
            self.offer_missing_calls(view.run)

    def offer_missing_calls(self, run: Run) -> None:
        """Say what the run's missing calls are and where they go, before any is made."""
        from fine_gui.ui.runs.resume import Offer, ResumeDialog, read_offer

        context = self._context

        def show(offer: Offer) -> None:
            work = offer.work

            def start(max_cost: float | None = None) -> None:
                begin = partial(self._runs.start, work.run, max_cost=max_cost)
                with_local_support(context.parent, work.endpoints, begin)

            if not work.jobs:
                context.tell("Resume", f"Nothing is missing from this run. {offer.spent.sentence}")
            elif work.endpoints:
                dialog = ResumeDialog(context.parent, offer, self._runs.limit_of(run), start)
                context.present_for_study(dialog)
            else:
                start()

        if self.is_free("Resume"):
            self._workspace.read(lambda study: read_offer(study, run), show)
