"""The one transaction that keeps a plan: its episode, the library, the marks on other episodes, and the outbox."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete

from bgplan.failures import MustWait
from bgplan.messages.dead_letter import DeadLetter
from bgplan.store import arrivals, leases, marks, outbox, refusals
from bgplan.store.episodes import PackedEpisode, head, write_episode, write_text
from bgplan.store.leases import Lease
from bgplan.store.libraries import PackedEntry, Version, current_version, delete_library, write_entries
from bgplan.store.outbox import Trace
from bgplan.store.schema import forgotten


@dataclass(frozen=True, slots=True)
class Keeping:
    """Packed beforehand, so that the transaction is short."""

    episode: PackedEpisode
    replaces: str | None  # the request_id of the plan that it was made from
    entries: Sequence[PackedEntry]
    after: Version  # of the library that it was made from
    out_of_date: Mapping[str, str]
    message_hash: str
    is_from_episode: bool  # and not from corrections or replanning
    trace: Trace | None  # None if it is not to be published


def keep(connection: Connection, lease: Lease, keeping: Keeping) -> Version:
    """Raises MustWait, and writes nothing, if the lease is lost or what the plan was made from has been replaced."""
    series, episode_id = lease.series, keeping.episode["episode_id"]
    require_version(connection, lease, keeping.after)
    replace_episode(connection, keeping.episode, keeping.replaces)
    version = write_entries(connection, series, keeping.after, keeping.entries)
    marks.clear(connection, episode_id)
    marks.mark(connection, series, keeping.out_of_date)
    if keeping.trace is not None:
        outbox.add(connection, keeping.episode, version.number, keeping.trace)
    if keeping.episode["request_id"] != keeping.replaces:
        connection.execute(delete(forgotten).where(forgotten.c.episode_id == episode_id))
    if keeping.is_from_episode:
        arrivals.remove(connection, episode_id)
    refusals.settle(connection, episode_id, keeping.message_hash, is_episode=keeping.is_from_episode)
    return version


def note_repeat(connection: Connection, lease: Lease, episode_id: str, message_hash: str, text: bytes | None) -> None:
    """An episode that is sent again supplies a missing text, and gives a failed replanning another try."""
    leases.require(connection, lease)
    if text is not None:
        write_text(connection, episode_id, text)
        marks.void_requests(connection, lease.series)
    marks.set_failed(connection, episode_id, has_failed=False)
    arrivals.remove(connection, episode_id)
    refusals.settle(connection, episode_id, message_hash, is_episode=False)


def note_failure(connection: Connection, episode_id: str, message_hash: str, letter: DeadLetter) -> None:
    if letter.message == "episode":
        arrivals.remove(connection, episode_id)
    elif letter.message == "replan":
        marks.set_failed(connection, episode_id, has_failed=True)
    refusals.note(connection, message_hash, letter)


def require_version(connection: Connection, lease: Lease, version: Version) -> None:
    leases.require(connection, lease)
    if current_version(connection, lease.series) != version:
        raise MustWait("lease")


def replace_episode(connection: Connection, row: PackedEpisode, replaces: str | None) -> None:
    before = head(connection, row["episode_id"])
    if not write_episode(connection, row, replaces):
        raise MustWait("lease")
    if before and before.series != row["series"]:  # A lone episode has brought its library into a series.
        delete_library(connection, before.series)
