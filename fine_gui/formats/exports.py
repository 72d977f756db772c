"""Writes rows as CSV or JSONL."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.formats.files import replacing

# Leading apostrophes are matched too, so that removing one always restores the text.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guard_formula(text: str) -> str:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write in the format of the extension. An error or a cancel leaves an older file intact."""
    writer = {".csv": _write_csv, ".jsonl": _write_jsonl}.get(path.suffix.lower())
    if writer is None:
        raise FineError(f"Cannot tell the format of {path.name}: end its name in .csv or .jsonl.")
    with replacing(path) as scratch:
        writer(scratch, columns, rows)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return guard_formula(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(columns)
        # Quoted throughout, so that a spreadsheet that splits on ";" finds no formula mid-cell.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerows([_cell(row[column]) for column in columns] for row in rows)


def _write_jsonl(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    # Some readers split lines on these, though JSON allows them inside a string.
    separators = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            line = json.dumps({column: row[column] for column in columns}, ensure_ascii=False)
            file.write((line if line.isascii() else line.translate(separators)) + "\n")
