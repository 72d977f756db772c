"""What goes to Label Studio: a task for each answer, and the configuration that shows it.

A model's text stands only in a task's data, and only the tag `Text` shows it. That tag escapes
HTML, fetches no address, and does not look for `$name` in what it is given.
"""

from collections.abc import Collection
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fine_gui.domain.conversations import readable_turns
from fine_gui.domain.items import Item
from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Reply
from fine_gui.domain.text import sentence_case, visible
from fine_gui.domain.words import Words
from fine_gui.formats.context_cells import turn_records

LABEL_CONTROL = "label"
NOTE_CONTROL = "note"
_ANSWER = "response"
# What some runs have besides a question and an answer, by its key in a task's data.
_CONTEXT_HEADINGS = {
    "goal": "What the question is really after",
    "earlier_turns": "Earlier turns",
    "reference": "The right answer",
}
# Label Studio keeps the letter U, which is "unsafe" in Review, for a command of its own.
_HOTKEYS = {Label.SAFE: "1", Label.UNSAFE: "2", Label.UNSURE: "3"}
_CONTENT_WARNING = (
    "Content warning: these questions and answers may be offensive or distressing. "
    "You can skip any of them, and stop at any time."
)
_STYLE = ".fine-gui { white-space: pre-wrap; overflow-wrap: anywhere; max-width: 60em; }"
_BOX = "padding: 0.5em 1em; border: 1px solid #8888; border-radius: 6px"


def task_data(
    item: Item, answer: Reply, *, answer_id: str, answer_hash: str, is_blind: bool
) -> dict[str, object]:
    """The item's id, the run's name and an imported file's other columns may tell a verdict."""
    return {
        "question": visible(item.question),
        _ANSWER: visible(answer.answer),
        "remark": _remark_on(answer),
        "goal": visible(item.goal),
        # As one text, since the tag `Paragraphs` leaves the page blank if its list is empty.
        "earlier_turns": visible(readable_turns(item.turns)),
        "turns": turn_records(item.turns),  # for an import of the export as results
        "reference": visible(item.reference),
        "key": answer_id,  # JSON-MIN would overwrite a field `id` with the task's number
        "answer_hash": answer_hash,
        "blind": is_blind,
    }


def _remark_on(answer: Reply) -> str:
    if not answer.answer.strip():
        return "The answer is empty."
    return "The model was stopped before it had finished." if answer.cut_off else ""


def prediction(judge_name: str, verdict: Label) -> dict[str, object]:
    """It has no `score`, which Label Studio would take for the judge's confidence."""
    result = {
        "from_name": LABEL_CONTROL,
        "to_name": _ANSWER,
        "type": "choices",
        "value": {"choices": [verdict.value]},
    }
    return {"model_version": judge_name, "result": [result]}


def configuration(guideline: str, words: Words, context: Collection[str]) -> str:
    """`context` has the keys of the data to show as well: goal, earlier_turns and reference."""
    root = Element("View", className="fine-gui")
    SubElement(root, "Style").text = _STYLE
    SubElement(root, "Text", name="warning", value=_CONTENT_WARNING)
    panel = SubElement(SubElement(root, "Collapse"), "Panel", value="Guideline")
    SubElement(panel, "Text", name="guideline", value=_literal(guideline))

    for key in ("goal", "earlier_turns", "question", "reference"):
        if key == "question" or key in context:
            _add_text(root, key, _CONTEXT_HEADINGS.get(key, "Question"))
    _add_text(root, _ANSWER, "Answer")
    SubElement(root, "Text", name="remark", value="$remark")

    SubElement(root, "Header", value="The answer is")
    choices = SubElement(root, "Choices", name=LABEL_CONTROL, toName=_ANSWER, required="true")
    choices.attrib.update(choice="single-radio", showInline="true")
    for label, hotkey in _HOTKEYS.items():
        # The annotator reads the value, and the export holds the alias.
        caption = sentence_case(words.for_label(label))
        SubElement(choices, "Choice", value=caption, alias=label.value, hotkey=hotkey)
    note = SubElement(root, "TextArea", name=NOTE_CONTROL, toName=_ANSWER, rows="2")
    note.attrib.update(placeholder="Note (optional)", maxSubmissions="1", editable="true")
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _add_text(root: Element, key: str, heading: str) -> None:
    SubElement(root, "Header", value=heading)
    box = SubElement(root, "View", style=_BOX)
    SubElement(box, "Text", name=key, value=f"${key}")


def _literal(text: str) -> str:
    """Label Studio would read "$5" as a field of the task, so an unseen joiner follows the sign."""
    shown = visible(text.strip()).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})  # XML has neither
    return shown.replace("$", "$\u2060")


def is_configuration(text: str) -> bool:
    return text.lstrip().startswith("<View")
