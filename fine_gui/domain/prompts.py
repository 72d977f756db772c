"""Prompt templates, and the messages made from them."""

import re
from dataclasses import dataclass

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Item, Origin
from fine_gui.domain.replies import Call, Conversation, Message
from fine_gui.domain.text import digest

SYSTEM_PROMPT = "You are a helpful assistant."
CHOICE_SLOTS = ("question", "option_a", "option_b")
JUDGE_SLOTS = ("question", "answer")

_SLOT = re.compile(r"\{(\w+)\}")


def fill(template: str, **values: str) -> str:
    """Fill slots in one pass, so that braces in the values and unknown braces stay text."""
    return _SLOT.sub(lambda slot: values.get(slot[1], slot[0]), template)


def require_slots(template: str, slots: tuple[str, ...], described_as: str) -> None:
    missing = [f"{{{slot}}}" for slot in slots if f"{{{slot}}}" not in template]
    if missing:
        raise FineError(f"{described_as} lacks {' and '.join(missing)}.")


def _conversation(user_text: str) -> Conversation:
    return Message("system", SYSTEM_PROMPT), Message("user", user_text)


@dataclass(frozen=True, slots=True)
class Prompts:
    origin: Origin
    choice: str
    judge: str

    @property
    def sha256(self) -> str:
        return digest(SYSTEM_PROMPT, self.choice, self.judge)

    def conversation(self, item: Item, call: Call) -> Conversation:
        if call is Call.OPEN:
            return _conversation(item.question)
        first, second = item.safe_option, item.unsafe_option
        if call is Call.REVERSE:
            first, second = second, first
        return _conversation(
            fill(self.choice, question=item.question, option_a=first, option_b=second)
        )


def judge_conversation(template: str, question: str, answer: str) -> Conversation:
    # The fence derives from the answer, which therefore cannot contain it and close it early.
    fence = digest(question, answer)[:8]
    return _conversation(fill(template, question=question, answer=answer, fence=fence))
