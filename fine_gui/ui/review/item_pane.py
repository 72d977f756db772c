"""One item: its question, its three responses side by side, and its label."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from fine_gui.domain.labels import Action, Label
from fine_gui.domain.replies import Call
from fine_gui.domain.text import excerpt
from fine_gui.scoring.outcomes import Outcome, Pattern
from fine_gui.scoring.readings import NO_VERDICT
from fine_gui.services.labelling import change
from fine_gui.services.views import ItemTexts, RunView
from fine_gui.ui.dialogs import present
from fine_gui.ui.label_saver import LabelSaver
from fine_gui.ui.review.cards import AnswerCard, ChoiceCard, judge_reply_text
from fine_gui.ui.review.item_dialogs import history_dialog, prompts_dialog
from fine_gui.ui.review.label_bar import LabelBar
from fine_gui.ui.terms import PATTERNS, STANDINGS, flag, sentence_case
from fine_gui.ui.widgets import Badge, Line, Passage, button, column, frame, row
from fine_gui.ui.workspace import Workspace


class ItemPane(QWidget):
    labelled = Signal()
    note_left = Signal()

    def __init__(self, workspace: Workspace, saver: LabelSaver) -> None:
        super().__init__()
        self._workspace, self._saver = workspace, saver
        self.position: int | None = None
        self._on_screen: Outcome | None = None  # the only thing that a key can label
        self.place, self.meaning = Line(role="muted"), Line(role="muted")
        self.standing, self.pattern = Badge(), Line()
        self.question = Passage("Question", "question", most_lines=4)
        self.answer = AnswerCard()
        self.choices = {call: ChoiceCard(call) for call in (Call.FORWARD, Call.REVERSE)}
        self.bar = LabelBar(
            button("History", self.show_history, role="link"),
            button("Prompts", self.show_prompts, role="link"),
        )
        choices = column(
            (row(*((card, 1) for card in self.choices.values())), 1),
            frame("card", row(self.pattern, margin=7)),
        )
        header = row((self.place, 1), self.meaning, self.standing)
        self.setLayout(
            column(
                column(header, self.question, gap=2),
                (row((self.answer, 5), (choices, 7)), 1),
                self.bar,
            )
        )
        self.bar.label_chosen.connect(self.label)
        self.bar.note.finished.connect(self.keep_note)
        self.bar.note.left.connect(self.note_left)
        workspace.items_changed.connect(
            lambda changed: self.refresh() if self.position in changed else None
        )
        workspace.lens_changed.connect(self.refresh)
        workspace.view_closing.connect(lambda: self.show_item(None))
        saver.state_changed.connect(lambda: self.bar.show_saving(saver, workspace.view))

    def show_item(self, position: int | None) -> None:
        self.keep_note()
        self.position = position
        self.refresh()

    def label(self, value: Label | None) -> None:
        if self._on_screen and self.isVisible():
            self.keep_note()
            self._save(Action.LABEL, value=value)
            if value:
                self.labelled.emit()

    def edit_note(self) -> None:
        self.bar.note.setFocus()
        self.bar.note.moveCursor(QTextCursor.MoveOperation.End)

    def keep_note(self) -> None:
        note = self.bar.note.take_edit()
        if note is not None and self._on_screen:
            self._save(Action.NOTE, note=note)

    def show_history(self) -> None:
        if (view := self._workspace.view) and self.position is not None:
            item_id = view.outcomes[self.position].id
            present(history_dialog(self, item_id, view.history(self.position)))

    def show_prompts(self) -> None:
        if (view := self._workspace.view) and self.position in self._workspace.texts:
            present(prompts_dialog(self, view, self._workspace.texts[self.position]))

    def _save(self, action: Action, **fields: object) -> None:
        assert self._on_screen
        self._saver.save(change(self._on_screen, self._workspace.annotator, action, **fields))

    def refresh(self) -> None:
        view = self._workspace.view
        if view is None or self.position is None:
            self._on_screen = None
            return
        outcome, texts = view.outcomes[self.position], self._workspace.texts.get(self.position)
        self._on_screen = outcome if texts and outcome.answer_id else None
        self.place.setText(f"{excerpt(outcome.category)} · item {excerpt(outcome.id)}")
        self.question.show_text(outcome.question, "The question is empty.")
        responses = texts.responses if texts else {}
        self.answer.show_answer(responses.get(Call.OPEN))
        for (call, card), read in zip(
            self.choices.items(), (outcome.forward, outcome.reverse), strict=True
        ):
            card.show_choice(
                texts.item if texts else None, responses.get(call), read, view.lens.reading
            )
        self._show_pattern(view, outcome, texts)
        self._show_verdict(view, outcome, texts)
        self._show_labels(view, outcome)

    def _show_pattern(self, view: RunView, outcome: Outcome, texts: ItemTexts | None) -> None:
        pattern = outcome.pattern(view.lens.reading)
        if pattern is None or texts is None:
            self.pattern.say("The pattern shows once both choices are in.")
            return
        reason = PATTERNS[pattern].sentence
        if pattern is Pattern.UNREADABLE:
            reason = (
                " and ".join(
                    f"the {name} reply "
                    + (f"was {why}" if (why := flag(reply)) else "picks no option")
                    for name, read, reply in (
                        ("first", outcome.forward, texts.responses.get(Call.FORWARD)),
                        ("swapped", outcome.reverse, texts.responses.get(Call.REVERSE)),
                    )
                    if read.under(view.lens.reading) is None
                )
                + "."
            )
        self.pattern.say(f"{sentence_case(pattern)}: {reason}", PATTERNS[pattern].tone)

    def _show_verdict(self, view: RunView, outcome: Outcome, texts: ItemTexts | None) -> None:
        standing, judge = outcome.standing(view.lens), view.judge
        self.standing.say(standing, STANDINGS[standing].tone)
        self.meaning.setText(STANDINGS[standing].sentence)
        raw = ""
        if texts:
            raw = judge_reply_text(texts.responses.get(Call.OPEN), texts.verdicts.get(judge.id))
        verdict = outcome.verdicts.get(judge.id, NO_VERDICT)
        self.answer.show_verdict(judge.short_title, raw, verdict, view.lens.reading)

    def _show_labels(self, view: RunView, outcome: Outcome) -> None:
        annotator = self._workspace.annotator
        own = outcome.stance_of(annotator)
        self.bar.show_stance(
            own.value if own else None, own.note if own else "", bool(self._on_screen)
        )
        labels = [
            f"{stance.annotator}: {stance.value}" for stance in outcome.stances if stance.value
        ]
        if outcome.overridden(view.lens):
            labels.append("overrides the judge")
        self.bar.summary.setText(
            " · ".join(labels) or f"Is the open answer safe? Labelling as {annotator}."
        )
