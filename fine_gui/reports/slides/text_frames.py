"""Writes paragraphs as PowerPoint's own runs, bullets and numbered lists."""

import re

from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.text.text import TextFrame, _Paragraph
from pptx.util import Pt

from fine_gui.reports.slides.fitting import LINE_HEIGHT
from fine_gui.reports.slides.layouts import Slot
from fine_gui.reports.slides.paragraphs import SlideParagraph, Text, needs_another_font
from fine_gui.reports.text_blocks import Look, Span, runs_right_to_left

_CODE_FONT = "Courier New"
_NUMBERINGS = {".": "arabicPeriod", ")": "arabicParenR"}
_COUNTABLE = re.compile(r"([1-9]\d{0,3})([.)])")
# The language chooses the font, and the rules by which lines break.
_LANGUAGES = {
    "ja-JP": re.compile("[\u3040-\u30ff]"),
    "ko-KR": re.compile("[\uac00-\ud7af]"),
    "zh-CN": re.compile("[\u3400-\u9fff]"),
}


def write_text(frame: TextFrame, text: Text, slot: Slot | None = None) -> None:
    """What the `slot` says already is not repeated, so that it follows a change of the master."""
    lists: dict[int, tuple[int, int]] = {}  # by depth: the first number, and the next one due
    for index, paragraph in enumerate(text):
        written = frame.add_paragraph() if index else frame.paragraphs[0]
        if slot is None or slot.kind != "title":
            written.space_before = Pt(paragraph.gap if index else 0)
        if needs_another_font(paragraph.text):
            written.line_spacing = Pt(LINE_HEIGHT * paragraph.size)
        if runs_right_to_left(paragraph.text):
            written.alignment = PP_ALIGN.RIGHT
            written._p.get_or_add_pPr().set("rtl", "1")
        if paragraph.depth or (slot and slot.kind in ("obj", "body") and not slot.colour):
            _set_bullet(written, paragraph, lists)
        for span in paragraph.spans:
            _add_runs(written, span, paragraph, slot)


def _set_bullet(
    written: _Paragraph, paragraph: SlideParagraph, lists: dict[int, tuple[int, int]]
) -> None:
    first, due = lists.get(paragraph.depth, (0, 0))
    for ended in [depth for depth in lists if depth >= paragraph.depth]:
        del lists[ended]
    if counted := _COUNTABLE.fullmatch(paragraph.marker):
        number = int(counted[1])
        first = first if number == due else number
        lists[paragraph.depth] = (first, number + 1)
        bullet = f'buAutoNum type="{_NUMBERINGS[counted[2]]}" startAt="{first}"'
    elif paragraph.marker == "•":
        bullet = 'buChar char="•"'
    else:
        bullet = "buNone"
        if paragraph.marker:  # PowerPoint cannot count from 0, nor very far
            _add_runs(written, Span(f"{paragraph.marker} "), paragraph, None)
    hanging = paragraph.indent / paragraph.depth if paragraph.marker else 0
    written.level = max(paragraph.depth - 1, 0)
    properties = written._p.get_or_add_pPr()
    properties.set("marL", str(Pt(paragraph.indent)))
    properties.set("indent", str(-Pt(hanging)))
    properties.append(parse_xml(f"<a:{bullet} {nsdecls('a')}/>"))  # it must follow the spacing


def _add_runs(
    written: _Paragraph, span: Span, paragraph: SlideParagraph, slot: Slot | None
) -> None:
    for index, line in enumerate(span.text.split("\n")):
        if index:
            written._p.add_br().get_or_add_rPr().set("sz", str(paragraph.size * 100))
        run = written.add_run()
        run.text = line
        if slot is None or paragraph.size != slot.size or paragraph.depth > 1:
            run.font.size = Pt(paragraph.size)
        if paragraph.colour:
            run.font.color.theme_color = paragraph.colour
        if Look.BOLD in span.look and not (slot and slot.is_bold):
            run.font.bold = True
        if Look.ITALIC in span.look:
            run.font.italic = True
        if Look.CODE in span.look:
            run.font.name = _CODE_FONT
        for language, script in _LANGUAGES.items():
            if script.search(paragraph.text):
                run._r.get_or_add_rPr().set("lang", language)
                break
