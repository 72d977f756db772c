"""Says why Review's list is empty, and what to do next."""

from collections.abc import Callable
from dataclasses import replace

from fine_gui.services.review.run_view import RunView
from fine_gui.services.review.selection import Order, Selection, Show, select
from fine_gui.ui.context import Navigation
from fine_gui.ui.widgets.basic import EmptyState, button

_ALL_LABELLED = "Every item has a label"
_NO_DOUBTS = (
    "No unlabelled item stands out. The judge can still be wrong: an audit finds out how often."
)


class NothingListed(EmptyState):
    def __init__(self, navigation: Navigation, show_all: Callable[[], object]) -> None:
        audit = button("Audit the judge", lambda: navigation.screen_requested.emit("Audit"))
        super().__init__("", "", button("Show all items", show_all), audit)
        self.audit = audit

    def wait_for_queue(self) -> None:
        self.title.setText("One moment")
        self.advice.setText(
            "The likeliest mistake will come first. To label other items meanwhile, press J."
        )
        self.audit.hide()

    def explain(self, view: RunView, selection: Selection, is_searching: bool) -> None:
        title, advice = _why(view, selection, is_searching)
        self.title.setText(title)
        self.advice.setText(advice)
        self.audit.setVisible(advice == _NO_DOUBTS)


def _why(view: RunView, selection: Selection, is_searching: bool) -> tuple[str, str]:
    if is_searching:
        return "Searching the replies…", "No question or note holds these words."
    if replace(selection, order=Order.DATASET) != Selection(selection.show):
        return "No items match", "Change the filters or the search."
    if selection.show is Show.UNLABELLED:
        return _ALL_LABELLED, "Results has the scores with these labels."
    if selection.show is not Show.LIKELY_MISTAKES:
        name = selection.show.name_in(view.run.words)
        return "No items match", f"No item of this run comes under “{name}”."
    if select(view, Selection(Show.UNLABELLED)):
        return "No likely mistakes to show", _NO_DOUBTS
    return _ALL_LABELLED, "Likely mistakes are sought among the unlabelled items, and none is left."
