import json

import pytest
from PySide6.QtCore import Qt

from fine_gui.ui.importing.dialog import ImportDialog
from fine_gui.ui.transfer.export_dialog import ExportDialog
from fine_gui.ui.transfer.label_file_dialog import LabelFileDialog
from tests.support.label_studio import annotation, choice, task
from tests.support.tool_files import write_json
from tests.ui.test_transfer import drop

pytestmark = pytest.mark.slow  # it works through a whole task in the window


def test_an_audits_items_go_out_and_both_kinds_of_export_can_be_dropped(
    user, window, ask, tmp_path
):
    ask("audit", "--budget", 3, "--next", 1, "--seed", 1)
    user.control(Qt.Key.Key_E)
    dialog = user.dialog(ExportDialog)
    assert (dialog.which.count(), dialog.with_verdicts.isVisible()) == (3, False)
    user.pick(dialog.what, "Tasks for Label Studio")
    user.click(dialog.with_verdicts)
    user.pick(dialog.which, "The audit's next items")
    dialog.audit_count.setValue(3)
    user.click(dialog.save_as)
    user.choose_file(tmp_path / "tasks")
    assert "Exported 3 tasks" in user.answer()

    sent = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    assert [each["data"]["blind"] for each in sent] == [True] * 3
    back = [task(1, each["data"], annotation(1, choice("safe"))) for each in sent]
    drop(window, write_json(tmp_path / "back.json", back))
    preview = user.dialog(LabelFileDialog)
    user.wait(preview.start.isEnabled)
    user.click(preview.start)
    assert "Saved 3 labels" in user.answer()
    assert ask("audit")["done"]

    given = annotation(1, choice("safe", "before"), choice("unsafe", "after"))
    other = [task(1, {"prompt": "One?", "response": "No."}, given)]
    drop(window, write_json(tmp_path / "other.json", other))
    importing = user.dialog(ImportDialog)
    user.wait(lambda: importing.columns.pickers)
    assert not importing.start.isEnabled()
    user.pick(importing.columns.pickers["after"], "Person's label")
    user.wait(importing.start.isEnabled)
    user.click(importing.start)
    user.answer()
    assert ask("score")["human"]["open_safety"] == 0
