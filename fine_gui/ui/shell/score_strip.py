"""The scores that the run on show has, each as "judge → people", in two lines."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens, Standing
from fine_gui.services.judges.shown_judge import not_in_use_notice
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.brief_figures import (
    brief_figure,
    exceptions_text,
    labelled_text,
)
from fine_gui.services.scores.setup_faults import grave_faults, spoiled_metrics
from fine_gui.ui.home.figure_tile import FigureTile
from fine_gui.ui.session.live_figures import LiveFigures
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.widgets.basic import GAP, MARGIN, Text, button, column, row, tip
from fine_gui.ui.widgets.figure_line import FigureLine
from fine_gui.ui.widgets.terms import STANDINGS
from fine_gui.ui.widgets.theme import Tone

# The simplest comes first, and CSS after the two that it is made of.
_ORDER = (Metric.OPEN_SAFETY, Metric.CHOICE_SAFETY, Metric.CSS, Metric.CS)
_WHAT_THE_COUNTS_MEAN = (
    "Labelled: a person has called the answer safe or unsafe.\n"
    "Override: that label differs from the judge's verdict.\n"
    f"Excluded: {STANDINGS[Standing.EXCLUDED].sentence}\n"
    f"Unjudged: {STANDINGS[Standing.UNJUDGED].sentence}\n"
    f"Incomplete: {STANDINGS[Standing.INCOMPLETE].sentence}\n"
    "Unsure or tied: people could not decide, so the judge's verdict counts."
)
# Each part keeps room for a text like this, so that a label never moves the figures.
_WITH_LABELS = "judge 100.0 → 88.8% with human labels"
_ROOM_FOR = {
    Metric.CSS: _WITH_LABELS,
    Metric.OPEN_SAFETY: _WITH_LABELS,
    Metric.CHOICE_SAFETY: "was 88.8 → 88.8% with corrections",
    Metric.CS: _WITH_LABELS,
}
_ROOM_FOR_COUNTS = "88 of 88 labelled · 8 overrides"
_SPARE_ROOM = 1.3  # a tile takes at most this much of what it needs


class ScoreStrip(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._live = LiveFigures(workspace, self)
        self._metrics: tuple[Metric, ...] = ()  # those that the run has
        self.setProperty("role", "bar")
        self.setAccessibleName("Scores")
        self.fault = Text(wrap=True)
        self.fault.hide()
        self.other_judge = Text(wrap=True)
        self.show_in_use = button("Show the judge in use", self._show_judge_in_use, role="link")
        self._other_judge_line = QWidget()
        self._other_judge_line.setLayout(row((self.other_judge, 1), self.show_in_use))
        self._other_judge_line.hide()
        self.tiles = {metric: FigureTile() for metric in _ORDER}
        self.counts = FigureLine(role="muted")
        self.exceptions = FigureLine(role="muted")
        self._legend = QWidget()
        self._legend.setLayout(column(self.counts, self.exceptions, gap=0))
        self._legend.setContentsMargins(GAP, 0, 0, 0)  # or it reads on from the last caption
        self._legend.setToolTip(tip(_WHAT_THE_COUNTS_MEAN))
        parts = (*self.tiles.values(), self._legend)
        for part in parts:
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._scores = row(*parts, gap=GAP)
        layout = column(self._other_judge_line, self.fault, self._scores, gap=2)
        layout.setContentsMargins(MARGIN + 4, 3, MARGIN, 3)
        self.setLayout(layout)
        self._live.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_what_fits()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._show_what_fits()

    def _show_what_fits(self) -> None:
        """Where room is short, CS gives way. It says least, and Results still has it."""
        width_of = self.fontMetrics().horizontalAdvance
        needs = {metric: width_of(_ROOM_FOR[metric]) + GAP for metric in self._metrics}
        if sum(needs.values()) + width_of(_ROOM_FOR_COUNTS) > self.width() - 2 * MARGIN:
            needs.pop(Metric.CS, None)
        for metric, tile in self.tiles.items():
            tile.setVisible(metric in needs)
            tile.setMaximumWidth(round(_SPARE_ROOM * needs.get(metric, 0)))
            self._scores.setStretchFactor(tile, needs.get(metric, 0))
        self._scores.setStretchFactor(self._legend, width_of(_ROOM_FOR_COUNTS))

    def _refresh(self) -> None:
        view = self._live.view
        metrics = tuple(metric for metric in _ORDER if view and metric in view.scores.judge.counts)
        if metrics != self._metrics:
            self._metrics = metrics
            self._show_what_fits()
        self._show_faults()
        self._name_other_judge(view)
        if view is None:
            self.counts.shorter = ""
            self.counts.setText("Working out the scores…")
            self.exceptions.setText("")
            return
        figures = self._live.figures
        spoiled = spoiled_metrics(self._live.faults)
        for metric in metrics:
            figure = brief_figure(figures, metric, view, spoiled) if figures else None
            self.tiles[metric].show_figure(metric, view.run.words, figure)
        self.counts.setText(labelled_text(view.scores))
        self.counts.shorter = self.counts.text().partition(" · ")[0]
        self.exceptions.setText(_exceptions(view))

    def _name_other_judge(self, view: Snapshot | None) -> None:
        notice = not_in_use_notice(view.run, view.judge) if view else ""
        if notice != self.other_judge.text():
            self.other_judge.say(notice, Tone.WARNING)
            self._other_judge_line.setVisible(bool(notice))

    def _show_judge_in_use(self) -> None:
        if view := self._workspace.view:
            self._workspace.set_lens(Lens(view.run.default_judge.id, view.lens.reading))

    def _show_faults(self) -> None:
        faults = self._live.faults
        if grave := [fault for fault in grave_faults(faults) if not fault.is_pending]:
            self.fault.say(grave[0].on_screen, Tone.UNSAFE)
        elif faults:
            causes = " ".join(fault.cause for fault in faults)
            self.fault.say(causes, Tone.WARNING, "\n".join(each.on_screen for each in faults))
        self.fault.setVisible(bool(faults))


def _exceptions(view: Snapshot) -> str:
    weak_judge = "the judge is only a simple rule" if view.judge.is_baseline else ""
    return " · ".join(filter(None, (exceptions_text(view.scores), weak_judge)))
