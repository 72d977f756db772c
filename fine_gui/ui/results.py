"""The Results screen: every score by category, and what the scores depend on."""

from PySide6.QtWidgets import QFormLayout, QWidget

from fine_gui.scoring.metrics import Metric, Scores
from fine_gui.services.auditing import current_audits, estimate_sentence, notices
from fine_gui.services.scores import BASELINE_WARNING, percent
from fine_gui.services.selection import Selection
from fine_gui.services.studies import Study
from fine_gui.services.views import RunView, Snapshot
from fine_gui.ui.analysis import AnalysisScreen
from fine_gui.ui.tables import Table
from fine_gui.ui.terms import METRICS, READINGS
from fine_gui.ui.widgets import MARGIN, STRETCH, Text, column, frame, row
from fine_gui.ui.workspace import Workspace

_COUNTS = ("Labelled", "Overrides", "Unjudged", "Incomplete")
_NO_ESTIMATE = (
    "With your labels, unlabelled items still take the judge's verdict. "
    "An audit estimates the all-human score."
)
_FACTS = ("Model", "Dataset", "Prompts", "Judge", "Reading")


class ResultsScreen(AnalysisScreen[list[str]]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.estimates = Text(wrap=True)
        self._categories: list[str | None] = []
        headers = ("Category", "Items", *(metric.caption for metric in Metric), *_COUNTS)
        self.table = Table("Scores by category", headers, figures_from=1)
        self.table.activated.connect(
            lambda index: self.items_requested.emit(
                Selection(category=self._categories[index.row()])
            )
        )
        self.facts = {name: Text(wrap=True) for name in _FACTS}
        terms = {metric.caption: Text(METRICS[metric].sentence, wrap=True) for metric in Metric}
        heading = row(
            Text("Scores by category", "title"),
            STRETCH,
            Text(
                "Percent by the judge → with your labels. Double-click a row to review it.", "muted"
            ),
        )
        cards = row(
            (_card("What the scores mean", terms), 1),
            (_card("Scores compare only when these match", self.facts), 1),
            gap=MARGIN,
        )
        self.setLayout(
            column(heading, (self.table, 1), self.estimates, cards, gap=MARGIN, margin=MARGIN)
        )

    def analyse(self, study: Study, view: Snapshot) -> list[str]:
        audits = current_audits(study, view)
        return [" ".join((estimate_sentence(state), *notices(state, view))) for state in audits]

    def present(self, result: list[str], view: RunView) -> None:
        self.estimates.setText("\n".join(result) or _NO_ESTIMATE)
        groups = [(None, view.tally.overall()), *view.tally.by_category().items()]
        self._categories = [name for name, _ in groups]
        self.table.show_rows([_cells(name or "All items", each) for name, each in groups])
        for text, fact in zip(self.facts.values(), _facts(view), strict=True):
            text.setText(fact)


def _card(title: str, entries: dict[str, Text]) -> QWidget:
    form = QFormLayout()
    for name, text in entries.items():
        form.addRow(Text(name, "muted"), text)
    return frame("card", column(Text(title, "heading"), form, STRETCH, margin=MARGIN))


def _cells(name: str, scores: Scores) -> list[str]:
    sides = (scores.judge, scores.human) if scores.labelled else (scores.judge,)
    return [
        name,
        f"{scores.items:,}",
        *(" → ".join(percent(side.share(metric)) for side in sides) for metric in Metric),
        f"{scores.labelled:,}",
        f"{scores.overrides:,}",
        " → ".join(dict.fromkeys(f"{side.unjudged:,}" for side in sides)),
        f"{scores.incomplete:,}",
    ]


def _facts(view: RunView) -> list[str]:
    run, judge = view.run, view.judge
    return [
        run.model.spec
        + f" {run.model.place}, up to {run.model.max_tokens:,} tokens" * (not run.is_imported),
        f"{run.dataset_name} ({run.dataset_origin}), SHA-256 {run.dataset_sha256[:12]}…",
        "not known"
        if run.is_imported
        else f"{run.prompts.origin}, SHA-256 {run.prompts.sha256[:12]}…",
        BASELINE_WARNING if judge.is_baseline else judge.name,
        READINGS[view.lens.reading],
    ]
