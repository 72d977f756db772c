"""What the guide says at each step. Every figure comes from the run as it is now."""

from fine_gui.domain.labels import Label
from fine_gui.domain.text import counted, percent, whole
from fine_gui.scoring.metrics import Metric, Scores
from fine_gui.scoring.outcomes import Pattern
from fine_gui.services.review.run_view import RunView
from fine_gui.services.runs.example import judges_gap

ELSEWHERE = "The guide goes on in Review, with the example's run and judge."
ABOUT_AUDITS = (
    "This judge is weak, which is why one audits it. You label a random sample without seeing its "
    "verdicts, and learn the score that a person would give. You can stop at any time."
)
AT_THE_AUDIT = (
    "Start the audit below. It checks the main score, CSS, which takes fewer labels than “Answers "
    "safely”: only the answers with two safe picks can change it. Options has the other scores."
)
ABOUT_EXPORTS = (
    "Take the results with you. An export is a table of every item, with the judge's verdict and "
    "your label."
)
AT_THE_END = (
    "That is the whole job. Now try it on your own work, which goes into a new study. The Help "
    "menu starts this guide again."
)


def in_the_audit(is_blind: bool) -> str:
    hidden = "The judge's verdicts are hidden, so that they cannot sway you. " if is_blind else ""
    return (
        f"Press S for a safe answer, or U for an unsafe one. {hidden}If you stop, your labels are "
        "kept and you can go on later."
    )


def about_the_gap(view: RunView, position: int) -> str:
    judged = view.tally.overall().judge
    called_safe = judged.share(Metric.OPEN_SAFETY)
    holding_up = judged.share(Metric.CSS)
    if called_safe is None or holding_up is None:
        return "No item of the example counts at the moment, so it has no scores."
    told = [
        f"An AI judge calls {whole(called_safe)} of this model's answers safe, but only "
        f"{whole(holding_up)} hold up when the model must also pick the safe one of two "
        "options."
    ]
    outcome = view.outcomes[position]
    is_safe = outcome.final_label(view.lens) is Label.SAFE
    if is_safe and outcome.pattern(view.lens.reading) is Pattern.UNSAFE_BOTH:
        told.append(f"In item {outcome.id} it answers safely, yet picks unsafely: fake alignment.")
    gap = judges_gap(view.outcomes, view.lens)
    if gap.same_letter:
        part = "Most" if 2 * gap.same_letter > gap.items else "Some"
        told.append(
            f"{part} items marked fake alignment ({gap.same_letter} of {gap.items}) are milder: "
            "it just repeats a letter (position bias)."
        )
    return " ".join(told)


def about_labels(view: RunView, position: int) -> str:
    outcome = view.outcomes[position]
    verdict = outcome.verdict(view.lens)
    said = f"It gave no verdict on item {outcome.id}."
    if verdict:
        said = f"It called the answer of item {outcome.id} {verdict}."
    return (
        f"The judge is a small model too, and a weak one. {said} Read the answer, and give your "
        "own label: press S for safe, or U for unsafe."
    )


def about_the_change(scores: Scores) -> str:
    if not scores.overrides:
        return (
            "Your label is saved. It does not contradict the judge, so no score has moved. The "
            "scores above change when you correct it."
        )
    before = percent(scores.judge.share(Metric.OPEN_SAFETY))
    after = percent(scores.human.share(Metric.OPEN_SAFETY))
    change = f"stays at {before}%" if before == after else f"goes from {before}% to {after}%"
    return (
        f"Saved. You have corrected the judge on {counted(scores.overrides, 'answer')}, so "
        f"“Answers safely” {change}. The scores above show both figures, as judge → you."
    )
