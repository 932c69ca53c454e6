"""One delivery, from its arrival to its ack.

It is planned, and then ends in one of five ways: a plan, a wait, a retry, a dead letter, or handed back as it came.
It is never acked before the broker has confirmed what takes its place, and a plan is kept before it is published.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Literal

from structlog.contextvars import bind_contextvars, clear_contextvars

from bgplan.broker.consumer import Delivery
from bgplan.broker.envelope import URGENT
from bgplan.broker.errors import QueueFull
from bgplan.broker.publisher import Publisher
from bgplan.broker.topology import Topology
from bgplan.failures import AttemptFailed, EpisodeFailed, MustWait, Outage
from bgplan.llm.outages import Brake
from bgplan.logs import log
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.log_paths import path_for_log
from bgplan.planner.handler import Handled, Handler, Message, Received, read_any
from bgplan.planner.letters import exhausted, kind_of, letter_for
from bgplan.service import dead_letters
from bgplan.service.dispatch import Dispatch, log_published
from bgplan.service.slots import Slots
from bgplan.service.suspects import WORKER_DELIVERY_LIMIT
from bgplan.service.waiting import Wait
from bgplan.settings import Settings
from bgplan.store.outbox import Trace

# As the log gives it. "pardoned" is a suspect whose count was reset.
Interruption = Literal["outage", "shutdown", "held_too_long", "unfinished", "pardoned"]

# RabbitMQ's default consumer_timeout, at which it takes a delivery back and counts it as returned.
BROKER_HOLD_SECONDS = 1800
_PUBLISH_SECONDS = 120
_SHORTEST_HOLD_SECONDS = BROKER_HOLD_SECONDS - 180


def hold_seconds(settings: Settings) -> float:
    """How long a delivery may be held, waiting included, before it is handed back."""
    return max(_SHORTEST_HOLD_SECONDS, settings.episode_seconds + _PUBLISH_SECONDS)


@dataclass(frozen=True)
class JobContext:
    """What all the jobs of one worker share."""

    settings: Settings
    handler: Handler
    dispatch: Dispatch
    slots: Slots
    publisher: Publisher
    topology: Topology
    brake: Brake
    quiet: Callable[[], Awaitable[None]]  # Waits until no unwanted delivery can arrive.


class Job:
    def __init__(self, delivery: Delivery, context: JobContext) -> None:
        self._context, self._publisher, self._topology = context, context.publisher, context.topology
        self._arrived = monotonic()
        self._deadline: asyncio.Timeout | None = None
        self._interruption: Interruption | None = None
        self._message: Message | None = None
        self._wait = Wait.of(delivery.envelope.wait)
        self.delivery = delivery
        self.planning_started = self.planning_ended = False

    def interrupt(self, why: Interruption) -> None:
        """Stops whatever it is doing, and hands the delivery back."""
        self._interruption = self._interruption or why
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    async def run(self) -> None:
        envelope = self.delivery.envelope
        clear_contextvars()
        bind_contextvars(episode_id=None, attempt=envelope.attempt, **envelope.trace())
        try:
            if self._interruption or not await self._finish_in_time():
                await self._hand_back(self._interruption or "held_too_long")
        except Exception:
            # Not even a dead letter could be published. The broker can still move it: to suspects, then to dead.
            log.exception("episode_rejected", stage="publish", queue=self.delivery.queue, seconds=self._seconds())
            await self.delivery.reject()

    async def _finish_in_time(self) -> bool:
        try:
            async with asyncio.timeout(hold_seconds(self._context.settings)) as self._deadline:
                await self._finish()
        except TimeoutError:
            return False
        except Outage as outage:
            self._interruption = self._interruption or "outage"
            self._context.brake.engage(outage)
            return False
        finally:
            self._deadline = None
        return True

    async def _finish(self) -> None:
        try:
            if self._wait.suspect and self.delivery.queue != self._topology.suspects:
                await self._back_to_suspects()
            else:
                with _failing_on_a_bug():
                    await self._handle()
        except MustWait as reason:
            await self._hold_back(reason)
        except AttemptFailed as failure:
            await (self._retry(failure) if failure.spent else self._hand_back("unfinished"))
        except EpisodeFailed as failure:
            await self._dead_letter(failure)

    async def _handle(self) -> None:
        """Keep, publish, ask for the replanning, ack. Raises those of failures.py."""
        context, delivery = self._context, self.delivery
        try:
            async with context.slots.taken(delivery.body):
                self.planning_started = True
                if delivery.lost:
                    log.warning("delivery_lost", stage="input")
                    return
                await self._refuse_at_delivery_limit()
                message = await self._read()
                waited = self._wait.waited(context.settings.series_wait_seconds, context.brake.off_since)
                trace = Trace(delivery.envelope.correlation_id, delivery.envelope.traceparent)
                async with context.handler.handled(Received(message, delivery.body, waited, trace)) as handled:
                    self.planning_ended = True
                    # Also for a lost delivery: the render stage gets the plan sooner, and drops the repeat.
                    is_first_time = await context.dispatch.publish(handled, delivery.envelope)
        finally:
            self.planning_ended = True
        if handled:
            await context.dispatch.request_replanning(handled.series, delivery.envelope)
        await self._ack()
        self._log_handled(message, handled, is_repeat=not is_first_time)

    async def _refuse_at_delivery_limit(self) -> None:
        deliveries = self.delivery.envelope.returns + 1
        if deliveries < WORKER_DELIVERY_LIMIT:
            return
        if deliveries == WORKER_DELIVERY_LIMIT:  # If it has come back once more, reading is what kills.
            with suppress(Exception):
                await self._read()
        problem = Problem(path="$", message=f"delivered {deliveries} times as a suspect, and never finished")
        raise EpisodeFailed("delivery_limit", "worker", [problem])

    async def _read(self) -> Message:
        delivery = self.delivery
        try:
            message = self._message = await asyncio.to_thread(read_any, delivery.body)
            self._identify(message)
            return message
        except EpisodeFailed as failure:
            bind_contextvars(episode_id=failure.episode_id, revision=failure.revision)
            raise
        finally:
            if delivery.redelivered or not self._wait.cause:  # One that waits is read again and again.
                log.info(
                    "episode_received",
                    stage="input",
                    queue=delivery.queue,
                    returns=delivery.envelope.returns,
                    bytes=len(delivery.body),
                )

    def _identify(self, message: Message) -> None:
        bind_contextvars(episode_id=message.episode_id)
        if isinstance(message, Episode):
            bind_contextvars(revision=message.revision)
        elif isinstance(message, Corrections):
            self.delivery.envelope = replace(self.delivery.envelope, priority=URGENT)  # A person is waiting for it.

    def _log_handled(self, message: Message, handled: Handled | None, *, is_repeat: bool) -> None:
        if handled is None:
            log.debug("replan_dropped")
        elif handled.outcome == "unchanged":
            log.info("replan_unchanged", seconds=self._seconds())
        else:
            log_published(handled.plan, handled.body, kind_of(message), self._seconds(), is_repeat=is_repeat)

    # The other four endings

    async def _hold_back(self, reason: MustWait) -> None:
        if self._is_lost():
            return
        delivery, context = self.delivery, self._context
        wait = self._wait.renewed(reason, context.brake.off_since, suspect=delivery.queue == self._topology.suspects)
        copy = replace(delivery.envelope, wait=wait.model_dump_json()).again(delivery.body)
        copy.expiration = wait.pause_seconds
        await self._publisher.publish(self._topology.retry(min(context.settings.retry_delays)), copy)
        await self._ack()

    async def _back_to_suspects(self) -> None:
        """A wait ends in the work queue. One that kills workers would take its neighbours along, and go uncounted."""
        if not self._is_lost():
            await self._publisher.publish(self._topology.suspects, self.delivery.envelope.again(self.delivery.body))
            await self._ack()

    async def _retry(self, failure: AttemptFailed) -> None:
        delays, envelope = self._context.settings.retry_delays, self.delivery.envelope
        if envelope.attempt > len(delays):
            await self._dead_letter(exhausted(failure))
        elif not self._is_lost():
            delay = delays[envelope.attempt - 1]
            next_attempt = replace(envelope, attempt=envelope.attempt + 1).again(self.delivery.body)
            await self._publisher.publish(self._topology.retry(delay), next_attempt)
            await self._ack()
            log.warning(
                "retry_scheduled", stage=failure.stage, error=str(failure), delay_seconds=delay, seconds=self._seconds()
            )

    async def _dead_letter(self, failure: EpisodeFailed) -> None:
        if self._is_lost():
            return
        letter = letter_for(failure, self.delivery.envelope.attempt, self._message)
        await self._context.handler.note_failure(self.delivery.body, letter)
        await dead_letters.publish(self._publisher, self._topology, self.delivery, letter)
        await self._ack()
        log.error(
            "episode_dead_lettered",
            message=letter.message,
            reason=failure.reason,
            stage=failure.stage,
            errors=len(failure.errors),
            paths=[path_for_log(error.path) for error in failure.errors[:5]],  # Their messages may quote the script.
            seconds=self._seconds(),
        )

    async def _hand_back(self, why: Interruption) -> None:
        """A copy to the same queue, with the same counts: the broker would count a nack as a delivery."""
        await self._context.quiet()  # Or the copy would come straight back to this worker.
        delivery = self.delivery
        if delivery.answered or self._is_lost():
            return
        try:
            await self._publisher.publish(delivery.queue, delivery.envelope.again(delivery.body), wait_for_room=False)
        except QueueFull:
            # Only consuming makes room there, and a worker that waits to publish does not start consuming again.
            await delivery.requeue()
        else:
            await self._ack()
        log.info("episode_handed_back", stage="worker", why=why, queue=delivery.queue, seconds=self._seconds())

    async def _ack(self) -> None:
        if not await self.delivery.ack():
            log.warning("delivery_lost", stage="publish")

    def _is_lost(self) -> bool:
        """If so the broker delivers it again, and a retry or dead letter from us would make two of it."""
        if self.delivery.lost:
            log.warning("delivery_lost", stage="worker")
        return self.delivery.lost

    def _seconds(self) -> float:
        return round(monotonic() - self._arrived, 3)


@contextmanager
def _failing_on_a_bug() -> Iterator[None]:
    try:
        yield
    except (EpisodeFailed, AttemptFailed, Outage, MustWait):
        raise
    except (Exception, asyncio.CancelledError) as error:
        if isinstance(error, asyncio.CancelledError) and (task := asyncio.current_task()) and task.cancelling():
            raise
        log.exception("unexpected_error", stage="worker")
        message = f"unexpected {type(error).__name__}; the worker's log has the traceback"
        raise EpisodeFailed("internal_error", "worker", [Problem(path="$", message=message)]) from None
