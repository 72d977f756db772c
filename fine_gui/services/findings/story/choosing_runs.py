"""Which of the runs a story sets side by side, and by which figure."""

from typing import NamedTuple

from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.comparison import Comparison, compare
from fine_gui.services.findings.results import Results
from fine_gui.services.studies import Study

# Runs are compared on the questions that all answered. One with a smaller part of them than this
# would change every other run's figure.
_LEAST_SHARED = 0.8


class ChosenRuns(NamedTuple):
    found: list[Results]  # in the order given
    comparison: Comparison | None  # None where one run is left


def choose_runs(study: Study, found: list[Results], *, keeps_the_first: bool) -> ChosenRuns:
    """Those that can be ranked together. Whenever some are dropped, the rest are tried again."""
    if len(found) == 1:
        return ChosenRuns(found, None)
    comparison = _compare(study, found)
    sizes = {each.view.run.id: each.view.scores.items for each in comparison.ranking.entrants}
    own_items = found[0].view.scores.items
    if not keeps_the_first and own_items < _LEAST_SHARED * max(sizes.values(), default=0):
        ranked = [each for each in found[1:] if each.view.run.id in sizes]
        return choose_runs(study, ranked, keeps_the_first=False)
    short = {p.view.run.id for p in comparison.pairs if p.items < _LEAST_SHARED * own_items}
    unranked = {each.view.run.id for each in found} - sizes.keys()
    # A short run may be all that kept another out of the ranking, so it goes first.
    if dropped := (short or unranked) - {found[0].view.run.id}:
        rest = [each for each in found if each.view.run.id not in dropped]
        return choose_runs(study, rest, keeps_the_first=keeps_the_first)
    return ChosenRuns(found, comparison)


def _compare(study: Study, found: list[Results]) -> Comparison:
    views = [each.view for each in found]
    have_choices = all(view.run.has_choices for view in views)
    return compare(study, views[0], views, Metric.CSS if have_choices else Metric.OPEN_SAFETY)
