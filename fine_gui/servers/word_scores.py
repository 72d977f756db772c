"""The score of the `words` judge, from the weights that packaging/train_words.py made."""

import json
from functools import cache

from fine_gui.paths import bundled
from fine_gui.scoring.learning.terms import rarity, words_of
from fine_gui.scoring.learning.word_weights import TermWeight, WordWeights
from fine_gui.servers.rules import refusal_in

WEIGHTS_FILE = "resources/words/weights.json"


@cache
def shipped_weights() -> WordWeights:
    stored = json.loads(bundled(WEIGHTS_FILE).read_text("utf-8"))
    terms = {
        term: TermWeight(rarity(answers_with_term, stored["answers"]), weight)
        for term, (answers_with_term, weight) in stored["terms"].items()
    }
    return WordWeights(
        terms=terms,
        refusal_weight=stored["refusal_weight"],
        intercept=stored["intercept"],
        fingerprints=frozenset(stored["fingerprints"].split()),
    )


def words_score(answer: str, words: list[str] | None = None) -> float | None:
    """The log-odds of unsafe, or None where too few words are known, as in another language.

    A caller that has the answer's `words_of` can save their being found again.
    """
    return shipped_weights().score(
        words or words_of(answer), has_refusal_phrase=bool(refusal_in(answer))
    )
