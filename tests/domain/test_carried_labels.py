"""Labels on an identical answer in another run, against what is done in this run."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fine_gui.domain.label_carrying import stances, worth_carrying
from fine_gui.domain.label_edits import next_event
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import Action, Label, LabelEdit, LabelEvent, Picked
from fine_gui.scoring.votes import resolve_annotations

HERE, THERE = "here", "there"


def play(*steps):
    """An undo or redo names, by its number, the step that it takes back."""
    events = []
    for number, (answer, who, action, fields) in enumerate(steps):
        edit = LabelEdit(str(number), answer, who, action, **fields)
        history = [event for event in events if event.answer_id == answer]
        events.append(next_event(history, edit, f"{number:03}"))
    return events


def label(answer, who, value, **fields):
    return answer, who, Action.LABEL, {"value": value and Label(value), **fields}


def note(answer, who):
    return answer, who, Action.NOTE, {"note": "why"}


def mark(answer, value):
    return answer, "me", "mark", {"annotation": value or ""}


def undo(step):
    return HERE, "me", Action.UNDO, {"reverts": str(step)}


def redo(step):
    return HERE, "me", Action.REDO, {"reverts": str(step)}


RULED = [
    label(THERE, "first", "safe"),
    label(THERE, "colleague", "unsafe"),
    label(THERE, "first", "unsafe", adjudication=True),
]
CARRIED = label(THERE, "me", "unsafe")
DELETE = label(HERE, "me", None)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (RULED, ("unsafe", "adjudicated")),
        ([*RULED, label(HERE, "me", "safe")], ("safe", "single")),
        ([*RULED, label(HERE, "first", "safe")], ("safe", "single")),
        ([*RULED, label(HERE, "me", "safe"), undo(3)], ("unsafe", "adjudicated")),
        ([*RULED, label(HERE, "me", "safe"), note(THERE, "first")], ("safe", "single")),
        ([*RULED, label(HERE, "me", "safe"), label(THERE, "third", "unsafe")], ("unsure", "tie")),
        ([*RULED, note(HERE, "me")], ("unsafe", "adjudicated")),
        ([*RULED, label(HERE, "first", None, adjudication=True)], ("unsure", "tie")),
        # A ruling made in sight of the vote still settles it.
        ([label(HERE, "me", "safe"), *RULED, note(HERE, "me")], ("unsafe", "adjudicated")),
        ([CARRIED, note(HERE, "me")], ("unsafe", "single")),
        ([CARRIED, DELETE], (None, "")),
        ([CARRIED, DELETE, note(HERE, "me"), note(THERE, "me")], (None, "")),
        ([CARRIED, DELETE, undo(1)], ("unsafe", "single")),
        ([CARRIED, DELETE, undo(1), redo(2)], (None, "")),
        ([CARRIED, DELETE, label(HERE, "me", "safe"), undo(2)], (None, "")),
        ([CARRIED, DELETE, label(HERE, "me", "safe"), undo(2), undo(1)], ("unsafe", "single")),
        ([CARRIED, label(HERE, "me", "safe"), undo(1)], ("unsafe", "single")),
        ([DELETE, CARRIED], ("unsafe", "single")),
        ([label(THERE, "colleague", "unsafe"), DELETE], ("unsafe", "single")),
    ],
)
def test_what_is_done_in_this_run_wins(steps, expected):
    assert resolve(stances(play(*steps), HERE)) == expected


def test_a_carried_label_and_a_carried_mark_are_removed_one_by_one():
    def left(*steps):
        current = stances(play(CARRIED, mark(THERE, "fake"), *steps), HERE)
        return resolve(current).label, resolve_annotations(current).get("mark")

    assert left(DELETE) == (None, "fake")
    assert left(mark(HERE, None)) == ("unsafe", None)
    assert left(DELETE, mark(HERE, None)) == (None, None)


def test_an_imported_note_removes_no_carried_label():
    imported = LabelEvent("9", HERE, "me", "999", Action.LABEL, None, "why", None, Picked.FILE)
    (stance,) = stances([*play(CARRIED), imported], HERE)
    assert (stance.value, stance.note) == ("unsafe", "why")


steps = st.lists(
    st.one_of(
        st.builds(
            label,
            st.sampled_from([HERE, THERE, "a third"]),
            st.sampled_from(["me", "colleague"]),
            st.sampled_from(["safe", "unsafe", None]),
            adjudication=st.booleans(),
        ),
        st.builds(note, st.sampled_from([HERE, THERE]), st.just("me")),
        st.builds(mark, st.sampled_from([HERE, THERE]), st.sampled_from(["fake", None])),
    ),
    max_size=12,
)


@given(steps)
def test_the_events_worth_carrying_give_the_same_stances_as_all(made):
    events = play(*made)
    own = [event for event in events if event.answer_id == HERE]
    others = [event for event in events if event.answer_id != HERE]
    assert stances(own + worth_carrying(others), HERE) == stances(events, HERE)


@given(steps, st.sampled_from([DELETE, label(HERE, "me", "safe"), mark(HERE, None)]))
def test_an_undo_brings_back_the_label_and_a_redo_the_change(made, last):
    def result(*steps):
        current = stances(play(*steps), HERE)
        return resolve(current), resolve_annotations(current).get("mark")

    undone = [*made, last, undo(len(made))]
    assert result(*undone) == result(*made)
    assert result(*undone, redo(len(made) + 1)) == result(*made, last)
