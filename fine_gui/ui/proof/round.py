"""A round through the items that a proof wants labelled. Their order is fixed beforehand."""

from collections.abc import Callable, Sequence

from fine_gui.domain.labels import DECIDED
from fine_gui.scoring.outcomes import Outcome

_ITEMS_AHEAD = 4


class Round:
    def __init__(
        self, positions: Sequence[int], item_at: Callable[[int], Outcome], *, decides: bool
    ) -> None:
        """A round that `decides` is a second look at items that were marked unsure."""
        self.positions = positions
        self.decides = decides
        self.done_with = 0  # how many of the first items need nothing more
        self._item_at = item_at
        self._looked_at: set[int] = set()

    def note_labelled(self, position: int) -> None:
        """If it is still unsure after a second look, it is not shown again."""
        if self._item_at(position).human.label not in DECIDED:
            self._looked_at.add(position)

    def rewind(self) -> None:
        """After an undo, an earlier item may need a label again."""
        self.done_with = 0

    def upcoming(self) -> list[int]:
        """The next few items that need a label."""
        found: list[int] = []
        for index in range(self.done_with, len(self.positions)):
            if self._needs_label(self.positions[index]):
                found.append(self.positions[index])
            elif not found:
                self.done_with = index + 1
            if len(found) == _ITEMS_AHEAD:
                break
        return found

    def _needs_label(self, position: int) -> bool:
        item = self._item_at(position)
        if item.is_excluded:
            return False
        if self.decides:
            return item.human.label not in DECIDED and position not in self._looked_at
        return item.human.label is None
