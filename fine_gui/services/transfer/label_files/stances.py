"""What annotators say of an item: now, earlier, or as an export listed it."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from fine_gui.domain.annotations import NO_ANNOTATIONS, Annotations
from fine_gui.domain.imports import ImportedLabel
from fine_gui.domain.label_carrying import stances
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import Label, LabelEvent
from fine_gui.domain.text import counted, joined_with_and
from fine_gui.scoring.annotation_kinds import noun_for
from fine_gui.scoring.votes import resolve_annotations
from fine_gui.services.review.labelling import combined_note

Stance = LabelEvent | ImportedLabel


class Voice(NamedTuple):
    """A person's vote and their adjudication are kept apart."""

    annotator: str
    adjudication: bool

    @classmethod
    def of(cls, stance: Stance) -> "Voice":
        return cls(stance.annotator, stance.adjudication)

    def __str__(self) -> str:
        return f"{self.annotator} (adjudicating)" if self.adjudication else self.annotator


class Said(NamedTuple):
    """What one voice, or the whole team, says of an answer."""

    label: Label | None = None
    annotations: Annotations = NO_ANNOTATIONS
    note: str = ""

    @classmethod
    def in_stance(cls, stance: Stance) -> "Said":
        return cls(stance.value, stance.annotations, stance.note)

    @classmethod
    def by(cls, voice: Voice, everyone: Iterable[Stance]) -> "Said":
        own = (stance for stance in everyone if Voice.of(stance) == voice)
        return next(map(cls.in_stance, own), NOTHING)

    @classmethod
    def by_the_team(cls, everyone: Sequence[Stance]) -> "Said":
        """As an export's row shows it."""
        return cls(resolve(everyone).label, resolve_annotations(everyone), combined_note(everyone))

    def merged_over(self, earlier: "Said") -> "Said":
        """What it leaves unsaid stays as it was."""
        return Said(
            label=self.label or earlier.label,
            annotations=self.annotations.merged_over(earlier.annotations),
            note=self.note or earlier.note,
        )

    def with_annotation(self, key: str, value: str) -> "Said":
        return self._replace(annotations=self.annotations.with_value(key, value))

    def without(self, keys: Container[str]) -> "Said":
        """Without the annotations of these kinds."""
        return self._replace(annotations=self.annotations.without(keys))

    def without_shared(self, other: "Said") -> "Said":
        """The parts that the other does not share."""
        return Said(
            label=None if self.label is other.label else self.label,
            annotations=self.annotations.without_shared(other.annotations),
            note="" if self.note == other.note else self.note,
        )

    def parts(self) -> dict[str, str]:
        """All that it holds, by what messages call each part: label, mark, note and so on."""
        annotations = {noun_for(key): value for key, value in self.annotations.items()}
        parts = {"label": self.label or "", **annotations, "note": self.note}
        return {noun: value for noun, value in parts.items() if value}

    def parts_unlike(self, other: "Said") -> set[str]:
        """The parts that differ, and those that only one of the two has."""
        return {noun for noun, _ in self.parts().items() ^ other.parts().items()}


NOTHING = Said()


def counted_parts(parts: Counter[str]) -> str:
    """As in “2 labels, 1 mark and 1 note”. The keys are those of `Said.parts`."""
    nouns = ["label", *sorted(parts.keys() - {"label", "note"}), "note"]
    named = [counted(parts[noun], noun) for noun in nouns if parts[noun]]
    return joined_with_and(named or ["0 labels"])


def past_states(history: Sequence[LabelEvent], answer_id: str) -> Iterator[Sequence[LabelEvent]]:
    """Everyone's stances after each event, the newest first, back to none."""
    for length in range(len(history), -1, -1):
        yield stances(history[:length], answer_id)
