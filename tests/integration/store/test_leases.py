"""One holder of a series at a time."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import select

from bgplan.failures import MustWait
from bgplan.store import leases, schema
from bgplan.store.leases import Leases
from tests.support.stores import execute, expire_leases
from tests.support.waiting import wait_until


async def can_take(store, series="mill"):
    try:
        async with store.leases.held(series):
            return True
    except MustWait:
        return False


async def test_it_keeps_out_this_process_and_others_from_its_series_alone_until_it_is_given_up(
    opened, store, store_url
):
    other = await opened(store_url)

    async with store.leases.held("mill"):
        assert [await can_take(store), await can_take(other), await can_take(other, "harbor")] == [False, False, True]

    assert await can_take(other)


async def test_of_several_that_ask_at_once_one_gets_it(opened, store_url):
    stores = [await opened(store_url) for _ in range(5)]
    async with AsyncExitStack() as stack:
        asking = [stack.enter_async_context(store.leases.held("mill")) for store in stores]

        results = await asyncio.gather(*asking, return_exceptions=True)

    assert sorted(type(result).__name__ for result in results) == ["Lease", *["MustWait"] * 4]


async def test_a_holder_that_was_overtaken_can_neither_write_nor_give_up_its_successors_lease(opened, store, store_url):
    other = await opened(store_url)
    async with AsyncExitStack() as successor:
        async with Leases(store.database, seconds=3600).held("mill") as lost:
            expire_leases(store_url)
            taken = await successor.enter_async_context(other.leases.held("mill"))
            with pytest.raises(MustWait):
                await store.database.write(leases.require, lost)

        await other.database.write(leases.require, taken)


async def test_it_is_renewed_while_it_is_held_and_runs_out_when_its_holder_stops(opened, store, store_url):
    def expiry():
        return execute(store_url, select(schema.leases.c.expires_at))[0]

    other = await opened(store_url)
    await other.overview()
    async with Leases(store.database, seconds=0.3).held("mill"):
        first = expiry()
        await asyncio.to_thread(wait_until, lambda: expiry() > first)

        assert wait_until(lambda: _on_another_loop(can_take(other)))  # This loop, and its renewals, stand still.


async def test_a_machines_own_clock_does_not_count(opened, store, store_url, monkeypatch):
    other, now = await opened(store_url), time.time
    async with store.leases.held("mill"):
        monkeypatch.setattr(time, "time", lambda: now() + 86_400)

        assert not await can_take(other)


async def test_a_process_does_not_wait_for_a_lease_that_it_failed_to_give_up(opened, store, store_url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(leases, "_give_up", lambda *_: None)
        assert await can_take(store)

    assert [await can_take(await opened(store_url)), await can_take(store)] == [False, True]


def _on_another_loop(coroutine):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()
