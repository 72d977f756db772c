"""Starts a presentation, a report or a check against limits. Each part loads on first use."""

from collections.abc import Callable
from functools import partial

from fine_gui.services.review.run_view import RunView
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.widgets.dialogs import present
from fine_gui.ui.workers import Worker


class Presenter:
    def __init__(self, context: WindowContext, painter: Worker) -> None:
        self._context = context
        self._workspace = context.workspace
        self._painter = painter

    def actions(self) -> list[WindowAction]:
        return [
            WindowAction(
                "show.report",
                "Report…",
                self.report,
                when=When.VERDICTS_SHOWN,
                keys=("Ctrl+Shift+E",),
            ),
            WindowAction(
                "show.slides",
                "Present",
                self.present,
                when=When.VERDICTS_SHOWN,
                keys=("Ctrl+Shift+P", "F11"),
            ),
            WindowAction("run.gate", "Check against limits…", self.gate, when=When.VERDICTS_SHOWN),
        ]

    def present(self) -> None:
        from fine_gui.services.findings.slide_deck import Talk, prepare_talk
        from fine_gui.ui.present.stage import Stage

        def show(talk: Talk) -> None:
            stage = Stage(self._context.parent, self._workspace, talk, self._painter)
            self._workspace.verdicts_seen.update(each.outcome.answer_id for each in talk.examples)
            stage.finished.connect(stage.deleteLater)
            stage.setModal(True)
            stage.showFullScreen()

        def prepare() -> None:
            if view := self._workspace.view:
                snapshot = view.snapshot()
                self._workspace.read(lambda study: prepare_talk(study, snapshot), show)

        self._confirm_examples(then=prepare)

    def report(self) -> None:
        from fine_gui.ui.transfer.report_dialog import ReportDialog

        def choose() -> None:
            study = self._workspace.study
            view = self._workspace.view
            if study and view:
                runs = self._workspace.runs
                removed = self._workspace.removed_runs
                dialog = ReportDialog(self._context.parent, study, view, runs, removed)
                self._context.present_for_study(dialog)

        self._confirm_examples(then=choose)

    def gate(self) -> None:
        from fine_gui.ui.gate.dialog import GateDialog

        def show() -> None:
            study = self._workspace.study
            view = self._workspace.view
            if study and view:
                runs = self._workspace.runs
                dialog = GateDialog(self._context.parent, study, view.snapshot(), runs)
                go_to = self._context.navigation.screen_requested.emit
                dialog.audit_requested.connect(lambda: go_to("Audit"))
                self._context.present_for_study(dialog)

        self._context.when_saved(show)

    def _confirm_examples(self, then: Callable[[], object]) -> None:
        """Offer candidates where no person has confirmed an example. Go on once all is saved."""
        from fine_gui.services.findings.examples import Example, examples_to_confirm
        from fine_gui.ui.present.confirm_examples import ConfirmExamplesDialog

        context = self._context

        def offer(view: RunView, candidates: list[Example]) -> None:
            if self._workspace.view is not view:
                return
            if not candidates:
                then()
                return
            dialog = ConfirmExamplesDialog(
                context.parent, self._workspace, context.saver, candidates
            )
            dialog.accepted.connect(lambda: context.when_saved(then))
            present(dialog)

        def look() -> None:
            if view := self._workspace.view:
                snapshot = view.snapshot()
                self._workspace.read(
                    lambda study: examples_to_confirm(study, snapshot), partial(offer, view)
                )

        context.when_saved(look)
