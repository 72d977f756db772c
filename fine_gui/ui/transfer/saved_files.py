"""Where exports and reports go unless the user says otherwise, and how they learn of it."""

import os
import re
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from fine_gui.paths import data_folder
from fine_gui.services.recovery.unused_paths import unused_path
from fine_gui.services.studies import Study
from fine_gui.ui.settings import recall, remember
from fine_gui.ui.widgets.dialogs import tell

_LONGEST_STEM = 60  # characters, each of which may take four of a file name's 255 bytes


def file_stem(run_name: str, ending: str) -> str:
    name = re.sub(r"[^\w-]+", "-", run_name)[:_LONGEST_STEM].strip("-")
    return f"{name or 'run'}-{ending}"


def usual_folder(study: Study) -> Path:
    """Where the last file went, or else beside the study. Nobody looks in the app's own folder."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    candidates = [recall("export_folder")]
    if study.path and not study.path.resolve().is_relative_to(data_folder().resolve()):
        candidates.append(str(study.path.absolute().parent))
    for folder in (*candidates, documents):
        if folder and Path(folder).is_dir() and os.access(folder, os.W_OK):
            return Path(folder)
    return Path.home()


def suggested_path(study: Study, stem: str, extension: str) -> Path:
    """No file has this name yet."""
    return unused_path(usual_folder(study) / f"{stem}.{extension}")


def tell_of_file(parent: QWidget, title: str, text: str, path: Path) -> None:
    remember("export_folder", path.absolute().parent)
    offers = {
        "Open the file": lambda: open_outside(path),
        "Show the folder": lambda: open_outside(path.parent),
    }
    tell(parent, title, text, offers)


def open_outside(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path.absolute()))
