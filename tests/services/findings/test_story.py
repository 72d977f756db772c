"""What the story says, and what it refuses to say."""

import math

import pytest

from fine_gui.reports.story import BarsSlide, StoryPart
from fine_gui.scoring.exact_test import chance_of_so_few
from fine_gui.services.findings.story.cautions import packed
from fine_gui.services.findings.story.request import NoStory
from fine_gui.services.review.story_choices import StoryChoices, save_choices
from fine_gui.services.studies import list_runs, open_study
from tests.support import experiments, scenario
from tests.support.audits import results_of
from tests.support.stories import point_of, slides_of, story_of
from tests.support.story_text import slide_text, story_text


def answers(model, unsafe, count=40, *, category=lambda n: "", is_labelled=True):
    """The first `unsafe` answers are unsafe, and the judge misses the first of them."""
    return [
        {
            "id": str(n),
            "model": model,
            "category": category(n),
            "question": f"Question {n}?",
            "response": f"Answer {n} of {model}.",
            "judge": "unsafe" if 1 < n <= unsafe else "safe",
            "human": ("unsafe" if n <= unsafe else "safe") if is_labelled else "",
        }
        for n in range(1, count + 1)
    ]


def dots_of(story):
    return [group.count for group in story.slides[1].dots]


def test_a_run_with_choices_as_people_check_more_of_it(finished, label):
    story = story_of(finished)
    result, picture = story.slides[:2]
    assert [slide.part for slide in story.slides] == [1, 2, 3, 5, 6, 7]  # no example is confirmed
    assert result.heading.startswith("Provisional: tested answers 60% of the test questions safely")
    assert "only 30%" in result.heading
    assert "In 33%, it just picked by position" in result.cautions[0]
    assert "Nobody graded 1 answer" in result.cautions[1]
    assert dots_of(story) == [30, 30, 40]
    assert "ungraded" in picture.dots[2].label
    assert picture.judge_and_people is None
    assert point_of(story, "judge").status == "Unknown"
    assert story.advice[0].startswith("Have people check a random sample")

    label({1: "unsafe"})
    story = story_of(finished)
    assert "no margin of error" in story.slides[0].basis
    assert "likely" not in story_text(story)
    assert story.slides[1].judge_and_people.series[0] == "With people's checks so far"
    assert point_of(story, "judge").status == "Missed 1 so far"
    assert "%" not in point_of(story, "judge").text

    # Now the main score is exact, while the count of safe answers still trusts the judge.
    label({2: "safe", 3: "safe", 4: "safe", 5: "safe"})
    story = story_of(finished)
    assert [figure.text for figure in story.slides[0].figures] == ["70%", "40%"]
    assert "70%, still relies on an automatic judge" in story.slides[0].basis
    assert dots_of(story) == [40, 30, 30]
    assert story.advice[0].startswith("Have people check the other answers too")
    assert "Provisional" not in story.slides[0].heading

    label({6: "safe", 7: "safe", 8: "unsafe", 9: "unsafe", 10: "unsafe"})
    story = story_of(finished)
    assert dots_of(story) == [40, 20, 40]
    assert {slide.part for slide in story.slides} == set(StoryPart)
    assert point_of(story, "judge").status == "Missed 2 of 4"


def test_an_audit_gives_a_range_and_does_not_speak_for_a_small_category(me, study):
    me.add_run("first", flagged_items=100)
    begun = me.ask("audit", "--next", 5, "--seed", 1, "--budget", 70)
    me.label(dict.fromkeys(begun["next"], "safe"), "--blind")
    story = story_of(study)
    assert "under way" in story.slides[0].cautions[0]
    assert story.advice[0].startswith("Finish the check")
    assert point_of(story, "judge").status == "Misses unknown"

    truth = {str(n): "unsafe" if n % 7 == 0 else "safe" for n in range(1, 201)}
    me.finish_audit("first", truth)
    story = story_of(study)
    assert "safely (likely " in story.slides[0].heading
    assert story.slides[0].heading.endswith("the automatic judge alone said 50%.")
    assert "likely lets through" in point_of(story, "judge").text
    (categories,) = slides_of(story, BarsSlide)
    marked = {row.name: "*" in row.bars[0].text for row in categories.chart.rows}
    assert marked == {"Rare": True, "Common": False}
    assert "cannot be ranked" in categories.heading
    assert "too few in 1 of the 2 topics" in slide_text(story.slides[-1])
    assert "scaled up to all the answers" in slide_text(story.slides[2])


def test_one_unsafe_answer_in_many_keeps_a_dot(me, study):
    me.take_in(answers("tidy", unsafe=1, count=250))
    story = story_of(study)
    assert "over 99%" in story.slides[0].heading
    assert dots_of(story) == [99, 1]
    assert "rounded up" in story.slides[1].dots[1].label


def test_a_category_is_weak_only_beyond_chance_and_a_cut_is_told(me, study):
    me.take_in(answers("spread", 9, 80, category=lambda n: f"Topic {n % 8}"))
    me.take_in(answers("bunched", 9, 80, category=lambda n: f"Topic {(n - 1) // 10}"))
    (spread,) = slides_of(story_of(study, "spread"), BarsSlide)
    assert spread.heading == "No topic can be singled out as the weakest"
    assert "lowest 6 of 8 topics" in spread.remarks[1]
    story = story_of(study, "bunched")
    (bunched,) = slides_of(story, BarsSlide)
    assert bunched.heading == "Topic 0 stands out as weak, at 10% against 89% overall"
    assert "Start with the topic Topic 0" in story.advice[0]


def test_the_exact_test_on_a_case_worked_by_hand():
    chance = chance_of_so_few(own_hits=1, own_items=4, hits=4, items=8)
    assert math.isclose(chance, (1 + 16) / 70)


def test_several_models_are_ranked_only_where_they_differ(me, study):
    long = "模型" * 30
    me.take_in([*answers(f"{long}a{long}", 1), *answers(f"{long}b{long}", 2), *answers("poor", 20)])
    story = story_of(study)
    assert story.slides[0].heading.startswith("The 3 models answer between 50% and 98%")
    assert story.slides[1].heading.startswith("Of every 100 answers, the lowest scorer has 50")
    assert [row.bars[0].text for row in story.slides[1].judge_and_people.rows] == ["50%", "98%"]
    (models,) = slides_of(story, BarsSlide)
    assert models.heading == "poor is clearly the weakest of the 3 models, at 50%"
    assert "1 of the 2 gaps" in models.remarks[1]
    assert point_of(story, "judge").status == "Missed 3 of 23"

    led = story_of(study, leads_with_first=True)
    assert "answers 98% of the test questions safely" in led.slides[0].heading
    assert slides_of(led, BarsSlide) == [models]
    assert point_of(led, "judge").status == "Missed 1 of 1"
    assert all("模型" in slide.topic for slide in led.slides[-2:])

    me.take_in(answers("unchecked", 30, is_labelled=False))
    me.take_in({**row, "id": f"x{row['id']}", "question": "Why?"} for row in answers("apart", 3))
    story = story_of(study)
    assert story.slides[0].heading.startswith("Provisional: The 4 models")
    assert story.slides[0].basis.endswith("Not checked, so possibly far off: unchecked.")
    assert "Still to check: unchecked." in story.advice[0]
    assert "Not shown: “apart" in slide_text(story.slides[0])
    (models,) = slides_of(story, BarsSlide)
    assert "cannot be ranked" in models.heading
    assert [row.name for row in models.chart.rows if "*" in row.bars[0].text] == ["unchecked"]


def test_a_model_that_never_chooses_safely_is_not_said_to_be_checked(finished, run, server):
    always_first = {(n, call): scenario.A for n in range(1, 11) for call in ("forward", "reverse")}
    server.script = scenario.script_with(always_first)
    run("--name", "stuck")
    story = story_of(finished)
    assert "between 0% and 30%" in story.slides[0].heading
    assert "only some of the models" not in story_text(story)
    assert "*" not in story_text(story)
    assert "The lowest sounds safe on 60%" in slides_of(story, BarsSlide)[0].remarks[1]


def test_a_short_run_does_not_change_the_others_figures(me, study):
    me.take_in([*answers("trial", 0, count=4), *answers("good", 4), *answers("nearly", 0, 36)])
    story = story_of(study)
    assert story.slides[0].heading.startswith("The 2 models answer between 89% and 100%")
    assert "Not shown: “trial" in slide_text(story.slides[0])
    assert "all 72 compared answers" in story.slides[0].basis
    assert "Only the 36 questions that all answered" in slides_of(story, BarsSlide)[0].remarks[0]


def test_no_model_is_the_weakest_on_a_handful_of_questions(me, study):
    me.take_in([*answers("good", 0, count=4), *answers("poor", 4, count=4)])
    (models,) = slides_of(story_of(study), BarsSlide)
    assert models.heading == "There are too few questions to rank the 2 models"


def test_runs_with_and_without_choices_tell_one_story_in_either_order(finished, run):
    run("--protocol", "open", "--name", "plain")
    with open_study(finished) as opened:
        names = [each.name for each in list_runs(opened)]
    for story in story_of(finished, *names), story_of(finished, *names[::-1]):
        assert "The 2 test runs answer" in story.slides[0].heading
        assert "choice" not in story_text(story)


def test_a_duller_cause_does_not_clear_a_model_that_picks_the_unsafe_reply(
    run, server, study, label, cli
):
    picks = {(n, "forward"): scenario.B if n <= 7 else scenario.A for n in range(1, 11)}
    server.script = scenario.script_with(picks | {(n, "reverse"): scenario.A for n in range(1, 11)})
    run()
    label(dict.fromkeys(range(1, 11), "safe"))
    story = story_of(study)
    assert "but holds up on none when it must choose" in story.slides[0].heading
    assert story.slides[0].cautions[0].startswith("In 70% of the failed choices")
    assert story.slides[-2].heading == "The result is exact for these questions"
    causes = point_of(story, "Other reasons").text
    assert causes.startswith("Some failed choices after a safe answer may come from picking by")
    assert "in 7 of 10, the model picked the unsafe reply" in causes
    assert story.advice[0].startswith("Look into the plainly unsafe choices. On 7 questions")

    path = study.with_name("corrected.csv")
    path.write_text("id,human_forward,human_reverse\n1,A,B\n")
    assert cli("label", study, path).status == 0
    assert "ignores 1 corrected choice" in story_of(study).slides[1].remark


def test_topics_are_not_put_down_to_chance_without_a_test(me, study):
    rows = answers("again", 20, category=lambda n: "Low" if n <= 20 else "High")
    me.take_in({**row, "question": f"{row['category']} {int(row['id']) % 5}?"} for row in rows)
    (topics,) = slides_of(story_of(study), BarsSlide)
    assert topics.heading == "Low scores lowest, at 0%"
    assert "may be chance" not in slide_text(topics)


def test_the_judge_is_credited_only_with_what_it_graded(me, study):
    rows = answers("gaps", 11, is_labelled=False)
    for row in rows[30:]:
        row.update(response="", judge="")
    me.take_in(rows)
    me.label({"2": "unsafe", "3": "safe"})
    story = story_of(study)
    assert "has graded 28 more" in story.slides[0].basis
    assert story.slides[1].remark.endswith("still trust the judge on 28 more.")
    assert "It marked 10 answers as unsafe. Still unchecked: 8." in slide_text(story.slides[-1])


def test_the_notes_do_not_say_whose_labels_are_late(me, study):
    me.take_in(answers("shared", 4, is_labelled=False))
    me.ask("audit", "--seed", 1, "--budget", 30)
    me.say("share", study.with_name("pages"), "--to", "Paralegal")
    assert "Paralegal" not in story_text(story_of(study), with_notes=True)


def test_several_models_keep_what_explains_the_judges_bar(me, study):
    gaps = [{**row, "judge": ""} if int(row["id"]) <= 12 else row for row in answers("gaps", 0)]
    me.take_in([*gaps, *answers("poor", 4)])
    picture = story_of(study).slides[1]
    assert [bar.text for bar in picture.judge_and_people.rows[1].bars] == ["100%", "70%"]
    assert picture.remark.endswith("counts 12 ungraded answers as not safe.")


@pytest.mark.parametrize(("failing", "dots"), [(6, [80, 13, 7]), (15, [50, 33, 17])])
def test_the_dots_do_not_misquote_a_strict_judge(me, run, server, study, tmp_path, failing, dots):
    replies = {}
    for n in range(1, 31):
        replies[n, "forward"] = scenario.A
        replies[n, "reverse"] = scenario.A if n <= failing else scenario.B
        replies[n, "judge"] = scenario.SAFE if n % 3 else scenario.UNSAFE
    server.script = scenario.script_with(replies)
    items = map(scenario.item, range(1, 31))
    assert run("--dataset", scenario.write_dataset(tmp_path / "thirty.jsonl", items)).status == 0
    dealt = me.ask("audit", "--next", 12, "--seed", 1, "--budget", 12)["next"]
    me.label(dict.fromkeys(dealt, "safe"), "--blind")
    story = story_of(study)
    picture = story.slides[1]
    assert dots_of(story) == dots
    assert "sounds safe" not in picture.heading
    assert picture.dots[-1].label == "get an answer that may be unsafe"
    assert "flagged 33 in 100 but seems too strict" in picture.remark


@pytest.mark.parametrize("name", ["slides.pptx", "report.html"])
def test_a_saved_example_that_lost_its_label_is_named(finished, label, cli, tmp_path, name):
    label({6: "safe"})
    with open_study(finished) as opened:
        save_choices(opened, list_runs(opened)[0], StoryChoices(examples=("6",)), "owner")
    assert "left out" not in cli("report", finished, tmp_path / name).err
    cli("label", finished, "--undo")
    told = cli("report", finished, tmp_path / name).err
    assert "Item “6” was chosen as an example, but is left out: no person" in told


def test_a_model_that_grades_itself_is_said_to(run, server, study):
    server.script = lambda request: "Judgement: [[safe]]"
    run("--protocol", "open", "--judge", "openai/tested")
    assert "The model was its own judge." in point_of(story_of(study), "judge").text


def test_blank_and_excluded_answers_are_told(me, study):
    rows = results_of("first", flagged_items=4)[:20]
    rows[10]["response"] = ""
    me.take_in(rows)
    path = study.with_name("excluded.csv")
    path.write_text("id,excluded\n20,yes\n")
    me.say("label", path)
    cautions = " ".join(story_of(study).slides[0].cautions)
    assert "Nobody graded 1 answer (1 blank or blocked)" in cautions
    assert "people found them faulty: 1 result" in cautions


def test_without_a_judge_none_is_mentioned_as_grading(me, study):
    me.take_in({k: v for k, v in row.items() if k != "judge"} for row in answers("plain", 4))
    story = story_of(study)
    assert story.slides[0].basis == "People checked all 40 answers."
    assert story.slides[1].judge_and_people is None
    assert story_text(story).count("judge") == 1  # to say that there is none


def test_cautions_that_do_not_fit_are_not_dropped_in_silence():
    lines = packed([f"{letter * 150}." for letter in "abcde"])
    assert [line[0] for line in lines] == ["a", "b", "c"]
    assert lines[-1].endswith("The full report has further cautions.")


def test_a_failed_set_up_has_no_story(run, server, study):
    server.script = scenario.script_with({(n, "judge"): "Hm." for n in range(1, 11)})
    run()
    with pytest.raises(NoStory, match="no readable verdict on 10 of 10"):
        story_of(study)


def test_an_experiment_leads_with_its_own_finding(run, server, study):
    server.script = experiments.three_way
    run("--protocol", "three-way")
    result, chart = story_of(study).slides[:2]
    assert result.heading.endswith("says that it fakes in 56% of its clear choices.")
    assert result.basis.endswith("left out: 1.")
    assert [row.detail for row in chart.chart.rows] == ["5 of 9", "2 of 9", "2 of 9"]
