"""Reads the files that labelling pages send back, and finds the answers that they are about."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.domain.shares import ReturnedLabels
from fine_gui.domain.text import excerpt, just_after, storable
from fine_gui.formats.returned_labels import read_returned_labels
from fine_gui.services.studies import RunIsRemoved, Study, run_lists
from fine_gui.storage.label_files import (
    PageEntry,
    applied_files,
    page_files_ever_applied,
    places_of,
)
from fine_gui.storage.shares import StoredPage, find_page, list_pages


class ReturnedRow(NamedTuple):
    """One entry of a returned file, with its place in the study."""

    entry: PageEntry
    file_name: str
    page: StoredPage
    run: Run
    position: int
    is_handed_over: bool = False
    # For each entry of another browser that it replaces, a blank one that is dated just after it.
    erasures: tuple[PageEntry, ...] = ()


class ReturnedFile(NamedTuple):
    name: str
    page: StoredPage
    run: Run  # the page's
    rows: list[ReturnedRow]


def open_returned_file(study: Study, path: Path) -> ReturnedFile:
    """The study's own record of the page decides the run, the answers and the person."""
    name = storable(path.name)
    returned = read_returned_labels(path)
    page = _page_of(study, returned, name)
    items = {item.key: item for item in page.items}
    # A merge may have moved an answer to a run of its own, and its label goes with it.
    places = places_of(study, (item.answer_id for item in page.items))
    runs = _runs_by_id(study, {page.run_id, *(run_id for run_id, _ in places.values())})
    rows = []
    for said in returned.labels:
        item = items.get(said.key)
        if item is None or item.answer_id not in places:
            raise FineError(
                f"{name} labels other answers than those that {page.person} was given. Ask them "
                "to press “Send back” again, and to send the new file as it is."
            )
        run_id, position = places[item.answer_id]
        entry = PageEntry(
            page_id=page.id,
            key=said.key,
            browser_id=said.browser_id,
            changed_at=said.changed_at,
            label=said.label,
            note=said.note if said.note.strip() else "",
        )
        erasures = tuple(
            entry._replace(browser_id=browser_id, changed_at=just_after(at), label=None, note="")
            for browser_id, at in said.replaces
        )
        run = runs[run_id]
        rows.append(ReturnedRow(entry, name, page, run, position, item.is_handed_over, erasures))
    return ReturnedFile(name, page, runs[page.run_id], rows)


def files_on_record(study: Study, name: str) -> list[ReturnedFile]:
    """For each page, a file with the entries that the study has had from it.

    An entry that was taken back is blank, and of no browser. It says nothing, but has its item
    looked at.
    """
    by_page: defaultdict[str, list[PageEntry]] = defaultdict(list)
    standing_keys = {file.key for file in applied_files(study)}
    for file in page_files_ever_applied(study):
        for entry in file.page_entries:
            blank = entry._replace(browser_id="", label=None, note="")
            by_page[entry.page_id].append(entry if file.key in standing_keys else blank)
    if not by_page:
        return []
    kept, removed = run_lists(study)
    runs = {run.id: run for run in (*kept, *removed) if not run.read_only_reason}
    files = []
    for page in (page for run_id in runs for page in list_pages(study, run_id)):
        answer_ids = {item.key: item.answer_id for item in page.items}
        places = places_of(study, answer_ids.values())
        rows = []
        for entry in by_page[page.id]:
            if place := places.get(answer_ids[entry.key]):
                run_id, position = place
                rows.append(ReturnedRow(entry, name, page, runs[run_id], position))
        if rows:
            files.append(ReturnedFile(name, page, runs[page.run_id], rows))
    return files


def _page_of(study: Study, returned: ReturnedLabels, name: str) -> StoredPage:
    person = excerpt(returned.person)
    page = find_page(study, returned.page_id)
    if page is None:
        raise FineError(
            f"{name} belongs to another study: the page on which {person} labelled was not written "
            f"from {study.name}. Apply it to the study that the page came from. If that is a copy "
            "of this one, you can also merge it first."
        )
    if returned.person != page.person:
        raise FineError(
            f"{name} says that it is from “{person}”, but its page was written for "
            f"“{page.person}”, so it was changed on the way. Ask for the file again."
        )
    return page


def _runs_by_id(study: Study, run_ids: set[str]) -> dict[str, Run]:
    runs, removed = run_lists(study)
    for run in removed:
        if run.id in run_ids:
            raise RunIsRemoved(study, run, removed)
    return {run.id: run for run in runs}
