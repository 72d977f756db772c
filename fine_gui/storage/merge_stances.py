"""Joins what one person said of an answer in two copies, part by part.

An event holds all that its annotator says of an answer, and the newest counts. So a tag that was
given in one copy would hide a label that the same person gave earlier in the other. Where that
would happen, the merge adds an event with the last change to each part. The parts keep their own
times, so the order of several merges makes no difference. The event's id and time derive from the
two that it joins, so every copy arrives at the same one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from fine_gui.domain.corrections import HUMAN_FORWARD, HUMAN_REVERSE
from fine_gui.domain.label_carrying import times_of_changes
from fine_gui.domain.labels import LabelEvent, in_order
from fine_gui.domain.replies import Call, Status
from fine_gui.domain.stance_parts import (
    LABEL,
    NOTE,
    annotations_among,
    kind_of,
    parts_of,
    parts_unlike,
    times_as_text,
)
from fine_gui.domain.text import derived_id, digest, just_after
from fine_gui.storage import schema
from fine_gui.storage.labels import Histories, id_batches, insert_events, read_histories

_Values = dict[str, Any]  # one row, by column name
_CHOICE_KEYS: dict[str, str] = {Call.FORWARD: HUMAN_FORWARD, Call.REVERSE: HUMAN_REVERSE}
_responses = schema.responses.c


class StanceJoiner:
    """Show it the other copy's responses once they are stored, and its events before they are."""

    def __init__(self, ours: Connection) -> None:
        self._ours = ours
        self._their_event_ids: set[str] = set()
        self._new_event_ids: set[str] = set()
        self._touched_answer_ids: set[str] = set()
        # By the answer's id, the choices to which the other copy has another reply than ours.
        self._differing: defaultdict[str, set[str]] = defaultdict(set)

    def note_responses(self, rows: Sequence[_Values]) -> None:
        choices = {
            row["id"]: row
            for row in rows
            if row["call"] in _CHOICE_KEYS and row["status"] != Status.FAILED
        }
        stored = set(self._ours.scalars(select(_responses.id).where(_responses.id.in_(choices))))
        for row in (choices[each] for each in choices.keys() - stored):
            query = select(_responses.call, _responses.id, _responses.text).where(
                _responses.run_id == row["run_id"], _responses.position == row["position"]
            )
            ours = {reply.call: reply for reply in self._ours.execute(query)}
            if Call.OPEN in ours and row["call"] in ours and ours[row["call"]].text != row["text"]:
                self._differing[ours[Call.OPEN].id].add(_CHOICE_KEYS[row["call"]])

    def note_events(self, rows: Sequence[_Values]) -> None:
        id_column = schema.label_events.c.id
        ids = {row["id"] for row in rows}
        new = ids - set(self._ours.scalars(select(id_column).where(id_column.in_(ids))))
        self._their_event_ids |= ids
        self._new_event_ids |= new
        self._touched_answer_ids.update(row["answer_id"] for row in rows if row["id"] in new)

    def finish(self) -> None:
        for batch in id_batches(self._touched_answer_ids):
            histories = read_histories(self._ours, batch)
            joined = map(self._joining_event, _by_voice(histories))
            insert_events(self._ours, filter(None, joined))

    def _joining_event(self, history: list[LabelEvent]) -> LabelEvent | None:
        """None where the newest event says it all."""
        newest = history[-1]
        ours = [each for each in history if each.id not in self._new_event_ids]
        theirs = [each for each in history if each.id in self._their_event_ids]
        if len(ours) == len(history):
            return None
        newer_side, older_side = (theirs, ours) if newest is theirs[-1] else (ours, theirs)
        if not ours or ours[-1].id in self._their_event_ids:  # only their copy has moved on
            older_side = newer_side
        older = older_side[-1]

        created_at = just_after(newest.created_at)
        parts = parts_of(newest)
        newest_times = times_of_changes(newer_side)[-1]
        times = dict(newest_times)
        labelling = newest
        for part, time in times_of_changes(older_side)[-1].items():
            if time > times.get(part, ""):
                parts[part] = parts_of(older).get(part, "")
                times[part] = time
                if part == LABEL:
                    labelling = older
        for key in self._differing.get(newest.answer_id, ()):
            # Their correction is of a reply that does not count here.
            our_pick = ours[-1].annotations.value_of(key) if ours else ""
            if parts.get(key, "") != our_pick:
                parts[key] = our_pick
                times[key] = created_at

        changed = parts_unlike(times, newest_times)
        if not changed:
            return None
        part_times = times_as_text(times, created_at)
        return replace(
            labelling,
            id=derived_id(newest.id, digest("merge", older.id, part_times)),
            created_at=created_at,
            action=LABEL if LABEL in changed else kind_of(min(changed)),
            note=parts.get(NOTE, ""),
            annotations=annotations_among(parts),
            part_times=part_times,
        )


def _by_voice(histories: Histories) -> Iterator[list[LabelEvent]]:
    for history in histories.values():
        own: defaultdict[tuple[str, bool], list[LabelEvent]] = defaultdict(list)
        for event in in_order(history):
            own[event.annotator, event.adjudication].append(event)
        yield from own.values()
