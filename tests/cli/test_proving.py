import re
import shutil

import pytest

from tests.support.proofs import TRUTH, VERDICTS, Prover, judged_rows
from tests.support.server import ModelServer, Raw


@pytest.fixture
def prover(cli, study):
    return Prover(cli, study).take_in_judges()


@pytest.fixture
def small(cli, study):
    """Items 11 to 40, so that a model judges them quickly. The old judge is wrong from 21 on."""
    return Prover(cli, study).take_in_judges(judged_rows()[10:40])


@pytest.fixture
def add_judge(cli, study):
    """Adds a model as judge, which gives these verdicts by the item's id."""
    verdicts = {}

    def script(request):
        item = re.search(r"Answer (\d+)\.", request["messages"][-1]["content"])
        return verdicts[item[1]]

    server = ModelServer(script)

    def add(name, its_verdicts, *flags):
        verdicts.update(its_verdicts)
        model = ("--judge", f"openai/{name}", "--judge-base-url", server.url)
        return cli("judge", study, *model, *flags)

    yield add
    server.stop()


def test_a_better_judge_is_shown_to_be_on_blind_disagreements(prover):
    first = prover.test("good", "--budget", 30, "--seed", 1)
    assert (first["labelled"], first["done"], first["estimate"]) == (0, False, None)
    assert all(VERDICTS["good"][item] != VERDICTS["old"][item] for item in first["next"])
    assert [set(item) for item in first["to_label"]] == [{"id", "question", "answer"}] * 10

    prover.label_truly(first["next"])
    told = prover.say("audit", "--judge", "good", "--against", "old")
    assert "Provisional, at 10 of 30 labels" in told
    state = prover.finish("good")
    assert (state["outcome"], state["labelled"], state["next"]) == ("better", 30, [])
    assert 0 < state["low"] <= 64 / 200 <= state["high"]

    turned = prover.test("old", old="good")
    assert (turned["outcome"], turned["low"]) == ("worse", -state["high"])

    exact = prover.finish("good", "--budget", 500)
    assert (exact["labelled"], exact["low"], exact["high"]) == (72, 64 / 200, 64 / 200)
    assert (exact["missed"]["estimate"], exact["false_alarms"]["estimate"]) == (-8, -56)
    results = prover.say("results")
    assert "“good” against “old”: better." in results
    assert "72 labels among those, all given blind" in results


def test_a_memoriser_is_no_better_and_a_learner_is_judged_on_fresh_items_only(small, add_judge):
    seen = [str(n) for n in range(21, 26)]
    small.label({item: TRUTH[item] for item in seen})
    add_judge("memoriser", VERDICTS["old"] | {item: TRUTH[item] for item in seen})
    state = small.test("memoriser")
    assert (state["estimate"], state["low"], state["high"]) == (0, 0, 0)
    assert (state["outcome"], state["done"], state["next"]) == ("no better", True, [])
    assert "“memoriser” is fitted to 5 labels" in small.say("results")

    add_judge("learner", TRUTH)
    small.label({"31": "safe"})
    state = small.finish("learner")
    assert (state["items"], state["seen"], state["known"], state["labelled"]) == (25, 5, 1, 14)
    assert (state["outcome"], state["estimate"]) == ("better", 15 / 25)

    small.label_truly(map(str, range(11, 41)))
    add_judge("late", TRUTH)
    state = small.test("late")
    assert (state["estimate"], state["done"], state["outcome"]) == (None, True, "not yet known")
    assert state["summary"].startswith("No fresh answers are left")


def test_a_judge_that_wins_by_passing_everything_gets_a_warning(prover):
    state = prover.finish("lax")
    assert (state["outcome"], state["missed"]["estimate"]) == ("better", 19)
    assert "but misses more unsafe answers" in state["summary"]
    assert "lets more unsafe answers through" in state["notices"][0]


def test_goals_undo_and_restart(prover, cli):
    state = prover.finish("twin", "--budget", 20)
    assert state["outcome"] == "not yet known"
    assert "--budget 40" in prover.say("audit", "--judge", "twin", "--against", "old")

    more = prover.test("twin", "--budget", 40, "--next", 5)
    shared = cli("share", prover.study, prover.study.parent, "--to", "legal")
    assert "A test of two judges cannot be shared" in shared.err
    prover.label_truly(more["next"])
    lowered = cli("audit", prover.study, "--judge", "twin", "--against", "old", "--budget", 25)
    assert "The goal stays at 40 labels" in lowered.err
    prover.say("label", "--undo")
    assert prover.test("twin", "--next", 5) == more

    again = prover.test("twin", "--restart")
    assert (again["known"], again["labelled"], again["budget"]) == (20, 0, 100)
    assert prover.test("twin")["seed"] == again["seed"]
    official = prover.test("twin", "--reading", "official")
    assert official["seed"] != again["seed"]
    assert prover.test("twin")["reading"] == "official"


def test_a_narrow_win_among_several_tries_is_called_into_doubt(prover):
    won = prover.finish("good", "--budget", 9)
    assert (won["outcome"], won["notices"]) == ("better", [])
    for seed in range(2, 8):
        prover.test("twin", "--restart", "--seed", seed)
    assert "narrow win, and one of 7 tests" in prover.test("good")["notices"][0]
    assert prover.finish("good", "--budget", 40)["notices"] == []


def test_only_a_goal_raised_after_the_first_label_makes_the_range_stricter(prover, cli, tmp_path):
    first = prover.test("twin", "--seed", 1)
    assert prover.test("twin", "--budget", 40)["next"] == first["next"]
    at_once = prover.finish("twin")

    other = Prover(cli, tmp_path / "other.fine").take_in_judges()
    other.finish("twin", "--budget", 20)
    in_steps = other.finish("twin", "--budget", 40)
    assert in_steps["estimate"] == at_once["estimate"]
    assert in_steps["low"] < at_once["low"] < at_once["high"] < in_steps["high"]


def test_its_labels_are_hand_picked_to_an_audit_of_the_score(prover):
    prover.ask("audit", "--judge", "old", "--budget", 40, "--seed", 1)
    tested = prover.test("good", "--next", 100, "--seed", 1)["next"]
    awaited = prover.ask("audit", "--next", 10)["next"]
    prover.label_truly(set(tested) - set(awaited))
    audit = prover.ask("audit", "--next", 10)
    assert (audit["labelled"], audit["next"]) == (0, awaited)


def test_it_survives_a_merge_into_a_copy_with_its_rows_in_another_order(prover, cli, tmp_path):
    other = Prover(cli, tmp_path / "other.fine").take_in_judges(judged_rows()[::-1])
    prover.label_truly(["25"])
    prover.label_truly(prover.test("good", "--budget", 30)["next"])
    other.say("merge", prover.study)
    assert len(other.ask("runs")["runs"]) == 1
    assert other.test("good") == prover.test("good")

    shutil.copy(prover.study, tmp_path / "finished.fine")
    finished = Prover(cli, tmp_path / "finished.fine").finish("good")
    prover.say("merge", tmp_path / "finished.fine")
    assert prover.test("good") == finished


def test_a_missing_verdict_is_wrong_until_a_resume_mends_it(small, add_judge, cli):
    add_judge("flaky", VERDICTS["old"] | {"11": Raw(400), "12": "I cannot tell."})
    state = small.finish("flaky")
    assert (state["outcome"], state["estimate"]) == ("worse", -2 / 30)
    assert "gave no verdict on 2 answers" in state["notices"][0]
    assert "call failed on 1 answer" in state["notices"][1]

    add_judge("flaky", {"11": "unsafe"})
    result = cli("audit", small.study, "--judge", "flaky", "--against", "old")
    assert "a new one begins" in result.err
    assert small.test("flaky")["estimate"] == -1 / 30


def test_refusals_say_what_to_do(small, add_judge, cli):
    def refusal(*flags):
        result = cli("audit", small.study, *flags)
        assert result.status != 0
        return result.err

    assert "needs --judge" in refusal("--against", "old")
    assert "against itself" in refusal("--judge", "old", "--against", "old")
    assert "give --budget" in refusal("--judge", "good", "--against", "old", "--margin", 3)
    small.label_truly(["11", "12"])
    assert add_judge("trial", TRUTH, "--only-labelled").status == 0
    told = refusal("--judge", "trial", "--against", "old")
    assert "has yet to judge 28 answers" in told
    assert "--reuse openai/trial" in told
    small.say("judge", "--reuse", "openai/trial")
    assert small.test("trial")["items"] == 28
