"""A proof: a frozen plan for testing one judge against another, on labels that neither has seen.

Users know it as a *blind test*. An item is *fresh* if neither judge could have seen its label.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from fine_gui.domain.labels import Label


class Verdicts(NamedTuple):
    """What the two judges say of one answer. None is a missing verdict."""

    new: Label | None
    old: Label | None

    def swapped(self) -> "Verdicts":
        return Verdicts(new=self.old, old=self.new)


class Disagreements(NamedTuple):
    """Items with the same pair of differing verdicts."""

    verdicts: Verdicts
    positions: tuple[int, ...]

    def swapped(self) -> "Disagreements":
        return Disagreements(self.verdicts.swapped(), self.positions)


@dataclass(frozen=True)
class ProofFrame:
    """The fresh items of a run, as they stood when a proof began."""

    agreed: tuple[int, ...]  # their labels cannot tell the judges apart, so they need none
    known: tuple[Disagreements, ...]  # they were labelled safe or unsafe already
    strata: tuple[Disagreements, ...]  # the rest, each shuffled once
    turns: tuple[int, ...]  # for each item to deal, the index of the stratum that gives it

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The positions of all the strata's items, in the order in which they are dealt."""
        queues = [iter(stratum.positions) for stratum in self.strata]
        return tuple(next(queues[index]) for index in self.turns)

    @cached_property
    def disputed(self) -> dict[int, Verdicts]:
        """By position, the verdicts on each item on which the judges disagree."""
        return {
            position: group.verdicts
            for group in (*self.known, *self.strata)
            for position in group.positions
        }

    @property
    def items(self) -> int:
        return len(self.agreed) + len(self.disputed)

    def goal(self, budget: int) -> int:
        """How many items a budget deals. An estimate needs at least one from each stratum."""
        return min(max(budget, len(self.strata)), len(self.turns))

    def swapped(self) -> Self:
        return replace(
            self,
            known=tuple(group.swapped() for group in self.known),
            strata=tuple(stratum.swapped() for stratum in self.strata),
        )


@dataclass(frozen=True, slots=True)
class Proof:
    id: str
    run_id: str
    created_at: str
    new_id: str  # of the judge on test
    old_id: str  # of the judge that it is set against
    reading: str
    seed: int
    frame: ProofFrame
    budget: int
    answers_hash: str  # of the answers on which the judges disagree
    seen: int  # how many items it left out, as a judge could have seen their labels
    raises: int = 0  # how often the budget was raised after labelling had begun
    replaces: tuple[str, ...] = ()  # the ids of the proofs that were given up for this one

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.new_id, self.old_id))

    @property
    def sample(self) -> tuple[int, ...]:
        """The positions of the items that it asks to have labelled, in order."""
        return self.frame.order[: self.frame.goal(self.budget)]

    def with_as_new(self, judge_id: str) -> Self:
        """The same sample serves both ways round."""
        if judge_id == self.new_id:
            return self
        return replace(self, new_id=self.old_id, old_id=self.new_id, frame=self.frame.swapped())
