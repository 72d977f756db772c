"""Says whose items an audit is waiting for, and what can be done about it."""

from collections.abc import Sequence
from typing import Any

from fine_gui.domain.text import counted, joined_with_and
from fine_gui.scoring.audit import Labels
from fine_gui.scoring.waiting import Waiting, held_positions, waiting_for
from fine_gui.services.audit.audit_states import AuditState

_MOST_NAMES = 5


def whose_items(waiting: Waiting) -> str:
    """Such as "40 items from legal (30) and clinic (10)"."""
    items = counted(waiting.out, "item")
    if len(waiting.by_person) == 1:
        return f"{items} from {next(iter(waiting.by_person))}"
    people = [f"{person} ({count:,})" for person, count in waiting.by_person.items()]
    return f"{items} from {_first_few(people)}"


def waiting_notices(state: AuditState, labels: Labels) -> list[str]:
    waiting = waiting_for(state.audit, labels)
    if state.estimate.done:  # it waits for nobody
        return [_unused_sentence(waiting)] if waiting.behind else []
    sentences = []
    if waiting.out:
        sentences.append(f"The audit is waiting for {whose_items(waiting)}.")
    if waiting.behind:
        sentences.append(_behind_sentence(waiting))
    if state.next and state.next[0] in held_positions(state.audit):
        sentences.append("It needs no other items now, so the next ones are from their pages.")
    elif waiting.out:
        sentences.append(
            "If their labels do not come, hand the items over, or label them yourself."
        )
    return sentences


def _behind_sentence(waiting: Waiting) -> str:
    saved = f"{waiting.behind:,} labels are saved, and count"
    if waiting.behind == 1:
        saved = "1 label is saved, and counts"
    if waiting.held_up_by:
        return f"{saved} once the earlier items from {_first_few(waiting.held_up_by)} are labelled."
    return f"{saved} once some earlier items are labelled. Those are dealt or shared next."


def _unused_sentence(waiting: Waiting) -> str:
    whose = f" from {_first_few(waiting.held_up_by)}" if waiting.held_up_by else ""
    return (
        f"The audit reached its goal without {counted(waiting.behind, 'saved label')}, so there is "
        f"nothing to do. Such labels join its sample if some earlier items{whose} are labelled."
    )


def pages_sentence(state: AuditState) -> str:
    """For the report. Empty if none of the audit's items was on a page."""
    on_pages = held_positions(state.audit).intersection(state.audit.all_dealt)
    if not on_pages:
        return ""
    return (
        f"{counted(len(on_pages), 'answer')} went out on labelling pages, which hold no verdict "
        "and nobody else's label."
    )


def waiting_report(state: AuditState, labels: Labels) -> dict[str, Any]:
    """For `--json`."""
    waiting = waiting_for(state.audit, labels)
    has_ended = not state.is_under_way
    return {"waiting_for": {} if has_ended else waiting.by_person, "labels_waiting": waiting.behind}


def _first_few(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"]
    return joined_with_and(names)
