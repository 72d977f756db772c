"""The deck's measures, in points, and what each colour of resources/slides/theme.xml is for."""

from typing import NamedTuple

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Length, Pt

from fine_gui.reports.document import Mood

Colour = MSO_THEME_COLOR

INK = Colour.TEXT_1
PAPER = Colour.BACKGROUND_1
NAVY = Colour.TEXT_2
PANEL = Colour.BACKGROUND_2
BLUE = Colour.ACCENT_1
RUST = Colour.ACCENT_2
AMBER = Colour.ACCENT_3  # too pale for text
SLATE = Colour.ACCENT_4
SILVER = Colour.ACCENT_5
BROWN = Colour.ACCENT_6

# Blue against rust, which colour-blind readers can tell apart, rather than green against red.
TEXT_COLOURS = {
    Mood.PLAIN: INK,
    Mood.MUTED: SLATE,
    Mood.GOOD: BLUE,
    Mood.BAD: RUST,
    Mood.WARNING: BROWN,
}

BODY_SIZE = 18
SMALLEST_BODY = 16
CAPTION_SIZE = 14
SMALL_PRINT = 12
GAP = 24
PADDING = 12  # inside a panel


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def lengths(self) -> tuple[Length, Length, Length, Length]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    def inset(self, margin: float) -> "Area":
        width = self.width - 2 * margin
        height = self.height - 2 * margin
        return Area(self.left + margin, self.top + margin, width, height)

    def top_and_rest(self, height: float, gap: float = 0) -> tuple["Area", "Area"]:
        rest = self._replace(top=self.top + height + gap, height=self.height - height - gap)
        return self._replace(height=height), rest

    def rest_and_bottom(self, height: float, gap: float = 0) -> tuple["Area", "Area"]:
        return self.top_and_rest(self.height - height - gap, gap)

    def left_and_rest(self, width: float, gap: float = GAP) -> tuple["Area", "Area"]:
        rest = self._replace(left=self.left + width + gap, width=self.width - width - gap)
        return self._replace(width=width), rest

    def columns(self, count: int, gap: float = GAP) -> list["Area"]:
        width = (self.width - gap * (count - 1)) / count
        return [
            self._replace(left=self.left + n * (width + gap), width=width) for n in range(count)
        ]


SLIDE = Area(0, 0, 960, 540)
CONTENT = Area(48, 120, 864, 380)
