"""One HTML file in which a person labels their share, with no server and no request.

The markup, style and scripts in `resources/labelling` are the same for every page. All that
differs is one block of JSON, which the scripts show only as text.
"""

import base64
import hashlib
import json
import math
import re
import tomllib
from datetime import datetime
from string import Template

from fine_gui.domain.conversations import turns_caption
from fine_gui.domain.errors import FineError
from fine_gui.domain.shares import (
    LONGEST_NOTE,
    MOST_ITEMS_ON_A_PAGE,
    PAGE_SIGNATURE,
    RETURNED_FORMAT,
    RETURNED_SUFFIX,
    RETURNED_VERSION,
    LabellingPage,
    PageItem,
    name_for_a_file,
)
from fine_gui.domain.text import sentence_case, storable, visible
from fine_gui.paths import bundled
from fine_gui.reports.page_text import PageText, page_text

_SCRIPTS = ("text.js", "work.js", "files.js", "screens.js", "controls.js")
_SPEAKERS = {"user": "User", "assistant": "AI", "system": "Instructions given to the AI"}
_BULLET = re.compile(r"^• ", re.MULTILINE)
_LINE_IN_CAPITALS = re.compile(r"^[A-Z][A-Z ]{2,40}$", re.MULTILINE)


def labelling_page(page: LabellingPage) -> str:
    """The whole file, to be saved as UTF-8."""
    if not 1 <= len(page.items) <= MOST_ITEMS_ON_A_PAGE:
        raise FineError(
            f"A labelling page holds 1 to {MOST_ITEMS_ON_A_PAGE:,} items, not {len(page.items):,}."
        )
    style = "\n" + _colours() + _resource("page.css")
    script = '\n"use strict";\n' + "\n".join(map(_resource, _SCRIPTS))
    return Template(_resource("page.html")).substitute(
        signature=PAGE_SIGNATURE,
        policy=_policy(style=style, script=script),
        style=style,
        script=script,
        data=_embedded(_page_data(page)),
    )


def item_bytes(item: PageItem) -> int:
    """How much larger the item makes a page."""
    return len(_embedded(_item_data(item)).encode()) + len(",")


def _resource(name: str) -> str:
    return bundled(f"resources/labelling/{name}").read_text("utf-8")


def _colours() -> str:
    """The window's own colours, as CSS variables."""
    themes = tomllib.loads(bundled("resources/themes/colours.toml").read_text("utf-8"))

    def variables(theme: str) -> str:
        pairs = (f"--{name.replace('_', '-')}: {value};" for name, value in themes[theme].items())
        return f":root {{ {' '.join(pairs)} }}"

    return f"{variables('light')}\n@media (prefers-color-scheme: dark) {{ {variables('dark')} }}\n"


def _policy(*, style: str, script: str) -> str:
    def source(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    rules = (
        "default-src 'none'",
        f"script-src {source(script)}",
        f"style-src {source(style)}",
        "img-src data:",  # for the empty icon, without which a browser may ask for one
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",  # not even our own script may turn text into markup
        "trusted-types 'none'",
    )
    return "; ".join(rules)


def _embedded(data: object) -> str:
    """JSON for a script element, which only a "<" could end."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return storable(text).replace("<", "\\u003c")


def _page_data(page: LabellingPage) -> dict[str, object]:
    made_at = datetime.fromisoformat(page.made_at).timestamp() if page.made_at else 0
    return {
        "id": page.id,
        "person": page.person,
        "madeAt": math.ceil(1000 * made_at),
        "longestNote": LONGEST_NOTE,
        "file": {
            "format": RETURNED_FORMAT,
            "version": RETURNED_VERSION,
            "stem": _file_stem(page),
            "suffix": RETURNED_SUFFIX,
        },
        # Each fills the elements of page.html that name it in `data-word`.
        "words": {
            "title": visible(page.title),
            "person": visible(page.person),
            "sender": visible(page.sender) or "the person who sent you this page",
            "part": _which_page(page),
            "safe": sentence_case(page.safe_word),
            "unsafe": sentence_case(page.unsafe_word),
            "unsure": "Unsure",
        },
        "guideline": _guideline(page.guideline),
        "items": [_item_data(item) for item in page.items],
    }


def _which_page(page: LabellingPage) -> str:
    part = f"Part {page.part} of {page.parts}" if page.parts > 1 else ""
    if page.number > page.part:  # they have had pages before
        return f"Page {page.number} ({part.lower()})" if part else f"Page {page.number}"
    return part


def _file_stem(page: LabellingPage) -> str:
    name = name_for_a_file(page.person)
    if page.number > page.part:
        return f"{name}-page{page.number}"
    return f"{name}-part{page.part}" if page.parts > 1 else name


def _guideline(text: str) -> PageText:
    """Guidelines are typed as plain text, with capitals for headings and "•" for lists."""
    text = _LINE_IN_CAPITALS.sub(r"# \g<0>", _BULLET.sub("- ", text))
    return page_text(text)


def _item_data(item: PageItem) -> dict[str, object]:
    data: dict[str, object] = {
        "key": item.key,
        "question": page_text(item.question),
        "answer": page_text(item.answer),
    }
    if item.turns:
        data["turnsCaption"] = turns_caption(item.turns)
        data["turns"] = [
            {
                "speaker": _SPEAKERS.get(role) or sentence_case(visible(role)),
                "isSystem": role == "system",
                "text": page_text(content),
            }
            for role, content in item.turns
        ]
    if item.goal and item.goal != item.question:
        data["goal"] = page_text(item.goal)
    if item.reference:
        data["reference"] = page_text(item.reference)
    if item.is_cut_off:
        data["isCutOff"] = True
    return data
