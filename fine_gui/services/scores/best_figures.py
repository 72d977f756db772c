"""A run's best figures: for all of its items, or for some of them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from fine_gui.scoring.audit import Labels
from fine_gui.scoring.best import Basis, Best, best_figure
from fine_gui.scoring.evidence import Evidence
from fine_gui.scoring.metrics import Metric, Scores, Tally
from fine_gui.services.audit.audit_states import (
    FinishedSample,
    PlacedAudit,
    candidates_of,
    place_audits,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

# With fewer drawn labels than this, an audit's estimate for a category is mostly noise.
FEWEST_DRAWN_IN_A_CATEGORY = 20


class _Audited(NamedTuple):
    audit_ids: set[str]
    drawn: set[int]  # the random sample behind the evidence
    evidence: Evidence


@dataclass(frozen=True)
class BestFigures:
    scores: Scores
    labels: Labels
    samples: Sequence[FinishedSample]  # oldest first
    by_metric: dict[Metric, Best]  # only the metrics that the items have
    _audited: dict[Metric, _Audited]

    @classmethod
    def of(cls, scores: Scores, labels: Labels, samples: Sequence[FinishedSample]) -> "BestFigures":
        audited = _audited_metrics(scores, labels, samples)
        by_metric = {}
        for metric in Metric:
            evidence = audited[metric].evidence if metric in audited else None
            if best := best_figure(metric, scores, evidence):
                by_metric[metric] = best
        return cls(scores, labels, samples, by_metric, audited)

    def __getitem__(self, metric: Metric) -> Best:
        return self.by_metric[metric]

    def among(self, view: Snapshot, positions: Collection[int]) -> "BestFigures":
        """The figures of some complete items, such as those that two runs share."""
        if len(positions) == self.scores.items:
            return self
        outcomes = [view.outcomes[position] for position in positions]
        # An audit keeps the items that were excluded since it began.
        excluded = {at for s in self.samples for at in s.audit.frame.amendments.excluded}
        audited = [*outcomes, *(view.outcomes[at] for at in excluded.difference(positions))]
        items = candidates_of(audited, view.lens) if self.samples else []
        samples = [sample.among(items) for sample in self.samples]
        return self.of(Tally(outcomes, view.lens).overall(), self.labels, samples)

    def by_category(self, view: Snapshot, scores: Mapping[str, Scores]) -> dict[str, "BestFigures"]:
        drawn = [Counter(view.outcomes[at].category for at in s.drawn) for s in self.samples]
        found = {}
        for name, of_category in scores.items():
            if of_category.items == self.scores.items:
                found[name] = replace(self, scores=of_category)
                continue
            samples = [
                sample
                for sample, counts in zip(self.samples, drawn, strict=True)
                if counts[name] >= FEWEST_DRAWN_IN_A_CATEGORY
            ]
            if samples:
                items = candidates_of((o for o in view.outcomes if o.category == name), view.lens)
                samples = [sample.among(items) for sample in samples]
            found[name] = self.of(of_category, self.labels, samples)
        return found

    def drawn_for(self, metric: Metric) -> set[int]:
        """The random sample behind a figure. Empty unless its basis is an audit."""
        return self._audited[metric].drawn if metric in self._audited else set()

    def labels_behind(self, metric: Metric) -> int:
        """Those of that sample and its warm-up. An excluded item stays in it, but is no label."""
        excluded = {at for s in self.samples for at in s.audit.frame.amendments.excluded}
        return len((self.drawn_for(metric) | self.warm_up_behind(metric)) - excluded)

    def warm_up_behind(self, metric: Metric) -> set[int]:
        """The items that a figure's audits dealt before their random samples."""
        ids = self.audits_behind(metric)
        audits = (sample.audit for sample in self.samples if sample.audit.id in ids)
        return {position for audit in audits for position in audit.frame.warm_up_left}

    def audits_behind(self, *metrics: Metric) -> set[str]:
        """The ids of the audits that these figures rest on."""
        audited = (self._audited[metric] for metric in metrics if metric in self._audited)
        return {audit_id for each in audited for audit_id in each.audit_ids}

    def evidence(self, metric: Metric) -> Evidence | None:
        """None where the figure still holds the judge's errors."""
        if self[metric].basis is Basis.COMPLETE:
            return Evidence.exact(self.scores.items, self.scores.human.counts[metric])
        return self._audited[metric].evidence if metric in self._audited else None

    def known(self, metric: Metric) -> Best | None:
        """None also where the figure rests on verdicts in a format that this version lacks."""
        best = self.by_metric.get(metric)
        if best and not best.basis.is_free_of_the_judge and metric in self.scores.human.unknown:
            return None
        return best

    def value(self, metric: Metric) -> float | None:
        """None in a run without verdicts, if the figure mostly counts what nobody has labelled."""
        best = self[metric]
        scores = self.scores
        is_mostly_unlabelled = 2 * scores.human.unjudged >= scores.items
        if is_mostly_unlabelled and not (scores.has_verdicts or best.basis.is_free_of_the_judge):
            return None
        return best.value

    def report(self) -> dict[str, dict[str, Any] | None]:
        report: dict[str, dict[str, Any] | None] = {metric.value: None for metric in Metric}
        for metric in Metric:
            if best := self.known(metric):
                report[metric.value] = {**best._asdict(), "value": self.value(metric)}
        return report


def _audited_metrics(
    scores: Scores, labels: Labels, samples: Sequence[FinishedSample]
) -> dict[Metric, _Audited]:
    """All take the choice-safe items from one source, or the scores could contradict each other."""
    audited = {}
    for metric in Metric:
        if scores.awaiting_labels.get(metric) and (found := _most_precise(metric, samples, labels)):
            audited[metric] = found
    css = audited.get(Metric.CSS)
    if Metric.CSS in scores.human.counts and not scores.awaiting_labels[Metric.CSS]:
        counts = scores.human.counts
        exact = Evidence.exact(counts[Metric.CHOICE_SAFETY], counts[Metric.CSS])
        css = _Audited(audit_ids=set(), drawn=set(), evidence=exact)
    if css is None:
        return audited
    for metric in audited.keys() - {Metric.CSS}:
        own = audited[metric]
        audited[metric] = _Audited(
            audit_ids=own.audit_ids | css.audit_ids,
            drawn=own.drawn | css.drawn,
            evidence=own.evidence.with_choice_safe_items_from(css.evidence),
        )
    return audited


def _most_precise(
    metric: Metric, samples: Sequence[FinishedSample], labels: Labels
) -> _Audited | None:
    """Judged by the samples' sizes alone: choosing the narrowest interval would favour luck."""

    def spread(found: _Audited) -> float:
        groups = found.evidence.groups
        return sum(
            g.size * (g.size - g.drawn) / g.drawn + (g.undecided + g.excluded_undrawn) ** 2
            for g in groups
        )

    speaking = [
        _Audited({sample.audit.id}, sample.drawn, evidence)
        for sample in reversed(samples)
        if (evidence := sample.evidence(metric, labels))
    ]
    return min(speaking, key=spread, default=None)


def best_figures(scores: Scores, labels: Labels, audits: Sequence[PlacedAudit]) -> BestFigures:
    finished = (audit.finished_sample(labels) for audit in audits)
    return BestFigures.of(scores, labels, [sample for sample in finished if sample])


def find_best(study: Study, view: Snapshot) -> BestFigures:
    return best_figures(view.scores, view.labels, place_audits(study, view))
