"""Messages, questions, progress and file choosers. None of them blocks the event loop."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QInputDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QProgressBar,
    QWidget,
)

from fine_gui.domain.errors import Cancelled, FineError
from fine_gui.domain.text import visible
from fine_gui.services.logs import log_unexpected
from fine_gui.services.tasks import Task
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Line, Text, button, column, row
from fine_gui.ui.widgets.fitting import FittedDialog, room_on_screen, scroll_if_long
from fine_gui.ui.widgets.messages import for_the_window
from fine_gui.ui.workers import OnError, Worker

T = TypeVar("T")
# Calls its argument once the window is ready, such as when every label is saved.
WhenReady = Callable[[Callable[[], object]], None]
Actions = Mapping[str, Callable[[], object]]  # by the caption of their button


def describe(error: BaseException) -> str:
    return for_the_window(str(error)) if isinstance(error, FineError) else log_unexpected(error)


def present(dialog: QDialog, modal: bool = True) -> None:
    dialog.finished.connect(dialog.deleteLater)
    if isinstance(dialog, QMessageBox):
        scroll_if_long(dialog)
    elif dialog.testAttribute(Qt.WidgetAttribute.WA_Resized):
        dialog.resize(dialog.size().boundedTo(room_on_screen(dialog)))
    _show(dialog, modal)


def _show(dialog: QDialog, modal: bool) -> None:
    if modal:
        dialog.open()
    else:
        dialog.show()


def _message_box(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setWindowTitle(title)
    box.setText(visible(for_the_window(text)))
    # A short message would leave no room for the title. A long one must keep its own least
    # width, by which Qt decides to wrap it.
    metrics = box.fontMetrics()
    least_width = 16 * metrics.height()
    if metrics.horizontalAdvance(box.text()) < least_width:
        box.setStyleSheet(f"#qt_msgbox_label {{ min-width: {least_width}px; }}")
    return box


def tell(parent: QWidget, title: str, text: str, offers: Actions | None = None) -> None:
    """Each offer gets a button beside OK."""
    box = _message_box(parent, title, text)
    if offers:
        _add_actions(box, offers, QMessageBox.ButtonRole.ActionRole)
        done = box.addButton(QMessageBox.StandardButton.Ok)
        box.setDefaultButton(done)
        box.setEscapeButton(done)
    present(box)


def _add_actions(box: QMessageBox, actions: Actions, role: QMessageBox.ButtonRole) -> None:
    by_button = {box.addButton(caption, role): action for caption, action in actions.items()}

    def act() -> None:
        for pressed, action in by_button.items():
            if pressed is box.clickedButton():
                action()

    box.finished.connect(act)


def show_error(parent: QWidget, error: BaseException) -> None:
    if isinstance(error, Cancelled):
        return
    text = visible(describe(error))
    # An error that repeats, as in a timer, must not bury the window in dialogs.
    if not any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        box = _message_box(parent, "fine-gui", text)
        box.setIcon(QMessageBox.Icon.Warning)
        present(box)


def confirm(
    parent: QWidget,
    title: str,
    text: str,
    verb: str,
    then: Callable[[], object],
    decline: str = "Cancel",
) -> None:
    box = _message_box(parent, title, text)
    agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(decline, QMessageBox.ButtonRole.RejectRole))
    box.finished.connect(lambda: box.clickedButton() is agree and then())
    present(box)


def choose_between(parent: QWidget, title: str, text: str, actions: Actions) -> None:
    """A button for each action, and one to cancel."""
    box = _message_box(parent, title, text)
    _add_actions(box, actions, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    present(box)


def ask_text(
    parent: QWidget,
    title: str,
    label: str,
    text: str,
    then: Callable[[str], object],
    long: bool = False,
) -> None:
    dialog = QInputDialog(parent)
    if long:
        dialog.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput)
        for box in dialog.findChildren(QPlainTextEdit):
            box.setLineWrapMode(QPlainTextEdit.LineWrapMode.WidgetWidth)
            box.setTabChangesFocus(True)
        dialog.resize(620, 280)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    dialog.setTextValue(text)
    for caption in dialog.findChildren(QLabel):
        caption.setTextFormat(Qt.TextFormat.PlainText)
        caption.setWordWrap(True)
        caption.setMinimumWidth(24 * caption.fontMetrics().height())
    for field in (*dialog.findChildren(QLineEdit), *dialog.findChildren(QPlainTextEdit)):
        field.setAccessibleName(title)
    dialog.textValueSelected.connect(lambda written: written.strip() and then(written.strip()))
    present(dialog)


def choose_file(
    parent: QWidget,
    title: str,
    filters: dict[str, str],
    then: Callable[[Path], object],
    save_as: str = "",
    folder: Path | None = None,
) -> None:
    """`filters` maps each caption to its extensions. `save_as` suggests a name to write to."""
    dialog = QFileDialog(parent, title, str(folder or recall("folder", str(Path.cwd()))))
    suffixes = _suffix_by_filter(filters)
    dialog.setNameFilters([*suffixes] if save_as else [*suffixes, "All files (*)"])
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(suffixes.values())))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        remember("folder", path.parent)
        then(path)

    dialog.accepted.connect(chosen)
    present(dialog)


def choose_files(
    parent: QWidget, title: str, filters: dict[str, str], then: Callable[[list[Path]], object]
) -> None:
    """One existing file, or several."""
    dialog = QFileDialog(parent, title, recall("folder", str(Path.cwd())))
    dialog.setNameFilters([*_suffix_by_filter(filters), "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)

    def chosen() -> None:
        paths = [Path(each) for each in dialog.selectedFiles()]
        remember("folder", paths[0].parent)
        then(paths)

    dialog.accepted.connect(chosen)
    present(dialog)


def _suffix_by_filter(filters: dict[str, str]) -> dict[str, str]:
    return {
        f"{caption} ({' '.join(f'*.{each}' for each in extensions.split())})": extensions.split()[0]
        for caption, extensions in filters.items()
    }


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, recall("folder", str(Path.cwd())))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    present(dialog)


class InfoDialog(FittedDialog):
    def __init__(self, parent: QWidget, title: str, content: QWidget, footnote: str = "") -> None:
        super().__init__(parent, title, width=860, height=520)
        close = button("Close", self.accept)
        close.setDefault(True)
        footer = row((Text(footnote, "muted", wrap=True), 9), STRETCH, close)
        self.set_content((content, 1), footer=footer)


class Busy(QDialog, Generic[T]):
    """Long work with progress and a cancel. It shows itself only if the work is not instant."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: Callable[[Task], T],
        on_done: Callable[[T], object],
        on_error: OnError | None = None,
        modal: bool = True,
        task: Task | None = None,
        patience_ms: int = 200,
    ) -> None:
        super().__init__(parent)
        self._task = task or Task()
        self._modal = modal
        self._status = Line(f"{title}…")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(title)
        self._cancel = button("Cancel", self.reject)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.setLayout(column(self._status, self._bar, row(STRETCH, self._cancel), margin=MARGIN))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._refresh)
        self._timer.start(patience_ms)
        failed = on_error or (lambda error: show_error(parent, error))
        self._worker = Worker("task", self)
        self._worker.submit(
            lambda: work(self._task),
            lambda result: self._finish(lambda: on_done(result)),
            lambda error: self._finish(lambda: failed(error)),
        )

    def reject(self) -> None:
        self._task.cancel()
        self._cancel.setEnabled(False)

    def abandon(self) -> None:
        self._task.cancel()
        self._finish(lambda: None)

    def _refresh(self) -> None:
        self._timer.setInterval(200)
        if self._task.cancelled:
            self._status.setText("Cancelling…")
        elif self._task.text:
            self._status.setText(self._task.text)
        self._bar.setMaximum(0 if self._task.fraction is None else 1000)
        self._bar.setValue(round(1000 * (self._task.fraction or 0)))
        if not self.isVisible():
            _show(self, self._modal)

    def _finish(self, report: Callable[[], object]) -> None:
        self._timer.stop()
        self._worker.close()
        self.accept()
        self.deleteLater()
        report()


def abandon_work(owner: QObject) -> None:
    for busy in owner.findChildren(Busy):
        busy.abandon()
