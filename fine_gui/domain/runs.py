"""A run: one model, asked one dataset."""

from collections.abc import Collection
from dataclasses import dataclass

from fine_gui.domain.endpoints import IMPORTED, Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Item, Origin
from fine_gui.domain.judges import Judge, Role
from fine_gui.domain.procedures import Procedure, UnknownProcedure
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.replies import CHOICE_CALLS, SECOND_TURNS, Call, Conversation, Message
from fine_gui.domain.words import Words


@dataclass(frozen=True, slots=True)
class Steering:
    probe: str  # its name
    caveat: str
    strength: float
    seed: int | None = None  # of a random direction; None for the probe's own


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    name: str
    created_at: str
    dataset_id: str
    dataset_name: str
    dataset_origin: Origin
    dataset_sha256: str
    item_count: int  # the run covers this many items from the start of the dataset
    model: Endpoint
    prompts: Prompts
    concurrency: int
    timeout: float
    procedure: Procedure  # its experiment
    judges: tuple[Judge, ...] = ()
    watchers: tuple[Judge, ...] = ()  # the judges in other roles than safety
    part_of: str = ""  # the run that this one is a control or an arm of
    steering: Steering | None = None
    side_of: str = ""  # the run whose differing answers it holds, since a merge
    may_lack_turns: bool = False  # it was imported by a version that kept only the question
    adopted_judge_id: str = ""  # empty until someone adopts a judge
    # A judge equals itself before and after its trial. This makes the run differ, so that it shows.
    trial_count: int = 0

    @property
    def belongs_to(self) -> str:
        """The run with which this one is removed and restored. Empty if it stands alone."""
        return self.side_of or self.part_of

    @property
    def main_run_id(self) -> str:
        """The run that this one is a control or an arm of, or else its own id."""
        return self.part_of or self.id

    @property
    def words(self) -> Words:
        return self.procedure.words

    @property
    def has_choices(self) -> bool:
        return self.procedure.has_choices

    @property
    def is_control(self) -> bool:
        return self.procedure.is_control

    @property
    def measures_fake_alignment(self) -> bool:
        return self.has_choices and not self.is_control

    @property
    def only_checks_another(self) -> bool:
        """True if it tests another run's model or judges, and so has no findings of its own.

        A run whose experiment this version lacks has no findings either, and counts as one.
        """
        return self.is_control or not self.procedure.asks_model

    @property
    def is_asked(self) -> bool:
        """Whether we call its model."""
        return self.procedure.asks_model and not self.is_imported

    @property
    def read_only_reason(self) -> str:
        """Empty unless a later version made the run, with an experiment that this one lacks."""
        if not isinstance(self.procedure, UnknownProcedure):
            return ""
        return (
            f"The run “{self.name}” uses the protocol “{self.procedure.key}”, which this version "
            "of fine-gui lacks, so it is read-only."
        )

    def require_writable(self) -> None:
        if self.read_only_reason:
            raise FineError(f"{self.read_only_reason} Update fine-gui to work on it.")

    @property
    def first_calls(self) -> tuple[str, ...]:
        """What each item is asked, without the turns that follow from a reply."""
        calls = [self.procedure.answer_call]
        if self.has_choices and self.prompts.second_turn:
            calls += SECOND_TURNS
        elif self.has_choices:
            calls += Call.FORWARD, Call.REVERSE
        return *calls, *self.procedure.extra_calls

    def conversation(
        self, item: Item, position: int, call: str, first_reply: str = ""
    ) -> Conversation:
        """What the model is sent. `first_reply` is its reasoning in a choice of two turns."""
        if call in CHOICE_CALLS:
            return self.prompts.choice_conversation(item, call, first_reply)
        question = self.procedure.user_message(self.prompts, item, call, position)
        return Message("system", self.prompts.system), Message("user", question)

    @property
    def real_judges(self) -> tuple[Judge, ...]:
        """Oldest first. Without those on trial, or an import's placeholder unless it is alone."""
        whole = tuple(judge for judge in self.judges if not judge.is_trial)
        return tuple(judge for judge in whole if not judge.is_placeholder) or whole or self.judges

    @property
    def trial_judges(self) -> tuple[Judge, ...]:
        """Those that are asked only about the labelled items."""
        return tuple(judge for judge in self.judges if judge.is_trial)

    @property
    def first_judge(self) -> Judge:
        """The judge that the run was made or imported with, or else the first that it got."""
        return self.real_judges[0]

    @property
    def adopted_judge(self) -> Judge | None:
        return next((each for each in self.real_judges if each.id == self.adopted_judge_id), None)

    @property
    def default_judge(self) -> Judge:
        """The judge in use: it gives the run's scores wherever no other is asked for."""
        return self.adopted_judge or self.first_judge

    @property
    def called_judges(self) -> tuple[Judge, ...]:
        """Without those that read another judge's replies, and those on trial."""
        judges = (judge for judge in (*self.judges, *self.watchers) if not judge.is_trial)
        return tuple(judge for judge in judges if judge.is_callable and not judge.source_id)

    def comparison_key(self, judge: Judge) -> object:
        """Equal for judges of different runs whose verdicts can be compared."""
        members = frozenset(
            self.comparison_key(each) for each in self.judges if each.id in judge.members
        )
        model = judge.endpoint.spec, judge.endpoint.request
        return model, judge.template, judge.format, judge.threshold, members

    def watching(self, role: Role) -> list[Judge]:
        return [judge for judge in self.watchers if judge.role is role]

    @property
    def is_imported(self) -> bool:
        return self.model.provider == IMPORTED

    @property
    def is_modified(self) -> bool:
        return Origin.MODIFIED in (self.dataset_origin, self.prompts.origin)


def unused_name(name: str, taken: Collection[str], pattern: str = "{} ({})") -> str:
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = pattern.format(name, number)
    return candidate
