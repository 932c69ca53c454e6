"""Puts messages on the work queue, as a producer does."""

from collections.abc import Callable, Iterable

from bgplan.broker.connection import connected
from bgplan.broker.envelope import URGENT, Envelope
from bgplan.broker.errors import BrokerError
from bgplan.broker.publisher import Sender
from bgplan.broker.topology import Topology
from bgplan.settings import Settings


async def send(
    settings: Settings,
    messages: Iterable[tuple[str, bytes]],
    *,
    urgent: bool,
    on_confirmed: Callable[[str], None] | None = None,
) -> None:
    """Each has a name, for `on_confirmed` and for the BrokerError that says where sending stopped."""
    topology, envelope = Topology(settings), Envelope(priority=URGENT if urgent else None)
    async with connected(settings, "submit") as connection:
        if settings.declare:
            await topology.declare(connection)
        sender = Sender(connection)
        for name, body in messages:
            try:
                await sender.to_queue(topology.episodes, envelope.work(body))
            except BrokerError as error:
                raise BrokerError(f"{topology.episodes} did not confirm {name} or any later file: {error}") from None
            if on_confirmed:
                on_confirmed(name)
