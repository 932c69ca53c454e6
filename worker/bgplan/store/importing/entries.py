"""The keys and values that release 0.1 kept, in a table of SQLite or in Redis."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, cast
from urllib.parse import urlsplit

from sqlalchemy import Connection, inspect

from bgplan.store.importing.source import SourceFailed

_TABLE = "entries_v1"
_NAMESPACE = "bgplan:v1:"
_SOCKET_SECONDS = 30
_KEYS_IN_A_SCAN = 1000


class Entries(Protocol):
    def keys_like(self, prefix: str) -> list[str]: ...

    def value(self, key: str) -> bytes | None: ...

    def expiry(self, key: str) -> float:
        """In Unix seconds."""


class SqliteEntries:
    """An entry that has expired is read too, if it is still there: a plan is a record now."""

    def __init__(self, connection: Connection) -> None:
        self._query = connection.exec_driver_sql

    @staticmethod
    def are_in(connection: Connection) -> bool:
        return inspect(connection).has_table(_TABLE)

    def keys_like(self, prefix: str) -> list[str]:
        keys = self._query("SELECT key FROM entries_v1 WHERE substr(key, 1, ?) = ? ORDER BY key", (len(prefix), prefix))
        return list(keys.scalars())

    def value(self, key: str) -> bytes | None:
        return self._query("SELECT CAST(value AS BLOB) FROM entries_v1 WHERE key = ?", (key,)).scalar()

    def expiry(self, key: str) -> float:
        return float(self._query("SELECT expires_at FROM entries_v1 WHERE key = ?", (key,)).scalar() or 0)


class RedisEntries:
    def __init__(self, url: str) -> None:
        """Connects to nothing yet."""
        try:
            from redis import Redis
        except ImportError:
            raise SourceFailed("reading Redis needs its client. Install it with: pip install 'redis>=5.2'") from None
        try:
            self.location = _without_credentials(url)
            self._client = Redis.from_url(url, socket_timeout=_SOCKET_SECONDS, socket_connect_timeout=_SOCKET_SECONDS)
            self._client.connection_pool.make_connection()  # It refuses unknown options.
        except (ValueError, TypeError):  # Their messages may quote the password.
            raise SourceFailed(
                "expected redis://[user:password@]host[:port][/number], with any special character of the password "
                "percent-encoded, and only options that redis-py knows"
            ) from None

    def keys_like(self, prefix: str) -> list[str]:
        with self._failing():
            found = self._client.scan_iter(f"{_NAMESPACE}{prefix}*", _KEYS_IN_A_SCAN)
            return sorted({key.decode().removeprefix(_NAMESPACE) for key in found})

    def value(self, key: str) -> bytes | None:
        with self._failing():
            return cast(bytes | None, self._client.get(_NAMESPACE + key))

    def expiry(self, key: str) -> float:
        with self._failing():
            return time.time() + int(self._client.ttl(_NAMESPACE + key))

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _failing(self) -> Iterator[None]:
        from redis import RedisError

        try:
            yield
        except RedisError as error:
            raise SourceFailed(f"{self.location}: {error}") from None


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    database = parts.path.strip("/")
    # redis-py would fall back on localhost and database 0 without a word.
    if not parts.hostname or (database and not database.isdecimal()) or parts.fragment:
        raise ValueError("no host, or no database number")
    return f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}/{database or 0}"
