"""Each episode's latest plan, with its memory and the text that it was made from."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, Row, select, update

from bgplan.memory.library import PlanOrder, StoryOrder
from bgplan.memory.record import Memory
from bgplan.memory.stored import Unreadable, memory_from, memory_json
from bgplan.messages.plan import Plan
from bgplan.store.packing import Damaged, packed, unpacked
from bgplan.store.schema import episodes, forgotten
from bgplan.store.sql import Now, insert_into

_IDS_IN_A_QUERY = 500
_HEAD = select(
    *episodes.c["episode_id", "series", "season", "number", "revision", "amendment", "request_id", "has_text"]
)

PackedEpisode = dict[str, Any]  # a row of the table


@dataclass(frozen=True, slots=True)
class Head:
    """What is known of a kept episode without opening its plan."""

    episode_id: str
    series: str
    position: StoryOrder
    order: PlanOrder
    request_id: str
    has_text: bool


@dataclass(frozen=True, slots=True)
class KeptEpisode:
    plan: Plan
    body: bytes  # the plan as published
    memory: Memory
    text: bytes | None  # the episode as received. `bgplan remember` has none to give.


def head(connection: Connection, episode_id: str) -> Head | None:
    row = connection.execute(_HEAD.where(episodes.c.episode_id == episode_id)).first()
    return _head_of(row) if row else None


def heads(connection: Connection, series: str | None = None) -> list[Head]:
    """By series, in story order."""
    chosen = _HEAD if series is None else _HEAD.where(episodes.c.series == series)
    return [_head_of(row) for row in connection.execute(chosen.order_by("series", "season", "number", "episode_id"))]


def packed_row(connection: Connection, episode_id: str) -> PackedEpisode | None:
    row = connection.execute(select(episodes).where(episodes.c.episode_id == episode_id)).mappings().first()
    return dict(row) if row else None


def plan_bodies(connection: Connection, episode_ids: Collection[str]) -> dict[str, bytes]:
    bodies, names = {}, iter(episode_ids)
    while some := list(islice(names, _IDS_IN_A_QUERY)):
        plans = select(episodes.c.episode_id, episodes.c.plan).where(episodes.c.episode_id.in_(some))
        for episode_id, plan in connection.execute(plans).all():
            with reading("plan", episode_id):
                bodies[episode_id] = unpacked(plan)
    return bodies


def text_of(connection: Connection, episode_id: str) -> bytes | None:
    stored = connection.scalar(select(episodes.c.text).where(episodes.c.episode_id == episode_id))
    with reading("text", episode_id):
        return None if stored is None else unpacked(stored)


def forgotten_order(connection: Connection, episode_id: str) -> PlanOrder | None:
    numbers = select(forgotten.c.revision, forgotten.c.amendment).where(forgotten.c.episode_id == episode_id)
    row = connection.execute(numbers).first()
    return PlanOrder(*row) if row else None


def opened_episode(row: PackedEpisode) -> KeptEpisode:
    """Raises Unreadable. It is CPU-bound: from the event loop, use a thread."""
    episode_id = row["episode_id"]
    with reading("plan", episode_id):
        body = unpacked(row["plan"])
        plan = Plan.model_validate_json(body)
    with reading("memory", episode_id):
        memory = memory_from(unpacked(row["memory"]).decode())
    with reading("text", episode_id):
        text = None if row["text"] is None else unpacked(row["text"])
    return KeptEpisode(plan, body, memory, text)


def packed_episode(episode: KeptEpisode) -> PackedEpisode:
    plan, place = episode.plan, episode.plan.continuity
    return {
        "episode_id": plan.episode_id,
        "series": episode.memory.series,
        "season": place.season if place else 1,
        "number": place.episode if place else 1,
        "revision": plan.revision,
        "amendment": plan.amendment,
        "request_id": plan.request_id,
        "has_text": episode.text is not None,
        "plan": packed(episode.body),
        "memory": packed(memory_json(episode.memory)),
        "text": None if episode.text is None else packed(episode.text),
    }


def write_episode(connection: Connection, row: PackedEpisode, replaces: str | None) -> bool:
    """False unless its latest plan has the request_id `replaces`. A series' lease can't ensure that: the messages of
    two series may name one episode.
    """
    values = row if row["request_id"] == replaces else row | {"kept_at": Now()}
    if replaces is None:
        first = insert_into(connection, episodes).values(values).on_conflict_do_nothing()
        return bool(connection.execute(first, execution_options={"preserve_rowcount": True}).rowcount)
    is_replaced = (episodes.c.episode_id == row["episode_id"]) & (episodes.c.request_id == replaces)
    return bool(connection.execute(update(episodes).where(is_replaced).values(values)).rowcount)


def write_text(connection: Connection, episode_id: str, text: bytes) -> None:
    connection.execute(
        update(episodes).where(episodes.c.episode_id == episode_id).values(text=packed(text), has_text=True)
    )


@contextmanager
def reading(part: str, episode_id: str) -> Iterator[None]:
    try:
        yield
    except (Damaged, Unreadable, ValidationError) as error:
        cause = "it is not in a form that this release knows" if isinstance(error, ValidationError) else error
        raise Unreadable(f"the stored {part} of {episode_id} can't be read: {cause}") from None


def _head_of(row: Row[Any]) -> Head:
    position, order = StoryOrder(row.season, row.number), PlanOrder(row.revision, row.amendment)
    return Head(row.episode_id, row.series, position, order, row.request_id, row.has_text)
