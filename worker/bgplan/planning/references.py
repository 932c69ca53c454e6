"""Which earlier shot each shot starts from. Every copy of a copy loses detail and waits, so the graph is shallow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bgplan.planning.decided import Choice
from bgplan.story.ids import ShotId
from bgplan.story.index import StoryShot
from bgplan.story.states import Condition, View

MOST_COPIES = 3
LAST_WAVE = 7

Details = frozenset[Condition]


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """A shot whose reference is settled."""

    shot: StoryShot
    details: Details  # the small changes that it shows
    copies: "Node | None"
    is_zoom: bool
    wave: int
    depth: int


def node_of(shot: StoryShot, details: Details, choice: Choice | None, nodes: Mapping[ShotId, Node], wave: int) -> Node:
    copies = nodes[choice.source] if choice and choice.usage != "atmosphere_reference" else None
    is_zoom = choice is not None and choice.usage == "zoom_in_detail"
    return Node(shot, details, copies, is_zoom, wave, copies.depth + 1 if copies else 0)


def copy_for(shot: StoryShot, details: Details, bases: Mapping[Details, Node], zoomed: Node | None) -> Choice | None:
    """`bases` has the shot to start from for each run of small changes, on this side of this state.

    `zoomed` is the shot of that side whose moment this one reframes. No source shows a change that the shot must not.
    """
    # Later shots start from the first to show a change, so it needs room below it.
    room = 1 if details in bases else 2

    def fits(source: Node) -> bool:
        return source.depth + room <= MOST_COPIES and source.wave + room <= LAST_WAVE

    base = bases.get(details) or next((bases[had] for had in reversed(list(bases)) if had <= details), None)
    while zoomed and zoomed.is_zoom and zoomed is not base:  # a zoom of a zoom reframes the first one's source
        zoomed = zoomed.copies
    if zoomed and zoomed.details == details and is_same_moment_possible(shot, zoomed.shot) and fits(zoomed):
        return Choice(zoomed.shot.id, "zoom_in_detail")
    while base and base.copies and not fits(base):
        base = base.copies
    return Choice(base.shot.id, "exact_background") if base and base.wave < LAST_WAVE else None


def anchor_among(shots: Iterable[StoryShot], views: Mapping[ShotId, View]) -> StoryShot:
    """The earliest of those that show the set best."""
    return min(shots, key=lambda shot: ("wide", "medium", "close").index(views[shot.id].size))


def is_same_moment_possible(shot: StoryShot, source: StoryShot) -> bool:
    return shot.beat - source.beat <= 1
