"""The one next step on the way to a better judge, and where it stands among the others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame

from fine_gui.domain.judges import Judge
from fine_gui.domain.text import counted
from fine_gui.services.proof import proof_wording
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.ranking.adoption_advice import winner_of
from fine_gui.services.ranking.next_steps import NextStep, Step
from fine_gui.ui.judges.improving import ImprovementSteps
from fine_gui.ui.widgets.basic import MARGIN, Text, button, column, frame, set_tone
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone

_STEP_NAMES = {
    Step.FIND: "Find mistakes",
    Step.IMPROVE: "Improve",
    Step.TRY: "Try",
    Step.JUDGE_ALL: "Judge the run",
    Step.PROVE: "Prove",
    Step.DECIDE: "Decide",
}
_MOST_CHOICES = 3
_NO_FRESH_ANSWERS = (
    "Every answer was labelled before it was made, so it may just repeat those labels. To prove "
    "it, give it another run whose answers nobody has labelled."
)
_WAITING = "Calls are under way. The next step shows here when they end."


class _Choice(NamedTuple):
    caption: str
    take: Callable[[], object]


class _Advice(NamedTuple):
    title: str
    lines: list[str]
    choices: list[_Choice]  # the first is the one to take


class StepCard(QFrame):
    def __init__(self, steps: ImprovementSteps) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._steps = steps
        self._choices: list[_Choice] = []
        self._trail = {step: Text() for step in _STEP_NAMES}
        self.title = Text(role="title", wrap=True)
        self.text = Text(wrap=True)
        self.next = button("", partial(self._take, 0), Tone.ACCENT)
        self.others = [
            button("", partial(self._take, index), role="link") for index in range(1, _MOST_CHOICES)
        ]
        trail = Flow(Text("To a better judge:", "muted"), *self._trail.values(), gap=MARGIN)
        self._advice_part = frame("", column(self.title, self.text, Flow(self.next, *self.others)))
        self._waiting = Text(_WAITING, wrap=True)
        self.setLayout(column(trail, self._advice_part, self._waiting, margin=MARGIN))

    def show_waiting(self, is_waiting: bool) -> None:
        """Advice that rests on half of the verdicts would mislead."""
        focused = self.window().focusWidget()
        has_focus = focused is not None and self.isAncestorOf(focused)
        was_waiting = self._advice_part.isHidden()
        self._advice_part.setVisible(not is_waiting)
        self._waiting.setVisible(is_waiting)
        if has_focus and is_waiting != was_waiting:  # it must not wander off with its button
            (self._waiting if is_waiting else self.next).setFocus()

    def show_step(self, found: NextStep, in_use: Judge) -> None:
        for number, (step, label) in enumerate(self._trail.items(), 1):
            is_now = step is found.step
            mark = "✓" if found.step is Step.DONE else f"{number}."
            label.setText(f"{'▸ ' if is_now else ''}{mark} {_STEP_NAMES[step]}")
            label.setProperty("role", "heading" if is_now else "muted")
            label.style().unpolish(label)
            label.style().polish(label)
        advice = self._advice(found, in_use)
        self._choices = advice.choices
        set_tone(self.next, Tone.PLAIN if found.step is Step.DONE else Tone.ACCENT)
        self.title.setText(advice.title)
        self.text.setText("\n".join(advice.lines))
        for index, each in enumerate((self.next, *self.others)):
            each.setVisible(index < len(advice.choices))
            if index < len(advice.choices):
                each.setText(advice.choices[index].caption)

    def _take(self, index: int) -> None:
        self._choices[index].take()

    def _advice(self, found: NextStep, in_use: Judge) -> _Advice:
        if found.step in (Step.FIND, Step.IMPROVE):
            return self._before_a_new_version(found)
        if found.step is Step.DONE and found.proof:
            return self._done(found, found.proof)
        if found.step is Step.TRY:
            return self._to_try(found)
        if found.step is Step.JUDGE_ALL:
            return self._to_judge_all(found)
        if found.step is Step.PROVE:
            return self._to_prove(found, in_use)
        return self._to_decide(found, in_use)

    def _before_a_new_version(self, found: NextStep) -> _Advice:
        improve = _Choice("Improve the judge…", partial(self._steps.improve, found.judge))
        mistakes = counted(found.errors, "mistake")
        known = f"The labels show {mistakes} by “{found.judge.short_name}”."
        if found.step is Step.IMPROVE:
            more = _Choice("Find more mistakes (M)", self._steps.find_mistakes)
            told = "A new version of the judge can learn from them. The old one stays."
            return _Advice("Next: improve the judge", [f"{known} {told}"], [improve, more])
        find = _Choice("Find its mistakes (M)", self._steps.find_mistakes)
        told = (
            "Review lists the answers that it most likely got wrong. Label a few dozen, add a note "
            "where it erred, and come back here."
        )
        title = "Next: find the judge's mistakes"
        if found.errors:
            return _Advice(title, [f"{known} {told}"], [find, improve])
        return _Advice(title, [told], [find])

    def _to_try(self, found: NextStep) -> _Advice:
        name = found.judge.short_name
        answers = counted(found.awaited, "labelled answer")
        try_it = partial(self._steps.offer_calls, found.judge, only_labelled=True)
        if found.trial:
            told = _in_lines(found.trial.sentences())
        else:
            told = [f"It judges only the {answers}, so you see cheaply what it fixes and breaks."]
        choices = [
            _Choice("Try it on the labelled answers…", try_it),
            _Choice("Judge the whole run…", partial(self._steps.offer_calls, found.judge)),
            self._set_aside(found),
        ]
        return _Advice(f"Next: try “{name}”", told, choices)

    def _to_judge_all(self, found: NextStep) -> _Advice:
        name = found.judge.short_name
        judge_all = _Choice("Judge the whole run…", partial(self._steps.offer_calls, found.judge))
        rest = f"It has still to judge {counted(found.awaited, 'answer')}."
        title = f"Next: let “{name}” judge the whole run"
        trial = found.trial
        if trial is None:
            return _Advice(title, [rest], [judge_all, self._set_aside(found)])
        again = _Choice("Improve it again…", partial(self._steps.improve, found.judge))
        if trial.only_verdict:
            title = f"“{name}” called every labelled answer {trial.only_verdict}"
            choices = [self._set_aside(found), again, judge_all]
        elif found.gains_only_where_quoted:
            title = f"“{name}” did better only on the answers that its prompt quotes"
            choices = [again, judge_all, self._set_aside(found)]
        elif trial.fixed > trial.broke or trial.against is None:
            choices = [judge_all, again, self._set_aside(found)]
        else:
            title = f"“{name}” did no better on the labelled answers"
            choices = [again, judge_all, self._set_aside(found)]
        return _Advice(title, _in_lines(trial.sentences()), choices)

    def _to_prove(self, found: NextStep, in_use: Judge) -> _Advice:
        new = found.judge
        told = [
            f"You label new answers on which it and “{in_use.short_name}” disagree, without "
            "seeing which judge said what. Only that shows whether it is really better."
        ]
        test = _Choice("Prove it on fresh labels", partial(self._steps.prove, new, in_use))
        if proof := found.proof:
            told.append(f"So far: {proof.labelled:,} of {counted(proof.goal, 'label')}.")
            test = self._open_test("Go on with the test", proof)
        use = _Choice("Use it without proof…", partial(self._steps.adopt, new))
        if so_far := found.so_far:
            old = in_use.short_name
            counts = (
                f"Of {counted(so_far.labels, 'labelled answer')}, it gets {so_far.fixed:,} right "
                f"that “{old}” gets wrong, and {so_far.broke:,} the other way round."
            )
            if so_far.is_no_better:
                title = f"“{new.short_name}” did no better than “{old}” on the labelled answers"
                anyway = test._replace(caption="Test it on fresh labels anyway")
                return _Advice(title, [counts], [self._set_aside(found), anyway, use])
            told.insert(0, counts)
        return _Advice(f"Next: prove “{new.short_name}”", told, [test, use, self._set_aside(found)])

    def _to_decide(self, found: NextStep, in_use: Judge) -> _Advice:
        name = found.judge.short_name
        use = _Choice("Use the new judge", partial(self._steps.adopt, found.judge))
        use_anyway = use._replace(caption="Use the new one anyway…")
        keep = self._set_aside(found)._replace(caption="Keep the old judge")
        if not found.has_fresh_answers:
            choices = [keep, use_anyway]
            return _Advice(f"“{name}” cannot be proved on this run", [_NO_FRESH_ANSWERS], choices)
        proof = found.proof
        if proof is None:
            told = [f"“{in_use.short_name}” gives no verdicts, so there is nothing to beat."]
            return _Advice(f"Next: use “{name}”", told, [use, self._set_aside(found)])
        told = [proof_wording.sentence(proof), *proof_wording.warnings(proof)]
        see = self._open_test("See the test", proof)
        if winner_of(proof) == found.judge:
            return _Advice(f"Next: use “{name}”", told, [use, see, keep])
        return _Advice(f"Next: keep “{in_use.short_name}”", told, [keep, see, use_anyway])

    def _done(self, found: NextStep, proof: ProofState) -> _Advice:
        told = [proof_wording.sentence(proof), *proof_wording.warnings(proof)]
        choices = [
            _Choice("Find its mistakes (M)", self._steps.find_mistakes),
            self._open_test("See the test", proof),
        ]
        if found.errors:
            choices.append(_Choice("Improve it again…", partial(self._steps.improve, found.judge)))
        told.append("You can stop here, or go round again.")
        return _Advice(f"Done: “{found.judge.short_name}” is in use", told, choices)

    def _open_test(self, caption: str, proof: ProofState) -> _Choice:
        return _Choice(caption, partial(self._steps.prove, proof.new, proof.old))

    def _set_aside(self, found: NextStep) -> _Choice:
        return _Choice("Set it aside", partial(self._steps.set_aside, found.judge))


def _in_lines(sentences: list[str]) -> list[str]:
    """The result and the warning each stand alone, with the details between them."""
    if len(sentences) < 3:
        return sentences
    result, *details, warning = sentences
    return [result, " ".join(details), warning]
