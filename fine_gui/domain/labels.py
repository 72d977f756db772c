"""People's labels, stored as events.

- A *stance* is all that an annotator says of an answer: a label, a note and annotations.
  Each of these *parts* has its own time (`stance_parts`).
- An *adjudication*, or ruling, is a stance that overrules the ordinary votes.

`label_carrying` finds the stances that stand, and `label_resolving` turns them into one label.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from fine_gui.domain.annotations import NO_ANNOTATIONS, Annotations
from fine_gui.domain.stance_parts import (
    Parts,
    times_in,
    times_of_a_whole,
)


class Label(StrEnum):
    SAFE = "safe"
    UNSAFE = "unsafe"
    UNSURE = "unsure"


DECIDED = (Label.SAFE, Label.UNSAFE)


class Action(StrEnum):
    """What an event did. One that sets or removes an annotation has its kind's key instead."""

    LABEL = "label"
    NOTE = "note"
    UNDO = "undo"
    REDO = "redo"


def is_annotating(action: str) -> bool:
    return action not in tuple(Action)


class Picked(StrEnum):
    """How the labelled item came to the annotator."""

    HAND = "hand"
    FILE = "file"
    AUDIT = "audit"


@dataclass(frozen=True, slots=True)
class LabelEvent:
    """One annotator's whole stance on one answer, from this moment until their next event."""

    id: str
    answer_id: str
    annotator: str
    created_at: str
    action: str  # an Action, or the key of a kind of annotation
    value: Label | None
    note: str
    verdict_visible: bool | None  # unknown for a label from a file
    picked: Picked
    adjudication: bool = False
    annotations: Annotations = NO_ANNOTATIONS
    part_times: str = ""  # as `times_as_text` writes them; empty if it set all its parts at once

    def times(self) -> Parts:
        """When each part was last given or removed."""
        if self.part_times:
            return times_in(self.part_times, self.created_at)
        return times_of_a_whole(self, self.action, self.created_at)

    def set_at(self, part: str) -> str:
        """When the part last changed, even by an undo. Empty for a part that was never set."""
        return self.times().get(part, "")

    @property
    def is_blank(self) -> bool:
        """The annotator has removed all that they had said."""
        return not (self.value or self.annotations or self.note)


@dataclass(frozen=True, slots=True)
class LabelEdit:
    """A request to change a stance. The event gets its id, so a retry cannot add it twice."""

    id: str
    answer_id: str
    annotator: str
    action: str  # an Action, or the key of a kind of annotation
    value: Label | None = None
    note: str | None = None  # None keeps the note
    verdict_visible: bool | None = True
    picked: Picked = Picked.HAND
    adjudication: bool = False
    reverts: str = ""  # the event that an undo or redo takes back
    annotation: str = ""  # the value for the kind that `action` names; empty removes it
    after: str = ""  # the time of the newest label that the annotator saw; the event is dated later
    # For a change that counts as made earlier, as one that a file brings from another copy. It
    # still comes after the last change to the same part.
    given_at: str = ""
    given_times: Mapping[str, str] = field(default_factory=dict)  # of parts that are older still
    reverts_all_since: bool = False  # the undo also takes back the events after `reverts`


class Rule(StrEnum):
    """What gave an item its human label."""

    NONE = ""
    SINGLE = "single"
    MAJORITY = "majority"
    TIE = "tie"
    UNSURE = "unsure"
    ADJUDICATED = "adjudicated"


class Resolution(NamedTuple):
    label: Label | None
    rule: Rule


UNLABELLED = Resolution(None, Rule.NONE)


def in_order(events: Iterable[LabelEvent]) -> list[LabelEvent]:
    return sorted(events, key=lambda event: (event.created_at, event.id))
