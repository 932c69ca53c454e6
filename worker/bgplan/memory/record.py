"""An episode's own memory. What a revision cuts or rewords stays in it, so that going back costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bgplan.hashing import digest
from bgplan.memory.corrections.base import Correction
from bgplan.memory.keys import PassageKey, PlaceKey, ShotKey, message_hash
from bgplan.memory.library import PlanOrder
from bgplan.messages.arrangement import Side
from bgplan.messages.corrections import Corrections
from bgplan.messages.documents import Time
from bgplan.messages.episode import Episode
from bgplan.messages.plan import JudgeName, Notice
from bgplan.planning.links import ClaimedLink
from bgplan.story.ids import BuildingId, ChangeId, CorrectionId, Fingerprint, LocationId, SetId, ShotId
from bgplan.story.images import ShotImage
from bgplan.story.sets import Design
from bgplan.story.states import Background, Change, Condition, Staging, View


@dataclass(frozen=True, slots=True)
class RememberedPlace:
    """One wording of a location."""

    key: PlaceKey
    label: str  # a `words_hash`, like the description
    description: str
    shots: tuple[str, ...] = ()  # the hashes of their descriptions
    set: SetId | None = None  # its main set as judged, or None until it is placed
    group: str = ""  # equal for the locations of one building group, and empty until it has had a shot

    @property
    def passage(self) -> PassageKey:
        return PassageKey(digest(self.key, self.label, self.description, length=12))


@dataclass(frozen=True, slots=True)
class Facing:
    side: Side | None = None
    drawn: tuple[Side, ...] | None = None  # the sides that the series had when it was first planned; None till then


@dataclass(frozen=True, slots=True)
class RememberedShot:
    """One wording of a shot, in one wording of its scene."""

    key: ShotKey
    description: str  # its hash
    excerpt: str  # its start, by which a reworded shot is recognised
    scene: PassageKey
    place: PlaceKey
    heading_time: Time
    staging: Staging | None = None  # None until it is judged. Its side is in `facings`
    is_in_main_set: bool = True  # so it follows its location to whichever set that is given
    facings: Mapping[SetId, Facing] = field(default_factory=dict)  # for each set that it has been planned in
    view: View | None = None  # its `zoom_of` is a ShotKey
    is_cutaway: bool = False

    @property
    def passage(self) -> PassageKey:
        """The same words tell of something else in another location, or in a dream."""
        return PassageKey(digest(self.key, self.description, self.place, self.is_cutaway, length=12))


@dataclass(frozen=True, slots=True)
class Sighting:
    """Where a passage tells of a change."""

    quote: str
    shots: tuple[ShotKey, ...] = ()  # those of the scene that already show it


@dataclass(frozen=True, slots=True)
class RememberedChange:
    """It is part of each revision that has one of the passages which tell of it."""

    id: ChangeId
    set: SetId
    place: PlaceKey | None  # the location whose main set it changes, and which it follows
    condition: Condition | None
    lasting: bool
    large: bool
    ends: tuple[ChangeId, ...] = ()
    sightings: Mapping[PassageKey, Sighting] = field(default_factory=dict)
    # A release gave no quotes. Its change comes with the first of these shots that is left, or after the last scene.
    unquoted: tuple[ShotKey, ...] | None = None
    # The passages that may have told of such a one. If any is edited, the judge must find the change again.
    rests_on: frozenset[PassageKey] = frozenset()


@dataclass(frozen=True, slots=True)
class EarlierText:
    """What was decided for a whole text, and can't be told from its parts."""

    groups: Mapping[PlaceKey, str]
    appearances: Mapping[SetId, str]  # of the sets that the episode brought in


@dataclass(frozen=True, slots=True)
class HeldSet:
    """A set as the episode's plan of release 0.1 had it, before the episode's own corrections."""

    design: Design
    building: BuildingId
    words: Mapping[Background, str] = field(default_factory=dict)
    entering: tuple[Change, ...] = ()
    images: frozenset[Fingerprint] = frozenset()  # the floor plan and backgrounds of it that the plan used


@dataclass(frozen=True, slots=True)
class Memory:
    episode_id: str
    series: str
    judge: JudgeName
    order: PlanOrder = PlanOrder(0, -1)  # noqa: RUF009 - a tuple. Of its latest plan

    # The latest text, in its ids, and the wordings that earlier ones had.
    message: str = ""  # its `message_hash`
    text: str = ""  # its `text_hash`
    places: Mapping[LocationId, RememberedPlace] = field(default_factory=dict)
    shots: Mapping[ShotId, RememberedShot] = field(default_factory=dict)  # in story order
    scenes: tuple[PassageKey, ...] = ()
    former_places: tuple[RememberedPlace, ...] = ()  # the latest first
    former_shots: tuple[RememberedShot, ...] = ()
    earlier_texts: Mapping[str, EarlierText] = field(default_factory=dict)

    # What the judge has read, and found. Links and doubts name keys.
    read_for_links: frozenset[PassageKey] = frozenset()
    read_for_changes: frozenset[PassageKey] = frozenset()
    considered: frozenset[ChangeId] = frozenset()  # the other episodes' changes that the judge has been shown
    changes: tuple[RememberedChange, ...] = ()
    links: tuple[ClaimedLink, ...] = ()
    names: tuple[str, ...] = ()  # proper nouns
    doubts: tuple[Notice, ...] = ()

    # Every image that its plans have asked for.
    shot_images: tuple[ShotImage, ...] = ()  # the oldest first
    shown: frozenset[Fingerprint] = frozenset()  # floor plans and backgrounds
    held: Mapping[SetId, HeldSet] = field(default_factory=dict)

    # Its corrections, but for those that the library holds.
    corrections: tuple[Correction, ...] = ()
    displaced: Mapping[CorrectionId, tuple[Fingerprint, ...]] = field(default_factory=dict)

    # Its messages and plans.
    handled: frozenset[str] = frozenset()
    plans: Mapping[str, int] = field(default_factory=dict)  # those of the latest text: the amendment by request_id
    redrawn: Mapping[str, int] = field(default_factory=dict)  # by job id: the amendment that last changed its image

    def has_handled(self, message: Episode | Corrections) -> bool:
        return message_hash(message) in self.handled

    def keyed_links(self) -> list[tuple[ClaimedLink, PlaceKey, PlaceKey]]:
        return [(link, PlaceKey(link.start), PlaceKey(link.end)) for link in self.links]

    def is_made_from(self, episode: Episode) -> bool:
        """Whether this is the very text of the latest plan."""
        return message_hash(episode) == self.message
