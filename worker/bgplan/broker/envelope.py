"""All that travels with a body. Other properties are never copied: some can be read but not published again."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from aio_pika import DeliveryMode, Message
from aiormq.abc import DeliveredMessage
from pamqp import decode
from pamqp.common import FieldTable

ATTEMPT = "x-bgplan-attempt"
RETURNS = "x-bgplan-returns"
PRIORITY = "x-bgplan-priority"
WAIT = "x-bgplan-wait"
TRACEPARENT = "traceparent"

# RabbitMQ 4.0 to 4.2 put any priority above 4 ahead. 4.3 goes strictly by priority, and counts none as 4. 3.x carries
# it, and keeps its order.
ORDINARY, URGENT = 4, 9

_SHORT_STRING_BYTES = 255
_LARGEST_COUNT = 1_000_000


@dataclass(frozen=True)
class Envelope:
    correlation_id: str | None = None
    traceparent: str | None = None
    attempt: int = 1
    # How often it came back unacked to the suspects queue. A republished copy starts the broker's count afresh.
    returns: int = 0
    priority: int | None = None  # None for an ordinary one
    wait: str | None = None  # what it has waited for, and how long

    @classmethod
    def of(cls, message: DeliveredMessage) -> Self:
        properties = message.header.properties
        headers = properties.headers or {}
        # On a first delivery the broker's header is not the queue's: a tool that moved the message has copied it.
        counted_by_broker = _returns_to_this_queue(headers) if message.redelivered else 0
        priority = min(_count(headers.get(PRIORITY)), 255) or properties.priority
        return cls(
            correlation_id=_short_text(properties.correlation_id),
            traceparent=_short_text(headers.get(TRACEPARENT)),
            attempt=_count(headers.get(ATTEMPT)) or 1,
            returns=_count(headers.get(RETURNS)) + counted_by_broker,
            # 0 is not a choice: aio-pika and other clients send it when they are given none.
            priority=None if priority in (0, ORDINARY) else priority,
            wait=_short_text(headers.get(WAIT)),
        )

    def trace(self) -> dict[str, str]:
        """As log fields."""
        fields = {"correlation_id": self.correlation_id, "traceparent": self.traceparent}
        return {name: value for name, value in fields.items() if value}

    def work(self, body: bytes, headers: FieldTable | None = None) -> Message:
        """For a work queue, at its priority. Plans go without, so that none overtakes one that it builds on."""
        message = self.wrap(body, headers=headers)
        message.priority = self.priority or ORDINARY
        return message

    def again(self, body: bytes) -> Message:
        """The same work, with its counts."""
        wait: FieldTable = {WAIT: self.wait} if self.wait else {}
        return self.work(body, {ATTEMPT: self.attempt, RETURNS: self.returns, **wait})

    def dead(self, body: bytes, headers: FieldTable | None = None) -> Message:
        """For the back of the dead-letter queue. A header keeps its priority for a replay."""
        priority: FieldTable = {PRIORITY: self.priority} if self.priority else {}
        return self.wrap(body, headers=priority | (headers or {}))

    def wrap(self, body: bytes, *, message_id: str | None = None, headers: FieldTable | None = None) -> Message:
        """A persistent message in the same trace."""
        trace: FieldTable = {TRACEPARENT: self.traceparent} if self.traceparent else {}
        return Message(
            body,
            content_type="application/json",
            delivery_mode=DeliveryMode.PERSISTENT,
            message_id=message_id,
            correlation_id=self.correlation_id,
            headers=trace | (headers or {}),
        )


def _returns_to_this_queue(headers: FieldTable) -> int:
    count = _count(headers.get("x-delivery-count"))
    # On 4.x a new suspect shows 1 at both its first and its second delivery, and is right from then on. Taken as 1, it
    # would gain a return by being republished. 3.10 starts at 0, and does not write the x-last-death headers.
    return 0 if count == 1 and headers.get("x-last-death-reason") == "delivery_limit" else count


def _count(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value <= _LARGEST_COUNT else 0


def _short_text(value: object) -> str | None:
    if isinstance(value, bytes | bytearray):  # Some clients send every header as a byte array.
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        return None
    return value.encode()[:_SHORT_STRING_BYTES].decode(errors="ignore") or None


def decode_leniently() -> None:
    """RabbitMQ passes on timestamps in microseconds and names that are not UTF-8.

    pamqp fails the whole frame on them, so the message could never be acked, nor its neighbours read.
    """
    decode.METHODS.update(shortstr=_decode_name, timestamp=_decode_timestamp, table=_decode_table)
    decode.TABLE_MAPPING.update({b"T": _decode_timestamp, b"F": _decode_table})


def _decode_name(data: bytes) -> tuple[int, str]:
    end = 1 + data[0]
    return end, data[1:end].decode(errors="replace")


def _decode_timestamp(data: bytes) -> tuple[int, datetime | None]:
    try:
        return decode.timestamp(data)
    except (ValueError, OverflowError, OSError):
        return 8, None


def _decode_table(data: bytes) -> tuple[int, FieldTable]:
    """As many entries as can be read."""
    offset, end = 4, 4 + int.from_bytes(data[:4])
    table: FieldTable = {}
    with suppress(ValueError, ArithmeticError, RecursionError):
        while offset < end:
            name_size, name = _decode_name(data[offset : offset + 256])
            value_size, table[name] = decode.embedded_value(data[offset + name_size : end])
            offset += name_size + value_size
    return end, table
