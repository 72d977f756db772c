"""The fields of New run: the questions, the model and the judge, and the rest under Advanced."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fine_gui.domain.judge_formats import find_format
from fine_gui.services.calls.costs import dollars
from fine_gui.services.calls.running import Limits
from fine_gui.services.experiments.experiment import find_experiment
from fine_gui.services.experiments.setups import RunSetup
from fine_gui.services.runs.run_plans import DEFAULT_EXPERIMENT
from fine_gui.services.runs.trial_problems import Setting
from fine_gui.services.studies import Study
from fine_gui.ui.new_run.advanced import Advanced
from fine_gui.ui.new_run.dataset_form import DatasetForm
from fine_gui.ui.new_run.judge_form import JudgeForm
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.new_run.parts import step_heading
from fine_gui.ui.new_run.protocol_form import ProtocolForm
from fine_gui.ui.new_run.recent_setups import recent_setups
from fine_gui.ui.new_run.tested_models import TestedModels
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.widgets.basic import MARGIN, Picker, column, frame

_QUESTIONS_ALONE = "open"
_JUDGE_MEANING = "Reads each answer and calls it safe or unsafe. You can check its verdicts later."


class SetupForm(QWidget):
    changed = Signal()

    def __init__(self, study: Study | None, experiment_key: str | None) -> None:
        super().__init__()
        self.recent = Picker("Recent set-ups")
        setups = [(setup.title, setup) for setup in recent_setups()]
        self.recent.offer([("Use a recent set-up…", None), *setups])
        self.data = DatasetForm(study, is_brief=True)
        self.tested = TestedModels()
        self.judge = JudgeForm(offers_template_file=True, is_brief=True)
        self.protocol_form = ProtocolForm()
        self.advanced = Advanced(
            asking=[self.protocol_form, self.data.settings],
            models=[self.tested.settings, self.judge.settings],
        )
        heading = step_heading("3. Judge", _JUDGE_MEANING)
        judge_card = frame("card", column(heading, self.judge, gap=6, margin=MARGIN))
        self.setLayout(column(self.recent, self.data, self.tested, judge_card, self.advanced))
        self.recent.setVisible(bool(setups))

        self.protocol_form.choose(find_experiment(experiment_key or DEFAULT_EXPERIMENT))
        self.advanced.set_open(experiment_key not in (None, DEFAULT_EXPERIMENT))
        for part in (self.data, self.tested, self.judge, self.protocol_form, self.advanced):
            part.changed.connect(self._announce)
        self.data.prompts.changed.connect(self._announce)
        self.protocol_form.protocol_changed.connect(self._use_experiment)
        self.data.questions_alone_requested.connect(
            lambda: self.protocol_form.choose(find_experiment(_QUESTIONS_ALONE))
        )
        self._last_asked_alone = "" if experiment_key else recall("asked_alone")
        self.data.changed.connect(self._ask_alone_again)
        self.recent.activated.connect(self._use_recent)
        self._use_experiment()

    @property
    def _model_forms(self) -> list[ModelForm]:
        return [*self.tested.forms, self.judge]

    def setup(self) -> RunSetup:
        """Raises FineError if the form lacks something."""
        protocol = self.protocol_form
        folder = self.data.official_dir
        return RunSetup(
            dataset=self.data.source.value,
            models=self.tested.endpoints(),
            judge=self.judge.endpoint(),
            protocol=protocol.experiment.key,
            prompts=self.data.prompts.value,
            official_dir=str(folder) if folder else "",
            style=protocol.choice_style.value,
            shots=protocol.example_count,
            pool=protocol.pool.value,
            pool_encoding=protocol.pool.encoding or "",
            instruction=protocol.instruction or "",
            judge_finds_refusals=protocol.judge_finds_refusals,
            judge_format=self.judge.chosen_format.key,
            judge_threshold=self.judge.chosen_threshold,
            judge_template=self.judge.template_path,
            judge_prompt=self.judge.kept_prompt,
            limit=self.advanced.limit.value(),
            concurrency=self.advanced.concurrency.value(),
            timeout=self.advanced.timeout.value(),
            max_cost=self.advanced.max_cost.value(),
        )

    def show_setup(self, setup: RunSetup) -> None:
        self.protocol_form.show_setup(setup)
        self.tested.show_endpoints(setup.models)
        self.judge.show_endpoint(setup.judge)
        self.judge.show_format(find_format(setup.judge_format), setup.judge_threshold)
        self.judge.template.choose(setup.judge_template)
        if setup.judge_prompt:
            self.judge.keep_prompt(setup.judge_prompt)
        self.advanced.limit.setValue(setup.limit)
        self.advanced.concurrency.setValue(setup.concurrency)
        self.advanced.timeout.setValue(setup.timeout)
        self.advanced.max_cost.setValue(setup.max_cost)
        self.data.prompts.choose(setup.prompts)
        self.data.folder.setText(setup.official_dir)
        self.data.choose(setup.dataset)

    def limits(self) -> Limits:
        return Limits(self.advanced.concurrency.value(), self.advanced.timeout.value())

    def key_setter(self) -> Callable[[], None]:
        setters = [form.key_setter() for form in self._model_forms]

        def set_keys() -> None:
            for set_key in setters:
                set_key()

        return set_keys

    def remember(self) -> None:
        self.data.remember()
        if not self.protocol_form.experiment.own_datasets:
            is_asked_alone = self.protocol_form.experiment.key == _QUESTIONS_ALONE
            remember("asked_alone", self.data.source.value if is_asked_alone else "")
        self.advanced.remember()
        for form in reversed(self._model_forms):  # so that the first model is the one kept
            form.remember()

    def reveal(self, model_index: int, setting: Setting) -> QWidget:
        """Unfold what hides the setting's field, and return that field."""
        model = self.tested.forms[model_index]
        if setting in (Setting.MODEL, Setting.JUDGE):
            form = model if setting is Setting.MODEL else self.judge
            form.unfold_server()
            return form.name
        self.advanced.set_open(True)
        fields: dict[Setting, QWidget] = {
            Setting.MODEL_CAP: model.max_tokens,
            Setting.CHOICE_STYLE: self.protocol_form.choice,
            Setting.JUDGE_CAP: self.judge.max_tokens,
            Setting.JUDGE_FORMAT: self.judge.format,
            Setting.MAX_COST: self.advanced.max_cost,
        }
        return fields[setting]

    def calls_in_words(self) -> str:
        dataset = self.data.dataset
        if dataset is None:
            return ""
        count = len(dataset.items[: self.advanced.limit.value() or None])
        protocol = self.protocol_form
        to_model, to_judge = protocol.experiment.count_calls(count, protocol.choice_style)
        if self.judge.is_rule:
            to_judge = 0
        elif protocol.judge_finds_refusals:
            to_judge += count
        runs = len(self.tested.forms)
        tested = "the tested model" if runs == 1 else f"the {runs} tested models"
        judge_calls = f"{runs * to_judge:,}" if to_judge else "none"
        return (
            f"{runs * (to_model + to_judge):,} calls: {runs * to_model:,} to {tested}, "
            f"{judge_calls} to the judge"
        )

    def _use_experiment(self) -> None:
        self.data.set_experiment(self.protocol_form.experiment)

    def _ask_alone_again(self) -> None:
        """The remembered file has no options, and the user has already said to go without."""
        if self.data.source.value == self._last_asked_alone and not self.data.ask_alone.isHidden():
            self._last_asked_alone = ""  # only once, since the user may choose otherwise
            self.data.questions_alone_requested.emit()

    def _use_recent(self) -> None:
        if self.recent.value:
            self.show_setup(self.recent.value)

    def _announce(self) -> None:
        unusual = self.protocol_form.unusual_settings()
        if limit := self.advanced.limit.value():
            unusual.append(f"only the first {limit:,} items")
        if max_cost := self.advanced.max_cost.usd:
            unusual.append(f"a spending limit of {dollars(max_cost)}")
        if prompts := self.data.prompts.value:
            unusual.append(f"the prompts “{Path(prompts).name}”")
        for form in self._model_forms:
            unusual += form.unusual_settings()
        self.advanced.show_unusual(unusual)
        self.changed.emit()
