"""Numbers as strokes, because a rasteriser that has no fonts drops text silently."""

from bgplan.drawing.svg import path

# Each is 12 wide and 20 high. It starts with a move from its top left corner, and has only relative commands.
_GLYPHS = {
    "0": ((6, 0), "c-8 0-8 20 0 20s8-20 0-20"),
    "1": ((2, 4), "l5-4v20"),
    "2": ((0, 5), "c1-7 12-6 11 1c0 4-6 8-11 14h12"),
    "3": ((1, 3), "c4-6 12-2 10 3q-1 3-6 3c9 0 9 11 1 11q-4 0-6-3"),
    "4": ((9, 20), "v-20l-9 14h13"),
    "5": ((11, 0), "h-9l-1 9c13-5 14 11 5 11q-4 0-6-3"),
    "6": ((10, 0), "c-12 0-13 20-4 20c8 0 7-12 0-12q-4 0-6 4"),
    "7": ((0, 0), "h12l-8 20"),
    "8": ((6, 9), "c-7 0-7-9 0-9s7 9 0 9c-8 0-8 11 0 11s8-11 0-11"),
    "9": ((2, 20), "c12 0 13-20 4-20c-8 0-7 12 0 12q4 0 6-4"),
    "-": ((2, 11), "h9"),
    "+": ((0, 10), "h12m-6-6v12"),
}
_ADVANCE = 17


def numeral_width(number: str, height: int) -> int:
    return (len(number) * _ADVANCE - 5) * height // 20


def numeral(number: str, x: int, y: int, height: int, colour: str) -> str:
    """Centred on the point. It belongs in a group with no fill and round caps."""
    left = (5 - len(number) * _ADVANCE) // 2
    glyphs = (_GLYPHS[digit] for digit in number)
    data = "".join(f"M{left + index * _ADVANCE + x} {y - 10}{rest}" for index, ((x, y), rest) in enumerate(glyphs))
    return path(data, f'stroke="{colour}" transform="translate({x} {y})scale({height / 20:g})"')
