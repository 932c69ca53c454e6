"""Carries an episode's memory over to a new text. Judgements stand wherever the edit did not touch them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from bgplan.hashing import digest
from bgplan.memory.keys import PassageKey, PlaceKey, ShotKey, description_hash, scene_keys, words_hash
from bgplan.memory.matching import matched_places, matched_shots
from bgplan.memory.record import Memory, RememberedPlace, RememberedShot
from bgplan.story.ids import LocationId, ShotId
from bgplan.story.index import Story

T = TypeVar("T")

EXCERPT_LENGTH = 200
UNKNOWN_SCENE = PassageKey("")  # in the memory of a plan of release 0.1, for a scene that the judge had failed on


@dataclass(frozen=True, slots=True)
class Edit:
    """How a text differs from the earlier ones, as far as the judge has a say."""

    reworded: frozenset[ShotId] = frozenset()  # their whole staging is open again
    in_edited_scene: frozenset[ShotId] = frozenset()  # only their passing condition and, if unstated, their time is
    redescribed: frozenset[LocationId] = frozenset()
    is_reordered: bool = False  # scenes have passed each other, so a repair may now come after its damage


def revised(memory: Memory, story: Story) -> tuple[Memory, Edit]:
    """The memory in this text's ids. A location or shot that is new has no judgements yet."""
    places, redescribed = _places(memory, story)
    scenes = scene_keys(story, {location: place.key for location, place in places.items()})
    memory = _with_unknown_scenes_named(memory, story, scenes)
    # If no scene has changed, a time that differs was only read differently by another release.
    shots, edit = _shots(memory, story, places, scenes, forgives_times=tuple(scenes) == memory.scenes)
    before, now = set(memory.scenes), set(scenes)
    is_reordered = [key for key in memory.scenes if key in now] != [key for key in scenes if key in before]
    carried = replace(
        memory,
        places=places,
        shots=shots,
        scenes=tuple(scenes),
        former_places=_former([*memory.places.values(), *memory.former_places], places.values(), _place_wording),
        former_shots=_former([*memory.shots.values(), *memory.former_shots], shots.values(), _shot_wording),
    )
    return carried, replace(edit, redescribed=redescribed, is_reordered=is_reordered)


def _with_unknown_scenes_named(memory: Memory, story: Story, scenes: list[PassageKey]) -> Memory:
    """If all the known scenes are still there, and as many others, none counts as edited."""
    known = set(memory.scenes) - {UNKNOWN_SCENE}
    is_unedited = len(scenes) == len(memory.scenes) and len(story.shots) == len(memory.shots) and known <= set(scenes)
    if UNKNOWN_SCENE not in memory.scenes or not is_unedited:
        return memory
    pairs = zip(memory.shots.items(), story.shots.values(), strict=True)
    shots = {name: replace(shot, scene=scenes[now.scene.position]) for (name, shot), now in pairs}
    return replace(memory, scenes=tuple(scenes), shots=shots, read_for_changes=memory.read_for_changes.union(scenes))


def _places(memory: Memory, story: Story) -> tuple[dict[LocationId, RememberedPlace], frozenset[LocationId]]:
    now = {
        location: RememberedPlace(
            PlaceKey(""),
            words_hash(story.locations[location].label),
            words_hash(story.locations[location].description),
            tuple(description_hash(shot.description) for shot in story.shots_at.get(location, ())),
        )
        for location in dict.fromkeys([*story.shots_at, *story.locations_in_order])
    }
    pairs = matched_places(now, list(memory.places.values()), memory.former_places)
    new_key = _key_maker(place.key for place in (*memory.places.values(), *memory.former_places))
    places = {}
    for location, place in now.items():
        if was := pairs.get(location):
            # One that has only its shots in common with its predecessor may well be another room.
            is_same = was.label == place.label or was.description == place.description != ""
            places[location] = replace(place, key=was.key, set=was.set if is_same else None, group=was.group * is_same)
        else:
            places[location] = replace(place, key=PlaceKey(new_key(place.label, place.description)))
    latest = {place.key: place for place in memory.places.values()}
    return places, frozenset(
        location for location, was in pairs.items() if latest.get(was.key, was).description != now[location].description
    )


def _shots(
    memory: Memory,
    story: Story,
    places: Mapping[LocationId, RememberedPlace],
    scenes: list[PassageKey],
    forgives_times: bool,
) -> tuple[dict[ShotId, RememberedShot], Edit]:
    now = {
        shot.id: RememberedShot(
            ShotKey(""),
            description_hash(shot.description),
            shot.description[:EXCERPT_LENGTH],
            scenes[shot.scene.position],
            places[shot.location].key,
            shot.scene.time,
            is_cutaway=bool(shot.scene.cutaway),
        )
        for shot in story.shots.values()
    }
    pairs = matched_shots(now, list(memory.shots.values()), memory.former_shots)
    new_key = _key_maker(shot.key for shot in (*memory.shots.values(), *memory.former_shots))
    shots, reworded, in_edited_scene = {}, set(), set()
    for name, shot in now.items():
        if (was := pairs.get(name)) is None:
            shots[name] = replace(shot, key=ShotKey(new_key(shot.description, shot.place)))
            continue
        is_retimed = was.heading_time != shot.heading_time and not (forgives_times and was.scene == shot.scene)
        shots[name] = _carried(was, shot, is_retimed)
        if was.description != shot.description:
            reworded.add(name)
        elif was.scene != shot.scene:
            in_edited_scene.add(name)
    return shots, Edit(frozenset(reworded), frozenset(in_edited_scene))


def _carried(was: RememberedShot, shot: RememberedShot, is_retimed: bool) -> RememberedShot:
    shot = replace(shot, key=was.key, view=was.view if was.description == shot.description else None)
    if was.scene == shot.scene:  # Another release may have read the same scene otherwise.
        shot = replace(shot, is_cutaway=was.is_cutaway)
    if was.place != shot.place or was.staging is None:
        return shot
    staging = replace(was.staging, time=shot.heading_time) if is_retimed else was.staging
    return replace(shot, staging=staging, is_in_main_set=was.is_in_main_set, facings=was.facings)


def _former(earlier: Iterable[T], now: Iterable[T], wording: Callable[[T], Hashable]) -> tuple[T, ...]:
    current = set(map(wording, now))
    return tuple(item for item in earlier if wording(item) not in current)


def _place_wording(place: RememberedPlace) -> Hashable:
    return place.key, place.label, place.description


def _shot_wording(shot: RememberedShot) -> Hashable:
    return shot.key, shot.description, shot.scene, shot.place, shot.heading_time


def _key_maker(keys: Iterable[str]) -> Callable[[str, str], str]:
    """It makes keys from content, and never one of these or the same one twice."""
    taken, numbers = set(keys), defaultdict[tuple[str, ...], Iterator[int]](count)

    def new_key(*content: str) -> str:
        return next(key for number in numbers[content] if (key := digest(content, number, length=10)) not in taken)

    return new_key
