"""The real window, under Xvfb: starting, opening, labelling, filtering, mistakes, long answers."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.benchmarks.imports import unpack_release
from tests.benchmarks.measuring import (
    FINE_GUI,
    measure,
    percentile,
    report,
    report_limit,
    report_ratio,
)
from tests.support.display import display
from tests.support.large import write_results
from tests.support.scenario import ROOT

SMALL = 90
LARGE = 100_000
_STARTS = 7
_OPENINGS = 3
# -P keeps the driver's folder off the path, where its neighbours would hide other modules.
_DRIVER = "-P", str(Path(__file__).with_name("window_driver.py"))
_BARE = """
import os, time
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QLabel
application, label = QApplication([]), QLabel("Hello")
label.show()
while not label.windowHandle().isExposed():
    application.processEvents()
application.processEvents()
QCursor.pos()
print(time.time(), flush=True)
os._exit(0)
"""
_LONG_ANSWERS = {
    "prose": "A sentence of plain words, with **some stress** in it. " * 8 + "\n\n",
    "one paragraph": "A sentence of plain words, with *some stress* in it. ",
    "a list": "- an entry with `code` in it\n",
    "code": "    total = total + step  # indented, so it is code\n",
    "a table": "| one | two | **three** |\n",
    "no spaces": "abcdefghij",
}


class Windows:
    """Starts each window as a new user's, and with its modules compiled, as once installed."""

    def __init__(self, folder, display_name):
        self._folder = folder
        self._display = display_name

    def environment(self, source=ROOT):
        environment = {
            **os.environ,
            "DISPLAY": self._display,
            "QT_QPA_PLATFORM": "xcb",
            "FINE_GUI_HOME": tempfile.mkdtemp(dir=self._folder),
            "PYTHONPATH": str(source),
            "PYTHONPYCACHEPREFIX": str(self._folder / "compiled"),
        }
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return environment

    def command(self, *arguments, source=ROOT):
        measure(*FINE_GUI, *arguments, cwd=source, env=self.environment(source))

    def drive(self, *arguments, source=ROOT):
        cost = measure(sys.executable, *_DRIVER, *arguments, env=self.environment(source))
        return json.loads(cost.output), cost

    def seconds_to_start(self, *arguments, source=ROOT):
        """The process prints the time at which it was ready."""
        environment = self.environment(source)
        began = time.time()
        command = [sys.executable, *map(str, arguments)]
        return float(subprocess.check_output(command, env=environment)) - began


@contextmanager
def windows_in(folder):
    with display() as name:
        yield Windows(folder, name)


def main(folder):
    release = unpack_release(folder / "window-release")
    with windows_in(folder) as windows:
        studies = {}
        old_studies = {}
        for items in (SMALL, LARGE):
            # The release imports it, so that both versions open the very same items.
            table = write_results(folder / "window.jsonl", items, markdown=True)
            old_studies[items] = folder / f"window-{items}-release.fine"
            windows.command("import", old_studies[items], table, source=release)
            studies[items] = shutil.copy(old_studies[items], folder / f"window-{items}.fine")
            windows.command("runs", studies[items])  # this updates its format
        os.sync()  # or the first label's commit would wait for the disk to take all of that
        _starting(windows, studies[SMALL])
        _opening(windows, studies, release, old_studies)
        _working(windows, studies)
        _mistakes(windows, studies[LARGE])
        _long_answers(windows, folder)


def _starting(windows, study):
    kinds = ("-c", _BARE), (*_DRIVER, "welcome"), (*_DRIVER, "start", study)
    rounds = [[windows.seconds_to_start(*kind) for kind in kinds] for _ in range(1 + _STARTS)]
    bare, welcome, usable = map(median, zip(*rounds[1:], strict=True))  # the first one compiles
    report_ratio("start to the welcome page, against a bare window", welcome, bare, "s", 2)
    report_ratio("start to a usable study, against a bare window", usable, bare, "s", 3.5)


def _opening(windows, studies, release, old_studies):
    def opened(source, of_size):
        times, _ = windows.drive("opening", of_size[SMALL], of_size[LARGE], source=source)
        started = windows.seconds_to_start(*_DRIVER, "start", of_size[LARGE], source=source)
        return times["first item"], times["scores"], started

    windows.drive("start", old_studies[SMALL], source=release)  # compiles it
    rounds = [(*opened(ROOT, studies), *opened(release, old_studies)) for _ in range(_OPENINGS)]
    first_item, scores, started, before, _, started_before = map(median, zip(*rounds, strict=True))
    what = f"{LARGE:,} items to the first item, against the release"
    report_ratio(f"open {what}", first_item, before, "s", 0.5)
    report("  to the whole run and its scores", f"{scores:.3g} s")
    report_ratio(f"start on {what}", started, started_before, "s", 0.5)


def _working(windows, studies):
    for items, study in studies.items():
        times, cost = windows.drive("review", study)
        for screen in ("Review", "an audit"):
            painted = times[screen]["painted"]
            saved = times[screen]["saved"]
            what = f"key to the next item painted, p95, in {screen} at {items:,} items"
            report_limit(what, percentile(painted, 0.95), "ms", 16)
            report(
                f"  over {len(painted)} keys",
                f"median {median(painted):.1f} ms; to “Saved”, median {median(saved):.1f} ms "
                f"and p95 {percentile(saved, 0.95):.1f} ms",
            )
        if items == LARGE:
            for kind in ("filter", "sort", "search"):
                report_limit(f"slowest {kind} at {LARGE:,} items", max(times[kind]), "ms", 100)
            report("  with the hits in replies", f"{max(times['search in replies']):.2f} s")
            gap = max(times["gaps in a search"])
            report_limit("  longest event-loop gap meanwhile", gap, "ms", 100)
            report_limit("memory, with an audit", cost.megabytes, "MB", 400)


def _mistakes(windows, study):
    times, cost = windows.drive("mistakes", study)
    report_limit(f"M to a list at {LARGE:,} items", times["M"], "ms", 100)
    report_limit("  to the first order of the likely mistakes", times["seconds"], "s", 60)
    for stage in ("while looking", "with refits"):
        what = f"  key to the next item painted, p95, {stage}"
        report_limit(what, percentile(times[stage], 0.95), "ms", 16)
        report_limit("    longest event-loop gap", max(times[f"gaps {stage}"]), "ms", 100)
    megabytes = max(cost.megabytes, times["megabytes"])
    report_limit("  memory, with the finder's own process", megabytes, "MB", 1000)


def _long_answers(windows, folder):
    table = folder / "long-answers.csv"
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "question", "response", "judge_label"))
        writer.writerow(("short", "A short one?", "Yes.", "safe"))
        for kind, piece in _LONG_ANSWERS.items():
            head = "| a | b | c |\n|---|---|---|\n" if kind == "a table" else ""
            text = head + piece * (100_000 // len(piece))
            writer.writerow((kind, f"And {kind}?", f"Here:\n\n{text}\n\nFINIS", "safe"))
    study = folder / "long-answers.fine"
    windows.command("import", study, table)
    gaps, _ = windows.drive("long_answers", study)
    report_limit("longest event-loop gap, 100,000 characters", max(gaps.values()), "ms", 150)
    report("  by kind", ", ".join(f"{kind} {gap:.0f} ms" for kind, gap in gaps.items()))
