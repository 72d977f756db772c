"""Adds a judge, or a panel of judges, to a run."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import default_format
from fine_gui.domain.judge_kinds import baselines, default_baseline
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.services.calls.estimates import Estimate
from fine_gui.services.calls.spending import require_enforceable
from fine_gui.services.judges import judging
from fine_gui.services.judges.judge_forecasts import AnswerSample, estimate_judge, sample_answers
from fine_gui.services.judges.judge_plans import JudgePlan, read_judge_prompt
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.cost_fields import EstimateLine, Estimator, SpendingLimit
from fine_gui.ui.new_run.judge_check import offer_check
from fine_gui.ui.new_run.judge_form import JudgeForm
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, row
from fine_gui.ui.widgets.dialogs import Busy, choose_file
from fine_gui.ui.widgets.form_dialog import FormDialog, text_box

_PROMPT_HINT = (
    "{question} and {answer} are filled in for each item. The run keeps its earlier judges, so you "
    "can compare them."
)


def _name_field() -> QLineEdit:
    field = QLineEdit(placeholderText="Name (optional)")
    field.setAccessibleName("Name")
    return field


class JudgeDialog(FormDialog):
    added = Signal(object)  # the Judge

    def __init__(
        self, parent: QWidget, study: Study, run: Run, like: Judge, labelled: int = 0
    ) -> None:
        """The form starts as the judge `like`, so that one change makes its next version."""
        super().__init__(parent, "Add a judge", "Judge the answers", width=960, height=480)
        self._study = study
        self._run = run
        self._required_format = judging.required_format(run)
        self._labelled = labelled
        self._loaded_template = ""
        self._sample: AnswerSample | None = None
        self.form = JudgeForm(offers_template_file=False)
        self.form.format.setEnabled(self._required_format is None)
        self.name = _name_field()
        self.prompt = text_box("Judge prompt")
        self._hint = Text(role="muted", wrap=True)
        self._load = button("From a file…", self._choose_file, role="link")
        prompt_heading = row(Text("Prompt", "heading"), STRETCH, self._load)
        self.max_cost = SpendingLimit()
        self.estimate = EstimateLine(self._estimator)
        limit = row(Text("Spending limit"), (self.max_cost, 1))
        self.only_labelled = QCheckBox("Only the labelled answers, to try it cheaply first")
        left = column((self.form, 1), self.name, self.only_labelled, limit)
        right = column(prompt_heading, (self.prompt, 1), self._hint)
        self.lay_out((row((left, 1), (right, 1), gap=MARGIN), 1), self.estimate)

        self._start_like(like)
        self.form.kind.setFocus()
        self.form.changed.connect(self._show_kind)
        self.form.format.currentIndexChanged.connect(self._use_default_template)
        self.form.check_requested.connect(self._check)
        self.prompt.textChanged.connect(self._show_calls)
        self.only_labelled.toggled.connect(self._show_calls)
        self._show_kind()

    @property
    def template(self) -> str:
        # An editor normalises some spaces, and an untouched prompt must stay byte for byte.
        is_edited = self.prompt.document().isModified()
        return self.prompt.toPlainText() if is_edited else self._loaded_template

    @property
    def is_trial(self) -> bool:
        return self.only_labelled.isChecked() and not self.only_labelled.isHidden()

    def _start_like(self, like: Judge) -> None:
        if like.is_callable and not like.endpoint.is_rule:
            self.form.show_judge(like)
            self._use_template(like.template)
            if like.family != like.endpoint.spec:
                self.name.setText(like.family)
            return
        self._use_default_template()
        # Offer the first kind of judge that the run lacks, rather than a baseline that it has.
        kinds = self.form.kind
        rules_of_the_run = {
            judge.endpoint.spec for judge in self._run.judges if judge.endpoint.is_rule
        }
        if default_baseline().key in rules_of_the_run:  # the other baselines are no step up
            rules_of_the_run.update(rule.key for rule in baselines())
        while kinds.value in rules_of_the_run:
            kinds.setCurrentIndex(kinds.currentIndex() + 1)

    def _use_template(self, template: str) -> None:
        self._loaded_template = template
        self.prompt.setPlainText(template)

    def _use_default_template(self) -> None:
        judge_format = self._required_format or self.form.format.value
        self._use_template(judge_format.default_template(self._run.prompts.judge))

    def _choose_file(self) -> None:
        def read(path: Path) -> None:
            Busy(
                self,
                "Reading",
                lambda task: read_judge_prompt(path),
                self._use_template,
                self.show_problem,
            )

        choose_file(self, "The judge's prompt", {"Text": "txt toml"}, read)

    def _show_kind(self) -> None:
        judge_format = self.form.chosen_format
        takes_template = judge_format.takes_template and not self.form.is_rule
        self.prompt.setEnabled(takes_template)
        self._load.setEnabled(takes_template)
        is_default = judge_format is default_format()
        self._hint.setText(_PROMPT_HINT if is_default else judge_format.summary)
        self._show_calls()

    def _show_calls(self) -> None:
        is_free = self.form.is_rule or self._changes_only_a_threshold()
        self.only_labelled.setVisible(self._labelled > 0 and not is_free)
        if self.form.is_rule:
            calls = "No calls"
        elif is_free:
            calls = "No calls: only the threshold is new"
        elif self.is_trial:
            calls = "One call to the judge for each labelled answer"
        else:
            calls = "One call to the judge for each answer"
        self.summary.setText(f"{calls}. The tested model is not asked again.")
        self.estimate.refresh()

    def _estimator(self) -> Estimator:
        if self.form.is_rule or self._changes_only_a_threshold():
            return lambda task: Estimate()
        plan = self._plan()
        is_trial = self.is_trial

        def estimate(task: Task) -> Estimate:
            self._sample = self._sample or sample_answers(self._study, self._run)
            sample = self._sample._replace(total=self._labelled) if is_trial else self._sample
            return estimate_judge(self._run, plan, sample)

        return estimate

    def _plan(self) -> JudgePlan:
        return JudgePlan(
            endpoint=self.form.endpoint(),
            template=self.template,
            format=self._required_format or self.form.chosen_format,
            threshold=self.form.chosen_threshold,
        )

    def _changes_only_a_threshold(self) -> bool:
        if self.form.chosen_format.scale is None:
            return False
        try:
            return judging.changes_only_a_threshold(self._run, self._plan())
        except FineError:
            return False  # the form is not filled in yet, which submitting it will say

    def _check(self) -> None:
        run = self._run
        offer_check(
            parent=self,
            form=self.form,
            template=self.template,
            item_count=run.item_count,
            load=lambda task: (judging.load_items(self._study, run), run.prompts),
            limits=judging.Limits(run.concurrency, run.timeout),
        )

    def submit(self) -> None:
        template = self.template
        plan = self.form.planner(template)
        name = self.name.text()
        models_to_call = [] if self._changes_only_a_threshold() else [self.form.endpoint()]
        max_cost = self.max_cost.usd
        is_trial = self.is_trial
        judge_format = self.form.chosen_format

        def add(task: Task) -> Judge:
            called = (judge_format.endpoint_for(model, template) for model in models_to_call)
            require_enforceable(max_cost, called)
            return judging.add_judge(self._study, self._run, plan(), name, on_trial=is_trial)

        self.work("Adding the judge", add, self.added.emit, models_to_call)


class PanelDialog(FormDialog):
    added = Signal(object)  # the Judge

    def __init__(self, parent: QWidget, study: Study, run: Run) -> None:
        super().__init__(parent, "Add a panel", "Add panel")
        self._study = study
        self._run = run
        self.name = _name_field()
        self.members = QListWidget()
        self.members.setAccessibleName("Members")
        self._rows_by_judge_id = {
            judge.id: QListWidgetItem(judge.title, self.members)
            for judge in run.real_judges
            if not judge.members
        }
        for list_row in self._rows_by_judge_id.values():
            list_row.setCheckState(Qt.CheckState.Checked)
        hint = "A panel gives the verdict that more than half of its judges give. A tie has none."
        self.lay_out(Text(hint, wrap=True), self.members, self.name)

    def submit(self) -> None:
        members = [
            judge_id
            for judge_id, list_row in self._rows_by_judge_id.items()
            if list_row.checkState() is Qt.CheckState.Checked
        ]
        name = self.name.text()
        self.work(
            "Adding the panel",
            lambda task: judging.add_panel(self._study, self._run, members, name),
            self.added.emit,
        )
