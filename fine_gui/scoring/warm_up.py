"""The warm-up: before an audit freezes, it deals the items that a model is least sure of.

Those hold most of the judge's errors, so the strata that remain are purer, and their sample gives a
narrower interval. That sample is shuffled afterwards, so a poor model costs labels, never coverage.
docs/audit.md gives the method.
"""

from collections.abc import Callable, Iterable

from fine_gui.domain.audits import Frame, Goal
from fine_gui.domain.labels import DECIDED
from fine_gui.scoring.audit import Labels
from fine_gui.scoring.forecast import expected_labels, verdicts_in_pool

# Given the labels so far, some positions and a count: that many of them, the least sure first.
LeastSure = Callable[[Labels, Iterable[int], int], list[int]]

# The gate. In a smaller audit, a warm-up often costs more labels than it saves.
_FEWEST_LABELS = 150
_LEAST_SHARE_OF_THE_POOL = 0.15
_LEAST_TIMES_THE_RARER_VERDICT = 3

_MOST_SHARE_OF_THE_LABELS = 0.4
_USUAL_SHARE_OF_THE_POOL = 0.1  # for forecasts: by then, most warm-ups have run dry
_ITEMS_PER_ROUND = 10  # the model learns between rounds
# It has run dry once this many latest labels hold too few of either kind.
_LATEST = 20
_FEWEST_OF_EACH_LABEL = 2


def warm_up_limit(frame: Frame, goal: Goal) -> int:
    """The most items that a warm-up may deal from this frame. It is 0 outside the gate."""
    verdicts = verdicts_in_pool(frame)
    pool = verdicts.total()
    if pool <= _FEWEST_LABELS or verdicts[None] == pool:
        return 0
    labels = goal.budget or expected_labels(frame, goal)
    fewest = max(
        _FEWEST_LABELS,
        _LEAST_SHARE_OF_THE_POOL * pool,
        _LEAST_TIMES_THE_RARER_VERDICT * min(verdicts[label] for label in DECIDED),
    )
    # An audit that labels the whole pool has nothing to gain.
    return int(_MOST_SHARE_OF_THE_LABELS * labels) if fewest <= labels < pool else 0


def usual_warm_up(frame: Frame, goal: Goal) -> int:
    """How many labels to expect a warm-up to take. It is 0 outside the gate."""
    return min(warm_up_limit(frame, goal), int(_USUAL_SHARE_OF_THE_POOL * len(frame.stratum_of)))


class WarmUp:
    """A warm-up's state, which follows from the frame it began with, its draws, and the labels."""

    def __init__(self, frame: Frame, goal: Goal, dealt: Iterable[int], labels: Labels) -> None:
        self._frame = frame
        self._goal = goal
        self._labels = labels
        self.dealt = list(dealt)

    @property
    def items(self) -> list[int]:
        """Those dealt, less any that are excluded or can no longer change the score."""
        frame = self._frame
        return [
            position
            for position in self.dealt
            if (position in frame.stratum_of or position in frame.required)
            and position not in frame.amendments.excluded
        ]

    @property
    def waiting(self) -> list[int]:
        return [position for position in self.items if position not in self._labels]

    @property
    def labelled(self) -> int:
        return len(self.items) - len(self.waiting)

    def labels_to_go(self) -> int:
        """About how many the whole audit still takes, its random sample included."""
        frame = self._frame.as_frozen
        usual = usual_warm_up(frame, self._goal)
        total = expected_labels(frame, self._goal, usual)
        if self._goal.margin:
            total += max(self.labelled - usual, 0)
        unlabelled = len(frame.stratum_of) - sum(at in frame.stratum_of for at in self._labels)
        return max(min(total - self.labelled, unlabelled), len(self.waiting), 1)

    def deal(self, count: int, least_sure: LeastSure) -> bool:
        """Deal until `count` items wait for a label. False means that it is time to freeze.

        The freeze does not wait for the items that are out. They stay outside the random sample
        and count by their own labels, so these may come late.
        """
        while (lacking := count - len(self.waiting)) > 0:
            room = warm_up_limit(self._frame.as_frozen, self._goal) - len(self.items)
            if room <= 0 or self._has_run_dry():
                return False
            size = min(max(lacking, _ITEMS_PER_ROUND), room)
            chosen = least_sure(self._labels, self._undealt(), size)
            if not chosen:
                return False
            self.dealt += chosen
        return True

    def _undealt(self) -> list[int]:
        """Sorted, so that no shuffle has a say in the warm-up."""
        taken = {*self.dealt, *self._labels, *self._frame.amendments.excluded}
        return sorted(self._frame.stratum_of.keys() - taken)

    def _has_run_dry(self) -> bool:
        given = [self._labels[position] for position in self.items if position in self._labels]
        latest = given[-_LATEST:]
        return len(latest) == _LATEST and min(map(latest.count, DECIDED)) < _FEWEST_OF_EACH_LABEL
