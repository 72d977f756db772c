import random
from itertools import pairwise, product

import pytest

from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.proofs import Verdicts
from fine_gui.scoring.intervals import Sample, highest_count, lowest_count, weighted_bounds
from fine_gui.scoring.proof import ProofOutcome, estimate, freeze

SAFE, UNSAFE, UNSURE = Label.SAFE, Label.UNSAFE, Label.UNSURE
PAIRS = [Verdicts(*pair) for pair in product((SAFE, UNSAFE, None), repeat=2)]


def population(seed, size=60):
    dice = random.Random(seed)
    fresh = {position: dice.choice(PAIRS) for position in range(size)}
    return fresh, {position: dice.choice(DECIDED) for position in fresh}


def errors(fresh, truth, judge, label):
    return sum(truth[at] is label and getattr(fresh[at], judge) is not label for at in fresh)


def test_weighted_bounds_are_the_usual_ones_times_a_common_weight():
    samples = [Sample(60, 25, 10), Sample(390, 65, 64)]
    assert (lowest_count(samples), highest_count(samples)) == (382, 420)
    assert weighted_bounds((sample, 1) for sample in samples) == (382, 420)
    assert weighted_bounds((sample, 2) for sample in samples) == (764, 840)
    assert weighted_bounds([(Sample(90, 20, 20), 2), (Sample(5, 5, 1), 1)]) == (155, 181)


@pytest.mark.parametrize("seed", range(10))
def test_with_every_label_the_differences_are_exact(seed):
    fresh, truth = population(seed)
    frame = freeze(fresh, {at: truth[at] for at in range(10)}, seed)
    excluded = range(5, 15)
    found = estimate(frame, 1000, truth, excluded)

    kept = {at: verdicts for at, verdicts in fresh.items() if at not in excluded}
    missed, alarms = (
        errors(kept, truth, "new", label) - errors(kept, truth, "old", label)
        for label in (UNSAFE, SAFE)
    )
    assert found.missed == (missed,) * 3
    assert found.false_alarms == (alarms,) * 3
    assert found.accuracy == (-(missed + alarms) / 50,) * 3


@pytest.mark.parametrize("seed", range(10))
def test_the_reversed_pair_gives_the_mirror_image(seed):
    fresh, truth = population(seed, 200)
    frame = freeze(fresh, {}, seed)
    labels = {at: truth[at] for at in frame.order[:40]} | {frame.order[9]: UNSURE}
    excluded = [frame.order[12], frame.order[90]]
    value, low, high = estimate(frame, 40, labels, excluded).right
    mirrored = estimate(frame.swapped(), 40, labels, excluded).right
    assert mirrored == pytest.approx((-value, -high, -low))


def two_strata(seed=0):
    fresh = {
        at: Verdicts(SAFE, UNSAFE) if at < 200 else Verdicts(UNSAFE, SAFE) for at in range(400)
    }
    return fresh, freeze(fresh, {}, seed)


def test_the_order_has_no_pattern_that_would_give_verdicts_away():
    fresh, frame = two_strata()
    assert sorted(frame.order) == list(fresh)
    switches = sum(fresh[one] != fresh[other] for one, other in pairwise(frame.order[:200]))
    assert 70 < switches < 130
    assert {fresh[two_strata(seed)[1].order[0]] for seed in range(10)} == set(fresh.values())


def test_no_outcome_is_given_before_the_goal_however_clear():
    fresh, frame = two_strata()
    labels = {at: fresh[at].new for at in frame.order[:49]}
    early = estimate(frame, 50, labels)
    assert early.right.low > 0
    assert (early.outcome, early.waiting) == (ProofOutcome.NOT_YET_KNOWN, (frame.order[49],))
    assert estimate(frame, 49, labels).outcome is ProofOutcome.BETTER


def test_hand_picked_labels_count_only_once_the_order_reaches_them():
    fresh, frame = two_strata()
    drawn = dict.fromkeys(frame.order[:20], SAFE)
    flattering = {at: fresh[at].new for at in frame.order[21:80]}
    assert estimate(frame, 80, drawn | flattering).right == estimate(frame, 80, drawn).right
    assert estimate(frame, 80, drawn | flattering).labelled == 20
    assert estimate(frame, 80, drawn | flattering | {frame.order[20]: SAFE}).labelled == 80


def test_an_unsure_or_excluded_item_is_not_replaced_and_allows_for_both_labels():
    fresh, frame = two_strata()
    labels = {at: fresh[at].new for at in frame.order[:30]}
    hard = frame.order[5]
    unsure = estimate(frame, 30, labels | {hard: UNSURE})
    assert (unsure.done, unsure.unsure) == (True, (hard,))
    assert unsure.right.low == estimate(frame, 30, labels | {hard: fresh[hard].old}).right.low
    assert unsure.right.high == estimate(frame, 30, labels).right.high

    excluded = estimate(frame, 30, labels, [hard])
    assert (excluded.done, excluded.items, excluded.labelled) == (True, 399, 29)
    assert excluded.right.low <= unsure.right.low + 1
