"""Dead letters: publishing one, and reading, replaying and discarding those in the queue.

One lies there wrapped around its original or, if that is too large, as the original with headers.
"""

import asyncio
import base64
import hashlib
import json
import uuid
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from aio_pika import Message
from aiormq.abc import AbstractChannel
from pamqp.common import FieldTable
from pydantic import ValidationError

from bgplan.broker.connection import Connection
from bgplan.broker.consumer import Delivery, take
from bgplan.broker.errors import BrokerAway, BrokerError, MessageTooLarge, QueueFull
from bgplan.broker.publisher import Publisher, Sender
from bgplan.broker.topology import DEAD_KEY, Topology
from bgplan.hashing import digest
from bgplan.messages.dead_letter import DeadLetter, Problem
from bgplan.messages.limits import MAX_MESSAGE_BYTES
from bgplan.messages.reading import is_corrections
from bgplan.messages.replan import read_replan
from bgplan.planner.letters import clipped, first_errors

REASON_HEADER = "x-bgplan-reason"
LETTER_HEADER = "x-bgplan-dead-letter"
READ_BY_HEADER = "x-bgplan-read-by"

# All headers must fit one frame, of 128 KiB by default.
MOST_ERRORS_IN_HEADER = 5


async def publish(publisher: Publisher, topology: Topology, delivery: Delivery, letter: DeadLetter) -> None:
    """To the dead-letter queue, whatever its size, and then to whoever listens."""
    envelope = delivery.envelope
    if not await _publish_wrapped(publisher, topology, delivery, letter):
        await publisher.publish(topology.dead, envelope.dead(delivery.body, as_headers(letter)))
    await publisher.announce(DEAD_KEY, envelope.wrap(without_original(letter).encode()))


async def _publish_wrapped(publisher: Publisher, topology: Topology, delivery: Delivery, letter: DeadLetter) -> bool:
    """False if it is too large, for a broker with the default limit or for this one."""
    if len(delivery.body) * 4 / 3 > MAX_MESSAGE_BYTES:
        return False
    body = await asyncio.to_thread(wrapped, letter, delivery.body)
    if len(body) > MAX_MESSAGE_BYTES:
        return False
    try:
        await publisher.publish(topology.dead, delivery.envelope.dead(body))
    except MessageTooLarge:
        return False
    return True


def wrapped(letter: DeadLetter, original: bytes) -> bytes:
    encoded = base64.b64encode(original).decode()
    return letter.model_copy(update={"original_base64": encoded}).model_dump_json().encode()


def without_original(letter: DeadLetter) -> str:
    return letter.model_dump_json(exclude={"original_base64"})


def as_headers(letter: DeadLetter) -> FieldTable:
    short = letter.model_copy(update={"errors": first_errors(letter.errors, MOST_ERRORS_IN_HEADER)})
    return {REASON_HEADER: letter.reason, LETTER_HEADER: without_original(short)}


@dataclass(frozen=True)
class Entry:
    """A message of the dead-letter queue, in whichever form it came."""

    id: str
    letter: DeadLetter
    original: bytes


@dataclass(frozen=True)
class Selection:
    """Every part that is given must match."""

    ids: Collection[str] = ()
    reason: str | None = None
    episode_id: str | None = None

    def matches(self, entry: Entry) -> bool:
        return (
            (not self.ids or entry.id in self.ids)
            and self.reason in (None, entry.letter.reason)
            and self.episode_id in (None, entry.letter.episode_id)
        )


class DeadQueue:
    """One command's pass through the queue.

    AMQP can't look at a message without taking it, and a policy's delivery-limit drops one that is returned too
    often. So none is returned: each that stays is copied to the back of the queue, and acked once that is confirmed.
    A command that is killed costs one message one return, which its next copy forgets, or leaves it there twice.
    """

    def __init__(self, connection: Connection, topology: Topology) -> None:
        self._connection, self._topology, self._sender = connection, topology, Sender(connection)
        self._reader = uuid.uuid4().hex
        self._held: deque[tuple[Entry, Delivery]] = deque()

    async def read(self, selection: Selection, *, originals: bool) -> list[Entry]:
        """Oldest first. Without originals, a queue of any size fits in memory."""
        entries: dict[str, Entry] = {}

        async def note(entry: Entry, _: Delivery) -> bool:
            entries[entry.id] = entry if originals else replace(entry, original=b"")
            return False

        await self._go_through(selection, note)
        return sorted(entries.values(), key=oldest_first)

    async def remove(self, selection: Selection, removed: dict[str, Entry], *, replay: bool) -> None:
        """Fills `removed` as it goes. To replay one, the work queue first confirms its original, at attempt 1."""

        async def remove(entry: Entry, delivery: Delivery) -> bool:
            if replay and entry.id not in removed:
                await self._sender.to_queue(self._topology.episodes, delivery.envelope.work(entry.original))
            removed[entry.id] = replace(entry, original=b"")
            return True

        await self._go_through(selection, remove)

    async def _go_through(self, selection: Selection, removes: Callable[[Entry, Delivery], Awaitable[bool]]) -> None:
        try:
            await self._sender.check()
        except BrokerError as error:
            raise BrokerError(f"reading dead letters republishes them, and publishing failed: {error}") from None
        channel = await self._connection.channel()
        async for delivery in self._deliveries(await self._connection.do(channel.get_underlay_channel())):
            entry, removed = read_entry(delivery.body, delivery.headers, delivery.envelope.attempt), False
            try:
                removed = selection.matches(entry) and not self._is_own(delivery) and await removes(entry, delivery)
            finally:
                await (self._ack(entry, delivery) if removed else self._put_back(entry, delivery))
        await self._connection.do(channel.close())

    async def _deliveries(self, channel: AbstractChannel) -> AsyncIterator[Delivery]:
        """Counted at the start: a replayed episode that fails again comes back while we are still reading."""
        left, own_in_a_row = None, 0
        # One of our copies can come ahead of urgent messages. Two in a row mean that someone else took the rest.
        while left != 0 and own_in_a_row < 2 and (taken := await take(self._connection, channel, self._topology.dead)):
            delivery, behind = taken
            own_in_a_row = own_in_a_row + 1 if self._is_own(delivery) else 0
            left = behind if left is None else left - (own_in_a_row == 0)
            yield delivery

    def _is_own(self, delivery: Delivery) -> bool:
        return delivery.headers.get(READ_BY_HEADER) == self._reader

    async def _put_back(self, entry: Entry, delivery: Delivery) -> None:
        """A full queue gains room as we take more. What is still held at the end is returned, and read first next."""
        self._held.append((entry, delivery))
        with suppress(QueueFull):
            while self._held:
                await self._sender.to_queue(self._topology.dead, self._copy(*self._held[0]))
                await self._ack(*self._held.popleft())

    def _copy(self, entry: Entry, delivery: Delivery) -> Message:
        # The broker's x-death can't be republished, so what it said goes into our own headers.
        letter = as_headers(entry.letter) if entry.original == delivery.body else {}
        return delivery.envelope.dead(delivery.body, letter | {READ_BY_HEADER: self._reader})

    async def _ack(self, entry: Entry, delivery: Delivery) -> None:
        if not await delivery.ack():
            raise BrokerAway(f"the connection was lost, and {entry.id} is still in {self._topology.dead}")


def oldest_first(entry: Entry) -> tuple[datetime, str]:
    return entry.letter.failed_at, entry.id


def read_entry(body: bytes, headers: FieldTable, attempt: int) -> Entry:
    """Never fails: whatever is in the queue can be listed and replayed."""
    if "x-death" not in headers and LETTER_HEADER in headers:
        with suppress(ValidationError):
            return _entry(DeadLetter.model_validate_json(str(headers[LETTER_HEADER])), body)
    with suppress(ValueError):
        letter = DeadLetter.model_validate_json(body)
        if letter.original_base64 is not None:
            original = base64.b64decode(letter.original_base64, validate=True)
            return _entry(letter.model_copy(update={"original_base64": None}), original)
    return _entry(_letter_from_broker(body, headers, attempt), body)


def _entry(letter: DeadLetter, original: bytes) -> Entry:
    """The id is made of content alone, since a queue's order changes whenever it is read."""
    content = (letter.reason, letter.failed_at.isoformat(), hashlib.sha256(original).hexdigest())
    return Entry(digest(*content, length=12), letter, original)


def _letter_from_broker(body: bytes, headers: FieldTable, attempt: int) -> DeadLetter:
    failed_at, cause = _latest_death(headers)
    message = f"the broker moved it here ({cause})" if cause else "it came with no reason"
    episode_id, revision, of_corrections = _identity(body)
    return DeadLetter(
        episode_id=episode_id,
        revision=revision,
        reason="delivery_limit" if cause == "delivery_limit" else "internal_error",
        stage="worker",
        errors=[Problem(path="$", message=clipped(message))],
        attempts=attempt,
        failed_at=failed_at,
        message="corrections" if of_corrections else "replan" if read_replan(body) else "episode",
    )


def _latest_death(headers: FieldTable) -> tuple[datetime, str | None]:
    deaths = headers.get("x-death")
    dated = [
        (time, str(death.get("reason")))
        for death in (deaths if isinstance(deaths, list) else [])
        if isinstance(death, dict) and isinstance(time := death.get("time"), datetime)
    ]
    # Times are whole seconds. The broker lists the latest first, and max keeps the first of equals.
    return max(dated, key=lambda death: death[0], default=(datetime.fromtimestamp(0, UTC), None))


def _identity(body: bytes) -> tuple[str | None, int | None, bool]:
    """Without the episode reader, which may be what this message kills."""
    with suppress(ValueError, RecursionError):
        document = json.loads(body)
        if isinstance(document, dict) and isinstance(episode_id := document.get("episode_id"), str):
            revision = None if is_corrections(document) else document.get("revision", 1)
            return (
                clipped(episode_id.strip()),
                revision if isinstance(revision, int) else None,
                is_corrections(document),
            )
    return None, None, False
