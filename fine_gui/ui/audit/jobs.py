"""The audit's own thread, so that no label waits behind an interval."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from fine_gui.domain.errors import Cancelled
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.workers import Worker

T = TypeVar("T")


class _AuditWorker(Worker):
    closing = Signal()  # the moment to cancel long work, as closing waits for it

    def close(self) -> None:
        self.closing.emit()
        super().close()


class AuditJobs(QObject):
    finished = Signal()  # after each job's result has been taken
    failed = Signal(object)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.worker = _AuditWorker("audit", self)

    def run(
        self,
        work: Callable[[Study, Snapshot], T],
        then: Callable[[T], object],
        *,
        changes: StudyChanges | Callable[[T], StudyChanges] | None = None,
        with_outcomes: bool = True,
    ) -> None:
        """Work that writes must say what it `changes`. A result for another run is dropped."""
        study = self._workspace.study
        view = self._workspace.view
        if study is None or view is None:
            return
        snapshot = view.snapshot(with_outcomes=with_outcomes)

        def done(result: T) -> None:
            if self._workspace.view is view:
                then(result)
            self.finished.emit()

        def failed(error: BaseException) -> None:
            if isinstance(error, Cancelled):  # the user has left
                self.finished.emit()
            else:
                self.failed.emit(error)

        if changes is None:
            self.worker.submit(lambda: work(study, snapshot), done, failed)
        else:
            self._workspace.writer.write(
                lambda study: work(study, snapshot),
                changes=changes,
                on_done=done,
                on_error=failed,
                submit=self.worker.submit,
            )
