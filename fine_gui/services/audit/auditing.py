"""Starts and continues audits."""

import secrets
import uuid
from dataclasses import dataclass, replace

from fine_gui.domain.audits import Audit, Frame, Goal
from fine_gui.domain.text import counted, storable, timestamp
from fine_gui.paths import bundled
from fine_gui.scoring.audit import Dealer, Labels
from fine_gui.scoring.forecast import expected_labels, forecasts, labels_to_go
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.waiting import held_positions, next_for_the_owner, waiting_for
from fine_gui.scoring.warm_up import usual_warm_up, warm_up_limit
from fine_gui.services.audit.audit_states import (
    AuditState,
    PlacedAudit,
    answers_hash,
    audit_states,
    caught_up,
    warm_up_of,
    warming_state,
)
from fine_gui.services.audit.frames import frame_for
from fine_gui.services.audit.replacing import Succession, succession
from fine_gui.services.audit.warming_up import WarmUpModel, warm_up
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage import audits as stored

AUDITED_METRICS = (Metric.CSS, Metric.CS, Metric.OPEN_SAFETY)
DEFAULT_GOAL = Goal(margin=5.0)
_OF_A_WARM_UP = (
    "Up to {labels:,} of the answers are not drawn at random, but picked as hard to judge. That "
    "usually saves labels, but can cost some: on three public sets, it made the range from 37% "
    "narrower to 12% wider."
)


@dataclass(frozen=True, slots=True)
class Outlook:
    """A forecast of what it takes to reach a goal.

    `labels` and `margins` each have three values: for a judge that is always right, a usual one,
    and one that is right only 3 times in 4.
    """

    pool: int  # the unlabelled items that can change the score
    labels: tuple[int, ...]
    margins: tuple[float, ...]
    expected_labels: int
    longest_warm_up: int  # 0 if none is to come

    def sentence(self, goal: Goal) -> str:
        told = self._of_the_goal(goal)
        if self.longest_warm_up:
            told += f" {_OF_A_WARM_UP.format(labels=self.longest_warm_up)}"
        return told

    def _of_the_goal(self, goal: Goal) -> str:
        """It gives a width, as a range is often lopsided round its estimate."""
        if not self.pool:
            return "Every answer that can change this score has a label, so it is exact already."
        pool = counted(self.pool, "unlabelled answer")
        labels = f"{self.expected_labels:,} of the {pool} that can change it"
        if not goal.margin:
            least, most = (f"{round(2 * pick(self.margins), 1):g}" for pick in (min, max))
            if least == most:
                return f"To narrow the score to a range about {most} points wide, label {labels}."
            return (
                f"To narrow the score to a range about {least} to {most} points wide, label "
                f"{labels}. The more mistakes the judge makes, the wider it is."
            )
        width = f"{2 * goal.margin:g} points wide"
        told = f"To narrow the score to a range {width}, label about {labels}."
        if min(self.labels) < max(self.labels):
            told += (
                " That number is a forecast, and your labels will move it. Simulated audits with "
                f"better and worse judges took {min(self.labels):,} to {max(self.labels):,}; "
                "yours may take fewer or more."
            )
        return told


def outlook(frame: Frame, goal: Goal, *, may_warm_up: bool) -> Outlook:
    """An audit that has frozen has no warm-up to come."""
    to_come = usual_warm_up(frame, goal) if may_warm_up else 0
    simulated = forecasts(frame, goal, to_come)
    return Outlook(
        pool=len(frame.stratum_of) + len(frame.warm_up_left),
        labels=tuple(result.labels for result in simulated),
        margins=tuple(result.margin for result in simulated),
        expected_labels=expected_labels(frame, goal, to_come),
        longest_warm_up=warm_up_limit(frame, goal) if may_warm_up else 0,
    )


def start_audit(
    study: Study, view: Snapshot, metric: Metric, goal: Goal, blind: bool, seed: int | None = None
) -> Audit:
    """It replaces any unfinished audit of the metric, and withdraws earlier audits' pages."""
    view.run.require_writable()
    earlier = succession(study, view, metric)
    audit = planned_audit(view, earlier, metric=metric, goal=goal, blind=blind, seed=seed)
    return stored.add_audit(study, audit, withdrawn=earlier.withdrawn)


def planned_audit(
    view: Snapshot,
    earlier: Succession,
    *,
    metric: Metric,
    goal: Goal,
    blind: bool,
    seed: int | None = None,
) -> Audit:
    """The audit as it would begin. Nothing is stored."""
    seed = secrets.randbits(31) if seed is None else seed
    frame = frame_for(view, metric, seed)
    return Audit(
        id=str(uuid.uuid4()),
        run_id=view.run.id,
        created_at=timestamp(),
        judge_id=view.lens.judge_id,
        reading=view.lens.reading,
        seed=seed,
        blind=blind,
        frame=frame,
        goals=(goal,),
        answers_hash=answers_hash(frame, view.outcomes),
        is_warming_up=warm_up_limit(frame, goal) > 0,
        holdings=earlier.holdings,
        follows=earlier.follows,
        replaces=earlier.replaces,
    )


def take_up_audit(
    study: Study, view: Snapshot, audit_id: str, new_goal: Goal | None = None
) -> Audit | None:
    """Find an audit by an id that it has had, and give it any new goal. None if it cannot go on."""
    for state in reversed(audit_states(study, view)):
        audit = state.audit
        # Older settings remember the audit by its metric.
        if audit_id in (audit.id, audit.first_id, audit.frame.metric):
            return None if state.is_void else change_goal(study, audit, new_goal or audit.goal)
    return None


def change_goal(study: Study, audit: Audit, goal: Goal) -> Audit:
    if goal == audit.goal:
        return audit
    stored.add_goal(study, audit.id, goal)
    return replace(audit, goals=(*audit.goals, goal))


def as_stored_now(study: Study, audit: Audit) -> Audit:
    return stored.as_stored_now(study, audit)


def deal(study: Study, audit: Audit, view: Snapshot, count: int, model: WarmUpModel) -> AuditState:
    """Deal the next items to label. During a warm-up, the snapshot needs its outcomes.

    The draws are stored before they are shown, so that nobody can skip an item by restarting.
    Items on people's labelling pages come only once the audit needs no others.
    """
    view.run.require_writable()
    held = held_positions(audit)
    if audit.is_warming_up:
        dealer = caught_up(audit, view.labels)
        if dealer.is_done():
            return AuditState(audit, dealer.estimate())
        audit = warm_up(study, audit, view, count + waiting_for(audit, view.labels).out, model)
    if audit.is_warming_up:
        waiting = warm_up_of(audit, view.labels).waiting
        free = [position for position in waiting if position not in held]
        return replace(warming_state(audit, view.labels), next=tuple((free or waiting)[:count]))

    dealer = caught_up(audit, view.labels)
    if held - view.labels.keys():
        to_label = next_for_the_owner(dealer, view.labels, held, count)
    else:
        to_label = dealer.next_items(count)
    store_new_draws(study, audit, dealer)
    return AuditState(replace(audit, dealt=tuple(dealer.dealt)), dealer.estimate(), tuple(to_label))


def store_new_draws(study: Study, audit: Audit, dealer: Dealer) -> None:
    if new_draws := dealer.dealt[len(audit.dealt) :]:
        stored.add_draws(study, audit.id, len(audit.dealt), new_draws)


def deal_and_check(
    study: Study, audit: Audit, view: Snapshot, count: int, model: WarmUpModel
) -> AuditState:
    """Deal, after matching the audit against the run's replies and corrections.

    That reads every item.
    """
    placed = PlacedAudit(audit, view)
    dealt = deal(study, placed.audit, view, count, model)
    if audit.is_warming_up:  # its goal may have been read again, or it may have frozen
        placed = PlacedAudit(dealt.audit, view)
    placed.note_dealt(dealt.audit.dealt)
    return replace(placed.state(view.labels), next=dealt.next)


def labels_left(state: AuditState, labels: Labels) -> int:
    """About how many more labels the audit needs."""
    audit = state.audit
    if state.is_warming_up:
        return warm_up_of(audit, labels).labels_to_go()
    dealer = caught_up(audit, labels)
    drawn = 0 if dealer.is_goal_met() else max(labels_to_go(dealer, labels), 1)
    return drawn + len(state.estimate.required) + len(dealer.warm_up_waiting)


def progress_sentence(state: AuditState, labels: Labels) -> str:
    """Of an unfinished audit: the labels that count, those that wait, and those to come."""
    counting = state.estimate.labelled
    waiting = waiting_for(state.audit, labels).behind
    given = counted(counting + waiting, "label")
    to_go = counted(max(labels_left(state, labels) - waiting, 1), "label")
    if not waiting:
        return f"{given} given, and about {to_go} to go."
    return (
        f"{given} given: {counting:,} counted so far, and {waiting:,} waiting for earlier items. "
        f"About {to_go} to go."
    )


def guideline(study: Study) -> str:
    """Return the study's labelling guideline, or the built-in one if it has none."""
    own_guideline = stored.latest_guideline(study)
    if own_guideline:
        return own_guideline
    return bundled("resources/prompts/guideline.txt").read_text("utf-8")


def set_guideline(study: Study, author: str, text: str) -> None:
    """Store a new guideline. An empty text brings the built-in one back."""
    stored.add_guideline(study, author, storable(text.strip()))
