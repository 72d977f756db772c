"""Gathers a table's rows into the items of each model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import ImportedItem, ImportedLabel
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.replies import Reply
from fine_gui.domain.text import excerpt
from fine_gui.formats.datasets import Ids
from fine_gui.formats.import_questions import BadRows
from fine_gui.formats.item_spool import ItemSpool
from fine_gui.formats.rows import Row
from fine_gui.importers.table.layout import TableLayout
from fine_gui.importers.table.row_reader import NoQuestion, RowReader, RowTexts

_FOOTERS = 1000


class RepeatedId(FineError):
    """Another column may tell the rows apart."""


@dataclass(slots=True)
class _MergedRows:
    """What the rows of one item say, where it has one for each annotator or detector."""

    item_id: str
    voices: set[tuple[str, str]]
    verdicts: dict[str, Reply]
    labels: list[ImportedLabel]
    other_cells: dict[str, str]
    single_cells: dict[str, str]  # such as the category, which the item takes from its first row
    correction: ImportedLabel | None


@dataclass
class ModelItems:
    """The items of one run."""

    reader: RowReader
    merges_rows: bool
    judges: dict[str, None] = field(default_factory=dict)  # in the order in which they appear
    merged_row_count: int = 0
    _ids: Ids = field(default_factory=Ids)
    _spool: ItemSpool = field(default_factory=ItemSpool)
    _merged: list[_MergedRows] = field(default_factory=list)  # one for each item
    _merged_by_answer: dict[int, list[_MergedRows]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[ImportedItem]:
        if not self.merges_rows:
            return iter(self._spool)
        return map(_with_every_row, self._spool, self._merged)

    def add(self, row: Row) -> str:
        """Returns the id of the row's item."""
        reader = self.reader
        texts = reader.texts(row)
        written_id = reader.written_id(row)
        if self.merges_rows:
            return self._add_or_merge(row, written_id, texts)
        correction = reader.correction(row)
        result = self._new_item(row, written_id, texts)
        if correction:
            result = replace(result, labels=_corrected(result.labels, correction))
        self._spool.append(result)
        return result.item.id

    def _new_item(self, row: Row, written_id: str, texts: RowTexts) -> ImportedItem:
        try:
            item_id = self._ids.take(row, written_id, texts.question, texts.answer)
        except FineError as error:
            raise RepeatedId(str(error)) from None
        result = self.reader.item(row, item_id, texts)
        self.judges.update(dict.fromkeys(result.verdicts))
        return result

    def _add_or_merge(self, row: Row, written_id: str, texts: RowTexts) -> str:
        reader = self.reader
        voice = (reader.cell(row, "annotator").strip(), reader.cell(row, "detector").strip())
        same_answer = self._merged_by_answer.setdefault(hash((written_id, texts)), [])
        for merged in same_answer:
            if voice not in merged.voices:
                self._merge(row, voice, merged)
                return merged.item_id
        correction = reader.correction(row)
        result = self._new_item(row, written_id, texts)
        merged = _MergedRows(
            item_id=result.item.id,
            voices={voice},
            verdicts=dict(result.verdicts),
            labels=list(result.labels),
            other_cells=dict(result.item.source_columns),
            single_cells=dict(reader.cells_of_one_value(row)),
            correction=correction,
        )
        same_answer.append(merged)
        self._merged.append(merged)
        self._spool.append(result)
        return merged.item_id

    def _merge(self, row: Row, voice: tuple[str, str], merged: _MergedRows) -> None:
        verdicts = self.reader.verdicts(row)
        labels = _with_labels_of(row, self.reader.labels(row), merged)
        for judge, verdict in verdicts.items():
            earlier = merged.verdicts.get(judge)
            if earlier and earlier.text and verdict.text and earlier.text != verdict.text:
                raise row.error(_contradiction(judge, merged.item_id))
        for judge, verdict in verdicts.items():
            if verdict.text or judge not in merged.verdicts:
                merged.verdicts[judge] = verdict
        for name, text in (*self.reader.other_cells(row), *self.reader.cells_of_one_value(row)):
            earlier_text = merged.single_cells.get(name) or merged.other_cells.setdefault(
                name, text
            )
            if earlier_text != text:
                merged.other_cells[f"{name} ({' '.join(filter(None, voice))})"] = text
        merged.labels = labels
        merged.voices.add(voice)
        self.judges.update(dict.fromkeys(verdicts))
        self.merged_row_count += 1


def _with_labels_of(
    row: Row, labels: tuple[ImportedLabel, ...], merged: _MergedRows
) -> list[ImportedLabel]:
    """A person may stand in several of an item's rows, with one label and a note in each."""
    by_person = {label.annotator: label for label in merged.labels}
    for label in labels:
        earlier = by_person.setdefault(label.annotator, label)
        if earlier.value and label.value and earlier.value is not label.value:
            raise row.error(_contradiction(label.annotator or "the label", merged.item_id))
        notes = [earlier.note] if label.note in earlier.note else [earlier.note, label.note]
        by_person[label.annotator] = earlier._replace(
            value=earlier.value or label.value, note="\n".join(filter(None, notes))
        )
    return list(by_person.values())


def _contradiction(who: str, item_id: str) -> str:
    return f"“{excerpt(who)}” differs from an earlier row of the item “{excerpt(item_id)}”."


def _with_every_row(result: ImportedItem, merged: _MergedRows) -> ImportedItem:
    labels = tuple(merged.labels)
    return replace(
        result,
        item=replace(result.item, source_columns=tuple(merged.other_cells.items())),
        verdicts=merged.verdicts,
        labels=_corrected(labels, merged.correction) if merged.correction else labels,
    )


def _corrected(
    labels: tuple[ImportedLabel, ...], correction: ImportedLabel
) -> tuple[ImportedLabel, ...]:
    """A corrected copy has the team's label, so it is no further vote where the votes give it."""
    voted = resolve(labels).label
    if voted is None:
        return (*labels, correction)
    if correction.value in (None, voted):
        further = correction._replace(value=None, note="", adjudication=True)
        return (*labels, further) if further.annotations else labels
    return (*labels, correction._replace(adjudication=True))


@dataclass
class CollectedRows:
    runs: dict[tuple[str, str], ModelItems]  # by the answer's column and the row's model
    readers: list[RowReader]
    bad_rows: BadRows
    repeated_ids: list[str] = field(default_factory=list)  # a message for each such row
    rows_without_texts: list[Row] = field(default_factory=list)  # the first few


def collect_rows(
    layout: TableLayout,
    bad_rows: BadRows,
    on_item: Callable[[Row, str, str, str], object] | None = None,
) -> CollectedRows:
    """`on_item` hears each row, with its answer column, its model and its item's id."""
    collected = CollectedRows({}, [RowReader(layout, each) for each in layout.answers], bad_rows)
    if not (layout.roles.has_texts or layout.roles.goes_by_id):
        return collected
    for row in layout.roles.survey.table.rows():
        if isinstance(row, FineError):
            bad_rows.add(row)
            continue
        fault = None
        for reader in collected.readers:
            run_key = (reader.answer.column, reader.cell(row, "model").strip())
            if run_key not in collected.runs:
                collected.runs[run_key] = ModelItems(reader, layout.merges_rows)
            try:
                item_id = collected.runs[run_key].add(row)
            except FineError as error:
                fault = error
            else:
                if on_item:
                    on_item(row, *run_key, item_id)
        if fault:
            bad_rows.add(fault)
            if isinstance(fault, RepeatedId):
                collected.repeated_ids.append(str(fault))
        if isinstance(fault, NoQuestion) and len(collected.rows_without_texts) < _FOOTERS:
            collected.rows_without_texts.append(row)
    return collected
