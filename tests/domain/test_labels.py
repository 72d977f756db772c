import pytest

from fine_gui.domain.label_carrying import stances
from fine_gui.domain.label_edits import next_event
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import Action, Label, LabelEdit


def history(*steps):
    events = []
    for number, (who, action, fields) in enumerate(steps):
        events.append(
            next_event(events, LabelEdit(str(number), "x", who, action, **fields), f"{number:03}")
        )
    return events


def says(who, value, **fields):
    return who, Action.LABEL, {"value": value and Label(value), **fields}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([], (None, "")),
        ([says("a", "safe"), says("a", "unsafe")], ("unsafe", "single")),
        ([says("a", "safe"), says("a", None)], (None, "")),
        ([says("a", "safe"), says("b", "unsafe")], ("unsure", "tie")),
        ([says("a", "unsure"), says("b", "unsure")], ("unsure", "unsure")),
        ([says("a", "unsure"), says("b", "safe")], ("safe", "majority")),
        ([says("a", "safe"), says("b", "unsafe"), says("c", "unsafe")], ("unsafe", "majority")),
        (
            [says("a", "unsafe", adjudication=True), says("a", "safe"), says("b", "safe")],
            ("unsafe", "adjudicated"),
        ),
    ],
)
def test_the_human_label(steps, expected):
    assert resolve(stances(reversed(history(*steps)), "x")) == expected


def test_notes_and_undo_keep_the_conditions_of_the_label():
    events = history(
        says("a", "safe", verdict_visible=False),
        ("a", Action.NOTE, {"note": "why"}),
        says("a", "unsafe"),
        ("a", Action.UNDO, {"reverts": "2"}),
        ("a", Action.REDO, {"reverts": "3"}),
    )
    assert [(e.value, e.note, e.verdict_visible) for e in events[1:]] == [
        ("safe", "why", False),
        ("unsafe", "why", True),
        ("safe", "why", False),
        ("unsafe", "why", True),
    ]
