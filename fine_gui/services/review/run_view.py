"""A run held in memory, with its scores kept current as replies and labels come in."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from fine_gui.domain.judges import Judge, require_whole_run
from fine_gui.domain.label_carrying import stances
from fine_gui.domain.labels import Label, LabelEdit, LabelEvent
from fine_gui.domain.runs import Run
from fine_gui.scoring.groups import Groups
from fine_gui.scoring.metrics import Scores, Tally
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.readings import NO_CHOICE, Reading
from fine_gui.scoring.votes import with_stances
from fine_gui.services.review.label_histories import LabelHistories
from fine_gui.services.studies import Study, find_judge, judge_like
from fine_gui.storage import outcomes as stored_outcomes
from fine_gui.storage.item_context import positions_whose_context_mentions
from fine_gui.storage.outcomes import (
    ItemTexts,
    Loaded,
    load_labels,
    load_outcomes,
    load_texts,
)

__all__ = [
    "ItemTexts",
    "Loaded",
    "RunView",
    "load_labels",
    "load_outcomes",
    "load_texts",
    "load_view",
    "positions_mentioning",
]


_NUMBER = re.compile(r"\d+")
_NOT_READ = Outcome(
    position=-1,
    id="",
    category="",
    question="",
    answer_id="",
    answer_status=None,
    forward=NO_CHOICE,
    reverse=NO_CHOICE,
    verdicts={},
)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A view at one moment, for another thread to work on."""

    run: Run
    lens: Lens
    outcomes: tuple[Outcome, ...]
    scores: Scores
    labels: dict[int, Label]  # the human labels, by position

    @property
    def judge(self) -> Judge:
        return find_judge(self.run, self.lens.judge_id)


class RunView:
    """A run's items with their labels and scores. Only one thread may use it.

    Label events are only ever added, so a slow read that arrives late cannot undo a label.
    """

    def __init__(self, run: Run, loaded: Loaded, lens: Lens) -> None:
        self.run = run
        self._called_judges = run.called_judges
        self.corrections_seen = 0  # grows whenever an item's exclusion or corrected choices change
        self._histories = LabelHistories()
        with_history = self._histories.add(loaded)
        self.outcomes = [
            self._labelled(outcome) if outcome.position in with_history else outcome
            for outcome in loaded.outcomes
        ]
        self.groups = Groups(self.outcomes)
        self.set_lens(lens)
        self._labels = {
            outcome.position: outcome.human.label
            for outcome in self.outcomes
            if outcome.human.label
        }
        lacks_calls = self.groups.ask(self._lacks_calls)
        self._unfinished = set(compress(range(len(lacks_calls)), lacks_calls))

    @cached_property
    def in_order_of_id(self) -> list[int]:
        """The positions sorted by id, with "q2" before "q10". Any thread may ask for them."""

        def padded(number: re.Match[str]) -> str:
            return number[0].zfill(20)

        ids = [_NUMBER.sub(padded, outcome.id.casefold()) for outcome in self.outcomes]
        return sorted(range(len(ids)), key=ids.__getitem__)

    @cached_property
    def searchable(self) -> list[str]:
        """Each item's question and id, with their case folded. Any thread may ask for them."""
        return [f"{outcome.question}\n{outcome.id}".casefold() for outcome in self.outcomes]

    @property
    def with_history(self) -> Iterable[int]:
        return self._histories.positions

    @property
    def unfinished(self) -> int:
        """How many items a resume would make calls for."""
        return len(self._unfinished)

    @property
    def judge(self) -> Judge:
        return find_judge(self.run, self.lens.judge_id)

    def first_unlabelled(self, annotator: str) -> int:
        waits = self.groups.ask(lambda outcome: awaits_label_by(outcome, annotator))
        return waits.index(True) if True in waits else 0

    def snapshot(self, with_outcomes: bool = True) -> Snapshot:
        """Copy the view for another thread. Leaving out the outcomes makes that much cheaper."""
        outcomes = tuple(self.outcomes) if with_outcomes else ()
        return Snapshot(
            run=self.run,
            lens=self.lens,
            outcomes=outcomes,
            scores=self.tally.overall(),
            labels=dict(self._labels),
        )

    def history(self, position: int) -> list[LabelEvent]:
        return self._histories.whole(position)

    def own_history(self, position: int) -> list[LabelEvent]:
        """Return the item's label events, without those carried over from other runs."""
        return self._histories.own(position)

    def once_saved(self, position: int, unsaved: Sequence[LabelEdit]) -> Outcome:
        """The item as it will be after these edits. No score counts them yet."""
        outcome = self.outcomes[position]
        return self._labelled(outcome, unsaved) if unsaved else outcome

    def set_run(self, run: Run) -> None:
        self.run = run
        self._called_judges = run.called_judges

    def set_lens(self, lens: Lens) -> None:
        self.lens = lens
        self.tally = Tally(self.groups.samples, lens, self.groups.sizes())

    def update(self, loaded: Loaded) -> set[int]:
        """Take in new replies and labels, and return the positions that changed."""
        fresh = {position: self.outcomes[position] for position in self._histories.add(loaded)}
        fresh.update((outcome.position, outcome) for outcome in loaded.outcomes)
        changed = set()
        for position, outcome in fresh.items():
            old = self.outcomes[position]
            new = self._labelled(outcome)
            if self._lacks_calls(new):
                self._unfinished.add(position)
            else:
                self._unfinished.discard(position)
            if new != old:
                if _corrections(new) != _corrections(old):
                    self.corrections_seen += 1
                self.tally.replace(old, new)
                self.outcomes[position] = new
                self.groups.move(new)
                self._labels.pop(position, None)
                if new.human.label:
                    self._labels[position] = new.human.label
                changed.add(position)
        return changed

    def _lacks_calls(self, outcome: Outcome) -> bool:
        if not outcome.has_replies and not self.run.is_imported:
            return True
        return any(outcome.awaits_verdict(judge.id) for judge in self._called_judges)

    def _labelled(self, outcome: Outcome, unsaved: Sequence[LabelEdit] = ()) -> Outcome:
        if outcome.position not in self._histories and not unsaved:
            return outcome
        current = stances(self._histories.counting(outcome.position, unsaved), outcome.answer_id)
        return with_stances(outcome, current)


def _corrections(outcome: Outcome) -> tuple[bool, str, str]:
    return outcome.is_excluded, outcome.human_forward, outcome.human_reverse


def awaits_label_by(outcome: Outcome, annotator: str) -> bool:
    return not outcome.is_labelled_by(annotator) and not outcome.is_excluded


def load_view(
    study: Study, run: Run, judge: str | None = None, reading: Reading = Reading.CAREFUL
) -> RunView:
    chosen = find_judge(run, judge)
    require_whole_run(chosen)
    return RunView(run, load_outcomes(study, run), Lens(chosen.id, reading))


def load_part_of_view(study: Study, run: Run, lens: Lens, positions: range) -> RunView:
    """A view that can show and label these items. Its scores and counts mean nothing."""
    loaded = load_outcomes(study, run, positions)
    outcomes = [_NOT_READ] * run.item_count
    for outcome in loaded.outcomes:
        outcomes[outcome.position] = outcome
    return RunView(run, loaded._replace(outcomes=outcomes), lens)


def positions_mentioning(
    study: Study, run: Run, words: str, check: Callable[[], object] = lambda: None
) -> set[int]:
    """The items whose options, replies, goal or earlier turns hold the words."""
    in_replies = stored_outcomes.positions_mentioning(study, run, words, check)
    return in_replies | positions_whose_context_mentions(study, run, words, check)


def view_like(study: Study, run: Run, reference: Snapshot) -> Snapshot:
    """The run under the judge that suits the reference's: see `judge_like`."""
    if run.id == reference.run.id:
        return reference
    judge = judge_like(run, reference.judge, reference.run)
    return load_view(study, run, judge.id, reference.lens.reading).snapshot()
