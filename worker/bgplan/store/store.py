"""One process's access to the store."""

import asyncio
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from bgplan.memory.library import Library
from bgplan.messages.dead_letter import DeadLetter
from bgplan.settings import Settings, SettingsError
from bgplan.store import episodes, refusals
from bgplan.store.answers import Answers, NoAnswers, StoredAnswers
from bgplan.store.backend import Backend
from bgplan.store.database import Database
from bgplan.store.episodes import KeptEpisode
from bgplan.store.leases import Leases
from bgplan.store.libraries import Libraries
from bgplan.store.overview import EpisodeStatus, overview
from bgplan.store.sqlite import Sqlite

_SECONDS_A_DAY = 86_400


class Store:
    """Whatever touches the database may raise StoreUnavailable, and whatever opens an entry Unreadable."""

    def __init__(self, backend: Backend | None, answer_seconds: float) -> None:
        self._database = Database(backend) if backend else None
        self.is_none = backend is None
        self.answers: Answers = StoredAnswers(self._database, answer_seconds) if self._database else NoAnswers()

    @property
    def database(self) -> Database:
        if self._database is None:
            raise SettingsError("BGPLAN_STORE_URL is none, so nothing is remembered")
        return self._database

    @property
    def location(self) -> str:
        """Without credentials."""
        return self.database.backend.location

    @cached_property
    def leases(self) -> Leases:
        return Leases(self.database)

    @cached_property
    def libraries(self) -> Libraries:
        return Libraries(self.database)

    async def overview(self, series_key: str | None = None) -> list[EpisodeStatus]:
        return await self.database.read(overview, series_key)

    async def episode(self, episode_id: str) -> KeptEpisode | None:
        row = await self.database.read(episodes.packed_row, episode_id)
        return await asyncio.to_thread(episodes.opened_episode, row) if row else None

    async def plan_bodies(self, episode_ids: Collection[str]) -> dict[str, bytes]:
        """The latest plan, as published, of each that has one."""
        return await self.database.read(episodes.plan_bodies, episode_ids)

    async def library(self, series_key: str) -> Library:
        return (await self.libraries.load(series_key)).library

    async def refusal(self, message: bytes) -> DeadLetter | None:
        """Why these very bytes became a dead letter, if they lately did."""
        return await self.database.read(refusals.letter_of, refusals.hash_of(message))

    async def aclose(self) -> None:
        if self._database:
            await self._database.aclose()


def open_store(settings: Settings) -> Store:
    """Touches neither disk nor network. Raises SettingsError for a URL that can't work."""
    url = settings.store_url.get_secret_value() if settings.store_url else ""
    return Store(backend_at(url), settings.store_days * _SECONDS_A_DAY)


def backend_at(url: str) -> Backend | None:
    if url.lower() == "none":
        return None
    if not url:
        return Sqlite(None)
    if url.startswith("sqlite:///"):
        return Sqlite(Path(url.removeprefix("sqlite:///")))
    # Imported here because the driver is slow to load.
    from bgplan.store.postgresql import Postgresql

    return Postgresql(url)
