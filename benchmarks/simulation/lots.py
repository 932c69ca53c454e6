"""Decisions drawn by lot from the opening words of their subject, so that an edit which appends text moves none."""

from collections.abc import Mapping
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]
OPENING = 24


def lot(decision: str, subject: str) -> Random:
    return Random(f"{decision} {subject[:OPENING]}")


def happens(decision: str, subject: str, share: float) -> bool:
    return lot(decision, subject).random() < share


def drawn(decision: str, subject: str, counts: Mapping[T, int]) -> T:
    return lot(decision, subject).choices(list(counts), list(counts.values()))[0]
