"""The plan as the page shows it: buildings hold sets, a set has states, and a state has shots."""

from collections import Counter
from dataclasses import dataclass, field
from string import ascii_uppercase

from bgplan.memory.matching import shot_jobs
from bgplan.memory.record import Record
from bgplan.messages.documents import BuildingGroup, ChainBackground, FloorPlan, LocationRef, Member, Time
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Link, Plan, PlanSet, ShotJob
from bgplan.planning.groups import fallback_kind
from bgplan.planning.partition import Partition
from bgplan.review.language import Words, condition_name, location_labels
from bgplan.story.index import Story, StoryShot

_COLOURS = 12  # the classes c0 to c11 of page.css


@dataclass(slots=True, eq=False)
class Building:
    group: BuildingGroup
    letter: str  # colours repeat, and not everyone can tell them apart
    colour: int
    name: str
    floor_plan: FloorPlan | None
    sets: list["Set"] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    decided: list[list[str]] = field(default_factory=list)  # the locations that a pin or a correction joins
    agreed: list[str] = field(default_factory=list)  # those that nothing else ties to the anchor

    @property
    def anchor(self) -> str:
        return f"building-{self.letter}"

    @property
    def locations(self) -> list[str]:
        return [member.loc_id for member in self.group.members]

    @property
    def shot_count(self) -> int:
        return sum(member.shot_count for member in self.group.members)

    @property
    def kind(self) -> str:
        return "chain_bg" if self.floor_plan else fallback_kind(self.shot_count)

    @property
    def look(self) -> str:
        """A plan has it only within its descriptions, between their first sentence and the set's look."""
        composed = (state.words.partition(one.look) for one in self.sets if one.look for state in one.states)
        return next((head.partition(". ")[2].strip() for head, look, _ in composed if look), "")


@dataclass(slots=True, eq=False)
class Set:
    anchor: str
    building: Building
    planned: PlanSet | None  # None in a plan of the first release, where each location stands for a set
    indoor: bool
    title: str = ""
    shot_counts: Counter[str] = field(default_factory=Counter)  # by location
    residents: list[str] = field(default_factory=list)  # the locations whose main set it is
    states: list["State"] = field(default_factory=list)

    @property
    def look(self) -> str:
        return self.planned.look if self.planned else ""


@dataclass(slots=True, eq=False)
class State:
    """One image if it has a background, however many entries the plan gives that."""

    anchor: str
    set: Set
    time: Time
    name: str
    background: ChainBackground | None
    words: str
    parent: "State | None" = None
    shots: list[str] = field(default_factory=list)

    @property
    def own_words(self) -> str:
        """What it adds to its set's look."""
        _, look, rest = self.words.partition(self.set.look) if self.set.look else ("", "", "")
        return rest.lstrip(". ") if look else self.words


@dataclass(frozen=True, slots=True, eq=False)
class Shot:
    told: StoryShot
    job: ShotJob
    state: State
    reference: LocationRef | None

    @property
    def source(self) -> str | None:
        return shot_id(self.reference.scene_index, self.reference.shot_index) if self.reference else None


class Outline:
    """`record` is None for a plan that can't be corrected."""

    def __init__(self, story: Story, plan: Plan, record: Record | None, words: Words) -> None:
        self.story, self.plan, self.record, self._words = story, plan, record, words
        self.labels = location_labels(story, plan, words)
        self.members: dict[str, Member] = {
            member.loc_id: member for group in plan.classify.building_groups for member in group.members
        }
        self.buildings = self._buildings()
        self.building_at = {location: one for one in self.buildings for location in one.locations}
        self.floor_plans = {one.floor_plan.id: one for one in self.buildings if one.floor_plan}
        self.sets: list[Set] = []
        self.states: list[State] = []
        self.shots: dict[str, Shot] = {}  # in story order
        self.shots_in: dict[str, list[str]] = {}  # by scene
        self._read_shots()
        self.planned_sets = {one.planned.id: one for one in self.sets if one.planned}
        self.backgrounds = {at.id: self.shots[at.shot_ids[0]].state for at in plan.plan.chain_bg_groups if at.shot_ids}
        for state in self.states:
            state.parent = self.backgrounds.get(state.background.parent_id) if state.background else None
        self.set_at = {location: self._main_set(location) for location in self.members}
        self._name_sets()
        self._explain_joins()

    def _buildings(self) -> list[Building]:
        """Those with a floor plan first, then the busiest first."""
        floor_plans = {floor.building_group: floor for floor in self.plan.plan.floor_plans}
        groups = sorted(
            self.plan.classify.building_groups,
            key=lambda group: (group.kind != "chain_bg", -sum(member.shot_count for member in group.members)),
        )
        buildings = []
        for number, group in enumerate(groups):
            label, others = self.labels[group.anchor_loc], len(group.members) - 1
            name = self._words.plain("building.name", label=label, n=others) if others else label
            buildings.append(Building(group, _letter(number), number % _COLOURS, name, floor_plans.get(group.group_id)))
        return buildings

    def _read_shots(self) -> None:
        plan, jobs = self.plan, shot_jobs(self.plan)
        planned = {one.id: one for one in plan.sets}
        order = {name: position for position, name in enumerate(plan.plan.chain_bg_order)}
        image = {job.id: job.fingerprint for job in plan.render_jobs}
        entries = sorted(plan.plan.chain_bg_groups, key=lambda entry: order[entry.id], reverse=True)
        first_entry = {(entry.set_id or entry.location_id, image[entry.id]): entry for entry in entries}
        backgrounds = {
            shot: first_entry[entry.set_id or entry.location_id, image[entry.id]]
            for entry in entries
            for shot in entry.shot_ids
        }
        references = {
            shot_id(entry.scene_index, entry.shot_index): reference
            for entry in plan.dependency.dependencies
            for reference in entry.location_refs
        }
        sets: dict[tuple[str, str], Set] = {}
        states: dict[tuple[Set, str], State] = {}
        for name, told in self.story.shots.items():
            job, building, background = jobs[name], self.building_at[told.location], backgrounds.get(name)
            if (place := (building.letter, job.set_id or told.location)) not in sets:
                given = planned.get(job.set_id)
                indoor = given.indoor if given else self.members[told.location].is_indoor
                sets[place] = Set(f"set-{len(sets) + 1}", building, given, indoor)
                building.sets.append(sets[place])
            one = sets[place]
            if (key := (one, background.id if background else job.state)) not in states:
                words = background.description if background else job.setting
                states[key] = State(f"state-{len(states) + 1}", one, job.time, self._name(job, one), background, words)
                one.states.append(states[key])
            one.shot_counts[told.location] += 1
            states[key].shots.append(name)
            self.shots_in.setdefault(told.scene.id, []).append(name)
            self.shots[name] = Shot(told, job, states[key], references.get(name))
        self.sets, self.states = list(sets.values()), list(states.values())

    def _name(self, job: ShotJob, one: Set) -> str:
        """Of a state, and unlike that of any other in its set."""
        parts = self._words.plain(f"time.{job.time}"), condition_name(job, self.record, self._words)
        name = " · ".join(filter(None, parts))
        alike = sum(name in (state.name, state.name.rpartition(" ")[0]) for state in one.states)
        return f"{name} {alike + 1}" if alike else name

    def _main_set(self, location: str) -> Set:
        judged = self.record and self.record.judgements.main_sets.get(location)
        shown = (one for one in self.building_at[location].sets if location in one.shot_counts)
        return max(shown, key=lambda one: (bool(one.planned and one.planned.id == judged), one.shot_counts[location]))

    def _name_sets(self) -> None:
        """By the script's word for the place, since a set's own name is always in English."""
        for location, one in self.set_at.items():
            one.residents.append(location)
        busiest = {one: max(one.residents or one.shot_counts, key=one.shot_counts.__getitem__) for one in self.sets}
        uses = Counter(busiest.values())
        uses_on_side = Counter((location, one.indoor) for one, location in busiest.items())
        for one, location in busiest.items():
            one.title = self.labels[location]
            if uses[location] > 1 and one.planned:
                side = self._words.plain("set.indoor" if one.indoor else "set.outdoor")
                by_side = self._words.language != "en" and uses_on_side[location, one.indoor] == 1
                opened = one.title[:-1] + ", " if one.title.endswith(")") else one.title + " ("
                one.title = f"{opened}{side if by_side else one.planned.name})"
        for building in self.buildings:
            building.sets.sort(key=lambda one: -one.shot_counts.total())

    def _explain_joins(self) -> None:
        """Locations are joined by a set, a link or a person, or else because both stages put them together."""
        tied = Partition()
        for one in self.sets:
            tied.join_all(one.residents)
        for link in self.plan.links:
            self.building_at[link.to].links.append(link)
            tied.join(link.from_, link.to)
        corrected = (at.locations for at in self.plan.corrections if at.do == "together")
        for locations in (*self.story.episode.pins.together, *corrected):
            tied.join_all(locations)
            if shown := [location for location in locations if location in self.building_at]:
                self.building_at[shown[0]].decided.append(shown)
        for building in self.buildings:
            building.agreed = [at for at in building.locations if not tied.together(at, building.group.anchor_loc)]


def _letter(number: int) -> str:
    rounds, place = divmod(number, len(ascii_uppercase))
    return (_letter(rounds - 1) if rounds else "") + ascii_uppercase[place]
