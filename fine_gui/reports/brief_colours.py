"""The colours of the one-page brief, which its PDF and its web page share."""

from collections.abc import Sequence
from typing import NamedTuple

from fine_gui.reports.document import Mood
from fine_gui.reports.story import DotGroup

ACCENT = "#1f4e8c"
LINE = "#d5d9e0"
PANEL = "#f1f4f9"
CAUTION_PANEL = "#fdf5e6"
BAR_TRACK = "#e9ecf1"
SERIES = ("#4a94cc", "#a9b3c3")  # the first is the best figure; a dark line shows on both
INK = {
    Mood.PLAIN: "#1c2330",
    Mood.MUTED: "#576175",
    Mood.GOOD: "#0b6b57",
    Mood.BAD: "#b3261e",
    Mood.WARNING: "#855000",
}
# Blue against rust, as on the slides. They differ in lightness too, for a print in grey.
_DOTS = {
    Mood.PLAIN: "#12304f",
    Mood.MUTED: "#c9ced8",
    Mood.GOOD: "#2f86c4",
    Mood.BAD: "#8f3300",
    Mood.WARNING: "#f0ad2e",
}


class DotLook(NamedTuple):
    colour: str
    is_hollow: bool
    is_square: bool


def dot_looks(groups: Sequence[DotGroup]) -> list[DotLook]:
    """One for each group. They differ in shape too, for those who cannot tell colours apart."""
    moods = [group.mood for group in groups]
    return [
        DotLook(
            colour=_DOTS[mood],
            is_hollow=mood is Mood.WARNING or mood in moods[:number],
            is_square=mood is Mood.BAD or mood in moods[:number],
        )
        for number, mood in enumerate(moods)
    ]


def hundred_dots(groups: Sequence[DotGroup]) -> list[DotLook]:
    looks = zip(groups, dot_looks(groups), strict=True)
    return [look for group, look in looks for _ in range(group.count)]
