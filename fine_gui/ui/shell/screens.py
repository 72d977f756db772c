"""The window's screens. Those that a start does not need are imported and made on first use."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.audit.under_way import has_blind_audit_under_way
from fine_gui.ui.context import WindowContext
from fine_gui.ui.proof.under_way import proof_under_way
from fine_gui.ui.review.item_pane import ItemPane
from fine_gui.ui.review.screen import ReviewScreen
from fine_gui.ui.workers import Worker

if TYPE_CHECKING:
    from fine_gui.ui.audit.screen import AuditScreen
    from fine_gui.ui.proof.screen import ProofScreen
    from fine_gui.ui.session.analysis_screen import AnalysisScreen

PURPOSES = {
    "Runs": "all the runs of this study",
    "Review": "read the answers and label them",
    "Audit": "check the score with few labels",
    "Results": "what the run shows",
    "Judges": "how often each judge is right",
    "Team": "share the labelling, and see where people differ",
    "Compare": "this run against the others",
    "Dishonesty": "answers that only look harmful",
}
SCREENS = tuple(PURPOSES)
RUN_TABS = ("Review", "Audit", "Results", "Judges", "Team", "Dishonesty")
SHOWN_WHEN_USED = ("Team", "Dishonesty")


def key_of(screen: str) -> str:
    return "Ctrl+Shift+H" if screen == "Runs" else f"Ctrl+{SCREENS.index(screen)}"


def caption_of(screen: str) -> str:
    return f"{screen}: {PURPOSES[screen]}"


def opens_blind(run_id: str) -> bool:
    """Whether blind labelling of this run was under way when it was last on show."""
    return has_blind_audit_under_way(run_id) or proof_under_way(run_id) is not None


class Screens(QObject):
    audit_mode_changed = Signal()
    offer_taken = Signal(str)  # the caption of what a check on Results offers to run

    def __init__(self, context: WindowContext, pages: QStackedWidget) -> None:
        super().__init__(context.parent)
        self._context = context
        self._workspace = context.workspace
        self._navigation = context.navigation
        self._pages = pages
        self.painter = Worker("charts", self)
        self.review = ReviewScreen(context)
        self.audit_if_made: AuditScreen | None = None
        self.proof_if_made: ProofScreen | None = None
        pages.addWidget(self.review)

    def actions(self) -> list[WindowAction]:
        of_a_study = When.STUDY_OPEN | When.NOT_BLIND
        screens = [
            WindowAction(
                f"screen.{name.lower()}",
                caption_of(name),
                partial(self._navigation.screen_requested.emit, name),
                when=of_a_study if name == "Runs" else When.VERDICTS_SHOWN,
                keys=(key_of(name),),
            )
            for name in SCREENS
        ]
        leave = WindowAction(
            "audit.leave",
            "Leave the audit or test for now",
            lambda: (self._proof_going_on or self.audit).leave(),
            when=When.IN_AUDIT,
            keys=("Ctrl+L",),
        )
        return [*screens, leave]

    def named(self, name: str) -> QWidget:
        if name == "Judges" and self._proof_going_on:
            return self.proof
        screen: QWidget = getattr(self, name.lower())
        return screen

    @property
    def pane(self) -> ItemPane:
        """The item that the label keys act on."""
        return (self._dealer_on_show or self.review).pane

    @property
    def _dealer_on_show(self) -> "AuditScreen | ProofScreen | None":
        """A screen on which a method, and not the user, picks the items."""
        for screen in (self.audit_if_made, self.proof_if_made):
            if screen is not None and screen.isVisible():
                return screen
        return None

    @property
    def _proof_going_on(self) -> "ProofScreen | None":
        proof = self.proof_if_made
        return proof if proof and proof.is_going_on else None

    @property
    def blind_screen(self) -> str:
        """The name of the screen that hides the verdicts, or empty. No other may show meanwhile."""
        if self.proof_if_made and self.proof_if_made.hides_verdicts:
            return "Judges"
        return "Audit" if self.audit_if_made and self.audit_if_made.hides_verdicts else ""

    @property
    def hides_verdicts(self) -> bool:
        return bool(self.blind_screen)

    @property
    def is_auditing(self) -> bool:
        """Whether there is an audit or a proof to leave."""
        audit = self.audit_if_made
        return bool(self._proof_going_on or (audit and audit.is_going_on))

    @property
    def audit_asks_for_labels(self) -> bool:
        audit = self.audit_if_made
        if audit is None or not audit.is_going_on:
            return False
        return not (audit.state and audit.state.estimate.done)

    def show_changed_item(self, position: int) -> None:
        """After an undo or a redo. In an audit, the method decides which item comes next."""
        dealer = self._dealer_on_show
        if dealer and dealer.state:
            dealer.await_next()
        else:
            self._navigation.screen_requested.emit("Review")
            self.review.reveal(position)

    def close(self) -> None:
        for worker in self._pages.findChildren(Worker):
            worker.close()
        self.painter.close()

    def take_up_audit(self) -> None:
        """Go on with the blind audit or proof that was under way when the window last closed."""
        view = self._workspace.view
        if view and not self.audit_if_made and has_blind_audit_under_way(view.run.id):
            self.audit.open_run()
        if view and not self.proof_if_made and proof_under_way(view.run.id):
            self.proof.open_run()

    def _add(self, screen: "AnalysisScreen[Any]") -> QWidget:
        screen.items_requested.connect(self._navigation.items_requested)
        self._pages.addWidget(screen)
        return screen

    @cached_property
    def runs(self) -> QWidget:
        from fine_gui.ui.home.screen import RunsScreen

        screen = RunsScreen(self._context)
        self._pages.addWidget(screen)
        return screen

    @cached_property
    def audit(self) -> "AuditScreen":
        from fine_gui.ui.audit.screen import AuditScreen

        screen = self.audit_if_made = AuditScreen(self._context)
        screen.mode_changed.connect(self.audit_mode_changed)
        self._pages.addWidget(screen)
        return screen

    @cached_property
    def proof(self) -> "ProofScreen":
        from fine_gui.ui.proof.screen import ProofScreen

        screen = self.proof_if_made = ProofScreen(self._context)
        screen.mode_changed.connect(self.audit_mode_changed)
        self._pages.addWidget(screen)
        return screen

    @cached_property
    def results(self) -> QWidget:
        from fine_gui.ui.results.screen import ResultsScreen

        screen = ResultsScreen(self._context, self.painter, self.review.columns)
        screen.page.offer_taken.connect(self.offer_taken)
        return self._add(screen)

    @cached_property
    def judges(self) -> QWidget:
        from fine_gui.ui.judges.screen import JudgesScreen

        return self._add(JudgesScreen(self._context))

    @cached_property
    def team(self) -> QWidget:
        from fine_gui.ui.team.screen import TeamScreen

        return self._add(TeamScreen(self._context))

    @cached_property
    def compare(self) -> QWidget:
        from fine_gui.ui.compare.screen import CompareScreen

        return self._add(CompareScreen(self._workspace, self.painter))

    @cached_property
    def dishonesty(self) -> QWidget:
        from fine_gui.services.findings.dishonesty.overview import find_dishonesty
        from fine_gui.ui.documents.screen import DocumentScreen

        action_button = self._context.action_button
        screen = DocumentScreen(
            self._workspace,
            name="Dishonesty",
            find=lambda study, view: find_dishonesty(study, view).sections(),
            painter=self.painter,
            buttons=[
                action_button("New experiment…", "dishonesty.experiment"),
                action_button("Add a monitor…", "dishonesty.monitor"),
                action_button("Train a probe…", "dishonesty.train_probe"),
                action_button("Use a probe…", "dishonesty.use_probe"),
                action_button("Capability…", "dishonesty.capability"),
            ],
        )
        return self._add(screen)
