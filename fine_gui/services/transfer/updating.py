"""Adds a file's new judges, labels and rows to a run that the study has."""

from collections.abc import Sequence
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import ImportedRun
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.services.studies import Study, find_run
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.earlier_imports import earlier_import
from fine_gui.services.transfer.import_progress import Progress
from fine_gui.services.transfer.import_storing import (
    ImportOptions,
    StagedImport,
    notes_on_keeping,
    progress_of_preparing,
)
from fine_gui.services.transfer.import_survey import Survey, survey_of
from fine_gui.services.transfer.result_sources import ImportOrigin
from fine_gui.services.transfer.update_matching import (
    RunIndex,
    as_the_run_has_it,
    has_these_answers,
    index_of,
    is_of_its_model,
    may_be_of_its_model,
    shared_answers,
)
from fine_gui.services.transfer.update_plans import Updated, UpdatePlan
from fine_gui.storage.audits import list_audits

__all__ = ["PreparedUpdate", "Updated", "prepare_update", "update_run"]

_MODELS_NAMED = 10


class PreparedUpdate(NamedTuple):
    result: Updated
    staged: StagedImport


def update_run(
    study: Study,
    run: Run,
    origin: ImportOrigin,
    found: Sequence[ImportedRun],
    options: ImportOptions,
    task: Task,
) -> Updated:
    """Add all that is new, or nothing. A second update from the same file adds nothing."""
    with study.claim(f"updating {run.id}") as is_ours:
        if not is_ours:
            raise FineError(f"Another fine-gui is updating “{run.name}”. Wait until it is done.")
        prepared = prepare_update(study, run, origin, found, options, task)
        prepared.staged.store(study, task)
    return prepared.result


def prepare_update(
    study: Study,
    run: Run,
    origin: ImportOrigin,
    found: Sequence[ImportedRun],
    options: ImportOptions,
    task: Task,
) -> PreparedUpdate:
    """Works out what the update would add. This writes nothing."""
    run = find_run(study, run.id)
    run.require_writable()
    if run.belongs_to:
        owner = find_run(study, run.belongs_to)
        raise FineError(f"“{run.name}” is a part of “{owner.name}”, and takes no update itself.")
    progress = progress_of_preparing(task, origin)
    index = index_of(study, run, progress.part(0, 0.1, run.item_count))
    found = [_as_the_run_read_it(each, run, options, progress.part(0.1, 0.1)) for each in found]
    survey = _survey_for_run(index, origin, found, options, progress.part(0.1, 0.3))
    survey.require_distinct_ids()
    updated, staged = UpdatePlan(study, index, survey, options).stage(progress.part(0.3, 1))
    notes = [*origin.encoding_notices, *survey.imported.notes, *updated.notes]
    if others := [each for each in found if each is not survey.imported]:
        rows = counted(sum(len(each.items) for each in others), "row")
        notes.append(f"Left out {rows} of other runs in the file: {_models_of(others)}.")
    if updated.items and list_audits(study, run.id):
        notes.append(
            f"The run's audit covers only the {counted(run.item_count, 'item')} that it had "
            "before. A new audit would cover every item."
        )
    if updated.judges and not run.default_judge.is_placeholder:
        notes.append(
            f"“{run.default_judge.name}” stays the judge in use, and so gives the run's score, "
            "until you adopt another."
        )
    if updated.adds_anything:
        notes += notes_on_keeping(staged.original)
    to_store = [staged] if updated.adds_anything else []
    return PreparedUpdate(updated._replace(notes=notes), StagedImport(to_store, origin, options))


def _as_the_run_read_it(
    imported: ImportedRun, run: Run, options: ImportOptions, progress: Progress
) -> ImportedRun:
    earlier = earlier_import(imported, [run], options.annotator, progress)
    return earlier.for_an_update() if earlier else imported


def _survey_for_run(
    index: RunIndex,
    origin: ImportOrigin,
    found: Sequence[ImportedRun],
    options: ImportOptions,
    progress: Progress,
) -> Survey:
    """Picks the run of the file that is meant: by its model, and else by its answers."""
    run = index.run
    candidates = [each for each in found if is_of_its_model(each, run)] or found
    rows = sum(len(each.items) for each in candidates)
    reading = progress.part(0, 0.7, rows)
    surveys = [survey_of(each, options.annotator, reading) for each in candidates]
    comparing = progress.part(0.7, 1, rows)
    surveys = [as_the_run_has_it(survey, index, comparing) for survey in surveys]
    if len(surveys) == 1 and may_be_of_its_model(candidates[0], run):
        return surveys[0]
    shared = [shared_answers(survey, index.answer_hashes) for survey in surveys]
    best = surveys[shared.index(max(shared))]
    if shared.count(max(shared)) == 1 and has_these_answers(run, best, max(shared)):
        return best
    if is_of_its_model(candidates[0], run) or has_these_answers(run, best, max(shared)):
        raise FineError(
            f"{origin.path.name} holds several runs, and their answers do not tell which of them "
            f"is “{run.name}”. Use a file that holds only that one."
        )
    raise FineError(
        f"“{run.name}” is a run of “{run.model.model}”, but {origin.path.name} holds other "
        f"answers, of {_models_of(found)}."
    )


def _models_of(runs: Sequence[ImportedRun]) -> str:
    names = [f"“{model}”" for model in dict.fromkeys(each.model for each in runs)]
    if len(names) > _MODELS_NAMED:
        names[_MODELS_NAMED:] = [f"and {len(names) - _MODELS_NAMED:,} more"]
    return ", ".join(names)
