"""Makes an environment, installs fine-gui into it and starts it.

python3 packaging/start.py [ARGUMENT ...]        the window, or a fine-gui command
python3 packaging/start.py test [ARGUMENT ...]   the tests; arguments go to pytest
"""

# Older Pythons must be able to parse this file, to be told that they are too old.
from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import system_packages

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A file's tests stay in one process, so that each model is loaded once.
IN_PARALLEL = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    # Set-up talks on stderr, so that `--json` output stays clean.
    return subprocess.call(command, stdout=sys.stderr) == 0


def make_environment() -> None:
    made = ENVIRONMENT / "made"
    if made.exists() and PYTHON.exists():
        return
    if not os.access(ROOT, os.W_OK):
        sys.exit(f"Cannot make an environment: the folder {ROOT} is read-only.")
    say(f"Making an environment in {ENVIRONMENT}")
    if not succeeds(sys.executable, "-m", "venv", ENVIRONMENT):
        sys.exit("Python cannot make an environment. On Debian: sudo apt-get install python3-venv")
    for stamp in ENVIRONMENT.glob("installed-*"):
        stamp.unlink()
    made.touch()


def install(for_tests: bool) -> None:
    """Install unless these very requirements are installed already."""
    requirements = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    state = hashlib.sha256(requirements + bytes(ROOT)).hexdigest()
    stamps = [ENVIRONMENT / f"installed-{part}" for part in ("app", "tests")[: 1 + for_tests]]
    if all(stamp.exists() and stamp.read_text() == state for stamp in stamps):
        return
    if for_tests:
        say("Installing the test tools and PyTorch: up to 3 GB to download on Linux, else 400 MB.")
    else:
        say("Installing fine-gui: about 250 MB to download.")
    target = f"{ROOT}[dev,local,postgres]" if for_tests else ROOT
    # The tests import few of PyTorch's modules, and compiling them all doubles the time.
    compiling = "--no-compile" if for_tests else "--compile"
    pip_install = (PYTHON, "-m", "pip", "install", "--quiet", compiling)
    if not succeeds(*pip_install, "-c", CONSTRAINTS, "-e", target):
        sys.exit("The installation failed; pip gives the cause above. Run this again to go on.")
    for stamp in stamps:
        stamp.write_text(state)


def provide_system_packages(for_tests: bool, required: bool) -> None:
    missing = system_packages.missing(ENVIRONMENT)
    if for_tests and not shutil.which("Xvfb"):
        missing.append("Xvfb")
    if missing and not system_packages.install(missing, say) and required:
        sys.exit(2)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"fine-gui needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    for_tests = arguments[:1] == ["test"]
    make_environment()
    install(for_tests)
    # Commands take a study after their name, and do not need Qt.
    may_open_window = len(arguments) <= 1 and not "".join(arguments).startswith("-")
    if sys.platform == "linux" and (for_tests or may_open_window):
        provide_system_packages(for_tests, required=not for_tests)
    if for_tests:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *IN_PARALLEL, *arguments[1:]]
    else:
        command = [str(PYTHON), "-P", "-m", "fine_gui", *arguments]
    if os.name == "posix":
        os.execv(command[0], command)  # so that signals reach the app itself
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
