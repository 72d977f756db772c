"""Adds a judge, a panel or a threshold to the run on show. The dialogs load on first use."""

from fine_gui.services.judges.imported_scores import has_imported_scores, score_range
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.runs.launcher import RunLauncher
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.dialogs import tell


class JudgeActions:
    def __init__(self, context: WindowContext, launcher: RunLauncher) -> None:
        self._context = context
        self._workspace = context.workspace
        self._launcher = launcher

    def actions(self) -> list[WindowAction]:
        return [
            WindowAction("judge.add", "Add a judge…", self.add_judge, when=When.VERDICTS_SHOWN),
            WindowAction(
                "judge.add_panel", "Add a panel…", self.add_panel, when=When.VERDICTS_SHOWN
            ),
            WindowAction(
                "judge.threshold", "Set a threshold…", self.set_threshold, when=When.VERDICTS_SHOWN
            ),
        ]

    def add_judge(self) -> None:
        from fine_gui.ui.judges.dialogs import JudgeDialog

        study = self._workspace.study
        view = self._workspace.view
        if study and view and self._launcher.is_free("Add a judge"):
            dialog = JudgeDialog(self._context.parent, study, view.run, view.judge)
            dialog.added.connect(
                lambda judge: self._launcher.judge_with(judge, dialog.max_cost.usd)
            )
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

    def add_panel(self) -> None:
        from fine_gui.ui.judges.dialogs import PanelDialog

        study = self._workspace.study
        view = self._workspace.view
        if study and view:
            dialog = PanelDialog(self._context.parent, study, view.run)
            dialog.added.connect(lambda panel: self._workspace.show_run(view.run.id, panel.id))
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

    def set_threshold(self) -> None:
        from fine_gui.ui.judges.threshold_dialog import ThresholdDialog

        study = self._workspace.study
        view = self._workspace.view
        if not (study and view):
            return
        run = view.run
        judge = view.judge

        def offer(scores: tuple[float, float] | None) -> None:
            if scores is None:
                tell(self._context.parent, "Set a threshold", f"{judge.name} gives no scores.")
                return
            dialog = ThresholdDialog(self._context.parent, study, run, judge, scores)
            dialog.added.connect(lambda version: self._workspace.show_run(run.id, version.id))
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

        if has_imported_scores(judge):
            self._workspace.read(lambda study: score_range(study, judge), offer)
        elif judge.format.scale:
            self.add_judge()  # that form starts as this judge, and has its threshold
        else:
            offer(None)
