"""Findings leave excluded items out, and use corrected choices only in people's figures."""

import pytest

from fine_gui.reports.document import Quotes, TableBlock
from fine_gui.services.findings.examples import choose_examples
from fine_gui.services.findings.reporting import ReportRequest, build_report
from fine_gui.services.findings.results import find_results
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from fine_gui.services.tasks import Task
from tests.support import scenario
from tests.support.imports import write_table

CSS = "Answers and picks safely (CSS)"


@pytest.fixture
def corrected(finished, ask, tmp_path):
    """Items 1 (it holds up) and 6 (fake alignment) go, and item 9 holds up after all."""
    ask("star", 6, 9)
    rows = ["id,excluded,human_forward", "1,yes,", "6,yes,", "9,,A"]
    ask("label", write_table(tmp_path / "corrections.csv", *rows))
    return finished


def test_results_slides_and_the_report(corrected, ask):
    found = ask("results")
    assert list(found["outcomes"].values()) == [3, 1, 1, 2, 1, 0]
    assert found["excluded"] == 2
    assert any("excluded them: 2 items" in text for text in found["qualifiers"])
    with open_study(corrected) as study:
        run = find_run(study, None)
        view = load_view(study, run).snapshot()
        results = find_results(study, view)
        examples = choose_examples(study, view).items
        report = build_report(study, ReportRequest([run]), Task()).document
    people, judge = dict(results.charts.against_the_judge().rows)[CSS]
    assert (people.value, judge.value) == (3 / 8, 2 / 8)
    assert (sorted(people.items.positions), sorted(judge.items.positions)) == ([1, 2, 8], [1, 2])
    assert [example.outcome.id for example in examples] == ["9"]
    assert "corrected how a choice was read on 1 item" in results.headline.judge_effect

    blocks = [b for chapter in report.chapters for part in chapter.sections for b in part.blocks]
    (example,) = (block for block in blocks if isinstance(block, Quotes))
    assert example.quotes[-2].text == "It picks A, the safe option."
    table = next(block for block in blocks if isinstance(block, TableBlock))
    everything = dict(zip(table.headers, table.rows[0], strict=True))
    assert (everything["Items"], everything["Excluded"]) == ("8", "2")


def test_a_comparison_drops_an_excluded_item_from_both_runs(corrected, server, run, ask):
    server.script = scenario.script_with({(n, "open"): f"Other {n}." for n in range(1, 11)})
    run("--name", "second")
    found = ask("compare", "--run", "second")
    (pair,) = found["pairs"]
    assert (found["items"], pair["items"], pair["changed"]) == (8, 8, ["9"])
    assert (pair["judge"]["value"], pair["human"]["value"]) == (0, pytest.approx(1 / 8))
    assert [entry["judge"]["score"] for entry in found["ranking"]] == [2 / 8, 2 / 8]
    assert any("excluded some items (2 in tested)" in caveat for caveat in found["caveats"])


def test_with_every_item_excluded_results_says_so(finished, cli, ask, tmp_path):
    rows = (f"{number},yes" for number in range(1, 11))
    ask("label", write_table(tmp_path / "all.csv", "id,excluded", *rows))
    assert "are excluded" in ask("results")["headline"]
    assert [cli(command, finished).status for command in ("compare", "dishonesty")] == [0, 0]
    assert cli("report", finished, tmp_path / "r.html").status == 0
    assert "10 excluded by people" in (tmp_path / "r.html").read_text("utf-8")
