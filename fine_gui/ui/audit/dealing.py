"""Deals an audit's items on its own thread, and reads no more of the study than it must."""

from collections.abc import Callable

from fine_gui.domain.audits import Audit
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.audit.dealing_ahead import DealtAhead, deal_ahead
from fine_gui.services.audit.warming_up import as_the_audit_sees
from fine_gui.services.mistakes.warm_up_finder import WarmUpFinder
from fine_gui.services.review.run_view import RunView, Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.audit.jobs import AuditJobs
from fine_gui.ui.session.changes import StudyChanges

GetAudit = Callable[[Study, Snapshot], Audit | None]


class AuditDealing:
    def __init__(self, jobs: AuditJobs) -> None:
        self._jobs = jobs
        self._model = WarmUpFinder(Task(is_beside_keys=True))
        self._others_may_have_dealt = False
        self._corrections_checked = 0  # the view's count when the audit was last matched to it
        jobs.worker.closing.connect(self.stop)

    def begin(
        self, view: RunView, get_audit: GetAudit, then: Callable[[DealtAhead | None], object]
    ) -> Task:
        """Deal an audit's first items. The task has a text while a warm-up's model loads."""
        self.stop()
        model = self._model
        self._corrections_checked = view.corrections_seen

        def work(study: Study, view: Snapshot) -> DealtAhead | None:
            audit = get_audit(study, view)
            if audit is None:
                return None
            ahead = deal_ahead(study, audit, view, model, checks=True)
            if ahead.state.is_warming_up:
                # Now, or a later label would wait for it.
                model.load(study, as_the_audit_sees(view, audit))
            return ahead

        # A new audit withdraws the labelling pages of earlier ones, which are entries.
        self._jobs.run(work, then, changes=StudyChanges(audits=True, entries=True))
        return model.task

    def stop(self) -> None:
        """Cancel a model that is loading, and let go of one that is loaded."""
        self._model.task.cancel()
        self._model = WarmUpFinder(Task(is_beside_keys=True))

    def read_again(self) -> None:
        """A command or a teammate may work on the same audit."""
        self._others_may_have_dealt = True

    def deal(self, view: RunView, state: AuditState, then: Callable[[DealtAhead], object]) -> None:
        model = self._model
        before = state.audit
        must_read = self._others_may_have_dealt
        # Checking reads every item, which a mere label does not call for.
        checks = state.is_of_other_replies or view.corrections_seen != self._corrections_checked
        self._others_may_have_dealt = False
        self._corrections_checked = view.corrections_seen

        def work(study: Study, view: Snapshot) -> DealtAhead:
            audit = auditing.as_stored_now(study, before) if must_read else before
            has_frozen = audit.id != before.id
            return deal_ahead(study, audit, view, model, checks=checks or has_frozen)

        def changes(dealt: DealtAhead) -> StudyChanges:
            """Other screens show an audit's estimate only once it is finished."""
            after = dealt.state.audit
            if after.id != before.id:
                return StudyChanges(audits=True)
            # After reading others' draws, ours cannot be told from them, so the poll reports all.
            draws = 0 if must_read else len(after.dealt) - len(before.dealt)
            return StudyChanges(
                audits=dealt.state.estimate.done != state.estimate.done, own_audit_draws=draws
            )

        self._jobs.run(work, then, changes=changes, with_outcomes=checks or before.is_warming_up)
