"""Opens a study and hands out transactions. Database errors leave here as plain messages."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, QueuePool, Table, create_engine
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError, IntegrityError

from fine_gui.domain.errors import FineError
from fine_gui.storage import migrate

LOCK_WAIT_SECONDS = 30.0

_SQLITE_CAUSES = {
    "SQLITE_BUSY": "another program has it locked",
    "SQLITE_READONLY": "the file or its folder is read-only",
    "SQLITE_FULL": "the disk is full",
    "SQLITE_CORRUPT": "the file is damaged",
    "SQLITE_NOTADB": "it is not a fine-gui study",
    "SQLITE_CANTOPEN": "the file cannot be opened, or its folder is read-only",
}


class Study:
    """An open study, safe to share between threads."""

    def __init__(self, engine: Engine, location: str, path: Path, read_only: bool) -> None:
        self._engine = engine
        self.location = location
        self.path = path
        self.read_only = read_only

    @property
    def name(self) -> str:
        return self.path.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view of the study."""
        with self._connection("read") as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Writers take turns."""
        self.require_writable()
        with self._connection("write to") as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def require_writable(self) -> None:
        if self.read_only:
            raise FineError(
                f"Cannot write to {self.location}: the file or its folder is read-only."
            )
        if not self.path.exists():  # SQLite would go on writing to the deleted file
            raise FineError(f"Cannot write to {self.location}: the file was moved or deleted.")

    @contextmanager
    def _connection(self, verb: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except IntegrityError:
            raise  # our own bug, not the user's problem
        except DBAPIError as error:
            code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
            cause = _SQLITE_CAUSES.get(code) or str(error.orig)
            raise FineError(f"Cannot {verb} {self.location}: {cause}.") from error

    def _prepare(self, create: bool) -> None:
        with self.reading() as connection:
            version = migrate.stored_format(connection)
        if version is None or not (version or create):
            raise FineError(f"{self.location} is not a fine-gui study.")
        if version and version not in migrate.FORMAT_VERSIONS:
            raise FineError(f"{self.location} is from a newer fine-gui. Update to open it.")
        if version != migrate.CURRENT_FORMAT:
            # Only now, as this changes the file and it might have been someone else's.
            with self._connection("write to") as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.writing() as connection:
                migrate.upgrade(connection)


def open_study(location: str | Path, *, create: bool = False) -> Study:
    path = Path(location).expanduser().absolute()
    try:
        if path.is_dir():
            raise FineError(f"{location} is a folder, not a study.")
        if not path.exists():
            if not create:
                raise FineError(f"There is no study at {location}.")
            path.touch()
    except OSError as error:
        problem = error.strerror
        if not path.parent.exists():
            problem = "its folder does not exist"
        elif isinstance(error, PermissionError):
            problem = "its folder is read-only or closed to you"
        raise FineError(
            f"Cannot {'create' if create else 'open'} {location}: {problem}."
        ) from error
    read_only = not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
    study = Study(_sqlite_engine(path, read_only), str(location), path, read_only)
    try:
        study._prepare(create)
    except BaseException:
        study.close()
        raise
    return study


def _sqlite_engine(path: Path, read_only: bool) -> Engine:
    mode = "mode=ro" if read_only else "mode=rw"
    if read_only and not path.with_name(f"{path.name}-wal").exists():
        mode += "&immutable=1"  # or SQLite would need to make its WAL files in the folder

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{path.as_uri()}?{mode}",
            uri=True,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,  # Study issues BEGIN itself
            check_same_thread=False,
        )
        try:
            connection.execute("PRAGMA foreign_keys=ON")
            connection.execute("PRAGMA synchronous=FULL")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return create_engine("sqlite://", creator=connect, poolclass=QueuePool)


def insert_new(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows that are not there yet."""
    if rows:
        connection.execute(sqlite.insert(table).on_conflict_do_nothing(), rows)
