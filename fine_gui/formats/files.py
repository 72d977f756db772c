"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fine_gui.domain.errors import FineError

MAX_FILE_BYTES = 1024**3

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FineError(f"{path} is larger than the limit of 1 GB.")
        return path.read_bytes()
    except OSError as error:
        raise FineError(f"Cannot read {path}: {error.strerror}.") from error


def decode(content: bytes, name: str) -> str:
    """Unicode by its byte-order mark or shape, else UTF-8, else Windows-1252."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and content[:4].count(0) == 2:
        encoding = "utf-16-le" if content[0] else "utf-16-be"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        text = _decode_legacy(content, name, error)
    if "\x00" in text[:4096]:
        raise FineError(f"{name} is not a text file.")
    return text


def _decode_legacy(content: bytes, name: str, error: UnicodeDecodeError) -> str:
    # Valid multi-byte UTF-8 elsewhere means damage, which Windows-1252 would turn into nonsense.
    if error.encoding == "utf-8" and content.decode("utf-8", "ignore").isascii():
        try:
            return content.decode("cp1252")
        except UnicodeDecodeError:
            pass
    line = content.count(b"\n", 0, error.start) + 1
    raise FineError(f"{name}, line {line}: not valid text. Save the file as UTF-8.") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path.name)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FineError(f"Cannot make the folder {path}: {error.strerror}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once the block ends without error."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        scratch.touch()
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FineError(f"Cannot write {path}: {error.strerror}.") from error
