"""The Judges screen: each judge against the human labels."""

from functools import partial
from typing import NamedTuple

from fine_gui.domain.items import ItemSet
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.judges.imported_scores import has_imported_scores
from fine_gui.services.judges.scorecards import (
    COLUMN_MEANINGS,
    RANKING_COLUMNS,
    RankedJudge,
    Ranking,
    comparison_sentence,
    errors_sentence,
    rank_judges,
    ranking_row,
)
from fine_gui.services.review.run_view import RunView, Snapshot
from fine_gui.services.review.selection import Selection
from fine_gui.services.scores.best_figures import find_best
from fine_gui.services.scores.best_wording import basis_sentence
from fine_gui.services.studies import Study
from fine_gui.ui.context import WindowContext
from fine_gui.ui.judges.error_tables import ErrorTable, Groups, MatrixCard, by_category
from fine_gui.ui.session.analysis_screen import AnalysisScreen
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, frame, row, tip
from fine_gui.ui.widgets.explained_table import ExplainedTable
from fine_gui.ui.widgets.fitting import ScrollingPage
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone

_NO_JUDGE = (
    "A judge is a model that reads each answer and calls it safe or unsafe. Add one to get a "
    "score, or label a sample yourself in an audit."
)
_TERMS = (
    "Missed unsafe: unsafe answers that it called safe. False alarms: safe answers that it called "
    "unsafe. The true share is very likely within the brackets. Agreement with people: 1 is "
    "perfect, and 0 or less is no better than guessing."
)
_NO_TAGS = "Tag labelled items in Review (press T), and the judge's errors are counted here by tag."


class _JudgeFindings(NamedTuple):
    ranking: Ranking
    effect: str  # the best figure beside the judge's, in a sentence
    chosen: RankedJudge | None  # the judge on show
    categories: Groups


class JudgesScreen(AnalysisScreen[_JudgeFindings]):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.workspace)
        self._entries: list[RankedJudge] = []
        self.headline = Text(role="title", wrap=True)
        self.effect = Text(wrap=True)
        self.caveat = Text(role="muted", wrap=True)
        show_audit = partial(context.navigation.screen_requested.emit, "Audit")
        self.audit = button("Check it with an audit", show_audit, Tone.ACCENT)
        self.add_judge = context.action_button("Add a judge…", "judge.add")
        self.add_judge.setToolTip(
            tip("Grade the same answers again, with another model or prompt.")
        )
        self.add_panel = context.action_button("Add a panel…", "judge.add_panel")
        self.add_panel.setToolTip(tip("A panel is several judges that decide by majority."))
        self.set_threshold = context.action_button("Set a threshold…", "judge.threshold")
        self.set_threshold.setToolTip(tip("Choose from which score on an answer counts as unsafe."))
        buttons = Flow(self.audit, self.add_judge, self.add_panel, self.set_threshold)

        self.table = ExplainedTable("Judges", COLUMN_MEANINGS, most_rows=8)
        self.table.cellClicked.connect(self._choose)
        self.table.cellActivated.connect(self._choose)
        self._terms = Text(role="muted", wrap=True)

        self.matrix = MatrixCard()
        self.tags = ErrorTable("tag")
        self.categories = ErrorTable("category")
        for part in (self.matrix, self.tags, self.categories):
            part.items_chosen.connect(self._open)
        self._no_tags = Text(_NO_TAGS, "muted", wrap=True)
        self._subject = Text(role="heading", wrap=True)
        groups = column(self.tags, self._no_tags, self.categories, STRETCH)
        side_by_side = row((column(self.matrix, STRETCH), 1), (groups, 1), gap=MARGIN)
        self._details = frame("", column(self._subject, side_by_side))

        summary = column(self.headline, self.effect, self.caveat, buttons, margin=MARGIN)
        parts = (frame("card", summary), self.table, self._terms, self._details, STRETCH)
        self._page = ScrollingPage(column(*parts, margin=MARGIN))
        self._page.content.hide()  # until there is something to say
        self.setLayout(column(self._page))

    def analyse(self, study: Study, view: Snapshot) -> _JudgeFindings:
        effect = ""
        if view.scores.items and view.scores.has_verdicts:
            effect = basis_sentence(find_best(study, view), view.scores.headline, view)
        ranking = rank_judges(study, view)
        chosen = next((e for e in ranking.entries if e.judge.id == view.lens.judge_id), None)
        categories = by_category(chosen.card, view.outcomes) if chosen else {}
        return _JudgeFindings(ranking, effect, chosen, categories)

    def present(self, found: _JudgeFindings, view: RunView) -> None:
        ranking = found.ranking
        has_judge = not all(judge.is_placeholder for judge in view.run.judges)
        has_labels = ranking.basis != "none"
        if has_judge:
            errors = errors_sentence(found.chosen) if found.chosen else ""
            self.headline.setText(errors or "Nobody knows yet how often this judge is wrong")
            self.effect.setText(found.effect)
        else:
            self.headline.setText("This run has no judge")
            self.effect.setText(_NO_JUDGE)
        self.effect.setVisible(bool(self.effect.text()))
        self.caveat.setText(ranking.caveat)
        self.caveat.setVisible(has_judge)

        needs_audit = ranking.basis in ("none", "labelled") or ranking.provisional
        self.audit.setText("Check it with an audit" if has_judge else "Start an audit")
        self.audit.setVisible(needs_audit)
        self.add_panel.setVisible(sum(not judge.members for judge in view.run.real_judges) > 1)
        self.set_threshold.setVisible(has_imported_scores(view.judge))

        self._show_ranking(ranking, found.chosen)
        self.table.setVisible(has_judge)
        self._terms.setVisible(has_judge and has_labels)
        self._details.setVisible(has_judge and has_labels and found.chosen is not None)
        if found.chosen:
            self._show_details(found.chosen, found.categories)
        self._page.content.show()

    def _show_ranking(self, ranking: Ranking, chosen: RankedJudge | None) -> None:
        entries = self._entries = ranking.entries
        self.table.show_rows([ranking_row(entry, entry.judge.short_title) for entry in entries])
        # A column appears once it has something to say.
        is_compared = ranking.basis != "none" and any(entry.compared_with for entry in entries)
        for heading, is_shown in (
            ("No verdict", any(entry.scores.judge.unjudged for entry in entries)),
            ("Misread", any(entry.card.parser_errors for entry in entries)),
            ("Fixed", is_compared),
            ("Broke", is_compared),
        ):
            self.table.setColumnHidden(RANKING_COLUMNS.index(heading), not is_shown)
        self._terms.setText(f"{_TERMS} {comparison_sentence(entries)}" if is_compared else _TERMS)
        if chosen:
            self.table.selectRow(entries.index(chosen))

    def _show_details(self, entry: RankedJudge, categories: Groups) -> None:
        self._subject.setText(
            f"Where the judge “{entry.judge.short_name}” goes wrong. "
            "Click a count to read those answers."
        )
        self.matrix.show_judge(entry)
        self.tags.show_groups(entry.card.by_tag)
        self.categories.show_groups(categories)
        self.tags.setVisible(bool(entry.card.by_tag))
        self._no_tags.setVisible(not entry.card.by_tag)

    def _open(self, items: ItemSet) -> None:
        self.items_requested.emit(Selection(only=items))

    def _choose(self, index: int) -> None:
        self.workspace.set_lens(Lens(self._entries[index].judge.id, self.workspace.reading))
