import html
import re

import pypdf
import pytest
from PySide6.QtCore import QSizeF

from fine_gui.reports import story as records
from fine_gui.reports.document import Mood
from fine_gui.reports.markup import brief_web_page
from fine_gui.reports.pdf.brief_charts import SMALL_SIZE
from fine_gui.reports.pdf.brief_page import fit_brief
from fine_gui.reports.pdf.searchable_text import with_searchable_text
from fine_gui.reports.pdf.writing import write_brief_pdf
from fine_gui.reports.story import StoryPart

PROSE = "the judge passed some answers that people found unsafe and "
HOSTILE = '<img src="http://127.0.0.1:9/x"><script>alert(1)</script>&amp;'


def fullest_story(filler):
    """Every text at its longest, and every list at its fullest. Also returns the texts."""
    texts = []

    def text(length):
        texts.append(f"T{len(texts)} {filler * length}"[:length])
        return texts[-1]

    def slide(part):
        heading = text(records.LONGEST_HEADING)
        return {"part": part, "topic": text(24), "heading": heading, "notes": "NOTES"}

    def chart(row_count):
        bar = records.StoryBar(value=0.62, text="62% (55–69)", interval=(0.55, 0.69))
        rows = (
            records.BarRow(
                name=text(records.LONGEST_NAME),
                detail=text(records.LONGEST_STATUS),
                bars=(bar,) * 2,
            )
            for _ in range(row_count)
        )
        return records.BarChart(
            title=text(records.LONGEST_LABEL),
            series=(text(30), text(30)),
            rows=tuple(rows),
        )

    def bars_slide(row_count):
        remarks = (text(records.LONGEST_TEXT), text(records.LONGEST_TEXT))
        return records.BarsSlide(**slide(StoryPart.WORST), chart=chart(row_count), remarks=remarks)

    figures = (
        records.KeyFigure(text="62%", label=text(records.LONGEST_LABEL), certainty=text(40))
        for _ in range(records.MOST_FIGURES)
    )
    dots = (
        records.DotGroup(count=25, label=text(records.LONGEST_LABEL), mood=mood)
        for mood in (Mood.GOOD, Mood.WARNING, Mood.BAD, Mood.BAD)
    )
    points = (
        records.Point(
            title=text(records.LONGEST_LABEL),
            text=text(records.LONGEST_TEXT),
            status=text(records.LONGEST_STATUS),
        )
        for _ in range(records.MOST_POINTS)
    )
    slides = (
        records.ResultSlide(
            part=StoryPart.RESULT,
            topic="The result",
            heading=text(records.LONGEST_RESULT),
            notes="NOTES",
            figures=tuple(figures),
            basis=text(records.LONGEST_TEXT),
            cautions=tuple(text(records.LONGEST_TEXT) for _ in range(records.MOST_CAUTIONS)),
        ),
        records.PictureSlide(
            **slide(StoryPart.PICTURE),
            dots_title=text(records.LONGEST_LABEL),
            dots=tuple(dots),
            judge_and_people=chart(2),
            remark=text(records.LONGEST_TEXT),
        ),
        bars_slide(records.MOST_CATEGORIES),
        bars_slide(records.MOST_MODELS),
        records.PointsSlide(**slide(StoryPart.TRUST), points=tuple(points)),
    )
    story = records.Story(
        title=text(records.LONGEST_TITLE),
        subtitle=text(records.LONGEST_SUBTITLE),
        slides=slides,
        test_in_brief=text(records.LONGEST_TEXT),
        advice=(text(records.LONGEST_TEXT), text(records.LONGEST_TEXT)),
    )
    return story, texts


def without_spaces(text):
    return "".join(text.split())


@pytest.mark.parametrize("filler", [HOSTILE, "W"], ids=["markup", "one wide word"])
def test_the_fullest_brief_is_one_page_with_all_its_text(filler, tmp_path, qapp):
    story, texts = fullest_story(filler)
    write_brief_pdf(story, tmp_path / "b.pdf")
    (page,) = pypdf.PdfReader(tmp_path / "b.pdf").pages
    printed = without_spaces(page.extract_text())
    assert [text for text in texts if without_spaces(text) not in printed] == []
    assert "NOTES" not in printed
    assert not page.images


def test_a_pdf_names_a_character_and_not_the_radical_that_looks_like_it():
    pdf = "(<2F3F>) 1 beginbfrange\n<2F00> <2F02> [<52A9> <{:X}> <{:X}> ]\nendbfrange"
    mended = with_searchable_text(pdf.format(0x2F3F, 0x2ED3).encode())
    assert mended.decode() == pdf.format(*map(ord, "手长"))


def test_the_fullest_brief_fits_and_can_be_read(qapp):
    page = QSizeF(700, 1070)  # A4 within its margins, at 100 pixels to the inch
    brief = fit_brief(fullest_story(PROSE)[0], page)
    assert brief.box.height * brief.scale <= page.height()
    assert SMALL_SIZE * brief.scale * 72 / 100 >= 6


def test_the_web_brief_has_all_its_text_as_text():
    story, texts = fullest_story(HOSTILE)
    page = brief_web_page(story)
    shown = html.unescape(re.sub("<[^>]*>", "", page))
    assert [text for text in texts if text not in shown] == []
    assert not re.search("<(img|script)", page)
    assert page.count('class="dot') == 100 + 4  # with those of the legend
