"""Where a building's rooms lie. The library keeps this, so that a placed room never moves."""

from collections.abc import Mapping
from dataclasses import dataclass

from bgplan.messages.arrangement import Side
from bgplan.story.ids import SetId


@dataclass(frozen=True, slots=True)
class Doorway:
    """A door, an opening or stairs, on one side of a room. Several at one offset are one way to several rooms."""

    side: Side
    offset: int  # of its centre from the side's left end as seen from inside, in centimetres
    kind: str  # one of PASSAGES
    name: str
    to: SetId | None = None  # None for a spare one, which a later room may take
    climb: int = 0  # for stairs: 1 if they go up, and -1 if they go down
    is_added: bool = False  # not in the arrangement that the room was placed with, so furniture need not make way


@dataclass(frozen=True, slots=True)
class PlacedRoom:
    """A set's outline and doors, in whole centimetres. Its furniture is in its arrangement."""

    area: int  # its number on the floor plan
    storey: int
    x: int
    y: int
    width: int
    depth: int
    turns: int = 0  # quarter turns clockwise: with 0, its front is at the top of the floor plan
    doorways: tuple[Doorway, ...] = ()


Layout = Mapping[SetId, PlacedRoom]
