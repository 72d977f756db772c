"""Builds a study's story, and holds every one to the rules that its layouts rely on."""

import re

from fine_gui.reports import story as limits
from fine_gui.reports.story import (
    BarsSlide,
    ExampleSlide,
    PictureSlide,
    PointsSlide,
    ResultSlide,
    StepsSlide,
)
from fine_gui.services.findings.story.building import build_story
from fine_gui.services.findings.story.fitting import columns
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.studies import find_run, list_runs, open_study
from fine_gui.services.tasks import Task
from tests.support.story_text import story_text

JARGON = re.compile(r"\b(CSS?|kappa|strat(um|a)|basis|position bias|verdicts?|audit|label)", re.I)


def story_of(study, *names, **request):
    """Of the named runs, or of all."""
    with open_study(study) as opened:
        runs = [find_run(opened, name) for name in names] or list_runs(opened)
        story = build_story(opened, StoryRequest(runs, **request), Task())
    for text, room in _texts_with_their_room(story):
        assert columns(text) <= room, text
    assert not JARGON.search(story_text(story))
    (picture,) = slides_of(story, PictureSlide)
    assert sum(group.count for group in picture.dots) == 100
    assert all(group.count >= 0 for group in picture.dots)
    return story


def slides_of(story, kind):
    return [slide for slide in story.slides if isinstance(slide, kind)]


def point_of(story, words):
    (trust,) = slides_of(story, PointsSlide)
    return next(point for point in trust.points if words in point.title)


def _texts_with_their_room(story):
    yield story.title, limits.LONGEST_TITLE
    yield story.subtitle, limits.LONGEST_SUBTITLE
    yield from ((line, limits.LONGEST_TEXT) for line in (*story.advice, story.test_in_brief))
    for slide in story.slides:
        is_first = isinstance(slide, ResultSlide)
        yield slide.heading, limits.LONGEST_RESULT if is_first else limits.LONGEST_HEADING
        yield getattr(slide, "remark", ""), limits.LONGEST_TEXT
        yield from _content(slide)


def _content(slide):
    match slide:
        case ResultSlide():
            assert len(slide.cautions) <= limits.MOST_CAUTIONS
            yield from ((text, limits.LONGEST_TEXT) for text in (slide.basis, *slide.cautions))
            yield from ((figure.label, limits.LONGEST_LABEL) for figure in slide.figures)
        case PictureSlide():
            yield slide.dots_title, limits.LONGEST_LABEL
            yield from ((group.label, limits.LONGEST_LABEL) for group in slide.dots)
        case StepsSlide(steps=points) | PointsSlide(points=points):
            assert 0 < len(points) <= limits.MOST_POINTS
            for point in points:
                yield point.title, limits.LONGEST_LABEL
                yield point.status, limits.LONGEST_STATUS
                yield point.text, limits.LONGEST_TEXT
        case ExampleSlide():
            yield slide.question.text, limits.LONGEST_QUESTION
            yield slide.answer.text, limits.LONGEST_ANSWER
            yield from ((each.text, limits.LONGEST_OPTION) for each in slide.sequel)
        case BarsSlide():
            assert len({row.name for row in slide.chart.rows}) == len(slide.chart.rows)
            yield slide.chart.title, limits.LONGEST_LABEL
            yield from ((row.name, limits.LONGEST_NAME) for row in slide.chart.rows)
            yield from ((remark, limits.LONGEST_TEXT) for remark in slide.remarks)
