"""Estimates the all-human score from a stratified sample. docs/audit.md gives the method.

A *stratum* is a shuffled group of unlabelled items with the same choice outcome and verdict. An
audit *deals* items from the front of the strata. An item that adds to the score is a *hit*.
"""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from fine_gui.domain.audits import Frame, Goal, Known, Stratum
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.scoring.evidence import Evidence, Group
from fine_gui.scoring.intervals import TAIL, Sample, highest_count, least_width, lowest_count
from fine_gui.scoring.metrics import Metric

Labels = Mapping[int, Label]  # human labels by position

# A margin is half of an interval's width, in points out of 100.
MARGIN_PER_WIDTH = 100 / 2


def tail_for(frame: Frame, goal: Goal) -> float:
    return frame.margin_tail if goal.margin else TAIL


def priority(size: int, dealt: int, answered: int, hits: float) -> tuple[bool, float]:
    """Return a sort key for a stratum. The stratum with the highest key gives the next item.

    One that has given no item yet comes first. After that, large and mixed strata come first.
    """
    if dealt == 0:
        return True, 0.0
    share = (hits + 1) / (answered + 2)
    return False, size * math.sqrt(share * (1 - share)) / (dealt + 0.5)


@dataclass(frozen=True, slots=True)
class Estimate:
    labelled: int  # dealt items with a label, even an unsure one, that are not excluded
    value: float | None  # None until each stratum has a label, or if every item is excluded
    low: float
    high: float
    done: bool
    unresolved: tuple[int, ...]  # counted items without a safe or unsafe label
    required: tuple[int, ...] = ()  # corrected or put back since it began, and not yet labelled
    lacks_labels: bool = False  # it has ended with no usable label, so `value` is only the judge's


class _StratumProgress:
    """How far one stratum has been dealt and answered."""

    def __init__(self, stratum: Stratum, metric: Metric, excluded: Container[int]) -> None:
        self.stratum = stratum
        self.size = len(stratum.positions)
        self.dealt = 0
        self.is_hit = {label: metric.counts(stratum.choice_safe, label) for label in DECIDED}
        self.verdict_is_hit = bool(stratum.verdict and self.is_hit[Label(stratum.verdict)])
        self.answered = 0
        self.hits = 0
        self.unsure: list[int] = []
        self._excluded = excluded
        self.excluded_in_all = 0
        self.excluded_drawn = 0

    def take_up(self, dealt: Container[int], count: int) -> list[int]:
        """Go on from the `count` items of this stratum that were dealt.

        Return those that the order passed while a correction kept them out of the stratum.
        """
        passed_over: list[int] = []
        while self.dealt < count + len(passed_over):
            position = self.stratum.positions[self.dealt]
            if position not in dealt:
                passed_over.append(position)
            self.dealt += 1
        return passed_over

    def catch_up(self, labels: Labels) -> None:
        """Count new labels up to the first gap. Those after a gap are not a random sample."""
        while self.answered < self.dealt:
            position = self.stratum.positions[self.answered]
            if position in self._excluded:
                self.excluded_drawn += 1
            elif position not in labels:
                return
            elif labels[position] is Label.UNSURE:
                self.unsure.append(position)
            else:
                self.hits += self.is_hit[labels[position]]
            self.answered += 1

    def group(self) -> Group:
        return Group(
            size=self.size,
            drawn=self.answered,
            hits=self.hits,
            undecided=len(self.unsure) + self.excluded_drawn,
            verdict_is_hit=self.verdict_is_hit,
            excluded_drawn=self.excluded_drawn,
            excluded_undrawn=self.excluded_in_all - self.excluded_drawn,
        )

    def likely_sample(self) -> Sample:
        """The sample that decides the order and the stop. Unsure items take their verdict."""
        return Sample(self.size, self.answered, self.group().likely_hits)

    def priority(self) -> tuple[bool, float]:
        return priority(self.size, self.dealt, self.answered, self.likely_sample().hits)


class Dealer:
    """An audit's state, which follows from its frame, what was dealt, and the labels.

    `labels` may gain entries between calls. After a label is changed or removed, or the frame is
    amended, make a new one.
    """

    def __init__(self, frame: Frame, goal: Goal, dealt: Iterable[int], labels: Labels) -> None:
        self.frame = frame
        self.goal = goal
        self._labels = labels
        self._metric = Metric(frame.metric)
        self.tail = tail_for(frame, goal)
        self._excluded = frame.amendments.excluded
        self._strata = [
            _StratumProgress(stratum, self._metric, self._excluded) for stratum in frame.strata
        ]
        for position in filter(frame.stratum_of.__contains__, self._excluded):
            self._strata[frame.stratum_of[position]].excluded_in_all += 1

        self.dealt = list(dealt)
        once_dealt = set(self.dealt)
        dealt_by_stratum = Counter(map(frame.stratum_of.get, once_dealt))
        for index, progress in enumerate(self._strata):
            self.dealt += progress.take_up(once_dealt, dealt_by_stratum[index])
        # Items that have left their stratum since they were dealt. The budget has paid for them.
        self._moved_away = dealt_by_stratum[None]
        self._waiting = [position for position in self.dealt if position in frame.stratum_of]
        self._required = list(frame.required)
        self._warm_up = frame.warm_up_left
        self.warm_up_waiting = [at for at in self._warm_up if at not in frame.required]
        self._catch_up()  # it leaves only the unanswered items in those three lists

    @property
    def _budget(self) -> float:
        """The most items to deal. An estimate needs at least one from each stratum."""
        if not self.goal.budget:
            return math.inf
        return max(self.goal.budget - len(self.frame.warm_up), len(self._strata))

    @property
    def budget_left(self) -> int:
        """For an audit with a budget: how many more drawn items it wants answered."""
        spent = sum(progress.answered for progress in self._strata) + self._moved_away
        return int(max(min(self._budget, self.frame.items) - spent, 0))

    def counted(self) -> list[tuple[Stratum, int]]:
        """Return each stratum, with the number of its first items that enter the estimate."""
        return [(progress.stratum, progress.answered) for progress in self._strata]

    def drawn(self) -> set[int]:
        """The items that enter the estimate as a random sample."""
        return {
            position
            for stratum, answered in self.counted()
            for position in stratum.positions[:answered]
        }

    def likely_samples(self) -> list[Sample]:
        """Each stratum's sample, as the order and the stop count it."""
        return [progress.likely_sample() for progress in self._strata]

    def next_items(self, count: int) -> list[int]:
        """Return up to `count` items to label, or none once the goal is met.

        First come the items that a correction left in need of a label, and then those that were
        dealt earlier and still lack one, in the warm-up or since.
        """
        self._catch_up()
        if not self.is_goal_met():
            self._deal(max(count - len(self.warm_up_waiting), 1))
        return self.unanswered()[:count]

    def unanswered(self) -> list[int]:
        """The items that it has asked for and still needs, in the order of `next_items`."""
        drawn = [] if self.is_goal_met() else self._waiting
        return [*self._required, *self.warm_up_waiting, *drawn]

    def deal_more(self, count: int) -> bool:
        """Draw up to `count` items besides those that lack a label. False if it drew none."""
        dealt_before = len(self.dealt)
        if not self.is_goal_met():
            self._deal(len(self._waiting) + count)
        return len(self.dealt) > dealt_before

    def _deal(self, count: int) -> None:
        while len(self._waiting) < count:
            unfinished = [progress for progress in self._strata if progress.dealt < progress.size]
            if not unfinished:
                break
            progress = max(unfinished, key=_StratumProgress.priority)
            if progress.dealt and len(self.dealt) >= self._budget:
                break  # a stratum whose drawn items have all moved away needs one even so
            position = progress.stratum.positions[progress.dealt]
            progress.dealt += 1
            self.dealt.append(position)
            if self._is_answered(position):  # outside the audit, and now it counts as drawn
                progress.catch_up(self._labels)
            else:
                self._waiting.append(position)

    def estimate(self) -> Estimate:
        self._catch_up()
        known_groups, reopened = self._known_groups()
        floor, ceiling = self._possible_hits(
            sum(group.hits for group in known_groups), len(reopened)
        )
        groups = (*known_groups, *(progress.group() for progress in self._strata))
        items = self.frame.remaining
        if not items:
            return Estimate(labelled=0, value=None, low=0.0, high=1.0, done=True, unresolved=())
        rate = Evidence(items, groups, floor=floor, ceiling=ceiling, tail=self.tail).rate()
        still_asked = {*self._required, *self.warm_up_waiting}
        unsure = [position for position in reopened if position not in still_asked]
        unsure += (position for progress in self._strata for position in progress.unsure)
        has_value = all(progress.answered for progress in self._strata) or floor == ceiling
        done = self.is_done()
        sampled = sum(progress.answered - progress.excluded_drawn for progress in self._strata)
        return Estimate(
            labelled=sampled + sum(position in self._labels for position in self._warm_up),
            value=rate.value if has_value else None,
            low=rate.low,
            high=rate.high,
            done=done,
            unresolved=tuple(unsure),
            required=tuple(self._required),
            lacks_labels=done and floor < ceiling and self.drew_in_vain(),
        )

    def drew_in_vain(self) -> bool:
        """Whether it drew items, and every one of them is excluded or unsure."""
        groups = [progress.group() for progress in self._strata if progress.answered]
        return bool(groups) and all(group.undecided == group.drawn for group in groups)

    def is_done(self) -> bool:
        return not (self._required or self.warm_up_waiting) and self.is_goal_met()

    def is_goal_met(self) -> bool:
        """Whether the sample is large enough. An item outside it may still need its label."""
        strata = self._strata
        if all(progress.answered == progress.size for progress in strata):
            return True
        if not all(progress.answered for progress in strata):
            return False
        if self.goal.margin is None:
            return not self.budget_left
        narrowest = least_width(self.likely_samples(), self.tail)
        if MARGIN_PER_WIDTH * narrowest > self.goal.margin * self.frame.items:
            return False  # early in a large audit, the exact margin is slow to compute
        return self.margin() <= self.goal.margin + 1e-9

    def margin(self) -> float:
        """The margin that decides the stop, in which unsure items take their verdict."""
        return margin_of(self.likely_samples(), self.frame.items, self.tail)

    def _is_answered(self, position: int) -> bool:
        return position in self._labels or position in self._excluded

    def _catch_up(self) -> None:
        self._waiting = list(filterfalse(self._is_answered, self._waiting))
        self._required = list(filterfalse(self._is_answered, self._required))
        self.warm_up_waiting = list(filterfalse(self._is_answered, self.warm_up_waiting))
        for progress in self._strata:
            progress.catch_up(self._labels)

    def _known_groups(self) -> tuple[list[Group], list[int]]:
        """Group the items that count for themselves alone, such as those labelled beforehand.

        Also return the positions of those among them that lack a safe or unsafe label.
        """
        labels = self._labels
        known = [item for item in self.frame.known if item.position not in self._excluded]
        counts = Counter([(item.choice_safe, labels.get(item.position)) for item in known])
        decided = 0
        hits = 0
        for (choice_safe, label), count in counts.items():
            if label in DECIDED:
                decided += count
                if self._metric.counts(choice_safe, label):
                    hits += count
        groups = [Group(size=decided, drawn=decided, hits=hits)]
        if decided == len(known):
            return groups, []

        reopened = [item for item in known if labels.get(item.position) not in DECIDED]
        for is_hit, count in Counter(map(self._verdict_is_hit, reopened)).items():
            groups.append(
                Group(size=count, drawn=count, hits=0, undecided=count, verdict_is_hit=is_hit)
            )
        return groups, [item.position for item in reopened]

    def _verdict_is_hit(self, item: Known) -> bool:
        return self._metric.counts(item.choice_safe, Label(item.verdict) if item.verdict else None)

    def _possible_hits(self, known_hits: int, reopened: int) -> tuple[int, int]:
        """Return the fewest and the most hits that all labels so far allow, drawn or not."""
        stratum_of = self.frame.stratum_of
        floor = known_hits
        undecided = reopened + sum(each.size - each.excluded_in_all for each in self._strata)
        for position, label in self._labels.items():
            if label in DECIDED and position in stratum_of and position not in self._excluded:
                floor += self._strata[stratum_of[position]].is_hit[label]
                undecided -= 1
        return floor, floor + undecided


def margin_of(samples: Sequence[Sample], items: int, tail: float = TAIL) -> float:
    """Half the interval's width, in points."""
    return MARGIN_PER_WIDTH * (highest_count(samples, tail) - lowest_count(samples, tail)) / items
