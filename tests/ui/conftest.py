import sys
import threading
import traceback

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from fine_gui.services.runs.sample import sample_study
from fine_gui.storage.sqlite import FileStudy
from fine_gui.ui.studies.recent import location_to_start_with
from fine_gui.ui.widgets.theme import apply_theme
from tests.support.driven_window import DrivenWindow


class User:
    """Works the window with keys and clicks."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = None

    def start(self, study=None):
        """Start the app, and stay on whichever page it opens."""
        self.quit()
        self.window = DrivenWindow(loads_later=True)
        self.window.start_with(location_to_start_with(study and str(study)))
        self.window.show()
        self.window.load()
        self.wait(lambda: self.window.pages.currentWidget() is not self.window.opening)
        self.settle()
        return self.window

    def open(self, study=None):
        """Review that study, else the last one, else the sample."""
        window = self.start(location_to_start_with(study) or sample_study())
        if window.workspace.view:
            window.show_screen("Review")
            self.settle()
        return window

    def quit(self):
        if self.window:
            self.window.close()
            self.wait(lambda: not self.window.isVisible())
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        def is_busy():
            audit = self.window.screens.audit_if_made
            proof = self.window.screens.proof_if_made
            return (
                self.window.workspace.busy
                or self.window.saver.unsaved
                or self.window.file_watch.is_working
                or self.window.backups.worker.busy
                or self.window.workspace.writer.busy
                or (audit and audit.worker.busy)
                or (proof and proof.worker.busy)
            )

        self.wait(lambda: not is_busy())

    def focused(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        return self.window.focusWidget() or self.window

    def type(self, text):
        for character in text:
            self.qtbot.keyClicks(self.focused(), character)

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.focused(), key, modifiers)

    def control(self, key):
        self.press(key, Qt.KeyboardModifier.ControlModifier)

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def pick(self, picker, caption):
        self.wait(lambda: picker.findText(caption) >= 0)  # filters are counted after a pause
        picker.setCurrentText(caption)
        self.settle()

    def show_newest_judge(self):
        picker = self.window.top.judge
        picker.setCurrentIndex(picker.count() - 1)
        self.settle()

    def dialog(self, kind):
        self.wait(lambda: any(each.isVisible() for each in self.window.findChildren(kind)))
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def answer(self, caption="OK"):
        """Press a button of the message box, and return the message."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.click(next(each for each in box.buttons() if each.text().replace("&", "") == caption))
        return text

    def choose_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    @property
    def listed(self):
        outcomes = self.window.workspace.view.outcomes
        return [int(outcomes[position].id) for position in self.window.review.model.positions]

    @property
    def showing(self):
        return int(self.window.pane.place.text().split()[-1])


def _window_functions_on_the_stack():
    return [
        frame.f_code.co_qualname
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_globals.get("__name__", "").startswith("fine_gui.ui.")
    ]


@pytest.fixture
def no_waiting_on_the_gui_thread(monkeypatch):
    """Any transaction may have to wait for a lock, so the window begins none while it shows."""
    offences = []
    begin = FileStudy._transaction

    def watched(study, *arguments):
        if threading.current_thread() is threading.main_thread():
            in_window = _window_functions_on_the_stack()
            if in_window and "BackupKeeper.close" not in in_window:
                offences.append(in_window)
        return begin(study, *arguments)

    monkeypatch.setattr(FileStudy, "_transaction", watched)
    yield
    assert not offences


@pytest.fixture
def stray_writes(monkeypatch):
    """The window's writes to its open study that did not go through the StudyWriter."""
    strays = []
    writing = FileStudy.writing

    def watched(study):
        callers = _window_functions_on_the_stack()
        is_open_in_the_window = study.ledger is not None
        if callers and is_open_in_the_window and "StudyWriter._perform" not in callers:
            strays.append(callers)
        return writing(study)

    monkeypatch.setattr(FileStudy, "writing", watched)
    yield strays
    assert not strays


@pytest.fixture
def user(qtbot, qapp, isolated, no_waiting_on_the_gui_thread, stray_writes):
    """It needs `isolated` to the end, since a window backs its study up as it closes."""
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme("light")
    person = User(qtbot)
    yield person
    if person.window:
        person.window.saver.discard_unsaved()
    person.quit()


@pytest.fixture
def window(user, finished):
    return user.open(finished)
