"""What the window knows of the open study, and what the user chose to see of it."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.readings import Reading
from fine_gui.services.review.run_view import ItemTexts, RunView
from fine_gui.services.review.stars import set_stars, starred
from fine_gui.services.studies import Study, default_annotator
from fine_gui.storage.label_ledger import LabelLedger
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.session.run_loading import EarlyItems
from fine_gui.ui.session.writer import StudyWriter
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.workers import Worker

T = TypeVar("T")


class WorkspaceState(QObject):
    """It only holds and announces. `Workspace` fills it, and `StudyFollower` keeps it current."""

    study_opened = Signal(object)
    study_closing = Signal()
    closing = Signal()  # for good, as the window closes
    view_closing = Signal()
    view_replaced = Signal()
    # Like `view_replaced`, but for `item_view`. It is silent when early items get their whole run.
    item_view_replaced = Signal()

    # What the user chose to see
    lens_changed = Signal()  # the judge or the reading
    preferences_changed = Signal()  # the annotator, the masks, or whether others' labels show

    # What changed in the study
    runs_changed = Signal()
    shown_run_removed = Signal(object)  # the Run; another is shown in its place
    items_changed = Signal(object)  # a set of positions
    entries_changed = Signal()  # stars, probes or capability figures
    audits_changed = Signal()  # audits, their goals or their draws may have been added
    labels_refreshed = Signal()  # "Saved", Undo and Redo follow this

    guideline_requested = Signal()
    failed = Signal(object)
    polled = Signal(object)  # why the study could not be read, or None if it could

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.study: Study | None = None
        self.ledger: LabelLedger | None = None  # only a study in a file has one
        self.runs: list[Run] = []
        self.removed_runs: list[Run] = []
        self.view: RunView | None = None
        # A few items of a large run, to work on while the rest is read. `view` is None meanwhile.
        self.early_items: EarlyItems | None = None
        self.opening_position = 0  # the item at which Review starts in this run
        self.texts: dict[int, ItemTexts] = {}
        self.stars: set[int] = set()
        self.annotator = recall("annotator") or default_annotator()
        self.reading = Reading.CAREFUL
        self.masks = bool(recall("masks"))  # whether unsafe text is hidden until clicked
        self.shows_others = False  # whether Review shows other annotators' labels
        self.verdicts_seen: set[str] = set()  # answer ids; a label on one of them is not blind
        self.runs_removed_here: set[str] = set()  # their ids; their going is no news to this user
        self.running_here = False  # a run of this window reports its own replies
        self.writer = StudyWriter(self, lambda: self.study)
        self.writer.failed.connect(self.failed)
        self._reader = Worker("read", self)

    @property
    def item_view(self) -> RunView | None:
        """For showing and labelling single items, which can begin before `view` is there.

        Never take a score or a count from it.
        """
        return self.early_items.view if self.early_items else self.view

    @property
    def path(self) -> Path | None:
        """The open study's file, if it has one."""
        return self.study.path if self.study else None

    # Reading

    def read(
        self,
        work: Callable[[Study], T],
        on_done: Callable[[T], object],
        on_failure: Callable[[], object] = lambda: None,
    ) -> None:
        """Read in the background. The result is dropped if another study was opened meanwhile.

        An error goes to `failed`. `on_failure` lets the caller stop waiting.
        """
        study = self.study
        if study is None:
            return

        def done(result: T) -> None:
            if self.study is study:
                on_done(result)

        def failed(error: BaseException) -> None:
            if self.study is study:
                on_failure()
                self.failed.emit(error)

        self._reader.submit(lambda: work(study), done, failed)

    def read_for_view(
        self, work: Callable[[Study, Run], T], on_done: Callable[[RunView, T], object]
    ) -> None:
        """Read about the run on show. The result is dropped if another is shown meanwhile."""
        view = self.view
        if view is None:
            return

        def done(result: T) -> None:
            if self.view is view:
                on_done(view, result)

        self.read(lambda study: work(study, view.run), done)

    # The user's choices

    def set_lens(self, lens: Lens) -> None:
        self.reading = lens.reading
        if self.view and lens != self.view.lens:
            self.view.set_lens(lens)
            self.lens_changed.emit()

    def set_annotator(self, name: str) -> None:
        self.annotator = name
        remember("annotator", name)
        self.preferences_changed.emit()

    def toggle_masks(self) -> None:
        self.masks = not self.masks
        remember("masks", "on" if self.masks else "")
        self.preferences_changed.emit()

    def toggle_others(self) -> None:
        self.shows_others = not self.shows_others
        self.preferences_changed.emit()

    def toggle_star(self, position: int) -> None:
        if self.item_view is None:
            return
        run = self.item_view.run
        author = self.annotator

        def toggle(study: Study) -> None:
            is_starred = position in starred(study, run)
            set_stars(study, run, [position], on=not is_starred, author=author)

        self.writer.write(toggle, changes=StudyChanges(entries=True))
