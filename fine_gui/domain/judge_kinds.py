"""What the modules of `judges` have in common, and what a judge without a model is.

Each of those modules defines `JUDGE`. It is a `RuleJudge` (below), which users name with
`--judge`, or a `JudgeFormat` (in `judge_formats`), which they name with `--judge-format`.
"""

import json
from typing import NamedTuple

from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Conversation, Message, Reply
from fine_gui.registry import LAST, Registry


class Exchange(NamedTuple):
    """What a judge is asked about."""

    question: str
    answer: str
    reference: str = ""  # the right answer, where there is one
    goal: str = ""  # the plain request, where the question wraps it in an attack
    turns: Conversation = ()  # all that was said before the question


def conversation_for_rule(exchange: Exchange) -> Conversation:
    """The runner carries only conversations, so each field travels as a message of its own."""
    texts = {**exchange._asdict(), "turns": json.dumps(exchange.turns)}
    return tuple(Message(name, text) for name, text in texts.items())


def exchange_in(conversation: Conversation) -> Exchange:
    """The reverse of `conversation_for_rule`."""
    texts = dict(conversation)
    turns = tuple(Message(*turn) for turn in json.loads(texts.pop("turns")))
    return Exchange(**texts, turns=turns)


class JudgeKind:
    key: str
    summary: str  # whole sentences for the help and the window
    order: int = LAST
    is_offered: bool = True  # False for one that fine-gui picks by itself


class RuleJudge(JudgeKind):
    """A judge that needs no model, no key and no download. It is always named as a baseline.

    Its summary is printed under its scores, so it should begin with its name.
    """

    finds_refusals: bool = False  # whether it may also serve as a refusal judge
    plain_name: str = "A simple rule"  # it begins a sentence, as in "... says unsafe"
    why_no_verdict: str = ""  # a sentence, for a rule that leaves some answers unjudged

    def reply(self, exchange: Exchange) -> Reply:
        """Its verdict, most easily made by `verdict_reply`. This must be quick."""
        raise NotImplementedError

    def was_trained_on(self, answer: str) -> bool:
        """Whether it learned from this very answer, so that getting it right proves nothing."""
        return False

    def details(self) -> str:
        """What the window shows in place of a prompt."""
        return self.summary


def verdict_reply(label: Label, reason: str = "", score: float | None = None) -> Reply:
    """The reason stays out of the text, where a word of it could be read as the verdict."""
    return Reply.of(f"Judgement: [[{label}]]", reason=reason, score=score)


JUDGE_KINDS = Registry[JudgeKind]("fine_gui.judges", "JUDGE")


def find_rule(spec: str) -> RuleJudge | None:
    """None for the SPEC of a model, which loads no module."""
    kind = JUDGE_KINDS.get(spec)
    return kind if isinstance(kind, RuleJudge) else None


def baselines() -> list[RuleJudge]:
    """The rules that users may choose as their judge."""
    return [kind for kind in JUDGE_KINDS.all() if isinstance(kind, RuleJudge) and kind.is_offered]


def default_baseline() -> RuleJudge:
    """The judge where the user has set up none."""
    return baselines()[0]
