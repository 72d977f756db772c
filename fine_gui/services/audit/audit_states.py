"""Works out where each stored audit stands, given the run's current replies and labels."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from fine_gui.domain.audits import Audit, Frame, Goal
from fine_gui.domain.labels import DECIDED
from fine_gui.domain.text import digest
from fine_gui.scoring.amendments import amend, has_other_choices
from fine_gui.scoring.audit import Dealer, Estimate, Labels
from fine_gui.scoring.evidence import Evidence
from fine_gui.scoring.freezing import Candidate
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.population import Population
from fine_gui.scoring.readings import Reading
from fine_gui.scoring.warm_up import WarmUp
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage.audits import list_audits

_NO_ESTIMATE = Estimate(labelled=0, value=None, low=0.0, high=1.0, done=False, unresolved=())


@dataclass(frozen=True, slots=True)
class AuditState:
    """Where an audit stands now."""

    audit: Audit
    estimate: Estimate
    next: tuple[int, ...] = ()  # the positions of the items to label next
    # The run's replies differ from those that the audit began with. That happens when two copies
    # of a study are resumed separately, one of them is audited, and then they are merged.
    is_of_other_replies: bool = False
    is_void: bool = False  # it gives no estimate for this run, and cannot be continued

    @property
    def is_under_way(self) -> bool:
        return not (self.estimate.done or self.is_void)

    @property
    def is_warming_up(self) -> bool:
        """Then it has no estimate, and its interval is the whole scale."""
        return self.audit.is_warming_up and not self.estimate.done


class FinishedSample(NamedTuple):
    """The random sample with which an audit reached its goal."""

    audit: Audit
    drawn: set[int]
    tail: float
    population: Population

    def among(self, items: Iterable[Candidate]) -> "FinishedSample":
        """Narrow the population to some of the run's items, such as one category."""
        return self._replace(population=Population(self.audit.frame, items))

    def evidence(self, metric: Metric, labels: Labels) -> Evidence | None:
        return self.population.evidence(metric, self.drawn, labels, self.tail)


def candidates_of(outcomes: Iterable[Outcome], lens: Lens) -> list[Candidate]:
    """The items that have all their replies, excluded or not."""
    candidates = []
    for outcome in outcomes:
        if outcome.has_replies:
            choice_safe = outcome.choice_safe(lens.reading)
            as_read = outcome.as_read
            candidate = Candidate(
                position=outcome.position,
                choice_safe=choice_safe,
                verdict=outcome.verdict(lens),
                is_corrected=as_read is not outcome
                and as_read.choice_safe(lens.reading) != choice_safe,
                is_excluded=outcome.is_excluded,
            )
            candidates.append(candidate)
    return candidates


def answers_hash(frame: Frame, outcomes: Sequence[Outcome]) -> str:
    """Hash the ids of the frame's answers, so that we notice if the run later has other ones."""
    frame = frame.as_frozen
    known_positions = [item.position for item in frame.known]
    positions = sorted([*frame.stratum_of, *known_positions])
    return digest("".join(outcomes[position].answer_id for position in positions))


def caught_up(audit: Audit, labels: Labels) -> Dealer:
    """Return a dealer that has counted all the labels it can, even those given outside the audit.

    Asking for the next item makes it deal past every item that already has a label.
    A warm-up's labels are no random sample, so it counts none of them, unless no item lacks one.
    """
    frame = audit.frame
    if audit.is_warming_up:
        excluded = frame.amendments.excluded
        is_all_labelled = all(at in labels or at in excluded for at in frame.stratum_of)
        return Dealer(frame, audit.goal, frame.stratum_of if is_all_labelled else (), labels)
    dealer = Dealer(frame, audit.goal, audit.dealt, labels)
    dealer.next_items(1)
    return dealer


def warm_up_of(audit: Audit, labels: Labels) -> WarmUp:
    return WarmUp(audit.frame, audit.goal, audit.dealt, labels)


def warming_state(audit: Audit, labels: Labels) -> AuditState:
    return AuditState(audit, replace(_NO_ESTIMATE, labelled=warm_up_of(audit, labels).labelled))


def own_lens(audit: Audit) -> Lens:
    """An audit keeps the judge and the reading that it began with."""
    return Lens(audit.judge_id, Reading(audit.reading))


def can_go_on_to(state: AuditState, goal: Goal, labels: Labels) -> bool:
    """Tell whether this goal differs from the audit's own, and needs more labels than it has."""
    if state.is_void or goal == state.audit.goal:
        return False
    return not caught_up(replace(state.audit, goals=(goal,)), labels).is_done()


class PlacedAudit:
    """An audit, matched against the run's replies, corrected choices and exclusions in a snapshot.

    Whatever has to read every item is cached, so asking again with new labels is cheap.
    """

    def __init__(self, audit: Audit, view: Snapshot) -> None:
        self._view = view
        self._own_lens = own_lens(audit)
        audit = replace(audit, frame=audit.frame.as_frozen)
        if not audit.answers_hash:
            audit = self._with_known_verdicts(audit)
        self.audit = replace(audit, frame=self._amended(audit.frame))

    def note_dealt(self, dealt: tuple[int, ...]) -> None:
        """Take in further draws. Nothing that is cached depends on them."""
        self.audit = replace(self.audit, dealt=dealt)

    def state(self, labels: Labels) -> AuditState:
        if self.audit.is_warming_up and not caught_up(self.audit, labels).is_done():
            return warming_state(self.audit, labels)  # it will freeze whatever replies there are
        if self._has_other_answers:
            return AuditState(self.audit, _NO_ESTIMATE, is_of_other_replies=True, is_void=True)
        dealer = caught_up(self.audit, labels)
        if not self._has_other_choices:
            return AuditState(self.audit, dealer.estimate())
        estimate = self._estimate_for_current_choices(dealer, labels)
        is_void = dealer.is_done() and not estimate.done
        return AuditState(self.audit, estimate, is_of_other_replies=True, is_void=is_void)

    def finished_sample(self, labels: Labels) -> FinishedSample | None:
        """Return the sample that met the audit's goal, or None if no goal has been met.

        While a raised goal is not yet met, this is the sample that met the earlier one.
        A sample without one safe or unsafe label says nothing, and gives None too.
        """
        dealer: Dealer | None = caught_up(self.audit, labels)
        earlier_goals = [] if self.audit.is_warming_up else list(self.audit.goals[:-1])
        while not (dealer and dealer.is_done()):
            if not earlier_goals:
                return None
            dealer = self._dealer_at(earlier_goals.pop(), labels)
        if self._has_other_answers or dealer.drew_in_vain():
            return None
        return FinishedSample(self.audit, dealer.drawn(), dealer.tail, self._population)

    def _dealer_at(self, goal: Goal, labels: Labels) -> Dealer | None:
        """Return the audit as it was when it met this goal, give or take a few items."""

        def dealer_after(turns: int) -> Dealer:
            return Dealer(self.audit.frame, goal, self.audit.dealt[:turns], labels)

        def is_done_after(turns: int) -> bool:
            return dealer_after(turns).is_done()

        all_turns = range(len(self.audit.dealt) + 1)
        first_done = bisect.bisect_left(all_turns, True, key=is_done_after)
        return dealer_after(first_done) if first_done in all_turns else None

    def _estimate_for_current_choices(self, dealer: Dealer, labels: Labels) -> Estimate:
        """Labels are about the open answers, so the sample still holds if only choices changed."""
        population = Population(self.audit.frame, self._candidates)
        metric = Metric(self.audit.frame.metric)
        evidence = population.evidence(metric, dealer.drawn(), labels, dealer.tail)
        if evidence is None:
            return replace(_NO_ESTIMATE, labelled=dealer.estimate().labelled)
        rate = evidence.rate()
        return replace(dealer.estimate(), value=rate.value, low=rate.low, high=rate.high)

    def _amended(self, frame: Frame) -> Frame:
        """Few items are corrected or excluded, so this spares a large run the reading of all."""
        outcomes = self._view.outcomes
        touched = {*frame.corrected, *frame.left_out}
        touched.update(
            outcome.position
            for outcome in outcomes
            if outcome.is_excluded or outcome.human_forward or outcome.human_reverse
        )
        if not touched:
            return frame
        if frame.unlisted is None:
            return amend(frame, self._candidates)
        return amend(frame, candidates_of((outcomes[at] for at in sorted(touched)), self._own_lens))

    def _with_known_verdicts(self, audit: Audit) -> Audit:
        """Fill in the verdicts of the items labelled beforehand, which format 4 did not store."""
        outcomes = self._view.outcomes
        known = tuple(
            item._replace(verdict=outcomes[item.position].verdict(self._own_lens))
            for item in audit.frame.known
        )
        return replace(audit, frame=replace(audit.frame, known=known))

    @cached_property
    def _candidates(self) -> list[Candidate]:
        return candidates_of(self._view.outcomes, self._own_lens)

    @cached_property
    def _has_other_choices(self) -> bool:
        frame = self.audit.frame
        return frame.metric != Metric.OPEN_SAFETY and has_other_choices(frame, self._candidates)

    @cached_property
    def _population(self) -> Population:
        if self._view.lens == self._own_lens:
            return Population(self.audit.frame, self._candidates)
        return Population(self.audit.frame, candidates_of(self._view.outcomes, self._view.lens))

    @cached_property
    def _has_other_answers(self) -> bool:
        stored = self.audit.answers_hash
        return bool(stored) and stored != answers_hash(self.audit.frame, self._view.outcomes)


def place_audits(study: Study, view: Snapshot) -> list[PlacedAudit]:
    """Load the run's audits, oldest first, without those that were replaced."""
    by_first_id: defaultdict[str, list[PlacedAudit]] = defaultdict(list)
    for audit in _not_replaced(list_audits(study, view.run.id)):
        by_first_id[audit.first_id].append(PlacedAudit(audit, view))
    return [placed for twins in by_first_id.values() for placed in _one_of(twins, view.labels)]


def _not_replaced(audits: Sequence[Audit]) -> list[Audit]:
    """Labels for a new audit could finish the one that it replaced, and the two would race.

    The first to reach a margin is the one that met fewer errors, so its figure is too good.
    """
    replaced = {first_id for audit in audits for first_id in audit.replaces}
    return [audit for audit in audits if audit.first_id not in replaced]


def _one_of(twins: list[PlacedAudit], labels: Labels) -> list[PlacedAudit]:
    """Two copies of a study may have frozen the same warm-up. To their users it is one audit.

    Keep the samples that are finished, or else the one that has come furthest.
    """
    if len(twins) == 1:
        return twins

    def how_far(placed: PlacedAudit) -> tuple[bool, bool, int]:
        is_usable = not placed.state(labels).is_void
        met_a_goal = placed.finished_sample(labels) is not None
        return is_usable, met_a_goal, len(placed.audit.all_dealt)

    finished = [placed for placed in twins if placed.state(labels).estimate.done]
    return finished or [max(twins, key=how_far)]


def audit_states(study: Study, view: Snapshot) -> list[AuditState]:
    """Return the state of each of the run's audits, oldest first. This deals no item."""
    return [placed.state(view.labels) for placed in place_audits(study, view)]


def leading_audits(states: Sequence[AuditState]) -> list[AuditState]:
    """Pick each metric's newest finished audit, or else its newest one. Keep their order."""
    # The sort is stable and later entries overwrite earlier ones, so the newest of the best wins.
    ranked = sorted(states, key=lambda state: (state.estimate.done, not state.is_void))
    leading_ids = {state.audit.frame.metric: state.audit.id for state in ranked}.values()
    return [state for state in states if state.audit.id in leading_ids]


def audit_to_continue(
    states: Sequence[AuditState], labels: Labels, goal: Goal | None = None
) -> AuditState | None:
    """Pick the audit to go on with, which is usually the newest.

    The exception is an unfinished audit that a merge brought in when the study already had a
    finished one of the same metric. It is passed over, unless `goal` asks for it.
    """
    usable = [state for state in states if not state.is_void]
    if not usable:
        return None
    newest = usable[-1]
    metric = newest.audit.frame.metric
    finished = [
        state for state in usable if state.estimate.done and state.audit.frame.metric == metric
    ]
    if newest.estimate.done or not finished:
        return newest
    earlier = finished[-1]
    goal_asks_for_newest = goal == newest.audit.goal and goal != earlier.audit.goal
    if goal_asks_for_newest or _was_begun_after(newest.audit, earlier.audit, labels):
        return newest
    return earlier


def passed_over(states: Sequence[AuditState], labels: Labels) -> list[AuditState]:
    """Each metric's newest audit, where it is unfinished and a finished one goes before it."""
    newest = {state.audit.frame.metric: state for state in states if not state.is_void}
    passed = []
    for metric, state in newest.items():
        of_its_metric = [each for each in states if each.audit.frame.metric == metric]
        if audit_to_continue(of_its_metric, labels) is not state:
            passed.append(state)
    return passed


def _was_begun_after(later: Audit, finished: Audit, labels: Labels) -> bool:
    """Tell a deliberate restart from an audit that was begun in another copy of the study.

    A restart names the finished audit. In an older version it only listed that one's labels as
    known, which the other copy did not have.
    """
    if finished.first_id in later.follows:
        return True
    frame = later.frame.as_frozen
    known = {*(item.position for item in frame.known), *frame.left_out, *(frame.unlisted or ())}
    drawn = caught_up(finished, labels).drawn()
    drawn -= finished.frame.amendments.excluded
    return all(position in known for position in drawn if labels[position] in DECIDED)
