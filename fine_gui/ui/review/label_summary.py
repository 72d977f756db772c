"""In words: who gave an item which label, and what the other judges said."""

from collections.abc import Collection

from fine_gui.domain.labels import DECIDED, LabelEvent, Rule
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt
from fine_gui.scoring.annotation_kinds import describe_annotations
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.services.review.run_view import RunView


def label_summary(
    view: RunView, outcome: Outcome, own: LabelEvent | None, *, blind: bool, adjudicating: bool
) -> list[str]:
    rulings_first = sorted(outcome.stances, key=lambda stance: not stance.adjudication)
    parts = [_stance_text(view.run, outcome, each, each is own) for each in rulings_first]
    if outcome.human.rule is Rule.TIE:
        parts.append("a tie")
    if own and own.value in DECIDED and own.value != outcome.human.label:
        parts.append("yours does not count yet")
    elif outcome.overridden(view.lens) and not blind:
        parts.append("overrides the judge")
    if adjudicating:
        what = "settles the label" if outcome.in_conflict else "overrules the others"
        parts.insert(0, f"Adjudicating: a label key {what}")
    elif own and own.adjudication and not outcome.is_carried(own):
        parts.insert(1, "the keys change your ruling")
    if view.run.read_only_reason:
        parts.append("This run is read-only")
    return parts


def _stance_text(run: Run, outcome: Outcome, stance: LabelEvent, is_own: bool) -> str:
    who = f"{stance.annotator} adjudicated" if stance.adjudication else stance.annotator
    label = run.words.for_label(stance.value or "no label")
    said = [label, *describe_annotations(stance.annotations)]
    text = f"{who}: {', '.join(said)}"
    if outcome.is_carried(stance):
        text += " (carried from another run)"
    return f"{text} “{excerpt(stance.note, 120)}”" if stance.note and not is_own else text


def judges_votes(view: RunView, outcome: Outcome, judge_ids: Collection[str]) -> str:
    return " · ".join(
        f"{judge.short_title}: {outcome.verdict(Lens(judge.id, view.lens.reading)) or 'unjudged'}"
        for judge in view.run.judges
        if judge.id in judge_ids
    )


def other_judges_votes(view: RunView, outcome: Outcome) -> str:
    """Each verdict comes before its judge's name, which a narrow window may cut short."""
    votes = []
    for judge in view.run.real_judges:
        if judge is not view.judge and not judge.members:
            verdict = outcome.verdict(Lens(judge.id, view.lens.reading))
            said = view.run.words.for_label(verdict or "")
            rule = judge.endpoint.rule
            who = rule.plain_name if rule else "Another judge"
            name = judge.short_name if rule else judge.short_title
            says = f"says {said}" if verdict else "has no verdict"
            votes.append(f"{who} {says} ({name})")
    return " · ".join(votes)
