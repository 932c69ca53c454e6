"""Laying a building's rooms out, storey by storey, around those that are placed already."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bgplan.drawing.connections import Connections, storeys_of, ways_between
from bgplan.drawing.doorways import are_adjacent, counterpart, with_shared_way, with_way
from bgplan.drawing.geometry import bounds, floor_of
from bgplan.drawing.ground import APART, Ground
from bgplan.drawing.joining import End, joined, met
from bgplan.drawing.outlines import outline
from bgplan.drawing.rooms import Connection, Room
from bgplan.messages.documents import FloorPlanLayout, LayoutDoor, LayoutRoom
from bgplan.story.ids import SetId
from bgplan.story.layout import Layout, PlacedRoom

_MOST_FAILURES = 6  # to find wall for a new door, after which a room is taken to have none left
_HUB = 4  # the neighbours of a room that is placed before others, so that they can gather round it
_MOST_DOORWAYS = 40  # past which a room gets no new one


@dataclass(slots=True)
class _Site:
    """Rooms as they are being placed."""

    placed: dict[SetId, PlacedRoom] = field(default_factory=dict)
    grounds: defaultdict[int, Ground] = field(default_factory=lambda: defaultdict(Ground))

    def add(self, set_id: SetId, room: PlacedRoom) -> None:
        self.placed[set_id] = room
        self.grounds[room.storey].add(set_id, floor_of(room))


@dataclass(frozen=True, slots=True)
class _Brief:
    rooms: Mapping[SetId, Room]
    connections: Connections

    def end(self, set_id: SetId, room: PlacedRoom, to: SetId) -> End:
        return End(room, self.rooms[set_id].arrangement, self.connections.way(set_id, to))


def laid_out(layout: Layout, rooms: Sequence[Room], connections: Iterable[Connection]) -> Layout:
    """`layout` with every one of `rooms`, and a doorway at both ends of every connection between them.

    A placed room never moves. If there is nothing to add, the result is `layout` itself.
    """
    by_id = {room.set: room for room in rooms}
    ways = ways_between(layout, by_id, connections)
    outlines = {set_id: outline(room, len(ways[set_id])) for set_id, room in by_id.items() if set_id not in layout}
    if not outlines and not any(_lacking(layout[set_id], ways[set_id]) for set_id in by_id):
        return layout
    known = {set_id: layout[set_id].storey for set_id in by_id if set_id in layout}
    known |= {set_id: room.storey for set_id, room in outlines.items() if by_id[set_id].arrangement}
    brief = _Brief(by_id, Connections(ways, storeys_of(ways, known)))
    areas = _areas(layout, [by_id[set_id] for set_id in outlines])
    waiting = {set_id: _prepared(set_id, room, areas[set_id], brief) for set_id, room in outlines.items()}

    site = _Site()
    for set_id, room in layout.items():
        site.add(set_id, room)
    _grow(site, [set_id for set_id in by_id if set_id in layout], waiting, brief)
    for set_id in sorted(waiting, key=lambda set_id: (not by_id[set_id].indoor, len(ways[set_id]) < _HUB)):
        if set_id in waiting:
            wing = _Site()
            wing.add(set_id, waiting.pop(set_id))
            _grow(wing, [set_id], waiting, brief)
            _settle(site, wing.placed, brief)
    placed = _connected(site.placed, brief, outlines.keys())
    return {set_id: placed[set_id] for set_id in (*layout, *outlines)}


def merged_layouts(first: Layout, second: Layout) -> Layout:
    """All of `first`, and the rooms of `second` whose place and number are free in it."""
    site, areas = _Site(), {room.area for room in first.values()}
    for set_id, room in first.items():
        site.add(set_id, room)
    more = {
        set_id: room
        for set_id, room in second.items()
        if set_id not in first and room.area not in areas and site.grounds[room.storey].is_free(floor_of(room))
    }
    return {**first, **more} if more else first


def layout_document(layout: Layout, rooms: Sequence[Room]) -> FloorPlanLayout:
    """These rooms, and the connections among them."""
    shown = dict(sorted({room.set: layout[room.set] for room in rooms}.items(), key=lambda entry: entry[1].area))
    doors: defaultdict[tuple[SetId, ...], bool] = defaultdict(bool)
    for set_id, room in shown.items():
        for doorway in room.doorways:
            if doorway.to and doorway.to != set_id and (other := shown.get(doorway.to)):
                pair = (set_id, doorway.to) if room.area < other.area else (doorway.to, set_id)
                doors[pair] |= counterpart(set_id, room, doorway, other) is not None
    return FloorPlanLayout(
        rooms=[
            LayoutRoom(
                set_id=set_id,
                area=room.area,
                storey=room.storey,
                x=room.x,
                y=room.y,
                width=room.width,
                depth=room.depth,
            )
            for set_id, room in shown.items()
        ],
        doors=[LayoutDoor(sets=list(pair), touching=touching) for pair, touching in doors.items()],
    )


def _lacking(room: PlacedRoom, neighbours: Iterable[SetId]) -> list[SetId]:
    reached = {doorway.to for doorway in room.doorways}
    return [set_id for set_id in neighbours if set_id not in reached]


def _areas(layout: Layout, rooms: Sequence[Room]) -> dict[SetId, int]:
    taken, areas = {room.area for room in layout.values()}, {}
    for room in rooms:
        if room.area is not None and room.area > 0 and room.area not in taken:
            areas[room.set] = room.area
            taken.add(room.area)
    unnumbered = (room.set for room in rooms if room.set not in areas)
    return areas | {set_id: area for area, set_id in enumerate(unnumbered, max(taken, default=0) + 1)}


def _prepared(set_id: SetId, room: PlacedRoom, area: int, brief: _Brief) -> PlacedRoom:
    """With its number and storey, and its stairs going the right way."""
    doorways = tuple(
        replace(doorway, climb=-1 if brief.connections.storeys[doorway.to] < room.storey else 1)
        if doorway.kind == "stairs" and doorway.to and doorway.to in brief.rooms
        else doorway
        for doorway in room.doorways
    )
    return replace(room, area=area, storey=brief.connections.storeys[set_id], doorways=doorways)


def _grow(site: _Site, hosts: Iterable[SetId], waiting: dict[SetId, PlacedRoom], brief: _Brief) -> None:
    """Moves from `waiting` to `site` every room that can touch one there, and those that can touch it in turn."""
    queue = deque(hosts)
    while queue:
        host, failures = queue.popleft(), 0
        ways, ground = brief.connections.ways[host], site.grounds[site.placed[host].storey]
        guests = [guest for guest in ways if guest in waiting and waiting[guest].storey == site.placed[host].storey]
        doorless = set(_lacking(site.placed[host], guests))
        # Those with a door of their own go first, as the others can go anywhere.
        for guest in sorted(guests, key=doorless.__contains__):
            if guest in doorless and failures >= _MOST_FAILURES:
                break
            ends = brief.end(host, site.placed[host], guest), brief.end(guest, waiting[guest], host)
            if pair := joined(*ends, site.placed, ground):
                site.placed[host] = pair[0]
                site.add(guest, pair[1])
                del waiting[guest]
                queue.append(guest)
            else:
                failures += guest in doorless


def _settle(site: _Site, wing: Layout, brief: _Brief) -> None:
    """Adds rooms that touch only each other: over or under the room that their stairs lead to, if that is free."""
    extent, ground = bounds(map(floor_of, wing.values())), site.grounds[next(iter(wing.values())).storey]
    stacked = (
        (site.placed[other].x - room.x, site.placed[other].y - room.y)
        for set_id, room in wing.items()
        for other in brief.connections.ways[set_id]
        if other in site.placed and site.placed[other].storey != room.storey
    )
    shift = next(stacked, None)
    if shift is None or not ground.is_free(extent.moved(*shift).grown(APART)):
        x, y = ground.take_corner(extent.width, extent.height)
        shift = x - extent.left, y - extent.top
    for set_id, room in wing.items():
        site.add(set_id, replace(room, x=room.x + shift[0], y=room.y + shift[1]))


def _connected(layout: Layout, brief: _Brief, new: Iterable[SetId]) -> Layout:
    """With the doorways that placing the rooms did not give them."""
    placed, ways, new = dict(layout), brief.connections.ways, set(new)
    for host in ways:
        for guest in ways[host]:
            if are_adjacent(placed[host], placed[guest]) and not _touch(placed, host, guest):
                ends = brief.end(host, placed[host], guest), brief.end(guest, placed[guest], host)
                if (guest in new or _lacking(placed[guest], [host])) and (pair := met(*ends, guest in new)):
                    placed[host], placed[guest] = pair
    for set_id in ways:
        for other in _lacking(placed[set_id], ways[set_id]):
            room, arrangement, way = brief.end(set_id, placed[set_id], other)
            is_full = len(room.doorways) >= _MOST_DOORWAYS
            placed[set_id] = with_shared_way(room, way) if is_full else with_way(room, arrangement, way)
    return placed


def _touch(layout: Layout, first: SetId, second: SetId) -> bool:
    room = layout[first]
    return any(counterpart(first, room, doorway, layout[second]) for doorway in room.doorways if doorway.to == second)
