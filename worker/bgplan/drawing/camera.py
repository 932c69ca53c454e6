"""Where the camera stands for a sketch. It is level and square to the wall, so upright lines stay upright."""

from collections.abc import Sequence
from typing import NamedTuple

from bgplan.drawing.furnishing import Piece
from bgplan.drawing.geometry import Rect, Wall
from bgplan.drawing.measures import AISLE, FLAT, OVERHEAD
from bgplan.messages.arrangement import RoomSize, Side

FRAME = Rect(0, 0, 960, 540)
_CENTRE_X, _CENTRE_Y = 480, 256  # where the centre of the wall is seen
_REACH = 435  # from there, sideways, within which a thing is well in frame
_HIGH_UP = ("high_window", "above", *OVERHEAD)


class Stage(NamedTuple):
    ceiling: int
    camera_height: int
    focal: int  # in the frame's units: 750 is a 28 mm lens


# A large room is seen from higher up and with a longer lens, or its things would be specks along the horizon.
STAGES: dict[RoomSize, Stage] = {
    "tiny": Stage(250, 155, 660),
    "small": Stage(260, 160, 720),
    "medium": Stage(280, 172, 820),
    "large": Stage(340, 230, 1050),
    "huge": Stage(500, 330, 1150),
    "corridor": Stage(260, 155, 720),
}


class Camera(NamedTuple):
    wall: Wall
    aim: int  # the place along the wall that is in the centre of the frame
    shift: int  # how far to the right of that it stands
    distance: int  # it may stand beyond the opposite wall, which is then taken away, as on a stage
    ceiling: int
    height: int
    focal: int

    @property
    def vanishing_point(self) -> tuple[float, float]:
        scale = self.focal / self.distance
        return _CENTRE_X + self.shift * scale, _CENTRE_Y - (self.height - self.ceiling / 2) * scale


def camera_for(wall: Wall, side: Side, stage: Stage, pieces: Sequence[Piece], is_close: bool) -> Camera:
    """As near as shows the whole wall, and at least half of each piece. If `is_close`, the wall's ends may be cut."""
    seen = [(piece, wall.seen_rect(piece.floor)) for piece in pieces]
    left, right = 0, wall.length
    if is_close:
        left = min((floor.left for _, floor in seen), default=wall.length // 2)
        right = max((floor.right for _, floor in seen), default=wall.length // 2)
    aim = (left + right) // 2
    # From the side, the things in the middle stand one behind another, so the camera steps to the right of them.
    is_end_on = side in ("left", "right") and any(piece.spot == "middle" for piece in pieces)
    shift = wall.length // 2 + min(wall.length // 6, wall.length // 2 - AISLE, 200) - aim if is_end_on else 0
    distance = stage.focal * max((right - left) / (850 if is_close else 720), stage.ceiling / 330)
    points = []
    for piece, floor in seen:
        if piece.spot != side:
            is_central, out = piece.spot == "middle", floor.centre[1]
            # The lower half of what stands on the floor may be cut, and nothing that is high up.
            distance = max(distance, out + (stage.camera_height - 30) * stage.focal / 330)
            if piece.form in _HIGH_UP:
                distance = max(distance, out + (stage.ceiling - stage.camera_height) * stage.focal / 190)
            distance = max(distance, floor.bottom + (stage.focal / 2 if is_central else 60))
            edges = (floor.left, floor.right) if is_central or piece.form in FLAT else floor.centre[:1]
            points += [(edge - aim - shift, out) for edge in edges]
    while any(abs(shift / distance + x / (distance - out)) * stage.focal > _REACH for x, out in points):
        distance *= 1.02
    return Camera(wall, aim, shift, round(distance), *stage)
