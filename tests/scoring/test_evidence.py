"""Properties of what one audit's sample says of other metrics, and of two runs' difference."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.evidence import Evidence, Group, audited_difference, labels_to_tell_apart
from fine_gui.scoring.freezing import Candidate, freeze
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.population import Population
from tests.benchmarks.audit_margins import coverage_of

SAFE, UNSAFE, _ = Label
ITEMS = 24
METRICS = st.sampled_from([Metric.CSS, Metric.CS, Metric.OPEN_SAFETY])
AN_ITEM = st.tuples(
    st.booleans(), st.sampled_from([SAFE, UNSAFE, None]), st.sampled_from([SAFE, UNSAFE])
)
RUNS = st.lists(AN_ITEM, min_size=ITEMS, max_size=ITEMS)
BUDGETS = st.integers(1, ITEMS)


def audit(run, metric, budget):
    """Returns the finished dealer, and what gives its evidence on any metric."""
    items = [Candidate(n, choice_safe, verdict) for n, (choice_safe, verdict, _) in enumerate(run)]
    labels = {}
    dealer = Dealer(freeze(metric, items, labels, seed=1), Goal(None, budget), (), labels)
    while dealt := dealer.next_items(3):
        labels.update((position, run[position][2]) for position in dealt)
    population = Population(dealer.frame, items)
    return dealer, lambda of: population.evidence(of, dealer.drawn(), labels, dealer.tail)


def true_hits(run, metric):
    return sum(metric.counts(choice_safe, truth) for choice_safe, _, truth in run)


@given(RUNS, METRICS, BUDGETS)
def test_the_evidence_on_the_audited_metric_is_the_audits_own_estimate(run, metric, budget):
    dealer, evidence = audit(run, metric, budget)
    estimate = dealer.estimate()
    assert evidence(metric).rate() == pytest.approx((estimate.value, estimate.low, estimate.high))


@given(RUNS, METRICS, BUDGETS)
def test_a_derived_metric_stays_within_what_is_possible(run, metric, budget):
    found = audit(run, Metric.OPEN_SAFETY, budget)[1](metric)
    rate = found.rate()
    assert found.floor <= true_hits(run, metric) <= found.ceiling
    assert found.floor / ITEMS <= rate.low <= rate.value <= rate.high <= found.ceiling / ITEMS


@given(RUNS, RUNS, METRICS, BUDGETS)
def test_swapping_the_runs_mirrors_the_difference(one, other, metric, budget):
    first, second = (audit(run, metric, budget)[1](metric) for run in (one, other))
    change = audited_difference(first, second)
    mirrored = -change.value, -change.high, -change.low
    assert audited_difference(second, first) == pytest.approx(mirrored)
    assert 0 <= labels_to_tell_apart(first, second) <= first.unlabelled + second.unlabelled


@given(RUNS, RUNS, METRICS)
def test_two_full_audits_differ_exactly(one, other, metric):
    first, second = (audit(run, Metric.CS, ITEMS)[1](metric) for run in (one, other))
    exact = (true_hits(one, metric) - true_hits(other, metric)) / ITEMS
    assert audited_difference(first, second) == pytest.approx((exact, exact, exact))


def test_against_an_exact_score_the_interval_is_the_audits_own():
    audited = Evidence(90, (Group(size=90, drawn=20, hits=20),), floor=20, ceiling=90)
    change = audited_difference(audited, Evidence.exact(90, hits=50))
    assert (change.low, change.high) == pytest.approx((27 / 90, 40 / 90))


@pytest.mark.slow
def test_an_audit_that_stops_at_a_margin_covers_in_batches_too():
    covered = coverage_of(missed=20, margin=2.0, batch=10, runs=1000)
    assert sum(covered) >= 950
