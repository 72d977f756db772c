"""The names beside a chart's bars, broken into lines here so that no viewer need do it."""

from collections.abc import Sequence

from fine_gui.reports.slides import style
from fine_gui.reports.slides.fitting import LINE_HEIGHT, text_width, wrapped_lines
from fine_gui.reports.slides.paragraphs import needs_another_font, one_line
from fine_gui.reports.story import BarRow

_TALL_LINE_HEIGHT = 1.5  # of a font that steps in: a chart cannot set the spacing of its lines
_MOST_LINES = 2


def row_names(rows: Sequence[BarRow], width: float, row_height: float) -> tuple[list[str], int]:
    """Each name with its detail, and the largest size at which they all fit whole, or the least."""
    for size in range(style.SMALLEST_BODY, style.SMALL_PRINT - 1, -1):
        whole = [_whole(row, size, width, row_height) for row in rows]
        if all(whole):
            break
    named_rows = zip(rows, whole, strict=True)
    return [name or _shortened(row, size, width, row_height) for row, name in named_rows], size


def _line_count(row: BarRow, size: int, row_height: float) -> int:
    is_tall = needs_another_font(row.name + row.detail)
    line_height = size * (_TALL_LINE_HEIGHT if is_tall else LINE_HEIGHT)
    return min(int(row_height / line_height), _MOST_LINES)


def _suffix(row: BarRow) -> str:
    return f" ({one_line(row.detail)})" if row.detail else ""


def _whole(row: BarRow, size: int, width: float, row_height: float) -> str:
    """Empty if it does not fit."""
    name = one_line(row.name)
    line_count = _line_count(row, size, row_height)
    lines = wrapped_lines(name + _suffix(row), size, width)
    if len(lines) > 1 and text_width(name, size) <= width:  # then it breaks before the detail
        lines = [name, *wrapped_lines(_suffix(row).strip(), size, width)]
    return "\n".join(lines) if len(lines) <= line_count else ""


def _shortened(row: BarRow, size: int, width: float, row_height: float) -> str:
    """Cut in the middle, since the names of models often differ only at their ends."""
    suffix = _suffix(row)
    if suffix and _line_count(row, size, row_height) > 1:
        suffix = "\n" + suffix.strip()
    else:
        width -= text_width(suffix, size)
    shown = name = one_line(row.name)
    kept = min(len(name) // 2, int(width))
    while text_width(shown, size) > width and kept > 1:
        kept -= 1
        shown = f"{name[:kept]}…{name[-kept:]}"
    return shown + suffix
