"""Names and cameras on a floor plan, each where it covers least."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from bgplan.drawing import marks
from bgplan.drawing.furnishing import Piece
from bgplan.drawing.geometry import Rect, around, wall_of
from bgplan.drawing.measures import LANDING, OVERHEAD
from bgplan.drawing.notes import Words
from bgplan.drawing.plan_rooms import Shown, is_drawn_here
from bgplan.drawing.svg import group, text, text_width
from bgplan.drawing.symbols import HALF_WALL
from bgplan.messages.arrangement import SIDES, Side
from bgplan.story.ids import SetId

SIZE, _LINE = 21, 23
_SEEN_FROM_OUTSIDE = ("window", "high_window", "view", "door", "opening")
_WRITTEN_ON = ("low", "tall", "shelf", "table", "round_table", "seat", "bench", "bed", "above", "door")
# The strips of a symbol that have lines in them: at its left, along its wall, and along its front.
_CLUTTERED = {"bed": (74, 0, 0), "seat": (0, 26, 0), "low": (0, 0, 9), "door": (0, 0, 22)}
# Away from a thing, and along its wall.
_STEPS = (
    (0, 0),
    (0, -25),
    (0, 25),
    (26, 0),
    (0, -50),
    (0, 50),
    (48, 0),
    (26, -40),
    (26, 40),
    (0, -90),
    (0, 90),
    (74, 0),
)
_SWING = 68  # the side of the square that fits within a door's arc
_UNNAMED = ("door", "opening", "stairs")  # the symbol says as much


class _Place(NamedTuple):
    rect: Rect
    lines: list[str]
    is_turned: bool


def cameras_of(shown: Shown, sides: Collection[Side], words: Words, taken: list[Rect]) -> str:
    """Each stands back from the side that it faces. Their places are added to `taken`."""
    drawn = []
    for side, initial in zip(SIDES, words.initials, strict=True):
        if side in sides:
            wall = wall_of(shown.placed, side)
            steps = [(shift, back) for shift in (0, -35, 35, -70, 70, -110, 110) for back in range(0, 300, 25)]
            steps.sort(key=lambda step: 2 * abs(step[0]) + step[1])
            spots = ((wall.length // 2 + shift, wall.across - 36 - back) for shift, back in steps)
            places = (wall.rect(along - 26, along + 26, out - 58, out + 22) for along, out in spots if out > 70)
            place = marks.clearest(places, taken)
            taken.append(place)
            seen = wall.seen_rect(place)
            drawn.append(marks.camera(initial, *wall.point(seen.centre[0], seen.bottom - 22), wall.direction))
    return "".join(drawn)


def names_of(shown: Shown, rooms: Mapping[SetId, Shown], taken: list[Rect], neighbours: list[Rect]) -> str:
    """The names of its things. Their places are added to `taken`."""
    drawn, overhead = [], [piece.floor for piece in shown.pieces if piece.form in OVERHEAD]
    walls = [wall.rect(0, wall.length, -8, 8) for wall in (wall_of(shown.placed, side) for side in SIDES)]
    for piece in sorted(shown.pieces, key=lambda piece: -piece.floor.width * piece.floor.height):
        if piece.doorway and (piece.thing.name in _UNNAMED or not is_drawn_here(shown, piece.doorway, rooms)):
            continue
        places = list(_places(shown, piece))
        # A name may be written on its own thing, and under what hangs over that.
        ignored = [piece.floor, *overhead] if piece.form in (*_WRITTEN_ON, "opening") else []
        obstacles = [rect for rect in taken if rect not in ignored] + walls + neighbours
        chosen = marks.clearest((place.rect for place in places), obstacles)
        taken.append(chosen)
        drawn.append(label(*next(place for place in places if place.rect == chosen)))
    return "".join(drawn)


def label(place: Rect, lines: list[str], is_turned: bool = False) -> str:
    x, y = place.centre
    top = y + 7 - _LINE * (len(lines) - 1) // 2
    written = "".join(text(line, x, top + _LINE * index) for index, line in enumerate(lines))
    return group(f'transform="rotate(-90 {x} {y})"', written) if is_turned else written


def wrappings(name: str) -> list[list[str]]:
    """On one line, and on two of about one length if it has a space."""
    words = name.split()
    breaks = [[" ".join(words[:index]), " ".join(words[index:])] for index in range(1, len(words))]
    return [[name], *sorted(breaks, key=lambda lines: max(text_width(line, SIZE) for line in lines))[:1]]


def _places(shown: Shown, piece: Piece) -> Iterator[_Place]:
    """Best first: on the thing, beside it, and further off."""
    wall = wall_of(shown.placed, piece.spot)
    seen, sideways = wall.seen_rect(piece.floor), bool(wall.direction % 2)
    shapes = []
    for is_turned, lines in product((False, True), wrappings(piece.thing.name)):
        width, height = max(text_width(line, SIZE) for line in lines) + 4, _LINE * len(lines) + 2
        shapes.append(((height, width) if is_turned else (width, height), lines, is_turned))
    if piece.form in _WRITTEN_ON:
        left, near, far = _CLUTTERED.get(piece.form, (0, 0, 0))
        top = wall.rect(seen.left + left, seen.right, max(seen.top + near, HALF_WALL), seen.bottom - far)
        for (width, height), lines, is_turned in shapes:
            is_in_swing = piece.form != "door" or max(width, height) <= _SWING
            if width <= top.width and height <= top.height and is_in_swing:
                yield _Place(around(*top.centre, width, height), lines, is_turned)
    along = seen.centre[0] + (LANDING // 2 if piece.form == "stairs" else 0)
    outside, inside = (-10, -1), (12 if piece.form == "opening" else seen.bottom + 3, 1)
    rows = [inside, (seen.top - 3, -1) if piece.spot == "middle" else outside]
    if piece.form in _SEEN_FROM_OUTSIDE:
        rows.reverse()
    for (further, shift), (out, sign), (size, lines, is_turned) in product(_STEPS, rows, shapes):
        reach = size[0 if sideways else 1]
        if (sideways or not is_turned) and (reach + further <= 106 or (out > 0 and reach <= 130)):
            yield _Place(
                around(*wall.point(along + shift, out + sign * (further + reach // 2)), *size), lines, is_turned
            )
