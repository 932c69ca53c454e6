"""Takes in the SQLite store that release 0.1 left under the same setting, in the transaction that makes the tables."""

from sqlalchemy import Connection

from bgplan.logs import log
from bgplan.store.backend import Unusable
from bgplan.store.importing import writing
from bgplan.store.importing.entries import SqliteEntries
from bgplan.store.importing.opening import released_default_path, sqlite_source
from bgplan.store.importing.released import ReleasedStore
from bgplan.store.importing.source import Source, SourceFailed
from bgplan.store.sqlite import Sqlite


def take_in_released(connection: Connection, backend: Sqlite) -> None:
    """Raises Unusable. Going on without it would draw everything again."""
    if SqliteEntries.are_in(connection):
        _copy(ReleasedStore(backend.location, SqliteEntries(connection)), connection)
    elif backend.is_default and (path := released_default_path()).is_file() and path.stat().st_size:
        try:
            with sqlite_source(path) as source:
                _copy(source, connection)
        except SourceFailed as error:
            advice = "Restore it from a backup, or move it away to start without it"
            raise Unusable(f"the store of release 0.1 can't be copied in ({error}). {advice}") from None


def _copy(source: Source, connection: Connection) -> None:
    contents = source.contents()
    problems = list(contents.problems)
    for series, listed in contents.series.items():
        opened = source.opened(series, [episode.episode_id for episode in listed])
        writing.write_library(connection, opened.library)
        for episode in opened.episodes:
            writing.write_episode(connection, episode)
        problems += opened.problems
    for rows in source.other_rows():
        writing.write_rows(connection, rows)
    for _ in problems:
        log.warning("stored_entry_unreadable", entry="record")
    log.info("store_migrated", store=source.location, count=sum(map(len, contents.series.values())))
