"""Which items of a list can go onto labelling pages."""

from collections import Counter
from collections.abc import Sequence

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shares.requests import MOST_ITEMS
from fine_gui.services.shares.status import PersonsShare


class ListToShare:
    """Someone who is new to an item may give a second opinion, but nobody gets one twice."""

    def __init__(
        self, view: Snapshot, positions: Sequence[int], earlier: Sequence[PersonsShare]
    ) -> None:
        out = {position for each in earlier for position in each.unfinished}
        self._left_out: Counter[str] = Counter()  # by reason, whoever is named
        self._labellers: dict[int, frozenset[str]] = {}  # of each other item
        for position in dict.fromkeys(positions):
            outcome = view.outcomes[position]
            if not outcome.answer_id:
                self._left_out["without an answer"] += 1
            elif outcome.is_excluded:
                self._left_out["excluded"] += 1
            elif position in out:
                self._left_out["out on a page already"] += 1
            else:
                labellers = (stance.annotator for stance in outcome.stances if stance.value)
                self._labellers[position] = frozenset(labellers)
        self._items_by_labellers = Counter(self._labellers.values())

    def count_for(self, people: Sequence[str]) -> int:
        """It refuses a list with nothing for them, and is quick enough to follow their typing."""
        groups = self._items_by_labellers.items()
        usable = sum(items for labellers, items in groups if labellers.isdisjoint(people))
        if not usable:
            why = self._why_left_out(usable)
            raise FineError(f"The list has no item to share{f' ({why})' if why else ''}.")
        return usable

    def choose(self, people: Sequence[str], count: int | None) -> tuple[list[int], list[str]]:
        """The positions to share, and notices about the others."""
        left_out = self._why_left_out(self.count_for(people))
        usable = [at for at, labellers in self._labellers.items() if labellers.isdisjoint(people)]
        chosen = usable[:count]
        if len(chosen) > MOST_ITEMS:
            raise FineError(
                f"The list has {len(chosen):,} items, and at most {MOST_ITEMS:,} are shared at a "
                "time. Say how many to share, or narrow the list."
            )
        notices = [f"Left out: {left_out}."] if left_out else []
        if rest := len(usable) - len(chosen):
            notices.append(f"The list has {counted(rest, 'more item')}. Share again for those.")
        return chosen, notices

    def _why_left_out(self, usable: int) -> str:
        labelled = len(self._labellers) - usable
        reasons = {**self._left_out, "labelled by one of these people already": labelled}
        return "; ".join(f"{items:,} {reason}" for reason, items in reasons.items() if items)
