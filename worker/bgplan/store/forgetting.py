"""All that ever deletes from the record. It opens no plan or memory, so what is unreadable can be forgotten too."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete

from bgplan.failures import MustWait
from bgplan.store import leases, marks
from bgplan.store.episodes import Head, forgotten_order, heads
from bgplan.store.keeping import require_version
from bgplan.store.leases import Lease
from bgplan.store.libraries import PackedEntry, Version, delete_library, write_entries
from bgplan.store.schema import arrivals, episodes, forgotten, out_of_date, outbox, refusals
from bgplan.store.sql import upsert


def forget_episode(
    connection: Connection,
    lease: Lease,
    episode: Head,
    after: Version,
    entries: Sequence[PackedEntry],
    causes: Mapping[str, str],
) -> None:
    """`entries` take its changes out of the library, which puts the episodes in `causes` out of date."""
    require_version(connection, lease, after)
    _delete_episode(connection, episode)
    write_entries(connection, lease.series, after, entries)
    marks.mark(connection, lease.series, causes)


def forget_series(connection: Connection, lease: Lease) -> list[str] | None:
    """Its episodes' ids, or None if the store has neither those nor its library."""
    leases.require(connection, lease)
    found = heads(connection, lease.series)
    for episode in found:
        _delete_episode(connection, episode)
    had_library = delete_library(connection, lease.series)
    return [episode.episode_id for episode in found] if found or had_library else None


def forget_refusals(connection: Connection, episode_id: str) -> bool:
    """False if there were none."""
    return bool(connection.execute(delete(refusals).where(refusals.c.episode_id == episode_id)).rowcount)


def _delete_episode(connection: Connection, episode: Head) -> None:
    """Its two numbers stay, or consumers would drop its next plan as older."""
    episode_id = episode.episode_id
    is_unchanged = (episodes.c.episode_id == episode_id) & (episodes.c.request_id == episode.request_id)
    if not connection.execute(delete(episodes).where(is_unchanged)).rowcount:
        raise MustWait("lease")
    for table in (out_of_date, outbox, arrivals, refusals):
        connection.execute(delete(table).where(table.c.episode_id == episode_id))
    revision, amendment = map(max, episode.order, forgotten_order(connection, episode_id) or episode.order)
    upsert(connection, forgotten, episode_id=episode_id, revision=revision, amendment=amendment)
