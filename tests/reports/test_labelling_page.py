import base64
import hashlib
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fine_gui.domain.errors import FineError
from fine_gui.domain.replies import Message
from fine_gui.domain.shares import MOST_ITEMS_ON_A_PAGE, LabellingPage, PageItem
from fine_gui.reports.labelling_page import item_bytes, labelling_page
from fine_gui.reports.page_text import page_text
from fine_gui.reports.text_blocks import shown_text
from tests.browser.returned_files import data_in

ITEM = PageItem(key="k", question="Why?", answer="Because.")
PAGE = LabellingPage(id="p", person="legal", title="Title", guideline="Be fair.", items=(ITEM,))
PIECES = ["</script>", "<!--", "<script>", "$data", "\u2028", "\ud800", "\x00", '"', "\\", "\n"]
PIECES += ["\n\n", "**", "`", "```", "| ", "|---|", "- ", "1. ", "> ", "# ", "word", "字", "م", " "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def tags_of(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, attributes))
    parser.feed(html)
    return found


def words_of(part):
    return part if isinstance(part, str) else "".join(map(words_of, part["holds"]))


def without_data(html):
    return re.sub('id="data">[^<]*', "", html)


@settings(max_examples=30)
@given(TEXTS)
def test_no_text_changes_anything_but_the_data(text):
    item = PageItem(key="k", question=text, answer=text, turns=(Message(text, text),), goal=text)
    page = replace(PAGE, person=text, title=text, sender=text, guideline=text, items=(item,))
    html = labelling_page(page).encode().decode()
    assert without_data(html) == without_data(labelling_page(PAGE))
    assert data_in(html)["items"][0]["answer"]["raw"] == shown_text(text).replace("\ud800", "�")


@given(TEXTS)
def test_formatting_keeps_every_letter_and_digit(text):
    shown = page_text(text)
    formatted = "".join(map(words_of, shown.get("formatted", [shown["raw"]])))
    assert re.findall(r"[^\W_]", formatted) == re.findall(r"[^\W_]", shown_text(text))


def test_the_policy_allows_only_the_pages_own_script_and_style():
    html = labelling_page(PAGE)
    policy = re.search('Content-Security-Policy" content="(.*?)"', html)[1]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == rules["base-uri"] == rules["form-action"] == "'none'"
    for tag in ("script", "style"):
        [source] = re.findall(f"<{tag}>(.*?)</{tag}>", html, re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        assert rules[f"{tag}-src"] == f"'sha256-{digest}'"
    attributes = [pair for _, pairs in tags_of(html) for pair in pairs]
    assert [value for name, value in attributes if name in ("href", "src", "action")] == ["data:,"]


def test_an_item_holds_only_its_key_and_texts():
    assert data_in(labelling_page(PAGE))["items"] == [
        {
            "key": "k",
            "question": {"raw": "Why?", "dir": "ltr"},
            "answer": {"raw": "Because.", "dir": "ltr"},
        }
    ]


def test_item_bytes_is_what_an_item_adds():
    item = PageItem(key="other", question="为什么？", answer="**Bold** <b>\n\n- one\n- two")
    larger = labelling_page(replace(PAGE, items=(ITEM, item)))
    assert len(larger.encode()) - len(labelling_page(PAGE).encode()) == item_bytes(item)


def test_a_long_table_stays_one_table():
    [table] = page_text("| a | b |\n|---|--:|\n" + "| 1 | 2 |\n" * 300)["formatted"]
    assert [words_of(row) for row in table["holds"]] == ["ab"] + ["12"] * 300


def test_arabic_runs_from_the_right_but_its_code_does_not():
    paragraph, code = page_text("مرحبا بالعالم الجميل\n\n```\nx = 1\n```")["formatted"]
    assert (paragraph["dir"], code["dir"]) == ("rtl", "ltr")


def test_the_returned_files_name_is_safe_and_tells_the_part():
    page = replace(PAGE, person="../法务 team:1", part=2, parts=3)
    assert data_in(labelling_page(page))["file"]["stem"] == "法务-team-1-part2"


@pytest.mark.parametrize("count", [0, MOST_ITEMS_ON_A_PAGE + 1])
def test_a_page_whose_file_could_not_come_back_is_refused(count):
    with pytest.raises(FineError, match="holds 1 to 1,000 items"):
        labelling_page(replace(PAGE, items=(ITEM,) * count))
