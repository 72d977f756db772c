"""A slide's text before it is placed: plain or from Markdown, and always fit for XML."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fine_gui.reports.markdown import markdown_blocks
from fine_gui.reports.slides import style
from fine_gui.reports.slides.style import Colour
from fine_gui.reports.text_blocks import Kind, Look, Span, TableBlock, TextBlock, shown_text

_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_BEYOND_ARIAL = re.compile("[^\x00-\u052f\u2000-\u206f]")
_DEEPEST_LIST = 4
_BLOCK_GAP = 5
_LOOKS = {Kind.HEADING: Look.BOLD, Kind.CODE_CAPTION: Look.ITALIC}


class SlideParagraph(NamedTuple):
    spans: tuple[Span, ...]  # a line break in them stays one
    size: int = style.BODY_SIZE
    smallest: int = style.SMALLEST_BODY  # how far it may shrink before it is cut
    colour: Colour | None = None  # None leaves it to the layout
    gap: float = 0  # above it, unless it comes first
    marker: str = ""  # a bullet, or a list's number such as "2."
    depth: int = 0  # of its indent

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @property
    def indent(self) -> float:
        return self.depth * 1.6 * self.size


Text = list[SlideParagraph]


def writable(text: str) -> str:
    """With each invisible character, and each that XML forbids, written as its code."""
    text = _NOT_IN_XML.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", shown_text(text))
    return text.replace("\t", "    ")


def one_line(text: str) -> str:
    return " ".join(writable(text).split())


def needs_another_font(text: str) -> bool:
    """Where Arial lacks a character, a font with taller lines may step in."""
    return bool(_BEYOND_ARIAL.search(text))


def plain(
    text: str,
    *,
    size: int = style.BODY_SIZE,
    smallest: int = style.SMALLEST_BODY,
    colour: Colour | None = None,
    is_bold: bool = False,
    gap: float = 0,
    is_bulleted: bool = False,
) -> Text:
    """One paragraph, or none for an empty text."""
    lines = [line for line in writable(text).split("\n") if line.strip()]
    if not lines:
        return []
    paragraph = SlideParagraph(
        (Span("\n".join(lines), Look.BOLD if is_bold else Look.PLAIN),),
        size=size,
        smallest=min(size, smallest),
        colour=colour,
        gap=gap,
        marker="•" if is_bulleted else "",
        depth=1 if is_bulleted else 0,
    )
    return [paragraph]


def caption(text: str, *, colour: Colour = style.SLATE, gap: float = 0) -> Text:
    return plain(text, size=style.CAPTION_SIZE, colour=colour, is_bold=True, gap=gap)


def small_print(text: str) -> Text:
    return plain(text, size=style.SMALL_PRINT, colour=style.SLATE)


def as_words(text: Text) -> str:
    return "\n".join(f"{each.marker} {each.text}".strip() for each in text)


def from_markdown(text: str, colour: Colour) -> Text:
    paragraphs: Text = []
    for block in markdown_blocks(text):
        if isinstance(block, TableBlock):
            paragraphs += _table_rows(block)
        else:
            paragraphs.append(_text_block(block))
    return [each._replace(colour=colour) for each in paragraphs]


def _with_look(spans: tuple[Span, ...], look: Look) -> tuple[Span, ...]:
    return tuple(Span(writable(span.text), span.look | look) for span in spans)


def _text_block(block: TextBlock) -> SlideParagraph:
    look = _LOOKS.get(block.kind, Look.ITALIC if block.quote_depth else Look.PLAIN)
    spans = (Span("———"),) if block.kind is Kind.RULE else _with_look(block.spans, look)
    depth = min(block.list_depth + block.quote_depth, _DEEPEST_LIST)
    return SlideParagraph(spans, gap=_BLOCK_GAP, marker=block.marker, depth=depth)


def _table_rows(table: TableBlock) -> Iterator[SlideParagraph]:
    """A text box cannot hold a table, so each row becomes a line."""
    for number, row in enumerate(table.rows):
        look = Look.BOLD if number == 0 and table.has_header else Look.PLAIN
        spans: list[Span] = []
        for cell in row:
            spans += (Span("  |  "), *_with_look(cell, look))
        yield SlideParagraph(tuple(spans[1:]), gap=_BLOCK_GAP if number == 0 else 0)
