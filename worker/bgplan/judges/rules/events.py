"""The signs of change in one scene, each with its set, in order among the scene's shots."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bgplan.judges.rules.conditions import CLEANED, REPAIRED
from bgplan.judges.rules.prose import action
from bgplan.judges.rules.signs import Here, Sign, signs_in, signs_in_title
from bgplan.story.ids import LocationId, SetId, ShotId
from bgplan.story.index import Story, StoryScene, StoryShot

_MOST_SETS_TOLD_APART = 4  # each reads every sentence of the scene


@dataclass(frozen=True, slots=True)
class Placing:
    """The set of each shot and the main set of each location, as far as they are known."""

    shots: Mapping[ShotId, SetId]
    locations: Mapping[LocationId, SetId]

    def sets_in(self, scene: StoryScene, shots: Sequence[StoryShot]) -> list[SetId | None]:
        """The one that its heading names comes first."""
        primary = next(iter(scene.locations), "")
        first = next((self.shots.get(shot.id) for shot in shots if shot.location == primary), None)
        return list(dict.fromkeys([first or self.locations.get(primary), *(self.shots.get(shot.id) for shot in shots)]))


@dataclass(frozen=True, slots=True)
class Event:
    set: SetId
    sign: Sign
    shot: ShotId | None  # the first to show it


def events_and_shots(
    story: Story,
    scene: StoryScene,
    shots: Sequence[StoryShot],
    unmet: Iterable[LocationId],
    placing: Placing,
    here: Mapping[SetId, Here],
) -> Iterator[Event | StoryShot]:
    """The heading and opening sentence count from the first shot, and the rest of the action after the last.

    Only the sets in `here` are read. The label and description of an `unmet` location tell how the story finds it.
    """
    shown = placing.sets_in(scene, shots)
    first_shots = {placing.shots.get(shot.id): shot.id for shot in reversed(shots)}
    opening, *rest = list(action(scene)) or [""]
    at_once = [
        *_described(story, unmet, placing, here),
        *((name, sign) for name in here if name == shown[0] for sign in signs_in_title(scene.heading, here[name])),
        *_told(opening, here, shown[0]),
    ]
    yield from (Event(name, sign, first_shots.get(name)) for name, sign in at_once)
    unmended = dict(here)
    for shot in shots:
        if (name := placing.shots.get(shot.id)) and name in here:
            for sign in signs_in(shot.description, here[name]):
                if sign.name in (REPAIRED, CLEANED):  # the action does not say whether it comes before that
                    unmended.pop(name, None)
                yield Event(name, sign, shot.id)
            yield shot
    for sentence in rest:
        told = _told(sentence, unmended, shown[0] if len(shown) == 1 else None)
        yield from (Event(name, sign, None) for name, sign in told)


def _described(
    story: Story, locations: Iterable[LocationId], placing: Placing, here: Mapping[SetId, Here]
) -> Iterator[tuple[SetId, Sign]]:
    for location in locations:
        if (name := placing.locations.get(location)) and name in here:
            given = story.locations[location]
            signs = [*signs_in_title(given.label, here[name]), *signs_in(given.description, here[name])]
            yield from ((name, sign) for sign in signs)


def _told(sentence: str, here: Mapping[SetId, Here], usual: SetId | None) -> Iterator[tuple[SetId, Sign]]:
    """A sentence of the action is about the set that it names, or else the usual one."""
    for name in here if len(here) <= _MOST_SETS_TOLD_APART else [usual] if usual and usual in here else []:
        yield from ((name, sign) for sign in signs_in(sentence, here[name]) if sign.names_the_set or name == usual)
