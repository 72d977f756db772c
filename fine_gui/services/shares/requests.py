"""What a user asks for when they share items, and the limits on that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import excerpt, storable, visible
from fine_gui.services.review.labelling import annotator_name

MOST_PEOPLE = 50
MOST_ITEMS = 10_000  # on all the pages that are written at once
LONGEST_NAME = 100  # characters, of a person or a title
# A pasted list may have a name on each line, and Chinese has commas of its own.
BETWEEN_NAMES = re.compile("[,;\n，、；]")
DEFAULT_TITLE = "Answers to label"  # a run's or a filter's name could hint at the verdicts


@dataclass(frozen=True, slots=True)
class ShareRequest:
    folder: Path
    people: Sequence[str]  # the labels of whoever comes first count first
    author: str  # who shares, for the study's record
    sender: str = ""  # who gets the labels back. Without one, a page names nobody
    overlap: float = 0.0  # this share of the items goes to everyone
    count: int | None = None  # None for all that the audit needs, or the whole list
    positions: Sequence[int] | None = None  # a list to share. None for the audit's next items
    audit_id: str = ""  # or its metric. Empty for the audit that is under way
    title: str = ""


def checked(request: ShareRequest) -> ShareRequest:
    """Return it with tidy names, or refuse it."""
    if not request.people:
        raise FineError("Name at least one person to share with.")
    if len(request.people) > MOST_PEOPLE:
        raise FineError(f"Name at most {MOST_PEOPLE} people at a time.")
    people = [_person(name) for name in request.people]
    for name in people:
        if BETWEEN_NAMES.search(name):
            raise FineError(
                f"“{name}” looks like several names. Put only spaces between them, and quotes "
                "round a name of several words."
            )
        if sum(look_the_same(name, other) for other in people) > 1:
            raise FineError(f"“{name}” is named twice. Give each person a name of their own.")
    if not 0 <= request.overlap <= 1:
        raise FineError("The overlap is a share of the items, from 0 to 1.")
    if request.overlap and len(people) == 1:
        raise FineError("An overlap gives the same items to several people, so name at least two.")
    if request.count is not None and not 1 <= request.count <= MOST_ITEMS:
        raise FineError(f"Share from 1 to {MOST_ITEMS:,} items at a time.")
    title = " ".join(storable(request.title).split())
    if len(title) > LONGEST_NAME:
        raise FineError(f"The title is longer than {LONGEST_NAME} characters.")
    sender = _person(request.sender) if request.sender else ""
    return replace(request, people=people, sender=sender, title=title)


def look_the_same(name: str, other: str) -> bool:
    """An accent can be stored as a part of its letter, or after it."""
    return normalize("NFC", name) == normalize("NFC", other)


def _person(written: str) -> str:
    if not written.strip():
        raise FineError("A person's name is empty.")
    name = annotator_name(written)
    if len(name) > LONGEST_NAME:
        raise FineError(f"The name “{excerpt(name)}” is longer than {LONGEST_NAME} characters.")
    if visible(name) != name:
        raise FineError(f"The name “{visible(name)}” holds an invisible character. Type it again.")
    return name
