"""The brake, which stays on from an outage until the probe passes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NoReturn

from bgplan.failures import Outage
from bgplan.logs import log


class Brake:
    """On while the provider serves nobody, and released by the probe."""

    def __init__(self, probe: Callable[[], Awaitable[None]], seconds: float, on_change: Callable[[], None]) -> None:
        self._probe, self._seconds, self._on_change = probe, seconds, on_change
        self._engaged = asyncio.Event()
        self.outage: Outage | None = None
        self.off_since = time.time()

    def engage(self, outage: Outage) -> None:
        if self.outage is None:
            log.error("brake_on", cause=outage.cause, error=str(outage))
            self._set(outage)

    async def run(self) -> NoReturn:
        while True:
            await self._engaged.wait()
            since = time.monotonic()
            await self._wait_for_provider()
            log.info("brake_off", seconds=round(time.monotonic() - since, 3))
            self.off_since = time.time()
            self._set(None)

    async def _wait_for_provider(self) -> None:
        while True:
            await asyncio.sleep(self._seconds)
            try:
                return await self._probe()
            except Outage as outage:
                self.outage = outage
                log.warning("probe_failed", cause=outage.cause, error=str(outage))
            except Exception:
                log.exception("unexpected_error", stage="probe")

    def _set(self, outage: Outage | None) -> None:
        self.outage = outage
        (self._engaged.set if outage else self._engaged.clear)()
        self._on_change()
