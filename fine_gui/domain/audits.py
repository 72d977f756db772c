"""An audit: a frozen plan for which items to label, and when to stop."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fine_gui.domain.text import counted


class Goal(NamedTuple):
    """When an audit stops: at a margin, or at a budget. Only one of the two is set."""

    margin: float | None = None  # half the interval's width, in points
    budget: int | None = None  # labels

    def __str__(self) -> str:
        # Not "±": an interval is often lopsided round its estimate.
        if self.margin:
            return f"a margin of {self.margin:g} (a range {2 * self.margin:g} points wide)"
        return counted(self.budget or 0, "label")


@dataclass(frozen=True, slots=True)
class Stratum:
    """Unlabelled items with the same choice outcome and verdict, sampled as one group."""

    choice_safe: bool
    verdict: str | None
    positions: tuple[int, ...]  # shuffled once; drawn from the front


class Known(NamedTuple):
    """An item that counts for itself: it was labelled beforehand, or dealt in the warm-up."""

    position: int
    choice_safe: bool
    verdict: str | None = None  # stands in if the label is later withdrawn or made unsure


class Amendments(NamedTuple):
    """What people have done to an audit's items since it began, besides labelling them."""

    moved: tuple[Known, ...] = ()  # a corrected choice, or its undoing, changed whether it is safe
    put_back: tuple[Known, ...] = ()  # they were excluded when the audit began
    excluded: frozenset[int] = frozenset()


NO_AMENDMENTS = Amendments()


@dataclass(frozen=True)
class Frame:
    """The complete items of a run as they stood when an audit began.

    An amended frame is that one with the corrections made since. It is never stored.
    """

    metric: str
    items: int
    known: tuple[Known, ...]
    strata: tuple[Stratum, ...]
    margin_tail: float  # the chance left beyond each end of the interval, under a margin goal
    # These three let us tell later what people have corrected since.
    # The items that need no label. None in an audit by a version that did not list them.
    unlisted: tuple[int, ...] | None = None
    corrected: tuple[int, ...] = ()  # a correction had changed whether they are choice-safe
    left_out: tuple[int, ...] = ()  # they were excluded, and so are not among the items
    # The known items that the audit dealt before it froze. They count towards its budget, and each
    # needs a label, if only an unsure one.
    warm_up: tuple[int, ...] = ()
    # Only in an amended frame
    amendments: Amendments = NO_AMENDMENTS
    required: tuple[int, ...] = ()  # known items that no stratum speaks for: each needs a label
    amended_from: "Frame | None" = None

    @property
    def as_frozen(self) -> "Frame":
        return self.amended_from or self

    @property
    def remaining(self) -> int:
        """How many of its items are not excluded. Its estimate is a share of these."""
        return self.items - len(self.amendments.excluded)

    @cached_property
    def warm_up_left(self) -> tuple[int, ...]:
        """The warm-up's items, less any that are excluded or can no longer change the score."""
        if not self.warm_up:
            return ()
        known = {item.position for item in self.known} - self.amendments.excluded
        return tuple(position for position in self.warm_up if position in known)

    @cached_property
    def stratum_of(self) -> dict[int, int]:
        """By position, the index of the item's stratum."""
        return {
            position: index
            for index, stratum in enumerate(self.strata)
            for position in stratum.positions
        }


class Holding(NamedTuple):
    """The items that are on one person's labelling pages."""

    person: str
    positions: frozenset[int]


class Replacement(NamedTuple):
    """The first ids of an audit, and of the unfinished one whose place it took."""

    newer_id: str
    older_id: str


@dataclass(frozen=True, slots=True)
class Audit:
    id: str
    run_id: str
    created_at: str
    judge_id: str
    reading: str
    seed: int
    blind: bool
    frame: Frame
    goals: tuple[Goal, ...]  # oldest first; the last one is in force
    dealt: tuple[int, ...] = ()  # positions, in the order that they were dealt
    answers_hash: str = ""  # of the answers in its frame; audits from format 4 have none
    # An audit with a warm-up is stored twice: as it began, and as it froze. Until it freezes,
    # `dealt` holds the warm-up's items, and nothing is drawn from the strata of its frame.
    is_warming_up: bool = False
    warm_up_id: str = ""  # once it has frozen, the id that it had before
    # Who has which of the run's items. It decides who is asked for a label, never what counts.
    holdings: tuple[Holding, ...] = ()
    # The audits of its metric that the study held when it began. Older versions list none.
    follows: tuple[str, ...] = ()  # the first ids of those that had met a goal
    replaces: tuple[str, ...] = ()  # the others, less those that a merge showed had met one

    @property
    def first_id(self) -> str:
        """The id that it began with, which the freeze does not change."""
        return self.warm_up_id or self.id

    @property
    def all_dealt(self) -> tuple[int, ...]:
        """In the warm-up and since."""
        return (*self.frame.warm_up, *self.dealt)

    @property
    def goal(self) -> Goal:
        return self.goals[-1]
