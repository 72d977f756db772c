"""All that a feature gets of the window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.session.label_saver import LabelSaver
from fine_gui.ui.session.run_controller import RunController
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.widgets.basic import button
from fine_gui.ui.widgets.dialogs import present, tell
from fine_gui.ui.widgets.theme import Tone

if TYPE_CHECKING:
    from fine_gui.ui.widgets.form_dialog import FormDialog


class Navigation(QObject):
    """Features ask here to be taken somewhere, and the window listens."""

    screen_requested = Signal(str)  # the screen's name
    items_requested = Signal(object)  # a Selection, to be listed in Review
    position_requested = Signal(int)  # the item of the run on show that Review should show
    action_requested = Signal(str)  # the action's id
    audit_requested = Signal(str, object)  # the id of a run, and the Metric to offer an audit of
    proof_requested = Signal(str, str)  # the ids of a new judge and of the one to test it against
    work_given_up = Signal()  # if a study was made for that work, the window should go back

    # What the window says in return
    screen_shown = Signal(str)  # the screen's name
    position_shown = Signal(object)  # of the item that Review shows; None if it lists nothing
    blind_changed = Signal(bool)  # whether a blind audit is hiding the verdicts
    auditing_changed = Signal(bool)  # whether an audit, blind or not, is asking for labels
    label_missed = Signal()  # a label key was pressed while no item was on show
    exported = Signal()  # the user has written an export


@dataclass(frozen=True, slots=True)
class WindowContext:
    parent: QWidget  # for dialogs
    workspace: Workspace
    saver: LabelSaver
    runs: RunController
    navigation: Navigation

    def tell(self, title: str, text: str) -> None:
        tell(self.parent, title, text)

    def when_saved(self, then: Callable[[], object]) -> None:
        """Go on once every label is committed, or the user has given up on those that fail."""
        self.saver.when_saved(self.parent, then)

    def present_for_study(self, dialog: QDialog, modal: bool = True) -> None:
        """Show a dialog that closes when the study does."""
        self.workspace.study_closing.connect(dialog.reject)
        present(dialog, modal)

    def present_writing_form(
        self, dialog: "FormDialog", changes: StudyChanges | Callable[[Any], StudyChanges]
    ) -> None:
        """Show a form whose work writes to the study, and makes these changes."""
        dialog.start_work = partial(self.workspace.writer.write_with_progress, changes=changes)
        self.present_for_study(dialog)

    def action_button(self, caption: str, action_id: str, tone: Tone = Tone.PLAIN) -> QPushButton:
        return button(caption, partial(self.navigation.action_requested.emit, action_id), tone)
