"""A simulation of OpenAI's images API on loopback. It holds requests to what the installed SDK documents."""

import asyncio
import base64
import io
from dataclasses import dataclass
from typing import get_args

from aiohttp import web
from openai.types import ImageModel
from openai.types.image_edit_params import ImageEditParamsNonStreaming
from openai.types.image_generate_params import ImageGenerateParamsNonStreaming
from PIL import Image, PngImagePlugin

from tests.support.loop_thread import LoopThread

MODEL, KEY = "gpt-image-2.6-sunburst", "test-key"
# Documented as only for models that are retired.
_LEGACY = {"input_fidelity", "response_format", "style"}


@dataclass
class Asked:
    prompt: str
    inputs: dict  # by file name
    serial: int


def error(status, code=None, param=None):
    return web.json_response({"error": {"message": "No.", "code": code, "param": param}}, status=status)


def notes_of(png):
    """A drawn image holds the `serial` of its request, and a stand-in its `prompt`."""
    return Image.open(io.BytesIO(png)).text


class FakeImageModel:
    """`gate(asked)` may return an error, or wait. A request that breaks a rule fails the test on leaving."""

    def __init__(self):
        self.asked, self.paid, self.waiting = [], [], 0
        self.gate = lambda asked: None
        self._faults, self._thread = [], LoopThread()

    def __enter__(self):
        self._thread.run(self._start())
        return self

    def __exit__(self, *_):
        self._thread.run(self._runner.cleanup())
        self._thread.close()
        assert not self._faults

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1", "OPENAI_API_KEY": KEY}

    def request_for(self, png):
        return self.asked[int(notes_of(png)["serial"])]

    async def _start(self):
        app = web.Application(client_max_size=200 << 20)
        app.router.add_post("/v1/images/{operation:generations|edits}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()

    async def _handle(self, http):
        try:
            prompt, inputs = await _checked(http)
        except (AssertionError, KeyError, OSError, ValueError) as fault:
            if not isinstance(fault, ConnectionError):
                self._faults.append(fault)
            return error(400)
        self.asked.append(asked := Asked(prompt, inputs, len(self.asked)))
        self.waiting += 1
        try:
            reply = self.gate(asked)
            reply = await reply if asyncio.iscoroutine(reply) else reply
        finally:
            self.waiting -= 1
        if reply is not None:
            return reply
        self.paid.append(asked)
        (notes := PngImagePlugin.PngInfo()).add_text("serial", str(asked.serial))
        Image.new("RGB", (48, 32), "teal").save(png := io.BytesIO(), "PNG", pnginfo=notes)
        return web.json_response({"created": 1, "data": [{"b64_json": base64.b64encode(png.getvalue()).decode()}]})


async def _checked(http):
    assert http.headers["authorization"] == f"Bearer {KEY}"
    if http.match_info["operation"] == "generations":
        fields, inputs, documented = await http.json(), {}, ImageGenerateParamsNonStreaming
    else:
        form, documented = await http.post(), ImageEditParamsNonStreaming
        fields, files = {name: value for name, value in form.items() if name != "image[]"}, form.getall("image[]")
        inputs = {file.filename: file.file.read() for file in files}
        assert fields["store"] == "false"
        assert 1 <= len(inputs) == len(files) <= 3
        assert all(file.content_type == "image/png" and file.filename.endswith(".png") for file in files)
        assert all(Image.open(io.BytesIO(png)).format == "PNG" and len(png) < 50e6 for png in inputs.values())
    assert fields.keys() <= documented.__annotations__.keys() - _LEGACY
    assert fields["model"] in get_args(ImageModel)
    assert fields["size"] in ("auto", "1024x1024", "1536x1024", "1024x1536")
    assert 0 < len(fields["prompt"]) <= 32_000
    assert all(f"Image {number}: " in fields["prompt"] for number in range(1, len(inputs) + 1))
    return fields["prompt"].replace("\r\n", "\n"), inputs
