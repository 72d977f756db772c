"""Reads a file of labels: `id` with a label, annotations or a note; or any of our exports."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.annotations import Annotations
from fine_gui.domain.corrections import CHOICE_KEYS, CORRECTION_KEYS, EXCLUDED, REASON_COLUMN, TAGS
from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import ImportedLabel
from fine_gui.domain.labels import Label, Picked
from fine_gui.domain.text import counted, excerpt, storable, timestamp
from fine_gui.formats.column_mapping import ROLES
from fine_gui.formats.files import InputFile
from fine_gui.formats.label_cells import (
    annotation_kinds_in,
    annotations_in,
    label_in,
    listed_labels,
    part_times_in,
)
from fine_gui.formats.rows import NO_HEADER, ParsedTable, Row, fold, naming_columns
from fine_gui.formats.tables import read_every_sheet
from fine_gui.formats.workbooks import has_cell_comments
from fine_gui.scoring.annotation_kinds import ANNOTATION_KINDS, AnnotationKind, annotation_columns

_NOTE_COLUMNS = ("note", "notes")
_LABEL_COLUMNS = ("label", "human_label", *annotation_columns())
_COLUMNS_BESIDES_CORRECTIONS = ("label", "human_label", "mark", *_NOTE_COLUMNS)
_ID_COLUMNS = tuple(ROLES["id"].usual_names.split())
_REQUIRED = {"id": _ID_COLUMNS, "label": (*_LABEL_COLUMNS, *_NOTE_COLUMNS)}
_ABOUT_A_LABEL = ("annotator", "adjudication", "at", "verdict_visible", "picked", "run")
_ABOUT_AN_ITEM = ("judge_label", "final_label", "label_rule", "overridden", "outcome")
_OF_AN_EXPORT = ("answer_hash", "choices_hash", "labels", "part_times")
_READ = ("id", *_LABEL_COLUMNS, *_NOTE_COLUMNS, *_ABOUT_A_LABEL, *_OF_AN_EXPORT)
# Fixed, so that files which earlier versions rescued are still recognised.
_OF_RECOVERED_LABELS = ("annotator", "label", "note", "mark", "at", "adjudication", "answer_hash")
_SIGNS_OF_AN_EXPORT = ("answer_hash", "labels", "label_rule", "final_label")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_YEAR_OF_EMPTY_TIMES = 1970  # programs write this year, or an earlier one, for no time
_PICKED = {each.value: each for each in Picked}


@dataclass(frozen=True, slots=True)
class ItemCells:
    """The cells that an export of items, or a gold set, has for the whole team."""

    human_label: Label | None
    listed: tuple[ImportedLabel, ...] | None  # everyone's labels at the time of the export
    overridden: bool | None
    outcome: str


@dataclass(frozen=True, slots=True)
class LabelRow:
    """A text is None where the row lacks its column."""

    place: str
    item_id: str
    answer_hash: str
    choices_hash: str
    run: str
    label: Label | None
    annotations: Annotations
    annotation_kinds: frozenset[str]  # those that the row has a column for
    has_reason_alone: bool  # for an exclusion, with neither yes nor no beside it
    note: str | None
    annotator: str | None
    adjudication: bool
    at: str  # when the label was given, if the row says
    part_times: str  # when each part of an exported stance was set
    verdict_visible: bool | None
    picked: Picked | None
    judge_label: str | None
    final_label: str | None
    label_rule: str | None
    item: ItemCells | None
    is_event: bool  # of an exported history, where later rows replace earlier ones
    is_recovered: bool  # rescued or displaced: all that its annotator said, and not to be edited
    on_further_sheet: bool
    is_first_hand: bool = False  # as its annotator gave it in another tool, so it hides no edit
    # The next two are from Label Studio. Its exports name no server, but give to the microsecond
    # when a task or an annotation was made. Two that share such a time are of one project.
    origins: tuple[str, ...] = ()
    answer_id: str = ""  # it stands for the run and the item, whose names may tell a verdict

    @property
    def has_label_or_annotation(self) -> bool:
        return bool(self.label or self.annotations or (self.item and self.item.human_label))

    @property
    def speaks_of_the_answer(self) -> bool:
        """With a label or a mark, and not just with tags, an exclusion or corrected choices."""
        has_label = self.label or (self.item and self.item.human_label)
        return bool(has_label or self.annotations.without(CORRECTION_KEYS))

    @property
    def is_blank(self) -> bool:
        has_text = self.has_reason_alone or (self.note or "").strip()
        return not (self.has_label_or_annotation or has_text)

    @property
    def is_exported(self) -> bool:
        """Anyone may call a column human_label; only an export has these beside it."""
        has_a_list = self.item is not None and self.item.listed is not None
        has_a_rule = self.label_rule is not None or self.final_label is not None
        return bool(self.answer_hash) or has_a_list or has_a_rule

    @property
    def times(self) -> list[str]:
        """When the labels that it was exported with were given."""
        listed = self.item.listed if self.item else None
        return [at for at in (self.at, *(label.at for label in listed or ())) if at]

    @property
    def is_a_typed_note(self) -> bool:
        return not (self.has_label_or_annotation or self.is_blank or self.at)

    @property
    def line(self) -> str:
        """Its place within the file."""
        return self.place.rpartition(", ")[2]


class UnreadRow(NamedTuple):
    place: str
    reason: str


class LabelFile(NamedTuple):
    path: Path
    rows: list[LabelRow]
    unread: list[UnreadRow]  # on further sheets, where a bad row does not stop the file
    other_columns: list[str]  # as written; each holds something
    notices: list[str]  # what else was not read
    named_encoding: str | None
    encoding_notices: list[str]
    tells_turns: bool  # it would show any turns that came before its questions

    @property
    def name(self) -> str:
        return storable(self.path.name)


def read_label_file(path: Path, encoding: str | None = None) -> LabelFile:
    source = InputFile(path, encoding)
    # A sheet of labels is the main one, however many columns a sheet of notes has.
    sheets = read_every_sheet(source, ("id", *_LABEL_COLUMNS), _REQUIRED)
    file = LabelFile(
        path,
        rows=[],
        unread=[],
        other_columns=[],
        notices=[],
        named_encoding=encoding,
        encoding_notices=source.notices,
        tells_turns=any(_tells_turns(sheet.table) for sheet in sheets if sheet.table),
    )
    for index, sheet in enumerate(sheets):
        if sheet.table:
            _add_table(file, sheet.table, on_further_sheet=index > 0)
        elif sheet.filled_rows:
            file.notices.append(
                f"The sheet “{excerpt(sheet.title)}” ({counted(sheet.filled_rows, 'row')}) was "
                "not read: it has no header with the columns id and label."
            )
    if has_cell_comments(source.content, path.name):
        file.notices.append("Comments on cells were not read. Write them in the column note.")
    return file


def _tells_turns(table: ParsedTable) -> bool:
    """The short export, which names no run, has the column only where there are turns."""
    return table.has_any("turns") or (table.has_any("outcome") and not table.has_any("run"))


def _with_id_column(file: LabelFile, table: ParsedTable) -> ParsedTable:
    """Without a column `id`, the only one that has a usual name for an id stands in for it."""
    names = [column for column in table.columns if fold(column) in _ID_COLUMNS]
    if table.has_any("id") or not names:
        return table
    if len(names) > 1:
        raise FineError(
            f"{file.name}: any of the {naming_columns(names)} could be the id. "
            "Rename the right one to “id”."
        )
    (name,) = names
    file.notices.append(f"The column “{name}” was read as the id.")
    rows = [Row(row.place, {**row.cells, "id": row.cells.get(fold(name))}) for row in table.rows]
    return ParsedTable(["id" if column == name else column for column in table.columns], rows)


def _add_table(file: LabelFile, table: ParsedTable, on_further_sheet: bool) -> None:
    if not on_further_sheet:  # there only answer_hash tells which item is meant
        table = _with_id_column(file, table)
    namesakes = set(map(fold, _namesakes(table)))
    unreadable = dict(_unreadable_corrections(table))
    passed_over = namesakes | {fold(column) for kind in unreadable for column in kind.columns}
    for row in table.rows:
        try:
            file.rows.append(_label_row(_without(row, passed_over), on_further_sheet))
        except FineError as error:
            if not on_further_sheet:
                raise
            file.unread.append(UnreadRow(row.place, str(error).removeprefix(f"{row.place}: ")))
    file.other_columns.extend(_other_columns(table))
    file.notices.extend(
        f"The column “{column}” was not read, as it does not seem to be fine-gui's."
        for column in table.columns
        if fold(column) in namesakes and any(row.cells.get(fold(column)) for row in table.rows)
    )
    file.notices.extend(
        f"The column “{kind.column}” was not read, as it does not seem to be fine-gui's. {problem}"
        for kind, problem in unreadable.items()
    )
    if strays := [row for row in table.rows if row.cells.get(NO_HEADER)]:
        file.notices.append(
            f"Cells in a column without a name were not read, in {counted(len(strays), 'row')}. "
            f"The first is on {strays[0].place}."
        )


def _namesakes(table: ParsedTable) -> Iterator[str]:
    """Columns of the user's own that happen to be named like one of ours."""

    def cells(name: str) -> Iterator[object]:
        return (row.cells.get(fold(name)) for row in table.rows)

    for name in (*_ABOUT_A_LABEL, *_ABOUT_AN_ITEM):
        if any(isinstance(cell, dict | list) for cell in cells(name)):
            yield name
    if any(_is_nested(cell) for cell in cells(TAGS)):
        yield TAGS
    has_two_labels = table.has_any("label") and not table.has_any(*_SIGNS_OF_AN_EXPORT)
    if has_two_labels:
        yield "human_label"
    is_of_items = table.has_any("human_label") and not has_two_labels
    words = {str(cell).strip().lower() for cell in cells("adjudication") if cell}
    # In a column of ours, a stray word is a slip and is refused, or rulings would become votes.
    is_ours = table.has_all("at", "answer_hash") or "true" in words
    if is_of_items or not (is_ours or words <= {"", *_TRUTH}):
        yield "adjudication"


def _unreadable_corrections(table: ParsedTable) -> Iterator[tuple[AnnotationKind, str]]:
    """Beside labels, a column with other words in it is the user's own. Each comes with the first.

    In an export that has our columns, or with nothing else to apply, such a word stops the file.
    """
    if table.has_any("choices_hash") or not table.has_any(*_COLUMNS_BESIDES_CORRECTIONS):
        return
    for key in (*CHOICE_KEYS, EXCLUDED):
        kind = ANNOTATION_KINDS[key]
        for row in table.rows if table.has_any(kind.column) else ():
            try:
                kind.read_cells(row.text)
            except FineError as error:
                yield kind, f"{row.place}: {str(error).removeprefix(f'{row.place}: ')}"
                break


def _is_nested(cell: object) -> bool:
    is_list = isinstance(cell, list) and not all(isinstance(each, str) for each in cell)
    return is_list or isinstance(cell, dict)


def _without(row: Row, keys: set[str]) -> Row:
    if keys.isdisjoint(row.cells):
        return row
    return Row(row.place, {key: cell for key, cell in row.cells.items() if key not in keys})


def _other_columns(table: ParsedTable) -> Iterator[str]:
    read = set(map(fold, _READ))
    if table.has_all("note", "notes"):
        read.remove("notes")
    for column in table.columns:
        key = fold(column)
        if key not in read and any(row.cells.get(key) for row in table.rows):
            yield column


def _label_row(row: Row, on_further_sheet: bool) -> LabelRow:
    annotator = _cell(row, "annotator")
    return LabelRow(
        place=row.place,
        item_id=row.text("id").strip(),
        answer_hash=row.text("answer_hash").strip().lower(),
        choices_hash=row.text("choices_hash").strip().lower(),
        run=row.text("run").strip(),
        label=label_in(row, "label"),
        annotations=annotations_in(row),
        annotation_kinds=annotation_kinds_in(row),
        has_reason_alone=bool(row.text(REASON_COLUMN).strip() and not row.text(EXCLUDED).strip()),
        note=_cell(row, *_NOTE_COLUMNS),
        annotator=annotator and " ".join(annotator.split()),
        adjudication=_is_adjudication(row),
        at=moment_in(row.text("at")),
        part_times=part_times_in(row.text("part_times")),
        verdict_visible=_TRUTH.get(_word(row, "verdict_visible") or ""),
        picked=_PICKED.get(_word(row, "picked") or ""),
        judge_label=_word(row, "judge_label"),
        final_label=_word(row, "final_label"),
        label_rule=_word(row, "label_rule"),
        item=_item_cells(row) if row.has("human_label") else None,
        is_event=row.has("event_id") and row.has("action"),
        is_recovered=all(map(row.has, _OF_RECOVERED_LABELS))
        and not row.has("carried", "final_label", "event_id"),
        on_further_sheet=on_further_sheet,
    )


def _item_cells(row: Row) -> ItemCells:
    return ItemCells(
        human_label=label_in(row, "human_label"),
        listed=listed_labels(row),
        overridden=_TRUTH.get(_word(row, "overridden") or ""),
        outcome=_word(row, "outcome") or "",
    )


def _cell(row: Row, *names: str) -> str | None:
    return row.text(*names) if row.has(*names) else None


def _word(row: Row, name: str) -> str | None:
    return row.text(name).strip().lower() if row.has(name) else None


def _is_adjudication(row: Row) -> bool:
    written = _word(row, "adjudication") or "false"
    if written not in _TRUTH:
        raise row.error(f"“{excerpt(written)}” in “adjudication” must be true or false.")
    return _TRUTH[written]


def moment_in(written: str) -> str:
    """As the study writes it. A time without a zone cannot be set against the study's."""
    try:
        moment = datetime.fromisoformat(written.strip())
        is_usable = moment.tzinfo and moment.year > _YEAR_OF_EMPTY_TIMES
        return timestamp(moment.astimezone(UTC)) if is_usable else ""
    except (ValueError, OverflowError):
        return ""
