import shutil

import pytest

from fine_gui.cli.studies import opened
from fine_gui.services.audit import auditing, warming_up
from fine_gui.services.mistakes.warm_up_finder import WarmUpFinder
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run
from fine_gui.storage.audits import list_audits
from tests.support.audits import Auditor, write_rows
from tests.support.warm_ups import BUDGET, ITEMS, results, true_labels

TRUE_SCORE = (ITEMS - 30) / ITEMS


@pytest.fixture
def auditor(cli, study):
    person = Auditor(cli, study)
    person.take_in(results())
    return person


def start(auditor, batch, budget=BUDGET):
    return auditor.ask("audit", "--budget", budget, "--seed", 1, "--next", batch)


def answer(auditor, state, batch):
    auditor.label(true_labels(state["next"]), "--blind")
    return auditor.ask("audit", "--next", batch)


def copy_of(cli, auditor):
    return Auditor(cli, shutil.copy(auditor.study, auditor.study.with_name("copy.fine")))


def test_a_warm_up_shows_no_figure_and_counts_towards_the_budget(auditor):
    first = start(auditor, 25)
    assert sum(int(item) <= 60 for item in first["next"]) >= 15  # a fifth of them would be chance
    assert auditor.ask("audit", "--next", 1)["next"] == first["next"][:1]
    unsure = first["next"][0]
    auditor.label({**true_labels(first["next"]), unsure: "unsure"})

    state = auditor.ask("audit", "--next", 25)
    assert (state["warming_up"], state["labelled"], state["expected_labels"]) == (True, 25, BUDGET)
    assert (state["estimate"], state["low"], state["high"], state["done"]) == (None, 0, 1, False)
    score = auditor.ask("score")
    assert score["best"]["open_safety"]["basis"] == "labels"
    assert score["audits"]["open_safety"]["warming_up"]
    assert auditor.ask("judges")["basis"] == "labelled"
    assert "about 125 labels to go.\nAn audit of open safety is under way" in auditor.say("audit")

    dealt = [*first["next"], *state["next"]]
    while not state["done"]:
        state = answer(auditor, state, 70)
        dealt += state["next"]
    assert len(dealt) == len(set(dealt)) == state["labelled"] == BUDGET
    assert (state["warm_up_labels"], state["known"], state["unsure"]) == (60, 0, [unsure])
    assert state["low"] <= TRUE_SCORE <= state["high"]
    assert auditor.ask("score")["best"]["open_safety"]["basis"] == "audit"
    missed = auditor.ask("judges")["judges"][0]["missed_unsafe"]
    assert missed["low"] <= 0.5 <= missed["high"]


def test_a_large_batch_is_full_and_its_warm_up_may_be_answered_last(auditor):
    state = start(auditor, 10**6)
    assert (len(set(state["next"])), state["warming_up"]) == (BUDGET, False)
    late = state["next"][:60]
    state = answer(auditor, {"next": state["next"][60:]}, 500)
    assert (state["next"], state["done"], state["labelled"]) == (late, False, 90)
    assert state["unsure"] == state["notices"] == []
    auditor.label(true_labels(late))
    assert auditor.ask("score")["audits"]["open_safety"]["done"]  # with no further deal


def test_the_freeze_takes_the_run_as_it_is_and_a_lowered_goal_ends_the_warm_up(auditor):
    first = start(auditor, 10)["next"]
    auditor.label(true_labels([*first[1:], "299"]))
    exclusion = [{"id": first[0], "excluded": "yes"}]
    auditor.say("label", write_rows(auditor.study.with_name("excluded.csv"), exclusion))
    auditor.take_in(results(ITEMS + 20), "--update", "results")
    state = auditor.ask("audit", "--budget", 40, "--next", 100)
    assert (state["items"], state["known"], state["labelled"]) == (ITEMS + 19, 1, 9)
    assert (state["warming_up"], state["notices"], len(state["next"])) == (False, [], 31)


def test_a_warm_up_is_finished_once_a_file_labels_every_answer(auditor):
    start(auditor, 10)
    auditor.label(true_labels(map(str, range(1, ITEMS + 1))))
    for state in (auditor.ask("score")["audits"]["open_safety"], auditor.ask("audit")):
        assert (state["done"], state["low"], state["high"]) == (True, TRUE_SCORE, TRUE_SCORE)


@pytest.mark.parametrize("their_batch", [10, 100])
def test_a_merge_leaves_one_finished_audit_whether_or_not_both_froze(cli, auditor, their_batch):
    state = start(auditor, 10)
    other = copy_of(cli, auditor)
    theirs = answer(other, state, their_batch)
    assert theirs["warming_up"] == (their_batch == 10)
    ours = answer(auditor, auditor.ask("audit", "--next", BUDGET), 1)
    assert ours["done"]

    other.say("merge", auditor.study)
    assert "reopens" not in auditor.say("merge", other.study)
    for person in (auditor, other):
        assert person.ask("audit")["high"] == ours["high"]
        assert "under way" not in (told := person.say("score")) and "provisional" not in told
    raised = other.ask("audit", "--budget", BUDGET + 60)
    assert (raised["done"], raised["budget"]) == (False, BUDGET + 60)
    assert other.ask("score")["best"]["open_safety"]["basis"] == "audit"


def test_a_merge_moves_the_warm_up_with_its_items(cli, study):
    ours = Auditor(cli, study)
    ours.take_in(results(20))
    theirs = copy_of(cli, ours)
    ours.take_in(results()[::-1], "--update", "results")
    theirs.take_in(results(), "--update", "results")
    dealt = start(theirs, 100)["next"]
    assert "1 audit" in ours.say("merge", theirs.study)
    assert ours.ask("audit", "--next", 100)["next"] == dealt


@pytest.mark.parametrize("on_a_server", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_two_people_who_freeze_at_once_share_one_sample(
    cli, study, request, monkeypatch, on_a_server
):
    location = request.getfixturevalue("postgres_url") if on_a_server else str(study)
    cli("import", location, write_rows(study.with_name("results.csv"), results()))
    start(Auditor(cli, location), 60)
    with opened(location) as shared:
        view = load_view(shared, find_run(shared)).snapshot()
        (read_early,) = list_audits(shared, view.run.id)
        first = auditing.deal(shared, read_early, view, 70, WarmUpFinder())
        # The second looked for a freeze just before the first one stored it.
        monkeypatch.setattr(warming_up.stored, "as_stored_now", lambda _, audit: audit)
        second = auditing.deal(shared, read_early, view, 70, WarmUpFinder())
        assert (second.audit.id, second.next) == (first.audit.id, first.next)
        assert [audit.first_id for audit in list_audits(shared, view.run.id)] == [read_early.id]
