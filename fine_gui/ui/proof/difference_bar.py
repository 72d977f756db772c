"""A scale with "no difference" in its middle, and a difference's range on it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from fine_gui.scoring.intervals import Rate
from fine_gui.services.proof.proof_wording import points
from fine_gui.ui.widgets.theme import colour

_THICKNESS = 10
_DOT = 6  # the radius of the estimate's mark
_ROOM = 1.25  # the scale reaches this many times as far as the range does


class DifferenceBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._found = Rate(0, 0, 0)
        self.setAccessibleName("The difference in accuracy, on a scale from worse to better")

    def show_range(self, found: Rate) -> None:
        self._found = found
        self.setAccessibleDescription(f"From {points(found.low)} to {points(found.high)}")
        self.setMinimumHeight(2 * self.fontMetrics().height() + 3 * _THICKNESS)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        found = self._found
        reach = _ROOM * max(abs(found.low), abs(found.high)) or 1
        metrics = self.fontMetrics()
        middle = self.height() / 2
        side = metrics.horizontalAdvance("better") + 2 * _DOT

        def x_of(difference: float) -> float:
            return self.width() / 2 + (self.width() / 2 - side) * difference / reach

        def span(low: float, high: float) -> QRectF:
            return QRectF(x_of(low), middle - _THICKNESS / 2, x_of(high) - x_of(low), _THICKNESS)

        with QPainter(self) as painter:

            def caption(text: str, difference: float, top: float) -> None:
                start = x_of(difference) - metrics.horizontalAdvance(text) / 2
                painter.drawText(QPointF(start, top + metrics.ascent()), text)

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("muted"))
            centred = Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect(), centred | Qt.AlignmentFlag.AlignLeft, "worse")
            painter.drawText(self.rect(), centred | Qt.AlignmentFlag.AlignRight, "better")
            caption("no difference", 0, top=self.height() - metrics.height())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("border"))
            painter.drawRoundedRect(span(-reach, reach), 4, 4)
            band = colour("accent")
            band.setAlpha(120)
            painter.setBrush(band)
            painter.drawRoundedRect(span(found.low, found.high), 4, 4)
            painter.setBrush(colour("accent"))
            painter.drawEllipse(QPointF(x_of(found.value), middle), _DOT, _DOT)
            painter.setPen(colour("accent"))
            caption(points(found.value), found.value, top=0)
            painter.setPen(QPen(colour("text"), 2))
            painter.drawLine(QPointF(x_of(0), middle - _DOT), QPointF(x_of(0), middle + 2 * _DOT))
