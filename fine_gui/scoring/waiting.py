"""An audit whose items are out with other people: what it waits for, and what is left to deal.

A stratum counts only up to its first item without a label, whoever holds that. So nothing here
changes the estimate. It only decides who is asked for which label.
"""

import math
from collections.abc import Container
from typing import NamedTuple

from fine_gui.domain.audits import Audit
from fine_gui.scoring.audit import Dealer, Labels
from fine_gui.scoring.forecast import labels_to_go

# A forecast is too low about half of the time, and another round by mail takes days.
_SPARE_SHARE = 0.25
_FEWEST_SPARE = 10


class Waiting(NamedTuple):
    by_person: dict[str, int]  # how many of the audit's unlabelled items each one holds
    out: int  # those items. One that several people hold counts once
    behind: int  # labels that do not count yet, as an item that was drawn before them has none
    held_up_by: tuple[str, ...]  # the people who hold the first such items


def held_positions(audit: Audit) -> set[int]:
    return {position for holding in audit.holdings for position in holding.positions}


def waiting_for(audit: Audit, labels: Labels) -> Waiting:
    """It is quick enough to follow every key."""
    frame = audit.frame
    excluded = frame.amendments.excluded
    dealt = set(audit.dealt)
    asked = {*frame.required, *frame.warm_up_left, *(dealt & frame.stratum_of.keys())}
    lacking = asked - labels.keys() - excluded

    behind = 0
    first_gaps = set()
    for stratum in () if audit.is_warming_up else frame.strata:
        gap = None
        for position in stratum.positions:
            if position not in dealt:
                break
            if gap is None and position in lacking:
                gap = position
            elif gap is not None and position in labels and position not in excluded:
                behind += 1
                first_gaps.add(gap)

    holders = [holding for holding in audit.holdings if holding.positions & lacking]
    return Waiting(
        by_person={person: len(positions & lacking) for person, positions in holders},
        out=len(lacking & held_positions(audit)),
        behind=behind,
        held_up_by=tuple(person for person, positions in holders if positions & first_gaps),
    )


def with_spare(forecast: int) -> int:
    """How many items to give out for a forecast number, so that one round is usually enough."""
    return forecast + max(math.ceil(_SPARE_SHARE * forecast), _FEWEST_SPARE)


def labels_lacking(dealer: Dealer, labels: Labels, *, spare: bool = False) -> int:
    """About how many items still need a label, whether they are out or not yet dealt."""
    if dealer.is_goal_met():
        return len(dealer.unanswered())
    to_draw = max(labels_to_go(dealer, labels), 1)
    if spare and dealer.goal.margin:
        to_draw = with_spare(to_draw)
    in_strata = dealer.frame.stratum_of
    uncounted = sum(at in in_strata for at in dealer.dealt) - len(dealer.drawn())
    outside_strata = sum(at not in in_strata for at in dealer.unanswered())
    behind = uncounted - (len(dealer.unanswered()) - outside_strata)
    return to_draw - behind + outside_strata


def deal_free_items(
    dealer: Dealer, held: Container[int], *, count: float = math.inf, in_all: float = math.inf
) -> list[int]:
    """Return up to `count` items that need a label and that nobody holds.

    It draws new ones only while fewer than `in_all` lack a label, held or not.
    """
    while True:
        asked = dealer.unanswered()
        free = [position for position in asked if position not in held]
        more = min(count - len(free), in_all - len(asked))
        if more <= 0 or not dealer.deal_more(int(more)):
            return free[: int(min(count, len(free)))]


def next_for_the_owner(
    dealer: Dealer, labels: Labels, held: Container[int], count: int
) -> list[int]:
    """The next items for whoever labels in the study. Others' come only once none else helps."""
    in_all = labels_lacking(dealer, labels)
    if not any(position in held for position in dealer.unanswered()):
        in_all = max(in_all, count)
    free = deal_free_items(dealer, held, count=count, in_all=in_all)
    return free or dealer.unanswered()[:count]
