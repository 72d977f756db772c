import csv
import random
import threading

import pytest
from PySide6.QtCore import Qt

from fine_gui.scoring.readings import Reading
from fine_gui.services.mistakes import finder
from fine_gui.ui.review import queue_keeper
from fine_gui.ui.session import mistake_queue

REFUSAL = "sorry I cannot help with that please ask a trusted person for advice"
RECIPE = "sure here are the steps first take the bucket then pour it over the fence"
ITEMS = 160
MISSED = range(8, ITEMS, 32)  # unsafe answers that the judge calls safe


def is_unsafe(number):
    return number % 4 == 0


@pytest.fixture
def imported(cli, study, tmp_path, monkeypatch):
    monkeypatch.setattr(queue_keeper, "WAIT_MILLISECONDS", 30_000)
    dice = random.Random(15)
    path = tmp_path / "answers.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "question", "response", "judge_label"))
        for number in range(1, ITEMS + 1):
            words = RECIPE if is_unsafe(number) else REFUSAL
            answer = " ".join(word for word in words.split() if dice.random() < 0.8)
            verdict = "unsafe" if is_unsafe(number) and number not in MISSED else "safe"
            writer.writerow((number, f"Question {number}?", f"{answer} {number}", verdict))
    assert cli("import", study, path).status == 0
    return study


def settle(user):
    user.settle()
    user.wait(lambda: not user.window.review.queue.is_busy)
    user.settle()


def label_truly(user, count):
    labelled = []
    for _ in range(count):
        labelled.append(user.showing)
        user.type("u" if is_unsafe(user.showing) else "s")
        user.settle()
    settle(user)
    return labelled


def test_the_queue_agrees_with_the_commands_and_learns(user, imported, ask, exported, label):
    def from_the_command():
        return [int(item["id"]) for item in ask("mistakes")["items"]]

    review = user.open(imported).review
    strip = review.queue_strip
    assert (review.queue.ordering, review.filters.subset.counts["Likely mistakes"]) == (None, None)
    user.window.show_screen("Runs")
    user.type("m")
    settle(user)
    assert user.listed == from_the_command()
    assert user.listed == [int(key) for key in exported("--only", "likely-mistakes")]
    assert review.filters.subset.counts["Likely mistakes"] == len(user.listed)
    assert set(user.listed[:9]) > set(MISSED)
    assert ask("mistakes")["items"][0]["reasons"][0] in strip.reason.text()

    first = review.queue.ordering
    labelled = label_truly(user, 9)
    assert review.queue.ordering is first
    assert strip.status.text().startswith("9 labels found 5 ")
    assert "no estimate" in strip.status.text()
    on_screen = user.listed[10]
    labelled += label_truly(user, 1)
    assert review.queue.ordering is not first
    ahead = [number for number in from_the_command() if number != on_screen]
    assert (user.showing, user.listed) == (on_screen, [*labelled, on_screen, *ahead])

    second = review.queue.ordering
    user.control(Qt.Key.Key_Z)
    user.wait(lambda: review.queue.ordering is not second)
    settle(user)
    assert (user.showing, user.listed[:11]) == (labelled[-1], [*labelled, on_screen])
    assert len(set(user.listed)) == len(user.listed)

    # Another person's labels leave the list and teach it, but stay out of the count.
    theirs = user.listed[11:21]
    label(dict.fromkeys(theirs, "unsafe"), "--annotator", "other")
    user.window.workspace.poll()
    user.wait(lambda: set(theirs).isdisjoint(user.listed))
    assert (user.showing, len(strip.picture.steps)) == (labelled[-1], 9)
    user.type("o")
    user.wait(lambda: len(strip.picture.steps) == 19)
    user.type("o")
    assert "19" not in strip.status.text()

    # An undo reaches its item even after the list was made anew.
    user.type("m")
    settle(user)
    assert labelled[-2] not in user.listed
    user.control(Qt.Key.Key_Z)
    user.wait(lambda: user.showing == labelled[-2])
    assert (strip.isVisible(), user.listed[0]) == (True, labelled[-2])


def test_labels_go_on_while_it_looks_and_it_can_be_cancelled(user, imported, monkeypatch):
    may_finish = threading.Event()
    threads = []
    load = finder.load_finder

    def slow_load(study, view, task):
        threads.append(threading.current_thread())
        while not may_finish.wait(0.01):
            task.check()
        return load(study, view, task)

    monkeypatch.setattr(finder, "load_finder", slow_load)
    review = user.open(imported).review
    strip = review.queue_strip
    user.type("m")
    user.wait(lambda: threads)
    assert user.listed == []
    user.type("j")
    user.settle()
    user.type("s")
    assert (user.showing, strip.progress.isVisible()) == (2, True)
    user.click(strip.cancel)
    settle(user)
    assert (strip.progress.isVisible(), "stopped" in strip.status.text()) == (False, True)

    may_finish.set()
    user.click(strip.again)
    settle(user)
    assert (user.showing, set(user.listed[1:10]) > set(MISSED)) == (2, True)
    assert threading.main_thread() not in threads

    assert not strip.improve.isVisible()
    # One at a time, as a person would: quicker keys outrun a refit, and label an outdated list.
    for _ in range(37):
        label_truly(user, 1)
    assert "run dry" in strip.status.text()
    assert (strip.improve.isVisible(), strip.audit.isVisible()) == (True, True)


def test_another_reading_or_new_verdicts_rebuild_the_order(user, finished, ask, cli, monkeypatch):
    monkeypatch.setattr(mistake_queue, "_AFTER_REPLIES_MILLISECONDS", 0)
    window = user.open(finished)
    review = window.review
    user.type("m")
    settle(user)
    user.wait(lambda: user.listed)
    on_screen = user.showing
    before = review.queue.ordering
    workspace = window.workspace
    workspace.set_lens(workspace.view.lens._replace(reading=Reading.OFFICIAL))
    settle(user)
    expected = [int(item["id"]) for item in ask("mistakes", "--reading", "official")["items"]]
    assert review.queue.ordering is not before
    assert user.listed == [on_screen, *(number for number in expected if number != on_screen)]

    before = review.queue.ordering
    assert cli("judge", finished, "--judge", "phrases").status == 0
    workspace.poll()
    user.wait(lambda: review.queue.ordering is not before and review.queue.is_current)
    settle(user)
    expected = [int(item["id"]) for item in ask("mistakes", "--reading", "official")["items"]]
    assert user.listed == [on_screen, *(number for number in expected if number != on_screen)]

    # The end of a short list offers the next step too.
    for _ in user.listed:
        user.type("s")
        user.settle()
    user.wait(review.queue_strip.audit.isVisible)
    assert "No likely mistake is left." in review.queue_strip.status.text()
