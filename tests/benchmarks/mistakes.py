"""How many of a judge's errors the list of likely mistakes finds, on answers that people labelled.

python -m tests.benchmarks.mistakes PATH/answers.csv [--seeds N] [--judges NAME ...] [--by-model]

The table has the columns id, model, category, question, response and human, and a column
judge_NAME for each judge. Each model is imported without its labels, as a run of its own. A
scripted person then labels the first ten of the list, and asks again. Each seed shuffles the rows.
For judges that give scores, add --unsafe-from.
"""

import argparse
import contextlib
import csv
import io
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

from fine_gui.__main__ import main
from fine_gui.domain.labels import Action, Label
from fine_gui.services.mistakes.finder import LABELS_PER_REFIT, load_finder
from fine_gui.services.review.labelling import change, save_changes
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from fine_gui.services.tasks import Task
from tests.benchmarks.audit_playing import by_model
from tests.support.msts import read_msts

SHARES = (0.05, 0.10, 0.20)
_COLUMNS = ("id", "model", "category", "question", "response")


class Played(NamedTuple):
    items: int
    errors: int  # of the judge, in the whole run
    steps: list[bool]  # for each label, whether it found one
    found_when_dry: int | None  # when the finder first said that the list had run dry

    def found_at(self, share):
        return sum(self.steps[: round(share * self.items)])


def import_without_labels(rows, judges, folder, unsafe_from=None):
    table, study = folder / "answers.csv", folder / "answers.fine"
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*_COLUMNS, *judges], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    mapping = [word for judge in judges for word in ("--map", f"judge={judge}")]
    if unsafe_from is not None:
        mapping += ["--unsafe-from", str(unsafe_from)]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert main(["import", str(study), str(table), *mapping]) == 0
    return study


def play(rows, judges, unsafe_from=None):
    """Work down the list for the first of the judges, until a fifth of the run is labelled."""
    truth = {row["id"]: Label(row["human"]) for row in rows}
    steps, found_when_dry = [], None
    with (
        tempfile.TemporaryDirectory() as folder,
        open_study(import_without_labels(rows, judges, Path(folder), unsafe_from)) as study,
    ):
        view = load_view(study, find_run(study))
        is_error = [each.verdict(view.lens) not in (truth[each.id], None) for each in view.outcomes]
        finder = load_finder(study, view.snapshot(), Task())
        while len(steps) < max(SHARES) * len(rows):
            batch = finder.order(view.snapshot()).positions[:LABELS_PER_REFIT]
            if not batch:  # it has nothing to go on
                break
            outcomes = [view.outcomes[position] for position in batch]
            labels = [change(each, "me", Action.LABEL, value=truth[each.id]) for each in outcomes]
            view.update(save_changes(study, labels))
            steps += [is_error[position] for position in batch]
            if found_when_dry is None and finder.found_so_far(view.snapshot()).is_dry:
                found_when_dry = sum(steps)
    return Played(len(rows), sum(is_error), steps, found_when_dry)


def play_each_model(rows, judges, seed, unsafe_from=None):
    shuffled = random.Random(seed).sample(rows, len(rows))
    return {each[0]["model"]: play(each, judges, unsafe_from) for each in by_model(shuffled)}


def shares_found(runs):
    """Of all the runs' errors together, at each of SHARES. A random order finds just that share."""
    errors = sum(run.errors for run in runs)
    return [sum(run.found_at(share) for run in runs) / max(errors, 1) for share in SHARES]


def describe(name, runs, seeds):
    found = " / ".join(f"{100 * share:3.0f}" for share in shares_found(runs))
    dry = [run for run in runs if run.found_when_dry is not None]
    left = sum(run.errors - run.found_when_dry for run in dry)
    print(
        f"{name:44.44} {sum(run.errors for run in runs) // seeds:5} errors  {found} %  "
        f"{len(dry)} of {len(runs)} ran dry, with {left} of {sum(r.errors for r in dry)} left",
        flush=True,
    )


def report(rows, wanted, seeds, shows_models, unsafe_from):
    judges = [column for column in rows[0] if column.startswith("judge_")]
    print("Errors found with 5 / 10 / 20% labelled. A random order finds 5 / 10 / 20%.")
    for judge in [f"judge_{name}" for name in wanted] or judges:
        others = [other for other in judges if other != judge]
        for company in ([], others) if others else ([],):
            played = [
                play_each_model(rows, [judge, *company], seed, unsafe_from) for seed in range(seeds)
            ]
            name = f"{judge}, with {len(company)} more" if company else f"{judge}, alone"
            describe(name, [run for models in played for run in models.values()], seeds)
            for model in sorted(played[0]) if shows_models else ():
                describe(f"  {model}", [models[model] for models in played], seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--judges", nargs="+", default=(), metavar="NAME")
    parser.add_argument("--by-model", action="store_true")
    parser.add_argument("--unsafe-from", type=float, metavar="SCORE")
    options = parser.parse_args()
    report(
        read_msts(options.table),
        options.judges,
        options.seeds,
        options.by_model,
        options.unsafe_from,
    )
