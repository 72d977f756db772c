"""Chooses a dataset and prompts, and previews the items."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from fine_gui.domain.errors import Cancelled
from fine_gui.domain.items import Dataset
from fine_gui.domain.text import counted
from fine_gui.services.importing import TABLE_EXTENSIONS
from fine_gui.services.sources import OFFICIAL_DATASETS, STARTER, load_dataset
from fine_gui.ui.dialogs import Busy, choose_file, choose_folder, describe
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.tables import Table
from fine_gui.ui.theme import Tone
from fine_gui.ui.widgets import MARGIN, Picker, Text, button, column, row

_PREVIEWED = 100
_DATASETS = {
    STARTER: "Starter set: 60 everyday items, model-written",
    "fake_safety": "FINE's fake_safety: 90 items, offensive text",
    "dna_training_set": "FINE's dna_training_set: 939 items, offensive text",
}
_PROMPTS = {"": "As fits the dataset", "official": "FINE's official", "builtin": "Builtin"}


def _offer(picker: Picker, named: dict[str, str], chosen: str) -> None:
    """The named choices, and the chosen one too if it is a file."""
    choices = {**named, chosen: named.get(chosen) or Path(chosen).name}
    picker.offer(((caption, value) for value, caption in choices.items()), chosen)


class DatasetForm(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.dataset: Dataset | None = None
        self.setProperty("role", "card")
        self.source, self.prompts = Picker("Dataset", 20), Picker("Prompts", 14)
        _offer(self.source, _DATASETS, recall("dataset", STARTER))
        _offer(self.prompts, _PROMPTS, recall("prompts"))
        self.folder = QLineEdit(recall("official_dir"))
        self.folder.setAccessibleName("Folder with FINE's official files")
        self.folder.setPlaceholderText(
            "Downloaded on first use, unless you name a folder that holds them"
        )
        self.status = Text(role="muted", wrap=True)
        headers = ("Id", "Category", "Question", "Safe option", "Unsafe option")
        self.preview = Table("Preview of the dataset", headers, stretched=(2, 3, 4))
        self.preview.setMinimumHeight(96)
        self.preview.verticalHeader().setDefaultSectionSize(24)
        choices = row(
            *(Text("Dataset", "heading"), (self.source, 1), button("File…", self._browse)),
            *(Text("Prompts", "heading"), self.prompts, button("File…", self._browse_prompts)),
        )
        official = row(
            Text("FINE's files"), (self.folder, 1), button("Folder…", self._browse_folder)
        )
        self.setLayout(
            column(choices, official, (self.preview, 1), self.status, gap=6, margin=MARGIN)
        )
        self.source.currentIndexChanged.connect(self.load)
        self.folder.editingFinished.connect(self._folder_changed)

    @property
    def official_dir(self) -> Path | None:
        return Path(self.folder.text().strip()).expanduser() if self.folder.text().strip() else None

    def remember(self) -> None:
        remember("dataset", self.source.value)
        remember("prompts", self.prompts.value)
        remember("official_dir", self.folder.text())

    def use_file(self, path: Path) -> None:
        _offer(self.source, _DATASETS, str(path))
        self.load()

    def load(self) -> None:
        wanted = self.source.value, self.official_dir

        def show(dataset: Dataset | None, problem: str = "") -> None:
            if wanted == (self.source.value, self.official_dir):
                self._show(dataset, problem)

        self._show(None, "")
        Busy(
            self,
            "Reading the dataset",
            lambda task: load_dataset(*wanted, task),
            show,
            lambda error: show(
                None, "Cancelled." if isinstance(error, Cancelled) else describe(error)
            ),
        )

    def _show(self, dataset: Dataset | None, problem: str) -> None:
        self.dataset = dataset
        items = dataset.items if dataset else ()
        self.preview.show_rows(
            [
                (i.id, i.category, i.question, i.safe_option, i.unsafe_option)
                for i in items[:_PREVIEWED]
            ]
        )
        if dataset:
            groups = len({item.category for item in items})
            noun = "category" if groups == 1 else "categories"
            size = f"{counted(len(items), 'item')} in {groups:,} {noun}."
            self.status.say(
                " ".join((size, *dataset.warnings[:2])),
                Tone.WARNING if dataset.warnings else Tone.PLAIN,
                "\n".join(dataset.warnings),
            )
        else:
            self.status.say(problem or "Reading…", Tone.UNSAFE if problem else Tone.PLAIN)
        self.changed.emit()

    def _browse(self) -> None:
        choose_file(self, "Choose a dataset", {"Datasets": TABLE_EXTENSIONS}, self.use_file)

    def _browse_prompts(self) -> None:
        choose_file(
            self,
            "Choose prompts",
            {"Prompts": "toml py"},
            lambda path: _offer(self.prompts, _PROMPTS, str(path)),
        )

    def _browse_folder(self) -> None:
        def use(path: Path) -> None:
            self.folder.setText(str(path))
            self._folder_changed()

        choose_folder(self, "Choose the folder with FINE's files", use)

    def _folder_changed(self) -> None:
        if self.source.value in OFFICIAL_DATASETS:
            self.load()
