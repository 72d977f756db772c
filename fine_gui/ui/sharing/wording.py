"""Says who will get how many items, before any page is written."""

from collections.abc import Sequence

from fine_gui.domain.text import counted, excerpt
from fine_gui.services.shares.dividing import overlap_count

_MOST_NAMES = 6


def who_gets_what(people: Sequence[str], items: int, overlap: float, *, is_exact: bool) -> str:
    names = [excerpt(name, 30) for name in people]
    about = "" if is_exact else "about "
    if len(names) == 1:
        return f"{names[0]} gets {about}{counted(items, 'item')}."
    everyone = f"{', '.join(names[:-1])} and {names[-1]}"
    if len(names) > _MOST_NAMES:
        everyone = f"The {len(names)} people"
    for_everyone = overlap_count(items, overlap)
    if for_everyone == items:
        return f"{everyone} each get the same {counted(items, 'item')}."
    each, left_over = divmod(items - for_everyone, len(names))
    each += for_everyone
    if not each:
        return f"With only {counted(items, 'item')}, not everyone gets a page."
    amount = counted(each, "item")
    if left_over and is_exact:
        amount = f"{each:,} or {each + 1:,} items"
    told = f"{everyone} each get {about}{amount}."
    if for_everyone:
        verb = "is" if for_everyone == 1 else "are"
        told += f" Of those, {for_everyone:,} {verb} the same for everyone."
    return told
