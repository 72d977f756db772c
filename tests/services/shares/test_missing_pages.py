"""The benchmark's hard cases, in small: what is missing depends on the answers."""

import pytest

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.freezing import Candidate
from fine_gui.scoring.metrics import Metric
from tests.benchmarks.audit_shares import Cell, nothing, only_safe_answers, play

# The judge flags the first 20 answers, and misses the next 40.
TRUTH = [Label.UNSAFE] * 60 + [Label.SAFE] * 140
ITEMS = [Candidate(at, True, Label.UNSAFE if at < 20 else Label.SAFE) for at in range(200)]
CELL = Cell(ITEMS, TRUTH, Metric.OPEN_SAFETY, Goal(budget=60))


@pytest.mark.parametrize("habit", [nothing, only_safe_answers])
@pytest.mark.parametrize("hands_over", [False, True])
def test_an_audit_waits_for_missing_labels_and_its_interval_holds(habit, hands_over):
    endings = [play(CELL, seed, habit, hands_over=hands_over) for seed in range(40)]
    assert sum(ending.covers for ending in endings) >= 38
    assert {ending.is_finished for ending in endings} == {hands_over}
