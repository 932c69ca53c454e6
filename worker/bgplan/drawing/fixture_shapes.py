"""How what is built into a wall or the ceiling looks in a sketch. Each function is also given the ceiling's height."""

from collections.abc import Callable
from math import cos, sin, tau

from bgplan.drawing.furniture_shapes import HEAVY, bays
from bgplan.drawing.geometry import Rect
from bgplan.drawing.measures import LANDING
from bgplan.drawing.pen import Block, Pen, Point, level

_STEPS = 11
_FAINT = ' stroke="#999"'


def _door(pen: Pen, floor: Rect, ceiling: int) -> None:
    start, end = floor.left, floor.right
    pen.panels(14, 0, [(start - 3, end + 3, 0, 211)])
    pen.panels(10, 0, [(start + 4, end - 4, 0, 204)])
    pen.panels(11, 0, [(start + 17, end - 17, 18, 86), (start + 17, end - 17, 112, 188)])
    # The handle is away from the hinge, which the floor plan puts towards the nearer corner.
    handle = end - 23 if start + end < pen.length else start + 10
    pen.panels(3, 0, [(handle, handle + 13, 98, 101)])


def _opening(pen: Pen, floor: Rect, ceiling: int) -> None:
    pen.panels(14, 0, [(floor.left - 3, floor.right + 3, 0, 222)])
    start, end = floor.left + 4, floor.right - 4
    pen.panels(6, 0, [(start, end, 0, 215)])
    # The wall's thickness shows on the side that is further from the camera.
    depth = min(18, 0.5 * (end - start) * pen.eye[1] / max(1, abs(pen.eye[0] - floor.centre[0])))
    for edge in (start, end):
        if (pen.eye[0] > edge) == (edge == start):
            pen.faces(11, [((edge, 0, 0), (edge, -depth, 0), (edge, -depth, 215), (edge, 0, 215))])


def _glazed(pen: Pen, floor: Rect, bottom: int, top: int, pane: int) -> None:
    pen.panels(11, 0, [(floor.left, floor.right, bottom, top)])
    panes = bays(floor.left, floor.right, pane, 5)
    pen.panels(15, 0, [(left, right, bottom + 5, top - 5) for left, right in panes])


def _window(pen: Pen, floor: Rect, ceiling: int) -> None:
    _glazed(pen, floor, 95, 215, 60)
    pen.lines([((floor.left + 5, 0, 178), (floor.right - 5, 0, 178))])
    pen.block(Block(floor.left - 4, floor.right + 4, 0, 9, 90, 95, 12))


def _high_window(pen: Pen, floor: Rect, ceiling: int) -> None:
    _glazed(pen, floor, ceiling - 78, ceiling - 22, 50)


def _view(pen: Pen, floor: Rect, ceiling: int) -> None:
    _glazed(pen, floor, 45, min(ceiling - 35, 340), floor.width)
    pen.panels(14, 0, [(floor.left + 5, floor.right - 5, 50, 130)])


def _hung(pen: Pen, floor: Rect, ceiling: int) -> None:
    pen.block(Block(floor.left, floor.right, 0, 3, 128, 192, 9))
    pen.panels(14, 3, [(floor.left + 6, floor.right - 6, 134, 186)])


def _clock(pen: Pen, floor: Rect, ceiling: int) -> None:
    along, radius = floor.centre[0], floor.width / 2
    turns = [tau * step / 16 for step in range(16)]
    pen.faces(15, [[(along + radius * cos(turn), 2, 195 + radius * sin(turn)) for turn in turns]], HEAVY)
    pen.lines([((along - 7, 2, 200), (along, 2, 195), (along + 9, 2, 205))])


def _above(pen: Pen, floor: Rect, ceiling: int) -> None:
    bottom = ceiling - 55
    pen.block(Block(floor.left, floor.right, 0, floor.bottom, bottom, bottom + 40, 12))
    pen.lines(
        [
            ((floor.left + 6, floor.bottom, up), (floor.right - 6, floor.bottom, up))
            for up in (bottom + 13, bottom + 27)
        ],
        _FAINT,
    )


def _pendant(pen: Pen, floor: Rect, ceiling: int) -> None:
    (along, out), shade = floor.centre, max(ceiling - 70, ceiling * 5 // 6)
    pen.lines([((along, out, ceiling), (along, out, shade + 18))])
    pen.drum(along, out, (floor.width / 2, floor.width / 10), (shade, shade + 20), 9)


def _skylight(pen: Pen, floor: Rect, ceiling: int) -> None:
    pen.faces(12, [level(floor.left, floor.right, floor.top, floor.bottom, ceiling)])
    panes = bays(floor.left, floor.right, 60, 5)
    pen.faces(15, [level(left, right, floor.top + 6, floor.bottom - 6, ceiling) for left, right in panes])


def _stairs_up(pen: Pen, floor: Rect, ceiling: int) -> None:
    start, end, far, height = floor.left + LANDING, floor.right, floor.bottom, ceiling if ceiling < 400 else 280
    run, rise = (end - start) / _STEPS, height / _STEPS
    steps = [(start + run * step, rise * step) for step in range(_STEPS)]
    if height == ceiling:
        pen.faces(6, [level(start + 2 * run, end, 0, far, ceiling)])
    else:
        pen.panels(6, 0, [(end - 80, end, height - 2 * rise, height + 190)])
    pen.faces(14, [level(x, x + run, 0, far, up + rise) for x, up in steps if up + rise < pen.eye[2]])
    risers = [((x, 0, up), (x, far, up), (x, far, up + rise), (x, 0, up + rise)) for x, up in steps if pen.eye[0] < x]
    for riser in reversed(risers):
        pen.faces(10, [riser])
    if pen.eye[0] > end:
        pen.faces(10, [((end, 0, 0), (end, far, 0), (end, far, height), (end, 0, height))])
    profile: list[Point] = [point for x, up in steps for point in ((x, far, up), (x, far, up + rise))]
    pen.faces(12, [[*profile, (end, far, height), (end, far, 0)]])
    posts = [(x + run / 2, up + rise) for x, up in steps if up + rise + 85 <= ceiling]
    pen.lines([((x, far, up), (x, far, up + 85)) for x, up in posts])
    pen.lines([[(posts[0][0], far, posts[0][1]), *((x, far, up + 85) for x, up in (posts[0], posts[-1]))]], HEAVY)


def _stairs_down(pen: Pen, floor: Rect, ceiling: int) -> None:
    start, end, far = floor.left + LANDING, floor.right, floor.bottom
    for step, (left, right) in enumerate(bays(start, end, 30, 0)):
        pen.faces(11 - step * 4 // 3, [level(left, right, 0, far, 0)])
    pen.lines([((x, far, 0), (x, far, 92)) for x, _ in bays(start, end, 25, 0)])
    pen.lines([((end, out, 0), (end, out, 92)) for out, _ in bays(0, far, 30, 0)])
    pen.lines(
        [((start, far, 0), (start, far, 92), (end, far, 92), (end, 0, 92)), ((end, far, 0), (end, far, 92))], HEAVY
    )


# With the height at which its name is written. One that is negative is measured from the ceiling.
FIXED: dict[str, tuple[Callable[[Pen, Rect, int], None], int]] = {
    "door": (_door, 150),
    "opening": (_opening, 150),
    "window": (_window, 140),
    "high_window": (_high_window, -92),
    "view": (_view, 170),
    "hung": (_hung, 208),
    "clock": (_clock, 230),
    "above": (_above, -40),
    "pendant": (_pendant, -8),
    "skylight": (_skylight, -1),
    "stairs_up": (_stairs_up, 90),
    "stairs_down": (_stairs_down, 60),
}
