"""Which judge is in use, and what each blind test of two judges has shown."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.services.judges.adopting import why_not_adoptable
from fine_gui.services.proof import proof_wording
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.ranking.adoption_advice import in_use_sentence
from fine_gui.ui.judges.improving import ImprovementSteps
from fine_gui.ui.widgets.basic import Text, button, column, row


class _ProofLine(QFrame):
    def __init__(self, steps: ImprovementSteps, proof: ProofState) -> None:
        super().__init__()
        self.proof = proof
        self.text = Text(wrap=True)
        self.open = button("", lambda: steps.prove(self.proof.new, self.proof.old), role="link")
        self.setLayout(row((self.text, 1), self.open))

    def show_proof(self, proof: ProofState) -> None:
        self.proof = proof
        told = [proof_wording.sentence(proof), *proof_wording.warnings(proof)]
        self.text.setText(f"Blind test: {' '.join(told)}")
        caption = "See the test" if proof.done else "Go on with the test"
        self.open.setText(caption)
        self.open.setAccessibleName(f"{caption} of {proof.new.name} against {proof.old.name}")


class Standing(QFrame):
    def __init__(self, steps: ImprovementSteps) -> None:
        super().__init__()
        self._steps = steps
        self._chosen: Judge | None = None
        self.in_use = Text(wrap=True)
        self.use = button(
            "Use the chosen judge", partial(self._on_chosen, steps.adopt), role="link"
        )
        take_up = partial(self._on_chosen, partial(steps.set_aside, is_set_aside=False))
        self.take_up = button("Go on with the chosen version", take_up, role="link")
        self.proofs: list[_ProofLine] = []
        self._lines = column(row((self.in_use, 1), self.take_up, self.use), gap=2)
        self.setLayout(self._lines)

    def show_judges(
        self,
        run: Run,
        chosen: Judge,
        is_set_aside: bool,
        proofs: Sequence[ProofState],
        doubts: Sequence[str],
    ) -> None:
        """`chosen` is the judge that is picked in the table. `doubts` are about the one in use."""
        self._chosen = chosen
        self.setVisible(len(run.real_judges) + len(run.trial_judges) > 1)
        self.in_use.setText(" ".join([in_use_sentence(run), *doubts]))
        self.use.setVisible(chosen != run.default_judge and not why_not_adoptable(chosen))
        is_newer = run.judges.index(chosen) > run.judges.index(run.default_judge)
        self.take_up.setVisible(is_set_aside and is_newer)
        for proof in proofs[len(self.proofs) :]:
            self.proofs.append(_ProofLine(self._steps, proof))
            self._lines.addWidget(self.proofs[-1])
        for index, line in enumerate(self.proofs):
            line.setVisible(index < len(proofs))
            if index < len(proofs):
                line.show_proof(proofs[-1 - index])  # the newest first

    def _on_chosen(self, act: Callable[[Judge], object]) -> None:
        if self._chosen:
            act(self._chosen)
