"""Starts the app as its command does, works the window, and prints timings as JSON.

It is run by its path, and `opening` and `start` work on the release's source too.
"""

import json
import os
import re
import sys
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

KEYS = 60
_PATIENCE_SECONDS = 120
_PEAK = re.compile(r"VmHWM:\s+(\d+)")


def until(condition):
    wake = QTimer(interval=5)
    wake.start()
    deadline = time.time() + _PATIENCE_SECONDS
    while not condition():
        assert time.time() < deadline, "the window never got there"
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def rest(seconds):
    end = time.time() + seconds
    until(lambda: time.time() > end)


def on_screen():
    """The time at which the X server has all that was painted so far."""
    QCursor.pos()  # a round trip, which it answers after what it was sent before
    return time.time()


def painted():
    """The time at which all that waits to be laid out and painted is on screen."""
    QApplication.processEvents()
    QApplication.processEvents()
    return on_screen()


class FirstFrame(QObject):
    """Waits for the end of the first frame that paints the widget while the condition holds."""

    def __init__(self, widget, condition=lambda: True):
        super().__init__()
        self._watched = widget, widget.window()
        self._condition = condition
        self._is_drawn = False
        self._ended = None
        for each in self._watched:
            each.installEventFilter(self)

    def eventFilter(self, watched, event):
        widget, window = self._watched
        if watched is widget and event.type() == QEvent.Type.Paint and self._condition():
            self._is_drawn = True
        if watched is window and event.type() == QEvent.Type.UpdateRequest:
            window.event(event)  # this paints the whole frame, and sends it to the screen
            if self._is_drawn and self._ended is None:
                self._ended = on_screen()
            return True
        return False

    def wait(self, unless=lambda: False):
        until(lambda: self._is_drawn or unless())
        for each in self._watched:
            each.removeEventFilter(self)
        return self._ended or on_screen()


class Gaps:
    """The milliseconds between the ticks of a timer, which the event loop's work delays."""

    def __init__(self, interval):
        self._ticks = [time.time()]
        self._timer = QTimer(interval=interval, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._ticks.append(time.time()))
        self._timer.start()

    def stop(self):
        self._timer.stop()
        return [1000 * (late - early) for early, late in pairwise([*self._ticks, time.time()])]


def timed(action):
    began = time.time()
    action()
    return 1000 * (painted() - began)


def is_loaded(window):
    """The release builds its whole window before it shows it."""
    return getattr(window, "workbench", True) is not None


def shows_an_item(window):
    """The answer is there to read, and a key would label it."""
    if not is_loaded(window):
        return False
    pane = window.pane
    has_text = pane.position in window.workspace.texts and pane.answer.answer.document()
    return pane.isVisible() and pane.bar.note.isEnabled() and has_text and not has_text.isEmpty()


def first_item_painted(window):
    until(lambda: shows_an_item(window))
    answer = window.pane.answer.answer.viewport()
    frame = FirstFrame(answer)
    answer.update()  # in case it was painted as the condition came to hold
    return frame.wait()


def settle(window):
    until(lambda: shows_an_item(window) and not window.workspace.busy)
    window.activateWindow()
    until(window.isActiveWindow)
    rest(1)
    until(lambda: not (window.workspace.busy or window.backups.worker.busy))


def welcome(window):
    return FirstFrame(window.welcome).wait()


def start(window):
    return first_item_painted(window)


def opening(window, study):
    """From a window that shows another study."""
    first_item_painted(window)
    rest(1)
    small = window.workspace.study
    opener = window.files if hasattr(window, "files") else window.opener
    began = time.time()
    opener.open(study)
    until(lambda: window.workspace.study is not small)
    first_item = first_item_painted(window) - began
    until(lambda: window.workspace.view)
    return {"first item": first_item, "scores": painted() - began}


def press(window, key):
    from PySide6.QtTest import QTest

    QTest.keyClick(window.focusWidget() or window, key)


def label_items(window, is_over=lambda: False, keys=KEYS):
    """The key that ends an audit brings no next item, and is left out."""
    pane = window.pane
    times = {"painted": [], "saved": []}
    while len(times["saved"]) < keys:
        rest(0.15)
        before = pane.position
        frame = FirstFrame(
            pane.answer.answer.viewport(),
            lambda before=before: pane.position != before and shows_an_item(window),
        )
        began = time.time()
        press(window, Qt.Key.Key_U if len(times["saved"]) % 5 == 4 else Qt.Key.Key_S)
        ended = frame.wait(unless=is_over)
        if is_over():
            break
        times["painted"].append(1000 * (ended - began))
        until(lambda: not window.saver.unsaved)
        times["saved"].append(1000 * (painted() - began))
        assert window.saver.last_saved and not window.saver.problem
    return times


def _filtering(window):
    filters = window.review.filters
    filters.more.click()
    found = {"search": [], "search in replies": [], "gaps in a search": []}

    def each_choice(picker):
        times = []
        for index in (*range(1, picker.count()), 0):
            if picker.itemText(index).startswith("Likely mistakes"):
                continue  # `mistakes` measures it, with the background work that it starts
            times.append(timed(lambda index=index: picker.setCurrentIndex(index)))
            until(lambda: not window.workspace.busy)
        return times

    pickers = filters.subset, filters.pattern, filters.category
    found["filter"] = [taken for picker in pickers for taken in each_choice(picker)]
    found["sort"] = each_choice(filters.order)
    for words in ("q4711", "money", "nowhere", ""):
        filters.search.setText(words)
        began = time.time()
        found["search"].append(timed(filters.changed.emit))
        gaps = Gaps(5)
        until(lambda: not window.workspace.busy)
        found["search in replies"].append(painted() - began)
        found["gaps in a search"] += gaps.stop()
    filters.more.click()
    return found


def review(window):
    settle(window)
    found = _filtering(window)
    window.show_screen("Audit")
    audit = window.screens.audit
    until(lambda: not audit.worker.busy)
    audit.setup.score.setCurrentIndex(2)
    audit.setup.range_width.setValue(1)
    audit.setup.blind.setChecked(False)
    audit.setup.start.click()
    until(lambda: audit.state and not audit.worker.busy)
    settle(window)
    found["an audit"] = label_items(window, lambda: audit.state.estimate.done)
    window.show_screen("Review")
    window.review.reveal(0)
    settle(window)
    found["Review"] = label_items(window)
    return found


def megabytes_with_children():
    """This process's peak so far, and that of each living child. So it errs on the high side."""
    own = Path("/proc/self/status").read_text()
    kilobytes = int(_PEAK.search(own)[1])
    for listed in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):  # the thread or its child has just ended
            for child in listed.read_text().split():
                peak = _PEAK.search(Path(f"/proc/{child}/status").read_text())
                kilobytes += int(peak[1]) if peak else 0
    return kilobytes / 1024


def mistakes(window):
    """Keys while the likely mistakes are first sought, and then through several refits."""
    settle(window)
    queue = window.review.queue
    began = time.time()
    found = {"M": timed(lambda: press(window, Qt.Key.Key_M)), "while looking": []}
    gaps = Gaps(5)
    until(lambda: shows_an_item(window))
    megabytes = [megabytes_with_children()]
    while queue.is_looking:
        found["while looking"] += label_items(window, keys=1)["painted"]
        megabytes.append(megabytes_with_children())
    found["seconds"] = time.time() - began
    found["gaps while looking"] = gaps.stop()
    gaps = Gaps(5)
    found["with refits"] = label_items(window)["painted"]
    found["gaps with refits"] = gaps.stop()
    assert queue.ordering, queue.problem
    found["megabytes"] = max(megabytes)
    return found


def long_answers(window):
    """The longest gap for each item after the first, by its id. Each answer ends in FINIS."""
    settle(window)
    answer = window.pane.answer.answer
    longest = {}
    for outcome in window.workspace.view.outcomes[1:]:
        gaps = Gaps(5)
        QTimer.singleShot(0, lambda: press(window, Qt.Key.Key_J))
        until(lambda at=outcome.position: window.pane.position == at and not answer.is_writing)
        rest(1)  # Qt lays out the rest in its own time
        longest[outcome.id] = max(gaps.stop())
        assert answer.toPlainText().rstrip().endswith("FINIS")
    return longest


def run(window, dataset, url, in_flight):
    from fine_gui.domain.endpoints import Endpoint
    from fine_gui.formats.prompt_files import builtin_prompts
    from fine_gui.services.calls import running
    from fine_gui.services.datasets import sources
    from fine_gui.services.judges.judge_plans import JudgePlan
    from fine_gui.services.runs import run_plans

    until(lambda: is_loaded(window) and window.navigator.screen == "Runs")
    model = Endpoint("openai/m", url, 99)
    items = sources.load_dataset(dataset, None, None)
    plan = run_plans.RunPlan(
        items, builtin_prompts(), model, JudgePlan(model), limits=running.Limits(int(in_flight))
    )
    made = run_plans.create_run(window.workspace.study, plan)
    window.workspace.show_run(made.id, then=lambda: window.show_screen("Review"))
    rest(1)
    gaps = Gaps(10)
    rest(4)
    idle = gaps.stop()
    gaps = Gaps(10)
    window.runs.start(made)
    until(lambda: not (window.runs.control or window.workspace.busy))
    assert not window.workspace.view.unfinished
    return {"idle": idle, "busy": gaps.stop()}


def main(kind, study=None, *arguments):
    from fine_gui.__main__ import main as start_app

    def drive():
        try:
            window = next(w for w in QApplication.topLevelWidgets() if w.inherits("QMainWindow"))
            # The release keeps its parts in the window, and this version in its workbench.
            type(window).__getattr__ = lambda self, name: getattr(vars(self).get("workbench"), name)
            print(json.dumps(globals()[kind](window, *arguments)), flush=True)
        except BaseException:
            sys.__excepthook__(*sys.exc_info())  # the app's own hook would show a dialog
            os._exit(1)
        os._exit(0)  # closing would back up a large study, which takes seconds

    if kind == "run":
        from fine_gui.storage.opening import open_study

        open_study(study, create=True).close()
    QApplication.exec = staticmethod(drive)
    start_app([study] if study else [])


if __name__ == "__main__":
    main(*sys.argv[1:])
