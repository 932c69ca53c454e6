"""The model's answers, kept so that no call is paid for twice. They are all that expires in the store."""

import asyncio
from contextlib import suppress
from typing import Protocol

from sqlalchemy import Connection, delete, select

from bgplan.failures import StoreUnavailable
from bgplan.logs import log
from bgplan.store.database import Database
from bgplan.store.packing import Damaged, packed, unpacked
from bgplan.store.schema import answers
from bgplan.store.sql import Now, upsert

# Each new answer takes the place of some expired ones, and a worker clears the rest a batch at a time.
_EXPIRED_AT_A_WRITE, _EXPIRED_AT_A_SWEEP = 4, 500
_MOST_UNSTORED = 1000


class Answers(Protocol):
    """Both may raise StoreUnavailable."""

    async def get(self, key: str) -> bytes | None: ...
    async def put(self, key: str, value: bytes) -> None: ...


class NoAnswers:
    async def get(self, key: str) -> bytes | None:
        return None

    async def put(self, key: str, value: bytes) -> None:
        """Keeps nothing."""


class StoredAnswers:
    """One that comes while the store is failing stays in this process, and is stored when it is next asked for."""

    def __init__(self, database: Database, seconds: float) -> None:
        self._database, self._seconds = database, seconds
        self._unstored: dict[str, bytes] = {}

    async def get(self, key: str) -> bytes | None:
        if (value := self._unstored.get(key)) is not None:
            await self.put(key, value)
            return value
        try:
            stored = await self._database.read(_unexpired, key)
            return None if stored is None else unpacked(stored)
        except Damaged:
            log.warning("stored_entry_unreadable", entry="answer")
            return None

    async def put(self, key: str, value: bytes) -> None:
        self._unstored[key] = value
        if len(self._unstored) > _MOST_UNSTORED:
            del self._unstored[next(iter(self._unstored))]
        writing = asyncio.ensure_future(self._database.write(write_answer, key, value, self._seconds))
        writing.add_done_callback(lambda task: task.cancelled() or task.exception() or self._unstored.pop(key, None))
        await asyncio.shield(writing)  # It is paid for, whatever becomes of its episode.


class OptionalAnswers:
    """For planning to a file, where the store only saves calls: after one failure, planning goes on without it."""

    def __init__(self, stored: Answers) -> None:
        self._answers = stored

    async def get(self, key: str) -> bytes | None:
        with suppress(StoreUnavailable):
            return await self._answers.get(key)
        self._answers = NoAnswers()
        return None

    async def put(self, key: str, value: bytes) -> None:
        try:
            await self._answers.put(key, value)
        except StoreUnavailable:
            self._answers = NoAnswers()


def write_answer(connection: Connection, key: str, value: bytes, seconds: float) -> None:
    upsert(connection, answers, key=key, expires_at=Now() + seconds, body=packed(value))
    delete_expired(connection, _EXPIRED_AT_A_WRITE)


def has_expired(connection: Connection) -> bool:
    return connection.scalar(select(answers.c.key).where(answers.c.expires_at <= Now()).limit(1)) is not None


def delete_expired(connection: Connection, most: int = _EXPIRED_AT_A_SWEEP) -> None:
    expired = select(answers.c.key).where(answers.c.expires_at <= Now()).limit(most).with_for_update(skip_locked=True)
    connection.execute(delete(answers).where(answers.c.key.in_(expired)))


def _unexpired(connection: Connection, key: str) -> bytes | None:
    unexpired = select(answers.c.body).where(answers.c.key == key, answers.c.expires_at > Now())
    body: bytes | None = connection.scalar(unexpired)
    return body
