"""Chooses what to export, and which items. Enter alone exports the usual table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from fine_gui.services.review.run_view import RunView
from fine_gui.services.studies import Study
from fine_gui.services.transfer.exporting import Columns, ExportRequest, What
from fine_gui.ui.transfer.saved_files import file_stem, suggested_path, usual_folder
from fine_gui.ui.widgets.basic import STRETCH, Picker, Text, button, row
from fine_gui.ui.widgets.fitting import FittedDialog
from fine_gui.ui.widgets.form_dialog import form
from fine_gui.ui.widgets.theme import Tone

TABLES = {"CSV": "csv", "Excel workbook": "xlsx", "JSON Lines": "jsonl", "Parquet": "parquet"}


class _Kind(NamedTuple):
    what: What
    title: str
    explanation: str
    columns: Columns = Columns.ALL


_KINDS = (
    _Kind(
        What.ITEMS,
        "Items, with the essential columns",
        "A short table with a row for each question: the answer, the judge's verdict, people's "
        "label, and the label that counts.",
        Columns.ESSENTIAL,
    ),
    _Kind(
        What.ITEMS,
        "Items, with all columns",
        "The same rows with everything that is known of them, such as each reply in full and an "
        "imported file's other columns.",
    ),
    _Kind(
        What.LABELS,
        "Each person's labels",
        "A row for each person and item, which also says how the final label was settled.",
    ),
    _Kind(What.HISTORY, "The full label history", "A row for each label, note, undo and redo."),
    _Kind(
        What.GOLD,
        "Gold set: the answers that people labelled",
        "Only those labelled safe or unsafe. Use them to test or tune a judge.",
    ),
    _Kind(
        What.FINE,
        "FINE.py's JSON",
        "For programs that read what the FINE benchmark's own script saves. Human labels replace "
        "the judge's verdicts in its open_result field.",
    ),
    _Kind(
        What.ORIGINAL,
        "Corrected copy of the imported file",
        "A copy of the file that you imported, in its own format, with people's labels applied.",
    ),
    _Kind(
        What.LABEL_STUDIO,
        "Tasks for Label Studio",
        "A shuffled task for each answer, and beside them an XML file that sets up the project, "
        "with your guideline. When they are labelled, drop Label Studio's JSON export on this "
        "window.",
    ),
)
_USUAL_AUDIT_BATCH = 50


class ExportChoice(NamedTuple):
    request: ExportRequest  # it has no path yet
    stem: str  # of the file's name
    formats: dict[str, str]  # extensions by caption, the chosen one first; none for an original
    asks_where: bool


class ExportDialog(FittedDialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        view: RunView,
        *,
        listed: list[int],
        has_original: bool,
        has_audit: bool,
        then: Callable[[ExportChoice], object],
    ) -> None:
        super().__init__(parent, "Export")
        self._study = study
        self._run_name = view.run.name
        self._then = then
        unavailable = {What.FINE: not view.run.has_choices, What.ORIGINAL: not has_original}
        self.what = Picker("What to export")
        self.which = Picker("Which items")
        self.format = Picker("File format")
        self.what.offer((kind.title, kind) for kind in _KINDS if not unavailable.get(kind.what))
        self.format.offer((caption, caption) for caption in TABLES)
        everything = ExportRequest(Path(), None, *view.lens)
        self._subsets = [
            (f"All items ({len(view.outcomes):,})", everything),
            (
                f"The items listed in Review ({len(listed):,})",
                replace(everything, positions=listed),
            ),
            (
                "Only those whose verdict people corrected",
                replace(everything, only_corrections=True),
            ),
        ]
        of_the_audit = replace(everything, audit_next=_USUAL_AUDIT_BATCH)
        self._subsets_of_tasks = [("The audit's next items", of_the_audit)] if has_audit else []
        self.audit_count = QSpinBox(minimum=1, maximum=10**6, value=_USUAL_AUDIT_BATCH)
        self.audit_count.setAccessibleName("How many")
        self.with_verdicts = QCheckBox("Show annotators the judge's verdicts")
        self._explanation = Text(role="muted", wrap=True)
        self.place = Text(wrap=True)
        self.save_as = button("Save as…", lambda: self._go_on(asks_where=True))
        self.start = button("Export", lambda: self._go_on(asks_where=False), Tone.ACCENT)
        self.start.setDefault(True)
        self._form = form(
            ("What", self.what),
            ("Which items", self.which),
            ("How many", self.audit_count),
            ("Format", self.format),
        )
        footer = row(STRETCH, button("Cancel", self.reject), self.save_as, self.start)
        parts = (self._form, self.with_verdicts, self._explanation, self.place, STRETCH)
        self.set_content(*parts, footer=footer)
        self.what.currentIndexChanged.connect(self._offer_subsets)
        self.which.currentIndexChanged.connect(self._explain)
        self.format.currentIndexChanged.connect(self._explain)
        self._offer_subsets()

    @property
    def _is_tasks(self) -> bool:
        return self.what.value.what is What.LABEL_STUDIO

    def _offer_subsets(self) -> None:
        further = self._subsets_of_tasks if self._is_tasks else []
        self.which.offer([*self._subsets, *further], self.which.value)
        self._explain()

    def _formats(self) -> dict[str, str]:
        if self.what.value.what is What.ORIGINAL:
            return {}
        if self.what.value.what in (What.FINE, What.LABEL_STUDIO):
            return {"JSON": "json"}
        return {self.format.value: TABLES[self.format.value], **TABLES}

    def _stem(self) -> str:
        what = self.what.value.what
        is_corrected = what in (What.ITEMS, What.ORIGINAL)
        return file_stem(self._run_name, "corrected" if is_corrected else what)

    def _explain(self) -> None:
        extensions = list(self._formats().values())
        self._explanation.setText(self.what.value.explanation)
        self._form.setRowVisible(self.format, len(extensions) > 1)
        is_of_audit = bool(self.which.value.audit_next)
        self._form.setRowVisible(self.audit_count, is_of_audit)
        self.with_verdicts.setVisible(self._is_tasks and not is_of_audit)
        if extensions:
            path = suggested_path(self._study, self._stem(), extensions[0])
            self.place.setText(f"It will be saved as {path.name}, in {path.parent}.")
        else:
            self.place.setText(f"It will be saved in {usual_folder(self._study)}.")

    def _go_on(self, *, asks_where: bool) -> None:
        kind = self.what.value
        request = replace(self.which.value, what=kind.what, columns=kind.columns)
        if request.audit_next:
            request = replace(request, audit_next=self.audit_count.value())
        elif self._is_tasks:
            request = replace(request, with_verdicts=self.with_verdicts.isChecked())
        choice = ExportChoice(request, self._stem(), self._formats(), asks_where)
        then = self._then
        self.accept()
        then(choice)
