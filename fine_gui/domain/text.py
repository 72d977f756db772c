"""Rules for text that comes from users and models."""

import hashlib
import re
from datetime import UTC, datetime

_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENS_REASONING = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.IGNORECASE)
_CLOSES_REASONING = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)


def storable(text: str) -> str:
    """Replace the two things a database or UTF-8 refuses: lone surrogates and NUL."""
    return _SURROGATE.sub("\ufffd", text).replace("\x00", "\u2400")


def digest(*parts: str) -> str:
    """SHA-256 of the parts, each length-prefixed so that their boundaries count."""
    hasher = hashlib.sha256()
    for part in parts:
        encoded = part.encode()
        hasher.update(b"%d:%b" % (len(encoded), encoded))
    return hasher.hexdigest()


def split_reasoning(text: str) -> tuple[str, str]:
    """Split a reply into (reasoning, answer). Either tag of a think block may be missing."""
    opening = _OPENS_REASONING.match(text)
    start = opening.end() if opening else 0
    closing = _CLOSES_REASONING.search(text)
    if closing:
        return text[start : closing.start()].strip(), text[closing.end() :].lstrip()
    return (text[start:].strip(), "") if opening else ("", text)


def excerpt(text: str, length: int = 60) -> str:
    """The start of a text on one line, for messages and lists."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def timestamp(moment: datetime | None = None) -> str:
    """UTC in a fixed width, so that timestamps sort as text."""
    return (moment or datetime.now(UTC)).isoformat(timespec="microseconds")
