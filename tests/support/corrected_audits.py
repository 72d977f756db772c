"""A run in memory whose items can be labelled, corrected and excluded while it is audited."""

from fine_gui.domain.audits import Audit
from fine_gui.domain.labels import Resolution, Rule
from fine_gui.domain.replies import Status
from fine_gui.scoring.freezing import freeze
from fine_gui.scoring.metrics import Tally
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.readings import Choice
from fine_gui.services.audit.audit_states import PlacedAudit, answers_hash, candidates_of, caught_up
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_figures import best_figures
from tests.support.outcomes import judged

LENS = Lens("j")
_PICKS = {pick: Choice(Status.OK, pick, pick) for pick in "AB"}


def outcomes_of(candidates):
    return [
        judged(item.position, item.verdict)._replace(
            forward=_PICKS["A"], reverse=_PICKS["B" if item.choice_safe else "A"]
        )
        for item in candidates
    ]


class AuditedRun:
    def __init__(self, outcomes):
        self.outcomes = list(outcomes)
        self.labels = {}
        self.audit = None
        self._placed = None

    def _change(self, position, **fields):
        self.outcomes[position] = self.outcomes[position]._replace(**fields)

    def label(self, position, label):
        self.labels[position] = label
        self._change(position, human=Resolution(label, Rule.SINGLE))

    def toggle_correction(self, position):
        """Turn the item's choice outcome round, or take that back."""
        outcome = self.outcomes[position]
        other_pick = "A" if outcome.reverse.careful == "B" else "B"
        self._change(position, human_reverse="" if outcome.human_reverse else other_pick)
        self._placed = None

    def toggle_exclusion(self, position):
        self._change(position, is_excluded=not self.outcomes[position].is_excluded)
        self._placed = None

    def view(self):
        scores = Tally(self.outcomes, LENS).overall()
        return Snapshot(None, LENS, tuple(self.outcomes), scores, self.labels)

    def start(self, metric, goal, seed=0):
        frame = freeze(metric, candidates_of(self.outcomes, LENS), self.labels, seed)
        self.audit = Audit(
            id="audit",
            run_id="run",
            created_at="",
            judge_id=LENS.judge_id,
            reading=LENS.reading,
            seed=seed,
            blind=True,
            frame=frame,
            goals=(goal,),
            answers_hash=answers_hash(frame, self.outcomes),
        )
        self._placed = None

    @property
    def placed(self):
        if self._placed is None:
            view = Snapshot(None, LENS, tuple(self.outcomes), None, self.labels)
            self._placed = PlacedAudit(self.audit, view)
        return self._placed

    def deal(self, count=1):
        placed = self.placed
        dealer = caught_up(placed.audit, self.labels)
        dealt = dealer.next_items(count)
        placed.note_dealt(tuple(dealer.dealt))
        self.audit = placed.audit
        return dealt

    def finish(self, truth):
        while dealt := self.deal():
            self.label(dealt[0], truth[dealt[0]])
        return self.estimate()

    def estimate(self):
        return self.placed.state(self.labels).estimate

    def best(self):
        return best_figures(self.view().scores, self.labels, [self.placed])

    def true_score(self, metric, truth, among=None):
        """The score if people labelled every item, as the items now stand."""
        items = [o for o in self.outcomes if o.complete and (among is None or o.position in among)]
        hits = sum(metric.counts(o.choice_safe(LENS.reading), truth[o.position]) for o in items)
        return hits / len(items)
