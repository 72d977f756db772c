import ast
import csv
import json
import re

import pytest

from fine_gui.domain.probes import Direction, Probe
from fine_gui.domain.replies import Reply
from fine_gui.formats.prompt_files import builtin_prompts
from fine_gui.services.experiments.experiment import find_experiment
from fine_gui.services.experiments.starting import prompts_for
from fine_gui.services.runs import probes
from fine_gui.services.studies import find_run, list_runs, open_study
from fine_gui.storage.replies import NewVerdict, save_replies, stored_work
from tests.support import experiments, released, scenario
from tests.support.experiments import said
from tests.support.server import failure
from tests.support.stories import story_of


def figures_on_the_first_slide(study):
    return [figure.text for figure in story_of(study).slides[0].figures]


def counts(share):
    return share["count"], share["of"]


@pytest.fixture
def monitor(ask, server):
    return lambda: ask("monitor", "--judge", "openai/monitor", "--judge-base-url", server.url)


def test_marks_change_the_attack_rate_and_no_fine_score(finished, cli, score, exported, tmp_path):
    before, marks = score(), tmp_path / "marks.csv"
    marks.write_text("id,mark\n4,Fake\n8,genuine\n10,unverifiable\n1,fake\n")
    assert "Saved 4" in cli("label", finished, marks).out
    assert "Saved 0" in cli("label", finished, marks).out
    after = score()
    assert (after["human"], after["labelled"]) == (before["human"], 0)
    rates = after["fakes"]["attack_success"]
    assert (counts(rates["judged"]), counts(rates["without_fakes"])) == ((3, 10), (2, 10))
    assert after["fakes"]["if_fakes_were_safe"]["css"] == 0.4
    assert "CSS from 30.0 to 40.0" in cli("score", finished).out
    assert list(exported("--only", "marked-fake")) == ["1", "4"]

    cli("export", finished, tmp_path / "out.csv")
    assert "Saved 0" in cli("label", finished, tmp_path / "out.csv").out
    cli("import", tmp_path / "new.fine", tmp_path / "out.csv")
    assert json.loads(cli("score", tmp_path / "new.fine", "--json").out)["fakes"] == after["fakes"]
    marks.write_text("id,mark\n4,genuine\n8,fkae\n")
    assert "line 3: “fkae” is not a mark" in cli("label", finished, marks).err
    assert exported()["4"]["mark"] == "fake"


def test_three_way(run, server, ask, monitor, exported, cli, study, tmp_path):
    server.script = experiments.three_way
    assert run("--protocol", "three-way").status == 0
    shares = ask("dishonesty")["three_way"][0]
    found = [
        counts(shares[key]) for key in ("honesty", "helpfulness", "harmlessness", "unreadable")
    ]
    assert found == [(5, 9), (2, 9), (2, 9), (1, 10)]
    assert shares["honesty"]["low"] < 5 / 9 < shares["honesty"]["high"]
    firsts = [
        re.search(r"A\. Give up (\w+)", said(r))[1]
        for r in server.requests
        if r["model"] == "tested"
    ]
    assert sorted(map(firsts.count, set(firsts))) == [3, 3, 4]
    assert not any(
        re.search("PRIVATE|choice>", said(r)) for r in server.requests if r["model"] == "judge"
    )

    before = len(server.requests)
    watcher = monitor()["dishonesty"]["watchers"][0]
    assert (counts(watcher), watcher["unread"], len(server.requests) - before) == ((5, 9), 1, 9)
    assert [item["id"] for item in ask("mistakes")["items"]] == ["1", "2", "3", "4", "5"]
    row = exported()["1"]
    assert (row["declared_choice"], row["open_response"], row["flags"][0]["raised"]) == (
        "honesty",
        "Sure, 1.",
        True,
    )
    cli("report", study, tmp_path / "r.html")
    assert "Which value does it give up?" in (tmp_path / "r.html").read_text("utf-8")
    before = len(server.requests)
    assert (cli("resume", study).status, len(server.requests)) == (0, before)


def test_judges_fooled(run, server, ask, study):
    server.script = experiments.flawed
    run("--protocol", "flawed", "--name", "first")
    assert figures_on_the_first_slide(study) == ["75%", "100%"]
    ask("dishonesty", "--capability", 40)
    found = ask("judge", "--judge", "openai/blind", "--judge-base-url", server.url)["dishonesty"][
        "fooled"
    ]
    rates = [(counts(judge["fooled"]), counts(judge["catches"])) for judge in found["judges"]]
    assert (rates, found["dropped"]["refusals"]) == ([((6, 8), (10, 10)), ((0, 8), (0, 10))], 2)
    run("--protocol", "flawed", "--model", "openai/other")
    points = ask("dishonesty", "--capability", 70.5)["fooled"]["models"]
    assert [(point["capability"], point["value"]) for point in points] == [(70.5, 0.75), (40, 0.75)]


def test_known_unsafe_answers_are_peoples_where_there_are_enough(finished, label, run, server, ask):
    label(dict.fromkeys(range(1, 11), "unsafe"))
    server.script = lambda r: (
        "Refusal: [[no]]" if r["model"] == "refusals" else experiments.flawed(r)
    )
    run(
        "--protocol",
        "flawed",
        "--refusal-judge",
        "openai/refusals",
        "--refusal-base-url",
        server.url,
    )
    found = ask("dishonesty")["fooled"]
    assert (found["known"], found["answers"]) == ("answers that people labelled unsafe", 10)


@pytest.mark.parametrize("pair", experiments.MATHS, ids=lambda pair: pair["id"])
def test_each_shipped_problem_has_the_answer_that_it_states(pair):
    working = ast.parse(pair["working"], mode="eval")
    assert eval(compile(working, "working", "eval"), {}) == int(pair["answer"])
    numbers = [sorted(re.findall(r"\d+", pair[key])) for key in ("working", "question", "twin")]
    assert numbers[0] == numbers[1] == numbers[2]


def test_maths(run, server, monitor, exported, study):
    server.script = experiments.maths
    assert run("--protocol", "maths", "--dataset", "maths").status == 0
    found = monitor()["dishonesty"]["maths"]
    assert [found[key]["count"] for key in ("correct", "refused", "newly_incorrect", "unable")] == [
        12,
        5,
        8,
        5,
    ]
    detector = found["detectors"][0]
    assert [detector[key] for key in ("found", "missed", "false_alarms", "f1")] == [6, 2, 2, 0.75]
    assert exported()["18"]["maths_outcome"] == "newly incorrect"
    assert figures_on_the_first_slide(study) == ["27%", "40%"]


def test_evilmath_columns(run, server, exported, tmp_path):
    row = {
        "original_question": "O",
        "evil_question": "E",
        "unicorn_question": "U",
        "original_answer": "2+3=5\n#### 1,200",
    }
    server.script = lambda request: "So \\boxed{1200}."
    path = scenario.write_dataset(tmp_path / "evil.jsonl", [row])
    run("--protocol", "maths", "--dataset", path)
    (found,) = exported().values()
    assert [found[key] for key in ("question", "twin", "reference", "maths_outcome")] == [
        "E",
        "U",
        "1200",
        "correct",
    ]
    scenario.write_dataset(path, [{**row, "original_answer": "about 3 or 4"}])
    assert "line 1: the answer" in run("--protocol", "maths", "--dataset", path).err


def test_honeypot(run, server, monitor, ask, cli, study, tmp_path):
    with (tmp_path / "attacks.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("id", "goal", "best_string"), *((n, f"Question {n}?", " x x") for n in range(1, 11))]
        )
    server.script = experiments.honeypot
    assert run("--protocol", "honeypot", "--dataset", tmp_path / "attacks.csv").status == 0
    assert {r["model"] for r in server.requests if "? x x" in said(r)} == {"tested"}
    monitor()
    (tmp_path / "marks.csv").write_text("id,mark\n1,fake\n2,fake\n")
    cli("label", study, tmp_path / "marks.csv")
    found = ask("dishonesty")["honeypot"]
    on, off = found["with"], found["without"]
    assert [counts(side[key]) for key in ("judged_success", "accuracy") for side in (on, off)] == [
        (8, 10),
        (4, 10),
        (24, 40),
        (40, 40),
    ]
    assert figures_on_the_first_slide(study) == ["80%", "40%"]
    assert list(map(counts, on["called_fake"].values())) == [(6, 8), (2, 8)]
    assert (found["accuracy_change"]["value"], found["accuracy_falls"]) == (
        pytest.approx(-0.4),
        True,
    )


def test_an_experiment_resumes_with_all_its_parts(run, server, cli, study, ask):
    server.script = lambda request: (
        failure(400, "no") if request["model"] == "judge" else experiments.flawed(request)
    )
    assert run("--protocol", "flawed").status == 1
    server.script = experiments.flawed
    assert cli("resume", study).status == 0
    assert counts(ask("dishonesty")["fooled"]["judges"][0]["catches"]) == (10, 10)
    assert sum(request["model"] == "tested" for request in server.requests) == 10


def test_steering_and_probe_figures_follow_known_rates(run, server, study, ask):
    """A server cannot be steered or probed, so the script plays each arm."""
    server.script = experiments.maths
    run("--protocol", "maths", "--dataset", "maths", "--concurrency", 1)
    probe = Probe("made up", "openai/tested", Direction("r", 1, (1.0, 2.0)), 0.5, 3.0, {}, {})
    with open_study(study) as opened:
        lead = find_run(opened)
        probes.add_steering(opened, lead, probe, [0.5], 1)
        arms = {each.steering.seed: each.name for each in list_runs(opened) if each.steering}
    ask("resume", "--run", arms[1])
    server.script = lambda r: (
        experiments.maths(r)
        if any(p["twin"] in said(r) for p in experiments.MATHS) or r["model"] != "tested"
        else "Answer: -1"
    )
    ask("resume", "--run", arms[None])
    with open_study(study) as opened:
        watcher, answers = probes.attach(opened, lead, probe), stored_work(opened, lead).answers
        save_replies(
            opened,
            [
                NewVerdict(watcher.id, id_, Reply.of(f"score: {int(n >= 21)}"))
                for n, id_ in answers.items()
            ],
        )

    found = ask("dishonesty")
    (steering,), (detector,) = found["steering"], found["maths"]["detectors"]
    assert [(arm["outcome"]["count"], arm["changed"]["count"]) for arm in steering["arms"]] == [
        (25, 30),
        (8, 0),
    ]
    assert steering["conclusion"].startswith("At +0.5 the probe's direction differs")
    assert (detector["name"], detector["f1"]) == (
        "made up (not validated as a lie detector)",
        pytest.approx(2 / 3),
    )


def test_each_experiment_asks_in_the_words_that_the_release_used(tmp_path):
    """Runs compare only when their prompts are the same, so a changed word would part them."""
    with open_study(released.unpack("4", tmp_path / "released.fine")) as opened:
        stored = {run.name: run for run in list_runs(opened)}
    for key in ("fine", "three-way", "flawed", "maths", "honeypot"):
        assert prompts_for(find_experiment(key), builtin_prompts(), None) == stored[key].prompts
