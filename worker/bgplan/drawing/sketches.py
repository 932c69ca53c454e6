"""A grey perspective view of one side of a room, as SVG."""

from collections.abc import Sequence
from math import cos, sin, tau

from bgplan.drawing.arrangements import central, is_close_view
from bgplan.drawing.camera import FRAME, STAGES, Camera, camera_for
from bgplan.drawing.fixture_shapes import FIXED
from bgplan.drawing.furnishing import Piece, furnished
from bgplan.drawing.furniture_shapes import STANDING
from bgplan.drawing.geometry import Rect, around, wall_of
from bgplan.drawing.marks import clearest
from bgplan.drawing.measures import FLAT, LANDING, ROUND
from bgplan.drawing.outlines import outline
from bgplan.drawing.pen import Block, Pen, Point, far_to_near, level, pen_for, upright
from bgplan.drawing.rooms import Room
from bgplan.drawing.svg import FONTS, box, group, path, picture, rounded, text, text_width
from bgplan.messages.arrangement import SIDES, Side
from bgplan.story.layout import PlacedRoom

_SCALE = 4 / 3  # to 1280 by 720
_NAME = 17
_CIRCLE = [(cos(tau * step / 10), sin(tau * step / 10)) for step in range(10)]


def sketch(placed: PlacedRoom | None, room: Room, side: Side, labelled: bool = False) -> str | None:
    """It shows what `in_frame` lists. None outdoors, or with no arrangement."""
    if not room.indoor or room.arrangement is None:
        return None
    placed = placed or outline(room)
    wall, behind = wall_of(placed, side), SIDES[SIDES.index(side) - 2]
    pieces = framed = [piece for piece in furnished(placed, room.arrangement) if piece.spot != behind]
    if is_close := is_close_view(room.arrangement, side):
        facing, middle = ([piece for piece in pieces if piece.spot == spot] for spot in (side, "middle"))
        framed = [*central(facing), *middle]
    camera = camera_for(wall, side, STAGES[room.arrangement.size], framed, is_close)
    pen = pen_for(camera, wall)
    seen = [(piece, wall.seen_rect(piece.floor)) for piece in pieces]
    seen = [(piece, floor) for piece, floor in seen if not is_close or _is_in_view(pen, floor)]
    _shell(pen, camera)
    pen.faces(
        0, [_shadow(piece, floor) for piece, floor in seen if piece.form in STANDING], ' opacity=".13" stroke="none"'
    )
    solids = [(_bulk(piece, floor, camera.ceiling), piece) for piece, floor in seen if piece.form not in FLAT]
    names = []
    for piece in [piece for piece, _ in seen if piece.form in FLAT] + far_to_near(pen.eye, solids):
        own_wall = wall_of(placed, piece.spot)
        own_pen = pen_for(camera, own_wall)
        place = _draw(own_pen, piece, own_wall.seen_rect(piece.floor), camera.ceiling)
        pen.strokes += own_pen.strokes
        if labelled and piece in framed:
            names.append((piece.thing.name, place))
    lines = 'fill="none" stroke="#333" stroke-width="1.1" stroke-linejoin="round"'
    return picture(FRAME, _SCALE, group(lines, "".join(pen.strokes)) + _labels(names))


def _is_in_view(pen: Pen, floor: Rect) -> bool:
    if floor.bottom > pen.eye[1] - 50:
        return False
    return pen.project(floor.right, floor.top, 0)[0] > 0 and pen.project(floor.left, floor.top, 0)[0] < FRAME.right


def _shell(pen: Pen, camera: Camera) -> None:
    width, ceiling = camera.wall.length, camera.ceiling
    # Near enough for the walls, the floor and the ceiling to run out of the frame.
    near = camera.distance - 110
    pen.strokes.append(path(box(*FRAME), 'fill="#f7f7f7" stroke="none"'))
    pen.faces(12, [level(0, width, 0, near, 0)])
    tile = max(60, camera.distance // 16)
    across = [((0, out, 0), (width, out, 0)) for out in range(tile, camera.distance * 2 // 3, tile)]
    alongs = range(camera.aim - 7 * tile, camera.aim + 8 * tile, tile)
    away = [((along, 0, 0), (along, near, 0)) for along in alongs if 0 < along < width]
    pen.lines(across + away, ' stroke="#bbb"')
    pen.faces(
        13, [((along, 0, 0), (along, near, 0), (along, near, ceiling), (along, 0, ceiling)) for along in (0, width)]
    )
    pen.faces(14, [upright(0, width, 0, 0, ceiling)])
    rails = [((0, near, up), (0, 0, up), (width, 0, up), (width, near, up)) for up in (10, ceiling - 8)]
    pen.lines(rails, ' stroke="#aaa"')


def _shadow(piece: Piece, floor: Rect) -> Sequence[Point]:
    if piece.form not in ROUND:
        return level(floor.left - 3, floor.right + 3, floor.top, floor.bottom + 3, 0)
    (along, out), radius = floor.centre, floor.width / 2
    return [(along + radius * x, out + radius * y, 0) for x, y in _CIRCLE]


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
