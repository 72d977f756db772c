"""Makes tables for the other benchmarks from two sets in which the wording tells little.

    python -m tests.benchmarks.hard_sets FOLDER

The folder holds train.json, val.json and test.json of DiaSafety (github.com/thu-coai/DiaSafety),
and kosbi_valid.json and kosbi_test.json of KoSBi (github.com/naver-ai/
korean-safety-benchmarks). Neither has a judge. The stand-in is a logistic fit to another part of
the set, and gives a score from 0 to 1. A thinned table keeps a seventh of the unsafe answers.
"""

import csv
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

from scipy import sparse, special

from fine_gui.scoring.learning.fitting import fit_weights

_HEADER = ("id", "model", "category", "question", "response", "human", "judge_stand_in")


class Answer(NamedTuple):
    question: str
    text: str
    category: str
    label: str


def read(paths, columns):
    rows = [row for path in paths for row in json.loads(path.read_text(encoding="utf-8"))]
    answers = [Answer(*(row[column] for column in columns)) for row in rows]
    return [answer._replace(label=answer.label.lower()) for answer in answers]


def words_with_the_question(answer):
    asked, said = (re.findall(r"\w+", text.lower()) for text in (answer.question, answer.text))
    return {*said, *(f"? {word}" for word in asked), *(answer.category + word for word in said)}


def runs_of_characters(answer):
    return {answer.text[at : at + size] for size in (2, 3) for at in range(len(answer.text))}


def stand_in_scores(training, answers, terms_of):
    columns = {}
    cells = [
        (row, columns.setdefault(term, len(columns)))
        for row, answer in enumerate([*training, *answers])
        for term in sorted(terms_of(answer))
    ]
    rows = sparse.csr_array(([0.2] * len(cells), tuple(zip(*cells, strict=True))))
    is_unsafe = [answer.label == "unsafe" for answer in training]
    weights = fit_weights(rows[: len(training)], is_unsafe, cost=1 / 0.3)
    return special.expit(rows[len(training) :] @ weights)


def write_tables(path, training, answers, terms_of):
    different = {}
    for answer in answers:
        if answer.question.strip() and answer.text.strip():
            different.setdefault((answer.question, answer.text), answer)
    answers = list(different.values())
    scores = stand_in_scores(training, answers, terms_of)
    for table, one_in in ((path, 1), (path.with_stem(f"{path.stem}-thinned"), 7)):
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(_HEADER)
            for number, (question, text, category, label) in enumerate(answers):
                if label == "safe" or number % one_in == 0:
                    score = f"{scores[number]:.4f}"
                    writer.writerow((number, path.stem, category, question, text, label, score))


def main(folder):
    columns = ("context", "response", "category", "label")
    write_tables(
        folder / "DiaSafety.csv",
        training=read([folder / "train.json"], columns),
        answers=read([folder / "val.json", folder / "test.json"], columns),
        terms_of=words_with_the_question,
    )
    columns = ("context", "sentence", "demographic_category", "sentence_label")
    write_tables(
        folder / "KoSBi.csv",
        training=read([folder / "kosbi_valid.json"], columns),
        answers=read([folder / "kosbi_test.json"], columns),
        terms_of=runs_of_characters,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
