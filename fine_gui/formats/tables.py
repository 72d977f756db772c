"""One reader for every table a user brings: JSONL, JSON, CSV and TSV."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import excerpt, storable
from fine_gui.formats.files import MAX_FILE_BYTES, decode

# Each required column, under the name that messages use, with every name it may have in a file.
Required = Mapping[str, Sequence[str]]

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
_LINE_END = re.compile(r"\r\n|\r|\n")
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


def fold(name: str) -> str:
    """A column name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def whole_number_id(text: str) -> str:
    """`7.0`, as a spreadsheet writes the id 7, back to `7`."""
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # file and line, for messages
    cells: Mapping[str, object]  # by folded column name

    def has(self, *names: str) -> bool:
        return any(fold(name) in self.cells for name in names)

    def text(self, *names: str) -> str:
        """The cell of the first of these columns that the row has; empty for none or null."""
        name = next((name for name in names if fold(name) in self.cells), None)
        value = None if name is None else self.cells[fold(name)]
        if isinstance(value, dict | list):
            raise self.error(f"“{name}” must be text, not a list or an object.")
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else storable(str(value))

    def error(self, problem: str) -> FineError:
        return FineError(f"{self.place}: {problem}")


def read_rows(content: bytes, name: str, required: Required) -> list[Row]:
    """The rows of a table, each checked to have the required columns."""
    text = decode(content, name)
    start = text.lstrip()[:1]
    if not start:
        raise FineError(f"{name} is empty.")
    if start == "[" and not name.lower().endswith((".csv", ".tsv")):
        rows = _json_array(text, name)
    elif start == "{" or name.lower().endswith((".jsonl", ".ndjson", ".json")):
        rows = _json_objects(text, name)
    else:
        rows = _delimited(text, name, required)
    checked = []
    for row in rows:
        if missing := _missing(row, required):
            raise row.error(f"missing the {_columns(missing)}.")
        checked.append(row)
    return checked


def _missing(row: Row, required: Required) -> list[str]:
    return [column for column, names in required.items() if not row.has(*names)]


def _columns(names: list[str]) -> str:
    return f"column{'s' * (len(names) > 1)} " + ", ".join(f"“{name}”" for name in names)


def _row(place: str, pairs: Sequence[tuple[str, object]]) -> Row:
    cells: dict[str, object] = {}
    for name, value in pairs:
        key = fold(name)
        if key and cells.setdefault(key, value) != value:
            raise FineError(
                f"{place}: the column “{excerpt(name)}” appears twice, with two values."
            )
    return Row(place, cells)


def _record(place: str, value: object) -> Row:
    if not isinstance(value, dict):
        raise FineError(f'{place}: expected an object such as {{"id": …}}.')
    return _row(place, list(value.items()))


# Numbers stay as written, so that a long id loses no digit; NaN is how pandas writes "empty".
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def _parse(text: str, name: str, first_line: int) -> object:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise FineError(
            f"{name}, line {line}: not valid JSON ({cause} at column {error.colno})."
        ) from error
    except RecursionError as error:
        raise FineError(f"{name}, line {first_line}: the JSON is nested too deeply.") from error


def _json_array(text: str, name: str) -> Iterator[Row]:
    records = _parse(text, name, 1)
    assert isinstance(records, list)
    for number, record in enumerate(records, 1):
        yield _record(f"{name}, entry {number}", record)


def _json_objects(text: str, name: str) -> Iterator[Row]:
    # Not splitlines(): JSON strings may hold U+2028 and its kin unescaped.
    for number, line in enumerate(_LINE_END.split(text), 1):
        if line := line.strip(" \t\ufeff\x1a"):
            yield _record(f"{name}, line {number}", _parse(line, name, number))


def _records(
    text: str, delimiter: str, name: str, spaced: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with the line on which it starts."""
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=spaced
    )
    line = 1
    try:
        for cells in reader:
            if any(cell.strip(" \t\x1a\xa0") for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FineError(f"{name}, line {line}: a quoted cell is not closed properly.") from error


def _find_header(text: str, name: str, required: Required) -> tuple[str, int, bool]:
    """The delimiter, the header's line below any title, and whether cells start with a space."""
    closest = list(required)
    for delimiter in _DELIMITERS:
        try:
            for line, cells in islice(_records(text, delimiter, name), _HEADER_WITHIN):
                missing = _missing(Row(name, dict.fromkeys(map(fold, cells))), required)
                if not missing:
                    return delimiter, line, all(cell.startswith(" ") for cell in cells[1:])
                closest = min(closest, missing, key=len)
        except FineError:
            continue  # quotes look broken under the wrong delimiter
    raise FineError(f"{name}: the header row is missing the {_columns(closest)}.")


def _delimited(text: str, name: str, required: Required) -> Iterator[Row]:
    delimiter, header_line, spaced = _find_header(text, name, required)
    header: list[str] = []
    for line, cells in _records(text, delimiter, name, spaced):
        if line == header_line:
            header = cells
        elif line > header_line and cells != header:
            place = f"{name}, line {line}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise FineError(
                    f"{place}: {len(cells)} cells under {len(header)} columns. "
                    f"Put quotes around text that holds {delimiter!r}."
                )
            padded = cells + [""] * len(header)
            yield _row(place, list(zip(header, padded, strict=False)))
