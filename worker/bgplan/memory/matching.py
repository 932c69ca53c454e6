"""Recognises locations and shots by their content: upstream numbers them afresh in each revision and episode."""

import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from bgplan.memory.record import RememberedPlace, RememberedShot
from bgplan.story.ids import LocationId, SetId, ShotId
from bgplan.story.index import Story
from bgplan.story.lookalikes import overlap
from bgplan.story.sets import Label, Set, label_of
from bgplan.story.times import is_time_phrase

Remembered = TypeVar("Remembered", RememberedPlace, RememberedShot)

_MOST_COMPARED = 20
_LEAST_OVERLAP = 0.6
_SCENE_MARKS = re.compile(r"^\W*(?:s|scene|씬)?\W*\d+|\b(?:int|ext)\b")

# From the strongest evidence to the weakest. None pairs with nothing.
_SAME_PLACE: list[Callable[[RememberedPlace], Hashable]] = [
    lambda place: (place.label, place.description, place.shots),
    lambda place: (place.label, place.description, place.shots[:1]),
    lambda place: (place.label, place.description, place.shots[-1:]),
    lambda place: (place.label, place.description),
    lambda place: (place.description, place.shots[:1]) if place.description else None,
    lambda place: (place.label, place.shots[:1]),
    lambda place: (place.label, place.shots[-1:]),
    lambda place: place.shots or None,
]
_SAME_SHOT: list[Callable[[RememberedShot], Hashable]] = [
    lambda shot: (shot.description, shot.scene, shot.place, shot.heading_time),
    lambda shot: (shot.description, shot.scene, shot.place),
    lambda shot: (shot.description, shot.scene),
    lambda shot: (shot.description, shot.place),
]


def matched_places(
    now: Mapping[LocationId, RememberedPlace], latest: Sequence[RememberedPlace], former: Sequence[RememberedPlace]
) -> dict[LocationId, RememberedPlace]:
    """For each location that an earlier text had, how that text worded it. All are in order of first appearance."""
    pairs = _paired(now, [*latest, *former], _SAME_PLACE)
    taken = {place.key for place in pairs.values()}
    unpaired: dict[str, dict[LocationId, RememberedPlace]] = {}
    for location, place in now.items():
        if location not in pairs:
            unpaired.setdefault(place.label, {})[location] = place
    # A label that one location has given up, and another bears, is the same location described anew.
    for was in (place for place in latest if place.key not in taken):
        if rivals := unpaired.get(was.label):
            shots = set(was.shots)
            best = max(islice(rivals, _MOST_COMPARED), key=lambda name: len(shots.intersection(now[name].shots)))
            pairs[best] = was
            del rivals[best]
    return pairs


def matched_shots(
    now: Mapping[ShotId, RememberedShot], latest: Sequence[RememberedShot], former: Sequence[RememberedShot]
) -> dict[ShotId, RememberedShot]:
    """As for places. A shot that reads much like one which has gone from its scene is that shot, reworded."""
    uses = Counter(shot.description for shot in (*now.values(), *latest))

    def when_relocated(shot: RememberedShot) -> Hashable:
        """Only words that no other shot has show that a shot in another place is the same one."""
        return shot.description if uses[shot.description] <= 2 and shot.description in before else None

    before = {shot.description for shot in latest}
    pairs = _paired(now, [*latest, *former], [*_SAME_SHOT, when_relocated])
    taken = {shot.key for shot in pairs.values()}
    scene_before = {shot.scene: shot.scene for shot in latest} | {
        now[name].scene: was.scene for name, was in pairs.items()
    }
    gone_from: dict[str, dict[str, RememberedShot]] = {}
    for shot in (shot for shot in latest if shot.key not in taken):
        for where in (shot.scene, shot.place):
            gone_from.setdefault(where, {})[shot.key] = shot
    for name, shot in ((name, shot) for name, shot in now.items() if name not in pairs):
        gone = islice(gone_from.get(scene_before.get(shot.scene, shot.place), {}).values(), _MOST_COMPARED)
        best = max(gone, key=lambda other: overlap(shot.excerpt, other.excerpt), default=None)
        if best and overlap(shot.excerpt, best.excerpt) >= _LEAST_OVERLAP:
            pairs[name] = best
            del gone_from[best.scene][best.key], gone_from[best.place][best.key]
    return pairs


def sets_by_label(story: Story, locations: Collection[LocationId], sets: Iterable[Set]) -> dict[LocationId, SetId]:
    """For each of the locations that it settles, the one set that has borne its very label and description."""
    if not locations:
        return {}
    labels = {location: label_of(story, location) for location in story.locations if story.scenes_at[location]}
    uses = Counter(label.key for label in labels.values())
    bearers: dict[str, list[tuple[SetId, Label]]] = {}
    for known in sets:
        for label in known.labels:
            if uses.get(label.key) == 1:
                bearers.setdefault(label.key, []).append((known.id, label))
    return {
        location: found[0][0]
        for location in locations
        if (label := labels[location])
        and len(found := bearers.get(label.key, [])) == 1
        and (label.description or not _are_at_odds(label.heading, found[0][1].heading))
    }


def _are_at_odds(*headings: str) -> bool:
    """Each says what the other does not: a bare "kitchen" may be Mina's in one episode and Joe's in the next."""
    worded = (re.findall(r"[^\W_]+", _SCENE_MARKS.sub("", heading.casefold())) for heading in headings)
    first, second = ({word for word in words if word.isdigit() or not is_time_phrase(word)} for words in worded)
    return bool(first - second and second - first)


def _paired(
    now: Mapping[str, Remembered], earlier: Sequence[Remembered], kinds: Iterable[Callable[[Remembered], Hashable]]
) -> dict[str, Remembered]:
    """Each kind of evidence pairs, in their order, the items that the stronger kinds have left."""
    pairs: dict[str, Remembered] = {}
    taken: set[str] = set()
    for evidence in kinds:
        if len(pairs) == len(now):
            break
        waiting: dict[Hashable, deque[Remembered]] = {}
        for item in earlier:
            if item.key not in taken:
                waiting.setdefault(evidence(item), deque()).append(item)
        waiting.pop(None, None)
        for name, item in now.items():
            equal = waiting.get(evidence(item)) if name not in pairs else None
            while equal and name not in pairs:
                if (match := equal.popleft()).key not in taken:
                    pairs[name] = match
                    taken.add(match.key)
    return pairs
