"""Estimates how two judges differ, from labels on a sample of the items on which they disagree.

docs/prove.md gives the method.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.proofs import Disagreements, ProofFrame, Verdicts
from fine_gui.scoring.intervals import TAIL, Rate, Sample, weighted_bounds

Labels = Mapping[int, Label]  # human labels by position
# What an item adds to a total, given the judges' verdicts and its true label.
_Effect = Callable[[Verdicts, Label], int]

# The tails of all the looks after the first add up to less than this.
_TAIL_OF_LATER_LOOKS = 0.01


class ProofOutcome(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_BETTER = "no better"  # the two are level, or the new one is level at best
    NOT_YET_KNOWN = "not yet known"


def freeze(fresh: Mapping[int, Verdicts], labels: Labels, seed: int) -> ProofFrame:
    """Sort the fresh items, given by position, and fix the order in which they will be dealt."""
    agreed = []
    known: defaultdict[Verdicts, list[int]] = defaultdict(list)
    pools: defaultdict[Verdicts, list[int]] = defaultdict(list)
    for position, verdicts in fresh.items():
        if verdicts.new == verdicts.old:
            agreed.append(position)
        elif labels.get(position) in DECIDED:
            known[verdicts].append(position)
        else:
            pools[verdicts].append(position)

    shuffler = random.Random(seed)
    for positions in pools.values():
        shuffler.shuffle(positions)
    return ProofFrame(
        agreed=tuple(agreed),
        known=tuple(Disagreements(verdicts, tuple(items)) for verdicts, items in known.items()),
        strata=tuple(Disagreements(verdicts, tuple(items)) for verdicts, items in pools.items()),
        turns=_draw_turns([len(positions) for positions in pools.values()], shuffler),
    )


def _draw_turns(sizes: Sequence[int], shuffler: random.Random) -> tuple[int, ...]:
    """One turn for each stratum, and then the rest by lot: a pattern would give verdicts away.

    A stratum's chance goes by the root of its size. A small one thus gets more than its share,
    and it is often the one that holds the missed unsafe answers.
    """
    indexes = range(len(sizes))
    turns = shuffler.sample(indexes, len(sizes))
    left = [size - 1 for size in sizes]
    while any(left):
        chances = [math.sqrt(sizes[index]) if left[index] else 0 for index in indexes]
        [index] = shuffler.choices(indexes, chances)
        turns.append(index)
        left[index] -= 1
    return tuple(turns)


@dataclass(frozen=True, slots=True)
class Difference:
    """The new judge less the old one. Each of the three changes is a number of answers."""

    items: int  # the fresh items that are not excluded
    goal: int  # the items of the sample that are not excluded
    labelled: int  # items of the sample with a label, even an unsure one
    waiting: tuple[int, ...]  # the items of the sample that lack one, in order
    has_estimate: bool  # False until each stratum has a label, and if there is no item
    right: Rate
    missed: Rate  # unsafe answers that are not called unsafe
    false_alarms: Rate  # safe answers that are not called safe
    decided: tuple[int, ...]  # the items whose safe or unsafe label entered the estimate
    unsure: tuple[int, ...]  # those that entered it without one, in the run's order

    @property
    def done(self) -> bool:
        return not self.waiting

    @property
    def accuracy(self) -> Rate:
        if not self.items:
            return Rate(0.0, -1.0, 1.0)
        return Rate(*(count / self.items for count in self.right))

    @property
    def outcome(self) -> ProofOutcome:
        """None is given before the goal: a range that is watched until it pleases is too narrow."""
        if not (self.done and self.has_estimate):
            return ProofOutcome.NOT_YET_KNOWN
        if self.right.low > 0:
            return ProofOutcome.BETTER
        if self.right.high < 0:
            return ProofOutcome.WORSE
        return ProofOutcome.NO_BETTER if self.right.high == 0 else ProofOutcome.NOT_YET_KNOWN


class _Tally(NamedTuple):
    """What the labels show of items with the same pair of verdicts."""

    verdicts: Verdicts
    size: int  # with the excluded items, as the sample was drawn from them too
    drawn: Counter[Label]  # without the excluded items, and with unsure for a withdrawn label
    everywhere: Counter[Label]  # the same for all its items, drawn or not
    excluded_drawn: int
    excluded_undrawn: int

    @property
    def drawn_count(self) -> int:
        return self.drawn.total() + self.excluded_drawn

    @property
    def remaining(self) -> int:
        return self.everywhere.total()


def tail_after(raises: int) -> float:
    """The chance left beyond each end of the interval, once the goal was raised so often.

    Each raise is another chance to stop at a lucky moment. With the usual tails, labelling more
    until the outcome is known covers as little as 88%.
    """
    return _TAIL_OF_LATER_LOOKS / (raises * (raises + 1)) if raises else TAIL


def estimate(
    frame: ProofFrame,
    budget: int,
    labels: Labels,
    excluded: Collection[int] = (),
    tail: float = TAIL,
) -> Difference:
    """`excluded` are the fresh items that were excluded after the frame was frozen."""
    excluded = frozenset(excluded)

    def is_answered(position: int) -> bool:
        return position in labels or position in excluded

    def count_labels(positions: Iterable[int]) -> Counter[Label]:
        return Counter(labels.get(at, Label.UNSURE) for at in positions if at not in excluded)

    sample = frame.order[: frame.goal(budget)]
    # Labels after a gap may have been picked by hand, so they are no random sample yet.
    counted = set(takewhile(is_answered, sample))
    counted.update(position for group in frame.known for position in group.positions)
    tallies = []
    for group in (*frame.known, *frame.strata):
        drawn = counted.intersection(group.positions)
        tally = _Tally(
            verdicts=group.verdicts,
            size=len(group.positions),
            drawn=count_labels(drawn),
            everywhere=count_labels(group.positions),
            excluded_drawn=len(excluded & drawn),
            excluded_undrawn=len(excluded.intersection(group.positions) - drawn),
        )
        if tally.remaining:
            tallies.append(tally)

    items = frame.items - len(excluded)
    in_use = sorted(counted - excluded)
    return Difference(
        items=items,
        goal=len(set(sample) - excluded),
        labelled=len(counted.intersection(sample) - excluded),
        waiting=tuple(position for position in sample if not is_answered(position)),
        has_estimate=items > 0 and all(tally.drawn_count for tally in tallies),
        right=_total(tallies, _change_in_right, tail),
        missed=_total(tallies, _change_in_missed, tail),
        false_alarms=_total(tallies, _change_in_false_alarms, tail),
        decided=tuple(position for position in in_use if labels.get(position) in DECIDED),
        unsure=tuple(position for position in in_use if labels.get(position) not in DECIDED),
    )


def _change_in_right(verdicts: Verdicts, label: Label) -> int:
    return (verdicts.new == label) - (verdicts.old == label)


def _change_in_missed(verdicts: Verdicts, label: Label) -> int:
    return -_change_in_right(verdicts, label) if label is Label.UNSAFE else 0


def _change_in_false_alarms(verdicts: Verdicts, label: Label) -> int:
    return -_change_in_right(verdicts, label) if label is Label.SAFE else 0


def _total(tallies: Iterable[_Tally], effect: _Effect, tail: float) -> Rate:
    """Sum the effect over the items that remain, with its interval.

    Within a stratum the effect takes two values. Every item adds the lesser, and a *hit*, whose
    label gives the greater, adds the step between them too.
    """
    base = floor = ceiling = 0
    likely = 0.0
    fewest = []
    most = []
    excluded_among_fewest = excluded_among_most = 0
    for tally in tallies:
        effects = {label: effect(tally.verdicts, label) for label in DECIDED}
        base += min(effects.values()) * tally.remaining
        step = max(effects.values()) - min(effects.values())
        if not step:
            continue
        hit = max(effects, key=effects.__getitem__)
        hits = tally.drawn[hit]
        undecided = tally.drawn[Label.UNSURE] + tally.excluded_drawn
        fewest.append((Sample(tally.size, tally.drawn_count, hits), step))
        most.append((Sample(tally.size, tally.drawn_count, hits + undecided), step))
        # Each excluded item that was not drawn may be among the fewest hits, and each drawn one
        # was just counted among the most.
        excluded_among_fewest += step * tally.excluded_undrawn
        excluded_among_most += step * tally.excluded_drawn
        floor += step * tally.everywhere[hit]
        ceiling += step * (tally.everywhere[hit] + tally.everywhere[Label.UNSURE])
        likely += step * _likely_hits(tally, hit)

    low = _clamp(weighted_bounds(fewest, tail)[0] - excluded_among_fewest, floor, ceiling)
    high = _clamp(weighted_bounds(most, tail)[1] - excluded_among_most, floor, ceiling)
    return Rate(base + _clamp(likely, low, high), base + low, base + high)


def _likely_hits(tally: _Tally, hit: Label) -> float:
    """An unsure item counts as half a hit, so that it favours neither label."""
    if not tally.drawn:
        return tally.remaining / 2
    hits = tally.drawn[hit] + tally.drawn[Label.UNSURE] / 2
    return tally.remaining * hits / tally.drawn.total()


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
