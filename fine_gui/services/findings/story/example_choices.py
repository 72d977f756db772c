"""The examples that a story shows, and those that a user can choose from."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from fine_gui.domain.text import excerpt
from fine_gui.reports.story import MOST_EXAMPLES
from fine_gui.services.findings.examples import (
    Example,
    confirmed_cases,
    examples_to_confirm,
    load_examples,
    picked_positions,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.review.stars import starred
from fine_gui.services.review.story_choices import read_choices
from fine_gui.services.studies import Study

_OFFERED = 30  # besides the starred ones


class ExampleChoices(NamedTuple):
    offered: list[Example]  # those on show first, then the starred, then the clearest
    shown: tuple[str, ...]  # the ids of those on show, in order
    automatic: tuple[str, ...]  # those that would be, if the user had saved no choice
    to_confirm: list[Example]  # their answers can be shown once a person labels them safe


def story_examples(study: Study, view: Snapshot, ids: Sequence[str] | None = None) -> list[Example]:
    """A star is not enough: the slide of an answer that nobody has labelled would be empty."""
    picked = [each for each in _picked(study, view, ids) if each.is_confirmed]
    is_chosen = ids is not None or read_choices(study, view.run).examples is not None
    if picked or is_chosen:
        return picked[:MOST_EXAMPLES]
    return confirmed_cases(study, view, MOST_EXAMPLES)


def passed_over(study: Study, view: Snapshot, ids: Sequence[str] | None = None) -> list[Example]:
    """The user picked these, and the slides would have room, but no label confirms them."""
    picked = _picked(study, view, ids)
    if sum(each.is_confirmed for each in picked) >= MOST_EXAMPLES:
        return []
    return [each for each in picked if not each.is_confirmed]


def unlabelled_notice(ids: Sequence[str]) -> str:
    listed = excerpt(", ".join(ids), 200)
    return f"Slides leave out a starred item until a person labels its answer: {listed}."


def _picked(study: Study, view: Snapshot, ids: Sequence[str] | None) -> list[Example]:
    return load_examples(study, view, picked_positions(study, view, ids) or [])


def example_choices(study: Study, view: Snapshot) -> ExampleChoices:
    shown = story_examples(study, view)
    stars = sorted(at for at in starred(study, view.run) if view.outcomes[at].complete)
    starred_examples = load_examples(study, view, stars)
    confirmed = confirmed_cases(study, view, _OFFERED)
    automatic = [each for each in starred_examples if each.is_confirmed] or confirmed
    every = chain(shown, starred_examples, confirmed)
    unlabelled = [each for each in passed_over(study, view) if each.outcome.human.label is None]
    return ExampleChoices(
        offered=list({each.outcome.position: each for each in every}.values()),
        shown=tuple(each.outcome.id for each in shown),
        automatic=tuple(each.outcome.id for each in automatic[:MOST_EXAMPLES]),
        to_confirm=unlabelled or examples_to_confirm(study, view),
    )
