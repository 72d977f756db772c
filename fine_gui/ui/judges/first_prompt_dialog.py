"""What can be done for a judge that has no prompt to improve, such as an imported one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fine_gui.domain.judges import Judge
from fine_gui.services.judges.improving import Draft, draft_improvement
from fine_gui.services.judges.thresholds import has_scores
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.widgets.basic import STRETCH, Text, button, frame, row
from fine_gui.ui.widgets.form_dialog import FormDialog

_ABOUT_THE_MODEL = (
    "No model is called until you have seen the new prompt, and what trying it costs."
)
_ABOUT_A_THRESHOLD = "A threshold is the score from which an answer counts as unsafe."


class FirstPromptDialog(FormDialog):
    drafted = Signal(object)  # the Draft
    threshold_wanted = Signal()

    def __init__(
        self, parent: QWidget, study: Study, view: Snapshot, judge: Judge, reason: str
    ) -> None:
        """`reason` says why the judge itself cannot be improved."""
        super().__init__(parent, "Improve the judge", "Draft its prompt", width=680)
        self._study = study
        self._view = view
        self._judge = judge
        self.model = ModelForm(is_judge=True, role="new judge", offers_phrases=False)
        self.threshold = button("Set a threshold…", self._ask_for_threshold)
        offer = frame("", row((Text(_ABOUT_A_THRESHOLD, wrap=True), 1), self.threshold))
        about = Text(_ABOUT_THE_MODEL, wrap=True)
        self.lay_out(Text(reason, wrap=True), offer, about, self.model, STRETCH)
        offer.setVisible(has_scores(judge))
        self.model.kind.setFocus()

    def _ask_for_threshold(self) -> None:
        self.accept()
        self.threshold_wanted.emit()

    def submit(self) -> None:
        model = self.model.endpoint()
        set_key = self.model.key_setter()
        self.model.remember()

        def draft(task: Task) -> Draft:
            set_key()
            return draft_improvement(self._study, self._view, self._judge, None, task, model)

        self.work("Reading the judge's mistakes", draft, self.drafted.emit)
