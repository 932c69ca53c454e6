"""What a worker relies on its planner for, when nobody is watching."""

import sys

import pytest

from bgplan.failures import AttemptFailed, EpisodeFailed
from bgplan.planner.message import body_of
from tests.support.episodes import generated
from tests.support.ports import reserve_port


async def test_the_steps_that_grow_with_the_episode_leave_the_loop_to_the_heartbeats(planner_for, request_for):
    request, on_the_loop = request_for(generated("e1")), set()
    async with planner_for() as planning:
        sys.setprofile(lambda frame, *_: on_the_loop.add(frame.f_globals["__name__"]))  # this thread only
        try:
            await planning.plan(request)
        finally:
            sys.setprofile(None)

    assert "bgplan.planner.episode" in on_the_loop
    heavy = (
        "bgplan.story.times",
        "bgplan.story.lookalikes",
        "bgplan.drawing",
        "bgplan.planning.assembly",
        "bgplan.planning.checks",
        "jsonschema",
    )
    assert not [module for module in on_the_loop if module.startswith(heavy)]


async def test_waiting_for_a_turn_to_call_counts_towards_the_episodes_deadline(planner_for, request_for):
    async with planner_for(requests_per_minute=1, episode_seconds=0.5) as planning:
        with pytest.raises(AttemptFailed, match="BGPLAN_EPISODE_SECONDS"):
            await planning.plan(request_for(generated("e1")))


async def test_a_store_that_is_down_costs_a_plan_for_a_file_only_its_calls(endpoint, plan):
    store_url = f"postgresql://bgplan@127.0.0.1:{reserve_port()}/bgplan"

    first, again = [await plan(generated("e1"), store_url=store_url) for _ in range(2)]

    assert (first.degraded, again.request_id) == (False, first.request_id)
    assert len(endpoint.calls) == 2 * first.provenance.calls


async def test_an_episode_past_its_token_limit_is_too_large(plan):
    with pytest.raises(EpisodeFailed, match=r"too_large.*BGPLAN_EPISODE_TOKENS"):
        await plan(generated("e1"), episode_tokens=1000)


async def test_a_plan_that_the_broker_would_refuse_is_too_large(plan, monkeypatch):
    monkeypatch.setattr("bgplan.planner.message.MAX_MESSAGE_BYTES", 1000)

    with pytest.raises(EpisodeFailed, match="too_large"):
        body_of(await plan(generated("e1")))
