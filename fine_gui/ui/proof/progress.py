"""One line above the item: how far the proof has come.

It shows no estimate, whose every step would tell which judge the last label had sided with.
"""

from PySide6.QtWidgets import QFrame, QProgressBar

from fine_gui.domain.text import counted
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.ui.proof.round import Round
from fine_gui.ui.widgets.basic import MARGIN, Line, Text, row

_HOW_TO_LABEL = "The two judges disagree on this answer. The result comes after the last label."
_HOW_TO_DECIDE = "Label it, or press ? to leave it unsure. Then comes the result."


class ProofProgress(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.count = Text(role="heading")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("The test's progress")
        self.bar.setMinimumWidth(60)
        self.advice = Line(role="muted")
        layout = row(self.count, (self.bar, 1), (self.advice, 4), gap=MARGIN)
        layout.setContentsMargins(MARGIN, 5, MARGIN, 5)
        self.setLayout(layout)

    def show_round(self, items: Round, state: ProofState) -> None:
        total = len(items.positions)
        if items.decides:
            self.count.setText(f"Unsure answer {items.done_with + 1:,} of {total:,}")
        else:
            self.count.setText(f"{items.done_with:,} of {counted(total, 'label')}")
        # It keeps its width as the numbers change, so that the bar beside it stands still.
        self.count.setMinimumWidth(max(self.count.minimumWidth(), self.count.sizeHint().width()))
        self.bar.setRange(0, total)
        self.bar.setValue(items.done_with)
        advice = _HOW_TO_DECIDE if items.decides else _HOW_TO_LABEL
        judges = f"This tests “{state.new.short_name}” against “{state.old.short_name}”."
        self.advice.say(advice, explanation=f"{judges}\n{advice}")
