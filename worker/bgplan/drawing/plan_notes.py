"""Names and cameras on a floor plan, each where it covers least."""

from collections.abc import Collection, Iterator, Mapping

from bgplan.drawing import marks
from bgplan.drawing.furnishing import Piece
from bgplan.drawing.geometry import Rect, around, floor_of, wall_of
from bgplan.drawing.measures import LANDING, OVERHEAD
from bgplan.drawing.notes import Words
from bgplan.drawing.plan_rooms import Shown, is_drawn_here
from bgplan.drawing.svg import group, text, text_width
from bgplan.messages.arrangement import SIDES, Side
from bgplan.story.ids import SetId

SIZE, _LINE = 21, 23
_IN_THE_WALL = ("window", "high_window", "view", "door", "opening", "hung", "clock", "fence")
_UNNAMED = ("door", "opening", "stairs")  # the symbol says as much


def cameras_of(shown: Shown, sides: Collection[Side], words: Words, taken: list[Rect]) -> str:
    """Each stands back from the side that it faces. Their places are added to `taken`."""
    drawn = []
    for side, initial in zip(SIDES, words.initials, strict=True):
        if side in sides:
            wall = wall_of(shown.placed, side)
            steps = [(shift, back) for shift in (0, -35, 35, -70, 70, -110, 110) for back in range(0, 300, 25)]
            steps.sort(key=lambda step: 3 * abs(step[0]) + step[1])
            spots = ((wall.length // 2 + shift, wall.across - 36 - back) for shift, back in steps)
            places = (wall.rect(along - 26, along + 26, out - 58, out + 22) for along, out in spots if out > 70)
            place = marks.clearest(places, taken)
            taken.append(place)
            seen = wall.seen_rect(place)
            drawn.append(marks.camera(initial, *wall.point(seen.centre[0], seen.bottom - 22), wall.direction))
    return "".join(drawn)


def names_of(shown: Shown, rooms: Mapping[SetId, Shown], taken: list[Rect], neighbours: list[Rect]) -> str:
    """The names of its things. Their places are added to `taken`."""
    drawn, floor = [], floor_of(shown.placed)
    walls = [wall.rect(0, wall.length, -8, 8) for wall in (wall_of(shown.placed, side) for side in SIDES)]
    for piece in sorted(shown.pieces, key=lambda piece: -piece.floor.width * piece.floor.height):
        if piece.doorway and (piece.thing.name in _UNNAMED or not is_drawn_here(shown, piece.doorway, rooms)):
            continue
        choices = {place: (lines, is_turned) for place, lines, is_turned in reversed(list(_places(shown, piece)))}
        own = piece.floor if piece.form not in OVERHEAD else None
        obstacles = [rect for rect in taken if rect != own and rect.overlaps(floor.grown(200))] + walls + neighbours
        place = marks.clearest(reversed(choices), obstacles)
        taken.append(place)
        drawn.append(label(*choices[place], place))
    return "".join(drawn)


def label(lines: list[str], is_turned: bool, place: Rect) -> str:
    x, y = place.centre
    top = y + 7 - _LINE * (len(lines) - 1) // 2
    written = "".join(text(line, x, top + _LINE * index) for index, line in enumerate(lines))
    return group(f'transform="rotate(-90 {x} {y})"', written) if is_turned else written


def wrappings(name: str) -> list[list[str]]:
    """On one line, and on two of about one length if it has a space."""
    words = name.split()
    breaks = [[" ".join(words[:index]), " ".join(words[index:])] for index in range(1, len(words))]
    return [[name], *sorted(breaks, key=lambda lines: max(text_width(line, SIZE) for line in lines))[:1]]


def _places(shown: Shown, piece: Piece) -> Iterator[tuple[Rect, list[str], bool]]:
    """Best first: on the thing, outside its wall, in front of it, and further off."""
    wall = wall_of(shown.placed, piece.spot)
    seen, sideways = wall.seen_rect(piece.floor), bool(wall.direction % 2)
    along = seen.centre[0] + (LANDING // 2 if piece.form == "stairs" else 0)
    shapes = [
        (max(text_width(line, SIZE) for line in lines) + 6, _LINE * len(lines) + 2, lines)
        for lines in wrappings(piece.thing.name)
    ]
    if piece.form not in (*_IN_THE_WALL, *OVERHEAD, "stairs", "plant"):
        for is_turned in (False, True):
            for width, height, lines in shapes:
                place = around(*piece.floor.centre, *((height, width) if is_turned else (width, height)))
                if place.width <= piece.floor.width and place.height <= piece.floor.height + 4:
                    yield place, lines, is_turned
    front = seen.bottom + (18 if piece.form == "view" else 3)
    outside, inside = (-10, -1), (front, 1)
    rows = [inside, (seen.top - 3, -1)] if piece.spot == "middle" else [inside, outside]
    if piece.form in _IN_THE_WALL[:5]:
        rows.reverse()
    for further, shift in ((0, 0), (0, -25), (0, 25), (26, 0), (0, -50), (0, 50), (48, 0), (26, -40), (26, 40)):
        for out, sign in rows:
            for is_turned in (False, True) if sideways else (False,):
                for width, height, lines in shapes:
                    reach = width if sideways and not is_turned else height
                    if reach + further <= (100 if out < 0 else 130):
                        x, y = wall.point(along + shift, out + sign * (further + reach // 2))
                        yield around(x, y, *((height, width) if is_turned else (width, height))), lines, is_turned
