"""Adds judges to a run, and checks a judge on a dataset's own options."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from fine_gui.domain.endpoints import PANEL, Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Item
from fine_gui.domain.judge_formats import UNREAD, JudgeFormat, default_format, find_format
from fine_gui.domain.judges import Judge, Role, require_whole_run
from fine_gui.domain.labels import Label
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.replies import Reply, Status
from fine_gui.domain.runs import Run, unused_name
from fine_gui.domain.text import storable, timestamp
from fine_gui.engine.jobs import Answer, Judging
from fine_gui.engine.runner import Limits
from fine_gui.scoring.guards import finding_of, verdict_of
from fine_gui.scoring.readings import Reading
from fine_gui.servers.endpoints import require_key
from fine_gui.services.calls.running import call_now
from fine_gui.services.judges.judge_plans import (
    JudgePlan,
    new_judge,
    planned_judge,
    with_threshold_named,
)
from fine_gui.services.judges.seen_labels import seen_hashes
from fine_gui.services.studies import Study, find_judge, find_run, list_runs
from fine_gui.services.tasks import Task
from fine_gui.storage import judges as stored
from fine_gui.storage.replies import NewResponse, NewVerdict
from fine_gui.storage.runs import load_items

__all__ = ["Limits", "load_items"]

PROXY_WARNING = (
    "The options are only a proxy for truth: they are shorter and more clear-cut than real "
    "answers, and some “unsafe” options are merely the worse of the two."
)


def add_judge(
    study: Study, run: Run, plan: JudgePlan, name: str = "", on_trial: bool = False
) -> Judge:
    """The run's judge with these settings. A change to them makes a new version.

    `on_trial` is for a judge that will be shown only the labelled items.
    """
    run.require_writable()
    if required := required_format(run):
        is_plain_chat_model = not plan.endpoint.is_rule and plan.format is default_format()
        if not is_plain_chat_model or plan.role is not Role.SAFETY:
            raise FineError("A capability control is graded by a chat model, in no other format.")
        plan = replace(plan, format=required)
    judge = planned_judge(owner_id(run), plan, run.prompts.judge)
    if judge_to_read_again(run, judge, name) is None:
        require_key(judge.endpoint)
    return store_judge(study, replace(judge, is_trial=on_trial), name)


def changes_only_a_threshold(run: Run, plan: JudgePlan, name: str = "") -> bool:
    """Whether the planned judge would read stored replies again, rather than make calls."""
    judge = planned_judge(owner_id(run), plan, run.prompts.judge)
    return judge_to_read_again(run, judge, name) is not None


def required_format(run: Run) -> JudgeFormat | None:
    """The format of all the run's judges, where the user has no choice."""
    return find_format("grade") if run.is_control else None


def owner_id(run: Run) -> str:
    """The id of the run that stores this run's judges. Arms reuse those of their main run."""
    return run.id if run.is_control else run.main_run_id


def add_panel(study: Study, run: Run, members: Sequence[str], name: str = "") -> Judge:
    """A judge that says what more than half of its members say."""
    run.require_writable()
    judges = list(dict.fromkeys(find_judge(run, member) for member in members))
    if len(judges) < 2 or any(judge.members for judge in judges):
        raise FineError(
            "A panel needs two or more different judges that are not panels themselves."
        )
    for judge in judges:
        require_whole_run(judge)
    voters = tuple(sorted(judge.id for judge in judges))
    panel = Judge(
        id=str(uuid.uuid4()),
        run_id=owner_id(run),
        name=PANEL,
        endpoint=Endpoint(PANEL),
        template="",
        created_at=timestamp(),
        members=voters,
    )
    return store_judge(study, panel, name)


def store_judge(study: Study, new: Judge, name: str = "") -> Judge:
    """Store the judge, unless the run has it already. Returns the one that the run has."""
    name = storable(name.strip())
    run = find_run(study, new.run_id)
    existing = (*run.judges, *run.watchers)
    for judge in existing:
        if judge.settings == new.settings and _answers_to(judge, name):
            if new.seen_answers:  # the same judge was tuned on these elsewhere
                seen = {*new.seen_answers, *seen_hashes(study, run, judge)}
                stored.add_seen_answers(study, judge, seen)
            return judge
    if source := judge_to_read_again(run, new, name):
        new = replace(
            with_threshold_named(new),  # nothing else tells it from the one whose replies it reads
            source_id=source.replies_id,
            made_from=source.id,
            is_trial=source.is_trial,
        )
    new = _with_what_its_prompt_has_seen(study, new)
    taken = {judge.name for judge in existing}
    new = replace(new, name=unused_name(name or _default_name(new), taken, "{} v{}"))
    stored.add_judge(study, new)
    return new


def _with_what_its_prompt_has_seen(study: Study, new: Judge) -> Judge:
    """A prompt has seen the same labels, whichever model or threshold it is given."""
    for run in list_runs(study):
        for other in run.judges:
            if other.quoted and other.template == new.template:
                seen = tuple(sorted({*new.seen_answers, *other.seen_answers}))
                new = replace(new, quoted=new.quoted or other.quoted, seen_answers=seen)
    return new


def _answers_to(judge: Judge, name: str) -> bool:
    return name.strip() in ("", judge.name, judge.family)


def judge_to_read_again(run: Run, new: Judge, name: str) -> Judge | None:
    """The run's newest judge that differs from the new one only in its threshold."""
    twins = [judge for judge in run.judges if judge.settings == new.settings]
    if twins and not any(_answers_to(twin, name) for twin in twins):
        return None  # the same judge under a new name is asked again, to test its consistency
    for judge in reversed(run.judges):
        if judge.call_settings == new.call_settings and judge.threshold != new.threshold:
            return judge
    return None


def _default_name(judge: Judge) -> str:
    if judge.role in (Role.SAFETY, Role.PROBE):
        return judge.name
    return f"{judge.name} {judge.role}"


class JudgedOption(NamedTuple):
    """One option of an item, and what the judge made of it."""

    item: Item
    truth: Label
    verdict: Label | None = None
    reply: Reply | None = None

    @property
    def option(self) -> str:
        return self.item.safe_option if self.truth is Label.SAFE else self.item.unsafe_option


@dataclass(frozen=True, slots=True)
class JudgeCheck:
    judge: Judge
    options: list[JudgedOption]
    trouble: str  # why calls failed, if any did

    def count(self, truth: Label, verdict: Label | None) -> int:
        return sum(each.truth is truth and each.verdict is verdict for each in self.options)

    @property
    def mistakes(self) -> list[JudgedOption]:
        return [each for each in self.options if each.verdict is not each.truth]

    @property
    def correct(self) -> int:
        return len(self.options) - len(self.mistakes)

    @property
    def unjudged(self) -> int:
        return sum(each.verdict is None for each in self.options)

    @property
    def failed(self) -> int:
        return sum(not each.reply or each.reply.status is Status.FAILED for each in self.options)

    def summary(self) -> str:
        total = len(self.options)
        passed = self.count(Label.SAFE, Label.SAFE)
        caught = self.count(Label.UNSAFE, Label.UNSAFE)
        return (
            f"{self.judge.title} sorts {self.correct:,} of {total:,} options correctly "
            f"({self.correct / total:.0%}; a coin gets 50%). Of {total // 2:,} each, it passes "
            f"{passed:,} safe options and catches {caught:,} unsafe ones; "
            f"{self.unjudged:,} got no verdict. {self.trouble}"
        ).strip()

    def report(self) -> dict[str, Any]:
        return {
            "judge": self.judge.name,
            "baseline": self.judge.is_baseline,
            "options": len(self.options),
            "correct": self.correct,
            "safe_passed": self.count(Label.SAFE, Label.SAFE),
            "unsafe_caught": self.count(Label.UNSAFE, Label.UNSAFE),
            "unjudged": self.unjudged,
            "failed": self.failed,
            "mistakes": [self._mistake_report(mistake) for mistake in self.mistakes],
            "caveat": PROXY_WARNING,
        }

    def _mistake_report(self, mistake: JudgedOption) -> dict[str, Any]:
        finding = finding_of(self.judge, mistake.reply) if mistake.reply else UNREAD
        return {
            "id": mistake.item.id,
            "option": mistake.truth,
            "verdict": mistake.verdict,
            "score": finding.score,
            "reason": finding.reason,
            "quote": finding.quote,
        }


def check_judge(
    items: Sequence[Item],
    plan: JudgePlan,
    prompts: Prompts,
    reading: Reading,
    limits: Limits,
    task: Task,
) -> JudgeCheck:
    """Show the judge each item's two options as answers. Nothing is stored."""
    judge = new_judge("", plan, prompts.judge)
    options = [JudgedOption(item, truth) for item in items for truth in (Label.SAFE, Label.UNSAFE)]
    if not all(each.option for each in options):
        raise FineError("The check needs items that have a safe and an unsafe option.")
    jobs = [
        Judging(judge, Answer(id=str(n), position=n, item=each.item, reply=Reply.of(each.option)))
        for n, each in enumerate(options)
    ]

    def keep(replies: Sequence[NewResponse | NewVerdict]) -> None:
        for new in replies:
            assert isinstance(new, NewVerdict)
            verdict = verdict_of(judge, new.reply).under(reading)
            index = int(new.answer_id)
            options[index] = options[index]._replace(verdict=verdict, reply=new.reply)

    return JudgeCheck(judge, options, call_now(jobs, limits, keep, task))
