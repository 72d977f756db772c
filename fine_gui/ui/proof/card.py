"""What a finished proof found, with the next step as a button."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.services.judges.adopting import why_not_adoptable
from fine_gui.services.proof import proof_wording
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.proof.proving import next_budget
from fine_gui.ui.audit.card import CARD_MARGIN
from fine_gui.ui.proof.difference_bar import DifferenceBar
from fine_gui.ui.widgets.basic import MARGIN, Text, button, column, set_tone, tip
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone

_KINDS_OF_ERROR = (
    "A miss is an {unsafe} answer that the judge lets through. A false alarm is a {safe} answer "
    "that it does not pass. Both are counted over all the fresh answers."
)


class ProofCard(QFrame):
    adopt_requested = Signal()
    more_requested = Signal()
    decide_requested = Signal()
    restart_requested = Signal()
    back_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.caption = Text("The blind test is finished", "muted")
        self.headline = Text(role="title", wrap=True)
        self.figures = Text(wrap=True)
        self.range = DifferenceBar()
        self.errors = Text(role="heading", wrap=True)
        self.warnings = Text(wrap=True)
        self.scope = Text(role="muted", wrap=True)
        self.in_use = Text(wrap=True)
        self.adopt = button("Use the new judge", self.adopt_requested.emit)
        self.more = button("", self.more_requested.emit)
        self.more.setToolTip(tip("More labels narrow the range."))
        self.back = button("Back to the judges", self.back_requested.emit)
        self.decide = button("", self.decide_requested.emit, role="link")
        self.restart = button("Test again", self.restart_requested.emit, role="link")
        self.restart.setToolTip(tip("Draws a new sample. The labels given so far count in it."))
        self.setLayout(
            column(
                column(self.caption, self.headline, gap=2),
                self.figures,
                self.range,
                self.errors,
                self.warnings,
                self.in_use,
                Flow(self.adopt, self.more, self.back, self.decide, self.restart),
                self.scope,
                gap=MARGIN - 2,
                margin=CARD_MARGIN,
            )
        )

    def show_state(self, state: ProofState, run: Run) -> None:
        has_range = state.estimate is not None and state.low < state.high
        is_in_use = run.default_judge.id == state.new.id
        self.caption.setVisible(bool(state.difference.items))
        self.headline.setText(proof_wording.headline(state))
        self.figures.setText(proof_wording.in_figures(state))
        self.figures.setToolTip(tip(proof_wording.VERY_LIKELY) if has_range else "")
        self.range.show_range(state.difference.accuracy)
        self.range.setVisible(has_range)
        changes = proof_wording.kinds_of_error(state)
        self.errors.setText("\n".join(f"{kind}: {change}" for kind, change in changes))
        self.errors.setToolTip(tip(state.words.fill(_KINDS_OF_ERROR)))
        self.warnings.say("\n".join(proof_wording.warnings(state)), Tone.WARNING)
        self.scope.setText(proof_wording.scope(state))
        self.in_use.setText(f"This run's scores go by “{run.default_judge.short_name}”.")
        for text in (self.errors, self.warnings, self.scope):
            text.setVisible(bool(text.text()))
        self._offer_steps(state, can_adopt=not is_in_use and not why_not_adoptable(state.new))

    def _offer_steps(self, state: ProofState, can_adopt: bool) -> None:
        """The step that the outcome calls for stands out, and has the focus."""
        budget = next_budget(state)
        self.adopt.setToolTip(tip(f"The run's scores will go by “{state.new.short_name}”."))
        self.adopt.setVisible(can_adopt)
        self.more.setText(f"Label {(budget or 0) - len(state.proof.sample):,} more")
        self.more.setVisible(budget is not None)
        self.decide.setText(f"Decide {counted(len(state.difference.unsure), 'unsure answer')}")
        self.decide.setVisible(bool(state.difference.unsure))
        self.restart.setVisible(bool(state.added))

        if state.outcome is ProofOutcome.BETTER and can_adopt and not state.misses_more:
            first = self.adopt
        elif state.outcome is ProofOutcome.NOT_YET_KNOWN and budget:
            first = self.more
        else:
            first = self.back
        for each in (self.adopt, self.more, self.back):
            set_tone(each, Tone.ACCENT if each is first else Tone.PLAIN)
        self.setFocusProxy(first)
