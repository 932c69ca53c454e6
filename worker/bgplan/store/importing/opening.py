"""Opens the store at a URL for reading only."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext

from bgplan.store.backend import Unusable
from bgplan.store.importing.current import CurrentStore
from bgplan.store.importing.entries import RedisEntries, SqliteEntries
from bgplan.store.importing.released import ReleasedStore
from bgplan.store.importing.source import Source, SourceFailed
from bgplan.store.migrating import schema_version

_LOCK_SECONDS = 30
_JOURNAL_MODE_AT, _WRITE_AHEAD = 18, b"\x02"  # sqlite.org/fileformat.html


@contextmanager
def source_at(url: str) -> Iterator[Source]:
    """Raises SourceFailed."""
    if re.match("rediss?://", url):
        with closing(RedisEntries(url)) as entries:
            yield ReleasedStore(entries.location, entries)
    elif path := path_in(url):
        with sqlite_source(path) as source:
            yield source
    else:
        raise SourceFailed("expected sqlite:///PATH or redis://HOST. To copy PostgreSQL, use pg_dump")


@contextmanager
def sqlite_source(path: Path) -> Iterator[Source]:
    """A file that was migrated where it lay has both forms, and the newer one counts."""
    with _reading(path) as connection:
        try:
            is_current = schema_version(connection) is not None
        except Unusable as error:
            raise SourceFailed(f"{path}: {error}") from None
        if is_current:
            yield CurrentStore(str(path), connection)
        elif SqliteEntries.are_in(connection):
            yield ReleasedStore(str(path), SqliteEntries(connection))
        else:
            raise SourceFailed(f"{path} is no store of bgplan's")


def path_in(url: str) -> Path | None:
    return Path(url.removeprefix("sqlite:///")).expanduser().absolute() if url.startswith("sqlite:///") else None


def released_default_path() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME", ""))
    # The XDG specification says to ignore a relative path.
    return (folder if folder.is_absolute() else Path.home() / ".cache") / "bgplan" / "store.sqlite3"


@contextmanager
def _reading(path: Path) -> Iterator[Connection]:
    try:
        address = f"{path.as_uri()}?{'immutable=1' if _has_closed_its_log(path) else 'mode=ro'}"
    except OSError as error:
        raise SourceFailed(f"{path}: {error.strerror}") from None

    def connect() -> sqlite3.Connection:
        return sqlite3.connect(address, _LOCK_SECONDS, isolation_level=None, check_same_thread=False, uri=True)

    def fail(context: ExceptionContext) -> None:
        raise SourceFailed(f"{path}: {context.original_exception}")

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)
    event.listen(engine, "handle_error", fail)
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN")
        yield connection


def _has_closed_its_log(path: Path) -> bool:
    """Even a reader makes a write-ahead log beside such a file, and fails in a read-only folder."""
    with path.open("rb") as file:
        file.seek(_JOURNAL_MODE_AT)
        return file.read(1) == _WRITE_AHEAD and not Path(f"{path.resolve()}-wal").exists()
