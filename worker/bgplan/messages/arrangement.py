"""What stands along each side of a set. Plans and corrections carry it, and the planner works on the same values."""

from collections.abc import Callable
from typing import Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field

Side = Literal["front", "right", "back", "left"]
SIDES: tuple[Side, ...] = get_args(Side)
Spot = Side | Literal["middle"]
SPOTS: tuple[Spot, ...] = (*SIDES, "middle")
RoomSize = Literal["tiny", "small", "medium", "large", "huge", "corridor"]
ThingKind = Literal[
    "door",
    "opening",
    "window",
    "high_window",
    "stairs",
    "low",
    "tall",
    "shelf",
    "table",
    "seat",
    "bed",
    "round",
    "hung",
    "above",
    "plant",
    "fence",
    "view",
]
PASSAGES: tuple[ThingKind, ...] = ("door", "opening", "stairs")
MOST_THINGS = 5  # in one list, besides passages
LONGEST_THING_NAME = 40


class Thing(BaseModel):
    """A door, a window, a piece of furniture, or what is seen in the distance."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    kind: ThingKind
    name: str = Field(description="In English common nouns.")
    to: str | None = Field(default=None, description="For a door, an opening or stairs: the set that it leads to.")

    def leading_to(self, to: str | None) -> Self:
        return self.model_copy(update={"to": to})


class Arrangement(BaseModel):
    """`front` is the side that the master view faces. Each list runs left to right, as seen from inside."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    size: RoomSize = "medium"
    storey: int = Field(default=1, description="1 is the ground floor, and 0 or less is below ground.")
    front: tuple[Thing, ...] = ()
    right: tuple[Thing, ...] = ()
    back: tuple[Thing, ...] = ()
    left: tuple[Thing, ...] = ()
    middle: tuple[Thing, ...] = ()

    def at(self, spot: Spot) -> tuple[Thing, ...]:
        things: tuple[Thing, ...] = getattr(self, spot)
        return things

    def with_each(self, changed: Callable[[Thing], Thing | None]) -> Self:
        """Each thing gives way to what `changed` makes of it, or goes if that is None."""
        return self.model_copy(update={spot: tuple(filter(None, map(changed, self.at(spot)))) for spot in SPOTS})

    @property
    def things(self) -> list[Thing]:
        return [thing for spot in SPOTS for thing in self.at(spot)]
