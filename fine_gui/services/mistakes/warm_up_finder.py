"""Lends the finder to an audit's warm-up."""

from collections.abc import Iterable

from fine_gui.scoring.audit import Labels
from fine_gui.services.mistakes.finder import Finder, load_finder
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task


class WarmUpFinder:
    """It serves one audit. The finder is slow to load, so that waits until it is needed."""

    def __init__(self, task: Task | None = None) -> None:
        self.task = task or Task()
        self._finder: Finder | None = None

    def load(self, study: Study, view: Snapshot) -> Finder:
        """Once is enough: a warm-up deals only answers that the run had when the audit began."""
        if self._finder is None:
            self._finder = load_finder(study, view, self.task)
        return self._finder

    def least_sure(
        self, study: Study, view: Snapshot, labels: Labels, among: Iterable[int], count: int
    ) -> list[int]:
        finder = self.load(study, view)
        return finder.least_sure(labels, among, count) if finder.can_learn else []
