"""What a file of labels would do, row by row."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from fine_gui.domain.labels import LabelEdit
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.formats.label_files import LabelFile
from fine_gui.services.transfer.label_files.stances import Said, counted_parts
from fine_gui.storage.label_files import StudioEntry


class Effect(StrEnum):
    """In the order that they need a reader's attention."""

    CONFLICT = "conflict"
    IGNORED = "ignored"
    CHANGED = "changed"
    NEW = "new"
    UNCHANGED = "unchanged"

    @property
    def caption(self) -> str:
        return "in conflict" if self is Effect.CONFLICT else self.value


class RowEffect(NamedTuple):
    """A row has several if it speaks for several annotators, or if a part of it is ignored."""

    effect: Effect
    place: str
    item_id: str = ""
    run: str = ""
    annotator: str = ""
    detail: str = ""

    @property
    def is_left_out(self) -> bool:
        return self.effect in (Effect.CONFLICT, Effect.IGNORED)

    def sentence(self) -> str:
        about = [self.place]
        if self.item_id:
            about.append(f"item {self.item_id}")
        if self.annotator:
            about.append(self.annotator)
        return f"{self.effect.caption.capitalize()}: {', '.join(about)}: {self.detail}"


class PlannedEdit(NamedTuple):
    run_id: str
    position: int
    edit: LabelEdit
    events_seen: int  # on its answer; if there are more when saving, the preview is out of date


@dataclass(kw_only=True)
class Changes:
    """What applying would do, whatever kind of file the labels come from."""

    runs: list[Run]
    effects: list[RowEffect] = field(default_factory=list)
    edits: list[PlannedEdit] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    blank_rows: int = 0
    reopened_audits: int = 0
    # Labels, annotations and notes, counted apart. The last two are by annotator.
    saved: Counter[str] = field(default_factory=Counter)
    replaced: dict[str, Counter[str]] = field(default_factory=dict)
    removed: dict[str, Counter[str]] = field(default_factory=dict)

    def count(self, annotator: str, before: Said, after: Said) -> None:
        for part in before.parts_unlike(after):
            is_given = part in after.parts()
            if is_given:
                self.saved[part] += 1
            if part in before.parts():
                lost = self.replaced if is_given else self.removed
                lost.setdefault(annotator, Counter())[part] += 1

    def losses(self) -> list[str]:
        """A sentence for each annotator whose earlier labels are replaced or removed."""
        return [
            f"{verb} {counted_parts(parts)} by {annotator}."
            for verb, lost in (("Replaced", self.replaced), ("Removed", self.removed))
            for annotator, parts in lost.items()
        ]

    def counts(self) -> Counter[Effect]:
        return Counter(each.effect for each in self.effects)

    def worth_showing(self) -> list[RowEffect]:
        """All but the rows that are simply unchanged, those left out first."""
        order = list(Effect)
        told = (each for each in self.effects if each.detail)
        return sorted(told, key=lambda each: order.index(each.effect))

    def summary(self) -> str:
        counts = self.counts()
        order = Effect.NEW, Effect.CHANGED, Effect.UNCHANGED, Effect.CONFLICT, Effect.IGNORED
        text = ", ".join(f"{counts[effect]:,} {effect.caption}" for effect in order)
        if self.blank_rows:
            text += f"; {counted(self.blank_rows, 'row')} without a label"
        return f"{text}."

    def run_names(self) -> str:
        return ", ".join(f"“{run.name}”" for run in self.runs)


@dataclass(kw_only=True)
class Preview(Changes):
    """The changes that a table of labels would make."""

    file: LabelFile
    needs_a_name: bool = False  # some rows say something, and not who says it
    # These are saved even if no label changes, so that an older export is known to be older.
    studio_entries: list[StudioEntry] = field(default_factory=list)
