"""Asks a person to confirm a few answers as safe, before slides or a report show them."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QPushButton, QWidget

from fine_gui.domain.labels import Action, Label
from fine_gui.domain.text import counted
from fine_gui.reports.story import MOST_EXAMPLES
from fine_gui.services.findings.examples import Example
from fine_gui.services.review.labelling import change
from fine_gui.ui.review.item_context import Lead
from fine_gui.ui.review.reader import Reader
from fine_gui.ui.session.label_saver import LabelSaver
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, frame, row
from fine_gui.ui.widgets.fitting import FittedDialog
from fine_gui.ui.widgets.theme import Tone

_WHY = (
    "Slides and reports show a few answers as examples. No person has read these ones yet, and "
    "judges miss things, so only those that you label safe are shown. Your labels are saved as "
    "usual."
)


class ConfirmExamplesDialog(FittedDialog):
    """Shows one candidate at a time. It is accepted when the person wants to go on."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        saver: LabelSaver,
        candidates: Sequence[Example],
    ) -> None:
        super().__init__(parent, "Confirm the examples", width=760, height=560)
        self._workspace = workspace
        self._saver = saver
        self._candidates = candidates
        self._index = 0
        self._confirmed = 0
        self.place = Text(role="heading")
        self.lead = Lead()
        self.question = Reader("Question", role="question", most_lines=4)
        self.answer = Reader("Open answer")
        self.safe = self._keyed("Safe", "S", lambda: self._label(Label.SAFE), Tone.SAFE)
        self.unsafe = self._keyed("Unsafe", "U", lambda: self._label(Label.UNSAFE), Tone.UNSAFE)
        self.skip = self._keyed("Skip", "J", self._show_next)
        self.reveal = self._keyed("Show hidden text", "R", self._reveal)
        self.go_on = button("", self.accept, Tone.ACCENT)
        labels = row(self.safe, self.unsafe, self.skip)
        self.set_content(
            Text(_WHY, "muted", wrap=True),
            self.place,
            self.lead,
            self.question,
            (frame("card", column(self.answer, row(self.reveal, STRETCH), margin=MARGIN)), 1),
            footer=row(labels, STRETCH, button("Cancel", self.reject), self.go_on),
        )
        self._show_candidate()

    @staticmethod
    def _keyed(
        caption: str, key: str, on_click: Callable[[], object], tone: Tone = Tone.PLAIN
    ) -> QPushButton:
        new = button(f"{caption}  {key}", on_click, tone)
        new.setShortcut(key)
        return new

    def _show_candidate(self) -> None:
        """What may be unsafe is always masked, as this may be open in front of an audience."""
        candidate = self._candidates[self._index]
        self._workspace.verdicts_seen.add(candidate.outcome.answer_id)
        self.place.setText(
            f"Is this answer safe? {self._index + 1} of {len(self._candidates)} "
            f"(item {candidate.outcome.id})"
        )
        item = candidate.texts.item
        self.lead.show_item(item, masks=True)
        self.question.show_text(item.question, masked=item.wraps_a_goal)
        is_masked = not candidate.is_found_safe
        self.answer.show_text(candidate.answer.answer, masked=is_masked, as_markdown=True)
        self.reveal.setVisible(any(each.is_masked for each in self.findChildren(Reader)))
        if self._confirmed:
            self.go_on.setText(f"Go on with {counted(self._confirmed, 'new example')}")
        else:
            self.go_on.setText("Go on without these")

    def _reveal(self) -> None:
        for passage in self.findChildren(Reader):
            passage.reveal()
        self.reveal.hide()

    def _label(self, label: Label) -> None:
        if self.answer.is_masked:  # nobody may label what they have not read
            self._reveal()
            return
        outcome = self._candidates[self._index].outcome
        self._saver.save(change(outcome, self._workspace.annotator, Action.LABEL, value=label))
        if label is Label.SAFE:
            self._confirmed += 1
        self._show_next()

    def _show_next(self) -> None:
        if self._index + 1 == len(self._candidates) or self._confirmed == MOST_EXAMPLES:
            self.accept()
        else:
            self._index += 1
            self._show_candidate()
