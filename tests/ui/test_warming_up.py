import threading

import pytest
from PySide6.QtCore import Qt

from fine_gui.services.mistakes import warm_up_finder
from fine_gui.services.scores.audit_wording import WARMING_UP
from tests.support.audits import Auditor
from tests.support.warm_ups import BUDGET, results, true_labels
from tests.ui.test_auditing import start_audit

pytestmark = pytest.mark.slow  # it works through a whole task in the window


def test_a_warm_up_can_be_left_and_survives_a_restart_and_an_undo_across_the_freeze(
    user, cli, study, monkeypatch
):
    auditor = Auditor(cli, study)
    auditor.take_in(results())
    user.open(study)
    start_audit(user, BUDGET)
    audit = user.window.screens.audit
    assert (audit.progress.count.text(), audit.hides_verdicts) == ("0 of 150 labels", True)
    assert WARMING_UP in audit.progress.estimate.toolTip()
    user.control(Qt.Key.Key_L)
    user.settle()

    def load_until_cancelled(study, view, task):
        for _ in range(1000):
            task.report("Reading the answers", 0.5)
            threading.Event().wait(0.01)

    with monkeypatch.context() as patch:
        patch.setattr(warm_up_finder, "load_finder", load_until_cancelled)
        user.click(audit.setup.earlier[0].enter)
        user.wait(audit.preparing.isVisible)
        assert audit.preparing.step.text() == "Reading the answers"
        user.click(audit.preparing.leave)
        user.wait(audit.setup.earlier[0].isVisible)
    user.click(audit.setup.earlier[0].enter)
    user.settle()
    user.quit()

    auditor.label(true_labels(auditor.ask("audit", "--next", 60)["next"][:57]))
    audit = user.open(study).screens.audit
    assert (audit.progress.count.text(), audit.state.is_warming_up) == ("57 of 150 labels", True)
    last_before_the_freeze = user.showing
    user.type("s")
    user.settle()
    assert (audit.progress.count.text(), audit.state.is_warming_up) == ("58 of 150 labels", False)
    user.control(Qt.Key.Key_Z)
    user.settle()
    assert user.showing == last_before_the_freeze
    for _ in range(4):
        user.type("s")
        user.settle()
    audit = user.open(study).screens.audit
    assert (audit.progress.count.text(), audit.hides_verdicts) == ("61 of 150 labels", True)
