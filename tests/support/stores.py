"""Reaching into a store behind its users' backs."""

from contextlib import contextmanager

from sqlalchemy import update

from bgplan.store import schema
from bgplan.store.store import backend_at


@contextmanager
def connection_to(store_url):
    backend = backend_at(store_url)
    try:
        with backend.engine.begin() as connection:
            backend.begin(connection, writing=True)
            yield connection
    finally:
        backend.engine.dispose()


def execute(store_url, statement):
    """Its rows, if it has any."""
    with connection_to(store_url) as connection:
        result = connection.execute(statement)
        return result.all() if result.returns_rows else None


def expire_leases(store_url):
    execute(store_url, update(schema.leases).values(expires_at=0))


def overwrite(path, offset, data):
    """Returns the bytes that were there."""
    with path.open("r+b") as file:
        file.seek(offset)
        before = file.read(len(data))
        file.seek(offset)
        file.write(data)
    return before


def first_page_of(store_url, table):
    """Its offset in the SQLite file."""
    with connection_to(store_url) as connection:
        page = connection.exec_driver_sql("SELECT rootpage FROM sqlite_master WHERE name = ?", (table.name,)).scalar()
        return (page - 1) * connection.exec_driver_sql("PRAGMA page_size").scalar()
