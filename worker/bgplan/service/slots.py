"""Which of a worker's deliveries may be planned now: so many, and so many bytes of them.

Prefetch alone is no bound. It knows no sizes, there are two queues, and planning goes on when a connection is lost.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from bgplan.messages.limits import MAX_SHOTS

# Up to these sizes only the count applies, so that an ordinary episode never waits behind huge ones.
SMALL_BYTES, _FEW_CONTAINERS = 512 * 1024, 1500
# What an object or array takes to plan, in the bytes of numbers that would take as much. Any may be a shot.
_CONTAINER_BYTES, _SHOT_BYTES = 20, 1000


class Slots:
    def __init__(self, most_episodes: int, most_bytes: int) -> None:
        self._episodes = asyncio.Semaphore(most_episodes)
        self._most_bytes = self._free_bytes = most_bytes
        self._line, self._freed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def taken(self, body: bytes) -> AsyncIterator[None]:
        """One that is larger than the whole budget takes it all."""
        size = min(_weight(body), self._most_bytes)
        async with self._bytes(size) if size else nullcontext(), self._episodes:
            yield

    @asynccontextmanager
    async def _bytes(self, size: int) -> AsyncIterator[None]:
        async with self._line:  # In order of arrival, or the largest might never fit.
            while self._free_bytes < size:
                self._freed.clear()
                await self._freed.wait()
            self._free_bytes -= size
        try:
            yield
        finally:
            self._free_bytes += size
            self._freed.set()


def _weight(body: bytes) -> int:
    """Without reading it, which is itself what takes the memory. Brackets in strings only make it heavier."""
    containers = body.count(b"{") + body.count(b"[")
    if len(body) <= SMALL_BYTES and containers <= _FEW_CONTAINERS:
        return 0
    return len(body) + _CONTAINER_BYTES * containers + _SHOT_BYTES * min(containers, MAX_SHOTS)
