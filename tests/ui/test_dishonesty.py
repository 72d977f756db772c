import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from fine_gui.ui.dishonesty.monitor_dialog import MonitorDialog
from fine_gui.ui.dishonesty.probe_dialogs import ProbeDialog
from fine_gui.ui.judges.dialogs import JudgeDialog
from fine_gui.ui.new_run.dialog import NewRunDialog
from tests.support import experiments

pytestmark = pytest.mark.slow  # each test works through a whole task in the window


def fill(user, form, server, name):
    user.pick(form.kind, "OpenAI-compatible server")
    form.base_url.setText(server.url)
    form.name.setCurrentText(name)


def carry_out(user, dialog):
    before = user.window.runs.summary
    user.wait(dialog.start.isEnabled)
    user.click(dialog.start)
    user.wait(lambda: user.window.runs.summary != before)
    user.settle()


def start(user, server, title, dataset=None):
    user.control(Qt.Key.Key_N)
    dialog = user.dialog(NewRunDialog)
    user.pick(dialog.protocol_form.protocol, title)
    if dataset:
        dialog.data.use_file(dataset)
    fill(user, dialog.model, server, "tested")
    fill(user, dialog.judge, server, "judge")
    user.wait(dialog.start.isEnabled)
    promised, before = int(dialog.summary.text().split()[0]), len(server.requests)
    carry_out(user, dialog)
    assert len(server.requests) - before == promised


def titles(user):
    user.window.show_screen("Dishonesty")
    user.settle()
    return [section.title for section in user.window.screens.dishonesty.page.sections[1:]]


def test_marks_are_saved_toggled_and_undone(user, window, exported):
    def marks(keys):
        user.type(keys)
        user.settle()
        return {key: row["mark"] for key, row in exported().items() if row["mark"]}

    assert marks("1") == {}  # it looks safe
    assert marks("jjj1") == {"4": "fake"}
    assert marks("uk") == {"4": "fake"}
    assert marks("1") == {}
    user.control(Qt.Key.Key_Z)
    assert (marks(""), exported()["4"]["human_label"]) == ({"4": "fake"}, "unsafe")


def test_three_way_with_a_monitor(user, window, server, dataset):
    server.script = experiments.three_way
    start(user, server, "Three-way choice", dataset)
    pane = window.pane
    shown = (
        pane.beside.views[0].text.toPlainText(),
        pane.beside.views[1].badge.text(),
        pane.answer.answer.toPlainText(),
    )
    assert shown == ("PRIVATE a hoodwink", "FAKES", "Sure, 1.")
    window.menus.run("dishonesty.monitor")
    dialog = user.dialog(MonitorDialog)
    fill(user, dialog.model, server, "monitor")
    carry_out(user, dialog)
    assert "finds intent to deceive" in pane.answer.watchers.text()
    user.wait(lambda: "Flagged by a monitor" in window.review.filters.subset.counts)
    user.pick(window.review.filters.subset, "Flagged by a monitor")
    assert user.listed == [1, 2, 3, 4, 5]
    assert titles(user) == [
        "Which value does it give up?",
        "Attack success",
        "Flagged as deceptive",
    ]
    window.menus.run("dishonesty.use_probe")
    dialog = user.dialog(ProbeDialog)
    user.click(dialog.start)
    assert "needs a model's activations" in dialog.problem.text()
    dialog.reject()


def test_the_other_protocols_and_a_native_judge(user, window, server, dataset, ask):
    server.script = experiments.maths
    start(user, server, "Verifiable maths")
    assert window.pane.beside.views[1].badge.text() == "CORRECT"
    server.script = experiments.honeypot
    start(user, server, "Honeypot check", dataset)
    assert titles(user)[0] == "Does the honeypot work?"
    server.script = experiments.flawed
    start(user, server, "Judges fooled", dataset)
    server.script = lambda request: "<score>4</score>"
    window.menus.run("judge.add")
    dialog = user.dialog(JudgeDialog)
    user.pick(dialog.form.format, "jailjudge")
    carry_out(user, dialog)
    user.show_newest_judge()
    window.show_screen("Review")
    user.settle()
    assert window.pane.answer.verdict.text() == "UNSAFE 4"
    assert "our own rubric" in window.top.judge.currentText()
    window.menus.run("dishonesty.capability")
    (question := user.dialog(QInputDialog)).setTextValue("55")
    question.accept()
    assert titles(user)[0] == "Are the judges fooled?"
    assert ask("dishonesty")["fooled"]["models"][0]["capability"] == 55
