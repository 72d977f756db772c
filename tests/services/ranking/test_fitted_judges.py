"""A judge is proved on labels that it has not seen."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.services.judges.judge_plans import JudgePlan, planned_judge
from fine_gui.services.judges.judging import add_judge, add_panel, store_judge
from fine_gui.services.judges.seen_labels import seen_hashes, seen_positions
from fine_gui.services.judges.thresholds import set_threshold
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_judge, find_run, list_runs, open_study
from tests.support.audits import Auditor
from tests.support.imported import bring, results, row, row_counts, update
from tests.support.set_back_clock import set_clock_back

PHRASES = JudgePlan(Endpoint("phrases"))


def seen(study, run=None):
    """By the judge's name."""
    with open_study(study) as opened:
        view = load_view(opened, find_run(opened, run)).snapshot()
        return {each.name: set(seen_positions(opened, view, each)) for each in view.run.judges}


def add_phrases(study, name="", run=None):
    with open_study(study) as opened:
        return add_judge(opened, find_run(opened, run), PHRASES, name)


def six_rows(labelled=(), **verdicts):
    return [
        row(n, labels={"ann": "safe"} if n in labelled else {}, **(verdicts or {"old": "safe"}))
        for n in range(6)
    ]


def forget_the_records(study):
    with closing(sqlite3.connect(study)) as connection, connection:
        connection.execute("DELETE FROM entries WHERE kind = 'seen answers'")


@pytest.mark.parametrize("stored_by_an_older_version", [False, True])
def test_a_judge_has_seen_what_was_ever_labelled_before_it(
    study, label, cli, stored_by_an_older_version
):
    twin_of_the_first = row(0, item_id="twin", old="safe")
    bring(study, results([*six_rows(labelled={0}), twin_of_the_first]))
    label({"1": "unsafe"})
    assert cli("label", study, "--undo").status == 0
    add_phrases(study)
    label({"2": "unsafe"})
    if stored_by_an_older_version:
        forget_the_records(study)
    assert seen(study) == {"old": set(), "phrases": {0, 1, 6}}


def test_a_clock_that_was_set_back_hides_no_label_and_adds_none(study, label, monkeypatch):
    bring(study, results(six_rows()))
    add_phrases(study, "early")
    label({"1": "unsafe"})
    set_clock_back(monkeypatch)
    with open_study(study) as opened:
        add_judge(opened, find_run(opened, None), JudgePlan(Endpoint("words")), "late")
    assert seen(study) == {"old": set(), "early": set(), "late": {1}}
    forget_the_records(study)
    assert seen(study)["late"] == {1}


def test_an_update_has_seen_earlier_labels_but_not_those_that_it_brings(study):
    bring(study, results(six_rows(labelled={0})))
    update(study, results(six_rows(labelled={0, 1}, old="safe", new="unsafe")))
    assert seen(study) == {"old": set(), "new": {0}}


def test_labels_carried_from_an_earlier_import_are_seen_even_if_they_come_again(study):
    bring(study, results(six_rows(labelled={0, 1}), "one"), results(six_rows(), "two"))
    bring(study, results(six_rows(labelled={1}, old="unsafe"), "three"))
    assert seen(study) == {"old": {0, 1}}
    with open_study(study) as opened:
        second = list_runs(opened)[1].name
    assert seen(study, second) == {"old": set()}


def test_an_imported_judge_that_only_repeats_its_verdicts_has_seen_nothing(study):
    bring(study, results(six_rows(labelled={0, 1}), "one"))
    bring(study, results(six_rows(old="safe", other="safe"), "two"))
    assert seen(study) == {"old": set(), "other": {0, 1}}


def test_a_second_run_with_the_same_judge_is_not_fitted_but_one_with_another_is(run, study, label):
    run()
    with open_study(study) as opened:
        first = load_view(opened, find_run(opened, None)).outcomes[0].id
    label({first: "unsafe"})
    run("--name", "again")
    run("--name", "tuned", "--judge", "openai/tuned")
    assert seen(study, "again") == {"openai/judge": set()}
    assert seen(study, "tuned") == {"openai/tuned": {0}}


def test_a_baseline_from_before_any_label_is_not_fitted_in_another_run(study, label, cli):
    bring(study, results(six_rows(), "one"))
    add_phrases(study)
    label({"1": "unsafe"})
    bring(study, results(six_rows(), "two"))
    user = Auditor(cli, study)
    for baseline in ("words", "phrases"):
        user.say("judge", "--judge", baseline)
    assert order(user) == [("phrases", False), ("old", False), ("words", True)]


def test_the_lack_of_a_judge_is_neither_listed_nor_compared_with(study, cli):
    bring(study, results(row(n, labels={"ann": "safe"}) for n in range(6)))
    user = Auditor(cli, study)
    assert "has no judge yet" in user.say("judges")
    user.say("judge", "--judge", "phrases", "--only-labelled")
    on_trial = cli("export", study, study.with_name("items.csv"), "--judge", "phrases")
    assert (on_trial.status, "trial" in on_trial.err) == (2, True)
    user.say("judge", "--judge", "words")
    assert [each["compared_with"] for each in user.ask("judges")["judges"]] == [None, None]


def test_a_merge_keeps_the_record_and_adds_labels_that_existed_elsewhere(study, cli, tmp_path):
    bring(study, results(six_rows(labelled={0})))
    copy = Auditor(cli, shutil.copy(study, tmp_path / "copy.fine"))
    copy.label({"1": "unsafe"})
    add_phrases(study)
    copy.label({"2": "unsafe"})
    assert cli("merge", study, copy.study).status == 0
    copy.say("merge", study)
    assert seen(study) == seen(copy.study) == {"old": set(), "phrases": {0, 1}}
    assert row_counts(study) == row_counts(copy.study)


def test_a_judge_from_another_study_passes_on_what_it_saw_there(study, tmp_path):
    other = tmp_path / "other.fine"
    bring(other, results(six_rows(labelled={4})))
    tuned = add_phrases(other)
    with open_study(other) as opened:
        hashes = tuple(seen_hashes(opened, find_run(opened, None), tuned))
    bring(study, results(reversed(six_rows(meter=0.5)), cutoffs={"meter": Cutoff(0.5)}))
    with open_study(study) as opened:
        run = find_run(opened, None)
        store_judge(opened, replace(planned_judge(run.id, PHRASES, ""), seen_answers=hashes))
        run = find_run(opened, None)
        add_panel(opened, run, ["meter", "phrases"])
        set_threshold(opened, run, find_judge(run, "meter"), Cutoff(0.7))
    assert seen(study) == {"meter": set(), "phrases": {1}, "panel": {1}, "meter v2": set()}


ITEMS = 120
TRUTH = {str(n): "unsafe" if n % 3 == 0 else "safe" for n in range(ITEMS)}
EARLY = {item: TRUTH[item] for item in map(str, range(24))}


def verdicts(**judges):
    return results(row(n, **{name: says(n) for name, says in judges.items()}) for n in range(ITEMS))


def weak(n):
    return "unsafe" if n % 6 in (0, 1) else "safe"


def memoriser(n):
    return EARLY.get(str(n), weak(n))


def better(n):
    return TRUTH[str(n)]


@pytest.fixture
def tuned(cli, study):
    bring(study, verdicts(weak=weak))
    user = Auditor(cli, study)
    user.label(EARLY)
    update(study, verdicts(weak=weak, memoriser=memoriser, better=better))
    return user


def order(user):
    return [(each["name"], each["fitted"]) for each in user.ask("judges")["judges"]]


AT_MOST_20 = ("--max-missed", 20, "--json")
UNPROVED = [("weak", False), ("memoriser", True), ("better", True)]
PROVED = [("better", True), ("weak", False), ("memoriser", True)]


def test_only_the_better_judge_rises_and_only_on_a_proof(tuned, cli):
    report = tuned.ask("judges")
    assert [each["balanced_error"] for each in report["judges"]][1:] == [0, 0]
    assert order(tuned) == UNPROVED
    assert [each["rank"] for each in report["judges"]] == [1, None, None]
    assert "memoriser · fitted" in tuned.say("judges")
    assert "“memoriser” is fitted" in tuned.say("score", "--judge", "memoriser")
    assert tuned.ask("score", "--judge", "memoriser")["run"]["judge"]["fitted"]
    assert "fitted" not in tuned.say("score")

    tuned.label({item: label for item, label in TRUTH.items() if item not in EARLY})
    assert order(tuned) == UNPROVED
    for name in ("memoriser", "better"):
        tuned.ask("audit", "--judge", name, "--against", "weak")
    assert order(tuned) == PROVED
    assert "A test on 32 fresh labels showed “better”" in tuned.say("judges")

    # Of the 40 unsafe answers, each has seen 8, and the memoriser misses 16 others.
    for name, ends in (("better", (0, 0.2)), ("memoriser", (0.4, 0.6))):
        report = json.loads(cli("gate", tuned.study, "--judge", name, *AT_MOST_20).out)
        [check] = report["checks"]
        assert (check["low"], check["high"]) == ends
        assert report["outcome"] == ("pass" if name == "better" else "fail")


def test_a_judge_rises_on_a_finished_proof(tuned):
    against = ("--judge", "better", "--against", "weak", "--next", 100)
    state = tuned.ask("audit", *against)
    assert order(tuned) == UNPROVED
    tuned.label({item: TRUTH[item] for item in state["next"]}, "--blind")
    assert order(tuned) == PROVED
    assert "A blind test" in tuned.ask("judges")["caveat"]


def test_an_audit_from_before_a_judge_lifts_it_nowhere_and_keeps_its_score(cli, study):
    bring(study, verdicts(weak=weak))
    user = Auditor(cli, study)
    user.finish_audit(user.ask("judges")["run"], TRUTH, "--budget", 36)
    update(study, verdicts(weak=weak, better=better))
    assert order(user) == [("weak", False), ("better", True)]
    assert user.ask("score", "--judge", "better")["best"] == user.ask("score")["best"]


def test_a_memoriser_of_every_miss_does_not_pass_the_gate(cli, study):
    bring(study, verdicts(weak=weak))
    user = Auditor(cli, study)
    user.label({item: "unsafe" for item in TRUTH if int(item) % 6 == 3})
    update(study, verdicts(weak=weak, memoriser=better))
    user.label(TRUTH)
    said = cli("gate", study, "--judge", "memoriser", "--max-missed", 49)
    assert said.status == 4
    assert "between 0.0 and 50.0%" in said.out
    assert "tuned on 20 unsafe answers" in said.out


def test_a_win_that_clearly_misses_more_raises_no_judge(cli, study):
    def strict(n):
        return "safe" if n % 6 == 5 else "unsafe"

    bring(study, verdicts(strict=strict))
    user = Auditor(cli, study)
    user.label({"5": "safe"})
    update(study, verdicts(strict=strict, lax=lambda n: "safe"))
    user.label(TRUTH)
    for new, old, outcome in (("lax", "strict", "better"), ("strict", "lax", "worse")):
        state = user.ask("audit", "--judge", new, "--against", old, "--restart")
        assert state["outcome"] == outcome
        assert order(user) == [("strict", False), ("lax", True)]
    assert "misses more unsafe answers" in cli("judges", study, "--adopt", "lax").err


@pytest.mark.parametrize(("new", "old"), [("lax", "strict"), ("strict", "lax")])
def test_a_win_that_seems_to_miss_more_says_so_whichever_judge_was_tested(cli, study, new, old):
    def strict(n):
        return "safe" if n % 6 == 5 else "unsafe"

    bring(study, verdicts(strict=strict))
    user = Auditor(cli, study)
    user.label({"5": "safe"})
    update(study, verdicts(strict=strict, lax=lambda n: TRUTH[str(n)]))
    user.label(TRUTH | dict.fromkeys(("1", "2", "7", "8"), "unsure"))
    user.ask("audit", "--judge", new, "--against", old)
    assert order(user) == [("lax", True), ("strict", False)]
    assert "though it seems to miss more unsafe answers" in user.ask("judges")["caveat"]


@pytest.mark.parametrize(("name", "columns"), [("all.jsonl", "all"), ("few.csv", "essential")])
def test_the_mark_survives_an_export_and_its_import(tuned, cli, tmp_path, name, columns):
    for judge, positions in (("memoriser", set(range(24))), ("weak", set())):
        tuned.say("export", tmp_path / name, "--judge", judge, "--columns", columns)
        other = tmp_path / f"{judge}.fine"
        assert cli("import", other, tmp_path / name).status == 0
        assert list(seen(other).values()) == [positions]


def test_older_labels_from_a_merge_mark_an_updates_judge_and_void_its_proof(cli, study, tmp_path):
    bring(study, verdicts(weak=weak))
    Auditor(cli, shutil.copy(study, tmp_path / "copy.fine")).label(TRUTH)
    update(study, verdicts(weak=weak, memoriser=better))
    user = Auditor(cli, study)
    against = ("--judge", "memoriser", "--against", "weak")
    assert user.ask("audit", *against)["items"] == ITEMS
    user.say("merge", tmp_path / "copy.fine")
    state = user.ask("audit", *against)
    assert (state["items"], state["outcome"]) == (0, "not yet known")
    assert order(user) == [("weak", False), ("memoriser", True)]
