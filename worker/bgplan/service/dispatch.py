"""From the store to the broker: plans that are kept, and requests to plan an episode again."""

import asyncio
from dataclasses import replace

from structlog.contextvars import bound_contextvars

from bgplan.broker.envelope import URGENT, Envelope
from bgplan.broker.errors import MessageTooLarge
from bgplan.broker.publisher import Publisher
from bgplan.broker.topology import PLAN_KEY, Topology
from bgplan.failures import EpisodeFailed
from bgplan.logs import log
from bgplan.messages.dead_letter import Problem
from bgplan.messages.plan import Images, Plan
from bgplan.messages.replan import replan_body
from bgplan.planner.handler import Handled
from bgplan.planner.letters import letter_for
from bgplan.store import Store, marks, outbox, refusals
from bgplan.store.outbox import Unpublished


class Dispatch:
    """The store hears of a message only once the broker has confirmed it, so a crash repeats one and never loses it."""

    def __init__(self, store: Store, publisher: Publisher, topology: Topology) -> None:
        self._store, self._publisher, self._topology = store, publisher, topology

    async def publish(self, handled: Handled | None, envelope: Envelope) -> bool:
        """All that its series has left unpublished, and its own plan. Needs the series' lease.

        True if that plan goes out for the first time, as far as anybody knows. Raises EpisodeFailed.
        """
        if handled is None:
            return False
        own = None if handled.outcome == "unchanged" else handled.plan.request_id
        was_waiting = not self._store.is_none and await self.publish_kept(handled.series, own)
        if own and not was_waiting:
            await self._send(handled.body, own, envelope)
        return was_waiting or handled.outcome == "planned"

    async def publish_kept(self, series: str, own: str | None = None) -> bool:
        """Oldest first, since a plan may reuse an earlier one's images. True if the request_id `own` was among them."""
        database, has_met_own = self._store.database, False
        waiting = await database.read(outbox.oldest, series)
        while waiting:
            try:
                if waiting.request_id == own and waiting.body:
                    await self._send(waiting.body, own, Envelope(*waiting.trace))
                    has_met_own = True
                else:
                    await self._send_left_over(waiting)
            except EpisodeFailed:
                await database.write(outbox.remove, waiting)  # Its dead letter takes over.
                raise
            waiting = await database.write(outbox.remove, waiting)
        return has_met_own

    async def request_replanning(self, series: str, envelope: Envelope, *, again: bool = False) -> None:
        """Of one episode only. Whoever plans that one asks for the next, so they go in story order."""
        if self._store.is_none:
            return
        due = await self._store.database.read(marks.next_to_replan, series)
        if due and (again or not due.is_requested):
            # Urgent, or each episode of the series would wait for the whole backlog in turn.
            request = replace(envelope, priority=URGENT).work(replan_body(due.episode_id))
            await self._publisher.publish(self._topology.episodes, request)
            await self._store.database.write(marks.note_requested, due)
            log.info("replan_requested", next_episode_id=due.episode_id)

    async def _send_left_over(self, waiting: Unpublished) -> None:
        """One that can't be published must not hold up its series. Sending its episode again publishes it again."""
        try:
            plan = await asyncio.to_thread(_readable, waiting)
            await self._send(waiting.body or b"", waiting.request_id, Envelope(*waiting.trace))
        except EpisodeFailed as failure:
            failure.episode_id = waiting.episode_id
            await self._store.database.write(refusals.note, waiting.request_id, letter_for(failure, 1))
            log.error(
                "plan_unpublishable",
                reason=failure.reason,
                episode_id=waiting.episode_id,
                request_id=waiting.request_id,
            )
        else:
            log_published(plan, waiting.body or b"", "outbox", 0, is_repeat=False)

    async def _send(self, body: bytes, request_id: str, envelope: Envelope) -> None:
        message = envelope.wrap(body, message_id=request_id)
        try:
            await self._publisher.publish(self._topology.plans, message)
        except MessageTooLarge as error:
            problem = Problem(path="$", message=f"the broker refused the plan: {error}")
            raise EpisodeFailed("too_large", "publish", [problem]) from None
        await self._publisher.announce(PLAN_KEY, message)


def log_published(plan: Plan, body: bytes, message: str, seconds: float, *, is_repeat: bool) -> None:
    images = plan.images or Images(total=0, new=0, kept=0, reused=0)
    with bound_contextvars(episode_id=plan.episode_id, revision=plan.revision, request_id=plan.request_id):
        log.info(
            "plan_published",
            stage="publish",
            message=message,
            amendment=plan.amendment,
            degraded=plan.degraded,
            repeat=is_repeat,
            new_images=images.new,
            kept_images=images.kept,
            reused_images=images.reused,
            bytes=len(body),
            input_tokens=0 if is_repeat else plan.provenance.input_tokens,
            output_tokens=0 if is_repeat else plan.provenance.output_tokens,
            seconds=seconds,
        )


def _readable(waiting: Unpublished) -> Plan:
    try:
        return Plan.model_validate_json(waiting.body or b"")
    except ValueError:
        message = f"the stored copy of plan {waiting.request_id} is damaged. Send the episode again to publish its plan"
        raise EpisodeFailed("internal_error", "publish", [Problem(path="$", message=message)]) from None
