"""Copies another store in, a series at a time. Nothing is published, and no episode is put out of date."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass

from bgplan.store.database import Database
from bgplan.store.importing import writing
from bgplan.store.importing.source import Contents, Listed, Source
from bgplan.store.importing.writing import Standing


@dataclass(frozen=True, slots=True)
class Copied:
    """One series."""

    found: Mapping[str, Standing]  # how each episode stood beforehand
    copied: Sequence[str] = ()
    problems: Sequence[str] = ()


async def copied_in(database: Database, source: Source, contents: Contents) -> AsyncIterator[Copied]:
    """Raises SourceFailed. It takes no lease, since one that an interruption left behind would hold up the next run."""
    for series, listed in contents.series.items():
        yield await _series_copied(database, source, series, listed)
    batches = source.other_rows()
    while rows := await asyncio.to_thread(next, batches, None):
        await database.write(writing.write_rows, rows)


async def _series_copied(database: Database, source: Source, series: str, listed: Sequence[Listed]) -> Copied:
    found = await database.read(writing.standings, series, listed)
    missing = [name for name, standing in found.items() if standing == "missing"]
    if listed and not missing:
        return Copied(found)
    opened = await asyncio.to_thread(source.opened, series, missing)
    if opened.episodes or opened.library.sets:
        await database.write(writing.write_library, opened.library)
    for episode in opened.episodes:
        await database.write(writing.write_episode, episode)
    return Copied(found, [episode.row["episode_id"] for episode in opened.episodes], opened.problems)
