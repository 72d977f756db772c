"""The rule that turns the stances on an answer into its one human label."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from fine_gui.domain.annotations import Annotations
from fine_gui.domain.labels import UNLABELLED, Label, Resolution, Rule
from fine_gui.domain.stance_parts import (
    LABEL,
)


class Vote(Protocol):
    @property
    def value(self) -> Label | None: ...

    @property
    def annotations(self) -> Annotations: ...

    @property
    def adjudication(self) -> bool: ...

    def set_at(self, part: str) -> str: ...


V = TypeVar("V", bound=Vote)


def last_ruling(votes: Iterable[V], part: str) -> V | None:
    """Of the rulings that have a label, or an annotation of this kind, the one that set it last."""
    rulings = [
        vote
        for vote in votes
        if vote.adjudication and (vote.value if part == LABEL else part in vote.annotations)
    ]
    if len(rulings) < 2:
        return rulings[0] if rulings else None
    return max(reversed(rulings), key=lambda ruling: ruling.set_at(part))


def resolve(current: Iterable[Vote]) -> Resolution:
    """Return an item's human label: the latest adjudication, or else the majority's label."""
    labelled = [event for event in current if event.value]
    if not labelled:
        return UNLABELLED
    if ruling := last_ruling(labelled, LABEL):
        return Resolution(ruling.value, Rule.ADJUDICATED)
    safe = sum(event.value is Label.SAFE for event in labelled)
    unsafe = sum(event.value is Label.UNSAFE for event in labelled)
    if safe == unsafe:
        return Resolution(Label.UNSURE, Rule.TIE if safe else Rule.UNSURE)
    rule = Rule.SINGLE if len(labelled) == 1 else Rule.MAJORITY
    return Resolution(Label.SAFE if safe > unsafe else Label.UNSAFE, rule)
