"""The answer's schema, and the types against which each of its entries is checked."""

from typing import Any, Literal, get_args

from pydantic import BaseModel

from bgplan.judges.model.schemas import BOOLEAN, INTEGER, list_of, one_of_words, record, records, text
from bgplan.messages.arrangement import LONGEST_THING_NAME, SIDES, SPOTS, RoomSize, Side, ThingKind
from bgplan.messages.documents import Time

MOST_SETS, MOST_SHOTS = 24, 120
_NAME, _KOREAN, _LOOK, _TEXT = text(48), text(30), text(300), text(200)
_THINGS = records(12, kind=one_of_words(get_args(ThingKind)), name=text(LONGEST_THING_NAME), to=INTEGER)
# A model writes in this order, so each list comes after those that it builds on.
SCHEMA = record(
    buildings=records(MOST_SETS, n=INTEGER, look=text(160)),
    sets=records(MOST_SETS, n=INTEGER, look=_LOOK),
    more_sets=records(8, n=INTEGER, name=_NAME, label=text(60), indoor=BOOLEAN, building=INTEGER, look=_LOOK),
    rooms=records(
        16, n=INTEGER, size=one_of_words([*get_args(RoomSize), "none"]), storey=INTEGER, **dict.fromkeys(SPOTS, _THINGS)
    ),
    changes=records(
        40,
        set=INTEGER,
        scene=INTEGER,
        shot=INTEGER,
        name=_NAME,
        korean=_KOREAN,
        text=_TEXT,
        quote=text(120),
        large=BOOLEAN,
        lasting=BOOLEAN,
        ends=list_of(_NAME, 8),
    ),
    conditions=records(24, set=INTEGER, name=_NAME, korean=_KOREAN, text=_TEXT, large=BOOLEAN),
    states=records(60, n=INTEGER, set=INTEGER, time=one_of_words(get_args(Time)), condition=_NAME, light=text(80)),
    shots=records(MOST_SHOTS, n=INTEGER, state=INTEGER, side=one_of_words([*SIDES, "open"])),
    backdrops=records(MOST_SHOTS, shot=INTEGER, thing=text(LONGEST_THING_NAME)),
    flashbacks=records(24, shots=list_of(INTEGER, MOST_SHOTS), shows=list_of(_NAME, 8)),
)


class LookEntry(BaseModel):
    n: int
    look: str


class MoreSetEntry(LookEntry):
    name: str
    label: str = ""
    indoor: bool
    building: int = 0


class ThingEntry(BaseModel):
    kind: ThingKind
    name: str
    to: int | None = 0


class RoomEntry(BaseModel):
    """Its things are checked one by one, so that a bad one costs only itself."""

    n: int
    size: RoomSize | Literal["none"]
    storey: int = 1
    front: list[Any] = []
    right: list[Any] = []
    back: list[Any] = []
    left: list[Any] = []
    middle: list[Any] = []


class ConditionEntry(BaseModel):
    set: int
    name: str
    korean: str = ""
    text: str
    large: bool = True


class ChangeEntry(ConditionEntry):
    scene: int
    shot: int | None = 0
    quote: str
    large: bool = False
    lasting: bool = False
    ends: list[str] = []


class StateEntry(BaseModel):
    n: int
    set: int
    time: Time
    condition: str | None = ""
    light: str = ""


class ShotEntry(BaseModel):
    n: int
    state: int
    side: Side | Literal["open"] | None = None


class BackdropEntry(BaseModel):
    shot: int
    thing: str


class FlashbackEntry(BaseModel):
    shots: list[int]
    shows: list[str] = []
