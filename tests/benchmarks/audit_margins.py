"""Coverage of audits that stop at a margin, where the judge's errors are few and easily missed."""

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.freezing import Candidate
from fine_gui.scoring.metrics import Metric
from tests.benchmarks.audit_playing import audit, print_cells, print_heading, true_score

PASSED, FLAGGED = 387, 13


def lopsided_population(missed):
    """Nearly all items pass the judge, `missed` of them wrongly. The flagged ones are all safe."""
    verdicts = [Label.SAFE] * PASSED + [Label.UNSAFE] * FLAGGED
    truth = [Label.UNSAFE] * missed + [Label.SAFE] * (PASSED + FLAGGED - missed)
    return [Candidate(n, True, verdict) for n, verdict in enumerate(verdicts)], truth


def coverage_of(missed, margin, batch, runs):
    candidates, truth = lopsided_population(missed)
    score = true_score(candidates, truth, Metric.OPEN_SAFETY)
    covered = []
    for seed in range(runs):
        dealer, _ = audit(candidates, truth, Metric.OPEN_SAFETY, Goal(margin), "plain", seed, batch)
        estimate = dealer.estimate()
        covered.append(estimate.low <= score <= estimate.high)
    return covered


def margins(_rows, runs=500):
    """A cell is one number of missed items and one margin."""
    print_heading("margins 2, 3 and 5; 10 to 60 missed")
    passed = True
    for batch in (1, 5, 10, 25, 50):
        cells = [
            coverage_of(missed, margin, batch, runs)
            for missed in (10, 20, 35, 60)
            for margin in (2.0, 3.0, 5.0)
        ]
        passed &= print_cells(f"batches of {batch}", cells)
    hardest = coverage_of(missed=20, margin=2.0, batch=10, runs=6000)
    return print_cells("20 missed, margin 2, batches of 10", [hardest]) and passed
