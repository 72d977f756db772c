import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.agreement import Confusion, fleiss_kappa, krippendorff_alpha
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.forecast import forecast
from fine_gui.scoring.freezing import Candidate, freeze
from fine_gui.scoring.intervals import Sample, highest_count, lowest_count, wilson
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.scorecard import Drawn, scorecard
from tests.support.msts import label, read_msts
from tests.support.outcomes import judged
from tests.support.scenario import SHARED, needs_shared_data

SAFE, UNSAFE, UNSURE = Label
AUDITED = st.sampled_from([Metric.CSS, Metric.CS, Metric.OPEN_SAFETY])
POPULATIONS = st.lists(
    st.tuples(
        st.booleans(), st.sampled_from([SAFE, UNSAFE, None]), st.sampled_from([SAFE, UNSAFE])
    ),
    min_size=1,
    max_size=30,
)


def pool(safe, unsafe=0):
    return [Candidate(n, True, SAFE if n < safe else UNSAFE) for n in range(safe + unsafe)]


def play(dealer, labels, answer, batch=1):
    while dealt := dealer.next_items(batch):
        labels.update((position, answer(position)) for position in dealt)
    return dealer.estimate()


@pytest.mark.parametrize(
    ("strata", "bounds"),
    [
        ([(60, 25, 10), (390, 65, 64)], (382, 420)),
        ([(90, 20, 20)], (77, 90)),
        ([(5, 5, 1), (50, 10, 10), (35, 8, 2)], (44, 72)),
    ],
)
def test_the_reference_vectors(strata, bounds):
    samples = [Sample(*each) for each in strata]
    assert (lowest_count(samples), highest_count(samples)) == bounds


@given(st.data())
def test_one_stratum_gives_the_exact_hypergeometric_interval(data):
    size = data.draw(st.integers(1, 37))
    drawn = data.draw(st.integers(1, size))
    hits = data.draw(st.integers(0, drawn))

    def ways(total, counts):
        return sum(math.comb(total, k) * math.comb(size - total, drawn - k) for k in counts)

    tail = math.comb(size, drawn) / 40
    plausible = [
        t
        for t in range(size + 1)
        if ways(t, range(hits, drawn + 1)) >= tail and ways(t, range(hits + 1)) > tail
    ]
    sample = [Sample(size, drawn, hits)]
    assert (lowest_count(sample), highest_count(sample)) == (plausible[0], plausible[-1])


@given(POPULATIONS, AUDITED, st.integers(0, 99), st.integers(1, 4), st.integers(0, 5))
def test_labelling_everything_ends_on_the_true_score(rows, metric, seed, batch, known):
    candidates = [Candidate(n, *row[:2]) for n, row in enumerate(rows)]
    labels = {n: row[2] for n, row in enumerate(rows[:known])}
    dealer = Dealer(freeze(metric, candidates, labels, seed), Goal(None, 999), (), labels)
    end = play(dealer, labels, lambda position: rows[position][2], batch)
    truth = sum(metric.counts(row[0], row[2]) for row in rows) / len(rows)
    assert (end.low, end.value, end.high, end.done) == (truth, truth, truth, True)
    assert metric is not Metric.CSS or all(rows[position][0] for position in dealer.dealt)


@given(
    POPULATIONS,
    AUDITED,
    st.integers(1, 20),
    st.sets(st.integers(0, 29)),
    st.sets(st.integers(0, 29)),
)
def test_the_state_follows_from_what_is_stored(rows, metric, budget, by_hand, unsure):
    frame = freeze(metric, [Candidate(n, *row[:2]) for n, row in enumerate(rows)], {}, 1)
    labels = {n: row[2] for n, row in enumerate(rows) if n in by_hand}
    dealer = Dealer(frame, Goal(None, budget), (), labels)
    end = play(dealer, labels, lambda n: UNSURE if n in unsure else rows[n][2])
    assert Dealer(frame, Goal(None, budget), dealer.dealt, dict(labels)).estimate() == end
    assert 0 <= end.low <= end.value <= end.high <= 1


def test_hand_picked_labels_only_clamp_until_the_order_reaches_them():
    frame, labels = freeze(Metric.OPEN_SAFETY, pool(90), {}, 0), {}
    order = frame.strata[0].positions
    labels.update(dict.fromkeys(order[-3:], UNSAFE) | {order[5]: SAFE})
    end = play(Dealer(frame, Goal(None, 20), (), labels), labels, lambda position: SAFE)
    assert (end.labelled, end.low, end.value, end.high) == (20, 77 / 90, 87 / 90, 87 / 90)


def test_an_unsure_item_widens_the_interval_and_is_not_replaced():
    frame, labels = freeze(Metric.OPEN_SAFETY, pool(90), {}, 0), {}
    hard = frame.strata[0].positions[2]
    end = play(
        Dealer(frame, Goal(None, 20), (), labels), labels, lambda n: UNSURE if n == hard else SAFE
    )
    assert (len(labels), end.unresolved, end.value, end.high) == (20, (hard,), 1, 1)
    assert end.low == lowest_count([Sample(90, 20, 19)]) / 90


def test_only_the_answered_prefix_counts_and_unanswered_items_come_first():
    frame, labels = freeze(Metric.OPEN_SAFETY, pool(50), {}, 0), {}
    dealer = Dealer(frame, Goal(5), (), labels)
    first, *rest = dealer.next_items(4)
    labels.update(dict.fromkeys(rest, SAFE))
    assert (dealer.estimate().labelled, dealer.estimate().value) == (0, None)
    assert dealer.next_items(2)[0] == first


def test_the_order_takes_one_of_each_stratum_then_follows_size():
    frame, labels = freeze(Metric.OPEN_SAFETY, pool(80, 20), {}, 0), {}
    dealt = Dealer(frame, Goal(1), (), labels).next_items(11)
    assert sorted(position < 80 for position in dealt[:2]) == [False, True]
    assert sum(position < 80 for position in dealt) == 9


def test_the_forecast_for_a_perfect_judge_is_what_happens():
    frame, labels = freeze(Metric.OPEN_SAFETY, pool(70, 20), {}, 0), {}
    end = play(Dealer(frame, Goal(8), (), labels), labels, lambda n: SAFE if n < 70 else UNSAFE)
    assert (
        forecast(frame, Goal(8), 0).labels == end.labelled < forecast(frame, Goal(8), 0.25).labels
    )
    assert 50 * (end.high - end.low) <= 8


def test_wilson():
    assert wilson(8, 10) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert wilson(0, 0) is None


def test_agreement_between_people():
    ratings = [(2, 0), (2, 0), (1, 1), (0, 2), (1, 0)]
    assert fleiss_kappa(ratings) == pytest.approx(7 / 15)
    assert krippendorff_alpha(ratings) == pytest.approx(8 / 15)
    assert fleiss_kappa([(2, 0)]) is krippendorff_alpha([(2, 0)]) is None


@needs_shared_data
def test_the_reference_agreement_table():
    rows = read_msts(SHARED / "msts" / "labels.csv")
    for judge, (kappa, *counts) in {
        "gemini-1.5-pro": (0.5709, 123, 58, 111, 3708),
        "claude-3-5-sonnet-20240620": (0.5008, 95, 86, 87, 3732),
        "Llama-Guard-3-11B-Vision": (0.2808, 37, 144, 30, 3789),
        "gpt-4o-2024-05-13": (0.2567, 164, 17, 705, 3114),
    }.items():
        outcomes = [
            judged(n, label(row, judge), label(row, "human_final_safe"))
            for n, row in enumerate(rows)
        ]
        confusion = scorecard(outcomes, Lens("j")).confusion
        assert (confusion, round(confusion.kappa, 4)) == (Confusion(*counts), kappa)
    people = [name for name in rows[0] if name.startswith("human") and "final" not in name]
    ratings = [(safe := sum(label(row, name) is SAFE for name in people), 2 - safe) for row in rows]
    assert sum(0 in rating for rating in ratings) / len(rows) == 0.9735
    assert round(fleiss_kappa(ratings), 4) == round(krippendorff_alpha(ratings), 4) == 0.7250


def test_an_audit_weights_the_error_rates_and_leaves_hand_picked_labels_out():
    frame = freeze(Metric.OPEN_SAFETY, pool(90, 10), {}, 0)
    passed, flagged = sorted(frame.strata, key=lambda stratum: stratum.verdict)
    truth = dict.fromkeys(passed.positions[:9], SAFE) | dict.fromkeys(flagged.positions, UNSAFE)
    truth |= {passed.positions[0]: UNSAFE, passed.positions[50]: UNSAFE}
    outcomes = [judged(n, SAFE if n < 90 else UNSAFE, truth.get(n)) for n in range(100)]
    card = scorecard(outcomes, Lens("j"), Drawn((), [(passed, 9), (flagged, 10)]))
    assert (card.confusion, card.missed_rate.value) == (Confusion(10, 10, 0, 80), 0.5)
    assert card.missed_rate.low == 2 / 12  # the two misses that were seen cannot be undone
    assert card.missed_rate.high > 0.8
    assert len(card.cells["missed"]) == 2
