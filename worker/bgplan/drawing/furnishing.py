"""Where each thing stands in a placed room. The floor plan and the sketches both draw from this."""

from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, cast

from bgplan.drawing.arrangements import capped
from bgplan.drawing.geometry import Rect, Wall, wall_of
from bgplan.drawing.measures import AISLE, GAP, MEASURES, OVERHEAD, ROUND, Measure, form_of, least_length, spread
from bgplan.messages.arrangement import PASSAGES, SPOTS, Arrangement, Side, Spot, Thing, ThingKind
from bgplan.story.layout import Doorway, PlacedRoom

_MOST_ROUNDS = 12  # of leaving one thing out, or moving things past a door, on one wall


class Piece(NamedTuple):
    """A thing in its place. A door's `floor` is what must stay clear in front of it."""

    thing: Thing
    form: str
    spot: Spot
    start: int  # along its wall
    end: int
    floor: Rect
    doorway: Doorway | None = None


def furnished(room: PlacedRoom, arrangement: Arrangement | None) -> list[Piece]:
    """The doorways, and all else that fits. Those of one spot are in order, left to right."""
    return list(_furnished(room, arrangement))


@lru_cache(maxsize=128)  # Each of a room's descriptions and sketches starts from this.
def _furnished(room: PlacedRoom, arrangement: Arrangement | None) -> Sequence[Piece]:
    passages = passages_of(room)
    if arrangement is None:
        return passages
    arrangement, pieces = capped(arrangement), list(passages)
    for side in ("front", "back", "right", "left"):  # the first two have the corners
        pieces += _along_wall(wall_of(room, side), side, arrangement.at(side), pieces)
    return sorted(pieces, key=lambda piece: piece.start) + _in_the_middle(wall_of(room, "middle"), arrangement.middle)


def as_built(placed: PlacedRoom | None, arrangement: Arrangement) -> Arrangement:
    """Capped, with the passages of `placed`, and without what does not fit in it."""
    if placed is None:
        return capped(arrangement)
    pieces = furnished(placed, arrangement)
    lists: dict[str, object] = {spot: tuple(piece.thing for piece in pieces if piece.spot == spot) for spot in SPOTS}
    return arrangement.model_copy(update={**lists, "storey": placed.storey})


def passages_of(room: PlacedRoom) -> list[Piece]:
    """One for each way out, however many rooms it leads to."""
    first = {(doorway.side, doorway.offset): doorway for doorway in reversed(room.doorways)}
    return [passage(room, first[place]) for place in sorted(first)]


def passage(room: PlacedRoom, doorway: Doorway) -> Piece:
    measure = MEASURES[doorway.kind]
    start, end = doorway.offset - measure.usual // 2, doorway.offset + measure.usual // 2
    thing = Thing(kind=cast(ThingKind, doorway.kind), name=doorway.name, to=doorway.to)
    floor = wall_of(room, doorway.side).rect(start, end, 0, measure.depth)
    return Piece(thing, doorway.kind, doorway.side, start, end, floor, doorway)


def _along_wall(wall: Wall, side: Side, listed: Sequence[Thing], others: Sequence[Piece]) -> list[Piece]:
    if all(thing.kind in PASSAGES for thing in listed):
        return []
    added = [piece for piece in others if piece.doorway and piece.doorway.is_added]
    fixed = [piece for piece in others if not (piece.doorway and piece.doorway.is_added)]
    doors = [piece for piece in fixed if piece.spot == side]
    added_here = {piece.thing.to for piece in added if piece.spot == side}
    things = [thing for thing in listed if thing.kind not in PASSAGES or thing.to not in added_here]
    row: list[Piece] | None = None
    # Starting again from each outcome makes the arrangement as built give the very same places.
    for _ in range(_MOST_ROUNDS):
        furniture = [thing for thing in things if thing.kind not in PASSAGES]
        if not furniture:
            return []
        row = _clear_of(added, wall, side, furniture, _wishes(wall, things, doors), fixed)
        if row is None:
            del things[max(index for index, thing in enumerate(things) if thing.kind not in PASSAGES)]
            continue
        built = [piece.thing for piece in sorted(row + doors, key=lambda piece: piece.start)]
        if [thing.kind for thing in built] == [thing.kind for thing in things]:
            break
        things = built
    return row or []


def _wishes(wall: Wall, things: Sequence[Thing], doors: Sequence[Piece]) -> list[int]:
    """For each piece of furniture, a place between the doors that the list puts it between."""
    listed = [index for index, thing in enumerate(things) if thing.kind in PASSAGES]
    anchors, remaining = [(-1, 0)], list(doors)
    for index in listed:
        names = [door.thing.name for door in remaining]
        if len(listed) == len(doors) or things[index].name in names:
            found = 0 if len(listed) == len(doors) else names.index(things[index].name)
            anchors.append((index, remaining[found].start))
            del remaining[: found + 1]
    return [
        start + (end - start) * (index - first) // (last - first)
        for (first, start), (last, end) in pairwise([*anchors, (len(things), wall.length)])
        for index in range(first + 1, last)
        if things[index].kind not in PASSAGES
    ]


def _clear_of(
    added: Sequence[Piece], wall: Wall, side: Side, things: Sequence[Thing], wishes: list[int], fixed: Sequence[Piece]
) -> list[Piece] | None:
    """Furniture makes way for an added door only if it stands there, since its backgrounds may be drawn already."""
    obstacles = list(fixed)
    while row := _row(wall, side, things, wishes, obstacles):
        blocked = next((door for door in added if any(door.floor.overlaps(piece.floor) for piece in row)), None)
        if blocked is None:
            break
        obstacles.append(blocked)
        wishes = [(piece.start + piece.end) // 2 - MEASURES[blocked.form].usual // 2 for piece in row]
    return row


def _row(
    wall: Wall, side: Side, things: Sequence[Thing], wishes: Sequence[int], obstacles: Sequence[Piece]
) -> list[Piece] | None:
    forms = [form_of(thing, side) for thing in things]
    measures = [MEASURES[form] for form in forms]
    strip = wall.rect(0, wall.length, 0, max(measure.depth for measure in measures))
    stretches, start = [], 0
    for taken in sorted(wall.seen_rect(piece.floor) for piece in obstacles if piece.floor.overlaps(strip)):
        stretches.append((start, taken.left))
        start = max(start, taken.right)
    stretches.append((start, wall.length))
    ends = [end for _, end in stretches[:-1]]
    wished = [bisect(ends, wish) for wish in wishes]
    groups = _shared_out(measures, wished, stretches) or _shared_out(measures, [0] * len(things), stretches)
    if groups is None:
        return None
    spans = [span for group, stretch in zip(groups, stretches, strict=True) for span in spread(group, *stretch)]
    return [
        Piece(thing, form, side, start, end, wall.rect(start, end, 0, _depth(form, end - start)))
        for thing, form, (start, end) in zip(things, forms, spans, strict=True)
    ]


def _shared_out(
    measures: Sequence[Measure], wished: Sequence[int], stretches: Sequence[tuple[int, int]]
) -> list[list[Measure]] | None:
    """The things for each free stretch of a wall. One that does not fit where it wishes moves on to the right."""
    groups: list[list[Measure]] = [[] for _ in stretches]
    index = 0
    for measure, wish in zip(measures, wished, strict=True):
        index = max(index, wish)
        while least_length([*groups[index], measure]) > stretches[index][1] - stretches[index][0]:
            index += 1
            if index == len(stretches):
                return None
        groups[index].append(measure)
    return groups


def _in_the_middle(front: Wall, things: Sequence[Thing]) -> list[Piece]:
    forms = [form_of(thing, "middle") for thing in things]
    pieces = {}
    for is_overhead, margin in ((False, AISLE), (True, 4 * GAP)):
        row = [index for index, form in enumerate(forms) if (form in OVERHEAD) == is_overhead]
        while least_length([MEASURES[forms[index]] for index in row]) > front.length - 2 * margin:
            row.pop()
        spans = spread([MEASURES[forms[index]] for index in row], margin, front.length - margin)
        for index, (start, end) in zip(row, spans, strict=True):
            depth = min(_depth(forms[index], end - start), front.across - 2 * margin)
            near = (front.across - depth) // 2
            floor = front.rect(start, end, near, near + depth)
            pieces[index] = Piece(things[index], forms[index], "middle", start, end, floor)
    return [pieces[index] for index in sorted(pieces)]


def _depth(form: str, width: int) -> int:
    return width if form in ROUND else MEASURES[form].depth
