"""Reading text as people save it, and writing files whole or not at all."""

import io
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

from fine_gui.domain.errors import Cancelled, FineError
from fine_gui.formats.decoding import (
    START_BYTES,
    decode,
    guess_encoding,
    notice_of_guess,
    require_fitting_start,
)

if sys.version_info >= (3, 14):
    import zipfile
else:  # Inspect compresses its logs with Zstandard
    from backports.zstd import zipfile

MAX_FILE_BYTES = 1024**3
MAX_UNPACKED_BYTES = 2 * 1024**3
_BLOCK_BYTES = 8 * 1024**2
_BUFFER_BYTES = 256 * 1024

_ENOUGH_TO_TELL_ITS_KIND = 1_000_000  # characters

Notify = Callable[[str], object]  # shows a notice to the user

ZIP_START = b"PK\x03\x04"


@contextmanager
def _naming_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FineError(f"Cannot read {path}: {error.strerror}.") from error


def _checked_status(path: Path) -> os.stat_result:
    with _naming_read_errors(path):
        status = path.stat()
    if status.st_size > MAX_FILE_BYTES:
        raise FineError(f"{path} is larger than the limit of 1 GB.")
    return status


def read_bytes(path: Path) -> bytes:
    _checked_status(path)
    with _naming_read_errors(path):
        return path.read_bytes()


class _ReportingFile(io.FileIO):
    def __init__(self, path: Path, report_position: Callable[[int], object]) -> None:
        super().__init__(path)
        self._report_position = report_position

    def readinto(self, buffer: Any) -> int | None:
        self._report_position(self.tell())
        return super().readinto(buffer)


class InputFile:
    """A file that the user brings. A large one can be read piece by piece, and more than once."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        """Without an `encoding`, it is guessed."""
        self.path = path
        self.name = path.name
        self.named_encoding = encoding
        self.notices: list[str] = []  # for the user; reading text adds a guess that is not Unicode
        # It hears what share of the file has been read, and may raise to stop the reading.
        self.on_progress: Callable[[float], object] = lambda share: None

    @classmethod
    def in_memory(cls, name: str, content: bytes, encoding: str | None = None) -> Self:
        file = cls(Path(name), encoding)
        file.__dict__["content"] = content
        return file

    @cached_property
    def content(self) -> bytes:
        return read_bytes(self.path)

    @cached_property
    def _first_status(self) -> os.stat_result:
        return _checked_status(self.path)

    @property
    def _is_streamed(self) -> bool:
        """A small file is kept in memory. So is a pipe, which can be read only once."""
        return "content" not in self.__dict__ and self._first_status.st_size > _BLOCK_BYTES

    @property
    def size(self) -> int:
        return self._first_status.st_size if self._is_streamed else len(self.content)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if not self._is_streamed:
            yield io.BytesIO(self.content)
            return
        first = self._first_status
        now = _checked_status(self.path)
        if (now.st_size, now.st_mtime_ns) != (first.st_size, first.st_mtime_ns):
            raise FineError(f"{self.name} changed while it was being read. Open it again.")
        with _naming_read_errors(self.path):
            raw = _ReportingFile(self.path, lambda at: self.on_progress(at / first.st_size))
        with io.BufferedReader(raw, _BUFFER_BYTES) as stream:
            yield stream

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(START_BYTES)

    @cached_property
    def _encoding_and_notice(self) -> tuple[str, str | None]:
        if self.named_encoding:
            return self.named_encoding, None
        block = self._telling_block()
        encoding = guess_encoding(block)
        return encoding, notice_of_guess(block.decode(encoding, "replace"), self.name, encoding)

    def _telling_block(self) -> bytes:
        """All of a small file. Of a large one, the first part that is more than ASCII."""
        if self.size <= _BLOCK_BYTES:
            return self.content
        with self.open() as stream:
            while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
                if not block.isascii():
                    return block
        return self.start

    @property
    def encoding(self) -> str:
        return self._encoding_and_notice[0]

    def text(self) -> str:
        """It is decoded anew at each call, since keeping it would double a large file's memory."""
        with self.open() as stream:
            text = decode(stream.read(), self.name, self.encoding)
        self._note_the_guess()
        return text

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Without its byte-order mark. Line ends stay as they are."""
        require_fitting_start(self.start, self.name, self.encoding)
        with self.open() as stream, io.TextIOWrapper(stream, self.encoding, newline="") as text:
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                self._note_the_guess()
                yield text
            except UnicodeError:
                self.notices = []
                self.text()  # this names the line
                raise

    def _note_the_guess(self) -> None:
        if notice := self._encoding_and_notice[1]:
            self.notices = [notice]

    @property
    def is_zip(self) -> bool:
        """An XLSX workbook is a zip archive too."""
        return self.start.startswith(ZIP_START)

    @property
    def is_parquet(self) -> bool:
        return self.start.startswith(b"PAR1")

    @property
    def is_old_workbook(self) -> bool:
        """XLS, or an XLSX workbook with a password."""
        return self.start.startswith(b"\xd0\xcf\x11\xe0")

    @property
    def is_binary(self) -> bool:
        """Whether it is of a kind that has no encoding to choose."""
        return self.is_zip or self.is_parquet or self.is_old_workbook


def ignore_notice(notice: str) -> None:
    """For a caller that shows the text itself, or that reads a file of our own."""


def read_text(path: Path, encoding: str | None = None, notify: Notify = ignore_notice) -> str:
    file = InputFile(path, encoding)
    text = file.text()
    report_guess(file, notify)
    return text


def report_guess(file: InputFile, notify: Notify) -> None:
    """For a prompt or a guideline, whose encoding no flag can name."""
    if notice := notice_of_guess(file.text(), file.name, file.encoding, "save it as UTF-8"):
        notify(notice)


def parse_json(
    text: str, name: str, first_line: int = 1, decoder: json.JSONDecoder | None = None
) -> Any:
    try:
        return decoder.decode(text) if decoder else json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise FineError(
            f"{name}, line {line}: not valid JSON ({cause} at column {error.colno})."
        ) from error
    except RecursionError as error:
        raise FineError(f"{name}, line {first_line}: the JSON is nested too deeply.") from error
    except ValueError as error:
        raise FineError(f"{name}, line {first_line}: a number is too long.") from error


def too_large(name: str) -> FineError:
    return FineError(f"{name} unpacks to more than the limit of 2 GB.")


def open_zip(content: bytes | IO[bytes], name: str) -> zipfile.ZipFile:
    """The declared sizes can be trusted, since reading a member stops at its own."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise FineError(f"{name} is a damaged or incomplete archive.") from error
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large(name)
    return archive


def read_member(archive: zipfile.ZipFile, member: str, name: str) -> bytes:
    try:
        with archive.open(member) as stream:
            return stream.read(archive.getinfo(member).file_size + 1)
    except Cancelled:
        raise
    except Exception as error:  # each compression method has an error of its own
        raise FineError(f"{name} is damaged: {member} cannot be unpacked.") from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FineError(f"Cannot make the folder {path}: {error.strerror}.") from error


@contextmanager
def replacing(path: Path, *, may_be_a_study: bool = False) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once the block ends without error."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if not may_be_a_study and _is_a_study(path):
            raise FineError(f"{path} is a study, and would be lost. Write to another file.")
        scratch.touch()
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FineError(f"Cannot write {path}: {error.strerror or error}.") from error


def _is_a_study(path: Path) -> bool:
    """By its name first: opening the file of a study that is in use would release its locks."""
    if not path.is_file():
        return False
    if path.suffix.lower() == ".fine":
        return True
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def require_own_kind(path: Path, kind: str, is_of_kind: Callable[[str], bool]) -> None:
    """Refuse to write over a file of another kind. `is_of_kind` is given the file's text."""
    try:
        if not path.is_file() or not path.stat().st_size:
            return
        if not _is_a_study(path):
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if is_of_kind(file.read(_ENOUGH_TO_TELL_ITS_KIND)):
                    return
    except OSError as error:
        raise FineError(f"Cannot write {path}: {error.strerror or error}.") from error
    raise FineError(f"{path} exists and is not {kind}, so it is kept. Write to another file.")
