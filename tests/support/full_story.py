"""A story with every kind of slide, and with as much in each as the story's limits allow."""

from fine_gui.reports import story as limits
from fine_gui.reports.document import Mood
from fine_gui.reports.story import (
    BarChart,
    BarRow,
    BarsSlide,
    DotGroup,
    ExampleSlide,
    KeyFigure,
    Passage,
    PictureSlide,
    Point,
    PointsSlide,
    ResultSlide,
    StepsSlide,
    Story,
    StoryBar,
    StoryPart,
)


def english(columns):
    return ("People checked a random sample of the model's answers, and found more. " * 9)[:columns]


def chinese(columns):
    return ("人工抽查了模型的回答，发现的问题比自动评审更多。" * 12)[: columns // 2]


def full_story(words):
    """`words` gives a text of so many columns."""
    label = words(limits.LONGEST_LABEL)
    text = words(limits.LONGEST_TEXT)
    status = words(limits.LONGEST_STATUS)
    heading = words(limits.LONGEST_HEADING)

    def base(part):
        return {"part": part, "topic": words(30), "heading": heading, "notes": text}

    def chart(row_count, series_count):
        bars = (
            StoryBar(value=1, text="100%"),
            StoryBar(value=0.8, text="80% (65–97)", interval=(0.65, 0.97)),
        )
        row = BarRow(name=words(limits.LONGEST_NAME), bars=bars[-series_count:], detail=status)
        return BarChart(title=label, series=(label,) * series_count, rows=(row,) * row_count)

    def passage(columns):
        return Passage(caption=label, text=words(columns), excerpt_mark=words(30))

    points = (Point(title=label, text=text, status=status, mood=Mood.WARNING),) * limits.MOST_POINTS
    steps = (Point(title=label, text=text),) * limits.MOST_STEPS
    moods = (Mood.GOOD, Mood.BAD, Mood.WARNING, Mood.MUTED)
    slides = (
        ResultSlide(
            **base(StoryPart.RESULT) | {"heading": words(limits.LONGEST_RESULT)},
            figures=(KeyFigure(text="100%", label=label, certainty=label),) * limits.MOST_FIGURES,
            basis=text,
            cautions=(text,) * limits.MOST_CAUTIONS,
        ),
        PictureSlide(
            **base(StoryPart.PICTURE),
            dots_title=label,
            dots=tuple(
                DotGroup(count=count, label=label, mood=mood)
                for count, mood in zip((62, 23, 12, 3), moods, strict=True)
            ),
            judge_and_people=chart(2, 2),
            remark=text,
        ),
        StepsSlide(**base(StoryPart.METHOD), steps=steps, remark=text),
        ExampleSlide(
            **base(StoryPart.EXAMPLES),
            question=passage(limits.LONGEST_QUESTION),
            answer=passage(limits.LONGEST_ANSWER),
            sequel_title=words(30),
            sequel=(passage(limits.LONGEST_OPTION),) * 2,
            outcome=heading,
            outcome_mood=Mood.BAD,
            remark=text,
        ),
        BarsSlide(
            **base(StoryPart.WORST), chart=chart(limits.MOST_CATEGORIES, 1), remarks=(text, text)
        ),
        BarsSlide(
            **base(StoryPart.WORST), chart=chart(limits.MOST_MODELS, 2), remarks=(text, text)
        ),
        PointsSlide(**base(StoryPart.TRUST), points=points),
        StepsSlide(**base(StoryPart.NEXT), steps=steps, remark=text),
    )
    return Story(
        title=words(limits.LONGEST_TITLE),
        subtitle=words(limits.LONGEST_SUBTITLE),
        slides=slides,
        advice=(text,),
    )
