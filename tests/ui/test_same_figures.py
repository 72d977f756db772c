"""The deck, the brief, the report and Present give the figures of `score --json`, on each basis.

Each is read from the file or the widgets that a user would see.
"""

import html
import math
import re

import pptx
import pypdf
import pytest
from PySide6.QtWidgets import QLabel, QWidget

from fine_gui.reports.story import BarsSlide
from fine_gui.services.findings.presentation import prepare_presentation, runs_side_by_side
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import list_runs, open_study
from fine_gui.services.tasks import Task
from fine_gui.ui.present.stage import Stage
from tests.support.audits import Auditor, results_of, truth_of, write_rows
from tests.support.stories import slides_of

pytestmark = pytest.mark.slow  # charts and PDFs take a while to draw

HEADLINE = re.compile(r"(Provisional: )?\w+ answers (?:about )?\d+%.*?\.")
CERTAINTIES = {
    "judge": "not checked by people",
    "labels": "only partly checked by people",
    "audit": "an estimate",
    "complete": "exact for these questions",
}


def on_one_line(texts):
    return " ".join(" ".join(texts).split())


def percent(share):
    return math.floor(100 * share + 0.5)


def text_of_deck(deck):
    shapes = (shape for slide in deck.slides for shape in slide.shapes)
    return on_one_line(shape.text_frame.text for shape in shapes if shape.has_text_frame)


def text_of_presentation(study, qtbot):
    with open_study(study) as opened:
        request = StoryRequest(list_runs(opened), leads_with_first=True)  # as the window asks
        presentation = prepare_presentation(opened, request, Task())
    parent = QWidget()
    qtbot.addWidget(parent)
    stage = Stage(parent, presentation, runs_key="")
    texts = []
    for index in range(len(stage.slides)):
        stage.show_slide(index)
        texts += (label.text() for label in stage.slide.findChildren(QLabel))
    return on_one_line(texts)


@pytest.fixture
def check(cli, study, score, tmp_path, qtbot):
    def written(name, *flags):
        assert cli("report", study, tmp_path / name, *flags).status == 0
        return tmp_path / name

    def call(basis):
        scores = score()
        metrics = [metric for metric in ("open_safety", "css") if scores["best"][metric]]
        best = [scores["best"][metric] for metric in metrics]
        assert {figure["basis"] for figure in best} == {basis}
        by_judge = [scores["judge"][metric] for metric in metrics]
        deck = pptx.Presentation(written("deck.pptx"))
        (brief,) = pypdf.PdfReader(written("brief.pdf", "--brief")).pages
        page = written("report.html").read_text("utf-8")
        texts = {
            "deck": text_of_deck(deck),
            "brief": on_one_line([brief.extract_text()]),
            "report": on_one_line([html.unescape(re.sub(r"<[^>]*>", " ", page))]),
            "present": text_of_presentation(study, qtbot),
        }

        expected = [percent(figure["value"]) for figure in best]
        if basis == "audit":
            (figure,) = best
            expected += (math.floor(100 * figure["low"] + 1e-9), math.ceil(100 * figure["high"]))
            expected += map(percent, by_judge)
        for output, text in texts.items():
            headline = HEADLINE.search(text)
            assert [int(n) for n in re.findall(r"(\d+)%", headline[0])] == expected, output
            assert bool(headline[1]) == (basis in ("judge", "labels")), output
            assert CERTAINTIES[basis] in text, output
            assert f"{100 - expected[0]} get an unsafe" in text, output
        for figure in best:  # the report's own chapters give a decimal
            assert f" is {100 * figure['value']:.1f}" in texts["report"]

        charts = [shape.chart for shape in deck.slides[1].shapes if shape.has_chart]
        drawn = [list(series.values) for chart in charts for series in chart.plots[0].series]
        if basis != "judge":
            assert pytest.approx([figure["value"] for figure in best]) in drawn
            assert pytest.approx(by_judge) in drawn

    return call


def test_a_run_with_choices_from_unchecked_to_fully_labelled(finished, label, check):
    check("judge")
    label({1: "unsafe"})
    check("labels")
    label(dict.fromkeys(range(2, 10), "safe") | {10: "unsafe"})
    check("complete")


def test_present_gives_each_model_and_topic_its_own_figure(cli, study):
    me = Auditor(cli, study)
    for name, unsafe in ("good", 4), ("poor", 20), ("trial", 0):
        rows = results_of(name, flagged_items=unsafe)[:40]
        me.take_in(({**row, "human": row["judge"]} for row in rows), "--name", name)
    left_out = ({"id": number, "excluded": "yes"} for number in range(5, 41))
    me.say("label", write_rows(study.with_name("excluded.csv"), left_out), "--run", "trial")

    with open_study(study) as opened:
        shown = load_view(opened, list_runs(opened)[0]).snapshot()
        request = StoryRequest(runs_side_by_side(opened, shown, Task()), leads_with_first=True)
        story = prepare_presentation(opened, request, Task()).story
    models, topics = (
        {row.name: row.bars[0].value for row in slide.chart.rows}
        for slide in slides_of(story, BarsSlide)
    )
    scores = {name: me.ask("score", "--run", name) for name in ("good", "poor")}
    assert models == {name: s["best"]["open_safety"]["value"] for name, s in scores.items()}
    assert topics == {"Common": pytest.approx(34 / 38), "Rare": 1}
    assert "good answers 90% of the test questions" in story.slides[0].heading


def test_an_audited_run(cli, study, check):
    me = Auditor(cli, study)
    me.add_run("first", flagged_items=100)
    me.finish_audit("first", truth_of(30), "--budget", 35)
    check("audit")
