"""What a judge is told, and what it answers to the four questions. The answer about a shot is a View."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bgplan.messages.arrangement import Arrangement
from bgplan.messages.plan import Stage
from bgplan.planning.links import ClaimedLink
from bgplan.story.ids import BuildingId, LocationId, SetId, ShotId
from bgplan.story.sets import Building, Set
from bgplan.story.states import Change, Staging

QuestionName = Literal["sets", "connections", "states", "shots"]
STAGE_OF: dict[QuestionName, Stage] = {
    "sets": "classify",
    "connections": "plan",
    "states": "plan",
    "shots": "dependency",
}


@dataclass(frozen=True, slots=True)
class KnownSets:
    """The whole library's sets and buildings, as people have corrected them. There may be 10,000."""

    sets: Mapping[SetId, Set] = field(default_factory=dict)  # the newest last
    buildings: Mapping[BuildingId, Building] = field(default_factory=dict)
    main_sets: Mapping[LocationId, SetId] = field(default_factory=dict)  # of this episode's settled locations

    def main_set(self, location: LocationId) -> Set:
        return self.sets[self.main_sets[location]]


@dataclass(frozen=True, slots=True)
class Place:
    """A location's main set. Locations with equal keys share a set, or a building."""

    name: str  # English common nouns
    indoor: bool
    set: str  # a known set's id, or any other key
    building: str  # a known building's id, or any other key


@dataclass(frozen=True, slots=True)
class Connections:
    # Disjoint; a location in none is on its own. None from a judge that has no second opinion: its places stand.
    buildings: tuple[tuple[LocationId, ...], ...] | None = ()
    links: tuple[ClaimedLink, ...] = ()
    names: tuple[str, ...] = ()  # the script's proper nouns, with their romanisations


@dataclass(frozen=True, slots=True)
class Brief:
    """What the states question is to settle."""

    known: KnownSets
    # Every scene at these is to be read whole, and every shot at them staged. Some may have no shot.
    locations: tuple[LocationId, ...]
    to_design: frozenset[SetId] = frozenset()  # They need a look. One that has a look keeps it if it still fits.
    to_arrange: frozenset[SetId] = frozenset()
    entering: Mapping[SetId, tuple[Change, ...]] = field(default_factory=dict)  # what earlier episodes left in force
    changes: tuple[Change, ...] = ()  # this episode's that are known already, in story order


@dataclass(frozen=True, slots=True)
class NewSet:
    """A space that some shot is in, and that is no location's main set."""

    name: str
    indoor: bool
    building: BuildingId | None  # None for one of its own, such as the far end of a call
    label: str = ""  # what the script calls it, if it does


@dataclass(frozen=True, slots=True)
class Scenery:
    """The answer about states. The judge makes up the ids of new sets and changes, which need only be distinct."""

    building_looks: Mapping[BuildingId, str] = field(default_factory=dict)
    new_sets: Mapping[SetId, NewSet] = field(default_factory=dict)
    looks: Mapping[SetId, str] = field(default_factory=dict)  # empty or absent to keep the one that it has
    arrangements: Mapping[SetId, Arrangement] = field(default_factory=dict)
    stagings: Mapping[ShotId, Staging] = field(default_factory=dict)
    guessed: frozenset[ShotId] = frozenset()  # the shots whose answer named no usable state
    changes: tuple[Change, ...] = ()  # in story order. Known ones may be repeated, or left out
