"""A grey perspective view of one side of a room, as SVG."""

from collections.abc import Sequence

from bgplan.drawing.camera import CENTRE, FOCAL, FRAME, Block, Camera, Pen, far_to_near, level, pen_for, upright
from bgplan.drawing.fixture_shapes import FIXED, FLAT
from bgplan.drawing.furnishing import Piece, furnished
from bgplan.drawing.furniture_shapes import STANDING
from bgplan.drawing.geometry import Rect, Wall, around, wall_of
from bgplan.drawing.marks import clearest
from bgplan.drawing.measures import LANDING
from bgplan.drawing.outlines import outline
from bgplan.drawing.rooms import Room
from bgplan.drawing.svg import FONTS, box, group, path, picture, rounded, text, text_width
from bgplan.messages.arrangement import SIDES, RoomSize, Side
from bgplan.story.layout import PlacedRoom

_CEILINGS: dict[RoomSize, int] = {"tiny": 250, "small": 260, "medium": 280, "large": 340, "huge": 520, "corridor": 260}
_SCALE = 4 / 3  # to 1280 by 720
_NAME = 17


def sketch(placed: PlacedRoom | None, room: Room, side: Side, labelled: bool = False) -> str | None:
    """All that `in_frame` lists is in it, and nothing else. None outdoors, or with no arrangement."""
    if not room.indoor or room.arrangement is None:
        return None
    placed = placed or outline(room)
    behind, ceiling = SIDES[SIDES.index(side) - 2], _CEILINGS[room.arrangement.size]
    pieces = [piece for piece in furnished(placed, room.arrangement) if piece.spot != behind]
    camera = _camera(wall_of(placed, side), side, ceiling, pieces)
    pen = pen_for(camera, camera.wall)
    _shell(pen, camera, ceiling)
    floors = [camera.wall.seen_rect(piece.floor) for piece in pieces]
    shadows = [floor.grown(3) for piece, floor in zip(pieces, floors, strict=True) if piece.form in STANDING]
    outlines = [level(floor.left, floor.right, floor.top, floor.bottom, 0) for floor in shadows]
    pen.faces(0, outlines, ' opacity=".14" stroke="none"')
    solids = [
        (_bulk(piece, floor, ceiling), piece)
        for piece, floor in zip(pieces, floors, strict=True)
        if piece.form not in FLAT
    ]
    names = []
    for piece in [piece for piece in pieces if piece.form in FLAT] + far_to_near(pen.eye, solids):
        wall = wall_of(placed, piece.spot)
        own = pen_for(camera, wall)
        names.append((piece.thing.name, _draw(own, piece, wall.seen_rect(piece.floor), ceiling)))
        pen.strokes += own.strokes
    lines = 'fill="none" stroke="#333" stroke-width="1.1" stroke-linejoin="round"'
    return picture(FRAME, _SCALE, group(lines, "".join(pen.strokes)) + (_labels(names) if labelled else ""))


def _camera(wall: Wall, side: Side, ceiling: int, pieces: Sequence[Piece]) -> Camera:
    """As near as shows the whole wall, and at least half of each thing before it."""
    share = 0.7 if wall.length < 3 * ceiling else 0.92
    distance = max(wall.length * FOCAL / (share * FRAME.width), (ceiling - 135) * FOCAL / 200, 440)
    for piece in pieces:
        if piece.spot != side:
            floor = wall.seen_rect(piece.floor)
            offsets = [abs(edge - wall.length / 2) for edge in (floor.left, floor.right)]
            offset = max(offsets) if piece.form in FLAT or piece.spot == "middle" else sum(offsets) / 2
            nearest = 340 if piece.spot == "middle" else 50
            distance = max(distance, floor.centre[1] + max(220, offset * FOCAL / (CENTRE - 50)), floor.bottom + nearest)
    return Camera(wall, round(distance))


def _shell(pen: Pen, camera: Camera, ceiling: int) -> None:
    width = camera.wall.length
    # Near enough for the walls, the floor and the ceiling to run out of the frame.
    near = camera.distance - 110
    pen.strokes.append(path(box(*FRAME), 'fill="#f7f7f7" stroke="none"'))
    pen.faces(12, [level(0, width, 0, near, 0)])
    tile = max(60, width // 12, camera.distance // 16)
    across = [((0, out, 0), (width, out, 0)) for out in range(tile, camera.distance - 300, tile)]
    away = [((along, 0, 0), (along, near, 0)) for along in range(width // 2 % tile or tile, width, tile)]
    pen.lines(across + away, ' stroke="#bbb"')
    pen.faces(
        13, [((along, 0, 0), (along, near, 0), (along, near, ceiling), (along, 0, ceiling)) for along in (0, width)]
    )
    pen.faces(14, [upright(0, width, 0, 0, ceiling)])
    rails = [((0, near, up), (0, 0, up), (width, 0, up), (width, near, up)) for up in (10, ceiling - 8)]
    pen.lines(rails, ' stroke="#aaa"')


def _bulk(piece: Piece, floor: Rect, ceiling: int) -> Block:
    bottom, top = (0, STANDING[piece.form][1]) if piece.form in STANDING else (0 if piece.doorway else 195, ceiling)
    return Block(floor.left, floor.right, floor.top, floor.bottom, bottom, top)


def _draw(pen: Pen, piece: Piece, floor: Rect, ceiling: int) -> tuple[int, int]:
    """Returns where its name belongs."""
    along, out = floor.centre
    if piece.form in STANDING:
        shape, height = STANDING[piece.form]
        shape(pen, floor)
        return pen.project(along, out, min(height - 22, 135))[:2]
    form = piece.form
    if piece.doorway and form == "stairs":
        form, along = "stairs_down" if piece.doorway.climb < 0 else "stairs_up", along + LANDING // 2
    fixture, height = FIXED[form]
    fixture(pen, floor, ceiling)
    return pen.project(along, 0 if form in FLAT and piece.spot != "middle" else out, height % ceiling)[:2]


def _labels(names: Sequence[tuple[str, tuple[int, int]]]) -> str:
    taken: list[Rect] = []
    pills, written = [], []
    for name, (x, y) in reversed(names):
        width = text_width(name, _NAME) + 18
        x = max(width // 2 + 6, min(FRAME.right - width // 2 - 6, x))
        heights = (max(20, min(FRAME.bottom - 20, y + 15 * step)) for step in (0, -1, 1, -2, 2, -3, 3, -4, 4, -6, 6))
        place = clearest((around(x, height, width + 4, 30) for height in heights), taken)
        taken.append(place)
        pills.append(rounded(place.grown(-2), 13))
        written.append(text(name, x, place.centre[1] + 6))
    return group('fill="#fff" fill-opacity=".92" stroke="#999"', "".join(pills)) + group(
        f'fill="#24262b" font-family="{FONTS}" font-size="{_NAME}" text-anchor="middle"', "".join(written)
    )
