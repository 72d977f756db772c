"""Tells what kind of file of labels a path holds, and reads those that have rows."""

from collections.abc import Sequence
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.formats import label_files
from fine_gui.formats.label_studio_labels import holds_our_tasks, read_label_studio_labels
from fine_gui.formats.returned_labels import is_returned_labels


def read_label_file(path: Path, encoding: str | None = None) -> label_files.LabelFile:
    return read_label_studio_labels(path, encoding) or label_files.read_label_file(path, encoding)


def only_table(paths: Sequence[Path]) -> Path:
    """Each table has its own questions, such as whose labels it holds."""
    if len(paths) == 1:
        return paths[0]
    raise FineError(
        "Only the files that labelling pages send back can be applied together. "
        f"Apply {paths[0].name} by itself, and then the next."
    )


def can_only_be_labels(path: Path) -> bool:
    """For a file that comes with no word of what it is. A table may just as well be results."""
    if is_returned_labels(path):
        return True
    try:
        return path.suffix.lower() == ".json" and holds_our_tasks(path)
    except FineError:  # Import then names the cause, or asks for the encoding
        return False
