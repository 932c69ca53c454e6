"""The marks that stand upright on a floor plan, and finding a clear place for one."""

from collections.abc import Iterable, Sequence

from bgplan.drawing.geometry import Rect, around
from bgplan.drawing.numerals import numeral, numeral_width
from bgplan.drawing.svg import disc, group, path, rounded, text
from bgplan.drawing.symbols import INK, LINE

MARKS = 'fill="none" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"'  # for the group that holds them
BADGE, TAG = 28, 36  # a radius, and a height
_BLUE, _RED = "#22679f", "#d2432a"


def badge(area: int, x: int, y: int, turns: int | None) -> str:
    """A room's number. If the room has sides, it points to the front."""
    height = min(26, 20 * 40 // numeral_width(str(area), 20))
    if turns is None:
        shape = path(disc(x, y, BADGE), f'fill="{INK}"')
    else:
        shape = path(
            "M0-40L20-20A28 28 0 1 1-20-20z", f'fill="{INK}" transform="translate({x} {y})rotate({90 * turns})"'
        )
    return shape + numeral(str(area), x, y, height, "#fff")


def tag_width(number: str) -> int:
    return numeral_width(number, 18) + 42


def tag(number: str, x: int, y: int) -> str:
    """The number that a door bears."""
    rect = around(x, y, tag_width(number), TAG)
    return (
        rounded(rect, TAG // 2, f'fill="#fff" stroke="{_BLUE}" stroke-width="2"')
        + path(f"M{rect.left + 12} {y - 7}l10 7-10 7z", f'fill="{_BLUE}"')
        + numeral(number, x + 8, y, 18, _BLUE)
    )


def storey_mark(storey: int, x: int, y: int) -> str:
    """A stack of floors, and the number."""
    stack = path(f"M{x} {y - 7}l20-11 20 11-20 11zm0 8l20 11 20-11m-40 8l20 11 20-11", f'stroke="{LINE}"')
    return stack + numeral(str(storey), x + 56 + numeral_width(str(storey), 32) // 2, y, 32, LINE)


def camera(initial: str, x: int, y: int, direction: int) -> str:
    lens = path("M0-12L-30-58A66 66 0 0 1 30-58z", f'fill="{_RED}" opacity=".17"') + path("M0-8l-13-21h26z")
    body = group(f'transform="translate({x} {y})rotate({90 * direction})"', lens) + path(disc(x, y, 17))
    letter = text(initial, x, y + 7, 'fill="#fff" font-size="19" font-weight="700" text-anchor="middle"')
    return group(f'fill="{_RED}"', body) + letter


def clearest(places: Iterable[Rect], taken: Sequence[Rect]) -> Rect:
    """The first that is clear, or else the one that is covered least."""
    covered = []
    for place in places:
        area = sum(place.shared_area(other) for other in taken)
        if not area:
            return place
        covered.append((area, place))
    return min(covered, key=lambda entry: entry[0])[1]
