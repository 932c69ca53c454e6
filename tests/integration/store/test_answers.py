"""The model's stored answers."""

import asyncio

import pytest
from sqlalchemy import select, update

from bgplan.failures import StoreUnavailable
from bgplan.store import schema
from bgplan.store.answers import OptionalAnswers
from tests.support.stores import connection_to, execute

ANSWER = '{"look": "낡은 벽돌"}'.encode()


async def test_another_process_finds_the_latest_answer(opened, store, store_url):
    await asyncio.gather(*(store.answers.put(f"key{number}", b"{}") for number in range(20)))
    await store.answers.put("key7", ANSWER)
    other = await opened(store_url)

    assert [await other.answers.get(key) for key in ("key7", "key19", "key20")] == [ANSWER, b"{}", None]


async def test_an_answer_expires_after_the_stores_days_and_gives_its_room_to_later_ones(opened, store_url):
    store = await opened(store_url, store_days=2)
    await store.answers.put("old", ANSWER)
    a_day_passes = update(schema.answers).values(expires_at=schema.answers.c.expires_at - 86_401)

    execute(store_url, a_day_passes)
    assert await store.answers.get("old") == ANSWER
    execute(store_url, a_day_passes)
    assert await store.answers.get("old") is None

    await store.answers.put("new", ANSWER)
    assert execute(store_url, select(schema.answers.c.key)) == [("new",)]


async def test_a_damaged_answer_is_asked_for_again(store, store_url):
    await store.answers.put("key", ANSWER)
    execute(store_url, update(schema.answers).values(body=b"junk"))

    assert await store.answers.get("key") is None


async def test_an_answer_that_came_while_the_store_failed_is_not_paid_for_again(opened, store, store_url):
    await store.overview()
    with connection_to(store_url) as connection:
        schema.answers.drop(connection)
    with pytest.raises(StoreUnavailable):
        await store.answers.put("key", ANSWER)
    with connection_to(store_url) as connection:
        schema.answers.create(connection)

    assert await store.answers.get("key") == await (await opened(store_url)).answers.get("key") == ANSWER


async def test_planning_to_a_file_goes_on_without_a_failing_store(opened, tmp_path):
    answers = OptionalAnswers((await opened(f"sqlite:///{tmp_path}")).answers)

    await answers.put("key", ANSWER)

    assert await answers.get("key") is None


async def test_none_keeps_nothing(opened):
    store = await opened("none")

    await store.answers.put("key", ANSWER)

    assert (store.is_none, await store.answers.get("key")) == (True, None)
