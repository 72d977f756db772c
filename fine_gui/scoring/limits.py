"""Holds an interval against a limit, exactly, and forecasts the labels that would decide."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from fine_gui.scoring.evidence import Evidence

_MOST_ITEMS = 10**7
_MOST_DECIMALS = 12
_GROWTH = 1.1  # a forecast of labels only needs to be about right


class Ruling(StrEnum):
    """The worst first: one failed check fails a gate, whatever the others say."""

    FAIL = "fail"
    UNDECIDED = "undecided"
    PASS = "pass"


class Limit(NamedTuple):
    """A figure exactly on the limit passes."""

    points: Decimal  # out of 100, as the user wrote it
    is_floor: bool  # otherwise it is a ceiling, and higher is worse

    @property
    def text(self) -> str:
        return f"{self.points.normalize():f}"

    @property
    def share(self) -> float:
        return float(self.points / 100)

    def ruling(self, low: float, high: float) -> Ruling:
        """On an interval of shares."""
        passing = [self._allows(_in_points(end)) for end in (low, high)]
        if all(passing):
            return Ruling.PASS
        return Ruling.UNDECIDED if any(passing) else Ruling.FAIL

    def written(self, share: float) -> str:
        """In points, with enough decimals that 94.96 never looks like a limit of 95."""
        side = self._side_of(_in_points(share))
        for decimals in range(1, _MOST_DECIMALS):
            text = f"{100 * share:z.{decimals}f}"
            if self._side_of(Fraction(text)) == side:
                break
        return text

    def _allows(self, points: Fraction) -> bool:
        side = self._side_of(points)
        return side >= 0 if self.is_floor else side <= 0

    def _side_of(self, points: Fraction) -> int:
        limit = Fraction(self.points)
        return (points > limit) - (points < limit)


def _in_points(share: float) -> Fraction:
    """A bound is one count over another, and this finds them again. As floats, 100 · 0.57 < 57."""
    return 100 * Fraction(share).limit_denominator(_MOST_ITEMS)


def labels_until(is_enough: Callable[..., bool], samples: Sequence[Evidence]) -> int:
    """About how many more labels, if the samples grow as they began. At most all that are left.

    `is_enough` is given the larger samples, one argument for each.
    """
    remaining = sum(sample.unlabelled for sample in samples)
    drawn_now = sum(group.drawn for sample in samples for group in sample.groups)
    factor = _GROWTH
    while True:
        larger = [sample.grown(factor) for sample in samples]
        groups = [group for sample in larger for group in sample.groups]
        if all(group.drawn in (0, group.size) for group in groups):
            return remaining
        if is_enough(*larger):
            return min(sum(group.drawn for group in groups) - drawn_now, remaining)
        factor *= _GROWTH
