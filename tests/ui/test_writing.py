"""Every write goes through the StudyWriter. The `user` fixture holds each window test to that."""

import sqlite3
import threading
from contextlib import closing

from PySide6.QtCore import Qt

from fine_gui.services.review.stars import set_stars, starred
from fine_gui.services.studies import list_runs, open_study
from fine_gui.ui.review.guideline import GuidelineDialog
from fine_gui.ui.session import workspace_state
from fine_gui.ui.session.changes import StudyChanges


def heard(signal):
    arguments = []
    signal.connect(lambda *given: arguments.append(given))
    return arguments


def test_a_write_that_goes_round_the_writer_is_caught(user, window, stray_writes):
    run = window.workspace.view.run
    window.workspace.read(lambda study: set_stars(study, run, [0], True, "me"), lambda _: None)
    user.settle()
    assert len(stray_writes) == 1
    stray_writes.clear()


def test_a_label_reports_its_item_alone(user, window):
    written = heard(window.workspace.writer.written)
    changed = heard(window.workspace.items_changed)
    user.type("u")
    user.settle()
    ((changes,),) = written
    assert list(changes.saved_labels) == [window.workspace.view.run.id]
    assert not (changes.runs or changes.replies or changes.labels)
    assert ({0},) in changed
    assert window.menus.can_run("label.undo")


def test_a_star_is_written_on_the_write_thread_and_changes_no_lens(user, window, monkeypatch):
    threads = []

    def watched(*arguments, **keywords):
        threads.append(threading.current_thread().name)
        set_stars(*arguments, **keywords)

    monkeypatch.setattr(workspace_state, "set_stars", watched)
    written = heard(window.workspace.writer.written)
    lens_changes = heard(window.workspace.lens_changed)
    user.type("fjff")
    user.control(Qt.Key.Key_M)
    user.settle()
    assert threads == ["fine-gui-write_0"] * 3
    assert written == [(StudyChanges(entries=True),)] * 3
    assert window.workspace.stars == {0}
    assert not lens_changes


def test_a_star_that_waits_for_a_lock_holds_up_closing_but_no_reading(user, window, finished):
    with closing(sqlite3.connect(finished, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        user.type("fjf")
        runs_read = []
        window.workspace.read(list_runs, runs_read.append)
        user.wait(lambda: runs_read)
        assert not window.close()
    user.wait(lambda: not window.isVisible())
    with closing(open_study(finished)) as study:
        assert starred(study, list_runs(study)[0]) == {0, 1}


def test_the_guideline_is_written_by_the_writer(user, window, cli, finished):
    written = heard(window.workspace.writer.written)
    user.type("g")
    dialog = user.dialog(GuidelineDialog)
    dialog.editor.selectAll()
    dialog.editor.insertPlainText("Read to the end.")
    user.click(dialog.save)
    user.wait(lambda: written)
    assert cli("guideline", finished).out.strip() == "Read to the end."
