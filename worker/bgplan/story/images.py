"""Images that have been asked for, and what each shows. A job that shows the same takes the same fingerprint."""

from dataclasses import dataclass, replace

from bgplan.messages.documents import KeepKind
from bgplan.messages.episode import RefUsage
from bgplan.story.ids import BuildingId, Fingerprint, SetId
from bgplan.story.states import Background


@dataclass(frozen=True, slots=True)
class BackgroundImage:
    fingerprint: Fingerprint
    background: Background
    appearance: str  # its set's, when it was asked for
    description: str
    episode_id: str  # of the plan that first asked for it
    job: str  # its id in that plan
    worded: bool = False  # its description is one of the set's `words`
    sources: tuple[Fingerprint, ...] = ()  # the images that it was drawn from
    depth: int = 0  # how many copies away from a background that was drawn from nothing
    take: int = 0  # how many images of the same thing came before it
    serial: int = 0  # how many images the library had when its plan was made
    supplied: bool = False
    # Release 0.1 once gave one image to sets that it described alike. These are the others, each with its appearance.
    twins: tuple[tuple[Background, str], ...] = ()

    def with_twins(self) -> "list[BackgroundImage]":
        return [self, *(replace(self, background=twin, appearance=look, twins=()) for twin, look in self.twins)]


@dataclass(frozen=True, slots=True)
class FloorPlanImage:
    fingerprint: Fingerprint
    building: BuildingId
    episode_id: str
    job: str
    # The rest is for one that an image model draws, and is empty for one that code draws.
    description: str = ""
    rooms: tuple[tuple[SetId, str], ...] = ()  # each with its appearance
    words: str = ""  # the building's, when it was asked for
    areas: tuple[int, ...] = ()  # the rooms' numbers in it, if release 0.1 asked for it
    sources: tuple[Fingerprint, ...] = ()


Image = BackgroundImage | FloorPlanImage


@dataclass(frozen=True, slots=True)
class Reference:
    """How a shot's image was made from an earlier shot's."""

    # The source's fingerprint. For mood it is a hash of the source's description, or one edit would redo a building.
    source: str
    usage: RefUsage
    ignore: str = ""
    keep: tuple[tuple[str, KeepKind], ...] = ()


@dataclass(frozen=True, slots=True)
class ShotImage:
    fingerprint: Fingerprint
    subject: str  # a hash of all that it shows
    reference: Reference | None = None
    pinned: bool = False  # it was made for a reference that a person chose, and goes when that does
    inherits: tuple[Fingerprint, ...] = ()  # the background that it started from, if none was among its needs
    mood: Fingerprint | None = None  # the shot whose light it took
