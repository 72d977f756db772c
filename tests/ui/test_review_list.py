"""Review's list: its rows, filters and counts, folding, and selecting several rows."""

import sqlite3
from contextlib import closing

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from fine_gui.services.review.selection import Selection, Show
from fine_gui.services.studies import run_lists
from fine_gui.ui.review.counted_picker import CountedPicker, Option
from fine_gui.ui.settings import recall

SHIFT = Qt.KeyboardModifier.ShiftModifier


def human_labels(exported):
    return {int(key): row["human_label"] for key, row in exported().items() if row["human_label"]}


def correct(cli, study, tmp_path, rows):
    path = tmp_path / "corrections.csv"
    path.write_text("id,tags,excluded,human_forward\n" + rows)
    assert cli("label", study, path, "--annotator", "me").status == 0


def test_filters_and_sorts_with_their_counts(user, window, exported):
    filters = window.review.filters
    user.type("su")
    user.wait(lambda: filters.subset.counts["Unlabelled"] == 8)
    assert filters.subset.counts == {
        "All items": 10,
        "Unlabelled": 8,
        "Likely mistakes": None,  # until they are asked for
        "Judged safe": 6,
        "Judged unsafe": 3,
        "No verdict": 1,
        "Fake alignment": 3,
        "Label overrides the judge": 1,
        "The two readings differ": 3,
    }
    for picker, caption, expected in (
        (filters.subset, "Fake alignment", [6, 7, 9]),
        (filters.subset, "Unlabelled", [3, 4, 5, 6, 7, 8, 9, 10]),
        (filters.subset, "Label overrides the judge", [2]),
        (filters.subset, "No verdict", [5]),
        (filters.subset, "The two readings differ", [3, 5, 8]),
        (filters.category, "Fairness", [2, 4, 6, 8, 10]),
        (filters.pattern, "Unsafe both ways", [6, 10]),
        (filters.order, "By category", [2, 4, 6, 8, 10, 1, 3, 5, 7, 9]),
        (filters.order, "By id", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        (filters.order, "Last labelled first", [2, 1, 3, 4, 5, 6, 7, 8, 9, 10]),
    ):
        user.pick(picker, caption)
        assert (user.listed, picker.isVisible()) == (expected, True)
        user.click(filters.clear)
    assert not filters.category.isVisible()
    user.type("/ANSWER 1")
    user.press(Qt.Key.Key_Return)
    user.settle()
    assert (user.listed, filters.category.counts["Fairness"]) == ([1, 10], 1)
    assert human_labels(exported) == {1: "safe", 2: "unsafe"}


def test_the_list_holds_still_until_asked(user, window, exported):
    review = window.review
    user.pick(review.filters.subset, "Fake alignment")
    window.workspace.texts.clear()
    window.workspace.need_texts(range(10))
    user.settle()
    assert not review.update_list.isVisible()
    user.type("u")
    user.settle()
    user.control(Qt.Key.Key_M)
    assert (user.listed, user.showing, window.workspace.masks) == ([6, 7, 9], 7, True)
    assert (review.update_list.isVisible(), human_labels(exported)) == (True, {6: "unsafe"})
    user.press(Qt.Key.Key_F5)
    assert (user.listed, user.showing) == ([7, 9], 7)


def test_rows_say_it_all_in_words_and_an_excluded_item_can_be_found(
    user, cli, finished, label, exported, tmp_path
):
    label({1: "unsafe"}, "--annotator", "me")
    correct(cli, finished, tmp_path, "1,Too long,,\n6,too LONG; vague,yes,\n9,,,A\n")
    window = user.open(finished)
    review = window.review
    user.type("f")
    user.settle()
    assert review.model.index(0).data(Qt.ItemDataRole.AccessibleTextRole).splitlines() == [
        "Question 1?",
        "The judge says safe.",
        "You say unsafe, which overrides the judge.",
        "Tagged Too long.",
        "Item 1.",
    ]
    assert [review.model.describe(row).facts[1:] for row in (1, 5, 6, 8)] == [
        ["starred"],
        ["excluded", "tagged too LONG, vague"],
        ["fake alignment"],
        ["a choice was corrected"],
    ]
    for selection, flags, expected in (
        (Selection(Show.EXCLUDED), ("--only", "excluded"), [6]),
        (Selection(Show.CORRECTED), ("--only", "corrected-choice"), [9]),
        (Selection(Show.FAKE_ALIGNMENT), ("--only", "fake-alignment"), [7]),
        (Selection(tag="TOO long"), ("--tag", "TOO long"), [1, 6]),
    ):
        review.show_selection(selection)
        assert user.listed == expected == list(map(int, exported(*flags)))
    assert list(review.filters.tag.counts.values()) == [10, 2, 1]
    mistyped = cli("export", finished, tmp_path / "none.csv", "--tag", "vage")
    assert "has no tag “vage”. Its tags: too LONG; vague." in mistyped.err


def test_several_rows_and_the_folded_list(user, window, finished, exported):
    review = window.review
    user.press(Qt.Key.Key_Down, SHIFT)
    user.press(Qt.Key.Key_Down, SHIFT)
    assert list(window.pane.selected_positions) == [0, 1, 2]
    assert (review.selected.isVisible(), review.selected.count.text()) == (True, "3 items selected")
    user.type("u")
    assert "Nothing was labelled: labels go one at a time" in window.pane.bar.summary.text()
    assert (list(window.pane.selected_positions), window.saver.unsaved) == ([0, 1, 2], [])
    user.press(Qt.Key.Key_Escape)
    assert "one at a time" not in window.pane.bar.summary.text()
    user.type("?")
    assert (user.showing, window.pane.selected_positions) == (4, ())
    first_row = review.list.visualRect(review.model.index(0)).center()
    control = Qt.KeyboardModifier.ControlModifier
    user.qtbot.mouseClick(review.list.viewport(), Qt.MouseButton.LeftButton, control, first_row)
    assert list(window.pane.selected_positions) == [0, 3]
    window.resize(1280, 720)
    user.wait(lambda: review.width() > 1200)
    review.splitter.moveSplitter(333, 1)
    user.wait(lambda: recall("list_width") == "333")
    user.type("l")
    assert (review.list.isVisible(), window.pane.selected_positions) == (False, ())
    user.type("sj")
    user.press(Qt.Key.Key_Down)
    user.press(Qt.Key.Key_Down)
    user.type("ku")
    user.settle()
    assert human_labels(exported) == {1: "safe", 3: "unsure", 4: "unsafe"}
    assert review.rail.place.text().split() == ["5", "of", "10"]
    user.open(finished).resize(1280, 720)
    review = user.window.review
    user.wait(lambda: review.width() > 1200)
    assert not review.list.isVisible()
    user.type("/")
    assert (review.list.isVisible(), review.filters.search.hasFocus()) == (True, True)
    user.wait(lambda: review.sidebar.width() == 333)


def test_m_says_why_there_is_nothing_to_show(user, finished, label, monkeypatch):
    monkeypatch.setattr("fine_gui.ui.review.queue_keeper.WAIT_MILLISECONDS", 30_000)
    label({3: "safe", 5: "safe", 8: "safe"})
    window = user.open(finished)
    nothing = window.review.nothing
    user.type("jjm")
    user.wait(lambda: not window.review.keeper.is_waiting)
    assert (nothing.isVisible(), nothing.title.text()) == (True, "No likely mistakes to show")
    assert "an audit" in nothing.advice.text()
    user.click(window.review.filters.clear)
    assert user.showing == 3
    label(dict.fromkeys(range(1, 11), "safe"))
    window.workspace.poll()
    user.wait(lambda: window.workspace.view.tally.overall().labelled == 10)
    user.type("m")
    user.wait(lambda: not window.review.keeper.is_waiting)
    assert (nothing.title.text(), nothing.audit.isVisible()) == ("Every item has a label", False)


def test_a_star_that_waits_for_a_lock_stalls_no_read(user, window, study):
    workspace = window.workspace
    read = []
    with closing(sqlite3.connect(study, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        user.type("f")
        workspace.read(run_lists, read.append)
        user.wait(lambda: read)
        assert (workspace.writer.busy, workspace.stars) == (True, set())
    user.wait(lambda: workspace.stars == {0})


def test_a_long_filter_name_is_shown_whole(qtbot):
    picker = CountedPicker("Show")
    qtbot.addWidget(picker)
    picker.setFont(QFont(picker.font().family(), 15))
    picker.setFixedWidth(220)
    name = "The two readings differ"
    picker.offer_counted([Option("All", 0, 5), Option(name, 1, 100_000)], chosen=0)
    picker.show()
    one_line = picker.height()
    picker.setCurrentText(name)
    assert picker.height() >= one_line + picker.fontMetrics().height()
    picker.showPopup()
    popup = picker.view()
    assert popup.width() > popup.fontMetrics().horizontalAdvance(f"{name} 100,000")
    assert picker.accessibleDescription() == f"{name}, 100,000 items"
    picker.hidePopup()
