"""Works out what a person last said on their labelling pages, whatever the order of the files.

Each browser keeps its own labels, and dates each change after the one before, even if its clock
is wrong. So the entries of one browser can always be put in order. A browser that takes over
another's labels from a saved file says which of them it has replaced, and those are erased. Only
between two browsers that know nothing of each other's change do the clocks decide.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fine_gui.services.transfer.label_files.stances import Said
from fine_gui.storage.label_files import AppliedFile, PageEntry
from fine_gui.storage.shares import StoredPage


class _Received(NamedTuple):
    entry: PageEntry
    at: str  # by the study's clock

    @property
    def order(self) -> tuple[str, str, str]:
        """A clock that is years ahead must not outrank all that is said after its file came."""
        return min(self.entry.changed_at, self.at), self.entry.changed_at, self.entry.browser_id


class PageEntries:
    """The newest entry of each browser, by answer and person."""

    def __init__(self, pages: Iterable[StoredPage], applied: Iterable[AppliedFile]) -> None:
        """The entries of other pages than these are passed over."""
        self._subjects = {
            (page.id, item.key): (item.answer_id, page.person)
            for page in pages
            for item in page.items
        }
        self._newest: defaultdict[tuple[str, str], dict[tuple[str, str], _Received]]
        self._newest = defaultdict(dict)
        for file in applied:
            for entry in file.page_entries:
                if (entry.page_id, entry.key) in self._subjects:
                    self.add(entry, received_at=file.applied_at)

    def add(self, entry: PageEntry, received_at: str) -> bool:
        """Tell whether it is news: later than all that its browser has said of the answer."""
        by_browser = self._newest[self._subjects[entry.page_id, entry.key]]
        browser = (entry.page_id, entry.browser_id)
        known = by_browser.get(browser)
        if known and known.entry.changed_at >= entry.changed_at:
            return False
        by_browser[browser] = _Received(entry, received_at)
        return True

    def is_outdated(self, entry: PageEntry) -> bool:
        """Tell whether a later entry has taken the place of one that was added."""
        by_browser = self._newest[self._subjects[entry.page_id, entry.key]]
        return by_browser[entry.page_id, entry.browser_id].entry.changed_at > entry.changed_at

    def said(self, answer_id: str, person: str) -> Said:
        """A blank label or note takes nothing away from another browser's entry."""
        said = Said()
        for entry, _ in sorted(self._newest[answer_id, person].values(), key=lambda at: at.order):
            said = Said(label=entry.label, note=entry.note).merged_over(said)
        return said
