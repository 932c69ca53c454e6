"""Handling messages against the store: what is kept, when it is not, and what each process has to read."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import insert, select, update

from bgplan.failures import EpisodeFailed, MustWait
from bgplan.planner.handler import Handler, Received, read_any
from bgplan.planner.in_process import handled_here
from bgplan.planner.planner import Planner
from bgplan.planner.turns import Waited
from bgplan.settings import Settings
from bgplan.store import libraries, outbox, schema
from bgplan.store.leases import Leases
from bgplan.store.libraries import read_library
from bgplan.store.outbox import Trace
from bgplan.store.packing import packed, unpacked
from tests.support.seasons import NAVE, WORKSHOP, episode_of, rewording_of
from tests.support.stores import connection_to, execute, expire_leases

SERIES = "series:mill"


@pytest.fixture
async def new_handler(opened, store_url, endpoint):
    async with AsyncExitStack() as stack:

        async def new():
            return await stack.enter_async_context(
                Handler(Settings(openai_base_url=endpoint.url), await opened(store_url))
            )

        yield new


@pytest.fixture
async def handler(new_handler):
    return await new_handler()


async def plans_for(handler, message):
    return [handled.plan async for handled in handled_here(handler, json.dumps(message).encode())]


async def as_worker(handler, message, waited=None):
    """It leaves the plan unpublished, and the marks standing."""
    body = json.dumps(message).encode()
    async with handler.handled(Received(read_any(body), body, waited or Waited(), Trace())) as handled:
        return handled


def rows_of(store_url, *tables):
    return {table: execute(store_url, select(table)) for table in tables}


def after_planning(monkeypatch, event):
    """`event` happens once, between the making of a plan and its keeping."""
    plan, events = Planner.plan, [event]

    async def interrupted(*args):
        outcome = await plan(*args)
        if events:
            await events.pop()()
        return outcome

    monkeypatch.setattr(Planner, "plan", interrupted)


async def test_a_plan_is_not_kept_once_its_lease_has_gone_to_another(handler, store, store_url, monkeypatch):
    async def overtake():
        expire_leases(store_url)
        async with store.leases.held(SERIES):
            pass

    after_planning(monkeypatch, overtake)

    with pytest.raises(MustWait):
        await as_worker(handler, episode_of(1))
    assert not any(rows_of(store_url, schema.episodes, schema.library_entries, schema.outbox).values())


async def test_of_two_series_that_claim_one_episode_at_once_the_second_is_refused(handler, new_handler, monkeypatch):
    rival, other = episode_of(1, "harbor", episode_id="mill-e1"), await new_handler()
    after_planning(monkeypatch, lambda: plans_for(other, rival))

    with pytest.raises(EpisodeFailed, match="harbor"):
        await plans_for(handler, episode_of(1))

    assert (await handler.store.episode("mill-e1")).plan.continuity.series == "harbor"
    assert not (await handler.store.library(SERIES)).sets


async def test_another_series_episode_of_a_lower_revision_is_refused_and_not_taken_for_a_late_one(handler):
    [plan] = await plans_for(handler, episode_of(1, revision=3))

    assert await plans_for(handler, episode_of(1, revision=2)) == [plan]
    with pytest.raises(EpisodeFailed, match="is an episode of the series"):
        await plans_for(handler, episode_of(1, "harbor", episode_id="mill-e1"))


async def test_a_worker_that_cannot_publish_does_not_hold_up_the_series(handler, new_handler):
    other, body = await new_handler(), json.dumps(episode_of(1)).encode()
    handler.store.leases = Leases(handler.store.database, seconds=2)

    async with handler.handled(Received(read_any(body), body, Waited(), Trace())) as first:
        await plans_for(other, episode_of(2))

    assert (await other.store.database.read(outbox.oldest, SERIES)).body == first.body


async def test_the_outbox_keeps_a_plan_that_a_later_one_has_replaced(handler):
    first = await as_worker(handler, episode_of(1))
    second = await as_worker(handler, rewording_of(first.plan, NAVE))

    waiting = await handler.store.database.read(outbox.oldest, SERIES)
    following = await handler.store.database.write(outbox.remove, waiting)

    assert [waiting.body, following.body] == [first.body, second.body]
    assert await handler.store.database.write(outbox.remove, following) is None


async def test_a_process_reads_only_the_entries_that_are_new_to_it_and_gets_the_whole_library(
    handler, new_handler, monkeypatch
):
    other, read = await new_handler(), []
    [first] = await plans_for(handler, episode_of(1))
    await plans_for(other, episode_of(2))
    await plans_for(handler, rewording_of(first, NAVE))
    await other.store.library(SERIES)
    await plans_for(handler, episode_of(4))
    monkeypatch.setattr(libraries, "unpacked", lambda body: read.append(body) or unpacked(body))

    own, others = await handler.store.library(SERIES), await other.store.library(SERIES)

    assert len(read) == 1  # episode 4's instalment
    whole = (await handler.store.database.read(read_library, SERIES)).library
    assert own == others == whole
    assert list(own.sets) == list(others.sets) == list(whole.sets)


async def test_a_processs_copy_of_a_library_does_not_outlive_the_restoring_of_a_backup(handler, new_handler, store_url):
    [first] = await plans_for(handler, episode_of(1))
    backup = rows_of(store_url, *schema.metadata.tables.values())
    await plans_for(handler, rewording_of(first, NAVE))
    with connection_to(store_url) as connection:
        for table, rows in backup.items():
            connection.execute(table.delete())
            for row in rows:
                connection.execute(insert(table).values(row._asdict()))

    await plans_for(await new_handler(), episode_of(2))  # The version's number is given out again.

    library = await handler.store.library(SERIES)
    assert (library.corrections, list(library.instalments)) == ({}, ["mill-e1", "mill-e2"])


async def test_a_process_keeps_copies_of_only_so_many_libraries(handler, monkeypatch):
    monkeypatch.setattr(libraries, "_MOST_CACHED_ENTRIES", 1)
    await plans_for(handler, episode_of(1))
    copy = await handler.store.library(SERIES)
    assert await handler.store.library(SERIES) is copy

    await plans_for(handler, episode_of(1, "harbor"))

    again = await handler.store.library(SERIES)
    assert (again == copy, again is copy) == (True, False)


@pytest.mark.parametrize(
    ("column", "stored", "cause"),
    [
        ("plan", b"junk", "stored plan of mill-e1 can't be read: its stored bytes are damaged"),
        ("plan", packed('{"schema_version": 2}'), "stored plan of mill-e1 can't be read"),
        ("memory", packed('{"format": 99}'), "stored memory of mill-e1 can't be read"),
    ],
)
async def test_an_unreadable_episode_fails_with_the_cause_is_left_as_it_is_and_fails_no_other(
    handler, store_url, column, stored, cause
):
    await plans_for(handler, episode_of(1))
    execute(store_url, update(schema.episodes).values({column: stored}))

    with pytest.raises(EpisodeFailed, match=cause):
        await plans_for(handler, episode_of(1, revision=2))

    assert execute(store_url, select(schema.episodes.c[column])) == [(stored,)]
    [second] = await plans_for(handler, episode_of(2))
    assert second.images.reused


async def test_an_unreadable_library_is_never_taken_for_an_empty_one(handler, new_handler, store_url):
    await plans_for(handler, episode_of(1))
    execute(
        store_url, update(schema.library_entries).where(schema.library_entries.c.kind == "set").values(body=b"junk")
    )

    with pytest.raises(EpisodeFailed, match="of series:mill can't be read"):
        await plans_for(await new_handler(), episode_of(2))


async def test_a_lone_episode_that_joins_a_series_brings_its_images_and_leaves_no_library_behind(handler, store_url):
    [alone] = await plans_for(handler, episode_of(1, continuity=None))

    [joined] = await plans_for(handler, episode_of(1))

    assert (joined.images.new - joined.images.free, joined.amendment) == (0, alone.amendment + 1)
    assert execute(store_url, select(schema.library_entries.c.series).distinct()) == [(SERIES,)]


async def test_refused_corrections_can_be_found_by_their_bytes_and_are_listed_until_the_next_plan(handler):
    [plan] = await plans_for(handler, episode_of(1))
    refused = rewording_of(plan, NAVE) | {"corrections": [{"do": "redo", "id": "cb_nowhere"}]}
    with pytest.raises(EpisodeFailed):
        await plans_for(handler, refused)

    letter = await handler.store.refusal(json.dumps(refused).encode())
    assert (letter.message, letter.reason) == ("corrections", "invalid_episode")
    assert [found.refusal for found in await handler.store.overview()] == [letter]

    await plans_for(handler, rewording_of(plan, WORKSHOP))
    assert [found.refusal for found in await handler.store.overview()] == [None]


async def cause_of_wait(handler, episode, **waited):
    with pytest.raises(MustWait) as caught:
        await as_worker(handler, episode, Waited(**waited))
    return caught.value.cause


async def test_an_episode_waits_for_its_own_season_and_past_its_time_only_for_what_has_arrived(handler, store_url):
    assert await cause_of_wait(handler, episode_of(2)) == "predecessor"
    assert await cause_of_wait(handler, episode_of(3)) == "earlier_episode"
    assert await cause_of_wait(handler, episode_of(5)) == "predecessor"
    assert await cause_of_wait(handler, episode_of(5), is_overdue=True) == "earlier_episode"
    next_season = episode_of(3, episode_id="s2e3", continuity={"series": "mill", "season": 2, "episode": 3})
    assert await cause_of_wait(handler, next_season) == "predecessor"

    execute(store_url, update(schema.arrivals).values(expires_at=schema.arrivals.c.expires_at - 121))

    late = await as_worker(handler, episode_of(5), Waited(is_overdue=True))
    assert "series_gap" in [notice.code for notice in late.plan.notices]


async def test_a_waiting_episode_is_counted_on_until_it_is_next_seen_behind_a_backlog(handler, store_url):
    await cause_of_wait(handler, episode_of(2), away_seconds=600)
    execute(store_url, update(schema.arrivals).values(expires_at=schema.arrivals.c.expires_at - 900))

    assert await cause_of_wait(handler, episode_of(3)) == "earlier_episode"


async def test_a_repeat_a_revision_and_a_misplaced_episode_do_not_wait(handler):
    [plan] = await plans_for(handler, episode_of(3))

    assert (await as_worker(handler, episode_of(3))).plan == plan
    assert (await as_worker(handler, episode_of(3, revision=2))).plan.revision == 2
    with pytest.raises(EpisodeFailed, match="mill-e3"):
        await as_worker(handler, episode_of(3, episode_id="another"))


async def test_episodes_that_are_delivered_together_take_their_turns_without_a_round_through_the_broker(
    handler, new_handler, monkeypatch
):
    for name in ("_BRISK_SECONDS", "_LONGEST_STAY_SECONDS"):  # However busy this machine is, the series is brisk.
        monkeypatch.setattr(f"bgplan.planner.turns.{name}", 3600)
    handlers = [handler, await new_handler()]
    await as_worker(handler, episode_of(1))

    handled = await asyncio.gather(*(as_worker(handlers[number % 2], episode_of(number)) for number in range(7, 1, -1)))

    assert all(step.plan.images.reused and not step.plan.notices for step in handled)
