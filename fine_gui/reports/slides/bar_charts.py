"""Horizontal bars as a native chart, with intervals as its error bars."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.chart_data import BarData, bars_of, reach_of
from fine_gui.reports.slides.fitting import (
    LINE_HEIGHT,
    height_of,
    text_width,
)
from fine_gui.reports.slides.page import Page, describe, panel_for
from fine_gui.reports.slides.paragraphs import Text, one_line, plain
from fine_gui.reports.slides.row_names import row_names
from fine_gui.reports.slides.style import CONTENT, Area
from fine_gui.reports.story import BarChart, BarsSlide, StoryBar

_AXIS_HEIGHT = 24
_TALLEST_BAR = 52
_MOST_BARS_ABOVE_REMARKS = 8
_MOST_FOR_REMARKS = CONTENT._replace(height=110)
_SPACE_BETWEEN_ROWS = 0.35  # of a bar's thickness
_NAME_MARGIN = 20
_MOST_FOR_NAMES = 0.48  # of the chart's width
_LEGEND_KEY = 40  # the room that a series takes beside its name
_LEGEND_LINE = 22
_SMALLEST_FIGURES = 10
# A line from a bar to its moved figure would look like more of the interval.
_NO_LEADER_LINES = (
    '<c:extLst><c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" '
    'xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">'
    '<c15:showLeaderLines val="0"/></c:ext></c:extLst>'
)


class _Plan(NamedTuple):
    frame: Area
    legend: Area
    plot: Area
    names: list[str]
    name_size: int
    figure_size: int
    legend_size: int


def fill_bars(page: Page, slide: BarsSlide) -> None:
    """The remarks stand under the chart, unless its bars need the whole height."""
    chart = slide.chart
    remarks = remarks_text(slide.remarks)
    if not remarks:
        add_bar_chart(page, chart, CONTENT)
        return
    if len(chart.rows) * len(chart.series) > _MOST_BARS_ABOVE_REMARKS:
        area, side = CONTENT.left_and_rest(632)
        panel = panel_for([remarks], side)
    else:
        area, panel = CONTENT.rest_and_bottom(panel_for([remarks], _MOST_FOR_REMARKS).height, gap=6)
    add_bar_chart(page, chart, area)
    page.text("Remarks", remarks, panel, slot=layouts.HALVES[1], fill=style.PANEL)


def remarks_text(remarks: Iterable[str]) -> Text:
    text: Text = []
    for remark in remarks:
        text += plain(remark, size=style.SMALLEST_BODY, smallest=style.CAPTION_SIZE, gap=6)
    return text


def add_title(page: Page, title: str, area: Area) -> Area:
    """The title of a chart or a picture. Returns the area under it."""
    text = plain(title, size=style.SMALLEST_BODY, is_bold=True)
    two_lines = 2 * LINE_HEIGHT * style.SMALLEST_BODY
    top, rest = area.top_and_rest(min(height_of(text, area.width), two_lines), gap=6)
    page.text("Chart title", text, top)
    return rest


def add_bar_chart(page: Page, chart: BarChart, area: Area) -> Area:
    """Returns where it stands: a chart of few bars is shorter than the area."""
    plan = _plan(chart, add_title(page, chart.title, area))
    for row, shown in zip(chart.rows, plan.names, strict=True):
        if one_line(row.name).replace(" ", "") not in "".join(shown.split()):
            page.note_in_full(row.name)
    data = BarData(chart, plan.names)
    frame: Any = page.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *plan.frame.lengths(), data)
    describe(frame, "Chart", _in_words(chart))
    drawn = frame.chart
    drawn.has_title = False
    drawn.font.size = Pt(plan.name_size)
    drawn.font.color.theme_color = style.INK
    _place(drawn.element.chart.plotArea, plan.plot, plan.frame, is_plot=True)
    _set_axes(drawn, plan)
    drawn.has_legend = len(chart.series) > 1
    if drawn.has_legend:
        drawn.legend.position = XL_LEGEND_POSITION.TOP
        drawn.legend.include_in_layout = False
        drawn.legend.font.size = Pt(plan.legend_size)
        _place(drawn.element.chart.legend, plan.legend, plan.frame, is_plot=False)

    (plot,) = drawn.plots
    plot.vary_by_categories = False
    plot.gap_width = round(100 * _SPACE_BETWEEN_ROWS)
    plot.overlap = 0
    for index, series in enumerate(plot.series):
        series.format.fill.solid()
        series.format.fill.fore_color.theme_color = style.SILVER if index else style.BLUE
        # The format wants the labels, then the error bars, then the categories.
        categories = series._element.find(qn("c:cat"))
        categories.addprevious(_labels(bars_of(chart, index), plan))
        if (error_bars := data.error_bars(index)) is not None:
            categories.addprevious(error_bars)
    return plan.frame


def _plan(chart: BarChart, area: Area) -> _Plan:
    legend_lines, legend_size = _legend_lines_and_size(chart, area.width)
    legend, rest = area.top_and_rest(legend_lines * _LEGEND_LINE + 4)
    bars_in_row = len(chart.series) + _SPACE_BETWEEN_ROWS
    row_height = min((rest.height - _AXIS_HEIGHT) / len(chart.rows), _TALLEST_BAR * bars_in_row)
    figure_size = max(min(int(row_height / bars_in_row), style.SMALLEST_BODY), _SMALLEST_FIGURES)
    names, name_size = row_names(
        chart.rows, _MOST_FOR_NAMES * area.width - _NAME_MARGIN, row_height
    )
    lines = [line for name in names for line in name.split("\n")]
    left = max(text_width(line, name_size) for line in lines) + _NAME_MARGIN

    # Each figure stands after its bar and its interval, and must end inside the chart.
    room = area.width - left
    width = room - _NAME_MARGIN
    for bar in (bar for row in chart.rows for bar in row.bars if bar):
        end = bar.value + (reach_of(bar)[0] or 0)
        figure = text_width(one_line(bar.text), figure_size) + _NAME_MARGIN
        if end * width + figure > room:
            width = max((room - figure) / max(end, 0.01), room / 4)
    plot = Area(area.left + left, rest.top, width, row_height * len(chart.rows))
    frame = area._replace(height=plot.bottom + _AXIS_HEIGHT - area.top)
    return _Plan(frame, legend, plot, names, name_size, figure_size, legend_size)


def _legend_lines_and_size(chart: BarChart, width: float) -> tuple[int, int]:
    """A viewer drops the entries for which a legend has no room."""
    count = len(chart.series)
    if count < 2:
        return 0, style.CAPTION_SIZE
    widest = max(text_width(one_line(name), size=1) for name in chart.series)
    if (widest * style.CAPTION_SIZE + _LEGEND_KEY) * count <= width:
        return 1, style.CAPTION_SIZE
    size = min(int((width - _LEGEND_KEY) / widest), style.CAPTION_SIZE)
    return count, max(size, _SMALLEST_FIGURES)


def _set_axes(drawn: Any, plan: _Plan) -> None:
    names = drawn.category_axis
    names.reverse_order = True  # the first row on top
    names.major_tick_mark = XL_TICK_MARK.NONE
    names.format.line.color.theme_color = style.SLATE
    names.tick_labels.font.size = Pt(plan.name_size)
    names._element.find(qn("c:txPr")).find(qn("a:bodyPr")).set("rot", "0")
    scale = drawn.value_axis
    scale.minimum_scale = 0
    scale.maximum_scale = 1
    scale.major_unit = 0.25 if plan.plot.width > 220 else 0.5
    scale.has_major_gridlines = True
    scale.major_gridlines.format.line.color.theme_color = style.PANEL
    scale.major_tick_mark = XL_TICK_MARK.NONE
    scale.format.line.fill.background()
    scale.tick_label_position = XL_TICK_LABEL_POSITION.HIGH  # the bottom, as the rows are reversed
    scale.tick_labels.number_format = "0%"
    scale.tick_labels.font.size = Pt(style.SMALL_PRINT)
    scale.tick_labels.font.color.theme_color = style.SLATE
    # python-pptx gives the axes negative ids, which the format does not allow.
    for reference in drawn.element.xpath("//c:axId | //c:crossAx"):
        reference.set("val", reference.get("val").removeprefix("-"))


def _place(part: Any, area: Area, frame: Area, *, is_plot: bool) -> None:
    target = '<c:layoutTarget val="inner"/>' if is_plot else ""
    layout = parse_xml(
        f"<c:layout {nsdecls('c')}><c:manualLayout>{target}"
        '<c:xMode val="edge"/><c:yMode val="edge"/>'
        f'<c:x val="{(area.left - frame.left) / frame.width:.4f}"/>'
        f'<c:y val="{(area.top - frame.top) / frame.height:.4f}"/>'
        f'<c:w val="{area.width / frame.width:.4f}"/><c:h val="{area.height / frame.height:.4f}"/>'
        "</c:manualLayout></c:layout>"
    )
    if is_plot:
        part.insert(0, layout)
    else:
        part.find(qn("c:legendPos")).addnext(layout)


def _labels(bars: list[StoryBar | None], plan: _Plan) -> Any:
    """Each bar's figure as the story words it, moved clear of the error bar."""
    shown = (
        '<c:dLblPos val="outEnd"/><c:showLegendKey val="0"/><c:showVal val="1"/>'
        '<c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/>'
        '<c:showBubbleSize val="0"/>'
    )
    labels = []
    for index, bar in enumerate(bars):
        if bar is None:
            labels.append(f'<c:dLbl><c:idx val="{index}"/><c:delete val="1"/></c:dLbl>')
            continue
        layout = ""
        if above := reach_of(bar)[0]:
            shift = (above * plan.plot.width + 3) / plan.frame.width
            layout = (
                f'<c:layout><c:manualLayout><c:x val="{shift:.4f}"/><c:y val="0"/>'
                "</c:manualLayout></c:layout>"
            )
        labels.append(
            f'<c:dLbl><c:idx val="{index}"/>{layout}<c:tx><c:rich><a:bodyPr wrap="none"/><a:p>'
            f'<a:r><a:rPr sz="{plan.figure_size * 100}" b="0"/>'
            f"<a:t>{escape(one_line(bar.text))}</a:t></a:r></a:p></c:rich></c:tx>{shown}</c:dLbl>"
        )
    return parse_xml(
        f"<c:dLbls {nsdecls('a', 'c')}>{''.join(labels)}{shown}{_NO_LEADER_LINES}</c:dLbls>"
    )


def _in_words(chart: BarChart) -> str:
    sentences = [f"Bar chart: {chart.title}."]
    for row in chart.rows:
        named_bars = zip(chart.series, row.bars, strict=True)
        figures = [
            f"{series} {bar.text}" if len(chart.series) > 1 else bar.text
            for series, bar in named_bars
            if bar
        ]
        sentences.append(f"{row.name}: {', '.join(figures)}.")
    return " ".join(sentences)
