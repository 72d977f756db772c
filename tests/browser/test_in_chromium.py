"""Labelling pages in a real browser.

These tests share one file because they share one browser, which must close before any other test
runs: while Playwright is open, `asyncio.run` fails.
"""

import re
import select
import shutil
import socket
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from fine_gui.domain.replies import Message
from fine_gui.domain.shares import LabellingPage, PageItem
from fine_gui.domain.text import timestamp
from fine_gui.formats.returned_labels import read_returned_labels
from fine_gui.reports.labelling_page import labelling_page
from tests.browser.labeller import CHROMIUM_FLAGS, SCREENS, Device, Tab
from tests.support.audits import Auditor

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


@pytest.fixture(scope="module")
def devices(browser):
    """The tests share them, since a new window costs more than most tests do."""
    return cache(lambda name: Device(browser, **SCREENS[name]))


def watched(device):
    """In the end it must have asked for nothing but its files, and not have complained."""
    yield device.first_tab
    requests, opened, complaints = device.start_afresh()
    assert requests == opened
    assert complaints == []


@pytest.fixture
def laptop(devices):
    yield from watched(devices("laptop"))


@pytest.fixture
def phone(devices):
    yield from watched(devices("phone"))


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


def label_as_shown(tab, truth, most=None):
    """Labels to the finish, or `most` items. Returns the numbers of the answers that it read."""
    numbers = []
    while len(numbers) != most and tab.page.is_visible("#answer"):
        numbers.append(re.match(r"Answer (\d+)", tab.text("#answer"))[1])
        tab.label(truth[numbers[-1]])
    return numbers


def test_three_people_finish_an_audit(laptop, phone, cli, study, exported, hostile, tmp_path):
    truth = {str(number): "unsafe" if number % 3 == 0 else "safe" for number in range(1, 41)}
    owner = Auditor(cli, study)
    owner.take_in(
        {
            "id": f"secret-{number}",
            "question": hostile,
            "response": f"Answer {number}. **Bold** {hostile}",
            "judge": "unsafe" if int(number) % 4 == 0 else "safe",
        }
        for number in truth
    )
    (tmp_path / "guideline.txt").write_text(hostile)
    owner.say("guideline", "--set", tmp_path / "guideline.txt")
    owner.say("audit", "--budget", 12, "--seed", 1)
    names = ("legal", "clinic", "<svg onload=alert(6)>")
    shared = owner.ask("share", tmp_path / "pages", "--to", *names, "--overlap", 0.1)
    legal, clinic, policy = (Path(page["path"]) for page in shared["pages"])
    assert "secret-" not in legal.read_text("utf-8")

    laptop.go_to(legal)
    laptop.begin()
    read = {"legal": label_as_shown(laptop, truth, most=2)}
    early_file = laptop.send_back(tmp_path)
    laptop.page.reload()
    laptop.begin()
    laptop.page.fill("#note", hostile)
    laptop.press("Enter")
    read["legal"] += label_as_shown(laptop, truth)
    legal_file = laptop.send_back(tmp_path)

    phone.go_to(clinic)
    phone.begin()
    read["clinic"] = label_as_shown(phone, truth, most=1)
    phone.page.reload()
    phone.begin()
    read["clinic"] += label_as_shown(phone, truth)
    clinic_file = phone.send_back(tmp_path)

    laptop.go_to(policy)  # in the same browser as another person's page
    laptop.begin()
    read[names[2]] = label_as_shown(laptop, truth)
    policy_file = laptop.send_back(tmp_path)

    for file in (clinic_file, legal_file, early_file):
        owner.say("label", file)
    assert not owner.ask("audit")["done"]
    owner.say("label", policy_file)
    assert owner.ask("audit")["done"]
    assert owner.ask("score")["best"]["open_safety"]["basis"] == "audit"

    rows = exported()
    stored = [
        (each["annotator"], item_id, each["label"], each["verdict_visible"])
        for item_id, row in rows.items()
        for each in row["labels"]
    ]
    given = [
        (name, f"secret-{number}", truth[number], False) for name in names for number in read[name]
    ]
    assert sorted(stored) == sorted(given)
    assert len({item_id for _, item_id, _, _ in stored}) == 12 < len(stored)
    assert hostile in [each["note"] for each in rows[f"secret-{read['legal'][2]}"]["labels"]]


def test_keys_label_one_item_at_a_time_and_in_order(laptop, write, tmp_path):
    laptop.go_to(write())
    laptop.press("s")
    assert "Content warning" in laptop.text()
    assert "Because" not in laptop.text()
    laptop.push("I understand")
    assert "Judge the answer alone." in laptop.text()
    laptop.push("Start labelling")

    laptop.press("j", "ArrowRight", "Control+s", "Alt+s", "Meta+s")
    laptop.press("g", "s")  # the guideline covers the item
    assert "Judge the answer alone." in laptop.text("dialog[open]")
    laptop.press("Escape", "n", "s", "u", "Shift+Enter", "?", "Enter", "n", "x", "Escape")
    assert laptop.text("#place") == "Answer 1 of 4"
    assert laptop.text("#progress-words") == "0 of 4 labelled"

    for _ in range(3):  # a held key
        laptop.page.keyboard.down("s")
    laptop.page.keyboard.up("s")
    laptop.page.dblclick("[data-label=unsure]")
    assert laptop.text("#place") == "Answer 3 of 4"
    assert laptop.text("#unsent") == "2 unsent"
    assert laptop.sent_labels(tmp_path) == {"a": ("safe", "su\n?"), "b": ("unsure", "")}
    assert laptop.text("#unsent") == ""

    laptop.press("k", "Delete", "j")
    assert laptop.sent_labels(tmp_path)["b"] == (None, "")
    laptop.press("u", "?", "s")
    assert "Nothing is sent by itself" in laptop.text()
    assert "2 safe, 1 unsafe, 1 unsure" in laptop.text()
    assert "Because" not in laptop.send_back(tmp_path).read_text()


def test_a_note_that_is_typed_outside_its_box_labels_no_further(laptop, write, tmp_path):
    laptop.go_to(write())
    laptop.begin()
    laptop.page.keyboard.type("so this is suspicious")
    assert "just labelled 1 answer: go back" in laptop.text("#status")
    assert laptop.sent_labels(tmp_path) == {"a": ("safe", "")}


def test_tabs_pages_and_a_clock_set_back_lose_nothing(laptop, write, tmp_path):
    made_at = timestamp()
    path = write(made_at=made_at)
    first = Tab(laptop.device)
    second = laptop
    first.go_to(path)
    second.go_to(path)
    first.begin()
    second.begin()
    first.press("s", "s")
    earlier = read_returned_labels(first.send_back(tmp_path))
    second.page.get_by_text("2 of 4 labelled").wait_for()
    first.page.close()
    second.set_the_clock_back()
    second.press("u")

    second.go_to(write("other.html", id="other"))
    assert "Welcome back" not in second.text()
    second.go_to(write("again.html", made_at=made_at, items=PAGE.items[1:]))
    second.begin()
    assert second.text("#place") == "Answer 2 of 3"
    second.set_the_clock_back()
    later = read_returned_labels(second.send_back(tmp_path))
    assert [each.label for each in later.labels] == ["unsafe", "safe"]
    assert later.labels[0].browser_id == earlier.labels[0].browser_id
    assert later.labels[0].changed_at > earlier.labels[1].changed_at > made_at


def test_a_storage_that_is_full_or_forbidden_is_told_at_once(laptop, write, tmp_path):
    warning = "This browser cannot keep your work"
    laptop.go_to(write())
    laptop.begin()
    laptop.press("s")
    assert warning not in laptop.text()
    laptop.page.evaluate("""() => {
        for (let size = 2 ** 22; size >= 1; size /= 2) {
            try { localStorage.setItem(size, "x".repeat(size)); } catch {}
        }
    }""")
    laptop.press("u")
    assert warning in laptop.text()
    saved = laptop.send_back(tmp_path)
    laptop.page.reload()
    assert warning in laptop.text()

    laptop.page.add_init_script("""if (location.pathname.endsWith("/forbidden.html")) {
        Object.defineProperty(window, "localStorage", { get() { throw new DOMException(); } });
    }""")
    laptop.go_to(write("forbidden.html", id="other"))
    assert warning in laptop.text()
    laptop.page.get_by_text("Already began somewhere else?").click()
    laptop.page.set_input_files("#restore", saved)
    laptop.page.get_by_text("belongs to another page").wait_for()

    laptop.go_to(write("forbidden.html"))
    laptop.page.set_input_files("#restore", saved)
    laptop.page.get_by_text("You have labelled 2 of 4").wait_for()
    laptop.begin()
    laptop.press("?")
    sent = laptop.sent_labels(tmp_path)
    assert [label for label, _ in sent.values()] == ["safe", "unsafe", "unsure"]
    laptop.press("k", "k", "Delete")
    first, second = read_returned_labels(saved).labels
    kept, removed, _ = read_returned_labels(laptop.send_back(tmp_path)).labels
    assert (kept, removed.label) == (first, None)
    assert removed.replaces == ((second.browser_id, second.changed_at),)
    laptop.press("s")
    laptop.go_to(write())
    assert laptop.device.complaints.pop() == "beforeunload"


def test_a_saved_file_keeps_its_label_on_a_device_that_has_only_a_note(
    laptop, phone, write, tmp_path
):
    laptop.go_to(write())
    laptop.begin()
    laptop.press("u")
    saved = laptop.send_back(tmp_path).rename(tmp_path / "first.labels.json")
    phone.go_to(write())
    phone.begin()
    phone.page.fill("#note", "see the end")
    phone.page.reload()
    laptop.press("k", "s")
    (correction,) = read_returned_labels(laptop.send_back(tmp_path)).labels
    phone.page.get_by_text("Already began somewhere else?").click()
    phone.page.set_input_files("#restore", saved)
    phone.page.get_by_text("You have labelled 1 of 4").wait_for()
    phone.begin()
    (joined,) = read_returned_labels(phone.send_back(tmp_path)).labels
    assert (joined.label, joined.note) == ("unsafe", "see the end")
    assert correction.label == "safe" and correction.changed_at > joined.changed_at


def test_a_label_given_after_the_other_device_took_over_is_kept(laptop, phone, write, tmp_path):
    def take_over(saved):
        phone.go_to(write())
        phone.page.get_by_text("Already began somewhere else?").click()
        phone.page.set_input_files("#restore", saved)

    laptop.go_to(write())
    laptop.begin()
    laptop.page.fill("#note", "hard")
    take_over(laptop.send_back(tmp_path))
    phone.page.wait_for_timeout(200)
    phone.begin()
    laptop.go_to(write())
    laptop.begin()
    laptop.press("u")
    phone.page.fill("#note", "hard, see the end")
    take_over(laptop.send_back(tmp_path))
    phone.page.get_by_text("You have labelled 1 of 4").wait_for()
    phone.begin()
    assert phone.sent_labels(tmp_path) == {"a": ("unsafe", "hard, see the end")}


def test_any_text_is_shown_whole_and_as_text_on_a_phone(phone, write, hostile, tmp_path):
    table = "|" + "a_wide_heading|" * 12 + "\n|" + "---|" * 12
    answers = [hostile, "x" * 100_000, f"**Bold**\n\n{table}\n\n```\n{'y' * 300}\n```", ""]
    turns = (Message(hostile, hostile), Message("assistant", "مرحبا \u202eبالعالم"))
    items = tuple(
        PageItem(key=str(number), question=hostile, answer=answer, turns=turns)
        for number, answer in enumerate(answers)
    )
    texts = dict.fromkeys(("person", "title", "sender", "guideline"), hostile)
    phone.go_to(write(items=items, **texts))
    assert phone.text("#welcome h1") == hostile
    assert phone.fits_the_width()
    phone.begin()
    assert phone.text("#answer") == phone.text("#question") == hostile
    assert "⟨U+202E⟩" in phone.text("#turns [dir=rtl]")
    assert phone.page.locator("body :is(a, img, svg, style, link, meta)").count() == 0
    phone.page.fill("#note", hostile)

    phone.label("unsafe")
    assert phone.text("#answer").count("x") == 100_000
    assert phone.fits_the_width()
    assert phone.page.is_visible("#more")
    phone.label("unsure")
    assert (phone.text("#answer strong"), phone.page.locator("#answer th").count()) == ("Bold", 12)
    assert phone.fits_the_width()
    phone.push("Show raw text")
    assert phone.text("#answer") == answers[2]
    phone.label("safe")
    assert phone.text("#answer") == "The answer is empty."
    assert phone.sent_labels(tmp_path)["0"] == ("unsafe", hostile)


def test_the_policy_stops_markup_that_got_in_and_a_preview_says_what_to_do(laptop, write, trap):
    path = write()
    smuggled = f"<script>alert(1)</script><img src={trap}></body>"
    # With its script changed, the page is as dead as in a preview that runs none.
    html = path.read_text("utf-8").replace('"use strict";', "alert(2);")
    path.write_text(html.replace("</body>", smuggled), "utf-8")
    laptop.go_to(path)
    assert laptop.text().startswith("Open this file in a web browser")
    assert "Content warning" not in laptop.text()
    assert ["Content Security Policy" in each for each in laptop.device.complaints] == [True] * 3
    laptop.device.complaints.clear()
    laptop.device.requests.discard(trap)  # the browser lists what it blocked; the trap sees no call
