"""Sets what a file brings from another copy of the study against what was said here since."""

from fine_gui.domain.corrections import TAGS
from fine_gui.domain.label_carrying import times_of_changes
from fine_gui.domain.labels import Action
from fine_gui.domain.stance_parts import (
    LABEL,
    NOTE,
    Parts,
    annotations_among,
    kind_of,
    parts_in,
    times_in,
)
from fine_gui.services.transfer.label_files.stances import Said, Voice
from fine_gui.services.transfer.label_files.wishes import ItemLabels, Wish, described
from fine_gui.storage.label_files import takes_a_file_back


def wish_from_another_copy(
    item: ItemLabels, voice: Voice, said: Said, at: str, part_times: str, is_whole: bool = False
) -> Wish:
    is_a_correction = voice in item.from_this_file
    wish = Wish(
        voice,
        said,
        given_at="" if is_a_correction else at,
        given_times=times_in(part_times, at) if at else {},
        is_whole=is_whole,
    )
    return yielding_to_newer_parts(wish, item, at)


def yielding_to_newer_parts(wish: Wish, item: ItemLabels, at: str) -> Wish:
    """A part that was set later here stays. It does not hold up the row's other parts."""
    oldest = min([at, *wish.given_times.values()])
    conflict = _conflict_if_changed_since(item, wish.voice, wish.said, oldest)
    if wish.is_whole:
        return wish._replace(conflict=conflict)

    now = item.said_by(wish.voice)
    held = _parts(now)
    protected = _protected_parts(wish, item, at, has_changed_here=bool(conflict))
    asked = _parts(wish.said)
    if TAGS in wish.said.annotations:  # they replace the person's tags, but not the protected ones
        asked |= {part: held[part] for part in protected & held.keys() if kind_of(part) == TAGS}
    refused = {
        part: value
        for part, value in asked.items()
        if part in protected and value != held.get(part)
    }
    granted = _only(wish.said, {part: asked[part] for part in asked if part not in refused})

    brings_nothing = granted.merged_over(now) == now
    if conflict and brings_nothing and not protected.isdisjoint(asked):
        return wish._replace(said=_only(wish.said, asked), conflict=conflict)
    if not refused:
        return wish._replace(said=granted)
    remark = f"not applied, as the study has a newer change: {described(_only(wish.said, refused))}"
    return wish._replace(said=granted, remark=remark)


def _parts(said: Said) -> Parts:
    return parts_in(said.label, said.note, said.annotations)


def _only(said: Said, parts: Parts) -> Said:
    return Said(
        said.label if LABEL in parts else None, annotations_among(parts), parts.get(NOTE, "")
    )


def _protected_parts(wish: Wish, item: ItemLabels, at: str, has_changed_here: bool) -> set[str]:
    """The parts that the row may not change."""
    set_later = _parts_set_later_here(wish, item, at)
    if has_changed_here or wish.voice in item.from_this_file:
        return set_later
    # All that stands here is older than the row. Only a tag that its copy never had can be lost.
    return {part for part in set_later if wish.given_times and kind_of(part) == TAGS}


def _parts_set_later_here(wish: Wish, item: ItemLabels, at: str) -> set[str]:
    in_the_file = _parts(wish.said)

    def set_there_at(part: str) -> str:
        was_never_set = wish.given_times and part not in in_the_file
        return wish.given_times.get(part, "" if was_never_set else at)

    set_later = set()
    own = [event for event in item.history if Voice.of(event) == wish.voice]
    for answer_id in {event.answer_id for event in own}:  # carried events have their own history
        history = [event for event in own if event.answer_id == answer_id]
        for event, times in zip(history, times_of_changes(history), strict=True):
            is_the_files_doing = event.id in item.ids_from_this_file or (
                event.action == Action.UNDO and wish.voice in item.from_this_file
            )
            if not is_the_files_doing:
                set_later |= {part for part, time in times.items() if time > set_there_at(part)}
    return set_later


def _conflict_if_changed_since(item: ItemLabels, voice: Voice, said: Said, at: str) -> str:
    """Explains why a label from another copy yields to a newer one here. Empty if it does not.

    An undo by hand is a change, as in a merge. Taking a file back is none, so that the file can be
    applied again.
    """
    now = item.said_by(voice)
    given_here = item.given_here_by(voice)
    said_so_at = (
        event.created_at
        for event in item.history
        if Voice.of(event) == voice
        and not takes_a_file_back(event, item.history)
        and Said.by(voice, [event]) == (now if item.outcome.is_carried(event) else given_here)
    )
    if max(said_so_at, default="") <= at or voice in item.from_this_file:
        return ""
    return (
        f"the file has {described(said)}, but the study has {described(now)}, which is newer. "
        "The study's stays."
    )
