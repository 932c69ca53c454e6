import asyncio
import logging
import threading

import pytest

from bgplan.failures import AttemptFailed, Outage
from bgplan.llm.calls import Account
from bgplan.llm.errors import Unanswered
from tests.support import wire_faults as wire
from tests.support.asking import ANSWER, BOUNDED, call, connected, events, has_bounds, in_turn, prompt_of, settle, until
from tests.support.endpoint import is_probe
from tests.support.ports import reserve_port

SPENT_QUOTA = wire.http_error(429, "rate_limit_exceeded", headers={"retry-after": "3600"})


async def ending(asking):
    """The outage's cause, "unanswered", or the answer."""
    try:
        return await asking
    except Outage as outage:
        return outage.cause
    except Unanswered:
        return "unanswered"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (wire.out_of_credit(), "out_of_credit"),
        (wire.html(402), "out_of_credit"),
        (wire.key_rejected(), "key_rejected"),
        (wire.http_error(200, 401), "key_rejected"),
        (wire.unknown_model(), "unknown_model"),
        (wire.http_error(404, None, 'model "small" not found, try pulling it first'), "unknown_model"),
        (wire.http_error(404, 404, "The model `small` does not exist."), "unknown_model"),
    ],
)
async def test_a_fault_of_the_account_or_model_is_an_outage_with_no_retry(fault, cause):
    async with connected(None) as (endpoint, server):
        server.outage = fault
        assert await ending(endpoint.ask(call(), Account())) == cause
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (wire.server_error(), "provider_down"),
        (wire.rate_limited(1), "provider_down"),
        (wire.html(), "provider_down"),
        (wire.dropped_connection(), "provider_down"),
        (wire.bad_request(), "request_rejected"),
        (wire.html(404), "request_rejected"),
        (wire.html(413), "request_rejected"),
        (wire.raw([{"error": {"message": "This API key has expired."}}], 400), "key_rejected"),
        (wire.http_error(400, None, "Top up your balance."), "out_of_credit"),
        (wire.http_error(403, "permission_denied"), "key_rejected"),
    ],
)
async def test_a_fault_that_the_probe_meets_too_is_an_outage_until_it_ends(fault, cause):
    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.outage = fault
        assert await ending(endpoint.ask(call(), Account())) == cause
        assert await ending(endpoint.probe()) == cause
        server.outage = None
        await endpoint.probe()
        assert await endpoint.ask(call(), Account()) == ANSWER


@pytest.mark.parametrize("fault", [wire.hang, wire.trickle])
async def test_a_provider_that_never_finishes_an_answer_is_an_outage(fault):
    async with connected(in_turn(ANSWER), call_seconds=0.2) as (endpoint, server):
        server.outage = fault()
        with pytest.raises(Outage, match="no answer"):
            await endpoint.ask(call(), Account())
        await until(lambda: server.in_flight == 0)


async def test_a_closed_port_is_an_outage_that_names_the_cause():
    async with connected(None, openai_base_url=f"http://127.0.0.1:{reserve_port()}/v1") as (endpoint, _):
        with pytest.raises(Outage, match="ConnectionRefusedError"):
            await endpoint.ask(call(), Account())


@pytest.mark.parametrize(
    ("fault", "bounded"),
    [
        (wire.server_error(), [True, True, False]),
        (wire.bad_request(), [True, True, False]),
        (wire.http_error(403, "guardrail_blocked"), [True, True, False]),
        (wire.dropped_connection(), [True, True, False]),
        (wire.html(504), [True, True]),
        (wire.key_rejected(), [True, False]),
        (wire.rate_limited(1), [True] * 6 + [False]),
    ],
)
async def test_a_fault_that_the_probe_does_not_meet_is_the_calls_own(fault, bounded):
    async with connected(in_turn(fault)) as (endpoint, server):
        with pytest.raises(Unanswered):
            await endpoint.ask(call(schema=BOUNDED), Account())
    assert [has_bounds(request) for request in server.calls] == bounded


async def test_one_probe_serves_many_failures_of_one_kind_but_not_of_another():
    async with connected(in_turn(wire.bad_request())) as (endpoint, server):
        assert [await ending(endpoint.ask(call(), Account())) for _ in range(3)] == ["unanswered"] * 3
        assert len(server.probes) == 1
        server.outage = wire.server_error()
        assert await ending(endpoint.ask(call(), Account())) == "provider_down"
        server.outage = wire.bad_request()
        assert await ending(endpoint.ask(call(), Account())) == "request_rejected"


async def test_a_call_that_hangs_once_is_sent_again():
    async with connected(in_turn(wire.hang(), ANSWER), call_seconds=2) as (endpoint, _):
        assert await endpoint.ask(call(), Account()) == ANSWER


async def test_an_outage_that_ends_just_before_the_probe_costs_no_attempt():
    async with connected(lambda _: ANSWER if server.probes else wire.server_error()) as (endpoint, server):
        assert await endpoint.ask(call(), Account()) == ANSWER


async def test_a_very_long_retry_after_is_not_slept_through():
    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.outage = wire.http_error(503, "server_error", headers={"retry-after": "3600"})
        assert await ending(endpoint.ask(call(), Account())) == "provider_down"
        server.outage, server.answerer = None, in_turn(server.outage)
        with pytest.raises(AttemptFailed, match="3600 s"):
            await endpoint.ask(call(), Account())
    assert (len(server.calls), len(server.probes)) == (2, 2)


async def test_a_spent_quota_is_an_outage_that_a_probe_which_fits_in_it_ends_only_once():
    async with connected(in_turn(SPENT_QUOTA)) as (endpoint, server):
        assert await ending(endpoint.ask(call(), Account())) == "provider_down"
        await endpoint.probe()
        assert await ending(endpoint.ask(call(), Account())) == "provider_down"
        assert await ending(endpoint.probe()) == "provider_down"
    assert (len(server.calls), len(server.probes)) == (2, 1)


async def test_a_spent_quota_sets_off_no_brake_before_a_slow_call_has_its_answer(caplog):
    caplog.set_level(logging.INFO, "bgplan")
    released = threading.Event()

    async def answerer(request):
        if prompt_of(request) != "slow":
            return SPENT_QUOTA
        await until(released.is_set)
        return ANSWER

    async def in_order_of_ending(prompt):
        endings.append(await ending(endpoint.ask(call(prompt), Account())))

    endings = []
    async with connected(answerer) as (endpoint, server):
        slow = asyncio.create_task(in_order_of_ending("slow"))
        await until(lambda: server.calls)
        refused = asyncio.create_task(in_order_of_ending("refused"))
        await until(lambda: events(caplog, "call_finished"))
        await endpoint.probe()  # a round trip, in which the refused call could have ended
        released.set()
        await asyncio.gather(slow, refused)
    assert endings == [ANSWER, "provider_down"]


@pytest.mark.parametrize(
    "reply", [wire.prose(), wire.cut_at_length(ANSWER), wire.refusal(), wire.completion(None), wire.azure_filtered()]
)
async def test_the_probe_takes_any_completion_or_judgement_of_its_content_for_life(reply):
    async with connected(None, models=("small", "large")) as (endpoint, server):
        server.outage = reply
        await endpoint.probe()
    assert list(dict.fromkeys(request["model"] for request in server.requests)) == ["small", "large"]


async def test_overlapping_callers_share_a_probe_that_survives_the_first_ones_cancellation():
    async with connected(None) as (endpoint, server):
        first, *others = (asyncio.create_task(endpoint.probe()) for _ in range(5))
        await settle()
        first.cancel()
        await asyncio.gather(*others)
    assert len(server.probes) == 1


async def test_closing_ends_a_probe_that_hangs():
    async with connected(None) as (endpoint, server):
        server.outage = wire.hang()
        probing = asyncio.create_task(endpoint.probe())
        await until(lambda: server.in_flight)
        await endpoint.aclose()
        await until(lambda: probing.done() and not server.in_flight)


async def test_a_probe_that_is_turned_away_while_a_real_call_is_answered_is_sent_again():
    answered = threading.Event()

    async def busy(http, request):
        await until(answered.is_set)
        return await wire.rate_limited(1).respond(http, request)

    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.gateway = lambda request: is_probe(request) and len(server.probes) <= 8 and wire.WireFault(busy)
        probing = asyncio.create_task(endpoint.probe())
        await until(lambda: server.probes)
        await endpoint.ask(call(), Account())
        answered.set()
        assert await ending(probing) is None
