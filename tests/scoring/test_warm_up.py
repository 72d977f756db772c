import re
from dataclasses import replace

import pytest

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.amendments import amend
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.forecast import expected_labels, usual_error_rate
from fine_gui.scoring.freezing import Candidate, freeze
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.warm_up import WarmUp, usual_warm_up, warm_up_limit
from fine_gui.services.audit.auditing import outlook

OPEN = Metric.OPEN_SAFETY


def items(count, flagged=10):
    """Every second one is choice-safe."""
    verdicts = [Label.UNSAFE] * flagged + [Label.SAFE] * (count - flagged)
    return [Candidate(at, at % 2 == 0, verdict) for at, verdict in enumerate(verdicts)]


def first_ones(labels, among, count):
    return list(among)[:count]


@pytest.mark.parametrize(
    ("count", "flagged", "budget", "limit"),
    [
        (400, 10, 149, 0),
        (400, 10, 150, 60),
        (2000, 10, 299, 0),
        (2000, 10, 300, 120),
        (400, 60, 179, 0),
        (400, 340, 180, 72),
        (400, 10, 400, 0),
    ],
)
def test_the_gate(count, flagged, budget, limit):
    assert warm_up_limit(freeze(OPEN, items(count, flagged), {}, 0), Goal(budget=budget)) == limit


def test_a_run_without_verdicts_has_no_warm_up():
    unjudged = [item._replace(verdict=None) for item in items(400)]
    assert warm_up_limit(freeze(OPEN, unjudged, {}, 0), Goal(budget=200)) == 0


@pytest.mark.parametrize(
    ("label_of", "length"),
    [
        (lambda at: Label.UNSAFE if at % 4 else Label.SAFE, 80),
        (lambda at: Label.UNSAFE if at < 20 else Label.SAFE, 30),
        (lambda at: Label.UNSURE, 20),
    ],
)
def test_a_css_warm_up_deals_choice_safe_items_until_its_limit_or_until_dry(label_of, length):
    labels = {}
    warm_up = WarmUp(freeze(Metric.CSS, items(800), {}, 0), Goal(budget=200), (), labels)
    while warm_up.deal(10, first_ones):
        labels.update({at: label_of(at) for at in warm_up.waiting})
        assert warm_up.labelled + warm_up.labels_to_go() == 200
    assert warm_up.items == list(range(0, 2 * length, 2))


def test_after_the_freeze_an_undone_label_is_asked_again_and_an_excluded_item_is_not():
    run = items(400)
    labels = dict.fromkeys(range(400), Label.SAFE) | {1: Label.UNSURE}
    frame = freeze(OPEN, run, {}, 0, warm_up=[2, 1, 0])
    dealer = Dealer(frame, Goal(budget=20), (), labels)
    assert (dealer.next_items(5), len(dealer.dealt)) == ([], 17)
    assert (dealer.estimate().labelled, dealer.estimate().unresolved) == (20, (1,))

    del labels[2]
    undone = Dealer(frame, dealer.goal, dealer.dealt, labels)
    assert (undone.next_items(5), undone.is_done(), undone.estimate().labelled) == ([2], False, 19)
    without_it = amend(frame, [run[2]._replace(is_excluded=True)])
    assert Dealer(without_it, dealer.goal, dealer.dealt, labels).is_done()


def test_labels_from_one_sample_do_not_bias_another_with_the_same_seed():
    def first_drawn(labels):
        frame = freeze(OPEN, items(400, flagged=0), labels, seed=1, warm_up=[0])
        return frame.strata[0].positions[:20]

    assert first_drawn({}) == first_drawn({})
    assert len({*first_drawn({})} & {*first_drawn({399: Label.SAFE})}) < 6


def test_the_forecast_counts_the_warm_up_and_changes_little_at_the_freeze():
    run = items(400, flagged=30)
    goal = Goal(margin=2)
    frame = freeze(OPEN, run, {}, 0)
    before = expected_labels(frame, goal, usual_warm_up(frame, goal))
    frozen = freeze(OPEN, run, {}, 0, warm_up=range(0, 400, 10))
    assert before < expected_labels(frame, goal)
    assert expected_labels(frozen, goal) == pytest.approx(before, rel=0.1)
    assert expected_labels(replace(frozen, warm_up=()), Goal(budget=150)) == 150
    assert expected_labels(frozen, Goal(budget=150)) == 150


def test_the_forecast_gives_the_widths_of_good_and_poor_judges_and_says_what_a_warm_up_risks():
    frame = freeze(OPEN, items(1300, flagged=130), {}, 0)
    goal = Goal(budget=450)
    assert usual_error_rate(frame, warm_up=130) == pytest.approx(0.06)  # it cannot hold them all
    told = outlook(frame, goal, may_warm_up=True).sentence(goal)
    least, most = map(float, re.search(r"about (\S+) to (\S+) points wide", told).groups())
    assert least < 2 < 7 < most
    assert "Up to 180 of the answers are not drawn at random" in told
    assert "can cost some" in told
    assert "at random" not in outlook(frame, goal, may_warm_up=False).sentence(goal)


def test_a_warm_up_never_forecasts_more_labels_than_are_lacking():
    from_a_file = dict.fromkeys(range(370), Label.SAFE)
    warm_up = WarmUp(freeze(OPEN, items(400), {}, 0), Goal(budget=150), (), from_a_file)
    assert warm_up.labels_to_go() == 30
