"""The terms of many answers as a sparse matrix, with a row for each answer.

100,000 answers hold millions of different pairs, which as strings would take a gigabyte. So each
word gets a number, and a term is one integer: the opening bit, its first word and its second.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fine_gui.scoring.learning.terms import OPENING_MARK, OPENING_WORDS, rarity

_ANSWERS_IN_A_BATCH = 2000
_WORD_BITS = 31
_WORD_MASK = (1 << _WORD_BITS) - 1
_OPENING_BIT = 1 << (2 * _WORD_BITS)
_NO_WORD = 0  # the second word of a term that has only one


@dataclass(frozen=True, slots=True)
class TermRows:
    # Each term present has its rarity, and each row is scaled to unit length. An answer without
    # any of the terms has an empty row. The numbers are float32.
    matrix: sparse.csr_array
    answers_with_term: NDArray[np.int64]  # by column
    _codes: NDArray[np.int64]  # by column
    _words: list[str]  # by number

    def term(self, column: int) -> str:
        """As `terms_of` spells it."""
        code = int(self._codes[column])
        mark = OPENING_MARK if code & _OPENING_BIT else ""
        first = self._words[(code >> _WORD_BITS) & _WORD_MASK]
        second = self._words[code & _WORD_MASK]
        return f"{mark}{first} {second}".rstrip()


class _Batch(NamedTuple):
    codes: NDArray[np.int64]  # of the terms that occur in it, sorted
    presence: sparse.csr_array  # a row for each answer, and a column for each of those codes


def term_rows(answers: Iterable[list[str]], min_answers: int) -> TermRows:
    """Each answer is given as its `words_of`. Keeps the terms that at least `min_answers` hold.

    The answers are read once and not kept, so a generator can report progress, or raise to cancel.
    """
    word_numbers: dict[str, int] = defaultdict(count(_NO_WORD + 1).__next__)
    batches = []
    remaining = iter(answers)
    while in_batch := list(islice(remaining, _ANSWERS_IN_A_BATCH)):
        batches.append(_read_batch(in_batch, word_numbers))
    codes, answers_with_term = _common_terms(batches, min_answers)
    matrix = _weighted_rows(batches, codes, answers_with_term)
    return TermRows(matrix, answers_with_term, codes, ["", *word_numbers])


def _read_batch(answers: list[list[str]], word_numbers: dict[str, int]) -> _Batch:
    numbers: list[int] = []
    lengths = []
    for words in answers:
        numbers.extend(map(word_numbers.__getitem__, words))
        lengths.append(len(words))

    word = np.array(numbers, dtype=np.int64)
    row = np.repeat(np.arange(len(answers), dtype=np.int32), lengths)
    place = np.arange(len(word)) - (np.cumsum(lengths) - lengths)[row]
    single = word << _WORD_BITS
    pair = np.roll(single, 1) | word  # with the word before it
    ends_a_pair = place > 0
    opens = place < OPENING_WORDS
    ends_an_opening_pair = ends_a_pair & opens

    found = np.concatenate(
        [
            single,
            pair[ends_a_pair],
            single[opens] | _OPENING_BIT,
            pair[ends_an_opening_pair] | _OPENING_BIT,
        ]
    )
    rows = np.concatenate([row, row[ends_a_pair], row[opens], row[ends_an_opening_pair]])
    codes, columns = np.unique(found, return_inverse=True)
    # Booleans, so that a term that an answer repeats counts once.
    cells = (np.ones(len(found), dtype=bool), (rows, columns.astype(np.int32)))
    return _Batch(codes, sparse.csr_array(cells, shape=(len(answers), len(codes))))


def _common_terms(
    batches: list[_Batch], min_answers: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Their sorted codes, and how many answers hold each."""
    codes = np.concatenate([np.empty(0, np.int64), *(batch.codes for batch in batches)])
    codes.sort()  # in place, which np.unique would not do
    is_first = np.ones(len(codes), dtype=bool)
    is_first[1:] = codes[1:] != codes[:-1]  # np.diff would make two more copies
    codes = codes[is_first]
    counts = np.zeros(len(codes), dtype=np.int64)
    for batch in batches:
        counts[np.searchsorted(codes, batch.codes)] += np.bincount(batch.presence.indices)
    is_common = counts >= min_answers
    return codes[is_common], counts[is_common]


def _weighted_rows(
    batches: list[_Batch], codes: NDArray[np.int64], answers_with_term: NDArray[np.int64]
) -> sparse.csr_array:
    """Empties `batches` as it goes, to give their memory back."""
    answers = sum(batch.presence.shape[0] for batch in batches)
    rarity_by_count = np.array([rarity(holders, answers) for holders in range(answers + 1)])
    rarities = rarity_by_count[answers_with_term]
    values = np.empty(answers_with_term.sum(), dtype=np.float32)
    columns = np.empty(len(values), dtype=np.int32)
    row_lengths = [np.zeros(1, dtype=np.int64)]
    filled = 0
    while batches:
        batch = batches.pop(0)
        column_of = np.searchsorted(codes, batch.codes)
        is_kept = np.searchsorted(codes, batch.codes, side="right") > column_of
        kept = batch.presence[:, is_kept]
        kept_columns = column_of[is_kept][kept.indices]
        lengths = np.diff(kept.indptr)
        row = np.repeat(np.arange(len(lengths)), lengths)
        weights = rarities[kept_columns]
        norms = np.sqrt(np.bincount(row, weights=weights**2))
        values[filled : filled + kept.nnz] = weights / norms[row]
        columns[filled : filled + kept.nnz] = kept_columns
        filled += kept.nnz
        row_lengths.append(lengths)
    row_starts = np.cumsum(np.concatenate(row_lengths)).astype(np.int32)
    return sparse.csr_array((values, columns, row_starts), shape=(answers, len(codes)))
