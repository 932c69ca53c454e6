"""All that is settled about an episode, by its judge and by people, before its plan is laid out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bgplan.messages.arrangement import Side
from bgplan.messages.episode import RefUsage
from bgplan.planning.links import ClaimedLink
from bgplan.story.ids import BuildingId, Fingerprint, LocationId, SetId, ShotId
from bgplan.story.index import Story
from bgplan.story.sets import Building, Set
from bgplan.story.states import Condition, State, View


class Choice(NamedTuple):
    """The earlier shot that a shot starts from."""

    source: ShotId
    usage: RefUsage


@dataclass(frozen=True, slots=True)
class Moment:
    """How one shot finds its set."""

    state: State
    side: Side | None = None  # None if that is open, or the set has no sides
    details: tuple[Condition, ...] = ()  # the small changes, which no background shows
    is_side_drawn: bool = False  # the series had drawn that side when the shot was first planned


@dataclass(frozen=True, slots=True)
class Decided:
    story: Story
    series: str
    sets: Mapping[SetId, Set]  # the whole library's, as people have corrected them
    buildings: Mapping[BuildingId, Building]
    main_sets: Mapping[LocationId, SetId]  # of the locations that have shots
    groups: tuple[tuple[LocationId, ...], ...]  # each lies in one building
    indoor: Mapping[LocationId, bool]
    moments: Mapping[ShotId, Moment]
    views: Mapping[ShotId, View]
    links: tuple[ClaimedLink, ...] = ()
    references: Mapping[ShotId, Choice | None] = field(default_factory=dict)  # those that people have chosen
    survivors: Mapping[SetId, SetId] = field(default_factory=dict)  # for each set that was joined to another
    unfurnished: frozenset[SetId] = frozenset()  # a person's words or picture say what stands in these
    shown_elsewhere: frozenset[SetId] = frozenset()  # by the series' other episodes
    resembles: Mapping[SetId, Fingerprint] = field(default_factory=dict)

    def main_set(self, location: LocationId) -> Set:
        return self.sets[self.main_sets[location]]


def locations_by_set(decided: Decided) -> dict[SetId, list[LocationId]]:
    """For each set that a shot shows, the locations of those shots. Both are in story order."""
    found: dict[SetId, dict[LocationId, None]] = {}
    for shot in decided.story.shots.values():
        found.setdefault(decided.moments[shot.id].state.set, {})[shot.location] = None
    return {shown: list(locations) for shown, locations in found.items()}
