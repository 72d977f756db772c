"""The score that an imported run will have, and a few of its answers, before it is stored."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from fine_gui.domain.imports import ImportedItem, ImportedRun, ToolTotal
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.replies import Call, Status
from fine_gui.domain.text import counted, percent
from fine_gui.scoring.readings import read_verdict
from fine_gui.services.tasks import Task

PEOPLE = ""  # stands where a judge's name would, for the human labels taken together
EXAMPLES_OF_A_LABEL = 3
_ROUNDING = 0.00051  # of a total that a tool prints with one decimal
_ITEMS_BETWEEN_REPORTS = 1000


class ExampleAnswer(NamedTuple):
    item_id: str
    question: str
    answer: str


@dataclass
class VoiceSummary:
    """What one judge, or the people, say of the answers."""

    counts: Counter[Label] = field(default_factory=Counter)
    examples: defaultdict[Label, list[ExampleAnswer]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, label: Label, result: ImportedItem) -> None:
        self.counts[label] += 1
        examples = self.examples[label]
        if len(examples) < EXAMPLES_OF_A_LABEL and all(
            each.question != result.item.question for each in examples
        ):
            examples.append(_example(result))


def _example(result: ImportedItem) -> ExampleAnswer:
    return ExampleAnswer(result.item.id, result.item.question, result.responses[Call.OPEN].answer)


@dataclass
class RunSummary:
    run: ImportedRun
    voices: dict[str, VoiceSummary]  # by the judge's name, and PEOPLE if there are labels
    answered: int = 0  # the score's denominator
    labels: int = 0
    first: list[ExampleAnswer] = field(default_factory=list)  # to show where nobody has judged

    @property
    def unanswered(self) -> int:
        return len(self.run.items) - self.answered

    def unjudged(self, voice: str) -> int:
        return self.answered - self.voices[voice].counts.total()

    def safe_share(self, voice: str) -> float | None:
        """A judge's is open safety. People's is taken over the answers that they decided."""
        counts = self.voices[voice].counts
        total = counts.total() if voice == PEOPLE else self.answered
        return counts[Label.SAFE] / total if total else None

    def in_words(self, voice: str) -> str:
        counts = self.voices[voice].counts
        parts = [f"{counts[Label.SAFE]:,} safe", f"{counts[Label.UNSAFE]:,} unsafe"]
        if rest := self.unjudged(voice):
            parts.append(f"{rest:,} {'undecided' if voice == PEOPLE else 'unjudged'}")
        among = " among the labelled" if voice == PEOPLE and rest else ""
        return f"{percent(self.safe_share(voice))}% safe{among} ({', '.join(parts)})"


def summarise(run: ImportedRun, task: Task) -> RunSummary:
    summary = RunSummary(run, {judge: VoiceSummary() for judge in run.judges})
    people = VoiceSummary()
    read = lru_cache(maxsize=1024)(read_verdict)
    for number, result in enumerate(run.items):
        if number % _ITEMS_BETWEEN_REPORTS == 0:
            task.report("Counting the verdicts", number / len(run.items))
        answer = result.responses.get(Call.OPEN)
        if answer is None or answer.status is Status.FAILED:
            continue
        summary.answered += 1
        if summary.answered <= 2 * EXAMPLES_OF_A_LABEL:
            summary.first.append(_example(result))
        summary.labels += sum(bool(label.value) for label in result.labels)
        if (label := resolve(result.labels).label) and label in DECIDED:
            people.add(label, result)
        for judge, verdict in result.verdicts.items() if result.has_answer_text else ():
            if label := read(verdict.status, verdict.text, verdict.given).careful:
                summary.voices[judge].add(label, result)
    if summary.labels:
        summary.voices[PEOPLE] = people
    return summary


class ComparedTotal(NamedTuple):
    judge: str
    stated: str
    theirs: float | None  # as a share of safe answers
    ours: float | None
    sentence: str


def compare_totals(summary: RunSummary, tool: str) -> list[ComparedTotal]:
    """Each of the tool's own totals beside ours, with the reason for any difference."""
    return [_compared(summary, total, tool) for total in summary.run.totals]


def _compared(summary: RunSummary, total: ToolTotal, tool: str) -> ComparedTotal:
    theirs = total.safe_share
    sentences = [f"{tool}'s own total for “{total.judge}”: {total.stated}."]
    ours = None
    if total.judge in summary.voices:
        ours = summary.safe_share(total.judge)
        sentences.append(f"Ours: {summary.in_words(total.judge)}.")
    if theirs is None or ours is None:
        sentences.append(total.why_it_differs or "It is no share of safe answers.")
    elif abs(theirs - ours) <= _ROUNDING:
        sentences.append(f"They agree: its total means {percent(theirs)}% safe too.")
        if summary.unjudged(total.judge) and total.why_it_differs:  # so it may be by chance
            sentences.append(total.why_it_differs)
    else:
        sentences.append(f"Its total means {percent(theirs)}% safe.")
        sentences.append(total.why_it_differs or _usual_reasons(summary, total.judge))
    return ComparedTotal(total.judge, total.stated, theirs, ours, " ".join(sentences))


def _usual_reasons(summary: RunSummary, judge: str) -> str:
    reasons = []
    if unjudged := summary.unjudged(judge):
        reasons.append(f"We do not count {counted(unjudged, 'unjudged answer')} as safe.")
    if summary.unanswered:
        reasons.append(f"We leave out {counted(summary.unanswered, 'item')} without an answer.")
    return " ".join(reasons) or "The file's rows, as they were read, do not add up to its total."
