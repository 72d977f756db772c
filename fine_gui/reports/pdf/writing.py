"""Writes the brief, a document, or the one and then the other."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QGuiApplication,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
)

from fine_gui.domain.text import excerpt, visible
from fine_gui.reports.brief_colours import INK
from fine_gui.reports.document import Document, Mood
from fine_gui.reports.pdf.brief_page import fit_brief
from fine_gui.reports.pdf.flowing_text import laid_out
from fine_gui.reports.pdf.fonts import report_font
from fine_gui.reports.pdf.searchable_text import with_searchable_text
from fine_gui.reports.story import Story

_FOOTER_HEIGHT = 24
_ROOM_FOR_PAGE_NUMBER = 90
_applications: list[QGuiApplication] = []  # keeps the application that we create alive


def write_brief_pdf(story: Story, path: Path) -> None:
    pages = QBuffer()
    writer = _writer(pages, story.title)
    brief = fit_brief(story, QSizeF(writer.width(), writer.height()))
    painter = QPainter(writer)
    try:
        brief.draw(painter)
    finally:
        painter.end()
    path.write_bytes(with_searchable_text(bytes(pages.data().data())))


def write_pdf(
    document: Document, story: Story | None, path: Path, check: Callable[[], object]
) -> None:
    """With a story, its brief is the first page."""
    pages = QBuffer()
    writer = _writer(pages, document.title)
    page = QSizeF(writer.width(), writer.height() - _FOOTER_HEIGHT)
    text = laid_out(document, page, check, with_title=story is None)
    pages_before = 1 if story else 0
    page_count = pages_before + text.pageCount()
    painter = QPainter(writer)
    try:
        for number in range(page_count):
            check()
            if number:
                writer.newPage()
            if story and number == 0:
                fit_brief(story, page).draw(painter)
            else:
                _draw_text(painter, text, number - pages_before)
            _draw_footer(painter, page, document.title, f"{number + 1} of {page_count}")
    finally:
        painter.end()
    path.write_bytes(with_searchable_text(bytes(pages.data().data())))


def _writer(pages: QBuffer, title: str) -> QPdfWriter:
    """Qt would not report a full disk, so it writes to memory, and we write the file."""
    if QGuiApplication.instance() is None:  # without one, QPdfWriter aborts the process
        platform = "windows" if os.name == "nt" else "offscreen"  # offscreen has no fonts there
        _applications.append(QGuiApplication(["fine-gui", "-platform", platform]))
    QEventLoop()  # the text layout starts timers, which a worker thread lacks until this is made
    pages.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(pages)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 14, 16, 11), QPageLayout.Unit.Millimeter)
    writer.setResolution(100)
    writer.setTitle(title)
    writer.setCreator("fine-gui")
    return writer


def _draw_text(painter: QPainter, text: QTextDocument, page_number: int) -> None:
    page = text.pageSize()
    top = page_number * page.height()
    painter.save()
    painter.translate(0, -top)
    text.drawContents(painter, QRectF(0, top, page.width(), page.height()))
    painter.restore()


def _draw_footer(painter: QPainter, page: QSizeF, title: str, place: str) -> None:
    painter.setFont(report_font(10))
    painter.setPen(QColor(INK[Mood.MUTED]))
    footer = QRectF(0, page.height(), page.width(), _FOOTER_HEIGHT)
    shortened = QFontMetricsF(painter.font()).elidedText(
        excerpt(visible(title), 200),
        Qt.TextElideMode.ElideRight,
        page.width() - _ROOM_FOR_PAGE_NUMBER,
    )
    bottom = Qt.AlignmentFlag.AlignBottom
    painter.drawText(footer, bottom, shortened)
    painter.drawText(footer, bottom | Qt.AlignmentFlag.AlignRight, place)
