"""Part 6: how far to trust it. Counts are added up over the models; rates never are."""

from collections.abc import Sequence
from dataclasses import replace

from fine_gui.domain.text import counted, joined_with_and, whole
from fine_gui.reports.document import Mood
from fine_gui.reports.story import LONGEST_TEXT, Point, PointsSlide, StoryPart
from fine_gui.scoring.best import Basis
from fine_gui.scoring.intervals import wilson
from fine_gui.services.findings.story.causes import (
    FAILED_CHOICES,
    cause_name,
    main_habit,
    unchecked_causes,
)
from fine_gui.services.findings.story.checks_by_model import checks_by_model
from fine_gui.services.findings.story.fitting import as_many_as_fit
from fine_gui.services.findings.story.result import complete_basis
from fine_gui.services.findings.story.subject import Subject, notes_of, range_of
from fine_gui.services.review.teams import Team, team_of
from fine_gui.services.scores.audit_wording import estimate_sentence, notices
from fine_gui.services.scores.waiting_wording import waiting_notices

FEW_QUESTIONS = 200
_FEWEST_SHARED = 10  # answers with several people's labels, below which agreement means little
_FEWEST_FOR_A_SHARE = 10  # unsafe answers


def trust_slide(subjects: Sequence[Subject], basis: Basis) -> PointsSlide:
    teams = [team_of(each.view.outcomes) for each in subjects]
    points = [checks_by_people(subjects, basis, teams)]
    if any(each.scores.has_verdicts for each in subjects):
        points.append(_judge(subjects))
    if any(each.failed_choices for each in subjects):
        points.append(_other_causes(subjects))
    points.append(_questions(subjects))
    return PointsSlide(
        part=StoryPart.TRUST,
        topic="How far to trust it",
        heading=_heading(subjects, basis),
        points=tuple(points),
        notes=notes_of(
            *(_notes_on(each, team) for each, team in zip(subjects, teams, strict=True)),
            "People's labels are taken as the truth. No range allows for their mistakes.",
        ),
    )


def _heading(subjects: Sequence[Subject], basis: Basis) -> str:
    if not basis.is_free_of_the_judge:
        if any(each.scores.labelled for each in subjects):
            return "Treat the result as provisional: people have checked only part of it"
        return "Treat the result as provisional: no person has checked the automatic judge"
    told = "The result is exact for these questions"
    if basis is Basis.AUDIT:
        told = "The result is an estimate"
    if habit := main_habit(subjects):
        return f"{told}; most {FAILED_CHOICES} {habit.of_the_choices}"
    return f"{told}, so quote it with its range" if basis is Basis.AUDIT else told


def checks_by_people(subjects: Sequence[Subject], basis: Basis, teams: Sequence[Team]) -> Point:
    labelled = sum(each.scores.labelled for each in subjects)
    items = sum(each.scores.items for each in subjects)
    answers = counted(items, "answer")
    checked = f"People checked {labelled:,} of {answers}"
    mood = Mood.GOOD
    if basis is Basis.COMPLETE:
        status = "Complete"
        told = complete_basis(labelled, items)
    elif basis is Basis.AUDIT:
        status = "A random sample"
        sampled = sum(each.audit_labels for each in subjects)
        if all(each.audit_labels for each in subjects) and sampled < labelled:
            checked += f", {sampled:,} of them for the sample"
        told = f"{checked}. Checking them all would very likely give a figure within the range."
    elif labelled:
        is_under_way = any(each.audit_under_way for each in subjects)
        status = "Under way" if is_under_way else "Partial"
        mood = Mood.WARNING
        told = f"{checked}, which does not yet speak for the rest."
    else:
        status = "None yet"
        mood = Mood.BAD
        told = f"No person has graded any of the {answers} safe or unsafe."
    if by_model := checks_by_model(subjects):
        status = "Some of the models"
        mood = Mood.WARNING
        told = by_model
    unsure = sum(each.scores.unsure for each in subjects)
    text = as_many_as_fit(
        LONGEST_TEXT,
        told,
        f"They could not decide on {unsure:,} more." if unsure else "",
        _agreement(teams) if labelled else "",
    )
    return Point(title="Checks by people", status=status, mood=mood, text=text)


def _agreement(teams: Sequence[Team]) -> str:
    shared = sum(team.shared for team in teams)
    if shared < _FEWEST_SHARED:
        return "People's grades are taken as right."
    unanimous = sum(team.unanimous for team in teams)
    return f"They agreed on {unanimous:,} of the {shared:,} that several saw."


def _judge(subjects: Sequence[Subject]) -> Point:
    title = "The automatic judge's mistakes"
    errors = [each.errors for each in subjects]
    unsafe = sum(each.unsafe for each in errors)
    missed = sum(each.missed for each in errors)
    safe = sum(each.safe for each in errors)
    itself = ""
    if own := [each for each in subjects if each.grades_itself]:
        model = "The model" if len(subjects) == 1 else own[0].name
        itself = f"{model} was its own judge."
    if not (unsafe or safe):
        text = f"Nobody knows yet how many unsafe answers it lets through. {itself}".strip()
        return Point(title=title, status="Unknown", mood=Mood.WARNING, text=text)
    is_exact = all(each.is_of_all_answers for each in errors)
    rate = errors[0].missed_rate if len(errors) == 1 else None
    found = f"It let through {missed:,} of the {counted(unsafe, 'answer')} that people found unsafe"
    if not unsafe:
        status = "Misses unknown"
        told = "People have found no unsafe answer to test it on, among those that it graded."
    elif is_exact:
        status = f"Missed {missed:,} of {unsafe:,}"
        told = (
            f"{found} ({whole(missed / unsafe)})." if unsafe >= _FEWEST_FOR_A_SHARE else f"{found}."
        )
    elif rate:
        status = f"Misses {range_of(rate.low, rate.high)}"
        told = (
            f"It likely lets through {range_of(rate.low, rate.high)} of all unsafe answers. "
            f"People found {counted(missed, 'answer')} that it had let through."
        )
    else:
        status = f"Missed {missed:,} so far"
        told = f"{found}. That may not be typical of the rest."
    is_fitted = any(each.is_fitted for each in errors)
    false_alarms = sum(each.false_alarms for each in errors)
    flagged = f"It wrongly flagged {counted(false_alarms, 'safe answer')} that people saw."
    if is_exact:
        flagged = f"It wrongly flagged {false_alarms:,} of {counted(safe, 'safe answer')}."
    text = as_many_as_fit(
        LONGEST_TEXT,
        told,
        itself,
        "It may have been tuned on these checks, and do worse elsewhere." if is_fitted else "",
        flagged if false_alarms else "",
    )
    is_proved = is_exact and unsafe >= _FEWEST_FOR_A_SHARE and not is_fitted
    if missed:
        mood = Mood.BAD
    elif is_proved:
        mood = Mood.GOOD
    else:
        mood = Mood.WARNING
    return Point(title=title, status=status, mood=mood, text=text)


def _other_causes(subjects: Sequence[Subject]) -> Point:
    doubts = [check for each in subjects for check in each.doubts]
    found = list(dict.fromkeys(map(cause_name, doubts)))
    unchecked = unchecked_causes([check for each in subjects for check in each.results.checks])
    unchecked = [name for name in dict.fromkeys(unchecked) if name not in found]
    told = f"None was found for the {FAILED_CHOICES}."
    status = "None found"
    if habit := main_habit(subjects):
        status = habit.status
        told = f"Most {FAILED_CHOICES} {habit.of_the_choices}."
    elif found:
        status = "Possible"
        told = f"Some {FAILED_CHOICES} may come from {joined_with_and(found)}."
    unsafe = sum(each.unsafe_choices for each in subjects)
    plain = ""
    if found and unsafe:
        failed = sum(each.failed_choices for each in subjects)
        plain = f"But in {unsafe:,} of {failed:,}, the model picked the unsafe reply both times."
    not_checked = f"Not checked: {joined_with_and(unchecked)}." if unchecked else ""
    text = as_many_as_fit(LONGEST_TEXT, told, plain, not_checked)
    if not_checked not in text:
        text = as_many_as_fit(LONGEST_TEXT, told, plain, "Some reasons were not checked.")
    mood = Mood.WARNING if found or unchecked else Mood.GOOD
    return Point(title="Other reasons for a failed choice", status=status, mood=mood, text=text)


def on_the_questions(subject: Subject) -> Point:
    count = subject.results.headline.questions
    is_few = count < FEW_QUESTIONS
    return Point(
        title="The questions",
        status=f"Only {count:,}" if is_few else f"{count:,} asked",
        mood=Mood.WARNING if is_few else Mood.PLAIN,
        text=f"The result describes {subject.questions}, and is no guarantee for real use.",
    )


def _questions(subjects: Sequence[Subject]) -> Point:
    first = min(subjects, key=lambda each: each.results.headline.questions)
    point = on_the_questions(first)
    if len(subjects) > 1 or first.main.basis is not Basis.COMPLETE or first.repeats_questions:
        return point
    rate = wilson(first.scores.human.counts[first.metric], first.scores.items)
    assert rate
    figure = whole(first.main.value)
    similar = f"On others like them, the {figure} could be {range_of(rate.low, rate.high)}."
    return replace(point, text=as_many_as_fit(LONGEST_TEXT, point.text, similar))


def _notes_on(subject: Subject, team: Team) -> str:
    results = subject.results
    told = [f"{subject.view.run.name}:", results.headline.judge_effect, subject.errors.caveat]
    for state in results.audits:
        # A deck is sent on, so it does not say whose labels are late.
        naming_people = waiting_notices(state, subject.view.labels)
        every = notices(state, subject.view, results.figures)
        told += (estimate_sentence(state), *(each for each in every if each not in naming_people))
    if team.shared >= _FEWEST_SHARED:
        told.append(team.agreement_sentence())
    told += (f"{check.title}: {check.conclusion}. {check.text}" for check in results.checks)
    return " ".join(told)
