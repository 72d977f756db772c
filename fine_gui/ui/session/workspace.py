"""The open study and the run on show. Screens read it, and it tells them what changed."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from fine_gui.services.review import run_view
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.storage.label_ledger import LabelLedger
from fine_gui.storage.sqlite import FileStudy
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.session.following import StudyFollower, run_ids
from fine_gui.ui.session.run_loading import EarlyItems, RunToShow, Wanted, load_run_to_show
from fine_gui.ui.session.workspace_state import WorkspaceState
from fine_gui.ui.workers import Worker

POLL_MILLISECONDS = 2000
_TEXTS_KEPT = 600
_FIRST_PAINT_MILLISECONDS = 100


class Workspace(WorkspaceState):
    """It opens studies and runs. Its fields and signals are those of `WorkspaceState`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._follower = StudyFollower(self, self._reader, self._read_anew)
        self.writer.written.connect(self.refresh)
        self._last_shown_run_id: str | None = None
        self._awaited: Wanted | None = None  # the last run that was asked for, until it is read
        self._put_off: Wanted | None = None  # what to read anew, should that one fail
        self._searcher = Worker("search", self)
        self._search = Task()
        self._poll_timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll_timer.timeout.connect(self.poll)

    @property
    def busy(self) -> bool:
        """Whether something is being read."""
        return self._reader.busy or self._searcher.busy or self.early_items is not None

    # Opening and closing

    def set_study(
        self,
        study: Study,
        run_id: str | None = None,
        judge_id: str | None = None,
        position: int | None = None,
    ) -> None:
        """Where the study lacks that run, judge or position, it opens as it would without."""
        # The run on show, in a file that has replaced its own, must come back at the same item.
        is_shown_again = run_id is not None and run_id == self._last_shown_run_id
        self._leave_study(lambda: None)
        self.study = study
        if isinstance(study, FileStudy):
            self.ledger = study.ledger = LabelLedger()
        self.study_opened.emit(study)
        self._open(Wanted(run_id, judge_id, position), may_be_early=not is_shown_again)
        self._poll_timer.start()

    def close_study(self, then: Callable[[], object] = lambda: None) -> None:
        """Show no study. `then` is called once its file is closed."""
        self._leave_study(then)
        self.runs = []
        self.removed_runs = []
        self.stars = set()
        self.texts = {}
        self.item_view_replaced.emit()
        self.view_replaced.emit()
        self.runs_changed.emit()

    def _leave_study(self, then: Callable[[], object]) -> None:
        self._search.cancel()
        self.view_closing.emit()
        self.study_closing.emit()
        study = self.study
        self.study = None
        self.view = None
        self.early_items = None
        self._awaited = None
        self._put_off = None
        self._follower.forget_missed()
        self.ledger = None
        if study:
            self._reader.submit(study.close, lambda _: then(), self.failed.emit)
        else:
            then()

    def close(self) -> None:
        self.closing.emit()
        self._poll_timer.stop()
        self._search.cancel()
        self.writer.close()
        self._searcher.close()
        self._reader.close()
        if self.study:
            self.study.close()

    # Showing a run

    def show_run(
        self,
        run_id: str | None,
        judge_id: str | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Show that run, or else the newest. The judge stays, if the run has one like it."""

        def show(loaded: RunToShow) -> None:
            self._show(loaded)
            if then:
                then()

        self._load(Wanted(run_id, judge_id), show)

    def _read_anew(self, run_id: str | None, judge_id: str | None = None) -> None:
        """After a change in the study. It must not replace a run that the user has asked for.

        The reader works in order, so a run that is still awaited is read with that change.
        """
        if self._awaited is None:
            self.show_run(run_id, judge_id)
        else:
            self._put_off = Wanted(run_id, judge_id)

    def _load(
        self, wanted: Wanted, on_done: Callable[[RunToShow], object], may_be_early: bool = False
    ) -> None:
        def stop_waiting() -> None:
            if self._awaited is wanted:
                self._awaited = None

        def done(loaded: RunToShow) -> None:
            stop_waiting()
            self._put_off = None
            on_done(loaded)

        def failed() -> None:
            stop_waiting()
            self._give_up_early_items()
            if put_off := self._put_off:
                self._put_off = None
                self._read_anew(put_off.run_id, put_off.judge_id)

        load = partial(
            load_run_to_show,
            wanted=wanted,
            may_be_early=may_be_early,
            shown_before=(self.view.judge, self.view.run) if self.view else None,
            reading=self.reading,
            annotator=self.annotator,
        )
        self._awaited = wanted
        self.read(load, done, failed)

    def _open(self, wanted: Wanted, may_be_early: bool) -> None:
        def show(loaded: RunToShow) -> None:
            if loaded.early_items:
                self._show_early_items(loaded, loaded.early_items)
            else:
                self._show(loaded)

        self._load(wanted, show, may_be_early)

    def _show_early_items(self, loaded: RunToShow, early: EarlyItems) -> None:
        def read_the_rest() -> None:
            if self.early_items is early:
                wanted = Wanted(early.view.run.id, early.view.lens.judge_id, loaded.position)
                self._load(wanted, show_the_rest)

        def show_the_rest(whole: RunToShow) -> None:
            if self.early_items is early:
                self._show(whole)

        self.early_items = early
        self._take_lists(loaded)
        self.item_view_replaced.emit()
        # Reading competes with painting, so it lets the first item go ahead.
        QTimer.singleShot(_FIRST_PAINT_MILLISECONDS, self, read_the_rest)

    def _give_up_early_items(self) -> None:
        if self.early_items:
            self.view_closing.emit()
            self.early_items = None
            self._follower.forget_missed()
            self.item_view_replaced.emit()

    def _take_lists(self, loaded: RunToShow) -> None:
        self._follower.start_from(loaded.sizes)
        self.runs = loaded.runs
        self.removed_runs = loaded.removed_runs
        self.stars = loaded.stars
        self.texts = loaded.first_texts
        self.opening_position = loaded.position

    def _show(self, loaded: RunToShow) -> None:
        shown_before = self.view
        early = self.early_items
        # Then the item on screen stays, with any half-typed note, and its labels can be undone.
        goes_on = early and loaded.view and loaded.view.run.id == early.view.run.id
        early_texts = self.texts if goes_on else {}
        if not goes_on:
            self.view_closing.emit()
        self._take_lists(loaded)
        self.texts = early_texts | self.texts
        self.view = loaded.view
        self._last_shown_run_id = loaded.view.run.id if loaded.view else None
        self.early_items = None
        missed = self._follower.hand_over_missed()
        for changes in missed:  # before anyone sees the view, which may have been read without them
            if self.view and (labels := changes.saved_labels.get(self.view.run.id)):
                self.view.update(labels)
        if not goes_on:
            self.item_view_replaced.emit()
        self.view_replaced.emit()
        self.runs_changed.emit()
        for changes in missed:
            # Whether the sizes count those events is not known, so the poll may read them again.
            self.refresh(replace(changes, saved_labels={}, own_label_events=0))
        if shown_before and shown_before.run.id in run_ids(loaded.removed_runs):
            self.shown_run_removed.emit(shown_before.run)
        QTimer.singleShot(300, self, self._prepare_ahead)  # once the run is painted
        self._follower.fill_ledger()

    # Reading more of the run

    def need_texts(self, positions: Collection[int]) -> None:
        if len(self.texts) > _TEXTS_KEPT:
            self.texts = {at: texts for at, texts in self.texts.items() if at in positions}
        if missing := set(positions) - self.texts.keys():
            self._follower.load_items(missing, with_texts=missing)

    def search(self, words: str, on_done: Callable[[set[int]], object]) -> None:
        """Search the long texts, ending any earlier search."""
        self._search.cancel()
        study = self.study
        view = self.view
        if words and study and view:
            task = self._search = Task()

            def search() -> set[int]:
                # Searching competes with painting, so the hits in questions go ahead.
                time.sleep(_FIRST_PAINT_MILLISECONDS / 1000)
                return run_view.positions_mentioning(study, view.run, words, task.check)

            self._searcher.submit(search, on_done, self.failed.emit)

    def _prepare_ahead(self) -> None:
        """So that the first search, and the first sort by id, are as quick as later ones."""
        if view := self.view:
            self._searcher.submit(
                lambda: (view.searchable, view.in_order_of_id), lambda _: None, self.failed.emit
            )

    # Following the study

    def poll(self) -> None:
        """Notice what other people and programs add to the study."""
        self._follower.poll()

    def refresh(self, changes: StudyChanges) -> None:
        """Bring the screens up to date. Every write, a run's progress and the poll end here."""
        self._follower.refresh(changes)
