"""Names the files of labelling pages, and writes them all or none."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from fine_gui.domain.errors import FineError
from fine_gui.domain.shares import name_for_a_file
from fine_gui.formats.files import make_folder


def require_writable_folder(folder: Path) -> None:
    make_folder(folder)
    if not os.access(folder, os.W_OK):
        raise FineError(f"Cannot write to {folder}: the folder is read-only.")


class FreeNames:
    """Gives names that no file in the folder has, even on a disk that ignores capitals."""

    def __init__(self, folder: Path) -> None:
        make_folder(folder)
        try:
            self._taken = {_folded(path.name) for path in folder.iterdir()}
        except OSError as error:
            raise FineError(f"Cannot read the folder {folder}: {error.strerror}.") from error

    def take(self, person: str, part: int, parts: int) -> str:
        # The first word also keeps a name such as "con" from meaning a device on Windows.
        stem = f"labelling-{name_for_a_file(person)}"
        if parts > 1:
            stem += f"-part-{part:0{len(str(parts))}}-of-{parts}"
        names = (f"{stem}.html" if number == 1 else f"{stem}_{number}.html" for number in count(1))
        name = next(name for name in names if _folded(name) not in self._taken)
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def write_all(
    paths: Sequence[Path], contents: Iterable[str], store: Callable[[], Callable[[], object]]
) -> None:
    """Write the files, and `store` them in the study. That returns how to withdraw them.

    A page gets its name only once the study knows it, so even after a crash there is no page whose
    labels would be refused. After any error, neither files nor records are left.
    """
    with ExitStack() as on_error, ExitStack() as scratch_files:
        try:
            staged = []
            for path, content in zip(paths, contents, strict=True):
                scratch = path.with_name(f".{uuid4().hex}.part")
                scratch_files.callback(_remove, scratch)
                with scratch.open("xb") as file:
                    file.write(content.encode())
                    file.flush()
                    os.fsync(file.fileno())
                staged.append((scratch, path))
            on_error.callback(store())
            for scratch, path in staged:
                path.touch(exist_ok=False)  # fails if someone has taken the name meanwhile
                on_error.callback(_remove, path)
                scratch.replace(path)
        except OSError as error:
            raise FineError(
                f"Cannot write to {paths[0].parent}: {error.strerror or error}. No page was made."
            ) from error
        on_error.pop_all()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
