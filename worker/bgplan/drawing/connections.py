"""Which rooms lead to which, and what follows from that for their storeys and doorways."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from bgplan.drawing.arrangements import trimmed
from bgplan.drawing.doorways import Way
from bgplan.drawing.rooms import Connection, Room
from bgplan.messages.arrangement import PASSAGES, SPOTS
from bgplan.story.ids import SetId
from bgplan.story.layout import Layout, PlacedRoom

_KINDS = {"stairs": "stairs", "same_room": "opening"}
Ways = Mapping[SetId, Mapping[SetId, Way]]


@dataclass(frozen=True, slots=True)
class Connections:
    ways: Ways  # from each room to each of its neighbours
    storeys: Mapping[SetId, int]

    def way(self, start: SetId, to: SetId) -> Way:
        way, rise = self.ways[start][to], self.storeys[to] - self.storeys[start]
        if rise and way.side is None and way.kind != "stairs":
            way = way._replace(kind="stairs", name="stairs")
        return way._replace(climb=-1 if rise < 0 else 1) if way.kind == "stairs" else way


def ways_between(layout: Layout, rooms: Mapping[SetId, Room], connections: Iterable[Connection]) -> Ways:
    """Both directions of every connection. The order in which `connections` come makes no difference."""
    told = [(set_id, way) for set_id, room in rooms.items() for way in _own_ways(room, layout.get(set_id))]
    implied = [(way.to, Way(start, way.kind, way.name)) for start, way in told]
    scripted = {(_KINDS.get(via or "", "door"), first, second) for first, second, via in connections}
    for kind, first, second in sorted(scripted, reverse=True):  # stairs before an opening, and that before a door
        implied += [(first, Way(second, kind, kind)), (second, Way(first, kind, kind))]
    ways: dict[SetId, dict[SetId, Way]] = {set_id: {} for set_id in rooms}
    for start, way in told + implied:
        if start != way.to and start in rooms and way.to in rooms:
            ways[start].setdefault(way.to, way)
    order = {set_id: index for index, set_id in enumerate(rooms)}
    return {start: {to: found[to] for to in sorted(found, key=order.__getitem__)} for start, found in ways.items()}


def _own_ways(room: Room, placed: PlacedRoom | None) -> Iterator[Way]:
    if room.arrangement:
        for spot in SPOTS:
            for thing in room.arrangement.at(spot):
                if thing.to and thing.kind in PASSAGES:
                    yield Way(SetId(thing.to), thing.kind, trimmed(thing).name, None if spot == "middle" else spot)
    for doorway in placed.doorways if placed else ():
        if doorway.to:
            yield Way(doorway.to, doorway.kind, doorway.name, doorway.side)


def storeys_of(ways: Ways, known: Mapping[SetId, int]) -> dict[SetId, int]:
    """A room with no arrangement is on its neighbour's storey, or one up if stairs lead to it."""
    storeys = dict(known)
    for starts in (list(known), *([set_id] for set_id in ways if set_id not in known)):
        queue = deque(starts)
        while queue:
            start = queue.popleft()
            storey = storeys.setdefault(start, 1)
            for way in ways[start].values():
                if way.to not in storeys:
                    storeys[way.to] = storey + (way.kind == "stairs")
                    queue.append(way.to)
    return storeys
