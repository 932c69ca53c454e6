"""A series' one library, which no episode owns. An episode without `continuity` is a series of one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bgplan.memory.corrections.base import Correction
from bgplan.messages.episode import Episode
from bgplan.story.ids import BuildingId, ChangeId, CorrectionId, Fingerprint, SetId
from bgplan.story.images import Image
from bgplan.story.sets import Building, Set
from bgplan.story.states import Change


class StoryOrder(NamedTuple):
    season: int
    episode: int


class PlanOrder(NamedTuple):
    """Of two plans of one episode, the newer has the higher."""

    revision: int
    amendment: int


NO_PLAN = PlanOrder(-1, -1)  # so that an episode's own plan outranks what another carries of it


@dataclass(frozen=True, slots=True)
class Anchor:
    """An episode's best picture of a place that has no background."""

    fingerprint: Fingerprint
    appearance: str


@dataclass(frozen=True, slots=True)
class Instalment:
    """What the other episodes need to know of one."""

    episode_id: str
    position: StoryOrder
    order: PlanOrder  # of its latest plan
    sets: tuple[SetId, ...] = ()  # all that its scenes play in, before and after corrections
    changes: tuple[Change, ...] = ()  # those that later episodes show, and those that end an earlier episode's
    entering: frozenset[ChangeId] = frozenset()  # the earlier episodes' changes that it was planned with
    anchors: Mapping[SetId, Anchor] = field(default_factory=dict)

    @property
    def is_unnamed(self) -> bool:
        """A plan of release 0.1 tells only the number of the episode that it follows. This stands in for that one."""
        return self.episode_id == unnamed_episode(self.position.episode)


@dataclass(frozen=True, slots=True)
class Library:
    """Sets and buildings are as they were judged. Corrections are laid over them, and so can be withdrawn."""

    series: str  # see `series_key`
    sets: Mapping[SetId, Set] = field(default_factory=dict)
    buildings: Mapping[BuildingId, Building] = field(default_factory=dict)
    images: Mapping[Fingerprint, Image] = field(default_factory=dict)  # every one that was ever asked for
    corrections: Mapping[CorrectionId, Correction] = field(default_factory=dict)  # the withdrawn ones too
    instalments: Mapping[str, Instalment] = field(default_factory=dict)  # by episode_id
    is_whole: bool = True  # False for the part that a worker's plan carries

    def in_story_order(self) -> list[Instalment]:
        return sorted(self.instalments.values(), key=lambda instalment: (instalment.position, instalment.episode_id))

    def shown_beside(self, episode_id: str) -> frozenset[SetId]:
        """The sets of all the other episodes."""
        others = (instalment for name, instalment in self.instalments.items() if name != episode_id)
        return frozenset().union(*(instalment.sets for instalment in others))


def series_key(episode: Episode) -> str:
    return key_of_series(episode.continuity.series) if episode.continuity else key_of_lone(episode.episode_id)


def key_of_series(name: str) -> str:
    return f"series:{name}"


def key_of_lone(episode_id: str) -> str:
    return f"episode:{episode_id}"


def unnamed_episode(number: int) -> str:
    return f"(episode {number})"


def without_stand_ins(instalments: Mapping[str, Instalment]) -> dict[str, Instalment]:
    """Without the unnamed ones whose episode is there by name."""
    named = {found.position for found in instalments.values() if not found.is_unnamed}
    return {name: found for name, found in instalments.items() if not (found.is_unnamed and found.position in named)}


def position_of(episode: Episode) -> StoryOrder:
    continuity = episode.continuity
    return StoryOrder(continuity.season, continuity.episode) if continuity else StoryOrder(1, 1)


def in_force(changes: Iterable[Change], before: Mapping[ChangeId, Change] | None = None) -> dict[ChangeId, Change]:
    """Of changes in story order, and those that showed `before` them, the ones that still show after the last."""
    showing = dict(before or {})
    for change in changes:
        for ended in change.ends:
            showing.pop(ended, None)
        if change.condition:
            showing[change.id] = change
    return showing
