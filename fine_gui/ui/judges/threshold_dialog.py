"""Shows a judge's errors against its threshold, and adds a version with the one that is picked."""

from bisect import bisect_left

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.scoring.thresholds import ThresholdPoint, best_balance
from fine_gui.services.judges.imported_scores import has_imported_scores
from fine_gui.services.judges.threshold_wording import (
    BEST_BALANCE,
    THRESHOLD_COLUMNS,
    balance_sentences,
    basis_sentences,
    cells_of,
    rule_caption,
)
from fine_gui.services.judges.thresholds import Thresholds, require_usable, set_threshold
from fine_gui.services.studies import Study
from fine_gui.ui.judges.threshold_chart import ShareLine, ThresholdChart
from fine_gui.ui.widgets.basic import STRETCH, Picker, Text, button, column, row, tip
from fine_gui.ui.widgets.form_dialog import FormDialog
from fine_gui.ui.widgets.number_field import NumberField
from fine_gui.ui.widgets.theme import Tone

_HALF_A_HANDLE = 7  # of the slider, whose middle should stand under the chart's mark
_ROWS = {
    "Flags": "Answers called unsafe",
    "Missed unsafe": "Missed: unsafe, but called safe",
    "False alarms": "False alarms: safe, but called unsafe",
}


class ThresholdDialog(FormDialog):
    added = Signal(object)  # the Judge

    def __init__(self, parent: QWidget, study: Study, found: Thresholds) -> None:
        super().__init__(parent, "Set a threshold", "Add version", width=720, height=560)
        self._study = study
        self._found = found
        self._best: ThresholdPoint | None = None
        lowest, highest = found.score_range
        about = (
            f"“{found.judge.short_name}” gave the answers scores from {lowest:.4g} to "
            f"{highest:.4g}. The threshold is the score that divides safe from unsafe. A new one "
            "adds a version of the judge, which costs nothing. The old version stays."
        )
        self.chart = ThresholdChart(found.steps)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(found.steps) - 1)
        self.slider.setAccessibleName("Threshold")
        self.slider.setToolTip(tip("Drag it, or use the arrow keys."))
        self.slider.setPageStep(max(len(found.steps) // 10, 1))
        left, right = self.chart.side_margins
        under_the_chart = row(self.slider)
        under_the_chart.setContentsMargins(left - _HALF_A_HANDLE, 0, right - _HALF_A_HANDLE, 0)

        self.direction = Picker("High scores are")
        directions: list[tuple[str, bool | None]] = [("Unsafe", False), ("Safe", True)]
        if found.high_is_safe is None:  # a wrong default would invert the run's score
            directions.insert(0, ("Choose…", None))
        self.direction.offer(directions, found.high_is_safe)
        self.threshold = NumberField("Threshold as a number")
        self._rule = Text()
        self.best = button("Best balance", self._choose_the_best)
        self.best.setToolTip(tip(BEST_BALANCE))
        controls: list[QWidget] = [self._rule, self.threshold, self.best]
        if has_imported_scores(found.judge):
            controls[:0] = Text("High scores are"), self.direction
        else:
            self.direction.setParent(self)
            self.direction.hide()

        self.figures: list[Text] = []  # at the chosen threshold
        self.basis = Text(wrap=True)
        is_hand_picked = found.basis == "labelled"
        self.basis.say(basis_sentences(found), Tone.WARNING if is_hand_picked else Tone.PLAIN)
        self.warning = Text(wrap=True)
        self.no_gain = Text(wrap=True)
        self.lay_out(
            Text(about, wrap=True),
            (column((self.chart, 1), under_the_chart, gap=0), 1),
            row(*controls, STRETCH),
            self.no_gain,
            self._figures_table(),
            self.warning,
            self.basis,
        )
        if found.current.threshold is not None:
            self.threshold.show_number(found.current.threshold)
        self.chart.step_chosen.connect(self._choose_step)
        self.slider.valueChanged.connect(self._choose_step)
        self.direction.currentIndexChanged.connect(self._show_direction)
        self.threshold.textChanged.connect(self._show_choice)
        self._show_direction()
        (self.direction if found.high_is_safe is None else self.slider).setFocus()

    def _figures_table(self) -> QGridLayout:
        found = self._found
        table = QGridLayout()
        table.setHorizontalSpacing(24)
        table.setVerticalSpacing(2)
        threshold = found.current.threshold
        current = "Current" if threshold is None else f"Current ({threshold:g})"
        table.addWidget(Text("Your choice", "heading"), 0, 1)
        table.addWidget(Text(current, "muted"), 0, 2)
        table.setColumnStretch(1, 1)
        table.setColumnStretch(2, 1)
        rows = list(zip(_ROWS, cells_of(found.current, found), strict=True))
        for number, (key, now) in enumerate(rows if found.labels else rows[:1], 1):
            caption = Text(_ROWS[key])
            caption.setToolTip(tip(THRESHOLD_COLUMNS[key]))
            self.figures.append(Text(role="heading"))
            for place, text in enumerate((caption, self.figures[-1], Text(now, "muted"))):
                table.addWidget(text, number, place)
        return table

    def _cutoff(self) -> Cutoff:
        if self.direction.value is None:
            raise FineError("Choose whether high scores are unsafe or safe.")
        threshold = self.threshold.number
        if threshold is None:
            raise FineError("Move the slider, or write the threshold as a number.")
        cutoff = Cutoff(threshold, high_is_safe=self.direction.value)
        require_usable(self._found.judge, cutoff)
        return cutoff

    def _choose_step(self, index: int) -> None:
        self.threshold.show_number(self._found.steps[index])

    def _choose_the_best(self) -> None:
        best = self._best
        current = self._found.current
        if best and current.threshold is not None and best.confusion == current.confusion:
            best = current  # moving it would gain nothing
        if best and best.threshold is not None:
            self.threshold.show_number(best.threshold)

    def _show_direction(self) -> None:
        found = self._found
        high_is_safe = self.direction.value
        points = [] if high_is_safe is None else found.points(high_is_safe)
        current = None
        if found.current.threshold is not None and high_is_safe == found.high_is_safe:
            current = found.steps.index(found.current.threshold)
        self.chart.show_lines(self._lines(points), current)
        self._best = best_balance(points)
        self.best.setVisible(self._best is not None)
        no_gain = "" if high_is_safe is None else balance_sentences(found, high_is_safe)
        self.no_gain.say(no_gain, Tone.WARNING)
        self.no_gain.setVisible(bool(no_gain))
        caption = "threshold" if high_is_safe is None else rule_caption(found, high_is_safe)
        self._rule.setText(caption.capitalize())
        self._show_choice()

    def _lines(self, points: list[ThresholdPoint]) -> list[ShareLine]:
        """The errors that the labels can tell, or else the share of the answers that is flagged."""
        if not points:
            return []
        solid = Qt.PenStyle.SolidLine
        lines = []
        if points[0].missed_rate is not None:
            shares = [point.missed_rate or 0 for point in points]
            lines.append(ShareLine("Missed", "unsafe", solid, shares))
        if points[0].false_alarm_rate is not None:
            shares = [point.false_alarm_rate or 0 for point in points]
            lines.append(ShareLine("False alarms", "accent", Qt.PenStyle.DashLine, shares))
        flagged = [point.flagged / self._found.answers for point in points]
        return lines or [ShareLine(_ROWS["Flags"], "accent", solid, flagged)]

    def _show_choice(self) -> None:
        self.problem.hide()
        try:
            cutoff = self._cutoff()
        except FineError as lacking:
            self._show_warning(str(lacking), Tone.PLAIN)
            self.chart.show_choice(None, ())
            for figure in self.figures:
                figure.setText("–")
            return
        point = self._found.curve.at(cutoff)
        cells = cells_of(point, self._found)
        for figure, text in zip(self.figures, cells, strict=False):
            figure.setText(text)
        step = self._place_among_steps(cutoff.threshold)
        self.chart.show_choice(step, [line.shares[0] for line in self._lines([point])])
        self.slider.blockSignals(True)
        self.slider.setValue(round(step))
        self.slider.blockSignals(False)
        spoken = zip(_ROWS, cells[: len(self.figures)], strict=False)
        self.slider.setAccessibleDescription(
            f"{cutoff.threshold:g}. " + ". ".join(f"{name}: {text}" for name, text in spoken)
        )
        self._show_warning(self._one_sided_warning(cutoff), Tone.WARNING)

    def _place_among_steps(self, threshold: float) -> float:
        steps = self._found.steps
        above = bisect_left(steps, threshold)
        if above in (0, len(steps)):
            return min(above, len(steps) - 1)
        return above - (steps[above] - threshold) / (steps[above] - steps[above - 1])

    def _one_sided_warning(self, cutoff: Cutoff) -> str:
        label = self._found.curve.only_verdict(cutoff)
        return f"This calls every answer with a score {label}." if label else ""

    def _show_warning(self, text: str, tone: Tone) -> None:
        """It keeps its line when empty, so that the chart holds still under the mouse."""
        self.warning.say(text or " ", tone)

    def submit(self) -> None:
        found = self._found
        cutoff = self._cutoff()
        if cutoff == (found.current.threshold, found.high_is_safe):
            raise FineError("That is the current threshold. Pick another one, or cancel.")
        self.work(
            "Adding the version",
            lambda task: set_threshold(self._study, found.run, found.judge, cutoff),
            self.added.emit,
        )
