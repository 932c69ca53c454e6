"""One message against the store: wait for its turn, recall, plan, keep. Publishing is for the caller."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import Literal, Self

from bgplan.failures import AttemptFailed, EpisodeFailed, StoreUnavailable
from bgplan.logs import log
from bgplan.memory.library import Library, series_key
from bgplan.memory.stored import Unreadable, changed_entries
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import DeadLetter, Problem
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan
from bgplan.messages.reading import read_message
from bgplan.messages.replan import Replan, read_replan
from bgplan.planner import recalling
from bgplan.planner.message import body_of
from bgplan.planner.planner import Planner
from bgplan.planner.recalling import Recalled, corrections_refused, latest_of, require_series
from bgplan.planner.request import Outcome, Request, is_answered, refuse_misplaced
from bgplan.planner.turns import ARRIVAL_SPARE_SECONDS, Waited, lease_in_turn, wait_for_predecessor
from bgplan.settings import Settings
from bgplan.store import Store, arrivals, episodes, keeping, marks, refusals
from bgplan.store.episodes import KeptEpisode, packed_episode
from bgplan.store.leases import Lease
from bgplan.store.libraries import KeptLibrary, packed_entries
from bgplan.store.outbox import Trace

Message = Episode | Corrections | Replan


@dataclass(frozen=True, slots=True)
class Received:
    message: Message
    body: bytes
    # Both are None without a broker: nothing is then waited for, or left to be published.
    waited: Waited | None = None
    trace: Trace | None = None


@dataclass(frozen=True, slots=True)
class Handled:
    """`repeat` answers a message with the latest plan. `unchanged` is replanning that has altered no image."""

    outcome: Literal["planned", "repeat", "unchanged"]
    series: str
    plan: Plan
    body: bytes


def read_any(body: bytes) -> Message:
    """Raises EpisodeFailed. It is CPU-bound: from the event loop, use a thread."""
    return read_replan(body) or read_message(body)


class Handler:
    """Leaving its context closes the endpoint, and leaves the store open."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.store = store
        self._settings = settings
        self._planner = Planner(settings, store.answers)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._planner.aclose()

    async def probe(self) -> None:
        """Raises Outage unless the judge can work."""
        await self._planner.probe()

    @asynccontextmanager
    async def handled(self, received: Received) -> AsyncIterator[Handled | None]:
        """Inside, the plan is kept and its series' lease still held, so that plans are published in their order.

        It gives None for a request to replan that has nothing to do. It raises only those of failures.py.
        """
        message = received.message
        if self.store.is_none:
            yield await self._without_store(message)
            return
        with _failing_if_unreadable():
            if (series := await self._series_when_due(received)) is None:
                yield None
                return
            async with lease_in_turn(self.store, series, message.episode_id) as lease:
                handled = await self._under_lease(lease, received)
                self.store.leases.let_lapse(lease)
                yield handled

    async def note_failure(self, body: bytes, letter: DeadLetter) -> None:
        """It will have no plan, so later episodes stop counting on one. The dead letter doesn't depend on this."""
        if letter.episode_id and not self.store.is_none:
            with suppress(StoreUnavailable):
                message_hash = await asyncio.to_thread(refusals.hash_of, body)
                await self.store.database.write(keeping.note_failure, letter.episode_id, message_hash, letter)

    async def _without_store(self, message: Message) -> Handled | None:
        if isinstance(message, Corrections):
            raise corrections_refused("can't be corrected, because BGPLAN_STORE_URL is none. Give the workers a store")
        if isinstance(message, Replan):
            return None
        log.info("planning_started", follows=None)
        # With no store, the plan is the only memory.
        outcome = await self._planner.plan(Request(message, Library(series_key(message)), whole_library=True))
        return Handled("planned", outcome.library.series, outcome.plan, await asyncio.to_thread(body_of, outcome.plan))

    # Before the lease

    async def _series_when_due(self, received: Received) -> str | None:
        message, waited = received.message, received.waited
        if isinstance(message, Episode):
            if (place := message.continuity) and waited:
                await self._note_arrival(message, min(2 * waited.away_seconds, self._settings.series_wait_seconds))
                await wait_for_predecessor(
                    self.store, place, waited, lambda: self._need_not_wait(message, received.body)
                )
            return series_key(message)
        head = await self.store.database.read(episodes.head, message.episode_id)
        if head is None and isinstance(message, Corrections):
            advice = "is not in the store. Check the id, or `bgplan remember` its plan and send the episode again"
            raise corrections_refused(advice)
        return head.series if head else None

    async def _need_not_wait(self, episode: Episode, text: bytes) -> bool:
        """One that has a plan in its series has had its wait. One that is to be refused is refused now."""
        kept = await self.store.episode(episode.episode_id)
        if kept is not None and await asyncio.to_thread(is_answered, episode, latest_of(kept)):
            return True
        refuse_misplaced((await recalling.for_episode(self.store, episode, text, kept)).request)
        return kept is not None and kept.memory.series == series_key(episode)

    async def _note_arrival(self, episode: Episode, seconds: float) -> None:
        if place := episode.continuity:
            await self.store.database.write(arrivals.note, episode.episode_id, place, seconds + ARRIVAL_SPARE_SECONDS)

    # Under the lease

    async def _under_lease(self, lease: Lease, received: Received) -> Handled | None:
        store, message = self.store, received.message
        if isinstance(message, Replan):
            if (cause := await store.database.read(marks.cause_if_due, lease.series, message.episode_id)) is None:
                return None
            stale = require_series(await store.episode(message.episode_id), lease.series)
            return await self._plan_and_keep(
                lease, received, await recalling.for_kept(store, stale, cause=cause), stale
            )

        kept = await store.episode(message.episode_id)
        if kept is not None and await asyncio.to_thread(is_answered, message, latest_of(kept)):
            return await self._repeat(lease, received, kept)
        if isinstance(message, Corrections):
            recalled = await recalling.for_kept(store, require_series(kept, lease.series), corrections=message)
        else:
            recalled = await recalling.for_episode(store, message, received.body, kept)
        return await self._plan_and_keep(lease, received, recalled, kept)

    async def _repeat(self, lease: Lease, received: Received, kept: KeptEpisode) -> Handled:
        if isinstance(message := received.message, Episode):
            supplies_text = kept.text is None and await asyncio.to_thread(kept.memory.is_made_from, message)
            text, message_hash = received.body if supplies_text else None, refusals.hash_of(received.body)
            await self.store.database.write(keeping.note_repeat, lease, message.episode_id, message_hash, text)
        return Handled("repeat", lease.series, kept.plan, kept.body)

    async def _plan_and_keep(
        self, lease: Lease, received: Received, recalled: Recalled, kept: KeptEpisode | None
    ) -> Handled:
        request = recalled.request
        if kept:
            log.info("previous_plan_found", previous_revision=kept.plan.revision)
        log.info("planning_started", follows=_followed(request))
        try:
            outcome = await self._planner.plan(request)
        except AttemptFailed:
            if isinstance(received.message, Episode) and received.waited:  # It is counted on until its next attempt.
                await self._note_arrival(received.message, max(self._settings.retry_delays))
            raise

        body = kept.body if kept and not outcome.is_new_plan else await asyncio.to_thread(body_of, outcome.plan)
        packed = await asyncio.to_thread(_keeping, received, recalled, outcome, body)
        version = await self.store.database.write(keeping.keep, lease, packed)
        self.store.libraries.note(KeptLibrary(outcome.library, version))
        if outcome.is_new_plan:
            log.info("plan_kept", request_id=outcome.plan.request_id, amendment=outcome.plan.amendment)
        if outcome.out_of_date:
            log.info("episodes_marked", count=len(outcome.out_of_date))
        return Handled("planned" if outcome.is_new_plan else "unchanged", lease.series, outcome.plan, body)


def _keeping(received: Received, recalled: Recalled, outcome: Outcome, body: bytes) -> keeping.Keeping:
    request = recalled.request
    return keeping.Keeping(
        episode=packed_episode(KeptEpisode(outcome.plan, body, outcome.memory, recalled.text)),
        replaces=request.latest.plan.request_id if request.latest else None,
        entries=packed_entries(changed_entries(request.library, outcome.library)),
        after=recalled.version,
        out_of_date=outcome.out_of_date,
        message_hash=refusals.hash_of(received.body),
        is_from_episode=isinstance(received.message, Episode),
        trace=received.trace if outcome.is_new_plan else None,
    )


def _followed(request: Request) -> str | None:
    place = request.episode.continuity
    wanted = (place.season, place.predecessor) if place else None
    others = request.library.instalments.values()
    return next((other.episode_id for other in others if other.position == wanted and not other.is_unnamed), None)


@contextmanager
def _failing_if_unreadable() -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        log.warning("stored_entry_unreadable", entry="record")
        raise EpisodeFailed("internal_error", "worker", [Problem(path="$", message=str(error))]) from None
