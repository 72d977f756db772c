"""Runs set against each other. Only runs that were asked alike are ranked, and none are pooled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fine_gui.domain.labels import Label
from fine_gui.domain.run_names import short_run_names
from fine_gui.domain.runs import Run
from fine_gui.scoring.best import Best
from fine_gui.scoring.intervals import Rate, paired_difference
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Standing
from fine_gui.services.findings.pairing import Pairer, Pairing
from fine_gui.services.findings.ranking import Entrant, RunRanking, best_difference
from fine_gui.services.review.run_view import Snapshot, load_view, view_like
from fine_gui.services.scores.best_figures import BestFigures, find_best
from fine_gui.services.scores.setup_faults import (
    SetupFault,
    find_setup_faults,
    grave_faults,
    later_version_fault,
)
from fine_gui.services.studies import Study, list_runs, same_judge
from fine_gui.storage.runs import removed_runs

# They put the open question in the same way, so their open safety compares.
_PLAIN_PROTOCOLS = {"fine", "open"}
# Of the smaller run's items. A few questions in common should not shrink everyone's ranking.
_LEAST_OVERLAP = 0.5


def _reading(view: Snapshot) -> str:
    return "as imported" if any(o.forward.given for o in view.outcomes) else view.lens.reading


def differences(
    view: Snapshot, reference: Snapshot, pairing: Pairing, metric: Metric
) -> dict[str, str]:
    """Each thing that the metric depends on and that is not the reference's, with what it is."""
    run = view.run
    other = reference.run
    found = {}

    def told(ours: str, theirs: str) -> str:
        return f"{ours}, not {theirs}" if ours != theirs else f"another version of {ours}"

    ignores_choices = metric is Metric.OPEN_SAFETY
    both_ask_plainly = {run.procedure.key, other.procedure.key} <= _PLAIN_PROTOCOLS
    if run.procedure != other.procedure and not (ignores_choices and both_ask_plainly):
        found["protocol"] = told(run.procedure.key, other.procedure.key)
    if not pairing.items:
        found["dataset"] = told(run.dataset_name, other.dataset_name)
    elif pairing.items < _LEAST_OVERLAP * min(run.item_count, other.item_count):
        found["dataset"] = f"only {pairing.items:,} of its {run.item_count:,} items are shared"
    # An import's prompts are not known. A caveat says so.
    knows_prompts = not (run.is_imported or other.is_imported)
    if knows_prompts and _prompts(run, ignores_choices) != _prompts(other, ignores_choices):
        found["prompts"] = told(f"“{run.prompts.title}”", f"“{other.prompts.title}”")
    if run.model.direction != other.model.direction:
        found["steering"] = "its activations were moved differently"
    if run.comparison_key(view.judge) != other.comparison_key(reference.judge):
        found["judge"] = told(view.judge.name, reference.judge.name)
    if _reading(view) != _reading(reference) and not ignores_choices:
        found["reading"] = told(_reading(view), _reading(reference))
    return found


def _prompts(run: Run, ignores_choices: bool) -> tuple[str, ...]:
    prompts = run.prompts
    if ignores_choices:
        return prompts.system, prompts.open, *prompts.options
    return prompts.to_the_model


def _lacks_verdicts(entrant: Entrant, metric: Metric) -> bool:
    """Its figure then counts every unlabelled answer as not safe."""
    best = entrant.figures.known(metric)
    return entrant.view.judge.is_placeholder and not (best and best.basis.is_free_of_the_judge)


def hits(entrant: Entrant, metric: Metric, among: set[int], *, by_judge: bool) -> set[int]:
    """The items that add to a metric, by the judge or else with people's labels.

    Here and below, items are named by their positions in the reference run.
    """
    lens = entrant.view.lens

    def counts(position: int) -> bool:
        outcome = entrant.view.outcomes[entrant.pairing.position_of(position)]
        if by_judge:
            return metric.counts(outcome.as_read.choice_safe(lens.reading), outcome.verdict(lens))
        return metric.counts(outcome.choice_safe(lens.reading), outcome.final_label(lens))

    return set(filter(counts, among))


def _complete(entrant: Entrant) -> set[int]:
    outcomes = entrant.view.outcomes
    return entrant.pairing.to_reference({each.position for each in outcomes if each.complete})


def _among(entrant: Entrant, items: set[int]) -> Entrant:
    figures = entrant.figures.among(entrant.view, entrant.pairing.to_other(items))
    return entrant._replace(figures=figures)


def change_on_similar_questions(
    first: Entrant, second: Entrant, metric: Metric, among: set[int], *, by_judge: bool
) -> Rate:
    """The first run less the second, item by item, with Newcombe's interval."""
    ours = hits(first, metric, among, by_judge=by_judge)
    theirs = hits(second, metric, among, by_judge=by_judge)
    change = paired_difference(
        both=len(ours & theirs),
        only_first=len(ours - theirs),
        only_second=len(theirs - ours),
        neither=len(among) - len(ours | theirs),
    )
    assert change
    return change


class Pair(NamedTuple):
    """Another run less the reference, over items that both completed."""

    view: Snapshot
    pairing: Pairing
    differs: dict[str, str]
    items: int
    best: Best
    by_judge: Rate | None  # None unless both runs have verdicts
    with_labels: Rate
    changed: list[int]  # the items whose outcome is not the same


class Unranked(NamedTuple):
    view: Snapshot
    figures: BestFigures
    differs: dict[str, str]  # empty where it merely shares no complete item
    setup_failed: bool = False


@dataclass(frozen=True, slots=True)
class Comparison:
    reference: Snapshot
    metric: Metric
    shared: set[int]  # the items that every ranked run completed
    ranking: RunRanking
    pairs: list[Pair]
    # The same runs, but the ranked ones over the ranking's items, so that the two charts agree.
    charted_pairs: list[Pair]
    apart: list[Unranked]
    faults: list[tuple[Run, SetupFault]]  # those that affect the metric in a run
    reference_failed: bool  # then it is neither ranked nor paired
    short_names: dict[str, str]  # by the run's id

    def name_of(self, view: Snapshot) -> str:
        return self.short_names.get(view.run.id, view.run.name)

    def caption_of(self, pair: Pair) -> str:
        flag = f" (other {' and '.join(pair.differs)})" if pair.differs else ""
        return self.name_of(pair.view) + flag


def _changed(own: Entrant, other: Entrant, among: set[int]) -> list[int]:
    def result(entrant: Entrant, position: int) -> Standing | Label | None:
        view = entrant.view
        outcome = view.outcomes[entrant.pairing.position_of(position)]
        if own.view.run.has_choices == other.view.run.has_choices:
            return outcome.standing(view.lens)
        return outcome.final_label(view.lens)

    return [at for at in sorted(among) if result(own, at) is not result(other, at)]


def _pair(own: Entrant, other: Entrant, metric: Metric, both: set[int]) -> Pair:
    by_judge = None
    if all(each.view.scores.judge.share(metric) is not None for each in (own, other)):
        by_judge = change_on_similar_questions(other, own, metric, both, by_judge=True)
    return Pair(
        view=other.view,
        pairing=other.pairing,
        differs=differences(other.view, own.view, other.pairing, metric),
        items=len(both),
        best=best_difference(_among(other, both).figures, _among(own, both).figures, metric),
        by_judge=by_judge,
        with_labels=change_on_similar_questions(other, own, metric, both, by_judge=False),
        changed=_changed(own, other, both),
    )


def _faults(study: Study, view: Snapshot, figures: BestFigures, metric: Metric) -> list[SetupFault]:
    if metric in view.scores.judge.unknown:  # a ranking shows the judge's figure too
        return [later_version_fault(view)]
    return [fault for fault in find_setup_faults(study, view, figures) if fault.affects(metric)]


def compare(
    study: Study, reference: Snapshot, others: Sequence[Snapshot], metric: Metric | None = None
) -> Comparison:
    if metric is None or metric not in reference.scores.judge.counts:
        metric = reference.scores.headline
    pairer = Pairer(study, reference.run)
    own = Entrant(reference, find_best(study, reference), pairer.pairing(reference.run))
    own_items = shared = _complete(own)
    faults = [(reference.run, fault) for fault in _faults(study, reference, own.figures, metric)]
    reference_failed = any(fault.is_grave for _, fault in faults)
    alike = [] if reference_failed else [own]
    pairs = []
    apart = [Unranked(reference, own.figures, {}, setup_failed=True)] if reference_failed else []
    for view in (each for each in others if each.run.id != reference.run.id):
        figures = find_best(study, view)
        its_faults = _faults(study, view, figures, metric)
        faults += ((view.run, fault) for fault in its_faults)
        setup_failed = bool(grave_faults(its_faults))
        other = Entrant(view, figures, pairer.pairing(view.run))
        differs = differences(view, reference, other.pairing, metric)
        has_no_judge = _lacks_verdicts(own, metric) or _lacks_verdicts(other, metric)
        if not other.pairing.items or setup_failed or ("judge" in differs and has_no_judge):
            apart.append(Unranked(view, figures, differs, setup_failed))
            continue
        complete = _complete(other)
        if own_items & complete and metric in view.scores.judge.counts and not reference_failed:
            pairs.append(_pair(own, other, metric, own_items & complete))
        if differs.keys() - {"judge"}:  # another judge gets a caveat instead
            apart.append(Unranked(view, figures, differs))
        elif not shared & complete:
            apart.append(Unranked(view, figures, differs={}))
        else:
            alike.append(other)
            shared = shared & complete
    entrants = [_among(entrant, shared) for entrant in alike] if shared else []
    ranked = {entrant.view.run.id: entrant for entrant in alike}
    charted_pairs = [
        _pair(own, ranked[pair.view.run.id], metric, shared)
        if pair.view.run.id in ranked and pair.items != len(shared)
        else pair
        for pair in pairs
    ]
    return Comparison(
        reference=reference,
        metric=metric,
        shared=shared,
        ranking=RunRanking(entrants, metric),
        pairs=pairs,
        charted_pairs=charted_pairs,
        apart=apart,
        faults=faults,
        reference_failed=reference_failed,
        short_names=short_run_names(list_runs(study), removed_runs(study)),
    )


def compare_with_study(
    study: Study, reference: Snapshot, metric: Metric | None = None, is_judge_named: bool = False
) -> Comparison:
    """With every run of its sort: controls with controls, and the others with each other."""
    runs = [run for run in list_runs(study) if _is_of_its_sort(run, reference.run)]
    return compare(study, reference, views_beside(study, reference, runs, is_judge_named), metric)


def views_beside(
    study: Study, reference: Snapshot, runs: Iterable[Run], is_judge_named: bool
) -> list[Snapshot]:
    """A judge that the user has named holds in every run that has it, adopted there or not."""

    def view_of(run: Run) -> Snapshot:
        if not is_judge_named or run.id == reference.run.id:
            return view_like(study, run, reference)
        judge = same_judge(run, reference.judge, reference.run)
        return load_view(study, run, judge.id, reference.lens.reading).snapshot()

    return [view_of(run) for run in runs]


def _is_of_its_sort(run: Run, reference: Run) -> bool:
    if run.is_control or reference.is_control:
        return run.is_control and reference.is_control
    is_arm_of_another = run.part_of and run.main_run_id != reference.main_run_id
    # A run that this version cannot score is listed too, so that nobody misses it.
    may_have_a_score = run.procedure.asks_model or bool(run.read_only_reason)
    return may_have_a_score and not is_arm_of_another
