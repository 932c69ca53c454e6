"""Sets and buildings, as a series' library holds them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bgplan.hashing import digest
from bgplan.messages.arrangement import Arrangement
from bgplan.messages.episode import Location
from bgplan.messages.plan import Via
from bgplan.story.ids import BuildingId, LocationId, SetId
from bgplan.story.index import Story
from bgplan.story.layout import Layout
from bgplan.story.states import Background, Condition

_LONGEST_LABEL, _LONGEST_DESCRIPTION = 80, 160
# The marks that a number needs: 1-12 is not 11-2, level -1 is not level 1, and A+ is not A.
_WORDS = re.compile(r"(?<=\d)[\W_]+(?=\d)|(?<!\S)[-−](?=\d)|(?<=\w)\+(?!\w)|[^\W_]+")


@dataclass(frozen=True, slots=True)
class Label:
    """How a script has named a set, by which a later one may be recognised."""

    key: str
    text: str
    description: str = ""
    heading: str = ""
    episode_id: str = ""  # the first to use it


@dataclass(frozen=True, slots=True)
class Design:
    """What a set looks like when nothing has happened to it."""

    indoor: bool
    look: str = ""  # materials, colours and character
    arrangement: Arrangement | None = None
    is_arranged: bool = False  # a judge has had its chance to give an arrangement
    # Stands for all this in the set's images, and is empty until a judge has been asked. It is fixed with the look,
    # so words or an arrangement that are filled in later redraw nothing.
    key: str = ""
    world: str = ""  # outside a series, a hash of the visual_world_rules that it was made for


@dataclass(frozen=True, slots=True)
class Set:
    """One physical space that one empty background can show."""

    id: SetId
    name: str
    building: BuildingId
    design: Design
    labels: tuple[Label, ...] = ()
    doors: Mapping[SetId, Via] = field(default_factory=dict)  # the sets that a script has shown it to lead to
    conditions: Mapping[str, Condition] = field(default_factory=dict)  # the passing ones so far, by name
    lights: Mapping[str, str] = field(default_factory=dict)  # by `light_key`
    words: Mapping[Background, str] = field(default_factory=dict)  # descriptions to be used as written
    earlier_designs: tuple[Design, ...] = ()  # for a revision that goes back
    episode_id: str = ""  # the one that brought it in, and alone may describe it anew
    first_episode: int | None = None  # that episode's number
    version: int = 0  # rises with each edit, so that two copies of a library can be merged
    design_version: int = 0  # rises with each edit of `design`
    area: int = 0  # the number that release 0.1 gave it on a floor plan, if any
    is_as_released: bool = False  # release 0.1 planned it, and no message has touched it since
    is_left_as_released: bool = False  # nor has any changed the condition that an episode leaves it in

    @property
    def indoor(self) -> bool:
        return self.design.indoor

    @property
    def appearance(self) -> str:
        """Images show the set as it is now only if they were asked for with this."""
        return digest(self.id, self.design.key, self.indoor, length=16)


@dataclass(frozen=True, slots=True)
class Building:
    id: BuildingId
    look: str = ""
    layout: Layout = field(default_factory=dict)  # a room that has left the building keeps its place, unseen
    words: str = ""  # a floor plan's description to be used as written
    worded: tuple[SetId, ...] = ()  # the rooms that it had when those were written
    version: int = 0


def with_design(known: Set, design: Design) -> Set:
    """The one that it had is kept, if images can have been made from it."""
    if (had := known.design) == design:
        return known
    earlier = [other for other in (had, *known.earlier_designs) if other.key]
    kept = (other for other in earlier if (other.key, other.indoor) != (design.key, design.indoor))
    return replace(known, design=design, earlier_designs=tuple(kept), design_version=known.design_version + 1)


def bare_words(text: str) -> str:
    """Without case, spacing and punctuation."""
    return "".join(part if part[0].isalnum() or part == "+" else "-" for part in _WORDS.findall(text)).casefold()


def label_key(location: Location) -> str:
    return digest(bare_words(location.label), bare_words(location.description), length=12)


def label_of(story: Story, location: LocationId) -> Label:
    place = story.locations[location]
    heading = next((scene.heading for scene in story.scenes_at[location] if scene.locations[0] == location), "")
    return Label(
        label_key(place),
        place.label[:_LONGEST_LABEL],
        place.description[:_LONGEST_DESCRIPTION],
        heading[:_LONGEST_LABEL],
        story.episode.episode_id,
    )


def light_key(time: str, condition: Condition | None) -> str:
    """`condition` is the last of a state's."""
    return f"{time}/{condition.name if condition else 'normal'}"
