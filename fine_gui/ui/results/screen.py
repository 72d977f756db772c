"""A run's results, broken down by category or by a column of the imported file."""

from collections.abc import Sequence
from functools import partial

from fine_gui.reports.document import Section
from fine_gui.services.findings.results import find_results
from fine_gui.services.review.run_view import RunView, Snapshot
from fine_gui.services.review.source_columns import SourceColumn
from fine_gui.services.studies import Study
from fine_gui.ui.context import WindowContext
from fine_gui.ui.documents.screen import DocumentScreen
from fine_gui.ui.session.run_columns import RunColumns
from fine_gui.ui.widgets.basic import button, set_tone, tip
from fine_gui.ui.widgets.column_picker import ColumnPicker
from fine_gui.ui.widgets.theme import Tone
from fine_gui.ui.workers import Worker


class ResultsScreen(DocumentScreen):
    def __init__(self, context: WindowContext, painter: Worker, columns: RunColumns) -> None:
        by = ColumnPicker("Break down by", for_none="By category", prefix="By ", characters=16)
        audit = button(
            "Audit the judge", partial(context.navigation.screen_requested.emit, "Audit")
        )
        report = context.action_button("Report…", "show.report")
        steps = {
            audit: "Label a random sample of the answers, to learn how far off the score is.",
            context.action_button("Present", "show.slides"): "Show the finding as slides.",
            context.action_button("Slides…", "export.slides"): "Save those slides as a .pptx file.",
            context.action_button("One-page brief…", "export.brief"): "Save the finding on a page.",
            report: "Save the full report, as a web page or a PDF.",
            context.action_button("Export…", "export.run"): "Save the items and labels as a table.",
        }
        for step, explanation in steps.items():
            step.setToolTip(tip(explanation))
        super().__init__(
            context.workspace,
            name="Results",
            find=self._sections,
            painter=painter,
            buttons=[*steps, by],
        )
        self.audit = audit
        self.report = report
        self._needs_an_audit = True  # the worker finds this out along with the sections
        self.by = by
        self._columns = columns
        # The worker reads this, as it may not ask a widget. It is of one dataset's items only.
        self._chosen: tuple[str, SourceColumn | None] = ("", None)
        by.offer_columns(columns.columns)
        by.currentIndexChanged.connect(self._choose)
        columns.changed.connect(self._offer_columns)

    def _offer_columns(self) -> None:
        self.by.offer_columns(self._columns.columns)
        self._chosen = ("", None)

    def _choose(self) -> None:
        if view := self.workspace.view:
            self._chosen = (view.run.dataset_id, self.by.value)
            self.refresh()

    def _sections(self, study: Study, view: Snapshot) -> Sequence[Section]:
        dataset_id, column = self._chosen
        is_of_this_run = dataset_id == view.run.dataset_id
        results = find_results(study, view, by=column if is_of_this_run else None)
        self._needs_an_audit = results.needs_an_audit
        return results.sections()

    def present(self, result: Sequence[Section], view: RunView) -> None:
        super().present(result, view)
        set_tone(self.audit, Tone.ACCENT if self._needs_an_audit else Tone.PLAIN)
        set_tone(self.report, Tone.PLAIN if self._needs_an_audit else Tone.ACCENT)
        self.audit.setText("Audit the judge" if self._needs_an_audit else "Audit")
