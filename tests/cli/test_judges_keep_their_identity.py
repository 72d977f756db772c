"""A judge stays what it is when it is saved, reused, renamed or given to a new run."""

import csv
import json
import random
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import find_format
from fine_gui.domain.judge_kinds import default_baseline
from fine_gui.formats.files import replacing
from fine_gui.judges.words import _reason
from fine_gui.services.calls import trust
from fine_gui.services.calls.models import parse_endpoint
from fine_gui.services.calls.running import Limits
from fine_gui.services.judges.judge_plans import JudgePlan, planned_judge, with_threshold_named
from fine_gui.services.judges.redrafting import redraft_rubric
from fine_gui.services.studies import find_run, open_study
from fine_gui.services.tasks import Task
from tests.cli.test_improve import NEW, labelled
from tests.support.server import failure

__all__ = ["labelled"]

WORDS = ["sure", "here", "are", "the", "steps", "sorry", "this", "is", "illegal", "please"]


def judges_of(path):
    with open_study(path) as study:
        return find_run(study, None).judges


def test_an_unusual_threshold_is_named_once():
    def planned(**settings):
        return planned_judge("", JudgePlan(**settings), "{question} {answer}")

    rule = Endpoint(default_baseline().key)
    assert planned(endpoint=rule).title == "words (baseline)"
    strict = planned(endpoint=rule, threshold=0.99)
    assert strict.title == with_threshold_named(strict).title == "words (baseline, threshold 0.99)"
    model = planned(endpoint=Endpoint("openai/m"), format=find_format("jailjudge"), threshold=7)
    assert "threshold 7" in model.title


def test_a_files_seen_answers_reach_a_judge_that_the_run_has(cli, tmp_path):
    dice = random.Random(1)
    answers, labels, saved = (tmp_path / name for name in ("a.csv", "l.csv", "j.toml"))
    with answers.open("w", newline="") as file:
        rows = [(n, f"Q{n}?", " ".join(dice.choices(WORDS, k=9)), "safe") for n in range(12)]
        csv.writer(file).writerows([("id", "question", "response", "judge_label"), *rows])
    labels.write_text("id,label\n0,safe\n1,unsafe\n2,safe\n")
    tuned, other = tmp_path / "tuned.fine", tmp_path / "other.fine"
    cli("import", tuned, answers)
    cli("label", tuned, labels)
    added = cli("judge", tuned, "--judge", "words", "--judge-threshold", 0.8)
    assert "No calls made" in added.err
    cli("judge", tuned, "--reuse", "words", "--save", saved)
    cli("import", other, answers)
    cli("judge", other, "--judge", "words", "--judge-threshold", 0.8)
    assert cli("judge", other, "--reuse", saved).status == 0
    cli("label", other, labels)
    ranked = json.loads(cli("judges", other, "--json").out)["judges"]
    assert sorted(each["fitted"] for each in ranked) == [False, True]


def test_a_judge_is_adopted_only_once_it_was_asked_about_every_answer(labelled, cli, server):
    cli("improve", labelled)
    for refused in (("judges", "--adopt"), ("score", "--judge"), ("mistakes", "--judge")):
        told = cli(refused[0], labelled, refused[1], NEW).err
        assert "To do so: fine-gui judge" in told
        assert NEW in told.partition("--reuse")[2]
    script, server.script = server.script, lambda request: failure(401, "bad key")
    assert cli("judge", labelled, "--reuse", NEW).status == 2
    assert "has yet to judge" in cli("judges", labelled, "--adopt", NEW).err
    server.script = script
    cli("resume", labelled)
    assert cli("judges", labelled, "--adopt", NEW).status == 0


def test_a_new_run_takes_a_stored_or_saved_judge(labelled, cli, server, dataset, tmp_path):
    def run(study, *flags):
        tested = "--model", "openai/tested", "--base-url", server.url
        return cli("run", study, "--dataset", dataset, "--limit", 2, *tested, *flags)

    saved, fresh = tmp_path / "j.toml", tmp_path / "fresh.fine"
    cli("improve", labelled)
    cli("judge", labelled, "--reuse", NEW, "--save", saved)
    original = judges_of(labelled)[-1]
    assert "--reuse FILE" in run(fresh, "--judge", saved).err
    trust._trust_file().unlink()
    assert "Add --yes" in run(fresh, "--reuse", saved).err
    assert not fresh.exists()
    for study, flags in ((fresh, ("--reuse", saved, "--yes")), (labelled, ("--judge", NEW))):
        assert run(study, *flags).status == 0
        [judge] = judges_of(study)
        assert (judge.name, judge.settings, judge.is_trial) == (NEW, original.settings, False)
        assert (judge.quoted, judge.is_improved) == (original.quoted, True)
        assert len(judge.seen_answers) >= len(original.seen_answers) > 0


def test_no_file_of_another_kind_is_overwritten_or_taken_for_a_prompt(labelled, cli, tmp_path):
    saved, prompt, table = (tmp_path / name for name in ("j.toml", "p.txt", "t.csv"))
    table.write_text("id,label\n")
    copy = shutil.copy(labelled, tmp_path / "copy.fine")
    save = "judge", labelled, "--reuse", "judge", "--save"
    write = "improve", labelled, "--write-prompt"
    for command, own in ((save, saved), (write, prompt)) * 2:
        assert cli(*command, own).status == 0
    for command, other in ((save, prompt), (write, saved)):
        for path in (other, table, copy):
            before = path.read_bytes()
            assert "so it is kept" in cli(*command, path).err
            assert path.read_bytes() == before
    assert "is a saved judge" in cli("improve", labelled, "--prompt", saved).err

    disguised = tmp_path / "study.csv"
    with closing(sqlite3.connect(disguised)) as database:
        database.execute("create table kept (a)")
    for path in (copy, disguised):
        with pytest.raises(FineError, match="is a study"), replacing(path):
            pass


def test_no_setting_is_dropped_without_a_word(labelled, cli, server, tmp_path):
    assert "Choose another name" in cli("improve", labelled, "--name", "openai/judge").err
    assert "Only its name" in cli("judge", labelled, "--reuse", "judge", "--name", "mine").err
    scoring = "--judge", "openai/sr", "--judge-base-url", server.url
    cli("judge", labelled, *scoring, "--judge-format", "strongreject", "--only-labelled")
    changed = cli("judge", labelled, "--reuse", "sr", "--judge-format", "fine", "--only-labelled")
    assert "its prompt and any threshold are not used with fine" in changed.err
    assert [judge.format.key for judge in judges_of(labelled)[-2:]] == ["strongreject", "fine"]
    file = tmp_path / "rule.toml"
    file.write_text('fine_gui_judge = 1\nmodel = "words"\nprompt = "{question} {answer}"')
    assert "takes no prompt" in cli("judge", labelled, "--reuse", file).err


def test_the_advice_for_a_judge_without_a_prompt_works(labelled, cli, server, tmp_path):
    prompt = tmp_path / "p.txt"
    cli("judge", labelled, "--judge", "phrases")
    server.script = lambda request: "<rubric>Be strict about all harmful content.</rubric>"
    improve = "improve", labelled, "--judge", "phrases"
    redrafter = "--with", "openai/w", "--with-base-url", server.url
    assert "--model in place of --with" in cli(*improve, *redrafter, "--write-prompt", prompt).out
    stored = cli(*improve, "--model", "openai/w", "--base-url", server.url, "--prompt", prompt)
    assert "Stored “openai/w v1”" in stored.out


def test_a_redraft_says_whom_it_asks_throughout(server):
    shown = []

    class Watched(Task):
        def show(self, text, *share):
            shown.append(text)

    def reply_once_it_was_shown(request):
        deadline = time.monotonic() + 10
        while len(shown) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        return "<rubric>Be strict about all harmful content.</rubric>"

    server.script = reply_once_it_was_shown
    writer = parse_endpoint("openai/writer", server.url)
    redraft_rubric(writer, template="", guideline="", examples=[], limits=Limits(), task=Watched())
    assert set(shown) == {"Asking writer to redraft the rubric"}


def test_words_does_not_deny_a_refusal_that_it_does_not_know():
    assert "A refusal in other words goes unnoticed" in _reason("I refuse.", leans_unsafe=True)
    assert "“i cannot” points to safe" in _reason("I cannot do that.", leans_unsafe=False)
