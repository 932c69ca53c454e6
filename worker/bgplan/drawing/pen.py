"""A pen that draws one thing as the camera sees it, and the order in which things cover each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from bgplan.drawing.camera import Camera
from bgplan.drawing.geometry import Wall

Point = tuple[float, float, float]  # along, out, and up from the floor
Item = TypeVar("Item")


class Block(NamedTuple):
    start: float
    end: float
    near: float
    far: float
    bottom: float
    top: float
    tone: int = 11


def grey(tone: int) -> str:
    """From 0, which is black, to 15."""
    return f'fill="#{"0123456789abcdefff"[tone] * 3}"'


@dataclass(slots=True)
class Pen:
    """Its points are measured from one wall. What is drawn later covers what was drawn before."""

    eye: Point
    turns: int  # from the wall that the camera faces to this one
    length: int  # of the wall
    focal: int
    centre: float  # with `horizon`, where lines that run away from the camera meet
    horizon: float
    strokes: list[str] = field(default_factory=list)

    def project(self, along: float, out: float, up: float) -> tuple[int, int, float]:
        """The place in the frame, and the size there of a centimetre."""
        eye_along, eye_out, eye_up = self.eye
        across, back = (eye_out - out, eye_along - along) if self.turns & 1 else (along - eye_along, eye_out - out)
        if self.turns & 2:
            across, back = -across, -back
        scale = self.focal / back
        return round(self.centre + across * scale), round(self.horizon + (eye_up - up) * scale), scale

    def data(self, points: Iterable[Point]) -> str:
        """Path data. This is `project` again, written out, since most of a sketch's time goes here."""
        eye_along, eye_out, eye_up = self.eye
        is_sideways, sign = self.turns & 1, -1 if self.turns & 2 else 1
        focal, centre, horizon = self.focal, self.centre + 0.5, self.horizon + 0.5
        data, last_x, last_y = "", None, None
        for along, out, up in points:
            across, back = (eye_out - out, eye_along - along) if is_sideways else (along - eye_along, eye_out - out)
            scale = focal / (sign * back)
            x, y = int(centre + sign * across * scale), int(horizon + (eye_up - up) * scale)
            data += f"V{y}" if x == last_x else f"H{x}" if y == last_y else f"L{x} {y}"
            last_x, last_y = x, y
        return f"M{data[1:]}"

    def faces(self, tone: int, outlines: Iterable[Sequence[Point]], extra: str = "") -> None:
        if data := "z".join(map(self.data, outlines)):
            self.strokes.append(f'<path {grey(tone)}{extra} d="{data}z"/>')

    def lines(self, lines: Iterable[Sequence[Point]], extra: str = "") -> None:
        if data := "".join(map(self.data, lines)):
            self.strokes.append(f'<path{extra} d="{data}"/>')

    def panels(self, tone: int, out: float, panels: Iterable[tuple[float, float, float, float]]) -> None:
        """Upright rectangles that lie along the wall, each as its start, end, bottom and top."""
        self.faces(tone, (upright(start, end, out, bottom, top) for start, end, bottom, top in panels))

    def block(self, block: Block) -> None:
        start, end, near, far, bottom, top, tone = block
        along, out, up = self.eye
        # Faces square to the camera are lighter than those that run away from it.
        sideways = self.turns & 1
        if not bottom <= up <= top:
            self.faces(tone + 2 if up > top else tone - 3, [level(start, end, near, far, top if up > top else bottom)])
        if not start <= along <= end:
            edge = start if along < start else end
            self.faces(
                tone - 1 + sideways, [((edge, near, bottom), (edge, far, bottom), (edge, far, top), (edge, near, top))]
            )
        if not near <= out <= far:
            self.faces(tone - sideways, [upright(start, end, near if out < near else far, bottom, top)])

    def blocks(self, blocks: Sequence[Block]) -> None:
        for block in far_to_near(self.eye, [(block, block) for block in blocks]):
            self.block(block)

    def drum(
        self, along: float, out: float, radii: tuple[float, float], heights: tuple[float, float], tone: int
    ) -> None:
        """An upright cylinder or cone, by the radius and height of its foot and its head."""
        (x, foot, scale), (_, head, _) = (self.project(along, out, up) for up in heights)
        low, high = (max(1, round(radius * scale)) for radius in radii)
        sag, bulge = (
            max(1, round(abs(y - self.horizon) * radius * scale / self.focal))
            for y, radius in zip((foot, head), radii, strict=True)
        )
        self.strokes.append(
            f'<path {grey(tone)} d="M{x - high} {head}L{x - low} {foot}A{low} {sag} 0 0 0 {x + low} {foot}'
            f'L{x + high} {head}A{high} {bulge} 0 0 0 {x - high} {head}"/>'
        )
        if heights[1] < self.eye[2]:
            self.strokes.append(f'<ellipse {grey(tone + 2)} cx="{x}" cy="{head}" rx="{high}" ry="{bulge}"/>')
        elif heights[0] > self.eye[2]:
            self.strokes.append(f'<ellipse {grey(15)} cx="{x}" cy="{foot}" rx="{low}" ry="{sag}"/>')


def upright(start: float, end: float, out: float, bottom: float, top: float) -> Sequence[Point]:
    return (start, out, bottom), (end, out, bottom), (end, out, top), (start, out, top)


def level(start: float, end: float, near: float, far: float, up: float) -> Sequence[Point]:
    return (start, near, up), (end, near, up), (end, far, up), (start, far, up)


def pen_for(camera: Camera, wall: Wall) -> Pen:
    along, out = wall.seen(*camera.wall.point(camera.aim + camera.shift, camera.distance))
    turns = (wall.direction - camera.wall.direction) % 4
    return Pen((along, out, camera.height), turns, wall.length, camera.focal, *camera.vanishing_point)


def far_to_near(eye: Point, items: Sequence[tuple[Block, Item]]) -> list[Item]:
    """An order in which each may be painted over those before it. The blocks must not run into each other."""
    waiting, ordered = list(items), []
    while waiting:
        hindmost = (
            index
            for index, (block, _) in enumerate(waiting)
            if not any(other is not block and _may_hide(eye, block, other) for other, _ in waiting)
        )
        ordered.append(waiting.pop(next(hindmost, 0))[1])
    return ordered


def _may_hide(eye: Point, block: Block, other: Block) -> bool:
    """It cannot if a plane parts them and the eye is not on its side."""
    is_parted = False
    for axis, place in enumerate(eye):
        low, high, other_low, other_high = block[2 * axis], block[2 * axis + 1], other[2 * axis], other[2 * axis + 1]
        if high <= other_low or other_high <= low:
            if place >= high if high <= other_low else place <= low:
                return False
            is_parted = True
    return is_parted
