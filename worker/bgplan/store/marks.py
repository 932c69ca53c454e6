"""The marks on episodes that are out of date, and which of them is to be planned again next."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from bgplan.store.libraries import current_version
from bgplan.store.packing import packed, unpacked_or
from bgplan.store.schema import episodes, out_of_date
from bgplan.store.sql import Now, upsert

# In case a request was lost, as when a queue is purged. It is longer than the default retries take.
_ASK_AGAIN_SECONDS = 900

REPLANNABLE = out_of_date.join(
    episodes, (episodes.c.episode_id == out_of_date.c.episode_id) & episodes.c.has_text & ~out_of_date.c.has_failed
)


class Next(NamedTuple):
    """The first episode, in story order, that is out of date and can be planned again."""

    episode_id: str
    version: int  # of the library now
    is_requested: bool


def mark(connection: Connection, series: str, causes: Mapping[str, str]) -> None:
    """One whose replanning had failed gets another try. A library can also know of episodes that have no plan here."""
    planned = connection.scalars(select(episodes.c.episode_id).where(episodes.c.series == series)) if causes else ()
    for episode_id in sorted(causes.keys() & set(planned)):
        cause = causes[episode_id]
        upsert(connection, out_of_date, episode_id=episode_id, series=series, cause=packed(cause), has_failed=False)


def clear(connection: Connection, episode_id: str) -> None:
    connection.execute(delete(out_of_date).where(out_of_date.c.episode_id == episode_id))


def set_failed(connection: Connection, episode_id: str, *, has_failed: bool) -> None:
    """That changes which episode is next, so the series' standing request no longer counts."""
    differs = (out_of_date.c.episode_id == episode_id) & (out_of_date.c.has_failed != has_failed)
    if (series := connection.scalar(select(out_of_date.c.series).where(differs))) is not None:
        connection.execute(update(out_of_date).where(differs).values(has_failed=has_failed))
        void_requests(connection, series)


def void_requests(connection: Connection, series: str) -> None:
    is_requested = (out_of_date.c.series == series) & out_of_date.c.requested_version.is_not(None)
    connection.execute(update(out_of_date).where(is_requested).values(requested_version=None))


def cause_if_due(connection: Connection, series: str, episode_id: str) -> str | None:
    """None unless it is next. One that has failed is due as well, so that its dead letter can be replayed."""
    row = connection.execute(select(out_of_date).where(out_of_date.c.episode_id == episode_id)).first()
    due = next_to_replan(connection, series)
    return cause_in(row.cause) if row and (row.has_failed or (due and due.episode_id == episode_id)) else None


def cause_in(stored: bytes) -> str:
    return unpacked_or(b"The series has changed.", stored).decode()


def next_to_replan(connection: Connection, series: str) -> Next | None:
    """A request holds for one version of the library. After any change the broker gets a new one, so a request that
    finds its episode no longer next can simply be dropped.
    """
    is_recent = out_of_date.c.requested_at > Now() - _ASK_AGAIN_SECONDS
    row = connection.execute(
        select(out_of_date.c.episode_id, out_of_date.c.requested_version, is_recent.label("is_recent"))
        .select_from(REPLANNABLE)
        .where(out_of_date.c.series == series)
        .order_by(episodes.c.season, episodes.c.number, episodes.c.episode_id)
        .limit(1)
    ).first()
    if row is None:
        return None
    version = current_version(connection, series).number
    return Next(row.episode_id, version, row.requested_version == version and bool(row.is_recent))


def note_requested(connection: Connection, requested: Next) -> None:
    connection.execute(
        update(out_of_date)
        .where(out_of_date.c.episode_id == requested.episode_id)
        .values(requested_version=requested.version, requested_at=Now())
    )
