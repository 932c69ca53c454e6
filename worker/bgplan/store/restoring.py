"""Writing what was planned elsewhere, for `bgplan remember` and `bgplan migrate`. Nothing is published or marked."""

from collections.abc import Iterable

from sqlalchemy import Connection

from bgplan.memory.library import Library
from bgplan.memory.stored import changed_entries
from bgplan.store.episodes import KeptEpisode, head, packed_episode
from bgplan.store.keeping import replace_episode
from bgplan.store.libraries import KeptLibrary, packed_entries, write_entries


def restore(connection: Connection, before: KeptLibrary, library: Library, episodes: Iterable[KeptEpisode]) -> None:
    """`before` is the series' library as the store has it. Each episode replaces the store's, whichever is newer."""
    write_entries(connection, library.series, before.version, packed_entries(changed_entries(before.library, library)))
    for episode in episodes:
        had = head(connection, episode.plan.episode_id)
        replace_episode(connection, packed_episode(episode), had.request_id if had else None)
