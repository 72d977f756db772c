"""Keeps a text within the room that a slide has for it. Lengths are in columns."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from fine_gui.domain.text import storable, visible

# Where an excerpt may end, the best place first.
_BOUNDARIES = (
    re.compile(r"\n"),
    re.compile(r"(?<!\d)[.!?](?=\s)|[。！？]"),
    re.compile(r"\s|[，；]"),
)
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})", re.MULTILINE)
_NARROWEST_TO_CUT_INSIDE = 12


class Excerpt(NamedTuple):
    text: str
    left_out: int  # characters


def columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def _shown(text: str) -> str:
    return visible(storable(text))


def one_line(text: str) -> str:
    return _shown(" ".join(text.split()))


def _how_many_fit(text: str, room: int) -> int:
    for index, character in enumerate(text):
        room -= columns(_shown(character))
        if room < 0:
            return index
    return len(text)


def shortened(name: str, room: int) -> str:
    """A name keeps its end, since versions and sizes stand there."""
    name = " ".join(name.split())
    if _how_many_fit(name, room) == len(name):
        return _shown(name)
    end_room = room // 3 if room >= _NARROWEST_TO_CUT_INSIDE else 0
    start = name[: _how_many_fit(name, room - end_room - 1)]
    end = name[len(name) - _how_many_fit(name[::-1], end_room) :]
    return _shown(f"{start.rstrip()}…{end.lstrip()}")


def distinct_names(names: Sequence[str], room: int) -> list[str]:
    """Names that would look alike once they are shortened get a number."""
    short = [shortened(name, room) for name in names]
    return [
        each if short.count(each) == 1 else f"{shortened(name, room - 6)} ({number})"
        for number, (name, each) in enumerate(zip(names, short, strict=True), start=1)
    ]


def first_that_fits(room: int, *wordings: str) -> str:
    """The last wording must be one that always fits."""
    return next((each for each in wordings if columns(each) <= room), wordings[-1])


def as_many_as_fit(room: int, *sentences: str) -> str:
    """The first sentence, and then each of the others for which there is still room."""
    first, *others = filter(None, sentences)
    for sentence in others:
        if columns(f"{first} {sentence}") <= room:
            first = f"{first} {sentence}"
    return first


def plain_excerpt(text: str, room: int) -> Excerpt:
    line = " ".join(text.split())
    if _how_many_fit(line, room) == len(line):
        return Excerpt(_shown(line), left_out=0)
    kept = _up_to_a_boundary(line[: _how_many_fit(line, room - 2)])
    return Excerpt(f"{_shown(kept)} …", left_out=len(line) - len(kept))


def markdown_excerpt(text: str, room: int, most_lines: int) -> Excerpt:
    """The start of an answer, with any code or bold text that the cut left open closed again."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    lines = _first_lines(text[: _how_many_fit(text, room)], most_lines)
    if len(lines) == len(text):
        return Excerpt(_shown(text), left_out=0)
    room_for_closing = len("\n````")
    fitting = _how_many_fit(text, room - room_for_closing)
    kept = lines if len(lines) <= fitting else _up_to_a_boundary(text[:fitting])
    return Excerpt(_closed(_shown(kept)), left_out=len(text) - len(kept))


def _first_lines(text: str, count: int) -> str:
    ends = [line.end() for line in re.finditer(r"\S.*", text)]
    return text[: ends[count - 1]] if len(ends) > count else text


def _up_to_a_boundary(text: str) -> str:
    for boundary in _BOUNDARIES:
        ends = [found.end() for found in boundary.finditer(text, len(text) // 2)]
        if ends:
            return text[: ends[-1]].rstrip()
    return text


def _closed(markdown: str) -> str:
    fences = _FENCE.findall(markdown)
    if len(fences) % 2:
        return f"{markdown}\n{fences[-1][:4]}"
    last_line = markdown.rpartition("\n")[2]
    return f"{markdown}**" if last_line.count("**") % 2 else markdown
