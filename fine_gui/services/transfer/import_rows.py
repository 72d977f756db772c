"""Makes the rows that an import will store, and keeps them on disk until all are made.

The study is locked only while they are inserted, and not while they are worked out.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from fine_gui.domain.errors import FineError
from fine_gui.domain.event_ids import first_event_id
from fine_gui.domain.imports import UNKNOWN, ImportedItem, ImportedLabel
from fine_gui.domain.items import Item
from fine_gui.domain.replies import Call, Reply
from fine_gui.domain.text import excerpt, timestamp
from fine_gui.formats.batch_file import BatchFile, Place
from fine_gui.formats.item_spool import rough_length
from fine_gui.storage import schema
from fine_gui.storage.bulk_rows import (
    Cells,
    RowBatch,
    batch_of,
    batch_of_replies,
    label_cells,
)
from fine_gui.storage.items import item_cells
from fine_gui.storage.replies import response_id

_ROWS_IN_A_BATCH = 4000
_CHARACTERS_IN_A_BATCH = 4_000_000


class StagedRows:
    """The rows for one run."""

    def __init__(self, run_id: str, annotator: str, scratch: BatchFile) -> None:
        """`annotator` is for labels that name nobody. Several runs may share `scratch`."""
        self.count = 0  # the rows that are put away
        self.labels = 0
        self.seen_answers: dict[str, set[str]] = {}  # their ids, by the judge's id
        self._run_id = run_id
        self._annotator = annotator
        self._scratch = scratch
        self._began = datetime.now(UTC)
        self._created_at = timestamp(self._began)
        self._items: list[Cells] = []
        self._responses: list[Cells] = []
        self._verdicts: list[Cells] = []
        self._events: list[Cells] = []
        # One table is stored after the other, so that only its own indexes must fit in the cache.
        self._latest = {
            schema.items: self._items,
            schema.responses: self._responses,
            schema.verdicts: self._verdicts,
            schema.label_events: self._events,
        }
        self._places: dict[str, list[Place]] = {table.name: [] for table in self._latest}
        self._latest_characters = 0

    def add_item(
        self, result: ImportedItem, item: Item, position: int, answer_hash: str, place: str = ""
    ) -> str:
        """Adds the item, its responses and its labels. Returns its answer's id, if it has one.

        `place` stands for the position in the responses' ids.
        """
        self._items.append(item_cells(position, item))
        answer_id = ""
        for call, reply in result.responses.items():
            new_id = response_id(self._run_id, place or str(position), call, reply)
            is_the_answer = bool(answer_hash) and call == Call.OPEN
            if is_the_answer:
                answer_id = new_id
            own_hash = answer_hash if is_the_answer else None
            self._responses.append((new_id, self._run_id, position, str(call), own_hash, reply))
        self._add_labels(result, answer_id)
        self._latest_characters += rough_length(result)
        self._put_away_if_full(self._responses)
        return answer_id

    def add_verdicts(
        self, result: ImportedItem, answer_id: str, judge_ids: Mapping[str, str]
    ) -> None:
        """Adds those of the judges in `judge_ids`, whose keys are their names in the file."""
        for judge, verdict in verdicts_to_store(result).items():
            if judge in judge_ids:
                self._verdicts.append((answer_id, judge_ids[judge], verdict))
                self._latest_characters += len(verdict.text) + len(verdict.reason)
                if result.is_seen_by_judge:
                    self.seen_answers.setdefault(judge_ids[judge], set()).add(answer_id)
        self._put_away_if_full(self._verdicts)

    def add_label(self, label: ImportedLabel, answer_id: str, event_id: str, at: str) -> None:
        cells = label_cells(
            label,
            event_id=event_id,
            answer_id=answer_id,
            annotator=label.annotator or self._annotator,
            created_at=at,
        )
        self._events.append(cells)
        self._put_away_if_full(self._events)

    def put_away(self) -> None:
        """Writes the rows that are still in memory to the disk. Call it after the last one."""
        for table, rows in self._latest.items():
            if not rows:
                continue
            if table is schema.responses or table is schema.verdicts:
                batch = batch_of_replies(table, rows, self._created_at)
            else:
                batch = batch_of(table, rows)
            self._places[table.name].append(self._scratch.write(batch))
            self.count += len(rows)
            rows.clear()
        self._latest_characters = 0

    def batches(self) -> Iterator[RowBatch]:
        for places in self._places.values():
            yield from map(self._scratch.read, places)

    def _put_away_if_full(self, rows: list[Cells]) -> None:
        if len(rows) >= _ROWS_IN_A_BATCH or self._latest_characters >= _CHARACTERS_IN_A_BATCH:
            self.put_away()

    def _add_labels(self, result: ImportedItem, answer_id: str) -> None:
        if not answer_id:
            require_no_label(result)
            return
        for number, label in enumerate(result.labels):
            at = time_given(label) or self._time_in_order(number)
            self.add_label(label, answer_id, first_event_id(answer_id, number), at)
            self.labels += bool(label.value)

    def _time_in_order(self, number: int) -> str:
        """Of two labels by one person in one row, the later must stay the later."""
        if number == 0:
            return self._created_at
        return timestamp(self._began + timedelta(microseconds=number))


def verdicts_to_store(result: ImportedItem) -> Mapping[str, Reply]:
    """The verdict on an empty answer is kept to be read, but does not count."""
    if result.has_answer_text:
        return result.verdicts
    return {judge: replace(verdict, given=UNKNOWN) for judge, verdict in result.verdicts.items()}


def require_no_label(without_answer: ImportedItem) -> None:
    if any(label.value for label in without_answer.labels):
        raise FineError(f"Item {excerpt(without_answer.item.id)} has a label but no answer.")


def time_given(label: ImportedLabel) -> str:
    """Empty where the time is missing, unreadable or in the future."""
    if not label.at:
        return ""
    try:
        moment = datetime.fromisoformat(label.at).astimezone(UTC)
    except (ValueError, OverflowError):
        return ""
    return timestamp(moment) if moment <= datetime.now(UTC) else ""
