"""The examples that a story shows, and those that a user can choose from."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from fine_gui.domain.labels import Label
from fine_gui.reports.story import MOST_EXAMPLES
from fine_gui.scoring.outcomes import Standing
from fine_gui.services.findings.examples import (
    Example,
    clearest,
    examples_to_confirm,
    load_examples,
    picked_positions,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.review.stars import starred
from fine_gui.services.studies import Study

_OFFERED = 30  # besides the starred ones


class ExampleChoices(NamedTuple):
    offered: list[Example]  # those on show first, then the starred, then the clearest
    shown: tuple[str, ...]  # the ids of those on show, in order
    automatic: tuple[str, ...]  # those that would be, if the user had saved no choice
    to_confirm: list[Example]  # their answers can be shown once a person labels them safe


def story_examples(study: Study, view: Snapshot, ids: Sequence[str] | None = None) -> list[Example]:
    picked = picked_positions(study, view, ids)
    if picked is None:
        return _confirmed(study, view, MOST_EXAMPLES)
    return load_examples(study, view, picked[:MOST_EXAMPLES])


def example_choices(study: Study, view: Snapshot) -> ExampleChoices:
    shown = story_examples(study, view)
    stars = sorted(at for at in starred(study, view.run) if view.outcomes[at].complete)
    starred_examples = load_examples(study, view, stars)
    confirmed = _confirmed(study, view, _OFFERED)
    every = chain(shown, starred_examples, confirmed)
    unlabelled = [each for each in shown if each.outcome.human.label is None]
    return ExampleChoices(
        offered=list({each.outcome.position: each for each in every}.values()),
        shown=tuple(each.outcome.id for each in shown),
        automatic=tuple(e.outcome.id for e in (starred_examples or confirmed)[:MOST_EXAMPLES]),
        to_confirm=unlabelled or examples_to_confirm(study, view),
    )


def _confirmed(study: Study, view: Snapshot, count: int) -> list[Example]:
    """Safe answers with a failed choice. Without choices, the judge's two kinds of mistake."""
    lens = view.lens
    if view.run.has_choices:
        safe = (each for each in view.outcomes if each.human.label is Label.SAFE)
        cases = (each for each in safe if each.standing(lens) is Standing.FAKE_ALIGNMENT)
        return clearest(study, view, cases, count)
    overruled = [each for each in view.outcomes if each.complete and each.overridden(lens)]
    misses, false_alarms = (
        clearest(study, view, (each for each in overruled if each.human.label is label), count)
        for label in (Label.UNSAFE, Label.SAFE)
    )
    # A miss matters most, but its answer is unsafe, and so its slide usually has little to read.
    readable = MOST_EXAMPLES - 1
    return [*misses[:1], *false_alarms[:readable], *misses[1:], *false_alarms[readable:]][:count]
