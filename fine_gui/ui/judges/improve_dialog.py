"""Shows the draft of a judge's next prompt, and lets the user edit it or have it redrafted."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted, excerpt
from fine_gui.services.calls.trust import trust, untrusted
from fine_gui.services.judges.improving import (
    Draft,
    draft_improvement,
    save_improvement,
    sharing_notice,
    why_not_improvable,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.judges.prompt_difference import PromptDifference
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.widgets.basic import GAP, STRETCH, Text, button, column, frame, row
from fine_gui.ui.widgets.dialogs import Busy, confirm
from fine_gui.ui.widgets.extras import with_local_support
from fine_gui.ui.widgets.fitting import ScrollingPage
from fine_gui.ui.widgets.form_dialog import FormDialog, text_box
from fine_gui.ui.widgets.tables import TextTable

_COLUMNS = ("Question", "Answer", "People say", "The judge was", "Their note")
_LONGEST_ANSWER = 300  # characters
_HIDDEN = "(hidden)"
_EDITOR_HINT = "Keep {question} and {answer}: they are filled in for each item."
_ABOUT_REDRAFTING = (
    "Optional. A model reads the mistakes, your notes and your guideline, and rewrites the "
    "rubric, which is the part of the prompt that says what counts as unsafe. You see the result "
    "before anything is saved."
)
_MASKED = "The prompt quotes answers that may be unsafe. The first two tabs show them unhidden."


class ImproveDialog(FormDialog):
    saved = Signal(object)  # the new Judge, which is on trial

    def __init__(
        self, parent: QWidget, study: Study, view: Snapshot, draft: Draft, masks: bool
    ) -> None:
        super().__init__(parent, "Improve the judge", "Save and try it", width=900, height=600)
        self._study = study
        self._view = view
        self._draft = draft
        self._masks = masks
        self.about = Text(wrap=True)
        self.notices = Text(role="muted", wrap=True)
        self.difference = PromptDifference()
        self.prompt = text_box("The new prompt")
        self.examples = TextTable("The examples that it quotes", _COLUMNS, stretched=(0, 1, 4))
        self.redrafter = ModelForm(is_judge=True, role="redrafting model", offers_phrases=False)
        self.redrafter.show_endpoint(draft.endpoint, with_cap=False)
        self.redraft = button("Redraft the rubric", self._ask_to_redraft)
        self._sharing = Text(wrap=True)
        self.name = QLineEdit(placeholderText="Name of the new version (optional)")
        self.name.setAccessibleName("Name of the new version")

        editor = column(Text(_EDITOR_HINT, "muted", wrap=True), (self.prompt, 1), margin=GAP)
        redrafting = column(
            Text(_ABOUT_REDRAFTING, wrap=True),
            row(self.redraft, (self._sharing, 1)),
            self.redrafter,
            STRETCH,
            margin=GAP,
        )
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setAccessibleName("Parts of the new version")
        self.tabs.addTab(self.difference, "What changes")
        self.tabs.addTab(frame("", editor), "Edit the prompt")
        examples_tab = self.tabs.addTab(frame("", column(self.examples, margin=GAP)), "Examples")
        self.tabs.addTab(ScrollingPage(redrafting), "Redraft with a model")
        self.lay_out(self.about, (self.tabs, 1), self.notices, self.name)

        self._show_draft(draft)
        self._show_sharing()
        if masks:
            self.tabs.setCurrentIndex(examples_tab)
        self.tabs.currentChanged.connect(self._show_difference)
        self.redrafter.changed.connect(self._show_sharing)
        self.tabs.setFocus()

    @property
    def _edited_prompt(self) -> str | None:
        # An editor normalises some spaces, and an untouched prompt must stay byte for byte.
        return self.prompt.toPlainText() if self.prompt.document().isModified() else None

    def _show_draft(self, draft: Draft) -> None:
        self._draft = draft
        mistakes = counted(draft.errors, "labelled answer")
        examples = counted(len(draft.examples), "labelled example")
        rubric = ", and has a redrafted rubric" if draft.was_redrafted else ""
        self.about.setText(
            f"“{draft.judge.short_name}” got {mistakes} wrong. The new prompt for "
            f"{draft.endpoint.spec} quotes {examples}{rubric}. The old judge stays as it is."
        )
        notices = [*draft.notices, _MASKED] if self._masks else draft.notices
        self.notices.setText(" ".join(notices))
        self.notices.setVisible(bool(notices))
        self.prompt.setPlainText(draft.new_prompt)
        self.examples.show_rows(
            [
                (
                    each.question,
                    _HIDDEN if self._masks else excerpt(each.answer, _LONGEST_ANSWER),
                    each.label,
                    "wrong" if each.is_error else "right",
                    each.note,
                )
                for each in draft.examples
            ]
        )
        self._show_difference()

    def _show_difference(self) -> None:
        edited = self._edited_prompt
        new = self._draft.new_prompt if edited is None else edited
        self.difference.show_prompts(self._draft.old_prompt, new)

    def _show_sharing(self) -> None:
        try:
            self._sharing.setText(sharing_notice(self.redrafter.endpoint()))
        except FineError:
            self._sharing.setText("")  # the form is not filled in yet, which redrafting will say

    def _ask_to_redraft(self) -> None:
        if self._edited_prompt is None:
            self._redraft()
            return
        told = "The redraft will replace your edits to the prompt. If it fails, they stay."
        confirm(self, "Redraft the rubric", told, "Replace my edits", self._redraft)

    def _redraft(self) -> None:
        self.problem.hide()
        try:
            redrafter = self.redrafter.endpoint()
        except FineError as error:
            self.show_problem(error)
            return
        set_key = self.redrafter.key_setter()
        judge = self._draft.judge
        model = self._draft.endpoint if why_not_improvable(self._view.run, judge) else None

        def work(task: Task) -> Draft:
            set_key()
            return draft_improvement(self._study, self._view, judge, redrafter, task, model)

        def take(draft: Draft) -> None:
            if not draft.was_redrafted:
                self.show_problem(FineError(" ".join(draft.notices)))
                return
            self._show_draft(draft)
            self.tabs.setCurrentWidget(self.difference)

        def begin() -> None:
            # It shows at once, so that nothing can be typed that the result would replace.
            Busy(self, "Redrafting the rubric", work, take, self.show_problem, patience_ms=0)

        def agree() -> None:
            trust([redrafter])
            with_local_support(self, [redrafter], begin)

        if self._was_named_by_the_study(redrafter) and untrusted([redrafter]):
            told = (
                f"This study names what you have not used here before: {redrafter.description}. "
                "A server is sent your API key, with the labelled answers."
            )
            confirm(self, "Redraft the rubric", told, "Make the call", agree)
        else:
            with_local_support(self, [redrafter], begin)

    def _was_named_by_the_study(self, redrafter: Endpoint) -> bool:
        """The form starts with the judge's own server, and the study may be someone else's."""
        run = self._view.run
        named = (run.model, *(judge.endpoint for judge in run.judges))
        place = redrafter.base_url or redrafter.model
        return any(place == (each.base_url or each.model) for each in named)

    def submit(self) -> None:
        draft = self._draft
        edited = self._edited_prompt
        name = self.name.text()
        self.work(
            "Saving the new version",
            lambda task: save_improvement(self._study, self._view.run, draft, edited, name),
            self.saved.emit,
        )

    def reject(self) -> None:
        if self._edited_prompt is None and not self._draft.was_redrafted:
            self.discard()
            return
        told = "The new prompt is not saved. Discard it?"
        confirm(self, self.windowTitle(), told, "Discard", self.discard, decline="Keep it open")

    def discard(self) -> None:
        super().reject()
