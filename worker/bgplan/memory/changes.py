"""Which of an episode's remembered changes a text has, and where in its story each one comes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.keys import PassageKey, ShotKey
from bgplan.memory.record import Memory, RememberedChange, Sighting
from bgplan.planning.links import one_line
from bgplan.story.index import Story, StoryScene, StoryShot
from bgplan.story.sets import bare_words
from bgplan.story.states import Change

_LONGEST_BORROWED_QUOTE = 80


@dataclass(frozen=True, slots=True)
class Passage:
    """A part of the episode that can tell of a change: a scene, or the description of a shot or a location."""

    key: PassageKey
    texts: tuple[str, ...]
    scene: StoryScene  # for a location, its first
    shot: StoryShot | None = None
    is_location: bool = False

    def offset_of(self, quote: str) -> int | None:
        return next((offset for text in self.texts if (offset := one_line(text).find(quote)) >= 0), None)

    def spelling_of(self, quote: str) -> str:
        """A location keeps its key when only its case or punctuation changes. Its whole text is then the quote."""
        if self.offset_of(quote) is not None:
            return quote
        words = bare_words(quote)
        return one_line(next((text for text in self.texts if words in bare_words(text)), max(self.texts, key=len)))


def passages_of(story: Story, memory: Memory) -> dict[PassageKey, Passage]:
    found = {passage.key: passage for scene in reversed(story.scenes) for passage in passages_in(story, memory, scene)}
    for location, place in memory.places.items():
        if scenes := story.scenes_at[location]:
            found[place.passage] = replace(
                found[place.passage], scene=next((s for s in scenes if not s.cutaway), scenes[0])
            )
    return found


def passages_in(story: Story, memory: Memory, scene: StoryScene) -> Iterator[Passage]:
    yield Passage(memory.scenes[scene.position], (scene.text, scene.heading), scene)
    for shot in story.shots_in[scene]:
        yield Passage(memory.shots[shot.id].passage, (shot.description,), scene, shot)
    for location in scene.locations:
        given = story.locations[location]
        yield Passage(memory.places[location].passage, (given.label, given.description), scene, is_location=True)


class FollowedChanges(NamedTuple):
    memory: Memory
    in_doubt: tuple[Change, ...]  # The edit has reworded or displaced their quotes, so the judge must find them again.
    has_moved: bool  # one is now told at another point of the story


def with_changes_followed(story: Story, memory: Memory, before: Memory) -> FollowedChanges:
    """A change follows its quote into an edited passage, if that plays at its set and really happens."""
    had, shots = keys_in(before), {shot.key: story.shots[name] for name, shot in memory.shots.items()}
    passages = passages_of(story, memory) if memory.changes else {}
    unread = [passage for key, passage in passages.items() if key not in memory.read_for_changes]
    edited = {passage.scene for passage in unread}
    changes, lost, has_moved = list(memory.changes), [], False
    for number, change in enumerate(changes):
        if change.rests_on and passages.keys().isdisjoint(change.sightings):
            change = changes[number] = _without_scenes_elsewhere(change, story, memory, before)
            is_in_doubt = change.rests_on <= had and not change.rests_on <= passages.keys()
            if is_in_doubt and (spot := _unquoted(change, story, shots)):
                lost.append(_as_change(change, spot[0], spot[1], ""))
        key = next((key for key in change.sightings if key in had), None)
        if key is None or not passages.keys().isdisjoint(change.sightings):
            continue
        sighting = change.sightings[key]
        homes = [passage for passage in unread if passage.offset_of(sighting.quote) is not None]
        likely = _likely_scene(story, memory, before, key, edited)
        if home := next((home for home in homes if _may_tell_of(home, change, story, memory)), None):
            changes[number] = replace(change, sightings={**change.sightings, home.key: sighting})
            has_moved |= not (home.is_location or (likely and home.scene in _run_from(likely, story, edited)))
        elif scene := homes[0].scene if homes else likely:
            quote = "" if homes else sighting.quote
            lost.append(_as_change(change, scene, _first_showing(story, memory, sighting, scene), quote))
    return FollowedChanges(replace(memory, changes=tuple(changes)), tuple(lost), has_moved)


def placed_changes(story: Story, memory: Memory, corrected: Corrected) -> list[Change]:
    """In story order, each in the set that corrections have given it. The dismissed ones are among them."""
    passages = passages_of(story, memory) if memory.changes else {}
    shots = {shot.key: story.shots[name] for name, shot in memory.shots.items()}
    placed, present = [], keys_in(memory) if any(change.rests_on for change in memory.changes) else set()
    for remembered in memory.changes:
        unquoted = _unquoted(remembered, story, shots) if remembered.rests_on <= present else None
        if spot := _sighted(remembered, passages, shots) or unquoted:
            scene, shot, quote, offset = spot
            order = (scene.position, shot.position if shot else math.inf, offset)
            placed.append((order, in_corrected_set(_as_change(remembered, scene, shot, quote), remembered, corrected)))
    return [change for _, change in sorted(placed, key=lambda pair: pair[0]) if change.set in corrected.sets]


def in_corrected_set(change: Change, remembered: RememberedChange | None, corrected: Corrected) -> Change:
    main = remembered and remembered.place and corrected.main_sets.get(remembered.place)
    return replace(change, set=main or corrected.survivor(change.set))


Spot = tuple[StoryScene, StoryShot | None, str, int]  # and the quote, with its offset


def _sighted(
    change: RememberedChange, passages: Mapping[PassageKey, Passage], shots: Mapping[ShotKey, StoryShot]
) -> Spot | None:
    for key, sighting in change.sightings.items():
        if passage := passages.get(key):
            quote = passage.spelling_of(sighting.quote)
            showing = sorted((shots[shot] for shot in sighting.shots if shot in shots), key=lambda shot: shot.position)
            if passage.is_location:
                return (showing[0].scene if showing else passage.scene), next(iter(showing), None), quote, -1
            first = next((shot for shot in showing if shot.scene is passage.scene), None)
            return passage.scene, first, quote, passage.offset_of(quote) or 0
    return None


def _unquoted(change: RememberedChange, story: Story, shots: Mapping[ShotKey, StoryShot]) -> Spot | None:
    """It borrows the words of its first shot, or of the episode's last."""
    if change.unquoted is None or not shots:
        return None
    first = min((shots[key] for key in change.unquoted if key in shots), key=lambda shot: shot.position, default=None)
    if first is None and change.unquoted:
        return None
    source = first or next(reversed(story.shots.values()))
    return source.scene, first, one_line(source.description)[:_LONGEST_BORROWED_QUOTE].strip(), 0


def _without_scenes_elsewhere(
    change: RememberedChange, story: Story, memory: Memory, before: Memory
) -> RememberedChange:
    """A released plan doesn't say where its scenes without shots play. Each text shows that, also of a reworded one."""
    scene_of = dict(zip(before.scenes, story.scenes, strict=True)) if len(before.scenes) == len(story.scenes) else {}
    scene_of |= dict(zip(memory.scenes, story.scenes, strict=True))
    here = {name for name, place in memory.places.items() if place.set == change.set or place.key == change.place}
    elsewhere = (
        key for key, scene in scene_of.items() if not story.shots_in[scene] and here.isdisjoint(scene.locations)
    )
    return replace(change, rests_on=change.rests_on.difference(elsewhere))


def _may_tell_of(passage: Passage, change: RememberedChange, story: Story, memory: Memory) -> bool:
    if passage.is_location:
        return True
    scene, own = passage.scene, passage.shot
    places = [memory.places[location] for location in ([own.location] if own else scene.locations)]
    stagings = (memory.shots[shot.id].staging for shot in ([own] if own else story.shots_in[scene]))
    sets = {*(place.set for place in places), *(staging.set for staging in stagings if staging)}
    return not scene.cutaway and (change.set in sets or any(place.key == change.place for place in places))


def keys_in(memory: Memory) -> set[PassageKey]:
    places = (place.passage for place in memory.places.values())
    return {*memory.scenes, *(shot.passage for shot in memory.shots.values()), *places}


def _as_change(change: RememberedChange, scene: StoryScene, shot: StoryShot | None, quote: str) -> Change:
    shown_from = shot.id if shot else None
    return Change(
        change.id,
        change.set,
        scene.index,
        shown_from,
        change.condition,
        quote,
        change.lasting,
        change.large,
        change.ends,
    )


def _first_showing(story: Story, memory: Memory, sighting: Sighting, scene: StoryScene) -> StoryShot | None:
    return next((shot for shot in story.shots_in[scene] if memory.shots[shot.id].key in sighting.shots), None)


def _run_from(first: StoryScene, story: Story, edited: set[StoryScene]) -> Iterator[StoryScene]:
    return takewhile(edited.__contains__, story.scenes[first.position :])


def _likely_scene(
    story: Story, memory: Memory, before: Memory, gone: PassageKey, edited: set[StoryScene]
) -> StoryScene | None:
    """The first edited scene after the last unedited one that came before the passage."""
    scene = next((shot.scene for shot in before.shots.values() if shot.passage == gone), gone)
    position_of = {key: position for position, key in enumerate(memory.scenes)}
    earlier = before.scenes[: before.scenes.index(scene)] if scene in before.scenes else ()
    start = next((position_of[key] + 1 for key in reversed(earlier) if key in position_of), 0)
    return next((found for found in story.scenes[start:] if found in edited), None)
