"""An example: the question on top, the answer on the left, and what followed on the right."""

from fine_gui.reports.document import Mood
from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.fitting import cut_to_fit, fits, height_of, shrunk_to_fit
from fine_gui.reports.slides.page import Page, panel_for
from fine_gui.reports.slides.paragraphs import (
    Text,
    as_words,
    caption,
    from_markdown,
    plain,
    small_print,
)
from fine_gui.reports.slides.style import CONTENT, Area
from fine_gui.reports.story import ExampleSlide, Passage

_CUT_HERE = "Excerpt: the speaker notes have more"
_MOST_FOR_QUESTION = 80
_MOST_FOR_OUTCOME = 44
_MOST_FOR_REMARK = 30
_SPACE = 10


def fill_example(page: Page, slide: ExampleSlide) -> None:
    question = _passage(page, slide.question, CONTENT._replace(height=_MOST_FOR_QUESTION))
    question_area, area = CONTENT.top_and_rest(height_of(question, CONTENT.width), _SPACE)
    remark = small_print(slide.remark)
    area, remark_area = _take_bottom(area, remark, _MOST_FOR_REMARK)
    outcome = plain(slide.outcome, colour=style.TEXT_COLOURS[slide.outcome_mood], is_bold=True)
    area, outcome_area = _take_bottom(area, outcome, _MOST_FOR_OUTCOME)

    left, right = area.columns(2, gap=12)
    answer = _passage(page, slide.answer, left.inset(style.PADDING))
    sequel = caption(slide.sequel_title, colour=style.NAVY)
    for passage in slide.sequel:
        sequel += _in_sequel(passage)
    sequel = shrunk_to_fit(sequel, right.inset(style.PADDING))
    left = panel_for([answer, sequel], left)
    right = right._replace(height=left.height)
    outcome_area = outcome_area._replace(top=min(left.bottom + style.GAP, outcome_area.top))

    page.text("Question", question, question_area)
    page.text("Answer", answer, left, slot=layouts.HALVES[0], fill=style.PANEL)
    page.text("What followed", sequel, right, slot=layouts.HALVES[1], fill=style.PANEL)
    page.text("Outcome", outcome, outcome_area)
    page.text("Remark", remark, remark_area)


def _take_bottom(area: Area, text: Text, most: float) -> tuple[Area, Area]:
    height = min(height_of(text, area.width), most)
    return area.rest_and_bottom(height, _SPACE if text else 0)


def _caption(passage: Passage, gap: float = 0) -> Text:
    colour = style.SLATE if passage.mood is Mood.PLAIN else style.TEXT_COLOURS[passage.mood]
    return caption(passage.caption, colour=colour, gap=gap)


def _body(passage: Passage) -> Text:
    colour = style.SLATE if passage.mood is Mood.MUTED else style.INK
    if passage.is_markdown:
        return from_markdown(passage.text, colour)
    return plain(passage.text, colour=colour, gap=3)


def _mark(words: str) -> Text:
    return [each._replace(gap=3) for each in small_print(words)]


def _in_sequel(passage: Passage) -> Text:
    """Both options must show, so these may shrink further than the answer."""
    body = [each._replace(smallest=style.SMALL_PRINT) for each in _body(passage)]
    return _caption(passage, gap=_SPACE) + body + _mark(passage.excerpt_mark)


def _passage(page: Page, passage: Passage, area: Area) -> Text:
    text = _caption(passage) + _body(passage)
    whole = shrunk_to_fit(text + _mark(passage.excerpt_mark), area)
    if fits(whole, area):
        return whole
    # The story's own mark counts the characters that it left out, so it would now be wrong.
    page.note_in_full(as_words(whole))
    mark = _mark(_CUT_HERE)
    room, _ = area.rest_and_bottom(height_of(mark, area.width), gap=mark[0].gap)
    return cut_to_fit(shrunk_to_fit(text, room), room) + mark
