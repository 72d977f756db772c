"""The dots and the bars of a slide. Their words are labels, which a screen reader can read."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QSizePolicy

from fine_gui.reports.document import Mood
from fine_gui.reports.story import BarChart, DotGroup, StoryBar
from fine_gui.ui.present.slide_parts import GAP, SlideText
from fine_gui.ui.widgets.basic import STRETCH, Text, column, row, set_tone
from fine_gui.ui.widgets.theme import Tone, colour

_DOTS_IN_A_ROW = 10
_NARROW_ROW = 40
_SERIES_COLOURS = ("accent", "disabled")
_Policy = QSizePolicy.Policy


def _dot_colour(mood: Mood) -> QColor:
    return colour("disabled" if mood is Mood.MUTED else mood.value)


class _Drawing(QLabel):
    """A label without text, so that it is sized by the stage's type as its neighbours are."""

    @property
    def line_height(self) -> int:
        return self.fontMetrics().height()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError


def _draw_dot(painter: QPainter, centre: QPointF, radius: float, mood: Mood) -> None:
    """Each mood has a shape too, for those who cannot tell the colours apart."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_dot_colour(mood))
    if mood is Mood.BAD:
        side = 1.8 * radius
        square = QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)
        painter.drawRoundedRect(square, radius / 4, radius / 4)
    elif mood is Mood.WARNING:
        painter.setPen(QPen(_dot_colour(mood), 0.45 * radius))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, 0.78 * radius, 0.78 * radius)
    else:
        painter.drawEllipse(centre, radius, radius)


class Dots(_Drawing):
    def __init__(self, groups: Sequence[DotGroup]) -> None:
        super().__init__()
        self._moods = [group.mood for group in groups for _ in range(group.count)]
        self.setSizePolicy(_Policy.Expanding, _Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(10, 10) * self.line_height

    def draw(self, painter: QPainter) -> None:
        side = min(self.width(), self.height())
        step = side / _DOTS_IN_A_ROW
        top = (self.height() - side) / 2
        for index, mood in enumerate(self._moods):
            line, place = divmod(index, _DOTS_IN_A_ROW)
            centre = QPointF((place + 0.5) * step, top + (line + 0.5) * step)
            _draw_dot(painter, centre, 0.4 * step, mood)


class _LegendMark(_Drawing):
    def __init__(self, mark: Mood | str) -> None:
        """The mood of a group of dots, or the colour of a series of bars."""
        super().__init__()
        self._mark = mark
        self.setSizePolicy(_Policy.Fixed, _Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.line_height, self.line_height)

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect())
        if isinstance(self._mark, Mood):
            _draw_dot(painter, box.center(), 0.4 * box.width(), self._mark)
        else:
            inset = box.width() / 5
            painter.fillRect(box.adjusted(inset, inset, -inset, -inset), colour(self._mark))


class _Bars(_Drawing):
    """One bar for each series, on a track that stands for 100%. None leaves its place empty."""

    def __init__(self, bars: Sequence[StoryBar | None], colours: Sequence[str]) -> None:
        super().__init__()
        self._bars = bars
        self._colours = colours
        self.setSizePolicy(_Policy.Expanding, _Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(10 * self.line_height, self.line_height)

    def draw(self, painter: QPainter) -> None:
        step = min(0.8 * self.height() / len(self._bars), 1.5 * self.line_height)
        top = (self.height() - step * len(self._bars)) / 2
        for place, bar in enumerate(self._bars):
            if bar:
                track = QRectF(2, top + place * step, self.width() - 4, 0.92 * step)
                self._draw_bar(painter, track, bar, colour(self._colours[place]))

    def _draw_bar(self, painter: QPainter, track: QRectF, bar: StoryBar, fill: QColor) -> None:
        painter.fillRect(track, colour("window"))
        filled = QRectF(track)
        filled.setWidth(track.width() * bar.value)
        painter.fillRect(filled, fill)
        if bar.interval is None:
            return
        low, high = (track.left() + track.width() * end for end in bar.interval)
        middle = track.center().y()
        tick = track.height() / 3
        lines = [QLineF(end, middle - tick, end, middle + tick) for end in (low, high)]
        lines.append(QLineF(low, middle, high, middle))
        # The wider line is an outline, without which the interval would not show on its bar.
        for name, width in (("surface", 5), ("text", 10)):
            painter.setPen(QPen(colour(name), self.line_height / width))
            painter.drawLines(lines)


def dots_with_legend(groups: Sequence[DotGroup]) -> QLayout:
    legend = column(STRETCH, gap=2)
    for group in groups:
        count = SlideText(str(group.count), "headline", group.mood)
        legend.addLayout(row(_LegendMark(group.mood), (count, 1)))
        legend.addWidget(SlideText(group.label, "small"))
        legend.addStretch(1)
    return row((Dots(groups), 5), (legend, 3), gap=GAP)


def _title_and_legend(chart: BarChart, *, is_in_one_line: bool) -> QLayout:
    entries = []
    if len(chart.series) > 1:
        for name, colour_name in zip(chart.series, _SERIES_COLOURS, strict=False):
            entries.append(row(_LegendMark(colour_name), Text(name, "small"), STRETCH, gap=4))
    title = SlideText(chart.title, "heading")
    if is_in_one_line:
        return column(title, row(*entries, (row(STRETCH), 1), gap=GAP), gap=2)
    return column(title, *entries, gap=2)


def _figure(bar: StoryBar, series: int) -> Text:
    """In the colour of its bar."""
    figure = Text(bar.text, "caption")
    set_tone(figure, Tone.ACCENT if series == 0 else Tone.PLAIN)
    return figure


def wide_bar_chart(chart: BarChart) -> QLayout:
    """A line for each name, so that a dozen fit."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(GAP)
    grid.setVerticalSpacing(0)
    grid.setColumnStretch(2, 1)
    for line, bar_row in enumerate(chart.rows):
        grid.setRowStretch(line, 1)
        grid.addWidget(Text(bar_row.name, "small"), line, 0)
        grid.addWidget(Text(bar_row.detail, "muted"), line, 1)
        grid.addWidget(_Bars(bar_row.bars, _SERIES_COLOURS), line, 2)
        for series, bar in enumerate(bar_row.bars):
            if bar:
                grid.addWidget(_figure(bar, series), line, 3 + series)
    return column(_title_and_legend(chart, is_in_one_line=True), (grid, 1), gap=6)


def narrow_bar_chart(chart: BarChart) -> QLayout:
    """Each name stands above its bars."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(GAP)
    grid.setVerticalSpacing(0)
    grid.setColumnStretch(0, 1)
    for bar_row in chart.rows:
        name = column(SlideText(bar_row.name, "caption"), SlideText(bar_row.detail, "muted"), gap=0)
        name.setContentsMargins(0, GAP, 0, 0)
        grid.addLayout(name, grid.rowCount(), 0, 1, 2)
        for series, bar in enumerate(bar_row.bars):
            if bar:
                line = grid.rowCount()
                grid.setRowMinimumHeight(line, _NARROW_ROW)
                track = _Bars([bar], [_SERIES_COLOURS[series]])
                track.setMinimumWidth(100)
                grid.addWidget(track, line, 0)
                grid.addWidget(_figure(bar, series), line, 1)
    return column(_title_and_legend(chart, is_in_one_line=False), grid, gap=0)
