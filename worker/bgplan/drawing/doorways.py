"""Giving a room a way to another: a spare one, a new one, or one that it has already."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bgplan.drawing.furnishing import Piece, furnished, passage, passages_of
from bgplan.drawing.geometry import floor_of, wall_of
from bgplan.drawing.measures import GAP, MEASURES, least_length
from bgplan.messages.arrangement import SIDES, Arrangement, Side
from bgplan.story.ids import SetId
from bgplan.story.layout import Doorway, PlacedRoom

_STEP = 110  # between the places that are tried for a new doorway
_MOST_DISPLACEMENTS = 4  # tried for one doorway, since each furnishes the room again
_LEAST_SEEN_FIRST: tuple[Side, ...] = ("back", "left", "right", "front")
_GLAZED = ("window", "high_window", "view")


class Way(NamedTuple):
    """A doorway that a room needs."""

    to: SetId
    kind: str
    name: str
    side: Side | None = None  # where its arrangement has it
    climb: int = 0

    def at(self, side: Side, offset: int) -> Doorway:
        return Doorway(side, offset, self.kind, self.name, self.to, self.climb, is_added=True)


def spares(room: PlacedRoom, way: Way) -> list[Doorway]:
    """The spare doorways that could be `way`, those most like it first."""
    words = set(way.name.split())
    found = [
        doorway
        for doorway in room.doorways
        if doorway.to is None and (doorway.kind == "stairs") == (way.kind == "stairs")
    ]
    return sorted(found, key=lambda doorway: (-len(words & set(doorway.name.split())), doorway.climb != way.climb))


def with_doorway(room: PlacedRoom, doorway: Doorway, instead_of: Doorway | None = None) -> PlacedRoom:
    if instead_of not in room.doorways:
        return replace(room, doorways=(*room.doorways, doorway))
    return replace(room, doorways=tuple(doorway if old == instead_of else old for old in room.doorways))


def new_doorways(room: PlacedRoom, pieces: Sequence[Piece], way: Way) -> list[Doorway]:
    """Every place for `way`, best first: where no furniture stands, in a long bare wall, and near its centre."""
    half, depth = MEASURES[way.kind].usual // 2 + GAP, MEASURES[way.kind].depth
    ranked = []
    for side in _LEAST_SEEN_FIRST:
        wall = wall_of(room, side)
        strip = wall.rect(0, wall.length, 0, depth)
        near = [(wall.seen_rect(piece.floor), piece) for piece in pieces if piece.floor.overlaps(strip)]
        forms = [piece.form for piece in pieces if piece.spot == side]
        busy = sum(4 if form in _GLAZED else 3 if form in ("door", "opening") else 1 for form in forms)
        offsets = {*range(wall.length // 2 % _STEP, wall.length, _STEP), half, wall.length - half}
        offsets |= {edge for taken, _ in near for edge in (taken.left - half, taken.right + half)}
        for offset in sorted(offsets):
            hit = [piece for taken, piece in near if taken.left - half < offset < taken.right + half]
            if half <= offset <= wall.length - half and not any(piece.doorway for piece in hit):
                rank = side != way.side, bool(hit), busy * 1000 // wall.length, abs(offset - wall.length // 2) // 10
                ranked.append((rank, side, offset))
    return [way.at(side, offset) for _, side, offset in sorted(ranked, key=lambda entry: entry[0])]


def harmless(
    room: PlacedRoom, arrangement: Arrangement | None, pieces: Sequence[Piece], doorways: Iterable[Doorway]
) -> Iterator[Doorway]:
    """Those of the new `doorways` for which no furniture has to be left out."""
    tried: Counter[Side] = Counter()
    for doorway in doorways:
        floor = passage(room, doorway).floor
        if any(floor.overlaps(piece.floor) for piece in pieces if piece.spot != "middle"):
            tried[doorway.side] += 1
            if tried[doorway.side] > _MOST_DISPLACEMENTS:
                continue
            if len(furnished(with_doorway(room, doorway), arrangement)) <= len(pieces):
                continue
        yield doorway


def leeway(room: PlacedRoom, pieces: Sequence[Piece], doorway: Doorway) -> range:
    """The offsets to which `doorway` could slide, with what is on either side of it shrunk as far as it can be."""
    wall, half = wall_of(room, doorway.side), MEASURES[doorway.kind].usual // 2
    row = [piece for piece in pieces if piece.spot == doorway.side and piece.doorway != doorway]
    strip = wall.rect(0, wall.length, 0, max(MEASURES[piece.form].depth for piece in (*row, passage(room, doorway))))
    has_corners = doorway.side in ("front", "back")
    fixed = [
        wall.seen_rect(piece.floor)
        for piece in pieces
        if (piece.doorway or not (has_corners or piece.spot in (doorway.side, "middle")))
        and piece.doorway != doorway
        and piece.floor.overlaps(strip)
    ]
    start = max((taken.right for taken in fixed if taken.right <= doorway.offset - half), default=0)
    end = min((taken.left for taken in fixed if taken.left >= doorway.offset + half), default=wall.length)
    # Furniture makes way for an added door in whichever direction it can.
    between = [piece for piece in row if start <= piece.start < end and not doorway.is_added]
    before = least_length([MEASURES[piece.form] for piece in between if piece.start < doorway.offset])
    after = least_length([MEASURES[piece.form] for piece in between if piece.start > doorway.offset])
    first, last = start + max(GAP, before) + half, end - max(GAP, after) - half
    return range(min(first, doorway.offset), max(last, doorway.offset) + 1)


def is_clear(room: PlacedRoom, doorway: Doorway, instead_of: Doorway | None = None) -> bool:
    """Whether `doorway` is within its wall and clear of the other doorways."""
    piece = passage(room, doorway)
    if piece.start < GAP or piece.end > wall_of(room, doorway.side).length - GAP:
        return False
    floor = piece.floor.grown(GAP // 2)
    return not any(floor.overlaps(other.floor) for other in passages_of(room) if other.doorway != instead_of)


def with_way(room: PlacedRoom, arrangement: Arrangement | None, way: Way) -> PlacedRoom:
    """The room with a doorway that will bear the other's number. It changes what the room looks like least."""
    if found := spares(room, way):
        return with_doorway(room, replace(found[0], to=way.to, climb=way.climb), found[0])
    stairs = [doorway for doorway in room.doorways if doorway.kind == way.kind == "stairs"]
    if same_way := [doorway for doorway in stairs if doorway.climb == way.climb]:
        return _sharing(room, same_way, way)
    if found := spares(room, way._replace(kind="door")):
        return with_doorway(room, replace(found[0], to=way.to), found[0])
    pieces = furnished(room, arrangement)
    if doorway := next(harmless(room, arrangement, pieces, new_doorways(room, pieces, way)), None):
        return with_doorway(room, doorway)
    if stairs:
        return _sharing(room, stairs, way)
    if way.kind != "door":  # which needs the least wall
        return with_way(room, arrangement, way._replace(kind="door", name="door", climb=0))
    return with_shared_way(room, way) if room.doorways else with_doorway(room, new_doorways(room, pieces, way)[0])


def with_shared_way(room: PlacedRoom, way: Way) -> PlacedRoom:
    """For a room with no wall left, one of whose doorways must lead to one more room."""
    alike = [doorway for doorway in room.doorways if doorway.climb == way.climb]
    return _sharing(room, alike or room.doorways, way)


def _sharing(room: PlacedRoom, doorways: Sequence[Doorway], way: Way) -> PlacedRoom:
    uses = Counter((doorway.side, doorway.offset) for doorway in doorways)
    chosen = min(reversed(doorways), key=lambda doorway: uses[doorway.side, doorway.offset])
    return with_doorway(room, replace(chosen, to=way.to), chosen if chosen.to is None else None)


def opposite(room: PlacedRoom, doorway: Doorway, other: PlacedRoom) -> tuple[Side, int] | None:
    """The side of `other` that `doorway` opens on, and how far along it, if the rooms meet there."""
    if room.storey != other.storey or doorway.kind == "stairs":
        return None
    wall = wall_of(room, doorway.side)
    side = SIDES[(wall.direction + 2 - other.turns) % 4]
    facing = wall_of(other, side)
    along, out = facing.seen(*wall.point(doorway.offset))
    return (side, along) if out == 0 and 0 < along < facing.length else None


def counterpart(set_id: SetId, room: PlacedRoom, doorway: Doorway, other: PlacedRoom) -> Doorway | None:
    """The doorway of `other` that is the far side of `doorway`, if the rooms touch there."""
    if place := opposite(room, doorway, other):
        for far in other.doorways:
            if far.to == set_id and (far.side, far.offset) == place and far.kind != "stairs":
                return far
    return None


def are_adjacent(room: PlacedRoom, other: PlacedRoom) -> bool:
    return room.storey == other.storey and floor_of(room).grown(1).overlaps(floor_of(other))
