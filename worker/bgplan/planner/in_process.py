"""`--no-broker`: a message is handled here, and then all the replanning that its series needs. Nothing is published."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from bgplan.failures import AttemptFailed, EpisodeFailed, MustWait
from bgplan.messages.corrections import Corrections
from bgplan.messages.replan import replan_body
from bgplan.planner.handler import Handled, Handler, Received, read_any
from bgplan.planner.letters import exhausted, letter_for
from bgplan.store import marks

_LOOK_SECONDS = 0.5


async def handled_here(handler: Handler, body: bytes) -> AsyncIterator[Handled]:
    """The message's plan first. Raises EpisodeFailed or AttemptFailed for the message itself, and Outage.

    An episode whose replanning fails keeps its old plan, and stays out of date.
    """
    if (first := await _handled(handler, body)) is None:
        return
    yield first
    if handler.store.is_none:
        return
    failed = set()
    while (due := await handler.store.database.read(marks.next_to_replan, first.series)) is not None:
        if due.episode_id in failed:  # The store did not take the note of its failure.
            return
        try:
            if replanned := await _handled(handler, replan_body(due.episode_id)):
                yield replanned
        except (EpisodeFailed, AttemptFailed):
            failed.add(due.episode_id)


async def _handled(handler: Handler, body: bytes) -> Handled | None:
    message = None
    try:
        message = await asyncio.to_thread(read_any, body)
        while True:
            with suppress(MustWait):  # Another process has the series.
                async with handler.handled(Received(message, body)) as handled:
                    return handled
            await asyncio.sleep(_LOOK_SECONDS)
    except EpisodeFailed as failure:
        await handler.note_failure(body, letter_for(failure, 1, message))
        failure.of_corrections |= isinstance(message, Corrections)
        raise
    except AttemptFailed as failure:
        await handler.note_failure(body, letter_for(exhausted(failure), 1, message))
        raise
