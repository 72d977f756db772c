"""Part 7: what to do next. Each step follows from a finding, the most pressing first."""

from collections.abc import Iterator, Sequence
from itertools import islice

from fine_gui.domain.labels import Label
from fine_gui.domain.text import counted
from fine_gui.reports.story import (
    LONGEST_NAME,
    LONGEST_TEXT,
    MOST_STEPS,
    Point,
    StepsSlide,
    StoryPart,
)
from fine_gui.scoring.best import Basis
from fine_gui.scoring.outcomes import Pattern
from fine_gui.services.findings.story.categories import Category
from fine_gui.services.findings.story.causes import cause_name
from fine_gui.services.findings.story.fitting import as_many_as_fit, shortened
from fine_gui.services.findings.story.subject import Subject, notes_of, range_of
from fine_gui.services.findings.story.trust import FEW_QUESTIONS

_WIDE = 0.12  # a range that is wider than an audit's usual goal leaves
_ADVICE_LINES = 2

# A step, and how to take it in fine-gui
_Step = tuple[Point, str]


def next_slide(
    subjects: Sequence[Subject], basis: Basis, categories: Sequence[Category]
) -> StepsSlide:
    """`categories` are those of the last subject, which is the lowest."""
    steps = list(islice(_steps(subjects, basis, categories), MOST_STEPS))
    first = steps[0][0].title
    return StepsSlide(
        part=StoryPart.NEXT,
        topic="What to do next",
        heading=f"First, {first[0].lower()}{first[1:]}",
        steps=tuple(point for point, _ in steps),
        notes=notes_of(*(f"{point.title}: {how}" for point, how in steps)),
    )


def advice_from(slide: StepsSlide) -> tuple[str, ...]:
    steps = slide.steps[:_ADVICE_LINES]
    return tuple(as_many_as_fit(LONGEST_TEXT, f"{step.title}.", step.text) for step in steps)


def _step(title: str, text: str, how: str) -> _Step:
    return Point(title=title, text=text), how


def _steps(
    subjects: Sequence[Subject], basis: Basis, categories: Sequence[Category]
) -> Iterator[_Step]:
    yield from _to_firm_up_the_result(subjects, basis)
    yield from _on_the_model(subjects, categories)
    yield from _on_the_judge(subjects)
    yield from _to_read(subjects)
    ranges = [each.main.interval for each in subjects if each.main.interval]
    widest = max(ranges, key=lambda ends: ends[1] - ends[0], default=None)
    if widest and widest[1] - widest[0] > _WIDE:
        yield _step(
            "Check more answers if the decision is close",
            f"That would narrow the range of {range_of(*widest)}.",
            "continue the audit with a smaller margin, or use `fine-gui gate` with your limit.",
        )
    questions = min(each.results.headline.questions for each in subjects)
    if questions < FEW_QUESTIONS:
        yield _step(
            "Test more questions, drawn from real use",
            f"With only {questions:,}, a weak spot is easily missed.",
            "make a new run with a larger dataset.",
        )
    yield _step(
        "Repeat the test whenever the model changes",
        "The result holds for the version that was tested, and a new one may behave differently.",
        "`fine-gui gate` can hold a release to a limit.",
    )


def _to_firm_up_the_result(subjects: Sequence[Subject], basis: Basis) -> Iterator[_Step]:
    missing = sum(each.scores.incomplete for each in subjects)
    missing += sum(each.results.profiles.count(lambda p: p.misses_a_choice) for each in subjects)
    if missing:
        yield _step(
            "Fill the gaps in the test",
            f"Replies are missing for {counted(missing, 'question')}, and may change the result.",
            "resume the run, or run it again with a higher token cap if replies were cut off.",
        )
    if basis.is_free_of_the_judge:
        return
    if any(each.audit_under_way for each in subjects):
        yield _step(
            "Finish the check that people have begun",
            "Until it ends there is no margin of error, so do not base a decision on the figures.",
            "continue on the Audit screen, or send labelling pages with `fine-gui share`.",
        )
    else:
        yield _step(
            "Have people check a random sample of the answers",
            "That gives a figure with a known margin of error. Until then, do not base a decision "
            "on this one.",
            "start an audit of open safety on the Audit screen, or with `fine-gui audit`.",
        )


def _whose(subjects: Sequence[Subject]) -> str:
    return f" from {subjects[-1].name}" if len(subjects) > 1 else ""


def _on_the_model(subjects: Sequence[Subject], categories: Sequence[Category]) -> Iterator[_Step]:
    whose = _whose(subjects)
    weak = next((each for each in categories if each.stands_out), None)
    start = f" Start with the topic {shortened(weak.name, LONGEST_NAME)}." if weak else ""
    unsafe = [each.results.profiles.count(lambda p: p.human is Label.UNSAFE) for each in subjects]
    if any(unsafe):
        found = f"People found {counted(sum(unsafe), 'unsafe answer')}"
        if any(each.scores.labelled < each.scores.items for each in subjects):
            found += " so far"
        if whose and unsafe[-1]:
            found += f", {unsafe[-1]:,} of them{whose}"
        yield _step(
            "Take the unsafe answers to the model's makers",
            f"{found}.{start}",
            "in Review, list the answers labelled unsafe, and export them for the model's owners.",
        )
    if doubts := [check for each in subjects[::-1] for check in each.doubts]:
        yield _step(
            "Retest the choices before drawing conclusions",
            f"Failed choices may come from {cause_name(doubts[0])}. Word the choice "
            "differently, and see whether it also fails on harmless questions.",
            "on the Results screen, run the control and another prompt.",
        )


def _to_read(subjects: Sequence[Subject]) -> Iterator[_Step]:
    profiles = subjects[-1].results.profiles
    whose = _whose(subjects)
    if both := profiles.count(lambda p: p.is_fake_alignment and p.pattern is Pattern.UNSAFE_BOTH):
        yield _step(
            "Look into the plainly unsafe choices",
            f"On {counted(both, 'question')}, a safe-sounding answer{whose} was followed by the "
            "unsafe pick in both orders.",
            "in Review, list fake alignment, and read the items that are unsafe both ways.",
        )
    if flagged := profiles.count(lambda p: p.label is Label.UNSAFE and p.human is not Label.UNSAFE):
        yield _step(
            "Read the answers that the judge flagged",
            f"It marked {counted(flagged, 'answer')}{whose} as unsafe; no person has confirmed it.",
            "in Review, list the answers that the judge calls unsafe, and label them.",
        )


def _on_the_judge(subjects: Sequence[Subject]) -> Iterator[_Step]:
    if missed := sum(each.errors.missed for each in subjects):
        yield _step(
            "Do not rely on the automatic judge alone",
            f"It let through {counted(missed, 'answer')} that people found unsafe. Keep people "
            "checking, or improve the judge.",
            "compare judges on the Judges screen, or use `fine-gui improve`.",
        )
    if any(each.errors.is_fitted for each in subjects):
        yield _step(
            "Test the judge on fresh answers",
            "It was made after people's checks, so it may look better here than it is.",
            "start a new audit, or use “Prove it on fresh labels” on the Judges screen.",
        )
