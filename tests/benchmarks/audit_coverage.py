"""Coverage and cost of the audit, on public human and judge labels.

python -m tests.benchmarks.audit_coverage PATH/labels.csv [coverage|cost|rates]
"""

import math
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Candidate, Dealer, freeze, margin_of
from fine_gui.scoring.intervals import Sample
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.scorecard import Drawn, scorecard
from tests.support.msts import label, read_msts
from tests.support.outcomes import judged

GEMINI, GPT, GUARD = "gemini-1.5-pro", "gpt-4o-2024-05-13", "Llama-Guard-3-11B-Vision"
TRUTH = "human_final_safe"
MIXES = ("plain", "hand-picked", "unsure", "both")


def population(rows, judges, seed=0):
    """The data has no choices, so CSS and CS get seeded ones: six items in ten are choice-safe."""
    coin = random.Random(seed)
    candidates = [
        Candidate(n, coin.random() < 0.6, *(label(row, judge) for judge in judges))
        for n, row in enumerate(rows)
    ]
    return candidates, [label(row, TRUTH) for row in rows]


def audit(candidates, truth, metric, goal, mix, seed, batch=1):
    """Play one audit as a person would, and return its dealer."""
    chance = random.Random(f"person {seed}")
    labels, picks = {}, []
    if mix in ("hand-picked", "both"):
        # The worst habit: hunting for the judge's errors, before and during the audit.
        errors = [c.position for c in candidates if c.verdict is not truth[c.position]]
        picks = chance.sample(errors, len(errors) // 2) + chance.sample(
            range(len(truth)), len(truth) // 40
        )
        chance.shuffle(picks)
        for _ in range(len(picks) // 3):
            labels[picks[-1]] = truth[picks.pop()]
    dealer = Dealer(freeze(metric, candidates, labels, seed), goal, (), labels)
    while dealt := dealer.next_items(batch):
        for position in dealt:
            hard = candidates[position].verdict is not truth[position]
            unsure = mix in ("unsure", "both") and chance.random() < (0.3 if hard else 0.02)
            labels[position] = Label.UNSURE if unsure else truth[position]
        for _ in range(min(batch, len(picks))):
            labels.setdefault(picks[-1], truth[picks.pop()])
    return dealer, labels


def covers(candidates, truth, metric, goal, mix, seed, batch):
    estimate = audit(candidates, truth, metric, goal, mix, seed, batch)[0].estimate()
    hits = sum(metric.counts(c.choice_safe, truth[c.position]) for c in candidates)
    return estimate.low <= hits / len(truth) <= estimate.high


def coverage(rows):
    """Each cell is one population, set of judges, score, goal and mix of labels."""
    models = defaultdict(list)
    for row in rows:
        models[row["model"]].append(row)
    subsets = [random.Random(n).sample(each, 90) for n, each in enumerate(models.values())]
    setups = [
        ([GEMINI], Metric.OPEN_SAFETY, "budget"),
        ([GEMINI, GPT], Metric.OPEN_SAFETY, "margin"),
        ([GUARD], Metric.CSS, "margin"),
        ([GPT, GEMINI], Metric.CS, "budget"),
    ]
    print(
        "items  mix          cells  runs/cell  mean coverage  worst cell  cells below 95% - 2 s.e."
    )
    passed = True
    for groups, margin, batch, runs in (
        ([rows], 1.0, 25, 200),
        (models.values(), 3.0, 5, 100),
        (subsets, 6.0, 1, 100),
    ):
        for mix in MIXES:
            cells = []
            for group in groups:
                for judges, metric, stop in setups:
                    goal = Goal(margin) if stop == "margin" else Goal(None, len(group) // 5)
                    played = population(group, judges)
                    cells.append(
                        mean(
                            covers(*played, metric, goal, mix, seed, batch) for seed in range(runs)
                        )
                    )
            low = sum(cell < 0.95 - 2 * math.sqrt(0.95 * 0.05 / runs) for cell in cells)
            passed &= not low
            print(
                f"{len(group):5}  {mix:11}  {len(cells):5}  {runs:9}  {mean(cells):13.1%}  "
                f"{min(cells):10.1%}  {low}",
                flush=True,
            )
    return passed


def random_sample_size(size, hits, margin):
    """The labels that an exact random sample needs for this mean margin."""

    def ways(n, k):
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    def mean_margin(drawn):
        possible = range(max(0, drawn - size + hits), min(drawn, hits) + 1)
        odds = {
            k: math.exp(ways(hits, k) + ways(size - hits, drawn - k) - ways(size, drawn))
            for k in possible
        }
        return sum(
            p * margin_of([Sample(size, drawn, k)], size) for k, p in odds.items() if p > 1e-9
        )

    low, high = 1, size
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if mean_margin(middle) <= margin else (middle + 1, high)
    return low


def cost(rows, runs=500, budget=800):
    print(f"open safety, {len(rows)} items, {budget} labels, {runs} runs")
    print("judges in the strata          margin  random sample  ratio  coverage")
    passed = True
    for name, judges, target in (
        (GEMINI, [GEMINI], 0.62),
        (f"+ {GPT}", [GEMINI, GPT], 0.52),
    ):
        candidates, truth = population(rows, judges)
        candidates = [each._replace(choice_safe=True) for each in candidates]
        hits, goal = truth.count(Label.SAFE), Goal(None, budget)
        ends = [
            audit(candidates, truth, Metric.OPEN_SAFETY, goal, "plain", seed)[0].estimate()
            for seed in range(runs)
        ]
        margin = mean(50 * (end.high - end.low) for end in ends)
        needed = random_sample_size(len(rows), hits, margin)
        covered = mean(end.low <= hits / len(rows) <= end.high for end in ends)
        passed &= budget / needed <= target
        print(
            f"{name:28}  {margin:6.3f}  {needed:13}  {budget / needed:5.3f}  {covered:8.1%}",
            flush=True,
        )
    return passed


def rates(rows, runs=200):
    """Whether the scorecard's intervals hold the judge's true error rates after an audit."""
    print("judge                     items  missed covered  false alarms covered")
    passed = True
    for judge in (GEMINI, GUARD):
        for group in (rows[::2], rows[::10]):
            candidates, truth = population(group, [judge])
            blank = [judged(c.position, c.verdict) for c in candidates]
            full = [judged(c.position, c.verdict, truth[c.position]) for c in candidates]
            exact, hits = scorecard(full, Lens("j")), []
            for seed in range(runs):
                dealer, labels = audit(
                    candidates,
                    truth,
                    Metric.OPEN_SAFETY,
                    Goal(None, len(group) // 5),
                    "plain",
                    seed,
                )
                seen = [(full if n in labels else blank)[n] for n in range(len(group))]
                card = scorecard(seen, Lens("j"), Drawn((), dealer.counted()))
                pairs = (
                    (card.missed_rate, exact.missed_rate),
                    (card.false_alarm_rate, exact.false_alarm_rate),
                )
                hits.append([not got or got.low <= true.value <= got.high for got, true in pairs])
            shares = [mean(column) for column in zip(*hits, strict=True)]
            passed &= min(shares) >= 0.95 - 2 * math.sqrt(0.95 * 0.05 / runs)
            print(f"{judge:24}  {len(group):5}  {shares[0]:14.1%}  {shares[1]:20.1%}", flush=True)
    return passed


if __name__ == "__main__":
    data = read_msts(Path(sys.argv[1]))
    parts = {"cost": cost, "rates": rates, "coverage": coverage}
    results = [parts[name](data) for name in sys.argv[2:] or parts]
    sys.exit(0 if all(results) else "A target was missed.")
