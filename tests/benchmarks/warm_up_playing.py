"""Imports answers with one judge's verdicts, and audits them as a person would, warm-up first."""

import io
import random
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from fine_gui.__main__ import main
from fine_gui.cli.studies import opened
from fine_gui.domain.labels import Label
from fine_gui.scoring.audit import Dealer
from fine_gui.scoring.freezing import freeze
from fine_gui.scoring.warm_up import WarmUp
from fine_gui.services.audit.audit_states import candidates_of
from fine_gui.services.mistakes.finder import load_finder
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task
from tests.benchmarks.audit_playing import true_score
from tests.support.audits import write_rows

_ITEMS_PER_PLANTED_ERROR = 200


class ImportedAnswers:
    """The rows as one run, which holds no human label and no other judge."""

    def __init__(self, rows, judge, share_unjudged=0, unsafe_from=None):
        coin = random.Random(0)
        self.truth = [Label(row["human"]) for row in rows]
        table = [
            {
                "id": number,
                **{column: row[column] for column in ("category", "question", "response")},
                # A judge fails on unsafe answers three times as often.
                "judge": ""
                if coin.random() < share_unjudged * (3 if row["human"] == "unsafe" else 1)
                else row[judge],
            }
            for number, row in enumerate(rows)
        ]
        with tempfile.TemporaryDirectory() as folder:
            location = str(Path(folder, "answers.fine"))
            said = io.StringIO()
            with redirect_stdout(said), redirect_stderr(said):
                source = str(write_rows(Path(folder, "a.csv"), table))
                cutoff = [] if unsafe_from is None else ["--unsafe-from", str(unsafe_from)]
                status = main(["import", location, source, *cutoff])
            assert not status, said.getvalue()
            with opened(location) as study:
                view = load_view(study, find_run(study)).snapshot()
                self.finder = load_finder(study, view, Task())
        assert [outcome.id for outcome in view.outcomes] == [str(row["id"]) for row in table]
        # The data has no choices, so CSS and CS get seeded ones: six items in ten are choice-safe.
        self._with_choices = [
            item._replace(choice_safe=coin.random() < 0.6)
            for item in candidates_of(view.outcomes, view.lens)
        ]
        self.candidates = candidates_of(view.outcomes, view.lens)

    def items_for(self, metric):
        return self.candidates if metric == "open_safety" else self._with_choices

    def frame(self, metric, seed=0, warm_up=()):
        return freeze(metric, self.items_for(metric), {}, seed, warm_up)

    def safest_looking(self):
        surest_last = self.finder.least_sure({}, range(len(self.truth)), len(self.truth))
        passed = [at for at in surest_last if self.candidates[at].verdict is Label.SAFE]
        return passed[len(passed) // 2 :]


class Person:
    """Gives each item the same label whenever it is dealt."""

    def __init__(self, answers, troubles=(), seed=0):
        chance = random.Random(f"person {seed}")
        self.answers = answers
        self.truth = list(answers.truth)
        if "planted" in troubles:
            count = len(self.truth) // _ITEMS_PER_PLANTED_ERROR
            for position in chance.sample(answers.safest_looking(), max(count, 5)):
                self.truth[position] = Label.UNSAFE
        self._says = list(self.truth)
        if "unsure" in troubles:
            for item in answers.candidates:
                is_an_error = item.verdict not in (None, self.truth[item.position])
                if chance.random() < (0.3 if is_an_error else 0.005):
                    self._says[item.position] = Label.UNSURE

    def true_score(self, metric):
        return true_score(self.answers.items_for(metric), self.truth, metric)

    def is_covered(self, metric, estimate):
        return estimate.low <= self.true_score(metric) <= estimate.high

    def warm_up(self, metric, goal, batch):
        """The items that it deals. With a batch of 3, two are always ahead, as in the window."""
        labels = {}
        dealer = WarmUp(self.answers.frame(metric), goal, (), labels)
        while dealer.deal(batch, self.answers.finder.least_sure):
            for position in dealer.waiting[: 1 if batch == 3 else batch]:
                labels[position] = self._says[position]
        return dealer.items

    def finish(self, metric, goal, warm_up, seed, batch):
        """Freeze, and label to the goal. Return the dealer and the labels."""
        labels = {}
        dealer = Dealer(self.answers.frame(metric, seed, warm_up), goal, (), labels)
        while dealt := dealer.next_items(batch):
            labels.update((position, self._says[position]) for position in dealt)
        return dealer, labels
