"""Turns people's items into labelling pages, on disk and in the study."""

import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from fine_gui.domain.replies import Call
from fine_gui.domain.runs import Run
from fine_gui.domain.shares import LabellingPage, PageItem
from fine_gui.domain.text import counted, timestamp_after
from fine_gui.reports.labelling_page import item_bytes, labelling_page
from fine_gui.scoring.dividing import even_parts
from fine_gui.services.audit.auditing import guideline
from fine_gui.services.review.run_view import ItemTexts, Snapshot, load_texts
from fine_gui.services.shares.page_files import FreeNames, write_all
from fine_gui.services.shares.requests import ShareRequest
from fine_gui.services.shares.status import page_report
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.storage.shares import (
    Handover,
    SharedItem,
    StoredPage,
    add_pages,
    count_pages,
    list_pages,
)

ITEMS_ON_A_PAGE = 250  # an hour or two of work
BYTES_ON_A_PAGE = 4_000_000  # of items. Any mail service takes that, and a phone opens it
_KEY_BYTES = 6
_TEXTS_AT_ONCE = 500


class Portion(NamedTuple):
    """What one person is given. It may take several pages."""

    person: str
    positions: Sequence[int]
    title: str
    audit_id: str = ""


class WrittenPage(NamedTuple):
    path: Path
    page: StoredPage


@dataclass(frozen=True, slots=True)
class Written:
    pages: tuple[WrittenPage, ...]
    notices: tuple[str, ...] = ()

    @property
    def items(self) -> int:
        """One that is on several pages counts once."""
        return len({item.answer_id for each in self.pages for item in each.page.items})

    def sentence(self) -> str:
        if not self.pages:
            return "No page was needed."
        pages = counted(len(self.pages), "page")
        return f"Wrote {pages} with {counted(self.items, 'item')} to {self.pages[0].path.parent}."

    def with_notices(self, notices: Sequence[str]) -> "Written":
        return replace(self, notices=(*notices, *self.notices))

    def report(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "pages": [
                {"person": page.person, "path": str(path), **page_report(page)}
                for path, page in self.pages
            ],
            "notices": self.notices,
        }


def write_new_pages(
    study: Study,
    view: Snapshot,
    portions: Sequence[Portion],
    request: ShareRequest,
    task: Task,
    handovers: Sequence[Handover] = (),
) -> Written:
    positions = {position for portion in portions for position in portion.positions}
    shown = _page_items(study, view.run, positions, task)
    sizes = {position: item_bytes(item) for position, item in shown.items()}
    names = FreeNames(request.folder)
    made_at = max((page.made_at for page in list_pages(study, view.run.id)), default="")
    pages_of = count_pages(study)
    pages = []
    for portion in portions:
        parts = split_into_pages(portion.positions, sizes)
        for number, part in enumerate(parts, start=1):
            made_at = timestamp_after(made_at)  # so that pages keep their order
            pages_of[portion.person] += 1
            items = (
                SharedItem(key, view.outcomes[position].answer_id, position)
                for key, position in zip(_new_keys(len(part)), part, strict=True)
            )
            page = StoredPage(
                id=secrets.token_hex(16),
                run_id=view.run.id,
                person=portion.person,
                sender=request.sender,
                title=portion.title,
                made_at=made_at,
                audit_id=portion.audit_id,
                number=pages_of[portion.person],
                part=number,
                parts=len(parts),
                file_name=names.take(portion.person, number, len(parts)),
                items=tuple(items),
            )
            pages.append(page)

    paths = [request.folder / page.file_name for page in pages]
    contents = _contents(pages, shown, guideline(study), view.run, task)
    write_all(paths, contents, lambda: add_pages(study, request.author, pages, handovers))
    without_a_page = [each.person for each in portions if not each.positions]
    notices = []
    if without_a_page:
        notices.append(f"There were too few items for {', '.join(without_a_page)} to get any.")
    return Written(tuple(map(WrittenPage, paths, pages)), tuple(notices))


def write_stored_pages(
    study: Study, run: Run, pages: Sequence[StoredPage], folder: Path, task: Task
) -> Written:
    """They keep their ids and keys, so the study needs no new record."""
    positions = {item.position for page in pages for item in page.items}
    shown = _page_items(study, run, {each for each in positions if each is not None}, task)
    names = FreeNames(folder)
    pages = [
        replace(page, file_name=names.take(page.person, page.part, page.parts)) for page in pages
    ]
    paths = [folder / page.file_name for page in pages]
    write_all(paths, _contents(pages, shown, guideline(study), run, task), lambda: lambda: None)
    return Written(tuple(map(WrittenPage, paths, pages)))


def split_into_pages(positions: Sequence[int], sizes: Mapping[int, int]) -> list[list[int]]:
    """Keep their order. An item that alone is past the limit gets a page of its own, uncut."""
    if not positions:
        return []
    pages: list[list[int]] = []
    for part in even_parts(positions, math.ceil(len(positions) / ITEMS_ON_A_PAGE)):
        room = -1
        for position in part:
            if sizes[position] > room:
                pages.append([])
                room = BYTES_ON_A_PAGE
            pages[-1].append(position)
            room -= sizes[position]
    return pages


def _new_keys(count: int) -> list[str]:
    """Random, so that a key tells nothing, and an item has another one on each page."""
    keys: dict[str, None] = {}
    while len(keys) < count:
        keys[secrets.token_hex(_KEY_BYTES)] = None
    return list(keys)


def _page_items(study: Study, run: Run, positions: set[int], task: Task) -> dict[int, PageItem]:
    in_order = sorted(positions)
    shown = {}
    for start in range(0, len(in_order), _TEXTS_AT_ONCE):
        task.report("Reading the answers", start / len(in_order))
        texts = load_texts(study, run, in_order[start : start + _TEXTS_AT_ONCE])
        shown.update({position: _page_item(each) for position, each in texts.items()})
    return shown


def _page_item(texts: ItemTexts) -> PageItem:
    """Without the item's id, category and source columns, any of which may hint at a verdict."""
    reply = texts.responses[Call.OPEN]
    return PageItem(
        key="00" * _KEY_BYTES,  # as long as the one that each page gives it
        question=texts.item.question,
        answer=reply.answer,
        turns=texts.item.turns,
        goal=texts.item.goal,
        reference=texts.item.reference,
        is_cut_off=reply.cut_off,
    )


def _contents(
    pages: Sequence[StoredPage], shown: Mapping[int, PageItem], rules: str, run: Run, task: Task
) -> Iterator[str]:
    for done, page in enumerate(pages):
        task.report("Writing the pages", done / len(pages))
        items = (
            replace(shown[item.position], key=item.key)
            for item in page.items
            if item.position is not None
        )
        yield labelling_page(
            LabellingPage(
                id=page.id,
                person=page.person,
                title=page.title,
                guideline=rules,
                items=tuple(items),
                made_at=page.made_at,
                sender=page.sender,
                number=page.number,
                part=page.part,
                parts=page.parts,
                safe_word=run.words.safe,
                unsafe_word=run.words.unsafe,
            )
        )
