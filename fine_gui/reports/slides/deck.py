"""Writes a story as a PowerPoint file. It loads python-pptx, so import it on demand."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import assert_never

from pptx.presentation import Presentation

from fine_gui import __version__
from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.bar_charts import fill_bars
from fine_gui.reports.slides.example import fill_example
from fine_gui.reports.slides.page import Page
from fine_gui.reports.slides.paragraphs import one_line
from fine_gui.reports.slides.picture import fill_picture
from fine_gui.reports.slides.points import fill_actions, fill_flow, fill_points
from fine_gui.reports.slides.result import fill_result
from fine_gui.reports.story import (
    BarsSlide,
    ExampleSlide,
    PictureSlide,
    PointsSlide,
    ResultSlide,
    Slide,
    StepsSlide,
    Story,
    StoryPart,
)

_LONGEST_PROPERTY = 255


def write_slides(story: Story, path: Path, check: Callable[[], None]) -> None:
    """`check` is called before each slide, and may raise to cancel."""
    presentation = layouts.empty_presentation()
    for slide in story.slides:
        check()
        page = _add_slide(presentation, slide, story)
        page.finish(footer=story.title, notes=slide.notes)
    _set_properties(presentation, story)
    presentation.save(str(path))


def _add_slide(presentation: Presentation, slide: Slide, story: Story) -> Page:
    def headed(layout: layouts.Layout) -> Page:
        page = Page(presentation, layout)
        page.label(layouts.HEADING, slide.heading, smallest=style.BODY_SIZE)
        page.label(layouts.TOPIC, slide.topic, smallest=style.SMALL_PRINT)
        return page

    match slide:
        case ResultSlide():
            page = Page(presentation, layouts.RESULT)
            fill_result(page, slide, story)
        case PictureSlide():
            page = headed(layouts.TWO_CONTENTS)
            fill_picture(page, slide)
        case StepsSlide(part=StoryPart.METHOD):
            page = headed(layouts.FOUR_COLUMNS)
            fill_flow(page, slide)
        case StepsSlide():
            page = headed(layouts.ONE_CONTENT)
            fill_actions(page, slide)
        case ExampleSlide():
            page = headed(layouts.TWO_CONTENTS)
            fill_example(page, slide)
        case BarsSlide():
            page = headed(layouts.TWO_CONTENTS)
            fill_bars(page, slide)
        case PointsSlide():
            page = headed(layouts.TITLE_ONLY)
            fill_points(page, slide)
        case _:
            assert_never(slide)
    return page


def _set_properties(presentation: Presentation, story: Story) -> None:
    """No person is named: the file is made to be passed on."""
    properties = presentation.core_properties
    properties.title = one_line(story.title)[:_LONGEST_PROPERTY]
    properties.subject = one_line(story.subtitle)[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = "fine-gui"
    properties.comments = f"Made with fine-gui {__version__}"
    properties.language = "en-GB"
    properties.created = properties.modified = datetime.now(UTC)
