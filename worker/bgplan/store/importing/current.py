"""A store of this release, such as a SQLite file that has outgrown its machine."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, Table, select

from bgplan.memory.library import Library
from bgplan.memory.stored import Unreadable
from bgplan.store import episodes, schema
from bgplan.store.importing.source import Arriving, Contents, Listed, Opened, Row, Rows
from bgplan.store.libraries import current_version, read_library

_ROWS_IN_A_BATCH = 200


@dataclass(frozen=True, slots=True)
class CurrentStore:
    location: str
    connection: Connection

    def contents(self) -> Contents:
        """A library outlives its episodes, so a series may have none."""
        libraries = select(schema.library_versions.c.series).distinct().order_by("series")
        series: dict[str, list[Listed]] = {key: [] for key in self.connection.scalars(libraries)}
        for head in episodes.heads(self.connection):
            series.setdefault(head.series, []).append(Listed(head.episode_id, head.order, head.request_id))
        return Contents(series)

    def opened(self, series: str, episode_ids: Collection[str]) -> Opened:
        try:
            library = read_library(self.connection, series).library
        except Unreadable as error:
            return Opened(Library(series), problems=[f"{error}. Nothing of that series was copied"])
        version = current_version(self.connection, series).number
        return Opened(library, [self._arriving(name, version) for name in episode_ids])

    def other_rows(self) -> Iterator[Rows]:
        for table in (schema.forgotten, schema.refusals, schema.arrivals, schema.answers):
            for batch in self.connection.execute(select(table)).mappings().partitions(_ROWS_IN_A_BATCH):
                yield table, list(map(dict, batch))

    def _arriving(self, episode_id: str, version: int) -> Arriving:
        """The library's versions are counted afresh, so its unpublished plans get numbers that come before them all."""
        row = episodes.packed_row(self.connection, episode_id)
        assert row, "one transaction reads the whole store"
        unrequested = {"requested_version": None, "requested_at": None}
        marks = [mark | unrequested for mark in self._rows_of(schema.out_of_date, episode_id)]
        plans = [plan | {"version": plan["version"] - version} for plan in self._rows_of(schema.outbox, episode_id)]
        return Arriving(row, [(schema.out_of_date, marks), (schema.outbox, plans)])

    def _rows_of(self, table: Table, episode_id: str) -> list[Row]:
        return list(
            map(dict, self.connection.execute(select(table).where(table.c.episode_id == episode_id)).mappings())
        )
