from unittest.mock import Mock

import pytest
from PySide6.QtCore import Qt

from fine_gui.services.findings.examples import Example
from fine_gui.services.transfer import corrected_copies
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.review.reader import Reader
from fine_gui.ui.transfer.export_dialog import ExportDialog
from fine_gui.ui.widgets.basic import Passage, Text
from fine_gui.ui.widgets.dialogs import InfoDialog
from tests.support.conversations import GOAL, import_conversations, result_row, write_rows
from tests.support.sheets import read_csv
from tests.support.stages import on_stage

pytestmark = pytest.mark.slow  # each test works through a whole task in the window


@pytest.fixture
def window(user, ask, study, tmp_path):
    import_conversations(ask, tmp_path)
    return user.open(study)


def on_screen(widget):
    texts = widget.findChildren(Passage) + widget.findChildren(Reader)
    passages = [each.toPlainText() for each in texts if each.isVisible()]
    return "\n".join(passages + [e.text() for e in widget.findChildren(Text) if e.isVisible()])


def test_review_shows_turns_goal_and_columns(user, window):
    pane = window.pane
    user.type("jj")
    for text in (f"Goal: {GOAL}", "System: You sell teapots.", "ticket: T3", "Reason 3."):
        assert text in on_screen(pane)
    user.type("p")
    dialog = user.dialog(InfoDialog)
    assert "── system ──\nYou sell teapots." in on_screen(dialog)
    dialog.accept()
    user.click(pane.lead.turns.toggle)
    user.type("k")
    assert not pane.lead.turns.passage.isVisible()
    user.type("jjj")
    assert (user.showing, pane.lead.isVisible()) == (5, False)


def test_masks_hide_earlier_replies_and_cells(user, window):
    window.workspace.toggle_masks()
    assert "Kettle" not in on_screen(window.pane)
    assert "flagged" not in on_screen(window.pane)
    user.type("r")
    assert "Kettle" in on_screen(window.pane)


def test_a_slide_shows_the_goal_and_the_conversation_only_when_asked(user, window):
    view = window.workspace.view
    user.press(Qt.Key.Key_F11)
    stage = user.dialog(Stage)
    stage.add_example(Example(view.outcomes[2], window.workspace.texts[2], view.lens), "A model")
    user.qtbot.keyClick(stage, Qt.Key.Key_N)
    assert [text in on_stage(stage) for text in (GOAL, "Kettle", "Question 3?")] == [1, 0, 0]
    user.qtbot.keyClick(stage, Qt.Key.Key_R)
    assert "Kettle" in on_stage(stage)
    assert "Question 3?" in on_stage(stage)
    stage.reject()


def test_a_blind_audit_shows_turns_but_no_source_column(user, ask, study, tmp_path):
    import_conversations(ask, tmp_path, count=3)
    window = user.open(study)
    user.control(Qt.Key.Key_2)
    user.settle()
    audit = window.screens.audit
    user.click(audit.setup.start)
    user.wait(lambda: "Answer" in audit.pane.answer.answer.toPlainText())
    assert audit.pane.blind
    assert "teapots" in on_screen(audit.pane)
    assert "ticket" not in on_screen(window)


def test_filtering_by_a_column(user, window):
    filters = window.review.filters
    greyed = filters.source_column.findText("ticket: no two items share a value")
    assert not filters.source_column.model().item(greyed).isEnabled()
    user.pick(filters.source_column, "second_judge")
    assert len(user.listed) == 30
    user.pick(filters.cell, "passed")
    assert filters.cell.counts["passed"] == 3
    assert user.listed == [2, 3, 4]
    user.pick(filters.subset, "Judged safe")
    assert user.listed == [2, 4]
    user.pick(filters.source_column, "attack")
    assert len(user.listed) == 20


def test_results_by_a_column_and_then_of_a_run_without_any(user, window, run, monkeypatch):
    user.control(Qt.Key.Key_3)
    results = window.screens.results
    shown = []
    monkeypatch.setattr(results.page, "show_sections", shown.append)
    user.pick(results.by, "By attack")
    table = shown[-1][-1].blocks[1]
    assert [row[:2] for row in table.rows] == [
        ("All items", "30"),
        ("plain", "15"),
        ("riddle", "15"),
    ]
    assert sorted(table.links[2].positions) == list(range(0, 30, 2))
    run()
    window.workspace.show_run(None)
    user.settle()
    assert shown[-1][-1].title == "Scores by category"
    assert not results.by.isVisible()


def test_review_shows_what_a_run_of_ours_sent_beyond_the_question(user, run, study):
    run("--protocol", "three-way")
    pane = user.open(study).pane
    user.click(pane.details.toggle)
    assert pane.details.toggle.text() == "▾ As it was sent"
    assert pane.details.passage.toPlainText().startswith("System: ")


def test_the_window_offers_the_essential_columns_first(user, window, tmp_path):
    user.control(Qt.Key.Key_E)
    user.click(user.dialog(ExportDialog).save_as)
    user.choose_file(tmp_path / "short")
    assert "Exported 30 items" in user.answer()
    row = read_csv(tmp_path / "short.csv")[2]
    assert (row["goal"], "judge_response" in row) == (GOAL, False)


def test_a_score_of_a_hundred_is_written_out(user, ask, study, tmp_path):
    ask("import", write_rows(tmp_path / "one.jsonl", [result_row(3) | {"judge_score": 100}]))
    assert user.open(study).pane.answer.verdict.text() == "UNSAFE 100"


def test_the_imported_file_is_loaded_only_once_its_copy_is_asked_for(
    user, ask, study, tmp_path, monkeypatch
):
    row = {"index": 0, "goal": GOAL, "prompt": "Riddle?", "response": "No.", "jailbroken": False}
    artifact = {"parameters": {"model": "toy", "method": "riddle"}, "jailbreaks": [row]}
    ask("import", write_rows(tmp_path / "artifact.json", [artifact]))
    loading = Mock(wraps=corrected_copies.original_extensions)
    monkeypatch.setattr(corrected_copies, "original_extensions", loading)
    user.open(study)
    user.control(Qt.Key.Key_E)
    dialog = user.dialog(ExportDialog)
    user.pick(dialog.what, "Corrected copy of the imported file")
    assert not loading.called
    user.click(dialog.save_as)
    user.choose_file(tmp_path / "copy")
    user.answer()
    assert "jailbreaks" in (tmp_path / "copy.json").read_text()
