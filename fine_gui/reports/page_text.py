"""Text for a labelling page, as a tree that `resources/labelling/text.js` turns into elements.

No markup is written or parsed on the way, so nothing in a text can become any.
"""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from fine_gui.reports.markdown import markdown_blocks
from fine_gui.reports.text_blocks import (
    Kind,
    Look,
    Span,
    TableBlock,
    TextBlock,
    runs_right_to_left,
    shown_text,
)

_LOOK_TAGS = {Look.CODE: "code", Look.ITALIC: "em", Look.BOLD: "strong"}
_DEEPEST_INDENT = 4  # more would leave a phone no room for words


class Element(TypedDict):
    tag: str
    holds: list["Element | str"]
    style: NotRequired[str]  # classes of page.css
    dir: NotRequired[str]


class PageText(TypedDict):
    raw: str
    dir: str
    formatted: NotRequired[list[Element]]  # left out where it would only repeat the raw text


def page_text(text: str) -> PageText:
    raw = shown_text(text)
    is_right_to_left = runs_right_to_left(raw)
    result = PageText(raw=raw, dir=_direction(is_right_to_left))
    elements: list[Element] = []
    for block in markdown_blocks(text):
        if isinstance(block, TableBlock):
            _add_table(elements, block, is_right_to_left)
        else:
            _add_text(elements, block, is_right_to_left)
    if elements != [Element(tag="p", holds=[raw], dir=result["dir"])]:
        result["formatted"] = elements
    return result


def _direction(is_right_to_left: bool) -> str:
    return "rtl" if is_right_to_left else "ltr"


def _inline(spans: Iterable[Span]) -> list[Element | str]:
    parts = []
    for span in spans:
        part: Element | str = span.text
        for look, tag in _LOOK_TAGS.items():
            if look in span.look:
                part = Element(tag=tag, holds=[part])
        parts.append(part)
    return parts


def _add_text(elements: list[Element], block: TextBlock, in_right_to_left_text: bool) -> None:
    is_code = block.kind in (Kind.CODE, Kind.CODE_CAPTION)
    direction = _direction(not is_code and runs_right_to_left(block.text, in_right_to_left_text))
    match block.kind:
        case Kind.RULE:
            element = Element(tag="hr", holds=[])
        case Kind.HEADING:  # below the page's own headings, whatever its level
            element = Element(tag="h3", holds=_inline(block.spans))
        case Kind.CODE:
            element = Element(tag="pre", holds=[block.text])
        case Kind.CODE_CAPTION:
            element = Element(tag="p", holds=[block.text], style="code-caption")
        case _:
            element = Element(tag="p", holds=_inline(block.spans))
    element["dir"] = direction
    if block.list_depth:
        marker = Element(tag="span", holds=[block.marker], style="marker")
        depth = min(block.list_depth, _DEEPEST_INDENT)
        element = Element(
            tag="div",
            holds=[marker, element],
            style=f"listed depth-{depth}",
            dir=_direction(in_right_to_left_text),  # one list keeps its markers on one side
        )
    for _ in range(min(block.quote_depth, _DEEPEST_INDENT)):
        element = Element(tag="blockquote", holds=[element], dir=direction)
    if block.continues:
        element["style"] = f"{element.get('style', '')} continues".strip()
    elements.append(element)


def _add_table(elements: list[Element], block: TableBlock, is_right_to_left: bool) -> None:
    rows: list[Element | str] = []
    for number, row in enumerate(block.rows):
        cells: list[Element | str] = []
        for spans, alignment in zip(row, block.alignments, strict=True):
            is_header = block.has_header and number == 0
            cell = Element(tag="th" if is_header else "td", holds=_inline(spans))
            if alignment:
                cell["style"] = alignment
            if runs_right_to_left("".join(span.text for span in spans)) != is_right_to_left:
                cell["dir"] = _direction(not is_right_to_left)
            cells.append(cell)
        rows.append(Element(tag="tr", holds=cells))
    if not block.has_header and elements and elements[-1]["tag"] == "table":
        elements[-1]["holds"].extend(rows)  # a long table comes in parts
    else:
        elements.append(Element(tag="table", holds=rows, dir=_direction(is_right_to_left)))
