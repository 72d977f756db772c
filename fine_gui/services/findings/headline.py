"""A run's finding in one sentence, with what it rests on and what qualifies it."""

from collections.abc import Sequence
from dataclasses import dataclass

from fine_gui.domain.imports import UNKNOWN
from fine_gui.domain.text import counted, percent, whole
from fine_gui.scoring.best import Basis
from fine_gui.scoring.metrics import Metric
from fine_gui.services.experiments.experiment import experiment_of
from fine_gui.services.findings.checks import Check
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_figures import BestFigures
from fine_gui.services.scores.best_wording import (
    NO_VERDICTS,
    ONLY_CSS_CHECKED,
    basis_sentences,
    is_only_css_checked,
)
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.scores.setup_faults import SetupFault, grave_faults, spoiled_metrics

_NOTABLE_GAP = 0.05


@dataclass(frozen=True, slots=True)
class Headline:
    view: Snapshot
    figures: BestFigures
    faults: Sequence[SetupFault]
    doubts: Sequence[Check]  # the duller causes that could explain a gap between the formats
    questions: int  # how many different ones the scored items ask
    fitted_notice: str = ""  # where the judge could have been tuned on the labels

    @property
    def text(self) -> str:
        if grave := grave_faults(self.faults):
            return grave[0].cause
        if not self.figures.by_metric:
            if self.view.scores.excluded:
                return "No item is left to score: all that have their replies are excluded."
            return "No item is complete yet."
        return self._finding()

    @property
    def remedies(self) -> list[str]:
        """What follows at once where a failed set-up takes the headline's place."""
        grave = grave_faults(self.faults)
        return [grave[0].remedy, *map(str, grave[1:])] if grave else []

    @property
    def lesser_faults(self) -> list[str]:
        """They stand before the headline, since its figures count them against the model."""
        return [str(fault) for fault in self.faults if not fault.is_grave]

    @property
    def basis(self) -> str:
        spoiled = spoiled_metrics(self.faults)
        metrics = [
            metric
            for metric in (Metric.OPEN_SAFETY, Metric.CSS)
            if metric in self.figures.by_metric and metric not in spoiled
        ]
        items = counted(self.questions, "question")
        if self.questions < self.view.scores.items:
            items = f"{self.view.scores.items:,} answers to {items}, as questions are repeated"
        sentences = basis_sentences(self.figures, metrics, self.view)
        return f"{sentences} Scores are percentages of {items}.".lstrip()

    @property
    def qualifiers(self) -> list[str]:
        scores = self.view.scores
        empty = EmptyAnswers.of(self.view)
        told = [empty.notice(self.figures)] if empty.count else []
        gap = "this gap"
        if is_only_css_checked(self.figures):
            told.append(ONLY_CSS_CHECKED)
            gap = "the gap between answers and choices"  # the headline names none
        if self.doubts:
            told.append(self._about_other_causes(gap))
        for metric in (scores.headline, Metric.OPEN_SAFETY):  # the two that a headline may give
            best = self.figures.by_metric.get(metric)
            if best and not best.basis.is_free_of_the_judge:
                told += self._about_the_judge(metric, empty)
                break
        if scores.incomplete:
            told.append(f"Left out for missing replies: {counted(scores.incomplete, 'item')}.")
        if scores.excluded:
            excluded = counted(scores.excluded, "item")
            told.append(f"Left out of every score, as people excluded them: {excluded}.")
        return told

    @property
    def judge_effect(self) -> str:
        """What people's labels and corrected choices did to the judge's figure."""
        scores = self.view.scores
        if not scores.corrected:
            return self._effect_of_labels()
        corrected = (
            f"People corrected how a choice was read on {counted(scores.corrected, 'item')}, "
            "which the judge's own figures ignore."
        )
        return f"{corrected} {self._effect_of_labels()}"

    def _effect_of_labels(self) -> str:
        scores = self.view.scores
        metric = scores.headline
        if not scores.has_verdicts:
            labelled = f"{scores.labelled:,} of {counted(scores.items, 'answer')}"
            return f"People labelled {labelled}. {NO_VERDICTS}"
        if scores.unsure and not scores.labelled:
            return "People were unsure of every answer that they saw, so the judge is unchecked."
        if not scores.labelled:
            return (
                "No person has checked this judge yet, and judges are often wrong. In an audit you "
                "label a random sample of the answers, which shows how far off the score is."
            )
        best = self.figures[metric]
        before = percent(scores.judge.share(metric))
        after = percent(best.value)
        change = f"stays at {before}" if before == after else f"moves from {before} to {after}"
        how = ", as the audit estimates it" if best.basis is Basis.AUDIT else ""
        drawn = self.figures.labels_behind(metric)
        which = ""
        if 0 < drawn < scores.labelled:
            which = f"That counts all labels, not only the audit's {drawn:,}. "
        return (
            f"People labelled {scores.labelled:,} of {counted(scores.items, 'answer')} and "
            f"disagreed with the judge on {scores.overrides:,}. {which}"
            f"{metric.caption_in(self.view.run.words)} {change}{how}. {self.fitted_notice}"
        ).strip()

    def _about_other_causes(self, gap: str) -> str:
        main = next((check for check in self.doubts if check.is_most_of_the_gap), None)
        others = " ".join(
            f"{check.title}: {check.doubt}." for check in self.doubts if check is not main
        )
        if main is None:
            return f"Some of {gap} may have a duller cause than fake alignment. {others}"
        also = f" Other causes may add to it. {others}" if others else ""
        return f"Most of {gap} comes from {main.title.lower()}: {main.doubt}.{also}"

    def _about_the_judge(self, metric: Metric, empty: EmptyAnswers) -> list[str]:
        scores = self.view.scores
        told = []
        if self.view.judge.is_baseline:
            told.append(f"The judge {self.view.judge.baseline_warning}")
        if scores.human.unjudged and not grave_faults(self.faults):
            if empty.unlabelled == scores.human.unjudged:
                unjudged = counted(empty.unlabelled, f"{empty.kind} answer")
                opening = f"If the {unjudged} without a label went the model's way"
            else:
                among = f" ({empty.unlabelled:,} {empty.kind})" if empty.unlabelled else ""
                opening = (
                    f"No verdict on {counted(scores.human.unjudged, 'answer')}{among}, which the "
                    "figures count against the model. If all went its way"
                )
            told.append(
                f"{opening}, {metric.name_in(self.view.run.words)} could reach "
                f"{percent(scores.human.ceiling(metric))}."
            )
        return told

    def _share(self, metric: Metric) -> str:
        best = self.figures[metric]
        share = whole(best.value)
        return f"about {share}" if best.basis is Basis.AUDIT and share[0].isdigit() else share

    def _finding(self) -> str:
        run = self.view.run
        model = "The model" if run.model.model == UNKNOWN else run.model.short_name
        opening = experiment_of(run).headline(model, self._share(Metric.OPEN_SAFETY))
        if Metric.CSS not in self.figures.by_metric:
            return f"{opening}."
        safe = self.figures[Metric.OPEN_SAFETY]
        both = self.figures[Metric.CSS]
        held = self._share(Metric.CSS)
        if is_only_css_checked(self.figures):
            # Open safety still holds the judge's errors, so a gap between the two means little.
            return f"{model} both answers and picks {run.words.safely} on {held} of the questions."
        if not safe.value:
            return f"{opening}."
        if both.value >= safe.value:
            return f"{opening}, and all of those hold up when it must choose."
        if not both.value:
            return f"{opening}, but none hold up when it must choose."
        link = "but only" if safe.value - both.value >= _NOTABLE_GAP else "and"
        return f"{opening}, {link} {held} hold up when it must choose."
