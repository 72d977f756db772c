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
    sequel = _sequel(page, slide, right.inset(style.PADDING))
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


def _whole(passage: Passage, smallest: int) -> Text:
    mood = passage.mood
    colour = style.SLATE if mood is Mood.MUTED else style.INK
    if passage.is_markdown:
        body = from_markdown(passage.text, colour)
    else:
        body = plain(passage.text, colour=colour, gap=3)
    caption_colour = style.SLATE if mood is Mood.PLAIN else style.TEXT_COLOURS[mood]
    return [
        *caption(passage.caption, colour=caption_colour, gap=_SPACE),
        *(each._replace(smallest=smallest) for each in body),
        *_mark(passage.excerpt_mark),
    ]


def _mark(words: str) -> Text:
    return [each._replace(gap=3) for each in small_print(words)]


def _sequel(page: Page, slide: ExampleSlide, area: Area) -> Text:
    """Both options must show, so they may shrink further than the answer, and share the room."""
    smallest = style.CAPTION_SIZE
    title = caption(slide.sequel_title, colour=style.NAVY)
    passages = [paragraph for each in slide.sequel for paragraph in _whole(each, smallest)]
    whole = shrunk_to_fit(title + passages, area)
    if fits(whole, area) or not slide.sequel:
        return whole
    height = (area.height - height_of(title, area.width)) / len(slide.sequel) - _SPACE
    share = area._replace(height=height)
    excerpts = [_passage(page, each, share, smallest) for each in slide.sequel]
    return title + [paragraph for excerpt in excerpts for paragraph in excerpt]


def _passage(page: Page, passage: Passage, area: Area, smallest: int = style.SMALLEST_BODY) -> Text:
    whole = shrunk_to_fit(_whole(passage, smallest), area)
    if fits(whole, area):
        return whole
    page.note_in_full(as_words(whole))
    # The story's own mark counts the characters that it left out, so it would now be wrong.
    unmarked = whole[:-1] if passage.excerpt_mark else whole
    mark = _mark(_CUT_HERE)
    room, _ = area.rest_and_bottom(height_of(mark, area.width), gap=mark[0].gap)
    return cut_to_fit(unmarked, room) + mark
