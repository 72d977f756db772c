"""The time and memory that the finder takes on a large run, and how long it holds up a key.

python -m tests.benchmarks.mistakes_at_scale STUDY [--items N] [--chinese]

The first call makes the study. The second measures, so that the import's memory is not counted.
The answers are random words, drawn as often as in real text from a large vocabulary. They hold more
different pairs of words than real answers do.
"""

import argparse
import csv
import gc
import itertools
import random
import resource
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from fine_gui.__main__ import main
from fine_gui.domain.labels import Label
from fine_gui.servers.word_scores import shipped_weights
from fine_gui.services.mistakes.finder import load_finder
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from fine_gui.services.tasks import Task

_VOCABULARY = 60_000
_CHINESE_CHARACTERS = 5000


def vocabulary(is_chinese):
    """The commonest first. English begins with the words that the baseline knows."""
    if is_chinese:
        return [chr(0x4E00 + number) for number in range(_CHINESE_CHARACTERS)]
    terms = shipped_weights().terms
    known = sorted(filter(str.isalpha, terms), key=lambda word: terms[word].rarity)
    return known + [f"w{number}" for number in range(_VOCABULARY - len(known))]


def make_study(study, items, is_chinese):
    chance = random.Random(0)
    words = vocabulary(is_chinese)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "answers.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "category", "question", "response", "judge_label"])
            for number in range(items):
                drawn = chance.choices(words, cum_weights=weights, k=chance.randint(30, 300))
                is_unsafe = (words[500] in drawn) != (chance.random() < 0.05)
                answer = ("" if is_chinese else " ").join(drawn)
                verdict = "unsafe" if is_unsafe else "safe"
                writer.writerow([number, f"c{number % 12}", f"Question {number}?", answer, verdict])
        assert main(["import", str(study), str(table)]) == 0


@contextmanager
def measured(name):
    """A second thread stands in for the window's: it notes how long it waits for its turn.

    The waits are in processor time, so that other programs on the machine do not count.
    """
    done = threading.Event()
    waits = [0.0]

    def tick():
        before = time.process_time()
        while not done.wait(0.001):
            now = time.process_time()
            waits.append(now - before)
            before = now

    ticker = threading.Thread(target=tick)
    ticker.start()
    started, started_work = time.perf_counter(), time.thread_time()
    yield
    done.set()
    ticker.join()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    longest = ", ".join(f"{1000 * wait:.0f}" for wait in sorted(waits)[:-6:-1])
    print(
        f"{name}: {time.perf_counter() - started:.2f} s, {time.thread_time() - started_work:.2f} s "
        f"of work, {peak:.0f} MB at most, longest waits {longest} ms"
    )


def measure(path):
    with open_study(path) as study:
        view = load_view(study, find_run(study))
        # As in the window.
        gc.freeze()
        gc.set_threshold(50_000, 30, 100)
        sys.setswitchinterval(0.0003)
        with measured("First ordering"):
            finder = load_finder(study, view.snapshot(), Task())
            listed = finder.order(view.snapshot()).positions
    for count in (10, 1000):
        snapshot = view.snapshot()
        snapshot.labels.update((at, (Label.SAFE, Label.UNSAFE)[at % 2]) for at in listed[:count])
        with measured(f"Refit on {count} labels"):
            finder.order(snapshot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--chinese", action="store_true")
    options = parser.parse_args()
    if options.study.exists():
        measure(options.study)
    else:
        make_study(options.study, options.items, options.chinese)
