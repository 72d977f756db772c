"""Writes commands for users to paste."""

import os
import re
import shlex
import subprocess

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import visible

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def pasteable(*words: str) -> str:
    """Quoted so that they can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def typed_name(named: Run | Judge) -> str:
    """Its name if that survives being printed and pasted as a flag's value, or else its id."""
    name = named.name
    return name if one_line(name) == name and not name.startswith("-") else named.id


def one_line(text: str) -> str:
    return visible(_CONTROL.sub(" ", text))
