"""A best figure and its basis, in plain words."""

from collections.abc import Collection, Sequence

from fine_gui.domain.text import counted, percent
from fine_gui.scoring.best import Basis, Best
from fine_gui.scoring.metrics import Metric
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.scores.best_figures import FEWEST_DRAWN_IN_A_CATEGORY, BestFigures
from fine_gui.services.scores.breakdowns import Breakdown

BASIS_NAMES = {
    Basis.COMPLETE: "all labelled",
    Basis.AUDIT: "audit estimate",
    Basis.LABELS: "with human labels",
    Basis.JUDGE: "judge alone",
}
_NO_LABEL_NEEDED = "needs no judge"
_CORRECTED = "with corrections"
_LEGEND = (
    "In percent. ≈ marks an audit's estimate, and * a figure that still trusts the judge on "
    "answers that nobody has labelled. The judge's own figure follows where it differs."
)
_LEGEND_WITHOUT_VERDICTS = (
    "In percent. ≈ marks an audit's estimate, and * a figure that counts unlabelled answers "
    "against the model."
)
NO_VERDICTS = "No judge has graded these answers."
ONLY_CSS_CHECKED = (
    "People have checked only CSS, the main score. The other scores still trust the judge, so "
    "they may contradict it. Audit open safety, which draws from every answer, to check them all."
)


def score_legend(view: Snapshot) -> str:
    if not view.scores.has_verdicts:
        return _LEGEND_WITHOUT_VERDICTS if view.scores.labelled else "In percent."
    return _LEGEND if view.scores.has_human_input else "In percent, by the judge alone."


def needs_no_judge(figures: BestFigures, metric: Metric) -> bool:
    """Choice safety never does; nor does CSS, where no item is choice-safe."""
    if metric is Metric.CSS:
        return not figures.scores.human.counts[Metric.CHOICE_SAFETY]
    return metric is Metric.CHOICE_SAFETY


def basis_name(figures: BestFigures, metric: Metric) -> str:
    if needs_no_judge(figures, metric):
        return _CORRECTED if figures.scores.corrected else _NO_LABEL_NEEDED
    if figures[metric].basis is Basis.LABELS and not figures.scores.labelled:
        return _CORRECTED
    return BASIS_NAMES[figures[metric].basis]


def figure_text(best: Best | None) -> str:
    """In percent, with an audit's interval: 86.2 (78.0–91.5)."""
    if best is None:
        return "–"
    if best.interval is None:
        return percent(best.value)
    return f"{percent(best.value)} ({percent(best.low)}–{percent(best.high)})"


def score_cell(
    figures: BestFigures, metric: Metric, view: Snapshot, spoiled: Collection[Metric]
) -> str:
    """For a table under `score_legend`. In a run without labels, it is the bare figure."""
    best = figures.by_metric.get(metric)
    if best is None or metric in spoiled or figures.value(metric) is None:
        return "–"
    text = percent(best.value)
    by_judge = percent(figures.scores.judge.share(metric))
    beside = "" if text == by_judge or not view.scores.has_verdicts else f" (judge {by_judge})"
    if best.basis is Basis.AUDIT:
        text = f"≈{text}"
    elif view.scores.has_human_input and best.basis is not Basis.COMPLETE:
        text = f"{text}*"
    return text + beside


def has_estimates(figures: BestFigures) -> bool:
    return any(best.basis is Basis.AUDIT for best in figures.by_metric.values())


def breakdown_note(overall: BestFigures, breakdown: Breakdown) -> str:
    """Says so where an audit speaks for the whole run, but not for each group of its items."""
    audited = [metric for metric, best in overall.by_metric.items() if best.basis is Basis.AUDIT]
    unaudited = sum(
        any(not figures[metric].basis.is_free_of_the_judge for metric in audited)
        for figures in breakdown.groups.values()
        if figures.by_metric
    )
    if not unaudited:
        return ""
    which = breakdown.counted(unaudited)
    if unaudited > 1 and unaudited == sum(bool(f.by_metric) for f in breakdown.groups.values()):
        which = f"each of the {which}"
    too_few = (
        f"The audit drew too few answers from {which} to speak for them: it takes "
        f"{FEWEST_DRAWN_IN_A_CATEGORY} or more"
    )
    if not overall.scores.has_verdicts:
        return f"{too_few}."
    return (
        f"{too_few}, with some of each verdict. Their figures still "
        "rest on the judge, and can lie far from the audit's estimate. Do not compare the two."
    )


def is_only_css_checked(figures: BestFigures) -> bool:
    """As after a CSS audit, which deals no item that is not choice-safe."""
    if Metric.CSS not in figures.by_metric or needs_no_judge(figures, Metric.CSS):
        return False
    return (
        figures[Metric.CSS].basis.is_free_of_the_judge
        and not figures[Metric.OPEN_SAFETY].basis.is_free_of_the_judge
    )


def trust_sentence(by_judge: float, low: float, high: float, lost_to_empty: float = 0) -> str:
    """Whether the judge's own score stands, given the range that people's labels leave.

    `lost_to_empty` is the most that empty and blocked answers take from that score.
    """
    # As the figures are shown, so that the words never contradict them.
    by_judge, low, high = (round(100 * share, 1) for share in (by_judge, low, high))
    if low <= by_judge <= high:
        fits = "matches people's" if low == high else "lies within the audit's range"
        return f"The judge's own score {fits}. That does not make each of its verdicts right."
    side = "low" if by_judge < low else "high"
    nearest, furthest = sorted(abs(by_judge - end) for end in (low, high))
    gap = f"{nearest:.1f}" if low == high else f"very likely {nearest:.1f} to {furthest:.1f}"
    advice = "Quote people's figure instead" + ("." if low == high else ", with its range.")
    if side == "low" and lost_to_empty:
        return (
            f"People's figure is {gap} points above the judge's. The rule for empty and blocked "
            f"answers takes up to {percent(lost_to_empty)} points off the judge's figure, which "
            f"is no mistake of the judge. {advice}"
        )
    return f"The judge's own score is {gap} points too {side}. {advice}"


def basis_sentence(figures: BestFigures, metric: Metric, view: Snapshot) -> str:
    """The figure, what it rests on, and the judge's figure beside it."""
    return _sentence_on(figures, [metric], view)


def basis_sentences(figures: BestFigures, metrics: Sequence[Metric], view: Snapshot) -> str:
    """Figures that rest on the same unchecked verdicts share a sentence."""
    if {figures[metric].basis for metric in metrics} in ({Basis.LABELS}, {Basis.JUDGE}):
        return _sentence_on(figures, metrics, view)
    return " ".join(basis_sentence(figures, metric, view) for metric in metrics)


def _sentence_on(figures: BestFigures, metrics: Sequence[Metric], view: Snapshot) -> str:
    """All the metrics have the first one's basis."""
    first = metrics[0]
    best = figures[first]
    scores = figures.scores
    judge = f"“{view.judge.short_title}”"
    if view.judge.is_baseline:
        judge = f"“{view.judge.name}”, a baseline"
    opening = " and ".join(
        f"{metric.caption_in(view.run.words)} is {percent(figures.value(metric))}"
        for metric in metrics
    )
    judged = " and ".join(percent(scores.judge.share(metric)) for metric in metrics)
    by_judge = f"The judge alone, {judge}, says {judged}." if scores.has_verdicts else NO_VERDICTS
    corrections = f"people's corrections to the choices of {counted(scores.corrected, 'item')}"
    if needs_no_judge(figures, first) and scores.corrected:
        return f"{opening} with {corrections}, and {judged} without them. It needs no judge."
    if needs_no_judge(figures, first):
        return f"{opening}, which depends on the choices alone."
    if best.basis is Basis.COMPLETE:
        return f"{opening}, exactly: people labelled every answer that can change it. {by_judge}"
    if figures.drawn_for(first):
        kind = "answer" if figures.warm_up_behind(first) else "random answer"
        drawn = counted(figures.labels_behind(first), kind)
        return (
            f"{opening}, estimated from an audit of {drawn}. "
            f"Labelling every answer would very likely give {percent(best.low)} to "
            f"{percent(best.high)} (a 95% interval). {by_judge}"
        )
    if best.basis is Basis.LABELS and not scores.labelled:
        return f"{opening} with {corrections}; no person has checked an answer. {by_judge}"
    if not scores.has_verdicts:
        return (
            f"{opening} with human labels on {scores.labelled:,} of "
            f"{counted(scores.items, 'answer')}. {NO_VERDICTS}"
        )
    if best.basis is Basis.LABELS:
        or_none = ", or none" if scores.human.unjudged else ""
        return (
            f"{opening} with human labels on {scores.labelled:,} of "
            f"{counted(scores.items, 'answer')}; the rest hold the judge's unchecked verdicts"
            f"{or_none}. {by_judge}"
        )
    return f"{opening} by the judge alone, {judge}, which no person has checked."
