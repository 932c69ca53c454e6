"""How large things are, in centimetres, and how a row of them shares a wall."""

from collections.abc import Sequence
from typing import NamedTuple

from bgplan.drawing.geometry import Rect
from bgplan.messages.arrangement import Spot, Thing

GAP = 10  # the least between two things, or a thing and a corner
DEEPEST = 100  # no thing, and no doorway's clear floor, comes further out from its wall
AISLE = DEEPEST + GAP  # from a wall to what stands in the middle
LANDING = 60  # the clear floor where stairs begin, which is part of their width


class Measure(NamedTuple):
    least: int  # width
    usual: int
    most: int
    depth: int


# By form, which is a thing's kind or a common variety of it.
MEASURES = {
    "door": Measure(90, 90, 90, 90),
    "opening": Measure(130, 130, 130, 70),
    "stairs": Measure(260, 260, 260, 90),
    "window": Measure(60, 130, 220, 12),
    "high_window": Measure(50, 110, 180, 12),
    "view": Measure(80, 220, 480, 28),
    "low": Measure(55, 140, 260, 60),
    "tall": Measure(55, 100, 130, 60),
    "shelf": Measure(55, 120, 240, 40),
    "table": Measure(70, 140, 220, 75),
    "round_table": Measure(70, 100, 100, 100),
    "seat": Measure(80, 150, 210, 70),
    "chair": Measure(46, 50, 50, 50),
    "stool": Measure(34, 38, 38, 38),
    "chairs": Measure(80, 120, 200, 48),
    "bench": Measure(80, 150, 260, 42),
    "pile": Measure(55, 110, 170, 55),
    "bed": Measure(160, 200, 200, 100),
    "round": Measure(45, 70, 70, 70),
    "plant": Measure(45, 65, 65, 65),
    "fence": Measure(70, 220, 520, 20),
    "hung": Measure(40, 70, 110, 16),
    "clock": Measure(36, 40, 40, 16),
    "above": Measure(50, 120, 240, 40),
    "pendant": Measure(20, 50, 50, 50),
    "skylight": Measure(20, 120, 180, 90),
}
FLAT = ("door", "opening", "window", "high_window", "view", "hung", "clock", "skylight")
ROUND = ("round", "stool", "round_table", "plant", "pendant")
OVERHEAD = ("pendant", "skylight")
_IN_THE_MIDDLE = {
    "hung": "pendant",
    "above": "pendant",
    "window": "skylight",
    "high_window": "skylight",
    "view": "skylight",
}
# By the last word of a name, for things that their kind's usual shape would misrepresent.
_VARIETIES = {
    ("seat", "chair"): "chair",
    ("seat", "armchair"): "chair",
    ("seat", "stool"): "stool",
    ("seat", "chairs"): "chairs",
    ("seat", "stools"): "chairs",
    ("seat", "seats"): "chairs",
    ("seat", "bench"): "bench",
    ("seat", "benches"): "bench",
    ("round", "table"): "round_table",
    ("round", "tables"): "round_table",
    ("hung", "clock"): "clock",
    **{(kind, word): "pile" for kind in ("low", "tall") for word in ("boxes", "crates", "sacks", "cartons")},
}


def form_of(thing: Thing, spot: Spot) -> str:
    if spot == "middle" and thing.kind in _IN_THE_MIDDLE:
        return _IN_THE_MIDDLE[thing.kind]
    words = thing.name.lower().split() or [""]
    if thing.kind == "table" and "round" in words:
        return "round_table"
    return _VARIETIES.get((thing.kind, words[-1]), thing.kind)


def chairs(floor: Rect) -> list[Rect]:
    """The single ones of a row, which runs from left to right."""
    count = max(2, floor.width // 58)
    width = min(46, floor.width // count - 4)
    lefts = (floor.left + (floor.width - width) * index // (count - 1) for index in range(count))
    return [floor._replace(left=left, right=left + width) for left in lefts]


def least_length(row: Sequence[Measure]) -> int:
    return sum(measure.least + GAP for measure in row) + GAP if row else 0


def spread(row: Sequence[Measure], start: int, end: int) -> list[tuple[int, int]]:
    """Where each of a row begins and ends. There must be `least_length` for it."""
    if not row:
        return []
    space = end - start - GAP * (len(row) + 1)
    least, usual, most, _ = zip(*row, strict=True)
    # Things shrink before they crowd a wall, and grow so that a long one is not left bare.
    if sum(usual) > space * 9 // 10:
        widths = _widths(least, usual, space * 9 // 10)
    else:
        widths = _widths(usual, most, space // 2)
    slack, spans = space - sum(widths), []
    for index, width in enumerate(widths):
        left = start + GAP + slack * (4 * index + 3) // (4 * len(row) + 2)
        spans.append((left, left + width))
        start += width + GAP
    return spans


def _widths(narrow: Sequence[int], wide: Sequence[int], total: int) -> list[int]:
    give = sum(wide) - sum(narrow)
    extra = max(0, min(give, total - sum(narrow)))
    return [low + (high - low) * extra // (give or 1) for low, high in zip(narrow, wide, strict=True)]
