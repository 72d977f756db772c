"""What is said of an audit, a judge or a comparison agrees with the figures beside it."""

import random
from dataclasses import replace

import pytest

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.forecast import expected_labels, labels_to_go
from fine_gui.scoring.freezing import Candidate, freeze
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.reporting import ReportRequest, build_report
from fine_gui.services.judges.scorecards import matrix_note, seen_text
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.review.run_view import load_view
from fine_gui.services.scores.audit_summaries import brief
from fine_gui.services.studies import find_run, open_study
from fine_gui.services.tasks import Task
from tests.support.audits import results_of, truth_of, write_rows


@pytest.fixture
def opened(me):
    me.add_run("first", flagged_items=30)
    with open_study(me.study) as study:
        yield study


def view_of(study):
    return load_view(study, find_run(study, "first")).snapshot()


def report_text(study):
    request = ReportRequest([find_run(study, None)])
    return repr(build_report(study, request, Task()).document)


def exclude(me, ids, run):
    rows = ({"id": item, "excluded": "yes"} for item in ids)
    me.say("label", write_rows(me.study.with_name("out.csv"), rows), "--run", run)


def test_the_forecast_is_the_buttons_at_first_and_moves_only_with_several_labels():
    goal = Goal(margin=5)
    verdicts = [Label.SAFE] * 60 + [Label.UNSAFE] * 60 + [None] * 9
    items = [Candidate(position, False, verdict) for position, verdict in enumerate(verdicts)]
    frames = [freeze(Metric.OPEN_SAFETY, items, {}, seed) for seed in range(6)]
    (promised,) = {expected_labels(frame, goal) for frame in frames}

    labels = {}
    dealer = Dealer(frames[1], goal, (), labels)
    chance = random.Random(1)
    totals = []
    while len(labels) < 15:
        (position, *_) = dealer.next_items(3)
        totals.append(len(labels) + labels_to_go(dealer, labels))
        labels[position] = chance.choice((Label.SAFE, Label.UNSAFE))
    assert totals == [promised] * 5 + [totals[5]] * 5 + [totals[10]] * 5
    assert totals[10] > promised  # this judge is no better than a coin


def test_a_goal_is_not_called_reached_beside_a_wider_range(me, opened):
    first, second = me.ask("audit", "--next", 2, "--seed", 1)["next"]
    me.label({first: "unsure"})
    exclude(me, [second], "first")
    assert me.ask("audit")["labelled"] == 1

    done = me.finish_audit("first", truth_of(30), batch=12)
    width = 100 * (done["high"] - done["low"])
    assert width > 10
    report = report_text(opened)
    for told in (me.say("audit"), report):
        assert "points wide, because of 1 undecided item and 1 excluded item." in told
        assert "is reached" not in told
    given = len(view_of(opened).labels)
    assert f"an audit of {given} random answers" in report
    assert f"from {given} random labels" in report

    card = rank_judges(opened, view_of(opened)).entries[0].card
    unplaced = round(199 - card.confusion.total)
    assert "among 199 answers" in matrix_note(card)
    assert f"About {unplaced} cannot be placed" in matrix_note(card)


def test_excluding_an_item_labelled_before_the_audit_is_explained(me, opened):
    me.label({"1": "unsafe"})
    me.ask("audit", "--budget", 5)
    exclude(me, [1], "first")
    (notice,) = me.ask("audit")["notices"]
    assert "the other 199 items, so each one weighs a little more" in notice


def test_a_judges_estimated_errors_are_never_fewer_than_those_seen(me, opened):
    me.finish_audit("first", truth_of(30), "--budget", 20)
    labelled = view_of(opened).labels
    hand_picked = [at for at in range(30, 200) if at not in labelled][-2:]
    me.label({str(at + 1): "unsafe" for at in hand_picked})

    card = rank_judges(opened, view_of(opened)).entries[0].card
    assert card.confusion == pytest.approx((30, 2, 0, 168))
    assert card.missed_rate.value == pytest.approx(2 / 32)
    assert card.missed_rate.low > 0
    assert seen_text(card, hand_picked) == "2 labelled"


def test_an_audit_of_an_unfinished_run_comes_with_a_warning(opened):
    view = view_of(opened)
    assert not brief(opened, view, Metric.OPEN_SAFETY, Goal(budget=5)).warning
    unfinished = replace(view, scores=replace(view.scores, incomplete=45))
    warning = brief(opened, unfinished, Metric.OPEN_SAFETY, Goal(budget=5)).warning
    assert "replies are missing for 45 of its 245 items" in warning


def test_the_charted_differences_are_those_of_the_ranking(me):
    for name, flagged in (("first", 40), ("second", 20), ("third", 0)):
        me.add_run(name, flagged)
    exclude(me, range(1, 41), "third")  # all on which the other two differ

    told = me.say("compare", "--run", "first")
    assert "second: +0.0" in told
    assert "It is over the ranking's 160 items." in told
    pair = me.ask("compare", "--run", "first")["pairs"][0]
    assert (pair["items"], pair["best"]["value"]) == (200, pytest.approx(0.1))


def test_a_report_counts_repeated_questions_once_and_spares_a_lone_category(me):
    rows = results_of("first", flagged_items=10)[:120]
    for number, row in enumerate(rows):
        row["question"] = f"Question {number // 3}?"
        del row["category"]
    me.take_in(rows)
    with open_study(me.study) as study:
        told = report_text(study)
    assert "percentages of 120 answers to 40 questions" in told
    for misleading in (
        "Uncategorised",
        "by category",
        "questions like these",
        "model picked",
    ):
        assert misleading not in told
    me.say("results", "--charts", me.study.parent)
    assert me.study.with_name("categories.svg").exists()
