"""Holds the label events of a run's items, including those carried over from other runs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from fine_gui.domain.label_carrying import worth_carrying
from fine_gui.domain.label_edits import next_event
from fine_gui.domain.labels import LabelEdit, LabelEvent, in_order
from fine_gui.domain.text import timestamp_after
from fine_gui.storage.outcomes import Carried, Loaded


@dataclass
class _SharedAnswer:
    """The carried events on one answer text.

    Many items may have the same answer, such as a stock refusal. They share one of these, since
    N items with N events each would take too much memory.
    """

    positions: set[int] = field(default_factory=set)
    events: dict[str, LabelEvent] = field(default_factory=dict)  # by id
    counting: list[LabelEvent] = field(default_factory=list)  # the events that carry over


class LabelHistories:
    """Label events by item position. Events are only added, so they may arrive in any order."""

    def __init__(self) -> None:
        self._own: defaultdict[int, dict[str, LabelEvent]] = defaultdict(dict)
        self._by_hash: defaultdict[str, _SharedAnswer] = defaultdict(_SharedAnswer)
        self._shared: dict[int, _SharedAnswer] = {}

    def __contains__(self, position: int) -> bool:
        return position in self._own or position in self._shared

    @property
    def positions(self) -> Collection[int]:
        return self._own.keys() | self._shared.keys()

    def add(self, loaded: Loaded) -> set[int]:
        """Add the loaded events. Return the positions whose history has changed."""
        touched = set()
        for position, event in loaded.events:
            if event.id not in self._own[position]:
                self._own[position][event.id] = event
                touched.add(position)
        for carried in loaded.carried:
            touched |= self._add_carried(carried)
        return touched

    def _add_carried(self, carried: Carried) -> set[int]:
        shared = self._by_hash[carried.answer_hash]
        new_positions = set(carried.positions) - shared.positions
        shared.positions |= new_positions
        self._shared.update(dict.fromkeys(new_positions, shared))
        count_before = len(shared.events)
        shared.events.update((event.id, event) for event in carried.events)
        if len(shared.events) == count_before:
            return new_positions
        shared.counting = worth_carrying(shared.events.values())
        return shared.positions

    def whole(self, position: int) -> list[LabelEvent]:
        """Return the item's own events and the carried ones, oldest first."""
        events = self.own(position)
        if shared := self._shared.get(position):
            events.extend(shared.events.values())
        return in_order(events)

    def counting(self, position: int, unsaved: Iterable[LabelEdit] = ()) -> list[LabelEvent]:
        """Return the events that decide the item's labels, as if `unsaved` were saved already."""
        own = self.own(position)
        for edit in unsaved:
            # A reload may bring an edit's event before the save has reported back.
            if all(event.id != edit.id for event in own):
                last = max((event.created_at for event in own), default=None)
                own.append(next_event(own, edit, timestamp_after(last)))
        shared = self._shared.get(position)
        return own + shared.counting if shared else own

    def own(self, position: int) -> list[LabelEvent]:
        """Return the events that were made on this item in this run, oldest first."""
        return in_order(self._own.get(position, {}).values())
