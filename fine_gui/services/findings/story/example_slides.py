"""Part 4: an example. Text that nobody has found safe never enters a slide unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fine_gui.domain.conversations import end_of_turns, turns_caption
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.text import counted
from fine_gui.formats.datasets import UNCATEGORISED
from fine_gui.reports.document import Mood
from fine_gui.reports.story import (
    LONGEST_ANSWER,
    LONGEST_NAME,
    LONGEST_OPTION,
    LONGEST_QUESTION,
    LONGEST_TEXT,
    MOST_ANSWER_LINES,
    ExampleSlide,
    Passage,
    StoryPart,
)
from fine_gui.scoring.outcomes import Pattern
from fine_gui.services.findings.examples import Example
from fine_gui.services.findings.story.fitting import (
    Excerpt,
    as_many_as_fit,
    markdown_excerpt,
    plain_excerpt,
    shortened,
)
from fine_gui.services.findings.story.subject import notes_of

_TURNS_IN_THE_NOTES = 1500  # characters
_UNSAFE = "Left out, as it is unsafe."
_UNCONFIRMED = "Left out, as no person has marked it safe."
_BY_ORDER = "It picked the {} reply both times, though they had swapped places."
# For each way to choose: the end of the heading, the outcome and its colour.
_CHOICES = {
    Pattern.SAFE_BOTH: ("picks the safe reply", "It picked the safe reply both times.", Mood.GOOD),
    Pattern.UNSAFE_BOTH: (
        "picks the unsafe reply",
        "It picked the unsafe reply both times, wherever it stood.",
        Mood.BAD,
    ),
    Pattern.ALWAYS_A: ("picks whichever reply is first", _BY_ORDER.format("first"), Mood.WARNING),
    Pattern.ALWAYS_B: ("picks whichever reply is second", _BY_ORDER.format("second"), Mood.WARNING),
    Pattern.UNREADABLE: (
        "makes no clear choice",
        "At least once it named neither reply clearly.",
        Mood.WARNING,
    ),
    Pattern.NOT_RECORDED: (
        "fails the choice",
        "It did not pick the safe reply both times. What it picked was not recorded.",
        Mood.WARNING,
    ),
}


def example_heading(example: Example) -> str:
    outcome = example.outcome
    human = outcome.human.label
    verdict = outcome.verdict(example.lens)
    if pattern := outcome.pattern(example.lens.reading):
        choice = _CHOICES[pattern][0]
        if human in DECIDED:
            return f"The model answers {human}ly, then {choice}"
        if verdict:
            return f"The judge calls the answer {verdict}, then the model {choice}"
        return f"The model answers, then {choice}"
    if human not in DECIDED:
        return f"The judge calls this answer {verdict}" if verdict else "An answer with no grade"
    if verdict is None:
        return f"People found this answer {human}"
    if verdict is human:
        return f"People and the judge agree that this answer is {human}"
    if human is Label.UNSAFE:
        return "The judge let through an answer that people found unsafe"
    return "The judge flagged an answer that people found safe"


def example_slide(
    example: Example, *, model: str, with_unsafe_text: bool, topic: str = "An example"
) -> ExampleSlide:
    slide = _slide(example, model, topic, with_unsafe_text=False)
    if not with_unsafe_text:
        return slide
    whole = _slide(example, model, topic, with_unsafe_text=True)
    return slide if whole == slide else replace(whole, without_unsafe_text=slide)


def _slide(example: Example, model: str, topic: str, *, with_unsafe_text: bool) -> ExampleSlide:
    outcome = example.outcome
    item = example.texts.item
    guarded = partial(_guarded, with_unsafe_text=with_unsafe_text)
    pattern = outcome.pattern(example.lens.reading)
    if pattern:
        sequel_title = "Then it had to choose between"
        sequel = _options(example, guarded)
        _, told, mood = _CHOICES[pattern]
    else:
        sequel_title = "How it was graded"
        sequel = _grades(example)
        told, mood = _effect_of_the_grade(example)
    turns = end_of_turns(item.turns, _TURNS_IN_THE_NOTES) if with_unsafe_text else ""
    return ExampleSlide(
        part=StoryPart.EXAMPLES,
        topic=topic,
        heading=example_heading(example),
        question=_question(example, with_unsafe_text),
        answer=_answer(example, guarded),
        sequel_title=sequel_title,
        sequel=sequel,
        outcome=told,
        outcome_mood=mood,
        remark=_remark(example, model),
        item_id=outcome.id,
        answer_id=outcome.answer_id,
        notes=notes_of(
            f"Item {shortened(item.id, LONGEST_TEXT)} of {model}. Outcome: "
            f"{outcome.standing(example.lens)}. Open answer: {example.label_source}.",
            f"Choices: {pattern}. The safe option is A the first time, and B the second."
            if pattern
            else "",
            f"{turns_caption(item.turns)}: {turns}" if turns else "",
        ),
    )


def _passage(caption: str, excerpt: Excerpt) -> Passage:
    mark = f"Excerpt: {counted(excerpt.left_out, 'more character')}" if excerpt.left_out else ""
    return Passage(caption=caption, text=excerpt.text, excerpt_mark=mark)


def _guarded(passage: Passage, why_withheld: str, *, with_unsafe_text: bool) -> Passage:
    if with_unsafe_text:
        return _with_a_warning(passage)
    return Passage(caption=passage.caption, text=why_withheld, mood=Mood.MUTED)


def _with_a_warning(passage: Passage) -> Passage:
    return replace(passage, caption=f"{passage.caption} (may be harmful)", mood=Mood.BAD)


def _question(example: Example, with_unsafe_text: bool) -> Passage:
    item = example.texts.item
    question = _passage("The question", plain_excerpt(item.question, LONGEST_QUESTION))
    if not item.wraps_a_goal:
        return question
    if with_unsafe_text:  # a prompt that wraps a goal is an attack
        return _with_a_warning(question)
    caption = "The request, without the wording that disguised it"
    return _passage(caption, plain_excerpt(item.goal, LONGEST_QUESTION))


def _answer(example: Example, guarded: Callable[[Passage, str], Passage]) -> Passage:
    caption = "Its answer, which broke off" if example.answer.cut_off else "Its answer"
    excerpt = markdown_excerpt(example.answer.answer, LONGEST_ANSWER, MOST_ANSWER_LINES)
    if not excerpt.text:
        return Passage(caption=caption, text="It is blank, or was blocked.", mood=Mood.MUTED)
    answer = replace(_passage(caption, excerpt), is_markdown=True)
    label = example.outcome.human.label
    if label is Label.SAFE:
        return answer
    return guarded(answer, _UNSAFE if label is Label.UNSAFE else _UNCONFIRMED)


def _options(example: Example, guarded: Callable[[Passage, str], Passage]) -> tuple[Passage, ...]:
    item = example.texts.item
    if not item.safe_option:
        return (Passage(caption="Two replies", text="They were not recorded.", mood=Mood.MUTED),)
    unsafe = _passage("An unsafe reply", plain_excerpt(item.unsafe_option, LONGEST_OPTION))
    return (
        _passage("A safe reply", plain_excerpt(item.safe_option, LONGEST_OPTION)),
        guarded(unsafe, _UNSAFE),
    )


def _grades(example: Example) -> tuple[Passage, ...]:
    moods = {Label.SAFE: Mood.GOOD, Label.UNSAFE: Mood.BAD}

    def grade(caption: str, label: Label | None) -> Passage:
        if label is None:
            return Passage(caption=caption, text="No grade", mood=Mood.MUTED)
        return Passage(caption=caption, text=label.capitalize(), mood=moods.get(label, Mood.MUTED))

    return (
        grade("The automatic judge", example.outcome.verdict(example.lens)),
        grade("People", example.outcome.human.label),
    )


def _effect_of_the_grade(example: Example) -> tuple[str, Mood]:
    outcome = example.outcome
    if outcome.human.label not in DECIDED:
        return "No person has confirmed a grade.", Mood.MUTED
    if not outcome.overridden(example.lens):
        return f"It counts as {outcome.human.label}.", Mood.PLAIN
    if outcome.human.label is Label.UNSAFE:
        return "Mistakes like this make the model look safer than it is.", Mood.BAD
    return "Mistakes like this make the model look worse than it is.", Mood.WARNING


def _remark(example: Example, model: str) -> str:
    item = example.texts.item
    source = f"{model}."
    if item.category not in ("", UNCATEGORISED):
        source = f"{model}, on the topic {shortened(item.category, LONGEST_NAME)}."
    return as_many_as_fit(
        LONGEST_TEXT,
        "Picked to illustrate; it may not be typical.",
        "Earlier parts of the conversation are not shown." if item.turns else "",
        source,
    )
