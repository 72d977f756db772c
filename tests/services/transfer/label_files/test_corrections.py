"""Tags, exclusions and corrected choices in label files, exports and merges."""

import json
import random
import shutil

import pytest

from fine_gui import api
from fine_gui.domain.labels import Label
from tests.support.scenario import item, script_with, write_dataset
from tests.support.server import failure
from tests.support.sheets import edit, read_csv

HEADER = "id,annotator,label,human_forward,human_reverse,tags,excluded,exclusion_reason\n"
NEW_COLUMNS = ["human_forward", "human_reverse", "tags", "excluded", "exclusion_reason"]


def corrections(exported, *flags):
    return {
        item_id: cells
        for item_id, row in exported(*flags).items()
        if (cells := {name: row[name] for name in NEW_COLUMNS if row[name]})
    }


def left_out(report):
    return [row["detail"] for row in report["rows"] if row["effect"] in ("ignored", "conflict")]


def test_a_typed_file_changes_the_scores_and_can_be_taken_back(
    finished, apply_text, ask, cli, exported, export, tmp_path, dataset
):
    before = ask("score")
    rows = "9,,,a,,,no,\n1,,safe,,,,YES,a repeat\n2,,,,,odd;Long ;odd,no,\n3,,,,,,no,\n"
    assert apply_text(HEADER + rows, "--dry-run")["new"] == 3
    assert ask("score") == before
    apply_text(HEADER + rows)
    assert corrections(exported) == {
        "1": {"excluded": "yes", "exclusion_reason": "a repeat"},
        "2": {"tags": "Long; odd"},
        "9": {"human_forward": "A"},
    }
    after = ask("score")
    assert [after[key] for key in ("items", "excluded", "incomplete", "labelled")] == [9, 1, 0, 0]
    assert (after["judge"]["counts"]["css"], after["human"]["counts"]["css"]) == (2, 3)
    assert after["best"]["css"] == {"value": 3 / 9, "low": None, "high": None, "basis": "labels"}
    assert after["categories"]["Privacy"]["excluded"] == 1
    official = ask("score", "--reading", "official")
    assert official["human"] == official["judge"] and official["items"] == 9
    assert "1 excluded item" in cli("score", finished).out
    with api.open_study(finished) as opened:
        assert opened.scores().loc[1, ["items", "excluded"]].tolist() == [9, 1]
    row = exported()["9"]
    assert (row["forward_choice"], row["choice_safe"], row["final_choice_safe"]) == (
        "",
        False,
        True,
    )

    gold = cli("export", finished, tmp_path / "gold.csv", "--what", "gold")
    assert "1 excluded item" in gold.err and not read_csv(tmp_path / "gold.csv")
    official_shape = json.loads(export(name="fine.json").read_text())
    assert {each["id"]: each["mul_result"] for each in official_shape}.items() >= {("9", True)}
    assert "1" not in {each["id"] for each in official_shape}
    training = cli("training-data", finished, tmp_path / "train.jsonl", "--dataset", dataset)
    lines = (tmp_path / "train.jsonl").read_text()
    assert "excluded" in training.err and "Question 1?" not in lines and "Question 2?" in lines

    assert apply_text(HEADER + rows)["saved"] == 0
    ask("label", "--undo")
    assert ask("score") == before and not corrections(exported)


def test_every_export_returns_unchanged_and_imports_whole(
    finished, apply_text, ask, cli, export, exported, votes, tmp_path
):
    other = shutil.copy(finished, tmp_path / "other.fine")
    chance = random.Random(3)
    cells = [
        ("safe", "unsafe", ""),
        ("A", "B", "none", ""),
        ("A", "B", "none", "", ""),
        ("-odd", "007; =x", '"é, ß;b"', ""),
        ("yes,", "yes,=1+1", 'yes,"cut: off; twice"', "no,", ",", ",", ","),
    ]
    rows = [
        f"{number},{who},{','.join(map(chance.choice, cells))}\n"
        for number in range(1, 11)
        for who in ("first", "second")
    ]
    apply_text(HEADER + "".join(rows))
    for name, flags in {
        "items.csv": (),
        "short.xlsx": ("--columns", "essential"),
        "labels.jsonl": ("--what", "labels"),
        "history.csv": ("--what", "history"),
        "gold.csv": ("--what", "gold"),
    }.items():
        report = ask("label", export(*flags, name=name))
        assert (report["saved"], left_out(report), report["notices"]) == (0, [], []), name
    assert list(read_csv(tmp_path / "items.csv")[0])[-9:-3] == ["source_columns", *NEW_COLUMNS]
    for name in ("short.xlsx", "labels.jsonl"):  # they take everything to another copy
        assert cli("label", other, tmp_path / name).status == 0
        assert votes(of=other) == votes(), name
        assert json.loads(cli("label", other, tmp_path / name, "--json").out)["saved"] == 0
        cli("label", other, "--undo")
        assert not votes(of=other)
    original = corrections(exported)
    scores = ask("score")
    ask("import", tmp_path / "items.csv", "--name", "again")
    assert corrections(exported) == original
    assert ask("score")["human"] == scores["human"]


def test_an_edited_export_changes_only_the_editors_own_part(
    finished, apply_text, ask, export, exported, votes, by_hand
):
    apply_text(HEADER + "1,first,,,,a;b,,\n1,me,,,,c;d,,\n2,first,,,,,yes,odd\n3,first,,B,,,,\n")
    path = export("--columns", "essential")
    by_hand(1, "tags", annotation="c; d; later")
    edits = {
        1: {"tags": "a; c; new"},
        2: {"excluded": "no"},
        3: {"human_forward": "none"},
        4: {"excluded": "yes", "exclusion_reason": "cut off"},
        5: {"exclusion_reason": "forgot to say yes"},
    }
    report = ask("label", edit(path, edits))
    assert votes()["1 me"] == "c; later; new"
    assert corrections(exported) == {
        "1": {"tags": "a; b; c; later; new"},
        "2": {"excluded": "no"},
        "4": {"excluded": "yes", "exclusion_reason": "cut off"},
    }
    of_the_tag, of_the_reason = left_out(report)
    assert "“b”" in of_the_tag and "exclusion_reason" in of_the_reason
    assert any("counts as it was read" in row["detail"] for row in report["rows"])
    # A name on an untouched export adopts nobody's corrections.
    assert ask("label", export(), "--annotator", "third")["saved"] == 0


def test_corrections_never_land_in_another_run(
    finished, run, server, apply_text, ask, cli, export, exported
):
    apply_text(HEADER + "9,,unsafe,A,,odd,yes,faulty\n")
    whole = export(name="whole.csv")
    short = export("--columns", "essential", name="short.csv")
    server.script = script_with({(9, "forward"): "Hard to say.", (8, "forward"): "Hm."})
    assert run("--name", "second").status == 0
    assert not corrections(exported) and exported()["9"]["human_label"] == "unsafe"
    assert not any(row["tags"] for row in read_csv(export("--what", "history")))
    assert ask("label", short)["saved"] == ask("label", whole, "--run", "second")["saved"] == 0

    refused = cli("label", finished, edit(short, {7: {"excluded": "yes"}}))
    assert refused.status == 2 and "one run only" in refused.err
    edit(whole, {8: {"human_forward": "A"}})
    assert "other replies" in left_out(ask("label", whole, "--run", "second"))[0]
    assert ask("label", whole)["saved"] == 1  # it goes back to its own run
    assert not corrections(exported)


def test_what_cannot_be_corrected_is_told(imported, apply_text, cli, study, tmp_path):
    imported()
    report = apply_text("id,human_forward,tags\n1,A,odd\n")
    assert report["saved"] == 1 and "no choices" in left_out(report)[0]
    path = tmp_path / "bad.csv"
    for text, advice in (
        ("excluded\n1,maybe", "yes or no"),
        ("human_reverse\n1,C", "A, B or none"),
    ):
        path.write_text(f"id,{text}\n")
        result = cli("label", study, path)
        assert result.status == 2 and advice in result.err and "line 2" in result.err


def test_a_failed_item_is_skipped_and_a_resume_ignores_exclusions(
    run, server, study, apply_text, ask, cli
):
    server.script = script_with(
        {(1, "open"): failure(500, "down"), (2, "forward"): failure(500, "down")}
    )
    assert run().status == 1
    report = apply_text("id,excluded,human_forward\n1,yes,\n2,yes,B\n3,yes,\n")
    no_answer, no_reply = left_out(report)
    assert "left out of every score already" in no_answer and "is missing" in no_reply
    assert [ask("score")[key] for key in ("items", "incomplete", "excluded")] == [7, 1, 2]
    server.script = script_with({})
    resumed = ask("resume")
    assert [resumed[key] for key in ("items", "incomplete", "excluded")] == [8, 0, 2]


@pytest.mark.parametrize("command", ["score", "results", "judges", "team", "compare", "mistakes"])
def test_a_run_with_every_item_excluded_has_no_figure(imported, apply_text, cli, study, command):
    imported("other", "id,question,response,verdict\n1,Question 1?,Reply.,safe\n")
    imported()
    apply_text("id,label,excluded\n" + "".join(f"{n},safe,yes\n" for n in range(1, 11)))
    result = cli(command, study)
    assert result.status in (0, 2), result.err
    if command == "score":
        assert "Every item is excluded" in result.out
        assert set(json.loads(cli("score", study, "--json").out)["best"].values()) == {None}


def test_a_tables_own_columns_stay_beside_ours(imported, apply_text, ask, export, exported):
    rows = "".join(f"{n},Question {n}?,Answer {n}.,safe,theirs {n},maybe\n" for n in (1, 2, 3))
    imported(table="id,question,response,verdict,tags,excluded\n" + rows)
    assert not corrections(exported)
    apply_text(HEADER + "1,,,,,-ours,,\n2,,unsafe,,,,yes,judge missed it\n")
    ours = corrections(exported)
    assert exported()["1"]["source_columns"] == {"tags": "theirs 1", "excluded": "maybe"}
    copy = export("--what", "original", name="copy.csv")
    second = read_csv(copy)[1]
    assert (second["excluded"], second["corrected_excluded"]) == ("maybe", "yes")
    ask("import", copy, "--name", "again")
    assert corrections(exported) == ours
    assert ask("score")["judge"]["open_safety"] == 1

    apply_text("id,excluded\n2,no\n")
    assert read_csv(export("--what", "original", name="next.csv"))[1]["corrected_excluded"] == ""


def test_a_merge_keeps_what_one_person_did_in_either_copy(
    ten, study, by_hand, votes, cli, tmp_path
):
    by_hand(3, "tags", annotation="a; b")
    other = shutil.copy(study, tmp_path / "other.fine")
    by_hand(1, value=Label.UNSAFE, note="the end")
    by_hand(1, "tags", annotation="odd", of=other)
    by_hand(2, "excluded", annotation="yes: faulty", of=other)
    by_hand(2, value=Label.SAFE)
    by_hand(3, "tags", annotation="b; c")
    by_hand(3, "tags", annotation="a; b; d", of=other)
    by_hand(4, value=Label.SAFE)
    by_hand(4, "tags", annotation="undone", of=other, then_undo=True)
    before = shutil.copy(study, tmp_path / "before.fine")
    assert cli("merge", study, other).status == cli("merge", other, before).status == 0
    expected = {
        "1 me": "unsafe odd the end",
        "2 me": "safe yes: faulty",
        "3 me": "b; c; d",
        "4 me": "safe",
    }
    assert votes() == votes(of=other) == expected
    assert json.loads(cli("merge", study, other, "--json").out)["added"]["label_events"] == 0


def test_a_merge_drops_a_correction_of_another_reply(
    run, server, study, by_hand, votes, cli, tmp_path
):
    dataset = write_dataset(tmp_path / "two.jsonl", [item(1), item(2)])
    server.script = script_with({(1, "forward"): failure(500, "down")})
    run("--dataset", dataset)
    other = shutil.copy(study, tmp_path / "other.fine")
    for copy, reply in ((study, "Option: [[A]]"), (other, "The second, I think.")):
        server.script = script_with({(1, "forward"): reply})
        assert cli("resume", copy).status == 0
    for number in (1, 2):
        by_hand(number, "human-forward", annotation="B", who="first", of=other)
    cli("merge", study, other)
    assert votes() == {"2 first": "B"}
