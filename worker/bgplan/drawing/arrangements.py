"""Arrangements as lists: capping them, changing their furniture, and saying what a camera sees."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from bgplan.drawing.measures import OVERHEAD, form_of
from bgplan.messages.arrangement import (
    LONGEST_THING_NAME,
    MOST_THINGS,
    PASSAGES,
    SIDES,
    SPOTS,
    Arrangement,
    Side,
    Spot,
    Thing,
)
from bgplan.story.ids import SetId

Item = TypeVar("Item")

MOST_PASSAGES = 16  # on one side
_LOWEST_STOREY, _HIGHEST_STOREY = -99, 999


class InFrame(NamedTuple):
    """Each runs left to right, except that what hangs over the middle comes after what stands in it."""

    facing: tuple[Thing, ...]
    left: tuple[Thing, ...]
    right: tuple[Thing, ...]
    middle: tuple[Thing, ...]


def in_frame(arrangement: Arrangement, side: Side) -> InFrame:
    """What the sketch of `side` shows. For a placed room, give the arrangement `as_built`."""
    arrangement, index = capped(arrangement), SIDES.index(side)
    row = arrangement.middle[:: 1 if side in ("front", "right") else -1]
    middle = tuple(sorted(row, key=lambda thing: form_of(thing, "middle") in OVERHEAD))
    if is_close_view(arrangement, side):
        return InFrame(tuple(central(arrangement.at(side))), (), (), middle)
    return InFrame(arrangement.at(side), arrangement.at(SIDES[index - 1]), arrangement.at(SIDES[index - 3]), middle)


def is_close_view(arrangement: Arrangement, side: Side) -> bool:
    """A camera that faces a corridor's long wall has no room to stand back and see its ends."""
    return arrangement.size == "corridor" and side in ("left", "right")


def central(row: Sequence[Item]) -> Sequence[Item]:
    """As many as a close view holds."""
    start = max(0, len(row) - MOST_THINGS) // 2
    return row[start : start + MOST_THINGS]


def capped(arrangement: Arrangement) -> Arrangement:
    """Within the limits, and with every passage in a wall."""
    if _is_plainly_capped(arrangement):
        return arrangement
    lists = {spot: list(arrangement.at(spot)) for spot in SPOTS}
    homeless = _passages(lists["middle"])
    lists["middle"] = _furniture(lists["middle"])
    for spot in SPOTS:
        lists[spot], surplus = _within_limits(lists[spot])
        homeless += surplus
    for passage in homeless[: len(SIDES) * MOST_PASSAGES]:
        if sides := [side for side in SIDES[::-1] if len(_passages(lists[side])) < MOST_PASSAGES]:
            lists[min(sides, key=lambda side: len(lists[side]))].append(trimmed(passage))
    storey = max(_LOWEST_STOREY, min(_HIGHEST_STOREY, arrangement.storey))
    return _with_lists(arrangement, lists.__getitem__).model_copy(update={"storey": storey})


def tidied(arrangement: Arrangement, leads_to: Callable[[str], SetId | None]) -> Arrangement:
    """Capped, with each `to` as a set's id. A passage to no known set is dropped, but a spare one stays."""

    def mapped(thing: Thing) -> Thing | None:
        if thing.to is None or thing.kind not in PASSAGES:
            return thing
        target = leads_to(thing.to)
        return None if target is None else thing.model_copy(update={"to": target})

    return capped(_with_lists(arrangement, lambda spot: list(filter(None, map(mapped, arrangement.at(spot))))))


def with_furniture(arrangement: Arrangement | None, furniture: Arrangement) -> Arrangement:
    """The size, storey and passages of `arrangement`, if there is one, and the rest of `furniture`."""
    if arrangement is None:
        return capped(furniture)
    shell = capped(arrangement)
    return capped(_with_lists(shell, lambda spot: _refurnished(shell.at(spot), furniture.at(spot))))


def without_furniture(arrangement: Arrangement) -> Arrangement:
    return capped(_with_lists(arrangement, lambda spot: _passages(arrangement.at(spot))))


def _refurnished(old: Sequence[Thing], new: Sequence[Thing]) -> list[Thing]:
    """The old passages stand where the new list has them, or else as far along the row as they stood."""
    passages, row = _passages(old), _furniture(new)
    if len(passages) == len(_passages(new)):
        remaining = iter(passages)
        return [next(remaining) if thing.kind in PASSAGES else thing for thing in new]
    places = [((index + 0.5) / len(old), thing) for index, thing in enumerate(old) if thing.kind in PASSAGES]
    places += [((index + 0.5) / len(row), thing) for index, thing in enumerate(row)]
    return [thing for _, thing in sorted(places, key=lambda place: place[0])]


def _is_plainly_capped(arrangement: Arrangement) -> bool:
    return (
        _LOWEST_STOREY <= arrangement.storey <= _HIGHEST_STOREY
        and not _passages(arrangement.middle)
        and all(len(arrangement.at(spot)) <= MOST_THINGS for spot in SPOTS)
        and all(trimmed(thing) is thing for thing in arrangement.things)
    )


def _within_limits(things: Sequence[Thing]) -> tuple[list[Thing], list[Thing]]:
    """What one list may hold, and the passages that are left over."""
    kept, surplus, room_for = [], [], {True: MOST_PASSAGES, False: MOST_THINGS}
    for thing in things:
        is_passage = thing.kind in PASSAGES
        if room_for[is_passage]:
            room_for[is_passage] -= 1
            kept.append(trimmed(thing))
        elif is_passage:
            surplus.append(thing)
    return kept, surplus


def trimmed(thing: Thing) -> Thing:
    name = " ".join(thing.name.split())[:LONGEST_THING_NAME].rstrip() or thing.kind.replace("_", " ")
    to = thing.to if thing.kind in PASSAGES else None
    return thing if (name, to) == (thing.name, thing.to) else thing.model_copy(update={"name": name, "to": to})


def _passages(things: Sequence[Thing]) -> list[Thing]:
    return [thing for thing in things if thing.kind in PASSAGES]


def _furniture(things: Sequence[Thing]) -> list[Thing]:
    return [thing for thing in things if thing.kind not in PASSAGES]


def _with_lists(arrangement: Arrangement, things_at: Callable[[Spot], Sequence[Thing]]) -> Arrangement:
    return arrangement.model_copy(update={spot: tuple(things_at(spot)) for spot in SPOTS})
