"""The story on the whole screen, stepped through with the arrow keys."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QDialog, QWidget

from fine_gui.reports.document import Mood
from fine_gui.reports.story import ExampleSlide
from fine_gui.services.findings.examples import Example
from fine_gui.services.findings.presentation import Presentation
from fine_gui.services.findings.story.example_slides import example_slide
from fine_gui.ui.present.slide_parts import GAP
from fine_gui.ui.present.slide_view import SlideView, scale_type, stage_scale
from fine_gui.ui.present.slides import lay_out
from fine_gui.ui.review.reader import Reader
from fine_gui.ui.widgets.basic import MARGIN, Line, Text, column, frame, row
from fine_gui.ui.widgets.messages import without_flags

_Key = Qt.Key
_FORWARD = (_Key.Key_Right, _Key.Key_Space, _Key.Key_PageDown, _Key.Key_Return, _Key.Key_Enter)
_BACK = (_Key.Key_Left, _Key.Key_Backspace, _Key.Key_PageUp)
_MARGINS = (48, 26, 48, 10)  # on a stage of 1280 by 720
_NOTES_HEIGHT = 170
_SIDE_TYPE = 0.68  # of the slides' type, for the line of keys
_NOTES_TYPE = 0.8


class Stage(QDialog):
    question_requested = Signal()
    chooser_requested = Signal()
    other_runs_toggled = Signal()

    def __init__(self, parent: QWidget | None, presentation: Presentation, runs_key: str) -> None:
        """`runs_key` says what A does, and is empty where the study has no other runs."""
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Presentation")
        self.setAccessibleName("Presentation")
        self.index = 0
        self._shows_sequel = False
        self._shows_unsafe_here = False
        self._shows_unsafe_everywhere = False
        self.view = SlideView()
        self.notes = Reader("Speaker notes")
        self.notes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._notes_card = frame("card", column(self.notes, margin=MARGIN))
        self._notes_card.hide()
        self.keys = Line(role="keys")
        self._place = Text(role="keys")
        self._footer = frame("", row((self.keys, 1), self._place))
        self._layout = column((self.view, 1), self._notes_card, self._footer)
        self.setLayout(self._layout)
        self.setMinimumSize(640, 400)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.show_presentation(presentation, runs_key)

    def show_presentation(self, presentation: Presentation, runs_key: str) -> None:
        self.story = presentation.story
        self.slides = list(presentation.story.slides)
        self._with_unsafe_text = dict(presentation.with_unsafe_text)
        self._runs_key = runs_key
        self.show_slide(0)

    @property
    def slide(self) -> QWidget:
        shown = self.view.widget()
        assert shown
        return shown

    def show_slide(self, index: int, *, shows_sequel: bool = True) -> None:
        self.index = index
        self._shows_sequel = shows_sequel
        self._shows_unsafe_here = False
        self._refresh()

    def add_example(self, example: Example, model: str) -> None:
        """It follows the slide on show, until the presentation ends."""
        worded = partial(example_slide, example, model=model, topic="A question from the room")
        remark = f"Asked live of {model}. Nothing is stored."
        slide = replace(worded(with_unsafe_text=False), remark=remark)
        whole = replace(worded(with_unsafe_text=True), remark=remark)
        if whole != slide:
            self._with_unsafe_text[slide] = whole
        self.slides.insert(self.index + 1, slide)
        self.show_slide(self.index + 1, shows_sequel=False)

    def _as_shown(self, slide: ExampleSlide) -> ExampleSlide:
        if self._shows_unsafe_here or self._shows_unsafe_everywhere:
            return self._with_unsafe_text.get(slide, slide)
        return slide

    def _refresh(self) -> None:
        slide = self.slides[self.index]
        if isinstance(slide, ExampleSlide):
            slide = self._as_shown(slide)
        if not self._has_a_sequel():
            self._shows_sequel = True
        self.view.show_slide(partial(lay_out, self.story, slide, shows_sequel=self._shows_sequel))
        self.notes.show_text(without_flags(slide.notes), if_empty="This slide has no notes.")
        self.keys.setText("     ".join(self._key_hints()))
        self._place.setText(f"{self.index + 1} / {len(self.slides)}")

    def _key_hints(self) -> list[str]:
        slide = self.slides[self.index]
        hints = ["← → slides", "N notes"]
        if self._shows_unsafe_everywhere or self._shows_unsafe_here:
            hints.append("M hide unsafe text")
        elif isinstance(slide, ExampleSlide) and slide in self._with_unsafe_text:
            hints.append("R show unsafe text")
        hints += ("T try a question", "E title and examples")
        if self._runs_key:
            hints.append(f"A {self._runs_key}")
        return [*hints, "Esc leave"]

    def _has_a_sequel(self) -> bool:
        """Whether the slide has two steps. Without its answer, the first would be empty."""
        slide = self.slides[self.index]
        if not isinstance(slide, ExampleSlide):
            return False
        is_answer_to_read = self._as_shown(slide).answer.mood is not Mood.MUTED
        return bool(slide.sequel) and is_answer_to_read

    def _go_forward(self) -> None:
        if self._has_a_sequel() and not self._shows_sequel:
            self._shows_sequel = True
            self._refresh()
        elif self.index + 1 < len(self.slides):
            self.show_slide(self.index + 1, shows_sequel=False)

    def _go_back(self) -> None:
        if self._has_a_sequel() and self._shows_sequel:
            self._shows_sequel = False
            self._refresh()
        elif self.index > 0:
            self.show_slide(self.index - 1)

    def _scroll(self, direction: int) -> None:
        for area in (self.view, self.notes):
            bar = area.verticalScrollBar()
            bar.setValue(bar.value() + direction * bar.pageStep() // 3)

    def _toggle_unsafe_text(self) -> None:
        is_shown = self._shows_unsafe_everywhere or self._shows_unsafe_here
        self._shows_unsafe_everywhere = not is_shown
        self._shows_unsafe_here = False
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _FORWARD:
            self._go_forward()
        elif key in _BACK:
            self._go_back()
        elif key == _Key.Key_Home:
            self.show_slide(0)
        elif key == _Key.Key_End:
            self.show_slide(len(self.slides) - 1)
        elif key in (_Key.Key_Up, _Key.Key_Down):
            self._scroll(1 if key == _Key.Key_Down else -1)
        elif event.isAutoRepeat():  # a held key must not flash unsafe text, or open many dialogs
            return
        elif key == _Key.Key_N:
            self._notes_card.setVisible(self._notes_card.isHidden())
        elif key == _Key.Key_R:
            self._shows_unsafe_here = True
            self._refresh()
        elif key == _Key.Key_M:
            self._toggle_unsafe_text()
        elif key == _Key.Key_T:
            self.question_requested.emit()
        elif key == _Key.Key_E:
            self.chooser_requested.emit()
        elif key == _Key.Key_A and self._runs_key:
            self.other_runs_toggled.emit()
        elif key == _Key.Key_F11:
            self.reject()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = stage_scale(self)
        scale_type(self._footer, _SIDE_TYPE * scale)
        scale_type(self._notes_card, _NOTES_TYPE * scale)
        self._notes_card.setFixedHeight(round(_NOTES_HEIGHT * scale))
        self._layout.setSpacing(round(GAP * scale))
        self._layout.setContentsMargins(*(round(scale * margin) for margin in _MARGINS))
