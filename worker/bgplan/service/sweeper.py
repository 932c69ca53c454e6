"""Takes up what nobody is seeing to: plans that a dead worker kept, and episodes that it or a command marked."""

import asyncio
from contextlib import suppress
from typing import NoReturn

from bgplan.broker.envelope import Envelope
from bgplan.failures import MustWait, StoreUnavailable
from bgplan.llm.outages import Brake
from bgplan.logs import log
from bgplan.service.dispatch import Dispatch
from bgplan.store import Store, answers
from bgplan.store.backlog import Backlog, backlog

_SHORTEST_REST_SECONDS = 1


class Sweeper:
    def __init__(self, store: Store, dispatch: Dispatch, brake: Brake, seconds: float) -> None:
        self._store, self._dispatch, self._brake = store, dispatch, brake
        self._seconds = max(seconds, _SHORTEST_REST_SECONDS)
        self._is_first = True
        self.backlog = Backlog()  # as it was last seen

    async def run(self) -> NoReturn:
        while True:
            if not isinstance(self._brake.outage, StoreUnavailable):
                try:
                    await self._sweep()
                except StoreUnavailable as outage:
                    self._brake.engage(outage)
                except Exception:
                    log.exception("unexpected_error", stage="sweep")
            await asyncio.sleep(self._seconds)

    async def _sweep(self) -> None:
        store = self._store
        found = self.backlog = await store.database.read(backlog)
        for series in found.to_publish:
            with suppress(MustWait):
                async with store.leases.held(series) as lease:
                    store.leases.let_lapse(lease)
                    await self._dispatch.publish_kept(series)
        for series in found.to_replan:
            # The broker may have been replaced while no worker ran, and a request too many does nothing.
            await self._dispatch.request_replanning(series, Envelope(), again=self._is_first)
        self._is_first = False
        if found.has_expired_answers:
            await store.database.write(answers.delete_expired)
