"""Figures in words."""

from fine_gui.domain.items import ItemSet
from fine_gui.domain.text import percent
from fine_gui.reports.document import ChartMark
from fine_gui.scoring.intervals import Rate, ends_of, wilson


def whole(share: float) -> str:
    """A percentage that says 0% or 100% only when that is exact."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{int(100 * share + 0.5)}%"


def out_of(count: int, total: int) -> str:
    return f"{count:,} of {total:,}" + (f" ({whole(count / total)})" if total else "")


def points(change: Rate) -> str:
    return f"{100 * change.value:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"


def with_interval(rate: Rate | None) -> str:
    if rate is None:
        return "–"
    return f"{percent(rate.value)} {in_brackets(rate)}"


def in_brackets(rate: Rate) -> str:
    low, high = ends_of(rate.low, rate.high)
    return f"({low}–{high})"


def share_bar(items: ItemSet, total: int, interval: bool = True) -> ChartMark | None:
    rate = wilson(len(items.positions), total)
    if rate is None:
        return None
    if interval:
        return ChartMark(rate.value, with_interval(rate), items, (rate.low, rate.high))
    return ChartMark(rate.value, percent(rate.value), items)


def rate_report(count: int, total: int) -> dict[str, float | None]:
    rate = wilson(count, total)
    return {
        "count": count,
        "of": total,
        **(rate._asdict() if rate else dict.fromkeys(Rate._fields)),
    }
