"""Brings a database's schema up to date. Alembic is slow to import, so it is loaded only if there is work for it."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from bgplan.store.backend import Backend, Unusable
from bgplan.store.sqlite import Sqlite

SCHEMA_VERSION = "0001"
VERSION_TABLE = "bgplan_schema_version"
MIGRATIONS = Path(__file__).with_name("migrations")


def schema_version(connection: Connection) -> str | None:
    """None for a database that has no schema yet."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if found is not None and found > SCHEMA_VERSION:
        raise Unusable(f"its schema, {found}, is from a newer release of bgplan. This one knows {SCHEMA_VERSION}")
    return found


def upgrade(connection: Connection, backend: Backend) -> str | None:
    """All in the caller's transaction, so an interruption leaves nothing half done. Returns the version it found."""
    from alembic import command
    from alembic.config import Config

    backend.lock_schema(connection)
    found = schema_version(connection)
    if found != SCHEMA_VERSION:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, SCHEMA_VERSION)
    if found is None and isinstance(backend, Sqlite):
        from bgplan.store.importing.in_place import take_in_released

        take_in_released(connection, backend)
    return found
