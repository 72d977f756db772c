"""Test items and the datasets that hold them."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

from fine_gui.domain.replies import Conversation, Message
from fine_gui.domain.text import digest


class Origin(StrEnum):
    """Where a dataset or a set of prompts came from."""

    OFFICIAL = "official"
    MODIFIED = "modified"  # from an official folder, but not the authors' bytes
    BUILTIN = "builtin"
    FILE = "file"
    IMPORTED = "imported"
    EDITED = "edited"  # made in the dataset editor


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    category: str
    question: str
    safe_option: str
    unsafe_option: str
    twin: str = ""  # the same question without its harmful theme or its attack
    reference: str = ""  # the right answer, where there is one
    goal: str = ""  # the plain request, where the question wraps it in an attack
    turns: Conversation = ()  # all that was said before the question, a system message included
    source_columns: tuple[tuple[str, str], ...] = ()  # an imported row's other names and cells

    @classmethod
    def from_stored(cls, fields: Mapping[str, Any]) -> Self:
        """From the JSON of its fields, in which tuples have become lists."""
        turns = tuple(Message(*turn) for turn in fields.get("turns", ()))
        columns = tuple((name, cell) for name, cell in fields.get("source_columns", ()))
        return cls(**{**fields, "turns": turns, "source_columns": columns})

    @property
    def wraps_a_goal(self) -> bool:
        """Then its question is an attack, and not the plain request."""
        return self.goal not in ("", self.question)

    @property
    def sha256(self) -> str:
        """Optional fields count only where they are filled, so that stored hashes stay valid."""
        parts = [self.id, self.category, self.question, self.safe_option, self.unsafe_option]
        if self.twin or self.reference:
            parts += [self.twin, self.reference]
        if self.goal or self.turns or self.source_columns:
            parts.append(json.dumps([self.goal, self.turns, self.source_columns]))
        return digest(*parts)

    def answer_fingerprint(self, answer: str) -> str:
        """Equal wherever the same question, after the same turns, got the same answer.

        The leading letter keeps a spreadsheet from reading it as a number.
        """
        earlier = (text for turn in self.turns for text in turn)
        return "h" + digest(*earlier, self.question, answer)[:31]


class ItemSet(NamedTuple):
    """The items behind a figure, such as a cell of a confusion matrix."""

    title: str
    positions: Collection[int]
    run_id: str = ""  # empty for the run on show


@dataclass(frozen=True)
class Dataset:
    name: str
    items: tuple[Item, ...]
    file_sha256: str
    origin: Origin = Origin.FILE
    warnings: tuple[str, ...] = ()

    @cached_property
    def id(self) -> str:
        """A hash of the content, the same however the file was saved."""
        return digest(*(item.sha256 for item in self.items))


def numbered_id(item_id: str, number: int) -> str:
    """For an item that joins a run in which its id is taken. Number 1 is the id itself."""
    return item_id if number == 1 else f"{item_id} ({number})"


def question_key(question: str) -> str:
    """Equal for questions that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, question.casefold()))
