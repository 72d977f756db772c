"""Whether a group of items has fewer hits than chance would give it."""

import math


def chance_of_so_few(*, own_hits: int, own_items: int, hits: int, items: int) -> float:
    """The p-value of a one-sided Fisher's exact test. `hits` and `items` include the group's.

    SciPy has it too, but takes a second to load.
    """
    misses = items - hits
    every_draw = _log_ways(items, own_items)
    possible = range(max(own_items - misses, 0), min(own_hits, hits) + 1)
    return sum(
        math.exp(_log_ways(hits, count) + _log_ways(misses, own_items - count) - every_draw)
        for count in possible
    )


def _log_ways(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
