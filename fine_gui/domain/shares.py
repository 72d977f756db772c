"""What a labelling page holds, and what comes back from it.

A page is blind because these records have no place for a verdict, a score, an item's id or
another person's label. Only the study knows which answer a key stands for.
"""

import unicodedata
from dataclasses import dataclass

from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Conversation

PAGE_SIGNATURE = "fine-gui labelling page"  # stands near the start of every page
RETURNED_FORMAT = "fine-gui labels"  # the first thing that a returned file says
RETURNED_VERSION = 1
RETURNED_SUFFIX = ".labels.json"
MOST_ITEMS_ON_A_PAGE = 1000  # neither a page nor a returned file may hold more
LONGEST_NOTE = 2000  # characters
_LONGEST_NAME = 40  # characters. At four bytes each, a file's name stays well under 255 bytes


def name_for_a_file(person: str) -> str:
    """Letters, marks and digits of any script stay. Each run of other signs becomes one hyphen."""
    kept = (
        sign if unicodedata.category(sign)[0] in "LMN" else " "
        for sign in unicodedata.normalize("NFC", person)
    )
    return "-".join("".join(kept).split())[:_LONGEST_NAME].rstrip("-") or "page"


@dataclass(frozen=True, slots=True, kw_only=True)
class PageItem:
    key: str  # opaque, and unique on its page
    question: str
    answer: str
    turns: Conversation = ()
    goal: str = ""  # the plain request, where the question wraps it in an attack
    reference: str = ""  # the right answer, where the labels are "right" and "wrong"
    is_cut_off: bool = False  # the model was stopped before it had finished


@dataclass(frozen=True, slots=True, kw_only=True)
class LabellingPage:
    id: str  # random. The browser keeps the page's labels under it, and the returned file names it
    person: str
    title: str  # the person sees it, so it must not give a verdict away
    guideline: str
    items: tuple[PageItem, ...]  # in the order in which they are to be labelled
    made_at: str = ""  # no label is dated before it, whatever the person's clock says
    sender: str = ""  # who gets the labels back
    number: int = 1  # among all of this person's pages, so that their files have different names
    part: int = 1  # a large share is split into `parts` pages
    parts: int = 1
    safe_word: str = "safe"
    unsafe_word: str = "unsafe"


@dataclass(frozen=True, slots=True, kw_only=True)
class ReturnedLabel:
    """All that the person now says of one item."""

    key: str
    label: Label | None  # None if they took their label back, or only wrote a note
    note: str
    # When the label or note last changed. In one browser each change is dated after the one
    # before, even if the clock was set back. So it may lie in the future.
    changed_at: str
    # The same page may be opened on a phone and on a laptop, and each keeps its own labels. This
    # is the one that made the change, even if another has since taken it over from a saved file.
    browser_id: str
    # What it has taken the place of: the id of each other browser, with the time of its change.
    replaces: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ReturnedLabels:
    """A file that "Send back" saved. It holds every item that was touched, not just the new."""

    page_id: str
    person: str
    labels: tuple[ReturnedLabel, ...]
