"""Turning and sliding a new room until it touches a placed one at their door."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bgplan.drawing.doorways import Way, harmless, is_clear, leeway, new_doorways, opposite, spares, with_doorway
from bgplan.drawing.furnishing import Piece, furnished
from bgplan.drawing.geometry import Rect, floor_of, wall_of
from bgplan.drawing.ground import Ground
from bgplan.messages.arrangement import SIDES, Arrangement
from bgplan.story.ids import SetId
from bgplan.story.layout import Doorway, Layout, PlacedRoom

# What a position costs, in centimetres by which the new room's door may be slid to avoid it.
_HIDDEN_DOOR, _SLIVER, _RAGGED_EDGE, _SECOND_MEETING = 1000, 1200, 130, -1500
_ENOUGH_CHOICES = 4
_PORCH = 60  # the floor just outside a door
_NARROWEST = 240  # of all rooms


class End(NamedTuple):
    """One of the two rooms of a connection."""

    room: PlacedRoom
    arrangement: Arrangement | None
    way: Way


class _Position(NamedTuple):
    cost: int
    room: PlacedRoom
    doorway: Doorway  # where it was
    offset: int  # where it must be


def joined(host: End, guest: End, layout: Layout, ground: Ground) -> tuple[PlacedRoom, PlacedRoom] | None:
    """Both rooms with their door, and `guest` in its place, or None if they cannot touch."""
    pieces = furnished(guest.room, guest.arrangement)
    entrances = {entrance: leeway(guest.room, pieces, entrance) for entrance in _entrances(guest, pieces)}
    choices: list[tuple[int, PlacedRoom, PlacedRoom]] = []
    for exit_ in _exits(host, ground):
        wall = wall_of(host.room, exit_.side)
        reach = max(guest.room.width, guest.room.depth) + _PORCH
        nearby = ground.within(wall.rect(exit_.offset - reach, exit_.offset + reach, -reach, _PORCH))
        neighbours = {set_id: layout[set_id] for set_id in nearby}
        positions = [
            position
            for entrance, offsets in entrances.items()
            for position in _positions(host, exit_, guest, entrance, offsets, neighbours)
        ]
        for cost, room, doorway, offset in sorted(positions, key=lambda position: position.cost):
            if placed := with_door_at(guest._replace(room=room), pieces, doorway, offset):
                choices.append((cost, with_doorway(host.room, replace(exit_, to=host.way.to), exit_), placed))
                break
        if len(choices) == _ENOUGH_CHOICES or (choices and choices[-1][0] <= 3 * _RAGGED_EDGE):
            break
    return min(choices, key=lambda choice: choice[0])[1:] if choices else None


def with_door_at(end: End, before: Sequence[Piece], doorway: Doorway, offset: int) -> PlacedRoom | None:
    """The room with one of its doorways moved, or a new one made, if all that it held `before` still fits."""
    room, moved = end.room, replace(doorway, offset=offset, to=end.way.to)
    changed = with_doorway(room, moved, doorway)
    is_new = doorway not in room.doorways
    if offset == doorway.offset and not is_new:
        return changed
    if not is_clear(room, moved, doorway):
        return None
    after = furnished(changed, end.arrangement)
    if is_new:
        return changed if len(after) > len(before) else None
    rows = [
        [(piece.thing.kind, piece.thing.name) for piece in pieces if piece.spot == doorway.side]
        for pieces in (before, after)
    ]
    return changed if len(after) == len(before) and rows[0] == rows[1] else None


def usable(end: End) -> list[Doorway] | None:
    """The doorways that the room has for this way, or else its spare ones. None if it needs a new one."""
    found = [doorway for doorway in end.room.doorways if doorway.to == end.way.to] or spares(end.room, end.way)
    if not found and end.way.kind != "stairs":
        return None
    return [doorway for doorway in found if doorway.kind != "stairs"]


def _exits(host: End, ground: Ground) -> Iterator[Doorway]:
    def opens_on_free_ground(doorway: Doorway) -> bool:
        wall = wall_of(host.room, doorway.side)
        return ground.is_free(wall.rect(doorway.offset - 50, doorway.offset + 50, -_NARROWEST, 0))

    if (found := usable(host)) is not None:
        return filter(opens_on_free_ground, found)
    pieces = furnished(host.room, host.arrangement)
    places = filter(opens_on_free_ground, new_doorways(host.room, pieces, host.way))
    return harmless(host.room, host.arrangement, pieces, places)


def _entrances(guest: End, pieces: Sequence[Piece]) -> Iterator[Doorway]:
    if (found := usable(guest)) is not None:
        yield from found[:_ENOUGH_CHOICES]
        return
    places = new_doorways(guest.room, pieces, guest.way)
    for side in dict.fromkeys(place.side for place in places):
        on_side = [place for place in places if place.side == side]
        if doorway := next(harmless(guest.room, guest.arrangement, pieces, on_side), None):
            yield doorway


def _positions(
    host: End, exit_: Doorway, guest: End, entrance: Doorway, offsets: range, neighbours: Mapping[SetId, PlacedRoom]
) -> Iterator[_Position]:
    """The free places behind `exit_`: door to door, and in line with the edge of each room nearby."""
    wall, own = wall_of(host.room, exit_.side), wall_of(guest.room, entrance.side)
    turns = (wall.direction + 2 - SIDES.index(entrance.side)) % 4
    floors = [floor_of(room) for room in neighbours.values()]
    edges = {edge for floor in map(wall.seen_rect, floors) if floor.top <= 0 for edge in (floor.left, floor.right)}
    starts = {exit_.offset - own.length + offset for offset in (entrance.offset, offsets[0], offsets[-1])}
    for start in sorted(starts | edges | {edge - own.length for edge in edges}):
        # The two walls are seen from opposite sides, so they are measured from opposite ends.
        offset = start + own.length - exit_.offset
        if offset not in offsets:
            continue
        floor = wall.rect(start, start + own.length, -own.across, 0)
        if not any(map(floor.overlaps, floors)):
            room = replace(guest.room, x=floor.left, y=floor.top, width=floor.width, depth=floor.height, turns=turns)
            cost = abs(offset - entrance.offset) + _RAGGED_EDGE * len({start, start + own.length} - edges)
            cost += _SLIVER * any(_leaves_sliver(floor, other) for other in floors)
            cost += _door_costs(host.way.to, room, entrance, exit_, neighbours, floors)
            if entrance.is_added:
                cost += _RAGGED_EDGE * (len(guest.arrangement.at(entrance.side)) if guest.arrangement else 0)
                cost += _RAGGED_EDGE * (entrance.side == "front") + (turns != 0)
            yield _Position(cost, room, entrance, offset)


def _leaves_sliver(floor: Rect, other: Rect) -> bool:
    """Whether two walls would face each other across a gap too narrow to be anything."""
    across = max(floor.left - other.right, other.left - floor.right)
    down = max(floor.top - other.bottom, other.top - floor.bottom)
    return min(across, down) < 0 < max(across, down) < _PORCH


def _door_costs(
    set_id: SetId,
    room: PlacedRoom,
    entrance: Doorway,
    exit_: Doorway,
    neighbours: Mapping[SetId, PlacedRoom],
    floors: Sequence[Rect],
) -> int:
    """For the other doors that would open on the wrong room, or on the right one."""
    cost = 0
    for neighbour in neighbours.values():
        if floor_of(neighbour).grown(1).overlaps(floor_of(room)):
            for doorway in neighbour.doorways:
                if doorway is not exit_ and opposite(neighbour, doorway, room):
                    cost += _SECOND_MEETING if doorway.to == set_id else _HIDDEN_DOOR
    for doorway in room.doorways:
        if doorway is not entrance and doorway.kind != "stairs":
            porch = wall_of(room, doorway.side).rect(doorway.offset - 40, doorway.offset + 40, -_PORCH, 0)
            hidden_by = (other for other, floor in zip(neighbours, floors, strict=True) if floor.overlaps(porch))
            cost += _HIDDEN_DOOR * any(other != doorway.to for other in hidden_by)
    return cost


def met(host: End, guest: End, may_slide: bool) -> tuple[PlacedRoom, PlacedRoom] | None:
    """Two rooms that are placed side by side, with a door between them if one can be had.

    Only with `may_slide` does a doorway of `guest` move along its wall.
    """
    exits, entrances = usable(host), usable(guest)
    if exits is None:
        pieces = furnished(host.room, host.arrangement)
        places = [
            place for place in new_doorways(host.room, pieces, host.way) if opposite(host.room, place, guest.room)
        ]
        exits = list(harmless(host.room, host.arrangement, pieces, places))
    held = furnished(guest.room, guest.arrangement)
    for exit_ in exits:
        if not (place := opposite(host.room, exit_, guest.room)):
            continue
        side, offset = place
        for entrance in [guest.way.at(side, offset)] if entrances is None else entrances:
            shared = sum((other.side, other.offset) == (side, entrance.offset) for other in guest.room.doorways) > 1
            can_be_there = entrance.side == side and (entrance.offset == offset or (may_slide and not shared))
            if can_be_there and (placed := with_door_at(guest, held, entrance, offset)):
                return with_doorway(host.room, replace(exit_, to=host.way.to), exit_), placed
    return None
