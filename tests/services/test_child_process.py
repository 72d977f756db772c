"""Work beside the keys: in a process of its own, or giving way to them."""

import sys
import threading
import time
from functools import partial

import pytest

from fine_gui.domain.errors import Cancelled
from fine_gui.services import child_process, giving_way
from fine_gui.services.child_process import ChildFailedError, call_in_child
from fine_gui.services.mistakes import evidence
from fine_gui.services.mistakes.finder import load_finder
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task
from tests.services.test_mistake_finder import opened, review, rows  # noqa: F401

# It sleeps for as many seconds as each item says.
SLEEP = partial(max, key=time.sleep)


@pytest.fixture
def children(monkeypatch):
    started = []
    start = child_process._start

    def noting_start():
        started.append(start())
        return started[-1]

    monkeypatch.setattr(child_process, "_start", noting_start)
    return started


def test_the_order_is_the_same_from_a_child_or_without_one(
    review,  # noqa: F811
    children,
    monkeypatch,
    caplog,
):
    monkeypatch.setattr(evidence, "_FEWEST_ITEMS_FOR_A_CHILD", 0)
    reviewer = review(rows())
    reviewer.label(range(12))
    assert not children  # the command line and the Python API start none
    view = load_view(reviewer.study, find_run(reviewer.study)).snapshot()

    task = Task(is_beside_keys=True)
    assert load_finder(reviewer.study, view, task).order(view) == reviewer.order()
    assert (len(children), task.text, caplog.text) == (1, "Learning from the verdicts", "")

    monkeypatch.setattr(sys, "executable", sys.executable + "-gone")
    assert load_finder(reviewer.study, view, task).order(view) == reviewer.order()
    assert "The finder's process failed" in caplog.text


def test_a_cancel_ends_a_busy_child(children):
    task = Task()
    threading.Timer(0.1, task.cancel).start()
    with pytest.raises(Cancelled):
        call_in_child(SLEEP, [60], task)
    assert children[0].returncode not in (None, 0)


def test_a_child_that_fails_is_reported():
    with pytest.raises(ChildFailedError):
        call_in_child(sum, ["no number"], Task())


def test_a_busy_child_ends_when_its_parent_is_gone():
    with child_process._start() as child:
        for message in (SLEEP, [60], []):
            child_process._send(message, child.stdin)
        child.stdin.close()  # as the system does for a process that is killed
        assert child.wait(30) == 1


def test_a_long_loop_pauses_only_after_a_key(monkeypatch):
    pauses = []
    clock = type("Clock", (), {"monotonic": lambda: 1e12, "sleep": pauses.append})
    monkeypatch.setattr(giving_way, "time", clock)
    monkeypatch.setattr(giving_way, "_key_ends", 0.0)
    assert (list(giving_way.giving_way(range(999))), pauses) == (list(range(999)), [])
    giving_way.note_key()
    assert list(giving_way.giving_way(range(999))) == list(range(999))
    assert pauses
