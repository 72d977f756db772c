"""Starts a presentation, a report or a check against limits. Each part loads on first use."""

from collections.abc import Callable
from functools import partial

from fine_gui.services.review.run_view import RunView
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.present.report_kinds import BRIEF, SLIDES, WEB_PAGE, ReportKind
from fine_gui.ui.widgets.dialogs import confirm, present


class Presenter:
    def __init__(self, context: WindowContext) -> None:
        self._context = context
        self._workspace = context.workspace

    def actions(self) -> list[WindowAction]:
        action = partial(WindowAction, when=When.VERDICTS_SHOWN)
        return [
            action("export.slides", "Save slides…", partial(self.report, SLIDES)),
            action("export.brief", "Save a one-page brief…", partial(self.report, BRIEF)),
            action(
                "show.report", "Report…", partial(self.report, WEB_PAGE), keys=("Ctrl+Shift+E",)
            ),
            action("show.slides", "Present", self.present, keys=("F11", "Ctrl+Shift+P")),
            action("run.gate", "Check against limits…", self.gate),
        ]

    def present(self) -> None:
        from fine_gui.services.findings.examples import lost_example_notices
        from fine_gui.ui.present.talk import Talk

        def begin() -> None:
            if view := self._workspace.view:
                Talk(self._context, view).begin()

        def warn(lost: list[str]) -> None:
            if lost:
                confirm(self._context.parent, "Present", "\n\n".join(lost), "Present anyway", begin)
            else:
                begin()

        def look_for_lost_examples() -> None:
            self._workspace.read_for_view(lost_example_notices, lambda _, lost: warn(lost))

        self._confirm_examples(then=look_for_lost_examples)

    def report(self, kind: ReportKind) -> None:
        from fine_gui.ui.present.report_dialog import open_report_dialog

        choose = partial(open_report_dialog, self._context, kind)
        if kind.has_examples:
            self._confirm_examples(then=choose)
        else:
            self._context.when_saved(choose)

    def gate(self) -> None:
        from fine_gui.ui.gate.dialog import GateDialog

        def show() -> None:
            study = self._workspace.study
            view = self._workspace.view
            if study and view:
                runs = self._workspace.runs
                dialog = GateDialog(self._context.parent, study, view.snapshot(), runs)
                dialog.audit_requested.connect(self._context.navigation.audit_requested)
                self._context.present_for_study(dialog)

        self._context.when_saved(show)

    def _confirm_examples(self, then: Callable[[], object]) -> None:
        """Offer candidates where no person has confirmed an example. Go on once all is saved."""
        from fine_gui.services.findings.examples import Example
        from fine_gui.services.findings.story.example_choices import example_choices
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
                    lambda study: example_choices(study, snapshot).to_confirm, partial(offer, view)
                )

        context.when_saved(look)
