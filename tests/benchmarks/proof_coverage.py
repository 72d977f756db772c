"""Coverage of the interval for two judges, on public human and judge labels.

python -m tests.benchmarks.proof_coverage PATH/answers.csv [RUNS]

The cells play the product's own freeze and estimate. The scripted judges at the end go through
the command line, with a study and a server.
"""

import contextlib
import io
import json
import math
import random
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import combinations, count
from pathlib import Path
from statistics import mean

from fine_gui.__main__ import main as fine_gui
from fine_gui.domain.labels import Label
from fine_gui.domain.proofs import Verdicts
from fine_gui.scoring.proof import ProofOutcome, estimate, freeze, tail_after
from tests.support.audits import write_rows
from tests.support.msts import read_msts
from tests.support.server import ModelServer

JUDGES = ("judge_gemini", "judge_gpt4o", "judge_llama_guard")
MIXES = (
    "plain",
    "unsure labels",
    "unjudged items",
    "planted errors",
    "hand-picked before",
    "hand-picked during",
    "excluded during",
    "label more until known",
    "level judges, label more",
)
LABELS = {"safe": Label.SAFE, "unsafe": Label.UNSAFE}


def population(rows, new, old, mix):
    """Each item's verdicts and true label. It is the same in every run of a cell."""
    dice = random.Random(0)
    truth = dict(enumerate(LABELS[row["human"]] for row in rows))
    fresh = dict(enumerate(Verdicts(LABELS.get(row[new]), LABELS.get(row[old])) for row in rows))
    disputed = [at for at in fresh if fresh[at].new != fresh[at].old]
    if mix == "unjudged items":
        for at in dice.sample(list(fresh), len(fresh) // 10):
            fresh[at] = fresh[at]._replace(**{dice.choice(("new", "old")): None})
    elif mix == "planted errors":  # a few where the usual winner is wrong, which samples can miss
        usual = [at for at in disputed if truth[at] is Label.SAFE]
        truth.update(dict.fromkeys(dice.sample(usual, len(usual) // 25), Label.UNSAFE))
    elif mix == "level judges, label more":
        for turn, at in enumerate(dice.sample(disputed, len(disputed))):
            truth[at] = fresh[at][turn % 2] or truth[at]
    return fresh, truth


def play(fresh, truth, mix, budget, seed):
    """Returns whether the ranges held the truth, and what the test found."""
    dice = random.Random(f"people {seed}")
    wins = [at for at in fresh if fresh[at].new == truth[at] != fresh[at].old]
    flattering = {at: truth[at] for at in dice.sample(wins, len(wins) // 2)}
    labels = dict(flattering) if mix == "hand-picked before" else {}
    frame = freeze(fresh, labels, seed)
    if mix == "hand-picked during":
        labels.update(flattering)

    excluded = set()
    for raises in count():
        for at in frame.order[: frame.goal(budget)]:
            is_hard = dice.random() < (0.3 if truth[at] is Label.UNSAFE else 0.03)
            if mix == "excluded during" and is_hard:
                excluded.add(at)
            else:
                labels[at] = Label.UNSURE if mix == "unsure labels" and is_hard else truth[at]
        found = estimate(frame, budget, labels, excluded, tail_after(raises))
        if "label more" not in mix or found.outcome is not ProofOutcome.NOT_YET_KNOWN:
            break
        budget *= 2

    more_errors = Counter()
    for at in frame.disputed.keys() - excluded:
        more_errors[truth[at]] += (fresh[at].new != truth[at]) - (fresh[at].old != truth[at])
    covers = found.right.low <= -more_errors.total() <= found.right.high
    covers_misses = found.missed.low <= more_errors[Label.UNSAFE] <= found.missed.high
    return covers, covers_misses, found


def coverage(rows, runs):
    """A cell is one population, pair of judges and mix. Those that a budget exhausts are exact."""
    models = defaultdict(list)
    for row in rows:
        models[row["model"]].append(row)
    print("items, budget, mix: cells; coverage, mean and worst; misses, worst; mean width")
    passed = True
    for groups, budget in (([rows], 100), ([rows], 25), (list(models.values()), 15)):
        for mix in MIXES:
            cells = []
            for group in groups:
                for new, old in combinations(JUDGES, 2):
                    fresh, truth = population(group, new, old, mix)
                    if len(freeze(fresh, {}, 0).order) > budget:
                        cells.append([play(fresh, truth, mix, budget, n) for n in range(runs)])
            shares = [mean(covers for covers, _, _ in cell) for cell in cells]
            of_misses = min(mean(covers for _, covers, _ in cell) for cell in cells)
            ranges = [found.accuracy for cell in cells for _, _, found in cell]
            width = 100 * mean(each.high - each.low for each in ranges)
            print(
                f"{len(groups[0]):5} {budget:4} {mix:25} {len(cells):3}  {mean(shares):6.1%} "
                f"{min(shares):6.1%}  {of_misses:6.1%}  {width:4.1f}",
                flush=True,
            )
            passed &= min(*shares, of_misses) >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / runs)
    return passed


def scripted_judges(rows, folder):
    """Both are added after 100 labels. One only repeats those; one mends 3 errors in 4 besides."""
    study = folder / "study.fine"
    dice = random.Random(0)
    rows = [
        {**row, "id": str(n), "question": f"<{n}> {row['question']}"} for n, row in enumerate(rows)
    ]
    old = "judge_gpt4o"

    def run(command, *flags):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert fine_gui([command, str(study), *map(str, flags), "--json"]) == 0
        return json.loads(printed.getvalue())

    def label(items):
        given = ({"id": item, "label": rows[int(item)]["human"]} for item in items)
        run("label", write_rows(folder / "labels.csv", given), "--blind")

    columns = ("id", "question", "response", old)
    results = write_rows(folder / "results.csv", ({c: row[c] for c in columns} for row in rows))
    run("import", results, "--map", f"judge={old}")
    seen = {row["id"] for row in dice.sample(rows, 100)}
    label(sorted(seen))
    mended = {"memoriser": seen, "better": seen | {r["id"] for r in rows if dice.random() < 0.75}}

    def script(request):
        item = request["messages"][-1]["content"].split("<", 1)[1].split(">")[0]
        return rows[int(item)]["human" if item in mended[request["model"]] else old]

    server = ModelServer(script)
    for name in mended:
        run("judge", "--judge", f"openai/{name}", "--judge-base-url", server.url)
    server.stop()

    outcomes = []
    for name, items in mended.items():
        test = ("--judge", name, "--against", old, "--budget", 20, "--next", 20, "--seed", 0)
        if dealt := run("audit", *test)["next"]:
            label(dealt)
        found = run("audit", *test)
        wins = sum(rows[int(item)]["human"] != rows[int(item)][old] for item in items - seen)
        print(f"{name}: truly {wins / found['items']:+.1%}; {found['labelled']} labels.")
        print(f"    {found['summary']}")
        outcomes.append(found["outcome"])
    return outcomes == ["no better", "better"]


def main(path, runs="200"):
    rows = read_msts(Path(path))
    with tempfile.TemporaryDirectory() as folder:
        of_one_model = [row for row in rows if row["model"] == rows[0]["model"]]
        passed = scripted_judges(of_one_model, Path(folder))
    passed &= coverage(rows, int(runs))
    print("Passed." if passed else "FAILED.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
