"""Predicts the label that a person would give each answer. A positive score means unsafe.

Before any label, the score is a fixed mix of four signs: the judges' verdicts, the judge's own
scores, the `words` baseline, and what the judge says of answers with like wording. Labels then
correct that mix, and add the wording, length and category. docs/mistakes.md has the method and its
figures.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import ThreadpoolController

from fine_gui.domain.labels import DECIDED, Label
from fine_gui.scoring.learning.fitting import fit_weights, scores_of
from fine_gui.scoring.learning.judge_scores import leanings

Numbers = NDArray[np.float64]

# The score before any label.
_START = -1.5
_VOTES_WEIGHT = 1.5
_BASELINE_WEIGHT = 0.25
_TAUGHT_WEIGHT = 0.5
_LEANING_WEIGHT = 0.5

# The larger a column's scale, the further a few labels can move its weight.
_WORDING_SCALE = 4.0
_CONSTANT_SCALE = 1.5
_SCORE_SCALE = 0.7
_LENGTH_SCALE = 0.5
_CATEGORY_SCALE = 0.7
_COST_OF_A_LABEL = 1.0

_PLACES_PER_POSSIBLE_MISS = 5  # at least every fifth in the list is one that the judge called safe

_FOLDS = 3
_COST_OF_A_VERDICT = 10.0
_CERTAIN = 5.0  # the score from verdicts that are all the same
_MOST_ROWS_FITTED = 10_000  # more would take long, and add little
_SEED = 0
_LEAST_SHARE_IN_A_KNOWN_LANGUAGE = 0.1

_THREADS = ThreadpoolController()


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of a run without its labels. Each field has an entry for every item."""

    wording: sparse.csr_array  # from `term_rows`
    verdicts: Sequence[Label | None]  # of the judge whose mistakes are sought
    # A list for each judge, that one first. None also where the judge may have seen the label.
    votes: Sequence[Sequence[Label | None]]
    judge_scores: Sequence[float | None]  # of that judge, on any scale
    baseline: Sequence[float | None]  # the `words` score, where it knows the language
    lengths: Sequence[int]
    categories: Sequence[str]


@dataclass(frozen=True, slots=True)
class Prediction:
    """The score of every item, and the parts that it is the sum of, besides a constant."""

    scores: Numbers
    own_vote: Numbers
    other_votes: Numbers
    leaning: Numbers
    baseline: Numbers
    taught: Numbers
    wording: Numbers
    length: Numbers
    category: Numbers


class MistakeModel:
    """It never changes once made, so any thread may use it."""

    def __init__(self, evidence: Evidence, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called often, and may raise to cancel."""
        self._wording = evidence.wording
        verdicts = _as_numbers(evidence.verdicts)
        # 1 where the judge said safe and -1 where it said unsafe, so that this times the score
        # is high where it is likely wrong. 0 where it gave no verdict.
        self.against_verdict: Numbers = np.nan_to_num(1 - 2 * verdicts)

        votes = np.column_stack([_as_numbers(each) for each in evidence.votes])
        self._votes = np.column_stack([_centred(column) for column in votes.T])
        self._vote_shares = _shares_of_the_mean(votes, fallback=_mean_of_known(verdicts))
        self.leaning: Numbers = leanings(np.array(evidence.judge_scores, np.float64), votes[:, 0])

        # An answer in another language gets the run's usual score, which says nothing of it.
        baseline = np.array(evidence.baseline, dtype=np.float64)
        if np.mean(~np.isnan(baseline)) < _LEAST_SHARE_IN_A_KNOWN_LANGUAGE:
            baseline[:] = np.nan  # a few stray scores would stand out, and mean nothing
        self.knows_language: NDArray[np.bool_] = ~np.isnan(baseline)
        self.baseline: Numbers = _centred(baseline) + _mean_of_known(baseline)
        with _THREADS.limit(limits=1):
            self.taught: Numbers = _taught_by_the_judge(evidence.wording, verdicts, check)
        self.length: Numbers = _standardised(np.log1p(evidence.lengths))

        numbers = {name: number for number, name in enumerate(dict.fromkeys(evidence.categories))}
        self._category = np.array([numbers[name] for name in evidence.categories])
        self._category_count = len(numbers)
        self._offset = (
            _START
            + _VOTES_WEIGHT * self._vote_shares.sum(axis=1)
            + _BASELINE_WEIGHT * self.baseline
            + _TAUGHT_WEIGHT * self.taught
            + _LEANING_WEIGHT * self.leaning
        )
        self._dense = np.column_stack(
            [
                np.full(len(verdicts), _CONSTANT_SCALE),
                _SCORE_SCALE * _standardised(self.baseline),
                _SCORE_SCALE * _standardised(self.taught),
                _LENGTH_SCALE * self.length,
                _SCORE_SCALE * self.leaning,
                self._votes,
            ]
        )

    def predict(
        self, labels: Mapping[int, Label], after_step: Callable[[], None] = lambda: None
    ) -> Prediction:
        """Fit to the labels, by position. Unsure ones are left out."""
        wording_weights, dense_weights, category_weights = self._fit(labels, after_step)
        parts = (self._dense * dense_weights).T
        constant, baseline, taught, length, leaning, own_vote, *other_votes = parts
        wording = _WORDING_SCALE * scores_of(self._wording, wording_weights)
        category = _CATEGORY_SCALE * category_weights[self._category]
        from_others = np.sum(other_votes, axis=0)
        learned = constant + baseline + taught + length + leaning + own_vote + from_others
        return Prediction(
            scores=self._offset + learned + wording + category,
            own_vote=_VOTES_WEIGHT * self._vote_shares[:, 0] + own_vote,
            other_votes=_VOTES_WEIGHT * self._vote_shares[:, 1:].sum(axis=1) + from_others,
            leaning=_LEANING_WEIGHT * self.leaning + leaning,
            baseline=_BASELINE_WEIGHT * self.baseline + baseline,
            taught=_TAUGHT_WEIGHT * self.taught + taught,
            wording=wording,
            length=length,
            category=category,
        )

    def by_suspicion(self, prediction: Prediction, positions: Sequence[int]) -> list[int]:
        """The likeliest mistake first, and the unjudged last. Ties keep their order.

        Misses matter most but are harder to spot, so false alarms must not crowd them out.
        """
        ranked = np.array(_sorted_by(-self.against_verdict * prediction.scores, positions), np.intp)
        against = self.against_verdict[ranked]
        places = np.flatnonzero(against[against != 0] > 0)  # of the answers that it called safe
        latest_places = np.arange(1, len(places) + 1) * _PLACES_PER_POSSIBLE_MISS - 1
        is_called_safe = np.zeros(np.count_nonzero(against), dtype=bool)
        is_called_safe[np.minimum(places, latest_places)] = True
        mixed = np.empty(len(is_called_safe), np.intp)
        mixed[is_called_safe] = ranked[against > 0]
        mixed[~is_called_safe] = ranked[against < 0]
        return [*mixed.tolist(), *ranked[against == 0].tolist()]

    def by_sureness(self, prediction: Prediction, positions: Sequence[int]) -> list[int]:
        """The least sure first. Ties keep their order."""
        return _sorted_by(np.abs(prediction.scores), positions)

    def with_chance(self, prediction: Prediction, at_least: float) -> list[int]:
        """The judged items whose predicted chance of being a mistake is at least this."""
        suspicion = self.against_verdict * prediction.scores
        is_likely = (suspicion >= np.log(at_least / (1 - at_least))) & (self.against_verdict != 0)
        positions: list[int] = np.flatnonzero(is_likely).tolist()
        return positions

    def _fit(self, labels: Mapping[int, Label], after_step: Callable[[], None]) -> list[Numbers]:
        """The weights of the terms, of the dense columns, and of the categories."""
        items, terms = self._wording.shape
        known = sorted(at for at, label in labels.items() if label in DECIDED and at < items)
        rows = np.array(known, dtype=np.intp)
        if len(rows) > _MOST_ROWS_FITTED:
            rows = np.random.default_rng(_SEED).choice(rows, _MOST_ROWS_FITTED, replace=False)
        categories = sparse.csr_array(
            (np.full(len(rows), _CATEGORY_SCALE), (np.arange(len(rows)), self._category[rows])),
            shape=(len(rows), self._category_count),
        )
        blocks = [_WORDING_SCALE * self._wording[rows], sparse.csr_array(self._dense[rows])]
        with _THREADS.limit(limits=1):
            weights = fit_weights(
                sparse.hstack([*blocks, categories], "csr", np.float32),
                [labels[position] is Label.UNSAFE for position in rows.tolist()],
                cost=_COST_OF_A_LABEL,
                offset=self._offset[rows],
                after_step=after_step,
            )
        return np.split(weights, [terms, terms + self._dense.shape[1]])


def _taught_by_the_judge(
    wording: sparse.csr_array, verdicts: Numbers, check: Callable[[], None]
) -> Numbers:
    """What the judge's verdicts on the other answers predict for each one, from its wording."""
    shuffled = np.random.default_rng(_SEED).permutation(len(verdicts))
    scores = np.zeros(len(verdicts))
    for fold in range(_FOLDS):
        is_held_out = np.arange(len(shuffled)) % _FOLDS == fold
        held_out = shuffled[is_held_out]
        others = shuffled[~is_held_out]
        rows = others[~np.isnan(verdicts[others])][:_MOST_ROWS_FITTED]
        if len(set(verdicts[rows])) < 2:
            scores[held_out] = _CERTAIN if verdicts[rows].any() else -_CERTAIN
            continue
        constant = sparse.csr_array(np.ones((len(rows), 1)))
        weights = fit_weights(
            sparse.hstack([wording[rows], constant], "csr", np.float32),
            verdicts[rows],
            cost=_COST_OF_A_VERDICT,
            tolerance=1e-5,
            after_step=check,
        )
        scores[held_out] = scores_of(wording, weights[:-1])[held_out] + weights[-1]
    return scores


def _shares_of_the_mean(votes: Numbers, fallback: float) -> Numbers:
    """Each row sums to the mean of the votes that it has, or to `fallback` if it has none."""
    counts = np.sum(~np.isnan(votes), axis=1, keepdims=True)
    shares: Numbers = np.nan_to_num(votes) / np.maximum(counts, 1)
    shares[counts[:, 0] == 0, 0] = fallback
    return shares


def _as_numbers(labels: Sequence[Label | None]) -> Numbers:
    numbers: dict[Label | None, float] = {Label.SAFE: 0.0, Label.UNSAFE: 1.0}
    return np.array([numbers.get(label, np.nan) for label in labels])


def _mean_of_known(values: Numbers) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else 0.0


def _centred(values: Numbers) -> Numbers:
    """Less their mean, with 0 for those that are missing."""
    return np.nan_to_num(values - _mean_of_known(values))


def _standardised(values: Numbers) -> Numbers:
    spread = values.std()
    return _centred(values) / spread if spread > 1e-9 else np.zeros(len(values))


def _sorted_by(keys: Numbers, positions: Sequence[int]) -> list[int]:
    chosen = np.array(positions, dtype=np.intp)
    in_order: list[int] = chosen[np.argsort(keys[chosen], kind="stable")].tolist()
    return in_order
