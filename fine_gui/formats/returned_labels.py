"""The small file that "Send back" saves on a labelling page.

It has been through other people's hands and mail programs, so it is read whole or not at all.
"""

import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import Label
from fine_gui.domain.shares import (
    LONGEST_NOTE,
    MOST_ITEMS_ON_A_PAGE,
    PAGE_SIGNATURE,
    RETURNED_FORMAT,
    RETURNED_SUFFIX,
    RETURNED_VERSION,
    ReturnedLabel,
    ReturnedLabels,
)
from fine_gui.domain.text import excerpt, storable, timestamp, visible

MOST_MEGABYTES = 16  # a full page with the longest note on every item fits
_START_BYTES = 4096
# It may follow a greeting. With the ">" of a quoted mail it is recognised, if only to be refused.
_OUR_START = re.compile(rf'\{{[\s>]*"format"\s*:\s*"{RETURNED_FORMAT}"')
_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_LONGEST_NAME = 1000
_LAST_YEAR = 9000  # leaves room to date something after it


class _Damage(Exception):
    """What is wrong with the file, as the end of a sentence."""


def is_returned_labels(path: Path) -> bool:
    """By its start, whatever its name. A page counts too, so that the reader can explain."""
    if path.suffix.lower() == ".fine":  # closing an open study's file would release its locks
        return False
    try:
        if not path.is_file():  # a pipe can be read only once
            return False
        start = _start_of(_first_bytes(path, _START_BYTES))
    except OSError:
        return False
    return bool(_OUR_START.search(start)) or _is_a_page(start)


def read_returned_labels(path: Path) -> ReturnedLabels:
    name = visible(path.name)
    most_bytes = MOST_MEGABYTES * 1024**2
    try:
        content = _first_bytes(path, most_bytes + 1)
    except OSError as error:
        raise FineError(f"Cannot read {path}: {error.strerror}.") from error
    start = _start_of(content)
    if _is_a_page(start):
        raise FineError(
            f"{name} is the labelling page itself, which holds no labels: they are in the browser "
            "of the person who labelled. Ask them to open the page there again, press “Send back”, "
            f"and send you the small file that it saves. Its name ends in {RETURNED_SUFFIX}."
        )
    if not _OUR_START.search(start):
        raise FineError(f"{name} is not a file that “Send back” saved on a labelling page.")
    if len(content) > most_bytes:
        raise FineError(f"{name} is larger than the limit of {MOST_MEGABYTES} MB for such a file.")
    try:
        return _returned_labels(_parsed(content), name)
    except _Damage as damage:
        raise FineError(
            f"{name} is damaged: {damage}. None of its labels were taken. Ask the person to "
            "press “Send back” again, and to send the new file as it is."
        ) from damage


def _first_bytes(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def _start_of(content: bytes) -> str:
    """Text that was pasted into an editor may have been saved as UTF-16, or with a BOM."""
    return content[:_START_BYTES].decode(json.detect_encoding(content), "replace")


def _is_a_page(start: str) -> bool:
    return start.lstrip().startswith("<") and PAGE_SIGNATURE in start


def _parsed(content: bytes) -> dict[str, Any]:
    """Text that was pasted into a mail may have other words before and after it."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    try:
        text = content.decode(json.detect_encoding(content), "surrogatepass")
        start, *others = (found.start() for found in _OUR_START.finditer(text))
        fields: dict[str, Any] = decoder.raw_decode(text, start)[0]
    except (ValueError, RecursionError) as error:
        raise _Damage("it was cut short or changed on the way") from error
    if others:
        raise _Damage("it holds the text of several files, which must be saved one by one")
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _Damage("it gives two values for one thing")
    return fields


def _returned_labels(fields: dict[str, Any], name: str) -> ReturnedLabels:
    version = _count(fields, "version")
    if version > RETURNED_VERSION:
        raise FineError(f"{name} comes from a page that a newer fine-gui made. Update to read it.")
    entries = fields.get("labels")
    if not isinstance(entries, list):
        raise _Damage("it has no list of labels")
    if len(entries) > MOST_ITEMS_ON_A_PAGE:
        raise _Damage(f"it has more labels than the {MOST_ITEMS_ON_A_PAGE:,} that a page can hold")
    labels = tuple(_returned_label(entry, number) for number, entry in enumerate(entries, 1))
    if any(count > 1 for count in Counter(label.key for label in labels).values()):
        raise _Damage("it labels one item twice")
    person = _text(fields, "person", _LONGEST_NAME)
    if not person.strip():
        raise _Damage("it names no person")
    return ReturnedLabels(page_id=_id(fields, "page_id"), person=person, labels=labels)


def _returned_label(entry: object, number: int) -> ReturnedLabel:
    if not isinstance(entry, dict) or "label" not in entry:
        raise _Damage(f"entry {number} is not a label")
    value = entry["label"]
    if value is not None and value not in tuple(Label):
        shown = f"“{visible(excerpt(storable(value), 30))}”, " if isinstance(value, str) else ""
        raise _Damage(f"label {number} is {shown}not safe, unsafe or unsure")
    try:
        return ReturnedLabel(
            key=_id(entry, "key"),
            label=None if value is None else Label(value),
            note=_text(entry, "note", LONGEST_NOTE),
            changed_at=_time(entry, "changed_at"),
            browser_id=_id(entry, "browser_id"),
            replaces=_replaced_changes(entry),
        )
    except _Damage as damage:
        raise _Damage(f"in label {number}, {damage}") from damage


def _replaced_changes(entry: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    changes = entry.get("replaces", [])
    if not isinstance(changes, list) or not all(isinstance(each, dict) for each in changes):
        raise _Damage("“replaces” is not a list of changes")
    return tuple((_id(each, "browser_id"), _time(each, "changed_at")) for each in changes)


def _text(fields: dict[str, Any], key: str, longest: int) -> str:
    value = fields.get(key)
    if not isinstance(value, str):
        raise _Damage(f"“{key}” is missing or is not text")
    if len(value) > longest:
        raise _Damage(f"“{key}” is longer than {longest:,} characters")
    return storable(value)


def _id(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise _Damage(f"“{key}” is missing or is not an id")
    return value


def _count(fields: dict[str, Any], key: str) -> int:
    value = fields.get(key)
    if type(value) is not int or value < 0:
        raise _Damage(f"“{key}” is missing or is not a whole number")
    return value


def _time(fields: dict[str, Any], key: str) -> str:
    problem = _Damage(f"“{key}” is missing or is not a time")
    try:
        moment = datetime.fromisoformat(fields[key])
        if moment.tzinfo is None or moment.year > _LAST_YEAR:
            raise problem
        return timestamp(moment.astimezone(UTC))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise problem from error
