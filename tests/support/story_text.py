"""A story's words in reading order, for checks on what it says."""

from collections.abc import Iterable, Iterator

from fine_gui.reports.story import (
    BarChart,
    BarsSlide,
    ExampleSlide,
    Passage,
    PictureSlide,
    Point,
    PointsSlide,
    ResultSlide,
    Slide,
    StepsSlide,
    Story,
)


def story_text(story: Story, with_notes: bool = False) -> str:
    parts = [f"{story.title}\n{story.subtitle}"]
    for slide in story.slides:
        parts.append(slide_text(slide) + (f"\nNotes: {slide.notes}" if with_notes else ""))
    return "\n\n".join(parts)


def slide_text(slide: Slide) -> str:
    return "\n".join(filter(None, (slide.topic, slide.heading, *_content(slide))))


def _content(slide: Slide) -> Iterator[str]:
    match slide:
        case ResultSlide():
            yield from (f"{each.text} {each.label} ({each.certainty})" for each in slide.figures)
            yield from (slide.basis, *slide.cautions)
        case PictureSlide():
            yield slide.dots_title
            yield from (f"{group.count} {group.label}" for group in slide.dots)
            if slide.judge_and_people:
                yield from _chart(slide.judge_and_people)
            yield slide.remark
        case StepsSlide():
            yield from (*_points(slide.steps), slide.remark)
        case ExampleSlide():
            yield from (_passage(slide.question), _passage(slide.answer), slide.sequel_title)
            yield from (*map(_passage, slide.sequel), slide.outcome, slide.remark)
        case BarsSlide():
            yield from (*_chart(slide.chart), *slide.remarks)
        case PointsSlide():
            yield from _points(slide.points)


def _chart(chart: BarChart) -> Iterator[str]:
    yield chart.title
    for row in chart.rows:
        name = f"{row.name} ({row.detail})" if row.detail else row.name
        for series, bar in zip(chart.series, row.bars, strict=True):
            if bar:
                yield f"{name}, {series}: {bar.text}" if chart.series[1:] else f"{name}: {bar.text}"


def _points(points: Iterable[Point]) -> Iterator[str]:
    for point in points:
        status = f" ({point.status})" if point.status else ""
        yield f"{point.title}{status}: {point.text}"


def _passage(passage: Passage) -> str:
    mark = f" [{passage.excerpt_mark}]" if passage.excerpt_mark else ""
    return f"{passage.caption}: {passage.text}{mark}"
