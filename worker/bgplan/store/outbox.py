"""Plans that are kept, and that the broker has not confirmed yet."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from bgplan.store.episodes import PackedEpisode
from bgplan.store.packing import packed, unpacked_or
from bgplan.store.schema import outbox


class Trace(NamedTuple):
    """Of the message that caused a plan."""

    correlation_id: str | None = None
    traceparent: str | None = None


class Unpublished(NamedTuple):
    series: str
    version: int
    episode_id: str
    request_id: str
    trace: Trace
    body: bytes | None  # None if it is damaged


def add(connection: Connection, row: PackedEpisode, version: int, trace: Trace) -> None:
    """With a copy of its own, since the episode's next plan may be kept before this one is published."""
    of_plan = {name: row[name] for name in ("series", "episode_id", "request_id", "plan")}
    of_trace = {name: packed(value or "") for name, value in trace._asdict().items()}
    connection.execute(insert(outbox).values(version=version, **of_plan, **of_trace))


def oldest(connection: Connection, series: str) -> Unpublished | None:
    row = connection.execute(select(outbox).where(outbox.c.series == series).order_by("version").limit(1)).first()
    if row is None:
        return None
    trace = Trace(*(unpacked_or(b"", stored).decode() or None for stored in (row.correlation_id, row.traceparent)))
    return Unpublished(series, row.version, row.episode_id, row.request_id, trace, unpacked_or(b"", row.plan) or None)


def remove(connection: Connection, plan: Unpublished) -> Unpublished | None:
    """Returns the series' next."""
    connection.execute(delete(outbox).where(outbox.c.series == plan.series, outbox.c.request_id == plan.request_id))
    return oldest(connection, plan.series)
