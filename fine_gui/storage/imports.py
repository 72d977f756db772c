"""Stores what an import adds, all or nothing, and reads back the files that it came from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import Original
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import timestamp
from fine_gui.storage import schema
from fine_gui.storage.bulk_rows import RowBatch, insert_batch
from fine_gui.storage.database import Study, insert_new
from fine_gui.storage.entries import EntryKind, insert_entries
from fine_gui.storage.items import insert_items
from fine_gui.storage.judges import insert_judge
from fine_gui.storage.kept_files import (
    KeptFile,
    PackedFile,
    insert_file,
    kept_files,
    link_file,
    load_file,
)
from fine_gui.storage.run_growth import Extent, extent_of, grow_run
from fine_gui.storage.runs import insert_run
from fine_gui.storage.seen_answers import (
    labelled_hashes,
    record_judges_of_an_import,
    record_labels_from_elsewhere,
    record_seen_elsewhere,
)


class Addition(NamedTuple):
    """A new run, or what an existing one gains."""

    run: Run  # as it will be
    before: Run | None  # None for a new run
    batches: Iterable[RowBatch]  # each row after those that it refers to
    file: KeptFile | None
    source: dict[str, str]  # hashes by which to recognise the file that it came from
    seen_answers: Mapping[str, Collection[str]]  # their ids, by the id of the judge that saw them


def store_additions(
    study: Study,
    additions: Sequence[Addition],
    files: Iterable[PackedFile],
    author: str,
    report: Callable[[int], object],
) -> None:
    """`report` is told how many more rows are stored. If it raises, none are."""
    with study.writing_much() as connection:
        labelled_earlier = labelled_hashes(connection)
        for file in files:
            insert_file(connection, file, lambda: report(0))
        for run, before, batches, kept, source, seen_answers in additions:
            dataset = {"id": run.dataset_id, "name": run.dataset_name}
            insert_new(connection, schema.datasets, [dataset])
            if before is None:
                insert_run(connection, run, dataset=None)
            else:
                _extend_run(connection, before, run, lambda: report(0))
            # An entry replaces the earlier one on its subject, and every file must be remembered.
            subject = run.id if before is None else f"{run.id} {source['sha256']}"
            insert_entries(connection, EntryKind.IMPORT_SOURCE, author, {subject: source})
            if kept:
                link_file(connection, run, kept, timestamp())
            for batch in batches:
                if batch.table_name == schema.items.name:
                    insert_items(connection, run.dataset_id, batch)
                else:
                    insert_batch(connection, batch)
                report(batch.size)
            record_judges_of_an_import(connection, run, before, labelled_earlier)
            record_seen_elsewhere(connection, run, seen_answers)
        record_labels_from_elsewhere(connection)


def _extend_run(connection: Connection, before: Run, run: Run, check: Callable[[], object]) -> None:
    old = Extent(before.dataset_id, before.item_count)
    if extent_of(connection, run.id) != old:
        raise FineError(f"“{run.name}” gained items meanwhile. Nothing was added, so try again.")
    if run.item_count > before.item_count:
        grow_run(connection, run.id, old, Extent(run.dataset_id, run.item_count), check)
    for judge in _new_judges(before, run):
        insert_judge(connection, judge)


def _new_judges(before: Run, run: Run) -> list[Judge]:
    known = {judge.id for judge in before.judges}
    return [judge for judge in run.judges if judge.id not in known]


def load_original(study: Study, run: Run) -> Original | None:
    """The first file that the run was imported from, if the study kept it."""
    files = kept_files(study, run)
    return load_file(study, files[0]) if files else None


def load_originals(study: Study, run: Run) -> list[Original]:
    """In the order of `kept_files`, which tells of them without reading their content."""
    return [load_file(study, file) for file in kept_files(study, run)]
