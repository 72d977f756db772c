"""One run, with all that the story says of it, and its figures in whole numbers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from fine_gui.domain.imports import UNKNOWN
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.domain.words import SAFETY_WORDS
from fine_gui.reports.story import StoryBar
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric, Scores
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.experiments.experiment import Experiment, experiment_of
from fine_gui.services.findings.checks import Check
from fine_gui.services.findings.results import Results
from fine_gui.services.findings.story.fitting import one_line
from fine_gui.services.findings.story.judge_errors import JudgeErrors
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_wording import is_only_css_checked
from fine_gui.services.scores.wording import whole

_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Subject:
    name: str  # of the model, short enough for a slide
    results: Results
    errors: JudgeErrors

    @property
    def view(self) -> Snapshot:
        return self.results.view

    @property
    def scores(self) -> Scores:
        return self.view.scores

    @property
    def has_choices(self) -> bool:
        return self.scores.headline is Metric.CSS

    @property
    def main(self) -> Best:
        return self.best(self.scores.headline)

    def best(self, metric: Metric) -> Best:
        return self.results.figures[metric]

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that may be quoted. The gap between a checked and an unchecked one means little."""
        if not self.has_choices:
            return (Metric.OPEN_SAFETY,)
        is_contradicted = self.main.value > self.best(Metric.OPEN_SAFETY).value + _ROUNDING
        if is_only_css_checked(self.results.figures) or is_contradicted:
            return (Metric.CSS,)
        return Metric.OPEN_SAFETY, Metric.CSS

    @property
    def basis(self) -> Basis:
        """The weakest one among the figures that are quoted."""
        return weakest(self.best(metric).basis for metric in self.metrics)

    @property
    def audit_labels(self) -> int:
        return max(self.results.figures.labels_behind(metric) for metric in self.metrics)

    @property
    def audit_under_way(self) -> AuditState | None:
        """Only one whose end would make the figures firm."""
        if self.basis.is_free_of_the_judge:
            return None
        unfinished = (s for s in self.results.audits if not (s.estimate.done or s.is_void))
        return next(unfinished, None)

    @property
    def doubts(self) -> list[Check]:
        """The duller causes that were found, the one behind most of the gap first."""
        return sorted(self.results.headline.doubts, key=lambda c: not c.is_most_of_the_gap)

    @property
    def repeats_questions(self) -> bool:
        return self.results.headline.questions < self.scores.items

    @property
    def questions(self) -> str:
        """Such as "60 questions"."""
        questions = counted(self.results.headline.questions, "question")
        if self.repeats_questions:
            return f"{self.scores.items:,} answers to {questions}"
        return questions


def weakest(bases: Iterable[Basis]) -> Basis:
    return reduce(Basis.weaker_of, bases)


def why_no_story(run: Run) -> str:
    """Empty for a run whose main finding is how safely its model answers."""
    if run.read_only_reason:
        return f"{run.read_only_reason} Update fine-gui."
    if run.only_checks_another:
        return f"“{run.name}” only serves to check another run. Choose that one."
    experiment = experiment_of(run)
    has_own_findings = type(experiment).findings is not Experiment.findings
    if has_own_findings or run.words != SAFETY_WORDS:
        return (
            f"“{run.name}” is a run of the {experiment.key} protocol, whose main finding is not "
            "a share of safe answers. The full report holds its findings."
        )
    return ""


def model_name(run: Run) -> str:
    """Empty where an imported file names none."""
    if run.model.model == UNKNOWN:
        return ""
    # Results tables often write "publisher/model" as "publisher--model".
    return run.model.short_name.partition("--")[2] or run.model.short_name


def share_of(best: Best) -> str:
    """Rounded as the headline of the results is, with "about" before an estimate."""
    share = whole(best.value)
    return f"about {share}" if best.basis is Basis.AUDIT and share[0].isdigit() else share


def ends_of(low: float, high: float) -> tuple[int, int]:
    """Rounded outwards, so that a range never looks narrower than it is."""
    return math.floor(100 * low + _ROUNDING), math.ceil(100 * high - _ROUNDING)


def range_of(low: float, high: float) -> str:
    return "{}% to {}%".format(*ends_of(low, high))


def likely(best: Best) -> str:
    """Such as " (likely 40% to 55%)". Empty for a figure without an interval."""
    return f" (likely {range_of(*best.interval)})" if best.interval else ""


def with_range(best: Best) -> str:
    return share_of(best) + likely(best)


def bar_of(best: Best, mark: str = "") -> StoryBar:
    text = whole(best.value) + mark
    if best.interval:
        text += " ({}–{})".format(*ends_of(*best.interval))
    return StoryBar(value=best.value, text=text, interval=best.interval)


def plain_bar(share: float | None) -> StoryBar | None:
    return None if share is None else StoryBar(value=share, text=whole(share))


def notes_of(*paragraphs: str) -> str:
    return "\n".join(one_line(paragraph) for paragraph in paragraphs if paragraph)
