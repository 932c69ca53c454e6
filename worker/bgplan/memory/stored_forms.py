"""Version 3 of what is stored and carried in plans. Every later release must read these forms, so they never change.

They mirror the working types field for field, but apart from them: renaming something there fails a test, and does
not silently change what is written.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

VERSION = 3

T = TypeVar("T")
Sorted = Annotated[list[T], BeforeValidator(sorted)]


def _as_pairs(value: Any) -> Iterable[Any]:
    return list(value.items()) if isinstance(value, Mapping) else value


class Form(BaseModel):
    model_config = ConfigDict(from_attributes=True, extra="forbid", hide_input_in_errors=True)


# The film's nouns


class Thing(Form):
    kind: str
    name: str
    to: str | None = None


class Arrangement(Form):
    size: str
    storey: int
    front: list[Thing] = []
    right: list[Thing] = []
    back: list[Thing] = []
    left: list[Thing] = []
    middle: list[Thing] = []


class Condition(Form):
    text: str
    name: str = ""
    korean: str = ""
    is_slight: bool = False


class State(Form):
    set: str
    time: str
    conditions: list[Condition] = []


class Background(Form):
    state: State
    side: str = "front"


class Change(Form):
    id: str
    set: str
    scene: int
    shot: str | None = None
    condition: Condition | None = None
    quote: str
    lasting: bool
    large: bool
    ends: list[str] = []


# The library's entries


class Label(Form):
    key: str
    text: str
    description: str = ""
    heading: str = ""
    episode_id: str = ""


class Design(Form):
    indoor: bool
    look: str = ""
    arrangement: Arrangement | None = None
    is_arranged: bool = False
    key: str = ""
    world: str = ""


class Set(Form):
    id: str
    name: str
    building: str
    design: Design
    labels: list[Label] = []
    doors: Annotated[list[tuple[str, str]], BeforeValidator(_as_pairs)] = []
    conditions: dict[str, Condition] = {}
    lights: dict[str, str] = {}
    words: Annotated[list[tuple[Background, str]], BeforeValidator(_as_pairs)] = []
    earlier_designs: list[Design] = []
    episode_id: str = ""
    first_episode: int | None = None
    version: int = 0
    design_version: int = 0
    area: int = 0
    is_as_released: bool = False
    is_left_as_released: bool = False


class Doorway(Form):
    side: str
    offset: int
    kind: str
    name: str
    to: str | None = None
    climb: int = 0
    is_added: bool = False


class PlacedRoom(Form):
    area: int
    storey: int
    x: int
    y: int
    width: int
    depth: int
    turns: int = 0
    doorways: list[Doorway] = []


class Building(Form):
    id: str
    look: str = ""
    layout: dict[str, PlacedRoom] = {}
    words: str = ""
    worded: list[str] = []
    version: int = 0


class BackgroundImage(Form):
    fingerprint: str
    background: Background
    appearance: str
    description: str
    episode_id: str
    job: str
    worded: bool = False
    sources: list[str] = []
    depth: int = 0
    take: int = 0
    serial: int = 0
    twins: list[tuple[Background, str]] = []


class FloorPlanImage(Form):
    fingerprint: str
    building: str
    episode_id: str
    job: str
    description: str = ""
    rooms: list[tuple[str, str]] = []
    words: str = ""
    areas: list[int] = []
    sources: list[str] = []


class Anchor(Form):
    fingerprint: str
    appearance: str


class Instalment(Form):
    episode_id: str
    position: tuple[int, int]
    order: tuple[int, int]
    sets: list[str] = []
    changes: list[Change] = []
    entering: Sorted[str] = []
    anchors: dict[str, Anchor] = {}


# Corrections


class Origin(Form):
    id: str
    episode_id: str
    number: int


class Spot(Form):
    place: str
    set: str | None = None
    building: str | None = None


class Parting(Form):
    place: str
    old: str
    new: str
    label: str = ""


class Target(Form):
    set: str
    background: Background | None = None
    is_floor_plan: bool = False
    is_first: bool = False
    job: str = ""


class Correction(Form):
    origin: Origin
    withdrawn: bool = False


class AboutLocations(Correction):
    spots: list[Spot]
    partings: list[Parting] = []


class Alone(AboutLocations):
    annexes: list[str] = []


class Indoor(AboutLocations):
    value: bool


class KnownSet(Correction):
    set: str
    value: str | None = None
    partings: list[Parting] = []
    brings_building: bool = False
    leaves_building: bool = False
    building: str | None = None


class Describe(Correction):
    target: Target
    text: str
    rooms: list[str] = []
    key: str = ""
    world: str = ""
    rejected: list[str] = []


class UseImage(Correction):
    target: Target
    value: str
    replaced: str


class Arrange(Correction):
    target: Target
    furniture: Arrangement


class RedoAsset(Correction):
    target: Target
    rejected: list[str]


class RedoShot(Correction):
    shot: str
    rejected: list[str]


class Dismiss(Correction):
    change: str
    set: str


class AboutShots(Correction):
    shots: list[str]


class SetTime(AboutShots):
    value: str


class NewState(AboutShots):
    text: str


class SetReference(AboutShots):
    source: str | None = None
    usage: str | None = None


class Move(AboutShots):
    set: str


class SetSide(AboutShots):
    value: str | None = None
    drawn: list[str] = []


# An episode's memory


class Place(Form):
    key: str
    label: str
    description: str
    shots: list[str] = []
    set: str | None = None
    group: str = ""


class Staging(Form):
    set: str
    time: str
    passing: Condition | None = None
    shows: list[str] | None = None


class Facing(Form):
    side: str | None = None
    drawn: list[str] | None = None


class View(Form):
    size: str = "medium"
    people: str = "the people"
    objects: list[str] = []
    zoom_of: str = ""


class Shot(Form):
    key: str
    description: str
    excerpt: str
    scene: str
    place: str
    heading_time: str
    staging: Staging | None = None
    is_in_main_set: bool = True
    facings: dict[str, Facing] = {}
    view: View | None = None
    is_cutaway: bool = False


class Sighting(Form):
    quote: str
    shots: list[str] = []


class RememberedChange(Form):
    id: str
    set: str
    place: str | None = None
    condition: Condition | None = None
    lasting: bool
    large: bool
    ends: list[str] = []
    sightings: dict[str, Sighting] = {}
    unquoted: list[str] | None = None
    rests_on: Sorted[str] = []


class EarlierText(Form):
    groups: dict[str, str] = {}
    appearances: dict[str, str] = {}


class Link(Form):
    start: str
    end: str
    via: str
    quote: str
    in_view: bool = False


class Doubt(Form):
    code: str
    message: str
    subjects: list[str]


class Reference(Form):
    source: str
    usage: str
    ignore: str = ""
    keep: list[tuple[str, str]] = []


class ShotImage(Form):
    fingerprint: str
    subject: str
    reference: Reference | None = None
    pinned: bool = False
    inherits: list[str] = []
    mood: str | None = None


class HeldSet(Form):
    design: Design
    building: str
    words: Annotated[list[tuple[Background, str]], BeforeValidator(_as_pairs)] = []
    entering: list[Change] = []
    images: Sorted[str] = []


class Memory(Form):
    """But for its corrections, which are entries as in the library."""

    episode_id: str
    series: str
    judge: Literal["model", "rules"]
    order: tuple[int, int]
    message: str = ""
    text: str = ""
    places: Annotated[list[tuple[str, Place]], BeforeValidator(_as_pairs)] = []
    shots: Annotated[list[tuple[str, Shot]], BeforeValidator(_as_pairs)] = []
    scenes: list[str] = []
    former_places: list[Place] = []
    former_shots: list[Shot] = []
    earlier_texts: dict[str, EarlierText] = {}
    read_for_links: Sorted[str] = []
    read_for_changes: Sorted[str] = []
    considered: Sorted[str] = []
    changes: list[RememberedChange] = []
    links: list[Link] = []
    names: list[str] = []
    doubts: list[Doubt] = []
    shot_images: list[ShotImage] = []
    shown: Sorted[str] = []
    held: dict[str, HeldSet] = {}
    displaced: dict[str, list[str]] = {}
    handled: Sorted[str] = []
    plans: dict[str, int] = {}
    redrawn: dict[str, int] = {}
