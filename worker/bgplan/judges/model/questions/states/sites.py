"""The brief, indexed: where each set is in the episode, and which other sets a shot may turn out to be in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from bgplan.judges.model.batching import in_turn
from bgplan.planning.answers import Brief
from bgplan.planning.quotes import quoted
from bgplan.story.ids import BuildingId, LocationId, SetId
from bgplan.story.index import Story, StoryScene
from bgplan.story.lookalikes import shortlists
from bgplan.story.states import Change

_MOST_NEAR, _MOST_FAR = 12, 8  # other sets of the call's own buildings, and of others
_LEAST_FAR = 4
_NAMED_BY_A_HEADING, _NAMED_BY_A_SHOT = 4, 2


@dataclass(frozen=True, slots=True)
class Sites:
    story: Story
    brief: Brief
    locations_of: dict[SetId, list[LocationId]]
    sets_in: dict[BuildingId, list[SetId]]  # this episode's, and then the newest first
    changes_of: dict[SetId, list[Change]]  # this episode's known ones
    named_in: dict[StoryScene, list[SetId]]  # the sets that its heading and shots bring to mind, the likeliest first
    _checked: dict[tuple[int, str], bool] = field(default_factory=dict)  # a scene may have megabytes

    def is_quoted(self, change: Change) -> bool:
        if (key := (change.scene, change.quote)) not in self._checked:
            self._checked[key] = quoted(self.story, change) is not None
        return self._checked[key]

    def needs_a_look(self, building: BuildingId) -> bool:
        """A road or a field that stands alone has nothing to share with another set."""
        first, *others = self.sets_in[building][:2]
        return bool(others) or self.brief.known.sets[first].indoor

    def homes(self, scene: StoryScene) -> list[SetId]:
        main_sets = self.brief.known.main_sets
        return [main_sets[location] for location in scene.locations if location in main_sets]

    def others(self, own: Sequence[SetId], scenes: Sequence[StoryScene]) -> list[SetId]:
        """A short list, however large the library: the same buildings' rooms, and likely far ends of an intercut."""
        sets = self.brief.known.sets
        buildings = dict.fromkeys(sets[home].building for home in own)
        present = [home for scene in scenes for home in self.homes(scene)]
        named = in_turn(self.named_in.get(scene, []) for scene in scenes)
        around = [
            home
            for scene in scenes
            for neighbour in self.story.scenes[max(0, scene.position - 1) : scene.position + 2]
            for home in self.homes(neighbour)
        ]
        rooms = in_turn(self.sets_in[building][: _MOST_NEAR + len(own)] for building in buildings)
        likely = [name for name in dict.fromkeys([*present, *named, *around, *rooms]) if name not in own]
        near = [name for name in likely if sets[name].building in buildings][:_MOST_NEAR]
        far = [name for name in likely if sets[name].building not in buildings][:_MOST_FAR]
        rest = (name for name in self.locations_of if sets[name].building not in buildings and name not in far)
        return [*near, *far, *islice(rest, max(0, _LEAST_FAR - len(far)))]


def sites_of(story: Story, brief: Brief) -> Sites:
    known = brief.known
    locations_of: dict[SetId, list[LocationId]] = {}
    for location in story.locations_in_order:
        if location in known.main_sets:
            locations_of.setdefault(known.main_sets[location], []).append(location)
    sets_in: dict[BuildingId, list[SetId]] = {}
    for name in dict.fromkeys(chain(locations_of, reversed(list(known.sets)))):
        sets_in.setdefault(known.sets[name].building, []).append(name)
    changes_of: dict[SetId, list[Change]] = {}
    for change in brief.changes:
        changes_of.setdefault(change.set, []).append(change)
    named_in = _named_sets(story, brief, locations_of)
    return Sites(story, brief, locations_of, sets_in, changes_of, named_in)


def _named_sets(
    story: Story, brief: Brief, locations_of: dict[SetId, list[LocationId]]
) -> dict[StoryScene, list[SetId]]:
    def labels(name: SetId) -> Iterator[str]:
        yield from (story.locations[location].label for location in locations_of.get(name, [])[:3])
        yield from (label.text for label in brief.known.sets[name].labels[-3:])
        yield brief.known.sets[name].name

    asked = set(brief.locations)
    titles = {
        scene: " ".join([scene.heading[:200], *(story.locations[location].label for location in locations[:3])])
        for scene, shots in story.shots_in.items()
        if shots and (locations := [location for location in scene.locations if location in asked])
    }
    descriptions = [shot.description for scene in titles for shot in story.shots_in[scene]]
    texts = {name: " ".join(labels(name)) for name in brief.known.sets}
    alike = shortlists([*titles.values(), *descriptions], texts, _NAMED_BY_A_HEADING)
    found = {}
    for scene, title in titles.items():
        homes = {brief.known.main_sets.get(location) for location in scene.locations}
        by_shots = in_turn(alike[shot.description][:_NAMED_BY_A_SHOT] for shot in story.shots_in[scene])
        found[scene] = [name for name in dict.fromkeys(in_turn([alike[title], by_shots])) if name not in homes][
            :_MOST_FAR
        ]
    return found
