"""Whether the store can keep a plan now, for a paused worker and for `bgplan doctor`."""

import os
import uuid

from sqlalchemy import Connection, delete, insert, select

from bgplan.store.backend import Risk, Unusable
from bgplan.store.database import Database
from bgplan.store.schema import answers, metadata
from bgplan.store.sql import Now

# More than most plans take, since a disk that is all but full has room for a small write.
_SAMPLE_BYTES = 512 * 1024
_SAMPLE_SECONDS = 600  # It is written as an answer, so that one which is left behind expires.


async def check(database: Database) -> list[Risk]:
    """Raises StoreUnavailable."""
    backend, key, sample = database.backend, f"check:{uuid.uuid4().hex}", os.urandom(_SAMPLE_BYTES)
    await database.verify()
    await database.write(_write_sample, key, sample)
    await database.write(_take_sample, key, sample)
    return await database.read(backend.risks)


def _write_sample(connection: Connection, key: str, sample: bytes) -> None:
    for table in metadata.tables.values():  # Each must be there, and open to this user.
        connection.execute(select(*table.primary_key).limit(1)).all()
    connection.execute(insert(answers).values(key=key, expires_at=Now() + _SAMPLE_SECONDS, body=sample))


def _take_sample(connection: Connection, key: str, sample: bytes) -> None:
    if connection.scalar(select(answers.c.body).where(answers.c.key == key)) != sample:
        raise Unusable("what was written did not come back")
    connection.execute(delete(answers).where(answers.c.key == key))
