"""Renaming, removing and restoring runs in the window, and following others who do."""

import pytest
from PySide6.QtWidgets import QInputDialog

from fine_gui.domain.errors import FineError
from fine_gui.ui.session import workspace
from fine_gui.ui.session.changes import StudyChanges
from tests.support import scenario
from tests.support.server import failure


@pytest.fixture
def spoiled(run, label, study):
    """The label in the second run carries into the first."""
    run("--name", "good")
    run("--name", "wrong")
    label({1: "unsafe"})
    return study


def shown(window):
    view = window.workspace.view
    return view and (view.run.name, view.snapshot().scores.labelled)


def restore(user, name):
    (action,) = (a for a in user.window.menus.by_id["run.restore"].actions() if a.caption == name)
    action.run()
    return user.answer()


def test_a_run_is_renamed_removed_and_restored(user, spoiled):
    window = user.open(spoiled)
    for name in ("good", "<b>bad</b>"):
        window.menus.run("run.rename")
        dialog = user.dialog(QInputDialog)
        dialog.setTextValue(name)
        dialog.accept()
        if name == "good":
            assert "already has a run “good”" in user.answer()
    user.wait(lambda: window.top.run.currentText() == "<b>bad</b>")
    assert window.windowTitle().startswith("<b>bad</b>")

    window.menus.run("run.remove")
    assert "1 label, of which 1 will stop carrying" in user.answer("Remove")
    user.wait(lambda: shown(window) == ("good", 0))
    window.menus.run("run.remove")
    user.answer("Remove")
    user.wait(lambda: window.navigator.screen == "Runs")
    assert len(window.screens.runs.restore_buttons) == 2

    assert "Restored “<b>bad</b>”" in restore(user, "<b>bad</b>")
    restore(user, "good")
    user.wait(lambda: shown(window) == ("good", 1))


def test_the_window_follows_a_removal_elsewhere(user, spoiled, ask):
    window = user.open(spoiled)
    ask("runs", "--remove", "wrong")
    window.workspace.poll()
    assert "“wrong” was removed in another window" in user.answer()
    assert shown(window) == ("good", 0)
    ask("runs", "--restore", "wrong")
    window.workspace.poll()
    user.wait(lambda: shown(window) == ("good", 1))
    assert window.top.run.count() == 2


def test_a_run_picked_while_the_window_follows_a_removal_stays_on_show(user, spoiled, run, ask):
    run("--name", "spare")
    window = user.open(spoiled)
    user.pick(window.top.run, "wrong")
    ask("runs", "--remove", "spare")

    # No event is handled between these two, so the news of the removal arrives after the pick.
    window.workspace.refresh(StudyChanges(runs=True))
    window.top.run.setCurrentText("good")
    user.settle()

    assert shown(window) == ("good", 1)
    assert [each.name for each in window.workspace.removed_runs] == ["spare"]


def test_a_removal_is_followed_though_the_picked_run_cannot_be_read(
    user, spoiled, ask, monkeypatch
):
    window = user.open(spoiled)

    def fail(*_, **__):
        raise FineError("The study is locked.")

    with monkeypatch.context() as patch:
        patch.setattr(workspace, "load_run_to_show", fail)
        ask("runs", "--remove", "wrong")
        window.workspace.refresh(StudyChanges(runs=True))
        window.top.run.setCurrentText("good")
    user.settle()

    assert shown(window) == ("good", 0)
    assert [each.name for each in window.workspace.removed_runs] == ["wrong"]


def test_a_run_that_is_going_on_here_is_not_removed(user, run, server, study):
    server.script = scenario.script_with({(1, "open"): failure(400, "No")})
    run()
    window = user.open(study)
    server.script = scenario.script
    asked = len(server.requests)
    server.hold_after(asked)
    window.runs.start(window.workspace.view.run)
    user.wait(lambda: len(server.requests) > asked)
    window.menus.run("run.remove")
    user.answer("Remove")
    assert "is going on" in user.answer()
    server.hold_after(None)
    user.wait(lambda: window.runs.control is None)
    assert not window.workspace.removed_runs
