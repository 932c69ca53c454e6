"""Simulated endpoints that take or give another form than OpenAI's."""

import json

from aiohttp import web

from bgplan.judges.model.samples import sample_calls
from bgplan.settings import Settings
from tests.support import wire_faults as wire
from tests.support.endpoint import FakeEndpoint

_SCHEMA_NAMES = {call.system: f"{call.stage}_{call.question}" for call in sample_calls(Settings.model_construct())}


class JsonObjectEndpoint(FakeEndpoint):
    """Its model follows a schema that ends the system prompt. A request for json_schema gets the other reply."""

    def __init__(self, answerer, for_json_schema):
        super().__init__(answerer)
        self.for_json_schema = for_json_schema

    async def _reply(self, request):
        system = request["messages"][0]["content"]
        if request["response_format"] != {"type": "json_object"}:
            return self.for_json_schema
        if "json" not in system.lower():
            return wire.bad_request("The prompt must contain the word JSON.")
        name = next((name for prompt, name in _SCHEMA_NAMES.items() if system.startswith(prompt)), "test_call")
        wanted = {"name": name, "schema": json.loads(system.rpartition("\n")[2])}
        return await super()._reply(request | {"response_format": {"type": "json_schema", "json_schema": wanted}})


class StreamingEndpoint(FakeEndpoint):
    """It streams whatever the request says."""

    async def _reply(self, request):
        reply = await super()._reply(request)
        return reply if isinstance(reply, wire.WireFault) else streamed(reply)


def events(*chunks, ending="data: [DONE]\n\n"):
    lines = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n" for chunk in chunks)
    return f": keep-alive\n\n{lines}{ending}"


def pieces(answer, field="content"):
    text = wire.as_text(answer)
    return [{"choices": [{"delta": {field: text[start : start + 7]}}]} for start in range(0, len(text), 7)]


def finish(reason="stop"):
    return {"choices": [{"delta": {}, "finish_reason": reason}]}


def stream(text):
    """Sent in parts that end anywhere, even inside a character."""

    async def respond(http, _):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(http)
        content = text.encode()
        for start in range(0, len(content), 1001):
            await response.write(content[start : start + 1001])
        return response

    return wire.WireFault(respond)


def streamed(answer):
    return stream(events(*pieces(answer), finish()))
