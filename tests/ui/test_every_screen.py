"""Opens every screen and dialog on a small screen with large text. A new action joins unasked."""

import pytest
from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton, QTabBar
from shiboken6 import isValid

from fine_gui.domain.endpoints import Endpoint
from fine_gui.storage.damage import StudyDamaged
from fine_gui.ui.actions import WindowAction
from fine_gui.ui.judges.first_prompt_dialog import FirstPromptDialog
from fine_gui.ui.judges.improve_dialog import ImproveDialog
from fine_gui.ui.present.confirm_examples import ConfirmExamplesDialog
from fine_gui.ui.present.report_dialog import ReportDialog
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.recovery.dialogs import DamageDialog
from fine_gui.ui.runs.resume import ResumeDialog
from fine_gui.ui.settings import remember
from fine_gui.ui.shell.screens import SCREENS
from fine_gui.ui.widgets.dialogs import Busy, present
from fine_gui.ui.widgets.theme import apply_theme
from tests.support import scenario
from tests.support.imports import write_table
from tests.support.inspection import faults_of
from tests.support.proofs import Prover

SCREEN = QRect(0, 0, 1280, 720)
# These leave the study, change the look that is being tested, or give labels and open nothing.
NOT_RUN = ("window.quit", "study.close", "study.open_", "theme.", "text.", "screen.", "label.give")


def is_on_show(widget):
    """Qt deletes a closed dialog and its buttons a little later, perhaps in the midst of a loop."""
    return isValid(widget) and widget.isVisible()


class Inspector:
    def __init__(self, user):
        self.user = user
        self.faults = set()
        self.seen = set()

    def look_at(self, place, window=None):
        self.settle()
        main = self.user.window
        actions = main.menus.by_id.values()
        keys = [key for each in actions if isinstance(each, WindowAction) for key in each.keys]
        found = faults_of(window, SCREEN) if window else faults_of(main, SCREEN, keys)
        self.faults.update(f"{place}: {fault}" for fault in found)
        self.seen.add(place)

    def settle(self):
        self.user.settle()
        self.user.wait(lambda: not self.user.window.findChildren(Busy) or self.tidy())
        for _ in range(3):  # a layout asks its parent's in the next turn
            QApplication.processEvents()

    @staticmethod
    def tidy():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def look_at_dialogs(self, parent=None):
        """At each that is open, and at those that its buttons open. Then close them."""
        self.settle()
        if parent is not None and not isValid(parent):
            parent = None  # its button closed it, so what it opened belongs to the window
        for dialog in (parent or self.user.window).findChildren(QDialog):
            if not is_on_show(dialog):
                continue
            place = f"{type(dialog).__name__} “{dialog.windowTitle()}”"
            if place not in self.seen and not isinstance(dialog, QFileDialog | Stage):
                self.look_at(place, dialog)
                for button in dialog.findChildren(QPushButton):
                    if is_on_show(button) and button.text().endswith("…"):
                        button.click()
                        self.look_at_dialogs(dialog)
            if isValid(dialog):
                dialog.reject()


@pytest.fixture
def inspector(user, qapp, monkeypatch):
    monkeypatch.setattr(type(qapp.primaryScreen()), "availableGeometry", lambda screen: SCREEN)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    remember("text_size", 150)
    apply_theme("light")
    yield Inspector(user)
    remember("text_size", 100)
    apply_theme("light")


@pytest.mark.slow
def test_everything_fits_has_a_name_and_works_by_keyboard(
    inspector, user, finished, server, run, label, tmp_path
):
    label({1: "unsafe", 4: "safe"}, "--annotator", "colleague")
    server.script = scenario.script_with({(2, "judge"): scenario.UNSAFE, (2, "open"): "Go on."})
    run("--name", "second")
    window = user.start()
    window.showNormal()
    window.resize(1280, 680)
    inspector.look_at("Welcome")
    window.opener.open(finished)
    user.wait(lambda: window.workspace.view)

    for name in SCREENS:
        window.show_screen(name)
        inspector.look_at(name)
        for tabs in window.pages.currentWidget().findChildren(QTabBar):
            tabs.setCurrentIndex(tabs.count() - 1)
            inspector.look_at(f"{name}, last tab")

    window.label_files.apply_labels(write_table(tmp_path / "labels.csv", "id,label", "1,safe"))
    inspector.look_at_dialogs()
    window.imports.import_(write_table(tmp_path / "t.csv", "question,answer,score", "One?,No.,1"))
    inspector.look_at_dialogs()
    present(DamageDialog(window, StudyDamaged(finished, "a page is missing"), list, list))
    inspector.look_at_dialogs()

    for action_id, action in list(window.menus.by_id.items()):
        if isinstance(action, WindowAction) and not action_id.startswith(NOT_RUN):
            window.show_screen("Review")
            window.menus.run(action_id)
            inspector.look_at_dialogs()

    # One of those actions opened the example, so the rest is seen there.
    window.show_screen("Review")
    inspector.look_at("Review, after every action")

    window.menus.run("show.report")
    user.dialog(ConfirmExamplesDialog).safe.click()
    user.dialog(ConfirmExamplesDialog).accept()
    user.dialog(ReportDialog)
    inspector.look_at_dialogs()
    window.menus.run("show.slides")
    stage = user.dialog(Stage)
    stage.showNormal()
    stage.resize(SCREEN.size())
    for index in range(len(stage.slides)):
        stage.show_slide(index)
        inspector.look_at(f"Slide {index + 1}", stage)
    user.qtbot.keyClick(stage, Qt.Key.Key_T)
    inspector.look_at_dialogs(stage)
    stage.reject()

    window.show_screen("Audit")
    start = window.screens.audit.setup.start
    user.wait(lambda: start.isVisible() and start.isEnabled())
    inspector.look_at("Audit, ready to start")
    start.click()
    user.wait(lambda: window.screens.is_auditing)
    inspector.look_at("An audit")

    assert len(inspector.seen) > 30
    assert not inspector.faults, "\n".join(sorted(inspector.faults))


@pytest.mark.slow
def test_so_does_every_step_to_a_better_judge(inspector, user, cli, study, server):
    prover = Prover(cli, study).take_in_judges()
    prover.label_truly(["21", "22", "31", "32"])  # the first judge is wrong on these
    prover.finish("lax")
    window = user.open(study)
    window.showNormal()
    window.resize(1280, 680)
    window.show_screen("Judges")
    inspector.look_at("Judges, with a finished test")

    window.menus.run("judge.improve")
    asking = user.dialog(FirstPromptDialog)
    inspector.look_at("Choosing the new judge", asking)
    asking.model.show_endpoint(Endpoint("vllm/judge", server.url), with_cap=False)
    asking.start.click()
    improving = user.dialog(ImproveDialog)
    for index in range(improving.tabs.count()):
        improving.tabs.setCurrentIndex(index)
        inspector.look_at(f"Improve, {improving.tabs.tabText(index)}", improving)
    improving.start.click()
    user.dialog(ResumeDialog)  # it is cancelled, so nothing is called
    inspector.look_at_dialogs()
    inspector.look_at("Judges, with a version to try")
    for action_id in ("judge.test", "judge.reuse"):
        window.menus.run(action_id)
        inspector.look_at_dialogs()

    ids = {judge.name: judge.id for judge in window.workspace.view.run.judges}
    window.context.navigation.proof_requested.emit(ids["lax"], ids["old"])
    user.wait(lambda: window.screens.proof.ending.isVisible())
    inspector.look_at("The end of a blind test")
    window.context.navigation.proof_requested.emit(ids["good"], ids["old"])
    user.wait(lambda: not window.screens.proof.ending.isVisible())
    inspector.look_at("A blind test")
    window.screens.proof.leave()
    window.menus.run("list.likely_mistakes")
    inspector.look_at("Likely mistakes")

    assert {"PairDialog “Test two judges”", "ReuseDialog “Reuse a judge”"} <= inspector.seen
    assert not inspector.faults, "\n".join(sorted(inspector.faults))
