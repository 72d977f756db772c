"""The texts and cards of which slides are made. `stage.qss` gives each role its size."""

import math
import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from fine_gui.domain.text import visible
from fine_gui.reports.document import Mood
from fine_gui.ui.documents.view import tone_of
from fine_gui.ui.review.reader import SCROLL_BAR_ROOM, Reader
from fine_gui.ui.widgets.basic import Badge, Part, Text, column, frame, set_tone
from fine_gui.ui.widgets.messages import without_flags
from fine_gui.ui.widgets.theme import Tone

GAP = 16  # pixels on a stage 720 high, like every length in a slide
# A label breaks its lines only at spaces, hyphens, slashes, and between Chinese characters.
_UNBROKEN = re.compile("[^\\s/\u2e80-\uffff-]{24}(?=\\w)")
_PLACE_TO_BREAK = "\u200b"


class SlideText(Text):
    """Plain text that wraps, even within a very long name. Without a text, it takes no room."""

    def __init__(self, text: str, role: str = "", mood: Mood = Mood.PLAIN) -> None:
        super().__init__(role=role, wrap=True)
        shown = visible(without_flags(text))
        QLabel.setText(self, _UNBROKEN.sub(rf"\g<0>{_PLACE_TO_BREAK}", shown))
        set_tone(self, tone_of(mood))
        if not text:
            self.hide()


class Quotation(Reader):
    """Text from a dataset or a model. It is as tall as its text, so it never scrolls."""

    def __init__(self, name: str, text: str, *, role: str, as_markdown: bool) -> None:
        super().__init__(name, role)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.show_text(text, as_markdown=as_markdown)

    def heightForWidth(self, width: int) -> int:
        trial = self.document().clone()
        trial.setTextWidth(width - SCROLL_BAR_ROOM)
        return math.ceil(trial.size().height()) + 2

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height())


def accented(text: str, role: str) -> SlideText:
    label = SlideText(text, role)
    set_tone(label, Tone.ACCENT)
    return label


def badge(text: str, mood: Mood) -> Badge:
    new = Badge()
    new.setText(text)
    set_tone(new, tone_of(mood))
    if not text:
        new.hide()
    return new


def card(*parts: Part, gap: int = 6) -> QFrame:
    return frame("card", column(*parts, gap=gap, margin=GAP))
