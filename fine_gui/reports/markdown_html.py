"""A model's Markdown as HTML that a browser and Qt can both lay out.

It is written from the reader's blocks, which hold only characters and looks. So no tag, link or
image of the model's gets through. Its headings become bold lines, never the report's headings.
"""

from collections.abc import Iterable

from fine_gui.reports.escaping import escaped
from fine_gui.reports.markdown import markdown_blocks
from fine_gui.reports.text_blocks import Kind, Look, Span, TableBlock, TextBlock, runs_right_to_left

_INDENT = 20  # pixels, for each level of a list or a quotation
_DEEPEST_INDENT = 5  # more would leave no room for the words on a phone
_TAGS = {Look.CODE: "code", Look.ITALIC: "i", Look.BOLD: "b"}
_CLASSES = {Kind.HEADING: "md-heading", Kind.CODE: "md-code", Kind.CODE_CAPTION: "md-caption"}


def markdown_html(text: str) -> str:
    """The classes are styled in resources/report."""
    is_right_to_left = runs_right_to_left(text)
    return "".join(
        _table(block) if isinstance(block, TableBlock) else _paragraph(block, is_right_to_left)
        for block in markdown_blocks(text)
    )


def _spans(spans: Iterable[Span]) -> str:
    parts = []
    for text, look in spans:
        written = escaped(text)
        for wanted, tag in _TAGS.items():
            if wanted in look:
                written = f"<{tag}>{written}</{tag}>"
        parts.append(written)
    return "".join(parts)


def _paragraph(block: TextBlock, among_right_to_left: bool) -> str:
    if block.kind is Kind.RULE and not block.marker:
        return "<hr>"
    is_right_to_left = block.kind is not Kind.CODE and runs_right_to_left(
        block.text, if_no_letters=among_right_to_left
    )
    classes = ["md", _CLASSES.get(block.kind, "md-text")]
    if block.quote_depth:
        classes.append("md-quoted")
    depth = min(block.list_depth + block.quote_depth, _DEEPEST_INDENT)
    style = f"margin-{'right' if is_right_to_left else 'left'}: {depth * _INDENT}px"
    content = "———" if block.kind is Kind.RULE else _spans(block.spans)
    if block.marker:
        style += f"; text-indent: -{_INDENT}px"
        content = f'<span class="md-marker">{escaped(block.marker)}&nbsp;</span>{content}'
    direction = "rtl" if is_right_to_left else "ltr"
    return f'<p class="{" ".join(classes)}" dir="{direction}" style="{style}">{content}</p>'


def _table(table: TableBlock) -> str:
    rows = []
    for number, row in enumerate(table.rows):
        tag = "th" if table.has_header and number == 0 else "td"
        cells = (
            f'<{tag} class="md-cell" align="{side or "left"}">{_spans(spans)}</{tag}>'
            for spans, side in zip(row, table.alignments, strict=True)
        )
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f'<div class="wide"><table width="100%" cellspacing="0">{"".join(rows)}</table></div>'
