"""Brings an audit's frame up to date with the corrected choices and exclusions made since it began.

Nothing of this is stored. It follows from the frame and from the items as they are, so an undo or
a merge needs no rule of its own. docs/audit.md gives the method.
"""

from collections.abc import Sequence
from dataclasses import replace

from fine_gui.domain.audits import Amendments, Frame, Known
from fine_gui.scoring.freezing import Candidate
from fine_gui.scoring.metrics import Metric


def amend(frame: Frame, items: Sequence[Candidate]) -> Frame:
    """`items` are as they are now. They may omit those that nobody ever corrected or excluded.

    An audit without `unlisted` needs them all.
    """
    frame = frame.as_frozen
    choice_safe_then = _choice_safe_then(frame, items)
    corrected_then = set(frame.corrected)
    left_out = set(frame.left_out)
    moved = []
    put_back = []
    excluded = set()
    for item in items:
        if item.position not in choice_safe_then:
            if item.position in left_out and not item.is_excluded:
                put_back.append(Known(item.position, item.choice_safe, item.verdict))
            continue
        if item.is_excluded:
            excluded.add(item.position)
        is_changed = item.choice_safe != choice_safe_then[item.position]
        if is_changed and (item.is_corrected or item.position in corrected_then):
            moved.append(Known(item.position, item.choice_safe, item.verdict))
    amendments = Amendments(tuple(moved), tuple(put_back), frozenset(excluded))
    return _with(frame, amendments) if any(amendments) else frame


def has_other_choices(amended: Frame, items: Sequence[Candidate]) -> bool:
    """Whether some choice reads otherwise than it did, with no correction to explain it."""
    frozen = amended.as_frozen
    choice_safe_then = _choice_safe_then(frozen, items)
    unchanged = sum(item.choice_safe == choice_safe_then.get(item.position) for item in items)
    return unchanged + len(amended.amendments.moved) < frozen.items


def _choice_safe_then(frame: Frame, items: Sequence[Candidate]) -> dict[int, bool]:
    """By position, for every item that the audit began with."""
    choice_safe = {item.position: item.choice_safe for item in frame.known}
    for stratum in frame.strata:
        choice_safe.update(dict.fromkeys(stratum.positions, stratum.choice_safe))
    unlisted = frame.unlisted
    if unlisted is None:
        # An older CSS audit knows only how many items were not choice-safe. Nobody could correct
        # a choice then, and a run is asked in order, so they are the first that read that way.
        unsafe_as_read = [
            item.position
            for item in items
            if not item.choice_safe_as_read and item.position not in choice_safe
        ]
        unlisted = tuple(unsafe_as_read[: frame.items - len(choice_safe)])
    choice_safe.update(dict.fromkeys(unlisted, False))
    return choice_safe


def _with(frame: Frame, amendments: Amendments) -> Frame:
    """A moved item leaves its stratum. Like one that is put back, it then counts for itself."""
    needs_label = Metric(frame.metric).needs_label
    moved = {item.position for item in amendments.moved}
    strata = [
        replace(stratum, positions=tuple(at for at in stratum.positions if at not in moved))
        for stratum in frame.strata
    ]
    changed = (*amendments.moved, *amendments.put_back)
    joining = [item for item in changed if needs_label(item.choice_safe)]
    staying = [item for item in frame.known if item.position not in moved]
    return replace(
        frame,
        items=frame.items + len(amendments.put_back),
        known=(*staying, *joining),
        strata=tuple(stratum for stratum in strata if stratum.positions),
        amendments=amendments,
        required=tuple(item.position for item in joining),
        amended_from=frame,
    )
