"""The steps that take another store's contents in. Each can be repeated, and none replaces anything newer."""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import Connection

from bgplan.memory.library import Library, key_of_lone
from bgplan.memory.series import merged
from bgplan.store.episodes import forgotten_order, head
from bgplan.store.importing.source import Arriving, Listed, Rows
from bgplan.store.keeping import replace_episode
from bgplan.store.libraries import read_library
from bgplan.store.restoring import restore
from bgplan.store.sql import insert_into

Standing = Literal["missing", "copied", "newer", "forgotten", "rival"]


def standings(connection: Connection, series: str, listed: Sequence[Listed]) -> dict[str, Standing]:
    """How each episode stands in this store."""
    return {found.episode_id: _standing(connection, series, found) for found in listed}


def write_library(connection: Connection, library: Library) -> None:
    """It goes in before its episodes: after an interruption, no episode may lack the sets that it shows."""
    before = read_library(connection, library.series)
    if (whole := merged(before.library, library)) != before.library or not before.version.number:
        restore(connection, before, whole, ())


def write_episode(connection: Connection, episode: Arriving) -> None:
    had = head(connection, episode.row["episode_id"])
    replace_episode(connection, episode.row, had.request_id if had else None)
    for rows in episode.chores:
        write_rows(connection, rows)


def write_rows(connection: Connection, rows: Rows) -> None:
    table, values = rows
    if values:
        connection.execute(insert_into(connection, table).on_conflict_do_nothing(), list(values))


def _standing(connection: Connection, series: str, listed: Listed) -> Standing:
    if (had := head(connection, listed.episode_id)) is None:
        left = forgotten_order(connection, listed.episode_id)
        return "forgotten" if left and left >= listed.order else "missing"
    if had.request_id == listed.request_id and had.order == listed.order:
        return "copied"
    if had.order > listed.order:
        return "newer"
    is_older = had.order < listed.order and had.series in (series, key_of_lone(listed.episode_id))
    return "missing" if is_older else "rival"
