"""Rectangles and walls on the floor plan, in whole centimetres, with y running down the page."""

from collections.abc import Iterable
from typing import NamedTuple

from bgplan.messages.arrangement import SIDES, Spot
from bgplan.story.layout import PlacedRoom


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def overlaps(self, other: "Rect") -> bool:
        """Sharing an edge is not overlapping."""
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def shared_area(self, other: "Rect") -> int:
        if not self.overlaps(other):
            return 0
        width = min(self.right, other.right) - max(self.left, other.left)
        return width * (min(self.bottom, other.bottom) - max(self.top, other.top))

    def grown(self, margin: int) -> "Rect":
        return Rect(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, x: int, y: int) -> "Rect":
        return Rect(self.left + x, self.top + y, self.right + x, self.bottom + y)


def around(x: int, y: int, width: int, height: int) -> Rect:
    return Rect(x - width // 2, y - height // 2, x + width // 2, y + height // 2)


def bounds(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


class Wall(NamedTuple):
    """One side of a room as seen from inside: `along` runs from its left end, and `out` from it into the room."""

    room: Rect
    direction: int  # 0 at the top of the floor plan, and so on clockwise

    @property
    def length(self) -> int:
        return self.room.height if self.direction % 2 else self.room.width

    @property
    def across(self) -> int:
        """The distance to the opposite wall."""
        return self.room.width if self.direction % 2 else self.room.height

    def point(self, along: int, out: int = 0) -> tuple[int, int]:
        left, top, right, bottom = self.room
        if self.direction % 2:
            return (right - out, top + along) if self.direction == 1 else (left + out, bottom - along)
        return (right - along, bottom - out) if self.direction else (left + along, top + out)

    def seen(self, x: int, y: int) -> tuple[int, int]:
        """The inverse of `point`."""
        left, top, right, bottom = self.room
        if self.direction % 2:
            return (y - top, right - x) if self.direction == 1 else (bottom - y, x - left)
        return (right - x, bottom - y) if self.direction else (x - left, y - top)

    def rect(self, start: int, end: int, near: int, far: int) -> Rect:
        return _between(*self.point(start, near), *self.point(end, far))

    def seen_rect(self, rect: Rect) -> Rect:
        """The inverse of `rect`: left and right are along the wall, and top and bottom are out from it."""
        return _between(*self.seen(rect.left, rect.top), *self.seen(rect.right, rect.bottom))


def _between(x: int, y: int, other_x: int, other_y: int) -> Rect:
    if x > other_x:
        x, other_x = other_x, x
    return Rect(x, y, other_x, other_y) if y < other_y else Rect(x, other_y, other_x, y)


def floor_of(room: PlacedRoom) -> Rect:
    return Rect(room.x, room.y, room.x + room.width, room.y + room.depth)


def wall_of(room: PlacedRoom, spot: Spot) -> Wall:
    """The middle is measured from the front wall."""
    return Wall(floor_of(room), (room.turns + (0 if spot == "middle" else SIDES.index(spot))) % 4)
