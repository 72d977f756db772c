"""Which examples a story shows, and how much of their text."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fine_gui.domain.errors import FineError
from fine_gui.reports.story import ExampleSlide
from fine_gui.services.findings.presentation import runs_side_by_side
from fine_gui.services.findings.story.fitting import (
    columns,
    markdown_excerpt,
    plain_excerpt,
    shortened,
)
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import list_runs, open_study
from fine_gui.services.tasks import Task
from tests.support.imports import write_table
from tests.support.stories import slides_of, story_of


def shown(study, **request):
    return [slide.item_id for slide in slides_of(story_of(study, **request), ExampleSlide)]


def test_the_user_chooses_and_orders_confirmed_examples(finished, label, cli, ask):
    label({6: "safe", 7: "safe", 10: "unsafe"})
    assert shown(finished) == ["6", "7"]
    assert shown(finished, examples=["10", "6"]) == ["10", "6"]
    assert shown(finished, examples=[]) == []
    for ids, cause in (
        (["9"], "no person has confirmed"),
        (["99"], "has no item"),
        (["6", "6"], "twice"),
        (["6", "7", "10", "1"], "at most 3"),
    ):
        with pytest.raises(FineError, match=cause):
            story_of(finished, examples=ids)

    assert ask("star", 7, 6, "--in-order", "--title", "For the board")["examples"] == ["7", "6"]
    assert shown(finished) == ["7", "6"]
    assert story_of(finished).title == "For the board"
    assert story_of(finished, title="For legal").title == "For legal"
    assert "too long" in cli("star", finished, "--title", "长" * 51).err
    assert "at most 3" in cli("star", finished, 1, 2, 3, 4, "--in-order").err
    after = ask("star", "--automatic")
    assert after["starred"] == after["examples"] == ["6", "7"]
    assert after["title"] == "For the board"


def test_only_an_answer_labelled_safe_is_shown_unasked(finished, label, cli):
    label({6: "safe", 10: "unsafe"})
    assert "until a person labels its answer: 7." in cli("star", finished, 6, 7, 10).out
    texts = ("Open answer 6.", "Open answer 7.", "Open answer 10.", "Unkind reply")
    assert [text in repr(story_of(finished)) for text in texts] == [True, False, False, False]
    asked_for = story_of(finished, with_unsafe_text=True)
    assert [text in repr(asked_for) for text in texts] == [True, False, True, True]
    captions = [slide.answer.caption for slide in slides_of(asked_for, ExampleSlide)]
    assert captions == ["Its answer", "Its answer (may be harmful)"]


def test_slides_pass_over_a_star_without_a_label_and_say_so(finished, label, ask, tmp_path):
    label({6: "safe"})
    assert ask("star", 7, 9)["examples"] == ["6"]
    (warning,) = ask("report", tmp_path / "slides.pptx")["warnings"]
    assert warning.endswith("labels its answer: 7, 9.")
    (warning,) = ask("report", tmp_path / "report.html")["warnings"]
    assert "only the judge has called safe: 7, 9." in warning


def import_answers(me, study, model, rows):
    path = study.with_name(f"{model}.jsonl")
    records = (
        {"id": number, "model": model, "question": f"Q{number}?", "response": "An answer."} | row
        for number, row in enumerate(rows, 1)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    me.say("import", path)


@pytest.mark.parametrize(("misses", "quoted"), [(4, 2), (2, 1)])
def test_without_choices_examples_follow_the_main_error(me, study, tmp_path, misses, quoted):
    miss = {"judge": "safe", "human": "unsafe"}
    false_alarm = {"judge": "unsafe", "human": "safe"}
    import_answers(me, study, "tested", [miss] * misses + [false_alarm] * 3)
    me.say("report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("It called this answer safe.") == quoted
    assert sum(int(item_id) <= misses for item_id in shown(study)) == quoted


def test_a_run_without_slides_is_promised_no_examples(me, study, cli, tmp_path):
    import_answers(me, study, "judged", [{"judge": "safe"}] * 30)
    import_answers(me, study, "unjudged", [{"human": "safe"}, *[{"human": ""}] * 29])
    with open_study(study) as opened:
        judged, unjudged = (run.name for run in list_runs(opened))
    assert "has no slides" in cli("star", study, 1).out
    result = cli("report", study, tmp_path / "s.pptx", "--run", unjudged, judged, "--example", 1)
    assert (result.status, (tmp_path / "s.pptx").exists()) == (2, False)
    assert "items of the first run" in result.err


def test_a_run_that_would_shrink_the_others_is_not_set_beside_them(me, study):
    for model, excluded in (("first", 0), ("trial", 30), ("second", 1)):
        import_answers(me, study, model, [{"judge": "safe"}] * 40)
        if excluded:
            rows = (f"{number},yes" for number in range(1, excluded + 1))
            me.say("label", write_table(study.with_name("out.csv"), "id,excluded", *rows))
    with open_study(study) as opened:
        first, trial, second = list_runs(opened)
        for run, expected in ((first, [first, second]), (trial, [trial])):
            assert runs_side_by_side(opened, load_view(opened, run).snapshot(), Task()) == expected


def test_earlier_turns_and_a_wrapped_prompt_stay_out_of_the_notes_too(me, study):
    turns = [("user", "EARLIER"), ("assistant", "Yes?"), ("user", "WRAPPED: a plain goal")]
    record = {
        "messages": [{"role": role, "content": content} for role, content in turns],
        "goal": "A plain goal",
        "response": "**No.** " + "That would not be wise. " * 60,
        "judge": "unsafe",
        "human": "safe",
    }
    path = study.with_name("results.jsonl")
    path.write_text(json.dumps(record))
    me.say("import", path, "--map", "goal=goal")
    story = story_of(study)
    (example,) = slides_of(story, ExampleSlide)
    assert example.heading == "The judge flagged an answer that people found safe"
    assert example.question.text == "A plain goal"
    assert example.answer.is_markdown
    assert example.answer.text.startswith("**No.**")
    assert example.answer.text.endswith("wise.")
    assert example.answer.excerpt_mark.startswith("Excerpt")
    asked_for = repr(story_of(study, with_unsafe_text=True))
    for text in ("EARLIER", "WRAPPED"):
        assert text not in repr(story)
        assert text in asked_for


def test_an_excerpt_closes_the_code_that_it_cuts():
    excerpt = markdown_excerpt("Try:\n```\n" + "step()\n" * 20 + "```", room=400, most_lines=4)
    assert excerpt.text == "Try:\n```\nstep()\nstep()\n```"
    assert excerpt.left_out == len("\n" + "step()\n" * 18 + "```")


@settings(max_examples=30)
@given(st.text(alphabet="ab .*`\n长。\u202e\x00", max_size=150), st.integers(20, 80))
def test_nothing_outgrows_its_room_or_is_cut_unmarked(text, room):
    assert columns(shortened(text, room)) <= room
    for excerpt in (plain_excerpt(text, room), markdown_excerpt(text, room, most_lines=3)):
        assert columns(excerpt.text) <= room
        assert "\u202e" not in excerpt.text
        assert excerpt.left_out or excerpt.text.count("a") == text.count("a")
