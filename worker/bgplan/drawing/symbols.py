"""How each thing looks from above. All are drawn against a wall that runs along y = 0, with the room below it."""

from collections.abc import Callable
from math import cos, sin, tau

from bgplan.drawing.geometry import Rect
from bgplan.drawing.measures import LANDING, chairs
from bgplan.drawing.svg import box, disc, path, rounded

HALF_WALL = 7
INK, LINE, GLASS, LEAF = "#24262b", "#565a63", "#cfe6f5", "#cfe0bb"
_WOOD = 'fill="#eadfcb"'
_CLOTH = 'fill="#dde3ea"'
_OVERHEAD = 'fill="none" stroke-dasharray="7 6"'


def symbol(form: str, rect: Rect) -> str:
    """It belongs in a group with a white fill and thin lines."""
    return _SYMBOLS[form](rect)


def threshold(start: int, end: int, colour: str) -> str:
    """A gap in the wall, with the floor's colour running through it."""
    return path(box(start, -HALF_WALL - 2, end, HALF_WALL + 2), f'fill="{colour}" stroke="none"')


def sill(start: int, end: int, is_built_over: bool) -> str:
    """Of a door with nothing drawn beyond it. If another room stands there, that room's wall stays whole."""
    return path(box(start, 2 if is_built_over else -HALF_WALL, end, HALF_WALL))


def swing(start: int, end: int, hinged_left: bool) -> str:
    hinge, latch = (start, end) if hinged_left else (end, start)
    radius = end - start - HALF_WALL
    arc = f"M{latch} {HALF_WALL}A{end - start} {radius} 0 0 {int(hinged_left)} {hinge} {end - start}"
    return path(arc, 'fill="none" stroke-width="1.4"') + path(f"M{hinge} 0V{end - start}", 'stroke-width="5"')


def lintel(start: int, end: int) -> str:
    return path(f"M{start} 0H{end}", 'stroke-dasharray="7 6"')


def stairs(rect: Rect, climb: int) -> str:
    """The arrow starts at this storey. A flight that goes down is shaded, as a well in the floor."""
    left, top, right, bottom = rect
    left, middle = left + LANDING, (top + bottom) // 2
    treads = "".join(f"M{x} {top}V{bottom}" for x in range(left + 20, right, 20))
    flight = path(box(left, top, right, bottom) + treads, 'fill="#d5d5d8"' if climb < 0 else "")
    return flight + path(f"M{left - 12} {middle}H{right - 14}m-16-12l16 12-16 12", 'fill="none" stroke-width="3.5"')


def _window(rect: Rect, extra: str = "") -> str:
    frame = path(box(rect.left, -HALF_WALL, rect.right, HALF_WALL), f'fill="{GLASS}"')
    return frame + path(f"M{rect.left} 0H{rect.right}", extra)


def _view(rect: Rect) -> str:
    """Arrows that look out."""
    arrows = "".join(f"M{rect.left + rect.width * part // 4 - 11} 26l11-11 11 11" for part in (1, 2, 3))
    return path(arrows, 'fill="none" stroke="#5b93bb" stroke-width="3"')


def _low(rect: Rect) -> str:
    return path(box(*rect) + f"M{rect.left} {rect.bottom - 9}H{rect.right}")


def _tall(rect: Rect) -> str:
    left, top, right, bottom = rect
    cross = f"M{left} {top}L{right} {bottom}M{right} {top}L{left} {bottom}"
    return path(box(*rect), 'fill="#dcd6cc"') + path(cross, 'stroke="#b3ada3" stroke-width="1.2"')


def _shelf(rect: Rect) -> str:
    bays = max(2, rect.width // 40)
    lines = "".join(f"M{rect.left + rect.width * bay // bays} {rect.top}v{rect.height}" for bay in range(1, bays))
    return path(box(*rect), _WOOD) + path(lines, 'stroke="#b3ada3" stroke-width="1.2"')


def _seat(rect: Rect) -> str:
    left, top, right, bottom = rect
    arm, back = (13, top + 20) if rect.width > 60 else (6, top + 13)
    return rounded(rect, 9, _CLOTH) + path(f"M{left + arm} {bottom}V{back}H{right - arm}V{bottom}", 'fill="none"')


def _bed(rect: Rect) -> str:
    left, top, right, bottom = rect
    blanket = path(box(left + 58, top, right, bottom) + f"M{left + 74} {top}V{bottom}", _CLOTH)
    return path(box(*rect)) + blanket + rounded(Rect(left + 11, top + 16, left + 45, bottom - 16), 9)


def _round(rect: Rect) -> str:
    radius = min(rect.width, rect.height) // 2
    return path(disc(*rect.centre, radius) + disc(*rect.centre, radius * 3 // 4))


def _plant(rect: Rect) -> str:
    (x, y), radius = rect.centre, min(rect.width, rect.height) * 0.42
    points = [
        f"{x + round(radius * cos(tau * lobe / 8))} {y + round(radius * sin(tau * lobe / 8))}" for lobe in range(9)
    ]
    arc = f"A{round(radius * 0.42)} {round(radius * 0.42)} 0 0 1 "
    return path(f"M{arc.join(points)}M{x - 6} {y}h12m-6-6v12", f'fill="{LEAF}" stroke="#66805a"')


def _fence(rect: Rect) -> str:
    y, spans = rect.centre[1], max(1, rect.width // 60)
    posts = "".join(f"M{rect.left + (rect.width - 10) * post // spans} {y - 5}h10v10h-10z" for post in range(spans + 1))
    return path(f"M{rect.left} {y}H{rect.right}", 'stroke-width="3.5"') + path(posts)


def _pendant(rect: Rect) -> str:
    """The reach of its light, so that it still shows round a table that stands under it."""
    x, y = rect.centre
    return path(
        disc(x, y, rect.width + 6) + f"M{x - 6} {y}h12m-6-6v12", 'fill="none" stroke="#c9ad62" stroke-dasharray="7 6"'
    )


_SYMBOLS: dict[str, Callable[[Rect], str]] = {
    "window": _window,
    "high_window": lambda rect: _window(rect, 'stroke-dasharray="7 6"'),
    "view": _view,
    "low": _low,
    "tall": _tall,
    "shelf": _shelf,
    "table": lambda rect: rounded(rect, 6, _WOOD),
    "round_table": lambda rect: path(disc(*rect.centre, min(rect.width, rect.height) // 2), _WOOD),
    "seat": _seat,
    "chair": _seat,
    "stool": lambda rect: path(disc(*rect.centre, min(rect.width, rect.height) // 2), _CLOTH),
    "chairs": lambda rect: "".join(map(_seat, chairs(rect))),
    "bench": lambda rect: rounded(rect, 5, _CLOTH),
    "pile": _shelf,
    "bed": _bed,
    "round": _round,
    "plant": _plant,
    "fence": _fence,
    "hung": lambda rect: path(box(*rect)),
    "clock": lambda rect: path(box(*rect)),
    "above": lambda rect: path(box(*rect), _OVERHEAD),
    "pendant": _pendant,
    "skylight": lambda rect: path(box(*rect), 'fill="none" stroke="#5b93bb" stroke-dasharray="7 6"'),
}
