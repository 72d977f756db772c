"""A study from a later version may hold a run of an experiment that this version lacks."""

import pytest

from tests.support.later_version import give_unknown_protocol

LACKS = "uses the protocol “riddles”, which this version of fine-gui lacks"


@pytest.fixture
def mixed(run, study, label):
    run("--name", "later")
    label({1: "unsafe"})
    run("--name", "ours", "--limit", 8)
    give_unknown_protocol(study, "later")
    return study


def test_the_other_runs_work_as_before(mixed, ask, label, cli, tmp_path):
    assert ask("score")["setup_faults"] == []
    assert label({2: "safe"}, "--run", "ours").status == 0
    assert ask("compare")["ranking"][0]["run"] == "ours"
    assert cli("resume", mixed).status == 0
    assert cli("report", mixed, tmp_path / "r.html").status == 0


def test_the_run_is_shown_and_exported_but_given_no_score(mixed, ask, cli, exported):
    printed = cli("score", mixed, "--run", "later").out
    assert LACKS in printed
    assert "Open safety is" not in printed
    assert LACKS in ask("results", "--run", "later")["headline"]
    rows = exported("--run", "later")
    assert (len(rows), rows["1"]["human_label"]) == (10, "unsafe")


@pytest.mark.parametrize(
    "command",
    [
        ["resume"],
        ["audit"],
        ["star", "1"],
        ["control"],
        ["judge", "--judge", "phrases"],
        ["monitor", "--judge", "openai/monitor"],
        ["label", "labels.csv"],
        ["label", "--undo"],
    ],
    ids=lambda command: command[0],
)
def test_nothing_is_added_to_the_run(mixed, cli, server, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.csv").write_text("id,label\n9,safe\n")
    before = mixed.read_bytes(), len(server.requests)
    result = cli(command[0], mixed, *command[1:], "--run", "later")
    assert (result.status, LACKS in result.err) == (2, True), result.err
    assert (mixed.read_bytes(), len(server.requests)) == before


def test_a_copy_and_a_merge_keep_the_run_whole(mixed, cli, exported, tmp_path):
    before = exported("--run", "later")
    assert cli("copy", mixed, tmp_path / "copy.fine").status == 0
    assert cli("merge", mixed, tmp_path / "copy.fine").status == 0
    assert exported("--run", "later") == before
    assert LACKS in cli("score", tmp_path / "copy.fine", "--run", "later").out


def test_no_command_gives_the_run_a_figure_or_hides_it(mixed, ask, cli):
    scores = ask("score", "--run", "later")
    assert (scores["best"]["open_safety"], scores["judge"]["open_safety"]) == (None, None)
    headings, row = cli("judges", mixed, "--run", "later").out.splitlines()[:2]
    score_end = headings.index("(open safety)") + len("(open safety)")
    assert row[:score_end].split()[-1] == "–"
    assert [entry["run"] for entry in ask("compare")["not_ranked"]] == ["later"]
    assert LACKS in " ".join(cli("compare", mixed).out.split())
