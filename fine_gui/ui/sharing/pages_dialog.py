"""What the dialogs that write labelling pages have in common."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted, excerpt
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shares.requests import BETWEEN_NAMES
from fine_gui.services.shares.sharing import Written
from fine_gui.services.studies import Study, default_annotator
from fine_gui.services.tasks import Task
from fine_gui.ui.context import WindowContext
from fine_gui.ui.session.changes import StudyChanges
from fine_gui.ui.transfer.saved_files import file_stem, open_outside, usual_folder
from fine_gui.ui.widgets.basic import button, row
from fine_gui.ui.widgets.dialogs import choose_folder, tell
from fine_gui.ui.widgets.form_dialog import FormDialog

_PAGES_NAMED = 8
_HARMFUL = (
    "The pages hold the questions and answers in full, including any harmful text, and anyone who "
    "gets one can read it."
)
_NEXT = (
    "Next, send each person their own page, by mail or chat. They open it in a browser, label, and "
    "press “Send back”, which saves a small file. When they send you that file, drop it on this "
    "window. The Team screen shows what has come back."
)


class NamesField(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText="Names with commas between them: legal, clinic, policy")

    @property
    def names(self) -> list[str]:
        names = (" ".join(part.split()) for part in BETWEEN_NAMES.split(self.text()))
        return [name for name in names if name]


class PagesDialog(FormDialog):
    def __init__(self, context: WindowContext, title: str, verb: str) -> None:
        super().__init__(context.parent, title, verb, width=680)
        study = context.workspace.study
        view = context.workspace.view
        assert study and view
        self._context = context
        self._study = study
        self._view = view
        self.folder = QLineEdit(str(usual_folder(study) / file_stem(view.run.name, "pages")))
        self.folder.setAccessibleName("Folder for the pages")
        self._folder_row = row((self.folder, 1), button("Choose…", self._choose_folder))
        self.start.setDefault(True)

    def present(self) -> None:
        self._context.workspace.view_closing.connect(self.reject)
        self._context.present_writing_form(self, StudyChanges(audits=True, entries=True))

    def _choose_folder(self) -> None:
        choose_folder(self, "Folder for the pages", lambda path: self.folder.setText(str(path)))

    def _sender(self) -> str:
        """A login name, such as "root", would tell people nothing."""
        name = self._context.workspace.annotator
        return "" if name == default_annotator() else name

    def _chosen_folder(self) -> Path:
        written = self.folder.text().strip()
        if not written:
            raise FineError("Choose a folder for the pages.")
        try:
            return usual_folder(self._study) / Path(written).expanduser()
        except RuntimeError as error:  # a name after ~ that is no user's
            raise FineError(f"There is no folder {excerpt(written)}.") from error

    def _write(self, write: Callable[[Study, Snapshot, Task], Written]) -> None:
        work = partial(write, self._study, self._view.snapshot())
        self.work("Writing the pages", work, partial(_tell_of_pages, self._context))


def _tell_of_pages(context: WindowContext, written: Written) -> None:
    title = "Labelling pages"
    if not written.pages:
        context.tell(title, "\n\n".join([written.sentence(), *written.notices]))
        return
    lines = [
        f"{page.person}: {path.name} ({counted(len(page.items), 'item')})"
        for path, page in written.pages[:_PAGES_NAMED]
    ]
    if more := len(written.pages[_PAGES_NAMED:]):
        lines.append(f"And {more:,} more.")
    paragraphs = [written.sentence(), "\n".join(lines), " ".join(written.notices), _HARMFUL, _NEXT]
    offers = {"Show the folder": partial(open_outside, written.pages[0].path.parent)}
    tell(context.parent, title, "\n\n".join(filter(None, paragraphs)), offers)
