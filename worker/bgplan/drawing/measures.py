"""How large things are, in centimetres, and how a row of them shares a wall."""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
    "view": Measure(80, 220, 480, 12),
    "low": Measure(55, 140, 260, 60),
    "tall": Measure(55, 100, 130, 60),
    "shelf": Measure(55, 120, 240, 40),
    "table": Measure(70, 140, 220, 75),
    "round_table": Measure(70, 100, 100, 100),
    "seat": Measure(80, 150, 210, 70),
    "chair": Measure(46, 50, 50, 50),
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
OVERHEAD = ("pendant", "skylight")
_IN_THE_MIDDLE = {
    "hung": "pendant",
    "above": "pendant",
    "window": "skylight",
    "high_window": "skylight",
    "view": "skylight",
}
_VARIETIES = {
    "seat": (re.compile(r"(chair|stool)$", re.IGNORECASE), "chair"),
    "round": (re.compile(r"\btables?$", re.IGNORECASE), "round_table"),
    "table": (re.compile(r"\bround\b", re.IGNORECASE), "round_table"),
    "hung": (re.compile(r"\bclock$", re.IGNORECASE), "clock"),
}


def form_of(thing: Thing, spot: Spot) -> str:
    if spot == "middle" and thing.kind in _IN_THE_MIDDLE:
        return _IN_THE_MIDDLE[thing.kind]
    variety = _VARIETIES.get(thing.kind)
    return variety[1] if variety and variety[0].search(thing.name) else thing.kind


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
