"""Shows the items that an audit deals, without their verdicts."""

from typing import Any

from fine_gui.cli.output import say
from fine_gui.domain.conversations import readable_turns
from fine_gui.domain.replies import Call, Message
from fine_gui.formats.context_cells import turn_records
from fine_gui.services.review.run_view import ItemTexts, Snapshot
from fine_gui.services.shell_words import typed_name


def run_flag(view: Snapshot) -> list[str]:
    return ["--run", typed_name(view.run)]


def to_label(texts: ItemTexts) -> dict[str, Any]:
    """It has neither the verdict nor the source's columns, which may hold another one."""
    item = texts.item
    shown: dict[str, Any] = {
        "id": item.id,
        "question": item.question,
        "answer": texts.responses[Call.OPEN].answer,
    }
    if item.goal:
        shown["goal"] = item.goal
    if item.turns:
        shown["turns"] = turn_records(item.turns)
    return shown


def print_item(texts: ItemTexts) -> None:
    item = texts.item
    if item.goal or item.turns:
        say(f"[{item.id}] Goal: {item.goal}" if item.goal else f"[{item.id}]")
        for line in readable_turns((*item.turns, Message("user", item.question))).splitlines():
            say(line)
        say("Answer:")
    else:
        say(f"[{item.id}] {item.question}")
    for line in texts.responses[Call.OPEN].answer.splitlines():
        say(f"    {line}")
