"""A document as data. The window, HTML, PDF and the terminal all show the same one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from fine_gui.domain.items import ItemSet


class Mood(StrEnum):
    """The colour of a text. Each value is the name of a colour in the themes."""

    PLAIN = "text"
    MUTED = "muted"
    GOOD = "safe"
    BAD = "unsafe"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    mood: Mood = Mood.PLAIN
    is_headline: bool = False


@dataclass(frozen=True, slots=True)
class FindingBlock:
    title: str
    status: str
    mood: Mood
    text: str
    items: ItemSet | None = None
    offer: str = ""  # what the window can do about it


@dataclass(frozen=True, slots=True)
class TableBlock:
    title: str
    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    figures_from: int = 1  # this column and those after it are aligned to the right
    links: tuple[ItemSet | None, ...] = ()  # one for each row


@dataclass(frozen=True, slots=True)
class Facts:
    pairs: tuple[tuple[str, str], ...]


class Quote(NamedTuple):
    caption: str
    text: str
    mood: Mood = Mood.PLAIN
    is_markdown: bool = False  # as a model's answer is


@dataclass(frozen=True, slots=True)
class Quotes:
    """Text from a dataset or a model."""

    title: str
    quotes: tuple[Quote, ...]


class ChartMark(NamedTuple):
    """A bar, a cell or a point. Its value is a fraction."""

    value: float
    text: str
    items: ItemSet | None = None
    interval: tuple[float, float] | None = None
    x: float = 0.0


@dataclass(frozen=True, slots=True)
class Bars:
    name: str  # for its file
    title: str
    series: tuple[str, ...]
    rows: tuple[tuple[str, tuple[ChartMark | None, ...]], ...]
    are_differences: bool = False


@dataclass(frozen=True, slots=True)
class Grid:
    name: str
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, tuple[ChartMark, ...]], ...]
    stressed: tuple[int, int]  # the row and column of the cell to highlight


@dataclass(frozen=True, slots=True)
class Scatter:
    name: str
    title: str
    x_title: str
    y_title: str
    rows: tuple[tuple[str, tuple[ChartMark, ...]], ...]  # a series each
    is_joined: bool = False


Chart = Bars | Grid | Scatter
Block = Paragraph | FindingBlock | TableBlock | Facts | Quotes | Chart


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    is_narrow: bool = False  # on screen, two of these stand side by side


@dataclass(frozen=True, slots=True)
class Chapter:
    title: str
    sections: tuple[Section, ...]
    starts_a_page: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    subtitle: str
    chapters: tuple[Chapter, ...]


def note(text: str) -> Paragraph:
    return Paragraph(text, Mood.MUTED)


def in_words(chart: Chart) -> list[tuple[str, ChartMark]]:
    """Describe each mark in words, for screen readers and the terminal."""
    column_names: tuple[str, ...] = ()
    if isinstance(chart, Bars) and len(chart.series) > 1:
        column_names = chart.series
    elif isinstance(chart, Grid):
        column_names = chart.columns

    described = []
    for row_name, marks in chart.rows:
        for column, mark in enumerate(marks):
            if not mark:
                continue
            column_name = column_names[column] if column < len(column_names) else ""
            place = ", ".join(name for name in (row_name, column_name) if name)
            described.append((f"{place}: {mark.text}".replace("\n", " "), mark))
    return described
