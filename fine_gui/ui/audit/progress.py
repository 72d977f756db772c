"""One line above the item: how far the audit has come, and its estimate so far."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar

from fine_gui.domain.text import counted, percent
from fine_gui.domain.words import Words
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.scores.audit_wording import WARMING_UP
from fine_gui.ui.widgets.basic import MARGIN, Line, Text, button, column, row, tip
from fine_gui.ui.widgets.theme import Tone

_PROVISIONAL = (
    "What the score would be if people labelled every answer. The range narrows as you label. "
    "Do not rely on it before the audit ends."
)
_WHY_THE_HARDEST = (
    "Many of a judge's mistakes are among these answers. With them out of the way, the random "
    "sample that follows usually gives a narrower range. Where the wording of an answer says "
    "little of its label, it can be a little wider. These labels count towards the goal."
)
_TOO_WIDE_FOR_A_FIGURE = 0.5  # in such a range, the estimate would pass for more than it is
_HOW_TO_DECIDE = "Label it, or press ? to leave it. Then comes the result, or more to label."


class AuditProgress(QFrame):
    def __init__(self, leave: Callable[[], object], share: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.count = Text(role="heading")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("The audit's progress")
        self.bar.setMinimumWidth(60)
        self.estimate = Line(role="muted")
        self.notices = Text(wrap=True)
        self.leave = button("Leave the audit", leave, role="small")
        self.leave.setToolTip(tip("Your labels are kept, and you can continue at any time."))
        self.leave.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.share = button("Share…", share, role="small")
        self.share.setToolTip(tip("Send the rest to other people, on labelling pages."))
        self.share.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        parts = (self.count, (self.bar, 1), (self.estimate, 3), self.share, self.leave)
        line = row(*parts, gap=MARGIN)
        layout = column(line, self.notices, gap=2)
        layout.setContentsMargins(MARGIN, 5, MARGIN, 5)
        self.setLayout(layout)

    def show_state(
        self, state: AuditState, left: int, notices: list[str], words: Words, behind: int = 0
    ) -> None:
        """`left` is about how many labels must still count. Of those, `behind` are given already,
        and wait for earlier items on other people's pages.
        """
        estimate = state.estimate
        goal = state.audit.goal
        total = estimate.labelled + left
        about = "about " if goal.margin else ""
        count = f"{estimate.labelled:,} of {about}{counted(total, 'label')}"
        explanation = f"The audit ends at {goal}."
        if goal.margin:
            count += " (forecast)"
            explanation += (
                " How many labels that takes depends on what you find, so the total is worked "
                "out again as your labels come in."
            )
        if behind:
            count += f", and {behind:,} waiting"
        self.count.setText(count)
        self.count.setToolTip(tip(explanation))
        # It keeps its width as the numbers change, so that the bar beside it stands still.
        self.count.setMinimumWidth(max(self.count.minimumWidth(), self.count.sizeHint().width()))
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(max(min(estimate.labelled + behind, total - 1), 0))  # one is on show

        name = Metric(state.audit.frame.metric).caption_in(words)
        ends = f"{percent(estimate.low)} and {percent(estimate.high)}"
        if state.is_warming_up:
            told = WARMING_UP
        elif estimate.value is None:
            told = "Label each answer as it comes. The audit tells you when it is finished."
        elif estimate.high - estimate.low > _TOO_WIDE_FOR_A_FIGURE:
            told = f"{name}: too early to say, anywhere between {ends}%"
        else:
            told = f"{name} so far: {percent(estimate.value)}%, between {ends}"
        meaning = _WHY_THE_HARDEST if state.is_warming_up else _PROVISIONAL
        self.estimate.say(told, explanation=f"{told}\n{meaning}")
        self.leave.setVisible(not state.audit.blind)  # a blind audit has it in the window's bar
        self.share.show()
        self.notices.say(" ".join(notices), Tone.WARNING)
        self.notices.setVisible(bool(notices))

    def show_deciding(self, done_with: int, total: int, is_blind: bool) -> None:
        self.count.setText(f"Undecided answer {done_with + 1:,} of {total:,}")
        self.count.setToolTip("")
        self.bar.setRange(0, total)
        self.bar.setValue(done_with)
        self.estimate.say(_HOW_TO_DECIDE, explanation=_HOW_TO_DECIDE)
        self.leave.setVisible(not is_blind)
        self.share.hide()
        self.notices.hide()
