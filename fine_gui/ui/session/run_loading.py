"""Reads all that the window needs to show a run. This runs on a worker."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.readings import Reading
from fine_gui.services.review.run_view import (
    ItemTexts,
    RunView,
    awaits_label_by,
    load_part_of_view,
    load_texts,
    load_view,
)
from fine_gui.services.review.stars import starred
from fine_gui.services.runs.sample import opening_judge
from fine_gui.services.studies import Sizes, Study, judge_like, run_lists, sizes

EARLY_FROM = 10_000  # items; a smaller run is read whole in a blink
_EARLY_ITEMS = 40
_EARLY_BEFORE = 10  # how many of those come before the wanted item


class Wanted(NamedTuple):
    """What to show. Each part that is None, or that the study lacks, gets its default."""

    run_id: str | None = None
    judge_id: str | None = None
    position: int | None = None


class EarlyItems(NamedTuple):
    view: RunView  # it knows only these positions
    positions: range


@dataclass(frozen=True, slots=True)
class RunToShow:
    sizes: Sizes
    runs: list[Run]
    removed_runs: list[Run]
    view: RunView | None = None  # None if the study has no runs, or there are only early items
    early_items: EarlyItems | None = None
    position: int = 0  # of the item to show first
    stars: set[int] = field(default_factory=set)
    first_texts: dict[int, ItemTexts] = field(default_factory=dict)


def load_run_to_show(
    study: Study,
    *,
    wanted: Wanted,
    may_be_early: bool,
    shown_before: tuple[Judge, Run] | None,
    reading: Reading,
    annotator: str,
) -> RunToShow:
    """With `may_be_early`, a large run may come with only the items round the first to show."""
    # The sizes come first, so that the poll notices whatever is added during the rest.
    counts = sizes(study)
    runs, removed = run_lists(study)
    named = [run for run in runs if run.id == wanted.run_id]
    candidates = named or [run for run in runs if not run.part_of]
    if not candidates:
        return RunToShow(counts, runs, removed)
    run = candidates[-1]
    lens = Lens(_judge_to_show(study, run, wanted.judge_id, shown_before).id, reading)
    position = wanted.position
    if position is not None and not (named and 0 <= position < run.item_count):
        position = None
    view = None
    early_items = None
    if may_be_early and run.item_count >= EARLY_FROM:
        early_items = _load_early_items(study, run, lens, around=position or 0)
        if position is None:
            position = _first_unlabelled(early_items, annotator)
        with_texts = early_items.positions
    else:
        view = load_view(study, run, lens.judge_id, reading)
        if position is None:
            position = view.first_unlabelled(annotator)
        with_texts = range(position, min(position + 2, run.item_count))
    return RunToShow(
        counts,
        runs,
        removed,
        view=view,
        early_items=early_items,
        position=position,
        stars=starred(study, run),
        first_texts=load_texts(study, run, with_texts),
    )


def _judge_to_show(
    study: Study, run: Run, judge_id: str | None, shown_before: tuple[Judge, Run] | None
) -> Judge:
    for judge in run.judges:
        if judge.id == judge_id and not judge.is_trial:  # a judge on trial has no score
            return judge
    return judge_like(run, *shown_before) if shown_before else opening_judge(study, run)


def _load_early_items(study: Study, run: Run, lens: Lens, around: int) -> EarlyItems:
    first = max(around - _EARLY_BEFORE, 0)
    positions = range(first, min(first + _EARLY_ITEMS, run.item_count))
    return EarlyItems(load_part_of_view(study, run, lens, positions), positions)


def _first_unlabelled(early: EarlyItems, annotator: str) -> int:
    """Or else the first item, since looking further would mean waiting for the whole run."""
    outcomes = early.view.outcomes
    waiting = (at for at in early.positions if awaits_label_by(outcomes[at], annotator))
    return next(waiting, early.positions[0])
