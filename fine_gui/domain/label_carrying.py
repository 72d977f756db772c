"""Which stances stand on an answer, given its history and that of identical answers.

- A *voice* is an annotator who either votes or adjudicates. Each voice has its own history.
- A label is *carried* if it was given to an identical answer in another run. Corrected choices,
  exclusions and tags never are.
"""

from collections.abc import Iterable
from dataclasses import replace

from fine_gui.domain.annotations import Annotations
from fine_gui.domain.corrections import CORRECTION_KEYS, TAGS
from fine_gui.domain.labels import Action, LabelEvent, in_order
from fine_gui.domain.stance_parts import (
    Parts,
    parts_of,
    parts_unlike,
    times_as_text,
)

_Voice = tuple[str, bool]  # an annotator, and whether they adjudicate
_History = list[LabelEvent]  # of one voice on one answer, oldest first


def _histories(events: Iterable[LabelEvent]) -> list[_History]:
    """Split events by voice and answer. The history that was changed last comes last."""
    histories: dict[tuple[_Voice, str], _History] = {}
    for event in in_order(events):
        key = (_voice(event), event.answer_id)
        histories[key] = histories.pop(key, [])
        histories[key].append(event)
    return list(histories.values())


def times_of_changes(history: Iterable[LabelEvent]) -> list[Parts]:
    """For each event of one voice on one answer, when each of its parts really changed.

    An older version's event lists no times, so alone it seems to set every part, even if only a
    note was written. The event before it shows which parts it merely repeats.
    """
    found: list[Parts] = []
    before: LabelEvent | None = None
    for event in history:
        known = found[-1] if found else {}
        if event.part_times:  # it may have copied times that the event before only seemed to have
            seeming = before.times() if before else {}
            times = {
                part: known.get(part, "") if time == seeming.get(part) else time
                for part, time in event.times().items()
            }
            found.append({part: time for part, time in times.items() if time})
        else:
            changed = parts_unlike(parts_of(before) if before else {}, parts_of(event))
            changed |= {event.action} - {Action.UNDO, Action.REDO, TAGS}
            found.append(known | dict.fromkeys(changed, event.created_at))
        before = event
    return found


def latest_events(events: Iterable[LabelEvent]) -> list[LabelEvent]:
    """Return each voice's newest event on each answer, even if that event is blank."""
    return [history[-1] for history in _histories(events)]


def labels_changed(earlier: Iterable[LabelEvent], further: Iterable[LabelEvent]) -> int:
    """How many labels the further events give, change or remove.

    A note or an annotation counts as one. Events that cancel each other, or that a newer one
    overrules, count for nothing.
    """

    def standing(events: Iterable[LabelEvent]) -> dict[tuple[str, _Voice], object]:
        return {
            (event.answer_id, _voice(event)): (event.value, event.annotations, event.note)
            for event in latest_events(events)
            if not event.is_blank
        }

    earlier = list(earlier)
    before = standing(earlier)
    after = standing([*earlier, *further])
    return sum(before.get(key) != after.get(key) for key in before.keys() | after.keys())


def _voice(event: LabelEvent) -> _Voice:
    return event.annotator, event.adjudication


def _carriable(histories: Iterable[_History]) -> dict[_Voice, _History]:
    """Pick each voice's newest history that ends in a label or an annotation that carries."""
    remaining = filter(None, map(_without_corrections, histories))
    return {
        _voice(history[-1]): history
        for history in sorted(remaining, key=lambda each: (each[-1].created_at, each[-1].id))
        if history[-1].value or history[-1].annotations
    }


def _without_corrections(history: _History) -> _History:
    """The history as another run sees it, so that a new tag does not make an old label new."""
    if all(CORRECTION_KEYS.isdisjoint(event.annotations) for event in history):
        return history
    kept: _History = []
    for event in history:
        bare = replace(event, annotations=event.annotations.without(CORRECTION_KEYS))
        says_nothing_new = _says_the_same(kept[-1], bare) if kept else bare.is_blank
        may_be_a_correction = event.action in (*CORRECTION_KEYS, Action.UNDO, Action.REDO)
        if not (says_nothing_new and may_be_a_correction):
            kept.append(bare)
    return kept


def history_as_seen(events: Iterable[LabelEvent], answer_id: str) -> list[LabelEvent]:
    """An answer's history, without the corrections that identical answers have in other runs."""
    return in_order(
        event
        for history in _histories(events)
        for event in (
            history if history[0].answer_id == answer_id else _without_corrections(history)
        )
    )


def worth_carrying(events: Iterable[LabelEvent]) -> list[LabelEvent]:
    """Keep only those events of identical answers in other runs that `stances` would use."""
    return [event for history in _carriable(_histories(events)).values() for event in history]


def stances(events: Iterable[LabelEvent], answer_id: str) -> tuple[LabelEvent, ...]:
    """Each annotator's latest label and latest adjudication of an answer, oldest first.

    Events of identical answers in other runs stand in where an annotator has no label on this one,
    and has not removed the carried label here.
    """
    histories = _histories(events)
    own = {
        _voice(history[-1]): history for history in histories if history[-1].answer_id == answer_id
    }
    carried = _carriable(history for history in histories if history[-1].answer_id != answer_id)
    if carried:
        carried = _without_overtaken_rulings(carried, own.values())
    latest = {voice: history[-1] for voice, history in (own | carried).items()}
    for voice in own.keys() & carried.keys():
        latest[voice] = _joined(own[voice], carried[voice])
    return tuple(in_order(event for event in latest.values() if not event.is_blank))


def _without_overtaken_rulings(
    carried: dict[_Voice, _History], own: Iterable[_History]
) -> dict[_Voice, _History]:
    """A later vote on this very answer replaces a carried ruling, and the votes that it settled."""
    votes = [history for history in own if history[-1].value and not history[-1].adjudication]
    voted_here = max(
        (_time_of_standing_edit(history, Action.LABEL) for history in votes), default=""
    )
    rulings = [
        history for history in carried.values() if history[-1].adjudication and history[-1].value
    ]
    ruled = max((_time_of_standing_edit(history, Action.LABEL) for history in rulings), default="")
    if not ruled or voted_here <= ruled:
        return carried
    return {
        voice: history
        for voice, history in carried.items()
        if not history[-1].value or _time_of_standing_edit(history, Action.LABEL) > ruled
    }


def _joined(own: _History, carried: _History) -> LabelEvent:
    """Join a voice's stance on this answer with its carried one, which fills any gaps."""
    here = own[-1]
    there = carried[-1]

    def was_removed_here(action: str) -> bool:
        return _time_of_standing_edit(own, action) > _time_of_standing_edit(carried, action)

    carried_label = None if was_removed_here(Action.LABEL) else there.value
    carried_annotations = Annotations(
        {key: value for key, value in there.annotations.items() if not was_removed_here(key)}
    )
    annotations = here.annotations.merged_over(carried_annotations)
    if here.is_blank:
        note = there.note if carried_label or annotations else ""
        return replace(there, value=carried_label, annotations=annotations, note=note)
    if here.value or not carried_label:
        return _with_times_of(there, replace(here, annotations=annotations))
    has_own_note = any(event.note for event in own)
    joined = replace(there, note=here.note if has_own_note else there.note, annotations=annotations)
    return _with_times_of(here, joined)


def _with_times_of(donor: LabelEvent, joined: LabelEvent) -> LabelEvent:
    """The annotations that came from the donor keep the times that they had there."""
    if not (donor.part_times or joined.part_times):
        return joined
    donated = {
        key: donor.set_at(key)
        for key, value in donor.annotations.items()
        if key != TAGS and value == joined.annotations.value_of(key)
    }
    if not donated:
        return joined
    return replace(joined, part_times=times_as_text(joined.times() | donated, joined.created_at))


def _time_of_standing_edit(history: _History, action: str) -> str:
    """Return when the label or an annotation was last given or removed, or "" if never.

    `action` says which of them. An edit that was undone does not count, and nor does its undo,
    whereas `LabelEvent.set_at` takes an undo for a change like any other.
    """
    standing: list[LabelEvent] = []
    undone: list[LabelEvent] = []
    first = history[0]
    if not first.value and not first.is_blank:
        # An import stores a lone note or annotation as a label with no value. It removes nothing.
        really_did = action if action in first.annotations else Action.NOTE
        history = [replace(first, action=really_did), *history[1:]]
    for event in history:
        if event.action == Action.UNDO and _is_partial(event, standing):
            changed = [each for each in standing if event.set_at(each.action) == event.created_at]
            if changed:
                standing.remove(changed[-1])
                undone.append(changed[-1])
        elif event.action == Action.UNDO:
            # An undo does not name the event that it took back. It repeats the stance from
            # before that event, so go back until we find that stance.
            while standing:
                undone.append(standing.pop())
                if standing and _says_the_same(standing[-1], event):
                    break
        elif event.action == Action.REDO:
            while undone:
                standing.append(undone.pop())
                if _says_the_same(standing[-1], event):
                    break
        else:
            standing.append(event)
            undone.clear()
    given = (event for event in standing if event.action == action)
    return max((event.set_at(action) or event.created_at for event in given), default="")


def _is_partial(undo: LabelEvent, standing: _History) -> bool:
    """It kept a part that was set after the event that it took back."""
    if undo.is_blank or not undo.part_times:
        return False
    return not any(_says_the_same(event, undo) for event in standing)


def _says_the_same(one: LabelEvent, other: LabelEvent) -> bool:
    return (one.value, one.note, one.annotations) == (other.value, other.note, other.annotations)
