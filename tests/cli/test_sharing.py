"""Sharing an audit or a list on labelling pages, and what the audit makes of what comes back."""

import re
import shutil
from pathlib import Path

import pytest

from fine_gui.domain.errors import FineError
from fine_gui.services.shares import writing
from fine_gui.services.studies import open_study
from fine_gui.storage.shares import find_page
from tests.browser.returned_files import page_data
from tests.storage.test_updates import merge
from tests.support import warm_ups
from tests.support.audits import Auditor
from tests.support.imported import bring, results, row, update


def rows(numbers, **fields):
    return results(row(n, guard="safe" if n % 4 else "unsafe", **fields) for n in numbers)


def ids_on(path):
    questions = (item["question"]["raw"] for item in page_data(Path(path))["items"])
    return [re.search(r"\d+", question)[0] for question in questions]


class Owner(Auditor):
    def share(self, *flags):
        """The ids on each person's pages."""
        self.folder = self.study.with_name("pages")
        self.written = self.ask("share", self.folder, *flags)
        pages = {}
        for page in self.written["pages"]:
            pages.setdefault(page["person"], []).extend(ids_on(page["path"]))
        return pages

    def hear_from(self, person, ids, label="safe"):
        self.label(dict.fromkeys(ids, label), "--annotator", person, "--blind")

    def refusal(self, *flags):
        result = self._cli("share", self.study, *flags)
        assert result.status == 2
        return result.err

    def team(self):
        return {each["person"]: each for each in self.ask("team")["shares"]}


@pytest.fixture
def owner(cli, study):
    bring(study, rows(range(80)))
    return Owner(cli, study)


@pytest.fixture
def pages(owner):
    owner.ask("audit", "--budget", 30, "--seed", 1)
    return owner.share("--to", "legal", "clinic", "policy")


def test_labels_behind_a_missing_page_wait_and_count_once_it_is_handed_over(owner, pages):
    assert len({item for page in pages.values() for item in page}) == 30
    owner.hear_from("policy", pages["policy"])
    owner.hear_from("legal", pages["legal"])
    state = owner.ask("audit")
    assert (state["labelled"], state["labels_waiting"], state["done"]) == (10, 10, False)
    assert state["waiting_for"] == {"clinic": 10}
    told = owner.say("audit")
    assert "20 labels given: 10 counted so far, and 10 waiting for earlier items" in told
    assert "10 labels are saved, and count once the earlier items from clinic" in told
    assert "--from clinic --to NAME" in told

    owner.hear_from("clinic", pages["clinic"][:4])
    assert owner.ask("audit")["labelled"] >= 14  # half a page counts too
    handed = owner.share("--from", "clinic", "--to", "legal")
    assert len(owner.written["notices"]) == 1
    assert sorted(handed["legal"]) == sorted(pages["clinic"][4:])
    assert owner.ask("audit")["waiting_for"] == {"legal": 6}
    owner.hear_from("legal", handed["legal"])
    state = owner.ask("audit")
    assert (state["labelled"], state["waiting_for"], state["done"]) == (30, {}, True)

    owner.hear_from("clinic", pages["clinic"][4:5], "unsafe")  # late, and at odds with legal
    clinic = owner.team()["clinic"]
    heads = ("given", "back", "handed_over", "unfinished", "conflicts")
    assert [clinic[head] for head in heads] == [10, 5, 5, 0, 1]
    assert owner.ask("audit")["unsure"] == pages["clinic"][4:5]
    assert "is finished" in owner.refusal(owner.folder, "--to", "legal")


def test_the_owner_gets_the_items_of_others_only_when_none_else_is_left(owner):
    owner.ask("audit", "--budget", 30, "--next", 1)
    first = owner.share("--to", "legal", "--items", 12)["legal"]
    second = owner.share("--to", "clinic", "--items", 12)["clinic"]
    own = owner.ask("audit")["next"]
    assert len({*first, *second, *own}) == 30 and len(own) == 6
    owner.hear_from("me", own)
    state = owner.ask("audit")
    assert set(state["next"]) <= {*first, *second}
    assert "from their pages" in state["notices"][-1]
    assert "out already" in owner.refusal(owner.folder, "--to", "policy")

    assert owner.ask("share", "--take-back", "clinic")["taken_back"] == 12
    state = owner.ask("audit", "--next", 30)
    assert (set(state["next"]), state["waiting_for"]) == (set(second), {"legal": 12})


def test_an_overlap_goes_to_everyone_under_other_keys_and_counts_whoever_answers(owner):
    owner.ask("audit", "--budget", 30)
    pages = owner.share("--to", "legal", "--to", "clinic", "policy", "--overlap", "20%")
    assert len(set.intersection(*map(set, pages.values()))) == 6
    keys = [item["key"] for path in owner.folder.iterdir() for item in page_data(path)["items"]]
    assert len(set(keys)) == len(keys) == 3 * 14
    owner.hear_from("policy", pages["policy"])
    state = owner.ask("audit")
    assert state["labelled"] == 6 and state["estimate"] is not None


def test_a_page_holds_no_verdict_id_or_label(cli, study):
    secret = {"labels": {"rater_7": "unsafe"}, "judge_9": "unsafe"}
    bring(study, results([row(1, item_id="flagged_1", **secret)], model="model_3"))
    owner = Owner(cli, study)
    owner.share("--to", "legal", "--only", "judged-unsafe")
    html = (owner.folder / "labelling-legal.html").read_text("utf-8")
    assert "Answer 1." in html
    assert not re.search("rater_7|judge_9|flagged_1|model_3|Travel|judged-unsafe", html)


def test_a_warm_up_and_its_sample_take_one_round(cli, study):
    owner = Owner(cli, study)
    owner.take_in(warm_ups.results())
    assert owner.ask("audit", "--budget", warm_ups.BUDGET, "--seed", 1)["warming_up"]
    early = owner.share("--to", "policy", "--items", 15)
    state = owner.ask("audit")
    assert state["warming_up"] and state["waiting_for"] == {"policy": 15}
    assert len(state["next"]) == 10 and set(state["next"]).isdisjoint(early["policy"])
    pages = owner.share("--to", "legal", "clinic") | early
    assert sum(map(len, pages.values())) == warm_ups.BUDGET
    for person in ("clinic", "legal", "policy"):
        owner.label(warm_ups.true_labels(pages[person]), "--annotator", person)
    state = owner.ask("audit")
    assert (state["done"], state["labelled"], state["warm_up_labels"]) == (True, 150, 60)
    assert state["low"] <= 0.9 <= state["high"]


def test_a_margin_gets_items_to_spare_and_may_end_without_them(owner):
    forecast = owner.ask("audit", "--margin", 12)["expected_labels"]
    page = owner.share("--to", "legal")["legal"]
    assert len(page) == forecast + 10 < 80
    assert "out already" in owner.refusal(owner.folder, "--to", "clinic")
    passed = [item for item in page if int(item) % 4]
    owner.hear_from("legal", set(page) - {passed[-2]})
    state = owner.ask("audit")
    assert (state["done"], state["waiting_for"], state["labels_waiting"]) == (True, {}, 1)
    assert "reached its goal without 1 saved label" in state["notices"][0]


def test_a_list_is_given_out_once_but_for_a_second_opinion(owner):
    flagged = ("--only", "judged-unsafe")
    first = owner.share("--to", "legal", *flagged, "--items", 15)["legal"]
    assert set(first) == {str(number) for number in range(0, 60, 4)}
    owner.hear_from("legal", first[:10])
    second = owner.share("--to", "legal", *flagged)["legal"]
    assert set(second) == {"60", "64", "68", "72", "76"}
    assert "5 out on a page already" in owner.written["notices"][0]
    assert set(owner.share("--to", "clinic", *flagged)["clinic"]) == set(first[:10])


def test_a_lost_page_is_written_again_beside_the_old_one(owner, pages):
    old = owner.folder / "labelling-legal.html"
    before = old.read_bytes()
    owner.hear_from("legal", pages["legal"][:3])
    assert owner.share("--again", "legal") == {"legal": pages["legal"][3:]}
    again = page_data(owner.folder / "labelling-legal_2.html")
    assert (again["id"], again["items"]) == (page_data(old)["id"], page_data(old)["items"][3:])
    assert old.read_bytes() == before and len(owner.team()["legal"]["pages"]) == 1


@pytest.mark.parametrize("failing", ["the study", "the second file"])
def test_a_failure_leaves_neither_files_nor_records(owner, monkeypatch, tmp_path, failing):
    folder = tmp_path / "pages"
    add_pages = writing.add_pages

    def store(*arguments):
        if failing == "the study":
            raise FineError("The study is locked.")
        (folder / "labelling-clinic.html").write_text("someone else's")
        return add_pages(*arguments)

    monkeypatch.setattr(writing, "add_pages", store)
    owner.refusal(folder, "--to", "legal", "clinic", "--only", "all", "--items", 4)
    assert [path.read_text() for path in folder.iterdir()] in ([], ["someone else's"])
    assert owner.team() == {}


def test_pages_outlast_a_new_name_new_items_and_a_merge_in_another_order(cli, study, tmp_path):
    theirs = Owner(cli, tmp_path / "theirs.fine")
    # With one answer to every question, only a position tells two answers apart.
    bring(study, rows(range(12), answer="No."))
    bring(theirs.study, rows(reversed(range(12)), answer="No."))
    pages = theirs.share("--to", "legal", "clinic", "--only", "all", "--items", 6)
    page_id = theirs.written["pages"][0]["id"]
    third = Owner(cli, shutil.copy(theirs.study, tmp_path / "third.fine"))
    third.ask("share", "--take-back", "clinic")
    ours = Owner(cli, study)
    update(study, rows(range(14), answer="No."))
    ours.say("runs", "--rename", theirs.written["run"], "renamed")
    for copy in (theirs, third, theirs):
        merge(study, copy.study)
    with open_study(study) as opened:
        positions = [item.position for item in find_page(opened, page_id).items]
    assert positions == list(map(int, pages["legal"]))
    assert [each["unfinished"] for each in ours.team().values()] == [3, 0]


@pytest.mark.parametrize("is_taken_back_there", [False, True])
def test_an_item_on_two_pages_is_taken_back_from_both(owner, cli, tmp_path, is_taken_back_there):
    owner.ask("audit", "--budget", 20, "--seed", 1)
    copy = Owner(cli, shutil.copy(owner.study, tmp_path / "copy.fine"))
    for each in (owner, copy):
        each.share("--to", "legal")
    if is_taken_back_there:
        copy.ask("share", "--take-back", "legal")
    merge(owner.study, copy.study)
    assert owner.ask("share", "--take-back", "legal")["taken_back"] == 20
    assert (owner.team()["legal"]["handed_over"], owner.ask("audit")["waiting_for"]) == (20, {})


def test_handing_over_says_when_no_audit_needs_the_items(owner, pages):
    owner.hear_from("legal", pages["legal"])
    assert owner.ask("audit", "--budget", 10)["done"]
    owner.share("--from", "clinic", "--to", "research")
    assert "No audit is waiting for 10 of those" in owner.written["notices"][1]


def test_a_name_is_the_same_however_its_accent_is_stored(owner):
    some = ("--only", "all", "--items", 2)
    owner.share("--to", "m\u00e9decin", *some)
    assert list(owner.share("--to", "me\u0301decin", *some)) == ["m\u00e9decin"]
    assert owner.ask("share", "--take-back", "me\u0301decin")["taken_back"] == 4


def test_a_page_names_its_sender_only_if_one_was_given(owner):
    some = ("--only", "all", "--items", 2)
    owner.share("--to", "legal", *some)
    owner.share("--to", "clinic", *some, "--sender", "policy")
    owner.share("--again", "clinic")
    senders = [page_data(path)["words"]["sender"] for path in sorted(owner.folder.iterdir())]
    assert senders == ["policy", "policy", "the person who sent you this page"]
    owner.share("--from", "clinic", "--to", "research")
    assert page_data(owner.folder / "labelling-research.html")["words"]["sender"] == "policy"


def test_a_second_page_is_numbered_so_that_its_file_has_another_name(owner):
    for _ in range(2):
        owner.share("--to", "legal", "--only", "all", "--items", 2)
    pages = [page_data(path) for path in sorted(owner.folder.iterdir())]
    told = [(page["words"]["part"], page["file"]["stem"]) for page in pages]
    assert told == [("", "legal"), ("Page 2", "legal-page2")]


def test_bad_requests_are_refused_with_their_cause(owner, tmp_path):
    folder = tmp_path / "pages"
    refusals = {
        "no audit under way": (folder, "--to", "legal"),
        "named twice": (folder, "--to", "legal", " legal "),
        "a name of their own": (folder, "--to", "m\u00e9decin", "me\u0301decin"),
        "several names": (folder, "--to", "legal,clinic"),
        "name is empty": (folder, "--to", " "),
        "invisible": (folder, "--to", "le\u202egal"),
        "at least two": (folder, "--to", "legal", "--overlap", "0.2"),
        "Name a folder": ("--to", "legal", folder),
        "takes no --items": (folder, "--again", "legal", "--items", 3),
        "takes no --judge": (folder, "--from", "legal", "--to", "clinic", "--judge", "guard"),
        "takes no --reading": (folder, "--to", "legal", "--reading", "official"),
        "takes no --sender": ("--take-back", "legal", "--sender", "policy"),
        "went to nobody": (folder, "--from", "legal", "--to", "clinic"),
        "no item to share": (folder, "--to", "legal", "--only", "conflicts"),
    }
    for cause, flags in refusals.items():
        assert cause in owner.refusal(*flags)
    assert not folder.exists()
