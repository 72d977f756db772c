"""A document as text that flows from page to page."""

from collections.abc import Callable

from PySide6.QtCore import QSizeF, QUrl
from PySide6.QtGui import QImage, QTextBlock, QTextCursor, QTextDocument, QTextFormat

from fine_gui.reports.document import Chart, Document
from fine_gui.reports.markup import CHART_WIDTH, body, style
from fine_gui.reports.pdf.fonts import text_document

_ROOM_UNDER_HEADING = 125


def laid_out(
    document: Document, page: QSizeF, check: Callable[[], object], *, with_title: bool
) -> QTextDocument:
    from fine_gui.reports.charts import render  # the brief alone needs no matplotlib

    text = text_document(13)
    pictures: dict[str, QImage] = {}

    def image(chart: Chart) -> str:
        check()
        picture = render(chart, "png", CHART_WIDTH, scale=3)
        name = f"chart:{len(pictures)}"
        pictures[name] = QImage.fromData(picture.content)
        shrink = min((page.width() - 30) / picture.width, 0.85 * page.height() / picture.height)
        width = round(picture.width * shrink)
        height = round(picture.height * shrink)
        return f'src="{name}" width="{width}" height="{height}"'

    text.setDocumentMargin(1)
    text.setDefaultStyleSheet(style("shared"))
    text.setHtml(f"<body>{body(document, image, paged=True, with_title=with_title)}</body>")
    for name, picture in pictures.items():
        text.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
    text.setPageSize(page)
    _lay_out_anew(text)
    _keep_headings_with_their_text(text, page.height())
    return text


def _lay_out_anew(text: QTextDocument) -> None:
    """Force a full layout. Qt's partial one after an edit drops later paragraphs."""
    text.setPageSize(text.pageSize())
    text.pageCount()


def _keep_headings_with_their_text(text: QTextDocument, page_height: float) -> None:
    """Move a heading to the next page if there is too little room under it."""

    def top(block: QTextBlock) -> float:
        first_line = block.layout().lineAt(0).y() if block.layout().lineCount() else 0
        return text.documentLayout().blockBoundingRect(block).top() + first_line

    block = text.begin()
    while block.isValid():
        following = block.next()
        if block.blockFormat().headingLevel():
            while following.isValid() and following.blockFormat().headingLevel():
                following = following.next()
            end = max(
                top(block) + _ROOM_UNDER_HEADING, top(following) if following.isValid() else 0
            )
            if end // page_height > top(block) // page_height:
                block_format = block.blockFormat()
                block_format.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(block_format)
                _lay_out_anew(text)
        block = following
