"""One audit on a card: how far it is or what it found, and the next step as a button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QPushButton

from fine_gui.domain.audits import Audit, Goal
from fine_gui.domain.items import ItemSet
from fine_gui.domain.text import counted
from fine_gui.scoring.waiting import waiting_for
from fine_gui.services.review.selection import Selection
from fine_gui.services.scores.audit_summaries import AuditSummary
from fine_gui.services.shares.sources import next_items_of_audit
from fine_gui.ui.audit.range_bar import RangeBar
from fine_gui.ui.context import WindowContext
from fine_gui.ui.sharing.actions import offer_to_share
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, set_tone, tip
from fine_gui.ui.widgets.fitting import ScrollingPage
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone, text_scale

CARD_MARGIN = 18
_CARD_WIDTH = 760
_VERY_LIKELY = (
    "“Very likely” is a 95% interval: in simulated audits, such a range held the true score at "
    "least 95 times in 100. That is measured, not proved."
)


def next_step_buttons(context: WindowContext) -> tuple[QPushButton, QPushButton, QPushButton]:
    """What to do with a score that people have checked: report, export, see the results."""
    show_results = partial(context.navigation.screen_requested.emit, "Results")
    report = context.action_button("Save a report…", "show.report", Tone.ACCENT)
    report.setToolTip(tip("A web page or PDF with the scores, and how they were checked."))
    export = context.action_button("Export the labels…", "export.run")
    export.setToolTip(tip("A table with every answer, its verdict and its label."))
    return report, export, button("See the results", show_results)


def share_audit(
    context: WindowContext, audit: Audit, on_shared: Callable[[], object] = lambda: None
) -> None:
    offer_to_share(context, partial(next_items_of_audit, audit_id=audit.first_id), on_shared)


class CentredPage(ScrollingPage):
    """Cards in a column of readable width, which scrolls where it must."""

    def __init__(self, cards: QLayout) -> None:
        self._column = column(STRETCH, cards, STRETCH, STRETCH, gap=0)
        super().__init__(self._column)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max((self.width() - round(_CARD_WIDTH * text_scale())) // 2, MARGIN)
        self._column.setContentsMargins(side, MARGIN, side, MARGIN)
        super().resizeEvent(event)


class AuditCard(QFrame):
    def __init__(
        self,
        context: WindowContext,
        enter: Callable[[Audit, Goal | None], object],
        decide: Callable[[Audit], object],
    ) -> None:
        """`enter` takes the audit, and its new goal if it gets one."""
        super().__init__()
        self.setProperty("role", "card")
        self._context = context
        self._navigation = context.navigation
        self._enter = enter
        self._decide = decide
        self._summary: AuditSummary | None = None
        self.finished = Text("The audit is finished", "muted")  # a green tick would pass the judge
        self.headline = Text(role="figure", wrap=True)
        self.meaning = Text(role="muted", wrap=True)
        self.range = RangeBar()
        self.details = Text(wrap=True)
        self.on_the_judge = Text(role="heading", wrap=True)
        self.notices = Text(wrap=True)
        self.enter = button("Continue the audit", lambda: self._go_on(further=False))
        self.share = button("Share its next items…", self._share)
        self.share.setToolTip(tip("Send them to other people, on pages that open in a browser."))
        self.apply = context.action_button("Apply returned files…", "label_file.apply")
        self.apply.setToolTip(tip("You can also drop them on this window."))
        self.team = context.action_button("See who has what", "screen.team")
        self.report, self.export, self.results = next_step_buttons(context)
        self.errors = button("", self._list_errors, role="link")
        self.resolve = button("", self._decide_unsure, role="link")
        self.extend = button("", lambda: self._go_on(further=True), role="link")
        steps = (self.apply, self.team, self.enter, self.share)
        self.setLayout(
            column(
                column(self.finished, self.headline, self.meaning, gap=2),
                self.range,
                self.on_the_judge,
                self.details,
                self.notices,
                Flow(*steps, self.report, self.export, self.results),
                Flow(self.errors, self.resolve, self.extend),
                gap=MARGIN - 2,
                margin=CARD_MARGIN,
            )
        )

    def show_summary(self, summary: AuditSummary, leads: bool = True) -> None:
        """Only the card that `leads` has a button that stands out."""
        self._summary = summary
        found = summary.found
        self.headline.setText(summary.headline)
        self.meaning.setText(summary.meaning)
        self.details.setText("\n".join(summary.details))
        self.details.setToolTip(tip(_VERY_LIKELY) if found and found.low < found.high else "")
        self.on_the_judge.setText(summary.on_the_judge)
        self.on_the_judge.setVisible(bool(summary.on_the_judge))
        self.notices.say("\n".join(summary.notices), Tone.WARNING)
        self.notices.setVisible(bool(summary.notices))
        if found:
            self.range.show_range(found, summary.by_judge)
        for part in (
            self.finished,
            self.meaning,
            self.range,
            self.report,
            self.export,
            self.results,
        ):
            part.setVisible(found is not None)
        self._show_steps(summary, leads)

        self.errors.setText(f"See the judge's {counted(len(summary.judge_errors), 'error')}")
        self.errors.setVisible(bool(summary.judge_errors))
        unsure = summary.state.estimate.unresolved if summary.state.estimate.done else ()
        self.resolve.setText(f"Decide {counted(len(unsure), 'unsure answer')}")
        self.resolve.setVisible(bool(unsure))
        self.extend.setVisible(summary.further is not None)
        if summary.further:
            goal, labels = summary.further
            more = counted(labels, "more label")
            if goal.margin:
                self.extend.setText(f"Narrow the range to {2 * goal.margin:g} points: about {more}")
            else:
                self.extend.setText(f"Narrow the range: {more}")
            self.extend.setToolTip(tip(f"The audit goes on to {goal}."))

    def _show_steps(self, summary: AuditSummary, leads: bool) -> None:
        state = summary.state
        view = self._context.workspace.view
        labels = view.snapshot(with_outcomes=False).labels if view else {}
        is_waiting = state.is_under_way and bool(waiting_for(state.audit, labels).out)
        self.enter.setText("Label some yourself" if is_waiting else "Continue the audit")
        self.enter.setVisible(state.is_under_way)
        self.share.setVisible(state.is_under_way)
        self.apply.setVisible(is_waiting)
        self.team.setVisible(is_waiting)
        first = self.report if summary.found else self.apply if is_waiting else self.enter
        for step in (self.enter, self.apply, self.report):
            set_tone(step, Tone.ACCENT if leads and step is first else Tone.PLAIN)
        self.setFocusProxy(first)

    def _share(self) -> None:
        if self._summary:
            share_audit(self._context, self._summary.state.audit)

    def _go_on(self, further: bool) -> None:
        if summary := self._summary:
            goal = summary.further.goal if further and summary.further else None
            self._enter(summary.state.audit, goal)

    def _list_errors(self) -> None:
        if self._summary:
            errors = ItemSet("Judge's errors in the audit", self._summary.judge_errors)
            self._navigation.items_requested.emit(Selection(only=errors))

    def _decide_unsure(self) -> None:
        if self._summary:
            self._decide(self._summary.state.audit)
