"""One delivery, from its arrival to its ack.

It is planned, and then ends in one of five ways: a plan, a wait, a retry, a dead letter, or handed back as it came.
It is never acked before the broker has confirmed what takes its place.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Literal

from structlog.contextvars import bind_contextvars, clear_contextvars

from bgplan.broker.consumer import Delivery
from bgplan.broker.envelope import URGENT
from bgplan.broker.errors import MessageTooLarge, QueueFull
from bgplan.broker.publisher import Publisher
from bgplan.broker.topology import PLAN_KEY, Topology
from bgplan.failures import AttemptFailed, EpisodeFailed, MustWait, Outage, WaitCause
from bgplan.llm.outages import Brake
from bgplan.logs import log
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.log_paths import path_for_log
from bgplan.messages.reading import read_message
from bgplan.planner.episode import PlanMessage, Planner
from bgplan.service import dead_letters
from bgplan.service.slots import Slots
from bgplan.service.suspects import WORKER_DELIVERY_LIMIT
from bgplan.service.waiting import Wait
from bgplan.settings import Settings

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
    planner: Planner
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
        self._message: Episode | Corrections | None = None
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
            elif plan := await self._plan():
                await self._publish(plan)
            else:
                log.warning("delivery_lost", stage="input")
        except MustWait as reason:
            await self._hold_back(reason.cause)
        except AttemptFailed as failure:
            await (self._retry(failure) if failure.spent else self._hand_back("unfinished"))
        except EpisodeFailed as failure:
            await self._dead_letter(failure)

    # Planning

    async def _plan(self) -> PlanMessage | None:
        """None if the delivery was lost while it waited. Raises only those of failures.py."""
        context = self._context
        try:
            async with context.slots.taken(self.delivery.body):
                self.planning_started = True
                if self.delivery.lost:
                    return None
                await self._refuse_at_delivery_limit()
                overdue = self._wait.overdue(context.settings.series_wait_seconds, context.brake.off_since)
                read = await self._read()
                return await context.planner.plan_message(read, self.delivery.body, overdue, self._wait.away_seconds)
        except (EpisodeFailed, AttemptFailed, Outage, MustWait):
            raise
        except (Exception, asyncio.CancelledError) as error:
            if isinstance(error, asyncio.CancelledError) and (task := asyncio.current_task()) and task.cancelling():
                raise
            log.exception("unexpected_error", stage="worker")
            message = f"unexpected {type(error).__name__}; the worker's log has the traceback"
            raise EpisodeFailed("internal_error", "worker", [Problem(path="$", message=message)]) from None
        finally:
            self.planning_ended = True

    async def _refuse_at_delivery_limit(self) -> None:
        deliveries = self.delivery.envelope.returns + 1
        if deliveries < WORKER_DELIVERY_LIMIT:
            return
        if deliveries == WORKER_DELIVERY_LIMIT:  # If it has come back once more, reading is what kills.
            with suppress(Exception):
                await self._read()
        problem = Problem(path="$", message=f"delivered {deliveries} times as a suspect, and never finished")
        raise EpisodeFailed("delivery_limit", "worker", [problem])

    async def _read(self) -> Episode | Corrections:
        delivery = self.delivery
        try:
            message = self._message = await asyncio.to_thread(read_message, delivery.body)
            await self._identify(message)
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

    async def _identify(self, message: Episode | Corrections) -> None:
        bind_contextvars(episode_id=message.episode_id)
        if isinstance(message, Corrections):
            self.delivery.envelope = replace(self.delivery.envelope, priority=URGENT)  # A person is waiting for it.
            return
        bind_contextvars(revision=message.revision)
        if not message.continuity:  # In a series it depends on the plan that is followed.
            bind_contextvars(request_id=await asyncio.to_thread(self._context.planner.request_id, message))

    # The five endings

    async def _publish(self, plan: PlanMessage) -> None:
        """Also for a lost delivery: the render stage gets the plan sooner, and drops the repeat."""
        bind_contextvars(request_id=plan.request_id, revision=plan.revision)
        message = self.delivery.envelope.wrap(plan.body, message_id=plan.request_id)
        try:
            await self._publisher.publish(self._topology.plans, message)
        except MessageTooLarge as error:
            problem = Problem(path="$", message=f"the broker refused the plan: {error}")
            raise EpisodeFailed("too_large", "publish", [problem]) from None
        await self._publisher.announce(PLAN_KEY, message)
        await self._ack()
        log.info(
            "plan_published",
            stage="publish",
            degraded=plan.degraded,
            repeat=plan.repeat,
            message="corrections" if isinstance(self._message, Corrections) else "episode",
            amendment=plan.amendment,
            new_images=plan.images.new,
            kept_images=plan.images.kept,
            reused_images=plan.images.reused,
            bytes=len(plan.body),
            input_tokens=plan.input_tokens,
            output_tokens=plan.output_tokens,
            seconds=self._seconds(),
        )

    async def _hold_back(self, cause: WaitCause) -> None:
        if self._is_lost():
            return
        delivery, context = self.delivery, self._context
        wait = self._wait.renewed(cause, context.brake.off_since, suspect=delivery.queue == self._topology.suspects)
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
            problem = Problem(path="$", message=str(failure))
            await self._dead_letter(EpisodeFailed("retries_exhausted", failure.stage, [problem]))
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
        if isinstance(message := self._message, Corrections):
            failure.episode_id, failure.revision, failure.of_corrections = message.episode_id, None, True
        elif message:
            failure.episode_id, failure.revision = message.episode_id, message.revision
            await self._context.planner.give_up(message)
        await dead_letters.publish(self._publisher, self._topology, self.delivery, failure)
        await self._ack()
        log.error(
            "episode_dead_lettered",
            message="corrections" if failure.of_corrections else "episode",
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
