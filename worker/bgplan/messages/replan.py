"""The message in which workers ask each other to plan an episode again, because its series has changed."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bgplan.messages.field_types import Id

_LARGEST_BYTES = 4096


class Replan(BaseModel):
    """It does nothing unless the store has the episode as out of date."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    schema_version: Literal[1] = 1
    episode_id: Id
    replan: Literal[True] = Field(description="Tells it from an episode and from corrections.")


def replan_body(episode_id: str) -> bytes:
    return Replan(episode_id=episode_id, replan=True).model_dump_json().encode()


def read_replan(body: bytes) -> Replan | None:
    """None for any other message."""
    with suppress(ValidationError):
        return Replan.model_validate_json(body) if len(body) <= _LARGEST_BYTES else None
    return None
