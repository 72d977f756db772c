"""Writes commands for users to paste."""

import os
import re
import shlex
import subprocess

from fine_gui.domain.text import visible

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def pasteable(*words: str) -> str:
    """Quoted so that they can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def is_easy_to_type(name: str) -> bool:
    """Whether a name survives being printed, and then pasted as a flag's value."""
    return one_line(name) == name and not name.startswith("-")


def one_line(text: str) -> str:
    return visible(_CONTROL.sub(" ", text))
