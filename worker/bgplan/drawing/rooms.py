"""What the drawing is told about a building."""

from dataclasses import dataclass

from bgplan.messages.arrangement import Arrangement
from bgplan.messages.plan import Via
from bgplan.story.ids import SetId


@dataclass(frozen=True, slots=True)
class Room:
    set: SetId
    indoor: bool
    arrangement: Arrangement | None
    area: int | None = None  # the number that an earlier release gave it, which it keeps if that is free


Connection = tuple[SetId, SetId, Via | None]
