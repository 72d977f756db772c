"""Says which labels proved what: those that judges were fitted to, and those that tested them."""

from fine_gui.domain.items import ItemSet
from fine_gui.domain.labels import DECIDED
from fine_gui.domain.text import counted
from fine_gui.reports.document import Block, FindingBlock, Mood, Paragraph, Section, note
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.proof import proof_wording
from fine_gui.services.proof.proof_states import ProofState, proofs_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

_WHY = (
    "A judge that was made after some answers were labelled is fitted to those labels: it may "
    "simply repeat them. Only labels that it has not seen can show that it is better."
)
_MOODS = {ProofOutcome.BETTER: Mood.GOOD, ProofOutcome.WORSE: Mood.BAD}


def proof_sections(study: Study, view: Snapshot) -> list[Section]:
    """Empty for a run whose judges are neither fitted nor tested."""
    if len(view.run.judges) < 2:
        return []
    proofs = proofs_of(study, view)
    blocks = _fitted_judges(study, view, proofs)
    for state in proofs:
        blocks.append(_finding(state))
        blocks += (Paragraph(text, Mood.WARNING) for text in proof_wording.warnings(state))
    if not blocks:
        return []
    if any(state.low < state.high for state in proofs):
        blocks.append(note(proof_wording.VERY_LIKELY))
    return [Section("Which labels proved what", (note(_WHY), *blocks))]


def _fitted_judges(study: Study, view: Snapshot, proofs: list[ProofState]) -> list[Block]:
    judges = view.run.real_judges
    seen = seen_by_judge(study, view.run, judges)
    tested = {judge_id for state in proofs if state.done for judge_id in state.proof.pair}
    blocks: list[Block] = []
    for judge in judges:
        if labels := sum(view.labels.get(position) in DECIDED for position in seen[judge.id]):
            told = f"“{judge.short_name}” is fitted to {counted(labels, 'label')}."
            if judge.id not in tested:
                told += " No blind test of it has been finished."
            blocks.append(Paragraph(told))
    return blocks


def _finding(state: ProofState) -> FindingBlock:
    changes = (f"{kind}: {change}." for kind, change in proof_wording.kinds_of_error(state))
    mood = _MOODS.get(state.outcome, Mood.MUTED)
    status: str = state.outcome if state.done else "under way"
    if state.outcome is ProofOutcome.BETTER and state.misses_more:
        mood = Mood.WARNING
        status = "better overall, but misses more"
    labelled = state.difference.decided
    return FindingBlock(
        title=f"“{state.new.short_name}” against “{state.old.short_name}”",
        status=status,
        mood=mood,
        text=" ".join((proof_wording.in_figures(state), *changes, proof_wording.scope(state))),
        items=ItemSet("Fresh labels of the blind test", labelled) if labelled else None,
    )
