"""The list of likely mistakes: what is on it, in which order, and why."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from fine_gui.domain.labels import DECIDED, Label
from fine_gui.scoring.learning.doubts import (
    DOUBTS,
    FLAGGED,
    JUDGES_DISAGREE,
    NO_STRONG_SIGN,
    plain_doubts,
)
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.giving_way import give_way, giving_way
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.mistakes.evidence import Learned, learn_from_answers, voting_judges
from fine_gui.services.mistakes.found import (
    RECENT_LABELS,
    FoundSoFar,
    SpentLabel,
    imported_label_ids,
    spent_labels,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

if TYPE_CHECKING:
    from fine_gui.scoring.learning.mistake_model import MistakeModel

LABELS_PER_REFIT = 10
_SHARE_LISTED = 0.25  # of the judged answers, less the labels spent
_CHANCE_WORTH_LISTING = 0.1
_MOST_SHARE_LISTED = 0.5  # of the unlabelled answers, however often the judges disagree
_TOP_OF_THE_LIST = 3 * RECENT_LABELS
_SHARE_FROM_THE_TOP = 0.75

_Reasons = dict[int, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Ordering:
    positions: list[int]  # the likely mistakes, the likeliest first
    ranked: list[int]  # every item: those, the other unlabelled answers, and then the rest
    notice: str  # why there is little or nothing to go on; empty if there is enough
    _reasons: _Reasons

    def reasons(self, position: int) -> list[str]:
        """Why an item is listed, the strongest reason first. Empty if it is not."""
        return list(self._reasons.get(position, ()))


def load_finder(study: Study, view: Snapshot, task: Task) -> "Finder":
    """Reads every answer, so it is slow. The result serves as long as it `fits` the view."""
    return Finder(
        view,
        learn_from_answers(study, view, task),
        imported_labels=imported_label_ids(study, view),
        seen_by_the_judge=seen_positions(study, view, view.judge),
    )


class Finder:
    """It never changes, and holds no study. Any thread but the GUI's may use it."""

    def __init__(
        self,
        view: Snapshot,
        learned: Learned,
        *,
        imported_labels: frozenset[str],
        seen_by_the_judge: frozenset[int],
    ) -> None:
        self._view = view
        self._model = learned.model
        self._why_no_model = learned.why_not
        self._imported_labels = imported_labels
        self._seen_by_the_judge = seen_by_the_judge
        self._judge_ids = {judge.id for judge in voting_judges(view)}
        self._verdicts = [outcome.verdict(view.lens) for outcome in giving_way(view.outcomes)]
        self._doubts = {
            outcome.position: doubts
            for outcome in giving_way(view.outcomes)
            if (doubts := plain_doubts(outcome, view.lens, self._judge_ids))
        }
        given = set(self._verdicts) - {None}
        self._only_verdict = given.pop() if len(given) == 1 else None

    @property
    def can_learn(self) -> bool:
        return self._model is not None

    def fits(self, view: Snapshot) -> bool:
        """False once the answers or verdicts differ. Labels never outdate a finder."""
        known = self._view
        return (
            (view.run.id, view.lens) == (known.run.id, known.lens)
            and view.run.real_judges == known.run.real_judges
            and len(view.outcomes) == len(known.outcomes)
            and all(map(_has_the_same_replies, giving_way(view.outcomes), known.outcomes))
        )

    def order(self, view: Snapshot) -> Ordering:
        """Learn from the view's labels, and list its unlabelled answers."""
        labels = _labels_that_count(view)
        waiting = self._waiting(view)
        doubts = self._doubts_among(waiting, view)
        is_blind = self._is_blind(labels)
        if self._model is None or is_blind:
            reasons = doubts
            waiting.sort(key=lambda at: [doubt not in doubts.get(at, ()) for doubt in DOUBTS])
        else:
            waiting, reasons = self._learned_order(self._model, view, waiting, doubts)

        listed = [position for position in giving_way(waiting) if position in reasons]
        ranked = listed + [position for position in giving_way(waiting) if position not in reasons]
        is_waiting = set(waiting)
        ranked += [at for at in giving_way(range(len(view.outcomes))) if at not in is_waiting]
        return Ordering(listed, ranked, self._notice(is_blind), reasons)

    def least_sure(
        self, labels: Mapping[int, Label], among: Iterable[int], count: int
    ) -> list[int]:
        """The unlabelled answers whose label is hardest to predict."""
        outcomes = self._view.outcomes
        waiting = sorted(
            at for at in giving_way(among) if outcomes[at].answer_id and at not in labels
        )
        if self._model is None:
            return waiting[:count]
        return self._model.by_sureness(self._model.predict(labels, give_way), waiting)[:count]

    def found_so_far(self, view: Snapshot, annotator: str | None = None) -> FoundSoFar:
        """With an annotator, only that person's labels count."""
        spent = self._spent(view, annotator)
        steps = tuple(label.found_an_error for label in spent)
        recent = spent[-RECENT_LABELS:]
        found_nothing = len(recent) == RECENT_LABELS and not any(steps[-RECENT_LABELS:])
        return FoundSoFar(
            steps,
            is_dry=found_nothing and self._came_from_the_top(view, recent),
            called_unsafe=sum(label.was_called_unsafe for label in spent),
        )

    def _learned_order(
        self, model: "MistakeModel", view: Snapshot, waiting: list[int], doubts: _Reasons
    ) -> tuple[list[int], _Reasons]:
        """The waiting items in order, and the reasons for those that are listed."""
        from fine_gui.scoring.learning.mistake_reasons import strongest_reasons

        prediction = model.predict(_labels_that_count(view), give_way)
        flagged, unjudged, complete, incomplete = [], [], [], []
        for position in giving_way(model.by_suspicion(prediction, waiting)):
            if FLAGGED in doubts.get(position, ()):
                flagged.append(position)
            elif self._verdicts[position] is None:
                unjudged.append(position)
            elif view.outcomes[position].complete:
                complete.append(position)
            else:  # no score counts it yet
                incomplete.append(position)

        judged = complete + incomplete
        # With a weak judge, most answers have such a chance. Others follow as these get labels.
        with_a_chance = set(model.with_chance(prediction, _CHANCE_WORTH_LISTING))
        length = self._length_of_list(view)
        chosen = with_a_chance.intersection(judged[: math.ceil(_SHARE_LISTED * len(judged))])
        chosen.update(judged[:length])
        suspects = [
            position for position in giving_way(judged) if position in chosen or position in doubts
        ][: max(length, math.ceil(_MOST_SHARE_LISTED * len(judged)))]
        disputed = [at for at in giving_way(suspects) if JUDGES_DISAGREE in doubts.get(at, ())]
        reasons = {position: doubts[position] for position in flagged + unjudged}
        strongest = strongest_reasons(model, prediction, suspects, disputed)
        for position, reason in zip(giving_way(suspects), strongest, strict=True):
            reasons[position] = _joined(reason, doubts.get(position, ()))
        return flagged + unjudged + judged, reasons

    def _length_of_list(self, view: Snapshot) -> int:
        judged = len(self._verdicts) - self._verdicts.count(None)
        spent = self._spent(view)
        still_finds_errors = any(label.found_an_error for label in spent[-RECENT_LABELS:])
        shortest = RECENT_LABELS if still_finds_errors else 0
        return max(math.ceil(_SHARE_LISTED * judged) - len(spent), shortest)

    def _waiting(self, view: Snapshot) -> list[int]:
        """The unlabelled answers, in the dataset's order. A later view may have more items."""
        return [
            known.position
            for known, outcome in zip(giving_way(self._view.outcomes), view.outcomes, strict=False)
            if known.answer_id and not outcome.human.label and not outcome.is_excluded
        ]

    def _doubts_among(self, waiting: list[int], view: Snapshot) -> _Reasons:
        doubts = {}
        for position in giving_way(waiting):
            found = self._doubts.get(position)
            if view.outcomes[position].flags:  # a mark settles a flag, and can be taken back
                found = plain_doubts(view.outcomes[position], view.lens, self._judge_ids)
            if found:
                doubts[position] = found
        return doubts

    def _spent(self, view: Snapshot, annotator: str | None = None) -> list[SpentLabel]:
        """Labels that the judge was tuned on tell nothing of its mistakes."""
        spent = spent_labels(view, self._imported_labels, annotator)
        return [label for label in spent if label.position not in self._seen_by_the_judge]

    def _came_from_the_top(self, view: Snapshot, recent: list[SpentLabel]) -> bool:
        """Whether these labels went to the likeliest mistakes. Others show nothing of the list."""
        positions = {label.position for label in recent}
        labels = _labels_that_count(view)
        before = {at: label for at, label in labels.items() if at not in positions}
        if self._model is None or self._is_blind(before):
            return False
        offered = [
            position
            for position in giving_way(sorted(positions.union(self._waiting(view))))
            if position < len(self._verdicts) and self._verdicts[position]
        ]
        top = self._model.by_suspicion(self._model.predict(before, give_way), offered)[
            :_TOP_OF_THE_LIST
        ]
        # An unsure label does not show that the judge was right.
        confirmed = positions.intersection(top, labels)
        return len(confirmed) >= _SHARE_FROM_THE_TOP * len(positions)

    def _is_blind(self, labels: Mapping[int, Label]) -> bool:
        """Whether nothing yet shows what an answer of the other kind would look like."""
        if self._model is None or self._only_verdict is None:
            return False
        has_an_example = any(label is not self._only_verdict for label in labels.values())
        is_disputed = any(JUDGES_DISAGREE in doubts for doubts in self._doubts.values())
        return not (has_an_example or is_disputed or self._model.knows_language.mean() >= 0.5)

    def _notice(self, is_blind: bool) -> str:
        if self._model is None or self._only_verdict is None:
            return self._why_no_model
        called = f"the judge called every answer {self._only_verdict}"
        if not is_blind:
            return f"The finder has little to go on: {called}. Its order may be poor."
        return (
            f"The finder has nothing to go on: {called}, and it knows no signs of harm in this "
            "language. Add a second judge, or label an answer that this one got wrong."
        )


@cache  # a tuple for each of many thousand items would make the garbage collector stall a key
def _joined(learned: str, doubts: tuple[str, ...]) -> tuple[str, ...]:
    reasons = dict.fromkeys(filter(None, (learned, *doubts)))
    return tuple(reasons) or (NO_STRONG_SIGN,)


def _labels_that_count(view: Snapshot) -> dict[int, Label]:
    return {
        position: label
        for position, label in giving_way(view.labels.items())
        if label in DECIDED and not view.outcomes[position].is_excluded
    }


def _has_the_same_replies(one: Outcome, other: Outcome) -> bool:
    return one is other or (one.answer_id, one.verdicts) == (other.answer_id, other.verdicts)
