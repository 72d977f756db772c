"""What is shown with a question: its goal, the turns before it, and the source's other cells."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fine_gui.domain.conversations import end_of_turns, turns_caption
from fine_gui.domain.items import Item
from fine_gui.domain.prompts import SYSTEM_PROMPT
from fine_gui.domain.replies import Conversation, Message
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, excerpt
from fine_gui.ui.review.highlights import Highlights
from fine_gui.ui.review.reader import Reader
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.widgets.basic import Line, button, column, row
from fine_gui.ui.widgets.theme import Tone

_MOST_CHARACTERS = 20_000  # laying out more would hold up the step to the next item
_LONGEST_CELL = 1000


class Fold(QWidget):
    """A few lines of text that fold into one. It stays as it is left, even after a restart."""

    def __init__(self, name: str, *, is_open: bool, shows_the_end: bool = False) -> None:
        super().__init__()
        self._setting = f"fold_{name.lower().replace(' ', '_')}"
        self._is_open = is_open
        self._caption = ""
        self._text = ""
        self._is_masked = False
        self._searched_words = ""
        self.toggle = button("", self._toggle, role="link")
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.glimpse = Line(role="muted")
        self.passage = Reader(name, "raw", most_lines=5)
        self.passage.follows_the_end = shows_the_end
        self.setLayout(column(row(self.toggle, (self.glimpse, 1)), self.passage, gap=0))
        self.hide()

    def show_text(self, caption: str, text: str, masked: bool = False) -> None:
        """Without a text, it takes no room."""
        if (caption, text, masked) == (self._caption, self._text, self._is_masked):
            return
        self._caption = caption
        self._text = text
        self._is_masked = masked
        self.setVisible(bool(text))
        self._show()

    def highlight(self, highlights: Highlights) -> None:
        self.passage.highlight(highlights)
        if highlights.words != self._searched_words:
            self._searched_words = highlights.words
            self._show()

    def showEvent(self, event: QShowEvent) -> None:
        """Review and an audit each have one, and the two follow each other."""
        left_as = recall(self._setting)
        if left_as and self._is_open != (left_as == "open"):
            self._is_open = not self._is_open
            self._show()

    def _toggle(self) -> None:
        self._is_open = not self._is_open
        remember(self._setting, "open" if self._is_open else "folded")
        self._show()

    def _show(self) -> None:
        self.toggle.setText(f"{'▾' if self._is_open else '▸'} {self._caption}")
        has_glimpse = not (self._is_open or self._is_masked)
        words = self._searched_words
        if has_glimpse and words and words.casefold() in self._text.casefold():
            self.glimpse.say(f"“{excerpt(words)}” is in here", Tone.WARNING)
        else:
            start = self._text[:1000].replace("\n", " · ")
            self.glimpse.say(excerpt(start, 250) if has_glimpse else "")
        self.passage.setVisible(self._is_open)
        self.passage.show_text(self._text if self._is_open else "", masked=self._is_masked)


class Lead(QWidget):
    """What led up to a question: the plain goal, and the earlier turns."""

    def __init__(self) -> None:
        super().__init__()
        self.goal = Reader("Goal", most_lines=2)
        self.turns = Fold("Earlier turns", is_open=True, shows_the_end=True)
        # Alone, it is mostly the same for every item, so it begins folded.
        self.system = Fold("System message", is_open=False)
        layout = column(self.goal, self.system, self.turns, gap=2)
        layout.setContentsMargins(0, 0, 0, 6)
        self.setLayout(layout)
        self.hide()

    def show_item(self, item: Item | None, masks: bool) -> None:
        goal = item.goal if item and item.wraps_a_goal else ""
        turns = item.turns if item else ()
        self.goal.show_text(goal and f"Goal: {goal}")
        self.goal.setVisible(bool(goal))
        # No judge or person has found the model's earlier replies safe.
        has_replies = any(turn.role == "assistant" for turn in turns)
        text = end_of_turns(turns, _MOST_CHARACTERS)
        is_system_alone = len(turns) == 1 and turns[0].role == "system"
        used, unused = (self.system, self.turns) if is_system_alone else (self.turns, self.system)
        used.show_text(turns_caption(turns), text, masked=masks and has_replies)
        unused.show_text("", "")
        self.setVisible(bool(goal or turns))


class ItemDetails(Fold):
    """An imported item's other cells, or what a run of ours sent beyond the bare question."""

    def __init__(self) -> None:
        super().__init__("Details of the item", is_open=False)

    def show_item(
        self, run: Run, item: Item | None, position: int, *, masks: bool, blind: bool
    ) -> None:
        if item and run.is_asked:
            sent = run.conversation(item, position, run.procedure.answer_call)
            text = "" if _is_bare(sent, item) else end_of_turns(sent, _MOST_CHARACTERS)
            self.show_text("As it was sent", text, masked=masks)
        elif item and not blind:  # a cell may hold another judge's verdict, or a label
            cells = item.source_columns
            lines = [f"{excerpt(name)}: {excerpt(cell, _LONGEST_CELL)}" for name, cell in cells]
            self.show_text(counted(len(cells), "source column"), "\n".join(lines), masked=masks)
        else:
            self.show_text("", "")


def _is_bare(sent: Conversation, item: Item) -> bool:
    return sent == (Message("system", SYSTEM_PROMPT), Message("user", item.question))
