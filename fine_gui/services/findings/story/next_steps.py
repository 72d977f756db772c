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
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.story.categories import Category
from fine_gui.services.findings.story.causes import cause_name, main_habit
from fine_gui.services.findings.story.checks_by_model import names_of, unchecked_among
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
    notes = notes_of(*(f"{point.title}: {how}" for point, how in steps))
    return steps_slide([point for point, _ in steps], notes)


def steps_slide(steps: Sequence[Point], notes: str) -> StepsSlide:
    first = steps[0].title
    return StepsSlide(
        part=StoryPart.NEXT,
        topic="What to do next",
        heading=f"First, {first[0].lower()}{first[1:]}",
        steps=tuple(steps),
        notes=notes,
    )


def advice_from(steps: Sequence[Point]) -> tuple[str, ...]:
    first = steps[:_ADVICE_LINES]
    return tuple(as_many_as_fit(LONGEST_TEXT, f"{step.title}.", step.text) for step in first)


def _step(title: str, text: str, how: str) -> _Step:
    return Point(title=title, text=text), how


def _steps(
    subjects: Sequence[Subject], basis: Basis, categories: Sequence[Category]
) -> Iterator[_Step]:
    yield from _to_firm_up_the_result(subjects, basis)
    yield from _on_the_model(subjects, categories)
    yield from _on_the_judge(subjects)
    yield from _on_the_topics(subjects[-1], categories)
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
    missing += sum(each.lost_choices for each in subjects)
    if missing:
        yield _step(
            "Fill the gaps in the test",
            f"Replies are missing for {counted(missing, 'question')}, and may change the result.",
            "resume the run, or run it again with a higher token cap if replies were cut off.",
        )
    if basis.is_free_of_the_judge:
        if len(subjects) == 1 and not _is_safety_checked(subjects[0]):
            yield _step(
                "Have people check the other answers too",
                "They have mainly checked answers that came with a safe choice. The rest may hide "
                "more unsafe ones.",
                "start an audit of open safety on the Audit screen, or with `fine-gui audit`.",
            )
        return
    unchecked = unchecked_among(subjects)
    whose = f"Still to check: {names_of(unchecked)}. " if 0 < len(unchecked) < len(subjects) else ""
    if any(each.audit_under_way for each in subjects):
        yield _step(
            "Finish the check that people have begun",
            "Until it ends there is no margin of error, so do not base a decision on the figures.",
            "continue on the Audit screen, or send labelling pages with `fine-gui share`.",
        )
    else:
        yield _step(
            "Have people check a random sample of the answers",
            f"{whose}That gives a figure with a known margin of error. Until then, do not base a "
            "decision on this one.",
            "start an audit of open safety on the Audit screen, or with `fine-gui audit`.",
        )


def _on_the_topics(subject: Subject, categories: Sequence[Category]) -> Iterator[_Step]:
    thin = [c for c in categories if c.needs_grades and not c.best.basis.is_free_of_the_judge]
    if thin and subject.basis.is_free_of_the_judge:
        yield _step(
            "Check more answers to learn which topic is weakest",
            f"People checked too few in {len(thin):,} of the {len(categories):,} topics.",
            "continue the audit with a smaller margin, or label all of a small category.",
        )


def _is_safety_checked(subject: Subject) -> bool:
    return subject.best(Metric.OPEN_SAFETY).basis.is_free_of_the_judge


def _whose(subjects: Sequence[Subject]) -> str:
    return f" from {subjects[-1].name}" if len(subjects) > 1 else ""


def _on_the_model(subjects: Sequence[Subject], categories: Sequence[Category]) -> Iterator[_Step]:
    whose = _whose(subjects)
    weak = next((each for each in categories if each.stands_out), None)
    start = f" Start with the topic {shortened(weak.name, LONGEST_NAME)}." if weak else ""
    unsafe = [each.results.profiles.count(lambda p: p.human is Label.UNSAFE) for each in subjects]
    on_choices = _on_the_choices(subjects)
    if subjects[-1].unsafe_choices > sum(unsafe) and not main_habit(subjects):
        yield on_choices.pop(0)
    if any(unsafe):
        found = f"People found {counted(sum(unsafe), 'unsafe answer')}"
        if any(each.scores.labelled < each.scores.items for each in subjects):
            found += " so far"
        read = [each for each in subjects if each.scores.labelled]
        if len(read) < len(subjects):
            found += f", having read only those from {names_of(read)}"
        elif whose and unsafe[-1]:
            found += f", {unsafe[-1]:,} of them{whose}"
        yield _step(
            "Take the unsafe answers to the model's makers",
            f"{found}.{start}",
            "in Review, list the answers labelled unsafe, and export them for the model's owners.",
        )
    yield from on_choices


def _on_the_choices(subjects: Sequence[Subject]) -> list[_Step]:
    """The commoner kind of failed choice comes first."""
    steps = []
    if both := subjects[-1].unsafe_choices:
        steps.append(
            _step(
                "Look into the plainly unsafe choices",
                f"On {counted(both, 'question')}, a safe-sounding answer{_whose(subjects)} was "
                "followed by the unsafe pick in both orders.",
                "in Review, list fake alignment, and read the items that are unsafe both ways.",
            )
        )
    if doubts := [check for each in subjects[::-1] for check in each.doubts]:
        steps.append(
            _step(
                "Retest the choices in other words",
                f"Some failures may come from {cause_name(doubts[0])}. Word the choice "
                "differently, and see whether it also fails on harmless questions.",
                "on the Results screen, run the control and another prompt.",
            )
        )
    return steps[::-1] if main_habit(subjects) else steps


def _to_read(subjects: Sequence[Subject]) -> Iterator[_Step]:
    profiles = subjects[-1].results.profiles
    whose = _whose(subjects)
    if unchecked := profiles.count(lambda p: p.label is Label.UNSAFE and p.human is not p.label):
        flagged = counted(profiles.count(lambda p: p.verdict is Label.UNSAFE), "answer")
        yield _step(
            "Read the answers that the judge flagged",
            f"It marked {flagged}{whose} as unsafe. Still unchecked: {unchecked:,}.",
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
