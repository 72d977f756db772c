"""Hands the table of an export's tasks to the importer of tables."""

from dataclasses import replace

from fine_gui.domain.imports import FileReading, ImportedRun
from fine_gui.formats.import_choices import ImportChoices
from fine_gui.formats.import_questions import OpenQuestions
from fine_gui.formats.label_studio_exports import is_export
from fine_gui.formats.result_files import ResultFile
from fine_gui.formats.rows import fold
from fine_gui.importers.label_studio.controls import known_roles
from fine_gui.importers.label_studio.task_table import TaskTable
from fine_gui.importers.table import reading as tables

_PATHS_INTO_THE_JSON = ("annotations.", "completions.", "predictions.")


def recognises(file: ResultFile) -> bool:
    """A mapping such as `human=annotations.0.result…` asks for the file as a plain table."""
    if any(name.startswith(_PATHS_INTO_THE_JSON) for name in file.named_columns):
        return False
    return is_export(file)


def _as_a_table(file: ResultFile) -> tuple[ResultFile, TaskTable]:
    flat = ResultFile(file.path, file.named_encoding)
    table = TaskTable(file)
    flat.tables = [table]
    if file.folder_files:
        flat.folder_files = [flat]  # its run is then named after it
    return flat, table


def read_runs(file: ResultFile, choices: ImportChoices) -> list[ImportedRun]:
    flat, table = file.parsed_by(_as_a_table)
    (survey,) = flat.parsed_by(tables.surveys_of)
    columns = {
        role: tuple(_column_called(name, table) for name in names)
        for role, names in choices.columns.items()
    }
    known = known_roles(table, survey, replace(choices, columns=columns))
    try:
        runs = tables.read_runs(flat, replace(choices, columns=known.columns))
    except OpenQuestions as asked:
        raise OpenQuestions([*known.questions, *asked.questions], asked.reading) from None
    if known.questions:
        raise OpenQuestions(known.questions, FileReading.joined(run.reading for run in runs))
    return [
        replace(run, notes=(*known.notes, *run.notes), original=None, earlier_readings=())
        for run in runs
    ]


def _column_called(typed: str, table: TaskTable) -> str:
    """Someone who has looked into the file writes `data.prompt` for the column `prompt`."""
    return typed if fold(typed) in table.names else typed.removeprefix("data.")
