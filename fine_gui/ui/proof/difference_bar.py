"""A scale with "no difference" in its middle, and a difference's range on it."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from fine_gui.scoring.intervals import Rate
from fine_gui.services.proof.proof_wording import points
from fine_gui.ui.widgets.range_track import DOT, THICKNESS, paint_track
from fine_gui.ui.widgets.theme import colour

_ROOM = 1.25  # the scale reaches this many times as far as the range does


class DifferenceBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._found = Rate(0, 0, 0)
        self.setAccessibleName("The difference in accuracy, on a scale from worse to better")

    def show_range(self, found: Rate) -> None:
        self._found = found
        self.setAccessibleDescription(f"From {points(found.low)} to {points(found.high)}")
        self.setMinimumHeight(2 * self.fontMetrics().height() + 3 * THICKNESS)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        found = self._found
        reach = _ROOM * max(abs(found.low), abs(found.high)) or 1
        metrics = self.fontMetrics()
        middle = self.height() / 2
        side = metrics.horizontalAdvance("better") + 2 * DOT

        def x_of(difference: float) -> float:
            return self.width() / 2 + (self.width() / 2 - side) * difference / reach

        with QPainter(self) as painter:

            def caption(text: str, difference: float, top: float) -> None:
                start = x_of(difference) - metrics.horizontalAdvance(text) / 2
                painter.drawText(QPointF(start, top + metrics.ascent()), text)

            paint_track(painter, self, found, ends={"worse": -reach, "better": reach}, x_of=x_of)
            painter.setPen(colour("muted"))
            caption("no difference", 0, top=self.height() - metrics.height())
            painter.setPen(colour("accent"))
            caption(points(found.value), found.value, top=0)
            painter.setPen(QPen(colour("text"), 2))
            painter.drawLine(QPointF(x_of(0), middle - DOT), QPointF(x_of(0), middle + 2 * DOT))
