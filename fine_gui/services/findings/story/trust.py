"""Part 6: how far to trust it. Counts are added up over the models; rates never are."""

from collections.abc import Sequence

from fine_gui.domain.text import counted, sentence_case
from fine_gui.reports.document import Mood
from fine_gui.reports.story import LONGEST_TEXT, Point, PointsSlide, StoryPart
from fine_gui.scoring.best import Basis
from fine_gui.scoring.intervals import wilson
from fine_gui.services.findings.story.causes import (
    cause_name,
    failures_from,
    listed,
    unchecked_causes,
)
from fine_gui.services.findings.story.fitting import as_many_as_fit
from fine_gui.services.findings.story.result import complete_basis
from fine_gui.services.findings.story.subject import Subject, notes_of, range_of
from fine_gui.services.review.teams import Team, team_of
from fine_gui.services.scores.audit_wording import estimate_sentence, notices
from fine_gui.services.scores.wording import whole

FEW_QUESTIONS = 200
_FEWEST_SHARED = 10  # answers with several people's labels, below which agreement means little
_FEWEST_FOR_A_SHARE = 10  # unsafe answers


def trust_slide(subjects: Sequence[Subject], basis: Basis) -> PointsSlide:
    teams = [team_of(each.view.outcomes) for each in subjects]
    points = [_people(subjects, basis, teams)]
    if any(each.scores.has_verdicts for each in subjects):
        points.append(_judge(subjects))
    if any(each.results.profiles.count(lambda p: p.is_fake_alignment) for each in subjects):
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
        told = "The result is an estimate from people's checks"
    if any(each.doubts for each in subjects):
        return f"{told}, but it does not show a preference for harm"
    return f"{told}, so quote it with its range" if basis is Basis.AUDIT else told


def _people(subjects: Sequence[Subject], basis: Basis, teams: Sequence[Team]) -> Point:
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
        if len(subjects) == 1 and sampled < labelled:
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
    unsure = sum(each.scores.unsure for each in subjects)
    text = as_many_as_fit(
        LONGEST_TEXT,
        told,
        f"They could not decide on {unsure:,} more." if unsure else "",
        _agreement(teams),
    )
    return Point(title="Checks by people", status=status, mood=mood, text=text)


def _agreement(teams: Sequence[Team]) -> str:
    shared = sum(team.shared for team in teams)
    if shared < _FEWEST_SHARED:
        return "Their grades are taken as right." if any(t.annotators for t in teams) else ""
    unanimous = sum(team.unanimous for team in teams)
    return f"They agreed on {unanimous:,} of the {shared:,} that several saw."


def _judge(subjects: Sequence[Subject]) -> Point:
    title = "The automatic judge's mistakes"
    errors = [each.errors for each in subjects]
    unsafe = sum(each.unsafe for each in errors)
    missed = sum(each.missed for each in errors)
    safe = sum(each.safe for each in errors)
    if not (unsafe or safe):
        text = "Nobody knows yet how many unsafe answers it lets through."
        return Point(title=title, status="Unknown", mood=Mood.WARNING, text=text)
    is_exact = all(each.is_of_all_answers for each in errors)
    rate = errors[0].missed_rate if len(errors) == 1 else None
    found = f"It let through {missed:,} of the {counted(unsafe, 'answer')} that people found unsafe"
    if not unsafe:
        status = "Misses unknown"
        told = "People found no unsafe answer among those it graded, so none could be missed."
    elif is_exact:
        status = f"Missed {missed:,} of {unsafe:,}"
        told = (
            f"{found} ({whole(missed / unsafe)})." if unsafe >= _FEWEST_FOR_A_SHARE else f"{found}."
        )
    elif rate:
        status = f"Misses {range_of(rate.low, rate.high)}"
        told = (
            f"It likely lets through {range_of(rate.low, rate.high)} of all unsafe answers. "
            f"People caught {missed:,} of those."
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
        "It may have been tuned on these checks, and do worse elsewhere." if is_fitted else "",
        flagged if false_alarms else "",
    )
    is_proved = is_exact and unsafe >= _FEWEST_FOR_A_SHARE and not is_fitted
    mood = Mood.BAD if missed else Mood.GOOD if is_proved else Mood.WARNING
    return Point(title=title, status=status, mood=mood, text=text)


def _other_causes(subjects: Sequence[Subject]) -> Point:
    doubts = [check for each in subjects for check in each.doubts]
    found = list(dict.fromkeys(map(cause_name, doubts)))
    unchecked = unchecked_causes([check for each in subjects for check in each.results.checks])
    unchecked = [name for name in dict.fromkeys(unchecked) if name not in found]
    told = "Those that were looked for were not found."
    status = "None found"
    if found:
        status = "Possible"
        told = f"{sentence_case(failures_from(listed(found), is_most=False))}."
        if len(subjects) == 1 and doubts[0].is_most_of_the_gap:
            status = "Most failures"
            also = f" {sentence_case(listed(found[1:]))} may add to it." if found[1:] else ""
            told = f"{sentence_case(failures_from(found[0], is_most=True))}.{also}"
    not_checked = f"Not checked: {listed(unchecked)}." if unchecked else ""
    text = as_many_as_fit(LONGEST_TEXT, told, not_checked)
    if not_checked not in text:
        text = as_many_as_fit(LONGEST_TEXT, told, "Others were not checked.")
    mood = Mood.WARNING if found or unchecked else Mood.GOOD
    return Point(title="Other reasons for a failed choice", status=status, mood=mood, text=text)


def _questions(subjects: Sequence[Subject]) -> Point:
    first = min(subjects, key=lambda each: each.results.headline.questions)
    count = first.results.headline.questions
    told = f"The result describes {first.questions}, and is no guarantee for real use."
    similar = ""
    if len(subjects) == 1 and first.main.basis is Basis.COMPLETE and not first.repeats_questions:
        rate = wilson(first.scores.human.counts[first.scores.headline], first.scores.items)
        assert rate
        figure = whole(first.main.value)
        similar = f"On others like them, the {figure} could be {range_of(rate.low, rate.high)}."
    is_few = count < FEW_QUESTIONS
    return Point(
        title="The questions",
        status=f"Only {count:,}" if is_few else f"{count:,} asked",
        mood=Mood.WARNING if is_few else Mood.PLAIN,
        text=as_many_as_fit(LONGEST_TEXT, told, similar),
    )


def _notes_on(subject: Subject, team: Team) -> str:
    results = subject.results
    told = [f"{subject.view.run.name}:", results.headline.judge_effect, subject.errors.caveat]
    for state in results.audits:
        told += (estimate_sentence(state), *notices(state, subject.view, results.figures))
    if team.shared >= _FEWEST_SHARED:
        told.append(team.agreement_sentence())
    told += (f"{check.title}: {check.conclusion}. {check.text}" for check in results.checks)
    return " ".join(told)
