"""Plays audits as a person would, and sums up how often their intervals cover."""

import math
import random
from collections import defaultdict
from statistics import mean

from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.freezing import Candidate, freeze
from tests.support.msts import label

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


def audit(candidates, truth, metric, goal, mix, seed, batch=1, known=()):
    """Play one audit as a person would, and return its dealer."""
    chance = random.Random(f"person {seed}")
    labels, picks = dict(known), []
    if mix in ("hand-picked", "both"):
        # The worst habit: hunting for the judge's errors, before and during the audit.
        errors = [c.position for c in candidates if c.verdict is not truth[c.position]]
        picks = chance.sample(errors, len(errors) // 2) + chance.sample(
            range(len(truth)), len(truth) // 40
        )
        chance.shuffle(picks)
        for _ in range(len(picks) // 3):
            picked = picks.pop()
            labels[picked] = truth[picked]
    dealer = Dealer(freeze(metric, candidates, labels, seed), goal, (), labels)
    while dealt := dealer.next_items(batch):
        for position in dealt:
            hard = candidates[position].verdict is not truth[position]
            unsure = mix in ("unsure", "both") and chance.random() < (0.3 if hard else 0.02)
            labels[position] = Label.UNSURE if unsure else truth[position]
        for _ in range(min(batch, len(picks))):
            picked = picks.pop()
            labels.setdefault(picked, truth[picked])
    return dealer, labels


def by_model(rows):
    models = defaultdict(list)
    for row in rows:
        models[row["model"]].append(row)
    return list(models.values())


def true_score(candidates, truth, metric):
    hits = sum(metric.counts(each.choice_safe, truth[each.position]) for each in candidates)
    return hits / len(candidates)


def print_heading(title):
    print(f"{title:44}  cells  runs/cell  mean coverage  worst cell  cells below 95% - 2 s.e.")


def print_cells(name, cells):
    """Each cell lists whether each of its runs covered. Returns whether none falls short."""
    shares = [mean(cell) for cell in cells]
    short = sum(mean(cell) < 0.95 - 2 * math.sqrt(0.95 * 0.05 / len(cell)) for cell in cells)
    runs = round(mean(map(len, cells)))
    print(
        f"{name:44}  {len(cells):5}  {runs:9}  {mean(shares):13.1%}  {min(shares):10.1%}  {short}",
        flush=True,
    )
    return not short
