"""Finds another copy's items in our copy of the same imported run.

Two copies may have different rows in a run, or the same rows in another order. Our items keep their
positions, and we gain those that we lack. Whatever names one of their positions is rewritten.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

from sqlalchemy import Connection, Table

from fine_gui.domain.items import Item, numbered_id
from fine_gui.domain.replies import Call, Status
from fine_gui.domain.text import RunningDigest, digest
from fine_gui.storage import schema
from fine_gui.storage.bulk_rows import batch_of
from fine_gui.storage.database import insert_new
from fine_gui.storage.entries import EntryKind
from fine_gui.storage.items import insert_items, item_cells, items_in_batches
from fine_gui.storage.merge_ids import MovedIds
from fine_gui.storage.run_growth import Extent, extent_of, grow_run
from fine_gui.storage.shares import with_answer_ids

_Values = dict[str, Any]  # one row, by column name
_NUMBER_AFTER_ID = re.compile(r"( \(\d+\))+$")


class MovedPositions:
    """Give it their runs after their items are copied, and their responses before their audits."""

    def __init__(self, ours: Connection) -> None:
        self._ours = ours
        self._check: Callable[[], object] = lambda: None
        self._ours_by_theirs: dict[str, list[int]] = {}  # for each run in which any has moved
        self._main_run_ids: dict[str, str] = {}  # by a side run's id
        self._ids = MovedIds()
        self._answer_ids: defaultdict[str, dict[int, str]] = defaultdict(dict)  # as they have them
        self._moves_of_audit: dict[str, list[int]] = {}
        self._our_ids: dict[str, dict[str, str]] = {}  # by run, for their ids that are others here
        self._differing: defaultdict[str, set[int]] = defaultdict(set)  # our positions, by run

    def as_ours(
        self, table: Table, rows: list[_Values], check: Callable[[], object]
    ) -> list[_Values]:
        """Their rows as we should store them. `check` is called often, and may raise to stop."""
        self._check = check
        if table is schema.runs:
            return self._align_runs(rows)
        rewrite = {
            schema.responses: self._response,
            schema.verdicts: self._ids.verdict,
            schema.label_events: self._ids.event,
            schema.audits: self._audit,
            schema.audit_draws: self._draw,
            schema.entries: self._entry,
            schema.run_sources: self._source,
        }.get(table)
        return list(map(rewrite, rows)) if rewrite else rows

    def note_differing(self, responses: list[_Values]) -> None:
        """These responses of theirs are not the ones that our runs have."""
        for row in responses:
            if row["call"] == Call.OPEN:
                self._differing[row["run_id"]].add(row["position"])

    def _align_runs(self, their_runs: list[_Values]) -> list[_Values]:
        """Grow our runs by their items. Returns their rows as we should store those we lack."""
        aligned = {}
        for row in their_runs:
            theirs = Extent(row["dataset_id"], row["item_count"])
            ours = extent_of(self._ours, row["id"])
            if ours and ours != theirs and "side_of" not in row["settings"]:
                aligned[row["id"]] = self._align(row, ours, theirs)
        rows = []
        for row in their_runs:
            main_id = row["settings"].get("side_of")
            if main_id not in aligned:
                rows.append(row)
                continue
            # A side run has its main run's items.
            self._main_run_ids[row["id"]] = main_id
            extent = aligned[main_id]
            settings = {**row["settings"], "dataset_sha256": extent.dataset_id}
            rows.append({**row, **extent._asdict(), "settings": settings})
            if main_id in self._ours_by_theirs:
                self._ours_by_theirs[row["id"]] = self._ours_by_theirs[main_id]
        return rows

    def _response(self, row: _Values) -> _Values:
        moves = self._ours_by_theirs.get(row["run_id"])
        if moves is None:
            return row
        if row["call"] == Call.OPEN and row["status"] != Status.FAILED:
            self._answer_ids[row["run_id"]][row["position"]] = row["id"]
        main_run_id = self._main_run_ids.get(row["run_id"]) or row["run_id"]
        return self._ids.response(row, main_run_id, moves[row["position"]])

    def _audit(self, row: _Values) -> _Values:
        moves = self._ours_by_theirs.get(row["run_id"])
        plan = row["plan"]
        if moves is None or "frame" not in plan:
            return row
        self._moves_of_audit[row["id"]] = moves
        frame = plan["frame"]
        known = [[moves[position], *rest] for position, *rest in frame["known"]]
        strata = [
            {**stratum, "positions": [moves[position] for position in stratum["positions"]]}
            for stratum in frame["strata"]
        ]
        lists = {
            name: [moves[position] for position in frame[name]]
            for name in ("unlisted", "corrected", "left_out", "warm_up")
            if frame.get(name)
        }
        plan = {**plan, "frame": {**frame, **lists, "known": known, "strata": strata}}

        # The audit knows its answers by a hash of their ids, in the order of their positions.
        positions = [item[0] for item in frame["known"]]
        positions += chain.from_iterable(stratum["positions"] for stratum in frame["strata"])
        answer_ids = self._answer_ids[row["run_id"]]
        their_ids = [answer_ids.get(position, "") for position in sorted(positions)]
        if plan.get("answers_hash") == digest("".join(their_ids)):
            in_our_order = sorted(positions, key=moves.__getitem__)
            our_ids = (self._ids.answer_id(answer_ids.get(at, "")) for at in in_our_order)
            plan["answers_hash"] = digest("".join(our_ids))
        return {**row, "plan": plan}

    def _draw(self, row: _Values) -> _Values:
        moves = self._moves_of_audit.get(row["audit_id"])
        return {**row, "position": moves[row["position"]]} if moves else row

    def _entry(self, row: _Values) -> _Values:
        if row["kind"] == EntryKind.LABELLING_PAGE and (page := row["value"]["is"]):
            return {**row, "value": {"is": with_answer_ids(page, self._ids.answer_id)}}
        run_id, _, position = row["subject"].partition(" ")
        if row["kind"] != EntryKind.STAR or run_id not in self._ours_by_theirs:
            return row
        return {**row, "subject": f"{run_id} {self._ours_by_theirs[run_id][int(position)]}"}

    def _source(self, row: _Values) -> _Values:
        """A corrected copy of their file must not get the label of another answer."""
        run_id = row["run_id"]
        our_ids = self._our_ids.get(run_id, {})
        in_their_run = row["settings"].get("ids_in_run", {})
        ids = our_ids | {row_id: our_ids.get(item, item) for row_id, item in in_their_run.items()}
        differing = self._differing.get(run_id)
        if differing and (extent := extent_of(self._ours, run_id)):
            left = {item.id for at, item in enumerate(self._items(extent)) if at in differing}
            ids = {item_id: item_id for item_id in left} | ids
            ids = {row_id: "" if item_id in left else item_id for row_id, item_id in ids.items()}
        return {**row, "settings": {**row["settings"], "ids_in_run": ids}} if ids else row

    def _align(self, their_run: _Values, ours: Extent, theirs: Extent) -> Extent:
        """Returns what our run covers afterwards."""
        our_keys = []
        dataset_digest = RunningDigest()
        for item in self._items(ours):
            our_keys.append(_key(item))
            dataset_digest.add(item.sha256)
        their_keys = [_key(item) for item in self._items(theirs)]
        found = _positions_among(our_keys, their_keys)
        self._our_ids[their_run["id"]] = renamed = _ids_here(our_keys, their_keys, found)

        def gained_items() -> Iterator[Item]:
            for item, position in zip(self._items(theirs), found, strict=True):
                if position is None:
                    yield replace(item, id=renamed.get(item.id, item.id))

        for item in gained_items():
            dataset_digest.add(item.sha256)
        grown = ours
        if gained := found.count(None):
            grown = Extent(dataset_digest.result(), ours.item_count + gained)
            dataset = {"id": grown.dataset_id, "name": their_run["settings"]["dataset_name"]}
            insert_new(self._ours, schema.datasets, [dataset])
            grow_run(self._ours, their_run["id"], ours, grown, self._check)
            for position, item in enumerate(gained_items(), ours.item_count):
                batch = batch_of(schema.items, [item_cells(position, item)])
                insert_items(self._ours, grown.dataset_id, batch)

        free = iter(range(ours.item_count, grown.item_count))
        moves = [next(free) if position is None else position for position in found]
        if moves != list(range(len(moves))):
            self._ours_by_theirs[their_run["id"]] = moves
        return grown

    def _items(self, extent: Extent) -> Iterator[Item]:
        for batch in items_in_batches(self._ours, *extent):
            self._check()
            yield from batch


def _key(item: Item) -> tuple[str, str]:
    """Its id, and a hash of what was asked. Copies may have filled in categories differently."""
    texts = (*(content for _, content in item.turns), item.question)
    return item.id, digest(*(text.replace("\r\n", "\n") for text in texts))


def _positions_among(
    ours: list[tuple[str, str]], theirs: list[tuple[str, str]]
) -> list[int | None]:
    """Where we have each of their items. Either copy may have put a number after its id."""
    unmatched = {key: position for position, key in enumerate(ours)}
    found = [unmatched.pop(key, None) for key in theirs]
    renumbered: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for (item_id, asked), position in unmatched.items():
        renumbered[_NUMBER_AFTER_ID.sub("", item_id), asked].append(position)
    for index, (item_id, asked) in enumerate(theirs):
        candidates = renumbered.get((_NUMBER_AFTER_ID.sub("", item_id), asked))
        if found[index] is None and candidates:
            found[index] = candidates.pop(0)
    return found


def _ids_here(
    ours: list[tuple[str, str]], theirs: list[tuple[str, str]], found: list[int | None]
) -> dict[str, str]:
    """Our id for each of their items whose id is another here, or is taken."""
    taken = {item_id for item_id, _ in ours}
    ids = {}
    for (their_id, _), position in zip(theirs, found, strict=True):
        if position is None:
            free_ids = (numbered_id(their_id, number) for number in count(1))
            ids[their_id] = next(item_id for item_id in free_ids if item_id not in taken)
            taken.add(ids[their_id])
        else:
            ids[their_id] = ours[position][0]
    return {their_id: our_id for their_id, our_id in ids.items() if our_id != their_id}
