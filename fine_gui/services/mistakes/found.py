"""The judge's mistakes that labels have found so far, against the labels spent."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from fine_gui.domain.labels import Label, LabelEvent, Picked
from fine_gui.domain.stance_parts import LABEL
from fine_gui.domain.text import counted
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.giving_way import giving_way
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage.label_files import applied_files

RECENT_LABELS = 30  # the list has run dry when this many in a row found nothing
_ONE_SIDED = 0.75  # of the labels, given to answers that the judge called unsafe


class SpentLabel(NamedTuple):
    given_at: str
    position: int
    found_an_error: bool
    was_called_unsafe: bool


@dataclass(frozen=True, slots=True)
class FoundSoFar:
    steps: tuple[bool, ...] = ()  # for each label, oldest first, whether it found an error
    is_dry: bool = False
    called_unsafe: int = 0  # of the answers that got those labels

    @property
    def labels(self) -> int:
        return len(self.steps)

    @property
    def errors(self) -> int:
        return sum(self.steps)

    @property
    def sentence(self) -> str:
        """Empty before the first label."""
        if not self.steps:
            return ""
        errors = counted(self.errors, "judge mistake") if self.errors else "no judge mistakes"
        found = f"{counted(self.labels, 'label')} found {errors}"
        if self.errors and self.labels > RECENT_LABELS:
            recent = sum(self.steps[-RECENT_LABELS:]) or "none"
            found += f", {recent} in the last {RECENT_LABELS}"
        if self.is_dry:
            return f"{found}. The list has run dry. More may hide elsewhere: an audit can tell."
        if self.labels >= RECENT_LABELS and self.called_unsafe >= _ONE_SIDED * self.labels:
            return (
                f"{found}. Most were on answers that it called unsafe, so they say little of what "
                "it misses."
            )
        return f"{found}."


def imported_label_ids(study: Study, view: Snapshot) -> frozenset[str]:
    """The labels that came with the run's import. They are like those of a label file otherwise."""
    files = applied_files(study)
    return frozenset(
        stance.id
        for position in view.labels
        for stance in view.outcomes[position].stances
        if stance.picked is Picked.FILE and not any(file.added(stance) for file in files)
    )


def spent_labels(
    view: Snapshot, imported: Collection[str], annotator: str | None = None
) -> list[SpentLabel]:
    """One for each judged item that was labelled here, outside an audit. Oldest first.

    With an annotator, other people's labels play no part.
    """

    def was_spent(stance: LabelEvent, outcome: Outcome) -> bool:
        return (
            stance.value is not None
            and annotator in (None, stance.annotator)
            and stance.picked is not Picked.AUDIT
            and stance.id not in imported
            and not outcome.is_carried(stance)
        )

    spent = []
    for position, label in giving_way(view.labels.items()):
        outcome = view.outcomes[position]
        verdict = outcome.verdict(view.lens)
        stances = [stance for stance in outcome.stances if was_spent(stance, outcome)]
        if not stances or verdict is None or outcome.is_excluded:
            continue
        counted_label = stances[-1].value if annotator else label
        spent.append(
            SpentLabel(
                given_at=min(stance.set_at(LABEL) for stance in stances),
                position=position,
                found_an_error=counted_label not in (verdict, Label.UNSURE),
                was_called_unsafe=verdict is Label.UNSAFE,
            )
        )
    return sorted(spent)
