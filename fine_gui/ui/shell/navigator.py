"""Decides which screen is on show, and remembers where the user was in each study."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from fine_gui.scoring.metrics import Metric
from fine_gui.services.review.selection import Selection
from fine_gui.ui.context import WindowContext
from fine_gui.ui.proof.under_way import Contest
from fine_gui.ui.shell.screens import SCREENS, Screens, opens_blind
from fine_gui.ui.studies.locations import location_of
from fine_gui.ui.studies.places import Place, place_in, remember_place, remembered_places

_REMEMBER_AFTER_MILLISECONDS = 3000


class Navigator(QObject):
    changed = Signal()

    def __init__(
        self, context: WindowContext, pages: QStackedWidget, opening: QWidget, welcome: QWidget
    ) -> None:
        super().__init__(context.parent)
        self._workspace = workspace = context.workspace
        self._navigation = navigation = context.navigation
        self._pages = pages
        self._opening = opening
        self._welcome = welcome
        self.screen = ""  # the name of the one on show; empty while there is none
        # Between a replaced file and its successor no study is open, but one is on its way.
        self.is_changing_files: Callable[[], bool] = lambda: False
        self._wanted = "Runs"
        self._is_arriving = False  # a study is open, and its runs are being read
        self._was_blind = False
        self._was_auditing = False
        # So that a crash loses the place only by a little.
        self._remembering = QTimer(self, singleShot=True, interval=_REMEMBER_AFTER_MILLISECONDS)
        self._remembering.timeout.connect(self.remember_place)
        # Before Review is made, so that it still has its item when this hears of the closing.
        workspace.view_closing.connect(self.remember_place)
        self.screens = Screens(context, pages)
        workspace.study_opened.connect(self._await_runs)
        workspace.item_view_replaced.connect(self._arrive)
        workspace.runs_changed.connect(self._arrive)
        workspace.lens_changed.connect(self._remembering.start)
        workspace.failed.connect(self._stop_waiting)
        navigation.screen_requested.connect(self.show_screen)
        navigation.items_requested.connect(self._review_items)
        navigation.position_requested.connect(self._review_item)
        navigation.audit_requested.connect(self._offer_audit)
        navigation.proof_requested.connect(self._prove)
        self.screens.audit_mode_changed.connect(self._follow_audit)

    @property
    def place(self) -> Place | None:
        study = self._workspace.study
        view = self._workspace.item_view
        if study is None or view is None:
            return None
        # The default is not remembered, or it would hide a judge that a command adopts meanwhile.
        is_the_default = view.lens.judge_id == view.run.default_judge.id
        return Place(
            location=location_of(study),
            run_id=view.run.id,
            judge_id="" if is_the_default else view.lens.judge_id,
            screen=self._wanted,
            position=self.screens.review.pane.position,
        )

    def remember_place(self) -> None:
        if place := self.place:
            remember_place(place)

    def show_screen(self, name: str) -> None:
        """During blind labelling, every other screen would give verdicts away."""
        self._wanted = self.screens.blind_screen or name
        self.refresh()

    def refresh(self) -> None:
        before = self.screen
        self.screen = self._screen_to_show()
        if self.screen:
            page = self.screens.named(self.screen)
        elif self._workspace.early_items or self._is_arriving or self.is_changing_files():
            page = self._opening
        else:
            page = self._welcome
        is_another_page = page is not self._pages.currentWidget()
        self._pages.setCurrentWidget(page)
        self.changed.emit()
        if is_another_page:
            page.setFocus()
        if self.screen and self.screen != before:
            self._remembering.start()
            self._navigation.screen_shown.emit(self.screen)

    def _screen_to_show(self) -> str:
        workspace = self._workspace
        if workspace.study is None or self._is_arriving:
            return ""
        if early := workspace.early_items:
            is_blind = opens_blind(early.view.run.id)
            return "Review" if self._wanted == "Review" and not is_blind else ""
        if workspace.view is None:
            return "" if any(not run.part_of for run in workspace.runs) else "Runs"
        return self._wanted

    def _await_runs(self) -> None:
        self._is_arriving = True
        self.refresh()

    def _stop_waiting(self) -> None:
        if self._is_arriving and not self._workspace.busy:
            self._is_arriving = False
            self.refresh()

    def _arrive(self) -> None:
        self.screens.take_up_audit()  # first, as no verdict may show before a blind one
        if self._is_arriving:
            self._is_arriving = False
            self._wanted = self._first_screen()
        elif self._workspace.item_view is None:
            self._wanted = "Runs"
        self.show_screen(self._wanted)

    def _first_screen(self) -> str:
        study = self._workspace.study
        runs = self._workspace.runs
        if study is None:
            return "Runs"
        place = place_in(remembered_places(), location_of(study), {run.id for run in runs})
        if place and place.screen in SCREENS and place.screen != "Runs":
            return place.screen
        return "Review" if sum(not run.part_of for run in runs) == 1 else "Runs"

    def _follow_audit(self) -> None:
        is_blind = self.screens.hides_verdicts
        if is_blind != self._was_blind:
            self._was_blind = is_blind
            self._navigation.blind_changed.emit(is_blind)
        is_auditing = self.screens.audit_asks_for_labels
        if is_auditing != self._was_auditing:
            self._was_auditing = is_auditing
            self._navigation.auditing_changed.emit(is_auditing)
        if self._workspace.view:
            self.show_screen(self._wanted)

    def _offer_audit(self, run_id: str, metric: Metric) -> None:
        def show() -> None:
            self.screens.audit.setup.choose_score(metric)
            self.show_screen("Audit")

        self._in_run(run_id, show)

    def _prove(self, new_id: str, old_id: str) -> None:
        if self._workspace.view and not self.screens.hides_verdicts:
            self._wanted = "Judges"
            self.screens.proof.enter(Contest(new_id, old_id, self._workspace.reading))

    def _review_item(self, position: int) -> None:
        self.show_screen("Review")
        self.screens.review.reveal(position)

    def _review_items(self, selection: Selection) -> None:
        def show() -> None:
            self.show_screen("Review")
            self.screens.review.show_selection(selection)

        self._in_run(selection.only.run_id if selection.only else "", show)

    def _in_run(self, run_id: str, show: Callable[[], object]) -> None:
        """Without an id, in the run on show."""
        view = self._workspace.view
        if view and run_id and run_id != view.run.id:
            self._workspace.show_run(run_id, then=show)
        else:
            show()
