"""Where rooms lie on the page: storeys side by side, without the empty space that rooms not shown would leave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import isqrt
from typing import NamedTuple

from bgplan.drawing.geometry import Rect, bounds, floor_of
from bgplan.drawing.ground import APART, Ground
from bgplan.story.ids import SetId
from bgplan.story.layout import Layout, PlacedRoom

MARGIN = 120  # round a storey, for the numbers that doors bear
_HEADING = 50
_LEAST_FILLED = 0.4  # of a storey's extent, below which its wings are moved together


class Sheet(NamedTuple):
    rooms: Layout  # moved to their places on the page
    storeys: dict[int, Rect]
    extent: Rect


def sheet_of(layout: Layout, has_headings: bool) -> Sheet:
    by_storey: defaultdict[int, dict[SetId, PlacedRoom]] = defaultdict(dict)
    for set_id, room in layout.items():
        by_storey[room.storey][set_id] = room
    storeys = [_gathered(by_storey[storey]) for storey in sorted(by_storey)]
    frames = [_extent(storey).grown(MARGIN) for storey in storeys]
    frames = [frame._replace(top=frame.top - _HEADING * has_headings) for frame in frames]
    rooms: dict[SetId, PlacedRoom] = {}
    places = {}
    for number, storey, frame, shift in zip(sorted(by_storey), storeys, frames, _packed(frames, 0), strict=True):
        rooms |= _moved(storey, *shift)
        places[number] = frame.moved(*shift)
    extent = bounds(places.values()) if places else Rect(0, 0, 2 * MARGIN, 2 * MARGIN)
    return Sheet({set_id: rooms[set_id] for set_id in layout}, places, extent)


def _gathered(storey: Layout) -> Layout:
    extent = _extent(storey)
    if sum(room.width * room.depth for room in storey.values()) >= _LEAST_FILLED * extent.width * extent.height:
        return storey
    wings = _wings(storey)
    shifts = _packed([_extent(wing) for wing in wings], APART)
    packed = {
        set_id: room for wing, shift in zip(wings, shifts, strict=True) for set_id, room in _moved(wing, *shift).items()
    }
    return packed if _cost(_extent(packed)) < _cost(extent) else storey


def _wings(storey: Layout) -> list[Layout]:
    """The groups of rooms that share walls."""
    ground, waiting, wings = Ground(), dict(storey), []
    for set_id, room in storey.items():
        ground.add(set_id, floor_of(room))
    for first in storey:
        found = [first] if waiting.pop(first, None) else []
        for set_id in found:
            found.extend(
                other for other in ground.within(floor_of(storey[set_id]).grown(1)) if waiting.pop(other, None)
            )
        if found:
            wings.append({set_id: storey[set_id] for set_id in found})
    return list(wings)


def _packed(rects: Sequence[Rect], gap: int) -> list[tuple[int, int]]:
    """How far to move each, so that they stand in order, in rows that best fill a landscape page."""
    if len(rects) < 2:
        return [(-rect.left, -rect.top) for rect in rects]
    side = isqrt(sum((rect.width + gap) * (rect.height + gap) for rect in rects))
    choices = [_in_rows(rects, gap, side * tenths // 10) for tenths in (10, 12, 14, 17, 20, 30)]
    return min(choices, key=lambda shifts: _cost(bounds(map(lambda rect, shift: rect.moved(*shift), rects, shifts))))


def _in_rows(rects: Sequence[Rect], gap: int, width: int) -> list[tuple[int, int]]:
    """Each goes as high as it can, and then as far left, so short ones stack up beside a tall one."""
    shifts: list[tuple[int, int]] = []
    skyline: list[Rect] = []
    for rect in rects:
        lefts = [0, *(other.right for other in skyline if other.right + rect.width <= width)]
        y, x = min(
            (
                max(
                    (other.bottom for other in skyline if other.left < x + rect.width + gap and x < other.right),
                    default=0,
                ),
                x,
            )
            for x in lefts
        )
        shifts.append((x - rect.left, y - rect.top))
        taken = Rect(x, y, x + rect.width + gap, y + rect.height + gap)
        before = [other._replace(right=min(other.right, x)) for other in skyline if other.left < x]
        after = [other._replace(left=max(other.left, taken.right)) for other in skyline if other.right > taken.right]
        skyline = [*before, taken, *after]
    return shifts


def _cost(extent: Rect) -> int:
    return max(3 * extent.width, 4 * extent.height) + extent.width + extent.height


def _extent(rooms: Layout) -> Rect:
    return bounds(map(floor_of, rooms.values()))


def _moved(rooms: Layout, x: int, y: int) -> Layout:
    return {set_id: replace(room, x=room.x + x, y=room.y + y) for set_id, room in rooms.items()}
