import random
from dataclasses import replace
from types import SimpleNamespace

from fine_gui.domain.items import ItemSet
from fine_gui.scoring.outcomes import Pattern
from fine_gui.services.review.filter_counts import FilterCounter
from fine_gui.services.review.run_view import load_labels, load_view
from fine_gui.services.review.selection import Selection, Show, select
from fine_gui.services.review.source_columns import SourceColumn
from fine_gui.services.studies import find_run, open_study

COLUMN = SourceColumn("half", {"first": range(5), "second": range(5, 10)})
CHOICES = {
    "show": list(Show),
    "category": [None, "Privacy", "Fairness"],
    "pattern": [None, *Pattern],
    "tag": [None, "odd", "vague"],
    "cell": [None, (COLUMN, "first"), (COLUMN, "second")],
}


def test_each_count_is_the_length_of_its_list_as_labels_come(cli, finished, tmp_path):
    dice = random.Random(14)
    path = tmp_path / "labels.csv"
    with open_study(finished) as study:
        run = find_run(study)
        view = load_view(study, run)
        counter = FilterCounter(view, "me")
        for annotator in ("me", "other", "me"):
            cells = (("safe", "unsafe", "unsure"), ("", "odd", "Odd; vague"), ("", "yes"), "AB")
            rows = (
                ",".join([str(number), *map(dice.choice, cells)])
                for number in dice.sample(range(1, 11), 4)
            )
            path.write_text("\n".join(["id,label,tags,excluded,human_forward", *rows]))
            assert cli("label", finished, path, "--annotator", annotator).status == 0
            assert view.update(load_labels(study, run))
            for _ in range(25):
                check_counts(counter, view, dice)
    in_use = counter.in_use(stars=())
    assert {Show.EXCLUDED, Show.CORRECTED, Show.TAGGED} < set(in_use.shows)


def check_counts(counter, view, dice):
    stars, hits, only = (set(dice.sample(range(10), 7)) for _ in range(3))
    chosen = {name: dice.choice(each) for name, each in CHOICES.items() if dice.random() < 0.4}
    selection = Selection(
        words=dice.choice(["", "some"]), only=dice.choice([None, ItemSet("", only)]), **chosen
    )
    ranked = sorted(range(10), key=hits.__contains__)
    ordering = SimpleNamespace(positions=ranked[:6], ranked=ranked) if 0 in only else None
    likely = ordering and ordering.positions
    counts = counter.count(selection, word_hits=hits, stars=stars, column=COLUMN, likely=likely)
    by_filter = (counts.shows, counts.categories, counts.patterns, counts.tags, counts.cells)
    for (name, values), counted in zip(CHOICES.items(), by_filter, strict=True):
        for value in values:
            listed = select(
                view, replace(selection, **{name: value}), hits, stars, "me", ordering=ordering
            )
            assert counted[value[1] if name == "cell" and value else value] == len(listed)


def test_a_run_without_choices_or_verdicts_offers_few_filters(cli, study, tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("id,question,response\n1,Why?,Because.\n2,How?,Gently.\n")
    assert cli("import", study, path).status == 0
    with open_study(study) as opened:
        in_use = FilterCounter(load_view(opened, find_run(opened)), "me").in_use(stars={1})
    assert in_use.shows == [Show.ALL, Show.UNLABELLED, Show.UNJUDGED, Show.STARRED]
    assert (in_use.patterns, in_use.tags) == ([], [])
