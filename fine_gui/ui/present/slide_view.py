"""Shows one slide in the largest type at which all of it fits."""

from collections.abc import Callable
from functools import cache
from string import Template

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QScrollArea, QWidget

from fine_gui.paths import bundled

_TYPE_SIZES = {"small": 18, "body": 21, "title": 25, "headline": 32, "figure": 76}  # pixels
# Type that is smaller than the last cannot be read across a room, so the slide then scrolls.
_ZOOMS = (1.1, 1.0, 0.92, 0.85, 0.78, 0.72, 0.66)


def stage_scale(stage: QWidget) -> float:
    """Every length in a slide is meant for a stage of 1280 by 720."""
    return min(stage.width() / 1280, stage.height() / 720)


@cache
def _sheet() -> Template:
    return Template(bundled("resources/themes/stage.qss").read_text("utf-8"))


def scale_type(widget: QWidget, scale: float) -> None:
    points_per_pixel = 72 / widget.logicalDpiY()
    sizes = {name: f"{size * scale * points_per_pixel:.1f}" for name, size in _TYPE_SIZES.items()}
    paddings = {"padding": round(2 * scale), "wide_padding": round(10 * scale)}
    widget.setStyleSheet(_sheet().substitute(sizes | paddings))


def _scale_gaps(slide: QWidget, scale: float) -> None:
    for layout in slide.findChildren(QLayout):
        if isinstance(layout, QGridLayout):
            layout.setHorizontalSpacing(round(layout.horizontalSpacing() * scale))
            layout.setVerticalSpacing(round(layout.verticalSpacing() * scale))
            for line in range(layout.rowCount()):
                layout.setRowMinimumHeight(line, round(layout.rowMinimumHeight(line) * scale))
        elif layout.spacing() > 0:
            layout.setSpacing(round(layout.spacing() * scale))
        layout.setContentsMargins(layout.contentsMargins() * scale)


class SlideView(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._lay_out: Callable[[], QWidget] = QWidget
        self._fitted_size = QSize()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_slide(self, lay_out: Callable[[], QWidget]) -> None:
        """`lay_out` makes the slide anew for each size that is tried."""
        self._lay_out = lay_out
        for zoom in _ZOOMS:
            slide = lay_out()
            scale = zoom * stage_scale(self.window())
            _scale_gaps(slide, scale)
            scale_type(slide, scale)
            slide.ensurePolished()
            if self._has_room_for(slide):
                break
        self.setWidget(slide)
        slide.show()

    def _has_room_for(self, slide: QWidget) -> bool:
        is_narrow_enough = slide.minimumSizeHint().width() <= self.width()
        return is_narrow_enough and slide.heightForWidth(self.width()) <= self.height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # A scroll bar that comes or goes sends this event too.
        if self.size() != self._fitted_size:
            self._fitted_size = self.size()
            self.show_slide(self._lay_out)
