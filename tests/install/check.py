"""Installs fine-gui outside the checkout, and uses every command, every flag and the window.

python -m tests.install.check [wheel|git|bundle ...]

It needs Xvfb, xdotool, desktop-file-utils and shared-mime-info.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.install import tour
from tests.support import local, released
from tests.support.display import display
from tests.support.scenario import ROOT


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_bundle(folder):
    call(sys.executable, ROOT / "packaging/bundle.py")
    bundle = shutil.copytree(ROOT / "dist/fine-gui", folder / "the bundle", symlinks=True)
    call(bundle / "install.sh", env={**os.environ, "XDG_DATA_HOME": str(folder / "share")})
    call("desktop-file-validate", folder / "share/applications/fine-gui.desktop")
    assert "x-fine-study:*.fine" in (folder / "share/mime/globs2").read_text()
    return bundle / "fine-gui"


def install_with_pip(way, folder):
    call(sys.executable, "-m", "venv", folder / "venv")
    pip = folder / "venv/bin/pip"
    if way == "wheel":
        call(pip, "wheel", "--no-deps", "-w", folder, ROOT)
        (wheel,) = folder.glob("*.whl")
        call(pip, "install", f"{wheel}[local]")
    else:
        call(pip, "install", f"git+{ROOT.as_uri()}")
    return folder / "venv/bin/fine-gui"


class Installation:
    """An installed fine-gui, which sees nothing of the checkout or of the user's files."""

    def __init__(self, program, folder, screen):
        self.program = program
        self.folder = folder
        self.environment = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "FINE_GUI_HOME": str(folder / "home"),
            "DISPLAY": screen,
            "LANG": "C.UTF-8",
            "VISUAL": tour.EDITOR,
        }

    def run(self, *arguments):
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout, done.stderr

    def ask(self, *arguments):
        status, out, err = self.run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)


def check_the_registries(installation):
    """These help texts list the commands, providers, judge formats, experiments and importers."""
    for arguments in (["--help"], ["run", "--help"], ["import", "--help"], ["label", "--help"]):
        from_checkout = call(sys.executable, "-m", "fine_gui", *arguments, cwd=ROOT)
        assert installation.run(*arguments)[1].split() == from_checkout.split()


def check_released_studies(installation):
    for version in released.FORMATS:
        study = released.unpack(version, installation.folder / f"format-{version}.fine")
        for (command, *flags), expected in released.readings(version):
            if command == "score":
                assert released.holds(installation.ask(command, study, *flags), expected)


def check_that_local_models_are_refused(installation):
    for step in tour.LOCAL_STEPS[:2]:
        status, _, err = installation.run(*step.split())
        assert status == 2, err
        assert "The desktop bundle cannot add" in err


def check_the_window(installation):
    def xdotool(*arguments):
        return call("xdotool", *arguments, env=installation.environment, timeout=60)

    with subprocess.Popen(
        [installation.program],
        cwd=installation.folder,
        env=installation.environment,
        stderr=subprocess.PIPE,
    ) as window:
        try:
            window_id = xdotool("search", "--sync", "--onlyvisible", "--name", "fine-gui").split()[
                0
            ]
            # Enter opens the welcome page's first door, to the example.
            xdotool("windowfocus", "--sync", window_id, "sleep", "1", "key", "Return")
            xdotool("search", "--sync", "--name", "starter.*Sample")
            # With no window manager, the focus does not come back from a progress window.
            xdotool("windowfocus", "--sync", window_id, "sleep", "1", "key", "u", "ctrl+3")
            time.sleep(4)  # for the charts
            assert installation.ask("score", "home/data/Sample.fine")["labelled"] == 1
        finally:
            window.terminate()
        complaints = window.stderr.read().decode()
    assert window.returncode == 0, complaints
    assert "svg" not in complaints.lower(), complaints


def check(way, folder, screen):
    program = install_bundle(folder) if way == "bundle" else install_with_pip(way, folder)
    installation = Installation(program, folder, screen)
    local.save_tiny(folder / "tiny")
    check_the_window(installation)
    check_the_registries(installation)
    check_released_studies(installation)
    tour.take(installation.run, folder, with_local_models=way == "wheel")
    if way == "bundle":
        check_that_local_models_are_refused(installation)
    assert not (folder / "home/log/fine-gui.log").exists(), "an unexpected error was logged"


if __name__ == "__main__":
    for way in sys.argv[1:] or ("wheel", "git", "bundle"):
        with tempfile.TemporaryDirectory() as scratch, display() as screen:
            check(way, Path(scratch), screen)
        print(f"{way}: the commands and the window work", flush=True)
