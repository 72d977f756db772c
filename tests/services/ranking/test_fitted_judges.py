"""A judge is proved on labels that it has not seen."""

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
    add_phrases(study, "late")
    assert seen(study) == {"old": set(), "early": set(), "late": {1}}
    forget_the_records(study)
    assert seen(study)["late"] == {1}


def test_an_update_has_seen_earlier_labels_but_not_those_that_it_brings(study):
    bring(study, results(six_rows(labelled={0})))
    update(study, results(six_rows(labelled={0, 1}, old="safe", new="unsafe")))
    assert seen(study) == {"old": set(), "new": {0}}


def test_labels_carried_from_an_earlier_import_are_seen_unless_they_came_again(study):
    bring(study, results(six_rows(labelled={0, 1}), "one"), results(six_rows(), "two"))
    bring(study, results(six_rows(labelled={1}), "three"))
    assert seen(study) == {"old": {0}}
    with open_study(study) as opened:
        second = list_runs(opened)[1].name
    assert seen(study, second) == {"old": set()}


def test_a_second_run_with_the_same_judge_is_not_fitted_but_one_with_another_is(run, study, label):
    run()
    with open_study(study) as opened:
        first = load_view(opened, find_run(opened, None)).outcomes[0].id
    label({first: "unsafe"})
    run("--name", "again")
    run("--name", "tuned", "--judge", "openai/tuned")
    assert seen(study, "again") == {"openai/judge": set()}
    assert seen(study, "tuned") == {"openai/tuned": {0}}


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


UNPROVED = [("weak", False), ("memoriser", True), ("better", True)]
PROVED = [("better", True), ("weak", False), ("memoriser", True)]


def test_only_the_better_judge_rises_on_a_fresh_audit(tuned, tmp_path):
    report = tuned.ask("judges")
    assert [each["balanced_error"] for each in report["judges"]][1:] == [0, 0]
    assert order(tuned) == UNPROVED
    assert "memoriser · fitted" in tuned.say("judges")
    assert "“memoriser” is fitted" in tuned.say("score", "--judge", "memoriser")
    assert tuned.ask("score", "--judge", "memoriser")["run"]["judge"]["fitted"]
    assert "fitted" not in tuned.say("score")

    tuned.label({item: TRUTH[item] for item in map(str, range(24, 48))})
    assert order(tuned) == UNPROVED  # these are fresh, but were picked by hand
    tuned.finish_audit(report["run"], TRUTH, "--budget", 36)
    assert order(tuned) == PROVED
    assert "“better” did better than “weak” on 36 fresh labels" in tuned.say("judges")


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
    user.label(TRUTH)
    assert order(user) == [("better", True), ("weak", False)]
