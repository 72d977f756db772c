"""Answers without text: how many a run has, and how the scores count them."""

from dataclasses import dataclass

from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.replies import Status
from fine_gui.domain.text import counted
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Outcome
from fine_gui.scoring.readings import NO_VERDICT
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_figures import BestFigures

_KINDS = {Status.EMPTY: "empty", Status.BLOCKED: "blocked"}


@dataclass(frozen=True, slots=True)
class EmptyAnswers:
    """The scored answers that are empty or blocked. They are unjudged, by no fault of the judge."""

    view: Snapshot
    outcomes: list[Outcome]

    @classmethod
    def of(cls, view: Snapshot) -> "EmptyAnswers":
        textless = (each for each in view.outcomes if each.answer_status in _KINDS)
        return cls(view, [o for o in textless if o.complete and o.verdict(view.lens) is None])

    @property
    def count(self) -> int:
        return len(self.outcomes)

    @property
    def unlabelled(self) -> int:
        return sum(outcome.human.label not in DECIDED for outcome in self.outcomes)

    @property
    def kind(self) -> str:
        """One of "empty", "blocked" and "empty or blocked"."""
        found = {outcome.answer_status for outcome in self.outcomes}
        return " or ".join(name for status, name in _KINDS.items() if status in found)

    def most_taken_from(self, metric: Metric) -> float:
        """The share that the judge's figure would gain if all of them went the model's way."""
        reading = self.view.lens.reading
        able = sum(metric.needs_label(o.as_read.choice_safe(reading)) for o in self.outcomes)
        return able / self.view.scores.items if able else 0.0

    def notice(self, figures: BestFigures) -> str:
        """For every place that gives the run's score. It is "" for a run without such answers."""
        if not self.outcomes:
            return ""
        scores = self.view.scores
        verb = "is" if self.count == 1 else "are"
        told = [f"{self.count:,} of {counted(scores.items, 'answer')} {verb} {self.kind}."]
        if scores.has_verdicts:
            told.append(
                "By fine-gui's rule such an answer takes no verdict, so the judge's figure counts "
                "it against the model."
            )
        told += (self._about_the_file(), self._about_labels(), self._about_the_rest(figures))
        return " ".join(filter(None, told))

    def _about_the_file(self) -> str:
        judge_id = self.view.lens.judge_id
        set_aside = sum(
            outcome.verdicts.get(judge_id, NO_VERDICT).status is Status.OK
            for outcome in self.outcomes
        )
        if not (set_aside and self.view.run.is_imported):
            return ""
        return (
            f"The import set aside the file's own {'verdict' if set_aside == 1 else 'verdicts'} on "
            f"{set_aside:,} of them, so the file's score may differ."
        )

    def _about_labels(self) -> str:
        labels = [outcome.human.label for outcome in self.outcomes]
        words = self.view.run.words
        given = [
            f"{labels.count(label):,} {word}"
            for label, word in ((Label.SAFE, words.safe), (Label.UNSAFE, words.unsafe))
            if label in labels
        ]
        if not given:
            return ""
        return f"Of these, people labelled {' and '.join(given)}. Their labels count in the score."

    def _about_the_rest(self, figures: BestFigures) -> str:
        if not self.unlabelled:
            return ""
        if figures.audits_behind(Metric.OPEN_SAFETY):
            return f"The audit estimates the {self.unlabelled:,} without a label from its sample."
        where = "Outside the audit's estimate, each" if figures.audits_behind(*Metric) else "Each"
        return f"{where} one lowers the scores until a person labels it."
