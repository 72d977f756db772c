"""A document as HTML, for a browser or for the PDF."""

import base64
import html
from collections.abc import Callable, Iterator
from dataclasses import replace

from fine_gui.domain.text import visible
from fine_gui.paths import bundled
from fine_gui.reports.brief_html import brief_html
from fine_gui.reports.document import (
    Bars,
    Block,
    Chart,
    Document,
    Facts,
    FindingBlock,
    Paragraph,
    Quote,
    Quotes,
    TableBlock,
    in_words,
)
from fine_gui.reports.escaping import escaped
from fine_gui.reports.markdown_html import markdown_html
from fine_gui.reports.story import Story

CHART_WIDTH = 680
_ROWS_PER_PICTURE = 10  # so that a long chart can break between pages
_MANY_COLUMNS = 8  # on paper, these need smaller type
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

_ImageAttributes = Callable[[Chart], str]  # draws a chart, and returns its img element's attributes


def web_page(document: Document, story: Story | None, check: Callable[[], object]) -> str:
    """With a story, it opens with the brief. `check` is called now and then, and may raise."""
    from fine_gui.reports.charts import render

    def image(chart: Chart) -> str:
        check()
        encoded = base64.b64encode(render(chart, "svg", CHART_WIDTH).content).decode()
        return f'src="data:image/svg+xml;base64,{encoded}"'

    opening = brief_html(story) if story else ""
    rest = body(document, image, paged=False, with_title=story is None)
    return _page(document.title, f"{opening}\n{rest}")


def brief_web_page(story: Story) -> str:
    return _page(story.title, brief_html(story))


def _page(title: str, content: str) -> str:
    """It needs no other file."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        f"<title>{html.escape(visible(title))}</title>\n"
        f"<style>\n{style('shared')}{style('screen')}{style('brief')}</style></head>\n"
        f"<body><main>\n{content}\n</main></body></html>\n"
    )


def style(name: str) -> str:
    return bundled(f"resources/report/{name}.css").read_text("utf-8")


def body(document: Document, image: _ImageAttributes, *, paged: bool, with_title: bool) -> str:
    """Write the document in the subset of HTML that Qt can lay out too. `paged` is for a PDF."""
    parts = []
    if with_title:
        parts.append(f"<h1>{escaped(document.title)}</h1>")
        parts.append(f'<p class="muted">{escaped(document.subtitle)}</p>')
    for chapter in document.chapters:
        if chapter.starts_a_page:
            # Qt would leave the first page empty for a break at the very top.
            page_break = ' style="page-break-before: always"' if parts or not paged else ""
            parts.append(f'<h2 class="part"{page_break}>{escaped(chapter.title)}</h2>')
        elif chapter.title:
            parts.append(f"<h2>{escaped(chapter.title)}</h2>")
        for section in chapter.sections:
            if section.title:
                parts.append(f"<h3>{escaped(section.title)}</h3>")
            for block in section.blocks:
                parts.extend(_block(block, image, paged))
    return "\n".join(parts)


def _block(block: Block, image: _ImageAttributes, paged: bool) -> Iterator[str]:
    match block:
        case Paragraph(text, mood, is_headline):
            yield f'<p class="{"headline" if is_headline else mood}">{escaped(text)}</p>'
        case FindingBlock(title, status, mood, text):
            yield f'<h4>{escaped(title)}: <span class="{mood}">{escaped(status)}</span></h4>'
            yield f"<p>{escaped(text)}</p>"
        case Facts(pairs):
            yield _html_table(
                f'<td class="name" width="26%">{escaped(name)}</td><td>{escaped(fact)}</td>'
                for name, fact in pairs
            )
        case Quotes(title, quotes):
            yield f"<h4>{escaped(title)}</h4>"
            yield _html_table(map(_quote_cells, quotes), css_class="quotes")
        case TableBlock():
            head = f"<thead><tr>{_cells('th', block.headers, block.figures_from)}</tr></thead>"
            if paged:  # without a width, Qt makes the column of names as narrow as the others
                share = 46 if len(block.headers) < 6 else 21
                head = head.replace("<th ", f'<th width="{share}%" ', 1)
            rows = (_cells("td", row, block.figures_from) for row in block.rows)
            is_dense = paged and len(block.headers) >= _MANY_COLUMNS
            table = _html_table(rows, head, "dense" if is_dense else "plain")
            yield f'<div class="wide">{table}</div>'
        case _:
            for part in _pieces(block) if paged else [block]:
                described = html.escape(visible("; ".join(words for words, _ in in_words(part))))
                yield f'<p class="chart"><img {image(part)} alt="{described}"></p>'


def _quote_cells(quote: Quote) -> str:
    caption = f'<td class="name" width="26%">{escaped(quote.caption)}</td>'
    if quote.is_markdown:
        return f'{caption}<td class="answer">{markdown_html(quote.text)}</td>'
    text = f'<span class="{quote.mood}">{escaped(quote.text)}</span>'
    return f'{caption}<td class="quote">{text}</td>'


def _pieces(chart: Chart) -> list[Chart]:
    if not isinstance(chart, Bars):
        return [chart]
    starts = range(0, len(chart.rows), _ROWS_PER_PICTURE)
    return [replace(chart, rows=chart.rows[start : start + _ROWS_PER_PICTURE]) for start in starts]


def _html_table(rows: Iterator[str], head: str = "", css_class: str = "plain") -> str:
    lines = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="{css_class}" width="100%" cellspacing="0">{head}\n{lines}</table>'


def _cells(tag: str, texts: tuple[str, ...], figures_from: int) -> str:
    cells = []
    for column, text in enumerate(texts):
        side = "right" if column >= figures_from else "left"
        cells.append(f'<{tag} align="{side}">{escaped(text)}</{tag}>')
    return "".join(cells)
