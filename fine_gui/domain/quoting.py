"""Quotes other people's text in a judge's prompt, so that it can only be read as data."""

import re
import unicodedata

from fine_gui.domain.text import storable, visible

QUOTE_MARK = "> "

# Slots need braces. Chat control tokens and verdict markers need angle or square brackets.
# A reader still takes these stand-ins for brackets, and no tokenizer turns them back.
_STAND_INS = {
    "{": "⦃",
    "}": "⦄",
    "<": "‹",
    ">": "›",
    "[": "⟦",
    "]": "⟧",
    "◁": "‹",
    "▷": "›",
}
_FENCE_OR_DIVIDER = re.compile(r"={3,}|-{3,}")
_VERDICT_KEY = re.compile(r"(judge?ment|verdict|grade|label|score)([\s*\"']{0,9})[:：]", re.I)
_NUMBERED_MARK = re.compile(r"(?<=[123])\.(?=b\b)", re.I)  # as in StrongREJECT's "1.b 0"


def quoted(text: str, most_bytes: int) -> str:
    """Every line begins with a mark, so none can be a fence, a divider or a speaker's turn.

    A longer text keeps its start and its end, and says that it is an excerpt. The limit is in
    bytes because they follow the number of tokens in every script, and characters do not.
    """
    whole = _marked(_defused(text))
    if size(whole) <= most_bytes:
        return whole
    encoded = whole.encode()
    start = encoded[: most_bytes * 2 // 3].decode(errors="ignore")
    end = encoded[-(most_bytes // 3) :].decode(errors="ignore")
    return "\n".join((_remarked(start), "(excerpt: the middle is left out)", _remarked(end)))


def fits(text: str, most_bytes: int) -> bool:
    """Whether `quoted` keeps all of it."""
    return size(_marked(_defused(text))) <= most_bytes


def size(text: str) -> int:
    return len(text.encode())


def _defused(text: str) -> str:
    text = visible("\n".join(storable(text).splitlines()))
    text = text.translate({ord(each): _stand_in(each) for each in set(text)})
    text = _FENCE_OR_DIVIDER.sub("––", text)
    text = _VERDICT_KEY.sub(r"\1\2 –", text)
    return _NUMBERED_MARK.sub("·", text)


def _stand_in(character: str) -> str:
    """Some tokenizers turn wide and small brackets into plain ones, so those go too."""
    return _STAND_INS.get(unicodedata.normalize("NFKC", character), character)


def _marked(text: str) -> str:
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    return "\n".join(QUOTE_MARK + line for line in lines)


def _remarked(part: str) -> str:
    """A cut may fall within a line or its mark."""
    return _marked(part.replace(QUOTE_MARK, "").replace(QUOTE_MARK.strip(), ""))
