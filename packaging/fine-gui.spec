# PyInstaller's recipe for Linux, Windows and macOS. bundle.py runs it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from fine_gui import __version__

root = Path(SPECPATH).parent
icon = str(Path(workpath, "icon.png"))  # PyInstaller turns it into .ico or .icns
drawing = QImageReader(str(root / "resources/icons/fine-gui.svg"))
drawing.setScaledSize(QSize(512, 512))
assert drawing.read().save(icon)

migrations = "fine_gui/storage/migrations"  # Alembic reads these as files
found = Analysis(
    [str(root / "fine_gui/__main__.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "resources"), "fine_gui/resources"),
        (str(root / "data"), "fine_gui/data"),
        (str(root / migrations / "*.py"), migrations),
        (str(root / migrations / "versions/*.py"), f"{migrations}/versions"),
        *collect_data_files("genai_prices"),
        *copy_metadata("genai_prices"),  # it reads its own version as it is imported
        # It finds its templates as oxml/../templates, so the folders of its source must exist too.
        *collect_data_files("pptx", include_py_files=True),
    ],
    # Registries and Alembic load modules by name, which PyInstaller cannot follow.
    hiddenimports=[
        "psycopg",
        *collect_submodules("genai_prices", lambda name: not name.endswith(("_cli", "__main__"))),
        *collect_submodules("markdown_it"),
        *collect_submodules("fine_gui"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "svg"]}},
    # pandas serves the Python API alone, and readline is GPL.
    excludes=["torch", "transformers", "sklearn", "pandas", "tkinter", "readline"],
)
archive = PYZ(found.pure)


def program(name, console):
    shown = None if sys.platform == "linux" else icon
    return EXE(archive, found.scripts, exclude_binaries=True, name=name, console=console, icon=shown)


# Outside Linux, a program either has a console or is a window.
windowed = [] if sys.platform == "linux" else [program("fine-gui-window", console=False)]
programs = [*windowed, program("fine-gui", console=True)]
folder = COLLECT(*programs, found.binaries, found.datas, name="fine-gui")

if sys.platform == "darwin":
    study = {
        "CFBundleTypeName": "fine-gui study",
        "CFBundleTypeExtensions": ["fine"],
        "CFBundleTypeRole": "Editor",
    }
    BUNDLE(
        folder,
        name="fine-gui.app",
        icon=icon,
        version=__version__,
        info_plist={
            "CFBundleExecutable": "fine-gui-window",
            "CFBundleDocumentTypes": [study],
            "LSBackgroundOnly": False,
        },
    )
