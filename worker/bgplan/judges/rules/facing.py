"""The side of its set that each shot faces: that of the thing which it names, or the opposite one for a reverse."""

import re
from collections.abc import Sequence

from bgplan.judges.rules.arrangements import OPPOSITE
from bgplan.judges.rules.things import Named, things_in
from bgplan.judges.rules.vocabulary import plain
from bgplan.messages.arrangement import SIDES, Arrangement, Side
from bgplan.story.index import StoryShot

_CHARACTERS_READ = 600
_REVERSE = re.compile(
    r"(?:^|[.:;,(] ?)(?:the |an? |in |on the )?reverse\b(?! gear)|\breverse[ -](?:angle|shot|on|view|close)"
    r"|\b(?:opposite|counter)[ -](?:angle|shot)|\bfrom the (?:other|opposite) (?:side|end|direction)"
    r"|리버스|역방향|역앵글|역[숏샷]|반대 ?(?:방향|앵글|각도)|(?:반대[편쪽]|맞은편)에서 (?:본|보|잡)"
)
# The camera stands at this thing, so it looks away from it.
_FROM = re.compile(r"(?:^|\b(?:seen|shot|view|wide|master|angle|looking(?: \w+)?),? )from (?:\w+ ){0,3}$")
_KOREAN_FROM = re.compile(r"(?: ?쪽)?에서 (?:본|바라본|보이는|보면)")


def is_reverse(description: str) -> bool:
    return bool(_REVERSE.search(plain(description[:_CHARACTERS_READ])))


def sides_faced(shots: Sequence[StoryShot], arrangement: Arrangement) -> list[Side | None]:
    """For each of one set's shots, in story order. None where the words leave it open."""
    sides_of: dict[str, set[Side]] = {}
    for side in SIDES:
        for thing in arrangement.at(side):
            for key in (thing.name, *(named.noun for named in things_in(thing.name))):
                sides_of.setdefault(key, set()).add(side)
    sides: list[Side | None] = []
    before: Side = "front"
    for previous, shot in zip([None, *shots], shots, strict=False):
        follows = previous is not None and previous.scene is shot.scene
        before = before if follows else "front"
        text = plain(shot.description[:_CHARACTERS_READ])
        named = {side for thing in things_in(text) for side in _toward(thing, text, sides_of)}
        faced = named.pop() if len(named) == 1 else None
        if is_reverse(text):
            is_after_open = follows and sides[-1] is None
            faced = faced if faced and (faced != before or is_after_open) else OPPOSITE[before]
            if is_after_open:  # left open, it could take this very background
                sides[-1] = OPPOSITE[faced]
        before = faced or before
        sides.append(faced)
    return sides


def _toward(thing: Named, text: str, sides_of: dict[str, set[Side]]) -> set[Side]:
    sides = sides_of.get(thing.name) or sides_of.get(thing.noun, set())
    is_behind = _FROM.search(text[: thing.start]) or _KOREAN_FROM.match(text, thing.end)
    return {OPPOSITE[side] for side in sides} if is_behind else sides
