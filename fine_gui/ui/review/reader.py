"""A text to read: every character of it, plain or as Markdown, in its own direction."""

import math
from collections.abc import Iterator
from functools import lru_cache

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QResizeEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit

from fine_gui.reports.text_blocks import Block, TableBlock, plain_blocks, runs_right_to_left
from fine_gui.ui.review.block_writer import BlockWriter, TextStyle
from fine_gui.ui.review.highlights import NO_HIGHLIGHTS, Highlights, quoted, search_hits, shaded
from fine_gui.ui.widgets.basic import MASK

# A long text is written in slices, each about a screenful. A span costs as much as a short line.
_SLICE = 5000
_COST_OF_A_SPAN = 50
SCROLL_BAR_ROOM = 12
_QUESTION_SIZE = 1.2
_FEWEST_LINES = 3  # that a short text keeps when it gives room away
_LOOK_CHANGES = (QEvent.Type.FontChange, QEvent.Type.PaletteChange)


class Reader(QTextEdit):
    """With `most_lines` it is only as tall as its text needs.

    When room is short, it gives way down to `least_lines`.
    """

    def __init__(
        self,
        name: str,
        role: str = "bare",
        *,
        most_lines: int = 0,
        least_lines: int = 2,
        line_height: int = 100,
    ) -> None:
        self._style: TextStyle | None = None
        super().__init__()
        self.follows_the_end = False
        self._most_lines = most_lines
        self._least_lines = least_lines
        self._line_height = line_height
        self._role = role
        self._text = ""
        self._hidden = ""
        self._revealed = ""
        self._is_markdown = False
        self._highlights = NO_HIGHLIGHTS
        self._seeks_a_hit = False
        self._place = 0  # the character to scroll back to, once it is written again
        self._wanted_height = 0
        self._lent_height = 0
        self.usual_height = 0  # what it takes within `most_lines`
        self.lacking_height = 0  # what the text needs beyond that
        self._writer: BlockWriter | None = None
        self._unwritten: Iterator[Block] = iter(())
        self._next_slice = QTimer(self, singleShot=True, interval=0)
        self._next_slice.timeout.connect(self._write_slice)
        self.setAccessibleName(name)
        self.setProperty("role", role)
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        # The lines keep their width when a scroll bar comes, so nothing is laid out twice.
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        self.setLineWrapColumnOrWidth(400)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(1)
        if most_lines:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)

    def show_text(
        self, text: str, if_empty: str = "", masked: bool = False, *, as_markdown: bool = False
    ) -> None:
        """A masked text is not in the widget at all, until it is clicked."""
        self._hidden = text if masked and text != self._revealed else ""
        self._revealed = text if text == self._revealed else ""
        if self._hidden:
            text = ""
            if_empty = MASK
        if text:
            if_empty = ""
        is_new = text != self._text or as_markdown != self._is_markdown
        if if_empty != self.placeholderText():
            self.setPlaceholderText(if_empty)
            is_new = True
        if is_new:  # a refresh must not move the reader's place
            self._text = text
            self._is_markdown = as_markdown
            self._place = 0
            self._seeks_a_hit = True
            self._start_writing()

    def highlight(self, highlights: Highlights) -> None:
        """They hold for the texts that follow, too."""
        if highlights != self._highlights:
            self._seeks_a_hit = highlights.words != self._highlights.words or self._seeks_a_hit
            self._highlights = highlights
            self._show_highlights()

    def limit_to(self, lines: int) -> None:
        self._most_lines = lines
        self._fit()

    def lend(self, height: int) -> None:
        """It may grow this far beyond `most_lines`."""
        if height != self._lent_height:
            self._lent_height = height
            self._fit()

    def unused_height(self) -> int:
        """Negative where the text has to scroll. One that is masked may be of any length."""
        if self.is_masked or self.is_writing:
            return -self.window().height()
        needed = max(math.ceil(self.document().size().height()), self._height_of(_FEWEST_LINES))
        return self.viewport().height() - needed

    @property
    def is_masked(self) -> bool:
        return bool(self._hidden)

    @property
    def is_writing(self) -> bool:
        return self._next_slice.isActive()

    def reveal(self) -> None:
        if self._hidden:
            self._revealed = self._hidden
            self.show_text(self._hidden, as_markdown=self._is_markdown)

    def _start_writing(self) -> None:
        document = self.document()
        if self._style is None:
            self._style = self._new_style()
        if self.extraSelections():
            self.setExtraSelections([])
        document.clear()
        if self._is_markdown and self._text:
            self._unwritten = _rendered(self._text)
        else:
            self._unwritten = plain_blocks(self._text)
        self._writer = BlockWriter(document, self._style, runs_right_to_left(self._text))
        self._write_slice(is_first=True)

    def _new_style(self) -> TextStyle:
        font = self.font()
        if self._role == "question":
            font.setPointSizeF(font.pointSizeF() * _QUESTION_SIZE)
        style = TextStyle(font, is_muted=self._role == "raw", line_height=self._line_height)
        self.document().setDefaultFont(font)
        self.document().setIndentWidth(round(style.metrics.height() * 1.3))
        return style

    def _write_slice(self, is_first: bool = False) -> None:
        assert self._writer
        self._next_slice.stop()
        cost = 0
        self._writer.cursor.beginEditBlock()
        for block in self._unwritten:
            self._writer.write(block)
            cost += _cost_of(block)
            if cost >= _SLICE:
                self._next_slice.start()
                break
        self._writer.cursor.endEditBlock()
        if is_first:
            self.setTextCursor(QTextCursor(self.document()))
        if is_first or not self.is_writing:
            self._fit()
        if self.follows_the_end:
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())
        elif self._place and not self.is_writing:
            place = QTextCursor(self.document())
            place.setPosition(min(self._place, self.document().characterCount() - 1))
            self._place = 0
            self._scroll_to(place, room_above=0)
        if is_first or not self.is_writing:
            self._show_highlights()

    def _show_highlights(self) -> None:
        if self._highlights == NO_HIGHLIGHTS and not self.extraSelections():
            return
        words, quote, tokens = self._highlights
        document = self.document()
        selections = quoted(document, quote)
        if self._text and self._writer and not self._is_markdown:
            selections += shaded(document, self._text, tokens, self._writer.cuts)
        hits = search_hits(document, words)
        self.setExtraSelections(selections + hits)
        if hits and self._seeks_a_hit and self.isVisible():
            self._seeks_a_hit = False
            hit = hits[0].cursor
            if not self.viewport().rect().contains(self.cursorRect(hit).center()):
                self._scroll_to(hit, room_above=self.viewport().height() // 3)

    def _scroll_to(self, cursor: QTextCursor, room_above: int) -> None:
        self.document().size()  # this finishes the layout, and so the scroll bar's range
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + self.cursorRect(cursor).top() - room_above)

    def _fit(self) -> None:
        if not self._most_lines:
            return
        if self._text:
            needed = math.ceil(self.document().size().height())
        else:
            room = QRect(0, 0, self.lineWrapColumnOrWidth(), 0)
            wrapped = Qt.TextFlag.TextWordWrap
            needed = self.fontMetrics().boundingRect(room, wrapped, self.placeholderText()).height()
        self.usual_height = min(max(needed, self._height_of(1)), self._height_of(self._most_lines))
        self.lacking_height = max(needed - self.usual_height, 0)
        height = self.usual_height + min(self.lacking_height, self._lent_height)
        if height != self._wanted_height:
            self._wanted_height = height
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(120, self._wanted_height or self.minimumSizeHint().height())

    def minimumSizeHint(self) -> QSize:
        least = self._height_of(self._least_lines)
        return QSize(60, min(least, self._wanted_height or least))

    def _height_of(self, lines: int) -> int:
        metrics = self._style.metrics if self._style else self.fontMetrics()
        return lines * (math.ceil(metrics.height()) + 1) + 2

    def resizeEvent(self, event: QResizeEvent) -> None:
        bar = self.verticalScrollBar()
        stays_at_the_end = self.follows_the_end and bar.value() == bar.maximum()
        width = max(self.width() - SCROLL_BAR_ROOM, 40)
        if width != self.lineWrapColumnOrWidth():
            if self.document().characterCount() > _SLICE:
                self._write_again(width)  # Qt would lay it out anew in a few long steps
            else:
                self.setLineWrapColumnOrWidth(width)
                self._fit()
        super().resizeEvent(event)
        if stays_at_the_end:
            bar.setValue(bar.maximum())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in _LOOK_CHANGES and self._style:
            self._style = None
            self._write_again(self.lineWrapColumnOrWidth())

    def _write_again(self, width: int) -> None:
        """The same text, to which the reader's place comes back."""
        self._place = self._place or self.cursorForPosition(QPoint(0, 4)).position()
        self.document().clear()
        self.setLineWrapColumnOrWidth(width)
        self._start_writing()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.reveal()


def parse_ahead(text: str) -> None:
    """Do now what showing this text as Markdown would have to do later."""
    if len(text) <= _SLICE:
        _parsed(text)


def _rendered(text: str) -> Iterator[Block]:
    from fine_gui.reports.markdown import markdown_blocks

    return iter(_parsed(text)) if len(text) <= _SLICE else markdown_blocks(text)


@lru_cache(maxsize=16)
def _parsed(text: str) -> tuple[Block, ...]:
    from fine_gui.reports.markdown import markdown_blocks

    return tuple(markdown_blocks(text))


def _cost_of(block: Block) -> int:
    if isinstance(block, TableBlock):
        spans = [span for row in block.rows for cell in row for span in cell]
    else:
        spans = list(block.spans)
    return _COST_OF_A_SPAN + sum(len(span.text) + _COST_OF_A_SPAN for span in spans)
