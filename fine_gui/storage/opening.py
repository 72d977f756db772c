"""Opens a study by its path or URL."""

import re
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.storage.database import Study
from fine_gui.storage.postgres import ServerStudy
from fine_gui.storage.sqlite import FileStudy


def is_server(location: str | Path) -> bool:
    return bool(re.match(r"postgres(ql)?(\+\w+)?://", str(location)))


def open_study(location: str | Path, *, create: bool = False) -> Study:
    location = str(location).removeprefix("sqlite:///")
    study: Study
    if is_server(location):
        study = ServerStudy(location)
    elif scheme := re.match(r"([\w+]+)://", location):
        raise FineError(f"A study is a file or a postgresql:// URL, not {scheme[0]}.")
    else:
        study = FileStudy(location, create)
    try:
        study.prepare(create)
    except BaseException:
        study.close()
        raise
    return study
