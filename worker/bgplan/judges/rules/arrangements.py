"""Where the things that a description names stand, and the doors to the sets that a script walks into."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from bgplan.judges.rules.addresses import Address
from bgplan.judges.rules.prose import unquoted
from bgplan.judges.rules.things import Named, things_in
from bgplan.judges.rules.vocabulary import plain
from bgplan.messages.arrangement import (
    MOST_THINGS,
    PASSAGES,
    SPOTS,
    Arrangement,
    RoomSize,
    Side,
    Spot,
    Thing,
)
from bgplan.messages.plan import Via
from bgplan.story.ids import SetId
from bgplan.wording import Names, breaches

OPPOSITE: dict[Side, Side] = {"front": "back", "back": "front", "left": "right", "right": "left"}

_SENTENCES_READ = 8
_SIDES_FOR_DOORS: tuple[Side, ...] = ("back", "right", "left", "front")
CLAUSE_END = re.compile(r"(,? (?:and|with) |[,;:] |(?<=[가-힣][과와고며]) )")
_WALL = r"(?: wall| side| end| corner)"
_SPOT_WORDS: dict[Spot, re.Pattern[str]] = {
    "left": re.compile(rf"\b(?:(?:the|at|on|to) left|left(?:-hand)?{_WALL}|west{_WALL})\b|왼[쪽편]|좌측|서쪽"),
    "right": re.compile(rf"\b(?:(?:the|at|on|to) right|right(?:-hand)?{_WALL}|east{_WALL})\b|오른[쪽편]|우측|동쪽"),
    "front": re.compile(rf"\b(?:at the front|(?:front|far|north){_WALL}|straight ahead)\b|정면|앞쪽|북쪽|안쪽"),
    "back": re.compile(rf"\b(?:(?:at|in) (?:the )?(?:back|rear)|(?:back|rear|near|south){_WALL})\b|뒤[쪽편]|뒷벽|남쪽"),
    "middle": re.compile(r"\b(?:middle|cent(?:er|re|ral))\b|가운데|중앙|한복판"),
}
_FACING = re.compile(r"\b(?:opposite|fac(?:es?|ing)|across from)\b|맞은편|반대[편쪽]|건너편|마주")
_BESIDE = re.compile(r"\b(?:beside|next to|behind|above|over|under|below|by|on|near)\b|옆|위|아래|밑|뒤|앞")
_REFERS_BACK = re.compile(r"\b(?:it|them)\b|^그 |^(?:옆|위|아래)")
_SIZES: dict[RoomSize, re.Pattern[str]] = {
    "corridor": re.compile(r"^(?:hallway|corridor|passage|passageway|tunnel)\b"),
    "tiny": re.compile(r"^(?:closet|cupboard|booth|elevator|lift|toilet|cubicle|pantry)\b|\btiny\b|비좁은"),
    "huge": re.compile(
        r"^(?:warehouse|hangar|factory|gym|auditorium|ballroom)\b|\b(?:vast|cavernous)\b|거대한 \w+\.?$"
    ),
    "small": re.compile(r"^(?:bathroom|cell|storeroom)\b|\bcramped\b|\| (?:an? )?(?:small|narrow) \w*room|좁은"),
    "large": re.compile(r"^(?:hall|lobby|classroom|ward)\b|\bspacious\b|\| (?:an? )?(?:large|big) \w*room|넓은"),
}
_BELOW = re.compile(r"\b(?:cellar|basement|crypt|dungeon)\b|지하")
_ABOVE = re.compile(r"\b(?:attic|upstairs|loft)\b|다락|위층|옥탑")
_STOREY = re.compile(r"\b(\d{1,2})(?:st|nd|rd|th)[ -]floor|(?<!\d)(\d{1,2}) ?층")


@dataclass(frozen=True, slots=True)
class Furnishing:
    """What is known of a set that is to be arranged."""

    label: str
    address: Address
    indoor: bool
    description: str
    doors: Mapping[SetId, Via]
    has_reverse: bool  # a shot turns round in it, so it needs sides


@dataclass(frozen=True, slots=True)
class _Clause:
    things: list[Named]
    spot: Spot | None  # where it says that they are
    relation: str  # "by" or "opposite" another thing, or nothing
    anchor: str = ""  # that thing's noun, if the clause does not name it and it is not simply the last


def arranged(room: Furnishing, names: Names) -> Arrangement | None:
    """None for a vehicle, open country, or a set of which nothing is known."""
    head = room.address.head
    if head and (head.kind in ("vehicle", "open") or "car" in head.families):
        return None
    spots = _placed(room.description, names)
    if not (any(spots.values()) or room.doors or room.has_reverse):
        return None
    for other, via in room.doors.items():
        _lead(spots, other, via)
    if room.indoor and not any(thing.kind in PASSAGES for things in spots.values() for thing in things):
        spots["back"].append(Thing(kind="door", name="door"))
    opening = plain(next(unquoted(room.description), ""))
    said = f"{head.english if head else ''} | {opening}"
    size = next((size for size, words in _SIZES.items() if words.search(said)), "medium")
    lists = {spot: tuple(things) for spot, things in spots.items()}
    return Arrangement(size=size, storey=_storey(plain(room.label), opening), **lists)


def _clauses(description: str) -> Iterator[_Clause]:
    """Each that names things. In "on the left, a stove and a sink", both are on the left."""
    for sentence in islice(unquoted(description), _SENTENCES_READ):
        ahead: Spot | None = None
        for text in map(plain, CLAUSE_END.split(sentence)[::2]):
            found, facing = things_in(text), _FACING.search(text)
            said = [(match.start(), spot) for spot, words in _SPOT_WORDS.items() if (match := words.search(text))]
            start, spot = min(said) if said else (0, None if facing else ahead)
            ahead = spot if not found or start < found[0].start or not said else None
            near = [thing for thing in found if facing and thing.start < facing.start()]
            if near and facing and len(near) < len(found):  # "a sofa faces a piano"
                first, second = near, found[len(near) :]
                if start > facing.start() if said else second[0].is_definite and not first[0].is_definite:
                    first, second = second, first
                yield _Clause(first, spot, "")
                yield _Clause(second, None, "opposite", first[0].noun)
            elif found:
                refers_back = len(found) > 1 or _REFERS_BACK.search(text)
                yield _Clause(found, spot, "opposite" if facing else "by" * bool(refers_back and _BESIDE.search(text)))


def _placed(description: str, names: Names) -> dict[Spot, list[Thing]]:
    spots: dict[Spot, list[Thing]] = {spot: [] for spot in SPOTS}
    where: dict[str, Spot] = {}  # by noun
    last: Spot | None = None
    for clause in _clauses(description):
        # In "a lamp by the piano", the piano has its place already.
        placed = [thing for thing in clause.things if thing.is_definite and thing.noun in where]
        anchor = where.get(placed[0].noun if placed else clause.anchor) or (last if len(clause.things) == 1 else None)
        for thing in (thing for thing in clause.things if thing not in placed):
            spot = clause.spot or _related(anchor, clause.relation) or _free_spot(thing, spots, last)
            name = thing.noun if breaches(thing.name, "keep", names) else thing.name
            if all(name != other.name for other in spots[spot]) and len(spots[spot]) < MOST_THINGS:
                spots[spot].append(Thing(kind=thing.kind, name=name))
            where[thing.noun] = last = spot
            anchor = anchor or spot
    return spots


def _related(anchor: Spot | None, relation: str) -> Spot | None:
    if anchor is None or anchor == "middle" or not relation:
        return None
    return OPPOSITE[anchor] if relation == "opposite" else anchor


def _free_spot(thing: Named, spots: Mapping[Spot, list[Thing]], last: Spot | None) -> Spot:
    if thing.kind in ("table", "above") or (thing.kind == "seat" and last == "middle"):
        return "middle"
    order: tuple[Side, ...] = ("back", "right", "left") if thing.kind in PASSAGES else ("front", "left", "right")
    return min(order, key=lambda side: len(spots[side]))


def _lead(spots: dict[Spot, list[Thing]], other: SetId, via: Via) -> None:
    """Through a door that the description names, if one is free."""
    kinds = ("stairs",) if via == "stairs" else ("door", "opening")
    for side in _SIDES_FOR_DOORS:
        for number, thing in enumerate(spots[side]):
            if thing.kind in kinds and thing.to is None:
                spots[side][number] = thing.model_copy(update={"to": other})
                return
    side = min(_SIDES_FOR_DOORS, key=lambda side: sum(thing.kind in PASSAGES for thing in spots[side]))
    spots[side].append(Thing(kind="stairs" if via == "stairs" else "door", name=kinds[0], to=other))


def _storey(label: str, opening: str) -> int:
    if _BELOW.search(label):
        return 0
    if numbered := _STOREY.search(label) or _STOREY.search(opening):
        return 0 if _BELOW.search(opening) else int(numbered[1] or numbered[2])
    return 2 if _ABOVE.search(label) else 1
