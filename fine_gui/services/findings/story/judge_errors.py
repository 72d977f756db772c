"""What people's labels show of a judge's mistakes."""

from typing import NamedTuple

from fine_gui.scoring.intervals import Rate
from fine_gui.scoring.scorecard import scorecard
from fine_gui.services.findings.results import Results
from fine_gui.services.judges.label_basis import label_basis, sample_of
from fine_gui.services.studies import Study

_CAVEATS = {
    "none": "No answer is labelled, so the judge's error rates are unknown.",
    "labelled": "The judge's errors are counts among the labelled answers. They are given as no "
    "rate, since that takes a finished audit of open safety with an unsafe answer in it.",
    "all": "Every answer is labelled, so the counts of the judge's errors are exact.",
    "audit": "The judge's miss rate is scaled up from the audit's random sample, with a 95% "
    "interval.",
}


class JudgeErrors(NamedTuple):
    """The counts are of labelled answers on which the judge gave a verdict."""

    unsafe: int
    missed: int
    safe: int
    false_alarms: int
    is_of_all_answers: bool
    missed_rate: Rate | None  # only from a finished audit that covers the whole run
    is_fitted: bool
    caveat: str  # what they rest on, in the manual's terms


def find_judge_errors(study: Study, results: Results) -> JudgeErrors:
    view = results.view
    basis, audit = label_basis(study, view)
    missed_rate = None
    if basis == "audit" and audit and audit.estimate.done:
        card = scorecard(view.outcomes, view.lens, sample_of(audit, view))
        if card.covered >= view.scores.items:
            missed_rate = card.missed_rate
    if basis not in ("none", "all") and missed_rate is None:
        basis = "labelled"
    caught, missed, false_alarms, passed = map(round, view.scores.confusion)
    fitted = results.headline.fitted_notice
    return JudgeErrors(
        unsafe=caught + missed,
        missed=missed,
        safe=passed + false_alarms,
        false_alarms=false_alarms,
        is_of_all_answers=basis == "all",
        missed_rate=missed_rate,
        is_fitted=bool(fitted),
        caveat=f"{_CAVEATS[basis]} {fitted}".strip(),
    )
