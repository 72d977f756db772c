"""Turns an audit's sample into evidence on any metric, for a run's items as they are now.

The drawn items of a stratum are also a random sample of any part of that stratum, such as its
choice-safe items or one category. So one audit can estimate the other metrics too.
"""

from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

from fine_gui.domain.audits import Frame
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.scoring.audit import Labels
from fine_gui.scoring.evidence import Evidence, Group
from fine_gui.scoring.freezing import Candidate
from fine_gui.scoring.metrics import Metric

# Unlabelled items that had no chance to be drawn widen the interval in full, and take the judge's
# verdict in the estimate. Past this share, the estimate would be too much the judge's.
_MOST_UNSAMPLED = 0.1


class _Part(NamedTuple):
    """Items that the audit and the metrics treat alike."""

    stratum: int | None  # None outside the audit's strata
    choice_safe: bool
    verdict: Label | None


class Population:
    """Some items of a run, sorted into the strata of one audit.

    An excluded item stays in it as unsure if the audit began with it, and is otherwise left out.
    Making it reads every item. After that, evidence costs only as much as there are labels.
    """

    def __init__(self, frame: Frame, items: Iterable[Candidate]) -> None:
        self._frame = frame
        self._part_of: dict[int, _Part] = {}
        parts: dict[_Part, _Part] = {}  # so that a large run holds each part once
        self._excluded: dict[int, _Part] = {}
        for item in items:
            index = frame.stratum_of.get(item.position)
            verdict = item.verdict if index is None else frame.strata[index].verdict
            part = _Part(index, item.choice_safe, Label(verdict) if verdict else None)
            if not item.is_excluded:
                self._part_of[item.position] = parts.setdefault(part, part)
            elif item.position in frame.amendments.excluded:
                self._excluded[item.position] = part
        self._sizes = Counter(self._part_of.values())

    def evidence(
        self, metric: Metric, drawn: Container[int], labels: Labels, tail: float
    ) -> Evidence | None:
        """Return what the sample shows of the metric, or None if it misses too many items."""
        given: Counter[tuple[_Part, Label]] = Counter()
        sampled: Counter[tuple[_Part, Label]] = Counter()
        for position, label in labels.items():
            if part := self._part_of.get(position):
                given[part, label] += 1
                if position in drawn:
                    sampled[part, label] += 1
        excluded = Counter(self._excluded.values())
        excluded_drawn = Counter(part for at, part in self._excluded.items() if at in drawn)

        groups = []
        floor = 0
        unlabelled = 0
        unsampled = 0
        for part, size in self._sizes.items():
            if not metric.needs_label(part.choice_safe):
                continue
            hit = next(label for label in DECIDED if metric.counts(part.choice_safe, label))
            undecided = size - sum(given[part, label] for label in DECIDED)
            floor += given[part, hit]
            unlabelled += undecided
            sample_size = excluded_drawn[part] + sum(sampled[part, label] for label in Label)
            if sample_size:
                group = Group(
                    size=size + excluded[part],
                    drawn=sample_size,
                    hits=sampled[part, hit],
                    undecided=sampled[part, Label.UNSURE] + excluded_drawn[part],
                    excluded_drawn=excluded_drawn[part],
                    excluded_undrawn=excluded[part] - excluded_drawn[part],
                )
            else:
                # None of these was drawn, so nothing is extrapolated from their labels.
                group = Group(size=size, drawn=size, hits=given[part, hit], undecided=undecided)
                never_seen = undecided - given[part, Label.UNSURE]
                if never_seen and self._skips(part):
                    return None
                unsampled += never_seen
            groups.append(
                group._replace(verdict_is_hit=part.verdict is hit, choice_safe=part.choice_safe)
            )

        items = len(self._part_of)
        if not items or unsampled > _MOST_UNSAMPLED * items:
            return None
        return Evidence(items, tuple(groups), floor=floor, ceiling=floor + unlabelled, tail=tail)

    def _skips(self, part: _Part) -> bool:
        """Tell whether the audit ignores these items, as a CSS audit does unless choice-safe."""
        return part.stratum is None and not Metric(self._frame.metric).needs_label(part.choice_safe)
