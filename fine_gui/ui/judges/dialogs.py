"""Adds a judge, or a panel of judges, to a run."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from fine_gui.domain.errors import Cancelled, FineError
from fine_gui.domain.runs import PHRASES, Judge, Run
from fine_gui.services import judging
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.dialogs import Busy, abandon_work, describe
from fine_gui.ui.judges.check import offer_check
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.run_controller import with_local_support
from fine_gui.ui.theme import Tone
from fine_gui.ui.widgets import MARGIN, STRETCH, Text, button, column, row


class _AddDialog(QDialog):
    added = Signal(object)  # the Judge

    def __init__(self, parent: QWidget, title: str, study: Study, run: Run) -> None:
        super().__init__(parent)
        self.study, self.run = study, run
        self.setWindowTitle(title)
        self.name = QLineEdit(placeholderText="Name (optional)")
        self.name.setAccessibleName("Name")
        self.problem = Text(wrap=True)
        self.problem.hide()
        self.finished.connect(lambda: abandon_work(self))

    def store(self, add: Callable[[Task], Judge]) -> None:
        def stored(judge: Judge) -> None:
            self.accept()
            self.added.emit(judge)

        Busy(self, "Adding the judge", add, stored, self.show_problem)

    def show_problem(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.problem.say(describe(error), Tone.UNSAFE)
            self.problem.show()


class JudgeDialog(_AddDialog):
    def __init__(self, parent: QWidget, study: Study, run: Run, like: Judge) -> None:
        """The form starts as the judge `like`, so that one change makes its next version."""
        super().__init__(parent, "Add a judge", study, run)
        self.resize(960, 480)
        is_model = like.is_callable and not like.is_baseline
        self.form = ModelForm(is_judge=True)
        self.prompt = QPlainTextEdit(tabChangesFocus=True)
        self.prompt.setPlainText(like.template if is_model else run.prompts.judge)
        self.prompt.setAccessibleName("Judge prompt")
        self._template = like.template if is_model else run.prompts.judge
        self.calls = Text(role="heading")
        self.start = button("Judge the answers", self._start, Tone.ACCENT)
        hint = "{question} and {answer} are filled in. A changed prompt or model is a new version."
        prompt = column(Text("Prompt", "heading"), (self.prompt, 1), Text(hint, "muted", wrap=True))
        footer = row((self.calls, 1), button("Cancel", self.reject), self.start)
        body = row((column((self.form, 1), self.name), 1), (prompt, 1), gap=MARGIN)
        self.setLayout(column((body, 1), self.problem, footer, margin=MARGIN))
        self.form.changed.connect(self._show_kind)
        self.form.check_requested.connect(self._check)
        if is_model:
            self.form.show_endpoint(like.endpoint)
            self.name.setText("" if like.family == like.endpoint.spec else like.family)
        elif any(judge.is_baseline for judge in run.judges) and self.form.kind.value == PHRASES:
            self.form.kind.setCurrentIndex(1)  # the run has the baseline already
        self._show_kind()

    @property
    def template(self) -> str:
        # An editor normalises some spaces, and an untouched prompt must stay byte for byte.
        edited = self.prompt.document().isModified()
        return self.prompt.toPlainText() if edited else self._template

    def _show_kind(self) -> None:
        is_baseline = self.form.kind.value == PHRASES
        self.prompt.setEnabled(not is_baseline)
        calls = "No calls" if is_baseline else f"Up to {self.run.item_count:,} calls to the judge"
        self.calls.setText(f"{calls}. The tested model is not asked again.")

    def _check(self) -> None:
        run, template = self.run, self.template
        offer_check(
            self,
            self.form,
            run.item_count,
            lambda task: (judging.load_items(self.study, run), template),
            judging.Limits(run.concurrency, run.timeout),
            self.show_problem,
        )

    def _start(self) -> None:
        try:
            endpoint, set_key = self.form.endpoint(), self.form.key_setter()
        except FineError as error:
            self.show_problem(error)
            return
        template, name = self.template, self.name.text()

        def add(task: Task) -> Judge:
            set_key()
            return judging.add_judge(self.study, self.run, endpoint, template, name)

        with_local_support(self, [endpoint], lambda: self.store(add))


class PanelDialog(_AddDialog):
    def __init__(self, parent: QWidget, study: Study, run: Run) -> None:
        super().__init__(parent, "Add a panel", study, run)
        self.members = QListWidget()
        self.members.setAccessibleName("Members")
        self._choices = [
            (j.id, QListWidgetItem(j.title, self.members)) for j in run.judges if not j.members
        ]
        for _, choice in self._choices:
            choice.setCheckState(Qt.CheckState.Checked)
        hint = "A panel says what more than half of its members say; a tie is unjudged."
        self.start = button("Add panel", self._start, Tone.ACCENT)
        footer = row(STRETCH, button("Cancel", self.reject), self.start)
        self.setLayout(
            column(
                Text(hint, wrap=True), self.members, self.name, self.problem, footer, margin=MARGIN
            )
        )

    def _start(self) -> None:
        members = [
            id_ for id_, choice in self._choices if choice.checkState() is Qt.CheckState.Checked
        ]
        name = self.name.text()
        self.store(lambda task: judging.add_panel(self.study, self.run, members, name))
