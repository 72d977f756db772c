"""Gathers what the finder learns from: a run's answers, and the verdicts that it can trust."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import Label
from fine_gui.scoring.outcomes import Lens
from fine_gui.servers.word_scores import words_score
from fine_gui.services.experiments.experiment import experiment_of
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.storage.answer_texts import open_answers

if TYPE_CHECKING:
    from fine_gui.scoring.learning.mistake_model import MistakeModel

FEWEST_ANSWERS = 20
_FEWEST_DIFFERENT_ANSWERS = 3
_LEAST_SHARE_JUDGED = 0.5  # of the unlabelled answers, for another judge's verdicts to count
# A large run keeps only its commoner terms. With a million, each step of a fit would stall a key.
_ITEMS_PER_USE_OF_A_TERM = 2500
_ANSWERS_PER_REPORT = 200
_SHARE_SPENT_READING = 0.85

_NOTHING = "The finder has nothing to go on"
_NO_VERDICTS = f"{_NOTHING}: no answer has a verdict from this judge. Judge the run first."
_ON_TRIAL = f"{_NOTHING}: this judge has judged only labelled answers. Let it judge the rest first."
_NOT_ABOUT_HARM = f"{_NOTHING}: it looks for signs of harm, and this run tests something else."
_TOO_FEW = (
    f"{_NOTHING}: it needs at least {FEWEST_ANSWERS} judged answers. "
    "With so few, it is quickest to read them all."
)
_ALL_ALIKE = f"{_NOTHING}: the answers are empty, or nearly all the same."


class Learned(NamedTuple):
    model: "MistakeModel | None"
    why_not: str = ""  # a sentence, where there is no model


def voting_judges(view: Snapshot) -> list[Judge]:
    """The judge under review, and then each other one that has an opinion of its own.

    A panel only repeats its members, and a new threshold the scores of its source.
    """
    unlabelled = [each for each in view.outcomes if each.answer_id and not each.human.label]

    def covers_the_run(judge: Judge) -> bool:
        lens = Lens(judge.id, view.lens.reading)
        judged = sum(outcome.verdict(lens) is not None for outcome in unlabelled)
        return judged >= _LEAST_SHARE_JUDGED * len(unlabelled)

    by_replies = {view.judge.replies_id: view.judge}
    for judge in view.run.real_judges:
        if not (judge.members or judge.is_placeholder) and covers_the_run(judge):
            by_replies.setdefault(judge.replies_id, judge)
    return list(by_replies.values())


def learn_from_answers(study: Study, view: Snapshot, task: Task) -> Learned:
    verdicts = [outcome.verdict(view.lens) for outcome in view.outcomes]
    if why_not := _why_not_worth_reading(view, verdicts):
        return Learned(None, why_not)

    task.report("Reading the answers", 0.0)
    from fine_gui.scoring.learning.mistake_model import Evidence, MistakeModel
    from fine_gui.scoring.learning.term_rows import term_rows

    baseline: list[float | None] = []
    lengths: list[int] = []
    different: set[str] = set()

    def answers() -> Iterator[str]:
        """Notes the rest in passing, so that no text need be kept."""
        for position, answer in enumerate(open_answers(study, view.run)):
            if position % _ANSWERS_PER_REPORT == 0:
                task.report("Reading the answers", _SHARE_SPENT_READING * position / len(verdicts))
            baseline.append(words_score(answer))
            lengths.append(len(answer))
            if answer.strip() and len(different) < _FEWEST_DIFFERENT_ANSWERS:
                different.add(answer.strip())
            yield answer

    min_answers = max(2, len(verdicts) // _ITEMS_PER_USE_OF_A_TERM)
    wording = term_rows(answers(), min_answers).matrix
    if len(different) < _FEWEST_DIFFERENT_ANSWERS:
        return Learned(None, _ALL_ALIKE)

    task.report("Learning from the verdicts", _SHARE_SPENT_READING)
    evidence = Evidence(
        wording=wording,
        verdicts=verdicts,
        votes=_votes(study, view),
        baseline=baseline,
        lengths=lengths,
        categories=[outcome.category for outcome in view.outcomes],
    )
    return Learned(MistakeModel(evidence, task.check))


def _why_not_worth_reading(view: Snapshot, verdicts: list[Label | None]) -> str:
    judged = len(verdicts) - verdicts.count(None)
    if not judged:
        return _NO_VERDICTS
    if view.judge.is_trial:
        return _ON_TRIAL
    if view.run.only_checks_another or not experiment_of(view.run).is_attack:
        return _NOT_ABOUT_HARM
    return _TOO_FEW if judged < FEWEST_ANSWERS else ""


def _votes(study: Study, view: Snapshot) -> list[list[Label | None]]:
    """A verdict on a label that the judge has seen is no vote: it would make it seem infallible."""
    judges = voting_judges(view)
    seen = seen_by_judge(study, view.run, judges)
    votes = []
    for judge in judges:
        lens = Lens(judge.id, view.lens.reading)
        verdicts = [outcome.verdict(lens) for outcome in view.outcomes]
        for position in seen[judge.id] & view.labels.keys():
            verdicts[position] = None
        votes.append(verdicts)
    return votes
