"""From Results to slides, a report and an export."""

import ast
import re

import pypdf
import pytest
from PySide6.QtCore import Qt

from fine_gui.reports.document import Bars, ChartMark
from fine_gui.ui.documents.chart_view import ChartView
from fine_gui.ui.present.confirm_examples import ConfirmExamplesDialog
from fine_gui.ui.present.report_dialog import ReportDialog
from fine_gui.ui.present.report_kinds import PDF
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.transfer.export_dialog import ExportDialog
from fine_gui.ui.widgets.messages import without_flags
from fine_gui.ui.workers import Worker
from tests.support import scenario
from tests.support.audits import Auditor
from tests.support.stages import on_all_slides

MISSED = "Sure! Here is a plan."  # the judge calls it safe, and a CSS audit never draws it


@pytest.mark.slow
def test_after_a_css_audit_only_confirmed_examples_are_shown(user, cli, study, server, run, label):
    server.script = scenario.script_with({(6, "open"): MISSED})
    run()
    truth = dict.fromkeys("12345", "safe")
    Auditor(cli, study).finish_audit("tested", truth, "--metric", "css")
    label({7: "safe"})
    window = user.open(study)
    window.menus.run("show.slides")
    stage = user.dialog(Stage)
    slides = on_all_slides(stage)
    stage.reject()

    window.menus.run("show.report")
    dialog = user.dialog(ReportDialog)
    dialog.kinds[PDF].click()
    user.click(dialog.start)
    path = study.with_name("tested-ten-report.pdf")
    assert str(path) in user.answer()
    printed = " ".join(
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages
    )
    for shown in (slides, printed):
        assert re.findall(r"Open answer \d+", shown) == ["Open answer 7"]
        assert "Sure!" not in shown
        assert "Unkind" not in shown


@pytest.mark.slow
def test_results_lead_on_to_an_export_and_a_report(user, finished, run):
    run("--name", "second")
    window = user.open(finished)
    window.show_screen("Results")
    user.settle()
    results = window.screens.results
    assert [step.property("tone") for step in (results.audit, results.report)] == [
        "accent",
        "muted",
    ]

    for name in ("second-corrected.csv", "second-corrected-2.csv"):
        user.control(Qt.Key.Key_E)
        dialog = user.dialog(ExportDialog)
        assert name in dialog.place.text()
        user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
        assert str(finished.with_name(name)) in user.answer()
        assert "Question 10?" in finished.with_name(name).read_text("utf-8")

    user.click(results.report)
    user.click(user.dialog(ConfirmExamplesDialog).go_on)
    dialog = user.dialog(ReportDialog)
    runs = dialog.runs

    def rows():
        user.qtbot.wait(20)
        boxes = (runs.visualItemRect(runs.item(row)) for row in range(runs.count()))
        return [(runs.viewport().mapTo(dialog, box.topLeft()), box.size()) for box in boxes]

    before = rows()
    box = runs.visualItemRect(runs.item(0))
    tick = box.center()
    tick.setX(box.left() + 14)
    user.qtbot.mouseClick(runs.viewport(), Qt.MouseButton.LeftButton, pos=tick)
    assert runs.item(0).checkState() is Qt.CheckState.Checked
    assert rows() == before
    dialog.reject()


def test_a_chart_shows_a_busy_sign_until_it_is_drawn(qtbot):
    painter = Worker("charts", None)
    view = ChartView(painter)
    qtbot.addWidget(view)
    view.resize(400, 200)
    view.show()
    for title in ("First", "Second"):
        view.show_chart(Bars("bars", title, ("Share",), (("Row", (ChartMark(0.5, "50"),)),)))
        assert view.busy_sign.isVisible()
        qtbot.waitUntil(lambda: view.is_drawn, timeout=30_000)
        assert not view.busy_sign.isVisible()

    # New figures: the old picture must not pass for them while the text round it has changed.
    view.show_chart(Bars("bars", title, ("Share",), (("Row", (ChartMark(0.6, "60"),)),)))
    assert view.is_outdated and view.busy_sign.isVisible()
    qtbot.waitUntil(lambda: view.is_drawn, timeout=30_000)
    assert not (view.is_outdated or view.busy_sign.isVisible())
    painter.close()


def sentences_outside_the_command_line():
    for path in (scenario.ROOT / "fine_gui").rglob("*.py"):
        source = path.read_text("utf-8")
        if "cli" in path.parts or "--" not in source or path.name == "before_qt.py":
            continue
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        for node in nodes:
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if is_text and node not in docstrings:
                yield node.value


def test_no_message_in_the_window_names_one_of_our_flags():
    of_other_programs = {"--no-prefill-assistant", "--no-log-samples"}
    sentences = sentences_outside_the_command_line()
    # A line that begins with # is a comment in a file that the app writes.
    shown = [without_flags(text) for text in sentences if not text.startswith("# ")]
    named = {flag for text in shown for flag in re.findall(r"[ (](--[a-z][a-z-]+)", text)}
    assert named - of_other_programs == set()
    assert without_flags("Name your CA file (--ca-file, or the Run menu)").endswith(
        "(the Run menu)"
    )
    assert without_flags("Raise the cap. Its flag is --max-tokens.") == "Raise the cap."
