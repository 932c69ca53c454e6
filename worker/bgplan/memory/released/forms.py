"""Version 2 of a plan's record, the library that it carried, and the hashes in them. None of this may ever change."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict

from bgplan.hashing import digest
from bgplan.messages.documents import KeepKind, Time
from bgplan.messages.episode import Location, RefUsage
from bgplan.messages.plan import Notice, Via
from bgplan.story.ids import BuildingId, CorrectionId, Fingerprint, LocationId, SetId, ShotId

NORMAL = "normal"


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class State(Form):
    set: SetId
    time: Time
    condition: str = NORMAL

    @property
    def key(self) -> str:
        return f"{self.time}/{self.condition}"


class Condition(Form):
    text: str
    korean: str = ""


class Label(Form):
    key: str
    text: str
    description: str = ""
    heading: str = ""


class Set(Form):
    id: SetId
    name: str
    indoor: bool
    building: BuildingId
    look: str = ""
    design: str = ""  # stands for the look in its images' subjects
    labels: list[Label] = []
    conditions: dict[str, Condition] = {}
    lights: dict[str, str] = {}  # by state key, like the words
    words: dict[str, str] = {}
    left: str = NORMAL  # its lasting condition at the end of the episode
    areas: list[int] = []
    first_episode: int | None = None


class Building(Form):
    id: BuildingId
    look: str = ""
    joints: list[tuple[SetId, SetId, Via | None]] = []
    words: str = ""
    worded: list[SetId] = []


class View(Form):
    size: Literal["wide", "medium", "close"] = "medium"
    people: str = "the people"
    objects: list[str] = []
    zoom_of: ShotId = ""
    change: str = ""  # a small one that the shot leaves


class Link(Form):
    start: LocationId
    end: LocationId
    via: Via
    quote: str
    in_view: bool = False


class Notices(Form):
    found: list[Notice] = []


class Judgements(Form):
    """Before pins and corrections."""

    sets: dict[SetId, Set] = {}
    buildings: dict[BuildingId, Building] = {}
    main_sets: dict[LocationId, SetId] = {}
    order: list[LocationId] = []
    states: dict[ShotId, State] = {}
    views: dict[ShotId, View] = {}
    links: list[Link] = []
    names: list[str] = []
    parted_looks: dict[SetId, str] = {}
    notices: Notices = Notices()


class Drawing(Form):
    """A floor plan's or a background's image."""

    subject: str
    fingerprint: Fingerprint
    owner: str  # its building's or its set's id
    description: str
    episode_id: str
    job: str
    state: State | None = None  # None for a floor plan
    sets: list[SetId] = []
    sources: list[Fingerprint] = []


class Reference(Form):
    source: str
    usage: RefUsage
    ignore: str = ""
    keep: list[tuple[str, KeepKind]] = []


class ShotDrawing(Form):
    subject: str
    fingerprint: Fingerprint
    reference: Reference | None = None
    pinned: bool = False


class Decision(Form):
    """A standing correction."""

    do: Literal[
        "together", "apart", "alone", "same_set", "own_set", "known_set", "indoor",
        "time", "same_state", "new_state", "reference", "describe", "redo",
    ]  # fmt: skip
    id: CorrectionId
    locations: list[LocationId] = []
    shots: list[ShotId] = []
    source: ShotId | None = None
    usage: RefUsage | None = None
    value: bool | str | None = None
    text: str = ""
    target: str | None = None
    owner: str = ""  # the set or building that it names, or whose state
    state: State | None = None
    worded: list[SetId] = []  # the rooms of a floor plan that it names
    rejected: list[Fingerprint] = []
    displaced: list[Fingerprint] = []


class Record(Form):
    version: Literal[2]
    episode: str = ""  # its hash
    judgements: Judgements
    scenes_read: list[str] = []
    drawings: list[Drawing] = []
    subjects: dict[ShotId, str] = {}
    pinned: list[ShotId] = []  # their images were made for a reference that a person chose
    corrections: list[Decision] = []
    applied: list[str] = []  # the hashes of its corrections messages
    displaced: list[Drawing] = []
    displaced_shots: list[ShotDrawing] = []
    states: dict[str, State] = {}  # as published, by the id in shot jobs
    conditions: dict[str, Condition] = {}  # by the same id


class Library(Form):
    sets: dict[SetId, Set] = {}
    buildings: dict[BuildingId, Building] = {}
    drawings: list[Drawing] = []


class Followed(Form):
    library: Library = Library()
    episode: int = 0


class CarriedLibrary(Form):
    """What the episode was given, and what it left once its pins and corrections were applied."""

    version: Literal[1]
    followed: Followed
    added: Library


def set_id(source: object) -> SetId:
    return SetId(f"set_{digest(source, length=8)}")


def building_id(source: object) -> BuildingId:
    return BuildingId(f"building_{digest(source, length=8)}")


def label_key(location: Location) -> str:
    return digest(_bare_words(location.label), _bare_words(location.description), length=12)


def world_key(visual_world_rules: str) -> str:
    return digest(_bare_words(visual_world_rules), length=16)


def described_design(design: str, text: str) -> str:
    return digest(design, text, length=16)


def state_subject(design: str, indoor: bool, state: State, words: str | None) -> str:
    return digest(digest(design, indoor, length=16), state.key, words, length=16)


def floor_plan_subject(building: str, rooms: Iterable[tuple[list[int], str, bool]], words: str) -> str:
    """Each room is its numbers, its design, and whether it is indoors."""
    areas = sorted((numbers, digest(design, indoor, length=16)) for numbers, design, indoor in rooms)
    return digest(building, areas, words, length=16)


def shot_subject(world: str, description: str, extra: object, place: object, change: str) -> str:
    return digest(world, description, extra, place, change, length=16)


def _bare_words(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
