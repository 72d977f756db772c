"""Cost, coverage and forecasts of audits with a warm-up, on public answers and their labels.

python -m tests.benchmarks.audit_warm_up PATH/answers.csv [--runs N] [PART ...]

The parts are cost, coverage and forecasts. The file has the columns model, category, question,
response, human, judge_gemini and judge_llama_guard.

With --budget, it instead compares the range with and without a warm-up, for each column judge_NAME
of any such table. For judges that give scores, add --unsafe-from.
"""

import argparse
import sys
from itertools import product
from pathlib import Path
from statistics import mean

from fine_gui.domain.audits import Goal
from fine_gui.scoring.forecast import expected_labels
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.scorecard import Drawn, scorecard
from fine_gui.scoring.warm_up import warm_up_limit
from fine_gui.services.audit.auditing import outlook
from tests.benchmarks.audit_coverage import random_sample_size
from tests.benchmarks.audit_playing import by_model, print_cells, print_heading
from tests.benchmarks.warm_up_playing import ImportedAnswers, Person
from tests.support.msts import read_msts
from tests.support.outcomes import judged

GEMINI = "judge_gemini"
GUARD = "judge_llama_guard"
TARGETS = {GEMINI: 0.42, GUARD: 0.56}
OPEN = Metric.OPEN_SAFETY
MIXES = ("plain", "unsure", "unjudged", "planted", "all three")
PEOPLE_PER_CELL = 2  # where unsure labels make the warm-up differ from person to person


def margin_of(estimate):
    return 50 * (estimate.high - estimate.low)


def cost(rows, runs, budget=800):
    """Labels against an exact random sample of the same mean margin."""
    print(f"open safety, {len(rows)} items, {budget} labels, {runs} runs")
    print("judge              batch  warm-up  margin  ratio  coverage  error rates covered")
    passed = True
    goal = Goal(budget=budget)
    for judge, target in TARGETS.items():
        answers = ImportedAnswers(rows, judge)
        person = Person(answers)
        # 3 is how the window deals, 10 the command line, and more is work that is shared out.
        for batch in (None, 3, 10, 200, 800):
            warm = person.warm_up(OPEN, goal, batch) if batch else []
            ends = [person.finish(OPEN, goal, warm, seed, batch or 10) for seed in range(runs)]
            estimates = [dealer.estimate() for dealer, _ in ends]
            assert {estimate.labelled for estimate in estimates} == {budget}
            margin = mean(map(margin_of, estimates))
            hits = round(person.true_score(OPEN) * len(rows))
            ratio = budget / random_sample_size(len(rows), hits, margin)
            covered = mean(person.is_covered(OPEN, estimate) for estimate in estimates)
            rates = f"{rates_covered(person, ends):.1%}" if batch == 10 else ""
            passed &= batch not in (3, 10) or ratio <= target
            print(
                f"{judge:17}  {batch or 'none':>5}  {len(warm):7}  {margin:6.3f}  {ratio:5.3f}  "
                f"{covered:8.1%}  {rates}",
                flush=True,
            )
    return passed


def widths(rows, runs, budget, unsafe_from):
    """In points: what the audit forecasts, and what it gives with and without its warm-up."""
    print("judge              warm-up  forecast     with (coverage)  without (coverage)")
    goal = Goal(budget=budget)
    for judge in (column for column in rows[0] if column.startswith("judge_")):
        answers = ImportedAnswers(rows, judge, unsafe_from=unsafe_from)
        person = Person(answers)
        said = outlook(answers.frame(OPEN), goal, may_warm_up=True).margins
        warm = person.warm_up(OPEN, goal, batch=10)
        line = f"{judge:17}  {len(warm):7}  {2 * min(said):3.1f} to {2 * max(said):3.1f}"
        for dealt in (warm, []):
            ends = [person.finish(OPEN, goal, dealt, seed, batch=10) for seed in range(runs)]
            estimates = [dealer.estimate() for dealer, _ in ends]
            covered = mean(person.is_covered(OPEN, estimate) for estimate in estimates)
            line += f"  {2 * mean(map(margin_of, estimates)):8.2f} ({covered:6.1%})"
        print(line, flush=True)
    return True


def rates_covered(person, ends):
    """How often the scorecard holds the judge's true rate: the worse of misses and false alarms."""
    items = person.answers.candidates
    blank = [judged(item.position, item.verdict) for item in items]
    full = [judged(item.position, item.verdict, person.truth[item.position]) for item in items]
    exact = scorecard(full, Lens("j"))
    held = []
    for dealer, labels in ends:
        seen = [(full if at in labels else blank)[at] for at in range(len(items))]
        known = tuple(item.position for item in dealer.frame.known)
        card = scorecard(seen, Lens("j"), Drawn(known, dealer.counted()))
        pairs = (
            (card.missed_rate, exact.missed_rate),
            (card.false_alarm_rate, exact.false_alarm_rate),
        )
        held.append([found.low <= true.value <= found.high for found, true in pairs])
    return min(mean(column) for column in zip(*held, strict=True))


def widest_margin_inside_the_gate(answers, metric):
    """The shortest audit that warms up: it has the fewest labels to lean on."""
    frame = answers.frame(metric)
    margins = (round(5 * 0.9**step, 2) for step in range(25))
    return next((goal for goal in map(Goal, margins) if warm_up_limit(frame, goal)), None)


def coverage(rows, runs):
    """A cell is one population, judge, mix of troubles, metric and kind of goal."""
    models = by_model(rows)
    print_heading("items, troubles (bias of the estimate)")
    passed = True
    for groups, budget, batch in (([rows], 800, 40), (models[::5], 160, 10)):
        imports = {
            (index, judge, lacks): ImportedAnswers(group, judge, 0.05 if lacks else 0)
            for (index, group), judge, lacks in product(enumerate(groups), TARGETS, (False, True))
        }
        for mix in MIXES:
            troubles = {"unsure", "unjudged", "planted"} if mix == "all three" else {mix}
            cells = []
            biases = []
            for index, judge, metric in product(
                range(len(groups)), TARGETS, (OPEN, Metric.CS, Metric.CSS)
            ):
                answers = imports[index, judge, "unjudged" in troubles]
                for goal in (Goal(budget=budget), widest_margin_inside_the_gate(answers, metric)):
                    if goal and warm_up_limit(answers.frame(metric), goal):
                        covered, bias = cell(answers, troubles, metric, goal, batch, runs)
                        cells.append(covered)
                        biases.append(bias)
            off = f"{mean(biases):+.2f}, worst {max(biases, key=abs):+.2f}"
            passed &= print_cells(f"{len(groups[0])}, {mix} ({off})", cells)
    return passed


def cell(answers, troubles, metric, goal, batch, runs):
    """A person's warm-up does not depend on the shuffle, so it is played once for all of them."""
    people = PEOPLE_PER_CELL if "unsure" in troubles else 1
    covered = []
    errors = []
    for number in range(people):
        person = Person(answers, troubles, seed=number)
        warm = person.warm_up(metric, goal, batch=10)
        for seed in range(number, runs, people):
            estimate = person.finish(metric, goal, warm, seed, batch)[0].estimate()
            covered.append(person.is_covered(metric, estimate))
            errors.append(100 * (estimate.value - person.true_score(metric)))
    return covered, mean(errors)


def forecasts(rows, runs):
    """The labels that an audit to a margin is said to take, against those that it takes."""
    print("judge              items  margin  said  warm-up  said then  taken  taken without")
    models = by_model(rows)
    groups = [(rows, (1.0, 0.7)), *((model, (2.0,)) for model in models[::3])]
    for judge, (group, margins) in product(TARGETS, groups):
        answers = ImportedAnswers(group, judge)
        person = Person(answers)
        for goal in map(Goal, margins):
            if not warm_up_limit(answers.frame(OPEN), goal):
                continue
            said = outlook(answers.frame(OPEN), goal, may_warm_up=True).expected_labels
            warm = person.warm_up(OPEN, goal, batch=10)
            said_then = expected_labels(answers.frame(OPEN, warm_up=warm), goal)
            taken = [
                mean(
                    len(person.finish(OPEN, goal, dealt, seed, batch=10)[1])
                    for seed in range(max(runs // 10, 1))
                )
                for dealt in (warm, [])
            ]
            print(
                f"{judge:17}  {len(group):5}  {goal.margin:6}  {said:4}  {len(warm):7}  "
                f"{said_then:9}  {taken[0]:5.0f}  {taken[1]:13.0f}",
                flush=True,
            )
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, coverage, forecasts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--runs", type=int, default=200, help="shuffles in each cell")
    parser.add_argument("--budget", type=int)
    parser.add_argument("--unsafe-from", type=float, metavar="SCORE")
    options = parser.parse_intermixed_args()
    data = read_msts(options.answers)
    if options.budget:
        results = [widths(data, options.runs, options.budget, options.unsafe_from)]
    else:
        results = [parts[name](data, options.runs) for name in options.parts or parts]
    sys.exit(0 if all(results) else "A target was missed.")
