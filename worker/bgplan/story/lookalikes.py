"""How alike two short texts are, in Korean or English."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

_CHARACTERS_COMPARED = 400
_COMMONEST_FRAGMENT = 60  # one that more texts hold tells nothing


class Lookalikes:
    """Finds the texts that have most in common with another, rare fragments counting most."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._fragments = {name: fragments(text) for name, text in texts.items()}

    def of(self, text: str, most: int) -> list[str]:
        wanted = fragments(text)
        shared = {name: common for name, held in self._fragments.items() if (common := wanted & held)}
        holders = Counter(fragment for common in shared.values() for fragment in common)
        rare = {fragment for fragment, count in holders.items() if count <= _COMMONEST_FRAGMENT}
        scores = {
            name: sum(1 / holders[fragment] for fragment in sorted(telling))
            for name, common in shared.items()
            if (telling := common & rare)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)[:most]


def fragments(text: str) -> frozenset[str]:
    """Runs of four letters, or of two syllables: Korean is spaced at will, and glues particles to its nouns."""
    return _fragments(text[:_CHARACTERS_COMPARED])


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
