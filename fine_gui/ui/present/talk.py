"""One presentation, from its preparation to its end: it keeps the stage supplied."""

from enum import Enum

from PySide6.QtCore import QObject

from fine_gui.domain.runs import Run
from fine_gui.reports.story import ExampleSlide
from fine_gui.services.findings.presentation import (
    Presentation,
    prepare_presentation,
    runs_side_by_side,
)
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.review.run_view import RunView
from fine_gui.services.tasks import Task
from fine_gui.ui.context import WindowContext
from fine_gui.ui.present.example_chooser import choose_title_and_examples
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.present.try_dialog import TryDialog
from fine_gui.ui.widgets.dialogs import Busy, abandon_work, present, show_error


class _Scope(Enum):
    """Whom the story is about, in the order in which A steps through them."""

    BESIDE_OTHERS = "this run first"
    ALL = "all the runs"
    ALONE = "this run alone"

    @property
    def next(self) -> "_Scope":
        every = list(_Scope)
        return every[(every.index(self) + 1) % len(every)]


class Talk(QObject):
    def __init__(self, context: WindowContext, view: RunView) -> None:
        super().__init__(context.parent)
        self.is_over = False
        self._context = context
        self._view = view
        self._runs: list[Run] = []  # it and those beside it, once they have been read
        self._scope = _Scope.BESIDE_OTHERS
        self._stage: Stage | None = None
        self._busy: Busy[tuple[list[Run], Presentation]] | None = None
        context.workspace.study_closing.connect(self._end)

    def begin(self) -> None:
        talks = self._context.parent.findChildren(Talk)
        if all(talk is self or talk.is_over for talk in talks):
            self._prepare(self._scope)
        else:  # the key was pressed twice
            self._end()

    def _prepare(self, scope: _Scope) -> None:
        study = self._context.workspace.study
        if study is None or self._busy:
            return
        view = self._view.snapshot()
        known = self._runs

        def prepare(task: Task) -> tuple[list[Run], Presentation]:
            runs = known or runs_side_by_side(study, view, task)
            request = StoryRequest(
                [view.run] if scope is _Scope.ALONE else runs,
                view.judge.id,
                view.lens.reading,
                leads_with_first=scope is not _Scope.ALL,
            )
            return runs, prepare_presentation(study, request, task)

        self._busy = Busy(
            self._stage or self._context.parent,
            "Preparing the slides",
            prepare,
            lambda prepared: self._show(*prepared, scope),
            self._fail,
        )

    def _fail(self, error: BaseException) -> None:
        self._busy = None
        show_error(self._stage or self._context.parent, error)
        if self._stage is None:
            self._end()

    def _show(self, runs: list[Run], presentation: Presentation, scope: _Scope) -> None:
        self._busy = None
        self._runs = runs
        self._scope = scope
        self._context.workspace.verdicts_seen.update(
            slide.answer_id
            for slide in presentation.story.slides
            if isinstance(slide, ExampleSlide)
        )
        runs_key = scope.next.value if len(runs) > 1 else ""
        if self._stage:
            self._stage.show_presentation(presentation, runs_key)
            return
        self._stage = stage = Stage(self._context.parent, presentation, runs_key)
        stage.question_requested.connect(self._try_a_question)
        stage.chooser_requested.connect(self._choose)
        stage.other_runs_toggled.connect(self._toggle_other_runs)
        stage.finished.connect(self._end)
        stage.setModal(True)
        stage.showFullScreen()

    def _try_a_question(self) -> None:
        assert self._stage
        dialog = TryDialog(self._stage, self._view.snapshot())
        dialog.answered.connect(self._stage.add_example)
        present(dialog)

    def _choose(self) -> None:
        assert self._stage
        choose_title_and_examples(
            self._context,
            self._stage,
            then=lambda _: self._prepare(self._scope),
        )

    def _toggle_other_runs(self) -> None:
        self._prepare(self._scope.next)

    def _end(self) -> None:
        self.is_over = True
        if self._busy:
            self._busy.abandon()
            self._busy = None
        if stage := self._stage:
            self._stage = None
            abandon_work(stage)
            stage.hide()
            stage.deleteLater()
        self.deleteLater()
