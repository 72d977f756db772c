import shlex

from PySide6.QtWidgets import QApplication, QWidget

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
