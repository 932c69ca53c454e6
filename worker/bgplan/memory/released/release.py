"""A released plan with its record and library, and what can be looked up in them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from bgplan.hashing import digest
from bgplan.memory.released import forms
from bgplan.memory.released.first_version import as_second_version
from bgplan.memory.released.published import pinned_outline_of, shot_jobs
from bgplan.messages.plan import Plan, ShotJob
from bgplan.planning.shots import world_key
from bgplan.story.ids import Fingerprint, LocationId, SetId, ShotId
from bgplan.story.index import Story
from bgplan.story.states import Background, Condition, State


@dataclass(frozen=True)
class Release:
    plan: Plan
    record: forms.Record
    followed: forms.Followed
    added: forms.Library  # empty outside a series
    story: Story  # the outline, with its pins

    @classmethod
    def of(cls, plan: Plan) -> Self:
        stored = plan.provenance.judgements
        record = as_second_version(plan) if stored["version"] == 1 else forms.Record.model_validate(stored)
        assets = {job.fingerprint for job in plan.render_jobs if job.kind != "shot"}
        has_images = assets == {drawing.fingerprint for drawing in record.drawings}
        if not has_images or [found.id for found in plan.corrections] != [found.id for found in record.corrections]:
            raise ValueError("the record lacks images or corrections that the plan has")
        if plan.continuity is None:
            return cls(plan, record, forms.Followed(), forms.Library(), pinned_outline_of(plan))
        carried = forms.CarriedLibrary.model_validate(plan.library)
        return cls(plan, record, carried.followed, carried.added, pinned_outline_of(plan))

    @property
    def judged(self) -> forms.Judgements:
        return self.record.judgements

    @property
    def inherited(self) -> forms.Library:
        return self.followed.library

    @property
    def world(self) -> str:
        return "" if self.plan.continuity else world_key(self.plan.visual_world_rules)

    @cached_property
    def jobs(self) -> dict[ShotId, ShotJob]:
        return shot_jobs(self.plan)

    @cached_property
    def shown(self) -> dict[ShotId, forms.State]:
        """Each shot's state as it was published."""
        return {shot: self.record.states[job.state] for shot, job in self.jobs.items()}

    @cached_property
    def followers(self) -> set[ShotId]:
        """The shots that a pin or a correction gives an earlier shot's state."""
        pins, corrections = self.story.episode.pins, self.record.corrections
        bonds = [*pins.same_state, *(found.shots for found in corrections if found.do in ("same_state", "new_state"))]
        copies = [(pin.shot, pin.ref_usage) for pin in pins.references]
        copies += [(found.shots[0], found.usage) for found in corrections if found.do == "reference"]
        later = {shot for bond in bonds for shot in sorted(bond, key=lambda name: self.story.shots[name].position)[1:]}
        return later | {shot for shot, usage in copies if usage in ("exact_background", "zoom_in_detail")}

    @cached_property
    def drawings(self) -> dict[Fingerprint, forms.Drawing]:
        """All that it knows, the displaced ones first."""
        known = (*self.record.displaced, *self.inherited.drawings, *self.record.drawings)
        return {drawing.fingerprint: drawing for drawing in known}

    @cached_property
    def groups(self) -> dict[LocationId, str]:
        return {
            member.loc_id: group.group_id for group in self.plan.classify.building_groups for member in group.members
        }

    def copies_of(self, name: str) -> list[forms.Set]:
        """As the episode left it, as it was judged, and as it was inherited."""
        shelves = (self.added.sets, self.judged.sets, self.inherited.sets)
        return [shelf[SetId(name)] for shelf in shelves if name in shelf]

    def condition(self, name: SetId, condition: str) -> Condition | None:
        if condition == forms.NORMAL:
            return None
        told = self._conditions.get((self._joined.get(name, name), condition)) or self._conditions.get(
            (name, condition)
        )
        return told or _condition(condition, self._by_name.get(condition))

    def background(self, state: forms.State) -> Background:
        condition = self.condition(state.set, state.condition)
        return Background(State(state.set, state.time, (condition,) if condition else ()))

    @cached_property
    def _joined(self) -> dict[SetId, SetId]:
        """An own set that was joined to another shares its words, so its shots find their images if that is undone."""
        kept = {*(state.set for state in self.shown.values()), *self.inherited.sets}
        pairs = ((self.judged.states[shot].set, state.set) for shot, state in self.shown.items())
        return {judged: shown for judged, shown in pairs if judged not in kept and judged not in self.added.sets}

    @cached_property
    def _told(self) -> dict[tuple[SetId, str], forms.Condition]:
        shelves = (self.inherited.sets, self.judged.sets, self.added.sets)
        sets = (known for shelf in shelves for known in shelf.values())
        told = {(known.id, name): condition for known in sets for name, condition in known.conditions.items()}
        states = ((self.record.states[name], condition) for name, condition in self.record.conditions.items())
        return told | {(state.set, state.condition): condition for state, condition in states}

    @cached_property
    def _by_name(self) -> dict[str, forms.Condition]:
        return {name: condition for (_, name), condition in self._told.items()}

    @cached_property
    def _conditions(self) -> dict[tuple[SetId, str], Condition]:
        """The release told a set's conditions apart by name. Now their words do that, so those must differ."""
        by_hand = {name_of_new_state(found) for found in self.record.corrections if found.do == "new_state"}
        conditions, taken = {}, set[tuple[SetId, str]]()
        for (owner, name), told in sorted(self._told.items(), key=lambda entry: entry[0][1] not in by_hand):
            condition = _condition(name, told)
            if (owner, condition.text) in taken and name not in by_hand:
                condition = Condition(f"{condition.text.rstrip('.')} ({name.replace('_', ' ')}).", name, told.korean)
            taken.add((owner, condition.text))
            conditions[owner, name] = condition
        return conditions


def name_of_new_state(correction: forms.Decision) -> str:
    return f"changed_{digest(correction.id, length=6)}"


def _condition(name: str, told: forms.Condition | None) -> Condition:
    unworded = f"Its condition: {name.replace('_', ' ')}."
    return Condition(told.text or unworded, name, told.korean) if told else Condition(unworded, name)
