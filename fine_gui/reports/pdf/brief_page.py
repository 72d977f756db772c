"""The brief on one page. Nothing is cut to fit: a fuller brief is set tighter, and then smaller."""

from typing import NamedTuple

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter

from fine_gui.reports.pdf.boxes import Box, Part, stack
from fine_gui.reports.pdf.brief_sections import ROOMY, TIGHT, brief_sections
from fine_gui.reports.story import Story

_LARGEST_SCALE = 1.2
_SMALLEST_ROOMY_SCALE = 1.0
_SCALE_STEP = 0.1
_HALVINGS = 4  # of that step, to come close to the largest scale that fits
_SECTION_GAP = 9
_WIDEST_SECTION_GAP = 22


class BriefPage(NamedTuple):
    box: Box
    scale: float

    def draw(self, painter: QPainter) -> None:
        painter.save()
        painter.scale(self.scale, self.scale)
        self.box.draw(painter)
        painter.restore()


def fit_brief(story: Story, page: QSizeF) -> BriefPage:
    sections = brief_sections(story, ROOMY)
    if _spare_height(sections, page, _SMALLEST_ROOMY_SCALE) < 0:
        sections = brief_sections(story, TIGHT)
    scale = _largest_scale(sections, page)
    gap = _SECTION_GAP + _spare_height(sections, page, scale) / len(sections)
    whole = stack(*sections, gap=min(gap, _WIDEST_SECTION_GAP))
    return BriefPage(whole(page.width() / scale), scale)


def _spare_height(sections: list[Part], page: QSizeF, scale: float) -> float:
    needed = stack(*sections, gap=_SECTION_GAP)(page.width() / scale).height
    return page.height() / scale - needed


def _largest_scale(sections: list[Part], page: QSizeF) -> float:
    scale = _LARGEST_SCALE
    while _spare_height(sections, page, scale) < 0:
        scale *= 1 - _SCALE_STEP
    for halving in range(1, _HALVINGS + 1):
        larger = scale * (1 + _SCALE_STEP / 2**halving)
        if larger <= _LARGEST_SCALE and _spare_height(sections, page, larger) >= 0:
            scale = larger
    return scale
