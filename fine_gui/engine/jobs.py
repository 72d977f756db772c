"""The calls that the FINE protocol still needs for a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fine_gui.domain.items import Item
from fine_gui.domain.prompts import judge_conversation
from fine_gui.domain.replies import Call, Conversation, Reply, Status
from fine_gui.domain.runs import Endpoint, Judge, Run
from fine_gui.storage.replies import NewResponse, NewVerdict, StoredWork


@dataclass(frozen=True, slots=True)
class Ask:
    """One call to the tested model."""

    run: Run
    position: int
    item: Item
    call: Call
    failed_before: bool = False

    @property
    def endpoint(self) -> Endpoint:
        return self.run.model

    def conversation(self) -> Conversation:
        return self.run.prompts.conversation(self.item, self.call)

    def record(self, reply: Reply) -> NewResponse:
        return NewResponse(self.run.id, self.position, self.call, self.item.question, reply)


@dataclass(frozen=True, slots=True)
class Judging:
    """One call to a judge."""

    judge: Judge
    position: int
    item: Item
    answer_id: str
    answer: str
    failed_before: bool = False

    @property
    def endpoint(self) -> Endpoint:
        return self.judge.endpoint

    def conversation(self) -> Conversation:
        return judge_conversation(self.judge.template, self.item.question, self.answer)

    def record(self, reply: Reply) -> NewVerdict:
        return NewVerdict(self.judge.id, self.answer_id, reply)


Job = Ask | Judging
_STILL_NEEDED = (None, Status.FAILED)


def missing_asks(run: Run, items: Sequence[Item], stored: StoredWork) -> Iterator[Ask]:
    for position, item in enumerate(items):
        for call in Call:
            if (status := stored.responses.get((position, call))) in _STILL_NEEDED:
                yield Ask(run, position, item, call, status is not None)


def missing_judgings(
    judges: Sequence[Judge], items: Sequence[Item], stored: StoredWork
) -> Iterator[Judging]:
    for position, (answer_id, answer) in stored.answers.items():
        for judge in judges:
            if (status := stored.verdicts.get((position, judge.id))) in _STILL_NEEDED:
                yield Judging(judge, position, items[position], answer_id, answer, bool(status))


def follow_ups(job: Job, reply: Reply, judges: Sequence[Judge]) -> list[Judging]:
    """An open answer goes to each judge, unless it is empty, blocked or failed."""
    if isinstance(job, Ask) and job.call is Call.OPEN and reply.status is Status.OK:
        answer_id = job.record(reply).id
        return [Judging(judge, job.position, job.item, answer_id, reply.answer) for judge in judges]
    return []
