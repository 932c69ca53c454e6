"""A render stage: takes plans from the broker, and keeps each image in the image store as FINGERPRINT.png.

pip install aio-pika obstore openai pillow resvg-py
BGPLAN_AMQP_URL=amqp://user:password@host:5672/ python examples/consumer.py FOLDER [--model NAME]

With --plans FILE…, it renders those plans and needs no broker.
Run one at a time: several would need a lock on each image.
"""

import argparse
import asyncio
import hashlib
import json
import os
import re
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Literal

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractIncomingMessage

from render_images import IMAGE_SECONDS, OpenAIModel, Refused, StandIn, Store, rasterised
from render_prompts import MOST_INPUTS, Json, Request, requests_in

AMQP_URL = os.environ.get("BGPLAN_AMQP_URL", "amqp://guest:guest@localhost:5672/")
QUEUE = os.environ.get("BGPLAN_PREFIX", "bgplan") + ".plans"
IMAGES_AT_ONCE = 8
# RabbitMQ takes back a delivery that is unacked for 30 minutes. These two and IMAGE_SECONDS add up to less.
TURN_SECONDS, PAUSE_SECONDS = 20 * 60, 30

Result = Literal["found", "made", "refused", "later"]


class Unfinished(Exception):
    """A plan file has images that could not be made this time."""


@dataclass(frozen=True)
class Studio:
    store: Store
    model: OpenAIModel | StandIn
    use_sketches: bool = True
    stopping: asyncio.Event = field(default_factory=asyncio.Event)

    def file_for(self, fingerprint: str) -> str:
        """Stand-ins are kept apart, so that neither a real run nor the review site takes them for finished images."""
        return f"{fingerprint}.png" if self.model.name else f"stand-ins/{fingerprint}.png"

    async def find(self, fingerprint: str) -> str | None:
        for name in dict.fromkeys((f"{fingerprint}.png", self.file_for(fingerprint))):
            if await self.store.has(name):
                return name
        return None

    async def keep(self, fingerprint: str, png: bytes) -> None:
        """It is paid for, so it waits for a store that is full or away."""
        while True:
            try:
                return await self.store.write(self.file_for(fingerprint), png)
            except Exception as error:
                print(f"can't store {fingerprint} yet: {error!r}", file=sys.stderr)
                await asyncio.sleep(PAUSE_SECONDS)


class Turn:
    """One go at a plan. Each missing image is made as soon as its inputs exist."""

    def __init__(self, plan: Json, studio: Studio) -> None:
        self.studio, self.requests = studio, requests_in(plan, studio.use_sketches)
        self.slots, self.deadline = asyncio.Semaphore(IMAGES_AT_ONCE), monotonic() + TURN_SECONDS
        self.tasks: dict[str, asyncio.Task[Result]] = {}

    def image(self, fingerprint: str) -> asyncio.Task[Result]:
        if fingerprint not in self.tasks:
            self.tasks[fingerprint] = asyncio.create_task(self._attempt(self.requests[fingerprint]))
        return self.tasks[fingerprint]

    async def _attempt(self, request: Request) -> Result:
        try:
            return await self._provide(request)
        except Exception as error:  # The other images under way are paid for, so they go on.
            print(f"{request.id} failed: {error!r}", file=sys.stderr)
            return "later"

    async def _provide(self, request: Request) -> Result:
        store, model = self.studio.store, self.studio.model
        file, refusal = f"{request.fingerprint}.png", f"refused/{request.fingerprint}.json"
        if await store.has(file):
            return "found"
        if request.supplied:
            raise FileNotFoundError(f"a person supplied {file}, but the image store lacks it")
        if request.svg:
            await store.write(file, rasterised(request.svg))
            return "made"
        if await self.studio.find(request.fingerprint):
            return "found"
        if json.loads(await store.read(refusal) or '{"model": ""}')["model"] == model.name:
            return "refused"
        if "later" in await asyncio.gather(*map(self.image, request.needs)):
            return "later"
        async with self.slots:
            if monotonic() > self.deadline or self.studio.stopping.is_set():
                return "later"
            try:
                png = await asyncio.wait_for(model.draw(*await self._prompt_and_inputs(request)), IMAGE_SECONDS)
            except Refused as reason:
                await store.write(refusal, json.dumps({"model": model.name, "reason": str(reason)}).encode())
                return "refused"
            await self.studio.keep(request.fingerprint, png)
        return "made"

    async def _prompt_and_inputs(self, request: Request) -> tuple[str, dict[str, bytes]]:
        """An input that was refused, or a guide that never came here, is left out."""
        given, files = [], dict[str, bytes]()
        for image in request.inputs:
            name = "sketch.png" if image.svg else await self.studio.find(image.fingerprint)
            if name and name not in files and len(files) < MOST_INPUTS:
                given.append(image)
                files[name] = rasterised(image.svg) if image.svg else await self.studio.store.read(name) or b""
        return request.prompt(given), files


def record_of(episode_id: str) -> str:
    """An id may hold any character, a slash included."""
    readable = re.sub(r"\W", "_", episode_id)[:40]
    return f"{readable}-{hashlib.sha256(episode_id.encode()).hexdigest()[:12]}/held.json"


def age_of(plan: Json) -> tuple[int, int]:
    return plan["revision"], plan.get("amendment", 0)


async def render(plan: Json, studio: Studio) -> str:
    """The outcome: stale, repeat, rendered or unfinished."""
    record, title = record_of(plan["episode_id"]), f"{plan['episode_id']} revision {plan['revision']}"
    held = json.loads(await studio.store.read(record) or "{}")
    if held and age_of(plan) < age_of(held):
        return "stale"
    was_finished = held.get("request_id") == plan["request_id"] and held["images"] is not None
    # Noted before the work, so that an older plan is dropped even while this one is unfinished.
    held = {key: plan.get(key, 0) for key in ("revision", "amendment", "request_id")} | {"images": None}
    await studio.store.write(record, json.dumps(held).encode())

    turn, images = Turn(plan, studio), {job["id"]: job["fingerprint"] for job in plan["render_jobs"]}
    await asyncio.gather(*map(turn.image, images.values()))
    results = {fingerprint: task.result() for fingerprint, task in turn.tasks.items()}
    made = list(results.values()).count("made")
    refused = {turn.requests[image].id: image for image, result in results.items() if result == "refused"}
    for job, image in refused.items():
        print(f"{title}: the model refused {job}; see refused/{image}.json", file=sys.stderr)
    if made or not was_finished:
        print(f"{title}: made {made} of {len(results)} images")
    if "later" in results.values():
        return "unfinished"
    await studio.store.write(record, json.dumps(held | {"images": images, "refused": refused}).encode())
    return "repeat" if was_finished and not made else "rendered"


async def handle(message: AbstractIncomingMessage, channel: AbstractChannel, studio: Studio) -> None:
    plan = json.loads(message.body)
    outcome = await render(plan, studio)
    if outcome == "unfinished":
        with suppress(TimeoutError):
            await asyncio.wait_for(studio.stopping.wait(), PAUSE_SECONDS)
        # A confirmed copy at the back of the queue: a nack would keep it in front of every other episode.
        copy = aio_pika.Message(
            message.body,
            content_type=message.content_type,
            delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
            message_id=message.message_id,
            correlation_id=message.correlation_id,
            headers={name: value for name, value in message.headers.items() if name == "traceparent"},
        )
        await channel.default_exchange.publish(copy, QUEUE, mandatory=True, timeout=60)
    await message.ack()
    print(f"{plan['episode_id']} revision {plan['revision']}: {outcome}", flush=True)


async def consume(studio: Studio, busy: asyncio.Lock) -> None:
    """Any error ends it, and the broker keeps the unacked plan. Run it under something that restarts it."""
    async with await aio_pika.connect(AMQP_URL) as connection:
        channel = await connection.channel(publisher_confirms=True, on_return_raises=True)
        await channel.set_qos(prefetch_count=1)  # The 30 minutes also run for a prefetched plan.
        async with (await channel.get_queue(QUEUE)).iterator() as messages:
            async for message in messages:
                async with busy:
                    await handle(message, channel, studio)
    raise ConnectionError("the broker ended the subscription")


async def render_files(paths: list[Path], studio: Studio, busy: asyncio.Lock) -> None:
    async with busy:
        outcomes = []
        for path in paths:
            plan = json.loads(path.read_bytes())
            outcomes.append(await render(plan, studio))
            print(f"{plan['episode_id']} revision {plan['revision']}: {outcomes[-1]}", flush=True)
        if "unfinished" in outcomes:
            raise Unfinished


async def run(studio: Studio, paths: list[Path] | None) -> None:
    """On SIGTERM or Ctrl-C it starts no more images, and stores those under way, which are paid for."""

    async def stop() -> None:
        await studio.stopping.wait()
        print("stopping once the images under way are stored", flush=True)
        async with busy:
            consuming.cancel()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, studio.stopping.set)
    await studio.store.adopt_earlier_images()
    busy = asyncio.Lock()
    consuming = asyncio.create_task(render_files(paths, studio, busy) if paths else consume(studio, busy))
    stopper = asyncio.create_task(stop())
    with suppress(asyncio.CancelledError):
        await consuming
    stopper.cancel()


if __name__ == "__main__":
    url = os.environ.get("BGPLAN_IMAGES_URL")
    parser = argparse.ArgumentParser(description="Render plans into an image store.")
    parser.add_argument("store", nargs="?" if url else None, default=url, help="a folder, or s3://bucket/prefix")
    parser.add_argument("--model", help="an OpenAI image model; without one, it makes free stand-in pictures")
    parser.add_argument("--floor-plans", action="store_true", help="draw backgrounds from floor plans, not sketches")
    parser.add_argument("--plans", nargs="+", type=Path, metavar="FILE", help="render these files, with no broker")
    options = parser.parse_args()
    if missing := [path for path in options.plans or [] if not path.is_file()]:
        parser.error(f"there is no plan file {missing[0]}")
    if options.model and not os.environ.get("OPENAI_API_KEY"):
        parser.error("--model needs OPENAI_API_KEY")
    model = OpenAIModel(options.model) if options.model else StandIn()
    try:
        asyncio.run(run(Studio(Store(options.store), model, use_sketches=not options.floor_plans), options.plans))
    except Unfinished:
        sys.exit("Some images are missing. Run the same command again to make them.")
