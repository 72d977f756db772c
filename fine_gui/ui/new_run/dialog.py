"""The New run dialog. It reaches no server until the user presses a button that says so."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset
from fine_gui.domain.prompts import Style
from fine_gui.domain.runs import Run
from fine_gui.services.calls.estimates import Estimate, Observations
from fine_gui.services.datasets import sources
from fine_gui.services.experiments.forecasts import estimate_run
from fine_gui.services.experiments.setups import PlannedRun, RunSetup, checked_runs, sketched_runs
from fine_gui.services.judges.judge_plans import own_prompt
from fine_gui.services.runs.trial_problems import Setting
from fine_gui.services.runs.trials import ITEMS_TRIED, Trial, try_run
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.cost_fields import EstimateLine, Estimator
from fine_gui.ui.new_run.judge_check import offer_check
from fine_gui.ui.new_run.parts import tab_in_reading_order
from fine_gui.ui.new_run.recent_setups import remember_setup
from fine_gui.ui.new_run.setup_form import SetupForm
from fine_gui.ui.new_run.trial_dialog import TrialDialog
from fine_gui.ui.new_run.wording import for_a_form
from fine_gui.ui.widgets.basic import STRETCH, button, column, row, tip
from fine_gui.ui.widgets.dialogs import Busy, confirm, present
from fine_gui.ui.widgets.extras import with_local_support
from fine_gui.ui.widgets.form_dialog import FormDialog
from fine_gui.ui.workers import OnError

_UNTIL_A_DIALOG_SHOWS_MS = 600

# Stores the runs in the user's study, which it may have to make first, and calls back with them.
StoreRuns = Callable[[QWidget, list[PlannedRun], Callable[[list[Run]], None], OnError], None]


class _Request(NamedTuple):
    """What the form held when a button was pressed."""

    setup: RunSetup
    plan: Callable[[Task], list[PlannedRun]]  # for a worker


class NewRunDialog(FormDialog):
    created = Signal(object, object)  # the Runs, and the spending limit of each

    def __init__(
        self,
        parent: QWidget,
        study: Study | None,
        store: StoreRuns,
        experiment_key: str | None = None,
    ) -> None:
        """`study` only offers its own datasets."""
        super().__init__(parent, "New run", "Start run", width=820)
        self._store = store
        self._observed: dict[RunSetup, Observations] = {}
        self._last_request: Callable[[], None] = self.submit
        self.form = SetupForm(study, experiment_key)
        self.data = self.form.data
        self.protocol_form = self.form.protocol_form
        self.model = self.form.tested.forms[0]
        self.judge = self.form.judge
        self.name = self.form.advanced.name
        self.estimate = EstimateLine(self._estimator)
        self.trial = button(f"Try {ITEMS_TRIED} items first", self._try)
        self.trial.setToolTip(
            tip("Makes a few real calls, and shows the replies and verdicts. Nothing is stored.")
        )
        buttons = row((self.summary, 1), button("Cancel", self.reject), self.trial, self.start)
        footer = column(self.problem, self.estimate, buttons, gap=6)
        self.set_content(self.form, STRETCH, footer=footer)

        self.form.changed.connect(self._show_size)
        self.form.tested.forms_changed.connect(lambda: tab_in_reading_order(self))
        self.form.advanced.toggled.connect(self._make_room)
        self.judge.check_requested.connect(lambda: self.data.when_loaded(self._check_judge))
        tab_in_reading_order(self)
        self.data.source.picker.setFocus()
        self._show_size()

    def start_like(self, run: Run) -> None:
        """The same model and judge, asked in another way."""
        self.model.show_endpoint(run.model)
        if run.default_judge.is_callable:
            self.judge.show_judge(run.default_judge)
            if prompt := own_prompt(run.default_judge, run.prompts.judge):
                self.judge.keep_prompt(prompt)
        other_style = Style.SIMPLE if run.prompts.style is Style.DEFAULT else Style.DEFAULT
        self.protocol_form.choose_style(other_style)
        if run.dataset_name in sources.BUILTIN_NAMES:
            self.data.source.choose(run.dataset_name)
            self.data.load()

    def _show_size(self) -> None:
        for each in (self.start, self.trial):
            each.setEnabled(self.data.dataset is not None or self.data.awaits_download)
        runs = len(self.form.tested.forms)
        self.start.setText("Start run" if runs == 1 else f"Start {runs} runs")
        self.summary.setText(self.form.calls_in_words())
        self.estimate.refresh()

    def _make_room(self, is_open: bool) -> None:
        # The layout knows its new size only once the events of the change have passed.
        if is_open:
            QTimer.singleShot(50, self, lambda: self._scroll_to(self.form.advanced.name))
        else:
            QTimer.singleShot(0, self, self.shrink_to_content)

    def _scroll_to(self, field: QWidget) -> None:
        assert self.body
        self.body.ensureWidgetVisible(field, 0, self.body.height() // 2)

    def _estimator(self) -> Estimator:
        dataset = self.data.dataset
        if dataset is None:
            raise FineError("It needs the questions.")
        setup = self.form.setup()
        observed = self._observed.get(setup.what_is_asked)
        return lambda task: _estimate(sketched_runs(setup, dataset, task), observed)

    def _request(self, dataset: Dataset) -> _Request:
        setup = self.form.setup()
        name = self.name.text()
        set_keys = self.form.key_setter()

        def plan(task: Task) -> list[PlannedRun]:
            set_keys()
            return checked_runs(setup, dataset, name, task)

        return _Request(setup, plan)

    def _when_ready(self, then: Callable[[_Request], object]) -> None:
        """Go on once the questions are here, and whatever a local model needs."""

        def go_on(dataset: Dataset) -> None:
            try:
                request = self._request(dataset)
            except FineError as error:
                self.show_problem(error)
                return
            endpoints = (*request.setup.models, request.setup.judge)
            with_local_support(self, endpoints, lambda: then(request))

        self.problem.hide()
        self.data.when_loaded(go_on)

    def _set_busy(self, is_busy: bool) -> None:
        """A second click must not start, and pay for, the same thing again."""
        self.form.setEnabled(not is_busy)
        self.start.setEnabled(not is_busy)
        self.trial.setEnabled(not is_busy)

    def _failed(self, error: BaseException) -> None:
        self._set_busy(False)
        self.show_problem(error)

    # The trial

    def _try(self) -> None:
        self._last_request = self._try
        self._when_ready(self._begin_trial)

    def _begin_trial(self, request: _Request) -> None:
        setup = request.setup

        def try_all(task: Task) -> tuple[list[Trial], Observations, Estimate]:
            planned = request.plan(task)
            trials = [
                try_run(run, plan.dataset.items, task, setup.max_cost or None)
                for plan, run in planned
            ]
            observed = {kind: seen for trial in trials for kind, seen in trial.observed.items()}
            return trials, observed, _estimate(planned, observed)

        def show(result: tuple[list[Trial], Observations, Estimate]) -> None:
            trials, self._observed[setup.what_is_asked], estimate = result
            self._set_busy(False)
            self.estimate.refresh()
            dialog = TrialDialog(self, trials, estimate)
            dialog.accepted.connect(self.submit)
            dialog.change_requested.connect(self._lead_to)
            present(dialog)

        self._set_busy(True)
        Busy(self, f"Trying {ITEMS_TRIED} items", try_all, show, self._failed)

    def _lead_to(self, model_index: int, setting: Setting) -> None:
        field = self.form.reveal(model_index, setting)
        field.setFocus()
        QTimer.singleShot(60, field, lambda: self._scroll_to(field))

    def _check_judge(self, dataset: Dataset) -> None:
        items = dataset.items[: self.form.advanced.limit.value() or None]
        prompts = self.data.prompts.value
        folder = self.data.official_dir
        self._last_request = lambda: self._check_judge(dataset)
        offer_check(
            self,
            self.judge,
            template=None,
            item_count=len(items),
            load=lambda task: (items, sources.load_prompts(prompts, dataset, folder, task)),
            limits=self.form.limits(),
        )

    # The run

    def submit(self) -> None:
        self._last_request = self.submit
        self._when_ready(self._prepare)

    def _prepare(self, request: _Request) -> None:
        def store(planned: list[PlannedRun]) -> None:
            # The user may yet decline to make a study, and then nothing calls back. By the time
            # that the form wakes, whatever is still going on has a dialog in front of it.
            QTimer.singleShot(_UNTIL_A_DIALOG_SHOWS_MS, self, lambda: self._set_busy(False))
            self._store(self, planned, stored, self._failed)

        def stored(runs: list[Run]) -> None:
            self.form.remember()
            remember_setup(request.setup)
            self.accept()
            self.created.emit(runs, request.setup.max_cost or None)

        self._set_busy(True)
        Busy(self, "Preparing the run", request.plan, store, self._failed)

    def show_problem(self, error: BaseException) -> None:
        if isinstance(error, sources.PromptsUnavailable):
            text = (
                f"{for_a_form(str(error))}\n\nScores with the builtin prompts do not compare "
                "with published ones."
            )
            confirm(self, "No official prompts", text, "Use builtin prompts", self._use_builtin)
        elif isinstance(error, FineError):
            super().show_problem(FineError(for_a_form(str(error))))
        else:
            super().show_problem(error)

    def _use_builtin(self) -> None:
        self.data.prompts.choose("builtin")
        self._last_request()


def _estimate(planned: list[PlannedRun], observed: Observations | None) -> Estimate:
    return sum((estimate_run(plan, run, observed) for plan, run in planned), Estimate())
