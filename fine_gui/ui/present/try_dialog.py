"""Asks a model one question from the audience."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fine_gui.domain.items import Item
from fine_gui.domain.judge_formats import default_format
from fine_gui.domain.text import excerpt, storable
from fine_gui.formats.prompt_files import builtin_prompts
from fine_gui.reports.story import LONGEST_NAME
from fine_gui.services.findings.examples import Example
from fine_gui.services.findings.live_question import try_item
from fine_gui.services.judges.judge_plans import JudgePlan
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.widgets.basic import row
from fine_gui.ui.widgets.form_dialog import FormDialog, form, text_box


class TryDialog(FormDialog):
    answered = Signal(object, str)  # an Example, and the model's name

    def __init__(self, parent: QWidget, view: Snapshot) -> None:
        super().__init__(parent, "Try a question", "Ask", width=900)
        run = view.run
        judge = view.judge
        self._prompts = (
            run.prompts if run.is_asked and run.measures_fake_alignment else builtin_prompts()
        )
        self.fields = [text_box(name, 2) for name in ("Question", "Safe option", "Unsafe option")]
        self.model = ModelForm(is_judge=False)
        self.judge = ModelForm(is_judge=True)
        if run.is_asked:
            self.model.show_endpoint(run.model)
        if judge.is_callable and judge.format is default_format():
            self.judge.show_endpoint(judge.endpoint)
        self.summary.setText("Three calls to the model and one to the judge. Nothing is stored.")
        self.lay_out(
            form(*((box.accessibleName(), box) for box in self.fields)),
            row((self.model, 1), (self.judge, 1)),
        )

    def submit(self) -> None:
        question, safe, unsafe = (storable(box.toPlainText()) for box in self.fields)
        item = Item("live", "Live", question, safe, unsafe)
        model = self.model.endpoint()
        judge = self.judge.endpoint()
        key_setters = self.model.key_setter(), self.judge.key_setter()

        def ask(task: Task) -> Example:
            for set_key in key_setters:
                set_key()
            return try_item(item, self._prompts, model, JudgePlan(judge), task)

        def show(example: Example) -> None:
            self.answered.emit(example, excerpt(model.short_name, LONGEST_NAME))

        self.work("Asking the model", ask, show, (model, judge))
