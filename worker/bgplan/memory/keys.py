"""Names for an episode's parts that outlast renumbering, and hashes of what those parts say."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NewType

from bgplan.hashing import digest
from bgplan.messages.corrections import Corrections
from bgplan.messages.episode import Episode
from bgplan.messages.plan import InputHashes
from bgplan.story.ids import LocationId
from bgplan.story.index import Story
from bgplan.story.sets import bare_words

PlaceKey = NewType("PlaceKey", str)  # one location, in every revision
ShotKey = NewType("ShotKey", str)  # one shot, in every revision, reworded or not
# One wording of a scene, of a shot's description or of a location's. An edit gives another key.
PassageKey = NewType("PassageKey", str)

_SHORT = 16


def message_hash(message: Episode | Corrections) -> str:
    """Fields at their default are left out, so that adding an optional field changes no message's hash."""
    content = message.model_dump(mode="json", exclude_defaults=True)
    return digest(content) if isinstance(message, Episode) else digest(content, length=_SHORT)


def text_hash(episode: Episode) -> str:
    """Equal for two revisions that differ in nothing but their number."""
    return digest(episode.model_dump(mode="json", exclude_defaults=True, exclude={"revision"}), length=_SHORT)


def words_hash(text: str) -> str:
    """Of a location's label or description. It is empty if there are no words."""
    words = bare_words(text)
    return words and digest(words, length=10)


def description_hash(description: str) -> str:
    return digest(description, length=10)


def scene_keys(story: Story, places: Mapping[LocationId, PlaceKey]) -> list[PassageKey]:
    """In story order."""
    return told_apart(
        digest(scene.heading, scene.text, sorted(places[location] for location in scene.locations), length=_SHORT)
        for scene in story.scenes
    )


def told_apart(hashes: Iterable[str]) -> list[PassageKey]:
    """Scenes that read alike are numbered."""
    seen, keys = Counter[str](), []
    for text in hashes:
        keys.append(PassageKey(digest(text, seen[text], length=_SHORT) if seen[text] else text))
        seen[text] += 1
    return keys


def input_hashes(story: Story) -> InputHashes:
    return InputHashes(
        visual_world_rules=digest(story.episode.visual_world_rules, length=_SHORT),
        locations={
            name: digest(place.label, place.description, place.kind, length=_SHORT)
            for name, place in story.locations.items()
        },
        scenes={scene.id: digest(scene.heading, scene.text, scene.time, length=_SHORT) for scene in story.scenes},
        shots={
            shot.id: digest(shot.description, shot.location, shot.scene.time, length=_SHORT)
            for shot in story.shots.values()
        },
    )
