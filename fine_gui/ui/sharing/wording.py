"""Says who will get how many items, before any page is written."""

from collections.abc import Sequence
from enum import StrEnum

from fine_gui.domain.text import counted, excerpt, joined_with_and
from fine_gui.scoring.dividing import overlap_count

_MOST_NAMES = 6


class Amount(StrEnum):
    """How sure the number of items is, as the words that stand before it."""

    EXACT = ""
    FORECAST = "about "
    AT_MOST = "up to "


def who_gets_what(people: Sequence[str], items: int, overlap: float, amount: Amount) -> str:
    names = [excerpt(name, 30) for name in people]
    if len(names) == 1:
        return f"{names[0]} gets {amount}{counted(items, 'item')}."
    everyone = joined_with_and(names)
    if len(names) > _MOST_NAMES:
        everyone = f"The {len(names)} people"
    for_everyone = overlap_count(items, overlap)
    if for_everyone == items:
        return f"{everyone} each get the same items, {amount}{items:,} in all."
    each, left_over = divmod(items - for_everyone, len(names))
    each += for_everyone
    if not each:
        return f"With only {counted(items, 'item')}, not everyone gets a page."
    number = counted(each + bool(left_over), "item")
    if left_over and amount is Amount.EXACT:
        number = f"{each:,} or {number}"
    told = f"{everyone} each get {amount}{number}."
    if for_everyone:
        verb = "is" if for_everyone == 1 else "are"
        told += f" Of those, {amount}{for_everyone:,} {verb} the same for everyone."
    return told
