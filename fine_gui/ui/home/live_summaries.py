"""Keeps each run's summary current while Runs is on show, and reads nothing otherwise."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.scores.run_summaries import RunSummary, SummaryReader, summarise
from fine_gui.services.studies import Sizes, Study, judge_like, sizes
from fine_gui.ui.context import WindowContext

_ReadMore = Callable[[Study], RunSummary | None]


class _Source(NamedTuple):
    """What a summary was read from. While that stays the same, so does the summary."""

    run: Run
    lens: Lens
    sizes: Sizes
    attempts: int  # how often this window had finished working on the run
    is_on_show: bool  # then it is taken from memory, which may be a moment behind the study


class LiveSummaries(QObject):
    changed = Signal(str)  # the run's id
    caught_up = Signal()

    def __init__(self, context: WindowContext, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace = context.workspace
        self._controller = context.runs
        # All three are by the run's id.
        self.problems: dict[str, str] = {}
        self._summaries: dict[str, RunSummary] = {}
        self._sources: dict[str, _Source] = {}
        self._outdated_id = ""  # of the run on show, if it changed since its summary was made
        self._is_wanted = False
        self._is_reading = False
        self._is_behind = False
        workspace.study_closing.connect(self._forget)
        workspace.items_changed.connect(self._follow_shown_run)
        workspace.audits_changed.connect(self._follow_shown_run)
        workspace.runs_changed.connect(self.refresh)
        workspace.lens_changed.connect(self.refresh)
        context.runs.attempt_ended.connect(self.refresh)
        workspace.polled.connect(lambda error: None if error else self.refresh())

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self.refresh()

    def judge_of(self, run: Run) -> Judge:
        """The judge under which the window would open the run."""
        view = self._workspace.view
        if view is None:
            return run.default_judge
        return view.judge if run.id == view.run.id else judge_like(run, view.judge, view.run)

    def summary_of(self, run: Run) -> RunSummary | None:
        """None until it is read, and again from the end of the run's calls until it is read anew.

        One judge's figure never stands beside another's name.
        """
        source = self._source_since_last_attempt(run)
        return self._summaries.get(run.id) if source and source.lens == self._lens(run) else None

    def state_of_replies(self, run: Run) -> Hashable:
        """It changes whenever the run may have new replies. None until the run is read."""
        source = self._source_since_last_attempt(run)
        return source and (source.run, source.attempts, source.sizes.replies)

    def _source_since_last_attempt(self, run: Run) -> _Source | None:
        source = self._sources.get(run.id)
        attempts = self._controller.attempts[run.main_run_id]
        return source if source and source.attempts == attempts else None

    def refresh(self) -> None:
        self._is_behind = self._is_reading
        if self._is_wanted and self._workspace.study and not self._is_reading:
            self._is_reading = True
            attempts = self._controller.attempts.copy()
            self._workspace.read(sizes, partial(self._read_outdated, attempts), self._stop)

    def _lens(self, run: Run) -> Lens:
        return Lens(self.judge_of(run).id, self._workspace.reading)

    def _forget(self) -> None:
        self.problems = {}
        self._summaries = {}
        self._sources = {}
        self._stop()

    def _stop(self) -> None:
        self._is_reading = False

    def _follow_shown_run(self) -> None:
        view = self._workspace.view
        if view is None:
            return
        if self._is_wanted:
            self._outdated_id = view.run.id
            # A run's replies come several times a second, and the next poll is soon enough.
            if not self._workspace.running_here:
                self.refresh()
        else:  # its old figure must not show even for a moment
            self._sources.pop(view.run.id, None)

    def _source(self, run: Run, now: Sizes, attempts: Counter[str]) -> _Source:
        going_on = self._controller.run if self._controller.control else None
        if going_on and going_on.main_run_id != run.main_run_id:
            now = now._replace(replies=0)  # the new replies are another run's
        view = self._workspace.view
        is_on_show = view is not None and view.run.id == run.id
        return _Source(run, self._lens(run), now, attempts[run.main_run_id], is_on_show)

    def _read_outdated(self, attempts: Counter[str], now: Sizes) -> None:
        sources = (self._source(run, now, attempts) for run in reversed(self._workspace.runs))
        outdated = [
            source
            for source in sources
            if source != self._sources.get(source.run.id) or source.run.id == self._outdated_id
        ]
        self._outdated_id = ""
        # The run on show is in memory already, and a large run must not hold up the small ones.
        outdated.sort(key=lambda source: (not source.is_on_show, source.run.item_count))
        self._read_each(outdated)

    def _read_each(self, waiting: list[_Source]) -> None:
        if not waiting:
            self._stop()
            if self._is_behind:
                self.refresh()
            self.caught_up.emit()
            return
        run, lens, *_ = waiting[0]
        view = self._workspace.view
        last = self._sources.get(run.id)
        # What is in memory may still lack the last replies of a run that has just ended.
        has_just_ended = last is not None and last.attempts != waiting[0].attempts
        if view and view.run == run and view.lens == lens and not has_just_ended:
            self._read_on(
                waiting, partial(summarise, view=view.snapshot(), unfinished=view.unfinished)
            )
        else:
            self._read_on(waiting, SummaryReader(run, lens).read_more)

    def _read_on(self, waiting: list[_Source], read_more: _ReadMore) -> None:
        """Each step waits its turn on the workspace's reader, so other reads get in between."""
        source = waiting[0]
        run_id = source.run.id

        def step(study: Study) -> RunSummary | FineError | None:
            try:
                return read_more(study)
            except FineError as error:  # opening the run reports it, and offers what may help
                return error

        def take(found: RunSummary | FineError | None) -> None:
            if found is None:
                self._read_on(waiting, read_more)
                return
            if isinstance(found, FineError):
                self.problems[run_id] = str(found)
                self._sources.pop(run_id, None)
            else:
                self.problems.pop(run_id, None)
                self._summaries[run_id] = found
                self._sources[run_id] = source
            self.changed.emit(run_id)
            self._read_each(waiting[1:])

        if self._is_wanted:
            self._workspace.read(step, take, self._stop)
        else:
            self._stop()
