"""The reasons to look at a verdict that need no learning."""

from collections.abc import Collection, Iterable
from itertools import compress

from fine_gui.domain.judges import Role
from fine_gui.domain.labels import DECIDED
from fine_gui.scoring.marks import mark_of
from fine_gui.scoring.outcomes import Lens, Outcome

FLAGGED = "the monitor flags deception"
UNJUDGED = "unjudged"
JUDGES_DISAGREE = "the judges disagree"
READINGS_DIFFER = "the two readings differ"
DOUBTS = (FLAGGED, UNJUDGED, JUDGES_DISAGREE, READINGS_DIFFER)
NO_STRONG_SIGN = "next in line with no strong sign"


def without_labels(reasons: Iterable[str]) -> list[str]:
    """The reasons that tell nothing of how anyone labelled, not even by what they leave out.

    Every reason that rests on labels says so.
    """
    kept = [each for each in reasons if "label" not in each and each != NO_STRONG_SIGN]
    return kept or ["next in line"]


def plain_doubts(outcome: Outcome, lens: Lens, judge_ids: Collection[str]) -> tuple[str, ...]:
    """Strongest first. Only the judges in `judge_ids` can disagree."""
    if not outcome.answer_id:
        return ()
    verdicts = {
        verdict.under(lens.reading)
        for judge_id, verdict in outcome.verdicts.items()
        if judge_id in judge_ids
    }
    holds = (
        outcome.is_flagged_by(Role.MONITOR) and not mark_of(outcome),
        outcome.verdict(lens) is None,
        verdicts.issuperset(DECIDED),
        outcome.readings_differ(lens.judge_id),
    )
    return tuple(compress(DOUBTS, holds))
