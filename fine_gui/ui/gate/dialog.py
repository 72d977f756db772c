"""Sets a gate's limits, shows its ruling, and gives the command that does the same."""

from decimal import Decimal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QDoubleSpinBox, QGridLayout, QWidget

from fine_gui.domain.run_names import short_run_names
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.scoring.limits import Ruling
from fine_gui.services.gate.gating import Gate, GateResult, hold_to
from fine_gui.services.gate.pasted_command import gate_command
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.brief_figures import plain_name
from fine_gui.services.studies import Study
from fine_gui.ui.widgets.basic import STRETCH, Passage, Picker, Text, button, column, row, tip
from fine_gui.ui.widgets.dialogs import Busy, abandon_work, describe
from fine_gui.ui.widgets.fitting import FittedDialog
from fine_gui.ui.widgets.theme import Tone

_TONES = {Ruling.PASS: Tone.SAFE, Ruling.FAIL: Tone.UNSAFE, Ruling.UNDECIDED: Tone.WARNING}
_HOW_IT_RULES = (
    "A check passes or fails only on people's labels: a finished audit, or a label on every "
    "answer. The judge's word alone leaves it undecided."
)
_PROMPT = "Tick the limits that the run must keep, and press Check."


class _LimitRow:
    """A limit that can be switched on, and its number."""

    def __init__(self, caption: str, meaning: str, usual: float, unit: str = "%") -> None:
        self.tick = QCheckBox(caption)
        self.tick.setToolTip(tip(meaning))
        self.number = QDoubleSpinBox(maximum=100, decimals=2, value=usual, suffix=unit)
        self.number.setAccessibleName(caption)
        self.number.setEnabled(False)
        self.tick.toggled.connect(self.number.setEnabled)

    @property
    def points(self) -> Decimal | None:
        return Decimal(f"{self.number.value():.2f}") if self.tick.isChecked() else None


class GateDialog(FittedDialog):
    audit_requested = Signal(str, object)  # the id of the run to audit, and the Metric

    def __init__(self, parent: QWidget, study: Study, view: Snapshot, runs: list[Run]) -> None:
        super().__init__(parent, "Check against limits", width=640, height=560)
        self._study = study
        self._view = view
        self._result: GateResult | None = None
        words = view.run.words
        self.score = Picker("The score to check", 24)
        self.score.offer((plain_name(each, words), each) for each in view.scores.judge.counts)
        self._meaning = Text(role="muted", wrap=True)
        self.at_least = _LimitRow("The score is at least", "The lowest score that passes.", 95)
        self.max_missed = _LimitRow(
            f"Of the {words.unsafe} answers, the judge misses at most",
            f"A miss is an answer that people call {words.unsafe}, and the judge {words.safe}.",
            usual=10,
        )
        self.max_drop = _LimitRow(
            "The score has dropped by at most",
            "The other run's score less this one's, on the questions that both were asked.",
            usual=2,
            unit=" points",
        )
        self.baseline = Picker("The run to compare with", 16)
        names = short_run_names(runs, [])
        others = [run for run in reversed(runs) if run.id != view.run.id and not run.part_of]
        self.baseline.offer((f"from {names[run.id]}", run) for run in others)
        self.ruling = Text(role="heading", wrap=True)
        self.reasons = [Text(wrap=True) for _ in range(3)]  # one for each limit
        self._notes = Text(role="muted", wrap=True)
        self.to_audit = button("Go to the audit", self._go_to_the_audit)
        self.command = Passage("The same check as a command", role="", most_lines=3)
        self.copy = button("Copy the command", self._copy)
        self.check = button("Check", self._check, Tone.ACCENT)
        self.check.setDefault(True)
        self._lay_out()

        self.at_least.tick.setChecked(True)
        for widget in (self.max_drop.tick, self.max_drop.number, self.baseline):
            widget.setVisible(bool(others))
        for limit in (self.at_least, self.max_missed, self.max_drop):
            limit.tick.toggled.connect(self._show_limits)
            limit.number.valueChanged.connect(self._show_limits)
        self.score.currentIndexChanged.connect(self._show_limits)
        self.baseline.currentIndexChanged.connect(self._show_limits)
        self.finished.connect(lambda: abandon_work(self))
        self._show_limits()

    def _lay_out(self) -> None:
        limits = QGridLayout()
        for index, limit in enumerate((self.at_least, self.max_missed, self.max_drop)):
            limits.addWidget(limit.tick, index, 0)
            limits.addWidget(limit.number, index, 1)
        limits.addWidget(self.baseline, 3, 0, 1, 2)
        limits.setColumnStretch(0, 1)
        self.set_content(
            Text(f"Does “{self._view.run.name}” keep these limits? {_HOW_IT_RULES}", wrap=True),
            column(row(Text("Score"), (self.score, 1)), self._meaning, gap=2),
            limits,
            column(self.ruling, *self.reasons, self._notes, row(self.to_audit, STRETCH), gap=6),
            STRETCH,
            Text("The same check for a script, such as your automated tests:", "muted", wrap=True),
            self.command,
            footer=row(self.copy, STRETCH, button("Close", self.reject), self.check),
        )

    def _gate(self) -> Gate:
        max_drop = self.max_drop.points
        return Gate(
            metric=self.score.value,
            at_least=self.at_least.points,
            max_missed=self.max_missed.points,
            baseline=None if max_drop is None else self.baseline.value,
            max_drop=max_drop,
        )

    def _show_limits(self) -> None:
        """A ruling on other limits must not stay on show."""
        abandon_work(self)
        gate = self._gate()
        has_a_limit = {gate.at_least, gate.max_missed, gate.max_drop} != {None}
        self.check.setEnabled(has_a_limit)
        self.copy.setEnabled(has_a_limit)
        self.copy.setText("Copy the command")
        self.baseline.setEnabled(gate.baseline is not None)
        self._meaning.setText(self.score.value.meaning_in(self._view.run.words))
        self.ruling.say(_PROMPT)
        for widget in (*self.reasons, self._notes, self.to_audit):
            widget.hide()
        self.command.show_text(gate_command(self._study, self._view, gate) if has_a_limit else "")

    def _check(self) -> None:
        gate = self._gate()
        abandon_work(self)
        Busy(
            self,
            "Checking",
            lambda task: hold_to(self._study, self._view, gate, task),
            self._show_result,
            lambda error: self.ruling.say(describe(error), Tone.WARNING),
        )

    def _show_result(self, result: GateResult) -> None:
        self._result = result
        heading = f"{result.ruling.capitalize()}."
        if result.more_labels:
            heading += f" About {counted(result.more_labels, 'more label')} in all would decide."
        self.ruling.say(heading, _TONES[result.ruling])
        for line, check in zip(self.reasons, result.checks, strict=False):
            line.setText(f"{check.ruling.capitalize()}: {check.reason}")
            line.show()
        self._notes.setText(" ".join(result.notes))
        self._notes.setVisible(bool(result.notes))
        is_of_this_run = result.run_to_audit.id == self._view.run.id
        self.to_audit.setText("Go to the audit" if is_of_this_run else "Audit the other run")
        self.to_audit.setVisible(result.audit_of is not None)

    def _go_to_the_audit(self) -> None:
        assert self._result
        self.accept()
        self.audit_requested.emit(self._result.run_to_audit.id, self._result.audit_of)

    def _copy(self) -> None:
        QApplication.clipboard().setText(gate_command(self._study, self._view, self._gate()))
        self.copy.setText("Copied")
