"""A matplotlib figure laid out in pixels, with text that is measured before it is placed."""

import logging
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from fine_gui.domain.text import excerpt, visible
from fine_gui.reports.document import ChartMark

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # a fallback may lack bold

DPI = 72  # so that a point is a pixel
FONT_SIZE = 12.5
LINE_HEIGHT = 16
# For the scripts that matplotlib's own font lacks.
_FALLBACKS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Malgun Gothic",
    "Arial Unicode MS",
)


class Palette(NamedTuple):
    """The series are Okabe and Ito's colours, which colour-blind readers can tell apart."""

    background: str
    text: str
    muted: str
    line: str
    series: tuple[str, ...]


LIGHT = Palette(
    background="#ffffff",
    text="#1c2330",
    muted="#576175",
    line="#d5d9e0",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
)
DARK = Palette(
    background="#1f242c",
    text="#e6e9ef",
    muted="#a1aabb",
    line="#373e4b",
    series=("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00"),
)

Box = tuple[float, float, float, float]  # left, top, width, height


class ClickTarget(NamedTuple):
    """The place where a mark was drawn, so that a click there can open its items."""

    box: Box
    mark: ChartMark


@cache
def _families() -> list[str]:
    if not _installed_fallbacks():
        _add_newer_fonts()
    return ["DejaVu Sans", *_installed_fallbacks()]


def _installed_fallbacks() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in _FALLBACKS if name in installed]


def _add_newer_fonts() -> None:
    """matplotlib lists the fonts once and for all, so it misses one that is installed later."""
    listed = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - listed:
        with suppress(OSError, RuntimeError, ValueError):  # a font that it cannot read
            font_manager.fontManager.addfont(path)


@cache
def _font(size: float, bold: bool) -> font_manager.FontProperties:
    return font_manager.FontProperties(
        family=_families(), size=size, weight="bold" if bold else "normal"
    )


@cache
def _character_width(character: str) -> float:
    def measure(text: str) -> float:
        font = _font(FONT_SIZE, bold=False)
        width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
        return float(width)

    # Measured between two bars, since a space on its own has no outline.
    return measure(f"|{character}|") - measure("||")


def text_width(text: str) -> float:
    return 1.03 * sum(map(_character_width, text))


def wrapped(text: str, width: float, most_lines: int = 3) -> list[str]:
    """Break text into lines, at spaces where possible. What does not fit becomes an ellipsis."""
    rest = excerpt(visible(text[:1200]), 300)
    lines: list[str] = []
    while rest:
        length = _characters_that_fit(rest, width)
        if length < len(rest):
            if len(lines) + 1 == most_lines:
                return [*lines, rest[: max(length - 2, 1)].rstrip() + "…"]
            last_space = rest.rfind(" ", 0, length + 1)
            after_hyphen = rest.rfind("-", 0, length) + 1  # a model's name has no spaces
            if last_space > 0:
                length = last_space
            elif after_hyphen > length / 2:
                length = after_hyphen
        length = max(length, 1)
        lines.append(rest[:length])
        rest = rest[length:].lstrip()
    return lines


def _characters_that_fit(text: str, width: float) -> int:
    used = 0.0
    for count, character in enumerate(text):
        used += text_width(character)
        if used > width:
            return count
    return len(text)


class Canvas:
    """A drawing with its origin at the top left. `finish` sets its height once that is known."""

    def __init__(self, width: int, palette: Palette) -> None:
        self.width = width
        self.height = 0
        self.palette = palette
        self.targets: list[ClickTarget] = []
        self.figure = Figure(dpi=DPI, facecolor=palette.background)
        FigureCanvasAgg(self.figure)
        self._axes: Axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def finish(self, height: float) -> None:
        self.height = round(height)
        self.figure.set_size_inches(self.width / DPI, self.height / DPI)
        self._axes.set_xlim(0, self.width)
        self._axes.set_ylim(self.height, 0)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = "",
        side: str = "left",
        size: float = FONT_SIZE,
        bold: bool = False,
        **style: Any,
    ) -> None:
        """Draw one line of text, centred vertically on `y`. `style` goes to matplotlib."""
        self._axes.text(
            x,
            y,
            text,
            color=colour or self.palette.text,
            ha=side,
            va="center_baseline",
            fontproperties=_font(size, bold),
            parse_math=False,
            **style,
        )

    def lines(
        self, x: float, y: float, lines: list[str], colour: str = "", side: str = "left"
    ) -> None:
        for number, line in enumerate(lines):
            self.text(x, y + LINE_HEIGHT * (number - (len(lines) - 1) / 2), line, colour, side)

    def box(self, box: Box, colour: str, **style: Any) -> None:
        left, top, width, height = box
        style = {"facecolor": colour, "linewidth": 0, **style}
        self._axes.add_artist(Rectangle((left, top), width, height, **style))

    def stroke(self, xs: list[float], ys: list[float], colour: str, **style: Any) -> None:
        self._axes.add_artist(Line2D(xs, ys, color=colour, **{"linewidth": 1.2, **style}))

    def colour(self, series: int) -> str:
        return self.palette.series[series % len(self.palette.series)]
