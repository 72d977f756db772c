"""Shows what the files from labelling pages would change, applies them, and says what is next."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from fine_gui.domain.text import counted, excerpt
from fine_gui.services.shares.returning import (
    ReturnedChanges,
    Standing,
    apply_returned,
    preview_returned,
    standings_after,
)
from fine_gui.services.transfer.label_files.applying import Applied, Effect, OutOfDate
from fine_gui.ui.context import WindowContext
from fine_gui.ui.transfer.label_file_table import WHAT_HAPPENS, EffectsTable
from fine_gui.ui.widgets.basic import Text
from fine_gui.ui.widgets.dialogs import Busy, tell
from fine_gui.ui.widgets.form_dialog import FormDialog
from fine_gui.ui.widgets.theme import Tone

_NOTHING_NEW = "There is nothing new to apply."
_HIDDEN = "The labels are not listed while you label blind, so that they cannot sway you."


def nothing_new_message(changes: ReturnedChanges) -> str:
    """Empty if there is anything to apply, or any row worth a look."""
    if changes.new_entries or changes.worth_showing():
        return ""
    there = changes.counts()[Effect.UNCHANGED]
    sentences = [*changes.notices, _NOTHING_NEW]
    if there:
        sentences.insert(0, f"The study has the {counted(there, 'label')} of {changes.name}.")
    return " ".join(sentences)


class ReturnedFilesDialog(FormDialog):
    """It asks nothing: each page's record says whose labels they are, and for which run."""

    def __init__(
        self,
        context: WindowContext,
        changes: ReturnedChanges,
        paths: Sequence[Path],
        is_blind: Callable[[], bool],
    ) -> None:
        names = excerpt(changes.name) if len(paths) == 1 else counted(len(paths), "file")
        super().__init__(context.parent, f"Apply {names}", "Apply", width=940, height=560)
        assert context.workspace.study
        self._context = context
        self._study = context.workspace.study
        self._paths = paths
        self._is_blind = is_blind
        self.whose = Text(excerpt(changes.whose_labels(), 300), "heading", wrap=True)
        self.explanation = Text(role="muted", wrap=True)
        self.table = EffectsTable("File")
        self.notices = Text(wrap=True)
        self.lay_out(self.whose, self.explanation, (self.table, 1), self.table.detail, self.notices)
        self.start.setDefault(True)
        self._show(changes)
        if self.table.isHidden():
            self.shrink_to_content()
            self.start.setFocus()

    def _show(self, changes: ReturnedChanges) -> None:
        self._changes = changes
        is_blind = self._is_blind()
        rows = [] if is_blind else changes.worth_showing()
        notices = [*changes.notices, *self.table.show_effects(rows)]
        if is_blind:
            notices.append(_HIDDEN)
        self.table.setVisible(bool(rows))
        self.notices.say("\n".join(notices), Tone.WARNING)
        self.notices.setVisible(bool(notices))
        self.explanation.setText(WHAT_HAPPENS if changes.new_entries else _NOTHING_NEW)
        self.summary.setText(changes.summary())
        self.start.setEnabled(bool(changes.new_entries))

    def submit(self) -> None:
        me = self._context.workspace.annotator
        work = partial(apply_returned, self._study, self._changes, me)
        then = partial(_tell_outcome, self._context, self._changes, self._is_blind)
        self.work("Applying labels", work, then)

    def show_problem(self, error: BaseException) -> None:
        super().show_problem(error)
        if isinstance(error, OutOfDate):
            self.start.setEnabled(False)
            compare = partial(preview_returned, self._study, self._paths)
            Busy(self, "Comparing with the study", compare, self._show, self.show_problem)


def _tell_outcome(
    context: WindowContext, changes: ReturnedChanges, is_blind: Callable[[], bool], applied: Applied
) -> None:
    title = "Labels applied"

    def show(standings: list[Standing]) -> None:
        paragraphs = [text for standing in standings for text in standing.paragraphs]
        offers = {}
        if not is_blind():  # which allows no other screen
            show_screen = partial(_show_screen, context, standings[0].run.id)
            if standings[0].audit:
                offers["Go to Audit"] = partial(show_screen, "Audit")
            offers["Go to Team"] = partial(show_screen, "Team")
        tell(context.parent, title, "\n\n".join([applied.sentence(), *paragraphs]), offers)

    context.workspace.read(
        lambda study: standings_after(study, changes),
        show,
        on_failure=lambda: context.tell(title, applied.sentence()),
    )


def _show_screen(context: WindowContext, run_id: str, screen: str) -> None:
    view = context.workspace.view
    show = partial(context.navigation.screen_requested.emit, screen)
    if view and view.run.id == run_id:
        show()
    else:
        context.workspace.show_run(run_id, then=show)
