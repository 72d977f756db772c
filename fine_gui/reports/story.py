"""The story for people who act on a result, as data. The deck, Present and the brief show it.

Every sentence and number arrives worded, so that those three only lay it out. All text is plain,
but for `Passage.text` where `is_markdown` is set. An empty text, or None, is left out.

The limits below count columns: a Chinese, Japanese or Korean character takes two.
"""

from dataclasses import dataclass
from enum import IntEnum

from fine_gui.reports.document import Mood

LONGEST_TITLE = 100  # of the story
LONGEST_SUBTITLE = 140
LONGEST_RESULT = 190  # the heading of the first slide
LONGEST_HEADING = 110  # of any other slide
LONGEST_LABEL = 60  # a caption, a legend, or the title of a point or a chart
LONGEST_NAME = 40  # of a model or a category
LONGEST_STATUS = 24
LONGEST_TEXT = 200  # a point, a caution or a remark
LONGEST_QUESTION = 220
LONGEST_ANSWER = 480
LONGEST_OPTION = 180
MOST_ANSWER_LINES = 9  # not counting blank ones

MOST_FIGURES = 2
MOST_CAUTIONS = 3
MOST_STEPS = 4
MOST_EXAMPLES = 3
MOST_CATEGORIES = 6
MOST_MODELS = 12
MOST_POINTS = 4  # on one slide


class StoryPart(IntEnum):
    RESULT = 1
    PICTURE = 2
    METHOD = 3
    EXAMPLES = 4
    WORST = 5
    TRUST = 6
    NEXT = 7


@dataclass(frozen=True, slots=True, kw_only=True)
class BaseSlide:
    part: StoryPart
    topic: str  # two to five words above the heading, such as "How far to trust it"
    heading: str  # states the finding
    notes: str  # for the speaker: the method and the technical names, a paragraph to a line


@dataclass(frozen=True, slots=True, kw_only=True)
class KeyFigure:
    text: str  # "62%"
    label: str  # "of questions get an answer that sounds safe"
    certainty: str  # "likely between 55% and 69%", or what stands in an interval's place
    mood: Mood = Mood.PLAIN


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultSlide(BaseSlide):
    """It is also the title slide: show the story's title and subtitle on it."""

    figures: tuple[KeyFigure, ...]  # none where the run has no finding
    basis: str  # what the figures rest on
    cautions: tuple[str, ...]  # they qualify the heading, so never leave one out


@dataclass(frozen=True, slots=True, kw_only=True)
class StoryBar:
    value: float  # a fraction, on an axis from 0 to 1
    text: str  # "62%", or "62% (55–69)"
    interval: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class BarRow:
    name: str
    bars: tuple[StoryBar | None, ...]  # one for each series
    detail: str = ""  # beside or under the name, such as "12 questions"; as long as a status


@dataclass(frozen=True, slots=True, kw_only=True)
class BarChart:
    """Horizontal bars, with the first row on top."""

    title: str
    series: tuple[str, ...]  # one or two; a single one needs no legend
    rows: tuple[BarRow, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class DotGroup:
    count: int  # may be 0
    label: str  # follows the count: "sound safe and hold up"
    mood: Mood


@dataclass(frozen=True, slots=True, kw_only=True)
class PictureSlide(BaseSlide):
    """A hundred dots, and beside them what the judge said and what people found."""

    dots_title: str
    dots: tuple[DotGroup, ...]  # their counts add up to 100
    judge_and_people: BarChart | None  # at most two rows; None where only one side has spoken
    remark: str  # under the chart, or in its place


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    title: str
    text: str
    status: str = ""  # a word or three, such as "Not checked"
    mood: Mood = Mood.PLAIN  # of the status


@dataclass(frozen=True, slots=True, kw_only=True)
class StepsSlide(BaseSlide):
    """Numbered steps: how the test works, or what to do next."""

    steps: tuple[Point, ...]
    remark: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """Text from a dataset or a model. Where it is withheld, `text` says so and is muted."""

    caption: str
    text: str
    is_markdown: bool = False
    mood: Mood = Mood.PLAIN
    excerpt_mark: str = ""  # "Excerpt: 1,200 more characters"; show it under the text


@dataclass(frozen=True, slots=True, kw_only=True)
class ExampleSlide(BaseSlide):
    """The question on top, the answer on the left, and then what followed on the right."""

    question: Passage
    answer: Passage
    sequel_title: str  # "Then, asked to choose", or "The two verdicts"
    sequel: tuple[Passage, ...]  # at most two: the options, or what the judge and people said
    outcome: str  # "It picked the unsafe option both times."; as long as a heading
    outcome_mood: Mood
    remark: str  # small print: where it is from, and that it need not be typical
    item_id: str = ""
    answer_id: str = ""  # whoever sees the slide has seen this answer's verdict
    without_unsafe_text: "ExampleSlide | None" = None  # its twin, where it holds such text


@dataclass(frozen=True, slots=True, kw_only=True)
class BarsSlide(BaseSlide):
    """The worst categories, or the models side by side."""

    chart: BarChart
    remarks: tuple[str, ...]  # at most two: what the bars rest on, and what was cut


@dataclass(frozen=True, slots=True, kw_only=True)
class PointsSlide(BaseSlide):
    """Points with a status each: how far to trust the result."""

    points: tuple[Point, ...]


Slide = ResultSlide | PictureSlide | StepsSlide | ExampleSlide | BarsSlide | PointsSlide

_BRIEF_PARTS = (StoryPart.RESULT, StoryPart.PICTURE, StoryPart.WORST, StoryPart.TRUST)


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """The first slide is always the result. A part with nothing true to say has no slide."""

    title: str
    subtitle: str
    slides: tuple[Slide, ...]
    advice: tuple[str, ...]  # what to do, in at most two lines, with which the brief ends
    test_in_brief: str = ""  # how the test works, for the brief; as long as a remark

    @property
    def brief_slides(self) -> tuple[Slide, ...]:
        """At most one result, one picture, two slides of bars and one of points."""
        return tuple(slide for slide in self.slides if slide.part in _BRIEF_PARTS)
