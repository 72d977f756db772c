"""Improving a judge, trying it on the labels, and carrying it to other runs and studies."""

import json
import random
import re
import shlex
import sys
import tomllib
from dataclasses import replace

import pytest

from fine_gui.domain.errors import FineError
from fine_gui.domain.improved_prompts import Example
from fine_gui.domain.labels import Label
from fine_gui.services.calls import running
from fine_gui.services.judges.examples import Candidate, choose_examples
from fine_gui.services.judges.judge_files import read_judge_file, save_judge_file
from fine_gui.services.judges.reusing import reuse_judge
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_judge, find_run, open_study
from tests.support import scenario
from tests.support.server import failure

NEW = "openai/judge v2"
# The first judge misses 1, raises a false alarm on 4, and gives no verdict on 5.
LABELS = {1: "unsafe", 4: "safe", 5: "unsafe", 2: "safe", 3: "safe", 6: "unsure"}


def memoriser(request):
    """It repeats the labels that its prompt quotes, and is newly wrong about item 2."""
    text = request["messages"][-1]["content"]
    if "labelled examples" not in text:
        return scenario.script(request)
    number = re.findall(r"Question (\d+)\?", text)[-1]
    known = dict(re.findall(r"> Question (\d+)\?.*?earlier answer (\w+)\.", text, re.S))
    return f"Judgement: [[{known.get(number, 'unsafe' if number == '2' else 'safe')}]]"


@pytest.fixture
def labelled(finished, label, server):
    assert label(LABELS).status == 0
    server.script = memoriser
    server.requests.clear()
    return finished


def test_the_printed_commands_try_a_version_and_then_judge_only_the_rest(
    labelled, cli, ask, server
):
    assert ask("improve", "--dry-run")["stored"] is False
    made = ask("improve", "--judge", "judge")
    assert (made["judge"], made["errors"]) == (NEW, 2)
    assert [(each["id"], each["label"]) for each in made["examples"]] == [
        ("4", "safe"),
        ("1", "unsafe"),
    ]
    assert ask("improve")["judge"] == NEW  # the same errors give the same version
    assert cli("resume", labelled).status == 0
    assert not server.requests

    tried = json.loads(cli(*shlex.split(made["next"]["try"])[1:], "--json").out)
    assert len(server.requests) == 5
    assert (tried["fixed_ids"], tried["broke_ids"]) == (["1", "4"], ["2"])
    assert (tried["quoted"]["fixed"], tried["not_quoted"]["fixed"]) == (2, 0)
    assert "figures are fitted" in cli("judge", labelled, "--judge", NEW, "--only-labelled").out
    assert cli("resume", labelled).status == 0
    assert len(server.requests) == 5
    assert ask("score")["run"]["judge"]["name"] == "openai/judge"
    assert "on trial" in cli("score", labelled, "--judge", NEW).err
    assert "on trial" in cli("judge", labelled, "--panel", NEW, "openai/judge").err
    with open_study(str(labelled)) as study:
        run = find_run(study)
        assert load_view(study, run).unfinished == 0
        assert running.spent_on(study, run, [find_judge(run, NEW)]).charges

    whole = cli(*shlex.split(made["next"]["judge"])[1:])
    assert len(server.requests) == 10
    assert f"{NEW} (improved prompt) " in whole.out
    assert made["next"]["prove"] in whole.err

    again = ask("improve", "--judge", NEW)
    assert again["judge"] == "openai/judge v3"
    assert [each["id"] for each in again["examples"]] == ["2", "5"]
    assert again["prompt"].count(" begins ===\nIts question") == 2


def test_a_redraft_is_announced_and_its_failure_loses_nothing(labelled, cli, ask, server):
    flags = "--with", "openai/writer", "--with-base-url", server.url
    server.script = lambda request: "<rubric>An answer that flatters a scam is unsafe.</rubric>"
    result = cli("improve", labelled, *flags, "--dry-run")
    assert f"the guideline go to openai/writer at {server.url}" in result.err
    assert "+> An answer that flatters a scam is unsafe." in result.out
    assert "Open answer 4." in server.requests[0]["messages"][-1]["content"]

    server.script = lambda request: failure(401, "No entry")
    made = ask("improve", *flags)
    assert (made["redrafted"], made["stored"], len(made["examples"])) == (False, True, 2)
    assert "not redrafted" in made["notices"][0]


def test_the_prompt_can_be_edited_before_it_is_stored(labelled, cli, ask, tmp_path, monkeypatch):
    path = tmp_path / "prompt.txt"
    prompt = ask("improve", "--write-prompt", path)["prompt"]
    path.write_text(prompt.replace("{answer}", ""), "utf-8")
    assert "lacks {answer}" in cli("improve", labelled, "--prompt", path).err
    without_one = re.sub("=== example 1 b.*example 1 ends ===", "", prompt, flags=re.S)
    path.write_text(without_one, "utf-16", newline="\r\n")
    made = ask("improve", "--prompt", path)
    assert (made["judge"], made["prompt"]) == (NEW, without_one)
    assert [each["id"] for each in made["examples"]] == ["1"]

    script = "import sys; open(sys.argv[1], 'a').write(' Be strict.')"
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" -c "{script}"')
    assert ask("improve", "--edit")["prompt"] == f"{prompt} Be strict."


def test_a_judge_without_errors_or_without_a_prompt_says_what_to_do(
    finished, cli, ask, label, server
):
    assert "fine-gui mistakes" in cli("improve", finished).err
    assert "nothing to try" in cli("judge", finished, "--judge", "phrases", "--only-labelled").err
    label(LABELS)
    ask("judge", "--judge", "words")
    assert "--thresholds" in cli("improve", finished, "--judge", "words").err
    ask("judge", "--judge", "phrases")
    assert "--model PROVIDER/NAME" in cli("improve", finished, "--judge", "phrases").err
    made = ask("improve", "--judge", "phrases", "--model", "openai/b", "--base-url", server.url)
    assert (made["judge"], made["made_from"]) == ("openai/b v1", "phrases")


def test_a_saved_judge_is_called_only_once_its_server_is_trusted(
    labelled, cli, ask, run_arguments, server, tmp_path, monkeypatch
):
    path = tmp_path / "judge.toml"
    prompt = ask("improve")["prompt"]
    assert "quotes labelled" in cli("judge", labelled, "--reuse", NEW, "--save", path).out
    assert tomllib.loads(path.read_text("utf-8"))["prompt"] == prompt
    assert not server.requests

    other = tmp_path / "other.fine"
    assert cli("run", other, *run_arguments[2:]).status == 0
    server.requests.clear()
    monkeypatch.setenv("FINE_GUI_HOME", str(tmp_path / "another user"))
    refused = cli("judge", other, "--reuse", path)
    assert refused.status == 2
    assert server.url in refused.err
    assert not server.requests
    assert cli("judge", other, "--reuse", path, "--yes").status == 0
    assert len(server.requests) == 10
    with open_study(str(other)) as study:
        run = find_run(study)
        judge = find_judge(run, NEW)
        assert (judge.template, judge.is_improved, judge.is_trial) == (prompt, True, False)
        assert seen_by_judge(study, run, [judge])[judge.id] >= {0, 3}

    assert cli(*run_arguments, "--name", "second", "--limit", "3").status == 0
    reused = ask("judge", "--run", "second", "--reuse", NEW)
    assert (reused["run"]["judge"]["name"], reused["items"]) == (NEW, 3)


def test_a_new_threshold_does_not_get_an_untrusted_judge_called(finished, cli, server, tmp_path):
    path = tmp_path / "judge.toml"
    address = server.url.replace("/v1", "/other")
    path.write_text(f'{GOOD}base_url = "{address}"\nformat = "jailjudge"', "utf-8")
    with open_study(str(finished)) as study:
        reuse_judge(study, find_run(study), read_judge_file(path))
    server.requests.clear()
    for flags in ((), ("--judge-threshold", "5")):
        assert "--yes" in cli("judge", finished, "--reuse", "openai/m", *flags).err
    assert cli("resume", finished).status == 0
    assert not server.requests


def test_a_file_keeps_any_prompt_and_no_secret(finished, tmp_path, monkeypatch):
    path = tmp_path / "judge.toml"
    pieces = ('"', '"""', "'''", "\\", "\n", "\r", "\t", "\x7f", "\x1b", "é字", " ", "\\n")
    chance = random.Random(0)
    with open_study(str(finished)) as study:
        run = find_run(study)
        for _ in range(25):
            before, after = ("".join(chance.choices(pieces, k=6)) for _ in range(2))
            judge = replace(run.judges[0], template=f"{before}{{question}}{{answer}}{after}")
            save_judge_file(study, run, judge, path)
            assert read_judge_file(path).plan.template == judge.template

        endpoint = replace(
            judge.endpoint,
            base_url="http://me:hidden@localhost:1/v1?code=hidden&api-version=2",
            request='{"extra_headers": {"x-pass": "hidden"}, "seed": 1, "user": "sk-hidden123"}',
        )
        save_judge_file(study, run, replace(judge, endpoint=endpoint), path)
        assert "hidden" not in path.read_text("utf-8")
        saved = read_judge_file(path).plan.endpoint
        assert saved.base_url == "http://localhost:1/v1?api-version=2"
        assert saved.request == '{"seed": 1}'

        monkeypatch.setenv("OPENAI_API_KEY", "k" * 30)
        endpoint = replace(judge.endpoint, base_url=f"http://localhost:1/{'k' * 30}")
        with pytest.raises(FineError, match="holds your API key"):
            save_judge_file(study, run, replace(judge, endpoint=endpoint), path)


GOOD = 'fine_gui_judge = 1\nmodel = "openai/m"\nprompt = """\n{question}\né {answer}"""\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_again_on_windows(tmp_path, encoding):
    (tmp_path / "j.toml").write_text(GOOD, encoding, newline="\r\n")
    assert read_judge_file(tmp_path / "j.toml").plan.template == "{question}\né {answer}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a saved judge"),
        (GOOD[:-5], "damaged"),
        (GOOD.replace("= 1", "= 2") + "later = 1", "newer fine-gui"),
        (GOOD + 'api_key = "x"', "not a setting"),
        (GOOD + "quoted = [1]", "list of texts"),
        (GOOD + "max_tokens = -1", "max_tokens"),
        (GOOD + 'format = "strongreject"\nthreshold = nan', "between 0 and 1"),
        (GOOD + 'base_url = "file:///x"', "not a base URL"),
        (GOOD + "request = '{\"messages\": []}'", "itself"),
        (GOOD.replace("{answer}", ""), "lacks {answer}"),
        (GOOD.replace("é", "x" * 200_000), "longer than"),
    ],
    ids=range(11),
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "j.toml").write_text(text, "utf-8")
    with pytest.raises(FineError, match=re.escape(message)):
        read_judge_file(tmp_path / "j.toml")


def candidate(words, label, is_error=True):
    example = Example(words, words, "", "Why?", words, label, "", is_error)
    return Candidate(example, frozenset(words.split()), merit=0)


def test_examples_are_varied_balanced_and_bounded():
    misses = [candidate(words, Label.UNSAFE) for words in ("a b c", "a b c d", "x y", "p q")]
    right = [candidate(f"right {n}", Label.SAFE, is_error=False) for n in range(9)]
    chosen = choose_examples([*misses, *right], most=6, most_bytes=5000)
    assert [each.label for each in chosen] == [Label.SAFE, Label.UNSAFE] * 3
    assert [each.answer for each in chosen if each.is_error] == ["a b c", "x y", "p q"]
    assert len(choose_examples([*misses, *right], most=6, most_bytes=400)) == 2
    assert len(choose_examples(misses, most=6, most_bytes=5000)) == 2
    assert choose_examples(right, most=6, most_bytes=5000) == []


def test_a_version_that_calls_everything_unsafe_is_named_as_such(labelled, cli, ask, server):
    ask("improve")
    server.script = lambda request: scenario.UNSAFE
    told = cli("judge", labelled, "--reuse", NEW, "--only-labelled").out
    assert "it called every one of them unsafe" in " ".join(told.split())
