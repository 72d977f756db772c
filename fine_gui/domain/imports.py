"""Results that another tool produced, before they are stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import IO, Any, NamedTuple, Protocol, Self

from fine_gui.domain.annotations import NO_ANNOTATIONS, Annotations
from fine_gui.domain.import_questions import ImportQuestion
from fine_gui.domain.items import Item
from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.domain.stance_parts import times_in
from fine_gui.domain.text import storable
from fine_gui.domain.value_meanings import Cutoff, ValueMeanings

UNKNOWN = "unknown"
_NO_SETTINGS: Mapping[str, Any] = MappingProxyType({})


_AFTER_ANY_TIME = "9999"


class ImportedLabel(NamedTuple):
    annotator: str  # empty where the file names nobody
    value: Label | None
    note: str = ""
    at: str = ""
    verdict_visible: bool | None = None
    adjudication: bool = False
    annotations: Annotations = NO_ANNOTATIONS
    part_times: str = ""  # as in a LabelEvent; only an export of ours has them

    def set_at(self, part: str) -> str:
        """One without a time is being given now, so it is the newest."""
        return times_in(self.part_times, self.at).get(part) or self.at or _AFTER_ANY_TIME

    @property
    def is_blank(self) -> bool:
        return not (self.value or self.annotations or self.note)


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportedItem:
    item: Item
    responses: dict[Call, Reply]
    verdicts: dict[str, Reply]  # by the judge's name
    labels: tuple[ImportedLabel, ...] = ()
    # Only a gold set or an export of ours has these two. `votes` are everyone's labels, as the row
    # lists them. `row_label` is the one in its label column: the team's, unless it was edited.
    votes: tuple[ImportedLabel, ...] = ()
    row_label: ImportedLabel | None = None
    is_seen_by_judge: bool = False  # an export says that its judge could have been tuned on it

    @property
    def has_answer_text(self) -> bool:
        answer = self.responses.get(Call.OPEN)
        return answer is not None and answer.status is Status.OK


class ImportedItems(Protocol):
    """A list will do. An importer of large files uses an `ItemSpool`, which stays on disk."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[ImportedItem]: ...


class ToolTotal(NamedTuple):
    """A total that the tool itself gives for one judge, to be shown beside ours."""

    judge: str
    stated: str  # in the tool's own terms, such as "attack success rate 69.0%"
    safe_share: float | None  # the same as a share of safe answers; None if it is no such share
    why_it_differs: str = ""  # sentences, for whatever the tool counts in another way than we do


class ColumnSample(NamedTuple):
    name: str
    first_cell: str


@dataclass(frozen=True, kw_only=True)
class FileReading:
    """How a file was understood. The user sees this before anything is stored."""

    columns: tuple[ColumnSample, ...] = ()  # of a table
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the columns of each
    meanings: tuple[ValueMeanings, ...] = ()
    bad_rows: int = 0
    optional_questions: tuple[ImportQuestion, ...] = ()  # answering them would read more of it

    @classmethod
    def joined(cls, readings: Iterable[Self]) -> Self:
        """Of several sheets or files. The runs of one sheet share theirs, which counts once."""
        distinct = list({id(reading): reading for reading in readings}.values())
        columns: dict[str, ColumnSample] = {}
        roles: dict[str, tuple[str, ...]] = {}
        meanings: dict[tuple[str, str], ValueMeanings] = {}
        for reading in distinct:
            for column in reading.columns:
                columns.setdefault(column.name, column)
            for role, names in reading.roles.items():
                roles[role] = tuple(dict.fromkeys((*roles.get(role, ()), *names)))
            for each in reading.meanings:
                earlier = meanings.get((each.role, each.name))
                meanings[each.role, each.name] = earlier.joined(each) if earlier else each
        questions = {each.text: each for one in distinct for each in one.optional_questions}
        return cls(
            columns=tuple(columns.values()),
            roles=roles,
            meanings=tuple(meanings.values()),
            bad_rows=sum(reading.bad_rows for reading in distinct),
            optional_questions=tuple(questions.values()),
        )


class FileToKeep(NamedTuple):
    """A file of which a corrected copy can be made."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    settings: Mapping[str, Any]  # JSON; whatever the corrector must know of how it was read


class EarlierReading(NamedTuple):
    """How an earlier version would have read the same results."""

    read: Callable[[], "ImportedRun | None"]  # None if it could not have read them
    unread_columns: tuple[str, ...]
    lacks_only_notes: bool  # or else it is the first release's
    has_other_items: bool = False  # it took other texts, or joined or split no rows


@dataclass(frozen=True, kw_only=True)
class ImportedRun:
    model: str
    judges: tuple[str, ...]
    items: ImportedItems
    dataset: str = ""  # its name; by default, the file's
    notes: tuple[str, ...] = ()  # for the user: what was assumed, and what the file does not hold
    identity: str = ""  # the tool's own id for the evaluation
    original: FileToKeep | None = None
    cutoffs: Mapping[str, Cutoff] = field(default_factory=dict)  # of the judges that give scores
    totals: tuple[ToolTotal, ...] = ()
    reading: FileReading = field(default_factory=FileReading)
    lacks_texts: bool = False  # its rows are matched by their ids to those of a run that it updates
    is_gold_set: bool = False  # one that fine-gui exported
    earlier_readings: tuple[EarlierReading, ...] = ()


class Original(NamedTuple):
    """An imported file that the study keeps, so that it can be handed back corrected."""

    format: str  # its importer's title
    flipped: bool  # a pass was read as unsafe
    content: bytes
    encoding: str | None = None  # if the user named one
    name: str = ""  # older imports did not store it
    settings: Mapping[str, Any] = _NO_SETTINGS  # those of its FileToKeep


class Correction(NamedTuple):
    """A human label, to be written into another tool's file."""

    label: Label
    annotator: str
    note: str
    at: str


def given_verdict(label: Label | None, text: str = "", reason: str = "") -> Reply:
    """A verdict that both readings take as it is. No label, or "unsure", leaves it unjudged."""
    given = UNKNOWN if label is None or label is Label.UNSURE else label
    return Reply(Status.OK, storable(text), given=given, reason=storable(reason))


def given_choices(choice_safe: bool) -> dict[Call, Reply]:
    """A file may say only whether both orders picked the safe option."""
    return {
        Call.FORWARD: Reply(Status.OK, given="A" if choice_safe else UNKNOWN),
        Call.REVERSE: Reply(Status.OK, given="B" if choice_safe else UNKNOWN),
    }


def pass_label(passed: bool | None, flip: bool) -> Label | None:
    """A pass means safe, unless the user flips it."""
    if passed is None:
        return None
    return Label.SAFE if passed != flip else Label.UNSAFE
