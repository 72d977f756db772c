"""The lines above a likely mistake: why it is there, and what the labels have found so far."""

from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QWidget

from fine_gui.ui.context import Navigation
from fine_gui.ui.session.mistake_queue import MistakeQueue
from fine_gui.ui.widgets.basic import GAP, Line, Text, button, column, row, tip
from fine_gui.ui.widgets.theme import colour

_LOOKING = "Looking for likely mistakes…"
_NO_ESTIMATE = "These labels give no estimate of the score."
_WHY_NO_ESTIMATE = (
    "These items were picked for looking wrong, so they do not show how often the judge errs. "
    "An audit picks items at random, and does."
)
_PICTURE = "The line steps up at each mistake that a label found. Once it stays flat, move on."
_PROGRESS_MILLISECONDS = 200
_MOST_POINTS = 100
_LEAST_LABELS_WIDE = 10  # so that the first labels do not fill the whole picture


class FoundPicture(QWidget):
    """Mistakes found, against labels spent."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: Sequence[bool] = ()  # for each label, whether it found a mistake
        self.setAccessibleName("Mistakes found against labels given")
        self.setToolTip(tip(_PICTURE))
        self._fit()

    def show_steps(self, steps: Sequence[bool]) -> None:
        if steps != self.steps:
            self.steps = steps
            self.update()
        self.setVisible(bool(steps))

    def _fit(self) -> None:
        line = self.fontMetrics().height()
        self.setFixedSize(3 * line, line)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        totals = list(accumulate(self.steps, initial=0))
        labels = len(self.steps)
        box = self.rect().toRectF().adjusted(1, 1, -1, -1)
        across = box.width() / max(labels, _LEAST_LABELS_WIDE)
        up = box.height() / max(totals[-1], _LEAST_LABELS_WIDE // 2)
        drawn = [*range(0, labels, labels // _MOST_POINTS + 1), labels]
        points = [QPointF(box.left() + at * across, box.bottom() - totals[at] * up) for at in drawn]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("surface"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("accent"), 1.8))
            painter.drawPolyline(points)


class QueueStrip(QFrame):
    def __init__(self, queue: MistakeQueue, navigation: Navigation) -> None:
        super().__init__()
        self._queue = queue
        self.setProperty("role", "well")
        self.setAccessibleName("Likely mistakes")
        self.reason = Line()
        self.picture = FoundPicture()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(90)
        self.progress.setAccessibleName(_LOOKING)
        self.status = Text(role="muted", wrap=True)
        self.cancel = _small(button("Cancel", queue.cancel), "Stop looking for likely mistakes.")
        self.again = _small(
            button("Look again", lambda: navigation.action_requested.emit("list.update")),
            "Look for likely mistakes again. (F5)",
        )
        self.improve = _small(
            button("Improve the judge…", lambda: navigation.action_requested.emit("judge.improve")),
            "Make a new version of the judge from the mistakes that you found.",
        )
        self.audit = _small(
            button("Audit", lambda: navigation.screen_requested.emit("Audit")),
            "Label a random sample, to learn how far the score can be trusted.",
        )
        self._buttons = self.cancel, self.again, self.improve, self.audit
        layout = column(
            row((self.reason, 1), *self._buttons, gap=4),
            row(self.picture, self.progress, (self.status, 1)),
            gap=2,
        )
        layout.setContentsMargins(GAP, 3, GAP, 3)
        self.setLayout(layout)
        self._ticking = QTimer(self, interval=_PROGRESS_MILLISECONDS)
        self._ticking.timeout.connect(self.refresh)
        queue.changed.connect(self.refresh)
        queue.ordered.connect(self.refresh)
        self.hide()

    def show_reason(self, text: str) -> None:
        if text != self.reason.text():
            self.reason.setText(text)
            self.reason.setToolTip(tip(text))

    def refresh(self) -> None:
        queue = self._queue
        found = queue.found
        is_looking = queue.is_looking
        is_over = not is_looking and (self._is_used_up() or bool(found and found.is_dry))
        self.status.setText(self._status())
        self.status.setToolTip(tip(_WHY_NO_ESTIMATE))
        self.picture.show_steps(found.steps if found and not is_looking else ())
        self.progress.setVisible(is_looking)
        if is_looking:
            fraction = queue.task.fraction if queue.task else None
            self.progress.setValue(round(100 * (fraction or 0)))
            self._ticking.start()
        else:
            self._ticking.stop()
        shown = (is_looking, queue.is_cancelled, is_over and bool(found and found.errors), is_over)
        for each, is_shown in zip(self._buttons, shown, strict=True):
            if each.hasFocus() and not is_shown:
                each.clearFocus()  # or Qt would pass it on to a field that swallows label keys
            each.setVisible(is_shown)

    def _is_used_up(self) -> bool:
        """A short list can end before it has been seen to run dry."""
        ordering = self._queue.ordering
        found = self._queue.found
        return bool(ordering and not ordering.positions and found and found.labels)

    def _status(self) -> str:
        queue = self._queue
        if queue.problem:
            return queue.problem
        if queue.is_cancelled:
            return "You stopped the search, so the likeliest mistakes may not come first."
        if queue.is_looking or queue.ordering is None:
            return f"{_LOOKING} You can label meanwhile." if self.reason.text() else _LOOKING
        sentence = queue.found.sentence if queue.found else ""
        if self._is_used_up():
            sentence += " No likely mistake is left."
        caution = _NO_ESTIMATE if sentence or queue.ordering.positions else ""
        return " ".join(filter(None, (queue.ordering.notice, sentence, caution)))


def _small(new: QPushButton, explanation: str) -> QPushButton:
    new.setProperty("role", "small")
    new.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the item
    new.setToolTip(tip(explanation))
    return new
