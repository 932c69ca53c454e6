"""How each piece of furniture looks in a sketch. Each function is given its floor, as seen from its wall."""

from collections.abc import Callable
from math import cos, sin, tau

from bgplan.drawing.geometry import Rect
from bgplan.drawing.measures import chairs
from bgplan.drawing.pen import Block, Pen, grey
from bgplan.drawing.svg import group, path

HEAVY = ' stroke-width="2.5"'
_GOODS = (13, 20, 9, 24, 11, 16, 22)  # the sizes of what stands on shelves


def bays(start: float, end: float, width: float, gap: float) -> list[tuple[float, float]]:
    """Equal parts of about this width, with a gap round each."""
    count = max(1, round((end - start) / width))
    step = (end - start - gap) / count
    return [(start + gap + step * index, start + step * (index + 1)) for index in range(count)]


def _face(pen: Pen, floor: Rect) -> int | None:
    """The long side that the camera sees, if any."""
    return floor.bottom if pen.eye[1] > floor.bottom else floor.top if pen.eye[1] < floor.top else None


def _low(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    pen.block(Block(start + 2, end - 2, near + 2, far - 2, 0, 84))
    if (out := _face(pen, floor.grown(-2))) is not None:
        doors = bays(start + 2, end - 2, 55, 5)
        pen.panels(11, out, [(left, right, *heights) for left, right in doors for heights in ((10, 60), (65, 79))])
    pen.block(Block(start, end, near, far, 84, 90, 12))


def _tall(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    pen.block(Block(start, end, near, far, 0, 195, 10))
    if (out := _face(pen, floor)) is not None:
        doors = bays(start, end, 55, 6)
        pen.panels(11, out, [(left, right, *heights) for left, right in doors for heights in ((10, 66), (72, 187))])
        handles = [right - 6 if index % 2 == 0 else left + 6 for index, (left, right) in enumerate(doors)]
        pen.lines([((along, out, 105), (along, out, 125)) for along in handles], HEAVY)


def _shelf(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    pen.block(Block(start, end, near, far, 0, 190, 12))
    if (out := _face(pen, floor)) is None:
        return
    boards = (10, 55, 100, 145)
    pen.panels(7, out, [(start + 4, end - 4, board, board + 40) for board in boards])
    goods = []
    for row, board in enumerate(boards):
        for index, (left, right) in enumerate(bays(start + 4, end - 4, max(30, floor.width / 4), 7)):
            size = _GOODS[(3 * row + 2 * index) % len(_GOODS)]
            if size > 11:
                goods.append((left, right - (right - left) * (size % 3) / 5, board, board + size + 8))
    pen.panels(11, out, goods)


def _legs(pen: Pen, floor: Rect, height: int, thickness: int) -> None:
    corners = [
        (along, out) for along in (floor.left, floor.right - thickness) for out in (floor.top, floor.bottom - thickness)
    ]
    if pen.turns & 1:
        legs = [((x, y, 0), (x, y + thickness, 0), (x, y + thickness, height), (x, y, height)) for x, y in corners]
    else:
        legs = [((x, y, 0), (x + thickness, y, 0), (x + thickness, y, height), (x, y, height)) for x, y in corners]
    pen.faces(9, legs)


def _table(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    _legs(pen, floor.grown(-5), 64, 6)
    pen.block(Block(start + 5, end - 5, near + 5, far - 5, 62, 71, 9))
    pen.block(Block(start, end, near, far, 71, 76, 12))


def _round_table(pen: Pen, floor: Rect) -> None:
    radius = min(floor.width, floor.height) / 2
    pen.drum(*floor.centre, (radius / 2, radius / 2), (0, 4), 9)
    pen.drum(*floor.centre, (5, 5), (4, 71), 9)
    pen.drum(*floor.centre, (radius, radius), (71, 76), 12)


def _seat(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    cushions = [Block(left, right, near + 18, far, 8, 44, 11) for left, right in bays(start + 12, end - 12, 70, 0)]
    arms = [Block(left, left + 12, near + 18, far, 0, 60, 10) for left in (start, end - 12)]
    pen.blocks([Block(start, end, near, near + 18, 0, 86, 10), *cushions, *arms])


def _chair(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    _legs(pen, floor.grown(-2), 42, 4)
    pen.blocks([Block(start, end, near, near + 5, 41, 92, 10), Block(start, end, near + 5, far, 41, 47, 11)])


def _stool(pen: Pen, floor: Rect) -> None:
    _legs(pen, floor.grown(-6), 50, 3)
    pen.drum(*floor.centre, (floor.width / 2, floor.width / 2), (49, 55), 11)


def _chairs(pen: Pen, floor: Rect) -> None:
    for chair in sorted(chairs(floor), key=lambda chair: -abs(chair.centre[0] - pen.eye[0])):
        _chair(pen, chair)


def _bench(pen: Pen, floor: Rect) -> None:
    _legs(pen, floor.grown(-4), 40, 6)
    pen.block(Block(floor.left, floor.right, floor.top, floor.bottom, 39, 46, 11))


def _pile(pen: Pen, floor: Rect) -> None:
    boxes = bays(floor.left, floor.right, max(55, floor.width / 3), 2)
    lower = [
        Block(left, right, floor.top, floor.bottom, 0, 46, 10 + index % 2) for index, (left, right) in enumerate(boxes)
    ]
    upper = [Block(left + 5, right - 3, floor.top + 2, floor.bottom - 8, 46, 86, 12) for left, right in boxes[::2]]
    pen.blocks(lower + upper)


def _bed(pen: Pen, floor: Rect) -> None:
    start, near, end, far = floor
    pen.blocks(
        [
            Block(start, start + 6, near, far, 0, 80, 9),
            Block(start + 6, end - 6, near, far, 10, 28, 9),
            Block(start + 6, start + 62, near, far, 28, 48, 13),
            Block(start + 62, end - 6, near, far, 28, 51, 11),
            Block(start + 12, start + 48, near + 16, far - 16, 48, 59, 14),
            Block(end - 6, end, near, far, 0, 42, 9),
        ]
    )


def _round(pen: Pen, floor: Rect) -> None:
    radius = min(floor.width, floor.height) / 2
    pen.drum(*floor.centre, (radius - 5, radius - 2), (0, 84), 10)
    pen.drum(*floor.centre, (radius, radius), (84, 92), 11)


def _plant(pen: Pen, floor: Rect) -> None:
    (along, out), radius = floor.centre, min(floor.width, floor.height) / 2
    pen.drum(along, out, (radius * 0.45, radius * 0.62), (0, 38), 10)
    x, y, scale = pen.project(along, out, 38)
    leaves = []
    for lean, length in ((-0.085, 62), (0.09, 66), (-0.045, 92), (0.05, 88), (0.003, 112)):
        tip_x, tip_y = length * scale * sin(tau * lean), -length * scale * cos(tau * lean)
        bend_x, bend_y = -tip_y * 0.22, tip_x * 0.22
        one, other = (
            f"{round(x + tip_x * 0.6 + side * bend_x)} {round(y + tip_y * 0.6 + side * bend_y)}" for side in (1, -1)
        )
        leaves.append(path(f"M{x} {y}Q{one} {round(x + tip_x)} {round(y + tip_y)}Q{other} {x} {y}"))
    pen.strokes.append(group(grey(9), "".join(leaves)))


def _fence(pen: Pen, floor: Rect) -> None:
    out, posts = floor.centre[1], bays(floor.left, floor.right, max(24, floor.width / 12), 0)
    pen.lines([((along, out, 0), (along, out, 98)) for along in (floor.left, *(end for _, end in posts))], HEAVY)
    pen.panels(10, out, [(floor.left, floor.right, 96, 103), (floor.left, floor.right, 14, 18)])


STANDING: dict[str, tuple[Callable[[Pen, Rect], None], int]] = {  # with the height of each
    "low": (_low, 90),
    "tall": (_tall, 195),
    "shelf": (_shelf, 190),
    "table": (_table, 76),
    "round_table": (_round_table, 76),
    "seat": (_seat, 86),
    "chair": (_chair, 92),
    "stool": (_stool, 55),
    "chairs": (_chairs, 92),
    "bench": (_bench, 46),
    "pile": (_pile, 86),
    "bed": (_bed, 70),
    "round": (_round, 92),
    "plant": (_plant, 140),
    "fence": (_fence, 103),
}
