"""One room on a floor plan: its things, its doorways and the numbers that they bear."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bgplan.drawing import marks, symbols
from bgplan.drawing.doorways import counterpart
from bgplan.drawing.furnishing import Piece, furnished
from bgplan.drawing.geometry import Rect, around, floor_of, wall_of
from bgplan.drawing.ground import Ground
from bgplan.drawing.measures import LANDING, MEASURES, OVERHEAD
from bgplan.drawing.rooms import Room
from bgplan.drawing.svg import group
from bgplan.messages.arrangement import SIDES
from bgplan.story.ids import SetId
from bgplan.story.layout import Doorway, Layout, PlacedRoom

INDOORS, PLAIN, OUTDOORS = "#faf6ee", "#f1efea", "#edf3e6"
_MOST_TAGS = 3  # at one doorway
# Steps from a room's centre, nearest first.
_STEPS = sorted(((x, y) for x in range(-4, 5) for y in range(-4, 5)), key=lambda step: step[0] ** 2 + step[1] ** 2)


@dataclass(frozen=True, slots=True)
class Shown:
    """A room at its place on the page."""

    room: Room
    placed: PlacedRoom
    pieces: list[Piece]

    @property
    def colour(self) -> str:
        return OUTDOORS if not self.room.indoor else INDOORS if self.room.arrangement else PLAIN


def shown_at(placed: PlacedRoom, room: Room) -> Shown:
    """The windows and spare doors that an outdoor set sees are in the walls of other rooms, which draw their own."""

    def is_in_a_facade(piece: Piece) -> bool:
        return piece.form in ("window", "high_window") or (piece.form == "door" and piece.thing.to is None)

    pieces = furnished(placed, room.arrangement)
    return Shown(room, placed, [piece for piece in pieces if room.indoor or not is_in_a_facade(piece)])


def things_of(shown: Shown, rooms: Mapping[SetId, Shown], page: Ground) -> str:
    """For a group with a white fill and thin lines, over the walls."""
    drawn: defaultdict[str, list[str]] = defaultdict(list)
    for piece in sorted(shown.pieces, key=lambda piece: piece.form not in OVERHEAD):
        rect = wall_of(shown.placed, piece.spot).seen_rect(piece.floor)
        rect = rect._replace(top=max(rect.top, symbols.HALF_WALL))
        if piece.form == "stairs" and piece.doorway:
            drawing = symbols.stairs(rect, piece.doorway.climb)
        elif piece.doorway:
            drawing = _door(shown, piece.doorway, rooms, page)
        else:
            drawing = symbols.symbol(piece.form, rect)
            if piece.form == "view" and shown.room.indoor:
                drawing += symbols.symbol("window", rect)
        drawn["front" if piece.spot == "middle" else piece.spot].append(drawing)
    groups = []
    for side in SIDES:
        wall = wall_of(shown.placed, side)
        x, y = wall.point(0)
        turn = f"rotate({90 * wall.direction})" if wall.direction else ""
        groups.append(group(f'transform="translate({x} {y}){turn}"', "".join(drawn[side])))
    return "".join(groups)


def far_side(shown: Shown, doorway: Doorway, rooms: Mapping[SetId, Shown]) -> tuple[Shown, Doorway] | None:
    other = rooms.get(doorway.to) if doorway.to else None
    far = other and counterpart(shown.room.set, shown.placed, doorway, other.placed)
    return (other, far) if other and far else None


def is_drawn_here(shown: Shown, doorway: Doorway, rooms: Mapping[SetId, Shown]) -> bool:
    """A door that two rooms share is drawn once: indoors, and in the smaller room."""

    def claim(owner: Shown, end: Doorway) -> tuple[bool, bool, int, int]:
        return end.kind != "door", not owner.room.indoor, owner.placed.width * owner.placed.depth, owner.placed.area

    far = far_side(shown, doorway, rooms)
    return far is None or claim(shown, doorway) < claim(*far)


def _door(shown: Shown, doorway: Doorway, rooms: Mapping[SetId, Shown], page: Ground) -> str:
    if not is_drawn_here(shown, doorway, rooms):
        return ""
    wall, half = wall_of(shown.placed, doorway.side), MEASURES[doorway.kind].usual // 2
    start, end = doorway.offset - half, doorway.offset + half
    if far_side(shown, doorway, rooms):
        gap = symbols.threshold(start, end, shown.colour)
    else:
        behind = page.within(wall.rect(start, end, -symbols.HALF_WALL, 0))
        gap = symbols.sill(start, end, any(rooms[other].room.indoor for other in behind))
    if doorway.kind == "opening":
        return gap + symbols.lintel(start, end)
    return gap + symbols.swing(start, end, 2 * doorway.offset < wall.length)


def tags_of(shown: Shown, rooms: Mapping[SetId, Shown], layout: Layout, page: Ground) -> Iterator[tuple[str, Rect]]:
    """The numbers that its doorways bear: outside the wall, unless another room is there."""
    borne: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for doorway in shown.placed.doorways:
        if doorway.to and doorway.to in layout and not far_side(shown, doorway, rooms):
            borne[doorway.side, doorway.offset].add(layout[doorway.to].area)
    for piece in shown.pieces:
        if not piece.doorway or not (areas := sorted(borne[piece.doorway.side, piece.doorway.offset])):
            continue
        numbers = [str(area) for area in areas]
        if len(numbers) > _MOST_TAGS:
            numbers[_MOST_TAGS - 1 :] = [f"+{len(numbers) - _MOST_TAGS + 1}"]
        wall, width = wall_of(shown.placed, piece.spot), max(map(marks.tag_width, numbers))
        height = (marks.TAG + 2) * len(numbers)
        out = (width if wall.direction % 2 else height) // 2 + 12
        along = piece.doorway.offset + (LANDING // 2 if piece.form == "stairs" else 0)
        place = around(*wall.point(along, -out), width, height)
        if not page.is_free(place.grown(4)):
            place = around(*wall.point(piece.start + 20 if piece.form == "stairs" else along, out), width, height)
        for index, number in enumerate(numbers):
            y = place.top + (marks.TAG + 2) * index + marks.TAG // 2
            yield number, around(place.centre[0], y, width, marks.TAG)


def central_places(placed: PlacedRoom, width: int, height: int) -> Iterator[Rect]:
    """For a mark of this size, from the room's centre outwards."""
    x, y = floor_of(placed).centre
    across, down = max(0, placed.width - width - 30), max(0, placed.depth - height - 30)
    for column, row in _STEPS:
        yield around(x + min(across, 640) * column // 8, y + min(down, 520) * row // 8, width, height)
