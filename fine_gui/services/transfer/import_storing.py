"""Stores an import or an update once it is prepared, with the files that it came from."""

import errno
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import FileToKeep
from fine_gui.domain.items import Dataset
from fine_gui.domain.runs import Run
from fine_gui.formats.batch_file import no_room_for_scratch, scratch_file_of
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.import_progress import Progress
from fine_gui.services.transfer.import_rows import StagedRows
from fine_gui.services.transfer.import_sources import source_record
from fine_gui.services.transfer.result_sources import ImportOrigin
from fine_gui.storage.imports import Addition, store_additions
from fine_gui.storage.kept_files import KeptFile, PackedFile, pack

LARGEST_KEPT_FILE = 500 * 1024**2  # both databases refuse a value near a gigabyte

# Where the bar stands after each step. The shares are about those of the time.
_PREPARED = 0.5
_PACKED = 0.55


@dataclass(frozen=True, slots=True)
class ImportOptions:
    annotator: str  # for labels whose author the file does not name
    name: str = ""
    flip: bool = False
    dataset: Dataset | None = None  # where to find categories and options that the file lacks


@dataclass(frozen=True, kw_only=True)
class StagedRun:
    run: Run  # as it will be
    before: Run | None  # None for a new run
    rows: StagedRows
    original: FileToKeep | None
    ids_in_run: Mapping[str, str] = field(default_factory=dict)  # as in KeptFile


def progress_of_preparing(task: Task, origin: ImportOrigin) -> Progress:
    return Progress(task, f"Checking the results in {origin.path.name}", 0, _PREPARED)


def notes_on_keeping(original: FileToKeep | None) -> list[str]:
    if original is None or original.size <= LARGEST_KEPT_FILE:
        return []
    return [
        f"{original.name} is larger than {LARGEST_KEPT_FILE // 1024**2} MB, so the study keeps its "
        "results but not the file itself. No corrected copy can be made of it."
    ]


class StagedImport:
    """What is ready to be stored. Until then, the study is unchanged."""

    def __init__(
        self, runs: Sequence[StagedRun], origin: ImportOrigin, options: ImportOptions
    ) -> None:
        self._runs = runs
        self._origin = origin
        self._options = options

    def store(self, study: Study, task: Task) -> None:
        """Store all of it, or nothing."""
        if not self._runs:
            return
        packed = self._packed_files(task)
        source = None
        additions = []
        for staged in self._runs:
            file = packed.get(_key(staged.original)) if staged.original else None
            if file is None and source is None:
                source = source_record(self._origin.path, check=task.check)
            addition = Addition(
                run=staged.run,
                before=staged.before,
                batches=staged.rows.batches(),
                file=self._kept_file(staged, file),
                source=source_record(self._origin.path, file.id) if file else source or {},
                seen_answers=staged.rows.seen_answers,
            )
            additions.append(addition)
        rows = sum(staged.rows.count for staged in self._runs)
        progress = Progress(task, "Storing the results", _PACKED, 1, rows)
        store_additions(
            study, additions, packed.values(), self._options.annotator, progress.advance
        )

    def _packed_files(self, task: Task) -> dict[object, PackedFile]:
        """One file may serve many runs."""
        originals = {
            _key(staged.original): staged.original
            for staged in self._runs
            if staged.original and staged.original.size <= LARGEST_KEPT_FILE
        }
        size = sum(original.size for original in originals.values())
        progress = Progress(task, "Keeping a copy of the file", _PREPARED, _PACKED, size)
        return {key: self._packed(original, progress) for key, original in originals.items()}

    def _packed(self, original: FileToKeep, progress: Progress) -> PackedFile:
        try:
            with original.open() as content:
                return pack(content, scratch_file_of(self), progress.advance)
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise no_room_for_scratch(error) from error
            raise FineError(f"Cannot keep a copy of {original.name}: {error.strerror}.") from error

    def _kept_file(self, staged: StagedRun, file: PackedFile | None) -> KeptFile | None:
        if file is None or staged.original is None:
            return None
        return KeptFile(
            id=file.id,
            format=self._origin.importer.title,
            name=staged.original.name,
            flipped=self._options.flip,
            encoding=self._origin.named_encoding,
            settings=staged.original.settings,
            ids_in_run=staged.ids_in_run,
        )


def _key(original: FileToKeep) -> object:
    """Its settings differ from run to run, and two files in a folder may have one name."""
    return original.name, original.size, original.open
