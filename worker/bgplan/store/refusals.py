"""Why an episode's latest messages became dead letters, for `bgplan status` and the review site.

The dead-letter queue is the record of them. These are notes, without the originals.
"""

import hashlib
from contextlib import suppress

from sqlalchemy import Connection, delete, select

from bgplan.messages.dead_letter import DeadLetter
from bgplan.store.packing import packed, unpacked
from bgplan.store.schema import refusals
from bgplan.store.sql import Now, upsert

_MOST_OF_AN_EPISODE = 20


def hash_of(message: bytes) -> str:
    return hashlib.sha256(message).hexdigest()


def note(connection: Connection, message_hash: str, letter: DeadLetter) -> None:
    upsert(
        connection,
        refusals,
        message_hash=message_hash,
        episode_id=letter.episode_id,
        message=letter.message,
        refused_at=Now(),
        letter=packed(letter.model_dump_json(exclude={"original_base64"})),
    )
    of_episode = refusals.c.episode_id == letter.episode_id
    latest = select(refusals.c.message_hash).where(of_episode).order_by(refusals.c.refused_at.desc())
    connection.execute(
        delete(refusals).where(of_episode, refusals.c.message_hash.not_in(latest.limit(_MOST_OF_AN_EPISODE)))
    )


def settle(connection: Connection, episode_id: str, message_hash: str, *, is_episode: bool) -> None:
    """Drops those that a message which succeeded has made obsolete. Refused corrections stay until they succeed."""
    kinds = ("episode", "replan") if is_episode else ("replan",)
    is_obsolete = (refusals.c.message_hash == message_hash) | refusals.c.message.in_(kinds)
    connection.execute(delete(refusals).where(refusals.c.episode_id == episode_id, is_obsolete))


def letter_of(connection: Connection, message_hash: str) -> DeadLetter | None:
    stored = connection.scalar(select(refusals.c.letter).where(refusals.c.message_hash == message_hash))
    return None if stored is None else letter_in(stored)


def letter_in(stored: bytes) -> DeadLetter | None:
    with suppress(ValueError):
        return DeadLetter.model_validate_json(unpacked(stored))
    return None
