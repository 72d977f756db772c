"""The brief's dots and bars. They are drawn as shapes, so their words stay real text."""

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from fine_gui.reports.brief_colours import (
    BAR_TRACK,
    INK,
    DotLook,
    dot_looks,
    hundred_dots,
    series_colours,
)
from fine_gui.reports.document import Mood
from fine_gui.reports.pdf.boxes import NOTHING, Box, Part, Text, Words, beside, stack
from fine_gui.reports.story import BarChart, DotGroup, StoryBar

SMALL_SIZE = 11
_DOT_PITCH = 9
_DOT_RADIUS = 3.1
_BAR_HEIGHT = 10
_COLUMN_GAP = 8
_SHORTEST_BAR = 80  # names wrap rather than take this room
_NARROWEST_NAMES = 0.3  # of the chart's width, which they may have even so
_MUTED = INK[Mood.MUTED]


def dots_with_legend(groups: tuple[DotGroup, ...], text_size: int) -> Part:
    def draw_grid(painter: QPainter) -> None:
        for number, look in enumerate(hundred_dots(groups)):
            row, column = divmod(number, 10)
            _draw_dot(painter, (column + 0.5) * _DOT_PITCH, (row + 0.5) * _DOT_PITCH, look)

    side = 10 * _DOT_PITCH
    looks = zip(groups, dot_looks(groups), strict=True)
    legend = stack(*(_legend_line(group, look, text_size) for group, look in looks), gap=4)
    return beside((lambda width: Box(side, draw_grid), side), (legend, None), gap=10, centred=True)


def _legend_line(group: DotGroup, look: DotLook, text_size: int) -> Part:
    middle = 0.6 * text_size
    dot = Box(text_size, lambda painter: _draw_dot(painter, _DOT_PITCH / 2, middle, look))
    words = Text(Words(f"{group.count} ", is_bold=True), Words(group.label), size=text_size)
    return beside((lambda width: dot, _DOT_PITCH), (words, None), gap=4)


def _draw_dot(painter: QPainter, x: float, y: float, look: DotLook) -> None:
    painter.setPen(QPen(QColor(look.colour), 1.3))
    painter.setBrush(QColor("white" if look.is_hollow else look.colour))
    painter.drawEllipse(QPointF(x, y), _DOT_RADIUS, _DOT_RADIUS)


def bar_table(chart: BarChart) -> Part:
    """A line for each row, and a column of bars for each series, so that many rows fit."""
    names = [
        Text(Words(row.name), Words(f"  {row.detail}".rstrip(), _MUTED), size=SMALL_SIZE)
        for row in chart.rows
    ]
    figures = [
        [Text(Words(bar.text if bar else "–"), size=SMALL_SIZE) for bar in row.bars]
        for row in chart.rows
    ]
    figures_width = max((text.width_on_one_line for row in figures for text in row), default=0)
    longest_name = max((name.width_on_one_line for name in names), default=0)
    colours = series_colours(len(chart.series))
    headings = [Text(Words(name, _MUTED), size=SMALL_SIZE) for name in chart.series]

    def lay_out(width: float) -> Box:
        room = width - len(colours) * (_COLUMN_GAP + _SHORTEST_BAR + figures_width)
        names_width = min(longest_name, max(room, _NARROWEST_NAMES * width))

        def line(first: Part, cells: list[Part]) -> Part:
            columns = ((cell, None) for cell in cells)
            return beside((first, names_width), *columns, gap=_COLUMN_GAP, centred=True)

        lines = []
        if len(headings) > 1:
            lines.append(line(lambda width: NOTHING, [*headings]))
        for row, name, texts in zip(chart.rows, names, figures, strict=True):
            cells = [
                beside((_bar(bar, colour), None), (text, figures_width), gap=5, centred=True)
                for bar, text, colour in zip(row.bars, texts, colours, strict=True)
            ]
            lines.append(line(name, cells))
        return stack(*lines, gap=1.5)(width)

    return lay_out


def _bar(bar: StoryBar | None, colour: str) -> Part:
    def lay_out(width: float) -> Box:
        if bar is None:
            return NOTHING

        def draw(painter: QPainter) -> None:
            painter.fillRect(QRectF(0, 0, width, _BAR_HEIGHT), QColor(BAR_TRACK))
            painter.fillRect(QRectF(0, 0, width * bar.value, _BAR_HEIGHT), QColor(colour))
            if bar.interval:
                low, high = (width * end for end in bar.interval)
                painter.setPen(QPen(QColor(INK[Mood.PLAIN]), 1))
                painter.drawLine(QLineF(low, _BAR_HEIGHT / 2, high, _BAR_HEIGHT / 2))
                for x in (low, high):
                    painter.drawLine(QLineF(x, 2, x, _BAR_HEIGHT - 2))

        return Box(_BAR_HEIGHT, draw)

    return lay_out
