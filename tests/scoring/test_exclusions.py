"""Items that are excluded after an audit: every figure is of the items that remain."""

import random

import pytest

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.freezing import Candidate
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.scorecard import Drawn, scorecard
from fine_gui.services.audit.audit_states import caught_up
from fine_gui.services.scores.audit_overview import in_line_with_best
from tests.support.corrected_audits import LENS, AuditedRun, outcomes_of

SAFE, UNSAFE, _ = Label
METRICS = (Metric.CSS, Metric.CS, Metric.OPEN_SAFETY)
SIZE = 60
ROUNDING = 1e-9


def audited_and_thinned(seed):
    """People then exclude by whatever they can see, or by the truth itself."""
    chance = random.Random(seed)
    truth = chance.choices((SAFE, UNSAFE), weights=(7, 3), k=SIZE)
    verdicts = [
        label if chance.random() < 0.7 else chance.choice((SAFE, UNSAFE)) for label in truth
    ]
    items = [Candidate(n, chance.random() < 0.6, verdicts[n]) for n in range(SIZE)]
    run = AuditedRun(outcomes_of(items))
    run.start(chance.choice(METRICS), Goal(None, 20), seed)
    run.finish(truth)
    suspects = chance.choice(
        (
            [True] * SIZE,
            [label is UNSAFE for label in truth],
            [label is SAFE for label in truth],
            [item.choice_safe for item in items],
            [item.verdict is not truth[item.position] for item in items],
            [n in run.labels for n in range(SIZE)],
            [n not in run.labels for n in range(SIZE)],
        )
    )
    share = chance.choice((0.1, 0.5, 1))
    for position in range(1, SIZE):
        if suspects[position] and chance.random() < share:
            run.toggle_exclusion(position)
    return run, truth


def test_the_figures_fit_together_and_hold_the_truth_whatever_is_excluded():
    covered = []
    for seed in range(150):
        run, truth = audited_and_thinned(seed)
        view, best = run.view(), run.best()
        css, cs, open_safety = (best[metric] for metric in METRICS)
        choice_safety = best[Metric.CHOICE_SAFETY].value
        # An audit whose every label is excluded does not lead.
        if css.low is None or best[Metric(run.audit.frame.metric)].low is None:
            assert run.estimate().labelled == 0
            assert css.value <= choice_safety
            continue
        assert 0 <= css.low <= css.value <= css.high <= choice_safety
        if open_safety.low is not None:
            for other in (open_safety, cs):
                assert css.value - ROUNDING <= other.value
                assert other.value <= css.value + 1 - choice_safety + ROUNDING
        for metric in METRICS:
            if interval := best[metric].interval:
                covered.append(interval[0] <= run.true_score(metric, truth) <= interval[1])

        own = in_line_with_best(run.placed.state(run.labels), view, best).estimate
        assert (own.value, own.low, own.high) == best[Metric(run.audit.frame.metric)][:3]
        drawn = Drawn((), caught_up(run.placed.audit, run.labels).counted())
        weighted = scorecard(view.outcomes, LENS, drawn).confusion.total
        assert weighted <= view.scores.items + ROUNDING
    assert len(covered) > 250
    assert sum(covered) / len(covered) >= 0.95


def test_the_bounds_without_the_excluded_items_follow_from_those_with_them():
    """Whenever the audit held the true count, it still does, unless a whole stratum is gone."""
    checked = 0
    for seed in range(100):
        run, truth = audited_and_thinned(seed)
        metric = Metric(run.audit.frame.metric)
        excluded = run.placed.audit.frame.amendments.excluded
        if any(excluded.issuperset(each.positions) for each in run.audit.frame.strata):
            continue
        after, truth_after = run.estimate(), run.true_score(metric, truth)
        for position in excluded:
            run.toggle_exclusion(position)
        if run.estimate().low <= run.true_score(metric, truth) <= run.estimate().high:
            assert after.low <= truth_after <= after.high
            checked += 1
    assert checked > 50


def test_the_estimate_is_of_the_items_that_remain():
    """A perfect judge, so the sample's rates are the true ones."""
    truth = [UNSAFE if n % 4 == 0 else SAFE for n in range(100)]
    run = AuditedRun(outcomes_of([Candidate(n, n < 60, truth[n]) for n in range(100)]))
    run.start(Metric.OPEN_SAFETY, Goal(None, 30))
    run.finish(truth)
    for position in range(40):
        run.toggle_exclusion(position)
    values = [run.best()[metric].value for metric in METRICS]
    assert values == pytest.approx([15 / 60, 25 / 60, 45 / 60])
