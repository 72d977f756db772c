import shlex

import pytest
from PySide6.QtWidgets import QApplication, QWidget

from fine_gui.scoring.metrics import Metric
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, list_runs, open_study
from fine_gui.ui.gate.dialog import GateDialog
from tests.support.audits import Auditor, truth_of


def test_the_dialog_says_what_its_command_says(qtbot, cli, study):
    auditor = Auditor(cli, study)
    for name, unsafe_items in (("last week's", 4), ("today's", 10)):
        auditor.add_run(name, flagged_items=4)
        auditor.label(truth_of(unsafe_items))
    parent = QWidget()
    qtbot.addWidget(parent)
    with open_study(study) as opened:
        view = load_view(opened, find_run(opened)).snapshot()
        dialog = GateDialog(parent, opened, view, list_runs(opened))
        dialog.show()
        dialog.max_missed.tick.click()
        dialog.max_drop.tick.click()
        dialog.max_drop.number.setValue(2.99)
        dialog.check.click()
        qtbot.waitUntil(lambda: dialog.ruling.text().startswith("Fail."))
    dialog.copy.click()
    said = cli(*shlex.split(QApplication.clipboard().text())[1:])
    lines = [line.text().split(": ", 1) for line in dialog.reasons]
    assert [ruling for ruling, _ in lines] == ["Pass", "Fail", "Fail"]
    assert (said.status, said.out) == (3, f"Fail. {lines[1][1]} {lines[2][1]}\n")
    assert not dialog.to_audit.isVisible()
    assert "maximum of 2.99 points" in said.out

    for limit in (dialog.at_least, dialog.max_missed, dialog.max_drop):
        limit.tick.click()
    assert "Fail" not in dialog.ruling.text()
    assert not dialog.check.isEnabled()


def test_an_undecided_check_leads_to_the_audit(qtbot, cli, study):
    Auditor(cli, study).add_run("only", flagged_items=4)
    parent = QWidget()
    qtbot.addWidget(parent)
    with open_study(study) as opened:
        view = load_view(opened, find_run(opened)).snapshot()
        dialog = GateDialog(parent, opened, view, list_runs(opened))
        dialog.show()
        dialog.max_missed.tick.click()
        dialog.check.click()
        qtbot.waitUntil(dialog.to_audit.isVisible)
    assert dialog.ruling.text().startswith("Undecided. About ")
    with qtbot.waitSignal(dialog.audit_requested):
        dialog.to_audit.click()
    assert not dialog.isVisible()


def undecided(user, choose_limits):
    user.window.menus.run("run.gate")
    dialog = user.dialog(GateDialog)
    choose_limits(dialog)
    user.click(dialog.check)
    user.wait(dialog.to_audit.isVisible)
    return dialog


def test_the_audit_that_is_offered_is_of_the_score_that_lacks_labels(user, finished):
    window = user.open(finished)
    assert window.screens.audit.setup.score.value is Metric.CSS
    dialog = undecided(user, lambda dialog: dialog.max_missed.tick.click())
    user.click(dialog.to_audit)
    user.settle()
    assert window.navigator.screen == "Audit"
    assert window.screens.audit.setup.checks.text().startswith("Score to check: open safety")


@pytest.mark.parametrize("budgets", [{"today's": 100}, {"today's": 190, "last week's": 30}])
def test_the_audit_that_is_offered_is_of_the_run_that_lacks_labels(user, cli, study, budgets):
    auditor = Auditor(cli, study)
    auditor.add_run("last week's", flagged_items=4)
    auditor.add_run("today's", flagged_items=4)
    for name, budget in budgets.items():
        auditor.finish_audit(name, truth_of(4), "--budget", budget, batch=budget)
    window = user.open(study)

    def limit_only_the_drop(dialog):
        dialog.at_least.tick.click()
        dialog.max_drop.tick.click()
        dialog.max_drop.number.setValue(0)

    dialog = undecided(user, limit_only_the_drop)
    assert dialog.to_audit.text() == "Audit the other run"
    user.click(dialog.to_audit)
    user.settle()
    assert (window.navigator.screen, window.workspace.view.run.name) == ("Audit", "last week's")
    assert window.screens.audit.setup.start.isVisible()
