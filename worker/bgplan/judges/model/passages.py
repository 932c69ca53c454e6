"""Scenes in parts, so that a long one can be read whole over several calls."""

import re
from collections.abc import Iterable

PASSAGE_LENGTH = 3000
_OVERLAP = 200  # so that no cut hides a sentence
_BLANK_LINES = re.compile(r"(?:\r?\n){2,}")


def passage_starts(text: str) -> range:
    return range(0, len(text) or 1, PASSAGE_LENGTH)


def passages_of(text: str, starts: Iterable[int]) -> str:
    """The passages that start there, with an ellipsis for whatever lies between them."""
    spans: list[tuple[int, int]] = []
    for start in sorted(starts):
        continues = spans and spans[-1][1] >= start
        spans.append((spans.pop()[0] if continues else start, start + PASSAGE_LENGTH + _OVERLAP))
    return " … ".join(without_blank_lines(text[start:end]) for start, end in spans)


def without_blank_lines(text: str) -> str:
    """They cost tokens, and no quote depends on them."""
    return _BLANK_LINES.sub("\n", text)
