"""The simulated endpoint's process: python -m benchmarks.simulation.server PORT"""

import asyncio
import copy
import itertools
import json
import sys
import time
from typing import Any

from aiohttp import web

from benchmarks.simulation.answers import answer
from benchmarks.simulation.endpoint import Behaviour, ServedCall
from benchmarks.simulation.lots import Json
from bgplan.llm.tokens import estimate_tokens


class Simulator:
    def __init__(self) -> None:
        self._behaviour = Behaviour()
        self._served: list[ServedCall] = []
        self._takes = itertools.count(1)

    async def reset(self, http: web.Request) -> web.Response:
        self._behaviour, self._served = Behaviour.model_validate_json(await http.read()), []
        return web.json_response(None)

    async def served(self, _: web.Request) -> web.Response:
        return web.json_response([call.model_dump() for call in self._served])

    async def complete(self, http: web.Request) -> web.Response:
        arrived, request = time.time(), await http.json()
        tool = request["tools"][0]["function"] if "tools" in request else None
        wanted = tool or request["response_format"]["json_schema"]
        text = _compact(self._document(wanted["name"]) if tool else self._answer(wanted["name"], request))
        read = estimate_tokens(_compact(wanted)) + sum(map(_message_tokens, request["messages"]))
        call = ServedCall(name=wanted["name"], input_tokens=read, output_tokens=estimate_tokens(text), arrived=arrived)
        self._served.append(call)
        if speed := self._behaviour.speed:
            await asyncio.sleep(arrived + call.seconds / speed - time.time())
        call.answered = time.time()
        return web.json_response(_completion(call, text, as_tool_call=bool(tool)))

    def _answer(self, name: str, request: Json) -> Json:
        question, material = name.partition("_")[2], json.loads(request["messages"][-1]["content"])
        given = answer(question, material, next(self._takes) if self._behaviour.reword else 0)
        if self._behaviour.wrong_shot and question == "shots":
            self._behaviour.wrong_shot = False
            given["shots"][-1]["n"] = 0
        return given

    def _document(self, name: str) -> Json:
        document: Json = self._behaviour.documents[name]
        if self._behaviour.wrong_shot and "dependencies" in document:
            self._behaviour.wrong_shot = False
            document = copy.deepcopy(document)
            entry = document["dependencies"][0]
            itself = {"scene_index": entry["scene_index"], "shot_index": entry["shot_index"], "reason": ""}
            entry["location_refs"] = [
                itself | {"ref_usage": "zoom_in_detail", "ignore_elements": "", "keep_elements": []}
            ]
        return document


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _message_tokens(message: Json) -> int:
    arguments = (call["function"]["arguments"] for call in message.get("tool_calls") or [])
    return estimate_tokens("".join((message.get("content") or "", *arguments)))


def _completion(call: ServedCall, text: str, as_tool_call: bool) -> Json:
    tool_call = {"id": "call_1", "type": "function", "function": {"name": call.name, "arguments": text}}
    body: Json = {"content": None, "tool_calls": [tool_call]} if as_tool_call else {"content": text}
    finish = "tool_calls" if as_tool_call else "stop"
    return {
        "id": "simulated",
        "object": "chat.completion",
        "created": int(call.arrived),
        "model": "simulated",
        "choices": [{"index": 0, "finish_reason": finish, "message": {"role": "assistant", **body}}],
        "usage": {
            "prompt_tokens": call.input_tokens,
            "completion_tokens": call.output_tokens,
            "total_tokens": call.input_tokens + call.output_tokens,
        },
    }


def main(port: int) -> None:
    simulator, app = Simulator(), web.Application(client_max_size=64 << 20)
    app.router.add_post("/v1/chat/completions", simulator.complete)
    app.router.add_post("/reset", simulator.reset)
    app.router.add_get("/served", simulator.served)
    web.run_app(app, host="127.0.0.1", port=port, backlog=1024, access_log=None, print=None)


if __name__ == "__main__":
    main(int(sys.argv[1]))
