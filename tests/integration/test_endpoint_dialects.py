"""Servers that take only some parameters, simulated from the errors that each is known to give."""

import asyncio
import json

import pytest

from bgplan.failures import Outage
from bgplan.llm.calls import Account
from bgplan.llm.errors import TooLong, Unanswered
from tests.support import wire_faults as wire
from tests.support.asking import ANSWER, BOUNDED, SCHEMA, call, connected, has_bounds, in_turn


def rejecting(word, fault):
    return lambda request: fault if f'"{word}"' in json.dumps(request) else ANSWER


def reasoning_model(request):
    if "max_tokens" in request:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return wire.http_error(400, "unsupported_parameter", message, param="max_tokens")
    return ANSWER


def vllm(request, context=4096):
    prompt, limit = wire.prompt_tokens(request), request.get("max_tokens", 0)
    if prompt + limit <= context:
        return ANSWER
    parts = f"({prompt} in the messages, {limit} in the completion)" if limit else "in the messages"
    message = f"This model's maximum context length is {context} tokens. You requested {prompt + limit} tokens {parts}."
    return wire.raw({"object": "error", "message": message, "type": "BadRequestError", "code": 400}, 400)


async def test_a_model_that_rejects_max_tokens_gets_the_newer_name_from_then_on():
    async with connected(reasoning_model) as (endpoint, server):
        assert await asyncio.gather(*(endpoint.ask(call(), Account()) for _ in range(5))) == [ANSWER] * 5
        server.requests.clear()
        await endpoint.ask(call(), Account())
    assert [request["max_completion_tokens"] for request in server.requests] == [25_100]


async def test_what_one_model_rejects_is_still_sent_to_another():
    async with connected(reasoning_model, models=("reasoner", "local")) as (endpoint, server):
        await endpoint.ask(call(model="reasoner"), Account())
        server.answerer = in_turn(ANSWER)
        await endpoint.ask(call(model="local"), Account())
    assert server.requests[-1]["max_tokens"] == 25_100


async def test_a_limit_with_no_room_in_vllms_context_is_left_out_from_then_on():
    async with connected(vllm) as (endpoint, server):
        assert await endpoint.ask(call("word " * 100), Account()) == ANSWER
        assert await endpoint.ask(call(), Account()) == ANSWER
    assert ["max_tokens" in request for request in server.requests] == [True, False, False]


async def test_a_limit_that_has_room_in_vllms_context_is_kept():
    async with connected(vllm, reasoning_tokens=2000) as (endpoint, server):
        await endpoint.ask(call("word " * 2000), Account())
        await endpoint.ask(call(), Account())
    assert [request.get("max_tokens") for request in server.requests] == [2100, None, 2100]


async def test_a_prompt_that_alone_overflows_vllms_context_is_too_long():
    async with connected(vllm) as (endpoint, _):
        with pytest.raises(Unanswered):
            await endpoint.ask(call("word " * 5000), Account())


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: 25100. This model supports at most 4096 completion tokens.",
        "max_tokens: 25100 > 4096, which is the maximum allowed number of output tokens for model-20250514",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
    ],
)
async def test_a_limit_above_the_models_own_is_lowered_to_it(message):
    def answerer(request):
        return wire.bad_request(message) if request["max_tokens"] > 4096 else ANSWER

    async with connected(answerer) as (endpoint, server):
        await endpoint.ask(call(), Account())
        await endpoint.ask(call(), Account())
    assert [request["max_tokens"] for request in server.requests] == [25_100, 4096, 4096]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("store", wire.raw('[{"error": {"code": 400, "message": "Unknown name \\"store\\": no such field."}}]', 400)),
        ("store", wire.raw({"detail": [{"type": "extra_forbidden", "loc": ["body", "store"], "input": False}]}, 422)),
        ("reasoning_effort", wire.bad_request("Unrecognized request argument supplied: reasoning_effort")),
    ],
)
async def test_an_unknown_parameter_alone_is_left_out(name, fault):
    async with connected(rejecting(name, fault), reasoning_effort="low") as (endpoint, server):
        assert await endpoint.ask(call(), Account()) == ANSWER
    first, second = server.requests
    assert first.keys() - second.keys() == {name}


async def test_a_gateway_that_rejects_max_items_gets_the_schema_without_bounds():
    def schema(**bounds):
        rooms = {"anyOf": [{"type": "array", "items": {"type": "string"}, **bounds}, {"type": "null"}]}
        return SCHEMA | {"properties": {"pattern": rooms}, "required": ["pattern"]}

    fault = wire.bad_request("Invalid schema: 'maxItems' is not permitted.")
    async with connected(rejecting("maxItems", fault)) as (endpoint, server):
        await endpoint.ask(call(schema=schema(maxItems=3)), Account())
    assert server.calls[-1]["response_format"]["json_schema"]["schema"] == schema()


async def test_a_wrong_reasoning_effort_is_reported_and_not_dropped():
    message = "Unsupported value: 'reasoning_effort' is not supported with 'lwo'."
    async with connected(in_turn(ANSWER), reasoning_effort="lwo") as (endpoint, server):
        server.outage = wire.http_error(400, "unsupported_value", message, param="reasoning_effort")
        with pytest.raises(Outage, match="lwo") as raised:
            await endpoint.ask(call(), Account())
    assert raised.value.cause == "request_rejected"
    assert all("reasoning_effort" in request for request in server.requests)


async def test_a_server_that_rejects_every_form_is_not_asked_for_ever():
    fault = wire.bad_request("Unsupported parameter: 'max_tokens', 'max_completion_tokens', 'store', 'maxItems'")
    async with connected(in_turn(fault)) as (endpoint, server):
        with pytest.raises(Unanswered):
            await endpoint.ask(call(), Account())
    assert len(server.calls) == 6


async def test_a_cap_that_the_server_keeps_lowering_is_given_up():
    def answerer(request):
        limit = request.get("max_tokens")
        return wire.bad_request(f"max_tokens must be at most {limit - 1}") if limit else ANSWER

    async with connected(answerer) as (endpoint, server):
        assert await endpoint.ask(call(), Account()) == ANSWER
    assert [request.get("max_tokens") for request in server.requests] == [25_100, 25_099, None]


def limits_of(requests):
    return [request["max_tokens"] - call().answer_tokens for request in requests]


def reasoning_for(tokens, reported=True):
    def answerer(request):
        usage = {"prompt_tokens": 50, "completion_tokens": 5 + tokens * reported}
        return wire.completion(ANSWER, "stop" if request["max_tokens"] > tokens else "length", usage)

    return answerer


@pytest.mark.parametrize("fault", [wire.bad_request("Cannot."), wire.server_error(500), wire.no_choices()])
async def test_bounds_that_are_refused_in_any_words_are_left_out_from_then_on(fault):
    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.gateway = lambda request: has_bounds(request) and fault
        for _ in range(2):
            assert await endpoint.ask(call(schema=BOUNDED), Account()) == ANSWER
    assert [has_bounds(request) for request in server.calls] == [True, True, False, False]
    assert limits_of(server.calls) == [25_000] * 4


async def test_a_call_whose_own_bounds_are_refused_goes_plain_and_others_keep_theirs():
    async with connected(lambda request: wire.bad_request() if has_bounds(request) else ANSWER) as (endpoint, server):
        assert await endpoint.ask(call(schema=BOUNDED), Account()) == ANSWER
        server.answerer = in_turn(ANSWER)
        await endpoint.ask(call(schema=BOUNDED), Account())
    assert [has_bounds(request) for request in server.calls] == [True, True, False, True]


async def test_the_upstream_error_inside_a_routers_is_read():
    upstream = json.dumps({"error": {"message": "string properties can't have maxLength"}})
    fault = wire.http_error(400, 400, "Upstream failed.", metadata={"raw": upstream})
    async with connected(rejecting("maxLength", fault)) as (endpoint, server):
        await endpoint.ask(call(schema=BOUNDED), Account())
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [400, 402, 413, 429, 500])
@pytest.mark.parametrize(("most", "reasoning"), [(8192, 6250), (3000, 2083), (1000, 0)])
async def test_an_output_limit_that_is_refused_in_any_words_is_lowered(status, most, reasoning):
    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.gateway = lambda request: request["max_tokens"] > most and wire.html(status)
        assert await endpoint.ask(call(schema=BOUNDED), Account()) == ANSWER
        server.requests.clear()
        await endpoint.ask(call(schema=BOUNDED), Account())
    assert (limits_of(server.requests), has_bounds(server.requests[0])) == ([reasoning], True)


async def test_credit_for_no_limit_that_the_model_can_work_in_is_an_outage():
    async with connected(None) as (endpoint, server):
        server.gateway = lambda request: wire.html(402) if request["max_tokens"] > 3000 else wire.cut_at_length(ANSWER)
        with pytest.raises(Outage) as raised:
            await endpoint.ask(call(), Account())
    assert raised.value.cause == "out_of_credit"


async def test_a_lowered_limit_is_raised_again_once_an_answer_needs_it_and_the_server_allows():
    async with connected(reasoning_for(5000)) as (endpoint, server):
        server.gateway = lambda request: request["max_tokens"] > 3000 and wire.html(402)
        with pytest.raises(Unanswered):
            await endpoint.ask(call(), Account())
        server.gateway = lambda _: None
        server.requests.clear()
        for _ in range(2):
            assert await endpoint.ask(call(), Account()) == ANSWER
    assert limits_of(server.requests) == [2083, 25_000, 25_000]


@pytest.mark.parametrize("failures", [3, 4, 5])
async def test_a_fault_that_ends_during_the_probe_teaches_nothing(failures):
    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.gateway = lambda _: len(server.requests) <= failures and wire.server_error()
        await endpoint.probe()
        await endpoint.ask(call(schema=BOUNDED), Account())
    assert (limits_of(server.calls), has_bounds(server.calls[0])) == ([25_000], True)


@pytest.mark.parametrize(
    ("settings", "reasons", "last"),
    [({}, 0, 0), ({}, 300, 900), ({}, 9000, 25_000), ({"reasoning_tokens": 25_000}, 0, 25_000)],
)
async def test_room_for_reasoning_follows_what_the_model_uses_unless_it_is_set(settings, reasons, last):
    async with connected(reasoning_for(reasons), **settings) as (endpoint, server):
        for _ in range(9):
            await endpoint.ask(call(), Account())
    assert limits_of(server.requests) == [25_000] * 8 + [pytest.approx(last, abs=10)]


async def test_reasoning_that_goes_unreported_costs_one_cut_answer():
    async with connected(reasoning_for(2000, reported=False)) as (endpoint, server):
        for _ in range(20):
            assert await endpoint.ask(call(), Account()) == ANSWER
    assert limits_of(server.requests) == [25_000] * 8 + [0] + [25_000] * 12


async def test_an_answer_that_the_full_limit_cuts_too_is_too_long():
    async with connected(in_turn(*[ANSWER] * 8, wire.endless_whitespace())) as (endpoint, server):
        for _ in range(8):
            await endpoint.ask(call(), Account())
        with pytest.raises(TooLong):
            await endpoint.ask(call(), Account())
    assert len(server.requests) == 10
