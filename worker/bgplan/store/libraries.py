"""Each series' library, entry by entry. A process keeps a copy of those that it has used lately, and reads only the
entries that have changed since. So the work for one plan does not grow with its series.
"""

import asyncio
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, case, delete, insert, select

from bgplan.memory.library import Library
from bgplan.memory.stored import Entry, Unreadable, with_entries
from bgplan.store.database import Database
from bgplan.store.packing import Damaged, packed, unpacked
from bgplan.store.schema import library_entries as entries
from bgplan.store.schema import library_versions as versions
from bgplan.store.sql import Now, insert_into

_MOST_CACHED_LIBRARIES, _MOST_CACHED_ENTRIES = 64, 30_000
# A process whose copy is older than this reads the whole library again.
_VERSIONS_KNOWN = 1000
_ORDER = ("first_version", "first_place")


class Version(NamedTuple):
    number: int = 0
    stamp: str = ""


class PackedEntry(NamedTuple):
    kind: str
    id: str
    body: bytes | None


@dataclass(frozen=True, slots=True)
class KeptLibrary:
    library: Library
    version: Version


class Libraries:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._copies: dict[str, KeptLibrary] = {}  # the most recently used last

    async def load(self, series: str) -> KeptLibrary:
        """Empty if the store has none. Raises Unreadable."""
        copy = self._copies.get(series) or _empty(series)
        base, newer, version = await self._database.read(_news_since, copy)
        kept = KeptLibrary(await asyncio.to_thread(_updated, base, newer) if newer else base, version)
        self.note(kept)
        return kept

    def note(self, kept: KeptLibrary) -> None:
        """The latest is held whatever its size, since it is in use."""
        copies = self._copies
        copies.pop(kept.library.series, None)
        copies[kept.library.series] = kept
        while len(copies) > 1 and (
            len(copies) > _MOST_CACHED_LIBRARIES
            or sum(_size(copy.library) for copy in copies.values()) > _MOST_CACHED_ENTRIES
        ):
            del copies[next(iter(copies))]


def read_library(connection: Connection, series: str) -> KeptLibrary:
    """Whole, and past the process's copies. Raises Unreadable."""
    base, found, version = _news_since(connection, _empty(series))
    return KeptLibrary(_updated(base, found), version)


def current_version(connection: Connection, series: str) -> Version:
    latest = select(versions.c.version, versions.c.stamp).where(versions.c.series == series)
    return Version(*connection.execute(latest.order_by(versions.c.version.desc()).limit(1)).first() or ())


def packed_entries(changed: Sequence[Entry]) -> list[PackedEntry]:
    return [PackedEntry(entry.kind, entry.id, None if entry.body is None else packed(entry.body)) for entry in changed]


def write_entries(connection: Connection, series: str, after: Version, changed: Sequence[PackedEntry]) -> Version:
    """Makes the next version, also if no entry has changed."""
    version = Version(after.number + 1, uuid.uuid4().hex)
    number = version.number
    connection.execute(insert(versions).values(series=series, version=number, stamp=version.stamp, written_at=Now()))
    connection.execute(
        delete(versions).where(versions.c.series == series, versions.c.version <= number - _VERSIONS_KNOWN)
    )
    if changed:
        statement = insert_into(connection, entries)
        new, was_deleted = statement.excluded, entries.c.body.is_(None)
        order = {name: case((was_deleted, new[name]), else_=entries.c[name]) for name in _ORDER}
        connection.execute(
            statement.on_conflict_do_update(
                index_elements=list(entries.primary_key), set_={"version": new.version, "body": new.body, **order}
            ),
            [
                {"series": series, "version": number, "first_version": number, "first_place": place, **entry._asdict()}
                for place, entry in enumerate(changed)
            ],
        )
    return version


def delete_library(connection: Connection, series: str) -> bool:
    """False if there was none."""
    connection.execute(delete(entries).where(entries.c.series == series))
    return bool(connection.execute(delete(versions).where(versions.c.series == series)).rowcount)


def _news_since(connection: Connection, copy: KeptLibrary) -> tuple[Library, list[PackedEntry], Version]:
    """What to start from, what to lay over it, and the version that results."""
    series = copy.library.series
    version = current_version(connection, series)
    if version == copy.version and version.number:
        return copy.library, [], version
    stamp = select(versions.c.stamp).where(versions.c.series == series, versions.c.version == copy.version.number)
    if connection.scalar(stamp) != copy.version.stamp:  # The series was forgotten, or a backup restored.
        copy = _empty(series)
    newer = (
        select(entries.c.kind, entries.c.id, entries.c.body)
        .where(entries.c.series == series, entries.c.version > copy.version.number)
        .order_by(*_ORDER)
    )
    return copy.library, [PackedEntry(*row) for row in connection.execute(newer)], version


def _updated(library: Library, newer: Sequence[PackedEntry]) -> Library:
    def opened() -> Iterator[Entry]:
        for kind, name, body in newer:
            try:
                yield Entry(kind, name, None if body is None else unpacked(body).decode())
            except Damaged as error:
                raise Unreadable(f"the {kind} {name} of {library.series} can't be read: {error}") from None

    return with_entries(library, opened())


def _empty(series: str) -> KeptLibrary:
    return KeptLibrary(Library(series), Version())


def _size(library: Library) -> int:
    return len(library.sets) + len(library.buildings) + len(library.images) + len(library.corrections)
