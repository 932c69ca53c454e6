"""Every episode that the store knows of, and how it stands. No plan is opened."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import Connection, Select, Table, select

from bgplan.memory.library import PlanOrder, StoryOrder, key_of_lone, key_of_series
from bgplan.messages.dead_letter import DeadLetter
from bgplan.store import arrivals, leases, marks, refusals, schema


@dataclass(frozen=True, slots=True)
class EpisodeStatus:
    episode_id: str
    series_key: str
    position: StoryOrder | None = None  # None outside a series
    order: PlanOrder | None = None  # None, like the next two, until it has a plan
    request_id: str | None = None
    kept_at: datetime | None = None
    has_text: bool = False
    is_unpublished: bool = False
    activity: Literal["planning", "waiting"] | None = None
    waits_for: int | None = None  # the episode of its season that it follows, while that has no plan
    out_of_date: str | None = None  # the cause
    is_stuck: bool = False  # It is out of date, and its replanning has failed or its text is missing.
    refusal: DeadLetter | None = None  # its latest, unless a later plan has made that obsolete

    @property
    def series(self) -> str | None:
        """As `continuity` names it."""
        prefix = key_of_series("")
        return self.series_key.removeprefix(prefix) if self.series_key.startswith(prefix) else None


def overview(connection: Connection, series_key: str | None = None) -> list[EpisodeStatus]:
    """Each series in story order, and then the lone episodes."""

    def of_series(table: Table, query: Select[Any] | None = None) -> Select[Any]:
        query = select(table) if query is None else query
        return query if series_key is None else query.where(table.c.series == series_key)

    light = [column for column in schema.episodes.c if column.name not in ("plan", "memory", "text")]
    found = {row.episode_id: _planned(row) for row in connection.execute(of_series(schema.episodes, select(*light)))}
    planned = {(status.series_key, status.position) for status in found.values()}

    def amend(episode_id: str, series: str, **fields: Any) -> None:
        found[episode_id] = replace(found.get(episode_id) or EpisodeStatus(episode_id, series), **fields)

    for row in connection.execute(of_series(schema.arrivals).where(arrivals.is_live())):
        is_missing = row.follows and (row.series, (row.season, row.follows)) not in planned
        place = {} if row.episode_id in found else {"position": StoryOrder(row.season, row.number)}
        amend(row.episode_id, row.series, activity="waiting", waits_for=row.follows if is_missing else None, **place)
    for row in connection.execute(
        of_series(schema.leases).where(leases.is_live(), schema.leases.c.episode_id.is_not(None))
    ):
        amend(row.episode_id, row.series, activity="planning", waits_for=None)
    for row in connection.execute(of_series(schema.out_of_date)):
        if status := found.get(row.episode_id):
            is_stuck = row.has_failed or not status.has_text
            amend(row.episode_id, row.series, out_of_date=marks.cause_in(row.cause), is_stuck=is_stuck)
    for row in connection.execute(of_series(schema.outbox, select(*schema.outbox.c["episode_id", "series"]))):
        amend(row.episode_id, row.series, is_unpublished=True)
    for episode_id, letter in list(_standing_refusals(connection)):
        if series_key is None or episode_id in found:
            amend(episode_id, key_of_lone(episode_id), refusal=letter)
    return sorted(found.values(), key=_listing_order)


def _planned(row: Any) -> EpisodeStatus:
    status = EpisodeStatus(
        row.episode_id,
        row.series,
        order=PlanOrder(row.revision, row.amendment),
        request_id=row.request_id,
        kept_at=datetime.fromtimestamp(row.kept_at, UTC),
        has_text=row.has_text,
    )
    return status if status.series is None else replace(status, position=StoryOrder(row.season, row.number))


def _standing_refusals(connection: Connection) -> Iterator[tuple[str, DeadLetter]]:
    """Oldest first. Refused corrections are news only until the episode's next plan."""
    notes, episodes = schema.refusals, schema.episodes
    is_news = (
        (notes.c.message != "corrections") | episodes.c.kept_at.is_(None) | (notes.c.refused_at >= episodes.c.kept_at)
    )
    rows = connection.execute(
        select(notes.c.episode_id, notes.c.letter)
        .outerjoin(episodes, episodes.c.episode_id == notes.c.episode_id)
        .where(is_news)
        .order_by(notes.c.refused_at)
    )
    return ((episode_id, letter) for episode_id, stored in rows if (letter := refusals.letter_in(stored)))


def _listing_order(status: EpisodeStatus) -> tuple[bool, str, tuple[int, int], str]:
    return status.series is None, status.series or "", status.position or (0, 0), status.episode_id
