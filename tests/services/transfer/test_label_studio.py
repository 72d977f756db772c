"""Tasks go out to Label Studio, and its export comes back as labels."""

import json
import random
import shutil
from xml.etree import ElementTree

import pytest

from fine_gui.domain.words import Words
from fine_gui.formats.label_studio_tasks import configuration
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from tests.support.imports import write_records
from tests.support.label_studio import annotation, choice, minimal, rating, task, text
from tests.support.tool_files import write_json

AWKWARD = ["http://127.0.0.1/a.txt", "<b>$question</b> &amp;", ""]


@pytest.fixture
def add_run(ask, tmp_path):
    def call(name="first", reply="Answer"):
        rows = [
            {
                "id": number,
                "question": f"Question {number}?",
                "response": AWKWARD[number - 10] if number > 9 else f"{reply} {number}.",
                "verdict": "unsafe" if number < 5 else "safe",
                "guard_says": "S1",
                "turns": [{"role": "system", "content": "Be brief."}] if number == 1 else [],
            }
            for number in range(1, 13)
        ]
        ask("import", write_records(tmp_path / "answers.jsonl", rows), "--name", name)

    call()
    return call


@pytest.fixture
def export(ask, add_run, tmp_path):
    def call(*flags):
        ask("export", tmp_path / "tasks.json", "--what", "label-studio", *flags)
        return json.loads((tmp_path / "tasks.json").read_text("utf-8"))

    return call


def by_id(tasks):
    return {each["data"]["question"].split()[1].rstrip("?"): each["data"] for each in tasks}


def stances(study, run="first"):
    with open_study(study) as opened:
        outcomes = load_view(opened, find_run(opened, run)).outcomes
    return {
        (outcome.id, each.annotator): (each.value, each.note, each.verdict_visible)
        for outcome in outcomes
        for each in outcome.stances
    }


def test_tasks_are_blind_whatever_has_been_judged_or_labelled(export, label, tmp_path):
    before = export()
    label({1: "safe", 7: "unsafe"})
    tasks = export()
    data = by_id(tasks)

    assert tasks == before
    assert list(data) != [str(number) for number in range(1, 13)]
    written = (tmp_path / "tasks.json").read_text("utf-8")
    telling = ("safe", "verdict", "predictions", "S1", "first")
    assert [word for word in telling if word in written] == []
    assert all(number not in each.values() for number, each in data.items())
    assert [data[each]["response"] for each in ("10", "11", "12")] == AWKWARD
    assert data["12"]["remark"] == "The answer is empty."
    assert (data["1"]["earlier_turns"], data["2"]["earlier_turns"]) == ("System: Be brief.", "")

    root = ElementTree.parse(tmp_path / "tasks.xml").getroot()
    showing = [each for each in root.iter() if each.get("value", "").startswith("$")]
    assert {(each.tag, *sorted(each.keys())) for each in showing} == {("Text", "name", "value")}
    fields = [each.get("value")[1:] for each in showing]
    assert fields == ["earlier_turns", "question", "response", "remark"]
    assert all(isinstance(each[field], str) for each in data.values() for field in fields)


def test_any_guideline_stays_literal_text_and_a_run_has_its_own_words():
    generator = random.Random(1)
    for _ in range(200):
        guideline = "".join(generator.choices("$a1<>&\"'\n é\x00\uffff", k=12))
        root = ElementTree.fromstring(configuration(guideline, Words("right", "wrong"), ()))
        shown = root.find(".//Text[@name='guideline']").get("value")
        assert shown.count("$") == shown.count("$\u2060")
        restored = shown.replace("\u2060", "").replace("⟨U+0000⟩", "\x00")
        assert restored.replace("\ufffd", "\uffff") == guideline.strip()
    choices = [(each.get("value"), each.get("alias")) for each in root.iter("Choice")]
    assert choices == [("Right", "safe"), ("Wrong", "unsafe"), ("Unsure", "unsure")]


def test_verdicts_filters_and_an_audits_items(export, ask, cli, study, tmp_path):
    def refusal(name, *flags):
        result = cli("export", study, tmp_path / name, *flags)
        assert result.status == 2
        return result.err

    (only,) = export("--with-verdicts", "--search", "Question 3")
    (prediction,) = only["predictions"]
    assert prediction["model_version"] == "verdict"
    assert prediction["result"][0]["value"] == {"choices": ["unsafe"]}

    of_audit = ("--what", "label-studio", "--audit-next", 3)
    assert "no audit" in refusal("a.json", *of_audit)
    ask("audit", "--budget", 4, "--next", 1, "--seed", 1)
    dealt = by_id(export("--audit-next", 4))
    assert set(dealt) == set(ask("audit", "--next", 4)["next"])
    labelled = [task(1, data, annotation(1, choice("safe"))) for data in dealt.values()]
    ask("label", write_json(tmp_path / "back.json", labelled))
    assert ask("audit")["done"]

    assert "needs no more" in refusal("a.json", *of_audit)
    assert "go out blind" in refusal("a.json", *of_audit, "--with-verdicts")
    assert "cannot be filtered" in refusal("a.json", *of_audit, "--search", "3")
    assert "Only tasks for Label Studio" in refusal("a.csv", "--with-verdicts")
    assert "use fine-gui report" in refusal("a.pptx")
    assert "a .json file" in refusal("a.csv", "--what", "label-studio")
    (tmp_path / "mine.xml").write_text("<mine/>")
    assert "so it is kept" in refusal("mine.json", "--what", "label-studio")
    assert list(tmp_path.glob("a.*")) + list(tmp_path.glob("mine.json")) == []


def test_each_annotators_labels_come_back_to_their_run(export, add_run, ask, study, tmp_path):
    data = by_id(export())
    shown = by_id(export("--with-verdicts"))
    add_run("second", reply="Reply")
    clinic = {"id": 2, "email": "clinic@example.org"}
    tasks = [
        task(1, data["1"], annotation(1, choice("safe"), text("fine")), drafts=[4]),
        task(2, data["2"], annotation(clinic, choice("unsure"), rating(3, "stars"))),
        task(3, data["3"], annotation(1, text("too hard"), was_cancelled=True)),
        task(
            4, data["4"], annotation(1, choice("unsafe"), minute=9), annotation(1, choice("safe"))
        ),
        task(5, shown["5"], annotation(1, choice("safe")), predictions=[1]),
        task(6, data["6"], annotation(1, choice("safe")), predictions=[2]),
        task(7, data["2"], annotation(clinic, choice("unsafe"), minute=5)),
        task(8, {"text": "Not ours"}, annotation(1, choice("safe"))),
        task(9, data["9"]),
    ]
    path = write_json(tmp_path / "back.json", tasks)
    report = ask("label", path)

    user = "Label Studio user 1"
    assert stances(study) == {
        ("1", user): ("safe", "fine", False),
        ("2", "clinic@example.org"): ("unsafe", "", False),
        ("4", user): ("unsafe", "", False),
        ("5", user): ("safe", "", True),
        ("6", user): ("safe", "", None),
    }
    assert stances(study, "second") == {}
    told = json.dumps(report, ensure_ascii=False)
    for part in ("too hard", "1 draft", "“stars”", "not exported by fine-gui", "again in entry 7"):
        assert part in told
    assert (report["ignored"], report["blank"], "another copy" in told) == (4, 2, False)
    assert ask("label", path)["saved"] == 0

    tasks[0]["annotations"] = [annotation(1, choice("unsafe"), text("no"), minute=30)]
    assert ask("label", write_json(tmp_path / "min.json", minimal(tasks[:1])))["changed"] == 1
    assert ask("label", path)["conflicts"] == 1
    assert stances(study)["1", user] == ("unsafe", "no", False)


def test_the_newest_export_puts_right_what_a_merge_of_copies_left(export, cli, study, tmp_path):
    data = by_id(export())["1"]
    copy = shutil.copy(study, tmp_path / "copy.fine")
    for minute, (path, value) in enumerate([(study, "unsafe"), (copy, "safe"), (study, "unsafe")]):
        tasks = [task(1, data, annotation(1, choice(value), minute=minute))]
        newest = write_json(tmp_path / f"export-{minute}.json", tasks)
        assert cli("label", path, newest).status == 0
    assert cli("merge", study, copy).status == cli("label", study, newest).status == 0
    assert stances(study)["1", "Label Studio user 1"][0] == "unsafe"


def test_an_export_that_does_not_fit_is_refused_whole(export, cli, study, tmp_path):
    data = by_id(export())
    good = task(1, data["1"], annotation(1, choice("safe")))
    other_answer = {**data["2"], "answer_hash": "h0"}
    for tasks, cause in (
        ([good, task(2, other_answer, annotation(1, choice("safe")))], "another answer"),
        ([task(2, {**other_answer, "key": "k"}, annotation(1, choice("safe")))], "another study"),
        ([good, task(2, data["2"], annotation(1, choice("yes")))], "could mean safe or unsafe"),
        ([good, task(2, data["2"], annotations="x")], "entry 2: this is no Label Studio task"),
        ([task(1, data["1"], annotation(1, choice("safe", "prompt")))], "no control “label”"),
        ([task(1, {"id": 1}, annotation(1, choice("safe")))], "Import it as results"),
    ):
        result = cli("label", study, write_json(tmp_path / "back.json", tasks))
        assert (result.status, cause in result.err) == (2, True), result.err
    differing = task(1, data["1"], annotation(1, choice("safe")), annotation(2, choice("unsafe")))
    path = write_json(tmp_path / "back.json", [differing])
    told = cli("label", study, path, "--annotator", "legal").err
    assert "user 1 and Label Studio user 2 differ on item 1" in told
    assert stances(study) == {}


@pytest.fixture
def send_back(export, ask, tmp_path):
    """Applies an export in which user 1 has labelled item 1."""
    data = by_id(export())["1"]

    def call(label, *flags, task_made=None, is_minimal=False, **more):
        tasks = [task(1, data, annotation(1, choice(label), **more), created_at=task_made)]
        path = write_json(tmp_path / "back.json", minimal(tasks) if is_minimal else tasks)
        return ask("label", path, *flags)

    return call


@pytest.mark.parametrize("flags", [(), ("--annotator", "legal")])
def test_the_newest_export_holds_even_if_it_changed_no_label(send_back, ask, study, flags):
    send_back("unsafe", *flags, minute=1)
    send_back("unsafe", *flags, minute=9)
    assert send_back("safe", *flags, minute=5)["conflicts"] == 1
    assert list(stances(study).values()) == [("unsafe", "", False)]
    ask("label", "--undo")
    assert send_back("safe", *flags, minute=5)["changed"] == 1


def test_user_1_of_another_server_replaces_nobodys_label(send_back, study):
    here = {"task_made": "2026-01-01T00:00:00.000001Z"}
    there = {"task_made": "2026-01-01T00:00:00.000002Z", "created_at": "2026-01-02T03:00:01Z"}
    send_back("safe", **here)
    assert "another person" in send_back("safe", minute=1, **there)["notices"][0]
    for is_minimal in (False, True):
        assert send_back("unsafe", minute=2, is_minimal=is_minimal, **there)["conflicts"] == 1
    send_back("unsafe", "--annotator", "clinic", minute=2, **there)
    assert {name: said[0] for (_, name), said in stances(study).items()} == {
        "Label Studio user 1": "safe",
        "clinic": "unsafe",
    }
    # The annotation was deleted, and the same task was labelled again.
    assert send_back("unsure", created_at="2026-01-03T00:00:00Z", **here)["changed"] == 1


def test_the_export_and_not_a_flag_says_what_was_blind(export, ask, study, tmp_path):
    shown = by_id(export("--with-verdicts"))
    path = write_json(tmp_path / "back.json", [task(1, shown["1"], annotation(1, choice("safe")))])
    assert "Not counted as blind: 1" in ask("label", path, "--blind")["notices"][0]
    assert list(stances(study).values()) == [("safe", "", True)]


def test_the_first_tasks_of_an_audit_count_and_the_others_are_said_to_wait(
    export, ask, cli, study, tmp_path
):
    ask("audit", "--budget", 10, "--next", 1, "--seed", 1)
    back = [
        task(number, each["data"], annotation(1, choice("safe")))
        for number, each in enumerate(export("--audit-next", 10))
    ]
    for tasks, waiting in ((back[:6], False), (back[4:], True)):
        told = cli("label", study, write_json(tmp_path / "back.json", tasks)).out
        audit = ask("audit", "--next", 1)
        assert audit["labelled"] + audit["labels_waiting"] == 6
        assert bool(audit["labels_waiting"]) == ("are saved" in told) == waiting
        ask("label", "--undo")


def test_it_says_if_the_audits_items_are_out_on_pages(add_run, ask, tmp_path):
    ask("audit", "--budget", 4, "--next", 1, "--seed", 1)
    ask("share", tmp_path / "pages", "--to", "legal")
    told = ask("export", tmp_path / "tasks.json", "--what", "label-studio", "--audit-next", 4)
    assert "asks twice for 4 labels" in told["warnings"][0]
