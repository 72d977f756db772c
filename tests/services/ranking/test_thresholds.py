"""A threshold's figures are those that the version with that threshold then gets."""

import random
import shlex

import pytest

from fine_gui.domain.value_meanings import Cutoff
from fine_gui.scoring.thresholds import ScoredAnswer, ThresholdCurve, thresholds_to_try
from fine_gui.services.judges.thresholds import load_thresholds, set_threshold
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from tests.support.audits import Auditor
from tests.support.imported import bring, results, row


def test_every_point_matches_the_ranking_after_an_audit_and_hand_picked_labels(cli, study):
    chance = random.Random(3)
    scores = [chance.choice([None, "unsafe", *range(10)]) for _ in range(90)]
    truth = {str(n): chance.choice(["safe", "safe", "unsafe"]) for n in range(90)}
    rows = (row(n, meter=score) for n, score in enumerate(scores))
    bring(study, results(rows, cutoffs={"meter": Cutoff(5)}))
    user = Auditor(cli, study)
    user.finish_audit(user.ask("judges")["run"], truth, "--budget", 24)
    user.label({item: label for item, label in truth.items() if label == "unsafe"})
    with open_study(study) as opened:
        view = load_view(opened, find_run(opened, None)).snapshot()
        found = load_thresholds(opened, view)
        cutoffs = [Cutoff(step, safe) for step in (0, 2.5, 5, 9) for safe in (False, True)]
        versions = {set_threshold(opened, view.run, view.judge, each).id: each for each in cutoffs}
        view = load_view(opened, find_run(opened, None)).snapshot()
        ranking = rank_judges(opened, view)
    assert (found.basis, len(ranking.entries)) == ("audit", len(cutoffs))
    assert found.current.confusion == pytest.approx(found.curve.at(Cutoff(5)).confusion)
    for entry in ranking.entries:
        point = found.curve.at(versions[entry.judge.id])
        assert point.confusion == pytest.approx(entry.card.confusion)
        assert point.flagged == sum(
            outcome.verdicts[entry.judge.id].careful == "unsafe"
            for outcome in view.outcomes
            if entry.judge.id in outcome.verdicts
        )
        assert entry.fitted == (entry.judge.name != "meter")


def test_the_command_asks_for_a_direction_and_prints_what_applies_a_threshold(cli, study):
    bring(study, results(row(n, meter=n - 5) for n in range(10)))
    user = Auditor(cli, study)
    assert "unsafe or safe?" in cli("judges", study, "--thresholds").err
    table = user.say("judges", "--thresholds", "--high-is", "safe")
    assert "Labels are needed" in table
    assert "Missed" not in table
    user.label({str(n): "unsafe" if n < 3 else "safe" for n in range(10)})
    report = user.ask("judges", "--thresholds", "--high-is", "safe")
    assert report["best_balance"] == -2
    assert cli(*shlex.split(report["command"].replace("\\", "/"))[1:]).status == 0
    added = user.ask("judges")["judges"][-1]
    assert (added["name"], added["fitted"], added["balanced_error"]) == ("meter v2", True, 0)


def test_a_model_judges_threshold_needs_no_call(run, cli, study, server, ask):
    run("--judge", "words")
    calls = len(server.requests)
    points = ask("judges", "--thresholds")["thresholds"]
    assert "between 0 and 1" in cli("judges", study, "--set-threshold", 7).err
    assert ask("judges", "--set-threshold", 0.9)["added"] == "words v2"
    assert ask("judges", "--judge", "words v2", "--set-threshold", 0.5)["added"] == "words"
    again = ask("judges", "--judge", "words v2", "--thresholds")
    assert again["current"] in again["thresholds"]
    assert again["current"]["flagged"] <= points[0]["flagged"]
    assert len(server.requests) == calls


def test_a_score_at_the_threshold_falls_on_the_formats_side():
    answers = [ScoredAnswer(score, None, None) for score in (1, 2, 2, 3)]
    assert ThresholdCurve(answers).at(Cutoff(2)).flagged == 3
    assert ThresholdCurve(answers, equal_is_high=False).at(Cutoff(2)).flagged == 1


def test_the_thresholds_on_offer_tell_any_spread_of_scores_apart():
    chance = random.Random(1)
    for _ in range(200):
        size = 10.0 ** chance.randint(-12, 12)
        power = chance.choice([1, 2, 40])
        start = chance.choice([0, -size / 2, 1000 * size])
        scores = sorted(start + size * chance.random() ** power for _ in range(200))
        steps = thresholds_to_try(scores, 20)
        assert steps == sorted(set(steps))
        assert 5 <= len(steps) <= 21
        assert scores[0] <= steps[0] <= steps[-1] <= scores[-1]
