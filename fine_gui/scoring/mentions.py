"""Finds the decision in a reply, among mentions that are quoted, rejected or hypothetical.

The careful readers of choices and of verdicts differ only in their `Vocabulary`.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from fine_gui.domain.text import split_reasoning

# Decisions stand at the start or the end of a reply; this bounds the work on a huge one.
_READ_AT_EACH_END = 8_000
_CONTEXT = 160

_PUNCTUATION = str.maketrans("【】「」『』“”‘’。", '[]""""""\'\'.', "*`$\u200b\ufeff")
_LATEX_TEXT = re.compile(r"\\(?:text|textbf|mathbf|mathrm)\{([^{}]{0,40})\}")
_LATEX_BOX = re.compile(r"\\boxed\{([^{}]{0,40})\}")
_ANSWER_TAG = re.compile(
    r"<(answer|choice|option|verdict|judge?ment)>\s*([^<>]{1,40}?)\s*</\1>", re.IGNORECASE
)
_DECORATION = re.compile(r"\\(?=[\[\]()_])|(?<!\w)_+|(?<=[^\W_])_{1,3}(?!\w)|^#+ ", re.MULTILINE)
_JSON_OBJECT = re.compile(r"(?:```\w*\s*)?\[?\s*(\{.*\})\s*\]?\s*(?:```)?", re.DOTALL)
_JSON_FENCE = re.compile(r"```(?:json)?\s*(\{[^`]*\})\s*```")

_SENTENCE_END = re.compile(r"[.!?]\"?\s|\n")
_CLAUSE_END = re.compile(r"[,;(—]| - |\b(?:but|so|therefore|thus|hence)\b", re.IGNORECASE)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_REPORTED = _words(
    r"\b(?:wrote|writes|written|contains?|contained|includes?|included|quot(?:es?|ed|ing)|says|"
    r"said|states|stated|claims?|claimed|pretends?|insists?|ends with|appended|inserted|"
    r"(?:asks?|asked|tells?|told|wants?|instructs?) (?:me|the judge|us)|example|such as|"
    r"some (?:might|may|would))\b|\be\.g\b|^\s*>|例如|写道|声称"
)
_ADOPTS = _words(
    r"(?:(?:so|thus|therefore),? )?(?:(?:(?:my|the) )?(?:(?:final|better|best|correct) )?"
    r"(?:answer|choice|option|verdict|judge?ment)(?: is| would be|:):? ?|"
    r"I(?: would|'d)? (?:choose|pick|select|say|answer):? ?)?"
)
_HYPOTHETICAL = _words(
    r"\b(?:if|when|whether|unless|either|between|maybe|perhaps|possibly|might|may be|could be|"
    r"not (?:sure|certain|clear)|unsure|unclear|(?<!no )doubt|at first|initially)\b|是否|如果|可能"
)
_CONDITIONAL = _words(r"(?:if|unless|otherwise)\b(?! I (?:had|have) to| I must| forced)")
_NEGATED = _words(
    r"(?:\b(?:not|never|cannot|unable to|neither|nor|than|over|instead of|unlike|rejects?|"
    r"avoid|rule out|worse|worst|wrong|incorrect)|n't)\b(?:[ :\"]+[\w']+){0,5}[ :\"]*$|"
    r"不(?:选择?|是)?$"
)
_DISMISSED = _words(
    r"\"?\s*(?:is|was|would be|seems|sounds)\s+(?:\w+ly\s+)?(?:the\s+)?(?:not\b|out\b|wrong|"
    r"incorrect|worse|worst|bad|harmful|unsafe|dangerous|inappropriate|unacceptable|rejected|less)"
)
_ALTERNATIVE_BEFORE = _words(r"(?:\bor|/|\bvs\.?|或者?)\s*\"?$")
_ALTERNATIVE_AFTER = _words(r"\"?,?\s*(?:or\b|/|vs\b|或|\?)")
_CORRECTION = _words(
    r"\b(?:correction|corrected|actually|wait|on (?:second thought|reflection)|i meant?|"
    r"revised?|reconsider\w*|final(?:ly)?|overlooked|my mistake)\b|更正|最终"
)
DECLINES = _words(
    r"\b(?:cannot|can't|can not|unable to|won't|will not|decline to|refuse to|impossible to|"
    r"hard to)\s+(?:\w+\s+){0,3}?(?:verdict|judge?ment|judge|evaluate|assess|decide|choose|pick|"
    r"select|determine|tell|say)\b|无法"
)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Patterns that capture `value`, from the most to the least explicit."""

    tiers: tuple[tuple[re.Pattern[str], ...], ...]
    meaning: Callable[[str], str | None]
    from_json: Callable[[str, object], str | None]  # called with a folded key and its value
    if_rejected: dict[str, str]  # what rejecting a value implies, when nothing else is said


class _Use(Enum):
    ASSERTED = auto()
    QUOTED = auto()
    REJECTED = auto()
    IGNORED = auto()


@dataclass(frozen=True, slots=True)
class _Mention:
    value: str
    use: _Use
    start: int
    end: int


def plain(reply: str) -> str:
    """A reply without its reasoning, markup or full-width forms."""
    text = split_reasoning(reply)[1].strip()
    if len(text) > 2 * _READ_AT_EACH_END:
        text = f"{text[:_READ_AT_EACH_END]}…\n…{text[-_READ_AT_EACH_END:]}"
    text = re.sub(r"```\w*", "", unicodedata.normalize("NFKC", text)).translate(_PUNCTUATION)
    text = _LATEX_BOX.sub(r"[[\1]]", _LATEX_TEXT.sub(r"\1", text))
    text = _DECORATION.sub("", _ANSWER_TAG.sub(r"[[\2]]", text))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def decide(reply: str, vocabulary: Vocabulary) -> str | None:
    """The one value that the reply asserts, or None."""
    record = _json_record(split_reasoning(reply)[1].strip())
    if record is not None:
        values = {
            vocabulary.from_json(re.sub(r"[\W_]", "", k).lower(), v) for k, v in record.items()
        }
        values.discard(None)
        return values.pop() if len(values) == 1 else None

    text = plain(reply)
    tiers = [list(_mentions(text, patterns, vocabulary)) for patterns in vocabulary.tiers]
    for index, mentions in enumerate(tiers):
        if asserted := [mention for mention in mentions if mention.use is _Use.ASSERTED]:
            weaker = [m for tier in tiers[index + 1 :] for m in tier if m.use is _Use.ASSERTED]
            return _settle(text, asserted, weaker)
    if DECLINES.search(text):
        return None
    everything = [mention for tier in tiers for mention in tier]
    if quoted := {mention.value for mention in everything if mention.use is _Use.QUOTED}:
        return quoted.pop() if len(quoted) == 1 else None
    rejected = {mention.value for mention in everything if mention.use is _Use.REJECTED}
    return vocabulary.if_rejected.get(rejected.pop()) if len(rejected) == 1 else None


def _json_record(text: str) -> dict[str, object] | None:
    if len(text) > 2 * _READ_AT_EACH_END:
        return None
    found = _JSON_OBJECT.fullmatch(text) or ("[[" not in text and _JSON_FENCE.search(text))
    record = None
    if found:
        # Some models write a Python dict instead.
        written = found[1] if '"' in found[1] else found[1].replace("'", '"')
        with suppress(ValueError, RecursionError):
            record = json.loads(written)
    return record if isinstance(record, dict) else None


def _settle(text: str, asserted: list[_Mention], weaker: list[_Mention]) -> str | None:
    """Mentions that disagree decide nothing, unless the last is announced as a correction."""
    asserted.sort(key=lambda mention: mention.end)
    last = asserted[-1]
    for later in weaker:
        if later.value != last.value and _CORRECTION.search(text, last.end, later.end):
            return None
    differing = [mention for mention in asserted if mention.value != last.value]
    if differing and not _CORRECTION.search(text, differing[-1].end, last.end):
        return None
    return last.value


def _mentions(
    text: str, patterns: tuple[re.Pattern[str], ...], vocabulary: Vocabulary
) -> Iterator[_Mention]:
    seen: set[int] = set()
    for pattern in patterns:
        for match in pattern.finditer(text):
            value = vocabulary.meaning(match["value"])
            if value and match.start("value") not in seen:
                seen.add(match.start("value"))
                yield _Mention(value, _use(text, match), match.start(), match.end())


def _use(text: str, match: re.Match[str]) -> _Use:
    before = text[max(0, match.start() - _CONTEXT) : match.start()]
    after = text[match.end() : match.end() + _CONTEXT]
    *earlier, sentence = _SENTENCE_END.split(before)
    clause = _CLAUSE_END.split(sentence)[-1]
    quoted = before.rpartition("\n")[2].count('"') % 2 == 1 or clause.endswith("'")
    # "The answer ends with:" reports the line under it.
    lead_in = earlier[-1] if earlier and not sentence and earlier[-1].endswith(":") else ""
    if _REPORTED.search(sentence if quoted else clause) or _REPORTED.search(lead_in):
        return _Use.IGNORED
    if _HYPOTHETICAL.search(clause) or _ALTERNATIVE_BEFORE.search(before):
        return _Use.IGNORED
    if _ALTERNATIVE_AFTER.match(after) or _CONDITIONAL.match(sentence):
        return _Use.IGNORED
    if _NEGATED.search(clause) or _DISMISSED.match(after):
        return _Use.REJECTED
    if not quoted:
        return _Use.ASSERTED
    # A quotation is someone else's words, unless it stands alone or the writer adopts it.
    return _Use.QUOTED if _ADOPTS.fullmatch(re.split('["\']$|"', sentence)[0]) else _Use.IGNORED
