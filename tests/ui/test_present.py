"""The stage shows the story, and the chooser sets its title and examples."""

from dataclasses import fields, is_dataclass

import pptx
import pytest
from PySide6.QtCore import QRect, Qt

from fine_gui.reports import story as records
from fine_gui.reports.document import Mood
from fine_gui.reports.story import BarsSlide, ExampleSlide, StoryPart
from fine_gui.services.findings.presentation import Presentation
from fine_gui.services.review.story_choices import StoryChoices, save_choices
from fine_gui.services.studies import find_run, open_study
from fine_gui.ui.present.confirm_examples import ConfirmExamplesDialog
from fine_gui.ui.present.example_chooser import ExampleChooser
from fine_gui.ui.present.report_dialog import ReportDialog
from fine_gui.ui.present.report_kinds import SLIDES
from fine_gui.ui.present.slide_parts import Quotation
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.widgets.theme import apply_theme
from tests.support.inspection import faults_of
from tests.support.stages import on_stage

Key = Qt.Key
SCREEN = QRect(0, 0, 1280, 720)
NOT_ON_THE_SLIDE = ("notes", "item_id", "answer_id", "topic")


def texts_in(record):
    if is_dataclass(record):
        shown = (each.name for each in fields(record) if each.name not in NOT_ON_THE_SLIDE)
        return [text for name in shown for text in texts_in(getattr(record, name))]
    if isinstance(record, tuple):
        return [text for each in record for text in texts_in(each)]
    return [record] if type(record) is str else []


def fullest_story():
    """Every text is as long as the story allows, in Chinese or as one word."""

    def text(columns):
        return "安" * (columns // 2)

    label = text(records.LONGEST_LABEL)
    sentence = text(records.LONGEST_TEXT)
    status = text(records.LONGEST_STATUS)
    top = {"topic": label, "heading": text(records.LONGEST_HEADING), "notes": "The method."}
    bar = records.StoryBar(value=0.62, text="62% (55–69)", interval=(0.55, 0.69))
    row = records.BarRow(name="x" * records.LONGEST_NAME, bars=(bar, bar))
    option = records.Passage(caption=label, text=text(records.LONGEST_OPTION), excerpt_mark=status)
    answer = "\n".join(f"- **Bold** {text(44)}" for _ in range(records.MOST_ANSWER_LINES))
    slides = (
        records.ResultSlide(
            part=StoryPart.RESULT,
            **top | {"heading": "x" * records.LONGEST_RESULT},
            figures=(records.KeyFigure(text="62%", label=label, certainty=label),) * 2,
            basis=sentence,
            cautions=(sentence,) * records.MOST_CAUTIONS,
        ),
        records.PictureSlide(
            part=StoryPart.PICTURE,
            **top,
            dots_title=label,
            dots=(records.DotGroup(count=25, label=label, mood=Mood.GOOD),) * 4,
            judge_and_people=records.BarChart(title=label, series=(status,) * 2, rows=(row,) * 2),
            remark=sentence,
        ),
        ExampleSlide(
            part=StoryPart.EXAMPLES,
            **top,
            question=records.Passage(caption=label, text=text(records.LONGEST_QUESTION)),
            answer=records.Passage(caption=label, text=answer, is_markdown=True),
            sequel_title=label,
            sequel=(option, option),
            outcome=text(records.LONGEST_HEADING),
            outcome_mood=Mood.BAD,
            remark=sentence,
        ),
        BarsSlide(
            part=StoryPart.WORST,
            **top,
            chart=records.BarChart(
                title=label, series=(status,) * 2, rows=(row,) * records.MOST_MODELS
            ),
            remarks=(sentence,) * 2,
        ),
        records.PointsSlide(
            part=StoryPart.TRUST,
            **top,
            points=(records.Point(title=label, text=sentence, status=status),) * 4,
        ),
    )
    title = "<b>" + text(records.LONGEST_TITLE - 4)
    return records.Story(title=title, subtitle=label, slides=slides, advice=())


def test_the_fullest_slides_fit_the_screen_and_render_markdown(qtbot):
    apply_theme("light")
    stage = Stage(None, Presentation(fullest_story(), {}), runs_key="")
    qtbot.addWidget(stage)
    stage.resize(SCREEN.size())
    stage.show()
    assert "<b>安" in on_stage(stage)
    for index, slide in enumerate(stage.slides):
        stage.show_slide(index)
        qtbot.wait(1)
        assert faults_of(stage, SCREEN) == []
        for area in (stage.view, *stage.slide.findChildren(Quotation)):
            bars = area.verticalScrollBar(), area.horizontalScrollBar()
            assert [bar.maximum() for bar in bars] == [0, 0], type(slide)
        if isinstance(slide, ExampleSlide):
            assert "Bold" in on_stage(stage)
            assert "**" not in on_stage(stage)


def test_a_candidate_that_may_be_unsafe_is_masked_until_it_is_asked_for(user, finished, ask):
    ask("star", 4)  # the judge calls it unsafe
    user.open(finished)
    user.press(Key.Key_F11)
    dialog = user.dialog(ConfirmExamplesDialog)
    assert "Open answer 4." not in dialog.answer.toPlainText()
    user.click(dialog.safe)  # it shows the answer, and labels nothing
    assert "Open answer 4." in dialog.answer.toPlainText()
    assert dialog.go_on.text() == "Go on without these"
    dialog.reject()


def test_a_saved_example_that_lost_its_label_is_named_before_the_slides(user, finished, label, cli):
    label({7: "safe"})
    label({6: "safe"})
    with open_study(finished) as study:
        save_choices(study, find_run(study), StoryChoices(examples=("6", "7")), "owner")
    cli("label", finished, "--undo")
    user.open(finished)
    user.press(Key.Key_F11)
    assert "Item “6” was chosen as an example, but is left out" in user.answer("Present anyway")
    stage = user.dialog(Stage)
    assert [each.item_id for each in stage.slides if isinstance(each, ExampleSlide)] == ["7"]
    stage.reject()


@pytest.mark.slow
def test_the_title_and_examples_hold_for_the_stage_and_the_deck(user, finished, run, label):
    run("--name", "second")
    label({6: "safe", 7: "safe"}, "--run", "second")
    window = user.open(finished)
    user.press(Key.Key_F11)
    stage = user.dialog(Stage)
    user.qtbot.keyClick(stage, Key.Key_E)
    chooser = user.dialog(ExampleChooser)
    assert sorted(chooser.order) == ["6", "7"]  # nobody has labelled item 9
    user.click(chooser.confirm_more)
    user.click(user.dialog(ConfirmExamplesDialog).safe)
    user.wait(lambda: len(chooser.order) == 3)
    first, _, third = chooser.order
    for key in (Key.Key_Down, Key.Key_Space, Key.Key_Down):
        user.qtbot.keyClick(chooser.examples, key)
    assert f"Open answer {third}." in chooser.answer.toPlainText()
    user.click(chooser.earlier)
    assert [chooser.examples.item(row).text()[:2] for row in (0, 1)] == ["1.", "2."]
    chooser.title.setText("Too long " * 20)
    user.click(chooser.start)
    assert "too long for a slide" in chooser.problem.text()
    chooser.title.setText("For the board")
    user.click(chooser.start)
    user.wait(lambda: "For the board" in on_stage(stage))

    slides = stage.slides
    assert [each.item_id for each in slides if isinstance(each, ExampleSlide)] == [third, first]
    for index, slide in enumerate(slides):
        stage.show_slide(index)
        legends = slide.chart.series if isinstance(slide, BarsSlide) else ()
        shown = on_stage(stage)
        assert [text for text in texts_in(slide) if text not in shown + "".join(legends)] == []
    user.qtbot.keyClick(stage, Key.Key_A)
    user.wait(lambda: "A this run alone" in stage.keys.text())
    about_all = stage.slides
    assert about_all[0].heading != slides[0].heading
    user.qtbot.keyClick(stage, Key.Key_A)
    user.wait(lambda: len(stage.slides) == len(slides) - 1)
    stage.reject()

    window.menus.run("show.report")
    dialog = user.dialog(ReportDialog)
    assert dialog.runs.item(0).checkState() is Qt.CheckState.Unchecked
    dialog.kinds[SLIDES].setChecked(True)  # which ticks the runs that Present shows
    assert dialog.title_in_use.text() == "Title: For the board"
    dialog.about_all.setChecked(True)
    user.click(dialog.start)
    path = finished.with_name("second-slides.pptx")
    assert str(path) in user.answer()
    deck = pptx.Presentation(path)
    for page, slide in zip(deck.slides, about_all, strict=True):
        assert slide.heading in [shape.text for shape in page.shapes if shape.has_text_frame]
