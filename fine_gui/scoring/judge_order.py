"""The order of a run's judges, where some could have been tuned on the labels that measure them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from fine_gui.domain.audits import Stratum
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.scoring.outcomes import Lens, Outcome

_FEWEST_OF_EACH_LABEL = 5  # with fewer, one lucky verdict would decide


class Contender(NamedTuple):
    id: str
    error: float  # on all the labels
    is_fitted: bool


def in_rank_order(contenders: Sequence[Contender], wins: Collection[tuple[str, str]]) -> list[str]:
    """The ids, best first. A fitted judge's error plays no part.

    The contenders come oldest first. `wins` has a (winner, loser) for each pair that fresh labels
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


def unseen_weights(
    strata: Iterable[tuple[Stratum, int]], seen: Collection[int]
) -> dict[int, float]:
    """For each unseen item of an audit's sample, how many unseen items it stands for.

    Each stratum comes with how many of its items are answered. The result is empty if one with
    unseen items has none of them in the sample, since nothing would speak for those.
    """
    weights: dict[int, float] = {}
    for stratum, answered in strata:
        unseen = sum(position not in seen for position in stratum.positions)
        sample = [position for position in stratum.positions[:answered] if position not in seen]
        if sample:
            weights.update(dict.fromkeys(sample, unseen / len(sample)))
        elif unseen:
            return {}
    return weights


def error_on(outcomes: Sequence[Outcome], lens: Lens, weights: Mapping[int, float]) -> float | None:
    """The mean of the two error rates on these items, or None if they are too few to tell."""
    rates = []
    for label in DECIDED:
        items = _labelled(label, (outcomes[position] for position in weights))
        if len(items) < _FEWEST_OF_EACH_LABEL:
            return None
        wrong = sum(weights[item.position] for item in items if item.verdict(lens) is not label)
        rates.append(wrong / sum(weights[item.position] for item in items))
    return round(sum(rates) / len(rates), 12)  # so that rounding errors break no tie


def _labelled(label: Label, outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.human.label is label and outcome.complete]
