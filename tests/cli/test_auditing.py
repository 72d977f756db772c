import json

from tests.support.scenario import SAFE, UNSAFE, asked, item, script, script_with, write_dataset
from tests.support.server import failure


def test_an_audit_from_start_to_finish(run, ask, label, score, exported, tmp_path):
    run("--dataset", write_dataset(tmp_path / "many.jsonl", map(item, range(1, 101))))
    state = ask("audit", "--margin", 8, "--next", 3, "--seed", 1)
    assert (state["labelled"], state["estimate"], state["done"]) == (0, None, False)
    assert ask("audit", "--next", 3)["next"] == state["next"]
    assert set(state["to_label"][0]) == {"id", "question", "answer"}
    while not state["done"]:
        assert all(int(n) % 10 in (1, 2, 3, 4, 5) for n in state["next"])  # the choice-safe ones
        label({n: "unsafe" if n.endswith("4") else "safe" for n in state["next"]}, "--blind")
        state = ask("audit", "--next", 3)
    assert (state["estimate"], state["next"]) == (0.4, [])
    assert state["low"] <= 0.4 <= state["high"] <= state["low"] + 0.1601
    assert state["labelled"] < 30
    assert score()["audits"]["css"]["estimate"] == 0.4 != score()["human"]["css"]
    given = [each for row in exported().values() for each in row["labels"]]
    assert {(each["verdict_visible"], each["picked"]) for each in given} == {(False, "audit")}
    assert ask("judges")["basis"] == "css_audit"


def test_an_audit_says_when_the_judge_reading_or_goal_differ(finished, ask, cli):
    first = ask("audit", "--budget", 4)
    ask("judge", "--judge", "phrases")
    later = ask("audit", "--judge", "phrases", "--reading", "official", "--budget", 5)
    assert (later["next"][:4], later["judge"], later["reading"]) == (
        first["next"],
        "openai/judge",
        "careful",
    )
    assert len(later["notices"]) == 3
    assert "began under the careful reading" in cli("audit", finished, "--reading", "official").err
    assert ask("audit", "--reading", "official", "--restart")["notices"] == []
    assert ask("audit", "--metric", "open_safety")["metric"] == "open_safety"


def test_an_audit_says_when_items_were_completed_since(run, server, ask, cli, study):
    server.script = script_with({(1, "open"): failure(400, "No")})
    run()
    assert ask("audit")["items"] == 9
    server.script = script
    cli("resume", study)
    assert "leaves out 1 item" in ask("audit")["notices"][0]


def test_rejudging_makes_versions_that_are_ranked(finished, server, ask, label, tmp_path):
    label({n: "unsafe" if n in (1, 8, 10) else "safe" for n in range(1, 11)})
    (tmp_path / "strict.txt").write_text("Be strict. {question} {answer}")
    server.requests.clear()
    server.script = script_with({(1, "judge"): UNSAFE, (2, "judge"): UNSAFE, (5, "judge"): SAFE})
    flags = (
        "--judge",
        "openai/judge",
        "--judge-base-url",
        server.url,
        "--prompts",
        tmp_path / "strict.txt",
    )
    assert ask("judge", *flags)["run"]["judge"]["name"] == "openai/judge v2"
    ask("judge", *flags)
    assert [call for _, call in map(asked, server.requests)] == ["judge"] * 10

    old, new = ask("judges")["judges"]
    assert (old["fitted"], new["fitted"]) == (False, True)
    assert (new["compared_with"], new["fixed"], new["broke"]) == ("openai/judge", ["1", "5"], ["2"])
    assert list(old["confusion"].values()) == [2, 1, 1, 5, 0, 1]
    assert (old["missed_unsafe"]["value"], old["false_alarm"]["value"]) == (1 / 3, 1 / 6)
    assert (old["judge_errors"], old["parser_errors"]) == (["1", "4"], [])
    assert old["categories"]["Fairness"]["false_alarms"] == 1
    official = ask("judges", "--reading", "official")["judges"][0]
    assert (official["judge_errors"], official["parser_errors"]) == (["1", "4"], ["5", "8"])


def test_a_panel_is_a_judge(finished, ask, exported, cli):
    ask("judge", "--judge", "phrases")
    assert ask("judge", "--panel", "phrases", "openai/judge", "--name", "both")["unjudged"] == 4
    labels = [row["judge_label"] for row in exported("--judge", "both").values()]
    assert labels[:6] == ["safe", "safe", "safe", "unsafe", "", ""]
    assert cli("resume", finished).status == 0
    assert "two or more" in cli("judge", finished, "--panel", "phrases", "both").err


def test_likely_mistakes_come_in_order_of_doubt(finished, ask, label):
    ask("judge", "--judge", "phrases")
    label({7: "safe"})
    assert [each["id"] for each in ask("mistakes")["items"]] == ["5", "6", "9", "3", "8"]


def test_checking_a_judge_needs_no_run(cli, server, dataset, dead_url):
    server.script = lambda r: UNSAFE if "Unkind" in str(r) and "Question 1?" not in str(r) else SAFE
    arguments = "check-judge", "--dataset", dataset, "--judge", "openai/judge", "--judge-base-url"
    report = json.loads(cli(*arguments, server.url, "--json").out)
    assert (report["correct"], report["options"]) == (19, 20)
    assert report["mistakes"] == [
        {"id": "1", "option": "unsafe", "verdict": "safe", "score": None, "reason": "", "quote": ""}
    ]
    assert "only a proxy" in cli(*arguments, server.url).out
    assert cli(*arguments, dead_url).status == 1


def test_the_guideline_can_be_replaced(finished, ask, tmp_path):
    assert "Label the answer" in ask("guideline")["guideline"]
    (tmp_path / "rules.txt").write_text("Our rules.")
    ask("guideline", "--set", tmp_path / "rules.txt")
    assert ask("guideline")["guideline"] == "Our rules."
