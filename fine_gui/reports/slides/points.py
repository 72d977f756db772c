"""Lists of points: steps side by side, or a table with a row for each."""

from collections.abc import Sequence
from typing import Any

from pptx.enum.text import MSO_ANCHOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.fitting import height_of, shrunk_alike, shrunk_rows
from fine_gui.reports.slides.page import Page, describe, panel_for
from fine_gui.reports.slides.paragraphs import Text, plain
from fine_gui.reports.slides.style import CONTENT, Area
from fine_gui.reports.slides.text_frames import write_text
from fine_gui.reports.story import Point, PointsSlide, StepsSlide

_UNSTYLED_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
_CELL_GAP = 18  # after a cell's text
_CELL_PADDING = 6  # above and below it
_MOST_SPARE_IN_A_ROW = 44
_MOST_FOR_REMARK = 60
_ARROW_HEIGHT = 36
_SHORTEST_CARD = 200


def fill_flow(page: Page, slide: StepsSlide) -> None:
    """Steps that follow each other, from left to right."""
    area, remark_area = _room_for(slide.remark)
    arrows, cards = area.top_and_rest(_ARROW_HEIGHT, gap=6)
    count = len(slide.steps)
    card = cards.columns(count, gap=12)[0]
    texts = [_title(step) + _status(step) + _explanation(step, gap=8) for step in slide.steps]
    texts = shrunk_alike(texts, card.inset(style.PADDING))
    cards = cards._replace(height=max(panel_for(texts, card).height, _SHORTEST_CARD))
    columns = zip(arrows.columns(count, gap=12), cards.columns(count, gap=12), strict=True)
    for index, (arrow, card) in enumerate(columns):
        number = plain(str(index + 1), size=20, colour=style.PAPER, is_bold=True)
        page.arrow(f"Number {index + 1}", number, arrow)
        slot = layouts.QUARTERS[index]
        page.text(f"Step {index + 1}", texts[index], card, slot=slot, fill=style.PANEL)
    top = min(cards.bottom + style.GAP, remark_area.top)
    page.text("Remark", _remark(slide.remark), remark_area._replace(top=top))


def fill_actions(page: Page, slide: StepsSlide) -> None:
    area, remark_area = _room_for(slide.remark)
    rows = [
        [
            plain(str(number), size=28, colour=style.BLUE, is_bold=True),
            _title(step) + _status(step),
            _explanation(step),
        ]
        for number, step in enumerate(slide.steps, start=1)
    ]
    _add_table(page, rows, area, widths=(48, 280, 536), alt_text=slide.topic)
    page.text("Remark", _remark(slide.remark), remark_area, slot=layouts.BODY)


def fill_points(page: Page, slide: PointsSlide) -> None:
    rows = [[_title(point), _status(point), _explanation(point)] for point in slide.points]
    _add_table(page, rows, CONTENT, widths=(216, 176, 472), alt_text=slide.topic)


def _title(point: Point) -> Text:
    return plain(point.title, colour=style.NAVY, is_bold=True)


def _status(point: Point) -> Text:
    return plain(point.status, colour=style.TEXT_COLOURS[point.mood], is_bold=True, gap=4)


def _explanation(point: Point, gap: float = 0) -> Text:
    return plain(point.text, smallest=style.CAPTION_SIZE, gap=gap)


def _remark(remark: str) -> Text:
    return plain(remark, size=style.SMALLEST_BODY, colour=style.SLATE)


def _room_for(remark: str) -> tuple[Area, Area]:
    height = min(height_of(_remark(remark), CONTENT.width), _MOST_FOR_REMARK)
    return CONTENT.rest_and_bottom(height, gap=12 if remark else 0)


def _add_table(
    page: Page, rows: list[list[Text]], area: Area, *, widths: Sequence[float], alt_text: str
) -> None:
    if not rows:
        return
    text_widths = [width - _CELL_GAP for width in widths]
    sized_rows = shrunk_rows(rows, text_widths, area.height, spacing=2 * _CELL_PADDING)
    spare = (area.height - sum(height for _, height in sized_rows)) / len(rows)
    frame = page.shapes.add_table(len(rows), len(widths), *area.lengths())
    describe(frame, "Table", alt_text)
    table: Any = frame.table
    table.first_row = False
    table.horz_banding = False
    table._tbl.tblPr.find(qn("a:tableStyleId")).text = _UNSTYLED_TABLE
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row, (texts, height) in zip(table.rows, sized_rows, strict=True):
        row.height = Pt(height + min(spare, _MOST_SPARE_IN_A_ROW))
        for cell, text, width in zip(row.cells, texts, text_widths, strict=True):
            _set_cell(cell)
            write_text(
                cell.text_frame, page.fitted(text, Area(0, 0, width, height - 2 * _CELL_PADDING))
            )


def _set_cell(cell: Any) -> None:
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    cell.margin_left = 0
    cell.margin_right = Pt(_CELL_GAP)
    cell.margin_top = cell.margin_bottom = Pt(_CELL_PADDING)
    for side in ("lnL", "lnR", "lnT", "lnB"):
        stroke = layouts.solid_fill(style.SILVER) if side in ("lnT", "lnB") else "<a:noFill/>"
        cell._tc.tcPr.append(parse_xml(f'<a:{side} {nsdecls("a")} w="9525">{stroke}</a:{side}>'))
