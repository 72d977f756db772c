"""The Review screen: which items are listed, and which of them is on show."""

from collections.abc import Collection

from PySide6.QtCore import QTimer

from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.findings.uses import is_about_dishonesty
from fine_gui.services.review.filter_counts import FilterCounter
from fine_gui.services.review.selection import Selection, Show, items_with_words, select
from fine_gui.ui.context import WindowContext
from fine_gui.ui.review.browsing import ReviewBrowser
from fine_gui.ui.review.list_rows import Viewer
from fine_gui.ui.review.queue_keeper import QueueKeeper
from fine_gui.ui.review.remembered_filters import remember_filters, remembered_filters
from fine_gui.ui.session.run_columns import RunColumns

_QUESTIONS_MEASURED = 100
_RECOUNT_MILLISECONDS = 50  # after a label, once the next item is painted


class ReviewScreen(ReviewBrowser):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._navigation = context.navigation
        self._word_hits: set[int] = set()
        self._counter: FilterCounter | None = None
        # As they were when the list was made. There are none while the run is still being read.
        self._listed_outcomes: list[Outcome] = []
        self._listed_stars: set[int] = set()
        self._left_at: tuple[str, int] | None = None  # a run's id, and the item that was on show
        self._last_shown: int | None = None  # to return to, after a list with nothing in it
        self.columns = RunColumns(context.workspace)
        self.keeper = QueueKeeper(
            context.workspace,
            queue=self.queue,
            strip=self.queue_strip,
            items=self.list,
            model=self.model,
            select=self._select,
        )
        self._connect(context)
        self._open_run()

    def _connect(self, context: WindowContext) -> None:
        workspace = context.workspace
        self._after_changes = QTimer(self, singleShot=True, interval=_RECOUNT_MILLISECONDS)
        self._after_changes.timeout.connect(self._count)
        self._after_changes.timeout.connect(self._show_selected)
        self.update_requested.connect(self.apply_filters)
        self.filters.changed.connect(self._follow_filters)
        self.filters.changed.connect(self._remember_filters)
        self.filters.counts_wanted.connect(self._count)
        self.filters.finished.connect(self.setFocus)
        self.columns.changed.connect(lambda: self.filters.offer_columns(self.columns.columns))
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.list.selectionModel().selectionChanged.connect(self._show_selected)
        self.keeper.wait_ended.connect(lambda: self._list(wanted=None, may_wait=False))
        self.keeper.reordered.connect(self._follow_new_order)
        context.navigation.label_missed.connect(self.keeper.note_missed_key)
        self.rail.step_requested.connect(self.step)
        self.pane.labelled.connect(self._step_after_label)
        self.pane.note_left.connect(self.setFocus)
        workspace.view_closing.connect(self._close_run)
        workspace.item_view_replaced.connect(self._open_run)
        workspace.view_replaced.connect(self._take_rest_of_run)
        workspace.items_changed.connect(self._note_changes)
        workspace.lens_changed.connect(self.apply_filters)
        workspace.preferences_changed.connect(self._follow_preferences)
        context.saver.notes_wanted.connect(self.pane.keep_note)
        context.saver.state_changed.connect(self.list.repaint_changed_rows)

    # Moving about

    def show_selection(self, selection: Selection) -> None:
        self.filters.set_selection(selection)
        self._remember_filters()
        if self._workspace.view:  # otherwise it is applied once the run has been read
            self.model.set_positions([])
            self._filter(wanted=None)
        self.setFocus()

    def step(self, rows: int) -> None:
        if self.keeper.is_waiting:
            self.keeper.end_wait()
        else:
            super().step(rows)

    def reveal(self, position: int) -> None:
        self.keeper.bring_back(position)
        if position not in self.model.positions:
            self.show_selection(Selection())
        if position in self.model.positions:  # it may not have been read yet
            self.list.go_to(self.model.positions.index(position))
        self._end_hold()

    # Making the list

    def apply_filters(self) -> None:
        self._filter(wanted=self._last_shown)

    def _follow_filters(self) -> None:
        """The likely mistakes begin with the likeliest. Any other list keeps the item on show."""
        self._filter(wanted=None if self.filters.selection.is_ranked else self._last_shown)

    def _filter(self, wanted: int | None) -> None:
        """List what the filters let through, and show the wanted item if it is among them."""
        view = self._workspace.view
        words = self.filters.selection.words
        if view is None:
            return
        notes_of = None if self._viewer().shows_others else self._workspace.annotator
        hits = self._word_hits = (
            items_with_words(view, words, notes_of=notes_of) if words else set()
        )
        self._is_searching = bool(words)
        self.pane.highlight(words)
        self.keeper.turn(self.filters.selection.is_ranked)
        self._list(wanted)

        def show_hits(in_long_texts: set[int]) -> None:
            if self._workspace.view is view and self._word_hits is hits:
                hits.update(in_long_texts)
                self._is_searching = False
                self._list(self._last_shown)

        self._workspace.search(words, show_hits)

    def _close_run(self) -> None:
        view = self._workspace.item_view
        if view and self._last_shown is not None:
            self._left_at = view.run.id, self._last_shown
        self._last_shown = None
        self.model.set_positions([])
        self._listed_outcomes = []
        self._counter = None
        self._show_selected()

    def _open_run(self) -> None:
        workspace = self._workspace
        view = workspace.item_view
        if view is None:
            return
        self.filters.forget_run()
        self.filters.subset.setEnabled(workspace.view is not None)
        self.filters.more.setEnabled(workspace.view is not None)
        position = workspace.opening_position
        if workspace.early_items:
            positions = workspace.early_items.positions
            self.list.fit_to([view.outcomes[at].question for at in positions])
            self._is_searching = False
            self.pane.highlight("")
            self._use_viewer()
            self._show_positions(list(positions), position)
        else:
            self.list.fit_to([outcome.question for outcome in view.outcomes[:_QUESTIONS_MEASURED]])
            # When the same run is loaded again, the next key must not land on another item.
            if self._left_at and self._left_at[0] == view.run.id:
                position = self._left_at[1]
            self._restore_filters(position)
            self._filter(wanted=position)
        if self.isVisible():
            self.setFocus()

    def _take_rest_of_run(self) -> None:
        """After its early items. The item on show stays, and words typed meanwhile are sought."""
        if self._workspace.view and not self._listed_outcomes:
            self.filters.subset.setEnabled(True)
            self.filters.more.setEnabled(True)
            self._restore_filters(self._last_shown)
            self.apply_filters()
            if self.pane.is_held and self.pane.position == self._position:
                self._end_hold()
                self.step(1)

    def _remember_filters(self) -> None:
        if view := self._workspace.item_view:
            remember_filters(view.run.id, self.filters.selection)

    def _restore_filters(self, position: int | None) -> None:
        """Unless they would take away the item that the user was at."""
        workspace = self._workspace
        assert workspace.view
        last = remembered_filters(workspace.view.run.id)
        if last == Selection() or self.filters.selection != Selection():
            return
        listed = select(workspace.view, last, stars=workspace.stars, annotator=workspace.annotator)
        if position in listed:
            self.filters.set_selection(last)

    def _viewer(self) -> Viewer:
        selection = self.filters.selection
        shows_others = self._workspace.shows_others or selection.is_about_team
        return Viewer(
            annotator=self._workspace.annotator,
            shows_others=shows_others,
            shows_team_outcomes=shows_others or selection.shows_team_outcomes,
        )

    def _use_viewer(self) -> None:
        adjudicating = self.filters.selection.show is Show.CONFLICTS
        if adjudicating != self.pane.adjudicating:
            self.pane.show_item(None)  # a half-typed note is saved in the mode that it began in
            self.pane.adjudicating = adjudicating
        viewer = self.model.viewer = self._viewer()
        self.pane.shows_others = viewer.shows_others
        self.pane.shows_team_outcomes = viewer.shows_team_outcomes

    def _follow_preferences(self) -> None:
        """Hiding unsafe text, or showing others' labels, changes how items look, and not which."""
        if self.model.viewer.annotator != self._workspace.annotator and self._workspace.view:
            self.apply_filters()
        else:
            self._use_viewer()
            self.pane.refresh()
            self.list.repaint_changed_rows()

    def _select(self) -> list[int]:
        assert self._workspace.view
        return select(
            self._workspace.view,
            self.filters.selection,
            word_hits=self._word_hits,
            stars=self._workspace.stars,
            annotator=self._workspace.annotator,
            shows_others=self.model.viewer.shows_others,
            ordering=self.keeper.ordering,
        )

    def _list(self, wanted: int | None, may_wait: bool = True) -> None:
        view = self._workspace.view
        assert view
        selection = self.filters.selection
        self._use_viewer()
        positions = self._select()
        if selection.is_ranked:
            positions = self.keeper.arrange(positions, wanted, may_wait)
        self._listed_outcomes = list(view.outcomes)
        self._listed_stars = set(self._workspace.stars)
        self.update_list.hide()
        if self.keeper.is_waiting:
            self.nothing.wait_for_queue()
        elif not positions:
            self.nothing.explain(view, selection, self._is_searching)
        self._count()
        self._show_positions(positions, wanted)

    def _show_positions(self, positions: list[int], wanted: int | None) -> None:
        self._pages.setCurrentWidget(self.pane if positions else self.nothing)
        self.rail.keep_room_for(f"{len(positions):,}")
        if positions != self.model.positions:
            self.model.set_positions(positions)
        if positions and self._position is None:
            number = positions.index(wanted) if wanted is not None and wanted in positions else 0
            self.list.go_to(number)
        else:
            self._show_current()
            self._show_selected()
            self.list.repaint_changed_rows()

    def _follow_new_order(self) -> None:
        self._pages.setCurrentWidget(self.pane)
        self.rail.keep_room_for(f"{len(self.model.positions):,}")
        self.keeper.show_current()
        self._show_place()
        self._read_ahead()
        self.list.repaint_changed_rows()
        self._after_changes.start()

    def _count(self) -> None:
        view = self._workspace.view
        if view is None:
            return
        annotator = self._workspace.annotator
        if self._counter is None or not self._counter.serves(view, annotator):
            self._counter = FilterCounter(view, annotator)
        counts = self._counter.count(
            self.filters.selection,
            word_hits=self._word_hits,
            stars=self._workspace.stars,
            column=self.filters.source_column.value,
            likely=self.keeper.likely,
        )
        in_use = self._counter.in_use(
            self._workspace.stars, expects_marks=is_about_dishonesty(view.run)
        )
        self.filters.show_counts(in_use, counts, view.run.words)

    # Following the list and the study

    def _show_current(self) -> None:
        position = self._position
        if position == self.pane.position:
            self.pane.refresh()
        else:
            self.pane.show_item(position)
        self._show_place()
        self.keeper.show_current()
        if position is not None:
            self._last_shown = position
            self._read_ahead()
        self._navigation.position_shown.emit(position)

    def _note_changes(self, changed: Collection[int]) -> None:
        self.list.repaint_changed_rows()
        if not self._after_changes.isActive():
            self._after_changes.start()
        if self.filters.selection != Selection() and any(map(self._differs_from_listed, changed)):
            self.update_list.show()

    def _differs_from_listed(self, position: int) -> bool:
        """Whether the item has changed since it was listed. Loading its texts is no change."""
        view = self._workspace.view
        if view is None or not self._listed_outcomes:
            return False
        is_starred = position in self._workspace.stars
        was_starred = position in self._listed_stars
        has_new_outcome = view.outcomes[position] is not self._listed_outcomes[position]
        return has_new_outcome or is_starred != was_starred
