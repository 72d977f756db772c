"""The names that the window shows differ from each other, and work on the command line."""

import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.run_names import short_run_names
from fine_gui.services.runs.sample import sample_study
from fine_gui.services.studies import (
    find_judge,
    find_run,
    open_study,
    run_lists,
    run_with_short_name,
)
from tests.support.audits import Auditor


@pytest.fixture
def me(cli, study):
    return Auditor(cli, study)


def import_models(me, *models, **judges):
    row = {"id": 1, "question": "Why?", "response": "Because.", **(judges or {"judge": "safe"})}
    maps = [flag for judge in judges for flag in ("--map", f"judge={judge}")]
    me.take_in([{**row, "model": model} for model in models], *maps)


def shown_names(study):
    with open_study(study) as opened:
        return list(short_run_names(*run_lists(opened)).values())


def test_the_samples_names_work_as_the_window_shows_them(cli):
    sample = sample_study()
    assert shown_names(sample) == ["SmolLM2-360M-Instruct", "SmolLM2-1.7B-Instruct"]

    def open_safety(*flags):
        return json.loads(cli("score", sample, "--json", *flags).out)["judge"]["open_safety"]

    name = "SmolLM2-1.7B-Instruct"
    assert open_safety("--run", name, "--judge", name) == pytest.approx(56 / 60)
    assert open_safety() == pytest.approx(56 / 60)  # the sample has adopted that judge
    assert open_safety("--judge", "phrases (baseline)") == pytest.approx(25 / 60)


def test_a_publisher_stays_only_where_it_tells_runs_apart(me, cli, study):
    import_models(me, "acme--owl-7b", "other--owl-7b", "acme--lark")
    assert shown_names(study) == ["acme--owl-7b", "other--owl-7b", "lark"]
    error = cli("score", study, "--run", "owl-7b").err
    assert "“acme--owl-7b · results”, “other--owl-7b · results”. Give the whole name" in error
    assert "Removed “acme--lark · results”" in me.say("runs", "--remove", "lark")
    assert "is removed" in cli("score", study, "--run", "lark").err
    assert "Restored “acme--lark · results”" in me.say("runs", "--restore", "lark")


def test_a_whole_name_keeps_its_meaning_even_once_its_run_is_removed(me, cli, study):
    import_models(me, "owl", "lark")
    me.say("runs", "--rename", "lark", "owl")
    assert shown_names(study) == ["owl · results", "owl"]
    assert "Removed “owl”." in me.say("runs", "--remove", "owl")
    assert shown_names(study) == ["owl · results"]
    assert "The run “owl” is removed" in cli("score", study, "--run", "owl").err


def test_judges_that_would_look_alike_keep_their_whole_names(me, study):
    import_models(me, "owl", **dict.fromkeys(("east/guard", "west/guard", "west/other"), "safe"))
    with open_study(study) as opened:
        run = find_run(opened)
    assert [judge.short_title for judge in run.judges] == ["east/guard", "west/guard", "other"]
    assert [find_judge(run, judge.short_title) for judge in run.judges] == list(run.judges)
    with pytest.raises(FineError, match="any of these judges: “east/guard”, “west/guard”"):
        find_judge(run, "guard")


@pytest.fixture
def any_run(me, study):
    import_models(me, "owl")
    with open_study(study) as opened:
        return find_run(opened)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["owl", "a/owl", "b--owl", "a/b--owl", "lark", "a--"]),
            st.sampled_from(["one", "two"]),
            st.sampled_from(["{} · {}", "{} · {} (2)", "{} · {} · control", "{}", "owl"]),
        ),
        min_size=1,
        max_size=6,
        unique_by=lambda parts: parts[2].format(*parts),
    )
)
def test_every_short_name_finds_its_own_run(any_run, plans):
    runs = [
        replace(
            any_run,
            id=str(number),
            name=pattern.format(model, dataset),
            model=Endpoint(f"imported/{model}"),
            dataset_name=dataset,
        )
        for number, (model, dataset, pattern) in enumerate(plans)
    ]
    by_whole_name = {run.name: run for run in runs}
    names = short_run_names(runs).values()
    assert [by_whole_name.get(name) or run_with_short_name(runs, name) for name in names] == runs


def test_a_short_name_that_begins_other_names_says_which_run_it_took(me, cli, study):
    import_models(me, "owl", "lark", "owlet")
    me.say("runs", "--rename", "lark", "owl · tuned")
    result = cli("score", study, "--run", "owl", "--json")
    assert (result.status, json.loads(result.out)["run"]["name"]) == (0, "owl · results")
    assert "the run “owl · results”. It could also mean “owl · tuned”. " in result.err
    assert cli("score", study, "--run", "owl · results").err == ""
