"""Puts the features together in the main window, and closes only when no label can be lost."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QBoxLayout, QDialog, QMainWindow, QStackedWidget, QWidget

from fine_gui.domain.text import visible
from fine_gui.storage.damage import StudyDamaged
from fine_gui.ui.actions import Submenu, When, WindowAction
from fine_gui.ui.context import Navigation, WindowContext
from fine_gui.ui.dishonesty.methods import DishonestyActions
from fine_gui.ui.editor.opening import editor_action
from fine_gui.ui.guide.bar import GuideBar
from fine_gui.ui.importing.actions import ImportActions
from fine_gui.ui.judges.adding import JudgeActions
from fine_gui.ui.present.presenter import Presenter
from fine_gui.ui.recovery.backup_keeper import BackupKeeper
from fine_gui.ui.recovery.damage_guard import DamageGuard
from fine_gui.ui.recovery.file_watch import FileWatch
from fine_gui.ui.recovery.restorer import Restorer
from fine_gui.ui.review.item_pane import ItemPane
from fine_gui.ui.review.labelling import LabellingActions
from fine_gui.ui.review.list_actions import list_actions
from fine_gui.ui.runs.ca_file import CaFileChoice
from fine_gui.ui.runs.launcher import RunLauncher
from fine_gui.ui.runs.managing import RunManagement
from fine_gui.ui.runs.run_bar import RunBar
from fine_gui.ui.session.label_saver import LabelSaver
from fine_gui.ui.session.run_controller import RunController
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.sharing.actions import share_actions
from fine_gui.ui.shell.appearance import appearance_actions
from fine_gui.ui.shell.help import help_actions
from fine_gui.ui.shell.menus import Menus
from fine_gui.ui.shell.navigator import Navigator
from fine_gui.ui.shell.notices import NewStudyNotice
from fine_gui.ui.shell.reading import reading_actions, reading_notice
from fine_gui.ui.shell.score_strip import ScoreStrip
from fine_gui.ui.shell.screens import RUN_TABS
from fine_gui.ui.shell.top_bar import TopBar
from fine_gui.ui.shell.used_screens import UsedScreens
from fine_gui.ui.studies.copies import StudyCopies
from fine_gui.ui.studies.opener import StudyOpener
from fine_gui.ui.studies.own_studies import OwnStudies
from fine_gui.ui.transfer.exporting import ExportActions
from fine_gui.ui.transfer.label_files import LabelFileActions
from fine_gui.ui.welcome.page import WelcomePage
from fine_gui.ui.widgets.basic import column, frame
from fine_gui.ui.widgets.dialogs import abandon_work, show_error


class Workbench(QObject):
    def __init__(
        self,
        window: QMainWindow,
        pages: QStackedWidget,
        bars: QBoxLayout,
        opening: QWidget,
        welcome: WelcomePage,
    ) -> None:
        super().__init__(window)
        self._window = window
        self.workspace = Workspace(window)
        self.saver = LabelSaver(self.workspace)
        self.runs = RunController(self.workspace)
        self.navigation = Navigation(self)
        self.context = context = WindowContext(
            parent=window,
            workspace=self.workspace,
            saver=self.saver,
            runs=self.runs,
            navigation=self.navigation,
        )
        self.top = TopBar(context)  # first, so that it knows a run's judges before it is arranged
        self.navigator = Navigator(context, pages, opening, welcome)
        self.screens = self.navigator.screens
        self.review = self.screens.review
        self.used_screens = UsedScreens(self.workspace)
        self._make_features(context)
        self._make_bars(context, bars)
        self.menus = Menus(window.menuBar(), self._all_actions(context), self._facts)
        self._connect()
        self.opener.recent_changed.connect(welcome.list_recent)
        self._refresh_actions()

    def _make_features(self, context: WindowContext) -> None:
        self.file_watch = FileWatch(context)
        before_leaving = self.file_watch.before_leaving
        self.opener = StudyOpener(context, before_leaving)
        self.backups = BackupKeeper(context)
        self.own_studies = OwnStudies(context, self.opener, self.backups.worker)
        self.copies = StudyCopies(context, self.own_studies, lambda: self.navigator.place)
        self.restorer = Restorer(context, self.opener, self.backups.worker, before_leaving)
        self.damage_guard = DamageGuard(
            context,
            opener=self.opener,
            copies=self.copies,
            restorer=self.restorer,
            backups=self.backups,
            before_leaving=before_leaving,
        )
        self.launcher = RunLauncher(context, with_own_study=self.own_studies.with_own_study)
        self.run_management = RunManagement(context)
        self.label_files = LabelFileActions(context, lambda: self.screens.hides_verdicts)
        self.imports = ImportActions(context, self.opener, self.own_studies, self.label_files)
        self.exports = ExportActions(context, lambda: self.review.model.positions)

    def _make_bars(self, context: WindowContext, bars: QBoxLayout) -> None:
        self.new_study_notice = NewStudyNotice(self.workspace)
        self.reading_notice = reading_notice(self.workspace)
        self.run_bar = RunBar(self.workspace, self.runs, self.launcher.resume)
        # The run bar shows and hides itself, so it stands in a holder that can overrule it.
        self._run_bar_holder = frame("", column(self.run_bar))
        self.strip = ScoreStrip(self.workspace)
        self.strip.hide()
        self.guide = GuideBar(context)
        notices = (self.file_watch, self.new_study_notice, self.reading_notice)
        for bar in (self.top, *notices, self._run_bar_holder, self.strip, self.guide):
            bars.addWidget(bar)

    def _all_actions(self, context: WindowContext) -> list[WindowAction | Submenu]:
        labelling = LabellingActions(context, lambda: self.pane, self.screens.show_changed_item)
        editor = editor_action(context)
        return [
            *self.opener.actions(),
            *self.copies.actions(),
            *self.restorer.actions(),
            *self.imports.actions(),
            *self.label_files.actions(),
            *share_actions(context, lambda: self.review.model.positions),
            *self.exports.actions(),
            *Presenter(context).actions(),
            replace(
                editor, run=partial(self.own_studies.with_own_study, editor.run), when=When.ALWAYS
            ),
            *self.launcher.actions(),
            *self.run_management.actions(),
            *JudgeActions(context, self.launcher).actions(),
            *DishonestyActions(context, self.launcher).actions(),
            *CaFileChoice(self._window).actions(),
            *labelling.actions(),
            *list_actions(self.review, context.navigation),
            *self.screens.actions(),
            *reading_actions(self.workspace),
            *appearance_actions(),
            *self.guide.actions(),
            *help_actions(self._window, lambda: self.menus.key_rows()),
            WindowAction("window.quit", "Quit", self._window.close, keys=("Ctrl+Q",)),
        ]

    def _connect(self) -> None:
        self.navigation.action_requested.connect(self.menus.run)
        self.navigator.changed.connect(self._show_state)
        self.used_screens.changed.connect(self._show_state)
        self.exports.exported.connect(self.navigation.exported)
        self.own_studies.made.connect(self.new_study_notice.tell_of)
        self.screens.offer_taken.connect(self.launcher.take_offer)
        self.workspace.failed.connect(self._show_problem)
        self.opener.leaving.connect(self.navigator.remember_place)
        self.opener.not_opened.connect(self.navigator.refresh)
        self.file_watch.moved.connect(self._show_state)
        self.file_watch.left_without_study.connect(self.navigator.refresh)
        self.navigator.is_changing_files = lambda: self.file_watch.is_working
        self.runs.changed.connect(self._show_state)
        self.saver.state_changed.connect(self._refresh_actions)

    @property
    def pane(self) -> ItemPane:
        return self.screens.pane

    def show_screen(self, name: str) -> None:
        self.navigator.show_screen(name)

    # What is on show

    def _facts(self) -> When:
        has_items = self.workspace.item_view is not None
        is_in_review = self.review.isVisible()
        holds = {
            When.STUDY_OPEN: self.workspace.study is not None,
            When.RUN_SHOWN: self.workspace.view is not None,
            When.NOT_BLIND: not self.screens.hides_verdicts,
            When.ITEM_SHOWN: has_items and (is_in_review or self.pane.isVisible()),
            When.IN_REVIEW: has_items and is_in_review,
            When.IN_AUDIT: self.screens.is_auditing,
            When.RUNNING: self.runs.control is not None,
            When.NOT_RUNNING: self.runs.control is None,
            When.CAN_UNDO: bool(self.saver.history.undoable),
            When.CAN_REDO: bool(self.saver.history.redoable),
        }
        return When(sum(fact.value for fact, is_true in holds.items() if is_true))

    def _refresh_actions(self) -> None:
        self.top.export.setEnabled(self.menus.can_run("export.run"))
        self.menus.refresh()

    def _show_state(self) -> None:
        screen = self.navigator.screen
        is_blind = self.screens.hides_verdicts
        is_in_a_run = screen in RUN_TABS and self.workspace.view is not None
        self.top.show_screen(screen, used=self.used_screens.names, is_blind=is_blind)
        self.strip.setVisible(is_in_a_run and not is_blind)
        has_run_news = bool(screen and self.runs.has_news)
        # Above a count of labels, “Finished” would seem to be about those.
        would_mislead = is_blind and self.run_bar.tells_only_of_success
        self._run_bar_holder.setVisible((is_in_a_run or has_run_news) and not would_mislead)
        self._show_title()
        self._refresh_actions()

    def _show_title(self) -> None:
        parts = []
        view = self.workspace.item_view
        if view and self.navigator.screen != "Runs":
            parts.append(view.run.name)
        if study := self.workspace.study:
            parts.append(f"{study.name} (read-only)" if study.read_only else study.name)
        self._window.setWindowTitle(visible(" — ".join([*parts, "fine-gui"])))

    def _show_problem(self, error: BaseException) -> None:
        if self.file_watch.takes_over(error):
            return
        if isinstance(error, StudyDamaged):
            self.damage_guard.offer_recovery(error)
        else:
            show_error(self._window, error)

    # Closing

    def is_ready_to_close(self) -> bool:
        """If not, the window is closed again once it is."""
        window = self._window
        if self.file_watch.is_working:  # in a moment, it will say what became of the labels
            return False
        self.saver.notes_wanted.emit()
        editors = [each for each in window.findChildren(QDialog, "editor") if each.isVisible()]
        if editors:
            editors[0].accepted.connect(lambda: QTimer.singleShot(0, window, window.close))
            editors[0].reject()  # it saves its drafts, and then accepts
            return False
        has_writes_left = self.saver.unsaved or self.workspace.writer.busy
        if self.runs.control or has_writes_left or self.file_watch.needs_a_look:
            self.file_watch.before_leaving(window.close)
            return False
        return True

    def shut_down(self) -> None:
        abandon_work(self._window)
        self.screens.close()
        self.file_watch.look_once_more()
        self.navigator.remember_place()
        for part in (self.runs, self.saver, self.damage_guard):
            part.close()
        self._window.hide()  # the last backup of a large study takes seconds
        self.backups.close()
        self.workspace.close()
        self.own_studies.close()
