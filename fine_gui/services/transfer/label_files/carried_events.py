"""Picks, from the events on identical answers in other runs, those that bear on one row."""

from collections import defaultdict
from collections.abc import Iterable

from fine_gui.domain.label_carrying import worth_carrying
from fine_gui.domain.labels import LabelEvent


class CarriedEvents:
    """All items with the same answer share one of these, so that the work is not quadratic."""

    def __init__(self, events: list[LabelEvent]) -> None:
        """`events` come oldest first."""
        self._by_answer: defaultdict[str, list[LabelEvent]] = defaultdict(list)
        self._answers_by_time: defaultdict[str, set[str]] = defaultdict(set)
        for event in events:
            self._by_answer[event.answer_id].append(event)
            self._answers_by_time[event.created_at].add(event.answer_id)
        # A row that gives no time can still show any label that was carried once.
        last_of_each_kind = {
            (event.annotator, event.adjudication, event.value, event.annotations): event
            for event in events
        }
        self._always = {
            event.answer_id for event in (*worth_carrying(events), *last_of_each_kind.values())
        }

    def bearing_on(self, times: Iterable[str]) -> list[LabelEvent]:
        """The events of the answers whose labels carry over now, or were given at these times."""
        answer_ids = self._always.union(*(self._answers_by_time.get(at, ()) for at in times))
        return [event for answer_id in answer_ids for event in self._by_answer[answer_id]]
