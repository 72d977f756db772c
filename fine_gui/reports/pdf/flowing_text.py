"""A document as text that flows from page to page."""

from collections.abc import Callable

from PySide6.QtCore import QSizeF, QUrl
from PySide6.QtGui import QImage, QTextBlock, QTextCursor, QTextDocument, QTextFormat, QTextTable

from fine_gui.reports.document import Chart, Document
from fine_gui.reports.markup import CHART_WIDTH, body, style
from fine_gui.reports.pdf.fonts import text_document

_ROOM_UNDER_HEADING = 125
_SHORT_TABLE = 0.45  # of a page's height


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
    _break_pages_well(text)
    return text


def _lay_out_anew(text: QTextDocument) -> None:
    """Force a full layout. Qt's partial one after an edit drops later paragraphs."""
    text.setPageSize(text.pageSize())
    text.pageCount()


def _break_pages_well(text: QTextDocument) -> None:
    """Keep a heading with what follows it, and a short table in one piece."""
    page_height = text.pageSize().height()
    tables = {
        frame.firstPosition(): frame
        for frame in text.rootFrame().childFrames()
        if isinstance(frame, QTextTable)
    }

    def top(block: QTextBlock) -> float:
        first_line = block.layout().lineAt(0).y() if block.layout().lineCount() else 0
        return text.documentLayout().blockBoundingRect(block).top() + first_line

    def end_of_short_table(block: QTextBlock) -> float:
        """0 unless one begins with this block."""
        table = tables.get(block.position()) if block.isValid() else None
        if table is None:
            return 0
        area = text.documentLayout().frameBoundingRect(table)
        return area.bottom() if area.height() < _SHORT_TABLE * page_height else 0

    def end_of_opening(heading: QTextBlock) -> float:
        following = heading.next()
        while following.isValid() and following.blockFormat().headingLevel():
            following = following.next()
        return max(
            top(heading) + _ROOM_UNDER_HEADING,
            top(following) if following.isValid() else 0,
            end_of_short_table(following),
            end_of_short_table(following.next()),  # after a line that introduces it
        )

    new_page = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
    block = text.begin()
    while block.isValid():
        is_heading = block.blockFormat().headingLevel() > 0
        end = end_of_opening(block) if is_heading else end_of_short_table(block)
        if end and end // page_height > top(block) // page_height:
            if is_heading:
                block_format = block.blockFormat()
                block_format.setPageBreakPolicy(new_page)
                QTextCursor(block).setBlockFormat(block_format)
            else:
                table = tables[block.position()]
                table_format = table.format()
                table_format.setPageBreakPolicy(new_page)
                table.setFormat(table_format)
            _lay_out_anew(text)
        block = block.next()
