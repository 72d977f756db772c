"""What the blind tests say for or against using a judge."""

from collections.abc import Sequence

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.services.proof.proof_states import ProofState, proofs_of
from fine_gui.services.proof.proof_wording import sentence
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study


def proof_between(proofs: Sequence[ProofState], one: Judge, other: Judge) -> ProofState | None:
    """The newest, whichever of the two was the new judge in it."""
    pair = {one.id, other.id}
    return next((each for each in reversed(proofs) if {each.new.id, each.old.id} == pair), None)


def winner_of(proof: ProofState | None) -> Judge | None:
    if proof is None:
        return None
    return {ProofOutcome.BETTER: proof.new, ProofOutcome.WORSE: proof.old}.get(proof.outcome)


def gives_verdicts(view: Snapshot, judge: Judge) -> bool:
    """Imported scores give none until they have a threshold."""
    lens = Lens(judge.id, view.lens.reading)
    return any(outcome.verdict(lens) for outcome in view.outcomes)


def adoption_doubts(view: Snapshot, proofs: Sequence[ProofState], judge: Judge) -> list[str]:
    """What speaks against using this judge. Empty if it is proved, or is the run's own first."""
    own = [each for each in proofs if each.done and judge.id in (each.new.id, each.old.id)]
    doubts = [sentence(each) for each in own if winner_of(each) not in (None, judge)]
    # Beating some third judge is no reason to replace the one in use.
    in_use = view.run.default_judge
    won = [each for each in own if winner_of(each) == judge and in_use in (each.new, each.old)]
    if any(each.winner_clearly_misses_more for each in won):
        doubts.append(f"It is right more often, but misses more {view.run.words.unsafe} answers.")
    first = view.run.first_judge
    if not (doubts or won) and judge != first and gives_verdicts(view, first):
        other = first if in_use == judge else in_use
        doubts.append(
            f"No test on fresh labels has shown that “{judge.short_name}” is better than "
            f"“{other.short_name}”."
        )
    awaited = sum(each.awaits_verdict(judge.id) for each in view.outcomes)
    if awaited and judge.is_callable:
        doubts.append(f"It has not judged {counted(awaited, 'answer')}.")
    return doubts


def in_use_sentence(run: Run) -> str:
    name = run.default_judge.short_name
    return f"“{name}” is in use: it gives this run's scores, unless you ask for another judge."


def adoption_sentences(study: Study, view: Snapshot) -> list[str]:
    """Which judge is in use, and whether it is unproved or worse."""
    doubts = adoption_doubts(view, proofs_of(study, view), view.run.default_judge)
    return [in_use_sentence(view.run), *doubts]
