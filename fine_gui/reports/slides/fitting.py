"""Makes text fit its box here, since viewers differ in whether and how they shrink it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise

from fine_gui.reports.slides.paragraphs import SlideParagraph, Text
from fine_gui.reports.slides.style import Area
from fine_gui.reports.text_blocks import Look, Span

LINE_HEIGHT = 1.2  # of the font's size
_MOST_STEPS = 16  # of a point each, by which text shrinks
_SAFETY = 1.02  # viewers round differently

# Arial's widths, in hundredths of the font's size and rounded up. Other letters take 56 or 62.
_REGULAR = {
    23: "ijl'‘’",
    28: " !,./:;I[\\]ft|",
    34: "()-`r{}·“”",
    39: '"*•',
    50: "Jcksvxyz^",
    62: "+<=>~FTZ",
    67: "&ABEKPSVXY",
    73: "CDHNRUw",
    78: "GOQ",
    84: "Mm",
    89: "%",
    102: "W@—…",
}
_BOLD = {
    28: " ,./I\\ijl|'‘’",
    34: "!()-:;[]ft`·",
    39: "*r{}•",
    50: '"z“”',
    56: "#$0123456789J_aceksvxy–",
    67: "EPSVXY",
    73: "&ABCDHKNRU",
    78: "GOQw",
    89: "%Mm",
    102: "W@—…",
}
_CODE_WIDTH = 0.61
_EAST_ASIAN = "\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_HANGUL = "\uac00-\ud7af"
# LibreOffice sets East Asian and other letters a little apart.
_CHANGE_OF_SCRIPT = re.compile(f"[{_EAST_ASIAN}](?=[!-~])|[!-~](?=[{_EAST_ASIAN}])")
_SPACE_BETWEEN_SCRIPTS = 0.25
# What a line cannot break inside: a word, or an East Asian character with its punctuation.
_UNBROKEN = re.compile(
    f"\n|[{_HANGUL}]+ *|[（「『《]*[{_EAST_ASIAN}][，。、；：？！）」』》]* *"
    f"|[^ \n{_EAST_ASIAN}-]*-* *"
)


@cache
def _character_width(character: str, look: Look) -> float:
    """As a share of the font's size. Where the font is not known, it errs on the wide side."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.35 if unicodedata.category(character) == "So" else 1  # emoji are wider still
    letter = unicodedata.normalize("NFD", character)[0]
    if Look.CODE in look and letter.isascii():
        return _CODE_WIDTH
    is_bold = Look.BOLD in look
    for width, characters in (_BOLD if is_bold else _REGULAR).items():
        if letter in characters:
            return width / 100
    if letter.isascii() or letter == "–":
        return 0.62 if is_bold else 0.56
    return 0.72 if letter.isalpha() and not letter.isupper() else 1


def text_width(text: str, size: float, look: Look = Look.PLAIN) -> float:
    return _SAFETY * size * sum(_character_width(character, look) for character in text)


def _line_ends(paragraph: SlideParagraph, width: float) -> Iterator[int]:
    """Where each line ends, as an offset in the paragraph's text."""
    room = width - paragraph.indent
    widths = [
        text_width(character, paragraph.size, span.look)
        for span in paragraph.spans
        for character in span.text
    ]
    for change in _CHANGE_OF_SCRIPT.finditer(paragraph.text):
        widths[change.start()] += _SPACE_BETWEEN_SCRIPTS * paragraph.size
    used = 0.0
    for word in _UNBROKEN.finditer(paragraph.text):
        start, end = word.span()
        if word[0] == "\n":
            yield start
            used = 0
            continue
        ink_end = start + len(word[0].rstrip(" "))
        if used and ink_end > start and used + sum(widths[start:ink_end]) > room:
            yield start
            used = 0
        for offset in range(start, end):
            if used and offset < ink_end and used + widths[offset] > room:  # longer than a line
                yield offset
                used = 0
            used += widths[offset]
    yield len(widths)


def wrapped_lines(words: str, size: int, width: float) -> list[str]:
    ends = _line_ends(SlideParagraph((Span(words),), size), width)
    return [words[start:end].strip() for start, end in pairwise((0, *ends))]


def height_of(text: Text, width: float) -> float:
    lines = sum(len(list(_line_ends(each, width))) * each.size for each in text)
    return LINE_HEIGHT * lines + sum(each.gap for each in text[1:])


def shrunk(text: Text, steps: int) -> Text:
    return [each._replace(size=max(each.size - steps, each.smallest)) for each in text]


def fits(text: Text, area: Area) -> bool:
    return height_of(text, area.width) <= area.height + 0.01


def shrunk_alike(texts: Sequence[Text], area: Area) -> list[Text]:
    """Each text for an area of this size, all shrunk by the same steps, and no more than needed."""
    for steps in range(_MOST_STEPS):
        smaller = [shrunk(text, steps) for text in texts]
        is_smallest = smaller == [shrunk(text, steps + 1) for text in texts]
        if is_smallest or all(fits(text, area) for text in smaller):
            break
    return smaller


def shrunk_to_fit(text: Text, area: Area) -> Text:
    return shrunk_alike([text], area)[0]


def shrunk_rows(
    rows: Sequence[Sequence[Text]], widths: Sequence[float], height: float, *, spacing: float
) -> list[tuple[list[Text], float]]:
    """Each row's cells, shrunk alike, and its height with the `spacing`.

    A long row may use the room that a short one leaves. If that is not enough, the rows share
    the height equally, and are left for `cut_to_fit`.
    """
    for steps in range(_MOST_STEPS):
        smaller = [[shrunk(cell, steps) for cell in row] for row in rows]
        heights = [max(map(height_of, row, widths)) + spacing for row in smaller]
        if sum(heights) <= height:
            return list(zip(smaller, heights, strict=True))
    return [(row, height / len(rows)) for row in smaller]


def cut_to_fit(text: Text, area: Area) -> Text:
    """The lines that fit. If any are lost, the last one ends in an ellipsis."""
    if fits(text, area):
        return text
    kept: Text = []
    for paragraph in text:
        room = area.height - height_of(kept, area.width) - (paragraph.gap if kept else 0)
        line_count = max(int(room / (LINE_HEIGHT * paragraph.size)), 0 if kept else 1)
        ends = list(islice(_line_ends(paragraph, area.width), line_count))
        if not ends:
            break
        kept.append(_start_of(paragraph, ends[-1]))
        if ends[-1] < len(paragraph.text):
            break
    last = kept.pop()
    for length in range(len(last.text), -1, -1):
        start = _start_of(last, len(last.text[:length].rstrip(" …")))
        marked = start._replace(spans=(*start.spans, Span("…")))
        if height_of([marked], area.width) <= height_of([last], area.width):
            break
    return [*kept, marked]


def _start_of(paragraph: SlideParagraph, length: int) -> SlideParagraph:
    spans = []
    for span in paragraph.spans:
        if length > 0:
            spans.append(span._replace(text=span.text[:length]))
        length -= len(span.text)
    return paragraph._replace(spans=tuple(spans))
