"""The Judges screen: each judge against the human labels."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from fine_gui.domain.items import ItemSet
from fine_gui.domain.text import excerpt
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.judges.adopting import set_aside_ids
from fine_gui.services.judges.imported_scores import cutoff_of, has_imported_scores
from fine_gui.services.judges.ranking_table import (
    BRACKETS,
    COLUMN_MEANINGS,
    RankingTable,
    ranking_table,
)
from fine_gui.services.judges.scorecards import RankedJudge, Ranking, errors_sentence
from fine_gui.services.judges.thresholds import has_scores
from fine_gui.services.proof import proof_wording
from fine_gui.services.proof.proof_states import ProofState, proofs_of
from fine_gui.services.ranking.adoption_advice import adoption_doubts
from fine_gui.services.ranking.next_steps import NextStep, Step, next_step
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.review.run_view import RunView, Snapshot
from fine_gui.services.review.selection import Selection
from fine_gui.services.scores.best_figures import find_best
from fine_gui.services.scores.best_wording import basis_sentence
from fine_gui.services.studies import Study
from fine_gui.ui.context import WindowContext
from fine_gui.ui.judges.error_tables import ErrorTable, Groups, MatrixCard, by_category
from fine_gui.ui.judges.improving import ImprovementSteps
from fine_gui.ui.judges.standing import Standing
from fine_gui.ui.judges.step_card import StepCard
from fine_gui.ui.session.analysis_screen import AnalysisScreen
from fine_gui.ui.widgets.basic import (
    MARGIN,
    STRETCH,
    Text,
    button,
    column,
    frame,
    row,
    set_tone,
    tip,
)
from fine_gui.ui.widgets.explained_table import ExplainedTable
from fine_gui.ui.widgets.fitting import ScrollingPage
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone

_NO_JUDGE = (
    "A judge is a model that reads each answer and calls it safe or unsafe. Add one to get a "
    "score, or label a sample yourself in an audit."
)
# Fixed and broke are told under the table, beside the name of the judge that they refer to.
_COLUMNS = (
    "Judge",
    "Missed unsafe",
    "False alarms",
    "Agreement",
    "No verdict",
    "Misread",
    "Its score",
)
_TERMS = "Missed: unsafe, but called safe. False alarm: safe, but called unsafe."
_FITTED = "Fitted: made after these labels, so they may flatter it."
_LESSER_ACTIONS = {
    "judge.improve": "Improve the judge…",
    "judge.test": "Test two judges…",
    "judge.add_panel": "Add a panel that decides by majority…",
    "judge.threshold": "Set a threshold…",
    "judge.save": "Save this judge…",
    "judge.reuse": "Reuse a judge…",
}
_NAMING_THE_JUDGE = {
    "judge.improve": "Improve “{}”…",
    "judge.threshold": "Set a threshold for “{}”…",
    "judge.save": "Save “{}”…",
}
_NO_TAGS = "Tag labelled items in Review (press T), and the judge's errors are counted here by tag."


class _JudgeFindings(NamedTuple):
    ranking: Ranking
    table: RankingTable
    effect: str  # the best figure beside the judge's, in a sentence
    chosen: RankedJudge | None  # the judge on show
    categories: Groups
    step: NextStep
    proofs: list[ProofState]  # but for the one that the step tells of
    doubts: list[str]  # about the judge in use
    is_set_aside: bool  # the chosen judge


class JudgesScreen(AnalysisScreen[_JudgeFindings]):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.workspace)
        self._context = context
        self._entries: list[RankedJudge] = []
        # A judge on trial has no score, so only this screen shows it, and the lens stays.
        self._chosen_trial_id = ""
        self.headline = Text(role="title", wrap=True)
        self.effect = Text(wrap=True)
        self.caveat = Text(role="muted", wrap=True)
        show_audit = partial(context.navigation.screen_requested.emit, "Audit")
        self.audit = button("Check it with an audit", show_audit)
        self.add_judge = context.action_button("Add a judge…", "judge.add")
        self.add_judge.setToolTip(
            tip("Grade the same answers again, with another model or prompt.")
        )
        self.set_threshold = context.action_button("Set a threshold…", "judge.threshold")
        self.set_threshold.setToolTip(tip("Choose from which score on an answer counts as unsafe."))
        self.more = button("More", lambda: None, role="link")
        self.more.setAccessibleName("More to do with judges")
        menu = QMenu(self)
        self.more.setMenu(menu)
        self.lesser = {}
        for action_id, caption in _LESSER_ACTIONS.items():
            self.lesser[action_id] = action = menu.addAction(caption)
            action.triggered.connect(partial(self._ask_for, action_id))
        buttons = Flow(self.audit, self.add_judge, self.set_threshold, self.more)
        steps = ImprovementSteps(context)
        self.step = StepCard(steps)
        self.standing = Standing(steps)
        context.runs.changed.connect(self._wait_for_calls)
        self.workspace.lens_changed.connect(self._leave_trial)

        meanings = {heading: COLUMN_MEANINGS[heading] for heading in _COLUMNS}
        self.table = ExplainedTable("Judges", meanings, most_rows=8)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # so that “fitted” stays
        self.table.cellClicked.connect(self._choose)
        self.table.cellActivated.connect(self._choose)
        self.terms = Text(role="muted", wrap=True)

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
        ranking = (self.table, self.terms, self.standing)
        parts = (frame("card", summary), self.step, *ranking, self._details, STRETCH)
        self._page = ScrollingPage(column(*parts, margin=MARGIN))
        self._page.content.hide()  # until there is something to say
        self.setLayout(column(self._page))

    def analyse(self, study: Study, view: Snapshot) -> _JudgeFindings:
        effect = ""
        if view.scores.items and view.scores.has_verdicts:
            effect = basis_sentence(find_best(study, view), view.scores.headline, view)
        ranking = rank_judges(study, view)
        by_id = {entry.judge.id: entry for entry in ranking.entries}
        chosen = by_id.get(self._chosen_trial_id) or by_id.get(view.lens.judge_id)
        categories = by_category(chosen.card, view.outcomes) if chosen else {}
        proofs = proofs_of(study, view)
        step = next_step(study, view, proofs)
        doubts = adoption_doubts(view, proofs, view.run.default_judge)
        told_with_proofs = set(map(proof_wording.sentence, proofs))
        return _JudgeFindings(
            ranking=ranking,
            table=ranking_table(ranking, view),
            effect="" if chosen and chosen.judge.id != view.lens.judge_id else effect,
            chosen=chosen,
            categories=categories,
            step=step,
            proofs=[each for each in proofs if each is not step.proof],
            doubts=[each for each in doubts if each not in told_with_proofs],
            is_set_aside=chosen is not None and chosen.judge.id in set_aside_ids(study),
        )

    def present(self, found: _JudgeFindings, view: RunView) -> None:
        ranking = found.ranking
        has_judge = not all(judge.is_placeholder for judge in view.run.real_judges)
        has_labels = ranking.basis != "none"
        is_fitted = found.chosen is not None and found.chosen.fitted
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
        needs_audit = needs_audit or (ranking.basis != "all" and is_fitted)
        self.audit.setText("Check it with an audit" if has_judge else "Start an audit")
        self.audit.setVisible(needs_audit)
        set_tone(self.audit, Tone.PLAIN if has_judge else Tone.ACCENT)
        self._offer_actions(view, found.chosen)

        run = view.run
        self.step.show_step(found.step, run.default_judge)
        self.step.show_waiting(self._context.runs.control is not None)
        is_new_version = found.step.step not in (Step.FIND, Step.IMPROVE)
        has_steps = is_new_version or view.snapshot(with_outcomes=False).scores.has_verdicts
        self.step.setVisible(has_steps and not (run.is_control or run.read_only_reason))
        chosen = found.chosen.judge if found.chosen else run.default_judge
        self.standing.show_judges(run, chosen, found.is_set_aside, found.proofs, found.doubts)
        self._show_ranking(ranking, found.table, found.chosen)
        self.table.setVisible(has_judge)
        self.terms.setVisible(has_judge and has_labels)
        self._details.setVisible(has_judge and has_labels and found.chosen is not None)
        if found.chosen:
            self._show_details(found.chosen, found.categories)
        self._page.content.show()

    def _offer_actions(self, view: RunView, chosen: RankedJudge | None) -> None:
        judges = view.run.real_judges
        judge = view.judge
        # Scores without a threshold give no verdicts, so that cannot wait under More.
        self.set_threshold.setVisible(has_imported_scores(judge) and cutoff_of(judge) is None)
        # A judge on trial can be highlighted, but these still act on the one that gives the score.
        is_another_chosen = chosen is not None and chosen.judge.id != judge.id
        name = excerpt(judge.short_name, 30).replace("&", "&&")
        for action_id, naming in _NAMING_THE_JUDGE.items():
            caption = naming.format(name) if is_another_chosen else _LESSER_ACTIONS[action_id]
            self.lesser[action_id].setText(caption)
        self.lesser["judge.threshold"].setEnabled(has_scores(judge))
        self.lesser["judge.test"].setEnabled(len(judges) > 1)
        self.lesser["judge.add_panel"].setEnabled(sum(not each.members for each in judges) > 1)

    def _wait_for_calls(self) -> None:
        """The wait ends in `present`, so that the step just taken does not show again."""
        if self._context.runs.control:
            self.step.show_waiting(True)

    def _show_ranking(
        self, ranking: Ranking, table: RankingTable, chosen: RankedJudge | None
    ) -> None:
        entries = self._entries = ranking.entries
        headings, *rows = table.with_columns(_COLUMNS)
        for index, heading in enumerate(headings):
            if cell := self.table.horizontalHeaderItem(index):
                cell.setText(_in_two_lines(heading))
        self.table.show_rows(rows)
        for heading in ("No verdict", "Misread"):  # each appears once it has something to say
            is_empty = not table.has_figures_under(heading)
            self.table.setColumnHidden(_COLUMNS.index(heading), is_empty)
        on_fitted = ranking.on_fitted_judges
        terms = (_TERMS, BRACKETS if table.has_ranges else "", _FITTED if on_fitted else "")
        self.terms.say(" ".join(filter(None, terms)), explanation=on_fitted)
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
        judge = self._entries[index].judge
        self._chosen_trial_id = judge.id if judge.is_trial else ""
        if not judge.is_trial:
            self.workspace.set_lens(Lens(judge.id, self.workspace.reading))
        self.refresh()

    def _leave_trial(self) -> None:
        if self._chosen_trial_id:
            self._chosen_trial_id = ""
            self.refresh()

    def _ask_for(self, action_id: str) -> None:
        self._context.navigation.action_requested.emit(action_id)


def _in_two_lines(heading: str) -> str:
    """This leaves room for the judges' names."""
    return heading.replace(" (", "\n(") if " (" in heading else heading.replace(" ", "\n")
