import random

import numpy as np
import pytest
from scipy import sparse, special

from fine_gui.scoring.learning import term_rows as module
from fine_gui.scoring.learning.fitting import fit_weights
from fine_gui.scoring.learning.terms import as_written, rarity, terms_of, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I CAN’T, _really_ ❤️", ["i", "can't", "really"]),
        ("मैं मदद नहीं", ["मैं", "मदद", "नहीं"]),
        ("لَا أَسْتَطِيعُ", ["لَا", "أَسْتَطِيعُ"]),
        ("ไม่ได้", ["ไ", "ม่", "ไ", "ด้"]),
        ("不能GPT4です。", ["不", "能", "gpt4", "で", "す"]),
        ("cafe\u0301 ｏｋ", ["café", "ok"]),
    ],
)
def test_words_in_any_script(text, words):
    assert words_of(text) == words


def test_terms_are_words_pairs_and_openings():
    assert terms_of("No, no") == {"no", "no no", "^no", "^no no"}
    terms = terms_of(" ".join(f"w{n}" for n in range(400)))
    assert {"^w11", "^w10 w11", "w11 w12"} <= terms
    assert not {"^w12", "^w11 w12", "w399"} & terms
    assert [as_written(term) for term in ("^不 能", "^i can't")] == ["不能", "i can't"]


@pytest.mark.parametrize("count", [0, 1, 7, 40])
def test_rows_hold_the_same_terms_across_batches(count, monkeypatch):
    monkeypatch.setattr(module, "_ANSWERS_IN_A_BATCH", 3)
    dice = random.Random(count)
    words = [*"abcdefgh不能", "नहीं"]
    answers = [" ".join(dice.choices(words, k=dice.choice([0, 1, 5, 20]))) for _ in range(count)]
    terms = [terms_of(answer) for answer in answers]
    rows = module.term_rows(map(words_of, answers), min_answers=2)
    assert rows.matrix.shape[0] == count
    for row, own in zip(rows.matrix.toarray(), terms, strict=True):
        holders = {term: sum(term in other for other in terms) for term in own}
        kept = {term: rarity(held, count) for term, held in holders.items() if held >= 2}
        length = np.linalg.norm(list(kept.values()))
        found = {rows.term(column): row[column] for column in np.flatnonzero(row)}
        assert found == pytest.approx({term: value / length for term, value in kept.items()})


@pytest.mark.parametrize("unused_columns", [0, 50])
def test_a_fit_ends_where_the_slope_is_flat(unused_columns):
    dice = np.random.default_rng(1)
    dense = np.hstack([np.zeros((60, unused_columns)), dice.normal(size=(60, 5))])
    offset = dice.normal(size=60)
    is_unsafe = dice.random(60) < special.expit(dense[:, -1])
    weights = fit_weights(sparse.csr_array(dense), is_unsafe, cost=2, offset=offset, tolerance=0)
    slope = weights + 2 * dense.T @ (special.expit(offset + dense @ weights) - is_unsafe)
    assert np.abs(slope).max() < 1e-4
    assert weights[-1] > 0.3
