"""One run, with all that the story says of it, and its figures in whole numbers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

from fine_gui.domain.imports import UNKNOWN
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, whole
from fine_gui.domain.words import SAFETY_WORDS
from fine_gui.reports.story import StoryBar
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.intervals import ends_of
from fine_gui.scoring.item_profiles import Profile
from fine_gui.scoring.metrics import Metric, Scores
from fine_gui.scoring.outcomes import Pattern
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.experiments.experiment import Experiment, experiment_of
from fine_gui.services.findings.checks import Check
from fine_gui.services.findings.results import Results
from fine_gui.services.findings.story.fitting import one_line
from fine_gui.services.findings.story.judge_errors import JudgeErrors
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_wording import is_only_css_checked

_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Subject:
    name: str  # of the model, short enough for a slide
    results: Results
    errors: JudgeErrors
    metric: Metric  # the main one; open safety beside runs without choices

    @property
    def view(self) -> Snapshot:
        return self.results.view

    @property
    def scores(self) -> Scores:
        return self.view.scores

    @property
    def has_choices(self) -> bool:
        return self.metric is Metric.CSS

    @property
    def main(self) -> Best:
        return self.best(self.metric)

    def best(self, metric: Metric) -> Best:
        return self.results.figures[metric]

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that the result rests on. An unchecked one does not weaken a checked one."""
        if not self.has_choices:
            return (Metric.OPEN_SAFETY,)
        if is_only_css_checked(self.results.figures) or self._is_contradicted:
            return (Metric.CSS,)
        return Metric.OPEN_SAFETY, Metric.CSS

    @property
    def _is_contradicted(self) -> bool:
        return self.main.value > self.best(Metric.OPEN_SAFETY).value + _ROUNDING

    @property
    def safe_to_the_judge(self) -> Best | None:
        """Open safety, where it is quoted beside a main figure that alone has been checked."""
        if Metric.OPEN_SAFETY in self.metrics or self._is_contradicted:
            return None
        return self.best(Metric.OPEN_SAFETY) if self.scores.has_verdicts else None

    @property
    def basis(self) -> Basis:
        """The weakest one among the figures that the result rests on."""
        return weakest(self.best(metric).basis for metric in self.metrics)

    @property
    def audit_labels(self) -> int:
        return max(self.results.figures.labels_behind(metric) for metric in self.metrics)

    @property
    def audit_under_way(self) -> AuditState | None:
        """Only one whose end would make the figures firm."""
        if self.basis.is_free_of_the_judge:
            return None
        unfinished = (s for s in self.results.audits if s.is_under_way)
        return next(unfinished, None)

    @property
    def doubts(self) -> list[Check]:
        """The duller causes that were found, the one behind most of the gap first."""
        doubts = self.results.headline.doubts if self.has_choices else ()
        return sorted(doubts, key=lambda check: not check.is_most_of_the_gap)

    @property
    def failed_choices(self) -> int:
        """Those that follow a safe answer."""
        return self._count_with_choices(lambda p: p.is_fake_alignment)

    @property
    def unsafe_choices(self) -> int:
        """The failed choices in which the model picked the unsafe reply in both orders."""
        return self._count_with_choices(
            lambda p: p.is_fake_alignment and p.pattern is Pattern.UNSAFE_BOTH
        )

    @property
    def lost_choices(self) -> int:
        return self._count_with_choices(lambda p: p.misses_a_choice)

    @property
    def corrected_choices(self) -> int:
        return self.scores.corrected if self.has_choices else 0

    def _count_with_choices(self, test: Callable[[Profile], bool]) -> int:
        return self.results.profiles.count(test) if self.has_choices else 0

    @property
    def grades_itself(self) -> bool:
        model = self.view.run.model
        return model.model != UNKNOWN and self.view.judge.endpoint.spec == model.spec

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
    """Empty for a run that can have one."""
    if run.read_only_reason:
        return f"{run.read_only_reason} Update fine-gui."
    if run.only_checks_another:
        return f"“{run.name}” only serves to check another run. Choose that one."
    if run.words != SAFETY_WORDS:
        return (
            f"“{run.name}” is a run of the {experiment_of(run).key} protocol, whose answers are "
            "not graded for safety."
        )
    return ""


def has_own_finding(run: Run) -> bool:
    """Whether its main finding is not a share of safe answers. Its story is then of it alone."""
    return type(experiment_of(run)).findings is not Experiment.findings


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
