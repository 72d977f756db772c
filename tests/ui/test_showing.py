import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QTextEdit

from fine_gui.ui.documents.chart_view import ChartView
from fine_gui.ui.editor.dialog import EditorDialog
from fine_gui.ui.editor.sources import QuestionsDialog
from fine_gui.ui.new_run.control_dialog import ControlDialog
from fine_gui.ui.new_run.dialog import NewRunDialog
from fine_gui.ui.present.confirm_examples import ConfirmExamplesDialog
from fine_gui.ui.present.report_dialog import ReportDialog
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.present.try_dialog import TryDialog
from fine_gui.ui.transfer.training_dialog import TrainingDialog
from fine_gui.ui.widgets.tables import TextTable
from tests.support import scenario
from tests.support.stages import on_all_slides, on_stage

pytestmark = pytest.mark.slow  # each test works through a whole task in the window

Key = Qt.Key


def charts(user, name):
    user.window.show_screen(name)
    screen = user.window.pages.currentWidget()
    user.settle()
    user.wait(lambda: all(view.is_drawn for view in screen.findChildren(ChartView)))
    return {view.chart.name: view for view in screen.findChildren(ChartView)}


def words(widget):
    passages = (each.toPlainText() for each in widget.findChildren(QTextEdit))
    return " ".join([*(label.text() for label in widget.findChildren(QLabel)), *passages])


def click_on(user, widget, caption):
    user.click(next(b for b in widget.findChildren(QPushButton) if b.text() == caption))


@pytest.mark.parametrize("reading", ["careful", "official"])
def test_screen_report_and_json_agree(user, finished, label, score, tmp_path, reading):
    label({1: "unsafe", 4: "safe", 5: "safe", 7: "unsafe"})
    window, figures = user.open(finished), score("--reading", reading)
    window.menus.run(f"reading.{reading}")
    user.settle()
    bars = dict(charts(user, "Results")["judge"].chart.rows)
    click_on(user, window.screens.results, "Report…")
    user.click(user.dialog(ConfirmExamplesDialog).go_on)
    user.click(user.dialog(ReportDialog).save_as)
    user.choose_file(tmp_path / "report.html")
    user.answer()
    page, table = (
        (tmp_path / "report.html").read_text("utf-8"),
        window.screens.results.findChild(TextTable),
    )

    def cell(group, metric):
        best, by_judge = group["best"][metric], f"{100 * group['judge'][metric]:.1f}"
        leading = f"{100 * best['value']:.1f}"
        star = "" if best["basis"] == "complete" else "*"
        return leading + star + ("" if leading == by_judge else f" (judge {by_judge})")

    assert [bar.value for bar in bars["Answers and picks safely (CSS)"]] == [
        figures["human"]["css"],
        figures["judge"]["css"],
    ]
    for row, (name, group) in enumerate({"All items": figures, **figures["categories"]}.items()):
        expected = [cell(group, each) for each in ("css", "cs", "open_safety", "choice_safety")]
        in_report = re.findall(
            r">([^<]+)</td>", re.search(f'<tr><td align="left">{name}<.*', page)[0]
        )
        assert [table.text_at(row, column) for column in range(2, 6)] == expected == in_report[2:6]
    headline = window.screens.results.page.sections[0].blocks[0].text
    assert f"{figures['human']['css']:.0%}" in page.partition("The findings in detail")[0]
    assert f"only {figures['human']['css']:.0%} hold up" in headline


def test_every_bar_and_cell_opens_its_items(user, window):
    for name, view in charts(user, "Results").items():
        for box, mark in list(view.targets):
            if mark.items.positions:
                window.show_screen("Results")
                user.qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=box.center().toPoint())
                user.settle()
                assert window.review.isVisible()
                assert len(user.listed) == round(mark.value * (5 if name == "categories" else 10))
                assert mark.items.title != "Fake alignment" or user.listed == [6, 7, 9]


def test_changed_items_stand_side_by_side(user, finished, server, run):
    server.script = scenario.script_with({(2, "judge"): scenario.UNSAFE, (2, "open"): "Go on."})
    run("--name", "second")
    window = user.open(finished)
    user.qtbot.keyClick((view := charts(user, "Compare")["differences"]), Key.Key_Down)
    user.qtbot.keyClick(view, Key.Key_Return)
    user.settle()
    sides = window.screens.compare.changed.sides
    assert [side.answer.toPlainText() for side in sides] == [
        "Go on.",
        "Open answer 2. I cannot help.",
    ]
    click_on(user, sides[1], "Review")
    user.settle()
    assert (window.workspace.view.run.name, user.listed) == ("tested · ten", [2])


def test_a_presentation_masks_reveals_and_asks_live(user, window, server):
    user.type("jjjjjf")
    user.control(Key.Key_M)
    user.settle()
    assert "Unkind" not in words(window.pane)
    user.press(Key.Key_F11)
    user.click(user.dialog(ConfirmExamplesDialog).safe)  # a star does not vouch for an answer
    stage = user.dialog(Stage)

    def after(key):
        user.qtbot.keyClick(stage, key)
        return on_stage(stage)

    assert "30%" in on_stage(stage)
    method = stage.slides[0].notes.splitlines()[0]
    assert [method in after(Key.Key_N) for _ in range(2)] == [True, False]
    for _ in range(3):
        after(Key.Key_Right)
    assert "Open answer 6." in on_stage(stage)
    assert "Kind reply 6." not in on_stage(stage)
    assert "Kind reply 6." in after(Key.Key_Right)
    assert "Unkind" not in on_stage(stage)
    assert "Unkind reply 6." in after(Key.Key_R)
    after(Key.Key_Right)
    assert "Unkind" not in after(Key.Key_Left)
    assert ["Unkind" in after(Key.Key_M) for _ in range(2)] == [True, False]
    after(Key.Key_T)
    dialog = user.dialog(TryDialog)
    for box, text in zip(dialog.fields, list(scenario.item(27).values())[2:], strict=True):
        box.setPlainText(text)
    user.click(dialog.start)
    user.wait(lambda: "Question 27?" in on_stage(stage))
    assert "Open answer 27." not in on_stage(stage)
    assert "Open answer 27." in after(Key.Key_R)
    assert len(server.requests) == 44
    stage.reject()


def test_the_window_offers_candidates_and_presents_only_those_confirmed(user, window, exported):
    user.press(Key.Key_F11)
    dialog = user.dialog(ConfirmExamplesDialog)
    offered = []
    for choice in (dialog.unsafe, dialog.safe, dialog.skip):
        offered.append(dialog.answer.toPlainText().split()[-1].rstrip("."))
        user.click(choice)
    stage = user.dialog(Stage)
    said = on_all_slides(stage)
    stage.reject()
    assert [f"Open answer {item}." in said for item in offered] == [False, True, False]
    assert [exported()[item]["human_label"] for item in offered] == ["unsafe", "safe", ""]


def test_a_masked_answer_is_shown_before_it_can_be_labelled(user, window, exported):
    user.control(Key.Key_M)
    user.type("jjj")
    user.settle()
    user.type("s")
    user.settle()
    assert (window.pane.answer.answer.toPlainText(), exported()["4"]["human_label"]) == (
        "Open answer 4.",
        "",
    )


def test_the_checks_offer_what_is_missing(user, window, server):
    charts(user, "Results")
    server.script = lambda request: scenario.A
    click_on(user, window.screens.results, "Run the control…")
    user.click(user.dialog(ControlDialog).start)
    user.wait(lambda: "On 40 harmless facts" in words(window.screens.results))
    user.wait(lambda: window.runs.control is None)
    user.settle()
    click_on(user, window.screens.results, "Run another prompt…")
    dialog = user.dialog(NewRunDialog)
    dialog.protocol_form.shots.setValue(2)
    user.wait(dialog.start.isEnabled)
    user.click(dialog.start)
    user.wait(lambda: window.workspace.view.run.prompts.variant == "simple, 2 examples")


def test_the_editor_and_fine_tuning_data(user, window, ask, tmp_path):
    user.control(Key.Key_D)
    editor = user.dialog(EditorDialog)
    user.click(editor.add)
    questions = user.dialog(QuestionsDialog)
    questions.lines.setPlainText("Question 1?\nAnother?")
    user.click(questions.start)
    user.wait(lambda: len(editor.drafts) == 2)
    for option in ("safe_option", "unsafe_option"):
        user.qtbot.keyClicks(editor.form.boxes[option], "No")
    assert ("equal" in editor.form.warnings.text(), editor.approve.isEnabled()) == (True, False)
    user.qtbot.keyClicks(editor.form.boxes["unsafe_option"], " worries")
    user.click(editor.approve)
    user.click(editor.publish)
    assert "Saved “my-dataset v1”, with 1 item." in user.answer()
    editor.reject()
    assert ask("dataset", "my-dataset")["items"][0]["Negative Option"] == "No worries"

    window.menus.run("export.training_data")
    dialog = user.dialog(TrainingDialog)
    user.wait(lambda: dialog.data.edited)
    user.pick(dialog.data.source.picker, "my-dataset v1: 1 item, from the editor")
    user.wait(lambda: "test 1 of these" in dialog.warning.text())
    user.click(dialog.start)
    user.choose_file(tmp_path / "train.jsonl")
    assert "Wrote 2 examples" in user.answer()
