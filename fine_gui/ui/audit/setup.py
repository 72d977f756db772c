"""Offers the audits already begun, and one button that starts a new one."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from fine_gui.domain.audits import Goal
from fine_gui.domain.text import counted
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit.audited_metrics import audited_metrics, usual_metric
from fine_gui.services.audit.auditing import DEFAULT_GOAL
from fine_gui.services.review.run_view import RunView
from fine_gui.services.scores.audit_summaries import Briefing
from fine_gui.services.shares.sources import NewAudit, new_audit
from fine_gui.ui.audit.card import CARD_MARGIN, AuditCard, CentredPage, next_step_buttons
from fine_gui.ui.context import WindowContext
from fine_gui.ui.sharing.actions import offer_to_share
from fine_gui.ui.widgets.basic import (
    MARGIN,
    Picker,
    Text,
    button,
    column,
    frame,
    row,
    set_tone,
    tip,
)
from fine_gui.ui.widgets.dialogs import confirm
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone

_INTRODUCTION = (
    "A judge makes mistakes, and nobody has time to check every answer. In an audit you label a "
    "random sample. From that, the app works out the score that labelling every answer would give."
)
_WITHOUT_A_JUDGE = (
    "No judge has graded these answers, so they have no score yet. In an audit you label a random "
    "sample, and the app works out the score from that. A judge usually saves you labels."
)
_ROUGHER = "Its range is twice as wide. You can narrow it afterwards, and no label is wasted."
_SHARING = (
    "Start the audit, and send its items to other people on pages that open in a browser. You "
    "need not label any yourself."
)
_ALL_LABELLED = (
    "People have labelled every answer that can change the scores. They are exact, so there is "
    "nothing left to estimate."
)


class AuditSetup(QWidget):
    changed = Signal()
    start_requested = Signal(object, object, bool)  # the metric, the goal, and whether it is blind
    decide_requested = Signal(object)  # the audit whose undecided items are to be shown
    continue_requested = Signal(object, object)  # an audit, and its new goal if it gets one

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.title = Text(role="figure", wrap=True)
        self.introduction = Text(wrap=True)
        self.warning = Text(wrap=True)
        self.checks = Text(role="muted", wrap=True)
        self.outlook = Text(role="muted", wrap=True)
        self.start = button("", lambda: self._ask_to_start(self.goal), Tone.ACCENT)
        self._rough_goal = DEFAULT_GOAL
        self._to_confirm: Mapping[str, str] = {}
        self.start_rough = button("", lambda: self._ask_to_start(self._rough_goal))
        self.share = button("Share it with colleagues…", self._ask_to_share)
        self.share.setToolTip(tip(_SHARING))
        self.add_judge = context.action_button("Add a judge first…", "judge.add")
        self.show_options = button("Options", self._toggle_options, role="link")
        self.show_options.setCheckable(True)
        self.options = frame("", self._form())
        self.options.hide()
        self._next_steps = next_step_buttons(context)
        starts = (self.start, self.start_rough, self.share)
        buttons = Flow(*starts, self.add_judge, self.show_options, *self._next_steps)
        opening = (self.title, self.introduction, self.warning)
        texts = (*opening, buttons, self.options, self.checks, self.outlook)
        self._new_audit = frame("card", column(*texts, gap=MARGIN, margin=CARD_MARGIN))
        self.earlier: list[AuditCard] = []
        self._earlier_cards = column(gap=MARGIN)
        self.setLayout(
            column(CentredPage(column(self._earlier_cards, self._new_audit, gap=MARGIN)))
        )
        for signal in (
            self.score.currentIndexChanged,
            self.range_width.valueChanged,
            self.budget.valueChanged,
        ):
            signal.connect(self.changed)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.clear()

    def _form(self) -> QFormLayout:
        self.score = Picker("Score to check")
        self.kind = Picker("When to stop", 22)
        self.kind.offer(
            [("When the score's range is", "margin"), ("After a fixed number of", "budget")]
        )
        self.range_width = QDoubleSpinBox(
            decimals=1, minimum=0.2, maximum=100, suffix=" points wide"
        )
        self.range_width.setValue(2 * (DEFAULT_GOAL.margin or 0))
        self.range_width.setAccessibleName("Width of the range")
        self.range_width.setToolTip(
            tip("From the lowest likely score to the highest. A narrower range takes more labels.")
        )
        self.budget = QSpinBox(minimum=1, maximum=10**6, value=30, suffix=" labels")
        self.budget.setAccessibleName("Number of labels")
        self.budget.hide()
        self.blind = QCheckBox("Hide the judge's verdicts, so that they cannot sway me")
        self.blind.setChecked(True)
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(Text("Check"), self.score)
        form.addRow(Text("Stop"), row((self.kind, 1), (self.range_width, 1), (self.budget, 1)))
        form.addRow(self.blind)
        return form

    @property
    def goal(self) -> Goal:
        if self.kind.value == "margin":
            return Goal(margin=self.range_width.value() / 2)
        return Goal(margin=None, budget=self.budget.value())

    def offer_metrics(self, view: RunView) -> None:
        words = view.run.words
        scores = view.tally.overall()
        metrics = audited_metrics(scores)
        choices = ((f"{each.caption_in(words)}: {each.brief_in(words)}", each) for each in metrics)
        self.score.offer(choices, usual_metric(scores))

    def choose_score(self, metric: Metric) -> None:
        self.score.choose(metric)
        self.changed.emit()

    def clear(self) -> None:
        """Offer nothing until the run's audits have been read."""
        self._new_audit.hide()
        for card in self.earlier:
            card.hide()

    def show_briefing(self, briefing: Briefing, view: RunView) -> None:
        had_nothing = self._new_audit.isHidden() and all(map(QWidget.isHidden, self.earlier))
        self._show_earlier(briefing)
        scores = view.tally.overall()
        is_exact = bool(scores.items) and not any(scores.awaiting_labels.values())
        usable = [summary for summary in briefing.earlier if not summary.state.is_void]
        lacks_a_judge = bool(scores.items) and not scores.has_verdicts and not is_exact

        if is_exact:
            self.title.setText("This run needs no audit")
            self.introduction.setText(_ALL_LABELLED)
        elif usable:
            self.title.setText("")
            afresh = "You can also start afresh. Your labels are kept, and count."
            self.introduction.setText(afresh if briefing.expected_labels else briefing.outlook)
        elif lacks_a_judge:
            self.title.setText("Find the score with an audit")
            self.introduction.setText(_WITHOUT_A_JUDGE)
        else:
            self.title.setText("Check the judge with an audit")
            self.introduction.setText(_INTRODUCTION)
        self.title.setVisible(bool(self.title.text()))
        self._show_start(briefing, is_another=bool(usable))
        metric: Metric = self.score.value
        words = view.run.words
        checks = f"Score to check: {metric.name_in(words)}. {metric.meaning_in(words)}"
        if metric is Metric.CSS:
            checks += words.fill(" Only answers whose picks are both {safe} can change it.")
        self.checks.setText(checks)
        self.outlook.say(briefing.outlook)
        self.warning.say(briefing.warning, Tone.WARNING)
        self.warning.setVisible(bool(briefing.warning))

        shows_options = self.show_options.isChecked() and not is_exact
        self.options.setVisible(shows_options)
        for control in (self.start, self.show_options):
            control.setVisible(not is_exact)
        for text in (self.checks, self.outlook):
            text.setVisible(shows_options or not (is_exact or usable))
        self.add_judge.setVisible(lacks_a_judge and not usable)
        for step in self._next_steps:
            step.setVisible(is_exact)
        self._new_audit.setVisible(not (is_exact and usable))
        new_step = self._next_steps[0] if is_exact else self.start
        first_step = self.earlier[0] if usable else new_step
        if had_nothing and self.isVisible():
            first_step.setFocus()

    def _show_start(self, briefing: Briefing, is_another: bool) -> None:
        caption = "Start a new audit" if is_another else "Start the audit"
        if labels := briefing.expected_labels:
            caption += f" ({'about ' if self.goal.margin else ''}{counted(labels, 'label')})"
        self.start.setText(caption)
        self.start.setEnabled(bool(labels))
        self.share.setText("Share a new audit…" if is_another else "Share it with colleagues…")
        self.share.setVisible(bool(labels))
        set_tone(self.start, Tone.PLAIN if is_another else Tone.ACCENT)
        self.start_rough.setVisible(briefing.rougher is not None and not is_another)
        if briefing.rougher:
            self._rough_goal, labels = briefing.rougher
            self.start_rough.setText(f"Quicker and rougher (about {counted(labels, 'label')})")
            self.start_rough.setToolTip(tip(_ROUGHER))

    def _ask_to_start(self, goal: Goal) -> None:
        metric = self.score.value
        self._if_sure(partial(self.start_requested.emit, metric, goal, self.blind.isChecked()))

    def _ask_to_share(self) -> None:
        audit = NewAudit(self.score.value, self.goal, self.blind.isChecked())
        # Clearing the page afterwards puts the focus on the card of the audit that has begun.
        share = partial(offer_to_share, self._context, on_shared=self.clear)
        self._if_sure(lambda: share(partial(new_audit, audit=audit)))

    def _if_sure(self, start: Callable[[], object]) -> None:
        if given_up := self._to_confirm.get(self.score.value):
            confirm(self, "New audit", given_up, "Start anew", start)
        else:
            start()

    def _show_earlier(self, briefing: Briefing) -> None:
        self._to_confirm = briefing.to_confirm
        while len(self.earlier) < len(briefing.earlier):
            card = AuditCard(
                self._context, self.continue_requested.emit, self.decide_requested.emit
            )
            self.earlier.append(card)
            self._earlier_cards.addWidget(self.earlier[-1])
        for index, card in enumerate(self.earlier):
            card.setVisible(index < len(briefing.earlier))
            if index < len(briefing.earlier):
                card.show_summary(briefing.earlier[index], leads=index == 0)

    def _toggle_options(self) -> None:
        self.options.setVisible(self.show_options.isChecked())
        self.changed.emit()

    def _show_kind(self) -> None:
        self.range_width.setVisible(self.kind.value == "margin")
        self.budget.setVisible(self.kind.value == "budget")
        self.changed.emit()
