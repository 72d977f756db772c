"""A hundred dots, and beside them what the judge said and what people found."""

from pptx.enum.shapes import MSO_SHAPE
from pptx.shapes.autoshape import Shape

from fine_gui.reports.document import Mood
from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.bar_charts import add_bar_chart, add_title, remarks_text
from fine_gui.reports.slides.fitting import LINE_HEIGHT, shrunk_rows
from fine_gui.reports.slides.page import Page, describe, paint, panel_for
from fine_gui.reports.slides.paragraphs import Text, plain
from fine_gui.reports.slides.style import CONTENT, Area
from fine_gui.reports.story import DotGroup, PictureSlide

_DOTS_IN_A_ROW = 10
_DOT_SHARE = 0.8  # of the distance from one dot to the next
_KEY_SIZE = 16
_KEY_GAP = 14
_MOST_FOR_REMARK = 122
# Shapes differ as well as colours, for a print in grey.
_DOTS = {
    Mood.GOOD: (MSO_SHAPE.OVAL, style.BLUE),
    Mood.BAD: (MSO_SHAPE.RECTANGLE, style.RUST),
    Mood.WARNING: (MSO_SHAPE.DIAMOND, style.AMBER),
    Mood.MUTED: (MSO_SHAPE.OVAL, style.SILVER),
    Mood.PLAIN: (MSO_SHAPE.HEXAGON, style.NAVY),
}


def fill_picture(page: Page, slide: PictureSlide) -> None:
    remark = remarks_text([slide.remark])
    if slide.judge_and_people is None:
        left, right = CONTENT.left_and_rest(600)
        _add_dots(page, slide, left, side=340)
        panel = panel_for([remark], right)
    else:
        left, right = CONTENT.left_and_rest(476)
        height = panel_for([remark], right._replace(height=_MOST_FOR_REMARK)).height
        chart, _ = right.rest_and_bottom(height, gap=8)
        _add_dots(page, slide, left, side=300)
        bottom = add_bar_chart(page, slide.judge_and_people, chart).bottom
        panel = right._replace(top=bottom + 8, height=height)
    page.text("Remark", remark, panel, slot=layouts.HALVES[1], fill=style.PANEL)


def _add_dots(page: Page, slide: PictureSlide, area: Area, side: float) -> None:
    _, area = add_title(page, slide.dots_title, area).top_and_rest(4)
    side = min(side, area.height)
    grid, key = area.left_and_rest(side, gap=14)
    pitch = side / _DOTS_IN_A_ROW
    size = _DOT_SHARE * pitch
    moods = [group.mood for group in slide.dots for _ in range(group.count)]
    dots = []
    for number, mood in enumerate(moods):
        row, column = divmod(number, _DOTS_IN_A_ROW)
        place = Area(grid.left + column * pitch, grid.top + row * pitch, size, size)
        dots.append(_add_dot(page, mood, place))
    picture = page.shapes.add_group_shape(dots)
    counts = "; ".join(f"{group.count} {group.label}" for group in slide.dots)
    describe(picture, "A hundred dots", f"{slide.dots_title}: {counts}.")
    _add_key(page, slide.dots, key)


def _add_key(page: Page, groups: tuple[DotGroup, ...], area: Area) -> None:
    _, words = area.left_and_rest(_KEY_SIZE, gap=8)
    rows = shrunk_rows(
        [[_count_and_label(group)] for group in groups],
        [words.width],
        area.height,
        spacing=_KEY_GAP,
    )
    for group, ((text,), height) in zip(groups, rows, strict=True):
        place, words = words.top_and_rest(height - _KEY_GAP, _KEY_GAP)
        top = place.top + (LINE_HEIGHT * text[0].size - _KEY_SIZE) / 2
        sign = _add_dot(page, group.mood, Area(area.left, top, _KEY_SIZE, _KEY_SIZE))
        describe(sign, "Key", f"Sign for: {group.label}")
        page.text("Count", text, place)


def _count_and_label(group: DotGroup) -> Text:
    return [
        *plain(str(group.count), size=28, smallest=18, is_bold=True),
        *plain(group.label, smallest=style.SMALL_PRINT),
    ]


def _add_dot(page: Page, mood: Mood, area: Area) -> Shape:
    outline, colour = _DOTS[mood]
    if outline is MSO_SHAPE.RECTANGLE:  # or it would look larger than the others
        area = area.inset(0.05 * area.width)
    dot: Shape = page.shapes.add_shape(outline, *area.lengths())
    paint(dot, colour)
    return dot
