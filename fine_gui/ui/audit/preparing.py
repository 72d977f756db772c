"""The page that shows while an audit reads the answers, to find those that are hard to judge."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar

from fine_gui.services.tasks import Task
from fine_gui.ui.audit.card import CARD_MARGIN, CentredPage
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, frame, row, tip

_WHY = (
    "The app reads the answers to find those that are hardest to judge. You label them first, "
    "which usually gives a narrower range for the same work."
)
_POLL_MILLISECONDS = 200
_BAR_STEPS = 1000


class PreparingPage(CentredPage):
    wanted = Signal()  # the work has turned out to be slow

    def __init__(self, leave: Callable[[], object]) -> None:
        step = Text(role="muted", wrap=True)
        bar = QProgressBar(textVisible=False)
        bar.setAccessibleName("Getting the audit ready")
        leave_button = button("Leave the audit", leave)
        leave_button.setToolTip(tip("You can continue it at any time."))
        title = Text("Getting the audit ready", "figure", wrap=True)
        parts = (title, Text(_WHY, wrap=True), bar, step, row(leave_button, STRETCH))
        super().__init__(column(frame("card", column(*parts, gap=MARGIN, margin=CARD_MARGIN))))
        self.step = step
        self.bar = bar
        self.leave = leave_button
        self._task = Task()
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._show_progress)

    def follow(self, task: Task) -> None:
        self._task = task
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()

    def _show_progress(self) -> None:
        task = self._task
        if task.text:
            self.step.setText(task.text)
            self.bar.setMaximum(0 if task.fraction is None else _BAR_STEPS)
            self.bar.setValue(round(_BAR_STEPS * (task.fraction or 0)))
            self.wanted.emit()
