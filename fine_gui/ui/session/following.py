"""Keeps the run on show current, as this window and others add to the study."""

from collections.abc import Collection
from functools import partial
from typing import Protocol

from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.review import run_view
from fine_gui.services.review.run_view import ItemTexts, Loaded, RunView
from fine_gui.services.review.stars import starred
from fine_gui.services.studies import RunLists, Sizes, Study, run_lists, sizes
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.session.polling import KnownSizes
from fine_gui.ui.session.workspace_state import WorkspaceState
from fine_gui.ui.workers import Worker


class ShowRun(Protocol):
    def __call__(self, run_id: str | None, judge_id: str | None = None) -> None: ...


class StudyFollower:
    def __init__(self, state: WorkspaceState, reader: Worker, show_run: ShowRun) -> None:
        """`show_run` reads a run anew, for the changes that a view cannot take in."""
        self._state = state
        self._reader = reader
        self._show_run = show_run
        self._known = KnownSizes(Sizes())
        self._missed: list[StudyChanges] = []  # what changed while only the early items were there

    def start_from(self, counts: Sizes) -> None:
        """The study had these sizes when the run on show was read."""
        self._known = KnownSizes(counts)

    def forget_missed(self) -> None:
        self._missed = []

    def hand_over_missed(self) -> list[StudyChanges]:
        missed = self._missed
        self._missed = []
        return missed

    def poll(self) -> None:
        study = self._state.study
        own_events_before = self._known.own_label_events

        def take(now: Sizes) -> None:
            if self._state.study is not study:
                return
            self._state.polled.emit(None)
            # A label of ours that crossed this reading would make the count ambiguous.
            if own_events_before == self._known.own_label_events and not self._state.writer.busy:
                self.refresh(self._known.catch_up(now, ignores_replies=self._state.running_here))

        def failed(error: BaseException) -> None:
            # It is not shown: the next thing that the user does will report it.
            if self._state.study is study:
                self._state.polled.emit(error)

        if study and not self._reader.busy and not self._state.early_items:
            self._reader.submit(lambda: sizes(study), take, failed)

    def refresh(self, changes: StudyChanges) -> None:
        if self._state.early_items:
            self._refresh_early_items(self._state.early_items.view, changes)
            return
        self._known.own_label_events += changes.own_label_events
        self._known.own_audit_draws += changes.own_audit_draws
        if self._state.view and self._state.view.run.id in changes.saved_labels:
            self._take_labels(self._state.view, changes.saved_labels[self._state.view.run.id])
        if changes.runs or changes.replies:
            self._state.read(run_lists, partial(self._take_runs, has_new_replies=changes.replies))
        if changes.items:
            self.load_items(changes.items, with_texts=self._state.texts.keys() & changes.items)
        if changes.labels:
            self.fill_ledger()
            if not changes.replies:  # otherwise the labels are read along with the replies
                self._state.read_for_view(run_view.load_labels, self._take_labels)
        if changes.entries:
            self._state.read_for_view(starred, self._take_stars)
            self._state.entries_changed.emit()
        if changes.audits:
            self._state.audits_changed.emit()
        if changes.saved_labels or changes.labels:
            self._state.labels_refreshed.emit()

    def _refresh_early_items(self, view: RunView, changes: StudyChanges) -> None:
        """A saved label shows at once. All else waits for the whole run."""
        self._missed.append(changes)
        if view.run.id in changes.saved_labels:
            self._take_labels(view, changes.saved_labels[view.run.id])
        if changes.saved_labels or changes.labels:
            self._state.labels_refreshed.emit()

    def _take_labels(self, view: RunView, labels: Loaded) -> None:
        self._state.items_changed.emit(view.update(labels))

    def _take_stars(self, view: RunView, stars: set[int]) -> None:
        changed = stars ^ self._state.stars
        self._state.stars = stars
        if changed:
            self._state.items_changed.emit(changed)

    def _take_runs(self, lists: RunLists, has_new_replies: bool) -> None:
        runs, removed = lists
        view = self._state.view
        if run_ids(removed) != run_ids(self._state.removed_runs):
            # A view only gains labels, so it is read anew without those that stop carrying.
            self._show_run(view.run.id if view else None)
            return
        is_another_list = runs != self._state.runs
        self._state.runs = runs
        self._state.removed_runs = removed
        if view is None:
            if runs:
                self._show_run(None)
            return
        run = next(run for run in runs if run.id == view.run.id)
        if run.item_count != view.run.item_count:  # it was updated, and a view cannot grow
            self._show_run(run.id, view.lens.judge_id)
            return
        is_adopted = run.adopted_judge_id != view.run.adopted_judge_id
        must_read_items = has_new_replies or run != view.run
        if must_read_items:
            view.set_run(run)  # first, as a new panel changes the outcomes
            self.load_items(None, with_texts=set(self._state.texts))
        if is_adopted:
            self._state.set_lens(Lens(run.default_judge.id, self._state.reading))
        if is_another_list:
            self._state.runs_changed.emit()
        if must_read_items:
            # An audit is checked against the replies as they are now.
            self._state.audits_changed.emit()

    def load_items(self, positions: Collection[int] | None, with_texts: set[int]) -> None:
        """Without positions, every item."""

        def load(study: Study, run: Run) -> tuple[Loaded, dict[int, ItemTexts]]:
            # Texts second: they may be ahead of the outcomes, but never lack what those count.
            outcomes = run_view.load_outcomes(study, run, positions)
            return outcomes, run_view.load_texts(study, run, with_texts)

        def take(view: RunView, loaded: tuple[Loaded, dict[int, ItemTexts]]) -> None:
            outcomes, texts = loaded
            self._state.texts.update(texts)
            changed = view.update(outcomes)
            self._state.items_changed.emit(changed | with_texts)
            # Texts that were still on their way when this read began may be behind.
            if behind := (changed & self._state.texts.keys()) - with_texts:
                self.load_items(behind, with_texts=behind)

        self._state.read_for_view(load, take)

    def fill_ledger(self) -> None:
        """It is read in small steps, so that neither a label nor the next item waits for it."""
        ledger = self._state.ledger
        if ledger is None:
            return

        def read_more(study: Study) -> bool:
            try:
                return ledger.read_more(study)
            except (FineError, ValueError):  # the poll and the check for damage report these
                return False

        self._state.read(read_more, lambda has_more: self.fill_ledger() if has_more else None)


def run_ids(runs: list[Run]) -> set[str]:
    return {run.id for run in runs}
