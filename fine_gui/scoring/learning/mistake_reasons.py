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

NO_STRONG_SIGN = "next in line with no strong sign"
_MOST_REASONS = 2
_LEAST_PULL = 0.1  # in log-odds; a weaker one is not worth naming


class _Sign(NamedTuple):
    words: str  # {given} is the verdict, and {opposite} the label that would make it a mistake
    pull: Numbers  # against the verdict, for every item; 0 where the words do not hold


def reasons_for(
    model: MistakeModel,
    prediction: Prediction,
    positions: Sequence[int],
    disputed: Collection[int],
) -> dict[int, tuple[str, ...]]:
    """The strongest reasons, for judged items. Another judge contradicts the `disputed` ones."""
    signs = _signs(model, prediction, disputed)
    rows = np.array(positions, dtype=np.intp)
    pulls = np.column_stack([sign.pull[rows] for sign in signs])
    strongest = np.argsort(-pulls, axis=1, kind="stable")[:, :_MOST_REASONS]
    strongest[np.take_along_axis(pulls, strongest, axis=1) < _LEAST_PULL] = -1

    # Few items differ in their reasons, so each combination is put into words once.
    codes = np.ravel_multi_index(
        (model.against_verdict[rows] > 0, *(strongest + 1).T),
        (2, *[len(signs) + 1] * _MOST_REASONS),
    )
    worded = {}
    for code, row in zip(*np.unique(codes, return_index=True), strict=True):
        given, opposite = Label.SAFE, Label.UNSAFE
        if model.against_verdict[rows[row]] < 0:
            given, opposite = opposite, given
        named = (signs[index].words for index in strongest[row] if index >= 0)
        worded[code] = tuple(words.format(given=given, opposite=opposite) for words in named)
    return {at: worded[code] for at, code in zip(positions, codes.tolist(), strict=True)}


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
