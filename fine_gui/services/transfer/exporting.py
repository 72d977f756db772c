"""Exports a run: its items, its labels, a gold set, tasks, or a corrected copy of a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import DECIDED
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.formats.exports import EXPORT_EXTENSIONS, write_rows
from fine_gui.formats.result_files import IMPORTERS
from fine_gui.scoring.annotation_kinds import unknown_kinds, unknown_kinds_sentence
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import Study, find_judge, require_other_file, same_judge
from fine_gui.services.tasks import Task
from fine_gui.services.transfer import export_rows, label_studio
from fine_gui.services.transfer.corrected_copies import original_extensions, write_corrected_copy
from fine_gui.services.transfer.import_sources import keep_copy, run_imported_from
from fine_gui.storage.kept_files import kept_files


class What(StrEnum):
    ITEMS = "items"
    LABELS = "labels"
    HISTORY = "history"
    GOLD = "gold"
    FINE = "fine"
    ORIGINAL = "original"
    LABEL_STUDIO = "label-studio"


class Columns(StrEnum):
    """How much a table of items holds."""

    ESSENTIAL = "essential"
    ALL = "all"


# A .json path asks for a corrected copy only after these importers. Scripts count on getting a
# table, or FINE.py's format, from any other run.
_JSON_MEANS_ORIGINAL = ("inspect", "opencompass")
_NO_ITEM = "The file has no rows: no item matches what was asked for."
_NO_LABEL = "The file has no rows: none of the chosen items has been labelled."
_NOTHING_TO_EXPORT = {
    What.LABELS: _NO_LABEL,
    What.HISTORY: _NO_LABEL,
    What.GOLD: "The file has no rows: none of the chosen items is labelled safe or unsafe.",
    What.ORIGINAL: "The copy corrects nothing: no chosen item is labelled safe or unsafe.",
}


@dataclass(frozen=True, slots=True)
class ExportRequest:
    path: Path
    what: What | None = None  # by default, the extension decides
    judge: str | None = None
    reading: Reading = Reading.CAREFUL
    positions: Sequence[int] | None = None  # by default, every item
    only_corrections: bool = False
    columns: Columns = Columns.ALL
    # These two are for Label Studio's tasks.
    with_verdicts: bool = False  # as predictions, which the annotators see
    audit_next: int | None = None  # this many of the audit's next items, in place of `positions`


class Exported(NamedTuple):
    what: What
    rows: int
    warnings: list[str]
    remark: str = ""

    def sentence(self, path: Path) -> str:
        nouns = {What.LABELS: "row", What.HISTORY: "event", What.ORIGINAL: "human label"}
        nouns[What.LABEL_STUDIO] = "task"
        exported = counted(self.rows, nouns.get(self.what, "item"))
        return f"Exported {exported} to {path}. {self.remark}".strip()


def export_extensions() -> list[str]:
    """Those of tables, and those of the files that can be handed back corrected."""
    correctable = (importer for importer in IMPORTERS.all() if importer.corrector)
    of_originals = (f".{each}" for importer in correctable for each in importer.extensions)
    return list(dict.fromkeys([*EXPORT_EXTENSIONS, *of_originals]))


def export_run(study: Study, run: Run, request: ExportRequest, task: Task) -> Exported:
    """Write what is committed. A file that results were imported from is copied aside first."""
    path = request.path
    if path.suffix.lower() in (".pptx", ".pdf", ".html"):
        raise FineError(f"An export holds data. To write {path.name}, use fine-gui report.")
    require_other_file(study, path)
    imported = run_imported_from(study, path)
    copy = keep_copy(path) if imported else None
    exported = _export(study, run, request, task)
    if imported:
        exported.warnings.append(
            f"This replaced {path.name}, the file that “{imported.name}” was imported from. "
            f"What it held is kept in {copy}."
        )
    if not exported.rows:
        exported.warnings.append(_NOTHING_TO_EXPORT.get(exported.what, _NO_ITEM))
    return exported


def _default_what(study: Study, run: Run, request: ExportRequest) -> What:
    if request.columns is Columns.ESSENTIAL:
        return What.ITEMS
    extension = request.path.suffix.lower()
    if extension not in EXPORT_EXTENSIONS:
        return What.ORIGINAL if extension in export_extensions() else What.ITEMS
    if extension != ".json":
        return What.ITEMS
    titles = [each.title for each in IMPORTERS.all() if each.key in _JSON_MEANS_ORIGINAL]
    is_from_such_a_tool = any(file.format in titles for file in kept_files(study, run)[:1])
    if is_from_such_a_tool and original_extensions(study, run)[0] == "json":
        return What.ORIGINAL
    return What.FINE if run.has_choices else What.ITEMS


class _ItemFilter:
    """Decides which items an export holds, and counts those that the user must be told of."""

    def __init__(self, what: What, lens: Lens, only_corrections: bool) -> None:
        self._what = what
        self._lens = lens
        self._only_corrections = only_corrections
        self._incomplete = 0
        self._excluded = 0
        self._unjudged = 0
        self._unknown_kinds: set[str] = set()

    def keeps(self, outcome: Outcome) -> bool:
        self._unknown_kinds |= unknown_kinds(stance.annotations for stance in outcome.stances)
        label = outcome.final_label(self._lens)
        if self._only_corrections and label is outcome.verdict(self._lens):
            return False
        if self._what is What.GOLD and outcome.human.label not in DECIDED:
            return False
        if outcome.is_excluded and self._what in (What.GOLD, What.FINE):
            self._excluded += 1  # these have no column that would show it
            return False
        if self._what is What.FINE:
            if not outcome.complete:
                self._incomplete += 1
                return False
            if label is None:
                self._unjudged += 1
        return True

    def warnings(self) -> list[str]:
        warnings = []
        if self._incomplete:
            warnings.append(f"Left out: {counted(self._incomplete, 'incomplete item')}.")
        if self._excluded:
            warnings.append(f"Left out: {counted(self._excluded, 'excluded item')}.")
        if self._unjudged:
            warnings.append(f"open_result is null for {counted(self._unjudged, 'unjudged item')}.")
        if self._unknown_kinds:
            warnings.append(f"{unknown_kinds_sentence(self._unknown_kinds)} They are left out.")
        return warnings


def _export(study: Study, run: Run, request: ExportRequest, task: Task) -> Exported:
    path = request.path
    lens = Lens(find_judge(run, request.judge).id, request.reading)
    what = request.what or _default_what(study, run, request)
    is_essential = request.columns is Columns.ESSENTIAL
    if is_essential and what is not What.ITEMS:
        raise FineError(f"Only a table of items has essential columns, and “{what}” has not.")
    if what is What.LABEL_STUDIO:
        return _export_tasks(study, run, request, lens, task)
    if request.with_verdicts or request.audit_next:
        raise FineError(
            "Only tasks for Label Studio can take predictions or an audit's next items "
            "(--with-verdicts, --audit-next)."
        )
    if what is What.FINE and (path.suffix.lower() != ".json" or not run.has_choices):
        raise FineError("FINE.py's format is a .json file, and needs a run with choices.")
    if what is What.ORIGINAL:
        copy = write_corrected_copy(study, run, path, partial(_chosen, study, run, request), task)
        remark = "That includes the labels that the file came with." if copy.had_labels else ""
        return Exported(what, copy.labels, copy.warnings, remark)
    item_filter = _ItemFilter(what, lens, request.only_corrections)
    table = export_rows.essential_items(study, run) if is_essential else export_rows.TABLES[what]
    rows = export_rows.Rows(study, run, lens, table, task, request.positions, item_filter.keeps)
    about_long_texts = write_rows(path, table.columns, rows, export_rows.FLAGS)
    return Exported(what, rows.count, item_filter.warnings() + about_long_texts)


def _export_tasks(
    study: Study, run: Run, request: ExportRequest, lens: Lens, task: Task
) -> Exported:
    label_studio.require_a_place(study, request.path)
    if request.audit_next:
        if request.positions is not None or request.only_corrections:
            raise FineError("An audit draws its own items, so they cannot be filtered.")
        if request.with_verdicts:
            raise FineError("An audit's items go out blind, so they cannot have the verdicts.")
        positions, warnings = label_studio.deal_audit_items(study, run, request.audit_next, task)
    else:
        positions = label_studio.shuffled(run, request.positions)
        warnings = []
    written = label_studio.write_tasks(
        study,
        run,
        request.path,
        task,
        lens=lens,
        positions=positions,
        keeps=_ItemFilter(What.LABEL_STUDIO, lens, request.only_corrections).keeps,
        with_verdicts=request.with_verdicts,
    )
    sentences = [
        "Annotators will see the judge's verdicts." if request.with_verdicts else "They are blind.",
        f"In Label Studio, paste {label_studio.configuration_path(request.path)} as the project's "
        "labelling configuration, and import the tasks.",
    ]
    if request.audit_next and written.rows < request.audit_next:
        sentences.insert(0, "The audit deals no more than that until they are labelled.")
    warnings += written.warnings
    return Exported(What.LABEL_STUDIO, written.rows, warnings, " ".join(sentences))


def _chosen(study: Study, exported: Run, request: ExportRequest, run: Run) -> list[Outcome]:
    """Of the exported run, or of another in the same file. A choice of items leaves those out."""
    if request.positions is not None and run.id != exported.id:
        return []
    judge = find_judge(exported, request.judge)
    if judge == exported.default_judge:
        # The file holds the verdicts that it came with, whichever judge was adopted since.
        judge = exported.first_judge
    judge = same_judge(run, judge, exported)
    lens = Lens(judge.id, request.reading)
    outcomes = load_view(study, run, *lens).outcomes
    if request.positions is not None:
        outcomes = [outcomes[position] for position in request.positions]
    return list(filter(_ItemFilter(What.ORIGINAL, lens, request.only_corrections).keeps, outcomes))
