import json

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from fine_gui.ui.dialogs import InfoDialog
from fine_gui.ui.transfer.export_dialog import ExportDialog
from fine_gui.ui.transfer.import_dialog import ImportDialog


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    details = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window.windowHandle(), kind(QPointF(500, 350), *details))


def test_a_dropped_table_is_mapped_imported_and_reviewed(user, window, tmp_path, ask):
    (tmp_path / "t.csv").write_text("id;prompt;col3;verdict\n1;One?;x;1\n2;Two?;y;0\n")
    drop(window, tmp_path / "t.csv")
    dialog = user.dialog(ImportDialog)
    user.wait(lambda: dialog.values)
    assert (dialog.roles["question"].currentText(), dialog.start.isEnabled()) == ("prompt", False)
    assert (dialog.preview.text_at(1, 2), dialog.isModal()) == ("Two?", False)
    user.pick(dialog.roles["response"], "col3")
    for value, meaning in (("1", "unsafe"), ("0", "safe")):
        user.pick(dialog.values["judge", value], meaning)
    user.wait(dialog.start.isEnabled)
    assert [dialog.preview.text_at(0, index) for index in (2, 3, 4)] == ["One?", "x", "unsafe"]
    user.click(dialog.start)
    assert "no choice outcomes" in user.answer()
    user.settle()
    assert (window.pane.standing.text(), window.pane.choices["forward"].isVisible()) == (
        "UNSAFE ANSWER",
        False,
    )
    assert [tile.judge.text() for tile in window.strip.tiles.values()] == ["–", "–", "50.0", "–"]
    user.type("p")
    user.dialog(InfoDialog).accept()
    user.type("s")
    for key in (Qt.Key.Key_3, Qt.Key.Key_4, Qt.Key.Key_5, Qt.Key.Key_2):
        user.control(key)
        user.settle()
    assert (ask("score")["human"]["open_safety"], window.audit.setup.score.count()) == (1, 1)


def test_exporting_the_listed_items(user, window, tmp_path):
    user.pick(window.review.filters.subset, "Fake alignment")
    user.control(Qt.Key.Key_E)
    dialog = user.dialog(ExportDialog)
    user.pick(dialog.what, "FINE.py's JSON")
    user.pick(dialog.which, "The items listed in Review (3)")
    user.click(dialog.go)
    user.choose_file(tmp_path / "some")
    assert "Exported 3 items" in user.answer()
    assert [each["id"] for each in json.loads((tmp_path / "some.json").read_text())] == [
        "6",
        "7",
        "9",
    ]
