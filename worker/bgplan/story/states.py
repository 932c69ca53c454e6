"""What the story does to a set, and how a shot finds it."""

from dataclasses import dataclass, field
from typing import Literal

from bgplan.messages.arrangement import Side
from bgplan.messages.documents import Time
from bgplan.story.ids import ChangeId, SetId, ShotId

ShotSize = Literal["wide", "medium", "close"]


@dataclass(frozen=True, slots=True)
class Condition:
    """One way in which a set differs from its look. Two with the same text give the same picture."""

    text: str  # English, for the image model
    name: str = field(default="", compare=False)  # snake_case, for ids
    korean: str = field(default="", compare=False)  # its name, for the art department
    # For a passing one: it touches so little of the set that the shots' words carry it, as they do a small change.
    is_slight: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Change:
    """Something that the story does to a set: a fire, a repair, a toppled clock. It shows until another ends it."""

    id: ChangeId
    set: SetId
    scene: int  # the scene's index
    shot: ShotId | None  # that scene's first shot to show it, or None if it comes after the last
    condition: Condition | None  # what there is to see afterwards, or None if it only undoes others
    quote: str  # the words of the episode that tell of it
    lasting: bool  # it outlives the episode
    large: bool  # it needs backgrounds of its own, whereas the shots' words carry a small one
    ends: tuple[ChangeId, ...] = ()


@dataclass(frozen=True, slots=True)
class State:
    """A set at one time of day, with the large changes and the passing condition that it shows."""

    set: SetId
    time: Time
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Background:
    """One side of a state: what one empty picture shows. A set that has no sides has only its front."""

    state: State
    side: Side = "front"


@dataclass(frozen=True, slots=True)
class Staging:
    """Where and when a judge puts one shot."""

    set: SetId
    time: Time
    side: Side | None = None  # None if the text leaves it open
    light: str = ""
    # What holds for these shots alone: weather, a day's dressing, another era, the landscape past a vehicle's windows.
    passing: Condition | None = None
    # None for a shot in the story's present. A flashback or a dream lists the changes that it does show.
    shows: tuple[ChangeId, ...] | None = None


@dataclass(frozen=True, slots=True)
class View:
    """What one shot has in frame. The defaults are safe for a shot that nobody has described."""

    size: ShotSize = "medium"
    people: str = "the people"
    objects: tuple[str, ...] = ()
    zoom_of: ShotId = ""  # a shot whose moment it shows from closer
