"""The brief's dots and bars. They are drawn as shapes, so their words stay real text."""

from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from fine_gui.reports.brief_colours import (
    BAR_TRACK,
    INK,
    SERIES,
    DotLook,
    dot_looks,
    hundred_dots,
)
from fine_gui.reports.document import Mood
from fine_gui.reports.pdf.boxes import NOTHING, Box, Part, Text, Words, beside, stack
from fine_gui.reports.story import BarChart, BarRow, DotGroup, StoryBar

SMALL_SIZE = 11
_DOT_PITCH = 9
_DOT_RADIUS = 3.1
_BAR_HEIGHT = 10
_COLUMN_GAP = 8
_LINE_GAP = 1.5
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
    if look.is_square:
        half = 0.9 * _DOT_RADIUS
        painter.drawRect(QRectF(x - half, y - half, 2 * half, 2 * half))
    else:
        painter.drawEllipse(QPointF(x, y), _DOT_RADIUS, _DOT_RADIUS)


def bar_table(chart: BarChart) -> Part:
    """A line for each row, and a column of bars for each series, so that many rows fit."""
    names = [Text(Words(row.name), size=SMALL_SIZE) for row in chart.rows]
    details = [_muted(row.detail) for row in chart.rows]
    details_width = _widest(details)
    figures_width = _figures_width(chart)
    cells = [_bars_with_figures(row, figures_width) for row in chart.rows]
    headings: list[Part] = [_muted(name) for name in chart.series]

    def lay_out(width: float) -> Box:
        bars_width = len(chart.series) * (_COLUMN_GAP + _SHORTEST_BAR + figures_width)
        room = max(width - bars_width - details_width, _NARROWEST_NAMES * width)
        names_width = min(_widest(names), room)

        def line(name: Part, detail: Part, parts: list[Part]) -> Part:
            columns: list[tuple[Part, float | None]] = [(name, names_width)]
            if details_width:
                columns.append((detail, details_width))
            columns += ((part, None) for part in parts)
            return beside(*columns, gap=_COLUMN_GAP, centred=True)

        lines = list(map(line, names, details, cells))
        if len(headings) > 1:
            lines.insert(0, line(_muted(""), _muted(""), headings))
        return stack(*lines, gap=_LINE_GAP)(width)

    return lay_out


def bar_pairs(chart: BarChart) -> Part:
    """For half of the width: a row's bars stand under its name, one above the other."""
    captions = [_muted(name) for name in chart.series]
    figures_width = _figures_width(chart)

    def lay_out(width: float) -> Box:
        room = max(width - figures_width - _SHORTEST_BAR, _NARROWEST_NAMES * width)
        captions_width = min(_widest(captions), room)
        lines: list[Part] = []
        for row in chart.rows:
            lines.append(Text(Words(row.name), Words(f" {row.detail}", _MUTED), size=SMALL_SIZE))
            bars = _bars_with_figures(row, figures_width)
            lines += (
                beside((caption, captions_width), (bar, None), gap=_COLUMN_GAP, centred=True)
                for caption, bar in zip(captions, bars, strict=True)
            )
        return stack(*lines, gap=_LINE_GAP)(width)

    return lay_out


def _muted(text: str) -> Text:
    return Text(Words(text, _MUTED), size=SMALL_SIZE)


def _widest(texts: Iterable[Text]) -> float:
    return max((text.width_on_one_line for text in texts), default=0)


def _figure(bar: StoryBar | None) -> Text:
    return Text(Words(bar.text if bar else "–"), size=SMALL_SIZE)


def _figures_width(chart: BarChart) -> float:
    return _widest(_figure(bar) for row in chart.rows for bar in row.bars)


def _bars_with_figures(row: BarRow, figures_width: float) -> list[Part]:
    return [
        beside((_bar(bar, colour), None), (_figure(bar), figures_width), gap=5, centred=True)
        for bar, colour in zip(row.bars, SERIES, strict=False)
    ]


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
