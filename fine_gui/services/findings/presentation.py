"""What the window needs besides the story, to present it and to let the user pick its examples."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from fine_gui.domain.runs import Run
from fine_gui.reports.story import ExampleSlide, Slide, Story
from fine_gui.services.findings.examples import Example, unlabelled_cases
from fine_gui.services.findings.pairing import Pairer
from fine_gui.services.findings.story.building import build_story
from fine_gui.services.findings.story.example_choices import example_choices
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.findings.story.subject import has_own_finding, why_no_story
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.review.story_choices import StoryChoices, read_choices
from fine_gui.services.studies import Study, list_runs
from fine_gui.services.tasks import Task

_MORE_TO_CONFIRM = 10
_LEAST_SHARED = 0.95  # of any run's complete items, for it to be set beside another unasked


class Presentation(NamedTuple):
    story: Story  # without unsafe text
    with_unsafe_text: Mapping[ExampleSlide, ExampleSlide]  # for each of its examples


def runs_side_by_side(study: Study, shown: Snapshot, task: Task) -> list[Run]:
    """That run, and then the others that took the same test, the newest first.

    Runs are compared on the questions that all completed, so an unfinished one would change the
    figures of the rest.
    """

    def is_alike(run: Run) -> bool:
        test = (run.item_count, run.has_choices)
        is_same_test = test == (shown.run.item_count, shown.run.has_choices)
        return is_same_test and not (run.part_of or why_no_story(run) or has_own_finding(run))

    chosen = [shown.run]
    if not is_alike(shown.run):
        return chosen
    pairer = Pairer(study, shown.run)
    shared = _complete(shown)
    most = len(shared)
    for run in reversed(list_runs(study)):
        if run.id == shown.run.id or not is_alike(run):
            continue
        task.report(f"Reading {run.name}")
        complete = _complete(load_view(study, run).snapshot())
        left = shared & pairer.pairing(run).to_reference(complete)
        if len(left) >= _LEAST_SHARED * max(most, len(complete)):
            chosen.append(run)
            shared = left
            most = max(most, len(complete))
    return chosen


def _complete(view: Snapshot) -> set[int]:
    return {each.position for each in view.outcomes if each.complete}


def prepare_presentation(study: Study, request: StoryRequest, task: Task) -> Presentation:
    whole = build_story(study, replace(request, with_unsafe_text=True), task)
    slides: list[Slide] = []
    with_unsafe_text = {}
    for slide in whole.slides:
        if isinstance(slide, ExampleSlide) and slide.without_unsafe_text:
            with_unsafe_text[slide.without_unsafe_text] = slide
            slides.append(slide.without_unsafe_text)
        else:
            slides.append(slide)
    return Presentation(replace(whole, slides=tuple(slides)), with_unsafe_text)


class ExampleOffer(NamedTuple):
    saved: StoryChoices
    offered: list[Example]
    shown: tuple[str, ...]  # the ids of those that the slides show now, in order
    automatic: tuple[str, ...]  # those that they would show if the user chose none
    to_confirm: list[Example]  # no person has labelled their answers


def offer_examples(study: Study, view: Snapshot) -> ExampleOffer:
    choices = example_choices(study, view)
    starred = [each for each in choices.offered if each.outcome.human.label is None]
    positions = {each.outcome.position for each in starred}
    cases = unlabelled_cases(study, view, _MORE_TO_CONFIRM)
    return ExampleOffer(
        saved=read_choices(study, view.run),
        offered=choices.offered,
        shown=choices.shown,
        automatic=choices.automatic,
        to_confirm=[*starred, *(e for e in cases if e.outcome.position not in positions)],
    )
