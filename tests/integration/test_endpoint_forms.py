"""Servers that lack json_schema, stream, or refuse a parameter without naming it. All are simulated."""

import asyncio
from contextlib import aclosing, asynccontextmanager

import pytest

from bgplan import plan_episode
from bgplan.doctor.endpoint import check_endpoint
from bgplan.failures import Outage
from bgplan.llm.calls import Account
from bgplan.llm.endpoint import Endpoint
from bgplan.llm.errors import BadReply, Refused, TooLong
from bgplan.settings import Settings
from tests.support import wire_faults as wire
from tests.support.answers import sensible
from tests.support.asking import ANSWER, BOUNDED, call, connected, in_turn
from tests.support.endpoint import PROBE_PROMPT, FakeEndpoint
from tests.support.episodes import generated
from tests.support.relay import JsonObjectEndpoint, StreamingEndpoint, events, finish, pieces, stream, streamed

NO_ROUTE = wire.http_error(404, 404, "Nothing here serves these parameters.")
FOR_JSON_SCHEMA = {
    "400": wire.bad_request("No."),
    "422": wire.html(422),
    "404": NO_ROUTE,
    "500": wire.server_error(500),
    "200 with an error": wire.error_with_200(),
    "ignored, with prose": wire.prose(),
    "ignored, with JSON of its own": wire.completion({"rooms": ["kitchen"]}),
}


@asynccontextmanager
async def connected_to(server):
    with server:
        samples = [call(PROBE_PROMPT, schema=BOUNDED)]
        async with aclosing(Endpoint(Settings(openai_base_url=server.url), samples, backoff_seconds=0.0005)) as client:
            yield client


async def next_request(endpoint, server):
    server.requests.clear()
    assert await endpoint.ask(call(schema=BOUNDED), Account()) == ANSWER
    (request,) = server.requests
    return request


@pytest.mark.parametrize("reply", FOR_JSON_SCHEMA)
async def test_a_server_with_only_json_object_gets_the_schema_in_the_prompt_from_then_on(reply):
    async with connected_to(server := JsonObjectEndpoint(in_turn(ANSWER), FOR_JSON_SCHEMA[reply])) as endpoint:
        assert await asyncio.gather(*(endpoint.ask(call(), Account()) for _ in range(3))) == [ANSWER] * 3
        request = await next_request(endpoint, server)
    assert (request["response_format"], request["max_tokens"]) == ({"type": "json_object"}, 25_100)
    assert '"maxLength":40' in request["messages"][0]["content"]


@pytest.mark.parametrize("fault", [NO_ROUTE, wire.unknown_model(), wire.bad_request("No."), wire.server_error(500)])
async def test_the_limits_other_name_is_tried_whatever_the_refusal_says(fault):
    async with connected(in_turn(ANSWER)) as (endpoint, server):
        server.gateway = lambda request: "max_tokens" in request and fault
        assert await endpoint.ask(call(), Account()) == ANSWER
        request = await next_request(endpoint, server)
    assert request["max_completion_tokens"] == 25_100
    assert request["response_format"]["json_schema"]["schema"] == BOUNDED


async def test_a_server_that_needs_three_concessions_at_once_gets_no_more_than_those():
    async with connected_to(server := JsonObjectEndpoint(in_turn(ANSWER), NO_ROUTE)) as endpoint:
        server.gateway = lambda request: request.get("max_completion_tokens", 9999) > 8192 and NO_ROUTE
        assert await endpoint.ask(call(), Account()) == ANSWER
        assert (await next_request(endpoint, server))["max_completion_tokens"] == 6350


@pytest.mark.parametrize("failing", [range(1, 8), range(1, 9), range(1, 10), [*range(1, 9), 10]], ids=str)
async def test_a_server_that_recovers_while_other_forms_are_tried_keeps_the_usual_one(failing):
    async with connected_to(server := JsonObjectEndpoint(in_turn(ANSWER), ANSWER)) as endpoint:
        reply = server._reply

        async def flaky(request):
            return wire.server_error() if len(server.requests) in failing else await reply(request)

        server._reply = flaky
        await endpoint.probe()
        server._reply = reply
        request = await next_request(endpoint, server)
    assert (request["response_format"]["json_schema"]["schema"], request["max_tokens"]) == (BOUNDED, 25_100)


async def test_an_outage_names_the_usual_forms_error_and_not_the_lack_of_json_object():
    async with connected(None) as (endpoint, server):
        server.gateway = lambda request: wire.bad_request(f"Refused as {request['response_format']['type']}.")
        with pytest.raises(Outage, match="Refused as json_schema"):
            await endpoint.ask(call(), Account())


async def test_one_bad_reply_of_a_server_that_has_json_schema_changes_nothing():
    async with connected(in_turn(wire.prose(), ANSWER)) as (endpoint, server):
        with pytest.raises(BadReply):
            await endpoint.ask(call(), Account())
        assert "json_schema" in (await next_request(endpoint, server))["response_format"]


@pytest.mark.parametrize(
    "reply",
    [
        streamed(ANSWER),
        stream(events(*pieces(ANSWER))),
        stream(events(*pieces(ANSWER), finish(), ending="")),
        stream(events({"choices": []}, *pieces("Hm.", "reasoning_content"), *pieces(ANSWER), finish())),
        stream(events(*pieces(ANSWER, "reasoning_content"), finish())),
        stream(events({"choices": [{"message": {"content": wire.as_text(ANSWER)}, "finish_reason": "stop"}]})),
        wire.raw(events(*pieces(ANSWER), finish()).replace("data: ", "data:")),
    ],
    ids=["usual", "no finish", "no DONE", "after thoughts", "in thoughts", "in one piece", "labelled as JSON"],
)
async def test_a_streamed_answer_is_read_with_no_second_call(reply):
    async with connected(in_turn(reply)) as (endpoint, server):
        assert await endpoint.ask(call(), Account()) == ANSWER
    assert [request["stream"] for request in server.requests] == [False]


async def test_a_stream_keeps_its_usage_and_any_line_separator_in_its_text():
    answer, usage = {"room": "a\u2028b\x85c"}, {"choices": [], "usage": {"prompt_tokens": 21, "completion_tokens": 8}}
    async with connected(in_turn(stream(events(*pieces(answer), finish(), usage)))) as (endpoint, _):
        assert await endpoint.ask(call(), account := Account()) == answer
    assert account.tokens == 29


@pytest.mark.parametrize(
    "broken",
    [
        events(*pieces({"room": "hall"}), ending=""),
        events(*pieces({"room": "hall"}), {"error": {"code": 502, "message": "Upstream went away."}}),
        events(*pieces({"room": "hall"}), finish("insufficient_system_resource")),
        events(*pieces({"room": "hall"}), ending='data: {"choi\n\ndata: [DONE]\n\n'),
        events(),
    ],
    ids=["no end", "an error", "broken off", "a damaged piece", "empty"],
)
async def test_a_stream_that_is_not_whole_is_asked_again(broken):
    async with connected(in_turn(stream(broken), ANSWER)) as (endpoint, _):
        assert await endpoint.ask(call(), Account()) == ANSWER


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (stream(events(*pieces(ANSWER), finish("length"))), TooLong),
        (stream(events(*pieces("I can't.", "refusal"), finish())), Refused),
        (wire.completion(" " * 500), BadReply),
    ],
    ids=["cut", "refused", "blanked"],
)
async def test_a_reply_with_no_answer_says_why(reply, failure):
    async with connected(in_turn(reply)) as (endpoint, _):
        with pytest.raises(failure):
            await endpoint.ask(call(), Account())


@pytest.mark.parametrize(
    ("server", "found"),
    [
        (JsonObjectEndpoint(None, wire.bad_request("No.")), "json_object"),
        (JsonObjectEndpoint(None, wire.prose()), "json_object"),
        (StreamingEndpoint(None), "streams"),
    ],
)
async def test_doctor_says_what_it_found(server, found):
    with server:
        well, note = await check_endpoint(Settings(openai_base_url=server.url), backoff_seconds=0.0005)
    assert (well.verdict, note.verdict) == ("ok", "note")
    assert found in note.detail


@pytest.mark.parametrize(
    "server",
    [
        JsonObjectEndpoint(sensible, wire.bad_request("No.")),
        JsonObjectEndpoint(sensible, wire.completion({"rooms": []})),
        StreamingEndpoint(sensible),
    ],
    ids=["refuses json_schema", "ignores json_schema", "streams"],
)
async def test_each_gives_the_plan_that_an_ordinary_endpoint_does(server, monkeypatch):
    async def planned_at(endpoint):
        with endpoint:
            monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
            return await plan_episode(generated("e1"))

    monkeypatch.setenv("BGPLAN_STORE_URL", "none")
    ordinary, plan = await planned_at(FakeEndpoint(sensible)), await planned_at(server)
    assert not plan.degraded
    assert (plan.render_jobs, plan.sets) == (ordinary.render_jobs, ordinary.sets)
