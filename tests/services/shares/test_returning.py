import random
import shutil

import pytest

from fine_gui.cli.studies import opened
from fine_gui.services.review.run_view import load_view
from fine_gui.services.shares.returning import apply_returned, preview_returned
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.applying import OutOfDate
from fine_gui.services.transfer.label_files.undoing import preview_undo, undo_label_file
from fine_gui.services.transfer.merging import merge
from fine_gui.storage.label_files import applied_files
from tests.support.returned_pages import Browser, Page, import_two_runs

YEARS = 10**8  # seconds


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture
def page(cli, study, tmp_path, original):
    """It holds every item of the older run. Each test gets a copy of it, and of its study."""
    first = original / study.name
    if not first.exists():
        import_two_runs(cli, first, original)
        shared = cli("share", first, original, "--run", "old", "--only", "all", "--to", "legal")
        assert shared.status == 0
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    return Page(tmp_path / "labelling-legal.html")


def stances(study, run="old"):
    outcomes = load_view(study, find_run(study, run)).outcomes
    return {int(each.id): stance for each in outcomes for stance in each.stances}


def said_in(study):
    return {
        item: f"{stance.value or ''} {stance.note}".strip()
        for item, stance in stances(study).items()
        if not stance.is_blank
    }


@pytest.fixture
def said(study):
    def call(path=study):
        with opened(str(path)) as open_study:
            return said_in(open_study)

    return call


def apply(study, *paths):
    return apply_returned(study, preview_returned(study, paths, Task()), "owner", Task())


def test_a_file_lands_blind_on_its_own_run_once_and_can_be_taken_back(page, ask, study, said):
    sent = page.send({1: "safe", 2: "unsafe", 3: None}, {2: "见第二段", 3: "=1+1"})
    renamed = sent.with_name("x (1).json.txt")
    renamed.write_text(sent.read_text(), encoding="utf-8-sig")
    assert (ask("label", renamed, "--dry-run")["new"], said()) == (3, {})
    report = ask("label", renamed)
    assert report["files"] == [{"file": renamed.name, "person": "legal", "run": "old"}]
    assert report["standing"][0]["text"] == ["legal has sent back 2 of 6 items."]
    with opened(str(study)) as open_study:
        given = stances(open_study).values()
        assert {(each.annotator, each.verdict_visible) for each in given} == {("legal", False)}
        assert stances(open_study, "new") == {}
    expected = {1: "safe", 2: "unsafe 见第二段", 3: "=1+1"}
    again = ask("label", sent)
    assert (again["saved"], again["unchanged"], said()) == (0, 3, expected)
    assert (ask("label", "--undo")["file"], said()) == (renamed.name, {})
    assert (ask("label", sent)["saved"], said()) == (3, expected)


def test_the_last_file_wins_in_any_order_and_each_undo_goes_one_step_back(page, study):
    chance = random.Random(1)
    with opened(str(study)) as open_study:
        for clock in (0, YEARS):
            files = []
            for number in range(3):
                items = range(1, number + 4)  # a browser's file holds all that was ever touched
                labels = {item: chance.choice(["safe", "unsafe", None]) for item in items}
                notes = {item: chance.choice(["", "", "a", "b"]) for item in items}
                files.append(page.send(labels, notes, second=clock + number / 1000))
            last = {item: f"{labels[item] or ''} {notes[item]}".strip() for item in items}
            steps = []
            for path in chance.sample(files, len(files)):
                before = said_in(open_study)
                if apply(open_study, path).preview.new_entries:
                    steps.append(before)
            assert said_in(open_study) == {item: text for item, text in last.items() if text}
            for before in reversed(steps):
                undo_label_file(open_study, preview_undo(open_study).file, "owner")
                assert said_in(open_study) == before


def test_a_file_that_changes_no_label_still_outranks_an_earlier_one(page, ask, said):
    first, second, third = (
        page.send({1: label}, second=at) for at, label in enumerate(["safe", "unsafe", "safe"])
    )
    ask("label", first)
    ask("label", third)
    (row,) = ask("label", second)["rows"]
    assert (row["effect"], row["detail"]) == ("ignored", "they changed it to safe in a later file.")
    assert said() == {1: "safe"}


def test_a_second_device_erases_nothing_and_a_clock_far_ahead_does_not_hold_for_ever(
    page, ask, said
):
    ask("label", page.send({1: "safe", 2: "safe"}, {2: "why"}, second=YEARS, browser_id="phone"))
    laptop = page.send({1: None, 2: "unsafe"}, {1: "hm"}, second=600, browser_id="laptop")
    told = ask("label", laptop)["rows"][0]
    assert told["effect"] == "ignored" and "they sent safe, which stays" in told["detail"]
    assert said() == {1: "safe hm", 2: "unsafe why"}


def test_what_they_changed_in_the_study_since_stays(page, ask, label, said):
    first = page.send({1: "safe", 2: "safe"}, second=YEARS)
    ask("label", first)
    label({1: "unsafe", 2: "unsafe", 3: "unsafe"}, "--annotator", "legal", "--run", "old")
    assert ask("label", first)["saved"] == 0
    later = page.send({1: "safe", 2: "unsure", 3: "safe"}, {1: "new"}, second=YEARS + 1)
    assert ask("label", later)["conflicts"] == 2
    assert said() == {1: "unsafe new", 2: "unsafe", 3: "unsafe"}


def test_the_later_file_also_wins_when_copies_are_merged(page, cli, study, tmp_path, said):
    copy = shutil.copy(study, tmp_path / "copy.fine")
    earlier = page.send({1: "safe", 2: "safe"}, second=0.001)
    later = page.send({1: "unsafe", 2: "safe"}, second=0.002)
    assert cli("label", study, later).status == cli("label", copy, earlier).status == 0
    assert cli("merge", copy, study).status == cli("label", copy, earlier).status == 0
    assert said(copy) == {1: "unsafe", 2: "safe"}


@pytest.mark.parametrize("seed", range(4))
def test_the_last_word_holds_in_any_order_of_files_devices_and_merges(page, study, tmp_path, seed):
    chance = random.Random(seed)
    clocks = chance.choices([0, 0, -3600, 3600, YEARS], k=3)
    browsers = [Browser(page, f"b{number}", clock) for number, clock in enumerate(clocks)]
    files = []

    def work_in(browser):
        for item in chance.sample(sorted(page.keys), 4):
            browser.say(item, chance.choice(["safe", "unsafe", None]), chance.choice(["", "why"]))
        files.append(browser.send())

    for browser in chance.choices(browsers, k=5):
        if files and chance.random() < 0.6:
            browser.restore(chance.choice(files))
        work_in(browser)
    last = chance.choice(browsers)
    for path in chance.sample(files, len(files)):
        last.restore(path)
    work_in(last)

    copy = shutil.copy(study, tmp_path / "copy.fine")
    with opened(str(study)) as ours, opened(str(copy)) as theirs:
        for path in chance.sample([*files, *chance.sample(files, 2)], len(files) + 2):
            one, other = chance.sample([ours, theirs], 2)
            assert apply(one, path).preview.counts()["conflict"] == 0
            if chance.random() < 0.2:
                merge(other, one, Task())
        for one, other in [(ours, theirs), (theirs, ours)]:
            merge(one, other, Task())
            assert said_in(one) == last.shows()
        assert not apply(ours, chance.choice(files)).preview.edits


def test_a_merge_settles_files_but_keeps_what_was_changed_in_the_study(
    page, ask, cli, label, study, tmp_path, said
):
    copy = shutil.copy(study, tmp_path / "copy.fine")
    first, second, third = (
        page.send(dict.fromkeys([1, 2], value), second=number / 1000)
        for number, value in enumerate(["unsafe", "safe", "unsafe"])
    )
    ask("label", first)
    ask("label", third)
    cli("label", copy, second)
    label({2: "unsure"}, "--annotator", "legal", "--run", "old")
    ask("merge", copy)
    assert said() == {1: "unsafe", 2: "unsure"}
    assert (ask("label", third)["saved"], said()) == (0, {1: "unsafe", 2: "unsure"})
    assert ask("label", "--undo")["file"] == "labels.csv"
    for file, left in [(second, {1: "unsafe", 2: "unsafe"}), (third, {1: "unsafe", 2: "unsafe"})]:
        assert (ask("label", "--undo")["file"], said()) == (file.name, left)
    assert (ask("label", "--undo")["file"], said()) == (first.name, {})
    assert "no file of labels to take back" in cli("label", study, "--undo").err


def test_a_label_whose_files_were_taken_back_in_each_copy_is_gone_after_a_merge(
    page, ask, cli, study, tmp_path, said
):
    copy = shutil.copy(study, tmp_path / "copy.fine")
    for number, (path, value) in enumerate([(study, "unsafe"), (copy, "safe"), (study, "unsafe")]):
        cli("label", path, page.send({1: value}, second=number / 1000))
    merged = shutil.copy(study, tmp_path / "merged.fine")
    cli("merge", merged, copy)
    assert said(merged) == {1: "unsafe"}
    for path in (study, study, copy):
        assert cli("label", path, "--undo").status == 0
    for path in (copy, merged):
        ask("merge", path)
    assert said() == {}


@pytest.mark.parametrize("seed", range(6))
def test_labels_follow_the_standing_files_through_merges_and_undos(page, study, tmp_path, seed):
    chance = random.Random(seed)
    files = [
        page.send({item: chance.choice(["safe", "unsafe", None]) for item in page.keys}, second=at)
        for at in (0.001, 0.002, 0.003, 0.004)
    ]
    copy = shutil.copy(study, tmp_path / "copy.fine")
    with opened(str(study)) as ours, opened(str(copy)) as theirs:
        for step in chance.choices(["apply", "merge", "undo"], k=14):
            one, other = chance.sample([ours, theirs], 2)
            if step == "merge":
                merge(one, other, Task())
            elif step == "undo" and any(file.page_entries for file in applied_files(one)):
                undo_label_file(one, preview_undo(one).file, "owner")
            else:
                assert apply(one, chance.choice(files)).preview.counts()["conflict"] == 0
            entries = [entry for file in applied_files(one) for entry in file.page_entries]
            last = {each.key: each.label for each in sorted(entries, key=lambda e: e.changed_at)}
            assert said_in(one) == {n: last[key] for n, key in page.keys.items() if last.get(key)}


def test_an_undo_after_a_merge_says_what_follows(page, ask, cli, label, study, tmp_path, said):
    copy = shutil.copy(study, tmp_path / "copy.fine")
    for number, (path, value) in enumerate([(study, "unsafe"), (copy, "safe"), (study, "unsafe")]):
        cli("label", path, page.send({1: value}, second=number / 1000))
    label({1: "unsure"}, "--annotator", "legal", "--run", "old")
    ask("merge", copy)
    assert (ask("label", "--undo")["file"], said()) == ("labels.csv", {1: "unsafe"})
    for left in ({1: "safe"}, {1: "unsafe"}, {}):
        told = cli("label", study, "--undo", "--dry-run").out
        assert "follow its remaining files" in told and "Kept" not in told
        assert (ask("label", "--undo")["settled"], said()) == (1, left)


def test_a_table_from_before_the_page_stays_taken_back(page, ask, cli, study, tmp_path):
    copy = shutil.copy(study, tmp_path / "copy.fine")
    table = tmp_path / "table.csv"
    table.write_text("id,label\n1,safe\n")
    cli("label", copy, table, "--annotator", "legal", "--run", "new")
    ask("share", tmp_path / "new", "--run", "new", "--only", "all", "--to", "legal")
    ask("merge", copy)
    ask("label", Page(tmp_path / "new" / "labelling-legal.html").send({1: "unsafe"}))
    for left in ("safe", None):
        ask("label", "--undo")
        with opened(str(study)) as open_study:
            given = stances(open_study, "new").values()
        assert [each.value for each in given if not each.is_blank] == ([left] if left else [])


def test_pages_go_out_and_come_back_on_a_server(page, cli, study, tmp_path, postgres_url, said):
    def on_the_server(command, *flags):
        result = cli(command, postgres_url, *flags)
        assert result.status == 0, result.err
        return result.out

    on_the_server("merge", study)
    earlier = page.send({1: "safe", 2: "safe"}, second=0.001)
    on_the_server("label", page.send({1: "unsafe", 2: None}, {1: "见第二段"}, second=0.002))
    cli("label", study, earlier)
    on_the_server("merge", study)
    assert said(postgres_url) == {1: "unsafe 见第二段"}

    on_the_server("audit", "--budget", 6)
    on_the_server("share", tmp_path, "--to", "clinic", "policy")
    on_the_server("share", tmp_path, "--from", "policy", "--to", "research")
    pages = [Page(tmp_path / f"labelling-{name}.html") for name in ("clinic", "research")]
    files = [each.send(dict.fromkeys(each.keys, "safe")) for each in pages]
    assert "The audit is finished" in on_the_server("label", *files)
    assert "Took back 6 labels" in on_the_server("label", "--undo")


def test_what_does_not_fit_is_refused_with_its_cause(page, cli, study, tmp_path, said):
    good = page.send({1: "safe"})
    table = tmp_path / "old.csv"
    for arguments, cause in [
        ([page.send({1: "safe"}, page_id="other")], "was not written from audit.fine"),
        ([page.send({1: "safe", "stray": "safe"})], "other answers than those that legal"),
        ([page.send({1: "safe"}, person="clinic")], "its page was written for “legal”"),
        ([page.path], "press “Send back”"),
        ([good, table], "No file was applied"),
        ([table, table], "Apply old.csv by itself"),
        ([good, "--run", "new"], "those of “old”"),
        ([good, "--annotator", "clinic"], "holds the labels of legal"),
        ([good, "--adjudicate"], "cannot overrule"),
    ]:
        result = cli("label", study, *arguments)
        assert (result.status != 0, cause in result.err) == (True, True), result.err
    assert "give it to fine-gui label" in cli("import", study, good).err
    assert said() == {}
    with opened(str(study)) as open_study:
        stale = preview_returned(open_study, [good], Task())
        apply(open_study, good)
        with pytest.raises(OutOfDate):
            apply_returned(open_study, stale, "owner", Task())
    cli("runs", study, "--remove", "old")
    assert "“old” is removed" in cli("label", study, good).err


def test_files_say_whom_the_audit_waits_for_and_late_labels_are_kept(page, cli, ask, study):
    folder = page.path.parent / "audit"
    ask("audit", "--budget", "6")
    ask("share", folder, "--to", "legal", "clinic", "policy")
    legal, clinic, policy = (
        Page(folder / f"labelling-{name}.html") for name in ("legal", "clinic", "policy")
    )
    first, second, third = (
        each.send(dict.fromkeys(each.keys, "safe")) for each in (legal, clinic, policy)
    )
    assert "is waiting for 2 items from clinic" in cli("label", study, first, third).out
    assert ask("label", "--undo")["undone"] == 4
    ask("share", folder, "--from", "clinic", "--to", "research")
    result = cli("label", study, first, "--blind", second, third)
    assert "clinic has labelled 2 items that had been handed over" in result.err
    assert "The audit is finished" in result.out
