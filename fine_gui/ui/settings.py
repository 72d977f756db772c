"""What the window remembers between starts. Keys are never among it."""

from PySide6.QtCore import QSettings

from fine_gui.paths import config_folder


def _store() -> QSettings:
    return QSettings(str(config_folder() / "settings.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: str = "") -> str:
    return str(_store().value(key, default))


def recall_number(key: str, default: int) -> int:
    stored = recall(key)
    return int(stored) if stored.isdecimal() and len(stored) < 10 else default


def remember(key: str, value: object) -> None:
    _store().setValue(key, str(value))
