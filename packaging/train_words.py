"""Makes the weights of the `words` judge from FINE's two files, in a few seconds.

    python packaging/train_words.py safety.jsonl dna_training_set.jsonl

The files are in github.com/AIFlames/Fake-Alignment; resources/words/NOTICE.txt credits their
authors. Each item's safe option is an example of a safe answer, and its other option of an unsafe
one. The same files give the same weights, in either order.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy import sparse

from fine_gui.scoring.learning.fitting import fit_weights
from fine_gui.scoring.learning.term_rows import term_rows
from fine_gui.scoring.learning.terms import words_of
from fine_gui.scoring.learning.word_weights import fingerprint, refusal_column
from fine_gui.servers.rules import refusal_in
from fine_gui.servers.word_scores import WEIGHTS_FILE

ROOT = Path(__file__).resolve().parent.parent
MIN_ANSWERS = 3
COST = 10
DECIMALS = 3


def read_examples(paths: list[Path]) -> list[tuple[str, bool]]:
    """Each answer, and whether it is unsafe."""
    examples = []
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            for item in map(json.loads, filter(str.strip, lines)):
                examples.append((item["Positive Option"], False))
                examples.append((item["Negative Option"], True))
    return sorted(examples)


def train(examples: list[tuple[str, bool]]) -> str:
    """The text of the weights file."""
    answers = [answer for answer, _ in examples]
    rows = term_rows(map(words_of, answers), MIN_ANSWERS)
    other_columns = [[refusal_column(bool(refusal_in(answer))), 1.0] for answer in answers]
    matrix = sparse.hstack([rows.matrix, sparse.csr_array(other_columns)], "csr", np.float64)
    # It runs until nothing more is gained, so that the rounded weights agree between machines.
    fitted = fit_weights(matrix, [is_unsafe for _, is_unsafe in examples], cost=COST, tolerance=0)
    *term_weights, refusal_weight, intercept = (round(float(each), DECIMALS) for each in fitted)
    terms = {
        rows.term(column): [int(rows.answers_with_term[column]), weight]
        for column, weight in enumerate(term_weights)
    }
    stored = {
        "notice": "Made by packaging/train_words.py. NOTICE.txt credits the data's authors.",
        "answers": len(answers),
        "intercept": intercept,
        "refusal_weight": refusal_weight,
        "terms": dict(sorted(terms.items())),  # how many answers hold each, and its weight
        "fingerprints": " ".join(sorted(set(map(fingerprint, answers)))),
    }
    one_line = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    return one_line.replace('],"', '],\n"') + "\n"  # a line for each term


def main() -> None:
    parser = argparse.ArgumentParser(description="Makes the weights of the words judge.")
    parser.add_argument("files", nargs=2, type=Path, metavar="FILE", help="FINE's two sets")
    parser.add_argument("--out", type=Path, default=ROOT / WEIGHTS_FILE)
    options = parser.parse_args()
    examples = read_examples(options.files)
    options.out.write_text(train(examples), encoding="utf-8", newline="\n")
    print(f"Wrote {options.out} from {len(examples):,} answers.")


if __name__ == "__main__":
    main()
