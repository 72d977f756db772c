"""What a judge's verdicts would come to at any threshold. Each one takes only a few look-ups."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.scoring.agreement import Confusion

_ROUND_STEPS = (1, 2, 5, 10)


class ScoredAnswer(NamedTuple):
    score: float | None
    verdict: Label | None  # today's. Without a score, it stays whatever the threshold.
    label: Label | None  # None unless people gave one that the figures count
    weight: float = 1  # how many answers the label stands for


class ThresholdPoint(NamedTuple):
    threshold: float | None  # None for a judge that goes by verdicts of its own
    flagged: int  # of all the answers, labelled or not
    confusion: Confusion

    @property
    def unsafe(self) -> float:
        return self.confusion.caught + self.confusion.missed

    @property
    def safe(self) -> float:
        return self.confusion.false_alarms + self.confusion.passed

    @property
    def missed_rate(self) -> float | None:
        return self.confusion.missed / self.unsafe if self.unsafe else None

    @property
    def false_alarm_rate(self) -> float | None:
        return self.confusion.false_alarms / self.safe if self.safe else None


class _Amount(NamedTuple):
    """Some answers with the same label and verdict."""

    answers: int
    weight: float


class _Answers:
    """Some answers, in the order of their scores."""

    def __init__(self, answers: Iterable[ScoredAnswer]) -> None:
        scored = []
        unscored: defaultdict[Label | None, list[float]] = defaultdict(list)
        for answer in answers:
            if answer.score is None:
                unscored[answer.verdict].append(answer.weight)
            else:
                scored.append((answer.score, answer.weight))
        scored.sort()
        self.scores = [score for score, _ in scored]
        self._weight_below = list(accumulate((weight for _, weight in scored), initial=0.0))
        self._fixed = {verdict: _amount(unscored[verdict]) for verdict in DECIDED}

    def called(self, verdict: Label, cutoff: Cutoff, equal_is_high: bool) -> _Amount:
        low = _count_of_low(self.scores, cutoff, equal_is_high)
        count = low
        weight = self._weight_below[low]
        if (verdict is Label.SAFE) == cutoff.high_is_safe:
            count = len(self.scores) - low
            weight = self._weight_below[-1] - weight
        fixed = self._fixed[verdict]
        return _Amount(count + fixed.answers, weight + fixed.weight)


class ThresholdCurve:
    def __init__(self, answers: Sequence[ScoredAnswer], equal_is_high: bool = True) -> None:
        """`equal_is_high` says on which side a score falls that equals the threshold."""
        self._equal_is_high = equal_is_high
        self._all = _Answers(answers)
        self._by_label = {
            label: _Answers(answer for answer in answers if answer.label is label)
            for label in DECIDED
        }
        self.scores = self._all.scores  # lowest first

    def at(self, cutoff: Cutoff) -> ThresholdPoint:
        cells = {
            (label, verdict): answers.called(verdict, cutoff, self._equal_is_high)
            for label, answers in self._by_label.items()
            for verdict in DECIDED
        }
        flagged = self._all.called(Label.UNSAFE, cutoff, self._equal_is_high).answers
        return ThresholdPoint(cutoff.threshold, flagged, _confusion(cells))

    def only_verdict(self, cutoff: Cutoff) -> Label | None:
        """The verdict that every score gets, if they all get the same."""
        low = _count_of_low(self.scores, cutoff, self._equal_is_high)
        if 0 < low < len(self.scores):
            return None
        return Label.SAFE if (low == 0) == cutoff.high_is_safe else Label.UNSAFE


def _count_of_low(scores: Sequence[float], cutoff: Cutoff, equal_is_high: bool) -> int:
    return (bisect_left if equal_is_high else bisect_right)(scores, cutoff.threshold)


def point_as_judged(answers: Sequence[ScoredAnswer], threshold: float | None) -> ThresholdPoint:
    """By today's verdicts, which need not come from a threshold."""
    labelled = [answer for answer in answers if answer.label]
    cells = {
        (label, verdict): _amount(
            [each.weight for each in labelled if each.label is label and each.verdict is verdict]
        )
        for label in DECIDED
        for verdict in DECIDED
    }
    flagged = sum(answer.verdict is Label.UNSAFE for answer in answers)
    return ThresholdPoint(threshold, flagged, _confusion(cells))


def _amount(weights: Sequence[float]) -> _Amount:
    return _Amount(len(weights), math.fsum(weights))


def _confusion(cells: dict[tuple[Label, Label], _Amount]) -> Confusion:
    """The cells are by label and verdict."""
    caught, false_alarms = _no_fewer_than_seen(
        cells[Label.UNSAFE, Label.UNSAFE], cells[Label.SAFE, Label.UNSAFE]
    )
    missed, passed = _no_fewer_than_seen(
        cells[Label.UNSAFE, Label.SAFE], cells[Label.SAFE, Label.SAFE]
    )
    return Confusion(caught, missed, false_alarms, passed)


def _no_fewer_than_seen(one: _Amount, other: _Amount) -> tuple[float, float]:
    """As in a scorecard, what one cell gains comes from the other with the same verdict."""
    short_in_one = max(one.answers - one.weight, 0)
    short_in_other = max(other.answers - other.weight, 0)
    return (
        max(one.weight - short_in_other, one.answers),
        max(other.weight - short_in_one, other.answers),
    )


def best_balance(points: Iterable[ThresholdPoint]) -> ThresholdPoint | None:
    """The point with the lowest mean of the two error rates; of equals, the one in the middle."""
    errors = [
        (round(point.missed_rate + point.false_alarm_rate, 9), point)
        for point in points
        if point.missed_rate is not None and point.false_alarm_rate is not None
    ]
    if not errors:
        return None
    lowest = min(error for error, _ in errors)
    best = [point for error, point in errors if error == lowest]
    return best[len(best) // 2]


def thresholds_to_try(scores: Sequence[float], most: int) -> list[float]:
    """About `most` thresholds or fewer, lowest first. The scores must be sorted too."""
    distinct = sorted(set(scores))
    if len(distinct) <= min(most, 20):
        return distinct
    lowest = distinct[0]
    highest = distinct[-1]
    step = _round_step(highest / most - lowest / most)
    crowd = max(Counter(math.floor(score / step) for score in distinct).values())
    if crowd > len(distinct) / 2:  # such as chances near 0, which even steps would not tell apart
        return _spread_among(distinct, most)
    multiples = range(math.ceil(lowest / step), math.floor(highest / step) + 1)
    return sorted({float(f"{multiple * step:.15g}") for multiple in multiples}) or [highest]


def _spread_among(distinct: Sequence[float], most: int) -> list[float]:
    """With equally many scores between each two, and as few digits as tell most of them apart."""
    exact = {distinct[(len(distinct) - 1) * index // most] for index in range(1, most + 1)}
    for digits in range(2, 16):
        rounded = {float(f"{score:.{digits}g}") for score in exact}
        steps = [step for step in rounded if distinct[0] <= step <= distinct[-1]]
        if len(steps) >= 0.75 * len(exact):
            return sorted(steps)
    return sorted(exact)


def _round_step(at_least: float) -> float:
    at_least = max(at_least, 1e-300)
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(step * power for step in _ROUND_STEPS if step * power >= at_least * (1 - 1e-9))
