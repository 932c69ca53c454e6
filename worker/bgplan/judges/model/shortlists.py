"""The few of many texts that are most like each of some others, found in one pass over the many."""

from collections.abc import Iterable, Mapping
from functools import cache
from heapq import nlargest
from typing import TypeVar

from bgplan.story.lookalikes import fragments

Key = TypeVar("Key")
_CHARACTERS_COMPARED = 400
_COMMONEST_FRAGMENT = 60  # one that more texts hold tells nothing, and would make the search quadratic


def shortlists(wanted: Iterable[str], texts: Mapping[Key, str], most: int) -> dict[str, list[Key]]:
    """For each wanted text, the keys of its best matches, the best first. Rare fragments count most."""
    asked = {text: fragments(text) for text in wanted}
    telling = frozenset[str]().union(*asked.values())
    # A library has far fewer different words than words.
    telling_in = cache(lambda word: fragments(word) & telling)
    holders: dict[str, list[Key]] = {}
    for key, text in texts.items() if telling else ():
        for fragment in frozenset[str]().union(*map(telling_in, text[:_CHARACTERS_COMPARED].split())):
            holders.setdefault(fragment, []).append(key)

    def best(held: frozenset[str]) -> list[Key]:
        scores: dict[Key, float] = {}
        for fragment in sorted(held & holders.keys()):
            if len(holders[fragment]) <= _COMMONEST_FRAGMENT:
                for key in holders[fragment]:
                    scores[key] = scores.get(key, 0) + 1 / len(holders[fragment])
        return nlargest(most, scores, key=scores.__getitem__)

    return {text: best(held) for text, held in asked.items()}
