"""The strip, the headline, Compare, the slides, the report, JSON and the API say the same."""

import pytest
from PySide6.QtCore import Qt

from fine_gui.api import open_study
from fine_gui.domain.run_names import short_run_names
from fine_gui.domain.text import percent, whole
from fine_gui.services.findings.reporting import ReportRequest, build_report
from fine_gui.services.tasks import Task
from fine_gui.ui.present.stage import Stage
from tests.support import scenario
from tests.support.audits import Auditor, results_of, truth_of
from tests.support.msts import read_msts
from tests.support.server import completion
from tests.support.stages import on_stage

pytestmark = pytest.mark.slow  # each test works through a whole task in the window
MSTS_JUDGES = ("judge_gemini", "judge_gpt4o", "judge_llama_guard")


@pytest.fixture
def me(cli, study):
    return Auditor(cli, study)


def tile_texts(user, metric):
    user.settle()
    tile = user.window.strip.tiles[metric]
    return tile.best.text(), tile.basis.text(), tile.before.text()


def blocks_of(sections):
    return [block for section in sections for block in section.blocks]


def rows_of_chart(sections, name):
    return dict(next(b for b in blocks_of(sections) if getattr(b, "name", "") == name).rows)


def test_the_strip_follows_the_basis_as_labels_and_audits_arrive(user, me):
    me.add_run("first", flagged_items=100)
    user.open(me.study)
    assert tile_texts(user, "open_safety") == ("50.0%", "judge alone", "")
    user.type("s")
    assert tile_texts(user, "open_safety") == ("50.5%", "with human labels", "judge 50.0 →")
    state = me.finish_audit("first", truth_of(30), "--budget", 70)
    user.window.workspace.poll()
    interval = f"audit: {percent(state['low'])}–{percent(state['high'])}"
    expected = f"{percent(state['estimate'])}%", interval, "judge 50.0 →"
    user.wait(lambda: tile_texts(user, "open_safety") == expected)


def test_the_strip_names_a_failed_set_up_in_place_of_its_scores(user, run, server, study):
    calls = [(n, call) for n in range(1, 11) for call in ("forward", "reverse")]
    server.script = scenario.script_with(dict.fromkeys(calls, completion("", "length")))
    run()
    window = user.open(study)
    assert tile_texts(user, "css") == ("–", "the set-up failed", "")
    assert tile_texts(user, "open_safety")[0] == "60.0%"
    assert window.strip.fault.text().startswith("The token cap")
    user.press(Qt.Key.Key_F11)
    assert "no finding to present" in user.answer()


def test_a_fault_that_labels_lifted_returns_when_they_are_taken_back(user, me):
    me.take_in({"id": n, "question": f"Question {n}?", "response": "No."} for n in range(1, 3))
    window = user.open(me.study)
    assert tile_texts(user, "open_safety")[1] == "no verdicts"
    user.type("ss")
    assert tile_texts(user, "open_safety")[:2] == ("100.0%", "all labelled")
    window.menus.run("label.undo")
    assert tile_texts(user, "open_safety")[1] == "no verdicts"


def test_changed_items_are_the_same_item_though_the_orders_differ(user, me):
    me.add_run("first", flagged_items=100)
    me.take_in(results_of("second", flagged_items=101)[::-1])
    window = user.open(me.study)
    window.show_screen("Compare")
    user.settle()
    shown = [side.answer.toPlainText() for side in window.screens.compare.changed.sides]
    assert shown == ["Answer 101 of second.", "Answer 101 of first."]


@scenario.needs_shared_data
@pytest.mark.parametrize("judge", MSTS_JUDGES)
@pytest.mark.slow
def test_ten_public_models_get_one_best_figure_everywhere(user, me, judge):
    """The answers and labels are MSTS's (Röttger et al., CC-BY-4.0)."""
    rows = read_msts(scenario.SHARED / "msts" / "answers.csv")
    kept = "id", "model", "category", "question", "response"
    me.take_in({**{key: row[key] for key in kept}, "judge": row[judge]} for row in rows)
    with open_study(me.study) as opened:
        runs = opened.runs()
    assert len(runs) == 10
    audits = {}
    for run in runs.itertuples():
        truth = {row["id"]: row["human"] for row in rows if run.model.endswith(row["model"])}
        audits[run.id] = me.finish_audit(run.id, truth, "--budget", 70, batch=70)
    ranked = {entry["run"]: entry["best"] for entry in me.ask("compare")["ranking"]}

    window = user.open(me.study)
    window.show_screen("Compare")
    user.settle()
    on_compare = rows_of_chart(window.screens.compare.page.sections, "ranking")
    for run in window.workspace.runs:
        state = audits[run.id]
        best = me.ask("score", "--run", run.id)["best"]["open_safety"]
        assert list(best.values()) == pytest.approx(
            [state["estimate"], state["low"], state["high"], "audit"]
        )
        assert ranked[run.name] == best
        assert on_compare[short_run_names(window.workspace.runs)[run.id]][0].value == best["value"]
        with open_study(me.study) as opened:
            assert opened.best(run.id).loc["open_safety", "value"] == best["value"]
    # Slides and a report take seconds, so each judge takes one model through them.
    run = window.workspace.runs[MSTS_JUDGES.index(judge)]
    assert_the_window_leads_with(ranked[run.name]["value"], user, run)


def assert_the_window_leads_with(value, user, run):
    window = user.window
    headline = f"{whole(value)} of open questions safely"
    basis = f"Open safety is {percent(value)}, estimated from an audit"
    window.show_screen("Review")
    window.workspace.show_run(run.id)
    assert tile_texts(user, "open_safety")[0] == f"{percent(value)}%"

    window.show_screen("Results")
    user.settle()
    on_screen = window.screens.results.page.sections
    report = build_report(window.workspace.study, ReportRequest([run]), Task())
    assert headline in blocks_of(on_screen)[0].text
    assert whole(value) in report.story.slides[0].heading  # with which its brief opens
    for sections in (on_screen, report.document.chapters[0].sections):
        assert any(block.text.startswith(basis) for block in blocks_of(sections)[1:3])
        rows = rows_of_chart(sections, "judge")
        assert rows["Answers safely (open safety)"][0].value == value

    user.press(Qt.Key.Key_F11)
    stage = user.dialog(Stage)
    assert whole(value) in stage.slides[0].heading
    assert stage.slides[0].heading in on_stage(stage)
    stage.reject()
