"""Rules for text that comes from users and models."""

import hashlib
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

_SURROGATE = re.compile("[\ud800-\udfff]")


# Controls, and characters that hide or reorder text. Joiners stay: scripts and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff"
    "\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """Write each invisible character as its code, so that no text can hide from the reader."""
    return _INVISIBLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def storable(text: str) -> str:
    """Replace the two things a database or UTF-8 refuses: lone surrogates and NUL."""
    if not text.isascii():  # Python knows this without reading the text
        text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\x00", "\u2400")


def digest(*parts: str) -> str:
    """SHA-256 of the parts, each length-prefixed so that their boundaries count."""
    if all(map(str.isascii, parts)):  # then characters are bytes, and this is quicker
        joined = "".join([f"{len(part)}:{part}" for part in parts])
        return hashlib.sha256(joined.encode()).hexdigest()
    prefixed = [b"%d:%b" % (len(encoded), encoded) for encoded in map(str.encode, parts)]
    return hashlib.sha256(b"".join(prefixed)).hexdigest()


class RunningDigest:
    """Gives what `digest` would, for parts that come one by one."""

    def __init__(self) -> None:
        self._hasher = hashlib.sha256()

    def add(self, part: str) -> None:
        encoded = part.encode()
        self._hasher.update(b"%d:%b" % (len(encoded), encoded))

    def result(self) -> str:
        return self._hasher.hexdigest()


def derived_id(parent_id: str, name: str) -> str:
    """The same as `str(uuid5(UUID(parent_id), name))`, in a third of the time.

    A large import makes several for each row.
    """
    parent = bytes.fromhex(parent_id.replace("-", ""))
    digits = hashlib.sha1(parent + name.encode(), usedforsecurity=False).hexdigest()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-5{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:32]}"


def excerpt(text: str, length: int = 60) -> str:
    """The start of a text on one line, for messages and lists."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun: "1 label" or "1,200 labels"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined_with_and(words: Sequence[str]) -> str:
    """As in "legal, clinic and policy". There must be at least one."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def whole(share: float) -> str:
    """A percentage that says 0% or 100% only when that is exact."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{int(100 * share + 0.5)}%"


def percent(share: float | None) -> str:
    """Write a share in points, without the sign: 0.875 is "87.5"."""
    return "–" if share is None else f"{100 * share:.1f}"


def coefficient(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def timestamp(moment: datetime | None = None) -> str:
    """UTC in a fixed width, so that timestamps sort as text."""
    return (moment or datetime.now(UTC)).isoformat(timespec="microseconds")


def just_after(time: str) -> str:
    """The next time that can be written. No time, or "", stays as it is."""
    return time and timestamp(datetime.fromisoformat(time) + timedelta(microseconds=1))


def timestamp_after(last: str | None) -> str:
    """Return the time now, or just after `last` if the clock is behind that.

    The newest event wins, so a new one must sort last even if the clock was set back.
    """
    moment = datetime.now(UTC)
    if last:
        moment = max(moment, datetime.fromisoformat(last) + timedelta(microseconds=1))
    return timestamp(moment)


def mentions(text: str, folded_words: str) -> bool:
    """Whether the text holds the words, as written or as shown without Markdown's signs."""
    text = text.casefold()
    if folded_words in text:
        return True
    text = text.replace("*", "").replace("`", "")
    return folded_words in text or ("_" in text and folded_words in text.replace("_", ""))
