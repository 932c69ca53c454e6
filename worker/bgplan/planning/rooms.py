"""Puts the episode's sets into their buildings' layouts, and says how each then stands."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bgplan import drawing
from bgplan.messages.arrangement import SPOTS, Arrangement, Side
from bgplan.planning.decided import Decided
from bgplan.planning.descriptions import background_description
from bgplan.planning.groups import Group
from bgplan.story.ids import BuildingId, SetId
from bgplan.story.layout import PlacedRoom
from bgplan.story.sets import Set
from bgplan.story.states import Background


def rooms_by_building(decided: Decided, homes: Mapping[SetId, Group]) -> dict[BuildingId, list[SetId]]:
    """For each building that gets a floor plan: its sets that this episode shows, or another has placed."""
    wanted = {shown for shown, home in homes.items() if home.gets_floor_plan}
    rooms: dict[BuildingId, list[SetId]] = {decided.sets[shown].building: [] for shown in homes if shown in wanted}
    rooms |= {home.building: [] for home in homes.values() if home.gets_floor_plan}
    placed = {room for building in decided.buildings.values() for room in building.layout}
    for room in decided.sets.values():
        if (
            room.building in rooms
            and room.id not in wanted
            and room.id in placed
            and room.id in decided.shown_elsewhere
        ):
            rooms[room.building].append(room.id)
    for shown in filter(wanted.__contains__, homes):
        rooms[decided.sets[shown].building].append(shown)
    return rooms


def with_rooms_placed(decided: Decided, rooms: Mapping[BuildingId, Sequence[SetId]], shown: Iterable[SetId]) -> Decided:
    buildings, in_episode = dict(decided.buildings), set(shown)
    for name, members in rooms.items():
        building = buildings[name]
        stirring = [room for room in members if room in in_episode or room not in building.layout]
        near = {*stirring, *(end for _, end, _ in connections_of(decided, stirring))}
        involved = [room for room in members if room in near]
        layout = drawing.laid_out(
            building.layout, [room_of(decided, room) for room in involved], connections_of(decided, involved)
        )
        buildings[name] = building if layout is building.layout else replace(building, layout=layout)
    return replace(decided, buildings=buildings)


def connections_of(decided: Decided, rooms: Iterable[SetId]) -> list[drawing.Connection]:
    return [
        (room, end, via)
        for room in rooms
        for door, via in decided.sets[room].doors.items()
        if (end := decided.survivors.get(door, door)) != room
    ]


def room_of(decided: Decided, name: SetId) -> drawing.Room:
    shown = decided.sets[name]
    arrangement = shown.design.arrangement
    return drawing.Room(name, shown.indoor, arrangement and _leading_to_survivors(decided, arrangement))


def placed_room(decided: Decided, shown: Set) -> PlacedRoom | None:
    return decided.buildings[shown.building].layout.get(shown.id)


def arrangement_of(decided: Decided, shown: Set) -> Arrangement | None:
    """With the doors that the layout has given it."""
    if (arrangement := shown.design.arrangement) is None:
        return None
    return _leading_to_survivors(decided, drawing.as_built(placed_room(decided, shown), arrangement))


def description_of(decided: Decided, background: Background) -> str:
    shown = decided.sets[background.state.set]
    building, arrangement = decided.buildings[shown.building], arrangement_of(decided, shown)
    return background_description(building, shown, arrangement, background, shown.id in decided.unfurnished)


def sketch_of(decided: Decided, name: SetId, side: Side) -> str | None:
    if name in decided.unfurnished:
        return None
    return drawing.sketch(placed_room(decided, decided.sets[name]), room_of(decided, name), side)


def _leading_to_survivors(decided: Decided, arrangement: Arrangement) -> Arrangement:
    if not any(thing.to in decided.survivors for thing in arrangement.things):
        return arrangement
    return arrangement.model_copy(
        update={
            spot: tuple(
                thing.model_copy(update={"to": decided.survivors.get(SetId(thing.to or ""), thing.to)})
                for thing in arrangement.at(spot)
            )
            for spot in SPOTS
        }
    )
