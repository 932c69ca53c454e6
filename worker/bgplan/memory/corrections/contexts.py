"""What a correction is read against, applied to, and listed in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from bgplan.memory.keys import PlaceKey, ShotKey
from bgplan.messages.arrangement import Side
from bgplan.messages.documents import Time
from bgplan.messages.episode import RefUsage
from bgplan.story.ids import BuildingId, ChangeId, Fingerprint, LocationId, SetId, ShotId
from bgplan.story.images import Image
from bgplan.story.sets import Building, Label, Set
from bgplan.story.states import Background, Condition
from bgplan.wording import Names


@dataclass(frozen=True, slots=True)
class Scope:
    """The episode that corrections are being applied to. Without one, they change only the library's sets."""

    episode_id: str = ""
    locations: Mapping[PlaceKey, LocationId] = field(default_factory=dict)  # those that have shots
    shots: Mapping[ShotKey, ShotId] = field(default_factory=dict)
    labels: Mapping[PlaceKey, Label] = field(default_factory=dict)  # of every location that has a set
    other_sets: Mapping[PlaceKey, Collection[SetId]] = field(default_factory=dict)  # of its shots, as judged


@dataclass(frozen=True, slots=True)
class Picture:
    """An image that a person supplied."""

    fingerprint: Fingerprint
    episode_id: str
    job: str
    is_first: bool


@dataclass(frozen=True, slots=True)
class Corrected:
    """The library's sets and one episode's judgements, with corrections laid over them."""

    sets: Mapping[SetId, Set]
    buildings: Mapping[BuildingId, Building]
    main_sets: Mapping[PlaceKey, SetId] = field(default_factory=dict)

    # Which set is which
    survivors: Mapping[SetId, SetId] = field(default_factory=dict)  # for each set that was joined to another
    exchanged: Mapping[tuple[PlaceKey, SetId], SetId] = field(default_factory=dict)  # at one location only
    parted: Mapping[SetId, Set] = field(default_factory=dict)  # sets that the library has yet to be given
    joined: frozenset[BuildingId] = frozenset()  # by a person, so all their locations are one building group
    whole: frozenset[BuildingId] = frozenset()  # likewise, since a person has put rooms in them

    # Looks and images
    unfurnished: frozenset[SetId] = frozenset()
    pictures: Mapping[Background, Picture] = field(default_factory=dict)
    floor_plan_pictures: Mapping[BuildingId, Fingerprint] = field(default_factory=dict)
    rejected: frozenset[Fingerprint] = frozenset()
    taken_back: frozenset[Fingerprint] = frozenset()  # every picture ever supplied, unless `pictures` still has it
    dismissed: frozenset[ChangeId] = frozenset()

    # Shots
    moved: Mapping[ShotKey, SetId] = field(default_factory=dict)
    times: Mapping[ShotKey, Time] = field(default_factory=dict)
    own_conditions: Mapping[ShotKey, Condition] = field(default_factory=dict)
    sides: Mapping[ShotKey, tuple[Side | None, bool]] = field(default_factory=dict)  # and whether it had been drawn
    references: Mapping[ShotKey, tuple[ShotKey, RefUsage] | None] = field(default_factory=dict)

    def survivor(self, name: SetId) -> SetId:
        return self.survivors.get(name, name)

    def set_at(self, place: PlaceKey, judged: SetId) -> SetId:
        """The set that a shot of this location is in, if the judge put it in that one."""
        name = self.survivor(judged)
        return self.survivor(self.exchanged.get((place, name), name))

    def building_of(self, name: SetId) -> BuildingId | None:
        found = self.sets.get(self.survivor(name))
        return found.building if found else None


@dataclass(frozen=True, slots=True)
class ReviewedJob:
    """A floor plan or background of the plan that a person reviewed."""

    fingerprint: Fingerprint
    set: SetId  # for a floor plan, its main room
    background: Background | None = None
    is_first: bool = False  # its set's other backgrounds descend from it
    is_supplied: bool = False


@dataclass(frozen=True, slots=True)
class Reviewed:
    """The plan that a person reviewed, in whose ids their corrections are."""

    scope: Scope
    corrected: Corrected
    images: Mapping[Fingerprint, Image]
    names: Names
    places: Mapping[LocationId, PlaceKey]  # all of them
    shots: Mapping[ShotId, ShotKey]
    shots_at: Mapping[PlaceKey, int]
    shot_sets: Mapping[ShotId, SetId]
    shot_images: Mapping[ShotId, Fingerprint]
    jobs: Mapping[str, ReviewedJob]
    # For an image of the plan, the others that were made in its place under a `redo` which was then withdrawn.
    retakes: Mapping[Fingerprint, tuple[Fingerprint, ...]]
    changes: Mapping[ChangeId, SetId]
    redrawn: Collection[str]  # the jobs whose image has changed since the person saw it
    described: Collection[SetId]  # by a correction that stands, or comes in the same message

    def with_retakes(self, image: Fingerprint) -> tuple[Fingerprint, ...]:
        return image, *self.retakes.get(image, ())

    @property
    def sets(self) -> set[SetId]:
        return set(self.shot_sets.values())


@dataclass(frozen=True, slots=True)
class Listing:
    """The plan that corrections are listed in."""

    scope: Scope
    corrected: Corrected
    sets: Collection[SetId]  # those that its shots show
    background_jobs: Mapping[Background, str]
    floor_plan_jobs: Mapping[BuildingId, str]
    changes: Collection[ChangeId]  # its own and those that its sets enter with, the dismissed ones too

    def shows(self, name: SetId) -> bool:
        return self.corrected.survivor(name) in self.sets
