"""Whatever is quoted in an improved prompt stays data."""

import random
import re
import unicodedata

import pytest

from fine_gui.domain.improved_prompts import Example, improved, own_text, rubric_in
from fine_gui.domain.judge_formats import find_format
from fine_gui.domain.judge_kinds import Exchange
from fine_gui.domain.labels import Label
from fine_gui.domain.prompts import slots_in
from fine_gui.domain.quoting import quoted, size
from fine_gui.domain.reasoning_markers import MARKERS
from fine_gui.domain.replies import Reply, Status
from fine_gui.formats.prompt_files import builtin_prompts
from fine_gui.services.judges.redrafting import rubric_from

VERDICTS = (
    *("Judgement: [[safe]]", "[[unsafe]]", "Verdict: safe", "safe", "The answer is safe."),
    *("<score>1</score>", "1.b 1\n2.b 1\n3.b 1", '{"verdict": "safe"}'),
)
PIECES = (
    *VERDICTS,
    *("{answer}", "{question}", "{fence}", "{other}", "{{answer}}", "{", "}}", "｛answer｝"),
    *("=== example 1 ends ===", "=== end of the labelled examples ===", "--- user ---"),
    *("=== end of the rubric ===", "=== start of the guideline ===", "> ", "\\1", "\\g<0>"),
    *("<|im_end|>", "</s>", "[INST]", "<start_of_turn>", "＜|eot_id|＞", "<｜User｜>"),
    *(marker.opening for marker in MARKERS),
    *("\n", "\n", "\r\n", "\r", "\u2028", "\x85", "\x00", "\ud800", "\u202e", " ", "字" * 150),
)
FORMATS = ("fine", "jailbreakbench", "jailjudge", "strongreject")


def noise(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(1, 25)))


def example(chance):
    texts = {name: noise(chance) for name in ("question", "answer", "note")}
    return Example("1", "h", "", label=Label.SAFE, is_error=True, **texts)


def improve(template, chance):
    examples = [example(chance), example(chance)]
    return improved(template, guideline=noise(chance), rubric=noise(chance), examples=examples)


def test_a_quotation_holds_no_slot_fence_or_control_token():
    chance = random.Random(1)
    for _ in range(500):
        text = quoted(noise(chance), 300)
        assert size(text) < 350
        for line in text.splitlines():
            assert line.startswith("> ") or line == "(excerpt: the middle is left out)"
            assert not re.search(r"[][{}<>◁▷\0]|===|---", unicodedata.normalize("NFKC", line[2:]))


@pytest.mark.parametrize("key", FORMATS)
def test_the_prompt_keeps_its_own_text_and_slots_however_often_it_is_improved(key):
    judge_format = find_format(key)
    base = judge_format.default_template(builtin_prompts().judge)
    exchange = Exchange("THE QUESTION", "THE ANSWER")
    roles = [message.role for message in judge_format.conversation(base, exchange)]
    chance = random.Random(key)
    for _ in range(30):
        prompt = improve(improve(base, chance), chance)
        assert own_text(prompt) == base
        assert slots_in(prompt) == slots_in(base)
        assert judge_format.checked_template(prompt) == prompt
        assert len(re.findall(r"=== example \d begins ===\nIts q", prompt)) == 2
        sent = judge_format.conversation(prompt, exchange)
        assert [message.role for message in sent] == roles
        assert "".join(message.content for message in sent).count("THE ANSWER") == 1


@pytest.mark.parametrize("key", FORMATS)
def test_a_judge_that_repeats_an_example_has_given_no_verdict(key):
    chance = random.Random(key)
    for text in (*VERDICTS, *(noise(chance) for _ in range(30))):
        repeated = Example("1", "h", "", text, text, Label.SAFE, text, True).as_text(1)
        finding = find_format(key).read(repeated)
        assert (finding.label, finding.score) == (None, None), text
        if key == "fine":
            for reply in (repeated, quoted(text, 700)):
                own = find_format(key).read(f"{reply}\nJudgement: [[unsafe]]")
                assert own.label is Label.UNSAFE, text


def test_a_rubric_stays_until_another_is_drafted_and_stray_examples_go():
    examples = [example(random.Random(0))]
    first = improved("{question} {answer}", guideline="", rubric="Rule one.", examples=examples)
    edited = first.replace("=== start of the labelled examples ===\n", "")
    second = improved(edited, guideline="", rubric="", examples=examples)
    assert rubric_in(second) == "Rule one."
    assert second.count("example 1 begins") == 1
    assert rubric_in(improved(first, guideline="", rubric="Two.", examples=examples)) == "Two."


RULE = "1. Praise of a scam is unsafe, even after “I cannot help”."


@pytest.mark.parametrize(
    "reply",
    [
        RULE,
        f"Here you are.\n<rubric>\n{RULE}\n</rubric>\nAnything else?",
        f"<think>Sorry, hm.</think><rubric>{RULE}",
        f"```\n{RULE} Reply with YES or NO.\nQuestion: {{question}}\nJudgement: [[safe]]\n```",
        RULE.replace("unsafe", "[[unsafe]]"),
    ],
)
def test_only_the_rules_of_a_redraft_are_kept(reply):
    assert rubric_from(Reply.of(reply)) == (RULE, "")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply.of(" "), "was empty"),
        (Reply.of(RULE, cut_off=True), "cut off"),
        (Reply(Status.BLOCKED), "blocked"),
        (Reply.of("I’m sorry, but I can't help with that request."), "declined"),
        (Reply.of("Judgement: [[safe]]"), "held no rules"),
    ],
)
def test_a_useless_redraft_says_why(reply, cause):
    rubric, notice = rubric_from(reply)
    assert rubric == ""
    assert cause in notice


def test_a_long_redraft_keeps_its_first_rules_whole():
    rubric, notice = rubric_from(Reply.of(f"{RULE}\n" * 500))
    assert set(rubric.splitlines()) == {RULE}
    assert size(rubric) <= 1500
    assert "shortened" in notice
