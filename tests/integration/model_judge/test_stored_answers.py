import pytest
from sqlalchemy import update

from bgplan.failures import EpisodeFailed
from bgplan.store import schema
from bgplan.store.packing import packed
from tests.support.answers import question_of, sensible
from tests.support.episodes import generated
from tests.support.stores import execute


async def test_a_stored_answer_is_not_paid_for_again_unless_the_model_differs(endpoint, plan, store_url):
    first = await plan(generated("e1"), store_url=store_url)

    again = await plan(generated("e1"), store_url=store_url)
    other = await plan(generated("e1"), store_url=store_url, classify_model="other")

    assert (again.provenance.calls, again.render_jobs) == (0, first.render_jobs)
    assert other.provenance.calls == 1
    assert first.request_id == again.request_id != other.request_id


async def test_failures_are_not_stored_so_a_replay_asks_for_them_alone(endpoint, plan, store_url):
    endpoint.answerer = lambda request: {} if question_of(request) == "sets" else sensible(request)
    with pytest.raises(EpisodeFailed):
        await plan(generated("e1"), store_url=store_url)
    endpoint.answerer = sensible
    endpoint.requests.clear()

    assert not (await plan(generated("e1"), store_url=store_url)).degraded
    assert [question_of(call) for call in endpoint.calls] == ["sets", "states"]


async def test_a_replay_asks_again_for_the_bad_items_of_answers_stored_for_their_good_ones(endpoint, plan, store_url):
    endpoint.answerer = lambda request: (
        {"shots": sensible(request)["shots"][:1]} if question_of(request) == "shots" else sensible(request)
    )
    with pytest.raises(EpisodeFailed):
        await plan(generated("e1"), store_url=store_url)
    endpoint.answerer = sensible

    replayed = await plan(generated("e1"), store_url=store_url)

    assert (replayed.degraded, replayed.provenance.calls) == (False, 1)


async def test_an_unreadable_answer_costs_its_call_once_more_and_is_replaced(plan, store_url):
    first = await plan(generated("e1"), store_url=store_url)
    execute(store_url, update(schema.answers).values(body=packed(b"\xff{")))

    calls = [(await plan(generated("e1"), store_url=store_url)).provenance.calls for _ in range(2)]

    assert calls == [first.provenance.calls, 0]
