"""Episodes of a series that have reached a worker and have no plan from it yet, so that later ones count on them."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from bgplan.memory.library import key_of_series
from bgplan.messages.episode import Continuity
from bgplan.store import leases
from bgplan.store.schema import arrivals, episodes, library_versions
from bgplan.store.schema import leases as lease_rows
from bgplan.store.sql import Now, upsert


class Predecessors(NamedTuple):
    """Of the season's episodes up to the one that is followed. 0 stands for none."""

    last_planned: int
    last_arrived: int


def note(connection: Connection, episode_id: str, place: Continuity, seconds: float) -> None:
    """It counts for that long, and for as long as it has its series' lease."""
    upsert(
        connection,
        arrivals,
        episode_id=episode_id,
        series=key_of_series(place.series),
        season=place.season,
        number=place.episode,
        follows=place.predecessor,
        expires_at=Now() + seconds,
    )


def remove(connection: Connection, episode_id: str) -> None:
    connection.execute(delete(arrivals).where(arrivals.c.episode_id == episode_id))


def is_live() -> ColumnElement[bool]:
    is_being_planned = exists().where(lease_rows.c.episode_id == arrivals.c.episode_id, leases.is_live())
    return (arrivals.c.expires_at > Now()) | is_being_planned


def predecessors(connection: Connection, place: Continuity) -> Predecessors:
    planned, arrived = (
        select(func.coalesce(func.max(table.c.number), 0)).where(
            table.c.series == key_of_series(place.series),
            table.c.season == place.season,
            table.c.number <= place.predecessor,
        )
        for table in (episodes, arrivals)
    )
    both = select(planned.scalar_subquery(), arrived.where(is_live()).scalar_subquery())
    return Predecessors(*connection.execute(both).one())


def idle_seconds(connection: Connection, series: str) -> float | None:
    """Since a message of the series last began or was kept. None if none ever has."""
    began = select(Now() - lease_rows.c.taken_at).where(lease_rows.c.series == series)
    kept = select(Now() - library_versions.c.written_at).where(library_versions.c.series == series)
    latest = kept.order_by(library_versions.c.version.desc()).limit(1)
    ages = connection.execute(select(began.scalar_subquery(), latest.scalar_subquery())).one()
    return min((age for age in ages if age is not None), default=None)
