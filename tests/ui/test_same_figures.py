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

from fine_gui.services.findings.presentation import prepare_presentation
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.studies import list_runs, open_study
from fine_gui.services.tasks import Task
from fine_gui.ui.present.stage import Stage
from tests.support.audits import Auditor, truth_of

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
        presentation = prepare_presentation(opened, StoryRequest(list_runs(opened)), Task())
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


def test_an_audited_run(cli, study, check):
    me = Auditor(cli, study)
    me.add_run("first", flagged_items=100)
    me.finish_audit("first", truth_of(30), "--budget", 35)
    check("audit")
