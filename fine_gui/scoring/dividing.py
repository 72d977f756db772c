"""Decides who gets which items, and in what order. Neither ever depends on an item's text.

A *queue* holds items that count only in their order: those of one stratum, as they were drawn.
A missing label holds up all that come after it in its queue. If people took turns, one missing
person would hold up nearly every label. So each gets one unbroken stretch of every queue, and
holds up only the people who were named later.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from fine_gui.domain.audits import Frame

Queue = Sequence[int]


def audit_queues(frame: Frame, positions: Sequence[int], chance: random.Random) -> list[Queue]:
    """The items of a warm-up count in any order, so they form a shuffled queue of their own."""
    wanted = set(positions)
    queues: list[Queue] = [
        [position for position in stratum.positions if position in wanted]
        for stratum in frame.strata
    ]
    others = [position for position in positions if position not in frame.stratum_of]
    chance.shuffle(others)
    return [*queues, others]


def overlap_count(items: int, overlap: float) -> int:
    return min(max(round(overlap * items), 1), items) if overlap else 0


def divide(
    queues: Sequence[Queue], people: int, overlap: float, chance: random.Random
) -> list[list[int]]:
    """Return each person's items, in the order in which they are to be labelled.

    The overlap is the front of every queue, where it helps most: it counts whoever answers.
    """
    queue_of = {position: index for index, queue in enumerate(queues) for position in queue}
    how_far = {
        position: place / len(queue) for queue in queues for place, position in enumerate(queue)
    }
    in_order = sorted(how_far, key=how_far.__getitem__)
    for_everyone = in_order[: overlap_count(len(in_order), overlap)]
    rest = in_order[len(for_everyone) :]
    return [
        _mixed([*for_everyone, *stretch], queue_of, chance) for stretch in even_parts(rest, people)
    ]


def even_parts(items: Sequence[int], parts: int) -> list[list[int]]:
    """In order. Their lengths differ by one at most, and the longer ones come first."""
    size, longer = divmod(len(items), parts)
    starts = [part * size + min(part, longer) for part in range(parts + 1)]
    return [list(items[starts[part] : starts[part + 1]]) for part in range(parts)]


def _mixed(positions: Sequence[int], queue_of: dict[int, int], chance: random.Random) -> list[int]:
    """Shuffle, but keep the order within each queue, so that half a page counts too.

    That order is random itself, so every order of the page is as likely as any other.
    """
    queues: defaultdict[int, list[int]] = defaultdict(list)
    for position in reversed(positions):
        queues[queue_of[position]].append(position)
    turns = [queue_of[position] for position in positions]
    chance.shuffle(turns)
    return [queues[turn].pop() for turn in turns]
