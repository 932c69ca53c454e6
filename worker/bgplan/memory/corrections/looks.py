"""Corrections of what a set looks like. A person's words or picture outrank the judge's furniture."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from bgplan import drawing
from bgplan.hashing import digest
from bgplan.memory.corrections.base import Correction, Faults, Layer, Origin, banned_wording, unknown
from bgplan.memory.corrections.contexts import Corrected, Listing, Picture, Reviewed, ReviewedJob, Scope
from bgplan.messages import corrections as wire
from bgplan.messages.arrangement import PASSAGES, SPOTS, Arrangement, Thing
from bgplan.planning.descriptions import AS_PICTURED, look_of
from bgplan.story.ids import Fingerprint, SetId
from bgplan.story.sets import Set
from bgplan.story.states import Background


@dataclass(frozen=True, slots=True)
class Target:
    """A set, one of its backgrounds, or the floor plan of its building."""

    set: SetId
    background: Background | None = None
    is_floor_plan: bool = False
    is_first: bool = False  # it is the background that the set's others descend from
    job: str = ""  # its id when the correction was made

    @classmethod
    def of(cls, name: str, job: ReviewedJob) -> Self:
        return cls(job.set, job.background, job.background is None, job.is_first, name)

    def job_in(self, listing: Listing) -> str | None:
        if self.background:
            return listing.background_jobs.get(self.background)
        building = listing.corrected.building_of(self.set)
        return listing.floor_plan_jobs.get(building) if building and self.is_floor_plan else None


@dataclass(frozen=True, slots=True, kw_only=True)
class AboutTarget(Correction):
    layer = Layer.LOOKS

    target: Target

    @property
    def sets(self) -> tuple[SetId, ...]:
        return (self.target.set,)

    def is_awake(self, listing: Listing) -> bool:
        target = self.target
        is_hidden = target.set in listing.corrected.survivors  # until the join is withdrawn
        is_own_image = target.background and self.origin.episode_id == listing.scope.episode_id and not is_hidden
        return bool(target.job_in(listing)) if target.is_floor_plan or is_own_image else listing.shows(target.set)

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        elsewhere = self.target.job if self.origin.episode_id == listing.scope.episode_id else ""
        return {"target": self.target.job_in(listing) or elsewhere or self.target.set}


@dataclass(frozen=True, slots=True, kw_only=True)
class Describe(AboutTarget):
    do = "describe"

    text: str
    rooms: tuple[SetId, ...] = ()  # those that a floor plan had when it was described
    rejected: tuple[Fingerprint, ...] = ()  # the background that it replaces, whose copies are drawn again too
    # For one that was made with release 0.1: the design key that it gave in that world.
    key: str = ""
    world: str = ""

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown(
            "id", given.id, {*reviewed.sets, *reviewed.jobs}, "set, floor plan or background of the plan"
        )
        yield from banned_wording("text", given.text, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        name, corrected = given.id or "", reviewed.corrected
        target = Target.of(name, reviewed.jobs[name]) if name in reviewed.jobs else Target(SetId(name))
        building = corrected.buildings[corrected.sets[target.set].building]
        numbered = (known.id for known in corrected.sets.values() if known.area and known.building == building.id)
        rooms = dict.fromkeys([*building.layout, *numbered] if target.is_floor_plan else ())
        words = corrected.sets[target.set].words
        is_replaced = target.background and not target.is_first and words.get(target.background) != given.text
        rejected = (reviewed.jobs[name].fingerprint,) if is_replaced else ()
        made = cls(origin=origin, target=target, text=given.text, rooms=tuple(rooms), rejected=rejected)
        # Sent again after the upgrade, so that it reaches the whole series, it keeps the images that it has had drawn.
        known = corrected.sets[target.set]
        had = words.get(target.background) if target.background else known.design.look
        is_repeated = known.is_as_released and had == given.text and not target.is_floor_plan
        return replace(made, key=known.design.key, world=known.design.world) if is_repeated else made

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        target, corrected = self.target, replace(corrected, rejected=corrected.rejected.union(self.rejected))
        if target.is_floor_plan:
            return self._floor_plan_described(corrected)
        if (known := corrected.sets.get(target.set)) is None:
            return corrected
        pictures = {
            background: picture
            for background, picture in corrected.pictures.items()
            if background.state.set != known.id or target.background not in (None, background)
        }
        if target.background:
            design = known.design if known.words else replace(known.design, look=look_of(known))
            known = replace(known, design=design, words={**known.words, target.background: self.text})
        else:
            known = replace(known, design=replace(known.design, look=self.text), words={})
        corrected = replace(corrected, sets={**corrected.sets, known.id: known}, pictures=pictures)
        if target.background and not target.is_first:
            return corrected
        if target.background:
            known = _as_pictured(known, corrected)
        is_as_released = self.key and self.world == known.design.world
        return _overruled(corrected, known, self.key if is_as_released else described_key(known, self.text))

    def verdicts(self) -> Mapping[Hashable, object]:
        return {("look", replace(self.target, job="")): self.text}

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return AboutTarget.listed_fields(self, listing) | {"text": self.text}

    def _floor_plan_described(self, corrected: Corrected) -> Corrected:
        if (name := corrected.building_of(self.target.set)) is None:
            return corrected
        building = replace(corrected.buildings[name], words=self.text, worded=self.rooms)
        pictures = {other: picture for other, picture in corrected.floor_plan_pictures.items() if other != name}
        return replace(corrected, buildings={**corrected.buildings, name: building}, floor_plan_pictures=pictures)


@dataclass(frozen=True, slots=True, kw_only=True)
class UseImage(AboutTarget):
    do = "use_image"

    value: Fingerprint
    replaced: Fingerprint  # what was drawn from it is drawn again, from the person's picture

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        known = {*reviewed.jobs, *(job.set for job in reviewed.jobs.values() if job.background)}
        return unknown("id", given.id, known, "floor plan, background, or set with a background, of the plan")

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        """A set stands for its first background, or else the first that the plan has."""
        name = given.id or ""
        if name in reviewed.jobs:
            target = Target.of(name, reviewed.jobs[name])
        else:
            own = (job for job, found in reviewed.jobs.items() if found.set == name and found.background)
            name = min(own, key=lambda job: not reviewed.jobs[job].is_first)
            target = replace(Target.of(name, reviewed.jobs[name]), is_first=True)
        return cls(
            origin=origin, target=target, value=Fingerprint(str(given.value)), replaced=reviewed.jobs[name].fingerprint
        )

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        target = self.target
        if target.is_floor_plan and (building := corrected.building_of(target.set)):
            return replace(corrected, floor_plan_pictures={**corrected.floor_plan_pictures, building: self.value})
        if not target.background or (known := corrected.sets.get(target.set)) is None:
            return corrected
        picture = Picture(self.value, self.origin.episode_id, target.job, target.is_first)
        pictures = {**corrected.pictures, target.background: picture}
        corrected = replace(corrected, pictures=pictures, taken_back=corrected.taken_back | {self.value})
        if target.is_first:
            return _overruled(corrected, _as_pictured(known, corrected), described_key(known, self.value))
        return replace(corrected, rejected=corrected.rejected | {self.replaced})

    def undo(self, corrected: Corrected) -> Corrected:
        return replace(corrected, taken_back=corrected.taken_back | {self.value})

    def verdicts(self) -> Mapping[Hashable, object]:
        return {("look", replace(self.target, job="")): self.value}

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return AboutTarget.listed_fields(self, listing) | {"value": self.value}


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrange(AboutTarget):
    do = "arrange"
    layer = Layer.FURNITURE

    furniture: Arrangement

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown("id", given.id, reviewed.sets, "set of the plan")
        for spot in SPOTS:
            for position, thing in enumerate(given.arrangement.at(spot) if given.arrangement else ()):
                if thing.kind not in PASSAGES:
                    yield from banned_wording(f"arrangement.{spot}[{position}].name", thing.name, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        furniture = (given.arrangement or Arrangement()).with_each(lambda t: Thing(kind=t.kind, name=t.name.strip()))
        return cls(origin=origin, target=Target(SetId(given.id or "")), furniture=furniture)

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        if (known := corrected.sets.get(self.target.set)) is None:
            return corrected
        things = [[(thing.kind, thing.name) for thing in self.furniture.at(spot)] for spot in SPOTS]
        design = replace(
            known.design,
            arrangement=drawing.with_furniture(known.design.arrangement, self.furniture),
            key=digest(known.design.key, things, length=16),
        )
        sets = {**corrected.sets, known.id: replace(known, design=design)}
        return replace(corrected, sets=sets, unfurnished=corrected.unfurnished - {known.id})

    def verdicts(self) -> Mapping[Hashable, object]:
        return {(self.do, self.target.set): self.furniture}

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return AboutTarget.listed_fields(self, listing) | {"arrangement": self.furniture}


def described_key(known: Set, words_or_picture: str) -> str:
    """It owes nothing to the judge's look, so upstream may reword the location and no image changes."""
    return digest(words_or_picture, known.design.world, length=16)


def _as_pictured(known: Set, corrected: Corrected) -> Set:
    """A look that a person wrote stays."""
    is_own = known.id in corrected.unfurnished
    return known if is_own else replace(known, design=replace(known.design, look=AS_PICTURED))


def _overruled(corrected: Corrected, known: Set, key: str) -> Corrected:
    arrangement = known.design.arrangement and drawing.without_furniture(known.design.arrangement)
    design = replace(known.design, arrangement=arrangement, key=key)
    sets = {**corrected.sets, known.id: replace(known, design=design)}
    return replace(corrected, sets=sets, unfurnished=corrected.unfurnished | {known.id})
