"""What the Audit screen says before an audit begins, and of those that have begun."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from fine_gui.domain.audits import Frame, Goal
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted, percent
from fine_gui.scoring.best import Basis
from fine_gui.scoring.intervals import Rate
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.scorecard import Cell, scorecard
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import AuditState, can_go_on_to, caught_up, passed_over
from fine_gui.services.audit.frames import frame_for
from fine_gui.services.audit.replacing import succession
from fine_gui.services.judges.fitted_wording import fitted_sentence
from fine_gui.services.judges.scorecards import audit_scorecard, guessing_sentence
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.audit_overview import AuditOverview, audit_overview, in_line_with_best
from fine_gui.services.scores.audit_wording import PASSED_OVER, WARMING_UP, notices
from fine_gui.services.scores.best_figures import BestFigures
from fine_gui.services.scores.best_wording import trust_sentence
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.studies import Study

_NARROWER = 0.6  # the margin that a finished audit offers to go on to, as a share of its own
_WORTH_OFFERING = 0.75  # a rougher audit must take at most this share of the labels
_UNTIL_THE_NEW_ONE = (
    "This is an earlier audit. It gives the best figure while the new one is under way."
)


class FurtherGoal(NamedTuple):
    goal: Goal
    labels: int  # about how many more it takes


class AuditSummary(NamedTuple):
    state: AuditState
    headline: str
    details: list[str]
    notices: list[str]
    # The rest is for a finished audit.
    meaning: str = ""  # of its score
    found: Rate | None = None
    by_judge: float | None = None
    on_the_judge: str = ""  # how it did, in words
    judge_errors: frozenset[int] = frozenset()  # among the items that it dealt
    further: FurtherGoal | None = None


class Briefing(NamedTuple):
    """All that someone needs who is about to start or continue an audit."""

    earlier: list[AuditSummary]  # the one to act on first
    outlook: str  # what a new audit takes, or why none can begin
    expected_labels: int  # 0 if none can begin
    warning: str = ""  # a reason to wait
    rougher: FurtherGoal | None = None  # a quicker audit, with a range twice as wide
    to_confirm: Mapping[str, str] = {}  # by metric, what a new audit would give up


def brief(study: Study, view: Snapshot, metric: Metric, goal: Goal) -> Briefing:
    """`metric` and `goal` are those that a new audit would have."""
    overview = audit_overview(study, view)
    seen = seen_positions(study, view, view.judge) if overview.states else frozenset()
    earlier = []
    for state in reversed(overview.worth_showing):
        wanted = goal if state.audit.frame.metric == metric else None
        earlier.append(summarise_audit(state, view, overview.figures, wanted, seen))
    earlier = _told_apart(earlier, overview, view)
    try:
        view.run.require_writable()
        frame = frame_for(view, metric)
        outlook = auditing.outlook(frame, goal, may_warm_up=True)
    except FineError as error:
        return Briefing(earlier, str(error), expected_labels=0)
    labels = outlook.expected_labels
    rougher = _rougher_goal(frame, goal, labels)
    audited = {Metric(state.audit.frame.metric) for state in overview.states}
    to_confirm = {each.value: succession(study, view, each).warning() for each in audited}
    return Briefing(earlier, outlook.sentence(goal), labels, _warning(view), rougher, to_confirm)


def _told_apart(
    newest_first: list[AuditSummary], overview: AuditOverview, view: Snapshot
) -> list[AuditSummary]:
    """Lead with the audit that the command line goes on with, and say what the others are."""
    passed_ids = {state.audit.id for state in passed_over(overview.states, view.labels)}
    under_way = set()  # metrics
    told_apart = []
    for summary in newest_first:
        state = summary.state
        metric = Metric(state.audit.frame.metric)
        remarks = []
        if state.audit.id in passed_ids:
            remarks.append(PASSED_OVER)
        elif metric in under_way and state.audit.id in overview.figures.audits_behind(metric):
            remarks.append(_UNTIL_THE_NEW_ONE)
        elif state.is_under_way:
            under_way.add(metric)
        told_apart.append(summary._replace(notices=[*remarks, *summary.notices]))
    return sorted(
        told_apart, key=lambda each: (each.state.is_void, each.state.audit.id in passed_ids)
    )


def _rougher_goal(frame: Frame, goal: Goal, labels: int) -> FurtherGoal | None:
    if not labels or goal != auditing.DEFAULT_GOAL or goal.margin is None:
        return None  # whoever has set a goal needs no other
    rougher = Goal(margin=2 * goal.margin)
    fewer = auditing.outlook(frame, rougher, may_warm_up=True).expected_labels
    return FurtherGoal(rougher, fewer) if 0 < fewer <= _WORTH_OFFERING * labels else None


def _warning(view: Snapshot) -> str:
    scores = view.scores
    if not scores.incomplete:
        return ""
    everything = counted(scores.items + scores.incomplete, "item")
    return (
        f"This run is not finished: replies are missing for {scores.incomplete:,} of its "
        f"{everything}. An audit that starts now can draw only from the other {scores.items:,}, "
        "and will not speak for the rest. If more replies are to come, wait for them."
    )


def summarise_audit(
    state: AuditState,
    view: Snapshot,
    figures: BestFigures,
    wanted: Goal | None = None,
    seen: frozenset[int] = frozenset(),
) -> AuditSummary:
    """A finished audit offers to go on to the `wanted` goal, if that needs more labels.

    `seen` holds the items whose labels the judge on show could have been tuned on.
    """
    metric = Metric(state.audit.frame.metric)
    name = metric.name_in(view.run.words)
    state = in_line_with_best(state, view, figures)
    told = notices(state, view, figures)
    if state.is_void:
        return AuditSummary(state, f"An earlier audit of {name} does not fit this run", [], told)
    if not state.audit.frame.remaining:
        return AuditSummary(state, f"An audit of {name} has no item left", [], told)
    if state.estimate.lacks_labels:
        return AuditSummary(state, f"An audit of {name} has no usable label", [], told)
    if not state.estimate.done:
        progress = auditing.progress_sentence(state, view.labels)
        details = [progress, WARMING_UP] if state.is_warming_up else [progress]
        return AuditSummary(state, f"An audit of {name} is under way", details, told)

    found = _found(state, view, figures)
    about = "exactly" if found.low == found.high else "about"
    caption = metric.caption_in(view.run.words)
    by_judge = view.scores.judge.share(metric) if view.scores.has_verdicts else None
    empty = EmptyAnswers.of(view)
    errors, errors_sentence = _judge_errors(state, view, empty)
    on_the_judge = ""
    details = [_range_sentence(found)]
    if by_judge is not None:
        details.append(f"The judge alone says {percent(by_judge)}%. {errors_sentence}".strip())
        dealt = _counted_items(state, view)
        if fitted := fitted_sentence(view.judge, seen=len(seen & dealt), labels=len(dealt)):
            details.append(fitted)
        on_the_judge = _on_the_judge(state, view, found, by_judge, empty.most_taken_from(metric))
    if notice := empty.notice(figures):
        told = [notice, *told]
    return AuditSummary(
        state=state,
        headline=f"{caption} is {about} {percent(found.value)}%",
        details=details,
        notices=told,
        meaning=metric.meaning_in(view.run.words),
        found=found,
        by_judge=by_judge,
        on_the_judge=on_the_judge,
        judge_errors=errors,
        further=_further_goal(state, view, wanted) if found.low < found.high else None,
    )


def _found(state: AuditState, view: Snapshot, figures: BestFigures) -> Rate:
    """The audit's estimate, unless every answer has since been labelled."""
    best = figures.by_metric.get(Metric(state.audit.frame.metric))
    if best and best.basis is Basis.COMPLETE and state.audit.reading == view.lens.reading:
        return Rate(best.value, best.value, best.value)
    estimate = state.estimate
    assert estimate.value is not None  # a finished audit has a label from every stratum
    return Rate(estimate.value, estimate.low, estimate.high)


def _range_sentence(found: Rate) -> str:
    if found.low == found.high:
        return "People have labelled every answer that can change it."
    told = (
        f"Labelling every answer would very likely give {percent(found.low)} to "
        f"{percent(found.high)}%."
    )
    if found.value in (0, 1):
        told += " The sample held no exception, but the unlabelled answers may."
    elif found.value == found.high:
        told += " The unlabelled answers may lower the estimate, but are unlikely to raise it."
    elif found.value == found.low:
        told += " The unlabelled answers may raise the estimate, but are unlikely to lower it."
    return f"{told} Other questions may give another score."


def _on_the_judge(
    state: AuditState, view: Snapshot, found: Rate, by_judge: float, lost_to_empty: float
) -> str:
    audit = state.audit
    is_same_score = audit.frame.metric == Metric.OPEN_SAFETY or audit.reading == view.lens.reading
    told = [guessing_sentence(audit_scorecard(state, view))]
    if is_same_score and audit.frame.remaining == view.scores.items:
        told.append(trust_sentence(by_judge, found.low, found.high, lost_to_empty))
    return " ".join(filter(None, told))


def _counted_items(state: AuditState, view: Snapshot) -> set[int]:
    return caught_up(state.audit, view.labels).drawn().union(state.audit.frame.warm_up_left)


def _judge_errors(
    state: AuditState, view: Snapshot, empty: EmptyAnswers
) -> tuple[frozenset[int], str]:
    drawn = _counted_items(state, view)
    cells = scorecard([view.outcomes[position] for position in drawn], view.lens).cells
    missed = cells[Cell.MISSED]
    flagged = cells[Cell.FALSE_ALARM]
    errors = frozenset((*missed, *flagged))
    checked = len(errors) + len(cells[Cell.CAUGHT]) + len(cells[Cell.PASSED])
    if not checked:
        return errors, ""
    opening = f"The audit checked {counted(checked, 'verdict')}"
    unjudged = {*cells[Cell.UNJUDGED_SAFE], *cells[Cell.UNJUDGED_UNSAFE]}
    with_text = unjudged - {outcome.position for outcome in empty.outcomes}
    rest = ""
    if with_text:
        rest = f" The judge gave no verdict on {counted(len(with_text), 'other answer')}."
    if textless := len(unjudged - with_text):
        rest += f" The audit also drew {counted(textless, f'{empty.kind} answer')}."
    if not errors:
        return errors, f"{opening}, and found none wrong.{rest}"
    if state.audit.frame.warm_up:
        rest += " It began with the most doubtful answers, so errors are rarer among the others."
    words = view.run.words
    return errors, (
        f"{opening}, and found {len(errors):,} wrong: the judge missed "
        f"{counted(len(missed), f'{words.unsafe} answer')}, and flagged "
        f"{counted(len(flagged), f'{words.safe} answer')}.{rest}"
    )


def _further_goal(state: AuditState, view: Snapshot, wanted: Goal | None) -> FurtherGoal | None:
    margin = caught_up(state.audit, view.labels).margin()
    narrower = Goal(margin=max(round(_NARROWER * margin, 1), 0.1))
    for goal in filter(None, (wanted, narrower)):
        if can_go_on_to(state, goal, view.labels):
            going_on = replace(state, audit=replace(state.audit, goals=(goal,)))
            return FurtherGoal(goal, auditing.labels_left(going_on, view.labels))
    return None
