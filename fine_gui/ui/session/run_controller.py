"""Drives runs in the background, one at a time, and passes their replies on to the workspace."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.services.studies import Study
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.widgets.dialogs import describe
from fine_gui.ui.workers import Worker

if TYPE_CHECKING:
    from fine_gui.services.calls.costs import Cost
    from fine_gui.services.calls.running import Control, Progress


class Ended(NamedTuple):
    """How an attempt at a run ended."""

    run: Run
    progress: "Progress"
    cost: "Cost"
    cost_sentence: str = ""
    problem: str = ""
    pause: str = ""  # why the spending limit paused it
    was_stopped: bool = False  # by the user, with calls still to make

    @property
    def is_finished(self) -> bool:
        return not (self.problem or self.pause or self.was_stopped)


class RunController(QObject):
    changed = Signal()
    attempt_ended = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.run: Run | None = None  # the one going on, or the last one that did
        self.control: Control | None = None  # None unless a run is going on
        self.summary = ""  # the last attempt's calls and tokens
        self.waiting: list[Run] = []  # these follow the one that is going on
        self.ended: list[Ended] = []  # of the runs that were last started together
        self.attempts: Counter[str] = Counter()  # those that have ended, by the main run's id
        self._held_back: list[Run] = []
        self._max_costs: dict[str, float | None] = {}  # by run
        self._workspace = workspace
        self._worker = Worker("run", self)
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._pass_on_replies)
        workspace.study_closing.connect(self.dismiss)

    @property
    def held_back(self) -> list[Run]:
        """Those that were still waiting when the user stopped a run, and are not removed."""
        held = {run.id for run in self._held_back}
        return [run for run in self._workspace.runs if run.id in held]

    @property
    def has_news(self) -> bool:
        """Whether a run is going on, or the user is still to dismiss how one ended."""
        return bool(self.control or self.ended or self.held_back)

    def is_going_on(self, run: Run) -> bool:
        return bool(self.control and self.run and self.run.main_run_id == run.main_run_id)

    def limit_of(self, run: Run) -> float | None:
        """The spending limit that this window last gave the run."""
        return self._max_costs.get(run.id)

    def start(
        self,
        run: Run,
        only_judges: Sequence[Judge] = (),
        max_cost: float | None = None,
        only_labelled: bool = False,
    ) -> None:
        if self._workspace.study is None or self.control:
            return
        self.ended = []
        if not only_judges:
            self._max_costs[run.id] = max_cost
        self._begin(run, only_judges, max_cost, only_labelled)

    def start_in_turn(self, runs: Sequence[Run], max_cost: float | None = None) -> None:
        """One after another. A run that fails, or reaches its limit, does not stop the others."""
        self._max_costs.update((run.id, max_cost) for run in runs)
        if not self.control:
            self.ended = []
        self._queue(runs)

    def start_held_back(self) -> None:
        """The news of the runs before them stays, and the total goes on."""
        self._queue(self.held_back)

    def dismiss(self) -> None:
        """Forget the news of runs that have ended. The runs themselves are in the study."""
        self.ended = []
        self._held_back = []
        self.changed.emit()

    def _queue(self, runs: Sequence[Run]) -> None:
        if runs and self._workspace.study and not self.control:
            self.waiting = list(runs[1:])
            self._held_back = [run for run in self.held_back if run not in runs]
            self._begin(runs[0], (), self.limit_of(runs[0]))

    def _begin(
        self,
        run: Run,
        only_judges: Sequence[Judge],
        max_cost: float | None,
        only_labelled: bool = False,
    ) -> None:
        from fine_gui.services.calls import running
        from fine_gui.services.calls.costs import Cost
        from fine_gui.services.calls.spending import Spending

        self.run = run
        self._held_back = [each for each in self._held_back if each.id != run.id]
        control = self.control = running.Control()

        def execute(study: Study) -> Ended:
            try:
                ending = running.execute(
                    study, run, control, only_judges, max_cost, only_labelled=only_labelled
                )
                cost = running.spent_on(study, run, only_judges)
            except BaseException as error:  # the replies so far are stored, and must be shown
                so_far = control.meter.cost if isinstance(control.meter, Spending) else Cost()
                return Ended(run, control.progress(), so_far, problem=describe(error))
            progress = replace(control.progress(), seconds_left=None)
            return Ended(
                run,
                progress,
                cost,
                cost_sentence=cost.sentence_on("Cost of this judge" if only_judges else "Cost"),
                was_stopped=control.cancelled and progress.done < progress.total,
                problem=ending.refusal or ending.trouble,
                pause=ending.pause,
            )

        self._workspace.running_here = True
        self._workspace.writer.write(
            execute,
            changes=StudyChanges(runs=True, replies=True),
            on_done=self._ended,
            submit=self._worker.submit,
        )
        self._timer.start()
        self.changed.emit()

    def pause_or_go_on(self) -> None:
        if self.control is None:
            return
        if self.control.paused:
            self.control.resume()
        else:
            self.control.pause()
        self.changed.emit()

    def cancel(self) -> None:
        if self.control:
            self.control.cancel()
            self.changed.emit()

    def when_stopped(self, then: Callable[[], object]) -> None:
        """Cancel any run, and go on. It loses only the calls in flight, and can be resumed."""
        if self.control:
            self.cancel()
            QTimer.singleShot(20, self, partial(self.when_stopped, then))
        else:
            then()

    def close(self) -> None:
        self.cancel()
        self._timer.stop()
        self._worker.close()

    def _pass_on_replies(self) -> None:
        view = self._workspace.view
        # While the reader is busy, changes gather here instead of queueing up behind it.
        if self.control and self.run and not self._workspace.busy:
            changed = self.control.take_changed()
            if changed and view and view.run.main_run_id == self.run.main_run_id:
                on_show = {position for position in changed if position < view.run.item_count}
                self._workspace.refresh(StudyChanges(items=on_show))
        self.changed.emit()

    def _ended(self, ended: Ended) -> None:
        assert self.control
        self._timer.stop()
        self.summary = self.control.progress().summary()
        self.ended.append(ended)
        self.attempts[ended.run.main_run_id] += 1
        self.attempt_ended.emit()
        if self.control.cancelled or self._workspace.study is None:
            self._held_back += self.waiting
            self.waiting = []
        if self.waiting:
            following = self.waiting.pop(0)
            self._begin(following, (), self.limit_of(following))
            return
        self.control = None
        self._workspace.running_here = False
        self.changed.emit()
