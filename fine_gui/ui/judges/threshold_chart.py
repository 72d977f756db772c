"""Draws shares against the threshold. The lines differ in their dashes, not only in colour."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from fine_gui.ui.widgets.theme import colour

_GAP = 6
_DOT = 4.5
_LINES_HIGH = 9  # the least height, in lines of text


class ShareLine(NamedTuple):
    name: str
    colour: str  # a name in the theme
    style: Qt.PenStyle
    shares: Sequence[float]  # one for each step


class ThresholdChart(QWidget):
    """The steps are evenly spaced, as they are on the slider under it."""

    step_chosen = Signal(int)

    def __init__(self, steps: Sequence[float]) -> None:
        super().__init__()
        self._steps = steps
        self._lines: Sequence[ShareLine] = ()
        self._current: int | None = None
        self._chosen: float | None = None
        self._chosen_shares: Sequence[float] = ()
        self.setAccessibleName("Chart of what each threshold would do")
        self.setMinimumHeight(_LINES_HIGH * self.fontMetrics().height())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def side_margins(self) -> tuple[int, int]:
        """The room left and right of the lines."""
        return self.fontMetrics().horizontalAdvance("100%") + 2 * _GAP, 3 * _GAP

    def show_lines(self, lines: Sequence[ShareLine], current: int | None) -> None:
        self._lines = lines
        self._current = current
        self.setAccessibleDescription(" and ".join(line.name for line in lines))
        self.update()

    def show_choice(self, step: float | None, shares: Sequence[float]) -> None:
        """A typed threshold may lie between two steps. `shares` has one for each line."""
        self._chosen = step
        self._chosen_shares = shares
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        plot = self._plot()
        along = min(max((event.position().x() - plot.left()) / plot.width(), 0), 1)
        self.step_chosen.emit(round(along * (len(self._steps) - 1)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_axes(painter)
            self._draw_legend(painter)
            if self._current is not None:
                self._draw_upright(painter, self._current, _current_pen())
            for line in self._lines:
                painter.setPen(_pen(line))
                painter.drawPolyline([self._at(*point) for point in enumerate(line.shares)])
            if self._chosen is not None:
                self._draw_upright(painter, self._chosen, _chosen_pen())
                painter.setPen(Qt.PenStyle.NoPen)
                for line, share in zip(self._lines, self._chosen_shares, strict=False):
                    painter.setBrush(colour(line.colour))
                    painter.drawEllipse(self._at(self._chosen, share), _DOT, _DOT)

    def _plot(self) -> QRectF:
        left, right = self.side_margins
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(left, line + 2 * _GAP, -right, -line - _GAP)

    def _at(self, step: float, share: float) -> QPointF:
        plot = self._plot()
        along = step / max(len(self._steps) - 1, 1)
        return QPointF(plot.left() + along * plot.width(), plot.bottom() - share * plot.height())

    def _draw_upright(self, painter: QPainter, step: float, pen: QPen) -> None:
        painter.setPen(pen)
        painter.drawLine(self._at(step, 0), self._at(step, 1))

    def _draw_axes(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        plot = self._plot()
        for share in (0, 0.5, 1):
            start = self._at(0, share)
            painter.setPen(colour("border"))
            painter.drawLine(start, QPointF(plot.right(), start.y()))
            text = f"{share:.0%}"
            left = plot.left() - _GAP - metrics.horizontalAdvance(text)
            painter.setPen(colour("muted"))
            painter.drawText(QPointF(left, start.y() + metrics.ascent() / 2 - 1), text)
        # The numbers with the fewest digits get their place first.
        taken: list[QRectF] = []
        captions = [(f"{step:g}", index) for index, step in enumerate(self._steps)]
        for text, index in sorted(captions, key=lambda each: len(each[0].strip("0"))):
            width = metrics.horizontalAdvance(text)
            left = min(self._at(index, 0).x() - width / 2, self.width() - width)
            box = QRectF(left, plot.bottom() + _GAP, width, metrics.height())
            if not any(box.adjusted(-3 * _GAP, 0, 3 * _GAP, 0).intersects(each) for each in taken):
                taken.append(box)
                painter.drawText(QPointF(left, box.top() + metrics.ascent()), text)

    def _draw_legend(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        middle = metrics.height() / 2
        keys = [(line.name, _pen(line), False) for line in self._lines]
        if self._current is not None:
            keys.append(("Current", _current_pen(), True))
        if self._chosen is not None:
            keys.append(("Your choice", _chosen_pen(), True))
        left = self._plot().left()
        for name, pen, is_upright in keys:
            painter.setPen(pen)
            if is_upright:
                painter.drawLine(QPointF(left, 0), QPointF(left, metrics.height()))
            else:
                painter.drawLine(QPointF(left, middle), QPointF(left + 4 * _GAP, middle))
                left += 4 * _GAP
            painter.setPen(colour("text"))
            painter.drawText(QPointF(left + _GAP, metrics.ascent()), name)
            left += metrics.horizontalAdvance(name) + 4 * _GAP


def _pen(line: ShareLine) -> QPen:
    return QPen(colour(line.colour), 2, line.style)


def _current_pen() -> QPen:
    return QPen(colour("muted"), 2, Qt.PenStyle.DotLine)


def _chosen_pen() -> QPen:
    return QPen(colour("text"), 1)
