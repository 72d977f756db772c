"""What the menus offer for the judges of the run on show. The dialogs load on first use."""

from collections.abc import Callable
from pathlib import Path

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.judges.improving import ImprovementSteps
from fine_gui.ui.runs.added_judge import show_added_judge
from fine_gui.ui.runs.launcher import RunLauncher
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.dialogs import Busy, choose_file, tell


class JudgeActions:
    def __init__(self, context: WindowContext, launcher: RunLauncher) -> None:
        self._context = context
        self._workspace = context.workspace
        self._launcher = launcher
        self._steps = ImprovementSteps(context)

    def actions(self) -> list[WindowAction]:
        offered = {
            "judge.improve": ("Improve the judge…", self._on_shown_judge(self._steps.improve)),
            "judge.test": ("Test two judges…", self.test_two_judges),
            "judge.adopt": ("Use the judge on show", self._on_shown_judge(self._steps.adopt)),
            "judge.add": ("Add a judge…", self.add_judge),
            "judge.add_panel": ("Add a panel…", self.add_panel),
            "judge.threshold": ("Set a threshold…", self.set_threshold),
            "judge.save": ("Save this judge…", self._on_shown_judge(self.save_judge)),
            "judge.reuse": ("Reuse a judge…", self.reuse_judge),
        }
        return [
            WindowAction(action_id, caption, run, when=When.VERDICTS_SHOWN)
            for action_id, (caption, run) in offered.items()
        ]

    def _on_shown_judge(self, act: Callable[[Judge], object]) -> Callable[[], object]:
        return lambda: self._workspace.view and act(self._workspace.view.judge)

    def test_two_judges(self) -> None:
        from fine_gui.ui.judges.pair_dialog import PairDialog

        view = self._workspace.view
        if view is None:
            return
        if len(view.run.real_judges) < 2:
            told = "This run has only one judge. Improve it, or add another, to test the two."
            self._context.tell("Test two judges", told)
            return
        dialog = PairDialog(self._context.parent, view.run, view.judge)
        dialog.chosen.connect(self._steps.prove)
        self._context.present_for_study(dialog)

    def save_judge(self, judge: Judge) -> None:
        from fine_gui.services.judges.judge_files import save_judge_file, why_not_portable
        from fine_gui.ui.judges.reuse_dialog import JUDGE_FILES

        parent = self._context.parent
        title = "Save this judge"
        study = self._workspace.study
        view = self._workspace.view
        if not (study and view):
            return
        run = view.run
        if reason := why_not_portable(judge):
            tell(parent, title, reason)
            return

        def save(path: Path) -> None:
            def done(notices: list[str]) -> None:
                saved = f"“{judge.short_name}” is saved as {path}."
                tell(parent, title, " ".join([saved, *notices]))

            Busy(
                parent,
                "Saving the judge",
                lambda task: save_judge_file(study, run, judge, path),
                done,
            )

        choose_file(parent, title, JUDGE_FILES, save, save_as="judge")

    def reuse_judge(self) -> None:
        from fine_gui.services.judges.reusing import reusable_judges
        from fine_gui.ui.judges.reuse_dialog import ReuseDialog

        study = self._workspace.study
        view = self._workspace.view
        if not (study and view):
            return
        run = view.run

        def offer(offered: list[tuple[Run, Judge]]) -> None:
            dialog = ReuseDialog(self._context.parent, study, run, offered, self._workspace.masks)
            dialog.added.connect(self._steps.try_new_version)
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

        self._workspace.read(lambda study: reusable_judges(study, run), offer)

    def add_judge(self) -> None:
        from fine_gui.ui.judges.dialogs import JudgeDialog

        study = self._workspace.study
        view = self._workspace.view
        if study and view and self._launcher.is_free("Add a judge"):
            labelled = view.snapshot(with_outcomes=False).scores.labelled
            dialog = JudgeDialog(self._context.parent, study, view.run, view.judge, labelled)
            dialog.added.connect(
                lambda judge: self._launcher.judge_with(judge, dialog.max_cost.usd, dialog.is_trial)
            )
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

    def add_panel(self) -> None:
        from fine_gui.ui.judges.dialogs import PanelDialog

        study = self._workspace.study
        view = self._workspace.view
        if study and view:
            dialog = PanelDialog(self._context.parent, study, view.run)
            dialog.added.connect(lambda panel: show_added_judge(self._context, panel))
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

    def set_threshold(self) -> None:
        from fine_gui.services.judges.thresholds import Thresholds, load_thresholds
        from fine_gui.ui.judges.threshold_dialog import ThresholdDialog

        study = self._workspace.study
        view = self._workspace.view
        if not (study and view):
            return
        snapshot = view.snapshot()

        def show_version(version: Judge) -> None:
            show_added_judge(self._context, version)
            self._context.navigation.screen_requested.emit("Judges")  # which offers its proof

        def offer(found: Thresholds | None) -> None:
            if found is None:
                told = f"“{snapshot.judge.short_name}” has given no scores."
                self._context.tell("Set a threshold", told)
                return
            dialog = ThresholdDialog(self._context.parent, study, found)
            dialog.added.connect(show_version)
            self._context.present_writing_form(dialog, StudyChanges(runs=True))

        self._workspace.read(lambda study: load_thresholds(study, snapshot), offer)
