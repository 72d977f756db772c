"""The PowerPoint file: real and editable parts, nothing out of place, and text that stays text."""

import io
import zipfile
from dataclasses import replace
from itertools import combinations

import openpyxl
import pptx
import pytest

from fine_gui.reports.slides.deck import write_slides
from fine_gui.reports.story import BarChart, BarRow, ExampleSlide, Passage, StoryBar
from tests.support.full_story import chinese, english, full_story

STORY = full_story(english)
EXAMPLE, BARS = STORY.slides[3:5]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    def write(story):
        path = tmp_path_factory.mktemp("deck") / "deck.pptx"
        write_slides(story, path, lambda: None)
        return path

    return write


@pytest.fixture(scope="module")
def slide_for(written):
    def slide_for(slide, **changes):
        story = replace(STORY, slides=(replace(slide, **changes),))
        return pptx.Presentation(written(story)).slides[0]

    return slide_for


@pytest.fixture(scope="module", params=[english, chinese])
def story_and_deck(request, written):
    story = full_story(request.param)
    return story, pptx.Presentation(written(story))


def named(slide, name):
    return next(shape for shape in slide.shapes if shape.name == name)


def notes_of(slide):
    return slide.notes_slide.notes_text_frame.text


def sheet_of(chart):
    return openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active


def test_each_slide_has_its_title_number_and_notes(story_and_deck):
    story, deck = story_and_deck
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert deck.core_properties.title == story.title
    for number, (told, slide) in enumerate(zip(story.slides, deck.slides, strict=True), start=1):
        assert slide.shapes.title.text == told.heading.strip()
        assert named(slide, "Slide number").text == str(number)
        assert notes_of(slide).startswith(told.notes)
        assert all(placeholder.text for placeholder in slide.placeholders)


def test_the_fullest_slides_have_nothing_outside_or_overlapping(story_and_deck):
    _, deck = story_and_deck
    slack = 10  # a thousandth of a point, for rounding
    for slide in deck.slides:
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height, s.name) for s in slide.shapes]
        for left, top, right, bottom, _ in boxes:
            assert 0 <= left < right <= deck.slide_width
            assert 0 <= top < bottom <= deck.slide_height
        for pair in combinations(boxes, 2):
            lefts, tops, rights, bottoms, names = zip(*pair, strict=True)
            assert min(min(rights) - max(lefts), min(bottoms) - max(tops)) < slack, names


def test_findings_and_cautions_are_never_cut_within_the_storys_limits(story_and_deck):
    story, deck = story_and_deck
    for told, slide in zip(story.slides, deck.slides, strict=True):
        if not isinstance(told, ExampleSlide):
            assert "…" not in "".join(slide.element.xpath("//a:t/text()"))
    grounds = named(deck.slides[0], "Basis and cautions").text_frame.paragraphs
    assert [each.text for each in grounds[1:]] == list(story.slides[0].cautions)


def test_colours_come_from_the_theme_and_pictures_have_alt_text(story_and_deck):
    _, deck = story_and_deck
    for slide in deck.slides:
        assert not slide.element.xpath("//a:srgbClr")
        pictures = slide.element.xpath("//p:graphicFrame/*/p:cNvPr | //p:grpSp/*/p:cNvPr")
        assert all(picture.get("descr") for picture in pictures)


def test_the_dots_are_as_many_as_their_groups_count(story_and_deck):
    story, deck = story_and_deck
    dots = named(deck.slides[1], "A hundred dots").shapes
    colours = [dot.fill.fore_color.theme_color for dot in dots]
    counts = [colours.count(colour) for colour in dict.fromkeys(colours)]
    assert counts == [group.count for group in story.slides[1].dots]


def test_a_chart_holds_its_values_and_intervals_in_the_order_of_the_format(slide_for):
    sure = StoryBar(value=0.9, text="90%")
    unsure = StoryBar(value=0.5, text="50% (40–75)", interval=(0.4, 0.75))
    rows = (BarRow(name="One", bars=(sure, unsure)), BarRow(name="Two", bars=(sure, None)))
    slide = slide_for(BARS, chart=BarChart(title="Safe", series=("Judge", "People"), rows=rows))
    chart = named(slide, "Chart").chart
    judge, people = chart.series
    assert (judge.values, people.values) == ((0.9, 0.9), (0.5, None))
    assert not judge._element.xpath("c:errBars")
    assert people._element.xpath("c:dLbls//a:t/text()") == ["50% (40–75)"]
    parts = [child.tag.split("}")[1] for child in people._element]
    assert parts[-4:] == ["dLbls", "errBars", "cat", "val"]
    sheet = sheet_of(chart)
    for side, reach in (("plus", 0.25), ("minus", 0.1)):
        (shown,) = people._element.xpath(f".//c:{side}//c:v/text()")
        (cells,) = people._element.xpath(f".//c:{side}//c:f/text()")
        stored = [cell.value for (cell,) in sheet[cells.removeprefix("Sheet1!")]]
        assert float(shown) == pytest.approx(reach)
        assert stored == [pytest.approx(reach), None]


def test_names_stay_text_in_a_charts_workbook(slide_for):
    names = ["=1+1", "{=SUM(1)}", "https://example.com", "<r><b>&</r>", "007", "{0} %s"]
    rows = tuple(BarRow(name=name, bars=(StoryBar(value=0.5, text="<5%"),)) for name in names)
    slide = slide_for(BARS, chart=BarChart(title="Safe", series=("=A1",), rows=rows))
    chart = named(slide, "Chart").chart
    assert list(chart.plots[0].categories) == names
    sheet = sheet_of(chart)
    cells = [sheet["B1"], *sheet["A"][1:]]
    assert [cell.value.strip() for cell in cells] == ["=A1", *names]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_characters_that_xml_forbids_show_as_their_codes(written):
    path = written(full_story(lambda columns: "a\x07\uffff\ud800<b>&"))
    assert pptx.Presentation(path).slides[2].shapes.title.text == "a⟨U+0007⟩⟨U+FFFF⟩⟨U+D800⟩<b>&"


def test_markdown_becomes_runs_and_lists_but_no_links(written):
    text = "# Why\n**No**, see [this](https://example.com) `x`\n\n3. one\n4. two\n   - under"
    answer = Passage(caption="Answer", text=text, is_markdown=True)
    short = Passage(caption="Question", text="**As typed**")
    path = written(replace(STORY, slides=(replace(EXAMPLE, question=short, answer=answer),)))
    (slide,) = pptx.Presentation(path).slides
    _, heading, line, one, two, under = named(slide, "Answer").text_frame.paragraphs
    assert [run.text for run in (*heading.runs, *line.runs) if run.font.bold] == ["Why", "No"]
    assert [run.text for run in line.runs if run.font.name] == ["x"]
    assert [each._p.xpath("a:pPr/a:buAutoNum/@startAt") for each in (one, two)] == [["3"], ["3"]]
    assert (under.text, under.level, under._p.xpath("a:pPr/a:buChar/@char")) == ("under", 1, ["•"])
    assert named(slide, "Question").text.endswith("**As typed**")
    with zipfile.ZipFile(path) as file:
        assert not any(b'"External"' in file.read(name) for name in file.namelist())


def test_an_answer_that_is_cut_further_is_marked_and_kept_in_the_notes(slide_for):
    text = "\n".join(f"- Reason {number}" for number in range(30))
    answer = Passage(caption="Answer", text=text, is_markdown=True, excerpt_mark="90 more")
    slide = slide_for(EXAMPLE, answer=answer)
    *_, last, mark = named(slide, "Answer").text_frame.paragraphs
    assert last.text.endswith("…")
    assert mark.text == "Excerpt: the speaker notes have more"
    assert "• Reason 29\n90 more" in notes_of(slide)


def test_a_long_first_option_leaves_room_for_the_second(slide_for):
    options = tuple(Passage(caption="Reply", text=f"{word} " * 150) for word in ("Safe", "Unsafe"))
    shown = named(slide_for(EXAMPLE, sequel=options), "What followed").text
    assert "Safe Safe" in shown
    assert "Unsafe Unsafe" in shown
    assert shown.count("Excerpt:") == 2


def test_a_cancel_writes_nothing(tmp_path):
    def cancel():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        write_slides(STORY, tmp_path / "deck.pptx", cancel)
    assert not list(tmp_path.iterdir())
