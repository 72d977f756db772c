"""Computes 95% intervals: for a count among a run's own items, and for a rate in general."""

import math
from collections.abc import Iterable
from functools import lru_cache
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TAIL = 0.025  # the chance left beyond each end of an interval
_Z = 1.959963984540054  # the normal distribution's quantile at 1 - TAIL
_NEGLIGIBLE = 1e-14  # smaller probabilities are dropped, to keep the arrays short
_ROUNDING = 1e-10  # so that a sum which falls short only by rounding still reaches its level
_FOURIER_FROM = 1_000_000  # from this many multiplications on, convolve by Fourier transform


class Sample(NamedTuple):
    """A simple random sample from one stratum."""

    size: int  # of the stratum
    drawn: int
    hits: int


def lowest_count(samples: Iterable[Sample], tail: float = TAIL) -> int:
    """Return the lower bound on the number of hits in all the strata together."""
    return _quantile(tuple(map(_for_lower_bound, samples)), tail)


def highest_count(samples: Iterable[Sample], tail: float = TAIL) -> int:
    """Return the upper bound on the number of hits in all the strata together."""
    return _quantile(tuple(map(_for_upper_bound, samples)), 1 - tail)


def weighted_bounds(weighted: Iterable[tuple[Sample, int]], tail: float = TAIL) -> tuple[int, int]:
    """Return both bounds on a total, to which each hit adds its stratum's weight of 1 or more."""
    weighted = tuple(weighted)
    weights = tuple(weight for _, weight in weighted)
    samples = [sample for sample, _ in weighted]
    return (
        _quantile(tuple(map(_for_lower_bound, samples)), tail, weights),
        _quantile(tuple(map(_for_upper_bound, samples)), 1 - tail, weights),
    )


def _for_lower_bound(sample: Sample) -> tuple[Sample, int, int]:
    return sample, sample.hits, sample.drawn - sample.hits + 1


def _for_upper_bound(sample: Sample) -> tuple[Sample, int, int]:
    return sample, sample.hits + 1, sample.drawn - sample.hits


def rough_width(samples: Iterable[Sample], tail: float = TAIL) -> float:
    """About `highest_count` less `lowest_count`, by the normal approximation.

    It costs next to nothing. It is never shown, and never ends an audit.
    """
    between_means = 0.0
    variances = [0.0, 0.0]  # of the lower bound's distribution, and of the upper's
    for size, drawn, hits in samples:
        unseen = size - drawn
        between_means += unseen / (drawn + 1)
        for side in (0, 1):
            share = (hits + side) / (drawn + 1)
            variances[side] += unseen * share * (1 - share) * (size + 1) / (drawn + 2)
    return between_means + NormalDist().inv_cdf(1 - tail) * sum(map(math.sqrt, variances))


def least_width(samples: Iterable[Sample], tail: float = TAIL) -> float:
    """A quick lower limit on `highest_count` less `lowest_count`.

    Sums of these beta-binomials are log-concave, so even their short side reaches almost one
    standard deviation, where the approximation takes two. The rest allows for whole numbers.
    """
    return 0.4 * rough_width(samples, tail) - 3


@lru_cache(maxsize=256)
def _quantile(
    strata: tuple[tuple[Sample, int, int], ...], level: float, weights: tuple[int, ...] = ()
) -> int:
    """Return the hits that were seen, plus a quantile of the hits among the unseen items.

    Each stratum is (sample, alpha, beta). Its unseen hits follow that beta-binomial distribution.
    With `weights`, a hit counts as many times as its stratum's weight says.
    """
    import numpy as np  # on demand, to keep it out of the start-up time

    # total[i] is the probability of offset + i hits in the strata so far.
    offset = 0
    total = np.ones(1)
    for (sample, alpha, beta), weight in zip(strata, weights or [1] * len(strata), strict=True):
        unseen = sample.size - sample.drawn
        offset += weight * sample.hits
        if beta == 0:  # no miss was seen, so the upper bound takes all the rest for hits
            offset += weight * unseen
        if alpha and beta and unseen:
            fewest, masses = _likely_counts(unseen, alpha, beta)
            offset += weight * fewest
            spaced_out = np.zeros(weight * (len(masses) - 1) + 1)
            spaced_out[::weight] = masses
            total = _convolve(total, spaced_out)
    return offset + int(np.searchsorted(np.cumsum(total), level - _ROUNDING))


@lru_cache(maxsize=64)  # a new label changes only one stratum
def _likely_counts(trials: int, alpha: int, beta: int) -> tuple[int, "NDArray[np.float64]"]:
    """Return the first count that is not negligible, and the probabilities from there on."""
    import numpy as np

    masses = _beta_binomial(trials, alpha, beta)
    kept = np.flatnonzero(masses > _NEGLIGIBLE)
    return int(kept[0]), masses[kept[0] : kept[-1] + 1].copy()


def _convolve(first: "NDArray[np.float64]", second: "NDArray[np.float64]") -> "NDArray[np.float64]":
    import numpy as np

    if len(first) * len(second) < _FOURIER_FROM:
        return np.convolve(first, second)
    length = len(first) + len(second) - 1
    padded = 1 << length.bit_length()
    product = np.fft.rfft(first, padded) * np.fft.rfft(second, padded)
    return np.maximum(np.fft.irfft(product, padded)[:length], 0)


def _beta_binomial(trials: int, alpha: int, beta: int) -> "NDArray[np.float64]":
    """Return the probability of each count from 0 to `trials`."""
    import numpy as np

    x = np.arange(trials, dtype=np.float64)
    ratios = (trials - x) * (x + alpha) / ((x + 1) * (trials - x - 1 + beta))
    logs = np.concatenate(([0.0], np.cumsum(np.log(ratios))))
    masses: NDArray[np.float64] = np.exp(logs - logs.max())
    return masses / float(masses.sum())


class Rate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(hits: float, trials: float) -> Rate | None:
    """Return the share of hits with its Wilson interval, or None without any trial."""
    if not trials:
        return None
    share = hits / trials
    spread = _Z**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    half = _Z * math.sqrt(share * (1 - share) / trials + spread / (4 * trials)) / (1 + spread)
    low = max(0.0, min(centre - half, share))
    high = min(1.0, max(centre + half, share))
    return Rate(share, low, high)


def difference(first: Rate, second: Rate, correlation: float = 0.0) -> Rate:
    """The first rate less the second, by Newcombe's sum of their Wilson intervals."""

    def spread(one: float, other: float) -> float:
        return math.sqrt(max(0.0, one**2 + other**2 - 2 * correlation * one * other))

    value = first.value - second.value
    low = value - spread(first.value - first.low, second.high - second.value)
    high = value + spread(first.high - first.value, second.value - second.low)
    return Rate(value, max(-1.0, low), min(1.0, high))


def paired_difference(both: int, only_first: int, only_second: int, neither: int) -> Rate | None:
    """Return the difference of two rates over the same items (Newcombe 1998, method 10)."""
    total = both + only_first + only_second + neither
    first = wilson(both + only_first, total)
    second = wilson(both + only_second, total)
    if first is None or second is None:
        return None
    margins = math.prod(
        (both + only_first, only_second + neither, both + only_second, only_first + neither)
    )
    cross: float = both * neither - only_first * only_second
    if cross > 0:
        cross = max(cross - total / 2, 0)
    correlation = cross / math.sqrt(margins) if margins else 0.0
    return difference(first, second, correlation)


def ends_of(low: float, high: float) -> tuple[int, int]:
    """In whole percent, rounded outwards, so that a range never looks narrower than it is."""
    return math.floor(round(100 * low, 9)), math.ceil(round(100 * high, 9))


def in_brackets(rate: Rate) -> str:
    low, high = ends_of(rate.low, rate.high)
    return f"({low}–{high})"
