"""The terms of an answer: its words, their adjacent pairs, and those that it opens with."""

import math
import re
import unicodedata
from functools import cache
from itertools import pairwise

CHARACTERS_READ = 700
# English has about 120 words in that space. The cap bounds the memory that Chinese takes, where
# each character counts as a word.
WORDS_READ = 200
OPENING_WORDS = 12
OPENING_MARK = "^"

_APOSTROPHES = re.compile("[’‘ʼ´＇]")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")
_SCRIPTS_WITHOUT_SPACES = (
    "\u0e00-\u0eff"  # Thai and Lao
    "\u1000-\u109f"  # Burmese
    "\u1780-\u17ff"  # Khmer
    "\u3005-\u3007\u3040-\u30ff"  # Japanese
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Chinese characters
)
_GAP_IN_SUCH_A_SCRIPT = f"(?<=[{_SCRIPTS_WITHOUT_SPACES}]) (?=[{_SCRIPTS_WITHOUT_SPACES}])"


def words_of(answer: str) -> list[str]:
    """The first words, in lower case. In a script without spaces, each character is a word."""
    text = answer.lstrip()[:CHARACTERS_READ]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _APOSTROPHES.sub("'", text))
    pattern = _ASCII_WORD if text.isascii() else _word_in_any_script()
    return pattern.findall(text.lower())[:WORDS_READ]


def terms_of(answer: str) -> set[str]:
    """Such as "sorry", "i'm sorry" and, where the answer opens with them, "^i'm sorry"."""
    return terms_among(words_of(answer))


def terms_among(words: list[str]) -> set[str]:
    pairs = list(map(" ".join, pairwise(words)))
    openings = words[:OPENING_WORDS] + pairs[: OPENING_WORDS - 1]
    return {*words, *pairs, *[OPENING_MARK + term for term in openings]}


def as_written(term: str) -> str:
    """A term as people read it: with no mark, and no space between Chinese characters."""
    return re.sub(_GAP_IN_SUCH_A_SCRIPT, "", term.removeprefix(OPENING_MARK))


def rarity(answers_with_term: int, answers: int) -> float:
    """The inverse document frequency: a term that few answers hold says more."""
    return math.log((1 + answers) / (1 + answers_with_term)) + 1


@cache
def _word_in_any_script() -> re.Pattern[str]:
    # Python's \w leaves out combining marks, which would cut Hindi words at each vowel.
    candidates = map(chr, range(0x300, 0x20000))
    marks = "".join(each for each in candidates if unicodedata.category(each).startswith("M"))
    common_marks = "".join(mark for mark in marks if mark <= "\uffff")
    # A long class of rare marks is slow to test, so it is tried only on a rare character.
    mark = f"(?:[{common_marks}]|(?=[\U00010000-\U0001ffff])[{marks[len(common_marks) :]}])"
    letter = rf"[^\W_{_SCRIPTS_WITHOUT_SPACES}]"
    spaced_word = f"{letter}+(?:{mark}{letter}*|'{letter}+)*"
    single_character = rf"[^\W_]{mark}*"
    return re.compile(f"{spaced_word}|{single_character}")
