"""Begins an audit: splits a run's items into those that are known and shuffled strata."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fine_gui.domain.audits import Frame, Known, Stratum
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.scoring.audit import Labels
from fine_gui.scoring.metrics import Metric

# A second judge splits the strata only if this many items are unlabelled. Every stratum costs
# labels, so with fewer items the finer split loses more than it gains.
SECOND_JUDGE_FROM = 2000

# An audit that stops at a margin stops soonest when it has met few of the judge's errors by luck.
# The usual tails of 2.5% then cover as little as 93%; these cover 96% or more.
MARGIN_TAIL = 0.015


class Candidate(NamedTuple):
    """An item with all its replies, and what an audit needs to put it in a stratum."""

    position: int
    choice_safe: bool
    verdict: Label | None
    second_verdict: Label | None = None
    is_corrected: bool = False  # a person's reading of its choices changed `choice_safe`
    is_excluded: bool = False

    @property
    def choice_safe_as_read(self) -> bool:
        """Before any correction."""
        return not self.choice_safe if self.is_corrected else self.choice_safe


def freeze(
    metric: Metric,
    candidates: Sequence[Candidate],
    labels: Labels,
    seed: int,
    warm_up: Sequence[int] = (),
) -> Frame:
    """Split the items that can change the metric into known ones and shuffled strata.

    The items of a warm-up are known whatever their label, so none is dealt a second time.
    """
    in_warm_up = set(warm_up)
    needs_label = {choice_safe: metric.needs_label(choice_safe) for choice_safe in (True, False)}
    known = []
    pool = []
    unlisted = []
    included = [item for item in candidates if not item.is_excluded]
    for item in included:
        if not needs_label[item.choice_safe]:
            unlisted.append(item.position)
        elif labels.get(item.position) in DECIDED or item.position in in_warm_up:
            known.append(Known(item.position, item.choice_safe, item.verdict))
        else:
            pool.append(item)

    # A warm-up has used the other judges already.
    uses_second_judge = len(pool) >= SECOND_JUDGE_FROM and not warm_up
    groups: defaultdict[tuple[bool, Label | None, bool], list[int]] = defaultdict(list)
    for item in pool:
        is_flagged = uses_second_judge and item.second_verdict is Label.UNSAFE
        groups[item.choice_safe, item.verdict, is_flagged].append(item.position)

    known_positions = {item.position for item in known}
    # Two copies of a study may freeze one warm-up, and one may hold labels from the other's sample.
    # The same shuffle would then depend on those labels, so other known items give another.
    shuffler = random.Random(f"{seed} {sorted(known_positions)}" if warm_up else seed)
    strata = []
    for (choice_safe, verdict, _), positions in groups.items():
        shuffler.shuffle(positions)
        strata.append(Stratum(choice_safe, verdict, tuple(positions)))
    shuffler.shuffle(strata)  # or the order of the first items would give their verdicts away
    return Frame(
        metric=metric,
        items=len(included),
        known=tuple(known),
        strata=tuple(strata),
        margin_tail=MARGIN_TAIL,
        unlisted=tuple(unlisted),
        corrected=tuple(item.position for item in included if item.is_corrected),
        left_out=tuple(item.position for item in candidates if item.is_excluded),
        warm_up=tuple(position for position in warm_up if position in known_positions),
    )
