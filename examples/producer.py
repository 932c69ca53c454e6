"""Publishes episodes for planning. Needs only aio-pika.

BGPLAN_AMQP_URL=amqp://user:password@host:5672/ python examples/producer.py EPISODE.json...
"""

import argparse
import asyncio
import os
import sys
import uuid
from pathlib import Path

import aio_pika
from aio_pika.exceptions import AMQPError, DeliveryError

AMQP_URL = os.environ.get("BGPLAN_AMQP_URL", "amqp://guest:guest@localhost:5672/")
EXCHANGE = os.environ.get("BGPLAN_PREFIX", "bgplan")
# Under a memory or disk alarm the broker neither confirms nor refuses.
CONFIRM_SECONDS = 30


async def publish(episodes: list[tuple[Path, bytes]]) -> None:
    """Returns once the broker holds them all. After any error, publish again: a duplicate does no harm."""
    async with await aio_pika.connect(AMQP_URL, timeout=CONFIRM_SECONDS) as connection:
        # Without on_return_raises, a message that reaches no queue would look like a success.
        channel = await connection.channel(publisher_confirms=True, on_return_raises=True)
        exchange = await channel.get_exchange(EXCHANGE)
        for path, body in episodes:
            message = aio_pika.Message(
                body,
                content_type="application/json",
                delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
                priority=4,  # RabbitMQ 4.3 counts none as 4, and would put aio-pika's default of 0 behind those.
                correlation_id=uuid.uuid4().hex,  # It comes back on the plan, and is in the worker's log.
            )
            await exchange.publish(message, "episode.ready", mandatory=True, timeout=CONFIRM_SECONDS)
            print(f"published {path} with correlation_id {message.correlation_id}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Publish episodes for planning.")
    parser.add_argument("episodes", nargs="+", type=Path)
    try:
        asyncio.run(publish([(path, path.read_bytes()) for path in parser.parse_args().episodes]))
    except DeliveryError:  # Its own text holds the whole script.
        sys.exit("not published: the queue is full, or none is bound. Has `bgplan declare` been run?")
    except (AMQPError, OSError) as error:
        sys.exit(f"not published: {error!s} ({type(error).__name__})")


if __name__ == "__main__":
    main()
