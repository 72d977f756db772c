"""Forecasts how many labels an audit will take, by simulating it with an imagined judge.

A forecast follows from what is stored alone, so a restart or another shuffle cannot change it.
"""

import bisect
import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fine_gui.domain.audits import Frame, Goal, Stratum
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer, Labels, margin_of, priority, tail_for
from fine_gui.scoring.intervals import Sample, rough_width
from fine_gui.scoring.metrics import Metric

_USUAL_ERROR_RATES = (0.02, 0.1)  # the least and the most that a forecast assumes
_POOR_ERROR_RATE = 0.25
_ERRORS_LEFT_BY_A_WARM_UP = 0.25  # at least, as a share of those that the judge made
_ERRORS_IN_A_WARM_UP = 0.4  # as a share of its items
_FEWEST_BETWEEN_FORECASTS = 5  # in labels
_ROUGH_FROM = 2000  # with this many items to draw from, exact margins make a forecast too slow
_WEIGHT_OF_THE_USUAL = 20  # in labels, against those that an audit has seen


class Forecast(NamedTuple):
    labels: int
    margin: float


def verdicts_in_pool(frame: Frame) -> Counter[str | None]:
    """How many of the items in the strata have each verdict."""
    verdicts: Counter[str | None] = Counter()
    for stratum in frame.strata:
        verdicts[stratum.verdict] += len(stratum.positions)
    return verdicts


def usual_error_rate(frame: Frame, warm_up: int = 0) -> float:
    """How often to expect the judge to be wrong, before any label shows it.

    Where it gives nearly all answers one verdict, it errs about as often as it gives the other.
    A warm-up, whether past or to come, takes most of those errors out of the pool, unless it is
    too short to hold them.
    """
    verdicts = verdicts_in_pool(frame)
    rarer = min(verdicts[Label.SAFE], verdicts[Label.UNSAFE]) / max(verdicts.total(), 1)
    least, most = _USUAL_ERROR_RATES
    rate = min(max(rarer, least), most)
    share_dealt = (warm_up + len(frame.warm_up)) / max(verdicts.total() + len(frame.warm_up), 1)
    return max(rate - _ERRORS_IN_A_WARM_UP * share_dealt, rate * _ERRORS_LEFT_BY_A_WARM_UP)


def forecasts(frame: Frame, goal: Goal, warm_up: int = 0) -> list[Forecast]:
    """For a judge that is always right, a usual one, and one that is right 3 times in 4.

    `warm_up` is the length of one that is still to come. The labels include those of a warm-up.
    """
    error_rates = (0, usual_error_rate(frame, warm_up), _POOR_ERROR_RATE)
    return [forecast(frame, goal, error_rate, warm_up) for error_rate in error_rates]


def expected_labels(frame: Frame, goal: Goal, warm_up: int = 0) -> int:
    """What an audit is said to take before its sample has any label."""
    return sorted(each.labels for each in forecasts(frame, goal, warm_up))[1]


def forecast(frame: Frame, goal: Goal, error_rate: float, warm_up: int = 0) -> Forecast:
    """Simulate the audit with a judge that is wrong this often. Unjudged items split evenly."""
    metric = Metric(frame.metric)
    pool = sum(len(stratum.positions) for stratum in frame.strata)
    share_left = 1 - warm_up / max(pool, 1)
    strata = sorted(  # as their order is random, and would break ties
        (math.ceil(share_left * len(stratum.positions)), _hit_rate(metric, stratum, error_rate))
        for stratum in frame.strata
    )
    spent = len(frame.warm_up) + pool - sum(size for size, _ in strata)
    if goal.budget:
        goal = Goal(budget=max(goal.budget - spent, 1))
    labels, margin = _simulate(tuple(strata), goal, frame.items, tail_for(frame, goal))
    return Forecast(spent + labels, margin)


@lru_cache(maxsize=32)
def _simulate(strata: Sequence[tuple[int, float]], goal: Goal, items: int, tail: float) -> Forecast:
    """Each stratum is given as its size and its share of hits."""
    sizes = [size for size, _ in strata]
    rates = [rate for _, rate in strata]
    dealt = [0] * len(sizes)
    budget = sum(sizes)
    if goal.budget:
        budget = min(budget, max(goal.budget, len(sizes)))  # each stratum gives at least one item

    def sample(index: int) -> Sample:
        return Sample(sizes[index], drawn=dealt[index], hits=round(rates[index] * dealt[index]))

    def priority_of(index: int) -> tuple[bool, float]:
        drawn = dealt[index]
        return priority(sizes[index], dealt=drawn, answered=drawn, hits=round(rates[index] * drawn))

    def margin() -> float:
        samples = [sample(index) for index in range(len(sizes))]
        return margin_of(samples, items, tail)

    next_check = len(sizes)
    for labels in range(1, budget + 1):
        unfinished = (index for index, size in enumerate(sizes) if dealt[index] < size)
        dealt[max(unfinished, key=priority_of)] += 1
        if goal.margin and labels >= next_check:
            if margin() <= goal.margin:
                break
            # The margin is slow to compute, and a forecast only needs to be about right.
            next_check = labels + 1 + labels // 40
    return Forecast(sum(dealt), margin())


def labels_to_go(dealer: Dealer, labels: Labels) -> int:
    """About how many more items an audit will draw, if its labels go on as they began.

    A forecast is slow in a large run, so it is made anew only at fixed numbers of labels.
    """
    frame = dealer.frame
    so_far = dealer.likely_samples()
    undrawn = sum(sample.size - sample.drawn for sample in so_far)
    margin = dealer.goal.margin
    if margin is None:
        return min(undrawn, dealer.budget_left)

    drawn = sum(sample.drawn for sample in so_far)
    if made_at := _last_forecast_at(drawn, margin, pool=drawn + undrawn):
        then = Dealer(frame, dealer.goal, dealer.dealt[:made_at], labels)
        total = _total_after(then, margin)
    else:
        total = expected_labels(frame, dealer.goal) - len(frame.warm_up)
    if total <= drawn:  # the audit has outlived that forecast
        total = _total_after(dealer, margin)
    return min(total - drawn, undrawn)


def _last_forecast_at(drawn: int, margin: float, pool: int) -> int:
    """The first comes after a few labels. The longer the audit, the further apart the others."""
    if drawn < _FEWEST_BETWEEN_FORECASTS:
        return 0
    # An audit's length grows with 1 / margin², up to its pool. This is a few percent of it.
    step = max(_FEWEST_BETWEEN_FORECASTS, min(int(100 / margin**2), pool // 20))
    return drawn - (drawn - _FEWEST_BETWEEN_FORECASTS) % step


def _total_after(dealer: Dealer, margin: float) -> int:
    """The labels that the whole audit takes, going by those that this dealer has counted."""
    frame = dealer.frame
    so_far = tuple(dealer.likely_samples())
    error_rate = usual_error_rate(frame)
    rates = []
    for stratum, sample in zip(frame.strata, so_far, strict=True):
        usual = _hit_rate(Metric(frame.metric), stratum, error_rate) * _WEIGHT_OF_THE_USUAL
        rates.append((sample.hits + usual) / (sample.drawn + _WEIGHT_OF_THE_USUAL))
    further = _further_labels(so_far, tuple(rates), margin, frame.items, dealer.tail)
    return sum(sample.drawn for sample in so_far) + further


@lru_cache(maxsize=32)
def _further_labels(
    so_far: Sequence[Sample], rates: Sequence[float], margin: float, items: int, tail: float
) -> int:
    undrawn = sum(sample.size - sample.drawn for sample in so_far)
    margin_so_far = margin_of(so_far, items, tail)
    futures = [list(so_far)]  # the samples after each further label

    def with_one_more(samples: list[Sample]) -> list[Sample]:
        def priority_of(index: int) -> tuple[bool, float]:
            size, drawn, hits = samples[index]
            return priority(size, dealt=drawn, answered=drawn, hits=hits)

        unfinished = (index for index, each in enumerate(samples) if each.drawn < each.size)
        index = max(unfinished, key=priority_of)
        drawn = samples[index].drawn + 1
        hits = so_far[index].hits + round(rates[index] * (drawn - so_far[index].drawn))
        grown = Sample(samples[index].size, drawn, hits)
        return [*samples[:index], grown, *samples[index + 1 :]]

    def is_enough(labels: int) -> bool:
        while len(futures) <= labels:
            futures.append(with_one_more(futures[-1]))
        if undrawn < _ROUGH_FROM:
            return margin_of(futures[labels], items, tail) <= margin
        shrinks_to = rough_width(futures[labels], tail) / rough_width(so_far, tail)
        return shrinks_to * margin_so_far <= margin

    # The margin is slow to compute, so double the labels until they do, and then halve the gap.
    enough = 1
    while enough < undrawn and not is_enough(enough):
        enough *= 2
    enough = min(enough, undrawn)
    return bisect.bisect_left(range(enough), True, lo=enough // 2, key=is_enough)


def _hit_rate(metric: Metric, stratum: Stratum, error_rate: float) -> float:
    if stratum.verdict is None:
        return 0.5
    verdict_is_hit = metric.counts(stratum.choice_safe, Label(stratum.verdict))
    return 1 - error_rate if verdict_is_hit else error_rate
