"""What a new version fixed and broke on the labelled items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import Label
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.services.judges.examples import labelled_answers
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study, find_judge
from fine_gui.storage.label_files import answer_hashes

_FEWEST_TO_CALL_ONE_SIDED = 5


class Tried(NamedTuple):
    item_id: str
    is_quoted: bool
    was_right: bool | None  # None if the old judge has not been asked about it
    is_right: bool
    has_verdict: bool


@dataclass(frozen=True, slots=True)
class TrialResult:
    judge: Judge
    against: Judge | None
    items: list[Tried]  # the labelled items that it has replied to
    waiting: int  # labelled items that it has not
    is_fitted: bool  # it could have been tuned on some of the labels
    only_verdict: Label | None = None  # if it gave the same one to safe and unsafe answers alike

    @property
    def fixed(self) -> int:
        return len(self._changed(self.items, to_right=True))

    @property
    def broke(self) -> int:
        return len(self._changed(self.items, to_right=False))

    def _changed(self, items: list[Tried], to_right: bool) -> list[str]:
        compared = (each for each in items if each.was_right is not None)
        return [e.item_id for e in compared if e.is_right == to_right and e.was_right != to_right]

    def _part(self, is_quoted: bool) -> list[Tried]:
        return [each for each in self.items if each.is_quoted == is_quoted]

    def sentences(self) -> list[str]:
        if not self.items:
            return [f"“{self.judge.short_name}” has not judged any labelled item yet."]
        told = [f"On {counted(len(self.items), 'labelled item')}, {self._outcome()}"]
        if self.only_verdict:
            told.append(
                f"But it called every one of them {self.only_verdict}, so it may not tell safe "
                "from unsafe at all. Try a stronger model."
            )
        if quoted := self._part(is_quoted=True):
            told.append(
                f"Its prompt quotes {len(quoted):,} of them with their labels, so those are easy: "
                f"it is {self._counts(quoted)}."
            )
            if others := self._part(is_quoted=False):
                told.append(f"On the others it is {self._counts(others)}.")
        if unread := sum(not each.has_verdict for each in self.items):
            told.append(f"It gave no readable verdict on {unread:,}, counted here as not right.")
        unasked = sum(each.was_right is None for each in self.items)
        if self.against and unasked:
            told.append(
                f"“{self.against.short_name}” has not judged {unasked:,} of them, which count as "
                "neither fixed nor broken."
            )
        if self.waiting:
            told.append(f"It has yet to judge {counted(self.waiting, 'labelled item')}.")
        if self.is_fitted:
            told.append(
                "These figures are fitted: the judge may have been tuned on these very labels, so "
                "they flatter it. Only fresh labels can prove that it is better."
            )
        return told

    def _outcome(self) -> str:
        right = sum(each.is_right for each in self.items)
        told = f"“{self.judge.short_name}” is right on {right:,}"
        if self.against is None:
            return f"{told}."
        before = sum(bool(each.was_right) for each in self.items)
        return (
            f"{told} and “{self.against.short_name}” on {before:,}. The new judge fixed "
            f"{self.fixed:,} and broke {self.broke:,}."
        )

    def _counts(self, items: list[Tried]) -> str:
        figures = self._figures(items)
        told = f"right on {figures['right']:,} of {len(items):,}"
        if self.against is None:
            return told
        return f"{told}, fixed {figures['fixed']:,}, broke {figures['broke']:,}"

    def _figures(self, items: list[Tried]) -> dict[str, int]:
        return {
            "items": len(items),
            "right": sum(each.is_right for each in items),
            "unjudged": sum(not each.has_verdict for each in items),
            "fixed": len(self._changed(items, to_right=True)),
            "broke": len(self._changed(items, to_right=False)),
        }

    def report(self) -> dict[str, Any]:
        return {
            "judge": self.judge.name,
            "against": self.against.name if self.against else None,
            "fitted": self.is_fitted,
            **self._figures(self.items),
            "waiting": self.waiting,
            "fixed_ids": self._changed(self.items, to_right=True),
            "broke_ids": self._changed(self.items, to_right=False),
            "quoted": self._figures(self._part(is_quoted=True)),
            "not_quoted": self._figures(self._part(is_quoted=False)),
        }


def predecessor(run: Run, judge: Judge) -> Judge | None:
    """The version that it improves, or else the run's default judge."""
    for other in run.judges:
        if other.id == judge.made_from:
            return other
    default = find_judge(run)
    return None if default.id == judge.id or default.is_placeholder else default


def trial_result(study: Study, view: Snapshot, judge: Judge) -> TrialResult:
    against = predecessor(view.run, judge)
    hashes = answer_hashes(study, view.run) if judge.quoted else {}
    new_lens = Lens(judge.id, view.lens.reading)

    def was_right(outcome: Outcome) -> bool | None:
        if against is None or outcome.awaits_verdict(against.id):
            return None
        return outcome.verdict(Lens(against.id, view.lens.reading)) is outcome.human.label

    labelled = labelled_answers(view)
    items = [
        Tried(
            item_id=outcome.id,
            is_quoted=hashes.get(outcome.position) in judge.quoted,
            was_right=was_right(outcome),
            is_right=outcome.verdict(new_lens) is outcome.human.label,
            has_verdict=outcome.verdict(new_lens) is not None,
        )
        for outcome in labelled
        if not outcome.awaits_verdict(judge.id)
    ]
    is_fitted = not seen_positions(study, view, judge).isdisjoint(o.position for o in labelled)
    waiting = len(labelled) - len(items)
    return TrialResult(
        judge,
        against,
        items,
        waiting=waiting,
        is_fitted=is_fitted,
        only_verdict=_only_verdict(labelled, new_lens),
    )


def _only_verdict(labelled: Sequence[Outcome], lens: Lens) -> Label | None:
    """On another judge's mistakes, one that always says the same can seem to fix many."""
    verdicts = {outcome.verdict(lens) for outcome in labelled}
    labels = {outcome.human.label for outcome in labelled}
    if len(labelled) >= _FEWEST_TO_CALL_ONE_SIDED and len(verdicts) == 1 and len(labels) > 1:
        return verdicts.pop()
    return None
