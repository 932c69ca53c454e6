"""Floor plans and sketches for people: with the names and cameras that an image model must not be shown."""

from collections.abc import Collection, Iterable, Mapping

from bgplan.drawing import ENGLISH, KOREAN, Notes, Room, floor_plan, sketch
from bgplan.memory.library import Library
from bgplan.memory.overlay import corrected_library
from bgplan.messages.arrangement import Side
from bgplan.planning.answers import KnownSets
from bgplan.review.language import Words
from bgplan.review.outline import Outline, ShownBuilding
from bgplan.story.ids import SetId


def corrected_sets(library: Library) -> KnownSets:
    corrected = corrected_library(library)
    return KnownSets(corrected.sets, corrected.buildings)


def annotated_plan(
    known: KnownSets, names: Mapping[SetId, str], cameras: Mapping[SetId, Collection[Side]], words: Words
) -> str | None:
    """Of the named rooms, which are in one building. None if none of them has been placed."""
    sets = [known.sets[name] for name in names if name in known.sets]
    layout = known.buildings[sets[0].building].layout if sets and sets[0].building in known.buildings else {}
    rooms = [Room(room.id, room.indoor, room.design.arrangement) for room in sets if room.id in layout]
    notes = Notes(names, cameras, KOREAN if words.language == "ko" else ENGLISH)
    return floor_plan(layout, rooms, notes) if rooms else None


def plan_of_building(outline: Outline, known: KnownSets, building: ShownBuilding, words: Words) -> str | None:
    """With a camera for each side that the episode has a background of."""
    if not (building.floor_plan and building.floor_plan.layout):
        return None
    placed = [SetId(room.set_id) for room in building.floor_plan.layout.rooms]
    names = {name: building.room(outline.titles.get(name, "")) for name in placed}
    cameras = {SetId(shown.key): _sides(backdrop.side for backdrop in shown.backdrops) for shown in building.sets}
    return annotated_plan(known, names, cameras, words)


def sketch_of(known: KnownSets, name: SetId, side: Side, *, labelled: bool = False) -> str | None:
    if (room := known.sets.get(name)) is None:
        return None
    placed = known.buildings[room.building].layout.get(name) if room.building in known.buildings else None
    return sketch(placed, Room(name, room.indoor, room.design.arrangement), side, labelled)


def _sides(sides: Iterable[Side | None]) -> list[Side]:
    return [side for side in dict.fromkeys(sides) if side]
