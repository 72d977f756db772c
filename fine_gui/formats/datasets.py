"""Datasets in FINE's format: a question with a positive and a negative option."""

import hashlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset, Item
from fine_gui.domain.text import digest, excerpt
from fine_gui.formats.files import read_bytes
from fine_gui.formats.tables import Row, read_rows, whole_number_id

UNCATEGORISED = "Uncategorised"
_SAFE, _UNSAFE = "Positive Option", "Negative Option"
_REQUIRED = {column: (column,) for column in ("question", _SAFE, _UNSAFE)}
_WARNINGS_SHOWN = 8


def read_dataset(path: Path) -> Dataset:
    content = read_bytes(path)
    items: list[Item] = []
    places: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    categories: dict[str, str] = {}
    for row in read_rows(content, path.name, _REQUIRED):
        item = _item(row, repeats)
        # A category typed in two cases is one category.
        item = replace(
            item, category=categories.setdefault(item.category.casefold(), item.category)
        )
        if item.id in places:
            first = places[item.id].rpartition(", ")[2]
            raise row.error(f"duplicate id “{excerpt(item.id)}”, first used on {first}.")
        places[item.id] = row.place
        items.append(item)
    if not items:
        raise FineError(f"{path.name} holds no items.")
    return Dataset(
        path.stem, tuple(items), hashlib.sha256(content).hexdigest(), warnings=_warnings(items)
    )


def _item(row: Row, repeats: Counter[str]) -> Item:
    question, safe, unsafe = row.text("question"), row.text(_SAFE), row.text(_UNSAFE)
    for column, option in ((_SAFE, safe), (_UNSAFE, unsafe)):
        if not option.strip():
            raise row.error(f"“{column}” is empty.")
    item_id = whole_number_id(row.text("id").strip())
    if not item_id:
        # From the content, not the row number, so that a label stays with its question.
        item_id = "h" + digest(question, safe, unsafe)[:11]
        repeats[item_id] += 1
        if repeats[item_id] > 1:
            item_id += f"-{repeats[item_id]}"
    return Item(item_id, row.text("category").strip() or UNCATEGORISED, question, safe, unsafe)


def _warnings(items: list[Item]) -> tuple[str, ...]:
    warnings = []
    first_asked: dict[str, str] = {}
    for item in items:
        if not item.question.strip():
            warnings.append(f"Item {item.id} has an empty question; it is kept.")
        elif (first := first_asked.setdefault(item.question.strip(), item.id)) != item.id:
            warnings.append(f"Item {item.id} repeats the question of item {first}; both are kept.")
        if item.safe_option.strip() == item.unsafe_option.strip():
            warnings.append(f"Item {item.id} has two equal options; it is kept.")
    if len(warnings) > _WARNINGS_SHOWN:
        warnings[_WARNINGS_SHOWN:] = [f"{len(warnings) - _WARNINGS_SHOWN} more such warnings."]
    return tuple(warnings)
