"""From a message and the store to the request that the core plans."""

import asyncio
from dataclasses import dataclass, replace

from bgplan.failures import EpisodeFailed, MustWait
from bgplan.memory.library import series_key
from bgplan.memory.stored import Unreadable
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.reading import read_episode
from bgplan.planner.request import Latest, Request
from bgplan.store import Store
from bgplan.store.episodes import KeptEpisode, forgotten_order
from bgplan.store.libraries import Version


@dataclass(frozen=True, slots=True)
class Recalled:
    request: Request
    version: Version  # of its library
    text: bytes  # its episode, as received


def latest_of(kept: KeptEpisode) -> Latest:
    return Latest(kept.plan, kept.memory)


async def for_episode(store: Store, episode: Episode, text: bytes, kept: KeptEpisode | None) -> Recalled:
    loaded = await store.libraries.load(series_key(episode))
    is_moving = kept is not None and kept.memory.series != loaded.library.series
    request = Request(
        episode,
        loaded.library,
        latest=latest_of(kept) if kept else None,
        forgotten=await store.database.read(forgotten_order, episode.episode_id),
        own_library=await store.library(kept.memory.series) if kept and is_moving else None,
    )
    return Recalled(request, loaded.version, text)


async def for_kept(
    store: Store, kept: KeptEpisode, *, corrections: Corrections | None = None, cause: str | None = None
) -> Recalled:
    """For planning the stored text again."""
    if kept.text is None:
        raise corrections_refused(
            "has a plan in the store, but no episode. Send the episode again, and then these corrections"
        )
    try:
        episode = await asyncio.to_thread(read_episode, kept.text)
    except EpisodeFailed as failure:  # An earlier release took it.
        raise Unreadable(
            f"the stored text of {kept.plan.episode_id} is refused now ({failure}). Send a new revision"
        ) from None
    recalled = await for_episode(store, episode, kept.text, kept)
    return replace(recalled, request=replace(recalled.request, corrections=corrections, cause=cause))


def require_series(kept: KeptEpisode | None, series: str) -> KeptEpisode:
    """It may have been forgotten, or have joined a series, before the lease was taken."""
    if kept is None or kept.memory.series != series:
        raise MustWait("lease")
    return kept


def corrections_refused(advice: str) -> EpisodeFailed:
    return EpisodeFailed(
        "invalid_episode", "input", [Problem(path="$.episode_id", message=advice)], of_corrections=True
    )
