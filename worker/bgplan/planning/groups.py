"""Building groups, and the frequency rules that decide which of them get a floor plan and backgrounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from bgplan.messages import documents
from bgplan.messages.plan import Link
from bgplan.planning import ids, rationales
from bgplan.planning.decided import Decided, locations_by_set
from bgplan.planning.links import FoundLink, QuoteFinder
from bgplan.story.ids import BuildingId, LocationId, SetId
from bgplan.story.index import Story

FEWEST_SHOTS_FOR_A_FLOOR_PLAN = 3


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """Locations of one building that have shots in this episode."""

    building: BuildingId
    members: tuple[LocationId, ...]  # in story order
    anchor: LocationId
    shot_count: int
    has_indoor: bool
    links: tuple[FoundLink, ...]  # in story order

    @property
    def gets_floor_plan(self) -> bool:
        return self.has_indoor and self.shot_count >= FEWEST_SHOTS_FOR_A_FLOOR_PLAN


def fallback_kind(group_shot_count: int) -> Literal["single_shot", "low_freq_2", "outdoor_3+"]:
    if group_shot_count == 1:
        return "single_shot"
    return "low_freq_2" if group_shot_count == 2 else "outdoor_3+"


def anchor_of(story: Story, members: Sequence[LocationId], indoor: Mapping[LocationId, bool]) -> LocationId:
    """Indoor before outdoor, then most shots, then earliest shot."""
    shots_at = story.shots_at
    return min(members, key=lambda place: (not indoor[place], -len(shots_at[place]), shots_at[place][0].position))


def building_groups(decided: Decided) -> list[Group]:
    story, links = decided.story, _links_by_group(decided)
    return [
        Group(
            building=decided.main_set(members[0]).building,
            members=members,
            anchor=anchor_of(story, members, decided.indoor),
            shot_count=sum(len(story.shots_at[member]) for member in members),
            has_indoor=any(decided.indoor[member] for member in members),
            links=tuple(links.get(number, {}).values()),
        )
        for number, members in enumerate(decided.groups)
    ]


def home_groups(decided: Decided, groups: Sequence[Group]) -> dict[SetId, Group]:
    """The group that each set of the episode is a room of. The far end of a call may be in none."""
    group_of = {member: group for group in groups for member in group.members}
    mains = {decided.main_sets[member]: group for member, group in group_of.items()}
    of_building = {group.building: group for group in reversed(groups)}
    homes = dict(mains)
    for shown, locations in locations_by_set(decided).items():
        building = decided.sets[shown].building
        visitors = (group_of[location] for location in locations if group_of[location].building == building)
        if home := mains.get(shown) or next(visitors, None) or of_building.get(building):
            homes[shown] = home
    return homes


def classify_document(decided: Decided, groups: Sequence[Group]) -> documents.ClassifyDocument:
    story = decided.story
    return documents.ClassifyDocument(
        building_groups=[
            documents.BuildingGroup(
                group_id=ids.group_id(group.members, story.names),
                members=[
                    documents.Member(
                        loc_id=member,
                        label=story.locations[member].label,
                        shot_count=len(story.shots_at[member]),
                        is_indoor=decided.indoor[member],
                    )
                    for member in group.members
                ],
                anchor_loc=group.anchor,
                kind="chain_bg" if group.gets_floor_plan else "prev_shot_ref",
                rationale=rationales.for_group(len(group.members), _strategy(story, group), story.names),
            )
            for group in groups
        ]
    )


def fallbacks(story: Story, groups: Sequence[Group]) -> list[documents.PrevShotOnly]:
    return [
        documents.PrevShotOnly(
            location_id=member,
            kind=fallback_kind(group.shot_count),
            shot_count=len(story.shots_at[member]),
            rationale=_strategy(story, group),
        )
        for group in groups
        if not group.gets_floor_plan
        for member in group.members
    ]


def published_links(groups: Sequence[Group]) -> list[Link]:
    found = sorted(
        (link for group in groups for link in group.links), key=lambda link: (link.scene.position, link.offset)
    )
    return [
        Link(
            from_=link.claim.start,
            to=link.claim.end,
            via=link.claim.via,
            scene_index=link.scene.index,
            quote=link.claim.quote,
        )
        for link in found
    ]


def _strategy(story: Story, group: Group) -> str:
    if group.gets_floor_plan:
        return rationales.for_floor_plan(group.shot_count, story.names)
    return rationales.for_fallback(fallback_kind(group.shot_count), story.names)


def _links_by_group(decided: Decided) -> dict[int, dict[frozenset[LocationId], FoundLink]]:
    """The first link of each pair that is in one group."""
    number_of = {member: number for number, members in enumerate(decided.groups) for member in members}
    found: dict[int, dict[frozenset[LocationId], FoundLink]] = {}
    for link in QuoteFinder(decided.story).proven(decided.links):
        start, end = link.claim.start, link.claim.end
        if number_of[start] == number_of[end]:
            found.setdefault(number_of[start], {}).setdefault(frozenset((start, end)), link)
    return found
