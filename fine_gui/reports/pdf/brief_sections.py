"""The sections of the brief's page, from its title down to what to do."""

from typing import NamedTuple

from fine_gui.reports.brief_colours import ACCENT, CAUTION_PANEL, INK, LINE, PANEL
from fine_gui.reports.document import Mood
from fine_gui.reports.pdf.boxes import (
    Part,
    Text,
    Words,
    beside,
    panel,
    rectangle,
    shortest,
    stack,
)
from fine_gui.reports.pdf.brief_charts import SMALL_SIZE, bar_pairs, bar_table, dots_with_legend
from fine_gui.reports.story import (
    BarsSlide,
    KeyFigure,
    PictureSlide,
    Point,
    PointsSlide,
    ResultSlide,
    Slide,
    Story,
)

_COLUMN_GAP = 20
_MUTED = INK[Mood.MUTED]


class Setting(NamedTuple):
    """Sizes of type, in pixels. The smallest type is the same in every setting."""

    title: int
    result: int
    key_figure: int
    heading: int
    body: int
    topic_has_a_line: bool  # of its own; otherwise the heading runs on after it


ROOMY = Setting(title=14, result=18, key_figure=30, heading=13, body=12, topic_has_a_line=True)
TIGHT = Setting(title=12, result=15, key_figure=23, heading=12, body=11, topic_has_a_line=False)


def brief_sections(story: Story, setting: Setting) -> list[Part]:
    sections: list[Part] = []
    earlier: Slide | None = None
    for slide in story.brief_slides:
        section = _section(story, slide, setting)
        if _is_narrow(earlier) and _is_narrow(slide):
            first = sections.pop()
            section = shortest(stack(first, section, gap=10), _halves(first, section))
        sections.append(section)
        earlier = slide
    if story.advice:
        sections.append(_advice(story.advice, setting))
    return sections


def _is_narrow(slide: Slide | None) -> bool:
    """Whether its bars can still be read in half of the page's width."""
    return isinstance(slide, BarsSlide) and len(slide.chart.series) == 1


def _halves(*parts: Part) -> Part:
    return beside(*((part, None) for part in parts), gap=_COLUMN_GAP)


def _section(story: Story, slide: Slide, setting: Setting) -> Part:
    match slide:
        case ResultSlide():
            return _result(story, slide, setting)
        case PictureSlide():
            content = _picture(slide, setting)
        case BarsSlide():
            content = _bars(slide)
        case PointsSlide():
            content = _points(slide.points)
        case _:
            raise TypeError(f"The brief has no layout for a {type(slide).__name__}.")
    return stack(_heading(slide, setting), content, gap=4)


def _heading(slide: Slide, setting: Setting) -> Part:
    rule = rectangle(0.8, LINE)
    finding = Words(slide.heading, is_bold=True)
    if not setting.topic_has_a_line:
        lead = Words(f"{slide.topic}  ", ACCENT, is_bold=True)
        return stack(rule, Text(lead, finding, size=setting.heading), gap=3)
    topic = Text(Words(slide.topic, ACCENT, is_bold=True), size=SMALL_SIZE)
    line = beside((topic, topic.width_on_one_line), (rule, None), gap=8, centred=True)
    return stack(line, Text(finding, size=setting.heading), gap=2)


def _small(text: str) -> Text:
    return Text(Words(text, _MUTED), size=SMALL_SIZE)


def _result(story: Story, slide: ResultSlide, setting: Setting) -> Part:
    title = Text(Words(story.title, ACCENT, is_bold=True), size=setting.title)
    cautions = (Text(Words(caution), size=setting.body) for caution in slide.cautions)
    return stack(
        stack(title, _small(story.subtitle), rectangle(2, ACCENT), gap=2),
        Text(Words(slide.heading, is_bold=True), size=setting.result),
        Text(Words(story.test_in_brief), size=setting.body),
        _halves(*(_key_figure(figure, setting) for figure in slide.figures)),
        Text(Words(slide.basis), size=setting.body),
        panel(stack(*cautions, gap=2), fill=CAUTION_PANEL, stripe=INK[Mood.WARNING], padding=4),
        gap=setting.body / 2,
    )


def _key_figure(figure: KeyFigure, setting: Setting) -> Part:
    number = Text(Words(figure.text, INK[figure.mood], is_bold=True), size=setting.key_figure)
    words = stack(Text(Words(figure.label), size=setting.body), _small(figure.certainty), gap=1)
    return beside((number, number.width_on_one_line), (words, None), gap=9)


def _chart_title(title: str) -> Text:
    return Text(Words(title, _MUTED, is_bold=True), size=SMALL_SIZE)


def _bars(slide: BarsSlide) -> Part:
    remarks = _small(" ".join(slide.remarks))
    return stack(_chart_title(slide.chart.title), bar_table(slide.chart), remarks, gap=3)


def _picture(slide: PictureSlide, setting: Setting) -> Part:
    dots = stack(_chart_title(slide.dots_title), dots_with_legend(slide.dots, setting.body), gap=3)
    verdicts: Part = Text(Words(slide.remark), size=setting.body)
    if chart := slide.judge_and_people:
        verdicts = stack(_chart_title(chart.title), bar_pairs(chart), _small(slide.remark), gap=4)
    return _halves(dots, verdicts)


def _points(points: tuple[Point, ...]) -> Part:
    pairs = (points[first : first + 2] for first in range(0, len(points), 2))
    two_to_a_line = stack(*(_halves(*map(_point, pair)) for pair in pairs), gap=5)
    return shortest(two_to_a_line, stack(*map(_point, points), gap=3))


def _point(point: Point) -> Part:
    words = [Words(f"{point.title}: ", is_bold=True)]
    if point.status:
        words.append(Words(f"{point.status}. ", INK[point.mood], is_bold=True))
    return Text(*words, Words(point.text), size=SMALL_SIZE)


def _advice(advice: tuple[str, ...], setting: Setting) -> Part:
    heading = Text(Words("What to do", ACCENT, is_bold=True), size=setting.heading)
    lines = (Text(Words(line), size=setting.body) for line in advice)
    return panel(stack(heading, *lines, gap=2), fill=PANEL, stripe=ACCENT, padding=5)
