"""The title and the examples that a user chose for a run's slides and reports."""

from typing import NamedTuple

from fine_gui.domain.runs import Run
from fine_gui.services.studies import Study
from fine_gui.storage.entries import EntryKind, add_entries, latest_entries


class StoryChoices(NamedTuple):
    title: str = ""  # empty for the usual one
    examples: tuple[str, ...] | None = None  # item ids, in order; None leaves it to the stars


def read_choices(study: Study, run: Run) -> StoryChoices:
    entry = latest_entries(study, EntryKind.STORY_CHOICES).get(run.id)
    if entry is None:
        return StoryChoices()
    examples = entry.value["examples"]
    return StoryChoices(entry.value["title"], None if examples is None else tuple(examples))


def save_choices(study: Study, run: Run, choices: StoryChoices, author: str) -> None:
    run.require_writable()
    value = None if choices == StoryChoices() else choices._asdict()  # None withdraws an entry
    add_entries(study, EntryKind.STORY_CHOICES, author, {run.id: value})
