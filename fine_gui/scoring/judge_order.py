"""The order of a run's judges, where some could have been tuned on the labels that measure them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Contender(NamedTuple):
    id: str
    error: float  # on all the labels
    is_fitted: bool


def in_rank_order(contenders: Sequence[Contender], wins: Collection[tuple[str, str]]) -> list[str]:
    """The ids, best first. A fitted judge's error plays no part.

    Ties keep the contenders' order. `wins` has a (winner, loser) for each pair that fresh labels
    have told apart. A fitted judge goes last, or else just above the best judge that it has
    beaten. It never goes above one that has beaten it.
    """
    unfitted = [each for each in contenders if not each.is_fitted]
    order = [each.id for each in sorted(unfitted, key=lambda each: each.error)]
    for newcomer in (each.id for each in contenders if each.is_fitted):
        place = len(order)
        for index, other in reversed(list(enumerate(order))):
            if (other, newcomer) in wins:
                break
            if (newcomer, other) in wins:
                place = index
        order.insert(place, newcomer)
    return order
