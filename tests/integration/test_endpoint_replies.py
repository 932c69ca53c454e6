import json
import logging
import os
import socket
import stat
import traceback
from contextlib import suppress

import pytest

from bgplan.failures import Outage
from bgplan.llm.calls import Account
from bgplan.llm.endpoint import Endpoint
from bgplan.llm.errors import BadReply, Refused, TooLong, Unanswered
from bgplan.settings import SettingsError, load_settings
from tests.support import wire_faults as wire
from tests.support.asking import ANSWER, SCHEMA, call, connected, events, in_turn
from tests.support.endpoint import FakeEndpoint

SCRIPT = "Mina crosses the kitchen and opens the cellar door. " * 800
KEY = "Zq81xT0-private-4f7a"


async def test_a_base_url_alone_gets_a_strict_unstored_call_with_no_temperature():
    async with connected(in_turn(ANSWER), reasoning_tokens=1000) as (endpoint, server):
        assert await endpoint.ask(call("부엌?"), Account()) == ANSWER
    assert server.requests == [
        {
            "model": "small",
            "messages": [{"role": "system", "content": "You plan sets."}, {"role": "user", "content": "부엌?"}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "plan_states", "strict": True, "schema": SCHEMA},
            },
            "stream": False,
            "store": False,
            "max_tokens": 1100,
        }
    ]


async def test_the_key_is_sent_without_the_newline_of_its_file_and_the_effort_is_a_parameter():
    async with connected(in_turn(ANSWER), openai_api_key=f"{KEY}\n", reasoning_effort="low") as (endpoint, server):
        await endpoint.ask(call(), Account())
    assert server.headers["authorization"] == f"Bearer {KEY}"
    assert server.requests[0]["reasoning_effort"] == "low"


def test_a_url_that_the_client_cannot_use_is_refused_by_name():
    with pytest.raises(SettingsError, match="OPENAI_BASE_URL"):
        Endpoint(load_settings(openai_base_url="http://127.0.0.999/v1"), [])


@pytest.mark.parametrize("wrap", wire.WRAPPINGS)
async def test_a_wrapped_answer_is_read_with_no_second_call(wrap):
    async with connected(in_turn(wrap(ANSWER))) as (endpoint, server):
        assert await endpoint.ask(call(), Account()) == ANSWER
    assert len(server.requests) == 1


@pytest.mark.parametrize("fault", wire.TRANSIENT)
async def test_a_transient_fault_is_retried_within_the_call(fault):
    async with connected(in_turn(fault(), fault(), ANSWER)) as (endpoint, server):
        assert await endpoint.ask(call(), Account()) == ANSWER
    assert len(server.calls) == 3


UNUSABLE = {
    "length": (wire.cut_at_length(ANSWER), TooLong),
    "length after whole JSON": (wire.completion(ANSWER, "length"), TooLong),
    "whitespace": (wire.endless_whitespace(), TooLong),
    "whitespace called a stop": (wire.endless_whitespace("stop"), TooLong),
    "ollama's cut": (wire.silently_cut(ANSWER), TooLong),
    "prose": (wire.prose(), BadReply),
    "literal escape": (wire.completion({"room": "\\ubd80\\uc5cc"}), BadReply),
    "lone surrogate": (wire.completion('{"room": "\\ud83d"}'), BadReply),
    "a server's own check": (wire.http_error(400, "json_validate_failed"), BadReply),
    "another name for length": (wire.completion('{"ro', "MAX_TOKENS"), TooLong),
    "filter with a reason": (wire.raw({"choices": [{"finish_reason": "content_filter: OTHER"}]}), Refused),
    "refusal": (wire.refusal(), Refused),
    "content filter": (wire.filtered(), Refused),
    "azure's filter": (wire.azure_filtered(), Refused),
    "gateway's moderation": (wire.http_error(403, 403, "Your input was flagged for violence"), Refused),
}


@pytest.mark.parametrize(("fault", "failure"), UNUSABLE.values(), ids=UNUSABLE)
async def test_an_unusable_answer_goes_back_to_the_judge_after_one_call(fault, failure):
    async with connected(in_turn(fault)) as (endpoint, server):
        with pytest.raises(failure):
            await endpoint.ask(call(SCRIPT), Account())
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "usage",
    [
        ...,
        None,
        {"prompt_tokens": 0, "completion_tokens": 0},
        {"prompt_tokens": None},
        {"prompt_tokens": 10},
        {"prompt_tokens": 1024, "prompt_tokens_details": {"cached_tokens": 9000}},
    ],
    ids=str,
)
async def test_missing_or_cached_usage_is_not_taken_for_a_cut(usage):
    async with connected(in_turn(wire.completion(ANSWER, usage=usage))) as (endpoint, _):
        assert await endpoint.ask(call(SCRIPT), Account()) == ANSWER


async def test_each_http_call_is_logged_and_charged_to_the_account(caplog):
    caplog.set_level(logging.INFO, "bgplan")
    usage = {"prompt_tokens": 40, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 32}}
    account = Account()
    async with connected(in_turn(wire.server_error(), wire.completion("Hm.", usage=usage))) as (endpoint, _):
        with pytest.raises(BadReply):
            await endpoint.ask(call(), account)
    fields = ("stage", "question", "attempt", "outcome", "input_tokens", "output_tokens", "cached_tokens")
    logged = [event for event in events(caplog, "call_finished") if event["stage"] != "probe"]
    assert [tuple(event[field] for field in fields) for event in logged] == [
        ("plan", "states", 2, "server_error", 0, 0, 0),
        ("plan", "states", 2, "bad_reply", 40, 7, 32),
    ]
    assert all(isinstance(event["seconds"], float) for event in logged)
    assert (account.calls, account.input_tokens, account.output_tokens) == ({"plan": 2}, {"plan": 40}, {"plan": 7})


@pytest.mark.parametrize("status", [200, 400, 401, 413, 429, 500])
async def test_no_error_or_log_line_repeats_the_key_or_the_script(status, caplog):
    caplog.set_level(logging.INFO)
    echo = f"Mina opens the cellar, {KEY}"
    fault = wire.http_error(status, echo, echo, param=echo)
    async with connected(in_turn(fault), openai_api_key=KEY) as (endpoint, _):
        with pytest.raises(Unanswered) as raised:
            await endpoint.ask(call(SCRIPT), Account())
    shown = "".join(traceback.format_exception(raised.value)) + json.dumps(events(caplog, "call_finished"))
    assert f"HTTP {status}" in shown
    assert "cellar" not in shown + caplog.text
    assert KEY not in shown + caplog.text


async def test_a_failed_probe_quotes_the_server_but_not_the_key():
    async with connected(in_turn(ANSWER), openai_api_key=KEY) as (endpoint, server):
        server.outage = wire.http_error(401, "invalid_api_key", f"Wrong key {KEY}, or Zq81***4f7a. Make another.")
        with pytest.raises(Outage, match="Make another") as raised:
            await endpoint.probe()
    assert "4f7a" not in str(raised.value)


OVERFLOWS = {
    **{server: wire.context_overflow(server) for server in ("openai", "vllm", "llama.cpp")},
    "proxy's size limit": wire.html(413),
    "more than a minute's tokens": wire.http_error(429, "rate_limit_exceeded", "Request too large for x"),
}


@pytest.mark.parametrize("fault", OVERFLOWS.values(), ids=OVERFLOWS)
async def test_a_known_overflow_is_not_sent_again(fault):
    async with connected(in_turn(fault)) as (endpoint, server):
        with pytest.raises(Unanswered):
            await endpoint.ask(call(SCRIPT), Account())
    assert (len(server.calls), len(server.probes)) == (1, 1)


async def test_blank_content_does_not_hide_an_answer_among_the_reasoning():
    async with connected(in_turn(wire.completion(" \n", reasoning_content=json.dumps(ANSWER)))) as (endpoint, _):
        assert await endpoint.ask(call(), Account()) == ANSWER


async def test_the_extra_body_adds_and_removes_parameters_and_extra_headers_may_replace_the_key():
    extras = {"extra_body": '{"service_tier": "flex", "store": null}', "extra_headers": '{"authorization": "Token t"}'}
    async with connected(in_turn(ANSWER), **extras) as (endpoint, server):
        await endpoint.ask(call(), Account())
        await endpoint.probe()
    assert [(request["service_tier"], "store" in request) for request in server.requests] == [("flex", False)] * 2
    assert server.headers.getall("authorization") == ["Token t"]


async def test_an_extra_header_that_the_server_echoes_is_not_shown(caplog):
    caplog.set_level(logging.INFO, "bgplan")
    async with connected(None, extra_headers={"X-Gate": f"Bearer {KEY}"}) as (endpoint, server):
        server.outage = wire.http_error(403, "denied", f"Unknown gate token {KEY}.")
        with pytest.raises(Outage, match="Unknown gate token") as raised:
            await endpoint.probe()
    assert KEY not in f"{raised.value} {events(caplog, 'call_finished')} {endpoint.settings!r}"


def keepalives_of_connections_to(port):
    found = []
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208 - they are numbers, not paths
        with suppress(OSError):
            # fromfd leaks its copy of any other descriptor, and a copy of a Daemon's pipe would keep that alive.
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as connection:
                    if connection.getpeername() == ("127.0.0.1", port):
                        found.append(bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)))
    return found


@pytest.mark.parametrize("proxied", [False, True])
async def test_a_connection_has_tcp_keepalive_also_through_a_proxy(proxied, monkeypatch):
    with FakeEndpoint(in_turn(ANSWER)) as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "localhost" if proxied else "127.0.0.1")
        async with connected(in_turn(ANSWER)) as (endpoint, server):
            await endpoint.ask(call(), Account())
            assert keepalives_of_connections_to((proxy if proxied else server).port) == [True]
