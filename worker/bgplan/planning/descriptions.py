"""The words for the image model. All are composed from the same looks, so no two can disagree."""

import re
from collections.abc import Iterable, Mapping, Sequence

from bgplan.drawing import Connection, in_frame
from bgplan.messages.arrangement import Arrangement, Side, Thing
from bgplan.messages.documents import Time
from bgplan.messages.plan import Via
from bgplan.story.ids import SetId
from bgplan.story.sets import Building, Set, light_key
from bgplan.story.states import Background, Condition
from bgplan.wording import Names, TextKind, scrub

_HOURS: dict[Time, str] = {"day": " by day", "dusk": " at dusk", "night": " at night", "dawn": " at dawn", "none": ""}
_JOINTS: dict[Via | None, str] = {
    None: "adjoin",
    "door": "are joined by a door",
    "stairs": "are joined by stairs",
    "vehicle": "are parts of one vehicle",
    "same_room": "are parts of one space",
    "own_exterior": "adjoin as the inside and outside of the structure",
    "street": "meet at the street entrance",
}
_PLAINEST = ("An empty set.", "Vacant.")
_MOST_CONDITIONS_TOLD = 24
# The look of a set whose first background is a person's words or picture, which the judge's look might contradict.
AS_PICTURED = "The place looks as it does in its first background."


def look_of(shown: Set) -> str:
    """A set of the first release has only its backgrounds' descriptions, until a judge is next asked about it."""
    return shown.design.look or next(iter(shown.words.values()), "") or f"A plain {shown.name}."


def background_description(
    building: Building, shown: Set, arrangement: Arrangement | None, background: Background, is_own_look: bool
) -> str:
    """`arrangement` is the set's as built. `is_own_look` says that a person wrote the look, which then stays whole."""
    if words := shown.words.get(background):
        return words
    state, side = background.state, background.side
    where, look = f"{_inside_or_out(shown)}{_HOURS[state.time]}", look_of(shown)
    opening = [f"Empty {shown.name}, {where}"]
    if arrangement:
        facing = _facing(shown, arrangement, side, is_own_look)
        opening = [f"Empty {shown.name}, facing {facing}; {where}", *_beside(arrangement, side)]
        look = look if is_own_look else without_unseen(look, arrangement, side)
    last = state.conditions[-1] if state.conditions else None
    light = shown.lights.get(light_key(state.time, last), "")
    conditions = [condition.text for condition in state.conditions[-_MOST_CONDITIONS_TOLD:]]
    return sentences([*opening, building.look, look, light, *conditions])


def side_description(shown: Set, arrangement: Arrangement, side: Side, is_own_look: bool) -> str:
    """For a shot that faces another side than its background shows."""
    facing = _facing(shown, arrangement, side, is_own_look)
    turned = f"The camera faces another side of the {shown.name} than the background shows, with {facing}"
    return sentences([turned, *_beside(arrangement, side)])


def details_description(details: Sequence[Condition]) -> str:
    told = "; ".join(detail.text.rstrip(".") for detail in details)
    return f"The set has changed, and shows this wherever it is in frame: {told}." if details else ""


def floor_plan_description(
    building: Building, areas: Sequence[tuple[Set, int]], connections: Iterable[Connection]
) -> str:
    lines = {room.id: f"Area {area}: {room.name} ({_inside_or_out(room)}). {look_of(room)}" for room, area in areas}
    if building.words:
        added = [line for room, line in lines.items() if room not in building.worded]
        return sentences([building.words, *added]) if added else building.words
    named = {room.id: f"the {room.name} (area {area})" for room, area in areas}
    opening = "Top-down floor plan of one site, with its areas numbered"
    return sentences([opening, building.look, *lines.values(), *_joint_lines(named, connections)])


def without_unseen(look: str, arrangement: Arrangement, side: Side) -> str:
    """The look without each phrase that names something behind the camera."""
    seen = {word for things in in_frame(arrangement, side) for thing in things for word in _words(thing.name)}
    unseen = {words[-1] for thing in arrangement.things if (words := _words(thing.name))} - seen
    if unseen.isdisjoint(_words(look)):
        return look
    kept = (
        ", ".join(phrase for phrase in re.split(r"[,;] ", sentence) if unseen.isdisjoint(_words(phrase)))
        for sentence in re.split(r"(?<=[.!?。]) ", look)
    )
    return sentences(sentence[:1].upper() + sentence[1:] for sentence in kept)


def sentences(parts: Iterable[str]) -> str:
    return " ".join(part if part[-1] in ".!?…。" else f"{part}." for part in parts if part)


def fit_to_publish(text: str, kind: TextKind, names: Names) -> str:
    """Looks are kept for years, and any later episode may declare one of their words a name."""
    return next(filter(None, (scrub(option, kind, names) for option in (text, *_PLAINEST))), "…")


def _facing(shown: Set, arrangement: Arrangement, side: Side, is_own_look: bool) -> str:
    """A person's look has cleared the furniture that we knew of, so a side with none is not known to be bare."""
    if not (things := in_frame(arrangement, side).facing):
        return f"its {side} side" if is_own_look else "a bare wall" if shown.indoor else "open ground"
    return _listed(things) + (" from left to right" if len(things) > 1 else "")


def _beside(arrangement: Arrangement, side: Side) -> list[str]:
    frame = in_frame(arrangement, side)
    places = {"On the left": frame.left, "On the right": frame.right, "In the middle": frame.middle}
    return [f"{place}: {_listed(things)}" for place, things in places.items() if things]


def _listed(things: Sequence[Thing]) -> str:
    *others, last = (thing.name for thing in things)
    return f"{', '.join(others)} and {last}" if others else last


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.casefold())]


def _joint_lines(named: Mapping[SetId, str], connections: Iterable[Connection]) -> list[str]:
    lines: dict[frozenset[SetId], str] = {}
    for start, end, via in connections:
        if start != end and start in named and end in named:
            lines.setdefault(frozenset((start, end)), f"T{named[start][1:]} and {named[end]} {_JOINTS[via]}")
    return list(lines.values())


def _inside_or_out(shown: Set) -> str:
    return "indoors" if shown.indoor else "outdoors"
