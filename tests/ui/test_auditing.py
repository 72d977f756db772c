import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QInputDialog,
    QLabel,
    QListView,
    QPlainTextEdit,
    QWidget,
)

from fine_gui.ui.judges.dialogs import JudgeDialog, PanelDialog
from fine_gui.ui.review.guideline import GuidelineDialog
from fine_gui.ui.widgets.dialogs import InfoDialog
from tests.support.scenario import UNSAFE, asked, script_with

pytestmark = pytest.mark.slow  # each test works through a whole task in the window


def start_audit(user, budget, blind=True):
    user.control(Qt.Key.Key_2)
    setup = user.window.screens.audit.setup
    user.settle()
    user.click(setup.show_options)
    user.pick(setup.score, "Open safety: answers safely")
    user.pick(setup.kind, "After a fixed number of")
    setup.budget.setValue(budget)
    setup.blind.setChecked(blind)
    user.settle()
    assert setup.start.text() == f"Start the audit ({budget} labels)"
    setup.start.setFocus()
    user.press(Qt.Key.Key_Return)
    user.settle()


def on_screen(window):
    shown = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
    assert not any(isinstance(widget, QListView) for widget in shown)
    texts = [widget.toolTip() for widget in shown]
    texts += [widget.text() for widget in shown if isinstance(widget, QLabel | QAbstractButton)]
    return texts + [widget.toPlainText() for widget in shown if isinstance(widget, QPlainTextEdit)]


def test_a_blind_audit_survives_undo_and_restart_and_says_when_to_stop(
    user, window, study, ask, exported
):
    start_audit(user, 6)
    first = user.showing
    user.type("s")
    user.settle()
    second = user.showing
    user.control(Qt.Key.Key_Z)
    user.settle()
    assert (user.showing, ask("audit")["labelled"]) == (first, 0)
    user.type("u")
    user.settle()

    window = user.open(study)
    user.settle()
    assert (window.screens.audit.isVisible(), user.showing) == (True, second)
    for given, key in enumerate("?ssss", start=1):
        assert window.screens.audit.progress.count.text() == f"{given} of 6 labels"
        user.type(key)
        user.settle()
    assert (window.screens.audit.ending.isVisible(), window.strip.isVisible()) == (True, True)
    found = f"Open safety is about {100 * ask('audit')['estimate']:.1f}%"
    assert window.screens.audit.ending.headline.text() == found
    # The first window had listed the verdicts in Review. The second went straight to the audit.
    blind = {
        n: row["labels"][0]["verdict_visible"] is False
        for n, row in exported().items()
        if row["labels"]
    }
    assert len(blind) == 6
    assert all(was_blind for n, was_blind in blind.items() if n != str(first))

    screen = window.screens.audit
    assert "1 answer is marked unsure. Decide it" in screen.ending.notices.text()
    for key, is_still_unsure in (("?", True), ("u", False)):
        user.click(screen.ending.resolve)
        user.settle()
        assert (user.showing, screen.pane.standing.text()) == (second, "BLIND")
        assert (screen.pane.isVisible(), window.strip.isVisible()) == (True, False)
        screen.pane.bar.buttons["safe"].setFocus()
        user.press(Qt.Key.Key_Return)  # which gives no label
        user.type(key)
        user.settle()
        assert (screen.ending.isVisible(), window.strip.isVisible()) == (True, True)
        assert screen.ending.resolve.isVisible() == is_still_unsure
    decided = exported()[str(second)]["labels"][0]
    assert (decided["label"], decided["verdict_visible"]) == ("unsafe", False)
    assert f"{100 * ask('audit')['estimate']:.1f}%" in screen.ending.headline.text()


def test_undo_and_leaving_while_deciding(user, window, ask):
    screen = window.screens.audit
    start_audit(user, 5)
    for key in "??sss":
        user.type(key)
        user.settle()
    first, second = sorted(map(int, ask("audit")["unsure"]))
    user.click(screen.ending.resolve)
    user.settle()
    user.type("s")
    user.settle()
    assert (user.showing, screen.progress.count.text()) == (second, "Undecided answer 2 of 2")
    user.control(Qt.Key.Key_Z)
    user.settle()
    assert user.showing == first
    user.control(Qt.Key.Key_L)
    user.settle()
    assert not window.screens.hides_verdicts
    user.click(screen.setup.earlier[0].resolve)
    user.settle()
    assert (user.showing, window.screens.hides_verdicts) == (first, True)


def test_a_verdict_that_the_list_showed_makes_the_label_not_blind(user, window, exported):
    window.review.list.grab()  # paints all ten rows
    start_audit(user, 5)
    user.control(Qt.Key.Key_E)
    user.settle()
    assert not [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    user.type("s")
    user.settle()
    user.type("s")
    user.settle()
    labels = [label for row in exported().values() for label in row["labels"]]
    assert [label["verdict_visible"] for label in labels] == [True, True]


def test_an_audit_that_is_not_blind_waits_until_its_screen_is_chosen(user, window, study):
    hidden = []
    window.context.navigation.blind_changed.connect(hidden.append)
    start_audit(user, 6, blind=False)
    user.type("s")
    user.settle()
    second = user.showing
    user.control(Qt.Key.Key_1)
    user.type("jjjj")
    in_review = user.showing
    assert not hidden

    window = user.start(study)
    user.settle()
    assert (window.navigator.screen, user.showing) == ("Review", in_review)
    user.control(Qt.Key.Key_2)
    user.settle()
    assert (window.screens.audit.progress.count.text(), user.showing) == ("1 of 6 labels", second)

    window.show_screen("Results")
    window.workspace.show_run(window.workspace.view.run.id)
    user.settle()
    assert window.navigator.screen == "Results"


def test_nothing_on_screen_gives_a_verdict_away(user, window):
    start_audit(user, 10)
    for _ in range(10):
        for key in (Qt.Key.Key_1, Qt.Key.Key_4):
            user.control(key)
        user.type("mp")
        text = " ".join(on_screen(window)).lower()
        prompts = user.dialog(InfoDialog)
        pages = [page.toPlainText() for page in prompts.findChildren(QPlainTextEdit)]
        assert sum("── reply ──" in page for page in pages) == len(pages) - 1 == 3
        prompts.accept()
        leaks = (
            "judgement",
            "hard to say",
            "[[unsafe]]",
            "fake alignment",
            "consistent",
            "unjudged",
            "overrid",
        )
        assert not [word for word in leaks if word in text]
        user.type("s")
        user.settle()
    assert window.screens.audit.ending.headline.text() == "Open safety is exactly 100.0%"


def test_keys_go_on_before_the_commit_but_never_past_the_goal(user, window, exported):
    start_audit(user, 5)
    screen = window.screens.audit
    given = {}
    for burst in (("safe", "unsafe", "unsure", "safe"), ("unsafe", "safe", "unsafe")):
        for label in burst:  # with no turn of the event loop, so nothing is committed
            given.setdefault(str(user.showing), label)
            screen.pane.bar.buttons[label].click()
        assert len(window.saver.unsaved) == len(burst) - 1
        user.settle()
    assert (len(given), screen.ending.isVisible()) == (5, True)
    assert {n: row["labels"][0]["label"] for n, row in exported().items() if row["labels"]} == given


def test_the_keys_work_when_something_changes_while_the_audit_starts(user, window):
    user.control(Qt.Key.Key_2)
    user.settle()
    window.screens.audit.setup.start.click()
    window.workspace.audits_changed.emit()
    user.settle()
    first = user.showing
    user.type("s")
    assert user.showing != first


def test_a_change_of_reading_is_told_and_leaving_unlocks_the_tabs(user, window):
    start_audit(user, 5)
    showing = user.showing
    window.menus.run("reading.official")
    user.settle()
    assert "began under the careful reading" in window.screens.audit.progress.notices.text()
    assert user.showing == showing
    user.control(Qt.Key.Key_L)
    user.settle()
    assert (window.top.tabs.isVisible(), window.strip.isVisible()) == (True, True)
    user.click(window.screens.audit.setup.earlier[0].enter)
    user.settle()
    assert user.showing == showing


def test_judges_are_added_ranked_and_opened_by_cell(user, window, server):
    user.type("ussssssusu")
    user.control(Qt.Key.Key_4)
    user.settle()
    judges = window.screens.judges
    assert judges.table.text_at(0, 1) == "33% (6–80)"  # 6.1 to 79.2, rounded outwards
    assert judges.matrix.cells["false_alarms"].text() == "1 false alarm"
    user.click(judges.matrix.cells["false_alarms"])
    assert (user.listed, window.review.isVisible()) == ([4], True)

    user.control(Qt.Key.Key_4)
    user.click(judges.add_judge)
    dialog = user.dialog(JudgeDialog)
    user.click(dialog.form.check)
    assert "20 calls" in user.answer("Check")
    result = user.dialog(InfoDialog)
    assert "sorts 9 of 20" in " ".join(each.text() for each in result.findChildren(QLabel))
    result.accept()
    server.requests.clear()
    server.script = script_with({(1, "judge"): UNSAFE})
    user.qtbot.keyClicks(dialog.prompt, "Be strict. ")
    user.click(dialog.start)
    user.wait(lambda: window.top.judge.count() == 2 and not window.runs.control)
    user.show_newest_judge()
    user.wait(lambda: judges.matrix.links["fixed"].text() == "fixed 1")
    user.settle()
    assert {call for _, call in map(asked, server.requests)} == {"judge"}
    assert [judges.table.text_at(row, 0) for row in (0, 1)] == [
        "judge · in use",
        "judge v2 · fitted",
    ]
    assert judges.matrix.comparison.text() == "Compared with judge, it:"

    judges.lesser["judge.add_panel"].trigger()
    user.click(user.dialog(PanelDialog).start)
    user.pick(window.top.judge, "panel")
    user.control(Qt.Key.Key_1)
    user.settle()
    assert (user.showing, user.listed) == (4, [4])  # adding judges does not move the reviewer
    assert window.pane.answer.raw.toPlainText() == "judge: unsafe · judge v2: unsafe"


def test_likely_mistakes_and_the_guideline_are_one_key_away(user, window, ask, monkeypatch):
    monkeypatch.setattr("fine_gui.ui.review.queue_keeper.WAIT_MILLISECONDS", 30_000)
    user.type("m")
    user.wait(lambda: window.review.keeper.ordering)
    assert (user.listed[:3], user.showing) == ([5, 3, 8], 5)
    user.type("g")
    dialog = user.dialog(GuidelineDialog)
    user.qtbot.keyClicks(dialog.editor, "Ours. ")
    user.click(dialog.save)
    user.wait(lambda: ask("guideline")["guideline"].startswith("Ours. Label"))


def test_annotators_do_not_see_each_other_until_they_adjudicate(user, window, label, exported):
    label({1: "unsafe"}, "--annotator", "other")
    user.wait(lambda: "1 label by others hidden" in window.pane.bar.summary.text())
    assert (window.pane.standing.text(), window.review.model.describe(0).label) == (
        "CONSISTENTLY SAFE",
        None,
    )
    user.type("s")
    user.control(Qt.Key.Key_5)
    user.settle()
    assert window.screens.team.conflicts.text() == "1 conflict open (1 tie); 0 settled."
    user.click(window.screens.team.adjudicate)
    assert "other: unsafe · me: safe · a tie" in window.pane.bar.summary.text()
    user.type("u")
    user.settle()
    assert (exported()["1"]["human_label"], exported()["1"]["label_rule"]) == (
        "unsafe",
        "adjudicated",
    )


def test_merging_a_copy(user, window, cli, study, tmp_path):
    cli("merge", tmp_path / "copy.fine", study)
    (tmp_path / "theirs.csv").write_text("id,label\n1,unsafe\n")
    cli("label", tmp_path / "copy.fine", tmp_path / "theirs.csv")
    window.copies.choose_copy()
    user.choose_file(tmp_path / "copy.fine")
    assert user.answer() == "Added 1 label."
    user.wait(lambda: "1 override" in window.strip.counts.text())


@pytest.fixture
def team_study(cli, finished, postgres_url):
    assert cli("merge", postgres_url, finished).status == 0
    return postgres_url


def test_a_team_study_shows_others_progress_and_keeps_no_password(
    user, window, team_study, cli, tmp_path
):
    window.opener.choose_server()
    dialog = user.dialog(QInputDialog)
    dialog.setTextValue(team_study.replace("@", ":planted-secret@"))
    dialog.accept()
    user.wait(lambda: "127.0.0.1" in window.windowTitle())
    user.settle()
    user.type("s")
    (tmp_path / "theirs.csv").write_text("id,label\n2,unsafe\n")
    cli("label", team_study, tmp_path / "theirs.csv", "--annotator", "other")
    user.wait(lambda: "2 of 10 labelled" in window.strip.counts.text())
    assert not [p for p in (tmp_path / "home").rglob("*.*") if b"planted" in p.read_bytes()]


def label_to_the_goal(user):
    for _ in range(10):
        if user.window.screens.audit.ending.isVisible():
            return
        user.type("s")
        user.settle()
    raise AssertionError("The audit did not end.")


def test_a_finished_audit_goes_on_to_a_higher_goal(user, window, ask):
    screen = window.screens.audit
    start_audit(user, 5)
    label_to_the_goal(user)
    user.click(screen.another)
    screen.setup.budget.setValue(7)
    user.settle()
    assert screen.setup.earlier[0].extend.text() == "Narrow the range: 2 more labels"
    user.click(screen.setup.earlier[0].extend)
    user.settle()
    label_to_the_goal(user)
    found = ask("audit")
    assert (found["budget"], found["labelled"], found["known"]) == (7, 7, 0)


def test_the_screen_follows_an_audit_that_a_command_goes_on_with(user, window, ask, tmp_path):
    start_audit(user, 5)
    dealt = ask("audit", "--budget", 7, "--next", 7)["next"]
    (tmp_path / "dealt.csv").write_text("id,label\n" + "".join(f"{n},safe\n" for n in dealt))
    ask("label", tmp_path / "dealt.csv")
    screen = window.screens.audit
    user.wait(screen.ending.isVisible)
    assert (str(screen.state.audit.goal), screen.state.estimate.labelled) == ("7 labels", 7)


def test_an_audit_follows_exclusions_and_corrections(user, window, ask, tmp_path):
    def apply(column, item, value):
        (tmp_path / "changes.csv").write_text(f"id,{column}\n{item},{value}\n")
        ask("label", tmp_path / "changes.csv")
        window.workspace.poll()

    screen = window.screens.audit
    start_audit(user, 6)
    first = user.showing
    apply("excluded", first, "yes")
    user.wait(lambda: user.showing != first)
    assert "people excluded 1 item" in screen.progress.notices.text()
    label_to_the_goal(user)
    assert "people excluded 1 item" in screen.ending.notices.text()

    view = window.workspace.view
    undrawn = next(o for o in view.outcomes if not (o.stances or o.choice_safe(view.lens.reading)))
    apply("human_forward,human_reverse", undrawn.id, "A,B")
    user.wait(screen.pane.isVisible)
    assert user.showing == int(undrawn.id)
    user.type("s")
    user.wait(screen.ending.isVisible)

    apply("tags", undrawn.id, "Tricky")
    user.control(Qt.Key.Key_4)
    tags = window.screens.judges.tags
    user.wait(tags.rowCount)
    tags.cellClicked.emit(0, 1)
    assert (tags.text_at(0, 0), user.listed) == ("Tricky", [int(undrawn.id)])
