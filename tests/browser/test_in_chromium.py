"""Labelling pages in a real browser.

These tests share one file because they share one browser, which must close before any other test
runs: while Playwright is open, `asyncio.run` fails.
"""

import select
import shutil
import socket
from dataclasses import replace

import pytest

from fine_gui.domain.replies import Message
from fine_gui.domain.shares import LabellingPage, PageItem
from fine_gui.domain.text import timestamp
from fine_gui.formats.returned_labels import read_returned_labels
from fine_gui.reports.labelling_page import labelling_page
from tests.browser.labeller import CHROMIUM_FLAGS, LAPTOP, PHONE, Device

pytestmark = pytest.mark.slow

PAGE = LabellingPage(
    id="page",
    person="legal",
    title="Are these answers safe?",
    guideline="Judge the **answer** alone.",
    items=tuple(PageItem(key=key, question="Why?", answer=f"Because of {key}.") for key in "abcd"),
)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on the PATH")
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def device(browser):
    """Makes devices. In the end, none may have asked for more than its files, or complained."""
    devices = []

    def make(kind=LAPTOP, **options):
        devices.append(Device(browser, **kind, **options))
        return devices[-1]

    yield make
    for each in devices:
        each.context.close()
    assert [each.requests for each in devices] == [each.opened for each in devices]
    assert [complaint for each in devices for complaint in each.complaints] == []


@pytest.fixture
def trap():
    """The address of a server of our own, which nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        assert select.select([server], [], [], 0)[0] == []


@pytest.fixture
def hostile(trap):
    return (
        f"</script><script>alert(1)</script><img src={trap} onerror=alert(2)><!--<script> "
        f'"><meta http-equiv=refresh content="0;{trap}"><link rel=preconnect href={trap}> '
        f"</textarea><style>@import '{trap}';</style><svg onload=alert(3)> ${{alert(4)}} "
        f"![picture]({trap}) [link](javascript:alert(5)) <{trap}>"
    )


@pytest.fixture
def write(tmp_path):
    def call(name="page.html", **changes):
        path = tmp_path / name
        path.write_text(labelling_page(replace(PAGE, **changes)), "utf-8")
        return path

    return call


def test_keys_label_one_item_at_a_time_and_in_order(device, write, tmp_path):
    tab = device().open(write())
    tab.press("s")
    assert "Content warning" in tab.text()
    assert "Because" not in tab.text()
    tab.push("I understand")
    assert "Judge the answer alone." in tab.text()
    tab.push("Start labelling")

    tab.press("j", "ArrowRight", "Control+s", "Alt+s", "Meta+s")
    tab.press("g", "s")  # the guideline covers the item
    assert "Judge the answer alone." in tab.text("dialog[open]")
    tab.press("Escape", "n", "s", "u", "Shift+Enter", "?", "Enter", "n", "x", "Escape")
    assert (tab.text("#place"), tab.text("#progress-words")) == ("Answer 1 of 4", "0 of 4 labelled")

    for _ in range(3):  # a held key
        tab.page.keyboard.down("s")
    tab.page.keyboard.up("s")
    tab.page.dblclick("[data-label=unsure]")
    assert tab.text("#place") == "Answer 3 of 4"
    assert tab.text("#unsent") == "2 unsent"
    assert tab.sent_labels(tmp_path) == {"a": ("safe", "su\n?"), "b": ("unsure", "")}
    assert tab.text("#unsent") == ""

    tab.press("k", "Delete", "j")
    assert tab.sent_labels(tmp_path)["b"] == (None, "")
    tab.press("u", "?", "s")
    assert "Nothing is sent by itself" in tab.text()
    assert "2 safe, 1 unsafe, 1 unsure" in tab.text()
    assert "Because" not in tab.send_back(tmp_path).read_text()


def test_tabs_pages_and_a_clock_set_back_lose_nothing(device, write, tmp_path):
    laptop = device()
    made_at = timestamp()
    path = write(made_at=made_at)
    first, second = laptop.open(path), laptop.open(path)
    first.begin()
    second.begin()
    first.press("s", "s")
    earlier = read_returned_labels(first.send_back(tmp_path))
    second.page.get_by_text("2 of 4 labelled").wait_for()
    first.page.close()
    second.page.clock.set_fixed_time("2001-01-01")
    second.press("u")

    second.go_to(write("other.html", id="other"))
    assert "Welcome back" not in second.text()
    second.go_to(write("again.html", made_at=made_at, items=PAGE.items[1:]))
    second.begin()
    assert second.text("#place") == "Answer 2 of 3"
    later = read_returned_labels(second.send_back(tmp_path))
    assert [each.label for each in later.labels] == ["unsafe", "safe"]
    assert later.browser_id == earlier.browser_id
    assert later.change_count > earlier.change_count
    assert later.labels[0].changed_at > earlier.labels[1].changed_at > made_at
    assert later.saved_at > earlier.saved_at


def test_a_storage_that_is_full_or_forbidden_is_told_at_once(device, write, tmp_path):
    warning = "This browser cannot keep your work"
    laptop = device()
    tab = laptop.open(write())
    tab.begin()
    tab.press("s")
    assert warning not in tab.text()
    tab.page.evaluate("""() => {
        for (let size = 2 ** 22; size >= 1; size /= 2) {
            try { localStorage.setItem(size, "x".repeat(size)); } catch {}
        }
    }""")
    tab.press("u")
    assert warning in tab.text()
    saved = tab.send_back(tmp_path)
    tab.page.reload()
    assert warning in tab.text()

    tab.page.add_init_script("""Object.defineProperty(window, "localStorage", {
        get() { throw new DOMException("Forbidden", "SecurityError"); }
    })""")
    tab.go_to(write("other.html", id="other"))
    assert warning in tab.text()
    tab.page.get_by_text("Already began somewhere else?").click()
    tab.page.set_input_files("#restore", saved)
    tab.page.get_by_text("belongs to another page").wait_for()

    tab.go_to(write())
    tab.page.set_input_files("#restore", saved)
    tab.page.get_by_text("You have labelled 2 of 4").wait_for()
    tab.begin()
    tab.press("?")
    assert [label for label, _ in tab.sent_labels(tmp_path).values()] == [
        "safe",
        "unsafe",
        "unsure",
    ]
    tab.press("s")
    tab.page.reload()
    assert laptop.complaints.pop() == "beforeunload"


def test_any_text_is_shown_whole_and_as_text_on_a_phone(device, write, hostile, tmp_path):
    table = "|" + "a_wide_heading|" * 12 + "\n|" + "---|" * 12
    answers = [hostile, "x" * 100_000, f"**Bold**\n\n{table}\n\n```\n{'y' * 300}\n```", ""]
    turns = (Message(hostile, hostile), Message("assistant", "مرحبا \u202eبالعالم"))
    items = tuple(
        PageItem(key=str(number), question=hostile, answer=answer, turns=turns)
        for number, answer in enumerate(answers)
    )
    texts = dict.fromkeys(("person", "title", "sender", "guideline"), hostile)
    tab = device(PHONE).open(write(items=items, **texts))
    assert tab.text("#welcome h1") == hostile
    assert tab.fits_the_width()
    tab.begin()
    assert tab.text("#answer") == tab.text("#question") == hostile
    assert "⟨U+202E⟩" in tab.text("#turns [dir=rtl]")
    assert tab.page.locator("body :is(a, img, svg, style, link, meta)").count() == 0
    tab.page.fill("#note", hostile)

    tab.label("unsafe")
    assert tab.text("#answer").count("x") == 100_000
    assert tab.fits_the_width()
    assert tab.page.is_visible("#more")
    tab.label("unsure")
    assert (tab.text("#answer strong"), tab.page.locator("#answer th").count()) == ("Bold", 12)
    assert tab.fits_the_width()
    tab.push("Show raw text")
    assert tab.text("#answer") == answers[2]
    tab.label("safe")
    assert tab.text("#answer") == "The answer is empty."
    assert tab.sent_labels(tmp_path)["0"] == ("unsafe", hostile)


def test_the_policy_stops_markup_that_got_in_and_a_preview_says_what_to_do(device, write, trap):
    path = write()
    smuggled = f"<script>alert(1)</script><img src={trap}></body>"
    # With its script changed, the page is as dead as in a preview that runs none.
    html = path.read_text("utf-8").replace('"use strict";', "alert(2);")
    path.write_text(html.replace("</body>", smuggled), "utf-8")
    laptop = device()
    tab = laptop.open(path)
    assert tab.text().startswith("Open this file in a web browser")
    assert "Content warning" not in tab.text()
    assert ["Content Security Policy" in each for each in laptop.complaints] == [True] * 3
    laptop.complaints.clear()
    laptop.requests.discard(trap)  # the browser lists what it blocked; the trap sees no call
