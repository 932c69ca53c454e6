"""What a person does to the record: restoring an episode from its plan, and forgetting one or a series.

Each takes the series' lease, and raises MustWait while a worker has it.
"""

import asyncio
from dataclasses import replace
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from bgplan.failures import MustWait
from bgplan.memory.library import Library, key_of_lone, key_of_series
from bgplan.memory.series import merged, without_episode
from bgplan.memory.stored import Unreadable, changed_entries
from bgplan.planner.turns import lease_in_turn
from bgplan.store import Store, episodes, forgetting, keeping
from bgplan.store.episodes import Head, KeptEpisode
from bgplan.store.libraries import packed_entries
from bgplan.store.restoring import restore


class Remembered(NamedTuple):
    outcome: Literal["remembered", "newer_is_kept", "rival_is_kept", "in_another_series"]
    had: Head | None
    has_text: bool = False


async def remember(store: Store, episode: KeptEpisode, carried: Library) -> Remembered:
    """`carried` is the part of the library that its plan holds."""
    episode_id, series = episode.plan.episode_id, episode.memory.series
    async with lease_in_turn(store, series) as lease:
        had = await store.database.read(episodes.head, episode_id)
        if had and (objection := _objection(had, episode)):
            return Remembered(objection, had)
        if had:
            episode = await _with_what_is_kept(store, episode)
        before = await store.libraries.load(series)
        library = await asyncio.to_thread(merged, before.library, carried)

        def write(connection: Connection) -> None:
            keeping.require_version(connection, lease, before.version)
            restore(connection, before, library, [episode])

        await store.database.write(write)
        return Remembered("remembered", had, episode.text is not None)


async def forget_episode(store: Store, episode_id: str) -> list[str] | None:
    """The episodes that this puts out of date, or None if the store has nothing of it."""
    if (head := await store.database.read(episodes.head, episode_id)) is None:
        return [] if await store.database.write(forgetting.forget_refusals, episode_id) else None
    async with lease_in_turn(store, head.series) as lease:
        if head.series == key_of_lone(episode_id):  # A series of one goes with its episode.
            return None if await store.database.write(forgetting.forget_series, lease) is None else []
        if (head := await store.database.read(episodes.head, episode_id)) is None:
            raise MustWait("lease")
        before = await store.libraries.load(head.series)
        library, causes = await asyncio.to_thread(without_episode, before.library, episode_id)
        entries = packed_entries(changed_entries(before.library, library))
        await store.database.write(forgetting.forget_episode, lease, head, before.version, entries, causes)
        return list(causes)


async def forget_series(store: Store, name: str) -> list[str] | None:
    """Its episodes, or None if the store has nothing of it."""
    async with lease_in_turn(store, key_of_series(name)) as lease:
        return await store.database.write(forgetting.forget_series, lease)


def _objection(
    had: Head, episode: KeptEpisode
) -> Literal["newer_is_kept", "rival_is_kept", "in_another_series"] | None:
    plan = episode.plan
    if had.order > (plan.revision, plan.amendment):
        return "newer_is_kept"
    # A release gave an edit the same two numbers, unless it raised the revision. Only descent orders such plans.
    is_descendant = had.request_id in (plan.request_id, plan.provenance.carried_from)
    if had.order == (plan.revision, plan.amendment) and not is_descendant:
        return "rival_is_kept"
    if had.series not in (episode.memory.series, key_of_lone(plan.episode_id)):
        return "in_another_series"
    return None


async def _with_what_is_kept(store: Store, episode: KeptEpisode) -> KeptEpisode:
    """The store's copy of the same plan has its text, and maybe a later memory. An unreadable one is replaced."""
    try:
        kept = await store.episode(episode.plan.episode_id)
    except Unreadable:
        return episode
    if kept and kept.plan.request_id == episode.plan.request_id:
        return kept
    is_same_text = kept is not None and bool(kept.memory.message) and kept.memory.message == episode.memory.message
    return replace(episode, text=kept.text) if kept and is_same_text else episode
