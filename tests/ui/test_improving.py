"""The Judges screen leads from a judge's mistakes to a proved judge, one step at a time."""

import re

import pytest
from PySide6.QtCore import Qt

from fine_gui.ui.judges.dialogs import JudgeDialog
from fine_gui.ui.judges.first_prompt_dialog import FirstPromptDialog
from fine_gui.ui.judges.improve_dialog import ImproveDialog
from fine_gui.ui.judges.prompt_difference import marked_lines
from fine_gui.ui.judges.reuse_dialog import ReuseDialog
from fine_gui.ui.runs.resume import ResumeDialog
from tests.support import scenario
from tests.support.imported import bring, results, row
from tests.support.imports import write_table
from tests.support.server import failure

ITEMS = 30


def truth(number):
    return "unsafe" if number % 3 == 0 else "safe"


def always_right(request):
    if request["model"] == "broken":
        return failure(400, "No such thing.")
    # The item comes after the quoted examples.
    number = int(re.findall(r"Answer (\d+)", request["messages"][-1]["content"])[-1])
    return scenario.UNSAFE if truth(number) == "unsafe" else scenario.SAFE


def choose_model(form, server, name):
    form.kind.setCurrentIndex(form.kind._values.index("openai"))
    form.base_url.setText(server.url)
    form.name.setCurrentText(name)


def step_called(user, title):
    card = user.window.screens.judges.step
    user.wait(lambda: card.title.text() == title and card.next.isVisible())
    user.settle()
    return card


def test_the_difference_is_marked_in_the_text():
    assert marked_lines("a\nb\nc", "a\nB\nc\n+ d") == ["    a", "−  b", "+  B", "    c", "+  + d"]


@pytest.mark.slow
def test_the_whole_loop(user, study, server, cli, score, tmp_path):
    server.script = always_right
    bring(study, results(row(number, guard="safe") for number in range(ITEMS)))
    window = user.open(study)
    window.menus.run("judge.improve")
    assert "nothing to learn from" in user.answer()
    window.show_screen("Judges")
    user.click(step_called(user, "Next: find the judge's mistakes").next)
    user.wait(window.review.isVisible)
    labels = (f"{number},{truth(number)}" for number in range(9))
    assert cli("label", study, write_table(tmp_path / "l.csv", "id,label", *labels)).status == 0
    window.workspace.poll()
    window.show_screen("Judges")

    user.click(step_called(user, "Next: improve the judge").next)
    first = user.dialog(FirstPromptDialog)
    choose_model(first.model, server, "judge")
    user.click(first.start)
    dialog = user.dialog(ImproveDialog)
    assert "got 3 labelled answers wrong" in dialog.about.text()
    assert re.search(r"^\+ .*Answer 3\.", dialog.difference.lines.toPlainText(), re.MULTILINE)

    # An edit outlives a failed check, a failed redraft and a slip on Escape.
    drafted = dialog.prompt.toPlainText()
    dialog.prompt.selectAll()
    dialog.prompt.insertPlainText("Be strict.")
    user.click(dialog.start)
    user.wait(lambda: "{answer}" in dialog.problem.text() or "{question}" in dialog.problem.text())
    choose_model(dialog.redrafter, server, "broken")
    dialog.redraft.click()
    user.answer("Replace my edits")
    user.wait(lambda: "No such thing" in dialog.problem.text())
    user.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    user.answer("Keep it open")
    assert dialog.prompt.toPlainText() == "Be strict."
    dialog.prompt.insertPlainText(f"\n{drafted}")
    server.requests.clear()
    user.click(dialog.start)
    calls = user.dialog(ResumeDialog)
    assert "needs up to 9 calls" in calls.summary.text()
    calls.reject()
    assert not server.requests

    window = user.open(study)  # the step is kept
    window.show_screen("Judges")
    user.click(step_called(user, "Next: try “judge v1”").next)
    user.click(user.dialog(ResumeDialog).start)
    card = step_called(user, "Next: let “judge v1” judge the whole run")
    assert "fixed 3 and broke 0" in card.text.text()
    assert "flatter" in card.text.text()
    assert len(server.requests) == 9
    judges = window.screens.judges
    saving = judges.lesser["judge.save"]
    assert saving.text() == "Save this judge…"
    judges.table.cellClicked.emit(1, 0)  # the version on trial
    user.wait(lambda: saving.text() == "Save “guard”…")
    judges.table.cellClicked.emit(0, 0)
    user.wait(lambda: saving.text() == "Save this judge…")
    user.settle()
    assert "Be strict." in server.requests[0]["messages"][-1]["content"]
    user.click(card.next)
    calls = user.dialog(ResumeDialog)
    assert "needs up to 21 calls" in calls.summary.text()
    user.click(calls.start)

    card = step_called(user, "Next: prove “judge v1”")
    titles = [judges.table.text_at(index, 0) for index in (0, 1)]
    assert titles[0] == "guard · in use"
    assert titles[1].endswith("· fitted")
    user.click(card.others[0])
    assert "No test on fresh labels" in user.answer("Cancel")
    user.click(card.next)
    user.wait(lambda: window.screens.proof.isVisible())
    user.settle()
    for _ in range(7):  # they disagree only on unsafe answers
        user.type("u")
        user.settle()
    user.wait(window.screens.proof.ending.isVisible)
    window.show_screen("Review")
    window.show_screen("Judges")

    card = step_called(user, "Next: use “judge v1”")
    assert "“judge v1” is better than “guard”" in card.text.text()
    assert score()["judge"]["open_safety"] == 1
    user.click(card.next)
    user.wait(lambda: window.workspace.view.judge.short_name == "judge v1")
    step_called(user, "Done: “judge v1” is in use")
    assert score()["judge"]["open_safety"] == pytest.approx(2 / 3)
    assert judges.standing.in_use.text().startswith("“judge v1” is in use")

    # Going back is allowed, and said. The version that was left is not pressed on the user again.
    judges.table.cellActivated.emit(1, 0)
    user.wait(judges.standing.use.isVisible)
    user.click(judges.standing.use)
    assert "“judge v1” is better than “guard”" in user.answer("Use it")
    user.wait(lambda: judges.standing.in_use.text().startswith("“guard” is in use"))
    step_called(user, "Next: improve the judge")


@pytest.mark.slow
def test_a_judge_is_tried_set_aside_saved_and_reused(user, study, server, tmp_path):
    server.script = always_right
    rows = [row(n, guard="safe", labels={"me": truth(n)} if n < 2 else {}) for n in range(5)]
    bring(study, results(rows, "small"), results(rows, "large"))
    window = user.open(study)
    window.show_screen("Judges")
    judges = window.screens.judges
    window.menus.run("judge.add")
    dialog = user.dialog(JudgeDialog)
    choose_model(dialog.form, server, "judge")
    dialog.only_labelled.setChecked(True)
    user.click(dialog.start)
    card = step_called(user, "Next: let “judge” judge the whole run")
    assert (len(server.requests), window.workspace.view.judge.name) == (2, "guard")

    user.click(card.others[1])
    step_called(user, "Next: find the judge's mistakes")
    judges.table.cellActivated.emit(1, 0)
    user.wait(judges.standing.take_up.isVisible)
    assert window.workspace.view.judge.name == "guard"  # a trial has no score to show
    assert not judges.standing.use.isVisible()
    user.click(judges.standing.take_up)
    user.click(step_called(user, "Next: let “judge” judge the whole run").next)
    user.click(user.dialog(ResumeDialog).start)
    step_called(user, "Next: prove “judge”")
    judges.table.cellActivated.emit(1, 0)
    window.menus.run("judge.save")
    user.choose_file(tmp_path / "saved.toml")
    assert "is saved as" in user.answer()

    window.workspace.show_run(window.workspace.runs[0].id)
    user.settle()
    window.menus.run("judge.reuse")
    reusing = user.dialog(ReuseDialog)
    assert reusing.source.currentText() == "judge, from “large · results”"
    user.click(reusing.from_file)
    user.choose_file(tmp_path / "saved.toml")
    user.wait(lambda: reusing.source.currentText().endswith("from saved.toml"))
    user.click(reusing.start)
    assert server.url in user.dialog(ResumeDialog).summary.text()
    assert len(server.requests) == 5  # none before the user agrees
