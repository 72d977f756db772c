"""Values as other tools write them."""

import json
from typing import NamedTuple

from fine_gui.domain.labels import Label
from fine_gui.domain.text import storable


class Correction(NamedTuple):
    """A human label, to be written into another tool's file."""

    label: Label
    annotator: str
    note: str
    at: str


def text(value: object) -> str:
    if value is None:
        return ""
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def flag(value: object) -> bool | None:
    """A boolean or null. Anything else, such as the text "false", must not pass for true."""
    if value is None or value in (0, 1):
        return None if value is None else bool(value)
    raise ValueError(f"{value!r} is neither true nor false")
