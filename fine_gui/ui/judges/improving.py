"""Takes the steps from a judge's mistakes to a better judge. The dialogs load on first use."""

from functools import partial
from typing import TYPE_CHECKING

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.studies import Study
from fine_gui.ui.context import WindowContext
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.widgets.dialogs import Busy, confirm, tell
from fine_gui.ui.widgets.extras import with_local_support

if TYPE_CHECKING:
    from fine_gui.services.judges.improving import Draft

_IMPROVE = "Improve the judge"


class ImprovementSteps:
    def __init__(self, context: WindowContext) -> None:
        self._context = context
        self._workspace = context.workspace
        self._navigation = context.navigation

    def find_mistakes(self) -> None:
        self._navigation.action_requested.emit("list.likely_mistakes")

    def improve(self, judge: Judge) -> None:
        from fine_gui.services.judges.improving import draft_improvement, why_not_improvable
        from fine_gui.ui.judges.first_prompt_dialog import FirstPromptDialog
        from fine_gui.ui.judges.improve_dialog import ImproveDialog

        context = self._context
        study = self._workspace.study
        view = self._workspace.view
        if not (study and view):
            return
        snapshot = view.snapshot()
        lens = Lens(judge.id, view.lens.reading)

        def show(draft: "Draft") -> None:
            if self._workspace.view is not view:
                return
            dialog = ImproveDialog(context.parent, study, snapshot, draft, self._workspace.masks)
            dialog.saved.connect(self.try_new_version)
            context.present_writing_form(dialog, StudyChanges(runs=True))
            self._workspace.study_closing.connect(dialog.discard)

        if judge.is_placeholder:
            self._navigation.action_requested.emit("judge.add")
        elif view.run.is_control or judge.why_unread:
            context.tell(_IMPROVE, why_not_improvable(view.run, judge))
        elif not any(snapshot.outcomes[at].overridden(lens) for at in snapshot.labels):
            told = (
                f"No label shows a mistake by “{judge.short_name}” yet, so there is nothing to "
                "learn from. Label the answers that it most likely got wrong first."
            )
            tell(context.parent, _IMPROVE, told, {"Find its mistakes": self.find_mistakes})
        elif reason := why_not_improvable(view.run, judge):
            asking = FirstPromptDialog(context.parent, study, snapshot, judge, reason)
            asking.drafted.connect(show)
            asking.threshold_wanted.connect(
                partial(self._navigation.action_requested.emit, "judge.threshold")
            )
            context.present_for_study(asking)
        else:
            Busy(
                context.parent,
                "Reading the judge's mistakes",
                lambda task: draft_improvement(study, snapshot, judge, None, task),
                show,
            )

    def try_new_version(self, judge: Judge) -> None:
        """For one that was just stored on trial. Without labels there is nothing to try it on."""
        self._navigation.screen_requested.emit("Judges")
        if view := self._workspace.view:
            has_labels = bool(view.snapshot(with_outcomes=False).scores.labelled)
            self.offer_calls(judge, only_labelled=judge.is_trial and has_labels)

    def offer_calls(self, judge: Judge, only_labelled: bool = False) -> None:
        """Say how many calls it takes, where they go and what they cost, before any is made."""
        from fine_gui.ui.runs.resume import Offer, ResumeDialog, read_offer

        context = self._context
        view = self._workspace.view
        title = "Try it on the labelled answers" if only_labelled else "Judge the whole run"
        if view is None:
            return
        if context.runs.control:
            context.tell(title, "A run is going on. Let it finish, or stop it.")
            return
        run = view.run

        def show(offer: Offer) -> None:
            def start(max_cost: float | None = None) -> None:
                begin = partial(context.runs.start, run, [judge], max_cost, only_labelled)
                with_local_support(context.parent, offer.work.endpoints, begin)

            if offer.work.endpoints:
                dialog = ResumeDialog(context.parent, offer, None, start, title, judge.short_name)
                context.present_for_study(dialog)
            else:
                start()

        self._workspace.read(lambda study: read_offer(study, run, [judge], only_labelled), show)

    def prove(self, new: Judge, old: Judge) -> None:
        self._navigation.proof_requested.emit(new.id, old.id)

    def adopt(self, judge: Judge) -> None:
        """At once if nothing speaks against it. Otherwise the user hears what does, and decides."""
        from fine_gui.services.proof.proof_states import proofs_of
        from fine_gui.services.ranking.adoption_advice import adoption_doubts

        view = self._workspace.view
        if view is None:
            return
        snapshot = view.snapshot()
        name = judge.short_name
        write = partial(self.adopt_without_asking, view.run, judge)

        def read_doubts(study: Study) -> list[str]:
            return adoption_doubts(snapshot, proofs_of(study, snapshot), judge)

        def ask(doubts: list[str]) -> None:
            if not doubts:
                write()
                return
            told = (
                f"{' '.join(doubts)}\n\nUse “{name}” anyway? It would give this run's scores "
                "everywhere. You can go back to another judge at any time."
            )
            confirm(self._context.parent, "Use this judge", told, "Use it", write)

        if judge.id == view.run.default_judge.id:
            self._context.tell("Use this judge", f"“{name}” is in use already.")
        else:
            self._workspace.read(read_doubts, ask)

    def adopt_without_asking(self, run: Run, judge: Judge) -> None:
        from fine_gui.services.judges.adopting import adopt_judge

        author = self._workspace.annotator
        self._workspace.writer.write(
            lambda study: adopt_judge(study, run, judge, author), changes=StudyChanges(runs=True)
        )

    def set_aside(self, judge: Judge, is_set_aside: bool = True) -> None:
        from fine_gui.services.judges.adopting import set_aside

        author = self._workspace.annotator
        self._workspace.writer.write(
            lambda study: set_aside(study, judge, author, is_set_aside),
            changes=StudyChanges(entries=True),
        )
