"""Corrections that say which locations are one set, and whether that is indoors."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from bgplan.memory.corrections import structure
from bgplan.memory.corrections.base import Correction, Faults, Layer, Origin, unknown, unknown_locations
from bgplan.memory.corrections.buildings import AboutLocations
from bgplan.memory.corrections.contexts import Corrected, Listing, Reviewed, Scope
from bgplan.memory.corrections.structure import Parting
from bgplan.memory.keys import PlaceKey
from bgplan.messages import corrections as wire
from bgplan.story.ids import BuildingId, SetId
from bgplan.story.images import BackgroundImage


@dataclass(frozen=True, slots=True, kw_only=True)
class SameSet(AboutLocations):
    """The first of its locations has the set that survives."""

    do = "same_set"
    fewest = 2

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown_locations("locations", given.locations, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        places = _keeper_first(given.locations, reviewed)
        return cls(origin=origin, spots=structure.spots_of(places, reviewed.corrected))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        rooms = [*self.sets, *self.rooms(corrected, scope)]
        corrected = structure.with_buildings_joined(corrected, rooms)
        return structure.with_sets_joined(corrected, rooms[0], rooms[1:])

    def holds(self, corrected: Corrected, scope: Scope) -> bool:
        return len(set(self.rooms(corrected, scope))) <= 1


@dataclass(frozen=True, slots=True, kw_only=True)
class OwnSet(AboutLocations):
    """Where they share a set with no other location, the busiest keeps it."""

    do = "own_set"

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown_locations("locations", given.locations, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        corrected, scope, places = reviewed.corrected, reviewed.scope, _keeper_first(given.locations, reviewed)
        used = {place: structure.sets_used_at(place, corrected, scope) for place in scope.locations}
        partings: list[Parting] = []
        for place in reversed(places):
            for name in list(used[place]):
                others = [other for other, sets in used.items() if other != place and name in sets]
                is_owned = any(corrected.main_sets[other] == name for other in others)
                if is_owned or (others and corrected.main_sets[place] != name):
                    partings += structure.parting_of([place], name, origin, corrected, scope)
                    used[place].remove(name)
        return cls(origin=origin, spots=structure.spots_of(places, corrected, partings), partings=tuple(partings))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return structure.with_partings(corrected, self.partings, self.origin, scope)

    def holds(self, corrected: Corrected, scope: Scope) -> bool:
        rooms = self.rooms(corrected, scope)
        is_rejoined = any(
            corrected.survivor(parting.new) == corrected.survivor(parting.old) for parting in self.partings
        )
        return len(set(rooms)) == len(rooms) and not is_rejoined


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownSet(Correction):
    """The set is another of the series. With no `value`, this episode's locations were wrongly matched to it."""

    do = "known_set"
    layer = Layer.STRUCTURE

    set: SetId
    value: SetId | None
    partings: tuple[Parting, ...] = ()
    brings_building: bool = False  # the set's building is this episode's own, so its other rooms go along
    leaves_building: bool = False  # nothing else of this episode is in the building that it was matched into
    building: BuildingId | None = None  # as for a Spot

    @property
    def sets(self) -> tuple[SetId, ...]:
        parted = (parting.new for parting in self.partings)
        return tuple(dict.fromkeys([self.set, *filter(None, [self.value]), *parted]))

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown("id", given.id, reviewed.sets, "set of the plan")
        yield from unknown("value", str(given.value or ""), reviewed.corrected.sets, "set of the series")

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        corrected, scope = reviewed.corrected, reviewed.scope
        named = corrected.sets[SetId(given.id or "")]
        if given.value:
            neighbours = (known for known in corrected.sets.values() if known.building == named.building)
            is_own = all(known.episode_id == origin.episode_id for known in neighbours)
            return cls(origin=origin, set=named.id, value=SetId(str(given.value)), brings_building=is_own)
        users = [place for place in scope.locations if named.id in structure.sets_used_at(place, corrected, scope)]
        if named.episode_id == origin.episode_id or not users:
            return cls(origin=origin, set=named.id, value=None)
        others = (corrected.main_sets[place] for place in scope.locations if place not in users)
        return cls(
            origin=origin,
            set=named.id,
            value=None,
            partings=tuple(structure.parting_of(users, named.id, origin, corrected, scope)),
            leaves_building=named.building not in map(corrected.building_of, others),
        )

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        corrected = structure.with_partings(corrected, self.partings, self.origin, scope)
        for parting in self.partings[:1] if self.leaves_building else ():
            if parting.new in corrected.sets:
                corrected = structure.with_rooms_taken_out(corrected, [parting.new], parting.new, self.building)
        if self.value is None:
            return corrected
        if self.brings_building:
            corrected = structure.with_buildings_joined(corrected, [self.value, self.set])
        corrected = replace(corrected, whole=corrected.whole.union(filter(None, [corrected.building_of(self.value)])))
        # With partings, only their locations are that set.
        return structure.with_sets_joined(
            corrected, self.value, [parting.new for parting in self.partings] or [self.set]
        )

    def undo(self, corrected: Corrected) -> Corrected:
        return structure.without_partings(corrected, self.partings)

    def verdicts(self) -> Mapping[Hashable, object]:
        return {(self.do, self.set): self.value}

    def is_awake(self, listing: Listing) -> bool:
        return any(map(listing.shows, self.sets))

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return {"target": self.set, "value": self.value}


@dataclass(frozen=True, slots=True, kw_only=True)
class Indoor(AboutLocations):
    do = "indoor"
    layer = Layer.LOOKS

    value: bool

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown_locations("location", given.location, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        spots = structure.spots_of([reviewed.places[given.location or ""]], reviewed.corrected)
        return cls(origin=origin, spots=spots, value=bool(given.value))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        rooms = (corrected.sets[name] for name in self.rooms(corrected, scope))
        changed = {room.id: replace(room, design=replace(room.design, indoor=self.value)) for room in rooms}
        return replace(corrected, sets={**corrected.sets, **changed})

    def verdicts(self) -> Mapping[Hashable, object]:
        return {(self.do, spot.place): self.value for spot in self.spots}

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return AboutLocations.listed_fields(self, listing) | {"value": self.value}


def _keeper_first(locations: Iterable[str], reviewed: Reviewed) -> list[PlaceKey]:
    """First the location whose set was drawn first; then one whose set a person has described; then the busiest."""
    drawn: dict[SetId, float] = {}
    for image in reviewed.images.values():
        if isinstance(image, BackgroundImage):
            name = image.background.state.set
            drawn[name] = min(drawn.get(name, math.inf), image.serial)

    def rank(place: PlaceKey) -> tuple[float, bool, bool, int]:
        main = reviewed.corrected.sets[reviewed.corrected.main_sets[place]]
        is_own = main.episode_id == reviewed.scope.episode_id
        return drawn.get(main.id, math.inf), is_own, main.id not in reviewed.described, -reviewed.shots_at[place]

    return sorted(dict.fromkeys(reviewed.places[location] for location in locations), key=rank)
