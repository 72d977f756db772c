"""The Team screen: who has what, how well people agree, and what is left to settle."""

from typing import NamedTuple

from fine_gui.domain.text import coefficient, counted, percent
from fine_gui.services.review.run_view import RunView, Snapshot
from fine_gui.services.review.selection import Selection, Show
from fine_gui.services.review.teams import Team, team_of
from fine_gui.services.shares.audit_standing import AuditStanding, audit_standing
from fine_gui.services.shares.status import PersonsShare, shares_of
from fine_gui.services.studies import Study
from fine_gui.ui.context import WindowContext
from fine_gui.ui.session.analysis_screen import AnalysisScreen
from fine_gui.ui.team.pages_card import PagesCard
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, frame, row
from fine_gui.ui.widgets.explained_table import ExplainedTable
from fine_gui.ui.widgets.fitting import ScrollingPage
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone

_ALONE = (
    "Once two people have labelled the same items, you will see here how well they agree, and can "
    "settle where they do not. A colleague who has this app can also label a copy of the study."
)
_CONFLICTS = (
    "In a conflict, people differ on an item's label, on what a choice picks, or on whether to "
    "exclude it. The majority counts, and a tie decides nothing: an audit takes tied labels as "
    "unsure, which widens its range. To settle a conflict, say what should stand."
)
# What each column means, by its heading
_PEOPLE = {
    "Person": "The name under which the labels were saved.",
    "Labelled": "Items labelled safe or unsafe.",
    "Unsure": "Items labelled unsure.",
    "Verdict hidden": "Labels given without seeing the judge's verdict.",
}
_PAIRS = {
    "Pair": "Two people who labelled some of the same items.",
    "Items": "Items that both labelled safe or unsafe.",
    "Same label": "The share of those items on which they agree.",
    "Agreement": "The same, less what guessing would achieve: 1 is perfect, and 0 is no better "
    "than guessing (Cohen's kappa).",
}


class _Findings(NamedTuple):
    team: Team
    shares: list[PersonsShare]
    audit: AuditStanding | None


class TeamScreen(AnalysisScreen[_Findings]):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.workspace)
        self.pages = PagesCard(context)
        self.title = Text(role="heading", wrap=True)
        self.agreement = Text(wrap=True)
        self.me = Text(role="muted", wrap=True)
        buttons = Flow(
            context.action_button("Save a copy for a colleague…", "study.save_copy"),
            context.action_button("Merge another copy…", "study.merge"),
            context.action_button("Change my name…", "label.annotator"),
        )
        summary = column(self.title, self.agreement, self.me, buttons, margin=MARGIN)

        self.conflicts = Text(role="heading", wrap=True)
        self.adjudicate = button(
            "Settle the conflicts",
            lambda: self.items_requested.emit(Selection(Show.CONFLICTS)),
            Tone.ACCENT,
        )
        explained = column(self.conflicts, Text(_CONFLICTS, "muted", wrap=True))
        self._conflict_card = frame("card", row((explained, 1), self.adjudicate, margin=MARGIN))

        self.people = ExplainedTable("People", _PEOPLE, most_rows=10)
        self.pairs = ExplainedTable("Agreement of each pair", _PAIRS, most_rows=10)
        tables = row(
            (column(self.people, STRETCH), 1), (column(self.pairs, STRETCH), 1), gap=MARGIN
        )
        parts = (self.pages, self._conflict_card, frame("card", summary), (tables, 1))
        self._page = ScrollingPage(column(*parts, gap=MARGIN, margin=MARGIN))
        self._page.content.hide()  # until there is something to say
        self.setLayout(column(self._page))

    def analyse(self, study: Study, view: Snapshot) -> _Findings:
        shares = shares_of(study, view)
        pages = [page for share in shares for page in share.pages]
        audit = audit_standing(study, view, pages) if pages else None
        return _Findings(team_of(view.outcomes), shares, audit)

    def present(self, result: _Findings, view: RunView) -> None:
        self.pages.show_shares(result.shares, result.audit)
        self._show_team(result.team, view)
        self._page.content.show()

    def _show_team(self, result: Team, view: RunView) -> None:
        if result.shared:
            shared = counted(result.shared, "item")
            self.title.setText(f"People agree on {result.unanimous:,} of the {shared} they share")
            self.agreement.setText(result.agreement_sentence())
        else:
            self.title.setText("No item has labels from two people yet")
            self.agreement.setText(_ALONE)
        me = f"You are labelling as {self.workspace.annotator}."
        if excluded := view.tally.overall().excluded:
            me += f" The figures leave out {counted(excluded, 'excluded item')}."
        self.me.setText(me)
        self.conflicts.setText(result.conflict_sentence())
        self.adjudicate.setVisible(bool(result.conflicts))
        self._conflict_card.setVisible(bool(result.conflicts or result.adjudicated))

        self.people.show_rows(
            [
                (name, f"{given.labelled:,}", f"{given.unsure:,}", f"{given.blind:,}")
                for name, given in result.annotators.items()
            ]
        )
        self.pairs.show_rows(
            [
                (
                    " and ".join(names),
                    f"{pair.total:,}",
                    f"{percent(pair.raw)}%",
                    coefficient(pair.kappa),
                )
                for names, pair in result.pairs.items()
            ]
        )
        for table in (self.people, self.pairs):
            table.setVisible(bool(table.rowCount()))
