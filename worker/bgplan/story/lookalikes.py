"""How alike two short texts are, in Korean or English."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from heapq import nlargest
from typing import TypeVar

_CHARACTERS_COMPARED = 400
_COMMONEST_FRAGMENT = 60  # one that more texts hold tells nothing, and would make the search quadratic
Key = TypeVar("Key")


def shortlists(wanted: Iterable[str], texts: Mapping[Key, str], most: int) -> dict[str, list[Key]]:
    """For each wanted text, the keys of its best matches, the best first. Rare fragments count most.

    It takes one pass over `texts`, however many are wanted.
    """
    asked = {text: fragments(text) for text in wanted}
    telling = frozenset[str]().union(*asked.values())
    telling_in = cache(lambda word: telling.intersection(_fragments_of_word(word)))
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


def fragments(text: str) -> frozenset[str]:
    """Runs of four letters, or of two syllables: Korean is spaced at will, and glues particles to its nouns."""
    return _fragments(text[:_CHARACTERS_COMPARED])


@lru_cache(maxsize=20_000)
def _fragments_of_word(word: str) -> tuple[str, ...]:
    """A library has far fewer different words than words, and the next episode's library has the same ones."""
    return tuple(map(sys.intern, _fragments.__wrapped__(word)))


@lru_cache(maxsize=4096)
def _fragments(text: str) -> frozenset[str]:
    found: set[str] = set()
    for word in re.findall(r"[a-z0-9]+|[^\W_a-z0-9]+", text.casefold()):
        size = 4 if word.isascii() else 2
        found.update(word[start : start + size] for start in range(max(1, len(word) - size + 1)))
    return frozenset(found)


def overlap(first: str, second: str) -> float:
    """The share of the shorter text that the other holds too."""
    one, other = fragments(first), fragments(second)
    return len(one & other) / max(1, min(len(one), len(other)))
