"""One presentation, from its preparation to its end: it keeps the stage supplied."""

from functools import partial

from PySide6.QtCore import QObject

from fine_gui.reports.story import ExampleSlide
from fine_gui.services.findings.presentation import (
    Presentation,
    prepare_presentation,
    runs_side_by_side,
)
from fine_gui.services.findings.story.request import StoryRequest
from fine_gui.services.review.run_view import RunView
from fine_gui.ui.context import WindowContext
from fine_gui.ui.present.example_chooser import choose_title_and_examples
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.present.try_dialog import TryDialog
from fine_gui.ui.widgets.dialogs import Busy, abandon_work, present, show_error


class Talk(QObject):
    def __init__(self, context: WindowContext, view: RunView) -> None:
        super().__init__(context.parent)
        self.is_over = False
        self._context = context
        self._view = view
        self._runs = runs_side_by_side(view.run, context.workspace.runs)
        self._is_side_by_side = True
        self._stage: Stage | None = None
        self._busy: Busy[Presentation] | None = None
        context.workspace.study_closing.connect(self._end)

    def begin(self) -> None:
        talks = self._context.parent.findChildren(Talk)
        if all(talk is self or talk.is_over for talk in talks):
            self._prepare(is_side_by_side=True)
        else:  # the key was pressed twice
            self._end()

    def _prepare(self, *, is_side_by_side: bool) -> None:
        study = self._context.workspace.study
        if study is None or self._busy:
            return
        view = self._view
        runs = self._runs if is_side_by_side else [view.run]
        request = StoryRequest(runs, view.judge.id, view.lens.reading, leads_with_first=True)
        self._busy = Busy(
            self._stage or self._context.parent,
            "Preparing the slides",
            partial(prepare_presentation, study, request),
            partial(self._show, is_side_by_side=is_side_by_side),
            self._fail,
        )

    def _fail(self, error: BaseException) -> None:
        self._busy = None
        show_error(self._stage or self._context.parent, error)
        if self._stage is None:
            self._end()

    def _show(self, presentation: Presentation, *, is_side_by_side: bool) -> None:
        self._busy = None
        self._is_side_by_side = is_side_by_side
        self._context.workspace.verdicts_seen.update(
            slide.answer_id
            for slide in presentation.story.slides
            if isinstance(slide, ExampleSlide)
        )
        runs_key = ""
        if len(self._runs) > 1:
            runs_key = "this run alone" if is_side_by_side else "all runs"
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
            then=lambda _: self._prepare(is_side_by_side=self._is_side_by_side),
        )

    def _toggle_other_runs(self) -> None:
        self._prepare(is_side_by_side=not self._is_side_by_side)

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
