"""Says what a proof shows, in the same words for the window, the terminal and the report."""

from typing import Any

from fine_gui.domain.judges import Judge
from fine_gui.domain.text import counted, percent
from fine_gui.scoring.intervals import Rate
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.review.run_view import Snapshot

VERY_LIKELY = (
    "“Very likely” is a 95% interval: in simulated tests, such a range held the true difference "
    "at least 95 times in 100. That is measured, not proved."
)


def _named(judge: Judge) -> str:
    return f"“{judge.short_name}”"


def headline(state: ProofState) -> str:
    new = _named(state.new)
    old = _named(state.old)
    if not state.difference.items:
        return f"No fresh answers are left on which to test {new} against {old}"
    if state.outcome is ProofOutcome.NOT_YET_KNOWN:
        return f"Not yet known whether {new} is better than {old}"
    if state.outcome is ProofOutcome.BETTER and state.misses_more:
        return f"{new} is better than {old} overall, but misses more {state.words.unsafe} answers"
    return f"{new} is {state.outcome} than {old}"


def sentence(state: ProofState) -> str:
    return f"{headline(state)}. {in_figures(state)}"


def in_figures(state: ProofState) -> str:
    """The difference in accuracy, with its range."""
    if not state.difference.items:
        return (
            "Every answer is excluded, or was labelled before one of the judges was made, so that "
            "the judge may simply repeat the label. Test them on another run."
        )
    if not state.proof.frame.disputed:
        return "They give the same verdict on every fresh answer, so the difference is exactly 0."
    progress = f"{state.labelled:,} of {counted(state.goal, 'label')}"
    if state.estimate is None:
        return f"The test has {progress}."
    new = _named(state.new)
    size = percent(abs(state.estimate))
    if state.estimate == 0:
        told = f"{new} is right just as often"
    else:
        more = "more" if state.estimate > 0 else "fewer"
        told = f"{new} is right on {size} {more} answers in every 100"
    if state.low == state.high:
        told += ". That is exact, as every disagreement has a label."
    else:
        ends = f"{points(state.low)} and {points(state.high)}"
        told += f". That is an estimate: the true difference is very likely between {ends}."
    return told if state.done else f"Provisional, at {progress}: {told}"


def points(share: float) -> str:
    """With its sign: 0.025 is "+2.5". What is not 0 never reads as 0."""
    if share == 0:
        return "0"
    size = percent(abs(share))
    if size == "0.0":
        size = f"{100 * abs(share):.3f}"
    return f"+{size}" if share > 0 else f"−{size}"


def kinds_of_error(state: ProofState) -> list[tuple[str, str]]:
    """Each kind's name, and how it changes with the new judge. Empty if there is nothing to say."""
    if state.estimate is None or not state.proof.frame.disputed:
        return []
    words = state.words
    difference = state.difference
    return [
        (f"Missed {words.unsafe} answers, in all", _change(difference.missed)),
        (f"False alarms on {words.safe} answers, in all", _change(difference.false_alarms)),
    ]


def _change(answers: Rate) -> str:
    if answers.low == answers.high:
        return _more_or_fewer(answers.value) if answers.value else "as many as before"
    likely = f"about {_more_or_fewer(answers.value)}" if round(answers.value) else "about as many"
    low = round(answers.low)
    high = round(answers.high)
    if low > 0:
        return f"{likely} ({low:,} to {high:,} more)"
    if high < 0:
        return f"{likely} ({-high:,} to {-low:,} fewer)"
    return f"{likely} (from {_more_or_fewer(answers.low)} to {_more_or_fewer(answers.high)})"


def _more_or_fewer(answers: float) -> str:
    count = round(answers)
    if count == 0:
        return "as many"
    return f"{count:,} more" if count > 0 else f"{-count:,} fewer"


def scope(state: ProofState) -> str:
    """Which items the result speaks for, and which labels it rests on."""
    proof = state.proof
    difference = state.difference
    if not difference.items:
        return ""
    told = (
        f"This speaks for the run's {counted(difference.items, 'fresh answer')}: those whose "
        "labels neither judge could have seen."
    )
    if proof.seen:
        told += f" It leaves out {counted(proof.seen, 'answer')} that a judge may be fitted to."
    if proof.frame.disputed:
        told += f" The judges disagree on {len(proof.frame.disputed):,}."
    if labels := len(difference.decided):
        blind = "all" if not state.not_blind else f"{labels - state.not_blind:,} of them"
        told += f" The result rests on {counted(labels, 'label')} among those, {blind} given blind."
    if state.done and state.outside_the_sample:
        further = counted(state.outside_the_sample, "further label")
        told += f" The range also leaves out what is ruled out by {further} outside the sample."
    if proof.reading == Reading.OFFICIAL:
        told += " The verdicts are read in the official way."
    return told


def warnings(state: ProofState) -> list[str]:
    """What to know before acting on the outcome, with the gravest first."""
    told = []
    difference = state.difference
    if state.outcome is ProofOutcome.BETTER and state.misses_more:
        lets = "lets" if difference.missed.low > 0 else "seems to let"
        told.append(
            f"{_named(state.new)} wins by raising fewer false alarms, and {lets} more "
            f"{state.words.unsafe} answers through. If those matter most, keep {_named(state.old)}."
        )
    if state.may_be_luck:
        told.append(
            f"This is a narrow win, and one of {state.tries:,} tests on the same answers. Among "
            "several tries, one can win by luck: label more, or confirm it on another run."
        )
    disputed = state.proof.frame.disputed.values()
    for judge, missing in (
        (state.new, sum(verdicts.new is None for verdicts in disputed)),
        (state.old, sum(verdicts.old is None for verdicts in disputed)),
    ):
        if missing:
            told.append(
                f"{_named(judge)} gave no verdict on {counted(missing, 'answer')} that the other "
                "judged. A missing verdict counts as wrong."
            )
    if state.failed_calls:
        told.append(
            f"A judge's call failed on {counted(state.failed_calls, 'answer')}. For a fair test, "
            "resume the run and test again."
        )
    if difference.unsure:
        ties = f" ({state.tied:,} because people's labels are tied)" if state.tied else ""
        told.append(
            f"{counted(len(difference.unsure), 'answer')} stayed unsure{ties}. The range allows "
            "for either label, so deciding would narrow it."
        )
    if state.excluded:
        told.append(
            f"The result leaves out {counted(state.excluded, 'answer')} excluded since the test "
            "began. Its range allows for any label on what was excluded."
        )
    if state.added:
        told.append(
            f"The result does not cover {counted(state.added, 'answer')} that the run has gained "
            "since the test began. A new test would."
        )
    return told


def proof_report(state: ProofState, view: Snapshot) -> dict[str, Any]:
    """Describe the proof for `--json`."""
    proof = state.proof
    difference = state.difference

    def change(answers: Rate) -> dict[str, float | None]:
        value = answers.value if difference.has_estimate else None
        return {"estimate": value, "low": answers.low, "high": answers.high}

    return {
        "judge": state.new.name,
        "against": state.old.name,
        "reading": proof.reading,
        "seed": proof.seed,
        "budget": proof.budget,
        "items": difference.items,
        "seen": proof.seen,
        "disagreements": len(proof.frame.disputed),
        "known": sum(len(group.positions) for group in proof.frame.known),
        "labelled": state.labelled,
        "done": state.done,
        "estimate": state.estimate,
        "low": state.low,
        "high": state.high,
        "outcome": state.outcome,
        "missed": change(difference.missed),
        "false_alarms": change(difference.false_alarms),
        "unsure": [view.outcomes[position].id for position in difference.unsure],
        "summary": sentence(state),
        "notices": warnings(state),
    }
