"""Runs transactions off the event loop. Whatever keeps the database from serving becomes StoreUnavailable."""

import asyncio
import contextvars
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from bgplan.failures import StoreUnavailable
from bgplan.logs import log
from bgplan.store import migrating
from bgplan.store.backend import Backend, Unusable

P = ParamSpec("P")
T = TypeVar("T")

_CLOSING_SECONDS = 2
_LONGEST_CAUSE = 500


class Database:
    """The first transaction creates or migrates the schema. No later one does, so a lost store is never made anew.

    A transaction that has begun runs to its end even if its caller is cancelled. After StoreUnavailable, a write may
    or may not have been committed.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._threads = ThreadPoolExecutor(backend.threads, thread_name_prefix="store")
        self._opening = threading.Lock()
        self._is_open = self._is_verified = False

    async def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._in_thread("read", partial(self._run, lambda db: work(db, *args, **kwargs), writing=False))

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._in_thread("write", partial(self._run, lambda db: work(db, *args, **kwargs), writing=True))

    async def migrate(self) -> str | None:
        """However long it takes. Returns the version that the schema had, or None if there was none."""
        return await self._in_thread("migrate", partial(self._open, even_if_empty=True), is_timed=False)

    async def verify(self) -> None:
        """It may take long, so it is done once, and again only after a sign of damage."""
        if not self._is_verified:
            await self.read(self.backend.verify)
            self._is_verified = True

    async def aclose(self) -> None:
        """Lets the transactions that were asked for finish first, if the database answers."""
        finished = asyncio.ensure_future(asyncio.to_thread(self._threads.shutdown))
        if not (await asyncio.wait([finished], timeout=_CLOSING_SECONDS))[0]:
            self._threads.shutdown(wait=False, cancel_futures=True)
            self.backend.hang_up()
        self.backend.engine.dispose()

    async def _in_thread(self, operation: str, work: Callable[[], T], *, is_timed: bool = True) -> T:
        backend = self.backend
        try:
            async with asyncio.timeout(backend.patience_seconds if is_timed else None):
                return await asyncio.wrap_future(self._threads.submit(contextvars.copy_context().run, work))
        except (IntegrityError, DataError):
            raise  # The database works, and the fault is ours.
        except TimeoutError:
            backend.hang_up()
            cause = f"no answer within {backend.patience_seconds} s"
        except DBAPIError as error:
            backend.engine.dispose()  # After a failover, only a new connection finds the new primary.
            self._is_verified &= not backend.is_damage(error.orig or error)
            cause = backend.explain(error.orig or error)
        except (Unusable, OSError, sqlite3.Error) as error:
            cause = backend.explain(error)
        log.warning("store_failed", operation=operation, store=backend.location, error=cause, failures=1)
        raise StoreUnavailable(f"{backend.location}: {cause[:_LONGEST_CAUSE]}")

    def _run(self, work: Callable[[Connection], T], *, writing: bool) -> T:
        if not self._is_open:
            self._open(even_if_empty=False)
        with self._transaction(writing=writing) as connection:
            return work(connection)

    def _open(self, *, even_if_empty: bool) -> str | None:
        with self._opening:
            self.backend.create_if_missing(even_if_empty=even_if_empty)
            with self._transaction(writing=False) as connection:
                found = migrating.schema_version(connection)
            if found != migrating.SCHEMA_VERSION:
                with self._transaction(writing=True) as connection:
                    found = migrating.upgrade(connection, self.backend)
            self._is_open = True
            return found

    @contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[Connection]:
        with self.backend.engine.begin() as connection:
            self.backend.begin(connection, writing=writing)
            yield connection
