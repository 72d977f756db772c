"""Moving through Review's list, and saying where in it the user is."""

from fine_gui.ui.context import WindowContext
from fine_gui.ui.review.layout import ReviewLayout

_READ_AHEAD = 100


class ReviewBrowser(ReviewLayout):
    """It takes the list as it is. `ReviewScreen` decides what is on it."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._workspace = context.workspace
        self._is_searching = False  # the long texts, in the background

    @property
    def _position(self) -> int | None:
        current = self.list.currentIndex().row()
        return self.model.positions[current] if current >= 0 else None

    def step(self, rows: int) -> None:
        if not self.model.positions:
            return
        current = self.list.currentIndex().row()
        target = min(max(current + rows, 0), len(self.model.positions) - 1)
        self.list.go_to(target)
        if target == current and rows > 0 and self._workspace.view:
            self.count.setText("End of the list")
            self.rail.place.setText(f"{current + 1:,}\nof\n{current + 1:,}\n\nEnd")

    def _step_after_label(self) -> None:
        is_last = self.list.currentIndex().row() == len(self.model.positions) - 1
        if is_last and self._workspace.early_items:
            self.pane.hold()  # keys that are meant for the next items must not relabel this one
            self._show_place()
        else:
            self.step(1)

    def _end_hold(self) -> None:
        if self.pane.is_held:
            self.pane.show_item(self._position)
            self._show_place()

    def _show_place(self) -> None:
        number = self.list.currentIndex().row() + 1
        total = len(self.model.positions)
        if self._workspace.early_items:
            is_held = self.pane.is_held
            self.count.setText("Wait for the next item…" if is_held else "Reading the other items…")
            self.rail.place.setText("…")
            return
        place = f"{number:,} of {total:,}" if total else "No items"
        self.count.setText(f"{place} · searching…" if self._is_searching else place)
        self.rail.place.setText(f"{number:,}\nof\n{total:,}")

    def _read_ahead(self) -> None:
        current = self.list.currentIndex().row()
        positions = self.model.positions
        if current + 1 < len(positions):
            self.pane.prepare(positions[current + 1])
        near = positions[max(0, current - _READ_AHEAD // 4) : current + _READ_AHEAD // 2]
        if any(position not in self._workspace.texts for position in near):
            self._workspace.need_texts(
                positions[max(0, current - _READ_AHEAD // 2) : current + _READ_AHEAD]
            )

    def _show_selected(self) -> None:
        view = self._workspace.item_view
        positions = self.list.selected_positions
        if len(positions) < 2 or view is None:
            if self.pane.selected_positions:
                self.pane.selected_positions = ()
                self.pane.refresh()  # it may say that labels go one at a time
            self.selected.hide()
            return
        self.pane.selected_positions = positions
        are_excluded = all(view.outcomes[position].is_excluded for position in positions)
        self.selected.show_selected(len(positions), are_excluded)
