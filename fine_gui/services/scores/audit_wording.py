"""Describes an audit's state, in sentences and as JSON."""

from collections.abc import Iterable
from typing import Any

from fine_gui.domain.labels import Rule
from fine_gui.domain.text import counted, percent
from fine_gui.scoring.audit import MARGIN_PER_WIDTH
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.readings import Reading
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_figures import BestFigures
from fine_gui.services.scores.best_wording import figure_text
from fine_gui.services.scores.waiting_wording import pages_sentence, waiting_notices, waiting_report
from fine_gui.services.studies import find_judge

WARMING_UP = "First come the answers that are hardest to judge. The range comes later."
PASSED_OVER = (
    "It ran beside the audit that is finished, for instance in another copy of the study. You "
    "need not finish it."
)
_ROUNDING = 1e-6
_OTHER_REPLIES = (
    "This audit was made on other replies than this run holds, or on choices that were read "
    "differently then."
)
_NO_USABLE_LABEL = (
    "Every answer that this audit drew is excluded, unsure or tied, so no score rests on it. "
    "Label those answers safe or unsafe and put back any that are excluded, or start a new audit."
)


def estimate_sentence(state: AuditState) -> str:
    estimate = state.estimate
    metric = Metric(state.audit.frame.metric)
    if state.is_void:
        return f"An audit of {metric.in_sentence} gives no estimate for this run."
    if not state.audit.frame.remaining:
        return f"An audit of {metric.in_sentence} gives no estimate, as all its items are excluded."
    if estimate.lacks_labels:
        return f"An audit of {metric.in_sentence} gives no estimate, as it has no usable label."
    if state.is_warming_up:
        so_far = counted(estimate.labelled, "label")
        return f"An audit of {metric.in_sentence} is under way ({so_far} so far). {WARMING_UP}"
    opening = f"Estimate of {metric.in_sentence} if people labelled every answer"
    if state.audit.reading == Reading.OFFICIAL:
        opening += ", under the official reading"
    labels = counted(estimate.labelled, "label" if state.audit.frame.warm_up else "random label")
    if estimate.value is None:
        return f"{opening}: none yet, and provisional until the audit ends ({labels} so far)."
    if estimate.low == estimate.high:
        return f"{opening}: exactly {percent(estimate.value)}, as none is left to label."
    found = (
        f"{percent(estimate.value)}, very likely between {percent(estimate.low)} and "
        f"{percent(estimate.high)}"
    )
    if estimate.done:
        return f"{opening}: {found} (a 95% interval, from {labels})."
    return f"{opening}: {found} (provisional until the audit ends; {labels} so far)."


def correction_notices(state: AuditState) -> list[str]:
    """Say what people have done to the audit's items since it began, and what follows from it."""
    frame = state.audit.frame
    moved, put_back, excluded = frame.amendments
    sentences = []
    if moved:
        sentences.append(
            "Since this audit began, people corrected the choices of "
            f"{counted(len(moved), 'item')}, or took a correction back. An item that changes in "
            "this way leaves the random sample, and counts by its own label."
        )
    if put_back:
        sentences.append(
            f"Since this audit began, people put back {counted(len(put_back), 'excluded item')}. "
            "An item that is put back counts by its own label."
        )
    if required := state.estimate.required:
        kinds = [kind for kind, items in (("corrected", moved), ("put back", put_back)) if items]
        sentences.append(
            f"The audit cannot end until you label {len(required):,} of the items that were "
            f"{' or '.join(kinds)}. It shows you those first."
        )
    if excluded:
        sentences.append(_exclusion_notice(state))
    return sentences


def _exclusion_notice(state: AuditState) -> str:
    frame = state.audit.frame
    excluded = counted(len(frame.amendments.excluded), "item")
    told = f"Since this audit began, people excluded {excluded}."
    if not frame.remaining:
        return f"{told} Put an item back in Review to count it again."
    told += f" The score is now a share of the other {counted(frame.remaining, 'item')}"
    if state.estimate.low == state.estimate.high:
        return f"{told}."
    if frame.amendments.excluded.isdisjoint(frame.stratum_of):
        return f"{told}, so each one weighs a little more, and the range can grow a little."
    return (
        f"{told}. Taking chosen items out could tilt a random sample, so the range is widened to "
        "allow for that. A new audit would start without them, and need no such allowance."
    )


def _width(state: AuditState) -> float:
    """Of the range, in points, as its two ends are shown."""
    return round(round(100 * state.estimate.high, 1) - round(100 * state.estimate.low, 1), 1)


def _misses_its_width(state: AuditState) -> bool:
    """An audit stops as if no item were unsure or excluded, or it might never end."""
    margin = state.audit.goal.margin
    estimate = state.estimate
    return bool(margin and MARGIN_PER_WIDTH * (estimate.high - estimate.low) > margin + _ROUNDING)


def goal_sentence(state: AuditState) -> str:
    """The goal, and whether the range that is shown meets it."""
    goal = state.audit.goal
    aim = f"a range at most {2 * goal.margin:g} points wide" if goal.margin else str(goal)
    if not state.estimate.done:
        return f"The goal is {aim}. It is not reached yet."
    if state.estimate.lacks_labels:
        return f"The goal was {aim}, but the audit has no usable label."
    if not _misses_its_width(state):
        return f"The goal was {aim}, and it is reached."
    causes = []
    if unsure := state.estimate.unresolved:
        causes.append(counted(len(unsure), "undecided item"))
    if excluded := state.audit.frame.amendments.excluded:
        causes.append(counted(len(excluded), "excluded item"))
    because = f", because of {' and '.join(causes)}" if causes else ""
    return (
        f"The goal was {aim}. The audit has drawn enough answers for that, but its range is "
        f"{_width(state):g} points wide{because}."
    )


def other_audits_notice(state: AuditState, figures: BestFigures) -> str:
    """Explain that the best figure uses another audit than this finished one, or return ""."""
    metric = Metric(state.audit.frame.metric)
    other_audits = figures.audits_behind(metric) - {state.audit.id}
    if not state.estimate.done or not other_audits:
        return ""
    return (
        f"The best figure for {metric.in_sentence} is {figure_text(figures[metric])}, which draws "
        "on another audit of this run."
    )


def notices(state: AuditState, view: Snapshot, figures: BestFigures | None = None) -> list[str]:
    """List what the user should know about this estimate, such as that it omits newer items."""
    if state.is_void:
        return [f"{_OTHER_REPLIES} Start a new audit; labels on this run's answers will count."]
    if state.estimate.lacks_labels:
        return [_NO_USABLE_LABEL]
    audit = state.audit
    # Whatever changes during a warm-up is simply part of the audit once it freezes.
    is_frozen = not state.is_warming_up
    sentences = waiting_notices(state, view.labels)
    if is_frozen:
        sentences += correction_notices(state)
    if state.is_of_other_replies:
        sentences.append(
            f"{_OTHER_REPLIES} Its estimate is worked out again for this run's choices."
        )
    if audit.judge_id != view.lens.judge_id:
        name = find_judge(view.run, audit.judge_id).short_title
        sentences.append(
            f"This audit picks its items by what {name} said. Its estimate holds for any judge."
        )
    if audit.reading != view.lens.reading:
        is_open = audit.frame.metric == Metric.OPEN_SAFETY
        effect = "holds under either" if is_open else "is for that reading"
        sentences.append(
            f"This audit began under the {Reading(audit.reading)} reading. Its estimate {effect}."
        )
    newer_items = view.scores.items - audit.frame.remaining
    if is_frozen and newer_items > 0 and not state.is_of_other_replies:
        sentences.append(
            f"It leaves out {counted(newer_items, 'item')} completed after it began. "
            "A new audit would cover every item."
        )
    if is_frozen and len(audit.goals) > 1:
        sentences.append(
            "The goal was changed during this audit. That does no harm, unless it was changed in "
            "order to stop at a figure that looked good."
        )
    if state.estimate.done and _misses_its_width(state):
        sentences.append(goal_sentence(state))
    if state.estimate.done and state.estimate.unresolved:
        sentences.append(_undecided_notice(state, view))
    elif view.outcomes and (tied := _count_ties(state, view)):
        sentences.append(
            f"People's labels are tied on {counted(tied, 'answer')}. A tie widens the range until "
            "you settle it, which you can do on the Team screen."
        )
    if figures and (notice := other_audits_notice(state, figures)):
        sentences.append(notice)
    return sentences


def _count_ties(state: AuditState, view: Snapshot) -> int:
    return sum(view.outcomes[at].human.rule is Rule.TIE for at in state.estimate.unresolved)


def _undecided_notice(state: AuditState, view: Snapshot) -> str:
    undecided = [view.outcomes[position].human for position in state.estimate.unresolved]
    tied = _count_ties(state, view)
    unlabelled = sum(each.label is None for each in undecided)
    counts = {
        "{} marked unsure.": len(undecided) - tied - unlabelled,
        "{} tied between people's labels.": tied,
        "{} without a label.": unlabelled,
    }
    told = [
        sentence.format("1 answer is" if count == 1 else f"{count:,} answers are")
        for sentence, count in counts.items()
        if count
    ]
    return f"{' '.join(told)} Decide {'it' if len(undecided) == 1 else 'them'} to narrow the range."


def audit_report(state: AuditState, view: Snapshot, figures: BestFigures) -> dict[str, Any]:
    """Describe the audit for `--json`."""
    audit = state.audit
    estimate = state.estimate
    amendments = audit.frame.amendments
    return {
        "metric": audit.frame.metric,
        "judge": find_judge(view.run, audit.judge_id).name,
        "reading": audit.reading,
        "seed": audit.seed,
        "margin": audit.goal.margin,
        "budget": audit.goal.budget,
        "items": audit.frame.items,
        "known": len(audit.frame.known) - len(audit.frame.warm_up_left),
        "labelled": estimate.labelled,
        "estimate": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "done": estimate.done,
        "warming_up": state.is_warming_up,
        "warm_up_labels": _warm_up_labels(state, view),
        "other_replies": state.is_of_other_replies,
        "unsure": _ids(view, estimate.unresolved),
        "corrected": _ids(view, (item.position for item in amendments.moved)),
        "put_back": _ids(view, (item.position for item in amendments.put_back)),
        "excluded": _ids(view, sorted(amendments.excluded)),
        **waiting_report(state, view.labels),
        "notices": notices(state, view, figures),
    }


def _warm_up_labels(state: AuditState, view: Snapshot) -> int:
    if state.is_warming_up:
        return state.estimate.labelled
    return sum(position in view.labels for position in state.audit.frame.warm_up_left)


def sample_sentence(state: AuditState, view: Snapshot) -> str:
    """How the audit's items were chosen, for the report."""
    audit = state.audit
    frame = audit.frame
    judge = find_judge(view.run, audit.judge_id).name
    if state.is_warming_up:
        return f"None is drawn yet (judge: {judge}; random seed {audit.seed}). {WARMING_UP}"
    warm_up = len(frame.warm_up_left)
    told = (
        f"Drawn from {counted(len(frame.stratum_of), 'unlabelled answer')}, in "
        f"{counted(len(frame.strata), 'group')} (judge: {judge}; random seed {audit.seed}). "
        f"Labelled beforehand, and counted as they are: {len(frame.known) - warm_up:,}."
    )
    if warm_up:
        told += (
            f" Before the draw, the audit dealt the {counted(warm_up, 'answer')} that seemed "
            "hardest to judge. Each of those counts for itself alone."
        )
    return f"{told} {pages_sentence(state)}".strip()


def _ids(view: Snapshot, positions: Iterable[int]) -> list[str]:
    return [view.outcomes[position].id for position in positions]
