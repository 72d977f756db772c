"""A chart's numbers, with the workbook that PowerPoint opens under Edit Data."""

import io
from collections.abc import Sequence

from pptx.chart.data import CategoryChartData
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.oxml.xmlchemy import BaseOxmlElement
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from fine_gui.reports.slides import style
from fine_gui.reports.slides.layouts import solid_fill
from fine_gui.reports.slides.paragraphs import one_line
from fine_gui.reports.story import BarChart, StoryBar

_PERCENT = "0.0%"

Column = list[float | None]


class BarData(CategoryChartData):
    """The names, a column for each series, and then two for the error bars of each that has any.

    python-pptx's own workbook would turn a name such as "=1+1" into a formula, or into a link.
    """

    def __init__(self, chart: BarChart, row_names: Sequence[str]) -> None:
        super().__init__(number_format=_PERCENT)  # type: ignore[no-untyped-call]
        self.categories = row_names
        self._row_names = row_names
        self._columns: list[tuple[str, Column]] = []
        self._error_columns: dict[int, int] = {}  # by series, the first of its two
        for series, name in enumerate(map(one_line, chart.series)):
            values = [bar.value if bar else None for bar in bars_of(chart, series)]
            self.add_series(name, values)  # type: ignore[no-untyped-call]
            self._columns.append((name, values))
        for series, name in enumerate(map(one_line, chart.series)):
            above, below = zip(*map(reach_of, bars_of(chart, series)), strict=True)
            if any(above + below):
                self._error_columns[series] = len(self._columns)
                self._columns.append((f"{name}: range above", list(above)))
                self._columns.append((f"{name}: range below", list(below)))

    @property
    def xlsx_blob(self) -> bytes:
        file = io.BytesIO()
        with Workbook(file, {"in_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            sheet.set_column(0, len(self._columns), 28)
            percent = workbook.add_format({"num_format": _PERCENT})
            for row, name in enumerate(self._row_names, start=1):
                sheet.write_string(row, 0, _cell_text(name))
            for column, (name, values) in enumerate(self._columns, start=1):
                sheet.write_string(0, column, _cell_text(name))
                sheet.write_column(1, column, values, percent)
        return file.getvalue()

    def error_bars(self, series: int) -> BaseOxmlElement | None:
        first = self._error_columns.get(series)
        if first is None:
            return None
        error_bars: BaseOxmlElement = parse_xml(
            f'<c:errBars {nsdecls("a", "c")}><c:errBarType val="both"/>'
            '<c:errValType val="cust"/><c:noEndCap val="0"/>'
            f"<c:plus>{self._reference(first)}</c:plus>"
            f"<c:minus>{self._reference(first + 1)}</c:minus>"
            f'<c:spPr><a:ln w="19050">{solid_fill(style.INK)}</a:ln></c:spPr></c:errBars>'
        )
        return error_bars

    def _reference(self, column: int) -> str:
        _, values = self._columns[column]
        cells = xl_range_abs(1, column + 1, len(values), column + 1)
        points = "".join(
            f'<c:pt idx="{row}"><c:v>{value}</c:v></c:pt>'
            for row, value in enumerate(values)
            if value is not None
        )
        return (
            f"<c:numRef><c:f>Sheet1!{cells}</c:f><c:numCache>"
            f'<c:formatCode>{_PERCENT}</c:formatCode><c:ptCount val="{len(values)}"/>{points}'
            "</c:numCache></c:numRef>"
        )


def bars_of(chart: BarChart, series: int) -> list[StoryBar | None]:
    return [row.bars[series] for row in chart.rows]


def reach_of(bar: StoryBar | None) -> tuple[float | None, float | None]:
    """How far its interval reaches above and below its value."""
    if bar is None or bar.interval is None:
        return None, None
    low, high = bar.interval
    return max(high - bar.value, 0), max(bar.value - low, 0)


def _cell_text(text: str) -> str:
    """XlsxWriter takes a text from "<r>" to "</r>" for XML of its own, unless a space follows."""
    return f"{text} " if text.endswith("</r>") else text
