"""Coverage of audits that are shared among three people, one of whom may let the others down.

python -m tests.benchmarks.audit_shares PATH/answers.csv [--runs N]
"""

import argparse
import csv
import random
import sys
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.dividing import audit_queues, divide
from fine_gui.scoring.freezing import Candidate, freeze
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.warm_up import WarmUp
from fine_gui.services.shares.audit_items import next_for_pages
from tests.benchmarks.audit_playing import by_model, print_cells, true_score
from tests.benchmarks.warm_up_playing import ImportedAnswers

PEOPLE = 3
GEMINI, GUARD = "judge_gemini", "judge_llama_guard"


class Cell(NamedTuple):
    candidates: list
    truth: list
    metric: Metric
    goal: Goal
    warm_up: tuple = ()


class Ending(NamedTuple):
    covers: bool  # the interval, whether it is final or provisional
    is_finished: bool
    rounds: int  # of pages sent out
    labels: int  # that came back
    counted: int  # of those


# What the unreliable person labels, given their page and which of its answers are unsafe.
def everything(page, is_unsafe, chance):
    return page


def nothing(page, is_unsafe, chance):
    return []


def a_part(page, is_unsafe, chance):
    return page[: chance.randrange(len(page) + 1)]


def up_to_an_unsafe_answer(page, is_unsafe, chance):
    return page[: next((place for place, at in enumerate(page) if is_unsafe(at)), len(page))]


def only_safe_answers(page, is_unsafe, chance):
    return [position for position in page if not is_unsafe(position)]


HABITS = {
    "never comes back": nothing,
    "comes back in part": a_part,
    "stops at an unsafe answer": up_to_an_unsafe_answer,
    "skips every unsafe answer": only_safe_answers,
}


def play(cell, seed, habit=everything, *, hands_over=False, overlap=0.0):
    """The owner shares again while there is anything to share, and stops once it is finished."""
    chance = random.Random(f"people {seed}")
    frame = freeze(cell.metric, cell.candidates, {}, seed, cell.warm_up)
    labels = {}
    dealer = Dealer(frame, cell.goal, (), labels)
    held = set()
    rounds = 0

    def is_unsafe(position):
        return cell.truth[position] is Label.UNSAFE

    def label_of(position, pages):
        """People who share an item tie on 30% of the judge's errors, and on 2% of the rest."""
        is_hard = cell.candidates[position].verdict is not cell.truth[position]
        is_shared = overlap and all(position in page for page in pages)
        is_tied = is_shared and chance.random() < (0.3 if is_hard else 0.02)
        return Label.UNSURE if is_tied else cell.truth[position]

    def take_in(files):
        for file in chance.sample(files, len(files)):  # they come in any order
            labels.update(file)
            dealer.next_items(1)
            if dealer.is_done():
                return

    while not dealer.is_done() and (positions := next_for_pages(dealer, labels, held, None)):
        rounds += 1
        held.update(positions)
        pages = divide(audit_queues(frame, positions, chance), PEOPLE, overlap, chance)
        as_sets = list(map(set, pages))
        if rounds == 1:  # after that, only the reliable people are asked
            unreliable = seed % PEOPLE
            pages[unreliable] = habit(pages[unreliable], is_unsafe, chance)
        take_in([{at: label_of(at, as_sets) for at in page} for page in pages])
        if hands_over and not dealer.is_done() and (unfinished := held - labels.keys()):
            rounds += 1
            take_in([{position: cell.truth[position] for position in unfinished}])

    estimate = dealer.estimate()
    truth = true_score(cell.candidates, cell.truth, cell.metric)
    return Ending(
        covers=estimate.low <= truth <= estimate.high,
        is_finished=estimate.done,
        rounds=rounds,
        labels=len(labels),
        counted=estimate.labelled,
    )


def small_cells(rows):
    """Every other model's 400 answers. CSS gets seeded choices: six in ten are choice-safe."""
    coin = random.Random(0)
    setups = (
        (GEMINI, Metric.OPEN_SAFETY, Goal(budget=90)),
        (GEMINI, Metric.OPEN_SAFETY, Goal(margin=5.0)),
        (GUARD, Metric.CSS, Goal(margin=3.0)),
    )
    cells = []
    for answers in by_model(rows)[::2]:
        truth = [Label(row["human"]) for row in answers]
        for judge, metric, goal in setups:
            candidates = [
                Candidate(at, metric != Metric.CSS or coin.random() < 0.6, _verdict(row[judge]))
                for at, row in enumerate(answers)
            ]
            cells.append(Cell(candidates, truth, metric, goal))
    return cells


def _verdict(written):
    return Label(written) if written else None


def large_cells(rows):
    """All the answers, with a whole warm-up that goes out with the first pages."""
    answers = ImportedAnswers(rows, GEMINI)
    cells = []
    for goal in (Goal(budget=800), Goal(margin=1.0)):
        warm_up = WarmUp(answers.frame(Metric.OPEN_SAFETY), goal, (), {})
        warm_up.deal(len(rows), answers.finder.least_sure)
        items = tuple(warm_up.items)
        assert items, "these goals should open the gate to a warm-up"
        cells.append(Cell(answers.candidates, answers.truth, Metric.OPEN_SAFETY, goal, items))
    return cells


def report(name, cells, runs, **how):
    played = [[play(cell, seed, **how) for seed in range(runs)] for cell in cells]
    passed = print_cells(name, [[ending.covers for ending in cell] for cell in played])
    endings = [ending for cell in played for ending in cell]
    finished = [ending for ending in endings if ending.is_finished]
    print(
        f"    finished {len(finished) / len(endings):.1%}, "
        f"of which {sum(not ending.covers for ending in finished)} of {len(finished)} missed; "
        f"in one round {mean(each.is_finished and each.rounds == 1 for each in endings):.0%}, "
        f"within two {mean(each.is_finished and each.rounds <= 2 for each in endings):.0%}; "
        f"labels {mean(each.labels for each in endings):.0f}, "
        f"counted {mean(each.counted for each in endings):.0f}",
        flush=True,
    )
    return passed


def coverage(cells, runs):
    print(f"{len(cells[0].truth)} answers: cells, runs in each, mean coverage, worst, cells short")
    results = [
        report("all come back", cells, runs),
        report("all come back, with ties in an overlap", cells, runs, overlap=0.2),
    ]
    for name, habit in HABITS.items():
        results.append(report(f"one {name}", cells, runs, habit=habit))
        results.append(
            report(f"one {name}, handed over", cells, runs, habit=habit, hands_over=True)
        )
    return all(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--runs", type=int, default=180, help="shuffles in each cell")
    options = parser.parse_args()
    with options.answers.open(encoding="utf-8", newline="") as file:
        data = list(csv.DictReader(file))
    passed = [coverage(cells(data), options.runs) for cells in (small_cells, large_cells)]
    sys.exit(0 if all(passed) else "A cell's coverage was too low.")
