"""Longer, shorter and edited versions of an episode that has no pins."""

from collections.abc import Iterator
from itertools import count

from bgplan.messages.episode import Episode, Location, Scene, Shot
from bgplan.messages.limits import MAX_EPISODE_BYTES, MAX_LOCATIONS, MAX_SHOTS
from bgplan.messages.reading import read_episode

_ADDED = " Dust hangs in the light."


def body_of(episode: Episode) -> bytes:
    return episode.model_dump_json(exclude_defaults=True).encode()


def legal_body_of(episode: Episode) -> bytes:
    """Raises EpisodeFailed here, and not in the process that it is sent to."""
    read_episode(body := body_of(episode))
    return body


def shot_count(episode: Episode) -> int:
    return sum(len(scene.shots) for scene in episode.scenes)


def resized(episode: Episode, shots: int, name: str, *, new_locations: bool = True) -> Episode:
    """Repeated, or cut short. Every text carries the name and the repeat's number, so no stored answer fits it."""
    scenes: list[Scene] = []
    locations: dict[str, Location] = {}
    most_copies = MAX_LOCATIONS // len(episode.locations)  # then they recur after all
    for reel, scene in _endlessly(episode):
        if shots == 0:
            break
        suffix, mark = f"r{reel % most_copies}" if new_locations else "", f" ({name} {reel})"
        kept = [_changed_shot(shot, mark, loc=shot.loc and shot.loc + suffix) for shot in scene.shots[:shots]]
        primary = scene.primary_location and scene.primary_location + suffix
        changes = {"scene_index": len(scenes) + 1, "text": scene.text + mark, "primary_location": primary}
        scenes.append(scene.model_copy(update=changes | {"shots": kept}))
        shots -= len(kept)
        for place in episode.locations:
            if place.short_id + suffix not in locations:
                locations[place.short_id + suffix] = _moved(place, suffix, mark)
    used = {name for scene in scenes for name in (scene.primary_location, *(shot.loc for shot in scene.shots))}
    places = [place for place in locations.values() if place.short_id in used]
    return episode.model_copy(update={"episode_id": name, "locations": places, "scenes": scenes})


def dealt_out(episode: Episode, places: list[Location]) -> Episode:
    """Each of these locations in turn gets an equal share of the shots."""
    shots = shot_count(episode)
    ids = (places[number * len(places) // shots].short_id for number in range(shots))
    scenes = [
        scene.model_copy(
            update={"shots": [_changed_shot(shot, "", loc=next(ids)) for shot in scene.shots], "primary_location": None}
        )
        for scene in episode.scenes
    ]
    return episode.model_copy(update={"locations": places, "scenes": scenes})


def largest(episode: Episode) -> Episode:
    """At the limits: its scenes are dealt out over the most locations allowed, and their text is lengthened."""
    long = resized(episode, MAX_SHOTS, "largest")
    places = [
        _moved(episode.locations[number % len(episode.locations)], f"r{number // len(episode.locations)}", "")
        for number in range(MAX_LOCATIONS)
    ]
    scenes = [scene.model_copy(update={"text": "."}) for scene in dealt_out(long, places).scenes if scene.shots]
    bare = long.model_copy(update={"locations": places, "scenes": scenes})
    script = "\n\n".join(scene.text for scene in long.scenes)
    room = 0.98 * MAX_EPISODE_BYTES - len(body_of(bare))
    script_bytes = len(body_of(bare.model_copy(update={"visual_world_rules": script}))) - len(body_of(bare))
    length = max(1, int(room / len(scenes) / (script_bytes / len(script))))
    script *= length * len(scenes) // len(script) + 1
    for number, scene in enumerate(scenes):
        scenes[number] = scene.model_copy(update={"text": script[number * length : (number + 1) * length]})
    return bare.model_copy(update={"scenes": scenes})


def with_scene_edited(episode: Episode, scene: Scene) -> Episode:
    """A sentence more in its text, and in its first shot."""
    shots = [_changed_shot(shot, _ADDED if shot is scene.shots[0] else "") for shot in scene.shots]
    return _with_scene(episode, scene.model_copy(update={"text": scene.text + _ADDED, "shots": shots}))


def with_shot_edited(episode: Episode, scene: Scene, edited: Shot) -> Episode:
    shots = [_changed_shot(shot, _ADDED if shot is edited else "") for shot in scene.shots]
    return _with_scene(episode, scene.model_copy(update={"shots": shots}))


def with_shot_added(episode: Episode, scene: Scene) -> Episode:
    """After the scene's last shot, at the same location."""
    last = scene.shots[-1]
    added = Shot(
        shot_index=last.shot_index + 1, description=f"A wider view of scene {scene.scene_index}.", loc=last.loc
    )
    return _with_scene(episode, scene.model_copy(update={"shots": [*scene.shots, added]}))


def with_room_added(episode: Episode, beside: Location) -> Episode:
    """In a last scene of one shot. Its label opens as the other's does, so the two share a building."""
    room = Location(short_id=f"{beside.short_id[:100]}new", label=f"{beside.label} annex", kind="indoor")
    shot = Shot(shot_index=1, description="Shelves of jars.", loc=room.short_id)
    scene = Scene(scene_index=episode.scenes[-1].scene_index + 1, text="The annex is quiet.", shots=[shot])
    return revised(episode, locations=[*episode.locations, room], scenes=[*episode.scenes, scene])


def renumbered(episode: Episode) -> Episode:
    """The locations take each other's ids, and every scene's number goes up."""
    names = [place.short_id for place in episode.locations]
    ids: dict[str | None, str] = dict(zip(names, [*names[1:], names[0]], strict=True))
    scenes = [
        scene.model_copy(
            update={
                "scene_index": scene.scene_index + 1,
                "primary_location": ids.get(scene.primary_location),
                "shots": [_changed_shot(shot, "", loc=ids[shot.loc]) for shot in scene.shots],
            }
        )
        for scene in episode.scenes
    ]
    locations = [place.model_copy(update={"short_id": ids[place.short_id]}) for place in episode.locations]
    return revised(episode, locations=locations, scenes=scenes)


def revised(episode: Episode, **fields: object) -> Episode:
    return episode.model_copy(update={"revision": episode.revision + 1, **fields})


def _with_scene(episode: Episode, changed: Scene) -> Episode:
    scenes = [changed if scene.scene_index == changed.scene_index else scene for scene in episode.scenes]
    return revised(episode, scenes=scenes)


def _endlessly(episode: Episode) -> Iterator[tuple[int, Scene]]:
    return ((reel, scene) for reel in count(1) for scene in episode.scenes)


def _changed_shot(shot: Shot, appended: str, **fields: str | None) -> Shot:
    return shot.model_copy(update={"description": shot.description + appended, **fields})


def _moved(place: Location, suffix: str, mark: str) -> Location:
    """The simulated endpoint tells buildings by a label's first word, so that word gets the suffix too."""
    label = f"{suffix}-{place.label}" if suffix else place.label
    changes = {"short_id": place.short_id + suffix, "label": label, "description": place.description + mark}
    return place.model_copy(update=changes)
