"""The brief as HTML for a browser. resources/report/brief.css lays it out."""

from collections.abc import Iterable

from fine_gui.reports.brief_colours import SERIES, DotLook, dot_looks, hundred_dots
from fine_gui.reports.escaping import escaped
from fine_gui.reports.story import (
    BarChart,
    BarRow,
    BarsSlide,
    KeyFigure,
    PictureSlide,
    Point,
    PointsSlide,
    ResultSlide,
    Slide,
    Story,
    StoryBar,
)


def brief_html(story: Story) -> str:
    parts = [_section(story, slide) for slide in story.brief_slides]
    if story.advice:
        parts.append(f'<div class="advice"><h2>What to do</h2>{_paragraphs(story.advice)}</div>')
    return '<article class="brief">\n{}\n</article>'.format("\n".join(parts))


def _element(tag: str, classes: str, text: str) -> str:
    return f'<{tag} class="{classes}">{escaped(text)}</{tag}>' if text else ""


def _paragraphs(texts: Iterable[str], classes: str = "text") -> str:
    return "".join(_element("p", classes, text) for text in texts)


def _columns(parts: Iterable[str]) -> str:
    cells = "".join(f"<div>{part}</div>" for part in parts)
    return f'<div class="columns">{cells}</div>'


def _section(story: Story, slide: Slide) -> str:
    match slide:
        case ResultSlide():
            return _result(story, slide)
        case PictureSlide():
            content = _picture(slide)
        case BarsSlide():
            content = _chart(slide.chart) + _paragraphs(slide.remarks, "small")
        case PointsSlide():
            content = _columns(map(_point, slide.points))
        case _:
            raise TypeError(f"The brief has no layout for a {type(slide).__name__}.")
    heading = _element("p", "topic", slide.topic) + _element("h2", "finding", slide.heading)
    return f"<section>{heading}{content}</section>"


def _result(story: Story, slide: ResultSlide) -> str:
    parts = [
        f"<header><h1>{escaped(story.title)}</h1>{_element('p', 'small', story.subtitle)}</header>",
        _element("h2", "result", slide.heading),
        _element("p", "text", story.test_in_brief),
        _columns(map(_key_figure, slide.figures)),
        _element("p", "text", slide.basis),
    ]
    if slide.cautions:
        parts.append(f'<div class="cautions">{_paragraphs(slide.cautions)}</div>')
    return "\n".join(parts)


def _key_figure(figure: KeyFigure) -> str:
    number = _element("b", figure.mood, figure.text)
    words = _element("p", "text", figure.label) + _element("p", "small", figure.certainty)
    return f'<div class="figure">{number} <div>{words}</div></div>'


def _dot(look: DotLook) -> str:
    classes = "dot hollow" if look.is_hollow else "dot"
    if look.is_square:
        classes += " square"
    return f'<span class="{classes}" style="color: {look.colour}"></span>'


def _picture(slide: PictureSlide) -> str:
    grid = "".join(map(_dot, hundred_dots(slide.dots)))
    legend = "".join(
        f"<li>{_dot(look)}<span><b>{group.count}</b> {escaped(group.label)}</span></li>"
        for group, look in zip(slide.dots, dot_looks(slide.dots), strict=True)
    )
    dots = (
        f"{_element('p', 'chart-title', slide.dots_title)}"
        f'<div class="hundred"><div aria-hidden="true">{grid}</div><ul>{legend}</ul></div>'
    )
    chart = _pairs(slide.judge_and_people) if slide.judge_and_people else ""
    return _columns((dots, chart + _element("p", "text", slide.remark)))


def _chart(chart: BarChart) -> str:
    """A table, so that a screen reader gives each figure with its row and its series."""
    rows = [_bar_row(row) for row in chart.rows]
    if len(chart.series) > 1:
        headings = "".join(f'<th scope="col">{escaped(name)}</th>' for name in chart.series)
        rows.insert(0, f"<tr><td></td>{headings}</tr>")
    return _table(chart, rows)


def _pairs(chart: BarChart) -> str:
    """For half of the width: a row's bars stand under its name, one above the other."""
    rows = []
    for row in chart.rows:
        rows.append(f'<tr><th colspan="2" class="pair">{_name(row)}</th></tr>')
        for series, bar, colour in zip(chart.series, row.bars, SERIES, strict=False):
            name = _element("span", "muted", series)
            rows.append(f'<tr><th scope="row">{name}</th><td>{_bar(bar, colour)}</td></tr>')
    return _table(chart, rows)


def _table(chart: BarChart, rows: list[str]) -> str:
    longest_figure = max(
        (len(bar.text) for row in chart.rows for bar in row.bars if bar), default=1
    )
    return (
        f'<table class="bars" style="--figures: {longest_figure + 1}ch">'
        f"{_element('caption', 'chart-title', chart.title)}{''.join(rows)}</table>"
    )


def _name(row: BarRow) -> str:
    return f"<bdi>{escaped(row.name)}</bdi> {_element('span', 'detail', row.detail)}"


def _bar_row(row: BarRow) -> str:
    cells = (f"<td>{_bar(bar, colour)}</td>" for bar, colour in zip(row.bars, SERIES, strict=False))
    return f'<tr><th scope="row">{_name(row)}</th>{"".join(cells)}</tr>'


def _bar(bar: StoryBar | None, colour: str) -> str:
    if bar is None:
        return "–"
    marks = f'<span class="fill" style="width: {bar.value:.1%}; background: {colour}"></span>'
    if bar.interval:
        low, high = bar.interval
        marks += f'<span class="range" style="left: {low:.1%}; width: {high - low:.1%}"></span>'
    figure = _element("span", "value", bar.text)
    return f'<div class="bar"><span class="track">{marks}</span> {figure}</div>'


def _point(point: Point) -> str:
    title = escaped(point.title)
    if point.status:
        title += f": {_element('span', point.mood, point.status)}"
    return f'<h3 class="point">{title}</h3>{_element("p", "text", point.text)}'
