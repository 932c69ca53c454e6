"""The store in PostgreSQL, for any number of workers. The URL goes to libpq as it is."""

import os
import socket
import threading
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, create_engine

from bgplan.settings import SettingsError
from bgplan.store.backend import Risk

# Unless the URL says otherwise. Without them, a server that vanished is waited for as long as the kernel likes.
_DEFAULT_OPTIONS = {
    "application_name": "bgplan",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
}
_SCHEMA_LOCK = int.from_bytes(b"bgplan")
# Set for each transaction, since a pooler such as PgBouncer passes on no session's settings. The timeout frees the
# locks of a worker that was cut off, before another that waits for them loses its patience.
_WRITING = """
SELECT set_config('idle_in_transaction_session_timeout', '15s', true),
       CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END
"""
_DURABILITY = """
SELECT current_setting('fsync') = 'on',
       current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local',
       EXISTS (SELECT FROM pg_stat_replication)
"""


class Postgresql:
    name = "PostgreSQL"
    threads = 4
    patience_seconds: float | None = 20

    def __init__(self, url: str) -> None:
        self._options = _options_in(url)
        self._connections: WeakSet[psycopg.Connection[Any]] = WeakSet()
        self._connections_lock = threading.Lock()
        self.location = _location(self._options)
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            pool_size=self.threads,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def create_if_missing(self, *, even_if_empty: bool) -> None:
        """Creating the database is its administrator's job."""

    def begin(self, connection: Connection, *, writing: bool) -> None:
        level = "READ COMMITTED" if writing else "REPEATABLE READ READ ONLY"
        connection.exec_driver_sql(f"SET TRANSACTION ISOLATION LEVEL {level}")
        if writing:
            connection.exec_driver_sql(_WRITING)

    def lock_schema(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})")

    def verify(self, connection: Connection) -> None:
        """The server checks each page as it reads it."""

    def risks(self, connection: Connection) -> list[Risk]:
        is_synced, waits_for_standby, has_standby = connection.exec_driver_sql(_DURABILITY).one()
        risks = []
        if not is_synced:
            risks.append(Risk("PostgreSQL runs with fsync off, so a power cut can destroy it", "Set fsync = on."))
        if has_standby and not waits_for_standby:
            detail = "PostgreSQL has a standby that commits don't wait for, so a failover can lose the latest plans"
            risks.append(Risk(detail, "Name it in synchronous_standby_names, and leave synchronous_commit on."))
        return risks

    def is_damage(self, error: BaseException) -> bool:
        return isinstance(error, psycopg.errors.DataCorrupted | psycopg.errors.IndexCorrupted)

    def explain(self, error: BaseException) -> str:
        """The server's further lines can quote a row. libpq's give each host's failure."""
        from_server = error.diag.message_primary if isinstance(error, psycopg.Error) else None
        return from_server or " ".join(str(error).split())

    def hang_up(self) -> None:
        with self._connections_lock:
            connections = list(self._connections)
        for connection in connections:
            with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
                line.shutdown(socket.SHUT_RDWR)

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(**self._options, prepare_threshold=None)  # Older poolers lose prepared statements.
        with self._connections_lock:
            self._connections.add(connection)
        return connection


def _options_in(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        given = None  # libpq's own message may quote the password.
    # With an unescaped @ or / in the password, libpq takes a piece of it for the host, port or database.
    if given is None or any("@" in str(given.get(name, ""))[1:] for name in ("host", "port", "dbname")):
        raise SettingsError(
            "BGPLAN_STORE_URL: expected postgresql://user:password@host:5432/database, with any special character of"
            " the password percent-encoded, and only options that libpq knows"
        )
    of_several = {"target_session_attrs": "read-write"} if "," in str(given.get("host", "")) else {}
    return _DEFAULT_OPTIONS | of_several | given | {"client_encoding": "UTF8"}


def _location(options: dict[str, Any]) -> str:
    hosts, ports = str(options.get("host", "")).split(","), str(options.get("port", "")).split(",")
    ports = ports if len(ports) == len(hosts) else ports[:1] * len(hosts)
    servers = ",".join(f"{host}:{port}" if port else host for host, port in zip(hosts, ports, strict=True))
    return f"postgresql://{servers}/{options.get('dbname', '')}"
