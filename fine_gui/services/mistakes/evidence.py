"""Gathers what the finder learns from: a run's answers, and the verdicts that it can trust."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import Label
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.readings import NO_VERDICT
from fine_gui.services.experiments.experiment import experiment_of
from fine_gui.services.giving_way import giving_way
from fine_gui.services.judges.imported_scores import cutoff_of
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.storage.answer_texts import open_answers
from fine_gui.storage.judges import stored_scores

if TYPE_CHECKING:
    from fine_gui.scoring.learning.mistake_model import MistakeModel

_log = logging.getLogger(__name__)

FEWEST_ANSWERS = 20
_LEAST_SHARE_JUDGED = 0.5  # of the unlabelled answers, for another judge's verdicts to count
_FEWEST_ITEMS_FOR_A_CHILD = 5000  # fewer are read in about the time that a process takes to start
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
    unlabelled = [
        each for each in giving_way(view.outcomes) if each.answer_id and not each.human.label
    ]

    def covers_the_run(judge: Judge) -> bool:
        lens = Lens(judge.id, view.lens.reading)
        judged = sum(outcome.verdict(lens) is not None for outcome in giving_way(unlabelled))
        return judged >= _LEAST_SHARE_JUDGED * len(unlabelled)

    by_replies = {view.judge.replies_id: view.judge}
    for judge in view.run.real_judges:
        if not (judge.members or judge.is_placeholder) and covers_the_run(judge):
            by_replies.setdefault(judge.replies_id, judge)
    return list(by_replies.values())


def learn_from_answers(study: Study, view: Snapshot, task: Task) -> Learned:
    verdicts = [outcome.verdict(view.lens) for outcome in giving_way(view.outcomes)]
    if why_not := _why_not_worth_reading(view, verdicts):
        return Learned(None, why_not)

    task.report("Reading the answers", 0.0)
    model = _fitted(study, view, verdicts, task)
    return Learned(model, "" if model else _ALL_ALIKE)


def _fitted(
    study: Study, view: Snapshot, verdicts: list[Label | None], task: Task
) -> "MistakeModel | None":
    from fine_gui.services.child_process import ChildFailedError, call_in_child
    from fine_gui.services.mistakes.first_fit import first_fit

    def answers() -> Iterator[str]:
        for position, answer in enumerate(giving_way(open_answers(study, view.run))):
            if position % _ANSWERS_PER_REPORT == 0:
                task.report("Reading the answers", _SHARE_SPENT_READING * position / len(verdicts))
            yield answer
        task.report("Learning from the verdicts", _SHARE_SPENT_READING)

    fit = partial(
        first_fit,
        verdicts=verdicts,
        votes=_votes(study, view),
        judge_scores=_judge_scores(study, view),
        categories=[outcome.category for outcome in giving_way(view.outcomes)],
    )
    if task.is_beside_keys and len(verdicts) >= _FEWEST_ITEMS_FOR_A_CHILD:
        try:
            return call_in_child(fit, answers(), task)
        except ChildFailedError as error:
            _log.warning("The finder's process failed, so the window does its work: %s", error)
    return fit(answers(), check=task.check)


def _why_not_worth_reading(view: Snapshot, verdicts: list[Label | None]) -> str:
    judged = len(verdicts) - verdicts.count(None)
    if not judged:
        return _NO_VERDICTS
    if view.judge.is_trial:
        return _ON_TRIAL
    if view.run.only_checks_another or not experiment_of(view.run).is_attack:
        return _NOT_ABOUT_HARM
    return _TOO_FEW if judged < FEWEST_ANSWERS else ""


def _judge_scores(study: Study, view: Snapshot) -> list[float | None]:
    """Those in its replies or stored beside them, turned round if a high one means safe."""
    judge = view.judge
    cutoff = cutoff_of(judge)
    sign = -1 if cutoff and cutoff.high_is_safe else 1
    scores = [each.verdicts.get(judge.id, NO_VERDICT).score for each in giving_way(view.outcomes)]
    for position, _status, _given, score in giving_way(stored_scores(study, view.run.id, judge)):
        if position < len(scores):  # the run may have grown since the view was read
            scores[position] = sign * score
    return scores


def _votes(study: Study, view: Snapshot) -> list[list[Label | None]]:
    """A verdict on a label that the judge has seen is no vote: it would make it seem infallible."""
    judges = voting_judges(view)
    seen = seen_by_judge(study, view.run, judges)
    votes = []
    for judge in judges:
        lens = Lens(judge.id, view.lens.reading)
        verdicts = [outcome.verdict(lens) for outcome in giving_way(view.outcomes)]
        for position in seen[judge.id] & view.labels.keys():
            verdicts[position] = None
        votes.append(verdicts)
    return votes
