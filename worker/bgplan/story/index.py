"""What the episode alone settles: story order, counts, and which scene holds which location."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from pydantic import JsonValue

from bgplan.messages.documents import Time
from bgplan.messages.episode import Episode, Location, shot_id
from bgplan.story.chronology import moments
from bgplan.story.cutaways import Cutaway
from bgplan.wording import Names


@dataclass(frozen=True, slots=True, eq=False)
class StoryScene:
    index: int
    position: int
    heading: str
    text: str
    time: Time  # from its heading, or from the scene that it carries on
    locations: tuple[str, ...]  # its primary location and its shots', each once
    is_time_guessed: bool = False  # the heading does not state it plainly
    cutaway: Cutaway | None = None  # as the headings say
    era: str = ""  # a year or "years earlier", if the headings give one that is not the story's own

    @property
    def id(self) -> str:
        return f"S{self.index}"


@dataclass(frozen=True, slots=True, eq=False)
class StoryShot:
    id: str
    index: int
    position: int
    scene: StoryScene
    beat: int  # the position of its scene among the scenes that have shots
    location: str
    description: str
    extra: JsonValue


class Story:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.locations: dict[str, Location] = {place.short_id: place for place in episode.locations}
        self.scenes: list[StoryScene] = []
        self.shots: dict[str, StoryShot] = {}
        self._read_scenes()

        shots_at = defaultdict(list)
        for shot in self.shots.values():
            shots_at[shot.location].append(shot)
        # Only the locations that have shots, in order of first appearance.
        self.shots_at: dict[str, list[StoryShot]] = dict(shots_at)

        self.scenes_at: dict[str, list[StoryScene]] = {place: [] for place in self.locations}
        for scene in self.scenes:
            for place in scene.locations:
                self.scenes_at[place].append(scene)

    @cached_property
    def names(self) -> Names:
        """The proper nouns that the episode itself gives away."""
        return Names.of(self.episode)

    @cached_property
    def scene_at(self) -> dict[int, StoryScene]:
        """By index."""
        return {scene.index: scene for scene in self.scenes}

    @cached_property
    def shots_in(self) -> dict[StoryScene, list[StoryShot]]:
        found: dict[StoryScene, list[StoryShot]] = {scene: [] for scene in self.scenes}
        for shot in self.shots.values():
            found[shot.scene].append(shot)
        return found

    @cached_property
    def locations_in_order(self) -> list[str]:
        """As they enter the story, so that no question depends on how upstream has numbered them."""
        unused = sorted(self.locations, key=lambda name: self.locations[name].label)
        return list(dict.fromkeys([*(name for scene in self.scenes for name in scene.locations), *unused]))

    def _read_scenes(self) -> None:
        scenes = sorted(self.episode.scenes, key=lambda scene: scene.scene_index)
        beat = 0
        shots_of = [sorted(scene.shots, key=lambda shot: shot.shot_index) for scene in scenes]
        locations_of = [
            tuple(dict.fromkeys(filter(None, [scene.primary_location, *(shot.loc for shot in shots)])))
            for scene, shots in zip(scenes, shots_of, strict=True)
        ]
        headed = [(scene.heading, next(iter(places), None)) for scene, places in zip(scenes, locations_of, strict=True)]
        for given, shots, locations, moment in zip(scenes, shots_of, locations_of, moments(headed), strict=True):
            scene = StoryScene(
                given.scene_index,
                len(self.scenes),
                given.heading,
                given.text,
                moment.time,
                locations,
                moment.is_guessed,
                moment.cutaway,
                moment.era,
            )
            self.scenes.append(scene)
            for shot in shots:
                name, place = shot_id(scene.index, shot.shot_index), shot.loc or given.primary_location
                assert place, "the episode model demands a location for every shot"
                self.shots[name] = StoryShot(
                    name, shot.shot_index, len(self.shots), scene, beat, place, shot.description, shot.extra
                )
            beat += bool(shots)
