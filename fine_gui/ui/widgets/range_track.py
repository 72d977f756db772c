"""Paints an estimate and its range on a track, for the bars that differ only in their scale."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from fine_gui.scoring.intervals import Rate
from fine_gui.ui.widgets.theme import colour

THICKNESS = 10
DOT = 6  # the radius of the estimate's mark


def paint_track(
    painter: QPainter,
    bar: QWidget,
    found: Rate,
    *,
    ends: dict[str, float],
    x_of: Callable[[float], float],
) -> None:
    """`ends` holds the caption and the value of the scale's left end, and then of its right."""
    middle = bar.height() / 2

    def span(low: float, high: float) -> QRectF:
        return QRectF(x_of(low), middle - THICKNESS / 2, x_of(high) - x_of(low), THICKNESS)

    left, right = ends
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour("muted"))
    centred = Qt.AlignmentFlag.AlignVCenter
    painter.drawText(bar.rect(), centred | Qt.AlignmentFlag.AlignLeft, left)
    painter.drawText(bar.rect(), centred | Qt.AlignmentFlag.AlignRight, right)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour("border"))
    painter.drawRoundedRect(span(ends[left], ends[right]), 4, 4)
    band = colour("accent")
    band.setAlpha(120)
    painter.setBrush(band)
    painter.drawRoundedRect(span(found.low, found.high), 4, 4)
    painter.setBrush(colour("accent"))
    painter.drawEllipse(QPointF(x_of(found.value), middle), DOT, DOT)
