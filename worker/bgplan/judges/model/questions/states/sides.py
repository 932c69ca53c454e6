"""Reads an arrangement, and finds the side of one that some words point to."""

import re
from collections.abc import Mapping

from bgplan.judges.model.question import entries
from bgplan.judges.model.questions.states.form import RoomEntry, ThingEntry
from bgplan.messages.arrangement import PASSAGES, SIDES, SPOTS, Arrangement, Side, Spot, Thing
from bgplan.story.ids import SetId

_ARTICLES = {"a", "an", "the", "of", "with", "and"}


def arrangement_from(room: RoomEntry, sets: Mapping[int, SetId]) -> Arrangement | None:
    """A door to a number that no set has leads nowhere, and is dropped."""
    if room.size == "none":
        return None
    given = room.model_dump()

    def things(spot: Spot) -> tuple[Thing, ...]:
        found = []
        for thing in entries(given, spot, ThingEntry):
            to = thing.to if thing.kind in PASSAGES and thing.to != room.n else 0
            if not to or to in sets:
                found.append(Thing(kind=thing.kind, name=thing.name.strip(), to=sets[to] if to else None))
        return tuple(found)

    return Arrangement(size=room.size, storey=room.storey, **{spot: things(spot) for spot in SPOTS})


def side_showing(arrangement: Arrangement, things: str) -> Side | None:
    """The one side whose things share most words with these."""
    wanted = _words(things)
    shared = {side: len(wanted & _words(names_at(arrangement, side))) for side in SIDES}
    best, second, *_ = sorted(SIDES, key=shared.__getitem__, reverse=True)
    return best if shared[best] > shared[second] else None


def names_at(arrangement: Arrangement, spot: Spot) -> str:
    return ", ".join(thing.name for thing in arrangement.at(spot))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.casefold())} - _ARTICLES
