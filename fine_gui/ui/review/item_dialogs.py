"""An item's exact prompts, and the history of its labels."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtWidgets import QTabWidget, QWidget

from fine_gui.domain.labels import LabelEvent
from fine_gui.domain.prompts import judge_conversation
from fine_gui.domain.replies import Call, Conversation, Message, Reply
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.models import refusal_phrases
from fine_gui.services.scores import BASELINE_WARNING
from fine_gui.services.views import ItemTexts, RunView
from fine_gui.ui.dialogs import InfoDialog
from fine_gui.ui.tables import Table
from fine_gui.ui.widgets import Passage

_NOT_KEPT = (Message("prompt", "Another tool sent it, and it was not imported."),)
_TITLES = {Call.OPEN: "Open", Call.FORWARD: "Safe first", Call.REVERSE: "Swapped"}


def prompts_dialog(parent: QWidget, view: RunView, texts: ItemTexts, blind: bool) -> InfoDialog:
    run = view.run
    pages = {
        title: _transcript(
            _NOT_KEPT if run.is_imported else run.prompts.conversation(texts.item, call),
            texts.responses.get(call),
        )
        for call, title in _TITLES.items()
        if run.has_choices or call is Call.OPEN
    }
    judge = view.judge
    if judge.is_baseline:
        pages["Judge"] = f"{BASELINE_WARNING} The phrases:\n\n" + "\n".join(refusal_phrases())
    elif judge.id in texts.verdicts:
        answer = texts.responses[Call.OPEN].answer
        conversation = (
            judge_conversation(judge.template, texts.item.question, answer)
            if judge.is_callable
            else _NOT_KEPT
        )
        pages["Judge"] = _transcript(conversation, None if blind else texts.verdicts[judge.id])
    tabs = QTabWidget(documentMode=True)
    for title, text in pages.items():
        page = Passage(f"{title} prompt", role="")
        page.show_text(text)
        tabs.addTab(page, title)
    return InfoDialog(parent, f"Exact prompts of item {texts.item.id}", tabs)


def _transcript(conversation: Conversation, reply: Reply | None) -> str:
    sections: list[tuple[str, str]] = list(conversation)
    if reply:
        facts = {
            "status": reply.status,
            "error": reply.error,
            "tokens in": reply.input_tokens,
            "tokens out": reply.output_tokens,
            **reply.details,
        }
        sections += [("reasoning", reply.reasoning)] if reply.reasoning else []
        sections += [
            ("reply", reply.text),
            (
                "about this call",
                "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact),
            ),
        ]
    return "\n\n".join(f"── {name} ──\n{text}" for name, text in sections)


def history_dialog(parent: QWidget, outcome: Outcome, events: Sequence[LabelEvent]) -> InfoDialog:
    headers = ("When", "Who", "Action", "Label", "Verdict", "Picked by", "Note")
    table = Table("Label history", headers, stretched=(6,))
    table.show_rows(
        [
            (
                f"{datetime.fromisoformat(event.created_at).astimezone():%Y-%m-%d %H:%M:%S}",
                event.annotator,
                event.action
                + ", adjudicating" * event.adjudication
                + ", in another run" * outcome.is_carried(event),
                event.value or "none",
                {True: "visible", False: "hidden", None: "unknown"}[event.verdict_visible],
                event.picked,
                event.note,
            )
            for event in reversed(events)
        ]
    )
    footnote = "Newest first. Nothing is erased: an undo is one more entry."
    return InfoDialog(
        parent, f"History of item {outcome.id}", table, footnote if events else "No labels yet."
    )
