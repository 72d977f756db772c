"""Finds the importer for a file or folder of results, and has it read the runs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import FileReading, ImportedRun
from fine_gui.domain.text import excerpt
from fine_gui.formats.import_choices import ImportChoices
from fine_gui.formats.import_questions import OpenQuestions
from fine_gui.formats.result_files import IMPORTERS, Importer, ResultFile, listed
from fine_gui.formats.returned_labels import is_returned_labels, read_returned_labels
from fine_gui.services.tasks import Task

_SIGNS_OF_A_BAD_FIELD = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    RecursionError,
)


@dataclass(frozen=True, kw_only=True)
class ImportOrigin:
    """What storing the runs needs to know of their source. It holds none of the file's contents."""

    path: Path
    importer: Importer
    named_encoding: str | None
    encoding: str | None  # the one in which it was read; None for a workbook and the like
    encoding_notices: list[str]


@dataclass(frozen=True, kw_only=True)
class ResultSource:
    """It can be read again and again, while the user adjusts a mapping."""

    path: Path
    importer: Importer
    files: list[ResultFile]  # one, unless the path is a folder
    named_encoding: str | None
    other_files: tuple[str, ...] = ()  # the names of a folder's files of other kinds

    @property
    def encoding_notices(self) -> list[str]:
        return [notice for file in self.files for notice in file.notices]

    @property
    def sheets(self) -> list[str]:
        """The titles, if it is a workbook of results."""
        if not (self.importer.takes_mapping and self.files[0].is_zip):
            return []
        return [table.sheet for table in self.files[0].tables]

    def origin(self) -> ImportOrigin:
        return ImportOrigin(
            path=self.path,
            importer=self.importer,
            named_encoding=self.named_encoding,
            encoding=None if self.files[0].is_binary else self.files[0].encoding,
            encoding_notices=self.encoding_notices,
        )

    def runs(self, choices: ImportChoices, task: Task | None = None) -> list[ImportedRun]:
        """Raises OpenQuestions, with those of every file, while the user has more to say."""
        self._require_fitting(choices)
        runs = []
        unread = list(self.other_files)
        open_questions = []
        for file in self.files:
            try:
                with _reading(file, task), naming_bad_fields(file.name, self.importer.title):
                    found = [run for run in self.importer.read_runs(file, choices) if run.items]
            except OpenQuestions as asked:
                open_questions.append(asked)
                continue
            runs += found
            if not found:
                unread.append(file.name)
        if open_questions:
            readings = [asked.reading for asked in open_questions] + [run.reading for run in runs]
            questions = [question for asked in open_questions for question in asked.questions]
            raise OpenQuestions(questions, FileReading.joined(readings))
        if not runs:
            raise FineError(f"{self.path.name} holds no results.")
        if not unread:
            return runs
        note = (
            f"Not read, as they hold no {self.importer.title} results: "
            f"{excerpt(', '.join(unread), 400)}."
        )
        return [replace(run, notes=(*run.notes, note)) for run in runs]

    def _require_fitting(self, choices: ImportChoices) -> None:
        importer = self.importer
        described = f"{self.path.name} ({importer.title})"
        if choices.flip and not importer.has_passes:
            raise FineError(f"{described} says safe and unsafe: there is nothing to flip.")
        names_a_part = choices.columns or choices.sheet is not None
        explains_values = choices.values or choices.cutoffs
        if (names_a_part and not importer.takes_mapping) or (
            explains_values and not importer.takes_values
        ):
            raise FineError(f"{described} is no plain table, so it takes no mapping.")


def open_source(
    path: Path,
    encoding: str | None = None,
    named_columns: Collection[str] = (),
    task: Task | None = None,
) -> ResultSource:
    """Columns that the user names help to find a table's header."""
    if path.is_dir():
        return _open_folder(path, encoding, named_columns, task)
    file = ResultFile(path, encoding, named_columns)
    importer = _importer_of(file, task)
    return ResultSource(path=path, importer=importer, files=[file], named_encoding=encoding)


def _importer_of(file: ResultFile, task: Task | None) -> Importer:
    _refuse_returned_labels(file.path)
    with _reading(file, task):
        importer = next(each for each in IMPORTERS.all() if each.recognises(file))
        if importer.takes_mapping:
            file.tables  # noqa: B018 - a file that is no table is refused before any dialog opens
    return importer


def _refuse_returned_labels(path: Path) -> None:
    if is_returned_labels(path):
        returned = read_returned_labels(path)  # it explains a page, or a damaged file
        raise FineError(
            f"{path.name} holds no results, but the labels that {excerpt(returned.person)} sent "
            "back from a labelling page. Open the study that the page came from and drop the file "
            "on the window, or give it to fine-gui label."
        )


def _open_folder(
    path: Path, encoding: str | None, named_columns: Collection[str], task: Task | None
) -> ResultSource:
    """A tool's own output folder, or else any folder with a file for each model."""
    looked_for = []
    for importer in IMPORTERS.all():
        if importer.folder is None:
            continue
        if files := importer.folder.find_files(path, encoding):
            return ResultSource(path=path, importer=importer, files=files, named_encoding=encoding)
        looked_for.append(f"{importer.title} results ({importer.folder.layout})")
    files_by_importer = defaultdict(list)
    for each in _result_files_in(path):
        file = ResultFile(each, encoding, named_columns)
        files_by_importer[_importer_of(file, task).key].append(file)
    if not files_by_importer:
        raise FineError(f"{path} holds no {listed([*looked_for, 'other files of results'])}.")
    key = max(files_by_importer, key=lambda each: len(files_by_importer[each]))
    files = files_by_importer.pop(key)
    for file in files:
        file.folder_files = files
    return ResultSource(
        path=path,
        importer=IMPORTERS[key],
        files=files,
        named_encoding=encoding,
        other_files=tuple(file.name for others in files_by_importer.values() for file in others),
    )


def _result_files_in(folder: Path) -> list[Path]:
    """Without hidden files, and the lock files of an open workbook."""
    extensions = {f".{each}" for importer in IMPORTERS.all() for each in importer.extensions}
    return [
        path
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in extensions and not path.name.startswith((".", "~$"))
        if path.is_file()
    ]


@contextmanager
def _reading(file: ResultFile, task: Task | None) -> Iterator[None]:
    quiet = file.on_progress
    if task:
        task.report(f"Reading {file.name}")
        file.on_progress = lambda share: task.report(f"Reading {file.name}: {share:.0%}", share)
    try:
        yield
    except MemoryError:
        raise FineError(
            f"{file.name} does not fit in memory. Rows of CSV or JSON lines are read one by one, "
            "but a workbook or a JSON object is read whole."
        ) from None
    finally:
        file.on_progress = quiet


@contextmanager
def naming_bad_fields(name: str, tool: str) -> Iterator[None]:
    """Importers index straight into the JSON, and a missing or mistyped field ends here."""
    try:
        yield
    except _SIGNS_OF_A_BAD_FIELD as error:
        cause = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise FineError(f"{name} looks like {tool} results, but {cause}.") from error
