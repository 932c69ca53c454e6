"""Scenes in parts, so that a long one can be read whole over several calls."""

from collections.abc import Iterable

PASSAGE_LENGTH = 3000
_OVERLAP = 200  # so that no cut hides a sentence


def passage_starts(text: str) -> range:
    return range(0, len(text) or 1, PASSAGE_LENGTH)


def passages_of(text: str, starts: Iterable[int]) -> str:
    """The passages that start there, with an ellipsis for whatever lies between them."""
    spans: list[tuple[int, int]] = []
    for start in sorted(starts):
        continues = spans and spans[-1][1] >= start
        spans.append((spans.pop()[0] if continues else start, start + PASSAGE_LENGTH + _OVERLAP))
    return " … ".join(text[start:end] for start, end in spans)
