"""The Audit screen: deals items in the method's order until the goal is reached."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from fine_gui.domain.audits import Audit, Goal
from fine_gui.domain.labels import DECIDED, Label, Picked
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.waiting import waiting_for
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.audit.dealing_ahead import DealtAhead, stays_on_show
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.scores.audit_summaries import AuditSummary, Briefing, brief, summarise_audit
from fine_gui.services.scores.audit_wording import notices
from fine_gui.services.scores.best_figures import find_best
from fine_gui.services.studies import Study
from fine_gui.ui.audit.card import AuditCard, CentredPage, share_audit
from fine_gui.ui.audit.dealing import AuditDealing, GetAudit
from fine_gui.ui.audit.deciding import Deciding
from fine_gui.ui.audit.jobs import AuditJobs
from fine_gui.ui.audit.preparing import PreparingPage
from fine_gui.ui.audit.progress import AuditProgress
from fine_gui.ui.audit.setup import AuditSetup
from fine_gui.ui.audit.under_way import forget_audit, remember_audit, remembered_audit
from fine_gui.ui.context import WindowContext
from fine_gui.ui.review.item_pane import ItemPane
from fine_gui.ui.widgets.basic import GAP, STRETCH, button, column, frame, row
from fine_gui.ui.widgets.dialogs import describe


class AuditScreen(QStackedWidget):
    mode_changed = Signal()

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._workspace = workspace = context.workspace
        self._saver = context.saver
        self._jobs = AuditJobs(workspace, self)
        self.worker = self._jobs.worker
        self._dealing = AuditDealing(self._jobs)
        self._dealt: DealtAhead | None = None
        self._deciding: Deciding | None = None
        self._entering = False  # whether an audit is loading
        self._enters_blind = False  # whether that one hides the verdicts
        self._wants_next = False  # whether the item on screen is done with
        self._awaits_more_items = False  # whether it waits only for more items to be dealt
        self._stale = False  # whether something changed while the worker was busy

        self.setup = AuditSetup(context)
        self.preparing = PreparingPage(self.leave)
        self.progress = AuditProgress(self.leave, self._share)
        self.pane = ItemPane(context, Picked.AUDIT)
        self._labelling = frame(
            "", column(self.progress, (column(self.pane, margin=GAP), 1), gap=0)
        )
        self._labelling.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.ending = AuditCard(context, self._continue, self._decide)
        self.another = button("Start a new audit…", self.leave, role="link")
        self._ending_page = CentredPage(column(self.ending, row(self.another, STRETCH)))
        for page in (self.setup, self.preparing, self._labelling, self._ending_page):
            self.addWidget(page)

        self._jobs.finished.connect(self._catch_up)
        self._jobs.failed.connect(self._fail)
        self.setup.changed.connect(self._refresh)
        self.setup.start_requested.connect(self._start)
        self.setup.continue_requested.connect(self._continue)
        self.setup.decide_requested.connect(self._decide)
        self.preparing.wanted.connect(lambda: self.setCurrentWidget(self.preparing))
        self.pane.labelled.connect(self._go_to_next)
        self.pane.note_left.connect(self._labelling.setFocus)
        workspace.view_closing.connect(self._drop)
        workspace.view_replaced.connect(self.open_run)
        workspace.lens_changed.connect(self._refresh)
        workspace.preferences_changed.connect(self.pane.refresh)
        self._saver.notes_wanted.connect(self.pane.keep_note)
        self._saver.state_changed.connect(self._go_on_if_idle)
        workspace.items_changed.connect(self._refresh)
        workspace.audits_changed.connect(self._read_audits_again)
        workspace.entries_changed.connect(self._read_audits_again)  # who holds which items
        self._offer_metrics()

    @property
    def state(self) -> AuditState | None:
        return self._dealt.state if self._dealt else None

    @property
    def hides_verdicts(self) -> bool:
        state = self.state
        if self._entering:
            return self._enters_blind
        return bool(state and state.audit.blind and (self._deciding or not state.estimate.done))

    @property
    def is_going_on(self) -> bool:
        return self._entering or self.state is not None

    def showEvent(self, event: QShowEvent) -> None:
        if not (event.spontaneous() or self.is_going_on):
            self.setup.clear()
            self._take_up()
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """Or a correction made elsewhere would reopen the audit, and pull the user back here."""
        state = self.state
        if state and state.estimate.done and not (event.spontaneous() or self._entering):
            self._drop()

    # Starting, continuing and leaving

    def open_run(self) -> None:
        self._offer_metrics()
        self._take_up()
        if not self._entering:
            self._refresh()

    def _take_up(self) -> None:
        """Go on with this run's audit. One that is not blind waits until its screen is chosen."""
        view = self._workspace.view
        under_way = remembered_audit(view.run.id) if view else None
        if under_way and (under_way.is_blind or self.isVisible()):
            self._load(under_way.audit_id, is_blind=under_way.is_blind)

    def leave(self) -> None:
        forget_audit()
        self._drop()
        self._refresh()

    def _share(self) -> None:
        """The item on show goes onto a page too, so the user's own labelling ends there."""
        if state := self.state:
            share_audit(self._context, state.audit, on_shared=self.leave)

    def _drop(self) -> None:
        self._dealing.stop()
        self.preparing.stop()
        self._dealt = None
        self._deciding = None
        self._entering = False
        self.pane.show_item(None)
        self.setup.clear()
        self.setCurrentWidget(self.setup)
        self.mode_changed.emit()

    def _fail(self, error: BaseException) -> None:
        was_going_on = self.is_going_on
        self._drop()
        if view := self._workspace.view:
            self.setup.show_briefing(Briefing([], describe(error), expected_labels=0), view)
        if was_going_on:
            self._workspace.failed.emit(error)

    def _offer_metrics(self) -> None:
        if self._workspace.view:
            self.setup.offer_metrics(self._workspace.view)

    def _brief(self) -> None:
        metric = self.setup.score.value
        goal = self.setup.goal

        def show(briefing: Briefing) -> None:
            if self._workspace.view and not self.is_going_on:
                self.setup.show_briefing(briefing, self._workspace.view)

        self._jobs.run(lambda study, view: brief(study, view, metric, goal), show)

    def _start(self, metric: Metric, goal: Goal, blind: bool) -> None:
        if not self.is_going_on:
            start = partial(auditing.start_audit, metric=metric, goal=goal, blind=blind)
            self._enter(start, is_blind=blind)

    def _continue(self, audit: Audit, new_goal: Goal | None) -> None:
        self._load(audit.id, new_goal, is_blind=audit.blind)

    def _decide(self, audit: Audit) -> None:
        self._load(audit.id, is_blind=audit.blind, decides=True)

    def _load(
        self, audit_id: str, new_goal: Goal | None = None, *, is_blind: bool, decides: bool = False
    ) -> None:
        find = partial(auditing.take_up_audit, audit_id=audit_id, new_goal=new_goal)
        self._enter(find, is_blind=is_blind, decides=decides)

    def _enter(self, get_audit: GetAudit, *, is_blind: bool, decides: bool = False) -> None:
        def enter(ahead: DealtAhead | None) -> None:
            if not self._entering:  # the user left meanwhile
                return
            self.preparing.stop()
            if ahead is None:
                self.leave()
                return
            self._saver.forget_history()  # an undo here must not reach labels that are out of sight
            self._dealt = ahead
            self._deciding = Deciding(ahead.state) if decides else None
            self._entering = False
            self.await_next()
            self.pane.blind = ahead.state.audit.blind
            self._take(ahead)
            self.mode_changed.emit()

        view = self._workspace.view
        if view is None:
            return
        self._entering = True
        self._enters_blind = is_blind
        self.mode_changed.emit()
        self.preparing.follow(self._dealing.begin(view, get_audit, enter))

    # Following the study

    def _refresh(self) -> None:
        self._stale = self.worker.busy
        if self._stale or self._entering:
            return
        if self._dealt and self._workspace.view:
            self._dealing.deal(self._workspace.view, self._dealt.state, self._take)
        elif self.isVisible():
            self._brief()

    def _catch_up(self) -> None:
        if self._stale:
            self._refresh()

    def _read_audits_again(self) -> None:
        self._dealing.read_again()
        self._refresh()

    def _take(self, ahead: DealtAhead) -> None:
        view = self._workspace.view
        before = self.state
        state = ahead.state
        if view is None or before is None or self._entering:
            return
        if before.audit.first_id != state.audit.first_id:
            return
        if state.is_void:
            self.leave()
            return
        self._dealt = ahead
        if self._deciding and self._goes_on_deciding(self._deciding, state):
            return
        if not state.estimate.done:
            snapshot = view.snapshot(with_outcomes=False)
            told = notices(state, snapshot)
            behind = waiting_for(state.audit, snapshot.labels).behind
            self.progress.show_state(state, ahead.labels_left, told, view.run.words, behind)
            on_show = [] if self.pane.position is None else [self.pane.position]
            self._workspace.need_texts([*on_show, *state.next])
        if not (self._stale or self._saver.unsaved):
            self._show_stage(state)
        elif self._awaits_more_items:
            self._go_to_next()
        if state.estimate.done != before.estimate.done:
            self.mode_changed.emit()

    def _goes_on_deciding(self, deciding: Deciding, state: AuditState) -> bool:
        """Show the next undecided item. After the last, the audit takes its usual course."""
        if self._stale or self._saver.unsaved:
            return True
        position = deciding.next_item(state)
        if position is None:
            self._deciding = None
            self.await_next()
            if not state.estimate.done:  # the decisions call for a larger sample
                remember_audit(state.audit)
            self.mode_changed.emit()
            return False
        done_with = deciding.positions.index(position)
        self.progress.show_deciding(done_with, len(deciding.positions), state.audit.blind)
        self._workspace.need_texts([position])
        if self._wants_next or position != self.pane.position:
            self._show_item(position)
            self._show_labelling()
        return True

    # The item on show

    def await_next(self) -> None:
        """No key can label anything until the next item is dealt and on screen."""
        self._wants_next = True
        self._awaits_more_items = False  # after an undo, only a fresh deal knows what comes next
        self.pane.hold()

    def _go_to_next(self) -> None:
        """Go on at once, unless this label may end the audit. The commit and the figures follow."""
        if self._deciding and (position := self.pane.position) is not None:
            if self._label_once_saved(position) not in DECIDED:
                self._deciding.pass_over(position)
            self.await_next()
            self._go_on_if_idle()
            return
        following = self._dealt.item_to_show(self._label_once_saved) if self._dealt else None
        if following is not None and following in self._workspace.texts:
            self._show_item(following)
        else:
            self.await_next()
            self._awaits_more_items = True

    def _show_item(self, position: int) -> None:
        self._wants_next = False
        self._awaits_more_items = False
        self.pane.show_item(position)
        dealt = self.state.next if self.state else ()
        if position in dealt[:-1]:
            self.pane.prepare(dealt[dealt.index(position) + 1])

    def _label_once_saved(self, position: int) -> Label | None:
        assert self._workspace.view
        unsaved = self._saver.unsaved_edits(position)
        return self._workspace.view.once_saved(position, unsaved).human.label

    def _go_on_if_idle(self) -> None:
        """Labels that could not be saved may be given up, and then no change is reported."""
        if self._dealt and self._wants_next and not (self._saver.unsaved or self.worker.busy):
            self._refresh()

    def _show_stage(self, state: AuditState) -> None:
        """The state counts every label that has been given."""
        if state.estimate.done:
            self._wants_next = False
            self._awaits_more_items = False
            self.pane.show_item(None)
            forget_audit()
            self._show_ending(state)
        elif self._wants_next or not stays_on_show(state, self.pane.position):
            self._show_item(state.next[0])
            if self.currentWidget() is not self._labelling:
                remember_audit(state.audit)
                self._show_labelling()

    def _show_labelling(self) -> None:
        self.setCurrentWidget(self._labelling)
        self._labelling.setFocus()
        self.mode_changed.emit()  # the label keys work only while an item is on show

    def _show_ending(self, state: AuditState) -> None:
        view = self._workspace.view
        assert view
        snapshot = view.snapshot()

        def show(summary: AuditSummary) -> None:
            if self.state is state and not self._entering:
                self.ending.show_summary(summary)
                if self.currentWidget() is not self._ending_page:
                    self.setCurrentWidget(self._ending_page)
                    self.ending.setFocus()

        def summarise(study: Study) -> AuditSummary:
            seen = seen_positions(study, snapshot, snapshot.judge)
            return summarise_audit(state, snapshot, find_best(study, snapshot), seen=seen)

        self._workspace.read(summarise, show)
