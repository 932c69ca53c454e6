"""Cuts a question's items into calls, at boundaries that an edit elsewhere does not move."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import TypeVar

from bgplan.hashing import digest
from bgplan.story.index import StoryShot

T = TypeVar("T")
Rank = tuple[int, str]
_REACH = 8  # calls, so that an edit moves no items far from it


def batches(items: Sequence[T], weights: Sequence[float], ranks: Sequence[Rank], limit: float) -> list[list[T]]:
    """Too heavy a run is cut before its item of lowest rank, until every run fits or is one item.

    Ranks are hashes of what the items are, so adding or changing an item alters only the runs around it. Neighbours
    that fit together then share a call, since each call pays for the instructions again.
    """
    before = [0.0, *accumulate(weights)]
    done: list[tuple[int, int]] = []
    waiting = [(0, len(items))] if items else []
    while waiting:
        start, end = waiting.pop()
        if end - start > 1 and before[end] - before[start] > limit:
            cut = min(range(start + 1, end), key=ranks.__getitem__)
            waiting += [(cut, end), (start, cut)]
        elif done and before[end] - before[done[-1][0]] <= limit:
            done[-1] = done[-1][0], end
        else:
            done.append((start, end))
    return [list(items[start:end]) for start, end in done]


def packed(groups: Sequence[list[T]], weights: Mapping[T, float], limit: float) -> list[list[T]]:
    """For items whose order is free: each group joins the first of the few before it that has room."""
    done: list[list[T]] = []
    for group in groups:
        weight = sum(weights[item] for item in group)
        roomy = (host for host in done[-_REACH:] if sum(weights[item] for item in host) + weight <= limit)
        if host := next(roomy, None):
            host += group
        else:
            done.append(list(group))
    return done


def shot_ranks(shots: Sequence[StoryShot]) -> list[Rank]:
    """Cuts between scenes if it can."""
    return [
        (number > 0 and shots[number - 1].scene is shot.scene, digest(shot.description[:200]))
        for number, shot in enumerate(shots)
    ]


def halves(items: Sequence[T], same_scene: Callable[[T, T], bool]) -> list[Sequence[T]]:
    """Two parts, cut at the scene boundary nearest the middle if there is one."""
    cuts = range(1, len(items))
    cut = min(cuts, key=lambda cut: (same_scene(items[cut - 1], items[cut]), abs(cut - len(items) / 2)))
    return [items[:cut], items[cut:]]


def in_turn(rankings: Iterable[Sequence[T]]) -> list[T]:
    """Everyone's best before anyone's second."""
    return [entry for place in zip_longest(*rankings) for entry in place if entry is not None]
