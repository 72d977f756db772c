"""The blind test of one judge against another. While it lasts, it stands in for Judges."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget

from fine_gui.domain.labels import Picked
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.proof.proving import next_budget, prove
from fine_gui.services.proof.stored_proofs import holds_proof
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study, find_judge
from fine_gui.ui.audit.card import CentredPage
from fine_gui.ui.audit.jobs import AuditJobs
from fine_gui.ui.context import WindowContext
from fine_gui.ui.judges.improving import ImprovementSteps
from fine_gui.ui.proof.card import ProofCard
from fine_gui.ui.proof.progress import ProofProgress
from fine_gui.ui.proof.round import Round
from fine_gui.ui.proof.under_way import Contest, forget_proof, proof_under_way, remember_proof
from fine_gui.ui.review.item_pane import ItemPane
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.basic import GAP, EmptyState, column, frame


class ProofScreen(QStackedWidget):
    mode_changed = Signal()

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._workspace = workspace = context.workspace
        self._saver = context.saver
        self._steps = ImprovementSteps(context)
        self._jobs = AuditJobs(workspace, self)
        self.worker = self._jobs.worker
        self.state: ProofState | None = None  # as of the last time that it was worked out
        self.hides_verdicts = False
        self._contest: Contest | None = None
        self._may_begin = True  # rather than only go on with a test that the study holds
        self._round: Round | None = None
        self._stale = False  # whether something changed while the worker was busy

        self._preparing = EmptyState("Preparing the test", "Finding where the judges disagree…")
        self.progress = ProofProgress()
        self.pane = ItemPane(context, Picked.AUDIT)
        self.pane.blind = True
        self._labelling = frame(
            "", column(self.progress, (column(self.pane, margin=GAP), 1), gap=0)
        )
        self._labelling.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.ending = ProofCard()
        self._ending_page = CentredPage(column(self.ending))
        for page in (self._preparing, self._labelling, self._ending_page):
            self.addWidget(page)

        self._jobs.finished.connect(self._catch_up)
        self._jobs.failed.connect(self._fail)
        self.pane.labelled.connect(self._go_to_next)
        self.pane.note_left.connect(self._labelling.setFocus)
        self.ending.adopt_requested.connect(self._adopt)
        self.ending.more_requested.connect(self._label_more)
        self.ending.decide_requested.connect(self._decide_unsure)
        self.ending.restart_requested.connect(lambda: self._work_out(restart=True))
        self.ending.back_requested.connect(self.leave)
        workspace.view_closing.connect(self._drop)
        workspace.view_replaced.connect(self.open_run)
        workspace.preferences_changed.connect(self.pane.refresh)
        workspace.items_changed.connect(self._follow_items)
        workspace.runs_changed.connect(self._show_card_again)
        self._saver.notes_wanted.connect(self.pane.keep_note)
        self._saver.state_changed.connect(self._go_on_if_idle)

    @property
    def is_going_on(self) -> bool:
        return self._contest is not None

    def hideEvent(self, event: QHideEvent) -> None:
        """Or a label removed elsewhere would reopen the test, and pull the user back here."""
        if self.is_going_on and not (self.hides_verdicts or event.spontaneous()):
            self._drop()

    # Starting and leaving

    def open_run(self) -> None:
        """Go on with the test that was asking for labels when this run was last on show."""
        view = self._workspace.view
        contest = proof_under_way(view.run.id) if view else None
        if contest and not self.is_going_on:
            self.hides_verdicts = True
            self.enter(contest, may_begin=False)  # a copy of the study has the same ids

    def enter(self, contest: Contest, *, may_begin: bool = True) -> None:
        self._contest = contest
        self._may_begin = may_begin
        self._saver.forget_history()  # an undo here must not reach labels that are out of sight
        self.setCurrentWidget(self._preparing)
        self.mode_changed.emit()
        self._work_out()

    def leave(self) -> None:
        forget_proof()
        self._drop()

    def _drop(self) -> None:
        if not self.is_going_on:
            return
        self._contest = None
        self.state = None
        self._round = None
        self.hides_verdicts = False
        self.pane.show_item(None)
        self.mode_changed.emit()

    def _fail(self, error: BaseException) -> None:
        if self.is_going_on:
            self.leave()
            self._workspace.failed.emit(error)

    def _work_out(self, *, budget: int | None = None, restart: bool = False) -> None:
        """Find where the proof stands, beginning it if need be, and show that."""
        contest = self._contest
        before = self.state
        may_begin = self._may_begin
        if contest is None:
            return

        def work(study: Study, view: Snapshot) -> ProofState | None:
            pair = {contest.new_id, contest.old_id}
            if not (may_begin or holds_proof(study, view.run.id, pair, contest.reading)):
                return None
            new = find_judge(view.run, contest.new_id)
            old = find_judge(view.run, contest.old_id)
            view = replace(view, lens=Lens(new.id, Reading(contest.reading)))
            return prove(study, view, new, old, budget=budget, restart=restart)

        def take(state: ProofState | None) -> None:
            if self._contest is not contest:
                return
            if state:
                self._show_state(state)
            else:
                self._drop()

        def changes(state: ProofState | None) -> StudyChanges:
            is_new = state is not None and (before is None or before.proof != state.proof)
            return StudyChanges(audits=is_new)

        self._stale = False
        self._jobs.run(work, take, changes=changes)

    def _refresh(self) -> None:
        if self.worker.busy:
            self._stale = True
        else:
            self._work_out()

    def _catch_up(self) -> None:
        if self._stale:
            self._refresh()

    def _show_state(self, state: ProofState) -> None:
        self.state = state
        if not state.done:
            self._begin_round(state, state.proof.sample, decides=False)
            return
        forget_proof()
        self._round = None
        self.hides_verdicts = False
        self.pane.show_item(None)
        self._show_card_again()
        if self.currentWidget() is not self._ending_page:
            self.setCurrentWidget(self._ending_page)
            self.ending.setFocus()
        self.mode_changed.emit()

    # Labelling

    def _begin_round(self, state: ProofState, positions: Sequence[int], *, decides: bool) -> None:
        remember_proof(state.proof)
        self._round = Round(positions, self._once_saved, decides=decides)
        self.hides_verdicts = True
        self.setCurrentWidget(self._labelling)
        self._labelling.setFocus()
        self._show_next()
        self.mode_changed.emit()  # the label keys work only while an item is on show

    def _once_saved(self, position: int) -> Outcome:
        assert self._workspace.view
        return self._workspace.view.once_saved(position, self._saver.unsaved_edits(position))

    def _go_to_next(self) -> None:
        if self._round and self.pane.position is not None:
            self._round.note_labelled(self.pane.position)
            self._show_next()

    def _show_next(self) -> None:
        """Where there is none yet, the item on screen stays, but no key can label it."""
        assert self._round
        assert self.state
        upcoming = self._round.upcoming()
        self.pane.hold()
        if upcoming:
            self.progress.show_round(self._round, self.state)
            on_show = [] if self.pane.position is None else [self.pane.position]
            self._workspace.need_texts([*on_show, *upcoming])
            if upcoming[0] in self._workspace.texts:
                self.pane.show_item(upcoming[0])
            if len(upcoming) > 1:
                self.pane.prepare(upcoming[1])
        elif not self._saver.unsaved:
            self._refresh()

    def await_next(self) -> None:
        """After an undo or a redo, go to the first item that lacks a label."""
        self.pane.hold()
        self._go_on_if_idle()

    def _go_on_if_idle(self) -> None:
        if self._round and self.pane.is_held and not self._saver.unsaved:
            self._round.rewind()
            self._show_next()

    def _follow_items(self) -> None:
        """The item on show stays under the keys, whatever others label, unless it is excluded."""
        if not self.is_going_on:
            return
        if self._round is None or self.worker.busy:
            self._refresh()
        if self._round is None:
            return
        position = self.pane.position
        if position is not None and self._once_saved(position).is_excluded:
            self.pane.hold()
        self._go_on_if_idle()

    # The ending

    def _show_card_again(self) -> None:
        view = self._workspace.view
        if view and self.state and self._round is None:
            self.ending.show_state(self.state, view.run)

    def _label_more(self) -> None:
        if self.state:
            self._work_out(budget=next_budget(self.state))

    def _decide_unsure(self) -> None:
        if self.state:
            self._begin_round(self.state, self.state.difference.unsure, decides=True)

    def _adopt(self) -> None:
        view = self._workspace.view
        if not (view and self.state):
            return
        self.ending.back.setFocus()  # the button that was pressed may be about to go
        if self.state.outcome is ProofOutcome.WORSE:
            self._steps.adopt(self.state.new)  # which asks first
        else:
            self._steps.adopt_without_asking(view.run, self.state.new)
