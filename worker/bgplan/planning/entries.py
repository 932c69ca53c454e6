"""The entries of `chain_bg_groups`. The specification wants one for each location, even where two share an image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bgplan.planning import ids
from bgplan.planning.decided import Decided
from bgplan.planning.floor_plans import Floor
from bgplan.planning.groups import Group
from bgplan.story.ids import Fingerprint, LocationId, SetId, ShotId
from bgplan.story.images import BackgroundImage
from bgplan.story.index import StoryShot
from bgplan.story.states import Background, State


@dataclass(frozen=True, slots=True)
class Need:
    """The shots of one location that have one background."""

    id: str
    background: Background
    location: LocationId
    shots: tuple[StoryShot, ...]


@dataclass(frozen=True, slots=True)
class Entry:
    need: Need
    floor: Floor
    image: BackgroundImage
    parent: "Entry | None"
    is_at_home: bool  # its set is a room of this floor plan
    wave: int

    @property
    def repeats_parent(self) -> bool:
        return self.parent is not None and self.parent.image.fingerprint == self.image.fingerprint


def state_ids(decided: Decided) -> dict[tuple[State, LocationId], str]:
    """One for each location that shows a state, in story order. The first is the state's own."""
    made: dict[tuple[State, LocationId], str] = {}
    taken: set[str] = set()
    for shot in decided.story.shots.values():
        state = decided.moments[shot.id].state
        if (state, shot.location) not in made:
            set_name = "" if decided.main_sets[shot.location] == state.set else decided.sets[state.set].name
            name = ids.unused(ids.state_id(shot.location, set_name, state, decided.story.names), taken)
            made[state, shot.location] = name
            taken.add(name)
    return made


def needs_of(
    decided: Decided, staged: Mapping[ShotId, Background], states: Mapping[tuple[State, LocationId], str]
) -> list[Need]:
    """In story order."""
    shots: dict[tuple[Background, LocationId], list[StoryShot]] = {}
    for name, background in staged.items():
        shot = decided.story.shots[name]
        shots.setdefault((background, shot.location), []).append(shot)
    needs: dict[str, Need] = {}
    for (background, location), covered in shots.items():
        made = ids.background_id(states[background.state, location], background.side, decided.story.names)
        name = ids.unused(made, needs)
        needs[name] = Need(name, background, location, tuple(covered))
    return list(needs.values())


def entries_of(
    needs: Sequence[Need],
    floors: Sequence[Floor],
    homes: Mapping[SetId, Group],
    images: Mapping[Background, BackgroundImage],
) -> list[Entry]:
    """Each after the one that it starts from, and an image's own entry before those that borrow it."""
    floor_at = {member: floor for floor in floors for member in floor.group.members}

    def is_at_home(need: Need) -> bool:
        return homes.get(need.background.state.set) is floor_at[need.location].group

    entries: list[Entry] = []
    first_with: dict[tuple[str, Fingerprint], Entry] = {}
    for need in sorted(needs, key=lambda need: (images[need.background].depth, not is_at_home(need))):
        floor, image = floor_at[need.location], images[need.background]
        on_this_floor = (first_with.get((floor.id, source)) for source in (image.fingerprint, *image.sources))
        parent = next(filter(None, on_this_floor), None)
        entry = Entry(need, floor, image, parent, is_at_home(need), parent.wave + 1 if parent else 1)
        first_with.setdefault((floor.id, image.fingerprint), entry)
        entries.append(entry)
    return entries
