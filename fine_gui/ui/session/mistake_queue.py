"""Keeps the order of the likely mistakes current, on a thread of its own."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from fine_gui.domain.errors import Cancelled, FineError
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.workers import Worker

if TYPE_CHECKING:
    from fine_gui.services.mistakes.finder import Finder, Ordering
    from fine_gui.services.mistakes.found import FoundSoFar

_AFTER_A_LABEL_MILLISECONDS = 70  # once the next item is painted, and the filters are counted
_AFTER_REPLIES_MILLISECONDS = 5000  # a run under way brings more, and each rebuild is slow


class _Fit(NamedTuple):
    finder: "Finder"
    ordering: "Ordering"


class _Update(NamedTuple):
    fit: _Fit
    found: "FoundSoFar"


class MistakeQueue(QObject):
    """It does nothing until it is started, and rests while nobody watches it."""

    ordered = Signal()  # there is a new ordering, or none is to be expected
    changed = Signal()  # anything else that the user is told

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._worker = Worker("mistakes", self)
        self.found: FoundSoFar | None = None
        self.problem = ""  # why there is no ordering
        self.is_cancelled = False
        self.refits_after_each_label = False  # for the end of the list, where no batch fills up
        self.task: Task | None = None  # of the work in hand
        self._fit: _Fit | None = None
        self._last_seen: Snapshot | None = None  # the newest that the worker was given
        self._is_started = False
        self._is_watched = False
        self._new_labels: set[int] = set()  # since the last refit began
        self._needs_refit = True
        self._needs_count = True
        self._has_new_replies = False
        # What the task in hand is for
        self._is_refitting = False
        self._is_for_new_replies = False
        self._soon = QTimer(self, singleShot=True, interval=_AFTER_A_LABEL_MILLISECONDS)
        self._soon.timeout.connect(self._work)
        self._after_replies = QTimer(self, singleShot=True, interval=_AFTER_REPLIES_MILLISECONDS)
        self._after_replies.timeout.connect(self._refit)
        workspace.view_closing.connect(self.stop)
        workspace.view_closing.connect(self._forget)
        workspace.lens_changed.connect(self._forget)
        workspace.items_changed.connect(self._note_changes)
        workspace.runs_changed.connect(self._note_new_judges)
        workspace.preferences_changed.connect(self._recount)
        workspace.closing.connect(self._close)

    @property
    def ordering(self) -> "Ordering | None":
        return self._fit.ordering if self._fit else None

    @property
    def is_current(self) -> bool:
        """Whether the ordering knows every label and reply."""
        is_behind = self._needs_refit or self._new_labels or self._has_new_replies
        return self._fit is not None and not (is_behind or self._is_refitting)

    @property
    def is_halted(self) -> bool:
        return self.is_cancelled or bool(self.problem)

    @property
    def is_looking(self) -> bool:
        """Whether the answers are being read, which is the slow part."""
        is_rebuilding = self.task is not None and self._is_for_new_replies
        return self._is_started and (self._fit is None or is_rebuilding) and not self.is_halted

    @property
    def is_busy(self) -> bool:
        return self._worker.busy or self._soon.isActive()

    def start(self) -> None:
        """Bring the ordering up to date, without waiting for a whole batch of labels."""
        self._is_started = True
        self.is_cancelled = False
        self.problem = ""
        if self._new_labels or self._has_new_replies:
            self._needs_refit = True
        self._work_soon()

    def stop(self) -> None:
        """What was learned is kept for the next start."""
        self._is_started = False
        self._drop_task()

    def cancel(self) -> None:
        self.is_cancelled = True
        self._drop_task()
        self.ordered.emit()

    def set_watched(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self._work_soon()

    def _drop_task(self) -> None:
        if self.task:
            self.task.cancel()
            self.task = None
            self._needs_refit |= self._is_refitting
            self._needs_count = True
            self._is_refitting = False

    def _forget(self) -> None:
        self._drop_task()
        self._fit = None
        self._last_seen = None
        self.found = None
        self._needs_refit = True
        self._after_replies.stop()

    def _close(self) -> None:
        self.stop()
        self._worker.close()

    # What calls for work

    def _note_changes(self, changed: Collection[int]) -> None:
        view = self._workspace.view
        if view is None or self._last_seen is None:
            return
        for position in changed:
            self._note_change(self._last_seen.outcomes[position], view.outcomes[position])
        self._work_soon()

    def _note_change(self, before: Outcome, now: Outcome) -> None:
        if now is before:  # only its texts were read
            return
        self._needs_count = True
        if _replies(now) != _replies(before):
            self._note_new_replies()
        is_first_label = before.human.label is None and now.human.label is not None
        if is_first_label:
            self._new_labels.add(now.position)
        elif now.position in self._new_labels and now.human.label is None:
            self._needs_refit = True  # it was undone before the worker saw it
        elif _labelled_as(now) != _labelled_as(before):
            self._needs_refit = True  # an undo, a changed label or an exclusion

    def _note_new_judges(self) -> None:
        view = self._workspace.view
        if view and self._last_seen and view.run != self._last_seen.run:
            self._note_new_replies()

    def _note_new_replies(self) -> None:
        if not self._has_new_replies:
            self._has_new_replies = True
            self._after_replies.start()

    def _refit(self) -> None:
        self._needs_refit = True
        self._work_soon()

    def _recount(self) -> None:
        self.found = None  # it may count labels that are hidden from here on
        self._needs_count = True
        self.changed.emit()
        self._work_soon()

    # The work

    def _work_soon(self) -> None:
        if self._is_started and self._is_watched and not self._soon.isActive():
            self._soon.start()

    def _whose_labels(self) -> str | None:
        return None if self._workspace.shows_others else self._workspace.annotator

    def _has_a_batch(self) -> bool:
        from fine_gui.services.mistakes.finder import LABELS_PER_REFIT

        return len(self._new_labels) >= (1 if self.refits_after_each_label else LABELS_PER_REFIT)

    def _work(self) -> None:
        study = self._workspace.study
        view = self._workspace.view
        if study is None or view is None or self.task or self.is_halted or not self._is_started:
            return
        refits = self._needs_refit or (bool(self._new_labels) and self._has_a_batch())
        if not (refits or self._needs_count):
            return
        snapshot = self._last_seen = view.snapshot()
        self._needs_count = False
        self._is_refitting = refits
        self._is_for_new_replies = refits and self._has_new_replies
        if refits:
            self._needs_refit = False
            self._has_new_replies = False
            self._new_labels = set()
            self._after_replies.stop()
        task = self.task = Task(is_beside_keys=True)
        fit = self._fit
        annotator = self._whose_labels()

        def work() -> _Update:
            now = _refitted(study, snapshot, fit, task) if refits or fit is None else fit
            return _Update(now, now.finder.found_so_far(snapshot, annotator))

        self._worker.submit(
            work,
            lambda update: self._take(update, annotator) if self.task is task else None,
            lambda error: self._fail(error) if self.task is task else None,
        )
        self.changed.emit()

    def _take(self, update: _Update, annotator: str | None) -> None:
        is_reordered = self._is_refitting
        self._is_refitting = False
        self.task = None
        self._fit = update.fit
        if annotator == self._whose_labels():
            self.found = update.found
        if is_reordered:
            self.ordered.emit()
        self.changed.emit()
        self._work_soon()

    def _fail(self, error: BaseException) -> None:
        self._forget()
        if isinstance(error, Cancelled):
            self.is_cancelled = True
        elif isinstance(error, FineError):
            self.problem = str(error)
        else:
            self.problem = "The search for likely mistakes failed."
            self._workspace.failed.emit(error)
        self.ordered.emit()


def _refitted(study: Study, view: Snapshot, before: _Fit | None, task: Task) -> _Fit:
    from fine_gui.services.mistakes.finder import load_finder

    finder = before.finder if before and before.finder.fits(view) else None
    finder = finder or load_finder(study, view, task)
    return _Fit(finder, finder.order(view))


def _replies(outcome: Outcome) -> object:
    return outcome.answer_id, outcome.verdicts, outcome.flags, outcome.forward, outcome.reverse


def _labelled_as(outcome: Outcome) -> object:
    return outcome.human.label, outcome.is_excluded
