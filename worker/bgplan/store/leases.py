"""One message of a series is handled at a time, by whoever has the series' lease."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, select, update

from bgplan.failures import MustWait, StoreUnavailable
from bgplan.store.database import Database
from bgplan.store.schema import leases
from bgplan.store.sql import Now, insert_into

LEASE_SECONDS = 30
_RENEWALS = 6  # in one lease's time, so that most may fail
_RELEASE_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Lease:
    series: str
    token: str
    seconds: float


class Leases:
    def __init__(self, database: Database, seconds: float = LEASE_SECONDS) -> None:
        self._database, self._seconds = database, seconds
        self._process = uuid.uuid4().hex
        self._held: set[str] = set()
        self._renewals: dict[Lease, asyncio.Task[None]] = {}
        self._sleepers: dict[asyncio.Event, str] = {}

    @asynccontextmanager
    async def held(self, series: str, episode_id: str | None = None) -> AsyncIterator[Lease]:
        """Raises MustWait if another has it. It is renewed until the context is left."""
        if series in self._held:
            raise MustWait("lease")
        lease, is_refused = Lease(series, uuid.uuid4().hex, self._seconds), False
        self._held.add(series)
        try:
            if is_refused := not await self._database.write(_take, lease, self._process, episode_id):
                raise MustWait("lease")
            self._renewals[lease] = asyncio.create_task(self._renew(lease))
            try:
                yield lease
            finally:
                self.let_lapse(lease)
        finally:
            try:
                if not is_refused:
                    await self._release(lease)
            finally:
                self._held.remove(series)

    def let_lapse(self, lease: Lease) -> None:
        """Stops renewing it. A holder that has only publishing left, and can't publish, must not hold up the others."""
        if renewal := self._renewals.pop(lease, None):
            renewal.cancel()

    async def released(self, series: str, seconds: float) -> None:
        """Waits that long, or until this process gives the lease up. Only asking shows that another has."""
        woken = asyncio.Event()
        self._sleepers[woken] = series
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await woken.wait()
        finally:
            del self._sleepers[woken]

    async def _renew(self, lease: Lease) -> None:
        with suppress(MustWait):  # It is lost, as its holder finds out when it tries to keep its work.
            while True:
                await asyncio.sleep(lease.seconds / _RENEWALS)
                with suppress(StoreUnavailable):
                    await self._database.write(require, lease)

    async def _release(self, lease: Lease) -> None:
        """A store that is slow or away holds nobody up: the lease also runs out by itself."""
        releasing = asyncio.create_task(self._database.write(_give_up, lease))
        releasing.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([releasing], timeout=_RELEASE_SECONDS)
        for woken, series in self._sleepers.items():
            if series == lease.series:
                woken.set()


def require(connection: Connection, lease: Lease) -> None:
    """Renews it, and so locks its row: nobody can take it before this transaction ends. Raises MustWait if lost."""
    if not connection.execute(update(leases).where(_is_ours(lease)).values(expires_at=Now() + lease.seconds)).rowcount:
        raise MustWait("lease")


def is_live() -> ColumnElement[bool]:
    return leases.c.expires_at > Now()


def _is_ours(lease: Lease) -> ColumnElement[bool]:
    return (leases.c.series == lease.series) & (leases.c.token == lease.token)


def _take(connection: Connection, lease: Lease, process: str, episode_id: str | None) -> bool:
    """A process may take over from itself: it holds no lease twice, so that one is left from a failed release."""
    row = {
        "process": process,
        "token": lease.token,
        "episode_id": episode_id,
        "taken_at": Now(),
        "expires_at": Now() + lease.seconds,
    }
    insert = insert_into(connection, leases).values(series=lease.series, **row)
    is_free = ~is_live() | (leases.c.process == process)
    connection.execute(insert.on_conflict_do_update(index_elements=[leases.c.series], set_=row, where=is_free))
    return connection.scalar(select(leases.c.token).where(_is_ours(lease))) is not None


def _give_up(connection: Connection, lease: Lease) -> None:
    connection.execute(delete(leases).where(_is_ours(lease)))
