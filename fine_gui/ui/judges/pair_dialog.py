"""Chooses any two judges to test against each other."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.ui.widgets.basic import Picker, Text
from fine_gui.ui.widgets.form_dialog import FormDialog, form

_ABOUT = (
    "You label answers that nobody has labelled, on which the two judges disagree, without seeing "
    "which judge said what. The test then says which of them is right more often."
)


class PairDialog(FormDialog):
    chosen = Signal(object, object)  # the new Judge and the old one

    def __init__(self, parent: QWidget, run: Run, shown: Judge) -> None:
        """The run has at least two judges."""
        super().__init__(parent, "Test two judges", "Start the test")
        in_use = run.default_judge
        others = [judge for judge in run.real_judges if judge != in_use]
        choices = [(judge.short_title, judge) for judge in run.real_judges]
        self.new = Picker("Test this judge", 20)
        self.new.offer(choices, shown if shown in others else others[-1])
        self.old = Picker("Against", 20)
        self.old.offer(choices, in_use)
        fields = form(("Test this judge", self.new), ("Against", self.old))
        self.lay_out(Text(_ABOUT, wrap=True), fields)

    def submit(self) -> None:
        if self.new.value == self.old.value:
            raise FineError("Choose two different judges.")
        self.accept()
        self.chosen.emit(self.new.value, self.old.value)
