"""Keeps Review's list in the order of the likely mistakes, without moving what the user has met."""

from collections.abc import Callable
from itertools import filterfalse
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from fine_gui.scoring.learning.doubts import without_labels
from fine_gui.ui.review.item_list import ItemList, ItemModel
from fine_gui.ui.review.queue_strip import QueueStrip
from fine_gui.ui.session.mistake_queue import MistakeQueue
from fine_gui.ui.session.workspace import Workspace

if TYPE_CHECKING:
    from fine_gui.services.mistakes.finder import Ordering

# A list that opens in the right order spends no label on a wrong first item. That is worth a
# short wait, though not for a large run, whose first ordering would take longer anyway.
WAIT_MILLISECONDS = 1500
_WAITS_BELOW = 5000  # items
_TEXTS_AHEAD = 30
_TOO_EARLY = "This item came up before the likely mistakes were found."
_KEY_TOO_EARLY = "Your key came before any item, so it labelled nothing."
_THEY_FOLLOW = "The likely mistakes begin after this item. Label it, or press J."


class QueueKeeper(QObject):
    wait_ended = Signal()  # the list is empty, and should be made now
    reordered = Signal()

    def __init__(
        self,
        workspace: Workspace,
        *,
        queue: MistakeQueue,
        strip: QueueStrip,
        items: ItemList,
        model: ItemModel,
        select: Callable[[], list[int]],
    ) -> None:
        """`select` gives what the filters let through, in the order of `ordering`."""
        super().__init__(items)
        self._workspace = workspace
        self._queue = queue
        self._strip = strip
        self._list = items
        self._model = model
        self._select = select
        self.is_on = False
        self.ordering: Ordering | None = None  # the one that the rows follow
        self._others_have_labelled = False  # as of that ordering
        self._has_missed_a_key = False
        # What each item said of itself when it was first shown. A refit must not reword that.
        self._reasons: dict[int, str] = {}
        self._ever_shown: set[int] = set()
        self._waiting = QTimer(self, singleShot=True)
        self._waiting.timeout.connect(self.wait_ended)
        queue.ordered.connect(self._read_first_items)
        workspace.view_closing.connect(self._leave_run)

    @property
    def is_waiting(self) -> bool:
        return self._waiting.isActive()

    @property
    def likely(self) -> list[int] | None:
        """The likely mistakes. None unless they are listed, or nothing has changed since."""
        is_known = self.is_on or self._queue.is_current
        return self.ordering.positions if self.ordering and is_known else None

    def turn(self, is_on: bool) -> None:
        """A list is about to be made, in the order of the likely mistakes or in another."""
        self.is_on = is_on
        self._waiting.stop()
        self._reasons = {}
        if is_on:
            self._queue.start()
        else:
            self._queue.stop()
            self._ever_shown = set()
        self._has_missed_a_key = False
        self._take_ordering()
        self._strip.setVisible(is_on)
        self._strip.refresh()

    def _take_ordering(self) -> None:
        self.ordering = self._queue.ordering
        view = self._workspace.view
        if view and self.is_on:
            me = self._workspace.annotator
            stances = (each for at in view.with_history for each in view.outcomes[at].stances)
            self._others_have_labelled = any(stance.annotator != me for stance in stances)

    def note_missed_key(self) -> None:
        """A label key found no item. After a wait, the first item says so."""
        self._has_missed_a_key = self.is_waiting

    def _leave_run(self) -> None:
        self.turn(False)

    def arrange(self, positions: list[int], wanted: int | None, may_wait: bool) -> list[int]:
        """A new list. The wanted item goes first, so that no likelier one is left above it."""
        view = self._workspace.view
        assert view
        if wanted is not None and wanted in positions:
            self._waiting.stop()
            positions.remove(wanted)
            return [wanted, *positions]
        is_quick = self.ordering is not None or view.run.item_count < _WAITS_BELOW
        if may_wait and is_quick and not (self._queue.is_current or self._queue.is_halted):
            self._waiting.start(WAIT_MILLISECONDS)
            return []
        return positions

    def end_wait(self) -> None:
        self._waiting.stop()
        self.wait_ended.emit()

    def show_current(self) -> None:
        if not self.is_on:
            return
        current = self._list.currentIndex().row()
        positions = self._model.positions
        self._queue.refits_after_each_label = current >= len(positions) - 1
        if current < 0:
            self._strip.show_reason("")
            return
        position = positions[current]
        self._ever_shown.add(position)
        if position not in self._reasons:
            self._reasons[position] = self._reason(position)
        reason = self._reasons[position]
        self._has_missed_a_key &= len(self._reasons) == 1
        self._strip.show_reason(f"{_KEY_TOO_EARLY} {reason}" if self._has_missed_a_key else reason)

    def _reason(self, position: int) -> str:
        if self.ordering is None:
            return _TOO_EARLY
        if reasons := self.ordering.reasons(position):
            if self._others_have_labelled and not self._model.viewer.shows_others:
                reasons = without_labels(reasons)
            return f"Why it is here: {'; '.join(reasons)}."
        return "This one is not among the likely mistakes."

    def bring_back(self, position: int) -> None:
        """An undo must reach an item that the queue showed, even if it has left the list since."""
        positions = self._model.positions
        if position in self._ever_shown and position not in positions:
            current = max(self._list.currentIndex().row(), 0)
            self._waiting.stop()
            self._model.insert(current, position)
            self._list.go_to(current)
            self.reordered.emit()

    def _read_first_items(self) -> None:
        """The rows change only once their texts are there, so that no key has to wait for one."""
        ordering = self._queue.ordering
        if not self.is_on:
            return
        if ordering and self._model.positions:
            current = self._list.currentIndex().row()
            near = self._model.positions[max(current - _TEXTS_AHEAD, 0) : current + _TEXTS_AHEAD]
            self._workspace.need_texts([*near, *ordering.positions[:_TEXTS_AHEAD]])
        self._workspace.read(lambda _: None, lambda _: self._reorder())

    def _reorder(self) -> None:
        if not self.is_on:
            return
        has_new_order = self._queue.ordering is not self.ordering
        self._take_ordering()
        if not self._model.positions:
            self.end_wait()
        elif has_new_order and self.ordering:
            staying = self._rows_that_stay()
            above = set(self._model.positions[:staying])
            self._model.replace_from(staying, list(filterfalse(above.__contains__, self._select())))
            self._point_to_the_next()
            self.reordered.emit()

    def _rows_that_stay(self) -> int:
        """All down to the item on show or the last selected, and those the user came back from."""
        positions = self._model.positions
        staying = max(self._list.currentIndex().row(), self._list.last_selected_row) + 1
        while staying < len(positions) and positions[staying] in self._reasons:
            staying += 1
        return staying

    def _point_to_the_next(self) -> None:
        """An item that was on show before there was an order may turn out to belong there."""
        assert self.ordering
        position = self._model.positions[self._list.currentIndex().row()]
        if self._reasons.get(position) == _TOO_EARLY:
            others_follow = self.ordering.positions and not self.ordering.reasons(position)
            self._reasons[position] = _THEY_FOLLOW if others_follow else self._reason(position)
