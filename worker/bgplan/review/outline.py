"""A plan as the pages show it: buildings hold sets, a set has backdrops, and shots stand before those."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from bgplan.memory.library import Library
from bgplan.messages.documents import BuildingGroup, FloorPlan, LocationRef, Member
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Link, Plan, PlanSet, ShotJob
from bgplan.planning.partition import Partition
from bgplan.review.backdrops import Backdrop, backdrops_of
from bgplan.review.language import Words
from bgplan.review.naming import building_name, location_labels, room_name, set_titles, shared_name, told_apart
from bgplan.story.index import Story, StoryShot

_COLOURS = 8  # the classes c0 to c7 of page.css


@dataclass(frozen=True, slots=True, eq=False)
class ShownSet:
    key: str
    anchor: str
    planned: PlanSet | None  # None in a plan of the first release, where each location stands for a set
    group: str  # of the building under which it is listed
    indoor: bool
    title: str
    shot_counts: Counter[str]  # by location
    residents: tuple[str, ...]  # the locations that have most of their shots in it
    backdrops: tuple[Backdrop, ...]

    @property
    def look(self) -> str:
        return self.planned.look if self.planned else ""

    @property
    def is_elsewhere(self) -> bool:
        """No room of the building under which it is listed, such as the far end of a call."""
        return bool(self.planned and self.planned.building_group != self.group)

    def added_by(self, backdrop: Backdrop) -> str:
        """The backdrop's words, without the set's look."""
        return " ".join(backdrop.words.replace(self.look, "").split()) if self.look else backdrop.words


@dataclass(frozen=True, slots=True, eq=False)
class ShownBuilding:
    group: BuildingGroup
    letter: str  # colours repeat, and not everyone can tell them apart
    colour: int
    name: str
    shared: str  # what its rooms' titles start with
    floor_plan: FloorPlan | None
    sets: tuple[ShownSet, ...]
    links: tuple[Link, ...]
    decided: tuple[list[str], ...]  # the locations that a pin or a correction joins
    agreed: tuple[str, ...]  # those that nothing else ties to the anchor

    @property
    def locations(self) -> list[str]:
        return [member.loc_id for member in self.group.members]

    @property
    def shot_count(self) -> int:
        return _shot_count(self.group)

    @property
    def background_count(self) -> int:
        return sum(bool(backdrop.job) for shown in self.sets for backdrop in shown.backdrops)

    def area(self, shown: ShownSet) -> int | None:
        rooms = self.floor_plan.layout.rooms if self.floor_plan and self.floor_plan.layout else []
        return next((room.area for room in rooms if room.set_id == shown.key), None)

    def room(self, title: str) -> str:
        return room_name(title, self.shared)


@dataclass(frozen=True, slots=True, eq=False)
class ShownShot:
    told: StoryShot
    job: ShotJob
    backdrop: Backdrop
    reference: LocationRef | None

    @property
    def source(self) -> str | None:
        return shot_id(self.reference.scene_index, self.reference.shot_index) if self.reference else None


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    story: Story
    plan: Plan
    library: Library  # empty for another program's plan
    labels: Mapping[str, str]  # by location
    titles: Mapping[str, str]  # by set, the series' other sets included
    buildings: Mapping[str, ShownBuilding]  # by group, the busiest first
    building_at: Mapping[str, ShownBuilding]  # by location
    floor_plans: Mapping[str, ShownBuilding]  # by job
    sets: Mapping[str, ShownSet]
    set_at: Mapping[str, ShownSet]  # by location
    backgrounds: Mapping[str, Backdrop]  # by job
    shots: Mapping[str, ShownShot]  # in story order

    def building_of(self, set_key: str) -> ShownBuilding:
        return self.buildings[self.sets[set_key].group]

    def anchor(self, backdrop: Backdrop) -> str:
        shown = self.sets[backdrop.set_key]
        return f"{shown.anchor}-{shown.backdrops.index(backdrop) + 1}"


def outline_of(story: Story, plan: Plan, library: Library, words: Words) -> Outline:
    listed = {job.id: job for job in plan.render_jobs}
    jobs = {name: job for name in story.shots if isinstance(job := listed[name], ShotJob)}
    labels, backdrops = location_labels(plan, words), backdrops_of(plan, jobs, library, words)
    sets = {shown.key: shown for shown in _sets(plan, jobs, backdrops, labels, words)}
    buildings = {shown.group.group_id: shown for shown in _buildings(story, plan, list(sets.values()), words)}
    behind = {shot: backdrop for backdrop in backdrops for shot in backdrop.shots}
    drawn = {(backdrop.set_key, backdrop.fingerprint): backdrop for backdrop in backdrops}
    references = {
        shot_id(entry.scene_index, entry.shot_index): reference
        for entry in plan.dependency.dependencies
        for reference in entry.location_refs
    }
    titles = {planned.id: planned.name for planned in plan.sets}
    titles |= {str(name): title for name, title in set_titles(library.sets.values(), words).items()}
    return Outline(
        story=story,
        plan=plan,
        library=library,
        labels=labels,
        titles=titles | {key: shown.title for key, shown in sets.items()},
        buildings=buildings,
        building_at={location: shown for shown in buildings.values() for location in shown.locations},
        floor_plans={shown.floor_plan.id: shown for shown in buildings.values() if shown.floor_plan},
        sets=sets,
        set_at={location: shown for shown in sets.values() for location in shown.residents},
        backgrounds={
            entry.id: drawn[entry.set_id or entry.location_id, listed[entry.id].fingerprint]
            for entry in plan.plan.chain_bg_groups
        },
        shots={
            name: ShownShot(story.shots[name], job, behind[name], references.get(name)) for name, job in jobs.items()
        },
    )


def _sets(
    plan: Plan, jobs: Mapping[str, ShotJob], backdrops: Sequence[Backdrop], labels: Mapping[str, str], words: Words
) -> Iterator[ShownSet]:
    planned = {entry.id: entry for entry in plan.sets}
    members: dict[str, tuple[str, Member]] = {
        member.loc_id: (group.group_id, member) for group in plan.classify.building_groups for member in group.members
    }
    groups = {group for group, _ in members.values()}
    behind: dict[str, list[Backdrop]] = {}
    for backdrop in backdrops:
        behind.setdefault(backdrop.set_key, []).append(backdrop)
    counts = {
        key: Counter(jobs[shot].location_id for backdrop in some for shot in backdrop.shots)
        for key, some in behind.items()
    }
    residents = _residents(counts, planned, {location: group for location, (group, _) in members.items()})
    busiest = {key: max(residents[key] or count, key=count.__getitem__) for key, count in counts.items()}
    indoor = {key: planned[key].indoor if key in planned else members[key][1].is_indoor for key in counts}
    names = {key: planned[key].name if key in planned else key for key in counts}
    titles = told_apart(
        {
            key: (labels[busiest[key]], "", "") if residents[key] else (names[key], labels[busiest[key]], key)
            for key in counts
        }
    )
    for number, key in enumerate(counts, 1):
        own = planned[key].building_group if key in planned else ""
        group = own if own in groups else members[busiest[key]][0]
        shown = (indoor[key], titles[key], counts[key], tuple(residents[key]), tuple(behind[key]))
        yield ShownSet(key, key if key in planned else f"set-{number}", planned.get(key), group, *shown)


def _residents(
    counts: Mapping[str, Counter[str]], planned: Mapping[str, PlanSet], group_at: Mapping[str, str]
) -> dict[str, list[str]]:
    """A location is at home in that set of its own building which has most of its shots."""
    claims: dict[str, tuple[bool, int, str]] = {}
    for key, count in counts.items():
        for location, shots in count.items():
            claim = (key not in planned or planned[key].building_group == group_at[location], shots, key)
            if location not in claims or claim[:2] > claims[location][:2]:
                claims[location] = claim
    residents: dict[str, list[str]] = {key: [] for key in counts}
    for location, (_, _, key) in claims.items():
        residents[key].append(location)
    return residents


def _buildings(story: Story, plan: Plan, sets: Sequence[ShownSet], words: Words) -> Iterator[ShownBuilding]:
    """Those with a floor plan first, then the busiest first."""
    floor_plans = {floor.building_group: floor for floor in plan.plan.floor_plans}
    corrected = (standing.locations for standing in plan.corrections if standing.do == "together")
    decided = [*story.episode.pins.together, *corrected]
    tied = Partition()
    for locations in (*decided, *(shown.residents for shown in sets), *((link.from_, link.to) for link in plan.links)):
        tied.join_all(locations)
    groups = sorted(plan.classify.building_groups, key=lambda group: (group.kind != "chain_bg", -_shot_count(group)))
    for number, group in enumerate(groups):
        members = [member.loc_id for member in group.members]
        own = sorted((shown for shown in sets if shown.group == group.group_id), key=_busiest_first)
        titles = [shown.title for shown in own if shown.residents] or [member.label for member in group.members]
        joined = ([location for location in locations if location in members] for locations in decided)
        yield ShownBuilding(
            group=group,
            letter=_letter(number),
            colour=number % _COLOURS,
            name=building_name(titles, words),
            shared=shared_name(titles),
            floor_plan=floor_plans.get(group.group_id),
            sets=tuple(own),
            links=tuple(link for link in plan.links if link.to in members),
            decided=tuple(locations for locations in joined if locations),
            agreed=tuple(location for location in members if not tied.together(location, group.anchor_loc)),
        )


def _busiest_first(shown: ShownSet) -> tuple[bool, int]:
    return shown.is_elsewhere, -shown.shot_counts.total()


def _shot_count(group: BuildingGroup) -> int:
    return sum(member.shot_count for member in group.members)


def _letter(number: int) -> str:
    rounds, place = divmod(number, len(ascii_uppercase))
    return (_letter(rounds - 1) if rounds else "") + ascii_uppercase[place]
