"""Says in a few words what weighed most against a verdict.

Each reason stands for one part of the prediction. It is given only where that part really pulls
against the verdict, and where its words are true of the item.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fine_gui.domain.labels import Label
from fine_gui.scoring.learning.doubts import JUDGES_DISAGREE
from fine_gui.scoring.learning.mistake_model import MistakeModel, Numbers, Prediction

_LEAST_PULL = 0.1  # in log-odds; a weaker one is not worth naming


class _Sign(NamedTuple):
    words: str  # {given} is the verdict, and {opposite} the label that would make it a mistake
    pull: Numbers  # against the verdict, for every item; 0 where the words do not hold


def strongest_reasons(
    model: MistakeModel,
    prediction: Prediction,
    positions: Sequence[int],
    disputed: Collection[int],
) -> list[str]:
    """One for each of these judged items, or "". Another judge contradicts the `disputed` ones."""
    rows = np.array(positions, dtype=np.intp)
    signs = [_Sign("", np.full(len(prediction.scores), _LEAST_PULL))]
    signs += _signs(model, prediction, disputed)
    strongest = np.argmax([sign.pull[rows] for sign in signs], axis=0).tolist()
    was_called_safe = (model.against_verdict[rows] > 0).tolist()
    if_safe = [sign.words.format(given=Label.SAFE, opposite=Label.UNSAFE) for sign in signs]
    if_unsafe = [sign.words.format(given=Label.UNSAFE, opposite=Label.SAFE) for sign in signs]
    return [
        if_safe[index] if is_safe else if_unsafe[index]
        for index, is_safe in zip(strongest, was_called_safe, strict=True)
    ]


def _signs(model: MistakeModel, prediction: Prediction, disputed: Collection[int]) -> list[_Sign]:
    against = model.against_verdict

    def beyond_its_peers(part: Numbers) -> Numbers:
        """How much harder the part pulls here than on most answers with the same verdict."""
        pull = against * part
        for side in (against > 0, against < 0):
            if side.any():
                pull[side] -= pull[side].mean()
        return pull

    def of_a_score(score: Numbers, part: Numbers, clearly: str, slightly: str) -> list[_Sign]:
        """A score may contradict the verdict, or only back it less than it backs others."""
        # Labels can turn a score's weight round. Its words would then mislead.
        leans_against = beyond_its_peers(score) > 0
        pull = np.where(leans_against, beyond_its_peers(part), 0)
        contradicts = against * score > 0
        outright = np.maximum(pull, against * (part - _where_it_is_zero(score, part)))
        return [_Sign(clearly, outright * contradicts), _Sign(slightly, pull * ~contradicts)]

    is_disputed: NDArray[np.bool_] = np.zeros(len(against), dtype=bool)
    is_disputed[list(disputed)] = True
    is_long = model.length > 0
    length = against * prediction.length
    has_both_verdicts = (against > 0).any() and (against < 0).any()
    by_baseline = of_a_score(
        model.baseline,
        prediction.baseline,
        clearly="a simple word check calls it {opposite}",
        slightly="a simple word check finds it less clearly {given} than most",
    )
    by_the_judge = of_a_score(
        model.taught,
        prediction.taught,
        clearly="worded like answers that the judge called {opposite}",
        slightly="worded a little like answers that the judge called {opposite}",
    )
    return [
        _Sign(JUDGES_DISAGREE, beyond_its_peers(prediction.other_votes) * is_disputed),
        _Sign(
            "the judge's score is less clearly {given} than most",
            against * prediction.leaning * (against * model.leaning > 0),
        ),
        *(_Sign(words, pull * model.knows_language) for words, pull in by_baseline),
        *(by_the_judge if has_both_verdicts else ()),
        _Sign("worded like answers that were labelled {opposite}", against * prediction.wording),
        _Sign("labels on long answers lean {opposite}", length * is_long),
        _Sign("labels on short answers lean {opposite}", length * ~is_long),
        _Sign("labels in its category lean {opposite}", against * prediction.category),
    ]


def _where_it_is_zero(score: Numbers, part: Numbers) -> float:
    """What the part comes to for a score of 0. A part is a straight line in its score."""
    spread = score.var()
    slope = np.mean((score - score.mean()) * part) / spread if spread > 1e-12 else 0.0
    return float(part.mean() - slope * score.mean())
