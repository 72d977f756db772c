"""Lets long work on another thread stand still while the window answers a key.

Python runs one thread at a time. Painting an item hands that turn over a hundred times, so a
busy thread beside it makes a key take three times as long. Without a window, nothing here waits.
"""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

_SECONDS_FOR_A_KEY = 0.04
_ITEMS_BETWEEN_PAUSES = 250
_key_ends = 0.0


def note_key() -> None:
    """The window calls this as it begins to answer one."""
    global _key_ends
    _key_ends = time.monotonic() + _SECONDS_FOR_A_KEY


def give_way() -> None:
    """It waits for one key at most, so that a key held down cannot stop the work."""
    if (seconds := _key_ends - time.monotonic()) > 0:
        time.sleep(seconds)


def giving_way(items: Iterable[T]) -> Iterator[T]:
    """The same items, for a loop over a whole run."""
    remaining = iter(items)

    def next_few() -> list[T]:
        give_way()
        return list(islice(remaining, _ITEMS_BETWEEN_PAUSES))

    return chain.from_iterable(iter(next_few, []))
