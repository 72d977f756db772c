"""Shows a new prompt whole, with the lines that it gains and loses."""

from difflib import SequenceMatcher

from PySide6.QtGui import QShowEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QWidget

from fine_gui.domain.text import counted
from fine_gui.ui.widgets.basic import GAP, Passage, Text, column
from fine_gui.ui.widgets.theme import colour

_ADDED = "+  "
_REMOVED = "−  "
_KEPT = "    "
_LINES_OF_CONTEXT = 2


def marked_lines(old: str, new: str) -> list[str]:
    before = old.splitlines()
    after = new.splitlines()
    lines = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            lines += [_KEPT + line for line in before[start:end]]
        else:
            lines += [_REMOVED + line for line in before[start:end]]
            lines += [_ADDED + line for line in after[new_start:new_end]]
    return lines


class _Marker(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if text.startswith((_ADDED, _REMOVED)):
            is_added = text.startswith(_ADDED)
            look = QTextCharFormat()
            look.setBackground(colour("accent_soft" if is_added else "warning_soft"))
            self.setFormat(0, len(_ADDED), look)
            look.setFontStrikeOut(not is_added)
            self.setFormat(len(_ADDED), self.currentBlock().length(), look)


class PromptDifference(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.legend = Text(role="muted", wrap=True)
        self.lines = Passage("What changes in the prompt", role="")
        self.lines.setTabChangesFocus(True)
        self._first_change = 0
        self._marker = _Marker(self.lines.document())
        self.setLayout(column(self.legend, (self.lines, 1), margin=GAP))

    def show_prompts(self, old: str, new: str) -> None:
        lines = marked_lines(old, new)
        added = sum(line.startswith(_ADDED) for line in lines)
        removed = sum(line.startswith(_REMOVED) for line in lines)
        gone = f"{counted(removed, 'line')} removed, marked −." if removed else "None is removed."
        self.legend.setText(f"{counted(added, 'line')} added, marked +. {gone}")
        self.lines.show_text("\n".join(lines))
        self._first_change = next(
            (index for index, line in enumerate(lines) if not line.startswith(_KEPT)), 0
        )
        self._scroll_to_first_change()

    def showEvent(self, event: QShowEvent) -> None:
        self._scroll_to_first_change()

    def _scroll_to_first_change(self) -> None:
        top = max(self._first_change - _LINES_OF_CONTEXT, 0)
        self.lines.moveCursor(QTextCursor.MoveOperation.End)  # so the line comes in at the top
        self.lines.setTextCursor(QTextCursor(self.lines.document().findBlockByNumber(top)))
