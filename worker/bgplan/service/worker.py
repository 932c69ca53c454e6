"""The worker: start, consume, pause for the brake, drain."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import Any, Literal, NamedTuple

from bgplan.broker.connection import address, connected, pauses
from bgplan.broker.consumer import Consumer, Delivery
from bgplan.broker.errors import BrokerAway, Misconfigured, Missing
from bgplan.broker.publisher import Publisher
from bgplan.broker.topology import Topology
from bgplan.failures import Outage, OutageCause, StoreUnavailable
from bgplan.llm.outages import Brake
from bgplan.logs import log
from bgplan.planner.handler import Handler
from bgplan.service.dispatch import Dispatch
from bgplan.service.job import BROKER_HOLD_SECONDS, Job, JobContext, hold_seconds
from bgplan.service.slots import Slots
from bgplan.service.suspects import Suspects
from bgplan.service.sweeper import Sweeper
from bgplan.settings import Settings
from bgplan.store.backlog import Backlog
from bgplan.store.checking import check

HAND_BACK_SECONDS = 5
REFUSALS_BELIEVED = 3

WorkerCause = Literal["broker_unavailable", "queue_missing", "publishing_blocked", "draining"]


class Pause(NamedTuple):
    cause: OutageCause | WorkerCause
    detail: str


class Worker:
    def __init__(self, settings: Settings, handler: Handler) -> None:
        self._settings, self._handler, self._store = settings, handler, handler.store
        self._topology = Topology(settings)
        self._publisher = Publisher(settings, self._topology)
        self._brake = Brake(self._probe, settings.probe_seconds, self._pause_or_resume)
        slots = Slots(settings.max_episodes, settings.max_bytes)
        dispatch = Dispatch(self._store, self._publisher, self._topology)
        self._sweeper = Sweeper(self._store, dispatch, self._brake, settings.probe_seconds)
        self._context = JobContext(
            settings, handler, dispatch, slots, self._publisher, self._topology, self._brake, self._quiet
        )
        self._consumers = [
            Consumer(settings, queue, prefetch, self._publisher.flowing, self._receive)
            for queue, prefetch in ((self._topology.episodes, settings.max_episodes), (self._topology.suspects, 1))
        ]
        self._suspects = Suspects()
        self._jobs: dict[Job, asyncio.Task[None]] = {}
        self._stopping, self._hurry = asyncio.Event(), asyncio.Event()

    @property
    def in_flight(self) -> int:
        return len(self._jobs)

    @property
    def outage(self) -> Outage | None:
        return self._brake.outage

    @property
    def backlog(self) -> Backlog:
        return self._sweeper.backlog

    def stop(self) -> None:
        """Starts the drain. A second call cuts it short."""
        (self._hurry if self._stopping.is_set() else self._stopping).set()
        self._pause_or_resume()

    async def run(self) -> None:
        """Until stopped. Raises Misconfigured if the broker, when first reached, refuses the settings."""
        self._log_start()
        await _first_of(self._set_up(), self._stopping.wait())
        if not self._stopping.is_set():
            work = [self._publisher.run(), self._brake.run(), *(consumer.run() for consumer in self._consumers)]
            binding = [self._topology.keep_bound()] if self._settings.declare else []
            sweeping = [] if self._store.is_none else [self._sweeper.run()]
            await _first_of(self._drain_when_stopped(), *work, *binding, *sweeping)
        log.info("worker_stopped")

    def pause(self) -> Pause | None:
        """Why it is not consuming, or None if it is."""
        if self._stopping.is_set():
            return Pause("draining", "the worker is shutting down")
        if outage := self._brake.outage:
            return Pause(outage.cause, str(outage))
        if not self._publisher.connected.is_set():
            return Pause("broker_unavailable", self._publisher.last_error)
        if not self._publisher.flowing.is_set():
            return Pause("publishing_blocked", "a queue is missing or full, or the broker has an alarm")
        for consumer in self._consumers:
            if not consumer.consuming:
                error = consumer.last_error
                detail = str(error or f"not consuming {consumer.queue} yet")
                return Pause("queue_missing" if isinstance(error, Missing) else "broker_unavailable", detail)
        return None

    def _log_start(self) -> None:
        settings = self._settings
        log.info("worker_started", judge=settings.judge, broker=address(settings), prefix=settings.prefix)
        if hold_seconds(settings) > BROKER_HOLD_SECONDS:
            log.warning(
                "deadline_over_consumer_timeout",
                episode_seconds=settings.episode_seconds,
                consumer_timeout_needed_seconds=hold_seconds(settings),
            )

    async def _set_up(self) -> None:
        await self._set_up_broker()
        if not self._store.is_none:
            try:
                await check(self._store.database)
            except StoreUnavailable as outage:
                self._brake.engage(outage)

    async def _probe(self) -> None:
        """Only what has failed is asked. The provider charges for a probe."""
        if isinstance(self._brake.outage, StoreUnavailable):
            await check(self._store.database)
        else:
            await self._handler.probe()

    async def _set_up_broker(self) -> None:
        refusals = 0
        for pause in pauses():
            try:
                async with connected(self._settings, "start-up") as connection:
                    if self._settings.declare:
                        await self._topology.declare(connection)
                    return
            except Misconfigured:
                # A broker that is just starting or stopping can refuse a connection in the same words.
                refusals += 1
                if refusals == REFUSALS_BELIEVED:
                    raise
            except (BrokerAway, Missing) as error:
                refusals = 0
                log.warning("broker_unavailable", connection="start-up", error=str(error))
                self._publisher.last_error = str(error)
            await asyncio.sleep(pause)

    def _receive(self, delivery: Delivery) -> None:
        job = Job(delivery, self._context)
        self._jobs[job] = asyncio.create_task(job.run())
        self._jobs[job].add_done_callback(lambda _: self._jobs.pop(job))
        if delivery.queue == self._topology.suspects and self._suspects.reset_if_harmless(delivery):
            job.interrupt("pardoned")
        self._interrupt_if_paused(job)

    def _pause_or_resume(self) -> None:
        for consumer in self._consumers:
            consumer.want(not (self._stopping.is_set() or self._brake.outage))
        for job in self._jobs:
            self._interrupt_if_paused(job)

    def _interrupt_if_paused(self, job: Job) -> None:
        if self._brake.outage and not job.planning_ended:
            job.interrupt("outage")
        elif self._stopping.is_set() and not job.planning_started:
            job.interrupt("shutdown")

    async def _quiet(self) -> None:
        for consumer in self._consumers:
            await consumer.quiet()

    async def _drain_when_stopped(self) -> None:
        await self._stopping.wait()
        log.info("drain_started", in_flight=len(self._jobs), drain_seconds=self._settings.drain_seconds)
        await _first_of(self._all_released(), self._hurry.wait(), asyncio.sleep(self._settings.drain_seconds))
        for job in self._jobs:
            job.interrupt("shutdown")
        await _first_of(self._all_released(), asyncio.sleep(HAND_BACK_SECONDS))
        if self._jobs:
            log.warning("deliveries_left_to_broker", count=len(self._jobs))
        await _cancel(self._jobs.values())

    async def _all_released(self) -> None:
        """Until each delivery is acked, or lost and so back with the broker."""
        await self._quiet()
        for job, task in list(self._jobs.items()):
            await job.delivery.connection.wait_for(task)


async def _first_of(*work: Awaitable[object]) -> None:
    """Until one of them ends, whose exception if any is raised. The others are cancelled."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await _cancel(tasks)
    for task in done:
        task.result()


async def _cancel(tasks: Iterable[asyncio.Future[Any]]) -> None:
    cancelled = [task for task in tasks if task.cancel()]
    if cancelled:
        await asyncio.wait(cancelled)
