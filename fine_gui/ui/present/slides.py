"""Lays out each kind of slide. Every word and figure comes from the story."""

from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QWidget

from fine_gui.reports.document import Mood
from fine_gui.reports.story import (
    MOST_POINTS,
    MOST_STEPS,
    BarsSlide,
    ExampleSlide,
    Passage,
    PictureSlide,
    PointsSlide,
    ResultSlide,
    Slide,
    StepsSlide,
    Story,
)
from fine_gui.ui.documents.view import tone_of
from fine_gui.ui.present.slide_charts import dots_with_legend, narrow_bar_chart, wide_bar_chart
from fine_gui.ui.present.slide_parts import GAP, Quotation, SlideText, accented, badge, card
from fine_gui.ui.widgets.basic import STRETCH, column, frame, row, set_tone


def lay_out(story: Story, slide: Slide, *, shows_sequel: bool) -> QFrame:
    """An example keeps back what followed its answer, until `shows_sequel`."""
    match slide:
        case ResultSlide():
            return frame("", _result(story, slide))
        case PictureSlide():
            content = _picture(slide)
        case StepsSlide():
            content = _steps(slide)
        case ExampleSlide():
            content = _example(slide, shows_sequel)
        case BarsSlide():
            content = _bars(slide)
        case PointsSlide():
            content = _points(slide)
    top = column(accented(slide.topic, "caption"), SlideText(slide.heading, "headline"), gap=2)
    return frame("", column(top, (content, 1), gap=GAP))


def _result(story: Story, slide: ResultSlide) -> QLayout:
    figures = row(gap=GAP)
    for figure in slide.figures:
        parts = (
            SlideText(figure.text, "figure", figure.mood),
            SlideText(figure.label),
            SlideText(figure.certainty, "muted"),
        )
        figures.addWidget(card(*parts, STRETCH, gap=2), 1)
    cautions = (SlideText(caution, "small", Mood.WARNING) for caution in slide.cautions)
    return column(
        column(accented(story.title, "title"), SlideText(story.subtitle, "muted"), gap=2),
        STRETCH,
        SlideText(slide.heading, "headline"),
        figures,
        column(SlideText(slide.basis, "muted"), *cautions, gap=6),
        STRETCH,
        gap=GAP,
    )


def _picture(slide: PictureSlide) -> QLayout:
    dots = card(SlideText(slide.dots_title, "heading"), (dots_with_legend(slide.dots), 1))
    if slide.judge_and_people:
        chart = narrow_bar_chart(slide.judge_and_people)
        beside = card(chart, STRETCH, SlideText(slide.remark, "muted"))
    elif slide.remark:
        beside = card(STRETCH, SlideText(slide.remark), STRETCH)
    else:
        return row(dots)
    return row((dots, 3), (beside, 2), gap=GAP)


def _steps(slide: StepsSlide) -> QLayout:
    steps = column(gap=10)
    for number, step in enumerate(slide.steps, 1):
        numeral = accented(str(number), "headline")
        numeral.setWordWrap(False)
        title = row((SlideText(step.title, "heading"), 1), badge(step.status, step.mood))
        words = column(STRETCH, title, SlideText(step.text), STRETCH, gap=2)
        steps.addWidget(frame("card", row(numeral, (words, 1), gap=GAP + 6, margin=12)), 1)
    _leave_room_for_absent(steps, MOST_STEPS)
    return column((steps, 1), SlideText(slide.remark, "muted"), gap=12)


def _points(slide: PointsSlide) -> QLayout:
    points = column(gap=10)
    for point in slide.points:
        title = row((SlideText(point.title, "heading"), 1), badge(point.status, point.mood))
        words = column(STRETCH, title, SlideText(point.text), STRETCH, gap=2, margin=12)
        points.addWidget(frame("card", words), 1)
    _leave_room_for_absent(points, MOST_POINTS)
    return points


def _leave_room_for_absent(cards: QBoxLayout, most: int) -> None:
    """Or else two cards would stretch over the whole slide."""
    if cards.count() < most:
        cards.addStretch(most - cards.count())


def _bars(slide: BarsSlide) -> QLayout:
    remarks = (SlideText(remark, "muted") for remark in slide.remarks)
    return column((card(wide_bar_chart(slide.chart)), 1), *remarks, gap=6)


def _passage(passage: Passage) -> QLayout:
    role = "raw" if passage.mood is Mood.MUTED else "bare"
    text = Quotation(passage.caption, passage.text, role=role, as_markdown=passage.is_markdown)
    caption = SlideText(passage.caption, "caption", passage.mood)
    return column(caption, text, SlideText(passage.excerpt_mark, "muted"), gap=2)


def _keep_back(widget: QWidget) -> None:
    """It keeps its room, so that nothing moves when it appears."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
    widget.hide()


def _example(slide: ExampleSlide, shows_sequel: bool) -> QLayout:
    sequel = []
    for passage in slide.sequel:
        sequel.append(card(_passage(passage), STRETCH))
        set_tone(sequel[-1], tone_of(passage.mood))
    outcome = SlideText(slide.outcome, "title", slide.outcome_mood)
    if slide.sequel and not shows_sequel:
        for part in (*sequel, outcome):
            _keep_back(part)
    sides = row((card(_passage(slide.answer), STRETCH), 6), gap=GAP)
    if sequel:
        title = SlideText(slide.sequel_title, "caption")
        sides.addLayout(column(title, *((each, 1) for each in sequel)), 5)
    ending = column(outcome, SlideText(slide.remark, "muted"), gap=2)
    return column(_passage(slide.question), (sides, 1), ending, gap=12)
