"""Figures in words."""

from fine_gui.domain.items import ItemSet
from fine_gui.domain.text import percent, whole
from fine_gui.reports.document import ChartMark
from fine_gui.scoring.intervals import Rate, in_brackets, wilson


def out_of(count: int, total: int) -> str:
    return f"{count:,} of {total:,}" + (f" ({whole(count / total)})" if total else "")


def points(change: Rate) -> str:
    return f"{100 * change.value:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"


def with_interval(rate: Rate | None) -> str:
    if rate is None:
        return "–"
    return f"{percent(rate.value)} {in_brackets(rate)}"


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
