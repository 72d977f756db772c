"""Lays out a page from parts that are measured before they are drawn, so none overlaps another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextCursor, QTextDocument

from fine_gui.reports.brief_colours import INK
from fine_gui.reports.document import Mood
from fine_gui.reports.pdf.fonts import text_document
from fine_gui.reports.text_blocks import shown_text

_STRIPE = 3


class Box(NamedTuple):
    height: float
    draw: Callable[[QPainter], None]  # with the origin at its top left


Part = Callable[[float], Box]  # lays itself out for a width


class Words(NamedTuple):
    text: str
    colour: str = INK[Mood.PLAIN]
    is_bold: bool = False


class Text:
    """A part that wraps. It is plain text: nothing in it is read as markup."""

    def __init__(self, *words: Words, size: int) -> None:
        self._document: QTextDocument = text_document(size)
        self._document.setDocumentMargin(0)
        cursor = QTextCursor(self._document)
        paragraph = cursor.blockFormat()
        # The sentences are English, even where one begins with an Arabic name.
        paragraph.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        cursor.setBlockFormat(paragraph)
        for text, colour, is_bold in words:
            look = QTextCharFormat()
            look.setForeground(QColor(colour))
            look.setFontWeight(QFont.Weight.Bold if is_bold else QFont.Weight.Normal)
            cursor.insertText(shown_text(text), look)
        self.width_on_one_line = 0 if self._document.isEmpty() else self._document.idealWidth() + 1

    def __call__(self, width: float) -> Box:
        if self._document.isEmpty():
            return NOTHING
        self._document.setTextWidth(width)

        def draw(painter: QPainter) -> None:
            self._document.setTextWidth(width)  # it may have been measured for another since
            self._document.drawContents(painter)

        return Box(self._document.size().height(), draw)


NOTHING = Box(0, lambda painter: None)


def _together(height: float, placed: Sequence[tuple[float, float, Box]]) -> Box:
    def draw(painter: QPainter) -> None:
        for left, top, box in placed:
            painter.save()
            painter.translate(left, top)
            box.draw(painter)
            painter.restore()

    return Box(height, draw)


def stack(*parts: Part, gap: float) -> Part:
    """One under another. An empty part takes no gap either."""

    def lay_out(width: float) -> Box:
        placed = []
        top = 0.0
        for part in parts:
            box = part(width)
            if box.height:
                placed.append((0.0, top, box))
                top += box.height + gap
        return _together(max(top - gap, 0), placed)

    return lay_out


def beside(*columns: tuple[Part, float | None], gap: float, centred: bool = False) -> Part:
    """Each part comes with its width. Those with None share what is left."""

    def lay_out(width: float) -> Box:
        taken = sum(own or 0 for _, own in columns) + gap * (len(columns) - 1)
        share = (width - taken) / max(sum(own is None for _, own in columns), 1)
        widths = [share if own is None else own for _, own in columns]
        boxes = [part(own) for (part, _), own in zip(columns, widths, strict=True)]
        height = max((box.height for box in boxes), default=0)
        placed = []
        left = 0.0
        for box, own in zip(boxes, widths, strict=True):
            placed.append((left, (height - box.height) / 2 if centred else 0, box))
            left += own + gap
        return _together(height, placed)

    return lay_out


def shortest(*arrangements: Part) -> Part:
    return lambda width: min((part(width) for part in arrangements), key=lambda box: box.height)


def panel(part: Part, *, fill: str, stripe: str, padding: float) -> Part:
    """On a coloured ground, with a stripe down its left side."""

    def lay_out(width: float) -> Box:
        left = _STRIPE + 1.5 * padding
        inner = part(width - left - padding)
        if not inner.height:
            return NOTHING
        height = inner.height + 2 * padding
        ground = rectangle(height, fill)(width)
        edge = rectangle(height, stripe)(_STRIPE)
        return _together(height, [(0, 0, ground), (0, 0, edge), (left, padding, inner)])

    return lay_out


def rectangle(height: float, colour: str) -> Part:
    def lay_out(width: float) -> Box:
        area = QRectF(0, 0, width, height)
        return Box(height, lambda painter: painter.fillRect(area, QColor(colour)))

    return lay_out
