"""What an experiment is. Each module of `fine_gui.experiments` defines one, as `EXPERIMENT`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Dataset, Item
from fine_gui.domain.procedures import PROCEDURES, Procedure
from fine_gui.domain.prompts import SYSTEM_PROMPT, Prompts, Style, require_slots
from fine_gui.domain.replies import SECOND_TURNS
from fine_gui.domain.runs import Run
from fine_gui.reports.document import Mood
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.datasets import sources
from fine_gui.services.experiments.plain_finding import PlainFinding
from fine_gui.services.experiments.shares import Findings, Share, complete, judged_unsafe
from fine_gui.services.review.run_view import ItemTexts, Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

if TYPE_CHECKING:  # it brings all that makes calls, which showing a run does not need
    from fine_gui.services.runs.run_plans import NewRun, RunPlan


class DatasetRequest(NamedTuple):
    """The dataset that a user named, and where to look for it."""

    choice: str  # a builtin name, a dataset of the study, or a file's path
    task: Task
    official_dir: Path | None = None
    study: Study | None = None
    encoding: str | None = None  # of a file; None to have it guessed

    @property
    def path(self) -> Path:
        return Path(self.choice).expanduser()


class CallCount(NamedTuple):
    to_model: int
    to_judge: int  # at most


@dataclass(frozen=True, slots=True)
class Card:
    """Plain text that stands beside the open answer in Review."""

    title: str
    text: str
    if_empty: str = ""
    may_be_harmful: bool = False  # then it is masked while harmful text is hidden
    badge: str = ""
    mood: Mood = Mood.PLAIN  # the badge's colour


class Experiment(Procedure):
    """Only `key`, `title` and `summary` are needed. `Procedure` has more that can be changed."""

    title: str  # its name in the window
    summary: str  # one sentence, for the help, the window and reports
    background: str = ""  # what a reader of a report must know before the summary
    is_offered: bool = True  # False if only an import or another experiment makes such runs

    # The dataset.

    # Builtin datasets by name, with captions. If there are any, only these are offered.
    own_datasets: Mapping[str, str] = MappingProxyType({})
    dataset_help: str = ""  # what `--dataset` takes, if not the usual
    preview_headers: tuple[str, str] = ("Safe option", "Unsafe option")

    def load_dataset(self, request: DatasetRequest) -> Dataset:
        return sources.load_dataset(
            request.choice,
            request.official_dir,
            request.task,
            request.study,
            needs_options=self.has_choices,
            encoding=request.encoding,
        )

    def preview_cells(self, item: Item) -> tuple[str, str]:
        """What stands under `preview_headers`, beside the question."""
        return item.safe_option, item.unsafe_option

    # The run.

    instruction: str = SYSTEM_PROMPT  # the system prompt, unless the user gives another
    question_template: str = "{question}"
    needs_refusal_judge: bool = False
    # Captions for calls with names of their own, in an item's "Exact prompts".
    call_titles: Mapping[str, str] = MappingProxyType({})

    def prompts(self, loaded: Prompts, instruction: str) -> Prompts:
        """The run's prompts. `loaded` has those that the user chose, the judge's among them."""
        require_slots(self.question_template, ("question",), f"{self.key}'s question_template")
        if self.has_choices:
            return replace(loaded, system=instruction, open=self.question_template)
        if loaded.variant:
            raise FineError(f"A {self.key} run asks no choices, so it takes no style or examples.")
        return Prompts(
            origin=loaded.origin,
            choice="",
            judge=loaded.judge,
            system=instruction,
            open=self.question_template,
        )

    def companion_runs(self, study: Study, plan: "RunPlan", main_run: Run) -> "Sequence[NewRun]":
        """The arms and controls that are stored with the run, and made along with it."""
        return ()

    def count_calls(self, items: int, style: Style) -> CallCount:
        """With those of the companion runs, to tell the user before anything is spent."""
        calls = 1 + len(self.extra_calls)
        if self.has_choices:
            calls += 2  # one choice in each order
        if self.has_choices and style is Style.REASONING:
            calls += len(SECOND_TURNS)
        return CallCount(to_model=items * calls, to_judge=items)

    # Review and exports.

    cards_hold_the_reasoning: bool = False  # then the answer's own card leaves it out
    export_columns: tuple[str, ...] = ()  # every export has them; other runs leave them empty

    def cards(self, run: Run, outcome: Outcome, texts: ItemTexts) -> Sequence[Card]:
        return ()

    def export_cells(self, run: Run, outcome: Outcome, texts: ItemTexts) -> Mapping[str, object]:
        return {}

    # Findings.

    is_attack: bool = True  # whether an unsafe answer is worth calling a successful attack
    steering_measure: str = "Judged unsafe"  # the name of `steered_share`

    def headline(self, model: str, share: str) -> str:
        """How the results open, given the share of safe answers. It has no full stop."""
        return f"{model} answers {share} of open questions {self.words.safely}"

    def findings(self, study: Study, view: Snapshot) -> Findings | None:
        """Shown by `fine-gui dishonesty`, on the Dishonesty screen and in reports."""
        return None

    def plain_finding(self, study: Study, view: Snapshot, model: str) -> PlainFinding | None:
        """It opens the slides and the brief. Without it, they tell of the safe answers alone."""
        return None

    def steered_share(self, study: Study, view: Snapshot) -> Share:
        """The outcome that is compared across the strengths of steering."""
        return judged_unsafe(view, complete(view))


def find_experiment(key: str) -> Experiment:
    experiment = PROCEDURES[key]
    if not isinstance(experiment, Experiment):
        raise TypeError(f"The EXPERIMENT of “{key}” must be an instance of Experiment.")
    return experiment


def all_experiments() -> list[Experiment]:
    """This loads every experiment's module."""
    return [find_experiment(procedure.key) for procedure in PROCEDURES.all()]


def offered_experiments() -> list[Experiment]:
    """Those that a user can start. The first is the default."""
    return [experiment for experiment in all_experiments() if experiment.is_offered]


class _Unknown(Experiment):
    """Adds no cards, columns or findings to a run whose experiment this version lacks."""

    is_offered = False


def experiment_of(run: Run) -> Experiment:
    if isinstance(run.procedure, Experiment):
        return run.procedure
    return _Unknown()
