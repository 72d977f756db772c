import pytest
from PySide6.QtCore import QMimeData, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from fine_gui.ui.settings import remember
from fine_gui.ui.sharing.share_dialog import ShareDialog
from fine_gui.ui.sharing.unfinished_dialogs import HandOverDialog, WriteAgainDialog
from fine_gui.ui.sharing.wording import Amount, who_gets_what
from fine_gui.ui.transfer.label_file_returns import ReturnedFilesDialog
from fine_gui.ui.widgets.theme import apply_theme
from tests.support.inspection import faults_of
from tests.support.returned_pages import Page, import_two_runs

SCREEN = QRect(0, 0, 1280, 720)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    keys = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(500, 350), Qt.DropAction.CopyAction, data, *keys)
        QApplication.sendEvent(window.windowHandle(), event)


@pytest.fixture
def fitting_dialog(user, qapp, monkeypatch):
    """Waits for a dialog, which must fit a small screen with large text and work by keyboard."""
    monkeypatch.setattr(type(qapp.primaryScreen()), "availableGeometry", lambda screen: SCREEN)
    remember("text_size", 150)
    apply_theme("light")

    def call(kind):
        dialog = user.dialog(kind)
        QApplication.processEvents()
        assert not faults_of(dialog, SCREEN)
        return dialog

    yield call
    remember("text_size", 100)
    apply_theme("light")


@pytest.mark.parametrize(
    ("items", "overlap", "amount", "sentence"),
    [
        (7, 0, Amount.EXACT, "a and b each get 3 or 4 items."),
        (10, 0.2, Amount.EXACT, "a and b each get 6 items. Of those, 2 are the same for everyone."),
        (7, 0, Amount.AT_MOST, "a and b each get up to 4 items."),
        (5, 1, Amount.FORECAST, "a and b each get the same items, about 5 in all."),
        (1, 0, Amount.EXACT, "With only 1 item, not everyone gets a page."),
    ],
)
def test_the_dialog_says_who_gets_how_many(items, overlap, amount, sentence):
    assert who_gets_what(["a", "b"], items, overlap, amount) == sentence


@pytest.mark.slow
def test_an_audit_is_shared_handed_over_and_finished_without_a_label_of_ones_own(
    user, cli, study, tmp_path, fitting_dialog
):
    import_two_runs(cli, study, tmp_path)
    window = user.open(study)
    window.show_screen("Audit")
    setup = window.screens.audit.setup
    user.wait(setup.share.isVisible)
    user.click(setup.share)
    dialog = fitting_dialog(ShareDialog)
    dialog.people.setText("legal, legal")
    user.click(dialog.start)
    user.wait(dialog.problem.isVisible)
    assert "named twice" in dialog.problem.text()
    dialog.people.setText("legal, clinic, policy")
    assert dialog.outlook.text() == "legal, clinic and policy each get about 2 items."
    user.click(dialog.start)
    assert "harmful text" in user.answer()
    user.wait(lambda: setup.earlier and setup.earlier[0].team.isVisible())
    (card,) = setup.earlier
    assert "legal (2), clinic (2) and policy (2)" in card.notices.text()

    def finished(name):
        page = Page(tmp_path / "new-pages" / f"labelling-{name}.html")
        return page.send(dict.fromkeys(page.keys, "safe"))

    user.pick(window.top.run, "old")
    drop(window, finished("legal"), finished("policy"))
    preview = fitting_dialog(ReturnedFilesDialog)
    assert preview.whose.text() == "Blind labels by legal and policy, for “new”"
    user.click(preview.start)
    assert "is waiting for 2 items from clinic" in user.answer("Go to Team")
    pages = window.screens.team.pages
    user.wait(lambda: pages.title.text() == "4 of 6 labels have come back")

    user.click(pages.write_again)
    user.click(fitting_dialog(WriteAgainDialog).start)
    assert "clinic: labelling-clinic_2.html (2 items)" in user.answer()
    user.click(pages.hand_over)
    dialog = fitting_dialog(HandOverDialog)
    dialog.people.setText("clinic")
    assert "has these items already" in dialog.outlook.text()
    assert not dialog.start.isEnabled()
    dialog.people.setText("research")
    assert dialog.outlook.text() == "research gets 2 items."
    user.click(dialog.start)
    assert "Took 2 unfinished items from clinic" in user.answer()
    user.wait(lambda: pages.table.text_at(3, 0) == "research")

    window.show_screen("Audit")
    user.wait(card.enter.isVisible)
    user.click(card.enter)
    user.wait(window.screens.audit.pane.isVisible)
    last = finished("research")
    window.menus.run("label_file.apply")
    user.choose_file(last)
    preview = user.dialog(ReturnedFilesDialog)
    assert (preview.table.rowCount(), "label blind" in preview.notices.text()) == (0, True)
    user.click(preview.start)
    assert "The audit is finished" in user.answer()
    drop(window, last)
    assert "nothing new" in user.answer()
    window.imports.import_(last)
    assert "drop the file on the window" in user.answer()

    user.wait(lambda: not window.screens.hides_verdicts)
    window.show_screen("Review")
    window.menus.run("list.share")
    dialog = user.dialog(ShareDialog)
    dialog.people.setText("legal, policy, research")
    assert "no item to share (6 labelled by one of these people" in dialog.outlook.text()
    assert not dialog.start.isEnabled()
    dialog.people.setText("legal")
    assert dialog.outlook.text() == "legal gets 4 items."
    dialog.people.setText("second opinion")
    dialog.count.setValue(2)
    user.click(dialog.start)
    assert "labelling-second-opinion.html (2 items)" in user.answer()
