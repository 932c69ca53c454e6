"""One storey's rooms, indexed by where they lie, while more are being placed."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from bgplan.drawing.geometry import Rect
from bgplan.story.ids import SetId

_CELL = 1000
APART = 240  # between rooms that no door joins


@dataclass(slots=True)
class Ground:
    cells: defaultdict[tuple[int, int], dict[SetId, Rect]] = field(default_factory=lambda: defaultdict(dict))
    corners: list[tuple[int, int, int]] = field(default_factory=list)  # a heap of places to try, nearest first

    def add(self, set_id: SetId, floor: Rect) -> None:
        for cell in _cells(floor):
            self.cells[cell][set_id] = floor
        for x, y in ((floor.right + APART, floor.top), (floor.left, floor.bottom + APART)):
            heapq.heappush(self.corners, (max(2 * abs(x), 3 * abs(y)), y, x))

    def within(self, rect: Rect) -> dict[SetId, Rect]:
        return {
            set_id: floor
            for cell in _cells(rect)
            for set_id, floor in self.cells.get(cell, {}).items()
            if floor.overlaps(rect)
        }

    def is_free(self, rect: Rect) -> bool:
        return not any(floor.overlaps(rect) for cell in _cells(rect) for floor in self.cells.get(cell, {}).values())

    def take_corner(self, width: int, depth: int) -> tuple[int, int]:
        """A top left corner for something of this size, apart from all the rooms."""
        while self.corners:
            _, y, x = heapq.heappop(self.corners)
            if self.is_free(Rect(x, y, x + width, y + depth).grown(APART)):
                return x, y
        return max((floor.right + APART for cell in self.cells.values() for floor in cell.values()), default=0), 0


def _cells(rect: Rect) -> Iterator[tuple[int, int]]:
    for column in range(rect.left // _CELL, rect.right // _CELL + 1):
        for row in range(rect.top // _CELL, rect.bottom // _CELL + 1):
            yield column, row
