"""A first sifting of a large library by the words of its labels, which costs far less than reading them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from bgplan.judges.rules.vocabulary import plain
from bgplan.story.sets import Label, Set

_NEWEST = 100  # so many sets are read whatever their words
_MOST_ALIKE = 12  # of the older ones that have the same words in common with the script
_LABELS_REMEMBERED = 32_768
_WORD = re.compile(r"[가-힣]+|[^\W_가-힣]+")
_IDLE = frozenset(["s", "the", "a", "of", "int", "ext", "day", "night", "낮", "밤"])


def shortlist(labels: Iterable[Label], library: Sequence[Set]) -> list[Set]:
    """In the library's order, which has the newest last."""
    wanted = frozenset(word for label in labels for word in _words(label.text, label.heading, label.description))
    older, alike = [], Counter[frozenset[str]]()
    for known in reversed(library[:-_NEWEST]):
        for label in known.labels:
            if (shared := wanted & _words(label.text, label.heading, label.description)) and alike[
                shared
            ] < _MOST_ALIKE:
                alike[shared] += 1
                older.append(known)
                break
    return [*reversed(older), *library[-_NEWEST:]]


@lru_cache(maxsize=_LABELS_REMEMBERED)
def _words(label: str, heading: str, description: str) -> frozenset[str]:
    """Its words, with its whole label and its whole description as two more."""
    own = _parts(label)
    return frozenset([*own, *_parts(heading), f"={''.join(own)}", *filter(None, [description])])


def _parts(text: str) -> list[str]:
    """Spacing is free in Korean, so its words count by each two syllables."""
    parts: list[str] = []
    for word in _WORD.findall(plain(text)):
        if len(word) > 1 and "가" <= word[0] <= "힣":
            parts += map("".join, pairwise(word))
        elif word not in _IDLE:
            parts.append(word.removesuffix("s"))
    return parts
