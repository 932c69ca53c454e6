"""Puts the episode's sets into their buildings' layouts, and says how each then stands."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from bgplan import drawing
from bgplan.messages.arrangement import Arrangement, Side
from bgplan.planning.decided import Decided
from bgplan.planning.descriptions import background_description
from bgplan.planning.groups import Group
from bgplan.story.ids import BuildingId, SetId
from bgplan.story.layout import Layout, PlacedRoom
from bgplan.story.sets import Set
from bgplan.story.states import Background


def rooms_by_building(decided: Decided, homes: Mapping[SetId, Group]) -> dict[BuildingId, list[SetId]]:
    """For each building that gets a floor plan: its sets that this episode shows, or another has placed."""
    wanted = {shown for shown, home in homes.items() if home.gets_floor_plan}
    rooms: dict[BuildingId, list[SetId]] = {home.building: [] for home in homes.values() if home.gets_floor_plan}
    placed = {room for building in decided.buildings.values() for room in building.layout}
    for room in decided.sets.values():
        is_drawn = (room.id in placed or room.area) and room.id in decided.shown_elsewhere
        # A plan of release 0.1 doesn't say which episodes show the rooms that it inherited.
        is_inherited = room.area and not room.episode_id
        if room.building in rooms and room.id not in wanted and (is_drawn or is_inherited):
            rooms[room.building].append(room.id)
    for shown in filter(wanted.__contains__, homes):
        rooms[decided.sets[shown].building].append(shown)
    return rooms


def layouts_with(
    decided: Decided, rooms: Mapping[BuildingId, Sequence[SetId]], shown: Collection[SetId]
) -> dict[BuildingId, Layout]:
    """Each building's layout, with all these rooms in it."""
    layouts = {}
    for name, members in rooms.items():
        layout = decided.buildings[name].layout
        stirring = [room for room in members if room in shown or room not in layout]
        near = {*stirring, *(end for _, end, _ in connections_of(decided, stirring))}
        involved = [room for room in members if room in near]
        furnished = [room_of(decided, room) for room in involved]
        layouts[name] = drawing.laid_out(layout, furnished, connections_of(decided, involved))
    return layouts


def with_only_rooms(
    decided: Decided, layouts: Mapping[BuildingId, Layout], rooms: Mapping[BuildingId, Sequence[SetId]]
) -> Decided:
    """A room that was cut, or has left the building, keeps its place in the library and shows in no drawing.

    Nor does a door that only a withdrawn correction had given.
    """
    buildings = dict(decided.buildings)
    for name, members in rooms.items():
        neighbours: dict[SetId, set[SetId]] = {room: set() for room in members}
        for start, end, _ in connections_of(decided, members):
            if end in neighbours:
                neighbours[start].add(end)
                neighbours[end].add(start)
        visible = {room: _without_doors_to_others(layouts[name][room], neighbours[room]) for room in members}
        buildings[name] = replace(buildings[name], layout=visible)
    return replace(decided, buildings=buildings)


def _without_doors_to_others(room: PlacedRoom, present: Collection[SetId]) -> PlacedRoom:
    if all(doorway.to is None or doorway.to in present for doorway in room.doorways):
        return room
    in_use = {(doorway.side, doorway.offset) for doorway in room.doorways if doorway.to in present}
    doorways = (
        doorway if doorway.to is None or doorway.to in present else replace(doorway, to=None)
        for doorway in room.doorways
        if doorway.to in present or not (doorway.is_added or (doorway.side, doorway.offset) in in_use)
    )
    return replace(room, doorways=tuple(dict.fromkeys(doorways)))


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
    return drawing.Room(
        name, shown.indoor, arrangement and _leading_to_survivors(decided, arrangement), shown.area or None
    )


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
    return arrangement.with_each(lambda thing: thing.leading_to(decided.survivors.get(SetId(thing.to or ""), thing.to)))
