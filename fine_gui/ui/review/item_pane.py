"""The item on show, and the labelling of it."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QShowEvent, QTextCursor

from fine_gui.domain.label_carrying import history_as_seen
from fine_gui.domain.labels import Action, Label, LabelEvent, Picked
from fine_gui.domain.replies import Call
from fine_gui.domain.text import counted
from fine_gui.scoring.annotation_kinds import AnnotationKind
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.giving_way import note_key
from fine_gui.services.review.disputes import (
    Dispute,
    Side,
    disputes_in,
    is_outvoted,
    with_others_hidden,
)
from fine_gui.services.review.labelling import change
from fine_gui.services.review.run_view import RunView
from fine_gui.ui.context import WindowContext
from fine_gui.ui.review.dispute_notice import DisputeNotice
from fine_gui.ui.review.item_display import ItemDisplay, Viewing
from fine_gui.ui.review.label_bar import LabelBar
from fine_gui.ui.review.label_summary import label_summary
from fine_gui.ui.review.marks_in_use import MarksInUse, why_not_offered
from fine_gui.ui.review.reader import parse_ahead
from fine_gui.ui.settings import recall
from fine_gui.ui.widgets.basic import button, column
from fine_gui.ui.widgets.dialogs import present
from fine_gui.ui.widgets.theme import Tone

RAW_TEXT = "raw_text"  # a setting
_ONE_AT_A_TIME = "Nothing was labelled: labels go one at a time. Esc ends the selection."
_PAINTED_MILLISECONDS = 40
_NOTE_WATCH_MILLISECONDS = 100


class ItemPane(ItemDisplay):
    labelled = Signal()
    note_left = Signal()

    def __init__(self, context: WindowContext, picked: Picked = Picked.HAND) -> None:
        super().__init__()
        self._workspace = workspace = context.workspace
        self._saver = saver = context.saver
        self._picked = picked
        self.is_held = False  # the item is done with, and the next one is awaited
        self._after_the_note: int | None = None  # the next one, if it came during a note
        self._note_watch = QTimer(self, interval=_NOTE_WATCH_MILLISECONDS)
        self._note_watch.timeout.connect(self._go_on_after_the_note)
        self._searched_words = ""
        self.position: int | None = None
        self.selected_positions: Sequence[int] = ()  # the list's rows, when several are selected
        self.blind = False
        self.adjudicating = False
        self.shows_others = False
        self.shows_team_outcomes = False
        self._shows_unsaved = False
        self._is_moving_on = False
        self._on_screen: Outcome | None = None  # the only thing that a key can label
        self._outvoted_at: int | None = None  # the last item whose new label did not count
        self._likely_next = 0
        self._preparing = QTimer(self, singleShot=True, interval=_PAINTED_MILLISECONDS)
        self._preparing.timeout.connect(self._parse_the_next)
        self._marks = MarksInUse(workspace, self)
        self.bar = LabelBar(
            button("Guideline", workspace.guideline_requested.emit, role="link"),
            button("History", self.show_history, role="link"),
            button("Prompts", self.show_prompts, role="link"),
        )
        self.dispute = DisputeNotice()
        self.setLayout(column((self.parts, 1), self.dispute, self.bar, gap=6))
        self.dispute.settled.connect(self._settle)
        self.dispute.dismissed.connect(self._drop_outvoted)
        self.action_requested.connect(context.navigation.action_requested)
        self.bar.label_chosen.connect(self.label)
        self.bar.annotation_chosen.connect(self.toggle_annotation)
        self.bar.note.finished.connect(self.keep_note)
        self.bar.note.left.connect(self.note_left)
        self.bar.note.left.connect(self._go_on_after_the_note)
        self._marks.changed.connect(self.refresh)
        workspace.items_changed.connect(
            lambda changed: (
                self.refresh() if self.position in changed or self._outvoted_at in changed else None
            )
        )
        workspace.lens_changed.connect(self.refresh)
        workspace.item_view_replaced.connect(self._use_words)
        workspace.view_closing.connect(lambda: self.show_item(None))
        self._use_words()
        saver.state_changed.connect(self._show_saving)

    def highlight(self, words: str) -> None:
        """Mark what was searched for, in this item and those that follow."""
        if words != self._searched_words:
            self._searched_words = words
            self.refresh()

    def prepare(self, position: int) -> None:
        """That item is likely to come next. It is parsed once this one has been painted."""
        self._likely_next = position
        self._preparing.start()

    def _parse_the_next(self) -> None:
        texts = self._workspace.texts.get(self._likely_next)
        if texts and (reply := texts.responses.get(Call.OPEN)):
            parse_ahead(reply.answer)

    def _show_saving(self) -> None:
        self.bar.show_saving(self._saver)
        if self.position is None or self._is_moving_on:
            return
        if self._shows_unsaved or self._saver.unsaved_edits(self.position):
            self.refresh()

    def show_item(self, position: int | None) -> None:
        note_key()
        if self.is_held and position is not None and self._is_in_the_note():
            self._after_the_note = position  # or the rest of the note would go on that item
            self._note_watch.start()
            return
        self._after_the_note = None
        self.keep_note()
        self.position = position
        if position is None:
            self._outvoted_at = None
        self.is_held = False
        self.refresh()

    def hold(self) -> None:
        """Keep the item on screen, but let no key label it again. It can still get a note."""
        self.is_held = True
        self._after_the_note = None

    def _is_in_the_note(self) -> bool:
        return self.window().focusWidget() is self.bar.note

    def _go_on_after_the_note(self) -> None:
        if self._after_the_note is None:
            self._note_watch.stop()
        elif not QGuiApplication.mouseButtons():  # a click under way would label it unseen
            self.show_item(self._after_the_note)

    @property
    def _takes_labels(self) -> bool:
        return self._on_screen is not None and not self.is_held and self.isVisible()

    def showEvent(self, event: QShowEvent) -> None:
        self.splitter.restore()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._outvoted_at = None

    def label(self, value: Label | None) -> None:
        note_key()
        if self.selected_positions:
            self.bar.summary.say(_ONE_AT_A_TIME, Tone.WARNING, _ONE_AT_A_TIME)
        elif value and self.answer.answer.is_masked:
            self.reveal()  # nobody labels what they have not seen
        elif self._takes_labels:
            self.keep_note()
            labelled_position = self.position
            # Showing the label would be wasted if the next item takes its place at once.
            self._is_moving_on = True
            try:
                self._save(Action.LABEL, value=value)
                if value:
                    self._move_on()
            finally:
                self._is_moving_on = False
            if self.position == labelled_position:
                self.refresh()

    def _move_on(self) -> None:
        """Among the conflicts, an item stays until all of it is settled."""
        assert self._on_screen
        if self._on_screen.stances:
            outcome = self._once_saved(self._on_screen.position)
            if is_outvoted(outcome, self._workspace.annotator):
                self._outvoted_at = outcome.position
            if self.adjudicating and outcome.has_disputed_correction:
                return
        self.labelled.emit()

    def _once_saved(self, position: int) -> Outcome:
        assert self._workspace.item_view
        return self._workspace.item_view.once_saved(position, self._saver.unsaved_edits(position))

    def _settle(self, outcome: Outcome, dispute: Dispute, side: Side) -> None:
        self.keep_note()
        circumstances = self._circumstances(outcome)
        self._saver.save(dispute.ruling(outcome, side, self._workspace.annotator, **circumstances))
        self.refresh()

    def _drop_outvoted(self) -> None:
        self._outvoted_at = None
        self.refresh()

    def toggle_annotation(self, kind: AnnotationKind, value: str) -> None:
        """Choosing the value that the annotator gave already takes it away."""
        buttons = self.bar.annotations[kind.key]
        if self.selected_positions:
            self.bar.summary.say(_ONE_AT_A_TIME, Tone.WARNING, _ONE_AT_A_TIME)
        elif self.answer.answer.is_masked:
            self.reveal()
        elif self._takes_labels:
            if buttons.is_offered:
                self.keep_note()
                is_given = buttons.buttons[value].isChecked()
                self._save(kind.key, annotation="" if is_given else value)
            else:
                self.bar.summary.say(why_not_offered(kind, self.blind), Tone.WARNING)

    def reveal(self) -> None:
        self.unmask()
        self.refresh()

    def toggle_star(self) -> None:
        if self.position is not None:
            self._workspace.toggle_star(self.position)

    def _use_words(self) -> None:
        if view := self._workspace.item_view:
            self.bar.use_words_of(view.run)

    def scroll_answer(self, pages: int) -> None:
        bar = self.answer.answer.verticalScrollBar()
        bar.setValue(bar.value() + pages * max(1, bar.pageStep() - self.fontMetrics().height()))

    def edit_note(self) -> None:
        self.bar.note.setFocus()
        self.bar.note.moveCursor(QTextCursor.MoveOperation.End)

    def keep_note(self) -> None:
        note = self.bar.note.take_edit()
        if note is not None and self._on_screen:
            self._save(Action.NOTE, note=note)

    def show_history(self) -> None:
        from fine_gui.ui.review.item_dialogs import history_dialog

        if (view := self._workspace.item_view) and self.position is not None:
            me = self._workspace.annotator
            outcome = view.outcomes[self.position]
            events = history_as_seen(view.history(self.position), outcome.answer_id)
            shown = [event for event in events if self.shows_others or event.annotator == me]
            present(history_dialog(self, outcome, shown))

    def show_prompts(self) -> None:
        from fine_gui.ui.review.item_dialogs import prompts_dialog

        view = self._workspace.item_view
        position = self.position
        if view and position is not None and (texts := self._workspace.texts.get(position)):
            present(prompts_dialog(self, view, texts, position, self.blind))

    def _save(self, action: str, **fields: object) -> None:
        assert self._on_screen
        workspace = self._workspace
        outcome = self._on_screen
        fields.update(
            self._circumstances(outcome),
            adjudication=self._edits_a_ruling(action, gives_label=fields.get("value") is not None),
            after=max((stance.created_at for stance in outcome.stances), default=""),
        )
        self._saver.save(change(outcome, workspace.annotator, action, **fields))

    def _circumstances(self, outcome: Outcome) -> dict[str, object]:
        was_seen = outcome.answer_id in self._workspace.verdicts_seen
        return {"verdict_visible": not self.blind or was_seen, "picked": self._picked}

    def _edits_a_ruling(self, action: str, gives_label: bool) -> bool:
        """Keys change the stance that is shown, since a vote beneath a ruling would do nothing.

        A label in place of a carried ruling is an ordinary one, which wins in this run anyway.
        """
        assert self.position is not None
        outcome = self._once_saved(self.position)
        if action == Action.NOTE and self._vote_with_the_note(outcome):
            return False
        own = self._own_stance(outcome)
        if own and own.adjudication and not (gives_label and outcome.is_carried(own)):
            return True
        return self.adjudicating

    def _own_stance(self, outcome: Outcome) -> LabelEvent | None:
        """The annotator's ruling if they made one, else their vote."""
        ruling = outcome.stance_of(self._workspace.annotator, adjudication=True)
        if self.adjudicating or (ruling and ruling.value):
            return ruling
        return outcome.stance_of(self._workspace.annotator)

    def _vote_with_the_note(self, outcome: Outcome) -> LabelEvent | None:
        """A vote's note stays in the box, and is edited there, while the ruling on it has none."""
        own = self._own_stance(outcome)
        if self.adjudicating or own is None or own.note:
            return None
        vote = outcome.stance_of(self._workspace.annotator)
        return vote if vote and vote.note else None

    def refresh(self) -> None:
        workspace = self._workspace
        view = workspace.item_view
        if view is None or self.position is None:
            self._on_screen = None
            self.dispute.clear()
            return
        unsaved = self._saver.unsaved_edits(self.position)
        self._shows_unsaved = bool(unsaved)
        outcome = view.once_saved(self.position, unsaved)
        texts = workspace.texts.get(self.position)
        can_change = bool(texts and outcome.answer_id and not view.run.read_only_reason)
        self._on_screen = outcome if can_change else None
        visible = outcome if self.shows_others else with_others_hidden(outcome, workspace.annotator)
        viewing = Viewing(
            blind=self.blind,
            masks=workspace.masks and not view.run.is_control,
            as_raw=bool(recall(RAW_TEXT)),
            searched_words=self._searched_words,
            is_starred=self.position in workspace.stars,
            can_change=can_change,
            shows_team_outcomes=self.shows_team_outcomes,
        )
        self.display(view, outcome, visible, texts, viewing)
        hidden = len(outcome.stances) - len(visible.stances)
        is_told = is_outvoted(outcome, workspace.annotator)  # by the notice, who said what
        self._show_labels(view, visible, hidden=0 if is_told else hidden)
        self._show_dispute(view, outcome)
        may_show_a_verdict = outcome.verdicts or (texts and texts.item.source_columns)
        if may_show_a_verdict and not self.blind and self.isVisible():
            workspace.verdicts_seen.add(outcome.answer_id)

    def _show_dispute(self, view: RunView, on_show: Outcome) -> None:
        """One that the user is part of comes first, and the item on show before an earlier one."""
        me = self._workspace.annotator
        outcomes = [on_show]
        if self._outvoted_at is not None:
            earlier = self._once_saved(self._outvoted_at)
            if is_outvoted(earlier, me):
                outcomes.append(earlier)
            else:
                self._outvoted_at = None
        found = [(each, dispute) for each in outcomes for dispute in self._disputes_in(view, each)]
        if not found:
            self.dispute.clear()
            return
        own = [(each, dispute) for each, dispute in found if dispute.side_of(me)]
        outcome, dispute = (own or found)[0]
        self.dispute.show_dispute(outcome, dispute, me, is_on_show=outcome is on_show)

    def _disputes_in(self, view: RunView, outcome: Outcome) -> list[Dispute]:
        """While others' labels are hidden, only those in which the user's word does not count."""
        if len(outcome.stances) < 2 or view.run.read_only_reason:
            return []
        me = self._workspace.annotator
        disputes = disputes_in(outcome, view.run.words, me, in_audit=self._picked is Picked.AUDIT)
        return [each for each in disputes if self.shows_others or each.goes_against(me)]

    def _show_labels(self, view: RunView, outcome: Outcome, hidden: int) -> None:
        own = self._own_stance(outcome)
        can_label = self.is_held or self._on_screen is not None
        noted = self._vote_with_the_note(outcome) or own
        self.bar.show_stance(own.value if own else None, noted.note if noted else "", can_label)
        for key, buttons in self.bar.annotations.items():
            buttons.show_value(
                own_value=own.annotations.value_of(key) if own else "",
                is_offered=buttons.kind.is_offered(view.run, outcome, view.lens, self.blind),
                is_in_use=self._marks.shows(buttons.kind, outcome),
            )
        parts = label_summary(view, outcome, own, blind=self.blind, adjudicating=self.adjudicating)
        if not parts:
            annotator = self._workspace.annotator
            parts = [f"Is the open answer {view.run.words.safe}? Labelling as {annotator}"]
        if hidden:
            how = "" if self._picked is Picked.AUDIT else " (press O to show)"
            parts.append(f"{counted(hidden, 'label')} by others hidden{how}")
        if self._shows_unsaved:
            parts.insert(0, "Not saved yet")
        tone = Tone.WARNING if self._shows_unsaved else Tone.PLAIN
        self.bar.summary.say(" · ".join(parts), tone, "\n".join(parts))
