"""When a message's turn comes: after the episode that it follows, and when its series' lease is free.

A long wait belongs in the broker, where it holds nothing. But a round through the broker takes a second or more, so
a message whose turn is near stays here for as long as its series moves briskly.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import count
from time import monotonic

from bgplan.failures import MustWait, WaitCause
from bgplan.memory.library import key_of_series
from bgplan.messages.episode import Continuity
from bgplan.store import Store, arrivals
from bgplan.store.leases import Lease

# An arrival stops later episodes' clocks, and its message may be gone, so it counts little longer than it must.
ARRIVAL_SPARE_SECONDS = 120
_NEAR_EPISODES = 16
_LOOK_SECONDS = 0.1
_BRISK_SECONDS = 2
_LONGEST_STAY_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Waited:
    """What a delivery's time in the broker has come to."""

    is_overdue: bool = False  # It has waited long enough for an episode that has not arrived.
    away_seconds: float = 0  # since it was last looked at, and so about how long another round would take


async def wait_for_predecessor(
    store: Store, place: Continuity, waited: Waited, is_needless: Callable[[], Awaitable[bool]]
) -> None:
    """Raises MustWait. `is_needless` is asked once, and only if there is something to wait for."""
    series, began = key_of_series(place.series), monotonic()
    for look in count():
        earlier = await store.database.read(arrivals.predecessors, place)
        cause = _cause_to_wait(earlier, place.predecessor, waited)
        if cause is None or (look == 0 and await is_needless()):
            return
        is_near = place.predecessor - earlier.last_planned <= _NEAR_EPISODES
        await _stay_or_leave(store, series, cause, look, began, is_near=is_near)


@asynccontextmanager
async def lease_in_turn(store: Store, series: str, episode_id: str | None = None) -> AsyncIterator[Lease]:
    """Raises MustWait."""
    began = monotonic()
    async with AsyncExitStack() as stack:
        for look in count():
            try:
                lease = await stack.enter_async_context(store.leases.held(series, episode_id))
                break
            except MustWait:
                await _stay_or_leave(store, series, "lease", look, began, is_near=True)
        yield lease


def _cause_to_wait(earlier: arrivals.Predecessors, wanted: int, waited: Waited) -> WaitCause | None:
    if earlier.last_planned == wanted:
        return None
    if earlier.last_arrived == wanted or (waited.is_overdue and earlier.last_arrived > earlier.last_planned):
        return "earlier_episode"
    return None if waited.is_overdue else "predecessor"


async def _stay_or_leave(
    store: Store, series: str, cause: WaitCause, look: int, began: float, *, is_near: bool
) -> None:
    """The first two looks are free: episodes that are delivered together are read in no fixed order."""
    if look >= 2 or not is_near:
        idle = await store.database.read(arrivals.idle_seconds, series)
        is_brisk = idle is not None and idle < _BRISK_SECONDS and monotonic() - began < _LONGEST_STAY_SECONDS
        if not (is_near and is_brisk):
            raise MustWait(cause, idle)
    await store.leases.released(series, _LOOK_SECONDS)
