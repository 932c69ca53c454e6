"""The store in one SQLite file, which the processes of one machine may share.

It uses a rollback journal. Before SQLite 3.51.3, sharing a write-ahead log between processes can corrupt the file
(sqlite.org/wal.html, "WAL-reset bug").
"""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import Connection, NullPool, create_engine

from bgplan.store.backend import Risk, Unusable

_LOCK_SECONDS = 30
_PRAGMAS = (
    "journal_mode = DELETE",
    "synchronous = EXTRA",  # FULL does not sync the journal's deletion, which is the commit.
    "fullfsync = ON",  # On macOS, fsync stops at the drive's cache.
    "secure_delete = ON",  # What `bgplan forget` deletes is an unreleased script.
    "cell_size_check = ON",
)
_RESTORE = "It is left as it is. Restore it from a backup"
_CAUSES = {
    sqlite3.SQLITE_CORRUPT: f"the file is damaged ({{}}). {_RESTORE}",
    sqlite3.SQLITE_NOTADB: f"the file is damaged, or is no store ({{}}). {_RESTORE}",
    sqlite3.SQLITE_FULL: "its disk is full ({})",
    sqlite3.SQLITE_IOERR: "its disk is full or failing ({})",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only ({})",
    sqlite3.SQLITE_CANTOPEN: "the file is missing, or it or its folder is read-only or forbidden ({})",
    sqlite3.SQLITE_BUSY: "another process keeps it locked ({})",
}
_PASSING_FILE_SYSTEMS = ("tmpfs", "ramfs", "overlay")


def default_path() -> Path:
    return user_data_path("bgplan", appauthor=False) / "store.sqlite3"


class Sqlite:
    name = "SQLite"
    threads = 1  # SQLite has one writer at a time, and those that wait for it only poll.
    patience_seconds: float | None = None

    def __init__(self, path: Path | None) -> None:
        """Without a path, the file is in the user's data folder."""
        self.is_default = path is None
        self.path = (path or default_path()).expanduser().absolute()
        self.location = str(self.path)
        # A connection for each transaction, so that a file that was mended or restored is seen at once.
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool, hide_parameters=True)

    def create_if_missing(self, *, even_if_empty: bool) -> None:
        """SQLite takes a file of no bytes for a new database. Ours are never that, so such a one was cut short."""
        if not self.path.exists():
            self._create()
        elif not even_if_empty and self.path.is_file() and self.path.stat().st_size == 0:
            raise Unusable("the file is empty. Restore it from a backup, or start a new store with `bgplan migrate`")

    def begin(self, connection: Connection, *, writing: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    def lock_schema(self, connection: Connection) -> None:
        """A writer has the whole file to itself already."""

    def verify(self, connection: Connection) -> None:
        if (verdict := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()) != "ok":
            raise Unusable(_CAUSES[sqlite3.SQLITE_CORRUPT].format(str(verdict).splitlines()[-1]))

    def risks(self, connection: Connection) -> list[Risk]:
        if (kind := _file_system_of(self.path)) not in _PASSING_FILE_SYSTEMS:
            return []
        detail = f"{self.location} is on a {kind} file system, which usually goes with its container or a restart"
        return [Risk(detail, "Name a file on a lasting disk, or PostgreSQL, in BGPLAN_STORE_URL.")]

    def is_damage(self, error: BaseException) -> bool:
        return _primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

    def explain(self, error: BaseException) -> str:
        return _CAUSES.get(_primary_code(error), "{}").format(error)

    def hang_up(self) -> None:
        """There is no server, and a wait for the lock ends by itself."""

    def _connect(self) -> sqlite3.Connection:
        # mode=rw: a file that has gone must not come back empty.
        address = f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, uri=True, timeout=_LOCK_SECONDS, isolation_level=None)
        try:
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _create(self) -> None:
        """Whole or not at all, and readable by its owner only."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(prefix=".new-store-", dir=self.path.parent)
        os.close(descriptor)
        draft = Path(name)
        try:
            with closing(sqlite3.connect(draft)) as connection:
                connection.execute("PRAGMA user_version = 1")  # Any write gives the file its first page.
            try:
                self.path.hardlink_to(draft)  # Unlike renaming, it can't replace another process's file.
            except OSError:
                if not self.path.exists():  # Some file systems have no links.
                    draft.rename(self.path)
        finally:
            draft.unlink(missing_ok=True)


def _primary_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _file_system_of(path: Path) -> str | None:
    """None where there is no /proc."""
    with suppress(OSError):
        mounts = [line.split()[1:3] for line in Path("/proc/self/mounts").read_text().splitlines()]
        holding = {folder: kind for folder, kind in mounts if path.resolve().is_relative_to(folder)}
        return holding[max(holding, key=len)] if holding else None
    return None
