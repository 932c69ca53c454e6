"""What makes the images, and where they are kept. To use another provider, replace `OpenAIModel`."""

import base64
import io
import textwrap
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from time import monotonic

import openai
import resvg_py
from obstore.store import LocalStore, S3Store
from PIL import Image, ImageDraw, PngImagePlugin

SIZE = "1536x1024"  # Every model takes this. The newest also take 1536x864, the shape of the sketches.
IMAGE_SECONDS = 5 * 60
LARGEST_INPUT_BYTES = 20 * 1024 * 1024


class Refused(Exception):
    """The model will never draw this image."""


class OpenAIModel:
    """The SDK reads OPENAI_API_KEY and OPENAI_BASE_URL."""

    def __init__(self, name: str) -> None:
        self.name = name
        # The SDK would retry a call that timed out, which may have been paid for.
        self._images = openai.AsyncOpenAI(max_retries=0, timeout=IMAGE_SECONDS).images
        self._last_success = {False: 0.0, True: 0.0}  # when it was asked for, by whether it had inputs
        self._last_rejection: dict[str, float] = {}  # by prompt

    async def draw(self, prompt: str, inputs: dict[str, bytes]) -> bytes:
        """The inputs are PNGs, by file name."""
        started = monotonic()
        try:
            if inputs:
                files = [(name, _small_enough(png), "image/png") for name, png in inputs.items()]
                # Without store=False, some models keep the edit for 30 days, and the script is unreleased.
                reply = await self._images.edit(model=self.name, prompt=prompt, image=files, size=SIZE, store=False)
            else:
                reply = await self._images.generate(model=self.name, prompt=prompt, size=SIZE)
        except openai.APIStatusError as error:
            if self._is_lasting(error, prompt, self._last_success[bool(inputs)]):
                raise Refused(error.code or f"HTTP {error.status_code}") from None
            raise
        if not (reply.data and reply.data[0].b64_json):
            raise ValueError("the reply holds no image")
        self._last_success[bool(inputs)] = started
        return as_png(base64.b64decode(reply.data[0].b64_json))

    def _is_lasting(self, error: openai.APIStatusError, prompt: str, last_success: float) -> bool:
        """A wrong model's name or an empty account is a 400 too, but then nothing is drawn between two tries."""
        if error.status_code not in (400, 413, 422):
            return False
        if error.code in ("moderation_blocked", "content_policy_violation") or error.param == "prompt":
            return True
        previous, self._last_rejection[prompt] = self._last_rejection.get(prompt), monotonic()
        return previous is not None and previous < last_success


class StandIn:
    """Costs nothing. Each picture says what it is, and shows the prompt that a model would get."""

    name = None

    async def draw(self, prompt: str, inputs: dict[str, bytes]) -> bytes:
        picture, notes = Image.new("L", (768, 512), 225), PngImagePlugin.PngInfo()
        pen = ImageDraw.Draw(picture)
        pen.text((24, 20), "STAND-IN: no image model drew this", font_size=40)
        pen.text((24, 90), "\n".join(textwrap.wrap(prompt, 90)[-20:]), font_size=16)
        notes.add_itxt("prompt", prompt)
        picture.save(png := io.BytesIO(), "PNG", pnginfo=notes)
        return png.getvalue()


@lru_cache(64)  # Many jobs share a sketch.
def rasterised(svg: str) -> bytes:
    return resvg_py.svg_to_bytes(svg_string=svg, width=1536, background="white", skip_system_fonts=True)


def as_png(content: bytes) -> bytes:
    """Raises OSError unless it is a whole picture."""
    with Image.open(io.BytesIO(content)) as picture:
        picture.load()
        if picture.format == "PNG":
            return content
        picture.convert("RGBA").save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _small_enough(png: bytes) -> bytes:
    """A person's photograph may be over the API's 50 MB."""
    if len(png) <= LARGEST_INPUT_BYTES:
        return png
    with Image.open(io.BytesIO(png)) as picture:
        picture.thumbnail((2048, 2048))
        picture.save(smaller := io.BytesIO(), "PNG")
    return smaller.getvalue()


class Store:
    """A folder, or s3://bucket/prefix with the usual AWS_ variables. A file is written whole or not at all."""

    def __init__(self, url: str) -> None:
        self._files: LocalStore | S3Store
        if url.startswith("s3://"):
            self._files = S3Store.from_url(url, client_options={"allow_http": True})
        elif url.startswith("file://"):
            self._files = LocalStore.from_url(url, mkdir=True)
        else:
            self._files = LocalStore(Path(url).expanduser().absolute(), mkdir=True)

    async def has(self, name: str) -> bool:
        with suppress(FileNotFoundError):
            return (await self._files.head_async(name))["size"] > 0  # A power cut can leave an empty file.
        return False

    async def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return bytes(await (await self._files.get_async(name)).bytes_async()) or None
        return None

    async def write(self, name: str, content: bytes) -> None:
        await self._files.put_async(name, content, use_multipart=False)

    async def adopt_earlier_images(self) -> None:
        """Release 0.1.0 of this example kept its images as EPISODE/FINGERPRINT, and they are paid for."""
        if isinstance(self._files, LocalStore) and self._files.prefix:
            for file in Path(self._files.prefix).glob("*/*"):  # noqa: ASYNC240 - nothing else runs yet
                if file.name.isalnum() and not await self.has(f"{file.name}.png"):
                    with suppress(OSError):  # Without a model, it wrote the request in the place of a picture.
                        await self.write(f"{file.name}.png", as_png(file.read_bytes()))
