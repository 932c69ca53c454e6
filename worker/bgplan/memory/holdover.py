"""Lets an episode that release 0.1 planned keep its images, where the rest of its series disagrees with it.

Each plan of that release had its own copy of the library, so a correction of episode 3 never reached episode 1. Such
an episode goes on seeing a set as its own plan did, until a message touches that set.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from bgplan.memory.corrections.base import Correction, Layer
from bgplan.memory.corrections.looks import AboutTarget
from bgplan.memory.corrections.rejections import RedoAsset
from bgplan.memory.library import Instalment, Library
from bgplan.memory.record import HeldSet, Memory
from bgplan.story.ids import SetId
from bgplan.story.sets import Building, Set


def still_held(library: Library, memory: Memory) -> dict[SetId, HeldSet]:
    sets = library.sets
    return {name: held for name, held in memory.held.items() if name in sets and sets[name].is_as_released}


def as_held(library: Library, memory: Memory) -> Library:
    """The library as this episode sees it."""
    held = still_held(library, memory)
    seen = {name: _seen(library.sets[name], view) for name, view in held.items()}
    if not (differing := {name: view for name, view in seen.items() if view != library.sets[name]}):
        return library
    homes = {view.building: Building(view.building) for view in differing.values()}
    return replace(library, sets={**library.sets, **differing}, buildings={**homes, **library.buildings})


def heeded(corrections: Iterable[Correction], library: Library, memory: Memory) -> list[Correction]:
    """Without the other episodes' corrections of held sets. Those that this one inherited are part of its view."""
    held, sets = still_held(library, memory), library.sets
    buildings = {view.building for view in held.values()}

    def reaches_a_held_set(correction: Correction) -> bool:
        rooms = (sets[name] for name in correction.sets if name in sets and correction.layer == Layer.STRUCTURE)
        is_next_door = any(room.is_as_released and room.building in buildings for room in rooms)
        return is_next_door or not held.keys().isdisjoint(correction.sets)

    return [
        correction
        for correction in corrections
        if not held
        or correction.origin.episode_id == memory.episode_id
        or isinstance(correction, RedoAsset)
        or not reaches_a_held_set(correction)
    ]


def touched_by(corrections: Collection[Correction], library: Library, memory: Memory) -> Library:
    """For corrections that a message makes or withdraws. One that is about a building touches all of its rooms."""
    named = {name for correction in corrections for name in correction.sets}
    rooms = {name for correction in corrections if is_about_a_building(correction) for name in correction.sets}
    for sets in (library.sets, as_held(library, memory).sets) if rooms else ():
        buildings = {sets[name].building for name in rooms if name in sets}
        named |= {room.id for room in sets.values() if room.building in buildings}
    return touched(library, named)


def touched(library: Library, sets: Iterable[SetId]) -> Library:
    """From now on every episode sees these as the library has them, with all that corrections tie to them."""
    names = {name for name in sets if name in library.sets and library.sets[name].is_as_released}
    if not names:
        return library
    tied = [set(correction.sets) for correction in library.corrections.values()]
    while reached := [together for together in tied if together & names and not together <= names]:
        names = names.union(*reached)
    changed = {name: replace(library.sets[name], is_as_released=False) for name in names & library.sets.keys()}
    return replace(library, sets={**library.sets, **changed})


def without_holdover(after: Library, before: Library, memory: Memory) -> Library:
    """For `after`, which planning made from the episode's view of `before`. What it has edited there is touched."""
    sets, edited = dict(after.sets), set[SetId]()
    for name, now in after.sets.items():
        if now.is_as_released and (had := before.sets.get(name)) and now is not had:
            seen = _seen(had, memory.held[name]) if name in memory.held else had
            if (now.design, now.words, now.building) == (seen.design, seen.words, seen.building):
                sets[name] = replace(now, design=had.design, words=had.words, building=had.building)
            else:
                edited.add(name)
    return left_otherwise(before, touched(replace(after, sets=sets), edited), memory.episode_id)


def left_otherwise(before: Library, after: Library, episode_id: str) -> Library:
    """Where the episode now leaves a set in another condition, the later ones find it as the library tells."""

    def effects(instalment: Instalment | None) -> set[tuple[SetId, object]]:
        return {(found.set, (found.id, found.condition)) for found in instalment.changes} if instalment else set()

    differing = effects(before.instalments.get(episode_id)) ^ effects(after.instalments.get(episode_id))
    left = (after.sets[name] for name, _ in differing if name in after.sets and after.sets[name].is_left_as_released)
    changed = {known.id: replace(known, is_left_as_released=False) for known in left}
    return replace(after, sets={**after.sets, **changed}) if changed else after


def _seen(known: Set, held: HeldSet) -> Set:
    return replace(known, design=held.design, words=held.words, building=held.building)


def is_about_a_building(correction: Correction) -> bool:
    return correction.layer == Layer.STRUCTURE or (
        isinstance(correction, AboutTarget) and correction.target.is_floor_plan
    )
