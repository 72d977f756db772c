"""A scale from 0 to 100, with an estimate's range on it and the judge's figure beside."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from fine_gui.domain.text import percent
from fine_gui.scoring.intervals import Rate
from fine_gui.ui.widgets.range_track import DOT, THICKNESS, paint_track
from fine_gui.ui.widgets.theme import colour


class RangeBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._found: Rate | None = None
        self._by_judge: float | None = None
        self.setAccessibleName("The score on a scale from 0 to 100")
        self.setMinimumHeight(2 * self.fontMetrics().height() + 3 * THICKNESS)

    def show_range(self, found: Rate, by_judge: float | None) -> None:
        self._found = found
        self._by_judge = by_judge
        self.setMinimumHeight(2 * self.fontMetrics().height() + 3 * THICKNESS)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        found = self._found
        if found is None:
            return
        metrics = self.fontMetrics()
        middle = self.height() / 2
        left = metrics.horizontalAdvance("0%") + 2 * DOT
        right = self.width() - metrics.horizontalAdvance("100%") - 2 * DOT

        def x_of(share: float) -> float:
            return left + (right - left) * share

        with QPainter(self) as painter:

            def caption(text: str, share: float, top: float) -> None:
                width = metrics.horizontalAdvance(text)
                start = min(max(x_of(share) - width / 2, 0), self.width() - width)
                painter.drawText(QPointF(start, top + metrics.ascent()), text)

            paint_track(painter, self, found, ends={"0%": 0, "100%": 1}, x_of=x_of)
            painter.setPen(colour("accent"))
            caption(f"people {percent(found.value)}", found.value, top=0)
            if self._by_judge is not None:
                x = x_of(self._by_judge)
                painter.setPen(QPen(colour("text"), 2))
                painter.drawLine(QPointF(x, middle - DOT), QPointF(x, middle + 2 * DOT))
                below = self.height() - metrics.height()
                caption(f"judge {percent(self._by_judge)}", self._by_judge, top=below)
