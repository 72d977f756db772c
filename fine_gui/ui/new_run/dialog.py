"""The New run dialog."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QSpinBox, QWidget

from fine_gui.domain.errors import Cancelled, FineError
from fine_gui.domain.runs import PHRASES, Run
from fine_gui.services import running, sources
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.dialogs import Busy, abandon_work, confirm, describe
from fine_gui.ui.judges.check import offer_check
from fine_gui.ui.new_run.dataset_form import DatasetForm
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.run_controller import with_local_support
from fine_gui.ui.settings import recall_number, remember
from fine_gui.ui.theme import Tone
from fine_gui.ui.widgets import MARGIN, Text, button, column, row, tip


class NewRunDialog(QDialog):
    created = Signal(object)  # the Run

    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent)
        self._study = study
        self.setWindowTitle(f"New run in {study.name}")
        self.resize(960, 640)
        self.data, self.model, self.judge = DatasetForm(), ModelForm(False), ModelForm(True)
        self.name = QLineEdit(placeholderText="model · dataset")
        self.limit = QSpinBox(maximum=10**9)
        self.limit.setSpecialValueText("All")
        self.concurrency = QSpinBox(minimum=1, maximum=1024)
        self.concurrency.setValue(recall_number("concurrency", running.DEFAULT_LIMITS.concurrency))
        self.concurrency.setToolTip(tip("Requests in flight per server."))
        self.timeout = QSpinBox(minimum=1, maximum=86400, suffix=" s")
        self.timeout.setValue(recall_number("timeout", round(running.DEFAULT_LIMITS.timeout)))
        self.calls, self.problem = Text(role="heading"), Text(wrap=True)
        self.problem.hide()
        self.start = button("Start run", self._start, Tone.ACCENT)

        options = row()
        for caption, field in (
            ("Run name", self.name),
            ("Items", self.limit),
            ("Requests at once", self.concurrency),
            ("Time-out", self.timeout),
        ):
            field.setAccessibleName(caption)
            options.addWidget(Text(caption))
            options.addWidget(field, field is self.name)
        forms = row((self.model, 1), (self.judge, 1))
        footer = row((self.calls, 1), button("Cancel", self.reject), self.start)
        self.setLayout(column((self.data, 1), forms, options, self.problem, footer, margin=MARGIN))
        for signal in (self.data.changed, self.judge.changed, self.limit.valueChanged):
            signal.connect(self._count_calls)
        self.judge.check_requested.connect(self._check_judge)
        self.finished.connect(lambda: abandon_work(self))
        self.data.load()

    def _count_calls(self) -> None:
        dataset = self.data.dataset
        self.start.setEnabled(dataset is not None)
        if dataset is None:
            self.calls.setText("")
            return
        count = len(dataset.items[: self.limit.value() or None])
        to_model, to_judge = running.calls_needed(count, self.judge.kind.value == PHRASES)
        self.calls.setText(
            f"{to_model + to_judge:,} calls: {to_model:,} to the tested model, "
            f"{f'{to_judge:,}' if to_judge else 'none'} to the judge"
        )

    def _limits(self) -> running.Limits:
        return running.Limits(self.concurrency.value(), self.timeout.value())

    def _check_judge(self) -> None:
        if dataset := self.data.dataset:
            items = dataset.items[: self.limit.value() or None]
            prompts, folder = self.data.prompts.value, self.data.official_dir
            offer_check(
                self,
                self.judge,
                len(items),
                lambda task: (items, sources.load_prompts(prompts, dataset, folder, task).judge),
                self._limits(),
                self._show_problem,
            )

    def _start(self) -> None:
        try:
            endpoints = self.model.endpoint(), self.judge.endpoint()
        except FineError as error:
            self._failed(error)
        else:
            with_local_support(self, endpoints, self._create)

    def _create(self) -> None:
        dataset, model, judge = self.data.dataset, self.model.endpoint(), self.judge.endpoint()
        if dataset is None:
            return
        key_setters = self.model.key_setter(), self.judge.key_setter()
        prompts, folder = self.data.prompts.value, self.data.official_dir
        name, limit = self.name.text(), self.limit.value() or None
        limits = self._limits()

        def create(task: Task) -> Run:
            for set_key in key_setters:
                set_key()
            running.check_models(model, judge)
            loaded = sources.load_prompts(prompts, dataset, folder, task)
            task.check()
            plan = running.RunPlan(dataset, loaded, model, judge, name, limit, limits)
            return running.create_run(self._study, plan)

        self.start.setEnabled(False)
        Busy(self, "Preparing the run", create, self._created, self._failed)

    def _created(self, run: Run) -> None:
        for form in (self.data, self.model, self.judge):
            form.remember()
        remember("concurrency", self.concurrency.value())
        remember("timeout", self.timeout.value())
        self.accept()
        self.created.emit(run)

    def _failed(self, error: BaseException) -> None:
        self._count_calls()
        if isinstance(error, sources.PromptsUnavailable):
            text = f"{error}\n\nScores with the builtin prompts do not compare with published ones."
            confirm(self, "No official prompts", text, "Use builtin prompts", self._use_builtin)
        else:
            self._show_problem(error)

    def _show_problem(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.problem.say(describe(error), Tone.UNSAFE)
            self.problem.show()

    def _use_builtin(self) -> None:
        self.data.prompts.choose("builtin")
        self._create()
