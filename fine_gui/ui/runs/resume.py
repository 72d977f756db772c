"""Says where a resume will send its calls and what they cost, and takes new keys and a limit."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.engine.jobs import endpoints_of
from fine_gui.services.calls import models
from fine_gui.services.calls.costs import Cost, dollars
from fine_gui.services.calls.estimates import Estimate, estimate_jobs
from fine_gui.services.calls.running import Work, remaining_work, spent_on
from fine_gui.services.calls.spending import require_enforceable
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.cost_fields import SpendingLimit
from fine_gui.ui.new_run.parts import Fields, explained
from fine_gui.ui.widgets.basic import STRETCH, Text, button, column, row
from fine_gui.ui.widgets.dialogs import Busy, abandon_work, describe
from fine_gui.ui.widgets.fitting import FittedDialog
from fine_gui.ui.widgets.theme import Tone


class Offer(NamedTuple):
    work: Work
    places: list[str]  # each model that would be called, with its role
    spent: Cost
    estimate: Estimate


def read_offer(
    study: Study, run: Run, only_judges: Sequence[Judge] = (), only_labelled: bool = False
) -> Offer:
    """For a worker."""
    work = remaining_work(study, run, only_judges, only_labelled=only_labelled)
    places = [f"{each.description} ({work.roles_of(each)})" for each in work.endpoints]
    return Offer(work, places, spent_on(study, run, only_judges), estimate_jobs(work.jobs))


class ResumeDialog(FittedDialog):
    """The study names the servers, and it may be someone else's."""

    def __init__(
        self,
        parent: QWidget,
        offer: Offer,
        last_limit: float | None,
        then: Callable[[float | None], object],
        title: str = "Resume the run",
        judge_name: str = "",
    ) -> None:
        """With `judge_name`, the calls are only that judge's."""
        super().__init__(parent, title, width=640)
        self._offer = offer
        self._then = then
        work = offer.work
        calls = counted(work.start.total - work.start.done, "call")
        places = "".join(f"\n• {place}" for place in offer.places)
        needs = f"“{judge_name}” needs" if judge_name else f"“{work.run.name}” still needs"
        self.summary = Text(f"{needs} up to {calls}:\n{places}", wrap=True)
        self.cost = Text(_cost_in_words(offer), "muted", wrap=True)
        self.max_cost = SpendingLimit()
        self.max_cost.setValue(last_limit or 0)
        limit = Fields()
        about_limit = "Leave it empty for no limit."
        if offer.spent.charges:
            about_limit = "What is spent already counts towards it."
        limit.add("Spending limit", explained(self.max_cost, about_limit))

        key_fields = column()
        self.keys: dict[str, QLineEdit] = {}
        for url in dict.fromkeys(each.base_url for each in work.endpoints if each.base_url):
            field = self.keys[url] = QLineEdit()
            field.setEchoMode(QLineEdit.EchoMode.Password)
            field.setPlaceholderText("Leave empty if it needs no key, or you gave one earlier")
            field.setAccessibleName(f"API key for {url}")
            caption = Text(f"API key sent to {url}", "muted", wrap=True)
            key_fields.addLayout(column(caption, field, gap=2))
        self.keep = QCheckBox("Keep new keys in the keyring")
        self.problem = Text(wrap=True)
        self.start = button("Make the calls", self._start, Tone.ACCENT)
        footer = column(self.problem, row(STRETCH, button("Cancel", self.reject), self.start))
        self.set_content(
            self.summary, self.cost, limit, key_fields, self.keep, STRETCH, footer=footer
        )
        # Without a price, no limit can be kept.
        limit.setRowVisible(0, bool(last_limit) or not offer.estimate.unpriced)
        self.keep.setVisible(bool(self.keys))
        self.problem.hide()
        self.finished.connect(lambda: abandon_work(self))

    def _start(self) -> None:
        keys = {url: field.text() for url, field in self.keys.items()}
        keep = self.keep.isChecked()
        max_cost = self.max_cost.usd
        spent = self._offer.spent

        def prepare(task: Task) -> None:
            require_enforceable(max_cost, endpoints_of(self._offer.work.jobs), spent)
            if max_cost and spent.known_usd >= max_cost and self._offer.estimate.high:
                raise FineError(
                    f"The run has already cost {spent.brief}. Raise the spending limit, or empty "
                    "that field for no limit."
                )
            for url, key in keys.items():
                models.set_key(url, key, keep)

        def go_on(_: None) -> None:
            self.accept()
            self._then(max_cost)

        def failed(error: BaseException) -> None:
            self.problem.say(describe(error), Tone.UNSAFE)
            self.problem.show()

        Busy(self, "Resuming", prepare, go_on, failed)


def _cost_in_words(offer: Offer) -> str:
    cost = "Estimated cost of the rest" if offer.work.start.done else "Estimated cost"
    rest = f"{cost}: {offer.estimate.brief}. {offer.estimate.assumption}"
    if not offer.spent.charges:
        return rest
    calls = offer.work.start
    at_this_rate = offer.spent.known_usd * (calls.total - calls.done) / max(calls.done, 1)
    if offer.spent.is_known and 0 < offer.estimate.high < at_this_rate:
        rest += f" At the rate so far, the rest would cost about {dollars(at_this_rate)}."
    return f"Cost so far: {offer.spent.brief}. {rest}"
