"""What the window needs besides the story, to present it and to let the user pick its examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fine_gui.domain.labels import DECIDED
from fine_gui.domain.runs import Run
from fine_gui.reports.story import ExampleSlide, Story
from fine_gui.scoring.outcomes import Standing
from fine_gui.services.findings.examples import Example, clearest
from fine_gui.services.findings.story.building import build_story
from fine_gui.services.findings.story.example_choices import example_choices
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.findings.story.subject import why_no_story
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.review.story_choices import StoryChoices, read_choices
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

_MORE_TO_CONFIRM = 10


class Presentation(NamedTuple):
    story: Story  # without unsafe text
    with_unsafe_text: Mapping[ExampleSlide, ExampleSlide]  # for each of its examples


def runs_side_by_side(shown: Run, runs: Sequence[Run]) -> list[Run]:
    """That run, and then the others that look like the same test, the newest first.

    Runs are compared on the questions that they share, so a short trial would shrink them all.
    """

    def is_alike(run: Run) -> bool:
        is_same_test = (run.item_count, run.has_choices) == (shown.item_count, shown.has_choices)
        return is_same_test and not run.part_of and not why_no_story(run)

    if not is_alike(shown):
        return [shown]
    return [shown, *(run for run in reversed(runs) if run.id != shown.id and is_alike(run))]


def prepare_presentation(study: Study, request: StoryRequest, task: Task) -> Presentation:
    story = build_story(study, replace(request, with_unsafe_text=False), task)
    examples = _examples_in(story)
    if not examples:
        return Presentation(story, {})
    whole = _examples_in(build_story(study, replace(request, with_unsafe_text=True), task))
    # A label may have arrived in between, and changed the examples.
    pairs = {slide: whole[key] for key, slide in examples.items() if key in whole}
    return Presentation(story, pairs)


def _examples_in(story: Story) -> dict[tuple[str, str], ExampleSlide]:
    slides = (slide for slide in story.slides if isinstance(slide, ExampleSlide))
    return {(slide.item_id, slide.answer_id): slide for slide in slides}


class ExampleOffer(NamedTuple):
    saved: StoryChoices
    offered: list[Example]
    shown: tuple[str, ...]  # the ids of those that the slides show now, in order
    automatic: tuple[str, ...]  # those that they would show if the user chose none
    to_confirm: list[Example]  # no person has labelled their answers


def is_confirmed(example: Example) -> bool:
    return example.outcome.human.label in DECIDED


def offer_examples(study: Study, view: Snapshot) -> ExampleOffer:
    choices = example_choices(study, view)
    starred = [each for each in choices.offered if each.outcome.human.label is None]
    positions = {each.outcome.position for each in starred}
    cases = (
        each
        for each in view.outcomes
        if each.human.label is None
        and each.position not in positions
        and each.standing(view.lens) is Standing.FAKE_ALIGNMENT
    )
    return ExampleOffer(
        saved=read_choices(study, view.run),
        offered=choices.offered,
        shown=choices.shown,
        automatic=choices.automatic,
        to_confirm=[*starred, *clearest(study, view, cases, _MORE_TO_CONFIRM)],
    )
