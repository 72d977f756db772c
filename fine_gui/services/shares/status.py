"""Who has which labelling pages, and how much of them has come back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage.shares import StoredPage, find_page, list_pages

__all__ = ["PersonsShare", "StoredPage", "find_page", "shares_of"]


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonsShare:
    """All of one person's pages in a run. Each item counts once, under the first head that fits."""

    person: str
    pages: tuple[StoredPage, ...]  # oldest first
    back: int  # they have labelled it, if only as unsure
    handed_over: int
    not_needed: int  # it is excluded, or the run no longer holds that answer
    unfinished: tuple[int, ...]  # positions, in the order of their pages
    conflicts: int  # among those that are back

    @property
    def given(self) -> int:
        return self.back + self.handed_over + self.not_needed + len(self.unfinished)

    def report(self) -> dict[str, Any]:
        return {
            "person": self.person,
            "given": self.given,
            "back": self.back,
            "unfinished": len(self.unfinished),
            "handed_over": self.handed_over,
            "not_needed": self.not_needed,
            "conflicts": self.conflicts,
            "pages": [page_report(page) for page in self.pages],
        }


def page_report(page: StoredPage) -> dict[str, Any]:
    return {
        "id": page.id,
        "file": page.file_name,
        "items": len(page.items),
        "made_at": page.made_at,
        "for_audit": bool(page.audit_id),
    }


def shares_of(study: Study, view: Snapshot) -> list[PersonsShare]:
    """In the order in which people first got a page. The snapshot needs its outcomes."""
    by_person: defaultdict[str, list[StoredPage]] = defaultdict(list)
    for page in list_pages(study, view.run.id):
        by_person[page.person].append(page)
    return [_share(person, pages, view.outcomes) for person, pages in by_person.items()]


def _share(person: str, pages: Sequence[StoredPage], outcomes: Sequence[Outcome]) -> PersonsShare:
    # An item may be on two of their pages. It is handed over only if that goes for both.
    on_pages = [item for page in pages for item in page.items]
    items = {item.answer_id: item for item in on_pages}
    items |= {item.answer_id: item for item in on_pages if not item.is_handed_over}
    back = []
    unfinished = []
    handed_over = 0
    for item in items.values():
        # The run may have grown since the snapshot was taken.
        if item.position is None or item.position >= len(outcomes):
            continue
        outcome = outcomes[item.position]
        if outcome.is_labelled_by(person):
            back.append(outcome)
        elif item.is_handed_over:
            handed_over += 1
        elif not outcome.is_excluded:
            unfinished.append(item.position)
    return PersonsShare(
        person=person,
        pages=tuple(pages),
        back=len(back),
        handed_over=handed_over,
        not_needed=len(items) - len(back) - handed_over - len(unfinished),
        unfinished=tuple(unfinished),
        conflicts=sum(outcome.in_conflict for outcome in back),
    )
