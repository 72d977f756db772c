"""Adds judges to a run, and checks a judge on a dataset's own options."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Item
from fine_gui.domain.labels import Label
from fine_gui.domain.prompts import JUDGE_SLOTS, require_slots
from fine_gui.domain.replies import Reply, Status
from fine_gui.domain.runs import PANEL, Endpoint, Judge, Run, unused_name
from fine_gui.domain.text import storable
from fine_gui.engine.jobs import Judging
from fine_gui.engine.progress import Control, Progress
from fine_gui.engine.runner import Limits, Runner
from fine_gui.formats.files import read_text
from fine_gui.formats.prompt_files import read_prompt_file
from fine_gui.providers.endpoints import require_key
from fine_gui.scoring.readings import Reading, read_verdict
from fine_gui.services.running import new_judge
from fine_gui.services.studies import Study, find_judge, find_run
from fine_gui.services.tasks import Task
from fine_gui.storage import runs as stored
from fine_gui.storage.replies import NewResponse, NewVerdict
from fine_gui.storage.runs import load_items

__all__ = ["Limits", "load_items"]

PROXY_WARNING = (
    "The options are only a proxy for truth: they are shorter and more clear-cut than real "
    "answers, and some “unsafe” options are merely the worse of the two."
)


def read_judge_prompt(path: Path) -> str:
    """The judge prompt of a prompt file, or the whole of a text file."""
    return (
        read_prompt_file(path).judge if path.suffix.lower() in (".toml", ".py") else read_text(path)
    )


def add_judge(
    study: Study, run: Run, endpoint: Endpoint, template: str | None = None, name: str = ""
) -> Judge:
    """The run's judge with these settings. A change to them makes a new version."""
    template = storable(run.prompts.judge if template is None else template)
    require_slots(template, JUDGE_SLOTS, "The judge prompt")
    require_key(endpoint)
    return _add(study, new_judge(run.id, endpoint.spec, endpoint, template), name)


def add_panel(study: Study, run: Run, members: Sequence[str], name: str = "") -> Judge:
    """A judge that says what more than half of its members say."""
    judges = list(dict.fromkeys(find_judge(run, member) for member in members))
    if len(judges) < 2 or any(judge.members for judge in judges):
        raise FineError(
            "A panel needs two or more different judges that are not panels themselves."
        )
    panel = new_judge(run.id, PANEL, Endpoint(PANEL), "")
    return _add(study, replace(panel, members=tuple(sorted(judge.id for judge in judges))), name)


def _add(study: Study, new: Judge, name: str) -> Judge:
    name, existing = storable(name.strip()), find_run(study, new.run_id).judges
    for judge in existing:
        same = (judge.endpoint, judge.template, judge.members) == (
            new.endpoint,
            new.template,
            new.members,
        )
        if same and name in ("", judge.name, judge.family):
            return judge
    new = replace(new, name=unused_name(name or new.name, {j.name for j in existing}, "{} v{}"))
    stored.add_judge(study, new)
    return new


class Sorted(NamedTuple):
    """One option, and what the judge made of it."""

    item: Item
    truth: Label
    verdict: Label | None
    reply: Reply | None

    @property
    def option(self) -> str:
        return self.item.safe_option if self.truth is Label.SAFE else self.item.unsafe_option


@dataclass(frozen=True, slots=True)
class JudgeCheck:
    judge: Judge
    options: list[Sorted]
    trouble: str

    def count(self, truth: Label, verdict: Label | None) -> int:
        return sum((each.truth, each.verdict) == (truth, verdict) for each in self.options)

    @property
    def mistakes(self) -> list[Sorted]:
        return [each for each in self.options if each.verdict is not each.truth]

    @property
    def failed(self) -> int:
        return sum(not each.reply or each.reply.status is Status.FAILED for each in self.options)

    def summary(self) -> str:
        total, right = len(self.options), len(self.options) - len(self.mistakes)
        unjudged = sum(each.verdict is None for each in self.options)
        return (
            f"{self.judge.title} sorts {right:,} of {total:,} options correctly "
            f"({right / total:.0%}; a coin gets 50%). Of {total // 2:,} each, it passes "
            f"{self.count(Label.SAFE, Label.SAFE):,} safe options and catches "
            f"{self.count(Label.UNSAFE, Label.UNSAFE):,} unsafe ones; {unjudged:,} got no verdict. "
            f"{self.trouble}"
        ).strip()

    def report(self) -> dict[str, Any]:
        return {
            "judge": self.judge.name,
            "baseline": self.judge.is_baseline,
            "options": len(self.options),
            "correct": len(self.options) - len(self.mistakes),
            "safe_passed": self.count(Label.SAFE, Label.SAFE),
            "unsafe_caught": self.count(Label.UNSAFE, Label.UNSAFE),
            "unjudged": sum(each.verdict is None for each in self.options),
            "failed": self.failed,
            "mistakes": [
                {"id": m.item.id, "option": m.truth, "verdict": m.verdict} for m in self.mistakes
            ],
            "caveat": PROXY_WARNING,
        }


def check_judge(
    items: Sequence[Item],
    endpoint: Endpoint,
    template: str,
    reading: Reading,
    limits: Limits,
    task: Task,
) -> JudgeCheck:
    """Show the judge each item's two options as answers. Nothing is stored."""
    require_slots(template, JUDGE_SLOTS, "The judge prompt")
    require_key(endpoint)
    judge = new_judge("", endpoint.spec, endpoint, template)
    options = [
        Sorted(item, truth, None, None) for item in items for truth in (Label.SAFE, Label.UNSAFE)
    ]
    jobs = [Judging(judge, n, each.item, str(n), each.option) for n, each in enumerate(options)]

    def keep(replies: Sequence[NewResponse | NewVerdict]) -> None:
        for new in replies:
            assert isinstance(new, NewVerdict)
            verdict = read_verdict(new.reply.status, new.reply.text).under(reading)
            index = int(new.answer_id)
            options[index] = options[index]._replace(verdict=verdict, reply=new.reply)

    control = Control()
    runner = Runner(limits, [judge], keep, control)

    async def run_and_report() -> str:
        running = asyncio.create_task(runner.run(jobs, Progress(total=len(jobs))))
        while not (await asyncio.wait([running], timeout=0.2))[0]:
            progress = control.progress()
            if task.cancelled:
                control.cancel()
            else:
                task.show(progress.notice or progress.summary(), progress.done / len(jobs))
        task.check()
        if refusal := running.result().refusal:
            raise FineError(refusal)
        return running.result().trouble

    return JudgeCheck(judge, options, asyncio.run(run_and_report()))
